// Comes before every source that hiprtc compiles: gpuplex's own names, CUDA's spellings, and one
// behaviour where ROCm's releases differ. The plugin defines GPX_WARP_SIZE.
#pragma clang system_header

#define GPX_BACKEND_HIP 1

// Fills a gap. As a template it gives way to the function of a release that has one.
#define GPX_FUNCTION_ template <class = void> GPX_INLINE_
// Replaces a function: clang prefers an overload that has this attribute.
#define GPX_OVERRIDE_ static __attribute__((enable_if(true, ""))) GPX_INLINE_
#define GPX_INLINE_ __device__ inline __attribute__((always_inline))

// Before ROCm 7 these are built in as `long long`. Here they come from <stdint.h>, as `long`.
#define int64_t __gpx_int64_t
#define uint64_t __gpx_uint64_t

#ifndef NULL
#define NULL __null
#endif
#ifndef __managed__
#define __managed__ __attribute__((managed))
#endif
#ifndef __grid_constant__
#define __grid_constant__
#endif
#define __maxnreg__(registers)
#ifndef HIP_DYNAMIC_SHARED
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#endif

#include <gpuplex_hip_indices.h>

#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition)                                                                          \
  ((condition) ? (void)0 : __assert_fail(#condition, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif

#include <gpuplex/numbers.h>

#include <gpuplex/atomics.h>
#include <gpuplex/intrinsics.h>
#include <gpuplex/warps.h>
