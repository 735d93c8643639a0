// The macros by which a source learns which compiler it has, and the names that make it a special
// kind of source.
//
// A source is first compiled as plain CUDA. If it then uses a name that is poisoned here, the
// compiler stops, and dialect/compile.c starts again with __GPX_NATIVE_WARPS or
// __GPX_HIP_SPELLING. So the preprocessor decides, and comments and skipped lines do not count.
#pragma once

#if __GPX_LANES == __GPX_DEVICE_LANES
#define GPX_WARP_SIZE __GPX_LANES
typedef __gpx::__lane_mask gpx_lane_mask;
#else
#pragma GCC poison GPX_WARP_SIZE gpx_lane_mask
#endif

#if defined __GPX_HIP_SPELLING
#include <gpuplex/hip_spelling.h>
#elif defined __GPX_NVRTC
#include <gpuplex/hip_indices.h>
#else
#pragma GCC poison hipThreadIdx_x hipThreadIdx_y hipThreadIdx_z hipBlockIdx_x hipBlockIdx_y
#pragma GCC poison hipBlockIdx_z hipBlockDim_x hipBlockDim_y hipBlockDim_z hipGridDim_x
#pragma GCC poison hipGridDim_y hipGridDim_z HIP_DYNAMIC_SHARED
#endif

// With -DGPX_NATIVE_MACROS a source sees only the macros of the compiler that is running.
#ifndef GPX_BACKEND_CUDA
#if !defined __GPX_HIP_SPELLING && !defined GPX_NATIVE_MACROS
#undef __HIP__
#undef __HIPCC__
#undef __HIPCC_RTC__
#undef __HIP_DEVICE_COMPILE__
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDA_ARCH__ __GPX_ARCH
#define __CUDA_ARCH_LIST__ __GPX_ARCH
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define __CUDACC_VER_BUILD__ 0
#define CUDART_VERSION 12080
#elif defined GPX_BACKEND_HIP || !defined GPX_NATIVE_MACROS
#define __HIP__ 1
#define __HIPCC__ 1
#define __HIP_DEVICE_COMPILE__ 1
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif
#endif
#endif
