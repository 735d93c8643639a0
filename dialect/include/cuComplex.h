// Complex numbers as pairs, with C's interface.
#pragma once

// Plain host code has had no prelude.
#if !defined __GPX_LANES || defined __GPX_HOST_ONLY
#include <gpuplex/prelude.h>
#endif

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

namespace __gpx {

// Both operands are scaled first, so that the divisor's squared size stays in range.
template <class _Pair> __GPX_HD_INLINE _Pair __complex_quotient(_Pair __a, _Pair __b) {
  const auto __scale = 1 / (::fabs(__b.x) + ::fabs(__b.y));
  __a = {__a.x * __scale, __a.y * __scale}, __b = {__b.x * __scale, __b.y * __scale};
  const auto __inverse = 1 / (__b.x * __b.x + __b.y * __b.y);
  return {(__a.x * __b.x + __a.y * __b.y) * __inverse, (__a.y * __b.x - __a.x * __b.y) * __inverse};
}

} // namespace __gpx

#define __GPX_COMPLEX_BINARY(Complex, name, ...)                                                   \
  __GPX_HD_BUILTIN Complex name(Complex __a, Complex __b) { return __VA_ARGS__; }
#define __GPX_COMPLEX(Complex, Real, f)                                                            \
  __GPX_HD_BUILTIN Complex make_##Complex(Real __re, Real __im) { return {__re, __im}; }           \
  __GPX_HD_BUILTIN Real cuCreal##f(Complex __a) { return __a.x; }                                  \
  __GPX_HD_BUILTIN Real cuCimag##f(Complex __a) { return __a.y; }                                  \
  __GPX_HD_BUILTIN Real cuCabs##f(Complex __a) {                                                   \
    return isnan(__a.x) || isnan(__a.y) ? __a.x + __a.y : hypot(__a.x, __a.y);                     \
  }                                                                                                \
  __GPX_HD_BUILTIN Complex cuConj##f(Complex __a) { return {__a.x, -__a.y}; }                      \
  __GPX_COMPLEX_BINARY(Complex, cuCadd##f, {__a.x + __b.x, __a.y + __b.y})                         \
  __GPX_COMPLEX_BINARY(Complex, cuCsub##f, {__a.x - __b.x, __a.y - __b.y})                         \
  __GPX_COMPLEX_BINARY(Complex, cuCmul##f,                                                         \
                       {__a.x * __b.x - __a.y * __b.y, __a.x * __b.y + __a.y * __b.x})             \
  __GPX_COMPLEX_BINARY(Complex, cuCdiv##f, __gpx::__complex_quotient(__a, __b))                    \
  __GPX_HD_BUILTIN Complex cuCfma##f(Complex __a, Complex __b, Complex __c) {                      \
    return {__a.x * __b.x + __c.x - __a.y * __b.y, __a.x * __b.y + __c.y + __a.y * __b.x};         \
  }
__GPX_COMPLEX(cuFloatComplex, float, f)
__GPX_COMPLEX(cuDoubleComplex, double, )
#undef __GPX_COMPLEX
#undef __GPX_COMPLEX_BINARY

__GPX_HD_BUILTIN cuComplex make_cuComplex(float __re, float __im) { return {__re, __im}; }
__GPX_HD_BUILTIN cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex __a) {
  return {__a.x, __a.y};
}
__GPX_HD_BUILTIN cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex __a) {
  return {float(__a.x), float(__a.y)};
}
