/* Loaded images. The `void *function` of the backend's table is a host_function. */
#ifndef GPX_BACKENDS_HOST_MODULE_H
#define GPX_BACKENDS_HOST_MODULE_H

#include <stdatomic.h>

#include "backends/host/check/code.h"
#include "backends/host/image/image.h"
#include "backends/host/loader.h"
#include "gpuplex/backend.h"

typedef struct host_module host_module;

typedef struct host_function {
  host_module *module;
  const host_kernel *kernel;
  const host_tls_image *tls;
  const struct gpx_host_entries *entries;
  uint32_t lanes; /* in a warp */
  /* Along x, the blocks and the threads that entries->sweep can run. */
  uint64_t sweep_blocks, sweep_threads;
  atomic_bool has_logged_path;
  check_kernel *checked; /* NULL unless it was compiled for checking */
} host_function;

gpx_status host_module_load(gpx_backend_device *device, gpx_image image, void **module);
void host_module_unload(gpx_backend_device *device, void *module);
gpx_status host_module_function(gpx_backend_device *device, void *module, const char *symbol,
                                gpx_kernel_info *info);
gpx_status host_module_variable(gpx_backend_device *device, void *module, const char *symbol,
                                void **address, size_t *size);

/* Where the module's thread-local variables are, once the function is prepared on this thread. */
char *host_function_variables(const host_function *function, const host_executor *executor);

/* Tells the log, once for each kernel, that its threads are being run one at a time. */
void host_function_note_general_path(const host_function *function, const char *why);

/* A queued launch keeps its module loaded between these. */
void host_module_retain(host_module *module);
void host_module_release(host_module *module);

#endif
