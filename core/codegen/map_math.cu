// The types and functions of generated map kernels. Whatever C leaves undefined is defined here,
// so that every backend gives the same result. For each type that needs a header, kernel_set.c
// includes that and defines GPX_MAP_HAS_TYPE, but only if a kernel uses the type.
#include <math.h>

#define GPX_MAP_INLINE __device__ __forceinline__

namespace gpx_map {

typedef signed char i8;
typedef unsigned char u8;
typedef int i32;
typedef unsigned u32;
typedef long long i64;
typedef unsigned long long u64;
typedef float f32;
typedef double f64;
struct f16 {
  unsigned short bits;
};
struct bf16 {
  unsigned short bits;
};

GPX_MAP_INLINE u32 bits_of(f32 x) { return __float_as_uint(x); }
GPX_MAP_INLINE f32 f32_from_bits(u32 bits) { return __uint_as_float(bits); }
GPX_MAP_INLINE f64 f64_from_bits(u64 bits) { return __longlong_as_double((i64)bits); }

// Arithmetic is done in i32, u32, i64, f32 or f64.
template <typename T> GPX_MAP_INLINE T promote(T x) { return x; }
GPX_MAP_INLINE i32 promote(i8 x) { return x; }
GPX_MAP_INLINE i32 promote(u8 x) { return x; }
GPX_MAP_INLINE f32 promote(bf16 x) { return f32_from_bits((u32)x.bits << 16); }
#ifdef GPX_MAP_HAS_f16
GPX_MAP_INLINE f32 promote(f16 x) { return __half2float(__ushort_as_half(x.bits)); }
#endif

// The f32 whose last bit records whether anything was lost. Rounding that to 16 bits gives what
// rounding `x` itself would.
GPX_MAP_INLINE f32 round_to_odd(f32 x) { return x; }
GPX_MAP_INLINE f32 round_to_odd(f64 x) {
  f32 nearest = (f32)x;
  if ((f64)nearest == x || x != x) return nearest;
  return f32_from_bits((bits_of(nearest) - (fabs((f64)nearest) > fabs(x))) | 1);
}
GPX_MAP_INLINE f32 round_to_odd(i32 x) { return round_to_odd((f64)x); }
GPX_MAP_INLINE f32 round_to_odd(u32 x) { return round_to_odd((f64)x); }
GPX_MAP_INLINE f32 round_to_odd(i64 x) {
  const i64 exact = 1LL << 53, lost = 0x7ff;
  if ((x > exact || x < -exact) && (x & lost)) x = (x & ~lost) | (lost + 1);
  return round_to_odd((f64)x);
}

template <typename T> struct converter {
  template <typename From> static GPX_MAP_INLINE T from(From x) { return (T)x; }
};

// Integers wrap; floats lose their fraction and saturate, and a NaN becomes 0.
template <typename T, i64 lowest, i64 highest> struct integer_converter {
  template <typename From> static GPX_MAP_INLINE T from(From x) { return (T)x; }
  static GPX_MAP_INLINE T from(f32 x) { return saturate(x); }
  static GPX_MAP_INLINE T from(f64 x) { return saturate(x); }
  template <typename From> static GPX_MAP_INLINE T saturate(From x) {
    return x != x ? (T)0 : x <= (From)lowest ? (T)lowest : x >= (From)highest ? (T)highest : (T)x;
  }
};
template <> struct converter<i8> : integer_converter<i8, -128, 127> {};
template <> struct converter<u8> : integer_converter<u8, 0, 255> {};
template <> struct converter<i32> : integer_converter<i32, -0x80000000LL, 0x7fffffff> {};
template <> struct converter<u32> : integer_converter<u32, 0, 0xffffffff> {};
template <>
struct converter<i64> : integer_converter<i64, -0x7fffffffffffffffLL - 1, 0x7fffffffffffffffLL> {};

#ifdef GPX_MAP_HAS_bf16
template <> struct converter<bf16> {
  template <typename From> static GPX_MAP_INLINE bf16 from(From x) {
    return {__bfloat16_as_ushort(__float2bfloat16_rn(round_to_odd(x)))};
  }
};
#endif

#ifdef GPX_MAP_HAS_f16
template <> struct converter<f16> {
  template <typename From> static GPX_MAP_INLINE f16 from(From x) {
    return {__half_as_ushort(__float2half_rn(round_to_odd(x)))};
  }
};
#endif

template <typename To, typename From> GPX_MAP_INLINE To to(From x) {
  return converter<To>::from(promote(x));
}

// Both operands of each function have the same type. Shifts take their count as an i64.
template <typename T> GPX_MAP_INLINE T op_plus(T a) { return a; }
template <typename T> GPX_MAP_INLINE T op_and(T a, T b) { return a & b; }
template <typename T> GPX_MAP_INLINE T op_or(T a, T b) { return a | b; }
template <typename T> GPX_MAP_INLINE T op_xor(T a, T b) { return a ^ b; }
template <typename T> GPX_MAP_INLINE T op_complement(T a) { return ~a; }
template <typename T> GPX_MAP_INLINE i32 op_less(T a, T b) { return a < b; }
template <typename T> GPX_MAP_INLINE i32 op_less_equal(T a, T b) { return a <= b; }
template <typename T> GPX_MAP_INLINE i32 op_greater(T a, T b) { return a > b; }
template <typename T> GPX_MAP_INLINE i32 op_greater_equal(T a, T b) { return a >= b; }
template <typename T> GPX_MAP_INLINE i32 op_equal(T a, T b) { return a == b; }
template <typename T> GPX_MAP_INLINE i32 op_not_equal(T a, T b) { return a != b; }
template <typename T> GPX_MAP_INLINE i32 op_not(T a) { return a == 0; }
template <typename T> GPX_MAP_INLINE i32 op_both(T a, T b) { return (a != 0) & (b != 0); }
template <typename T> GPX_MAP_INLINE i32 op_either(T a, T b) { return (a != 0) | (b != 0); }
template <typename T> GPX_MAP_INLINE i32 op_isnan(T a) { return a != a; }
template <typename T> GPX_MAP_INLINE i32 op_isfinite(T a) { return a - a == 0; }
template <typename T> GPX_MAP_INLINE i32 op_isinf(T a) { return (a == a) & (a - a != 0); }
template <typename T> GPX_MAP_INLINE T op_relu(T a) { return a < 0 ? 0 : a; }
template <typename C, typename T> GPX_MAP_INLINE T op_select(C c, T a, T b) {
  return c != 0 ? a : b;
}

// max and min keep a NaN, as in NumPy; fmax and fmin drop it, as in C. A tie gives `a`.
template <typename T> GPX_MAP_INLINE T op_max(T a, T b) { return ((a < b) | (b != b)) ? b : a; }
template <typename T> GPX_MAP_INLINE T op_min(T a, T b) { return ((b < a) | (b != b)) ? b : a; }
template <typename T> GPX_MAP_INLINE T op_fmax(T a, T b) { return ((a < b) | (a != a)) ? b : a; }
template <typename T> GPX_MAP_INLINE T op_fmin(T a, T b) { return ((b < a) | (a != a)) ? b : a; }

// Overflow wraps. Dividing by zero gives 0, and a shift by the width or more, or by less than
// zero, shifts every bit out; all as in NumPy.
#define GPX_MAP_INTEGER(T, U)                                                                      \
  GPX_MAP_INLINE T op_add(T a, T b) { return (T)((U)a + (U)b); }                                   \
  GPX_MAP_INLINE T op_subtract(T a, T b) { return (T)((U)a - (U)b); }                              \
  GPX_MAP_INLINE T op_multiply(T a, T b) { return (T)((U)a * (U)b); }                              \
  GPX_MAP_INLINE T op_negate(T a) { return (T)(0 - (U)a); }                                        \
  GPX_MAP_INLINE T op_abs(T a) { return (i64)a < 0 ? op_negate(a) : a; }                           \
  GPX_MAP_INLINE T op_divide(T a, T b) {                                                           \
    return b == 0 ? 0 : (i64)b == -1 ? op_negate(a) : a / b;                                       \
  }                                                                                                \
  GPX_MAP_INLINE T op_remainder(T a, T b) { return b == 0 || (i64)b == -1 ? 0 : a % b; }           \
  GPX_MAP_INLINE T op_shift_left(T a, i64 count) {                                                 \
    return (u64)count < 8 * sizeof(T) ? (T)((U)a << count) : 0;                                    \
  }                                                                                                \
  GPX_MAP_INLINE T op_shift_right(T a, i64 count) {                                                \
    return (u64)count < 8 * sizeof(T) ? a >> count : (T)((i64)a >> 63);                            \
  }
GPX_MAP_INTEGER(i32, u32)
GPX_MAP_INTEGER(u32, u32)
GPX_MAP_INTEGER(i64, u64)

// Templates, so that only those in use are compiled.
#define GPX_MAP_LIBRARY(name)                                                                      \
  template <typename... Rest> GPX_MAP_INLINE f32 op_##name(f32 a, Rest... rest) {                  \
    return name##f(a, rest...);                                                                    \
  }                                                                                                \
  template <typename... Rest> GPX_MAP_INLINE f64 op_##name(f64 a, Rest... rest) {                  \
    return name(a, rest...);                                                                       \
  }
// clang-format off
GPX_MAP_LIBRARY(acos) GPX_MAP_LIBRARY(acosh) GPX_MAP_LIBRARY(asin) GPX_MAP_LIBRARY(asinh)
GPX_MAP_LIBRARY(atan) GPX_MAP_LIBRARY(atan2) GPX_MAP_LIBRARY(atanh) GPX_MAP_LIBRARY(cbrt)
GPX_MAP_LIBRARY(ceil) GPX_MAP_LIBRARY(copysign) GPX_MAP_LIBRARY(cos) GPX_MAP_LIBRARY(cosh)
GPX_MAP_LIBRARY(erf) GPX_MAP_LIBRARY(erfc) GPX_MAP_LIBRARY(exp) GPX_MAP_LIBRARY(exp2)
GPX_MAP_LIBRARY(expm1) GPX_MAP_LIBRARY(fabs) GPX_MAP_LIBRARY(fdim) GPX_MAP_LIBRARY(floor)
GPX_MAP_LIBRARY(fma) GPX_MAP_LIBRARY(fmod) GPX_MAP_LIBRARY(hypot) GPX_MAP_LIBRARY(lgamma)
GPX_MAP_LIBRARY(log) GPX_MAP_LIBRARY(log10) GPX_MAP_LIBRARY(log1p) GPX_MAP_LIBRARY(log2)
GPX_MAP_LIBRARY(pow) GPX_MAP_LIBRARY(rint) GPX_MAP_LIBRARY(round) GPX_MAP_LIBRARY(sin)
GPX_MAP_LIBRARY(sinh) GPX_MAP_LIBRARY(sqrt) GPX_MAP_LIBRARY(tan) GPX_MAP_LIBRARY(tanh)
GPX_MAP_LIBRARY(tgamma) GPX_MAP_LIBRARY(trunc)

#define GPX_MAP_FLOAT(T)                                                                           \
  GPX_MAP_INLINE T op_add(T a, T b) { return a + b; }                                              \
  GPX_MAP_INLINE T op_subtract(T a, T b) { return a - b; }                                         \
  GPX_MAP_INLINE T op_multiply(T a, T b) { return a * b; }                                         \
  GPX_MAP_INLINE T op_divide(T a, T b) { return a / b; }                                           \
  GPX_MAP_INLINE T op_negate(T a) { return -a; }                                                   \
  GPX_MAP_INLINE T op_abs(T a) { return op_fabs(a); }
GPX_MAP_FLOAT(f32)
GPX_MAP_FLOAT(f64)

template <typename T> GPX_MAP_INLINE T op_rsqrt(T a) { return 1 / op_sqrt(a); }
// clang-format on
template <typename T> GPX_MAP_INLINE T op_sigmoid(T a) { return 1 / (1 + op_exp(-a)); }
template <typename T> GPX_MAP_INLINE T op_gelu(T a) {
  return (T)0.5 * a * (1 + op_tanh((T)0.7978845608028654 * (a + (T)0.044715 * a * a * a)));
}

} // namespace gpx_map
