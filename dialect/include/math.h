/* <math.h> and <cmath>. The system's would double the time to compile a small kernel. */
#pragma once

// NVRTC 12 has no way to make these constant expressions.
#if !defined __GPX_NVRTC || __CUDACC_VER_MAJOR__ >= 13
#define GPX_FLOAT_BITS_(bits) __builtin_bit_cast(float, bits)
#else
#define GPX_FLOAT_BITS_(bits) __uint_as_float(bits)
#endif

#ifndef INFINITY
#define INFINITY (GPX_FLOAT_BITS_(0x7f800000U))
#endif
#ifndef NAN
#define NAN (GPX_FLOAT_BITS_(0x7fc00000U))
#endif
#ifndef HUGE_VAL
#define HUGE_VAL ((double)INFINITY)
#endif
#ifndef HUGE_VALF
#define HUGE_VALF INFINITY
#endif

#define M_E 2.7182818284590452354
#define M_LOG2E 1.4426950408889634074
#define M_LOG10E 0.43429448190325182765
#define M_LN2 0.69314718055994530942
#define M_LN10 2.30258509299404568402
#define M_PI 3.14159265358979323846
#define M_PI_2 1.57079632679489661923
#define M_PI_4 0.78539816339744830962
#define M_1_PI 0.31830988618379067154
#define M_2_PI 0.63661977236758134308
#define M_2_SQRTPI 1.12837916709551257390
#define M_SQRT2 1.41421356237309504880
#define M_SQRT1_2 0.70710678118654752440

#ifdef __GPX_NVRTC
namespace std {
using ::abs;
using ::acos;
using ::acosh;
using ::asin;
using ::asinh;
using ::atan;
using ::atan2;
using ::atanh;
using ::cbrt;
using ::ceil;
using ::copysign;
using ::cos;
using ::cosh;
using ::erf;
using ::erfc;
using ::exp;
using ::exp2;
using ::expm1;
using ::fabs;
using ::floor;
using ::fma;
using ::fmax;
using ::fmin;
using ::fmod;
using ::hypot;
using ::isfinite;
using ::isinf;
using ::isnan;
using ::ldexp;
using ::lgamma;
using ::log;
using ::log10;
using ::log1p;
using ::log2;
using ::nearbyint;
using ::pow;
using ::remainder;
using ::rint;
using ::round;
using ::signbit;
using ::sin;
using ::sinh;
using ::sqrt;
using ::tan;
using ::tanh;
using ::tgamma;
using ::trunc;
} // namespace std

#else
namespace std {

#define GPX_USING_(name)                                                                           \
  using ::name;                                                                                    \
  using ::name##f;
GPX_LIBM_UNARY_(GPX_USING_)
GPX_LIBM_BINARY_(GPX_USING_)
// clang-format off
GPX_USING_(fma) GPX_USING_(fmax) GPX_USING_(fmin) GPX_USING_(frexp) GPX_USING_(ilogb)
GPX_USING_(ldexp) GPX_USING_(llrint) GPX_USING_(llround) GPX_USING_(lrint) GPX_USING_(lround)
GPX_USING_(modf) GPX_USING_(nan) GPX_USING_(remquo) GPX_USING_(scalbln) GPX_USING_(scalbn)
// clang-format on
#undef GPX_USING_

            using ::abs;
using ::isfinite;
using ::isinf;
using ::isnan;
using ::isnormal;
using ::signbit;

} // namespace std
#endif
