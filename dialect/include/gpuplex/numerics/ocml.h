// What maths.h and fast.h need of a maths library, from ROCm's ocml, which is linked into every
// module on hip. libm.h has the same for host.
#pragma once

#include <gpuplex/numerics/conversions.h>

// The library's function for one of C's names, and its declaration.
#define __GPX_DOUBLE(name) __ocml_##name##_f64
#define __GPX_FLOAT(name) __ocml_##name##_f32
#define __GPX_DECLARE(name, doubles, floats)                                                       \
  extern "C" __GPX_DEVICE double __ocml_##name##_f64 doubles;                                      \
  extern "C" __GPX_DEVICE float __ocml_##name##_f32 floats;

namespace __gpx {

#define __GPX_OCML(name, symbol, doubles, floats)                                                  \
  __GPX_DEVICE double name doubles __asm__(symbol "_f64");                                         \
  __GPX_DEVICE float name floats __asm__(symbol "_f32");
#define __GPX_OCML_1(name, symbol) __GPX_OCML(name, "__ocml_" symbol, (double), (float))
__GPX_OCML_1(__lib_exp10, "exp10")
__GPX_OCML_1(__lib_lgamma, "lgamma")
__GPX_OCML_1(__lib_rsqrt, "rsqrt")
__GPX_OCML_1(__lib_rcbrt, "rcbrt")
__GPX_OCML_1(__ocml_sinpi, "sinpi")
__GPX_OCML_1(__ocml_cospi, "cospi")
__GPX_OCML_1(__lib_erfinv, "erfinv")
__GPX_OCML_1(__lib_erfcinv, "erfcinv")
__GPX_OCML_1(__lib_erfcx, "erfcx")
__GPX_OCML_1(__lib_normcdf, "ncdf")
__GPX_OCML_1(__ocml_normcdfinv, "ncdfinv")
__GPX_OCML_1(__lib_j0, "j0")
__GPX_OCML_1(__lib_j1, "j1")
__GPX_OCML_1(__lib_y0, "y0")
__GPX_OCML_1(__lib_y1, "y1")
__GPX_OCML_1(__lib_i0, "i0")
__GPX_OCML_1(__ocml_i1, "i1")
__GPX_OCML_1(__ocml_expm1, "expm1")
__GPX_OCML_1(__ocml_log1p, "log1p")
__GPX_OCML_1(__ocml_sqrt, "sqrt")
__GPX_OCML_1(__ocml_tgamma, "tgamma")

// A second result is stored through a pointer to the lane's private memory.
template <class _Tp> using __private_pointer = __attribute__((__address_space__(5))) _Tp *;
__GPX_OCML(__ocml_sincos, "__ocml_sincos", (double, __private_pointer<double>),
           (float, __private_pointer<float>))
__GPX_OCML(__ocml_frexp, "__ocml_frexp", (double, __private_pointer<int>),
           (float, __private_pointer<int>))
__GPX_OCML(__ocml_remquo, "__ocml_remquo", (double, double, __private_pointer<int>),
           (float, float, __private_pointer<int>))
#undef __GPX_OCML_1
#undef __GPX_OCML

template <class _Real> __GPX_INLINE void __lib_sincos(_Real __x, _Real *__sine, _Real *__cosine) {
  _Real __second;
  *__sine = __ocml_sincos(__x, (__private_pointer<_Real>)&__second);
  *__cosine = __second;
}
template <class _Real> __GPX_INLINE _Real __lib_frexp(_Real __x, int *__exponent) {
  int __second;
  const _Real __first = __ocml_frexp(__x, (__private_pointer<int>)&__second);
  *__exponent = __second;
  return __first;
}
template <class _Real> __GPX_INLINE _Real __lib_remquo(_Real __x, _Real __y, int *__quotient) {
  int __second;
  const _Real __first = __ocml_remquo(__x, __y, (__private_pointer<int>)&__second);
  *__quotient = __second;
  return __first;
}

// For a float, ROCm 5 takes the processor's square root, which may be wrong in the last place.
template <class _Real> __GPX_INLINE _Real __lib_sqrt(_Real __x) {
#if __clang_major__ < 17 && !defined __GPX_FAST_MATH
  if (sizeof(_Real) == 4) return _Real(__opaque(__ocml_sqrt(double(__x))));
#endif
  return __ocml_sqrt(__x);
}

// ocml gives some zeros the wrong sign.
__GPX_BUILTIN float __signed_as(float __y, float __x) { return __builtin_copysignf(__y, __x); }
__GPX_BUILTIN double __signed_as(double __y, double __x) { return __builtin_copysign(__y, __x); }
#define __GPX_MEND(name, value)                                                                    \
  template <class _Real> __GPX_INLINE _Real __lib_##name(_Real __x) {                              \
    const _Real __y = __ocml_##name(__x);                                                          \
    return value;                                                                                  \
  }
__GPX_MEND(expm1, __signed_as(__y, __x))
__GPX_MEND(log1p, __signed_as(__y, __x))
__GPX_MEND(sinpi, __y == 0 ? __signed_as(__y, __x) : __y)
__GPX_MEND(cospi, __y + 0)
__GPX_MEND(normcdfinv, __y + 0)
__GPX_MEND(tgamma, __y == 0 && __x / 2 - __whole(__x / 2, __round_rd) > _Real(0.5)
                       ? __signed_as(__y, __x)
                       : __y)
#undef __GPX_MEND

// For a double, ocml's is NaN at large negative numbers.
template <class _Real> __GPX_INLINE _Real __lib_i1(_Real __x) {
  return __signed_as(__ocml_i1(__signed_as(__x, _Real(1))), __x);
}

__GPX_BUILTIN float __lib_fmin(float __x, float __y) { return __builtin_fminf(__x, __y); }
__GPX_BUILTIN float __lib_fmax(float __x, float __y) { return __builtin_fmaxf(__x, __y); }
__GPX_BUILTIN double __lib_fmin(double __x, double __y) { return __builtin_fmin(__x, __y); }
__GPX_BUILTIN double __lib_fmax(double __x, double __y) { return __builtin_fmax(__x, __y); }

// The processor's own approximations, which read a subnormal as zero and give none. Before clang 17
// the generic built-ins are those instructions alone.
#if __has_builtin(__builtin_amdgcn_exp2f)
__GPX_BUILTIN float __native_exp2(float __x) { return __builtin_amdgcn_exp2f(__x); }
__GPX_BUILTIN float __native_log2(float __x) { return __builtin_amdgcn_logf(__x); }
#else
__GPX_BUILTIN float __native_exp2(float __x) { return __builtin_exp2f(__x); }
__GPX_BUILTIN float __native_log2(float __x) { return __builtin_log2f(__x); }
#endif

__GPX_BUILTIN float __fast_exp2(float __x) {
  const bool __tiny = __x < -126;
  const float __root = __native_exp2(__tiny ? __x / 2 : __x);
  return __tiny ? __root * __root : __root;
}
__GPX_BUILTIN float __fast_log2(float __x) {
  const bool __tiny = __builtin_fabsf(__x) < __FLT_MIN__;
  return __native_log2(__tiny ? __x * 16777216 : __x) - (__tiny ? 24.0f : 0.0f);
}
__GPX_BUILTIN float __fast_quotient(float __x, float __y) {
  const float __scale = __builtin_fabsf(__y) < __FLT_MIN__ ? 16777216.0f : 1.0f;
  return __x * __scale * __builtin_amdgcn_rcpf(__y * __scale);
}
__GPX_BUILTIN float __fast_exp(float __x) { return __fast_exp2(__x * 1.44269504f); }
__GPX_BUILTIN float __fast_log(float __x) { return __fast_log2(__x) * 0.693147181f; }
__GPX_BUILTIN float __fast_sin(float __x) { return __builtin_sinf(__x); }
__GPX_BUILTIN float __fast_cos(float __x) { return __builtin_cosf(__x); }

} // namespace __gpx
