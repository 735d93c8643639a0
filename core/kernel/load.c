/* The kernel cache: code is loaded once on each device, and its functions are looked up once. */
#include <stdlib.h>

#include "core/base/process.h"
#include "core/base/stats.h"
#include "core/base/trace.h"
#include "core/kernel/module.h"

typedef struct load {
  gpx_device *device;
  void *native;
  gpx_future *compilation; /* keeps the image until it has been unloaded */
} load;

typedef struct load_wanted {
  const gpx_module *module;
  const gpxi_code *code;
  gpx_device *device;
} load_wanted;

static void release_load(void *value) {
  load *loaded = value;
  if (loaded->native) loaded->device->vtable->module_unload(loaded->device->handle, loaded->native);
  gpx_future_release(loaded->compilation);
  free(loaded);
}

static gpx_status make_load(void *context, void **value) {
  const load_wanted *wanted = context;
  gpx_device *device = wanted->device;
  load *loaded = *value = malloc(sizeof *loaded);
  if (!loaded) return gpxi_no_memory();
  *loaded = (load){.device = device, .compilation = gpx_future_retain(wanted->code->compilation)};

  void *native = NULL;
  uint64_t began = gpxi_trace_begin();
  gpx_status status =
      device->vtable->module_load(device->handle, wanted->code->binary->image, &native);
  gpxi_trace_end(began, "load", wanted->module->name);
  if (status != GPX_OK)
    return gpx_fail(status, "%s cannot be loaded on %s:%d: %s", wanted->module->name,
                    device->info.backend, device->info.ordinal, gpx_last_error());
  loaded->native = native;
  gpxi_count(GPXI_STAT_MODULE_LOADS);
  return GPX_OK;
}

static gpx_status load_code(gpx_module *module, const gpxi_code *code, gpx_device *device,
                            void **native) {
  const uintptr_t key[] = {GPXI_KEY_LOAD, code->unit, device->index};
  void *value;
  GPXI_TRY(gpxi_module_cached(module, key, sizeof key, make_load,
                              &(load_wanted){module, code, device}, release_load, &value));
  *native = ((const load *)value)->native;
  return GPX_OK;
}

static gpx_status find_native(gpxi_function *function) {
  const gpx_kernel *kernel = function->kernel;
  gpx_device *device = function->device;
  const gpx_vendor_runtime *runtime = function->runtime = kernel->module->runtime;
  if (runtime) {
    if (runtime->generation) function->generation = runtime->generation(device);
    return runtime->describe(device, kernel->host_address, &function->info,
                             &function->native_module);
  }
  GPXI_TRY(load_code(kernel->module, function->code, device, &function->native_module));
  return device->vtable->module_function(device->handle, function->native_module,
                                         function->info.symbol, &function->info);
}

/* `context` is a gpxi_function with its kernel and device set. */
static gpx_status make_function(void *context, void **value) {
  gpxi_function *function = *value = gpxi_duplicate(context, sizeof *function);
  if (!function) return gpxi_no_memory();
  gpx_kernel *kernel = function->kernel;
  gpx_device *device = function->device;
  const gpxi_symbol *symbol;
  GPXI_TRY(
      gpxi_kernel_describe(kernel, device->plugin, device->info.target, &function->code, &symbol));
  if (symbol->param_count > GPXI_MAX_PARAMS)
    return gpx_fail(GPX_ERROR_LIMIT, "%s has %zu parameters; the limit is %d: pass a struct",
                    kernel->name, symbol->param_count, GPXI_MAX_PARAMS);
  function->info = (gpx_kernel_info){.struct_size = sizeof function->info,
                                     .name = kernel->name,
                                     .symbol = symbol->symbol,
                                     .params = symbol->params,
                                     .param_count = (uint32_t)symbol->param_count};
  function->symbol = symbol;
  GPXI_TRY(find_native(function));
  if (!function->info.max_block_threads)
    function->info.max_block_threads = device->info.max_block_threads;
  if (!function->info.warp_size)
    function->info.warp_size =
        function->code->symbols.has_warps_of_32 ? 32 : device->info.warp_size;
  return GPX_OK;
}

gpx_status gpxi_kernel_load(gpx_kernel *kernel, gpx_device *device,
                            const gpxi_function **function) {
  GPXI_TRY(gpxi_process_check());
  const uintptr_t key[] = {GPXI_KEY_FUNCTION, (uintptr_t)kernel, device->index};
  void *value;
  GPXI_TRY(gpxi_module_cached(kernel->module, key, sizeof key, make_function,
                              &(gpxi_function){.kernel = kernel, .device = device}, free, &value));
  *function = value;
  atomic_store_explicit(&kernel->functions[device->index], *function, memory_order_release);
  return GPX_OK;
}

gpx_status gpx_kernel_get_info(gpx_kernel *kernel, gpx_device *device,
                               const gpx_kernel_info **info) {
  GPXI_REQUIRE(info);
  *info = NULL;
  GPXI_REQUIRE(kernel);
  GPXI_REQUIRE(device);
  const gpxi_function *function;
  GPXI_TRY(gpxi_kernel_resolve(kernel, device, &function));
  *info = &function->info;
  return GPX_OK;
}

static gpx_status load_first_unit(gpx_module *module, gpx_device *device, const gpxi_code **code,
                                  void **native) {
  GPXI_TRY(gpxi_process_check());
  GPXI_TRY(gpxi_module_code(module, 0, device->plugin, device->info.target, code));
  return load_code(module, *code, device, native);
}

gpx_status gpx_module_load(gpx_module *module, gpx_device *device) {
  GPXI_REQUIRE(module);
  GPXI_REQUIRE(device);
  const gpxi_code *code;
  void *native;
  return load_first_unit(module, device, &code, &native);
}

gpx_status gpx_module_variable(gpx_module *module, gpx_device *device, const char *name,
                               void **address, size_t *size) {
  GPXI_REQUIRE(address);
  *address = NULL;
  GPXI_REQUIRE(module);
  GPXI_REQUIRE(device);
  GPXI_REQUIRE(name);
  const gpxi_code *code;
  const gpxi_symbol *variable;
  void *native;
  size_t bytes = 0;
  GPXI_TRY(load_first_unit(module, device, &code, &native));
  GPXI_TRY(gpxi_symbols_find(&code->symbols.variables, name, "variable", module->name, &variable));
  GPXI_TRY(
      device->vtable->module_variable(device->handle, native, variable->symbol, address, &bytes));
  if (size) *size = bytes;
  return GPX_OK;
}
