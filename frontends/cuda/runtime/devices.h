/* The devices that a program sees: those of one backend, numbered from 0. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_DEVICES_H
#define GPX_FRONTENDS_CUDA_RUNTIME_DEVICES_H

#include <stdatomic.h>

#include "frontends/cuda/runtime/errors.h"
#include "gpuplex.h"

enum { RT_MAX_DEVICES = 64, RT_LIMITS = cudaLimitPersistingL2CacheSize + 1 };

/* Opened at its first use, and never closed. */
typedef struct rt_device {
  gpx_device *core;
  const gpx_device_info *info;
  int number;
  _Atomic(cudaError_t) fault; /* the sticky error, which every later call gets */

  /* These belong to streams.c. */
  pthread_mutex_t lock; /* guards the list, and the making of `legacy` and `retired` */
  _Atomic(cudaStream_t) legacy;
  cudaStream_t streams; /* all but the legacy one */
  cudaStream_t retired; /* waits for the non-blocking streams that were destroyed */
  _Atomic uint64_t blocking_work, followed_work;

  atomic_int blocking_captures; /* how many of its blocking streams are being captured */

  /* What the program has set. */
  _Atomic uint64_t peers; /* a bit for each device that this one was allowed to reach */
  atomic_uint flags, cache_config;
  atomic_size_t limits[RT_LIMITS]; /* of a backend that has none of its own; 0 for the default */
  _Atomic uint64_t release_threshold;
} rt_device;

cudaError_t rt_device_count(int *count);

/* These open the device. The second also fails with its sticky error. */
cudaError_t rt_device_numbered(int number, rt_device **device);
cudaError_t rt_current_device(rt_device **device);

/* NULL unless that device is open. */
rt_device *rt_device_if_open(int number);
int rt_current_number(void);

cudaError_t rt_device_fail(rt_device *device, gpx_status status);

/* The error for the status of a call on the device. A kernel's fault becomes sticky. */
static inline cudaError_t rt_check(rt_device *device, gpx_status status) {
  return GPXI_UNLIKELY(status != GPX_OK) ? rt_device_fail(device, status) : cudaSuccess;
}

/* The same for a wait, whose failure is always one of earlier work. */
cudaError_t rt_check_wait(rt_device *device, gpx_status status);

cudaError_t rt_device_repeat_fault(const rt_device *device);

static inline cudaError_t rt_device_health(const rt_device *device) {
  cudaError_t fault = atomic_load_explicit(&device->fault, memory_order_relaxed);
  return GPXI_UNLIKELY(fault) ? rt_device_repeat_fault(device) : cudaSuccess;
}

/* Whether no lock may be taken and no driver called: in a forked child, and late in the exit. */
bool rt_is_shut(void);
bool rt_is_exiting(void);

/* Defines a function that releases something. Destructors of static objects call these, so they
 * succeed when the driver has gone and taken everything with it. */
#define RT_DEFINE_RELEASE(name, parameters, call)                                                  \
  RT_DEFINE(name, parameters, rt_is_exiting() ? cudaSuccess : (call))

/* Whether GPUPLEX_CHECK is looking for the program's mistakes on this device. */
bool rt_device_is_checked(const rt_device *device);

#endif
