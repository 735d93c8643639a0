#include "core/gemm/context.h"

#include <stdlib.h>

uint64_t gpxi_gemm_target_features(const gpxi_plugin *plugin, const char *target) {
  gpx_backend_blas blas;
  gpxi_table_copy(&blas, sizeof blas, plugin->vtable.blas);
  return blas.target_features ? blas.target_features(target) : 0;
}

GPXI_COLD static gpx_status create_context(gpx_device *device, gpxi_gemm_context **result) {
  gpxi_gemm_context *context = calloc(1, sizeof *context);
  if (!context) return gpxi_no_memory();
  context->device = device;
  context->info = &device->info;
  pthread_mutex_init(&context->lock, NULL);
  gpxi_table_copy(&context->blas, sizeof context->blas, device->vtable->blas);
  context->machine = gpxi_machine_of(
      &device->info, gpxi_gemm_target_features(device->plugin, device->info.target));
  gpx_cache_options options = {sizeof options, .capacity = GPXI_CACHED_PLANS};
  gpx_status status = gpx_cache_create(&options, &context->plans);
  void *first = NULL;
  if (status == GPX_OK &&
      atomic_compare_exchange_strong(&device->slots[GPXI_SLOT_GEMM], &first, context)) {
    *result = context;
    return GPX_OK;
  }
  gpx_cache_release(context->plans);
  pthread_mutex_destroy(&context->lock);
  free(context);
  *result = first;
  return status;
}

gpx_status gpxi_gemm_context_of(gpx_device *device, gpxi_gemm_context **context) {
  *context = atomic_load_explicit(&device->slots[GPXI_SLOT_GEMM], memory_order_acquire);
  return *context ? GPX_OK : create_context(device, context);
}
