/* Choosing the backend, opening its devices, and each thread's current one. */
#include "frontends/cuda/runtime/devices.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_once_t once = PTHREAD_ONCE_INIT;
static struct {
  _Atomic(cudaError_t) error;
  _Atomic(const char *) problem;
  char backend[64];
  int count;
  gpx_device *only; /* the one device, if GPUPLEX_BACKEND leaves no other */
  bool is_checking;
} chosen;

static pthread_mutex_t opening = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(rt_device *) devices[RT_MAX_DEVICES];
static _Thread_local int current;

static const char *setting(const char *name) {
  gpx_setting_info info = {.struct_size = sizeof info};
  for (size_t i = 0; i < gpx_setting_count(); i++)
    if (gpx_setting_get_info(i, &info) == GPX_OK && strcmp(info.name, name) == 0)
      return info.value ? info.value : info.default_value;
  return "";
}

/* Opening a GPU takes some of its memory, so of several none is opened before it is used. */
static bool has_several(const char *backend) {
  snprintf(chosen.backend, sizeof chosen.backend, "%s", backend);
  return gpx_backend_device_count(backend, &chosen.count) == GPX_OK && chosen.count > 1;
}

/* From now on, calls fail with the error before they take a lock or reach a driver. */
static void shut(cudaError_t error, const char *problem) {
  chosen.problem = problem;
  chosen.error = error;
  for (size_t i = 0; i < RT_MAX_DEVICES; i++) {
    rt_device *device = devices[i];
    if (device) device->fault = error;
  }
}

/* Drivers and threads do not survive a fork, and a lock may have been held during it. */
static void note_fork(void) {
  shut(cudaErrorInitializationError, "this process was forked after its parent used the runtime");
}

/* A driver that was loaded at run time is torn down before the program's static objects are. */
static void note_exit(void) {
  shut(cudaErrorCudartUnloading, "the process is ending, and the driver has shut down");
}

bool rt_is_exiting(void) { return chosen.error == cudaErrorCudartUnloading; }
bool rt_is_shut(void) { return chosen.error; }

static void choose_backend(void) {
  pthread_atfork(NULL, NULL, note_fork);
  const char *selector = setting("GPUPLEX_BACKEND"), *check = setting("GPUPLEX_CHECK");
  chosen.is_checking = *check && strcasecmp(check, "off") != 0;
  bool names_device = strchr(selector, ':'), is_auto = !*selector || !strcasecmp(selector, "auto");
  if (!names_device && has_several(is_auto ? gpx_backend_name(0) : selector)) return;
  gpx_device *device;
  gpx_status status = gpx_device_open(NULL, &device);
  if (status != GPX_OK) {
    bool is_absent = status == GPX_ERROR_UNAVAILABLE || status == GPX_ERROR_NOT_FOUND;
    chosen.error = is_absent ? cudaErrorNoDevice : cudaErrorInitializationError;
    chosen.problem = gpxi_format("%s", gpx_last_error());
    gpx_log(GPX_LOG_ERROR, chosen.problem);
  } else if (names_device || !has_several(gpx_device_get_info(device)->backend)) {
    chosen.only = device;
    chosen.count = 1;
  }
}

cudaError_t rt_device_count(int *count) {
  pthread_once(&once, choose_backend);
  *count = chosen.error ? 0 : GPXI_MIN(chosen.count, RT_MAX_DEVICES);
  return chosen.error ? rt_fail(chosen.error, "%s", chosen.problem ? chosen.problem : "no device")
                      : cudaSuccess;
}

static cudaError_t open_device(int number) {
  gpx_device *core = chosen.only;
  char selector[sizeof chosen.backend + 16];
  snprintf(selector, sizeof selector, "%s:%d", chosen.backend, number);
  gpx_status status = core ? GPX_OK : gpx_device_open(selector, &core);
  if (status != GPX_OK) {
    gpx_log(GPX_LOG_ERROR, gpx_last_error());
    return rt_error_of(status);
  }
  rt_device *device = malloc(sizeof *device);
  if (!device) return rt_no_memory();
  *device = (rt_device){.core = core,
                        .info = gpx_device_get_info(core),
                        .number = number,
                        .lock = PTHREAD_MUTEX_INITIALIZER};
  if (!(device->info->capabilities & GPX_IS_CPU)) atexit(note_exit);
  devices[number] = device;
  return cudaSuccess;
}

rt_device *rt_device_if_open(int number) {
  return number >= 0 && number < RT_MAX_DEVICES ? devices[number] : NULL;
}

cudaError_t rt_device_numbered(int number, rt_device **device) {
  *device = rt_device_if_open(number);
  if (*device) return cudaSuccess;
  int count;
  RT_TRY(rt_device_count(&count));
  if (number < 0 || number >= count)
    return rt_fail(cudaErrorInvalidDevice, "there is no device %d: there are %d, numbered from 0",
                   number, count);
  pthread_mutex_lock(&opening);
  cudaError_t error = devices[number] ? cudaSuccess : open_device(number);
  pthread_mutex_unlock(&opening);
  *device = devices[number];
  return error;
}

int rt_current_number(void) { return current; }

cudaError_t rt_current_device(rt_device **device) {
  RT_TRY(rt_device_numbered(current, device));
  return rt_device_health(*device);
}

cudaError_t rt_device_repeat_fault(const rt_device *device) {
  return rt_fail(device->fault, "%s",
                 rt_is_shut() ? chosen.problem : "an earlier kernel has failed");
}

/* Many programs ignore errors, so a fault is also written to the log, once. So is an argument that
 * only the core refuses, which CUDA might have taken. */
cudaError_t rt_device_fail(rt_device *device, gpx_status status) {
  cudaError_t error = rt_error_of(status), earlier = cudaSuccess;
  if (status == GPX_ERROR_INVALID_ARGUMENT) gpx_log(GPX_LOG_WARNING, gpx_last_error());
  if (status != GPX_ERROR_DEVICE_LOST) return error;
  if (!atomic_compare_exchange_strong(&device->fault, &earlier, error)) return earlier;
  gpx_log(GPX_LOG_ERROR, gpx_last_error());
  return error;
}

cudaError_t rt_check_wait(rt_device *device, gpx_status status) {
  cudaError_t error = rt_check(device, status);
  return error && status != GPX_ERROR_DEVICE_LOST ? cudaErrorLaunchFailure : error;
}

bool rt_device_is_checked(const rt_device *device) {
  return chosen.is_checking && device->info->capabilities & GPX_IS_CPU;
}

static cudaError_t get_count(int *count) {
  RT_REQUIRE(count);
  return rt_device_count(count);
}

static cudaError_t set_current(int number) {
  rt_device *device;
  RT_TRY(rt_device_numbered(number, &device));
  current = number;
  return cudaSuccess;
}

static cudaError_t get_current(int *number) {
  RT_REQUIRE(number);
  RT_TRY(rt_device_count(&(int){0}));
  *number = current;
  return cudaSuccess;
}

RT_DEFINE(cudaGetDeviceCount, (int *count), get_count(count))
RT_DEFINE(cudaSetDevice, (int device), set_current(device))
RT_DEFINE(cudaGetDevice, (int *device), get_current(device))
