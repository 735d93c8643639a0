/* CUDA's types and constants under the names that backends/gpu uses. */
#ifndef GPX_BACKENDS_CUDA_VENDOR_H
#define GPX_BACKENDS_CUDA_VENDOR_H

#include <cuda.h>
#include <nvrtc.h>
#include <stdbool.h>

typedef CUresult gpu_result;
typedef CUcontext gpu_context;
typedef CUstream gpu_stream;
typedef CUevent gpu_event;
typedef CUmodule gpu_module;
typedef CUfunction gpu_function;
typedef CUfunction_attribute gpu_function_attribute;
typedef CUdeviceptr gpu_address;
typedef CUmemoryPool gpu_pool;
typedef CUmemPoolProps gpu_pool_properties;
typedef CUmemAccessDesc gpu_pool_access;
typedef CUstreamCaptureMode gpu_capture_mode;
typedef CUstreamCaptureStatus gpu_capture_status;
typedef CUmem_advise gpu_advice;
typedef CUlimit gpu_limit;
typedef unsigned gpu_fill32_value;

typedef struct gpu_previous {
  bool pushed; /* our context went on top of the thread's stack */
} gpu_previous;

#define GPU_SUCCESS CUDA_SUCCESS
#define GPU_NOT_READY CUDA_ERROR_NOT_READY
#define GPU_STREAM_NON_BLOCKING CU_STREAM_NON_BLOCKING
#define GPU_STREAM_PER_THREAD CU_STREAM_PER_THREAD
#define GPU_EVENT_UNTIMED CU_EVENT_DISABLE_TIMING
#define GPU_CAPTURE_RELAXED CU_STREAM_CAPTURE_MODE_RELAXED
#define GPU_NOT_CAPTURING CU_STREAM_CAPTURE_STATUS_NONE
#define GPU_IMPLICITLY_CAPTURING CUDA_ERROR_STREAM_CAPTURE_IMPLICIT
#define GPU_PINNED_FLAGS (CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP)
#define GPU_REGISTER_FLAGS (CU_MEMHOSTREGISTER_PORTABLE | CU_MEMHOSTREGISTER_DEVICEMAP)
#define GPU_PEER(device) ((device)->context)
#define GPU_PEER_ALREADY_ENABLED CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED
#define GPU_MANAGED_FLAGS CU_MEM_ATTACH_GLOBAL
#define GPU_AT_DEVICE CU_MEM_LOCATION_TYPE_DEVICE
#define GPU_POOL_PINNED CU_MEM_ALLOCATION_TYPE_PINNED
#define GPU_POOL_READ_WRITE CU_MEM_ACCESS_FLAGS_PROT_READWRITE
#define GPU_POOL_RELEASE_THRESHOLD CU_MEMPOOL_ATTR_RELEASE_THRESHOLD
#define GPU_POOL_RESERVED CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT
#define GPU_POOL_USED CU_MEMPOOL_ATTR_USED_MEM_CURRENT
#define GPU_FUNCTION_MAX_THREADS CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
#define GPU_FUNCTION_SHARED_BYTES CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
#define GPU_FUNCTION_REGISTERS CU_FUNC_ATTRIBUTE_NUM_REGS

/* The default streams are the current context's; any other names its own. */
#define GPU_STREAM_HAS_CONTEXT(stream) ((uintptr_t)(stream) > (uintptr_t)CU_STREAM_PER_THREAD)
#define GPU_IS_CONTEXT_ERROR(result)                                                               \
  ((result) == CUDA_ERROR_INVALID_CONTEXT || (result) == CUDA_ERROR_INVALID_HANDLE ||              \
   (result) == CUDA_ERROR_CONTEXT_IS_DESTROYED)

/* CUDA 13's header gives these names to later forms, which the drivers for 12.0 lack. */
#if CUDA_VERSION >= 13000
#undef cuMemAdvise
#undef cuMemPrefetchAsync
CUresult cuMemAdvise(CUdeviceptr, size_t, CUmem_advise, CUdevice);
CUresult cuMemPrefetchAsync(CUdeviceptr, size_t, CUdevice, CUstream);
#endif

typedef nvrtcResult rtc_result;
typedef nvrtcProgram rtc_program;

/* NVRTC looks for headers beside the source, which must not mean the working directory. */
#define RTC_FOLDER "/nonexistent/"
#define RTC_HAS_PORTABLE_CODE 1 /* PTX */
#define RTC_TITLE "NVRTC"
#define RTC_SUCCESS NVRTC_SUCCESS
#define RTC_OUT_OF_MEMORY NVRTC_ERROR_OUT_OF_MEMORY

/* The entries of the plugin's table that only this vendor has. */
#define GPU_VENDOR_OPERATIONS(X) X(event_record_device) X(device_generation)

#endif
