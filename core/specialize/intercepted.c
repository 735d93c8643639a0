/* Launches that an application makes through a vendor's runtime. Whatever is amiss with one is
 * left for that runtime to find and to report in its own way. */
#include <stdio.h>

#include "core/base/future.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/trace.h"
#include "core/specialize/dispatch.h"
#include "core/specialize/idle.h"
#include "core/specialize/registry.h"

/* In `auto`, a kernel that is launched less often costs not even a look at its fat binary. */
enum { UNWATCHED_LAUNCHES = 8 };

static void begin_dispatching(void) {
  gpxi_registry_outlast_exit();
  if (gpxi_settings_check() != GPX_OK) gpxi_log(GPX_LOG_WARNING, "%s", gpx_last_error());
}

static bool is_marked(gpxi_registered *entry) {
  const gpx_kernel *kernel = entry->kernel;
  return gpxi_marks_fold(kernel ? gpxi_marks_load(&kernel->marks) : entry->marks) ||
         gpxi_marks_fold(gpxi_marks_listed(&entry->listing, entry->item.name, entry->item.name));
}

static bool is_wanted(gpxi_registered *entry) {
  if (entry->item.kind != GPX_REGISTRY_FUNCTION || !entry->binary->runtime.backend ||
      entry->is_generic)
    return false;
  return is_marked(entry) || (gpxi_is_automatic() && (entry->launches >= UNWATCHED_LAUNCHES ||
                                                      entry->launches++ >= UNWATCHED_LAUNCHES));
}

GPXI_COLD static const gpxi_function *pass_over(gpxi_registered *entry, const char *why) {
  if (!atomic_exchange(&entry->has_logged, true))
    gpxi_log(is_marked(entry) ? GPX_LOG_WARNING : GPX_LOG_INFO, "%s runs its generic kernel: %s",
             entry->item.name, why);
  return NULL;
}

static gpx_status open_device(gpxi_fat_binary *binary, int ordinal, gpx_device **device) {
  if (ordinal < 0 || ordinal >= GPXI_MAX_DEVICES)
    return gpx_fail(GPX_ERROR_LIMIT, "its device is not among the first %d", GPXI_MAX_DEVICES);
  *device = binary->devices[ordinal];
  if (*device) return GPX_OK;
  char selector[GPXI_BACKEND_NAME_SIZE + sizeof ":64"];
  snprintf(selector, sizeof selector, "%s:%d", binary->runtime.backend, ordinal);
  GPXI_TRY(gpx_device_open(selector, device));
  gpx_device_release(atomic_exchange(&binary->devices[ordinal], *device));
  return GPX_OK;
}

/* The kernel on the thread's current device, or NULL. */
static const gpxi_function *resolve(gpxi_registered *entry) {
  const gpx_vendor_runtime *runtime = &entry->binary->runtime;
  if (!runtime->generation) entry->is_generic = true;
  if (!runtime->generation)
    return pass_over(entry, "its compiler leaves no code to make variants of");
  int ordinal;
  void *context;
  if (!runtime->current(&ordinal, &context)) return NULL;

  gpx_device *device = NULL;
  gpx_kernel *kernel = NULL;
  const gpxi_function *function = NULL;
  gpx_status status = open_device(entry->binary, ordinal, &device);
  if (status == GPX_OK && context != gpx_device_native(device))
    return pass_over(entry, "it is launched in another context than the device's primary one");
  if (status == GPX_OK) status = gpxi_registered_kernel(entry, &kernel);
  if (status == GPX_OK && device) status = gpxi_kernel_resolve(kernel, device, &function);
  if (status == GPX_OK) return function;
  if (!gpxi_status_is_passing(status)) entry->is_generic = true;
  return pass_over(entry, gpx_last_error());
}

static bool would_succeed(const gpxi_function *function, const gpx_dims *dims, void **args) {
  return dims->grid[0] && (args || !function->info.param_count) &&
         gpxi_check_dims(function, dims, 0) == GPX_OK &&
         (!dims->shared_bytes || gpxi_was_reset(function) ||
          function->runtime->allows_shared(&function->info, dims->shared_bytes));
}

/* The device on which the runtime's own launch can be timed, or NULL. The runtime loads a kernel
 * when it is first asked about it, which is done here so that it does not count as its time. */
static gpx_device *device_to_time(gpxi_registered *entry) {
  const gpx_vendor_runtime *runtime = &entry->binary->runtime;
  int ordinal;
  void *context;
  gpx_device *device = NULL;
  if (!runtime->current || !runtime->current(&ordinal, &context) ||
      open_device(entry->binary, ordinal, &device) != GPX_OK ||
      context != gpx_device_native(device))
    return NULL;
  if (!atomic_exchange(&entry->was_timed, true))
    runtime->describe(device, entry->item.address, &(gpx_kernel_info){0}, &(void *){NULL});
  return device;
}

void gpx_registry_dispatch(const void *function, void *stream, const gpx_dims *dims, void **args,
                           gpx_host_fn generic, void *user) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  bool specializes =
      !gpxi_forked && gpxi_setting_number(GPXI_SETTING_SPECIALIZE) != GPXI_SPECIALIZE_OFF;
  bool traces = !gpxi_forked && gpxi_is_tracing();
  if (specializes || traces) pthread_once(&once, begin_dispatching);
  gpxi_registered *entry = specializes || traces ? gpxi_registry_find(function) : NULL;
  const gpxi_function *loaded = specializes && entry && is_wanted(entry) ? resolve(entry) : NULL;
  if (loaded && would_succeed(loaded, dims, args)) {
    gpxi_dispatch(&(gpxi_launch){loaded, stream, dims, 0, args, generic, user});
    return;
  }
  const gpx_device *timed = traces && entry ? device_to_time(entry) : NULL;
  bool is_automatic = !gpxi_forked && gpxi_is_automatic();
  if (is_automatic) gpxi_idle_launch_begin();
  gpxi_launch_by_runtime(timed, stream, entry ? entry->item.name : "", generic, user);
  if (is_automatic) gpxi_idle_launch_end();
}
