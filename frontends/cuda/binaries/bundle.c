#include "frontends/cuda/binaries/bundle.h"

#include "core/base/hash.h"

static const gpxi_file_format format = {"GPXBUNDL", 1, "bundle of device code"};

void bundle_write_entry(gpxi_buffer *entries, bundle_entry entry) {
  gpxi_write_u32(entries, entry.kind);
  gpxi_write_string(entries, entry.name);
  gpxi_write_blob(entries, entry.data, entry.size);
}

gpx_status bundle_write(gpxi_buffer *bundle, const char *source, const gpxi_buffer *entries) {
  GPXI_TRY(gpxi_buffer_status(entries));
  gpxi_seal_begin(bundle, &format);
  gpxi_write_string(bundle, source);
  gpxi_buffer_add(bundle, gpxi_buffer_text(entries), entries->size);
  return gpxi_seal_end(bundle);
}

bool bundle_next(gpxi_reader *entries, bundle_entry *entry) {
  if (!entries->left) return false;
  entry->kind = gpxi_read_u32(entries);
  entry->name = gpxi_read_string(entries);
  entry->data = gpxi_read_blob(entries, &entry->size);
  return !entries->failed;
}

gpx_status bundle_open(const void *data, size_t size, const char **source, gpxi_reader *entries) {
  GPXI_TRY(gpxi_unseal(data, size, &format, NULL, entries));
  *source = gpxi_read_string(entries);
  gpxi_reader rest = *entries;
  for (bundle_entry entry; bundle_next(&rest, &entry);) continue;
  return rest.failed ? gpx_fail(GPX_ERROR_INVALID_IMAGE, "the %s is damaged", format.name) : GPX_OK;
}
