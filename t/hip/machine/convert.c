/* The vector unit's conversions. */
#include <stdio.h>

#include "t/hip/machine/vector.h"

#define CONVERT(mnemonic, To, From, value) VECTOR(mnemonic, To, From, none, none, value)

/* A float becomes an integer by truncating and saturating, and a NaN becomes 0. */
static inline double saturated(double x, double least, double most) {
  return x != x ? 0 : x < least ? least : x > most ? most : x;
}

CONVERT(v_cvt_f16_f32, f16, f32, a);
CONVERT(v_cvt_f32_f16, f32, f16, a);
CONVERT(v_cvt_f32_f64, f32, f64, a);
CONVERT(v_cvt_f64_f32, f64, f32, a);
CONVERT(v_cvt_f16_i16, f16, i16, a);
CONVERT(v_cvt_f16_u16, f16, u16, a);
CONVERT(v_cvt_f32_i32, f32, i32, a);
CONVERT(v_cvt_f32_u32, f32, u32, a);
CONVERT(v_cvt_f64_i32, f64, i32, a);
CONVERT(v_cvt_f64_u32, f64, u32, a);
CONVERT(v_cvt_i32_i16, i32, i16, a);
CONVERT(v_cvt_u32_u16, u32, u16, a);
CONVERT(v_cvt_f32_ubyte0, f32, u32, a & 0xff);
CONVERT(v_cvt_f32_ubyte1, f32, u32, a >> 8 & 0xff);
CONVERT(v_cvt_f32_ubyte2, f32, u32, a >> 16 & 0xff);
CONVERT(v_cvt_f32_ubyte3, f32, u32, a >> 24);
CONVERT(v_cvt_off_f32_i4, f32, u32, (f32)signed_field(a, 0, 4) / 16);
CONVERT(v_cvt_i16_f16, i16, f16, saturated(a, INT16_MIN, INT16_MAX));
CONVERT(v_cvt_u16_f16, u16, f16, saturated(a, 0, UINT16_MAX));
CONVERT(v_cvt_i32_f32, i32, f32, saturated(a, INT32_MIN, INT32_MAX));
CONVERT(v_cvt_u32_f32, u32, f32, saturated(a, 0, UINT32_MAX));
CONVERT(v_cvt_i32_f64, i32, f64, saturated(a, INT32_MIN, INT32_MAX));
CONVERT(v_cvt_u32_f64, u32, f64, saturated(a, 0, UINT32_MAX));
CONVERT(v_cvt_flr_i32_f32, i32, f32, saturated(floorf(a), INT32_MIN, INT32_MAX));
CONVERT(v_cvt_rpi_i32_f32, i32, f32, saturated(floor(a + 0.5), INT32_MIN, INT32_MAX));

/* Two results in one word */

static inline u32 halves(i64 low, i64 high) { return (u16)low | (u32)(u16)high << 16; }

static inline u32 f16_toward_zero(f32 x) {
  u32 nearest = f16_bits(x);
  return nearest - (fabsf(f16_value(nearest)) > fabsf(x));
}

static inline i64 signed_norm(double x) { return (i64)roundeven(saturated(x, -1, 1) * INT16_MAX); }
static inline i64 unsigned_norm(double x) {
  return (i64)roundeven(saturated(x, 0, 1) * UINT16_MAX);
}

#define PACK(mnemonic, From, low, high) VECTOR(mnemonic, u32, From, From, none, halves(low, high))
PACK(v_pack_b32_f16, b16, a, b);
PACK(v_cvt_pkrtz_f16_f32, f32, f16_toward_zero(a), f16_toward_zero(b));
PACK(v_cvt_pk_u16_u32, u32, clamped(a, 0, UINT16_MAX), clamped(b, 0, UINT16_MAX));
PACK(v_cvt_pk_i16_i32, i32, clamped(a, INT16_MIN, INT16_MAX), clamped(b, INT16_MIN, INT16_MAX));
PACK(v_cvt_pknorm_i16_f16, f16, signed_norm(a), signed_norm(b));
PACK(v_cvt_pknorm_i16_f32, f32, signed_norm(a), signed_norm(b));
PACK(v_cvt_pknorm_u16_f16, f16, unsigned_norm(a), unsigned_norm(b));
PACK(v_cvt_pknorm_u16_f32, f32, unsigned_norm(a), unsigned_norm(b));
CONVERT(v_sat_pk_u8_i16, u16, u32, clamped((i16)a, 0, 255) | clamped((i16)(a >> 16), 0, 255) << 8);

/* 8-bit floats. "fp8" has three bits after the point and "bf8" two. gfx12 has the formats of the
 * Open Compute Project. gfx942 has the FNUZ ones, whose only special value is a NaN in place of -0.
 */

typedef struct small_format {
  int fraction_bits, bias;
  u32 largest; /* the code of the largest finite number */
  bool is_fnuz;
} small_format;

static const small_format ocp_fp8 = {3, 7, 0x7e, false}, ocp_bf8 = {2, 15, 0x7b, false};
static const small_format fnuz_fp8 = {3, 8, 0x7f, true}, fnuz_bf8 = {2, 16, 0x7f, true};

static f32 small_value(const small_format *format, u32 code) {
  u32 size = code & 0x7f, one = 1u << format->fraction_bits;
  if (format->is_fnuz && (code & 0xff) == 0x80) return NAN;
  f32 value = size > format->largest ? (size == 0x7c ? INFINITY : NAN)
              : size < one           ? ldexpf((f32)size, 1 - format->bias - format->fraction_bits)
                                     : ldexpf((f32)(one + size % one),
                                              (int)(size / one) - format->bias - format->fraction_bits);
  return code & 0x80 ? -value : value;
}

/* Rounds to nearest. What is too large becomes infinite, or a NaN if the format has no infinity. */
static u32 small_bits(const small_format *format, f32 x) {
  u32 sign = signbit(x) ? 0x80 : 0, size = 0x7f;
  if (isfinite(x)) {
    int least = 1 - format->bias, power = fabsf(x) < ldexpf(1, least) ? least : ilogbf(x);
    size = ((u32)(power - least) << format->fraction_bits) +
           (u32)roundevenf(ldexpf(fabsf(x), format->fraction_bits - power));
  }
  if (format->is_fnuz)
    return !isfinite(x) || size > format->largest ? 0x80 : size ? sign | size : 0;
  return sign | (x != x ? 0x7f : GPXI_MIN(size, format->largest + 1));
}

#define SMALL_FLOATS(family, T)                                                                    \
  CONVERT(family##_v_cvt_f32_##T, f32, u32, small_value(&family##_##T, a));                        \
  CONVERT(family##_v_cvt_pk_f32_##T, u64, u32,                                                     \
          f32_bits(small_value(&family##_##T, a)) |                                                \
              (u64)f32_bits(small_value(&family##_##T, a >> 8)) << 32);                            \
  VECTOR(family##_v_cvt_pk_##T##_f32, u16, f32, f32, none,                                         \
         small_bits(&family##_##T, a) | small_bits(&family##_##T, b) << 8)
SMALL_FLOATS(ocp, fp8);
SMALL_FLOATS(ocp, bf8);
SMALL_FLOATS(fnuz, fp8);
SMALL_FLOATS(fnuz, bf8);

static bool decode_small_float(syntax *s, instruction *in) {
  char name[2 * MAX_NAME];
  snprintf(name, sizeof name, "%s_%s", s->processor == GFX12 ? "ocp" : "fnuz", s->name);
  in->operation = find_operation(name);
  if (!in->operation || !decode_vector(s, in)) return false;
  i64 byte = take_number(s, "byte_sel", 0);
  if (byte) in->sources[0].part = (register_part){(u8)(8 * byte), 8};
  if (in->result.type == TYPE_u16 && !in->result.part.bits) in->result.part = LOW_HALF;
  in->result.preserves = true;
  return true;
}

ROW(.name = "v_cvt_*fp8*", .decode = decode_small_float, .run = run_vector);
ROW(.name = "v_cvt_*bf8*", .decode = decode_small_float, .run = run_vector);
