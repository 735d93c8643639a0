// What maths.h and fast.h need of a maths library, from NVIDIA's libdevice, for the cuda target.
// ocml.h has the same for hip.
#pragma once

#include <gpuplex/numerics/conversions.h>

// The library's function for one of C's names, and its declaration.
#define __GPX_DOUBLE(name) __nv_##name
#define __GPX_FLOAT(name) __nv_##name##f
#define __GPX_DECLARE(name, doubles, floats)                                                       \
  extern "C" __GPX_DEVICE double __nv_##name doubles;                                              \
  extern "C" __GPX_DEVICE float __nv_##name##f floats;

// As under nvcc, fast maths puts the approximate forms in the place of these.
#ifdef __GPX_FAST_MATH
#define __nv_cosf __nv_fast_cosf
#define __nv_expf __nv_fast_expf
#define __nv_log10f __nv_fast_log10f
#define __nv_log2f __nv_fast_log2f
#define __nv_logf __nv_fast_logf
#define __nv_powf __nv_fast_powf
#define __nv_sinf __nv_fast_sinf
#define __nv_tanf __nv_fast_tanf
#define __GPX_QUICK "fast_"
#else
#define __GPX_QUICK
#endif

namespace __gpx {

#define __GPX_LIBDEVICE(name, symbol)                                                              \
  __GPX_DEVICE double __lib_##name(double) __asm__("__nv_" symbol);                                \
  __GPX_DEVICE float __lib_##name(float) __asm__("__nv_" symbol "f");
__GPX_LIBDEVICE(cospi, "cospi")
__GPX_LIBDEVICE(erfcinv, "erfcinv")
__GPX_LIBDEVICE(erfcx, "erfcx")
__GPX_LIBDEVICE(erfinv, "erfinv")
__GPX_LIBDEVICE(expm1, "expm1")
__GPX_LIBDEVICE(i0, "cyl_bessel_i0")
__GPX_LIBDEVICE(i1, "cyl_bessel_i1")
__GPX_LIBDEVICE(j0, "j0")
__GPX_LIBDEVICE(j1, "j1")
__GPX_LIBDEVICE(lgamma, "lgamma")
__GPX_LIBDEVICE(log1p, "log1p")
__GPX_LIBDEVICE(normcdf, "normcdf")
__GPX_LIBDEVICE(normcdfinv, "normcdfinv")
__GPX_LIBDEVICE(rcbrt, "rcbrt")
__GPX_LIBDEVICE(rsqrt, "rsqrt")
__GPX_LIBDEVICE(sinpi, "sinpi")
__GPX_LIBDEVICE(tgamma, "tgamma")
__GPX_LIBDEVICE(y0, "y0")
__GPX_LIBDEVICE(y1, "y1")
#undef __GPX_LIBDEVICE

__GPX_DEVICE double __lib_exp10(double) __asm__("__nv_exp10");
__GPX_DEVICE float __lib_exp10(float) __asm__("__nv_" __GPX_QUICK "exp10f");
__GPX_DEVICE void __lib_sincos(double, double *, double *) __asm__("__nv_sincos");
__GPX_DEVICE void __lib_sincos(float, float *, float *) __asm__("__nv_" __GPX_QUICK "sincosf");
__GPX_DEVICE double __lib_frexp(double, int *) __asm__("__nv_frexp");
__GPX_DEVICE float __lib_frexp(float, int *) __asm__("__nv_frexpf");
__GPX_DEVICE double __lib_remquo(double, double, int *) __asm__("__nv_remquo");
__GPX_DEVICE float __lib_remquo(float, float, int *) __asm__("__nv_remquof");
#undef __GPX_QUICK

__GPX_BUILTIN float __lib_sqrt(float __x) { return __builtin_sqrtf(__x); }
__GPX_BUILTIN double __lib_sqrt(double __x) { return __builtin_sqrt(__x); }
__GPX_BUILTIN float __lib_fmin(float __x, float __y) { return __builtin_fminf(__x, __y); }
__GPX_BUILTIN float __lib_fmax(float __x, float __y) { return __builtin_fmaxf(__x, __y); }
__GPX_BUILTIN double __lib_fmin(double __x, double __y) { return __builtin_fmin(__x, __y); }
__GPX_BUILTIN double __lib_fmax(double __x, double __y) { return __builtin_fmax(__x, __y); }

__GPX_DEVICE float __fast_exp(float) __asm__("__nv_fast_expf");
__GPX_DEVICE float __fast_log(float) __asm__("__nv_fast_logf");
__GPX_DEVICE float __fast_log2(float) __asm__("__nv_fast_log2f");
__GPX_DEVICE float __fast_sin(float) __asm__("__nv_fast_sinf");
__GPX_DEVICE float __fast_cos(float) __asm__("__nv_fast_cosf");
__GPX_DEVICE float __fast_quotient(float, float) __asm__("__nv_fast_fdividef");
__GPX_DEVICE float __fast_exp2(float) __asm__("__nv_exp2f");

} // namespace __gpx
