// CUDA's qualifiers.
#pragma once

// The plugin rewrites these between preprocessing and compiling.
#define __global__ __attribute__((__global__))
#define __device__ __attribute__((__device__))
#define __shared__ __attribute__((__shared__))
#define __constant__ __attribute__((__constant__))
#define __managed__ __attribute__((__managed__))
#define __launch_bounds__(...) __attribute__((__launch_bounds__(__VA_ARGS__)))
#define __noinline__ __noinline__

#define __host__
#define __grid_constant__
#define __inline_hint__
#define __nv_pure__
#define __maxnreg__(registers)
#define __forceinline__ inline
#define __GPX_NOINLINE __attribute__((__noinline__))
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __GPX_MAYBE_UNSET
#ifndef __clang__
#define __builtin_assume(condition) ((void)0)
#endif
