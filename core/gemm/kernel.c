#include "core/gemm/kernel.h"

#include <stdlib.h>

#include "core/gemm/prebuilt.h"

/* Code adopted later must not be hidden by a module that lacks it, and has failed to compile. */
typedef struct module_key {
  gpxi_digest source;
  uint64_t image_count;
} module_key;

/* Each source has one module, however many routines use it. */
typedef struct gpxi_shared_module {
  module_key key;
  gpx_module *module;
  size_t users;
  atomic_bool kept; /* it stays loaded without users */
} shared_module;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpxi_map modules;

static gpx_status add_module(const gpxi_buffer *source, module_key key, const gpx_image *images,
                             shared_module **result) {
  shared_module *shared = calloc(1, sizeof *shared);
  if (!shared) return gpxi_no_memory();
  shared->key = key;
  gpx_status status = gpxi_gemm_source_module(source, images, key.image_count, &shared->module);
  if (status == GPX_OK) status = gpxi_map_put(&modules, &key, sizeof key, shared);
  if (status == GPX_OK) {
    *result = shared;
    return GPX_OK;
  }
  gpx_module_release(shared->module);
  free(shared);
  return status;
}

static gpx_status take_module(const gpxi_buffer *source, gpxi_gemm_kernel *kernel) {
  GPXI_TRY(gpxi_buffer_status(source));
  gpx_image images[GPXI_MOST_PREBUILT_IMAGES];
  module_key key = {.source = gpxi_gemm_source_digest(source)};
  key.image_count = gpxi_prebuilt_images(key.source, images);
  pthread_mutex_lock(&lock);
  kernel->shared = gpxi_map_get(&modules, &key, sizeof key);
  gpx_status status = kernel->shared ? GPX_OK : add_module(source, key, images, &kernel->shared);
  if (kernel->shared) {
    kernel->shared->users++;
    kernel->module = kernel->shared->module;
  }
  pthread_mutex_unlock(&lock);
  return status;
}

gpx_status gpxi_gemm_kernel_load(gpx_device *device, gpxi_buffer *source, bool keep,
                                 const char *name, gpxi_gemm_kernel *kernel) {
  *kernel = (gpxi_gemm_kernel){0};
  gpx_status status = take_module(source, kernel);
  gpxi_buffer_free(source);
  if (keep) gpxi_gemm_kernel_keep(kernel);
  if (status == GPX_OK) status = gpx_module_kernel(kernel->module, name, &kernel->kernel);
  if (status == GPX_OK) status = gpx_kernel_get_info(kernel->kernel, device, &kernel->info);
  if (status != GPX_OK) gpxi_gemm_kernel_release(kernel);
  return status;
}

void gpxi_gemm_kernel_keep(const gpxi_gemm_kernel *kernel) {
  if (kernel->shared) kernel->shared->kept = true;
}

void gpxi_gemm_kernel_release(gpxi_gemm_kernel *kernel) {
  shared_module *shared = kernel->shared;
  *kernel = (gpxi_gemm_kernel){0};
  if (!shared) return;
  pthread_mutex_lock(&lock);
  bool unused = --shared->users == 0 && !shared->kept;
  if (unused) gpxi_map_remove(&modules, &shared->key, sizeof shared->key);
  pthread_mutex_unlock(&lock);
  if (!unused) return;
  gpx_module_release(shared->module);
  free(shared);
}

gpx_status gpxi_gemm_kernel_queue(gpx_stream *stream, const gpxi_gemm_kernel *kernel, gpx_dims dims,
                                  const void *argument) {
  const gpx_device *device = stream->device;
  gpx_backend_launch launch = {
      .struct_size = sizeof launch,
      .function = kernel->info->native,
      .args = (void *[]){(void *)argument},
      .grid = {(uint32_t)dims.grid[0], (uint32_t)dims.grid[1], 1},
      .block = {dims.block[0], 1, 1},
      .shared_bytes = dims.shared_bytes,
      .flags =
          device->info.capabilities & GPX_CAN_OVERLAP_LAUNCHES ? GPX_BACKEND_LAUNCH_OVERLAP : 0,
  };
  return device->vtable->launch(device->handle, stream->native, &launch);
}
