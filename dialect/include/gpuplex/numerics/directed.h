// Arithmetic that is rounded once in a named mode, and never fused or approximated. Rounding to
// nearest is the processor's; the other modes are computed in integers.
#pragma once

#include <gpuplex/numerics/maths.h>
#include <gpuplex/numerics/rounding.h>

namespace __gpx {

// Fast maths lets the compiler approximate the processor's division and square root. For floats a
// double then still has digits enough to round to nearest.
#ifdef __GPX_FAST_MATH
constexpr bool __division_is_exact = false;
#else
constexpr bool __division_is_exact = true;
#endif

// Neither zero, an infinity nor a NaN. With any of those an operation's result is exact.
template <class _Real> __GPX_INLINE bool __ordinary(_Real __x) {
  return __code_of(__x) - 1 < __format_of<_Real>::__infinity - 1;
}

// An ordinary number with its leading digit at bit __top.
template <class _Real> __GPX_INLINE __unrounded __normalised(_Real __x, int __top) {
  const __unrounded __parts = __split_real(__x);
  const int __shift = __leading_zeros(__parts.__digits) + __top - 63;
  return {__parts.__negative, __parts.__exponent - __shift, __parts.__digits << __shift};
}

template <class _Wide> __GPX_INLINE _Wide __shift_keeping_trace(_Wide __x, int __shift) {
  if (__shift >= int(8 * sizeof(_Wide))) return __x != 0;
  return __x >> __shift | (__x >> __shift << __shift != __x);
}

template <size_t _Bytes> struct __twice_as_wide { typedef __u64 __type; };
template <> struct __twice_as_wide<8> { typedef __uint128_t __type; };

template <class _Real>
__GPX_INLINE _Real __directed_fma(_Real __a, _Real __b, _Real __c, __rounding __mode) {
  if (__mode == __round_rn) return ::fma(__a, __b, __c);
  // An exact sum differs between the modes only in the sign of a zero.
  if (!__ordinary(__a) || !__ordinary(__b) || !__builtin_isfinite(__c))
    return __mode == __round_rd ? -__opaque(::fma(-__a, __b, -__c)) : ::fma(__a, __b, __c);

  typedef typename __twice_as_wide<sizeof(_Real)>::__type _Wide;
  const int __top = 8 * sizeof(_Real) - 3;
  const __unrounded __x = __normalised(__a, __top), __y = __normalised(__b, __top);
  _Wide __sum = _Wide(__x.__digits) * __y.__digits;
  int __exponent = __x.__exponent + __y.__exponent;
  bool __negative = __x.__negative != __y.__negative;
  if (__ordinary(__c)) {
    const __unrounded __z = __normalised(__c, __top);
    const int __gap = __z.__exponent - __top - __exponent;
    const _Wide __term =
        __shift_keeping_trace(_Wide(__z.__digits) << __top, __gap < 0 ? -__gap : 0);
    if (__gap > 0) __sum = __shift_keeping_trace(__sum, __gap), __exponent += __gap;
    if (__z.__negative == __negative) __sum += __term;
    else if (__sum > __term) __sum -= __term;
    else __sum = __term - __sum, __negative = __sum ? !__negative : __mode == __round_rd;
  }
  const __u64 __high = __u64(__sum >> 32 >> 32);
  const int __excess = __high ? 64 - __leading_zeros(__high) : 0;
  return __round_to_real<_Real>(
      {__negative, __exponent + __excess, __u64(__shift_keeping_trace(__sum, __excess))}, __mode);
}

template <class _Real> __GPX_INLINE _Real __directed_sum(_Real __a, _Real __b, __rounding __mode) {
  if (__mode == __round_rn) return __opaque(__opaque(__a) + __opaque(__b));
  return __directed_fma(__a, _Real(1), __b, __mode);
}

template <class _Real>
__GPX_INLINE _Real __directed_product(_Real __a, _Real __b, __rounding __mode) {
  if (__mode == __round_rn || !__ordinary(__a) || !__ordinary(__b)) return __opaque(__a * __b);
  return __directed_fma(__a, __b, _Real(0), __mode);
}

// Long division, to three digits past those that are kept.
template <class _Real>
__GPX_INLINE _Real __directed_quotient(_Real __a, _Real __b, __rounding __mode) {
  if ((__mode == __round_rn && __division_is_exact) || !__ordinary(__a) || !__ordinary(__b))
    return __a / __b;
  if (__mode == __round_rn && sizeof(_Real) == 4)
    return _Real(__opaque(__opaque(double(__a)) / __opaque(double(__b))));
  const int __steps = __format_of<_Real>::__fraction + 5;
  const __unrounded __x = __normalised(__a, 61), __y = __normalised(__b, 61);
  __u64 __rest = __x.__digits, __digits = 0;
  for (int __step = 0; __step < __steps; __step++) {
    const bool __fits = __rest >= __y.__digits;
    __digits = 2 * __digits + __fits;
    __rest = 2 * (__fits ? __rest - __y.__digits : __rest);
  }
  return __round_to_real<_Real>({__x.__negative != __y.__negative,
                                 __x.__exponent - __y.__exponent - __steps + 1,
                                 __digits | (__rest != 0)},
                                __mode);
}

// Each step brings down two digits of the operand and finds one of the root.
template <class _Real> __GPX_INLINE _Real __directed_root(_Real __a, __rounding __mode) {
  if ((__mode == __round_rn && __division_is_exact) || !__ordinary(__a) || __has_sign(__a))
    return ::sqrt(__a);
  if (__mode == __round_rn && sizeof(_Real) == 4) return _Real(__opaque(::sqrt(double(__a))));
  const int __steps = __format_of<_Real>::__fraction + 4;
  const __unrounded __x = __normalised(__a, 62);
  const int __odd = __x.__exponent & 1;
  __u64 __pending = __x.__digits << __odd, __rest = 0, __digits = 0;
  for (int __step = 0; __step < __steps; __step++, __pending <<= 2) {
    __rest = 4 * __rest + (__pending >> 62);
    const bool __fits = __rest > 4 * __digits;
    if (__fits) __rest -= 4 * __digits + 1;
    __digits = 2 * __digits + __fits;
  }
  return __round_to_real<_Real>(
      {false, (__x.__exponent - __odd) / 2 + 32 - __steps, __digits | (__rest != 0)}, __mode);
}

} // namespace __gpx

// NVIDIA's processors have an instruction for each, which libdevice names with the prefix __nv.
#ifdef __GPX_CLANG_PTX
#define __GPX_LIBDEVICE(Real, name, symbol, parameters, ...)                                       \
  extern "C" __GPX_DEVICE Real symbol parameters;                                                  \
  __GPX_BUILTIN Real name parameters { return symbol(__VA_ARGS__); }
#define __GPX_PTX_FMA(mode, Real, name)                                                            \
  __GPX_LIBDEVICE(Real, __##name##mode, __nv_##name##mode, (Real __a, Real __b, Real __c), __a,    \
                  __b, __c)
#define __GPX_OF_TWO(mode, Real, name)                                                             \
  __GPX_LIBDEVICE(Real, __##name##mode, __nv_##name##mode, (Real __a, Real __b), __a, __b)
#define __GPX_OF_ONE(mode, Real, name)                                                             \
  __GPX_LIBDEVICE(Real, __##name##mode, __nv_##name##mode, (Real __a), __a)
// clang-format off
#define __GPX_ARITHMETIC(mode, Real, letter)                                                       \
  __GPX_OF_TWO(mode, Real, letter##add)                                                            \
  __GPX_OF_TWO(mode, Real, letter##sub)                                                            \
  __GPX_OF_TWO(mode, Real, letter##mul)                                                            \
  __GPX_OF_TWO(mode, Real, letter##div)                                                            \
  __GPX_OF_ONE(mode, Real, letter##rcp)                                                            \
  __GPX_OF_ONE(mode, Real, letter##sqrt)
// clang-format on
__GPX_IN_EACH_MODE(__GPX_ARITHMETIC, float, f)
__GPX_IN_EACH_MODE(__GPX_ARITHMETIC, double, d)
__GPX_IN_EACH_MODE(__GPX_PTX_FMA, float, fmaf)
__GPX_IN_EACH_MODE(__GPX_PTX_FMA, float, fmaf_ieee)
__GPX_IN_EACH_MODE(__GPX_PTX_FMA, double, fma)
__GPX_OF_ONE(_rn, float, frsqrt)
#undef __GPX_ARITHMETIC
#undef __GPX_OF_ONE
#undef __GPX_OF_TWO
#undef __GPX_PTX_FMA
#undef __GPX_LIBDEVICE

#else
#define __GPX_OPERATION(Real, name, mode, operation, parameters, ...)                              \
  __GPX_BUILTIN Real name##mode parameters {                                                       \
    return __gpx::operation(__VA_ARGS__, __gpx::__round##mode);                                    \
  }
#define __GPX_FMA(mode, Real, name)                                                                \
  __GPX_OPERATION(Real, name, mode, __directed_fma, (Real __a, Real __b, Real __c), __a, __b, __c)
#define __GPX_ARITHMETIC(mode, Real, add, sub, mul, div, rcp, root)                                \
  __GPX_OPERATION(Real, add, mode, __directed_sum, (Real __a, Real __b), __a, __b)                 \
  __GPX_OPERATION(Real, sub, mode, __directed_sum, (Real __a, Real __b), __a, -__b)                \
  __GPX_OPERATION(Real, mul, mode, __directed_product, (Real __a, Real __b), __a, __b)             \
  __GPX_OPERATION(Real, div, mode, __directed_quotient, (Real __a, Real __b), __a, __b)            \
  __GPX_OPERATION(Real, rcp, mode, __directed_quotient, (Real __a), Real(1), __a)                  \
  __GPX_OPERATION(Real, root, mode, __directed_root, (Real __a), __a)
__GPX_IN_EACH_MODE(__GPX_ARITHMETIC, float, __fadd, __fsub, __fmul, __fdiv, __frcp, __fsqrt)
__GPX_IN_EACH_MODE(__GPX_ARITHMETIC, double, __dadd, __dsub, __dmul, __ddiv, __drcp, __dsqrt)
__GPX_IN_EACH_MODE(__GPX_FMA, float, __fmaf)
__GPX_IN_EACH_MODE(__GPX_FMA, float, __fmaf_ieee)
__GPX_IN_EACH_MODE(__GPX_FMA, double, __fma)
#undef __GPX_ARITHMETIC
#undef __GPX_FMA
#undef __GPX_OPERATION

// No float's reciprocal square root is near enough to a tie for these roundings to move it.
__GPX_BUILTIN float __frsqrt_rn(float __x) { return float(__drcp_rn(__dsqrt_rn(__x))); }
#endif
