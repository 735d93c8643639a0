// CUDA's qualifiers, as clang's attributes. A macro is not expanded again inside itself.
#pragma once

#define __global__ __attribute__((__global__))
#define __device__ __attribute__((__device__))
#define __host__ __attribute__((__host__))
#define __shared__ __attribute__((__shared__))
#define __constant__ __attribute__((__constant__))
#define __managed__ __attribute__((__managed__))
#define __grid_constant__
#define __cluster_dims__(...) _Pragma("GCC error \"this backend has no __cluster_dims__\"")
#define __maxnreg__(registers)
#define __forceinline__ inline __attribute__((__always_inline__))
#define __align__(bytes) __attribute__((__aligned__(bytes)))
#define __builtin_align__(bytes) __align__(bytes)

// From clang 15 __noinline__ is a keyword, which can also stand inside __attribute__(()).
#if __clang_major__ < 15
#define __noinline__ __attribute__((__noinline__))
#endif
#define __GPX_NOINLINE __noinline__

// HIP's second bound counts waves on one of a compute unit's four SIMDs, and CUDA's counts blocks
// on the whole unit. CUDA's third bound is for clusters.
constexpr unsigned __gpx_least_waves(unsigned __threads, unsigned __least = 0, unsigned = 0) {
#ifdef __GPX_HIP_SPELLING
  return (void)__threads, __least;
#else
  return __threads * __least / (4 * __GPX_DEVICE_LANES);
#endif
}
constexpr unsigned __gpx_most_threads(unsigned __threads, unsigned = 0, unsigned = 0) {
  return __threads;
}
#define __launch_bounds__(...)                                                                     \
  __attribute__((__amdgpu_flat_work_group_size__(1, ::__gpx_most_threads(__VA_ARGS__)),            \
                 __amdgpu_waves_per_eu__(::__gpx_least_waves(__VA_ARGS__))))

// A lane may pass a value that it has not set, as long as no other lane reads it.
#if __has_attribute(__maybe_undef__)
#define __GPX_MAYBE_UNSET __attribute__((__maybe_undef__))
#else
#define __GPX_MAYBE_UNSET
#endif
