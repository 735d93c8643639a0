/* The runtime's errors, and the definition of its public functions. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_ERRORS_H
#define GPX_FRONTENDS_CUDA_RUNTIME_ERRORS_H

#include <hip/hip_runtime_api.h>

#include "core/base/util.h"

/* Sets the detail that gpx_last_error() and the log give, and yields `error`. */
#define rt_fail(error, ...)                                                                        \
  (gpx_fail(GPX_ERROR_INVALID_ARGUMENT, __VA_ARGS__), (cudaError_t)(error))
#define rt_no_memory() rt_fail(cudaErrorMemoryAllocation, "out of host memory")

/* Returns a failure to the caller: only for functions that have nothing to clean up. */
#define RT_TRY(call)                                                                               \
  do {                                                                                             \
    cudaError_t tried_ = (call);                                                                   \
    if (GPXI_UNLIKELY(tried_ != cudaSuccess)) return tried_;                                       \
  } while (0)

#define RT_REQUIRE(condition)                                                                      \
  do {                                                                                             \
    if (GPXI_UNLIKELY(!(condition)))                                                               \
      return rt_fail(cudaErrorInvalidValue, "the arguments must satisfy `%s`", #condition);        \
  } while (0)

/* The error for a status of the core. For GPX_ERROR_DEVICE_LOST it reads the detail. */
cudaError_t rt_error_of(gpx_status status);

/* Makes `error` this thread's last error, unless it only says that work is unfinished. */
void rt_note_error(const char *function, cudaError_t error);

static inline cudaError_t rt_result(const char *function, cudaError_t error) {
  if (GPXI_UNLIKELY(error != cudaSuccess)) rt_note_error(function, error);
  return error;
}

/* Defines a public function, whose result is the expression `call`. */
#define RT_DEFINE(name, parameters, call)                                                          \
  cudaError_t name parameters { return rt_result(#name, call); }

/* The same for one that uses the default stream, in both its forms. In `call`, DEFAULT_STREAM is
 * that stream, and STREAM(handle) puts it in the place of NULL. */
#define RT_DEFINE_ON_STREAM(name, parameters, call)                                                \
  __GPX_CUDART cudaError_t name##_per_thread parameters __GPX_SYMBOL(name##_per_thread);           \
  cudaError_t name##_per_thread parameters {                                                       \
    cudaStream_t DEFAULT_STREAM = cudaStreamPerThread;                                             \
    return rt_result(#name, call);                                                                 \
  }                                                                                                \
  cudaError_t name parameters {                                                                    \
    cudaStream_t DEFAULT_STREAM = cudaStreamLegacy;                                                \
    return rt_result(#name, call);                                                                 \
  }
#define STREAM(handle) ((handle) ? (handle) : DEFAULT_STREAM)

#endif
