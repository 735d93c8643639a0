/* The types of operands, and how their values lie in registers. */
#ifndef GPX_T_HIP_MACHINE_NUMBERS_H
#define GPX_T_HIP_MACHINE_NUMBERS_H

#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

/* A vector register is a row of this many words, of which a 32-wide wave uses the first half. A
 * 64-bit value has its upper word in the next row. */
enum { MAX_LANES = 64 };

/* The rows of the table name their types as AMD's mnemonics do. */
typedef uint8_t u8;
typedef int8_t i8;
typedef uint16_t u16;
typedef int16_t i16;
typedef uint32_t u32;
typedef int32_t i32;
typedef uint64_t u64;
typedef int64_t i64;
typedef double f16; /* computed in double precision, and rounded when it is stored */
typedef float f32;
typedef double f64;
typedef uint16_t b16;  /* the bits of an f16 */
typedef uint32_t bit;  /* this lane's bit of a mask that is in scalar registers */
typedef uint32_t none; /* an operand that the instruction does not have */

typedef enum value_type {
  TYPE_none,
  TYPE_bit,
  TYPE_u16,
  TYPE_i16,
  TYPE_b16,
  TYPE_f16,
  TYPE_u32,
  TYPE_i32,
  TYPE_f32,
  TYPE_u64,
  TYPE_i64,
  TYPE_f64,
} value_type;

static inline unsigned type_bits(value_type type) {
  return type >= TYPE_u64 ? 64 : type >= TYPE_u16 && type <= TYPE_f16 ? 16 : 32;
}

static inline bool type_is_float(value_type type) {
  return type == TYPE_f16 || type == TYPE_f32 || type == TYPE_f64;
}

#define REINTERPRET(name, To, From)                                                                \
  static inline To name(From from) {                                                               \
    To to;                                                                                         \
    memcpy(&to, &from, sizeof to);                                                                 \
    return to;                                                                                     \
  }
REINTERPRET(f32_value, f32, u32)
REINTERPRET(f64_value, f64, u64)
REINTERPRET(f32_bits, u32, f32)
REINTERPRET(f64_bits, u64, f64)

/* These two read the low 16 bits. */
static inline f32 bf16_value(u32 bits) { return f32_value(bits << 16); }

static inline f32 f16_value(u32 bits) {
  u32 moved = (bits & 0x7fff) << 13;
  u32 size = (bits & 0x7c00) == 0x7c00 ? moved | 0x7f800000 : f32_bits(f32_value(moved) * 0x1p112f);
  return f32_value(size | (bits & 0x8000) << 16);
}

/* Rounds in the host's current direction, by adding a number whose last place is the result's. */
static inline u32 f16_bits(double x) {
  double power = f64_value(f64_bits(x) & UINT64_C(0x7ff) << 52);
  double big = copysign(0x1p42 * (power < 0x1p-14 ? 0x1p-14 : power > 0x1p16 ? 0x1p16 : power), x);
  double rounded = (x + big) - big;
  u32 top = (u32)(f64_bits(x) >> 32);
  u32 size = fabs(rounded) <= 65504 ? f32_bits((f32)(fabs(rounded) * 0x1p-112)) >> 13
             : x != x               ? 0x7e00 | (top >> 10 & 0x3ff)
             : fabsf((f32)rounded * 0x1p112f) == INFINITY ? 0x7c00
                                                          : 0x7bff;
  return size | (top >> 16 & 0x8000);
}

/* Rounds to nearest. */
static inline u32 bf16_bits(f32 x) {
  u32 bits = f32_bits(x);
  return x != x ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

/* Zero in place of a subnormal number. */
static inline f32 flushed(f32 x) { return fabsf(x) < 0x1p-126f ? copysignf(0, x) : x; }

/* The lesser and the greater of two floats. A NaN loses to a number, and -0 is less than 0. */
static inline double lesser(double a, double b) {
  return a < b    ? a
         : b < a  ? b
         : a == b ? f64_value(f64_bits(a) | f64_bits(b))
         : a == a ? a
         : b == b ? b
                  : a + b;
}

static inline double greater(double a, double b) {
  return a > b    ? a
         : b > a  ? b
         : a == b ? f64_value(f64_bits(a) & f64_bits(b))
         : a == a ? a
         : b == b ? b
                  : a + b;
}

static inline i64 clamped(i64 x, i64 least, i64 most) {
  return x < least ? least : x > most ? most : x;
}

/* `count` bits of `x` from bit `first` on, without and with their sign. */
static inline u64 field(u64 x, unsigned first, unsigned count) {
  return count >= 64 ? x >> first : x >> first & ((UINT64_C(1) << count) - 1);
}

static inline i64 signed_field(i64 x, unsigned first, unsigned count) {
  if (count >= 64) return x >> first;
  return count ? (i64)((u64)(x >> first) << (64 - count)) >> (64 - count) : 0;
}

static inline u64 reversed(u64 x) {
  x = (x & 0x5555555555555555) << 1 | (x >> 1 & 0x5555555555555555);
  x = (x & 0x3333333333333333) << 2 | (x >> 2 & 0x3333333333333333);
  return __builtin_bswap64((x & 0x0f0f0f0f0f0f0f0f) << 4 | (x >> 4 & 0x0f0f0f0f0f0f0f0f));
}

/* get_TYPE() and put_TYPE() read and write the value of the lane whose first word is at `at`. */
#define ONE_WORD(Type, from_word, to_word)                                                         \
  static inline Type get_##Type(const u32 *at) { return from_word(*at); }                          \
  static inline void put_##Type(u32 *at, Type value) { *at = to_word(value); }
#define TWO_WORDS(Type, from_words, to_words)                                                      \
  static inline Type get_##Type(const u32 *at) {                                                   \
    return from_words(at[0] | (u64)at[MAX_LANES] << 32);                                           \
  }                                                                                                \
  static inline void put_##Type(u32 *at, Type value) {                                             \
    at[0] = (u32)to_words(value);                                                                  \
    at[MAX_LANES] = (u32)(to_words(value) >> 32);                                                  \
  }
ONE_WORD(none, (none), (u32))
ONE_WORD(bit, (bit), (u32))
ONE_WORD(u16, (u16), (u16))
ONE_WORD(i16, (i16), (u16))
ONE_WORD(b16, (b16), (u16))
ONE_WORD(f16, f16_value, f16_bits)
ONE_WORD(u32, (u32), (u32))
ONE_WORD(i32, (i32), (u32))
ONE_WORD(f32, f32_value, f32_bits)
TWO_WORDS(u64, (u64), (u64))
TWO_WORDS(i64, (i64), (u64))
TWO_WORDS(f64, f64_value, f64_bits)

#endif
