#include "backends/host/module.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "backends/host/check/allocation.h"
#include "backends/host/check/check.h"
#include "backends/host/device.h"
#include "core/base/log.h"

struct host_module {
  host_module *next_unloaded;
  atomic_size_t launches;
  void *bytes; /* a copy, because queued launches may outlive the caller's */
  host_image image;
  host_function *functions;
  host_library library;
  check_code *checked;
  size_t registered_variables;
};

/* Modules that were unloaded with launches still queued. They are closed by a later load or
 * unload: on a stream's thread, dlclose() could wait for a destructor that waits for the stream. */
static pthread_mutex_t unloaded_lock = PTHREAD_MUTEX_INITIALIZER;
static host_module *unloaded;

static void destroy(host_module *module) {
  for (size_t i = 0; i < module->registered_variables; i++)
    check_unregister(module->library.base + module->image.variables[i].address);
  check_code_close(module->checked);
  host_library_close(&module->library);
  host_image_free(&module->image);
  free(module->functions);
  free(module->bytes);
  free(module);
}

static host_module *take_idle_module(void) {
  pthread_mutex_lock(&unloaded_lock);
  host_module **link = &unloaded;
  while (*link && (*link)->launches) link = &(*link)->next_unloaded;
  host_module *idle = *link;
  if (idle) *link = idle->next_unloaded;
  pthread_mutex_unlock(&unloaded_lock);
  return idle;
}

static void destroy_idle_modules(void) {
  for (host_module *idle; (idle = take_idle_module());) destroy(idle);
}

static host_function function_of(host_module *module, const host_kernel *kernel, uint32_t lanes) {
  const struct gpx_host_entries *entries = (void *)(module->library.base + kernel->entries);
  host_function function = {.module = module,
                            .kernel = kernel,
                            .tls = &module->library.tls,
                            .entries = entries,
                            .lanes = lanes,
                            .sweep_blocks = UINT64_MAX,
                            .sweep_threads = UINT64_MAX};
  if (module->image.abi == 1) function.sweep_blocks = 1 << 20;
  else {
    function.lanes = entries->lanes;
    if (entries->sweep_is_short) function.sweep_threads = INT32_MAX;
  }
  if (!entries->sweep) function.sweep_blocks = 0;
  return function;
}

static gpx_status connect_checker(host_module *module) {
  GPXI_TRY(check_code_open(module->image.library, module->library.base, &module->checked));
  for (size_t i = 0; i < module->image.kernel_count; i++) {
    host_function *function = &module->functions[i];
    function->checked = check_code_add_kernel(module->checked, function->kernel->symbol);
    if (!function->checked) return gpxi_no_memory();
  }
  return GPX_OK;
}

/* Copies and checked kernels may use the variables of code that is not checked. */
static gpx_status register_variables(host_module *module) {
  for (size_t *i = &module->registered_variables; *i < module->image.variable_count; ++*i) {
    const host_variable *variable = &module->image.variables[*i];
    gpx_status status = check_register(module->library.base + variable->address, variable->size);
    if (status != GPX_OK && status != GPX_ERROR_ALREADY_EXISTS) return status;
  }
  return GPX_OK;
}

static gpx_status load(const gpx_backend_device *device, host_module *module, gpx_image image) {
  module->bytes = gpxi_duplicate(image.data, image.size);
  if (!module->bytes) return gpxi_no_memory();
  GPXI_TRY(host_image_read((gpx_image){module->bytes, image.size}, &module->image));
  module->functions = calloc(module->image.kernel_count + 1, sizeof *module->functions);
  if (!module->functions) return gpxi_no_memory();
  GPXI_TRY(host_library_open(module->image.library, module->image.has_line_info, &module->library));
  for (size_t i = 0; i < module->image.kernel_count; i++)
    module->functions[i] = function_of(module, &module->image.kernels[i], device->warp_size);
  host_target target;
  GPXI_TRY(host_target_parse(module->image.target, &target));
  if (target.is_checked) return connect_checker(module);
  return check_kinds ? register_variables(module) : GPX_OK;
}

gpx_status host_module_load(gpx_backend_device *device, gpx_image image, void **module) {
  destroy_idle_modules();
  host_module *loaded = calloc(1, sizeof *loaded);
  if (!loaded) return gpxi_no_memory();
  loaded->library.fd = -1;
  gpx_status status = load(device, loaded, image);
  if (status == GPX_OK) *module = loaded;
  else destroy(loaded);
  return status;
}

void host_module_unload(gpx_backend_device *device, void *module) {
  (void)device;
  pthread_mutex_lock(&unloaded_lock);
  ((host_module *)module)->next_unloaded = unloaded;
  unloaded = module;
  pthread_mutex_unlock(&unloaded_lock);
  destroy_idle_modules();
}

char *host_function_variables(const host_function *function, const host_executor *executor) {
  void *variables = executor->tls;
  void *handle = function->module->library.handle;
  if (handle) dlinfo(handle, RTLD_DI_TLS_DATA, &variables);
  return variables;
}

void host_module_retain(host_module *module) { module->launches++; }
void host_module_release(host_module *module) { module->launches--; }

void host_function_note_general_path(const host_function *function, const char *why) {
  host_function *functions = function->module->functions;
  atomic_bool *has_logged = &functions[function - functions].has_logged_path;
  if (*has_logged || atomic_exchange(has_logged, true)) return;
  gpxi_log(GPX_LOG_INFO, "host: %s takes the general path: %s", function->kernel->symbol, why);
}

gpx_status host_module_function(gpx_backend_device *device, void *module, const char *symbol,
                                gpx_kernel_info *info) {
  (void)device;
  host_module *m = module;
  for (size_t i = 0; i < m->image.kernel_count; i++) {
    const host_kernel *kernel = &m->image.kernels[i];
    if (strcmp(kernel->symbol, symbol) != 0) continue;
    info->native = &m->functions[i];
    info->max_block_threads = kernel->max_block_threads;
    info->static_shared_bytes = (uint32_t)kernel->static_shared_bytes;
    info->registers = 0;
    info->warp_size = m->functions[i].lanes;
    return GPX_OK;
  }
  return gpx_fail(GPX_ERROR_NOT_FOUND, "the module has no kernel \"%s\"", symbol);
}

gpx_status host_module_variable(gpx_backend_device *device, void *module, const char *symbol,
                                void **address, size_t *size) {
  (void)device;
  const host_module *m = module;
  for (size_t i = 0; i < m->image.variable_count; i++) {
    const host_variable *variable = &m->image.variables[i];
    if (strcmp(variable->symbol, symbol) != 0) continue;
    *address = m->library.base + variable->address;
    if (size) *size = variable->size;
    return GPX_OK;
  }
  return gpx_fail(GPX_ERROR_NOT_FOUND, "the module has no variable \"%s\"", symbol);
}
