/* From a binary's bundle to a module on a device. */
#include <stdlib.h>
#include <string.h>

#include "frontends/cuda/binaries/binary.h"
#include "frontends/cuda/binaries/bundle.h"
#include "gpuplex/specialize.h"

enum { MOST_MARKS = 64 };

/* A binary on one device. */
typedef struct placement {
  struct placement *next;
  gpx_device *device;
  gpx_module *module; /* NULL until it has been loaded */
  bool has_complained;
} placement;

static bool is_for_backend(const bundle_entry *entry, const char *backend) {
  return entry->kind == BUNDLE_IMAGE && strcspn(entry->name, ":") == strlen(backend) &&
         gpxi_starts_with(entry->name, backend);
}

static gpx_status make_module(gpxi_reader entries, const char *backend, gpx_module **module) {
  gpxi_buffer images = {0};
  for (bundle_entry entry; bundle_next(&entries, &entry);)
    if (is_for_backend(&entry, backend))
      gpxi_buffer_add(&images, &(gpx_image){entry.data, entry.size}, sizeof(gpx_image));
  gpx_status status = gpxi_buffer_status(&images);
  if (status == GPX_OK && !images.size) status = gpx_fail(GPX_ERROR_INVALID_IMAGE, "%s", "");
  if (status == GPX_OK)
    status = gpx_module_from_images((const gpx_image *)(const void *)images.data,
                                    images.size / sizeof(gpx_image), module);
  gpxi_buffer_free(&images);
  return status;
}

/* Keeps the loader's own words, unless they only say that no image suits the device. */
static gpx_status fail_for_want_of_code(const char *source, gpxi_reader entries,
                                        const gpx_device_info *device) {
  gpxi_buffer held = {0};
  const char *previous = "";
  for (bundle_entry entry; bundle_next(&entries, &entry);) {
    if (entry.kind != BUNDLE_IMAGE || strcmp(entry.name, previous) == 0) continue;
    gpxi_buffer_printf(&held, "%s%s", *previous ? ", " : "", entry.name);
    previous = entry.name;
  }
  const char *reason = strstr(gpx_last_error(), "has no code that") ? "" : gpx_last_error();
  const char *architecture = device->target;
  if (device->capabilities & GPX_IS_CPU) architecture = device->warp_size == 64 ? "warp64" : "";
  gpx_fail(GPX_ERROR_INVALID_IMAGE,
           "%s has no code that %s can run: rebuild it with `gpuplex-cc --target %s%s%.*s`, or "
           "choose another device with GPUPLEX_BACKEND. It was built for %s.%s%s",
           source, device->name, device->backend, *architecture ? ":" : "",
           (int)strcspn(architecture, ":"), architecture, gpxi_buffer_text(&held),
           *reason ? "\n" : "", reason);
  gpxi_buffer_free(&held);
  return GPX_ERROR_INVALID_IMAGE;
}

static gpx_status open_bundle(binary *code) {
  const char *source;
  gpxi_reader entries;
  GPXI_TRY(bundle_open(code->bundle.data, code->bundle.size, &source, &entries));
  code->source = source;
  code->entries = entries;
  return GPX_OK;
}

static gpx_status load(binary *code, placement *place) {
  if (!code->source) GPXI_TRY(open_bundle(code));
  const gpx_device_info *device = gpx_device_get_info(place->device);
  gpx_module *module = NULL;
  gpx_status status = make_module(code->entries, device->backend, &module);
  if (status == GPX_OK) status = gpx_module_load(module, place->device);
  if (status == GPX_ERROR_INVALID_IMAGE) fail_for_want_of_code(code->source, code->entries, device);
  if (status == GPX_OK) status = managed_bind(code, module, place->device);
  if (status == GPX_OK) place->module = module;
  else gpx_module_release(module);
  binaries_outlast_exit();
  return status;
}

static placement *placement_on(binary *code, gpx_device *device) {
  placement *place = code->placements;
  while (place && place->device != device) place = place->next;
  if (place) return place;
  place = gpxi_duplicate(&(placement){.next = code->placements, .device = device}, sizeof *place);
  if (place) code->placements = place;
  return place;
}

/* Few programs check their launches, so a binary that cannot be loaded says so, once. */
gpx_status binary_load(binary *code, gpx_device *device, gpx_module **module) {
  pthread_mutex_lock(&code->lock);
  placement *place = placement_on(code, device);
  gpx_status status = !place ? gpxi_no_memory() : place->module ? GPX_OK : load(code, place);
  if (status == GPX_OK) *module = place->module;
  if (status != GPX_OK && place && !place->has_complained) {
    gpxi_print_error("gpuplex: %s\n", gpx_last_error());
    place->has_complained = true;
  }
  pthread_mutex_unlock(&code->lock);
  return status;
}

gpx_status binary_mark_kernel(const binary *code, const char *symbol, gpx_kernel *kernel) {
  uint64_t mask = 0;
  bool is_marked = false;
  gpxi_reader entries = code->entries;
  for (bundle_entry entry; bundle_next(&entries, &entry);) {
    if (entry.kind != BUNDLE_MARKS || strcmp(entry.name, symbol) != 0) continue;
    mask |= gpxi_read_u64(&(gpxi_reader){.next = entry.data, .left = entry.size});
    is_marked = true;
  }
  uint32_t args[MOST_MARKS], count = 0;
  for (uint32_t i = 0; i < MOST_MARKS; i++)
    if (mask >> i & 1) args[count++] = i;
  return is_marked ? gpx_kernel_specialize(kernel, args, count, GPX_FOLD_BLOCK) : GPX_OK;
}

void binary_unload_from(binary *code, const gpx_device *device) {
  pthread_mutex_lock(&code->lock);
  for (placement *place = code->placements; place; place = place->next) {
    if (place->device != device) continue;
    gpx_module_release(place->module);
    place->module = NULL;
  }
  pthread_mutex_unlock(&code->lock);
}

void binary_unload(binary *code) {
  for (placement *place = code->placements, *next; place; place = next) {
    next = place->next;
    gpx_module_release(place->module);
    free(place);
  }
}
