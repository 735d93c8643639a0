#include "core/runtime/executable/support.h"

#include "core/base/log.h"

static const char source[] = {
#include "core/runtime/executable/support.cu.inc"
};

gpx_status gpxi_support_module(gpx_module **module) {
  static _Atomic(gpx_module *) shared;
  if (!shared) {
    gpx_module *created = NULL, *none = NULL;
    gpx_module_options options = {.struct_size = sizeof options,
                                  .name = "gpuplex-graph-support.cu"};
    GPXI_TRY(gpx_module_from_source(source, &options, &created));
    if (!atomic_compare_exchange_strong(&shared, &none, created)) gpx_module_release(created);
  }
  *module = gpx_module_retain(shared);
  return GPX_OK;
}

const gpxi_function *gpxi_support_function(gpx_module *module, gpx_device *device,
                                           gpxi_support_kernel which) {
  static const char *const names[] = {"gpx_copy_kernel", "gpx_fill_kernel", "gpx_table_kernel"};
  gpx_kernel *kernel = NULL;
  const gpxi_function *function = NULL;
  if (!module) return NULL;
  if (gpx_module_kernel(module, names[which], &kernel) == GPX_OK &&
      gpxi_kernel_resolve(kernel, device, &function) == GPX_OK)
    return function;
  gpxi_log(GPX_LOG_DEBUG, "graphs do without %s: %s", names[which], gpx_last_error());
  return NULL;
}
