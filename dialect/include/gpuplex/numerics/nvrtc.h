// What nvcc has and some releases of NVRTC lack.
#pragma once

// From 12.3 the toolkit's headers keep these from NVRTC.
#if __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1203
#include <gpuplex/numerics/narrow_constants.h>
#endif

// NVRTC 12 may declare __dp4a without defining it. The macro only renames.
#if __CUDACC_VER_MAJOR__ < 13 && __GPX_ARCH >= 610
#define __dp4a __gpx_dp4a
#define __GPX_DOT(Int, Four, types)                                                                \
  __GPX_BUILTIN Int __dp4a(Int __a, Int __b, Int __sum) {                                          \
    asm("dp4a" types " %0, %1, %2, %0;" : "+r"(__sum) : "r"(__a), "r"(__b));                       \
    return __sum;                                                                                  \
  }                                                                                                \
  __GPX_BUILTIN Int __dp4a(Four __a, Four __b, Int __sum) {                                        \
    return __dp4a(__gpx::__bit_cast<Int>(__a), __gpx::__bit_cast<Int>(__b), __sum);                \
  }
__GPX_DOT(int, char4, ".s32.s32")
__GPX_DOT(unsigned, uchar4, ".u32.u32")
#undef __GPX_DOT
#endif

// NVRTC 13 has the vectors whose names give their alignment, but not the functions that make them.
#if __CUDACC_VER_MAJOR__ >= 13
#define __GPX_MAKER(name, T)                                                                       \
  __GPX_HD_BUILTIN constexpr name make_##name(T __x, T __y, T __z, T __w) {                        \
    return {__x, __y, __z, __w};                                                                   \
  }
#define __GPX_MAKERS(name, T) __GPX_MAKER(name##_16a, T) __GPX_MAKER(name##_32a, T)
__GPX_MAKERS(long4, long)
__GPX_MAKERS(ulong4, unsigned long)
__GPX_MAKERS(longlong4, long long)
__GPX_MAKERS(ulonglong4, unsigned long long)
__GPX_MAKERS(double4, double)
#undef __GPX_MAKERS
#undef __GPX_MAKER
#endif
