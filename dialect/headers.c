#include "dialect/headers.h"

#include <inttypes.h>
#include <string.h>

#include "core/base/hash.h"

const gpx_header dialect_headers[] = {
#include "dialect/headers.inc"
};

const gpx_header dialect_toolkit_headers[] = {
#include "dialect/toolkit_headers.inc"
};

bool dialect_header_gives_way(const char *name) {
  static const char *const vendors[] = {"builtin_types",
                                        "cooperative_groups",
                                        "cu",
                                        "device_",
                                        "driver_",
                                        "gpuplex/",
                                        "hip",
                                        "host_defines",
                                        "math_",
                                        "mma.h",
                                        "nv",
                                        "sm_",
                                        "thrust/",
                                        "vector_"};
  for (size_t i = 0; i < GPXI_COUNT(vendors); i++)
    if (gpxi_starts_with(name, vendors[i])) return false;
  return true;
}

static void add_hashes(const gpx_header *headers, gpxi_buffer *hashes) {
  for (; headers->name; headers++) {
    gpxi_write_string(hashes, headers->name);
    gpxi_write_u64(hashes, gpxi_hash64(headers->text, strlen(headers->text)));
  }
}

void dialect_add_identity(const gpx_header *backend, gpxi_buffer *identity) {
  gpxi_buffer hashes = {0};
  add_hashes(dialect_headers, &hashes);
  add_hashes(dialect_toolkit_headers, &hashes);
  add_hashes(backend, &hashes);
  gpxi_buffer_printf(identity, "dialect %016" PRIx64 "\n",
                     gpxi_hash64(gpxi_buffer_text(&hashes), hashes.size));
  identity->failed |= hashes.failed;
  gpxi_buffer_free(&hashes);
}
