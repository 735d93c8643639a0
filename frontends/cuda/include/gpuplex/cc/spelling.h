// The macros by which a whole program learns which compiler it has. Every pass is in clang's HIP
// mode, so for a source in CUDA's spelling that mode's macros make way for nvcc's.
#pragma once

#define GPX_WARP_SIZE __GPX_LANES
typedef __gpx::__lane_mask gpx_lane_mask;

// clang's host pass defines these whether or not the user asked for per-thread default streams.
#ifndef __GPX_PER_THREAD_STREAM
#undef CUDA_API_PER_THREAD_DEFAULT_STREAM
#undef HIP_API_PER_THREAD_DEFAULT_STREAM
#undef __HIP_API_PER_THREAD_DEFAULT_STREAM__
#endif

#ifdef __GPX_HIP_SPELLING
#include <gpuplex/hip_spelling.h>
#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif

#else
#undef __HIP__
#undef __HIPCC__
#undef __HIP_DEVICE_COMPILE__
#define __CUDACC__ 1
#define __NVCC__ 1
#define __CUDACC_VER_MAJOR__ 12
#define __CUDACC_VER_MINOR__ 8
#define __CUDACC_VER_BUILD__ 0
#define __CUDACC_EXTENDED_LAMBDA__ 1
#define __CUDACC_RELAXED_CONSTEXPR__ 1
#define __CUDA_ARCH_LIST__ __GPX_ARCH
#if !defined __GPX_HOST_PASS && !defined __CUDA_ARCH__ && !defined GPX_NATIVE_MACROS
#define __CUDA_ARCH__ __GPX_ARCH
#endif
#endif
