/* The vector unit's integer and bit instructions. */
#include "t/hip/machine/vector.h"

#define MIN GPXI_MIN
#define MAX GPXI_MAX

/* Moves */

UNARY(v_mov_b16, u16, a);
UNARY(v_mov_b32, u32, a);
UNARY(v_mov_b64, u64, a);
UNARY(v_accvgpr_mov_b32, u32, a);
UNARY(v_accvgpr_read_b32, u32, a);
UNARY(v_accvgpr_write_b32, u32, a);
VECTOR(v_cndmask_b16, b16, b16, b16, bit, c ? b : a);
VECTOR(v_cndmask_b32, u32, u32, u32, bit, c ? b : a);

/* Sums */

#define SUMS(T, least, most)                                                                       \
  BINARY(v_add_##T, T, (u32)a + (u32)b);                                                           \
  BINARY(v_sub_##T, T, (u32)a - (u32)b);                                                           \
  BINARY(v_subrev_##T, T, (u32)b - (u32)a);                                                        \
  BINARY(clamped_v_add_##T, T, clamped((i64)a + b, least, most));                                  \
  BINARY(clamped_v_sub_##T, T, clamped((i64)a - b, least, most));                                  \
  BINARY(clamped_v_subrev_##T, T, clamped((i64)b - a, least, most))
SUMS(u16, 0, UINT16_MAX);
SUMS(i16, INT16_MIN, INT16_MAX);
SUMS(u32, 0, UINT32_MAX);
SUMS(i32, INT32_MIN, INT32_MAX);

CARRYING(v_add_co_u32, u32, u32, u32, none, a + b, a + b < a);
CARRYING(v_sub_co_u32, u32, u32, u32, none, a - b, a < b);
CARRYING(v_subrev_co_u32, u32, u32, u32, none, b - a, b < a);
CARRYING(v_addc_co_u32, u32, u32, u32, bit, a + b + c, (a + b < a) | (a + b + c < c));
CARRYING(v_subb_co_u32, u32, u32, u32, bit, a - b - c, (a < b) | (a - b < c));
CARRYING(v_subbrev_co_u32, u32, u32, u32, bit, b - a - c, (b < a) | (b - a < c));
CARRYING(clamped_v_add_co_u32, u32, u32, u32, none, a + b < a ? UINT32_MAX : a + b, a + b < a);
CARRYING(clamped_v_sub_co_u32, u32, u32, u32, none, a < b ? 0 : a - b, a < b);

TERNARY(v_add3_u32, u32, a + b + c);
TERNARY(v_xad_u32, u32, (a ^ b) + c);
TERNARY(v_add_lshl_u32, u32, (a + b) << (c & 31));
TERNARY(v_lshl_add_u32, u32, (a << (b & 31)) + c);
VECTOR(v_lshl_add_u64, u64, u64, u32, u64, (a << (b & 7)) + c);

/* Products */

static inline u64 product_u24(u32 a, u32 b) { return (u64)(a & 0xffffff) * (b & 0xffffff); }
static inline i64 product_i24(u32 a, u32 b) {
  return (i64)((i32)(a << 8) >> 8) * ((i32)(b << 8) >> 8);
}

BINARY(v_mul_lo_u16, u16, (u32)(a) * (b));
BINARY(v_mul_lo_u32, u32, (a * b));
BINARY(v_mul_hi_u32, u32, ((u64)a * b) >> 32);
BINARY(v_mul_hi_i32, i32, ((i64)a * b) >> 32);
BINARY(v_mul_u32_u24, u32, product_u24(a, b));
BINARY(v_mul_i32_i24, u32, product_i24(a, b));
BINARY(v_mul_hi_u32_u24, u32, product_u24(a, b) >> 32);
BINARY(v_mul_hi_i32_i24, u32, product_i24(a, b) >> 32);
TERNARY(v_mad_u16, u16, ((u32)a * b) + c);
TERNARY(v_mad_i16, i16, (a * b) + c);
TERNARY(clamped_v_mad_u16, u16, clamped((i64)a *b + c, 0, UINT16_MAX));
TERNARY(clamped_v_mad_i16, i16, clamped((i64)a *b + c, INT16_MIN, INT16_MAX));
TERNARY(v_mad_u32_u24, u32, product_u24(a, b) + c);
TERNARY(v_mad_i32_i24, u32, product_i24(a, b) + c);
VECTOR(v_mad_u32_u16, u32, u16, u16, u32, ((u32)a * b) + c);
VECTOR(v_mad_i32_i16, u32, i16, i16, u32, (u32)(a *b) + c);
CARRYING(v_mad_u64_u32, u64, u32, u32, u64, ((u64)a * b) + c, ((u64)a * b) + c < c);
/* The second result is bit 64 of the exact sum, which is its sign. */
CARRYING(v_mad_i64_i32, u64, i32, i32, i64, (u64)((i64)a *b) + (u64)c, c < -((i64)a * b));

/* Least, greatest and median */

#define EXTREMES(T)                                                                                \
  BINARY(v_min_##T, T, MIN(a, b));                                                                 \
  BINARY(v_max_##T, T, MAX(a, b));                                                                 \
  TERNARY(v_min3_##T, T, MIN(MIN(a, b), c));                                                       \
  TERNARY(v_max3_##T, T, MAX(MAX(a, b), c));                                                       \
  TERNARY(v_med3_##T, T, MAX(MIN(a, b), MIN(MAX(a, b), c)))
EXTREMES(u16);
EXTREMES(i16);
EXTREMES(u32);
EXTREMES(i32);
TERNARY(v_minmax_u32, u32, MAX(MIN(a, b), c));
TERNARY(v_minmax_i32, i32, MAX(MIN(a, b), c));
TERNARY(v_maxmin_u32, u32, MIN(MAX(a, b), c));
TERNARY(v_maxmin_i32, i32, MIN(MAX(a, b), c));

/* Logic and shifts. A name with "rev" takes the distance first. */

UNARY(v_not_b16, u16, ~a);
BINARY(v_and_b16, u16, (a & b));
BINARY(v_or_b16, u16, a | b);
BINARY(v_xor_b16, u16, a ^ b);
UNARY(v_not_b32, u32, ~a);
BINARY(v_and_b32, u32, (a & b));
BINARY(v_or_b32, u32, a | b);
BINARY(v_xor_b32, u32, a ^ b);
BINARY(v_xnor_b32, u32, ~(a ^ b));
TERNARY(v_or3_b32, u32, a | b | c);
TERNARY(v_xor3_b32, u32, a ^ b ^ c);
TERNARY(v_and_or_b32, u32, (a & b) | c);
TERNARY(v_lshl_or_b32, u32, a << (b & 31) | c);

BINARY(v_lshlrev_b16, u16, b << (a & 15));
BINARY(v_lshrrev_b16, u16, b >> (a & 15));
BINARY(v_ashrrev_i16, i16, b >> (a & 15));
BINARY(v_lshlrev_b32, u32, b << (a & 31));
BINARY(v_lshrrev_b32, u32, b >> (a & 31));
BINARY(v_ashrrev_i32, i32, b >> (a & 31));
VECTOR(v_lshlrev_b64, u64, u32, u64, none, b << (a & 63));
VECTOR(v_lshrrev_b64, u64, u32, u64, none, b >> (a & 63));
VECTOR(v_ashrrev_i64, i64, u32, i64, none, b >> (a & 63));
TERNARY(v_alignbit_b32, u32, ((u64)a << 32 | b) >> (c & 31));
TERNARY(v_alignbyte_b32, u32, ((u64)a << 32 | b) >> 8 * (c & 3));

/* Fields and counts of bits */

TERNARY(v_bfe_u32, u32, a >> (b & 31) & ((1u << (c & 31)) - 1));
VECTOR(v_bfe_i32, i32, i32, u32, u32, signed_field(a, b & 31, c & 31));
TERNARY(v_bfi_b32, u32, (a & b) | (~a & c));
BINARY(v_bfm_b32, u32, ((1u << (a & 31)) - 1) << (b & 31));
UNARY(v_bfrev_b32, u32, reversed(a) >> 32);
UNARY(v_ffbh_u32, u32, a ? __builtin_clz(a) : -1);
UNARY(v_ffbl_b32, u32, a ? __builtin_ctz(a) : -1);
UNARY(v_ffbh_i32, i32, a && ~a ? __builtin_clrsb(a) + 1 : -1);
BINARY(v_bcnt_u32_b32, u32, (u32)__builtin_popcount(a) + b);
BINARY(v_mbcnt_lo_u32_b32, u32, (u32)__builtin_popcountll(field(a, 0, lane)) + b);
BINARY(v_mbcnt_hi_u32_b32, u32, (u32)__builtin_popcountll(field((u64)a << 32, 0, lane)) + b);

/* Bytes and halves within a word */

/* Each selector picks a byte, or the sign of a half, or gives 0x00 or 0xff. */
static inline u32 permuted_bytes(u64 bytes, u32 selectors) {
  u32 result = 0;
  for (u32 shift = 0; shift < 32; shift += 8) {
    u32 which = selectors >> shift & 0xff;
    u64 byte = which < 8     ? bytes >> 8 * which
               : which < 12  ? -(bytes >> (16 * (which - 8) + 15) & 1)
               : which == 12 ? 0
                             : 0xff;
    result |= (u32)(byte & 0xff) << shift;
  }
  return result;
}

/* The sum of the absolute differences of the fields. A masked one leaves out those where b is 0. */
static inline u32 distance(u32 a, u32 b, u32 bits, bool is_masked) {
  u64 sum = 0;
  for (u32 shift = 0; shift < 32; shift += bits) {
    u64 x = field(a, shift, bits), y = field(b, shift, bits);
    if (y || !is_masked) sum += MAX(x, y) - MIN(x, y);
  }
  return (u32)sum;
}

static inline u32 byte_averages(u32 a, u32 b, u32 round_up) {
  u32 result = 0;
  for (u32 shift = 0; shift < 32; shift += 8)
    result |= (u32)(field(a, shift, 8) + field(b, shift, 8) + field(round_up, shift, 1)) / 2
              << shift;
  return result;
}

TERNARY(v_perm_b32, u32, permuted_bytes((u64)a << 32 | b, c));
TERNARY(v_lerp_u8, u32, byte_averages(a, b, c));
TERNARY(v_sad_u8, u32, distance(a, b, 8, false) + c);
TERNARY(v_msad_u8, u32, distance(a, b, 8, true) + c);
TERNARY(v_sad_hi_u8, u32, (distance(a, b, 8, false) << 16) + c);
TERNARY(v_sad_u16, u32, distance(a, b, 16, false) + c);
TERNARY(v_sad_u32, u32, distance(a, b, 32, false) + c);
