// The types __GPX_SINGLE and __GPX_PAIR of one 16-bit format, and their conversions. cuda_fp16.h
// and cuda_bf16.h each include this once, and say what the macros stand for.

struct __GPX_SINGLE_RAW {
  unsigned short x;
};
struct alignas(4) __GPX_PAIR_RAW {
  unsigned short x, y;
};

struct __GPX_SINGLE {
  unsigned short __x;

  __GPX_SINGLE() = default;
  __GPX_HD_INLINE constexpr __GPX_SINGLE(const __GPX_SINGLE_RAW &__raw) : __x(__raw.x) {}
  __GPX_HD_INLINE operator __GPX_SINGLE_RAW() const { return {__x}; }
  __GPX_HD_INLINE operator __GPX_SINGLE_RAW() const volatile { return {__x}; }
  __GPX_HD_INLINE __GPX_SINGLE &operator=(const __GPX_SINGLE_RAW &__raw) {
    return __x = __raw.x, *this;
  }
  __GPX_HD_INLINE void operator=(const __GPX_SINGLE_RAW &__raw) volatile { __x = __raw.x; }

#ifdef __GPX_CONVERSIONS
  __GPX_HD_INLINE __GPX_SINGLE(float __value) : __x(__GPX_FORMAT::__narrow(__value)) {}
  __GPX_HD_INLINE __GPX_SINGLE(double __value) : __GPX_SINGLE(__gpx::__odd_float(__value)) {}
  template <class _Int, class = __gpx::__if_integral<_Int>>
  __GPX_HD_INLINE __GPX_SINGLE(_Int __value)
      : __x(__gpx::__narrow_integer<__GPX_FORMAT>(+__value, __gpx::__round_rn)) {}
  template <class _Other,
            class = typename __gpx::__only_if<__gpx::__same<_Other, __GPX_OTHER>::__value>::__type>
  __GPX_HD_INLINE explicit __GPX_SINGLE(const _Other &__other, int = 0)
      : __GPX_SINGLE(float(__other)) {}

  __GPX_HD_INLINE operator float() const { return __GPX_FORMAT::__widen(__x); }
  template <class _Int, class = __gpx::__if_plain_integral<_Int>>
  __GPX_HD_INLINE operator _Int() const {
    return __gpx::__cast_to_integer<_Int>(__GPX_FORMAT::__widen(__x));
  }
#endif
};

struct alignas(4) __GPX_PAIR {
  __GPX_SINGLE x, y;

  __GPX_PAIR() = default;
  __GPX_HD_INLINE constexpr __GPX_PAIR(const __GPX_SINGLE &__low, const __GPX_SINGLE &__high)
      : x(__low), y(__high) {}
  __GPX_HD_INLINE __GPX_PAIR(const __GPX_PAIR_RAW &__raw)
      : x(__GPX_SINGLE_RAW{__raw.x}), y(__GPX_SINGLE_RAW{__raw.y}) {}
  __GPX_HD_INLINE operator __GPX_PAIR_RAW() const { return {x.__x, y.__x}; }
};

// The functions use these rather than the types' own conversions, which a source can turn off.
namespace __gpx {
__GPX_HD_BUILTIN float __wide(__GPX_SINGLE __a) { return __GPX_FORMAT::__widen(__a.__x); }
__GPX_HD_BUILTIN __u16 __raw_bits(__GPX_SINGLE __a) { return __a.__x; }
__GPX_HD_BUILTIN __u32 __raw_bits(__GPX_PAIR __a) { return __bit_cast<__u32>(__a); }
} // namespace __gpx
#define __GPX_FROM_BITS(bits) __GPX_SINGLE(__GPX_SINGLE_RAW{bits})
#define __GPX_FROM_FLOAT(value) __GPX_FROM_BITS(__GPX_FORMAT::__narrow(value))
#define __GPX_OF_ONE(name, To, From, ...)                                                          \
  __GPX_HD_BUILTIN To name(From __a) { return __VA_ARGS__; }
#define __GPX_OF_TWO(name, To, From, ...)                                                          \
  __GPX_HD_BUILTIN To name(From __a, From __b) { return __VA_ARGS__; }

#define __GPX_WITH_INTEGER(mode, from, to, Int)                                                    \
  __GPX_OF_ONE(__GPX_NAME(from, mode), __GPX_SINGLE, Int,                                          \
               __GPX_FROM_BITS(__gpx::__narrow_integer<__GPX_FORMAT>(__a, __gpx::__round##mode)))  \
  __GPX_OF_ONE(__GPX_NAME(__, to##mode), Int, __GPX_SINGLE,                                        \
               __gpx::__narrow_to_integer<Int>(__gpx::__wide(__a), __gpx::__round##mode))
#define __GPX_WITH_FLOAT(mode, from)                                                               \
  __GPX_OF_ONE(__GPX_NAME(from, mode), __GPX_SINGLE, float,                                        \
               __GPX_FROM_BITS(__gpx::__narrow_float<__GPX_FORMAT>(__a, __gpx::__round##mode)))
__GPX_IN_EACH_MODE(__GPX_WITH_FLOAT, __float2)
__GPX_IN_EACH_MODE(__GPX_WITH_INTEGER, __short2, 2short, short)
__GPX_IN_EACH_MODE(__GPX_WITH_INTEGER, __ushort2, 2ushort, unsigned short)
__GPX_IN_EACH_MODE(__GPX_WITH_INTEGER, __int2, 2int, int)
__GPX_IN_EACH_MODE(__GPX_WITH_INTEGER, __uint2, 2uint, unsigned)
__GPX_IN_EACH_MODE(__GPX_WITH_INTEGER, __ll2, 2ll, long long)
__GPX_IN_EACH_MODE(__GPX_WITH_INTEGER, __ull2, 2ull, unsigned long long)
#undef __GPX_WITH_FLOAT
#undef __GPX_WITH_INTEGER

__GPX_OF_ONE(__GPX_NAME(__float2, ), __GPX_SINGLE, float, __GPX_FROM_FLOAT(__a))
__GPX_OF_ONE(__GPX_NAME(__double2, ), __GPX_SINGLE, double,
             __GPX_FROM_FLOAT(__gpx::__odd_float(__a)))
__GPX_OF_ONE(__GPX_NAME(__, 2float), float, __GPX_SINGLE, __gpx::__wide(__a))
__GPX_OF_ONE(__GPX_NAME(__, 2char_rz), signed char, __GPX_SINGLE,
             __gpx::__saturate<signed char>(__gpx::__wide(__a)))
__GPX_OF_ONE(__GPX_NAME(__, 2uchar_rz), unsigned char, __GPX_SINGLE,
             __gpx::__saturate<unsigned char>(__gpx::__wide(__a)))
__GPX_OF_ONE(__GPX_NAME(__, _as_short), short, __GPX_SINGLE, short(__a.__x))
__GPX_OF_ONE(__GPX_NAME(__, _as_ushort), unsigned short, __GPX_SINGLE, __a.__x)
__GPX_OF_ONE(__GPX_NAME(__short_as_, ), __GPX_SINGLE, short, __GPX_FROM_BITS(__gpx::__u16(__a)))
__GPX_OF_ONE(__GPX_NAME(__ushort_as_, ), __GPX_SINGLE, unsigned short, __GPX_FROM_BITS(__a))

__GPX_OF_TWO(__GPX_MAKE, __GPX_PAIR, __GPX_SINGLE, {__a, __b})
__GPX_OF_TWO(__GPX_NAME(__halves2, 2), __GPX_PAIR, __GPX_SINGLE, {__a, __b})
__GPX_OF_TWO(__GPX_NAME(__floats2, 2_rn), __GPX_PAIR, float,
             {__GPX_FROM_FLOAT(__a), __GPX_FROM_FLOAT(__b)})
__GPX_OF_TWO(__GPX_NAME(__lows2, 2), __GPX_PAIR, __GPX_PAIR, {__a.x, __b.x})
__GPX_OF_TWO(__GPX_NAME(__highs2, 2), __GPX_PAIR, __GPX_PAIR, {__a.y, __b.y})
__GPX_OF_ONE(__GPX_NAME(__float2, 2_rn), __GPX_PAIR, float, __GPX_NAME(__floats2, 2_rn)(__a, __a))
__GPX_OF_ONE(__GPX_NAME(__float22, 2_rn), __GPX_PAIR, float2,
             __GPX_NAME(__floats2, 2_rn)(__a.x, __a.y))
__GPX_OF_ONE(__GPX_NAME(__, 22float2), float2, __GPX_PAIR,
             {__gpx::__wide(__a.x), __gpx::__wide(__a.y)})
__GPX_OF_ONE(__GPX_BROADCAST, __GPX_PAIR, __GPX_SINGLE, {__a, __a})
__GPX_OF_ONE(__GPX_NAME(__low2, ), __GPX_SINGLE, __GPX_PAIR, __a.x)
__GPX_OF_ONE(__GPX_NAME(__high2, ), __GPX_SINGLE, __GPX_PAIR, __a.y)
__GPX_OF_ONE(__GPX_NAME(__low2, 2), __GPX_PAIR, __GPX_PAIR, {__a.x, __a.x})
__GPX_OF_ONE(__GPX_NAME(__high2, 2), __GPX_PAIR, __GPX_PAIR, {__a.y, __a.y})
__GPX_OF_ONE(__low2float, float, __GPX_PAIR, __gpx::__wide(__a.x))
__GPX_OF_ONE(__high2float, float, __GPX_PAIR, __gpx::__wide(__a.y))
__GPX_OF_ONE(__lowhigh2highlow, __GPX_PAIR, __GPX_PAIR, {__a.y, __a.x})
