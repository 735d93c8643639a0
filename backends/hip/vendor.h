/* HIP's types and constants under the names that backends/gpu uses. All that the plugin passes to
 * the runtime is the same in ROCm 5, 6 and 7, except the properties that properties.c reads. */
#ifndef GPX_BACKENDS_HIP_VENDOR_H
#define GPX_BACKENDS_HIP_VENDOR_H

#include <stdbool.h>
#include <stdint.h>

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include "core/base/util.h"

typedef hipError_t gpu_result;
typedef void *gpu_context; /* HIP has none */
typedef hipStream_t gpu_stream;
typedef hipEvent_t gpu_event;
typedef hipModule_t gpu_module;
typedef hipFunction_t gpu_function;
typedef hipFunction_attribute gpu_function_attribute;
typedef hipDeviceptr_t gpu_address;
typedef struct pool *gpu_pool;
typedef hipStreamCaptureMode gpu_capture_mode;
typedef hipStreamCaptureStatus gpu_capture_status;
typedef hipMemoryAdvise gpu_advice;
typedef enum hipLimit_t gpu_limit;
typedef int gpu_fill32_value;

typedef struct gpu_previous {
  bool switched;
  int ordinal; /* the thread's device before that */
} gpu_previous;

#define GPU_SUCCESS hipSuccess
#define GPU_NOT_READY hipErrorNotReady
#define GPU_STREAM_NON_BLOCKING hipStreamNonBlocking
#define GPU_STREAM_PER_THREAD hipStreamPerThread
#define GPU_EVENT_UNTIMED hipEventDefault /* events.c times them all */
#define GPU_CAPTURE_RELAXED hipStreamCaptureModeRelaxed
#define GPU_NOT_CAPTURING hipStreamCaptureStatusNone
#define GPU_IMPLICITLY_CAPTURING hipErrorStreamCaptureImplicit
#define GPU_PINNED_FLAGS (hipHostMallocPortable | hipHostMallocMapped)
#define GPU_REGISTER_FLAGS (hipHostRegisterPortable | hipHostRegisterMapped)
#define GPU_PEER(device) ((device)->ordinal)
#define GPU_PEER_ALREADY_ENABLED hipErrorPeerAccessAlreadyEnabled
#define GPU_MANAGED_FLAGS hipMemAttachGlobal
#define GPU_FUNCTION_MAX_THREADS HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK
#define GPU_FUNCTION_SHARED_BYTES HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES
#define GPU_FUNCTION_REGISTERS HIP_FUNC_ATTRIBUTE_NUM_REGS

typedef hiprtcResult rtc_result;
typedef hiprtcProgram rtc_program;

#define RTC_TITLE "hiprtc"
#define RTC_SUCCESS HIPRTC_SUCCESS
#define RTC_OUT_OF_MEMORY HIPRTC_ERROR_OUT_OF_MEMORY

/* The headers of ROCm 5.2 lack these; later ones check the declarations. */
// NOLINTNEXTLINE(readability-redundant-declaration): as above
hipError_t hipDeviceSetLimit(enum hipLimit_t, size_t);
// NOLINTNEXTLINE(readability-redundant-declaration): as above
hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned,
                                            unsigned, unsigned, unsigned, hipStream_t, void **);

enum { OLDEST_ROCM = 5, NEWEST_ROCM = 7 };

/* The version of the loaded HIP runtime; 0 until it has been loaded and accepted. Up to 7 it is
 * ROCm's own, and the releases named ROCm 10 carry HIP 7.15 and later. */
extern _Atomic int rocm_major;
extern _Atomic int rocm_minor;

/* Where ROCm's libraries are looked for, before and after the loader's own folders. */
#define ROCM_FIRST_FOLDER "$ROCM_PATH/lib"
#define ROCM_FOLDERS GPX_HIP_ROOT "/lib", "/opt/rocm/lib", "/opt/rocm/core/lib"

/* The entries of the plugin's table that only this vendor has. */
#define GPU_VENDOR_OPERATIONS(X)

#endif
