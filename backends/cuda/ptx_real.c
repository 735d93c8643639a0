/* Only zero and numbers of moderate size are folded. No result can then overflow or be subnormal,
 * so neither .ftz nor the application's floating-point modes matter, but for its rounding. */
#include "backends/cuda/ptx_real.h"

#include <stdio.h>

static uint32_t real_bits(ptx_span type) {
  return ptx_is(type, ".f32") ? 32 : ptx_is(type, ".f64") ? 64 : 0;
}

bool ptx_real_literal(ptx_span word, ptx_span type, uint64_t *bits) {
  uint32_t width = real_bits(type);
  if (!width || !ptx_starts_with(word, width == 32 ? "0f" : "0d") ||
      ptx_length(word) != 2 + width / 4)
    return false;
  char hexadecimal[sizeof "0x0123456789abcdef"];
  snprintf(hexadecimal, sizeof hexadecimal, "0x%.*s", (int)width / 4, word.begin + 2);
  return ptx_number(ptx_span_of(hexadecimal), bits);
}

static bool read_real(uint64_t bits, uint32_t width, double *value) {
  enum { MOST_EXPONENT = 50 };
  int exponent = width == 32 ? (int)(bits >> 23 & 0xff) - 127 : (int)(bits >> 52 & 0x7ff) - 1023;
  bool is_moderate = exponent >= -MOST_EXPONENT && exponent <= MOST_EXPONENT;
  if (!width || (!is_moderate && bits << (65 - width))) return false;
  float narrow;
  memcpy(&narrow, &(uint32_t){(uint32_t)bits}, sizeof narrow);
  if (width == 32) *value = narrow;
  else memcpy(value, &bits, sizeof *value);
  return true;
}

/* A double has enough digits that rounding one operation's result twice changes nothing. */
static uint64_t bits_of(double value, uint32_t width) {
  uint64_t bits = 0;
  if (width == 32) memcpy(&bits, &(float){(float)value}, sizeof(float));
  else memcpy(&bits, &value, sizeof value);
  return bits;
}

static bool rounds_to_nearest(void) {
  volatile double one = 1, nudge = 0x1.8p-53;
  return one + nudge > one && -one - nudge < -one;
}

/* The opcode's last part, which is taken off. */
static ptx_span take_part(ptx_span *opcode) {
  ptx_span part = ptx_type_of(*opcode);
  opcode->end = part.begin;
  return part;
}

static bool convert(ptx_span from, uint64_t bits, double *value) {
  ptx_type type = ptx_integer_type(from);
  if (!type.bits) return read_real(bits, real_bits(from), value);
  ptx_integer number = ptx_wrap(ptx_exactly(bits), type).low;
  *value = (double)(int64_t)number;
  return number >= INT32_MIN && number <= UINT32_MAX;
}

static bool calculate(ptx_span name, const double in[2], size_t count, double *result) {
  double a = in[0], b = in[1];
  bool is_unary = ptx_is(name, "neg") || ptx_is(name, "rcp.rn");
  if (count != (is_unary ? 1 : 2)) return false;
  if (ptx_is(name, "neg")) *result = -a;
  else if (ptx_is(name, "rcp.rn") && a != 0) *result = 1 / a;
  else if (ptx_is(name, "add") || ptx_is(name, "add.rn")) *result = a + b;
  else if (ptx_is(name, "sub") || ptx_is(name, "sub.rn")) *result = a - b;
  else if (ptx_is(name, "mul") || ptx_is(name, "mul.rn")) *result = a * b;
  else if (ptx_is(name, "div.rn") && b != 0) *result = a / b;
  else return false;
  return true;
}

bool ptx_compute_real(ptx_span opcode, const uint64_t *in, size_t count, uint64_t *result) {
  bool converts = ptx_starts_with(opcode, "cvt.");
  ptx_span from = take_part(&opcode);
  uint32_t width = real_bits(converts ? take_part(&opcode) : from);
  if (ptx_is(ptx_type_of(opcode), ".ftz")) take_part(&opcode);
  if (!width || !count || count > 2 || !rounds_to_nearest()) return false;
  double values[2] = {0}, value;
  for (size_t i = 0; i < count; i++)
    if (!convert(from, in[i], &values[i])) return false;
  if (count == 1 && (ptx_is(opcode, "mov") || ptx_is(opcode, "cvt") || ptx_is(opcode, "cvt.rn")))
    value = values[0];
  else if (!calculate(opcode, values, count, &value)) return false;
  *result = bits_of(value, width);
  return true;
}
