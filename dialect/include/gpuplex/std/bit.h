// The contents of <bit>. See config.h.

enum class endian { little = 1234, big = 4321, native = little };

template <class _To, class _From>
__GPX_CONSTEXPR enable_if_t<sizeof(_To) == sizeof(_From), _To>
bit_cast(const _From &__it) noexcept {
  return __GPX_BIT_CAST(_To, __it);
}

// NVRTC's instructions are not constant expressions, so it counts in a loop where one is needed.
__GPX_CONSTEXPR int __ones(unsigned long long __bits) {
#ifdef __GPX_NVRTC
  if (!__builtin_is_constant_evaluated()) return __popcll(__bits);
  int __count = 0;
  for (; __bits; __bits &= __bits - 1) __count++;
  return __count;
#else
  return __builtin_popcountll(__bits);
#endif
}
__GPX_CONSTEXPR int __width(unsigned long long __bits) {
#ifdef __GPX_NVRTC
  if (!__builtin_is_constant_evaluated()) return 64 - __clzll(static_cast<long long>(__bits));
  int __count = 0;
  for (; __bits; __bits >>= 1) __count++;
  return __count;
#else
  return __bits ? 64 - __builtin_clzll(__bits) : 0;
#endif
}

#define __GPX_BITS(Result, name, parameters, ...)                                                  \
  template <class _Tp, int _Bits = 8 * sizeof(_Tp)>                                                \
  __GPX_CONSTEXPR enable_if_t<is_unsigned_v<_Tp>, Result> name parameters noexcept {               \
    return static_cast<Result>(__VA_ARGS__);                                                       \
  }
__GPX_BITS(int, popcount, (_Tp __it), std::__ones(__it))
__GPX_BITS(int, bit_width, (_Tp __it), std::__width(__it))
__GPX_BITS(int, countl_zero, (_Tp __it), _Bits - std::__width(__it))
__GPX_BITS(int, countl_one, (_Tp __it), std::countl_zero(_Tp(~__it)))
__GPX_BITS(int, countr_zero, (_Tp __it), std::__ones(_Tp(~__it &(__it - 1u))))
__GPX_BITS(int, countr_one, (_Tp __it), std::countr_zero(_Tp(~__it)))
__GPX_BITS(bool, has_single_bit, (_Tp __it), std::__ones(__it) == 1)
__GPX_BITS(_Tp, bit_floor, (_Tp __it), __it ? 1ull << (std::__width(__it) - 1) : 0)
__GPX_BITS(_Tp, bit_ceil, (_Tp __it), __it > 1 ? 2ull << (std::__width(__it - 1u) - 1) : 1)
__GPX_BITS(_Tp, rotl, (_Tp __it, int __by),
           __it << (unsigned(__by) % _Bits) | __it >> ((0 - unsigned(__by)) % _Bits))
__GPX_BITS(_Tp, rotr, (_Tp __it, int __by), std::rotl(__it, -(__by % _Bits)))
#undef __GPX_BITS
