/* Loading code. The runtime is given the one code object that was checked and reflected, never a
 * bundle, from which it might pick another. */
#include <stdlib.h>

#include "backends/gpu/gpu.h"
#include "backends/hip/images.h"
#include "core/base/map.h"

/* The runtime goes on reading a code object, so one taken from a bundle lives here, by module. */
static gpxi_map copies;
static pthread_mutex_t copies_lock = PTHREAD_MUTEX_INITIALIZER;

static gpx_status keep_copy(hipModule_t module, char *copy) {
  pthread_mutex_lock(&copies_lock);
  gpx_status status = gpxi_map_put(&copies, &module, sizeof module, copy);
  pthread_mutex_unlock(&copies_lock);
  if (status != GPX_OK) gpu.module_unload(module);
  return status;
}

static gpx_status load(const code_object *object, hipModule_t *module) {
  enum { VERSION_OF_ABI_0 = 2 };
  gpx_status status = GPU_CALL(module_load, module, object->elf.image.data);
  if (status != GPX_ERROR_INVALID_IMAGE) return status;
  return gpx_fail(status,
                  "%s. The code object is of version %d and the runtime is HIP %s: build it with "
                  "a compiler no newer than the runtime",
                  gpx_last_error(), object->elf.header.e_ident[EI_ABIVERSION] + VERSION_OF_ABI_0,
                  gpu_driver_library.version);
}

gpx_status gpu_load_image(const gpx_backend_device *device, gpx_image image, hipModule_t *module) {
  chosen_code code;
  gpx_status status = images_choose(image, device->target, &code);
  if (status == GPX_OK) status = load(&code.object, module);
  if (status == GPX_OK && code.storage.data) status = keep_copy(*module, code.storage.data);
  if (status != GPX_OK) gpxi_buffer_free(&code.storage);
  return status;
}

/* The runtime would free the code under kernels that are still queued. The copy is taken out first
 * because another load may get the same handle. */
void gpu_unload_image(hipModule_t module) {
  pthread_mutex_lock(&copies_lock);
  char *copy = gpxi_map_remove(&copies, &module, sizeof module);
  pthread_mutex_unlock(&copies_lock);
  gpu_wait_for_device();
  gpu.module_unload(module);
  free(copy);
}
