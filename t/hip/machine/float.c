/* The vector unit's float arithmetic.
 *
 * The hardware's reciprocals, roots, exponentials, logarithms and sines may be wrong in the last
 * place. Here they are correctly rounded, but for those of doubles, which are far coarser there. */
#include "t/hip/machine/vector.h"

static inline double median(double a, double b, double c) {
  if (a != a || b != b || c != c) return lesser(lesser(a, b), c);
  return greater(lesser(a, b), lesser(greater(a, b), c));
}

/* IEEE 754's minimum and maximum, in which a NaN wins. */
static inline double minimum(double a, double b) { return a != a || b != b ? a + b : lesser(a, b); }
static inline double maximum(double a, double b) {
  return a != a || b != b ? a + b : greater(a, b);
}

static inline double fraction(double x, double below_one) {
  return x - floor(x) > below_one ? below_one : x - floor(x);
}

static inline double mantissa(double x) { return isfinite(x) ? frexp(x, &(int){0}) : x; }

static inline int exponent(double x) {
  int result = 0;
  if (isfinite(x)) frexp(x, &result);
  return result;
}

/* `suffix` makes the names of libm's functions for the type. */
#define ARITHMETIC(T, suffix, below_one)                                                           \
  BINARY(v_add_##T, T, a + b);                                                                     \
  BINARY(v_sub_##T, T, a - b);                                                                     \
  BINARY(v_subrev_##T, T, b - a);                                                                  \
  BINARY(v_mul_##T, T, (a * b));                                                                   \
  TERNARY(v_fma_##T, T, fma##suffix(a, b, c));                                                     \
  BINARY(v_min_##T, T, lesser(a, b));                                                              \
  BINARY(v_max_##T, T, greater(a, b));                                                             \
  BINARY(v_minimum_##T, T, minimum(a, b));                                                         \
  BINARY(v_maximum_##T, T, maximum(a, b));                                                         \
  UNARY(v_floor_##T, T, floor##suffix(a));                                                         \
  UNARY(v_ceil_##T, T, ceil##suffix(a));                                                           \
  UNARY(v_trunc_##T, T, trunc##suffix(a));                                                         \
  UNARY(v_rndne_##T, T, roundeven##suffix(a));                                                     \
  UNARY(v_fract_##T, T, fraction(a, below_one));                                                   \
  UNARY(v_frexp_mant_##T, T, mantissa(a))
ARITHMETIC(f16, , 0x1.ffcp-1);
ARITHMETIC(f32, f, 0x1.fffffep-1);
ARITHMETIC(f64, , 0x1.fffffffffffffp-1);

#define EXTREMES_OF_THREE(T)                                                                       \
  TERNARY(v_min3_##T, T, lesser(lesser(a, b), c));                                                 \
  TERNARY(v_max3_##T, T, greater(greater(a, b), c));                                               \
  TERNARY(v_med3_##T, T, median(a, b, c));                                                         \
  TERNARY(v_minmax_##T, T, greater(lesser(a, b), c));                                              \
  TERNARY(v_maxmin_##T, T, lesser(greater(a, b), c));                                              \
  TERNARY(v_minimum3_##T, T, minimum(minimum(a, b), c));                                           \
  TERNARY(v_maximum3_##T, T, maximum(maximum(a, b), c));                                           \
  TERNARY(v_minimummaximum_##T, T, maximum(minimum(a, b), c));                                     \
  TERNARY(v_maximumminimum_##T, T, minimum(maximum(a, b), c))
EXTREMES_OF_THREE(f16);
EXTREMES_OF_THREE(f32);

/* "mad" rounds twice and has no subnormals. "legacy" makes zero times anything zero. */
TERNARY(v_mad_f16, f16, f16_value(f16_bits(a *b)) + c);
TERNARY(v_mad_f32, f32, flushed(flushed(flushed(a) * flushed(b)) + flushed(c)));
BINARY(v_mul_legacy_f32, f32, a == 0 || b == 0 ? 0 : a * b);
TERNARY(v_fma_legacy_f32, f32, a == 0 || b == 0 ? c : fmaf(a, b, c));

VECTOR(v_ldexp_f16, f16, f16, i16, none, ldexp(a, (int)clamped(b, -64, 64)));
VECTOR(v_ldexp_f32, f32, f32, i32, none, ldexpf(a, b));
VECTOR(v_ldexp_f64, f64, f64, i32, none, ldexp(a, b));
VECTOR(v_frexp_exp_i16_f16, i16, f16, none, none, exponent(a));
VECTOR(v_frexp_exp_i32_f32, i32, f32, none, none, exponent(a));
VECTOR(v_frexp_exp_i32_f64, i32, f64, none, none, exponent(a));

/* Approximate functions. Those of f32 have no subnormals in any mode. */

/* The sine of `turns` whole circles, and the cosine. */
static inline double sine(double turns) {
  double part = turns == 0 ? turns : turns - roundeven(turns);
  return sin(2 * M_PI * (fabs(part) > 0.25 ? copysign(0.5, part) - part : part));
}

static inline double cosine(double turns) { return sine(0.25 - fabs(turns - roundeven(turns))); }

/* Keeps about half of a double's digits, so that code which fails to refine it is caught. */
static inline double coarse(double x) { return f64_value(f64_bits(x) >> 26 << 26); }

UNARY(v_rcp_f16, f16, 1 / a);
UNARY(v_rsq_f16, f16, 1 / sqrt(a));
UNARY(v_sqrt_f16, f16, sqrt(a));
UNARY(v_exp_f16, f16, exp2(a));
UNARY(v_log_f16, f16, log2(a));
UNARY(v_sin_f16, f16, sine(a));
UNARY(v_cos_f16, f16, cosine(a));
UNARY(v_rcp_f32, f32, flushed(1 / flushed(a)));
UNARY(v_rcp_iflag_f32, f32, flushed(1 / flushed(a)));
UNARY(v_rsq_f32, f32, 1 / sqrt(flushed(a)));
UNARY(v_sqrt_f32, f32, sqrtf(flushed(a)));
UNARY(v_exp_f32, f32, flushed((f32)exp2(a)));
UNARY(v_log_f32, f32, log2(flushed(a)));
UNARY(v_sin_f32, f32, sine(a));
UNARY(v_cos_f32, f32, cosine(a));
UNARY(v_rcp_f64, f64, coarse(1 / a));
UNARY(v_rsq_f64, f64, coarse(1 / sqrt(a)));
UNARY(v_sqrt_f64, f64, coarse(sqrt(a)));

/* Division. The compiler's sequence of scaling and refinement ends in v_div_fixup, which is also
 * given the divisor and the dividend. For f32 and f64 the sequence is correctly rounded, so that
 * instruction simply divides, and the earlier steps do not scale. */

static inline double fixed_up(double quotient, double divisor, double dividend) {
  double exact = dividend / divisor;
  return isfinite(exact) && exact != 0 ? copysign(quotient, exact) : exact;
}

CARRYING(v_div_scale_f32, f32, f32, f32, f32, a, false);
CARRYING(v_div_scale_f64, f64, f64, f64, f64, a, false);
TERNARY(v_div_fmas_f32, f32, fmaf(a, b, c));
TERNARY(v_div_fmas_f64, f64, fma(a, b, c));
TERNARY(v_div_fixup_f16, f16, fixed_up(a, b, c));
TERNARY(v_div_fixup_f32, f32, c / b);
TERNARY(v_div_fixup_f64, f64, c / b);

/* 53 bits of 2 / pi, for reducing the angle `x`: the `segment`th such run that can matter to it. */
static double two_over_pi(double x, u32 segment) {
  static const u32 digits[] = {
      0xa2f9836e, 0x4e441529, 0xfc2757d1, 0xf534ddc0, 0xdb629599, 0x3c439041, 0xfe5163ab,
      0xdebbc561, 0xb7246e3a, 0x424dd2e0, 0x06492eea, 0x09d1921c, 0xfe1deb1c, 0xb129a73e,
      0xe88235f5, 0x2ebb4484, 0xe99c7026, 0xb45f7e41, 0x3991d639, 0x835339f4, 0x9c845f8b,
      0xbdf9283b, 0x1ff897ff, 0xde05980f, 0xef2f118b, 0x5a0a6d1f, 0x6d367ecf, 0x27cb09b7,
      0x4f463f66, 0x9e5fea2d, 0x7527bac7, 0xebe5f17b, 0x3d0739f7, 0x8a5292ea, 0x6bfb5fb1,
      0x1f8d5d08, 0x56033046, 0xfc7b6bab};
  enum { KNOWN_BITS = 1201 };
  int biased = (int)field(f64_bits(x), 52, 11);
  int first = (int)(segment & 31) * 53 + GPXI_MAX(biased - 1077, 0);
  u64 bits = 0;
  for (int i = first; i < first + 53; i++)
    bits = bits << 1 | (i < KNOWN_BITS && digits[i / 32] >> (31 - i % 32) & 1);
  return ldexp((double)bits, -53 - first + (biased >= 1968 ? 128 : 0));
}

VECTOR(v_trig_preop_f64, f64, f64, u32, none, two_over_pi(a, b));
