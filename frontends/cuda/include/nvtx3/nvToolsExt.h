/* NVTX's marks and ranges. They do nothing, as under NVIDIA's header when no profiler listens. */
#pragma once

#include <stdint.h>

typedef uint64_t nvtxRangeId_t;

#define __GPX_NVTX static __inline__ __attribute__((__unused__))
#define __GPX_UNUSED __attribute__((__unused__))

/* A push and a pop return this in the place of a depth. */
#define NVTX_NO_PUSH_POP_TRACKING (-2)

__GPX_NVTX void nvtxMarkA(__GPX_UNUSED const char *__text) {}
__GPX_NVTX int nvtxRangePushA(__GPX_UNUSED const char *__text) { return NVTX_NO_PUSH_POP_TRACKING; }
__GPX_NVTX int nvtxRangePop(void) { return NVTX_NO_PUSH_POP_TRACKING; }
__GPX_NVTX nvtxRangeId_t nvtxRangeStartA(__GPX_UNUSED const char *__text) { return 0; }
__GPX_NVTX void nvtxRangeEnd(__GPX_UNUSED nvtxRangeId_t __range) {}
__GPX_NVTX void nvtxNameOsThreadA(__GPX_UNUSED uint32_t __id, __GPX_UNUSED const char *__name) {}
__GPX_NVTX void nvtxNameCudaStreamA(__GPX_UNUSED void *__stream, __GPX_UNUSED const char *__name) {}
__GPX_NVTX void nvtxNameCudaEventA(__GPX_UNUSED void *__event, __GPX_UNUSED const char *__name) {}

#define nvtxMark nvtxMarkA
#define nvtxRangePush nvtxRangePushA
#define nvtxRangeStart nvtxRangeStartA
#define nvtxNameOsThread nvtxNameOsThreadA

#undef __GPX_UNUSED
#undef __GPX_NVTX
