// CUDA's qualifiers.
#pragma once

// The plugin rewrites these attributes between preprocessing and compiling.
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __shared__ __attribute__((shared))
#define __launch_bounds__(...) __attribute__((launch_bounds(__VA_ARGS__)))

// The host may write these, so the compiler must not take their initialisers for granted.
#define __constant__ __attribute__((device))
#define __managed__ __attribute__((device))

#define __host__
#define __grid_constant__
#define __maxnreg__(registers)
#define __forceinline__ inline
#define __noinline__ __attribute__((noinline))
#define __GPX_NOINLINE __noinline__
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__(bytes) __align__(bytes)
#define __GPX_MAYBE_UNSET
#ifndef __clang__
#define __builtin_assume(condition) ((void)0)
#endif
