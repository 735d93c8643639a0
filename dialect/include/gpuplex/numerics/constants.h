// The macros of <math.h>, which nvcc includes in every source.
#pragma once

#ifndef __GPX_NVRTC
#define __GPX_INFINITY (__builtin_inff())
#define __GPX_NAN (__builtin_nanf(""))
#elif __CUDACC_VER_MAJOR__ >= 13
#define __GPX_INFINITY (__builtin_bit_cast(float, 0x7f800000u))
#define __GPX_NAN (__builtin_bit_cast(float, 0x7fc00000u))
#else
// NVRTC 12 has no way to make these constant expressions.
#define __GPX_INFINITY (__uint_as_float(0x7f800000u))
#define __GPX_NAN (__uint_as_float(0x7fc00000u))
#endif

// A whole program has the system's. A -D option for any of these wins.
#ifndef __GPX_CC
#ifndef INFINITY
#define INFINITY __GPX_INFINITY
#endif
#ifndef NAN
#define NAN __GPX_NAN
#endif
#ifndef HUGE_VAL
#define HUGE_VAL ((double)__GPX_INFINITY)
#endif
#ifndef HUGE_VALF
#define HUGE_VALF __GPX_INFINITY
#endif
#ifndef MAXFLOAT
#define MAXFLOAT 3.40282347e+38f
#endif
#ifndef M_PI
#define M_PI 3.14159265358979323846
#endif

#ifndef M_E
#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440
#endif
#endif
