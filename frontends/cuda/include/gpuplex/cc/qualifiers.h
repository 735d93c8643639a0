// CUDA's qualifiers in whole programs, as clang's attributes. In plain host code they mean nothing.
#pragma once

#if defined GPX_BACKEND_HIP
#include <gpuplex/hip/qualifiers.h>
#else

#ifdef __GPX_HOST_ONLY
#define __GPX_QUALIFIER(...)
#define __GPX_NOINLINE __attribute__((__noinline__))
#else
#define __GPX_QUALIFIER(...) __attribute__((__VA_ARGS__))
#define __GPX_NOINLINE __noinline__
#endif

#define __global__ __GPX_QUALIFIER(__global__)
#define __device__ __GPX_QUALIFIER(__device__)
#define __host__ __GPX_QUALIFIER(__host__)
#define __shared__ __GPX_QUALIFIER(__shared__)
#define __constant__ __GPX_QUALIFIER(__constant__)
#define __managed__ __GPX_QUALIFIER(__managed__)
#define __launch_bounds__(...) __GPX_QUALIFIER(launch_bounds(__VA_ARGS__))
#define __grid_constant__
#define __cluster_dims__(...) _Pragma("GCC error \"gpuplex-cc has no __cluster_dims__\"")
#define __maxnreg__(registers)
#define __forceinline__ inline __attribute__((__always_inline__))
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

// A lane may pass a value that it has not set, as long as no other lane reads it.
#if defined __clang__ && !defined __GPX_HOST_ONLY
#define __GPX_MAYBE_UNSET __attribute__((__maybe_undef__))
#else
#define __GPX_MAYBE_UNSET
#endif

#endif

#define __inline_hint__
#define __nv_pure__
