// The contents of <limits>. See config.h.

enum float_round_style {
  round_indeterminate = -1,
  round_toward_zero,
  round_to_nearest,
  round_toward_infinity,
  round_toward_neg_infinity
};
enum float_denorm_style { denorm_indeterminate = -1, denorm_absent, denorm_present };

#define __GPX_LIMIT(name, result)                                                                  \
  static __GPX_CONSTEXPR _Tp name() noexcept { return result; }

// The limits of a type that is not a number. The others start from these.
template <class _Tp> struct __no_limits {
  static constexpr bool is_specialized = false, is_signed = false, is_integer = false,
                        is_exact = false, has_infinity = false, has_quiet_NaN = false,
                        has_signaling_NaN = false, has_denorm_loss = false, is_iec559 = false,
                        is_bounded = false, is_modulo = false, traps = false,
                        tinyness_before = false;
  static constexpr int digits = 0, digits10 = 0, max_digits10 = 0, radix = 0, min_exponent = 0,
                       min_exponent10 = 0, max_exponent = 0, max_exponent10 = 0;
  static constexpr float_denorm_style has_denorm = denorm_absent;
  static constexpr float_round_style round_style = round_toward_zero;
  __GPX_LIMIT(min, _Tp())
  __GPX_LIMIT(max, _Tp())
  __GPX_LIMIT(lowest, _Tp())
  __GPX_LIMIT(epsilon, _Tp())
  __GPX_LIMIT(round_error, _Tp())
  __GPX_LIMIT(infinity, _Tp())
  __GPX_LIMIT(quiet_NaN, _Tp())
  __GPX_LIMIT(signaling_NaN, _Tp())
  __GPX_LIMIT(denorm_min, _Tp())
};

template <class _Tp, int _Bits = 8 * sizeof(_Tp)> struct __integer_limits : __no_limits<_Tp> {
  static constexpr bool is_specialized = true, is_signed = !(_Tp(0) < _Tp(-1)), is_integer = true,
                        is_exact = true, is_bounded = true, is_modulo = !is_signed && _Bits > 1;
  static constexpr int digits = _Bits - is_signed, digits10 = digits * 30103 / 100000, radix = 2;
  __GPX_LIMIT(max, _Tp(((_Tp(1) << (digits - 1)) - 1) * 2 + 1))
  __GPX_LIMIT(min, _Tp(is_signed ? 0 - max() - 1 : 0))
  __GPX_LIMIT(lowest, min())
};

template <class _Tp, int _Digits, int _MaxExponent> struct __float_facts : __no_limits<_Tp> {
  static constexpr bool is_specialized = true, is_signed = true, has_infinity = true,
                        has_quiet_NaN = true, has_signaling_NaN = true, is_iec559 = true,
                        is_bounded = true;
  static constexpr int digits = _Digits, digits10 = (_Digits - 1) * 30103 / 100000,
                       max_digits10 = 2 + _Digits * 30103 / 100000, radix = 2,
                       min_exponent = 3 - _MaxExponent, max_exponent = _MaxExponent,
                       min_exponent10 = (2 - _MaxExponent) * 30103 / 100000,
                       max_exponent10 = _MaxExponent * 30103 / 100000;
  static constexpr float_denorm_style has_denorm = denorm_present;
  static constexpr float_round_style round_style = round_to_nearest;
};

template <class _Tp> struct __float_limits : __float_facts<_Tp, 24, 128> {
  __GPX_LIMIT(min, 1.17549435082228751e-38f)
  __GPX_LIMIT(max, 3.40282346638528860e+38f)
  __GPX_LIMIT(lowest, -max())
  __GPX_LIMIT(epsilon, 1.1920928955078125e-7f)
  __GPX_LIMIT(round_error, 0.5f)
  __GPX_LIMIT(infinity, __GPX_BIT_CAST(float, 0x7f800000u))
  __GPX_LIMIT(quiet_NaN, __GPX_BIT_CAST(float, 0x7fc00000u))
  __GPX_LIMIT(signaling_NaN, __GPX_BIT_CAST(float, 0x7fa00000u))
  __GPX_LIMIT(denorm_min, 1.40129846432481707e-45f)
};

template <class _Tp> struct __double_limits : __float_facts<_Tp, 53, 1024> {
  __GPX_LIMIT(min, 2.2250738585072014e-308)
  __GPX_LIMIT(max, 1.7976931348623157e+308)
  __GPX_LIMIT(lowest, -max())
  __GPX_LIMIT(epsilon, 2.2204460492503131e-16)
  __GPX_LIMIT(round_error, 0.5)
  __GPX_LIMIT(infinity, __GPX_BIT_CAST(double, 0x7ffull << 52))
  __GPX_LIMIT(quiet_NaN, __GPX_BIT_CAST(double, 0x7ff8ull << 48))
  __GPX_LIMIT(signaling_NaN, __GPX_BIT_CAST(double, 0x7ff4ull << 48))
  __GPX_LIMIT(denorm_min, 4.9406564584124654e-324)
};

template <class _Tp> class numeric_limits : public __no_limits<_Tp> {};
template <class _Tp> class numeric_limits<const _Tp> : public numeric_limits<_Tp> {};
template <class _Tp> class numeric_limits<volatile _Tp> : public numeric_limits<_Tp> {};
template <class _Tp> class numeric_limits<const volatile _Tp> : public numeric_limits<_Tp> {};

#define __GPX_LIMITS(Type, kind)                                                                   \
  template <> class numeric_limits<Type> : public kind<Type> {};
template <> class numeric_limits<bool> : public __integer_limits<bool, 1> {};
__GPX_LIMITS(char, __integer_limits)
__GPX_LIMITS(signed char, __integer_limits)
__GPX_LIMITS(unsigned char, __integer_limits)
__GPX_LIMITS(wchar_t, __integer_limits)
__GPX_LIMITS(char16_t, __integer_limits)
__GPX_LIMITS(char32_t, __integer_limits)
__GPX_LIMITS(short, __integer_limits)
__GPX_LIMITS(unsigned short, __integer_limits)
__GPX_LIMITS(int, __integer_limits)
__GPX_LIMITS(unsigned, __integer_limits)
__GPX_LIMITS(long, __integer_limits)
__GPX_LIMITS(unsigned long, __integer_limits)
__GPX_LIMITS(long long, __integer_limits)
__GPX_LIMITS(unsigned long long, __integer_limits)
#ifdef __SIZEOF_INT128__
__GPX_LIMITS(__int128_t, __integer_limits)
__GPX_LIMITS(__uint128_t, __integer_limits)
#endif
__GPX_LIMITS(float, __float_limits)
__GPX_LIMITS(double, __double_limits)
__GPX_LIMITS(long double, __double_limits) // as in all device code

// Only cuda::std knows the 16-bit floats. Their limits are made from bits, at run time.
#ifdef __GPX_CUDA_STD
template <class _Tp, int _Digits, int _MaxExponent>
struct __narrow_limits : __float_facts<_Tp, _Digits, _MaxExponent> {
  static constexpr unsigned __unit = 1 << (_Digits - 1), __infinity = 0x8000 - __unit;
#define __GPX_NARROW(name, bits)                                                                   \
  static __GPX_INLINE _Tp name() noexcept { return __gpx::__bit_cast<_Tp>(__gpx::__u16(bits)); }
  __GPX_NARROW(min, __unit)
  __GPX_NARROW(max, __infinity - 1)
  __GPX_NARROW(lowest, 0x8000 + __infinity - 1)
  __GPX_NARROW(epsilon, (_MaxExponent - _Digits) * __unit)
  __GPX_NARROW(round_error, (_MaxExponent - 2) * __unit)
  __GPX_NARROW(infinity, __infinity)
  __GPX_NARROW(quiet_NaN, __infinity + __unit / 2)
  __GPX_NARROW(signaling_NaN, __infinity + __unit / 4)
  __GPX_NARROW(denorm_min, 1)
#undef __GPX_NARROW
};
template <> class numeric_limits<__half> : public __narrow_limits<__half, 11, 16> {};
template <> class numeric_limits<__nv_bfloat16> : public __narrow_limits<__nv_bfloat16, 8, 128> {};
#endif

#undef __GPX_LIMITS
#undef __GPX_LIMIT
