// The 8-bit floats E4M3 and E5M2, the scale factor E8M0, and vectors of two and four of each. They
// only store numbers: arithmetic is done after converting.
#pragma once

#include <cuda_bf16.h>

typedef unsigned char __nv_fp8_storage_t;
typedef unsigned short __nv_fp8x2_storage_t;
typedef unsigned __nv_fp8x4_storage_t;
typedef enum __nv_saturation_t { __NV_NOSAT, __NV_SATFINITE } __nv_saturation_t;
typedef enum __nv_fp8_interpretation_t { __NV_E4M3, __NV_E5M2 } __nv_fp8_interpretation_t;

#if __GPX_DEFINE_BUILTINS
enum cudaRoundMode { cudaRoundNearest, cudaRoundZero, cudaRoundPosInf, cudaRoundMinInf };
#endif

namespace __gpx {

// E4M3 has no infinity: its last exponent holds numbers too, but for one NaN.
template <class _Real>
__GPX_HD_INLINE __u8 __to_fp8(_Real __x, __nv_saturation_t __saturation,
                              __nv_fp8_interpretation_t __kind) {
  const __unrounded __parts = __split_real(__x);
  const __u64 __largest = __kind == __NV_E4M3 ? 0x7e : 0x7b;
  const __u64 __most = __largest + (__saturation == __NV_NOSAT);
  const __u64 __code = __kind == __NV_E4M3
                           ? __round_to_code<__binary_format<__u8, 3>>(__parts, __round_rn)
                           : __round_to_code<__binary_format<__u8, 2>>(__parts, __round_rn);
  if (__x != __x) return __kind == __NV_E5M2 && sizeof __x == 8 ? 0x7e : 0x7f;
  return __u8((__code < __most ? __code : __most) | (__parts.__negative ? 0x80 : 0));
}

// An E8M0 is the power of two 2^(code - 127), or NaN for the code 255. It has no sign and no zero.
template <class _Real>
__GPX_HD_INLINE __u8 __to_scale(_Real __x, __nv_saturation_t __saturation, cudaRoundMode __mode) {
  const __unrounded __parts = __split_real(__x);
  if (__x != __x || !__parts.__digits) return __parts.__digits ? 255 : 0;
  const bool __up = __mode == cudaRoundPosInf && (__parts.__digits & (__parts.__digits - 1));
  const int __code = __parts.__exponent + 63 - __leading_zeros(__parts.__digits) + 127 + __up;
  const bool __stays_finite =
      __saturation == __NV_SATFINITE || (__mode == cudaRoundZero && ::isfinite(__x));
  return __u8(__code < 0 ? 0 : __code < 255 ? __code : __stays_finite ? 254 : 255);
}

// E5M2 is the upper byte of a half. E4M3's bits, put in a half's places, are 256 times too small.
__GPX_HD_BUILTIN float __from_fp8(__u8 __bits, __nv_fp8_interpretation_t __kind) {
  if (__kind == __NV_E5M2) return __half_format::__widen(__u16(__bits << 8));
  if ((__bits & 0x7f) == 0x7f) return __GPX_NAN;
  return __half_format::__widen(__u16((__bits & 0x80) << 8 | (__bits & 0x7f) << 7)) * 256;
}

__GPX_HD_BUILTIN __u16 __scale_as_bfloat16(__u8 __bits) {
  return __u16(__bits == 255 ? 0x7fff : __bits ? __bits << 7 : 0x40);
}

// What the types' constructors and conversions do, for each format.
template <__nv_fp8_interpretation_t _Kind> struct __fp8_format {
  template <class _Real> static __GPX_HD_INLINE __u8 __narrow(_Real __x) {
    return __to_fp8(__x, __NV_SATFINITE, _Kind);
  }
  static __GPX_HD_INLINE float __widen(__u8 __bits) { return __from_fp8(__bits, _Kind); }
};
struct __scale_format {
  template <class _Real> static __GPX_HD_INLINE __u8 __narrow(_Real __x) {
    return __to_scale(__x, __NV_SATFINITE, cudaRoundPosInf);
  }
  static __GPX_HD_INLINE float __widen(__u8 __bits) {
    return __bfloat16_format::__widen(__scale_as_bfloat16(__bits));
  }
};

// Rounded away from zero, an integer stays on its side of every power of two.
template <class _Int> __GPX_HD_INLINE double __outward_double(_Int __x) {
  const __unrounded __parts = __split_integer(__x);
  return __round_to_real<double>(__parts, __parts.__negative ? __round_rd : __round_ru);
}

__GPX_HD_BUILTIN __u16 __pack_bytes(__u8 __low, __u8 __high) { return __u16(__low | __high << 8); }

} // namespace __gpx

// Conversions from one number and from a pair.
#define __GPX_NARROWING(one, two, One, Two, Choice, convert, widen)                                \
  __GPX_HD_BUILTIN __nv_fp8_storage_t one(One __x, __nv_saturation_t __saturation,                 \
                                          Choice __choice) {                                       \
    return __gpx::convert(widen(__x), __saturation, __choice);                                     \
  }                                                                                                \
  __GPX_HD_BUILTIN __nv_fp8x2_storage_t two(Two __x, __nv_saturation_t __saturation,               \
                                            Choice __choice) {                                     \
    return __gpx::__pack_bytes(one(One{__x.x}, __saturation, __choice),                            \
                               one(One{__x.y}, __saturation, __choice));                           \
  }
#define __GPX_TO_FP8(one, two, One, Two, widen)                                                    \
  __GPX_NARROWING(one, two, One, Two, __nv_fp8_interpretation_t, __to_fp8, widen)
#define __GPX_TO_SCALE(one, two, One, Two, widen)                                                  \
  __GPX_NARROWING(one, two, One, Two, cudaRoundMode, __to_scale, widen)
__GPX_TO_FP8(__nv_cvt_double_to_fp8, __nv_cvt_double2_to_fp8x2, double, double2, )
__GPX_TO_FP8(__nv_cvt_float_to_fp8, __nv_cvt_float2_to_fp8x2, float, float2, )
__GPX_TO_FP8(__nv_cvt_halfraw_to_fp8, __nv_cvt_halfraw2_to_fp8x2, __half_raw, __half2_raw,
             __half2float)
__GPX_TO_FP8(__nv_cvt_bfloat16raw_to_fp8, __nv_cvt_bfloat16raw2_to_fp8x2, __nv_bfloat16_raw,
             __nv_bfloat162_raw, __bfloat162float)
__GPX_TO_SCALE(__nv_cvt_double_to_e8m0, __nv_cvt_double2_to_e8m0x2, double, double2, )
__GPX_TO_SCALE(__nv_cvt_float_to_e8m0, __nv_cvt_float2_to_e8m0x2, float, float2, )
__GPX_TO_SCALE(__nv_cvt_bfloat16raw_to_e8m0, __nv_cvt_bfloat162raw_to_e8m0x2, __nv_bfloat16_raw,
               __nv_bfloat162_raw, __bfloat162float)
#undef __GPX_TO_SCALE
#undef __GPX_TO_FP8
#undef __GPX_NARROWING

__GPX_HD_BUILTIN __half_raw __nv_cvt_fp8_to_halfraw(__nv_fp8_storage_t __x,
                                                    __nv_fp8_interpretation_t __kind) {
  return __float2half(__gpx::__from_fp8(__x, __kind));
}
__GPX_HD_BUILTIN __half2_raw __nv_cvt_fp8x2_to_halfraw2(__nv_fp8x2_storage_t __x,
                                                        __nv_fp8_interpretation_t __kind) {
  return {__nv_cvt_fp8_to_halfraw(__gpx::__u8(__x), __kind).x,
          __nv_cvt_fp8_to_halfraw(__gpx::__u8(__x >> 8), __kind).x};
}
__GPX_HD_BUILTIN __nv_bfloat16_raw __nv_cvt_e8m0_to_bf16raw(__nv_fp8_storage_t __x) {
  return {__gpx::__scale_as_bfloat16(__x)};
}
__GPX_HD_BUILTIN __nv_bfloat162_raw __nv_cvt_e8m0x2_to_bf162raw(__nv_fp8x2_storage_t __x) {
  return {__gpx::__scale_as_bfloat16(__gpx::__u8(__x)),
          __gpx::__scale_as_bfloat16(__gpx::__u8(__x >> 8))};
}

// The types are not instances of one template, since their names in a kernel's symbol must be
// CUDA's.
#define __GPX_FROM __GPX_HD_INLINE explicit
#define __GPX_TO __GPX_HD_INLINE explicit operator
#define __GPX_TYPES(One, Two, Four, Format)                                                        \
  struct One {                                                                                     \
    __nv_fp8_storage_t __x;                                                                        \
    One() = default;                                                                               \
    __GPX_FROM One(float __value) : __x(Format::__narrow(__value)) {}                              \
    __GPX_FROM One(double __value) : __x(Format::__narrow(__value)) {}                             \
    __GPX_FROM One(__half __value) : One(__half2float(__value)) {}                                 \
    __GPX_FROM One(__nv_bfloat16 __value) : One(__bfloat162float(__value)) {}                      \
    template <class _Int, class = __gpx::__if_integral<_Int>>                                      \
    __GPX_FROM One(_Int __value) : One(__gpx::__outward_double(+__value)) {}                       \
    __GPX_TO float() const { return Format::__widen(__x); }                                        \
    __GPX_TO double() const { return Format::__widen(__x); }                                       \
    __GPX_TO __half() const { return __float2half(Format::__widen(__x)); }                         \
    __GPX_TO __nv_bfloat16() const { return __float2bfloat16(Format::__widen(__x)); }              \
    template <class _Int, class = __gpx::__if_plain_integral<_Int>> __GPX_TO _Int() const {        \
      return __gpx::__cast_to_integer<_Int>(Format::__widen(__x));                                 \
    }                                                                                              \
  };                                                                                               \
  struct Two {                                                                                     \
    __nv_fp8x2_storage_t __x;                                                                      \
    Two() = default;                                                                               \
    __GPX_FROM Two(float2 __pair)                                                                  \
        : __x(__gpx::__pack_bytes(One(__pair.x).__x, One(__pair.y).__x)) {}                        \
    __GPX_FROM Two(double2 __pair)                                                                 \
        : __x(__gpx::__pack_bytes(One(__pair.x).__x, One(__pair.y).__x)) {}                        \
    __GPX_FROM Two(__half2 __pair) : Two(__half22float2(__pair)) {}                                \
    __GPX_FROM Two(__nv_bfloat162 __pair) : Two(__bfloat1622float2(__pair)) {}                     \
    __GPX_TO float2() const {                                                                      \
      return {Format::__widen(__gpx::__u8(__x)), Format::__widen(__gpx::__u8(__x >> 8))};          \
    }                                                                                              \
    __GPX_TO __half2() const { return __float22half2_rn(operator float2()); }                      \
    __GPX_TO __nv_bfloat162() const { return __float22bfloat162_rn(operator float2()); }           \
  };                                                                                               \
  struct Four {                                                                                    \
    __nv_fp8x4_storage_t __x;                                                                      \
    Four() = default;                                                                              \
    __GPX_FROM Four(float4 __quad)                                                                 \
        : __x(__gpx::__pack(Two(float2{__quad.x, __quad.y}).__x,                                   \
                            Two(float2{__quad.z, __quad.w}).__x)) {}                               \
    __GPX_FROM Four(double4 __quad)                                                                \
        : __x(__gpx::__pack(Two(double2{__quad.x, __quad.y}).__x,                                  \
                            Two(double2{__quad.z, __quad.w}).__x)) {}                              \
    __GPX_FROM Four(__half2 __low, __half2 __high)                                                 \
        : __x(__gpx::__pack(Two(__low).__x, Two(__high).__x)) {}                                   \
    __GPX_FROM Four(__nv_bfloat162 __low, __nv_bfloat162 __high)                                   \
        : __x(__gpx::__pack(Two(__low).__x, Two(__high).__x)) {}                                   \
    __GPX_TO float4() const {                                                                      \
      return {Format::__widen(__gpx::__u8(__x)), Format::__widen(__gpx::__u8(__x >> 8)),           \
              Format::__widen(__gpx::__u8(__x >> 16)), Format::__widen(__gpx::__u8(__x >> 24))};   \
    }                                                                                              \
  };
__GPX_TYPES(__nv_fp8_e4m3, __nv_fp8x2_e4m3, __nv_fp8x4_e4m3, __gpx::__fp8_format<__NV_E4M3>)
__GPX_TYPES(__nv_fp8_e5m2, __nv_fp8x2_e5m2, __nv_fp8x4_e5m2, __gpx::__fp8_format<__NV_E5M2>)
__GPX_TYPES(__nv_fp8_e8m0, __nv_fp8x2_e8m0, __nv_fp8x4_e8m0, __gpx::__scale_format)
#undef __GPX_TYPES
#undef __GPX_TO
#undef __GPX_FROM
