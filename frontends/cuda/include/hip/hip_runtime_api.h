/* HIP's runtime. Most of it is CUDA's under other names, and this file adds what differs. */
#pragma once

#include <cuda_profiler_api.h>
#include <cuda_runtime.h>
#include <stdint.h>

#include <gpuplex/cudart/hip_names.h>

#ifndef HIP_VERSION
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 3
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)
#endif

#ifndef HIP_SYMBOL
#define HIP_SYMBOL(variable) variable
#endif

/* Pinned memory is always coherent, and events always fence the whole system. */
#define hipHostMallocCoherent 0
#define hipHostMallocNonCoherent 0
#define hipHostMallocNumaUser 0
#define hipEventDisableSystemFence 0
#define hipEventReleaseToDevice 0
#define hipEventReleaseToSystem 0

typedef void *hipDeviceptr_t;
typedef int hipDevice_t;

// clang-format off
__GPX_CUDART const char *hipGetErrorName(hipError_t error) __GPX_SYMBOL(hipGetErrorName);
__GPX_CALL(hipRuntimeGetVersion, int *version);
__GPX_CALL(hipDriverGetVersion, int *version);

/* Its warpSize is the device's own, and its sharedMemPerBlock is all that a block can have. */
__GPX_CALL(hipGetDeviceProperties, hipDeviceProp_t *properties, int device);
__GPX_CALL(hipDeviceGet, hipDevice_t *device, int number);
__GPX_CALL(hipDeviceGetName, char *name, int size, hipDevice_t device);
__GPX_CALL(hipDeviceTotalMem, size_t *bytes, hipDevice_t device);
__GPX_CALL(hipDeviceComputeCapability, int *major, int *minor, hipDevice_t device);
__GPX_CALL(hipMemGetAddressRange, hipDeviceptr_t *start, size_t *bytes, hipDeviceptr_t pointer);

__GPX_STREAM_CALL(hipMemsetD16, hipDeviceptr_t to, unsigned short value, size_t count);
__GPX_STREAM_CALL(hipMemsetD32, hipDeviceptr_t to, int value, size_t count);
__GPX_STREAM_CALL(hipMemsetD16Async, hipDeviceptr_t to, unsigned short value, size_t count,
                  hipStream_t stream __GPX_DEFAULT(0));
__GPX_STREAM_CALL(hipMemsetD32Async, hipDeviceptr_t to, int value, size_t count,
                  hipStream_t stream __GPX_DEFAULT(0));
// clang-format on
#define hipMemsetD8 cudaMemset
#define hipMemsetD8Async cudaMemsetAsync

__GPX_WRAPPER hipInit(unsigned __flags) {
  int __count;
  return __flags ? hipErrorInvalidValue : cudaGetDeviceCount(&__count);
}

__GPX_WRAPPER hipMemcpyWithStream(void *__to, const void *__from, size_t __bytes,
                                  enum cudaMemcpyKind __kind, hipStream_t __stream) {
  hipError_t __error = cudaMemcpyAsync(__to, __from, __bytes, __kind, __stream);
  return __error ? __error : cudaStreamSynchronize(__stream);
}

#define __GPX_DIRECTED_COPY(name, kind)                                                            \
  __GPX_WRAPPER name(void *__to, const void *__from, size_t __bytes) {                             \
    return cudaMemcpy(__to, __from, __bytes, kind);                                                \
  }                                                                                                \
  __GPX_WRAPPER name##Async(void *__to, const void *__from, size_t __bytes,                        \
                            hipStream_t __stream) {                                                \
    return cudaMemcpyAsync(__to, __from, __bytes, kind, __stream);                                 \
  }
__GPX_DIRECTED_COPY(hipMemcpyHtoD, cudaMemcpyHostToDevice)
__GPX_DIRECTED_COPY(hipMemcpyDtoH, cudaMemcpyDeviceToHost)
__GPX_DIRECTED_COPY(hipMemcpyDtoD, cudaMemcpyDeviceToDevice)
#undef __GPX_DIRECTED_COPY

__GPX_WRAPPER hipGraphInstantiate(hipGraphExec_t *__exec, hipGraph_t __graph,
                                  hipGraphNode_t *__failed, char *__log, size_t __log_size) {
  if (__failed) *__failed = NULL;
  if (__log && __log_size) *__log = '\0';
  return cudaGraphInstantiateWithFlags(__exec, __graph, 0);
}

__GPX_WRAPPER hipGraphExecUpdate(hipGraphExec_t __exec, hipGraph_t __graph,
                                 hipGraphNode_t *__failed,
                                 enum cudaGraphExecUpdateResult *__result) {
  cudaGraphExecUpdateResultInfo __info = {cudaGraphExecUpdateError, NULL, NULL};
  hipError_t __error = cudaGraphExecUpdate(__exec, __graph, &__info);
  if (__failed) *__failed = __info.errorNode;
  if (__result) *__result = __info.result;
  return __error;
}
