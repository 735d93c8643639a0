// Rounding in any direction, to any binary format, in integer arithmetic. It does not depend on the
// processor's rounding mode or on the compiler's options.
#pragma once

namespace __gpx {

// In the order of cudaRoundMode, and named after the intrinsics' suffixes.
enum __rounding { __round_rn, __round_rz, __round_ru, __round_rd };

// The number __digits * 2^__exponent. Digits that did not fit are summed up by setting the last
// one.
struct __unrounded {
  bool __negative;
  int __exponent;
  __u64 __digits;
};

// An IEEE format. A code is the bits of a number without its sign.
template <class _Bits, int _Fraction> struct __binary_format {
  typedef _Bits __bits;
  static constexpr int __fraction = _Fraction;
  static constexpr __u64 __sign = 1ull << (8 * sizeof(_Bits) - 1);
  static constexpr __u64 __infinity = __sign - (1ull << _Fraction);
  static constexpr int __bias = int(__infinity >> (_Fraction + 1));
};
template <class _Real>
using __format_of = __binary_format<__bits_of<_Real>, sizeof(_Real) == 4 ? 23 : 52>;

// For a number that is not zero.
__GPX_HD_BUILTIN int __leading_zeros(__u64 __x) {
#ifdef __GPX_NVRTC
  return __clzll(__i64(__x));
#else
  return __builtin_clzll(__x);
#endif
}

template <class _Real> __GPX_HD_INLINE __u64 __code_of(_Real __x) {
  return __bit_cast<__bits_of<_Real>>(__x) % __format_of<_Real>::__sign;
}
template <class _Real> __GPX_HD_INLINE bool __has_sign(_Real __x) {
  return __bit_cast<__bits_of<_Real>>(__x) >= __format_of<_Real>::__sign;
}

// An infinity comes out as the power of two that follows the largest number.
template <class _Real> __GPX_HD_INLINE __unrounded __split_real(_Real __x) {
  typedef __format_of<_Real> _Format;
  const __u64 __code = __code_of(__x), __one = 1ull << _Format::__fraction;
  const int __field = int(__code / __one);
  return {__has_sign(__x), (__field ? __field : 1) - _Format::__bias - _Format::__fraction,
          __code % __one + (__field ? __one : 0)};
}

template <class _Int> __GPX_HD_INLINE __unrounded __split_integer(_Int __x) {
  const bool __negative = !(__x > _Int(0)) && __x != _Int(0);
  return {__negative, 0, __negative ? 0 - __u64(__x) : __u64(__x)};
}

__GPX_HD_BUILTIN bool __rounds_outward(bool __negative, __rounding __mode) {
  return __mode == (__negative ? __round_rd : __round_ru);
}

// A number that is too large for the format gets a code of at least its infinity's.
template <class _Format> __GPX_HD_INLINE __u64 __round_to_code(__unrounded __x, __rounding __mode) {
  if (!__x.__digits) return 0;
  const int __zeros = __leading_zeros(__x.__digits), __most = 2 * _Format::__bias + 2;
  const int __field = __x.__exponent + 63 - __zeros + _Format::__bias;
  const int __dropped = 63 - _Format::__fraction + (__field < 1 ? 1 - __field : 0);
  const __u64 __digits = __x.__digits << __zeros, __tie = 1ull << 63;
  const __u64 __kept = __dropped < 64 ? __digits >> __dropped : 0;
  const __u64 __rest = __dropped <= 64 ? __digits << (64 - __dropped) : 1;
  const bool __up = __mode == __round_rn ? __rest > __tie - (__kept & 1)
                                         : __rest && __rounds_outward(__x.__negative, __mode);
  // The leading digit of a normal number carries into the exponent's field.
  const int __base = __field < 1 ? 0 : __field < __most ? __field - 1 : __most - 1;
  return (__u64(__base) << _Format::__fraction) + __kept + __up;
}

template <class _Format>
__GPX_HD_INLINE typename _Format::__bits __round_to_bits(__unrounded __x, __rounding __mode) {
  const bool __may_overflow = __mode == __round_rn || __rounds_outward(__x.__negative, __mode);
  const __u64 __code = __round_to_code<_Format>(__x, __mode);
  const __u64 __most = _Format::__infinity - !__may_overflow;
  return typename _Format::__bits((__code < __most ? __code : __most) +
                                  __x.__negative * _Format::__sign);
}

template <class _Real> __GPX_HD_INLINE _Real __round_to_real(__unrounded __x, __rounding __mode) {
  return __bit_cast<_Real>(__round_to_bits<__format_of<_Real>>(__x, __mode));
}

// Hides where a value came from, so that the operation that made it is not fused with the next.
#ifndef __GPX_NVRTC
template <class _Tp> __GPX_HD_INLINE _Tp __opaque(_Tp __x) {
#if defined GPX_BACKEND_CUDA
  if constexpr (sizeof __x == 4) __asm__("" : "+r"(__x));
  else __asm__("" : "+l"(__x));
#elif defined GPX_BACKEND_HIP
  __asm__("" : "+v"(__x));
#elif defined __x86_64__
  __asm__("" : "+x"(__x));
#elif defined __aarch64__
  __asm__("" : "+w"(__x));
#else
  __asm__("" : "+m"(__x));
#endif
  return __x;
}
#endif

// Truncates and saturates. NVIDIA's NaN is 0 between types of up to 32 bits, and else the top bit.
template <class _Int, class _Real> __GPX_HD_INLINE _Int __saturate(_Real __x) {
#ifdef __GPX_CLANG_PTX
  // The instruction does just that, if the compiler cannot see that a value is out of range.
  if (sizeof(_Int) >= 4 && !__builtin_constant_p(__x)) return _Int(__opaque(__x));
#endif
  const int __width = 8 * sizeof(_Int), __signedness = _Int(-1) < _Int(1);
  const _Int __most = _Int(~0ull >> (64 - __width + __signedness)), __least = _Int(~__most);
  const _Int __for_nan = _Int(sizeof(_Int) == 8 || sizeof(_Real) == 8 ? 1ull << (__width - 1) : 0);
  return __x >= _Real(__most)   ? __most
         : __x > _Real(__least) ? _Int(__x)
         : __x == __x           ? __least
                                : __for_nan;
}

} // namespace __gpx

// Expands `define(suffix, ...)` for each of the four rounding modes.
#define __GPX_IN_EACH_MODE(define, ...)                                                            \
  define(_rn, __VA_ARGS__) define(_rz, __VA_ARGS__) define(_ru, __VA_ARGS__)                       \
      define(_rd, __VA_ARGS__)
