// C++'s rule for the standard maths functions: with an integer among the arguments, or with both a
// float and a double, the call is made in double. NVRTC lacks these overloads too.
#pragma once

namespace __gpx {

template <class _Tp> struct __scalar {
  static constexpr bool __value = !__is_class(_Tp) && !__is_union(_Tp);
  static constexpr bool __enumerated = __is_enum(_Tp);
};

// The scalars that can be multiplied are the numbers and the enumerations that convert to them.
template <class _Result, class _Ap, class _Bp = _Ap, class _Cp = _Ap,
          class = typename __only_if<__scalar<_Ap>::__value && __scalar<_Bp>::__value &&
                                     __scalar<_Cp>::__value>::__type,
          class = decltype(_Ap() * _Bp() * _Cp())>
struct __numbers {
  typedef _Result __type;
};

// A whole program has the system's overloads, which lack only those for enumerations.
#ifdef __GPX_CC
template <class _Result, class _Ap, class _Bp = _Ap, class _Cp = _Ap>
using __for_numbers =
    typename __only_if<__scalar<_Ap>::__enumerated || __scalar<_Bp>::__enumerated ||
                           __scalar<_Cp>::__enumerated,
                       typename __numbers<_Result, _Ap, _Bp, _Cp>::__type>::__type;
#else
template <class _Result, class... _Operands>
using __for_numbers = typename __numbers<_Result, _Operands...>::__type;
#endif

} // namespace __gpx

// The second template parameter keeps each distinct from a user's template of the same name.
#define __GPX_ONE(Result, name)                                                                    \
  template <class _Ap, class = void>                                                               \
  __GPX_HD_INLINE __gpx::__for_numbers<Result, _Ap> name(_Ap __x) {                                \
    return name(double(__x));                                                                      \
  }
#define __GPX_TWO(name)                                                                            \
  template <class _Ap, class _Bp>                                                                  \
  __GPX_HD_INLINE __gpx::__for_numbers<double, _Ap, _Bp> name(_Ap __x, _Bp __y) {                  \
    return name(double(__x), double(__y));                                                         \
  }
#define __GPX_THREE_OF_ONE(a, b, c) __GPX_ONE(double, a) __GPX_ONE(double, b) __GPX_ONE(double, c)

__GPX_THREE_OF_ONE(sin, cos, tan)
__GPX_THREE_OF_ONE(asin, acos, atan)
__GPX_THREE_OF_ONE(sinh, cosh, tanh)
__GPX_THREE_OF_ONE(asinh, acosh, atanh)
__GPX_THREE_OF_ONE(exp, exp2, expm1)
__GPX_THREE_OF_ONE(log, log2, log10)
__GPX_THREE_OF_ONE(log1p, logb, fabs)
__GPX_THREE_OF_ONE(sqrt, cbrt, erf)
__GPX_THREE_OF_ONE(erfc, lgamma, tgamma)
__GPX_THREE_OF_ONE(floor, ceil, trunc)
__GPX_THREE_OF_ONE(round, rint, nearbyint)
__GPX_ONE(long, lrint)
__GPX_ONE(long, lround)
__GPX_ONE(long long, llrint)
__GPX_ONE(long long, llround)
__GPX_ONE(int, ilogb)
__GPX_ONE(bool, isnan)
__GPX_ONE(bool, isinf)
__GPX_ONE(bool, isfinite)
__GPX_ONE(bool, signbit)
__GPX_TWO(atan2)
__GPX_TWO(copysign)
__GPX_TWO(fdim)
__GPX_TWO(fmax)
__GPX_TWO(fmin)
__GPX_TWO(fmod)
__GPX_TWO(hypot)
__GPX_TWO(nextafter)
__GPX_TWO(pow)
__GPX_TWO(remainder)
#undef __GPX_THREE_OF_ONE
#undef __GPX_TWO
#undef __GPX_ONE

template <class _Ap, class _Bp, class _Cp>
__GPX_HD_INLINE __gpx::__for_numbers<double, _Ap, _Bp, _Cp> fma(_Ap __x, _Bp __y, _Cp __z) {
  return fma(double(__x), double(__y), double(__z));
}
template <class _Ap, class = void>
__GPX_HD_INLINE __gpx::__for_numbers<double, _Ap> ldexp(_Ap __x, int __exponent) {
  return ldexp(double(__x), __exponent);
}
template <class _Ap, class = void>
__GPX_HD_INLINE __gpx::__for_numbers<double, _Ap> scalbn(_Ap __x, int __exponent) {
  return scalbn(double(__x), __exponent);
}
