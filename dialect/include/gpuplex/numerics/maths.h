// CUDA's maths library. Most functions have three forms: C's two, such as sin and sinf, and an
// overload of the first for float. promotion.h adds the overloads for integers.
#pragma once

#include <gpuplex/numerics/conversions.h>

#ifdef GPX_BACKEND_HIP
#include <gpuplex/numerics/ocml.h>
#elif defined GPX_BACKEND_CUDA
#include <gpuplex/cc/libdevice.h>
#else
#include <gpuplex/numerics/libm.h>
#endif

#define __GPX_UNARY_AS(qualifiers, name, of_double, of_float)                                      \
  qualifiers double name(double __x) { return of_double(__x); }                                    \
  qualifiers float name##f(float __x) { return float(of_float(__x)); }                             \
  qualifiers float name(float __x) { return float(of_float(__x)); }
#define __GPX_UNARY(...) __GPX_UNARY_AS(__GPX_LIBC_BUILTIN, __VA_ARGS__)
#define __GPX_BINARY(name, of_double, of_float)                                                    \
  __GPX_LIBC_BUILTIN double name(double __x, double __y) { return of_double(__x, __y); }           \
  __GPX_LIBC_BUILTIN float name##f(float __x, float __y) { return of_float(__x, __y); }            \
  __GPX_LIBC_BUILTIN float name(float __x, float __y) { return of_float(__x, __y); }

// What every processor has an instruction for.
#define __GPX_INSTRUCTION(name) __GPX_UNARY(name, __builtin_##name, __builtin_##name##f)
__GPX_INSTRUCTION(ceil)
__GPX_INSTRUCTION(fabs)
__GPX_INSTRUCTION(floor)
__GPX_INSTRUCTION(rint)
__GPX_INSTRUCTION(trunc)
__GPX_UNARY(nearbyint, __builtin_rint, __builtin_rintf)
__GPX_BINARY(copysign, __builtin_copysign, __builtin_copysignf)
__GPX_BINARY(fmax, __gpx::__lib_fmax, __gpx::__lib_fmax)
__GPX_BINARY(fmin, __gpx::__lib_fmin, __gpx::__lib_fmin)
#undef __GPX_INSTRUCTION

// C's functions.
#define __GPX_STANDARD(name)                                                                       \
  __GPX_DECLARE(name, (double), (float)) __GPX_UNARY(name, __GPX_DOUBLE(name), __GPX_FLOAT(name))
#define __GPX_STANDARD_2(name)                                                                     \
  __GPX_DECLARE(name, (double, double), (float, float))                                            \
  __GPX_BINARY(name, __GPX_DOUBLE(name), __GPX_FLOAT(name))
__GPX_STANDARD(acos)
__GPX_STANDARD(acosh)
__GPX_STANDARD(asin)
__GPX_STANDARD(asinh)
__GPX_STANDARD(atan)
__GPX_STANDARD(atanh)
__GPX_STANDARD(cbrt)
__GPX_STANDARD(cos)
__GPX_STANDARD(cosh)
__GPX_STANDARD(erf)
__GPX_STANDARD(erfc)
__GPX_STANDARD(exp)
__GPX_STANDARD(exp2)
__GPX_STANDARD(log)
__GPX_STANDARD(log10)
__GPX_STANDARD(log2)
__GPX_STANDARD(logb)
__GPX_STANDARD(round)
__GPX_STANDARD(sin)
__GPX_STANDARD(sinh)
__GPX_STANDARD(tan)
__GPX_STANDARD(tanh)
__GPX_STANDARD_2(atan2)
__GPX_STANDARD_2(fdim)
__GPX_STANDARD_2(fmod)
__GPX_STANDARD_2(hypot)
__GPX_STANDARD_2(nextafter)
__GPX_STANDARD_2(remainder)
__GPX_DECLARE(pow, (double, double), (float, float))
__GPX_DECLARE(ldexp, (double, int), (float, int))
#undef __GPX_STANDARD_2
#undef __GPX_STANDARD

// Those that C lacks, or that one of the libraries needs help with.
#define __GPX_EXTRA(name) __GPX_UNARY(name, __gpx::__lib_##name, __gpx::__lib_##name)
#define __GPX_OWN(name)                                                                            \
  __GPX_UNARY_AS(__GPX_HD_BUILTIN, name, __gpx::__lib_##name, __gpx::__lib_##name)
__GPX_OWN(cospi)
__GPX_OWN(erfcinv)
__GPX_OWN(erfcx)
__GPX_OWN(erfinv)
__GPX_EXTRA(exp10)
__GPX_EXTRA(expm1)
__GPX_EXTRA(j0)
__GPX_EXTRA(j1)
__GPX_EXTRA(lgamma)
__GPX_EXTRA(log1p)
__GPX_OWN(normcdf)
__GPX_OWN(normcdfinv)
__GPX_OWN(rcbrt)
__GPX_OWN(rsqrt)
__GPX_OWN(sinpi)
__GPX_EXTRA(sqrt)
__GPX_EXTRA(tgamma)
__GPX_EXTRA(y0)
__GPX_EXTRA(y1)
__GPX_UNARY(cyl_bessel_i0, __gpx::__lib_i0, __gpx::__lib_i0)
__GPX_UNARY(cyl_bessel_i1, __gpx::__lib_i1, __gpx::__lib_i1)
#undef __GPX_OWN
#undef __GPX_EXTRA
#undef __GPX_BINARY
#undef __GPX_UNARY
#undef __GPX_UNARY_AS

namespace __gpx {

// The length of a vector, or its reciprocal. Scaling by a power of two keeps the squares in range.
template <class _Real> __GPX_INLINE _Real __length(int __count, const _Real *__x, bool __inverse) {
  const _Real __large = _Real(sizeof(_Real) == 4 ? 1e15 : 1e140);
  const _Real __step = _Real(sizeof(_Real) == 4 ? 1.2379400392853803e27 : 4.149515568880993e180);
  _Real __largest = 0, __sum = 0;
  for (int __i = 0; __i < __count; __i++) __largest = ::fmax(__largest, ::fabs(__x[__i]));
  if (__largest == __GPX_INFINITY) return __inverse ? 0 : __largest;
  const _Real __scale = __largest > __large ? 1 / __step : __largest < 1 / __large ? __step : 1;
  for (int __i = 0; __i < __count; __i++) __sum += (__x[__i] * __scale) * (__x[__i] * __scale);
  return __inverse ? ::rsqrt(__sum) * __scale : ::sqrt(__sum) / __scale;
}
template <class _Real, class... _More>
__GPX_INLINE _Real __length_of(bool __inverse, _Real __first, _More... __more) {
  const _Real __x[] = {__first, __more...};
  return __length(int(1 + sizeof...(_More)), __x, __inverse);
}

// Bessel functions of order __n, upwards from those of orders 0 and 1.
template <class = void>
__GPX_DEVICE double __bessel_upwards(int __n, double __x, double __previous, double __current) {
  for (int __k = 1; __k < __n && __builtin_isfinite(__current); __k++) {
    const double __next = 2 * __k / __x * __current - __previous;
    __previous = __current, __current = __next;
  }
  return __n < 0 ? __GPX_NAN : __n ? __current : __previous;
}
template <class = void> __GPX_DEVICE double __bessel_y(int __n, double __x) {
  return __bessel_upwards(__n, __x, ::y0(__x), ::y1(__x));
}

// Where the order exceeds the argument that is unstable. There the ratios of successive orders come
// from their continued fraction, and are multiplied onto the last order that is not too high.
template <class = void> __GPX_DEVICE double __bessel_j(int __n, double __x) {
  const int __stable = __n < 2 || !(::fabs(__x) < __n) ? __n : int(::fabs(__x));
  double __result = __bessel_upwards(__stable, __x, ::j0(__x), ::j1(__x)), __ratio = 0;
  if (__stable == __n) return __result;
  for (double __k = __n + 16 + ::floor(8 * ::cbrt(double(__n))); __k > __stable; __k--) {
    __ratio = __x / (2 * __k - __x * __ratio);
    if (__k <= __n) __result *= __ratio;
  }
  return __result;
}

} // namespace __gpx

// The functions with other signatures, for one type. `f` ends their names, and `c` those of C.
#define __GPX_OVERLOADED(Real, f, c, library)                                                      \
  __GPX_LIBC_BUILTIN Real fma##f(Real __x, Real __y, Real __z) {                                   \
    return __builtin_fma##c(__x, __y, __z);                                                        \
  }                                                                                                \
  __GPX_LIBC_BUILTIN Real pow##f(Real __x, Real __y) {                                             \
    return __builtin_constant_p(__y) && __y == 2 ? __x * __x : library(pow)(__x, __y);             \
  }                                                                                                \
  __GPX_LIBC_BUILTIN Real ldexp##f(Real __x, int __n) { return library(ldexp)(__x, __n); }         \
  __GPX_LIBC_BUILTIN Real scalbn##f(Real __x, int __n) { return library(ldexp)(__x, __n); }        \
  __GPX_LIBC_BUILTIN Real scalbln##f(Real __x, long __n) {                                         \
    return library(ldexp)(__x, int(__n < -9999 ? -9999 : __n > 9999 ? 9999 : __n));                \
  }                                                                                                \
  __GPX_LIBC_BUILTIN Real frexp##f(Real __x, int *__n) { return __gpx::__lib_frexp(__x, __n); }    \
  __GPX_LIBC_BUILTIN Real remquo##f(Real __x, Real __y, int *__quotient) {                         \
    return __gpx::__lib_remquo(__x, __y, __quotient);                                              \
  }                                                                                                \
  __GPX_LIBC_BUILTIN Real modf##f(Real __x, Real *__whole) {                                       \
    *__whole = __builtin_trunc##c(__x);                                                            \
    return __builtin_copysign##c(__builtin_isinf(__x) ? 0 : __x - *__whole, __x);                  \
  }                                                                                                \
  __GPX_LIBC_BUILTIN int ilogb##f(Real __x) {                                                      \
    return __gpx::__saturate<int>(double(library(logb)(__x)));                                     \
  }                                                                                                \
  __GPX_LIBC_BUILTIN void sincos##f(Real __x, Real *__sine, Real *__cosine) {                      \
    __gpx::__lib_sincos(__x, __sine, __cosine);                                                    \
  }                                                                                                \
  __GPX_HD_BUILTIN void sincospi##f(Real __x, Real *__sine, Real *__cosine) {                      \
    *__sine = sinpi(__x), *__cosine = cospi(__x);                                                  \
  }                                                                                                \
  __GPX_LIBC_BUILTIN Real jn##f(int __n, Real __x) { return Real(__gpx::__bessel_j(__n, __x)); }   \
  __GPX_LIBC_BUILTIN Real yn##f(int __n, Real __x) { return Real(__gpx::__bessel_y(__n, __x)); }   \
  __GPX_TO_INTEGER(long, lrint##f, Real, __builtin_rint##c)                                        \
  __GPX_TO_INTEGER(long, lround##f, Real, library(round))                                          \
  __GPX_TO_INTEGER(long long, llrint##f, Real, __builtin_rint##c)                                  \
  __GPX_TO_INTEGER(long long, llround##f, Real, library(round))
#define __GPX_TO_INTEGER(Int, name, Real, whole)                                                   \
  __GPX_LIBC_BUILTIN Int name(Real __x) { return __gpx::__saturate<Int>(whole(__x)); }
__GPX_OVERLOADED(double, , , __GPX_DOUBLE)
__GPX_OVERLOADED(float, f, f, __GPX_FLOAT)
__GPX_OVERLOADED(float, , f, __GPX_FLOAT)
#undef __GPX_TO_INTEGER
#undef __GPX_OVERLOADED
#undef __GPX_DECLARE
#undef __GPX_FLOAT
#undef __GPX_DOUBLE

// These have no overload of the plain name for float.
#define __GPX_LENGTHS(Real, any, three, four, inverse)                                             \
  __GPX_BUILTIN Real any(int __count, const Real *__x) {                                           \
    return __gpx::__length(__count, __x, inverse);                                                 \
  }                                                                                                \
  __GPX_BUILTIN Real three(Real __x, Real __y, Real __z) {                                         \
    return __gpx::__length_of(inverse, __x, __y, __z);                                             \
  }                                                                                                \
  __GPX_BUILTIN Real four(Real __x, Real __y, Real __z, Real __w) {                                \
    return __gpx::__length_of(inverse, __x, __y, __z, __w);                                        \
  }
__GPX_LENGTHS(double, norm, norm3d, norm4d, false)
__GPX_LENGTHS(float, normf, norm3df, norm4df, false)
__GPX_LENGTHS(double, rnorm, rnorm3d, rnorm4d, true)
__GPX_LENGTHS(float, rnormf, rnorm3df, rnorm4df, true)
#undef __GPX_LENGTHS
__GPX_BUILTIN double rhypot(double __x, double __y) { return __gpx::__length_of(true, __x, __y); }
__GPX_BUILTIN float rhypotf(float __x, float __y) { return __gpx::__length_of(true, __x, __y); }
__GPX_BUILTIN double fdivide(double __x, double __y) { return __x / __y; }
__GPX_BUILTIN float fdividef(float __x, float __y) { return __x / __y; }
__GPX_LIBC_BUILTIN double nan(const char *) { return __GPX_NAN; }
__GPX_LIBC_BUILTIN float nanf(const char *) { return __GPX_NAN; }

#define __GPX_CLASS(name, old_name)                                                                \
  __GPX_LIBC_BUILTIN bool name(double __x) { return __builtin_##name(__x); }                       \
  __GPX_LIBC_BUILTIN bool name(float __x) { return __builtin_##name(__x); }                        \
  __GPX_LIBC_BUILTIN int old_name(double __x) { return name(__x); }                                \
  __GPX_LIBC_BUILTIN int old_name##f(float __x) { return name(__x); }
__GPX_CLASS(isnan, __isnan)
__GPX_CLASS(isinf, __isinf)
__GPX_CLASS(isfinite, __finite)
__GPX_CLASS(signbit, __signbit)
#undef __GPX_CLASS

// The most negative integer is its own magnitude, as on a GPU.
#define __GPX_MAGNITUDE(name, Int)                                                                 \
  __GPX_LIBC_BUILTIN Int name(Int __x) {                                                           \
    return __x < 0 ? static_cast<Int>(0 - static_cast<unsigned Int>(__x)) : __x;                   \
  }
__GPX_MAGNITUDE(abs, int)
__GPX_MAGNITUDE(abs, long)
__GPX_MAGNITUDE(abs, long long)
__GPX_MAGNITUDE(labs, long)
__GPX_MAGNITUDE(llabs, long long)
#undef __GPX_MAGNITUDE
__GPX_LIBC_BUILTIN float abs(float __x) { return __builtin_fabsf(__x); }
__GPX_LIBC_BUILTIN double abs(double __x) { return __builtin_fabs(__x); }

// min and max take two integers of one size, or two floating-point numbers. Where the two types
// differ, the result has the second of those named here.
#define __GPX_PICK(name, First, Second, Result, pick)                                              \
  __GPX_HD_BUILTIN Result name(First __x, Second __y) {                                            \
    return __gpx::pick(static_cast<Result>(__x), static_cast<Result>(__y));                        \
  }
#define __GPX_PICKS(name, Narrow, Wide, pick)                                                      \
  __GPX_PICK(name, Narrow, Narrow, Narrow, pick)                                                   \
  __GPX_PICK(name, Narrow, Wide, Wide, pick)                                                       \
  __GPX_PICK(name, Wide, Narrow, Wide, pick)                                                       \
  __GPX_PICK(name, Wide, Wide, Wide, pick)
#define __GPX_EXTREME(name, unsigned_name, long_name, unsigned_long_name, pick, beats)             \
  namespace __gpx {                                                                                \
  template <class _Int> __GPX_HD_INLINE _Int pick(_Int __x, _Int __y) {                            \
    return __y beats __x ? __y : __x;                                                              \
  }                                                                                                \
  }                                                                                                \
  __GPX_PICKS(name, int, unsigned, pick)                                                           \
  __GPX_PICKS(name, long, unsigned long, pick)                                                     \
  __GPX_PICKS(name, long long, unsigned long long, pick)                                           \
  __GPX_PICKS(name, float, double, __lib_f##name)                                                  \
  __GPX_PICK(unsigned_name, unsigned, unsigned, unsigned, pick)                                    \
  __GPX_PICK(long_name, long long, long long, long long, pick)                                     \
  __GPX_PICK(unsigned_long_name, unsigned long long, unsigned long long, unsigned long long, pick)
__GPX_EXTREME(min, umin, llmin, ullmin, __smaller, <)
__GPX_EXTREME(max, umax, llmax, ullmax, __larger, >)
#undef __GPX_EXTREME
#undef __GPX_PICKS
#undef __GPX_PICK
