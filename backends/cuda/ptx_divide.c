/* Granlund and Montgomery's method, which is exact for every dividend. */
#include "backends/cuda/ptx_divide.h"

#include <inttypes.h>

__extension__ typedef unsigned __int128 wide;

static uint32_t ceil_log2(uint64_t value) {
  return value > 1 ? 64 - (uint32_t)__builtin_clzll(value - 1) : 0;
}

static uint64_t low_bits(wide value, uint32_t width) {
  return (uint64_t)value & UINT64_MAX >> (64 - width);
}

static bool is_power_of_two(uint64_t value) { return value < 2 || !(value & (value - 1)); }

/* These put %gpx_n over `divisor` into %gpx_q. */
static void write_unsigned(gpxi_buffer *out, uint32_t width, uint64_t divisor) {
  uint32_t log = ceil_log2(divisor);
  if (is_power_of_two(divisor)) {
    gpxi_buffer_printf(out, "shr.u%u %%gpx_q, %%gpx_n, %u;\n", width, log);
    return;
  }
  wide factor = ((((wide)1 << log) - divisor) << width) / divisor + 1;
  gpxi_buffer_printf(out, "mul.hi.u%u %%gpx_t, %%gpx_n, 0x%" PRIx64 ";\n", width,
                     low_bits(factor, width));
  gpxi_buffer_printf(out, "sub.u%u %%gpx_q, %%gpx_n, %%gpx_t;\n", width);
  gpxi_buffer_printf(out, "shr.u%u %%gpx_q, %%gpx_q, 1;\n", width);
  gpxi_buffer_printf(out, "add.u%u %%gpx_q, %%gpx_q, %%gpx_t;\n", width);
  gpxi_buffer_printf(out, "shr.u%u %%gpx_q, %%gpx_q, %u;\n", width, log - 1);
}

/* Which also serves unsigned dividends that have their top bit clear. */
static wide signed_factor(uint32_t width, uint64_t divisor) {
  return ((wide)1 << (width + ceil_log2(divisor) - 1)) / divisor + 1;
}

static void write_small(gpxi_buffer *out, uint32_t width, uint64_t divisor) {
  if (is_power_of_two(divisor)) {
    write_unsigned(out, width, divisor);
    return;
  }
  gpxi_buffer_printf(out, "mul.hi.u%u %%gpx_q, %%gpx_n, 0x%" PRIx64 ";\n", width,
                     low_bits(signed_factor(width, divisor), width));
  gpxi_buffer_printf(out, "shr.u%u %%gpx_q, %%gpx_q, %u;\n", width, ceil_log2(divisor) - 1);
}

static void write_signed(gpxi_buffer *out, uint32_t width, uint64_t divisor) {
  uint32_t log = ceil_log2(divisor);
  gpxi_buffer_printf(out, "shr.s%u %%gpx_t, %%gpx_n, %u;\n", width, width - 1);
  if (is_power_of_two(divisor)) {
    gpxi_buffer_printf(out, "and.b%u %%gpx_t, %%gpx_t, 0x%" PRIx64 ";\n", width, divisor - 1);
    gpxi_buffer_printf(out, "add.s%u %%gpx_q, %%gpx_n, %%gpx_t;\n", width);
    gpxi_buffer_printf(out, "shr.s%u %%gpx_q, %%gpx_q, %u;\n", width, log);
    return;
  }
  gpxi_buffer_printf(out, "mad.hi.s%u %%gpx_q, %%gpx_n, 0x%" PRIx64 ", %%gpx_n;\n", width,
                     low_bits(signed_factor(width, divisor), width));
  gpxi_buffer_printf(out, "shr.s%u %%gpx_q, %%gpx_q, %u;\n", width, log - 1);
  gpxi_buffer_printf(out, "sub.s%u %%gpx_q, %%gpx_q, %%gpx_t;\n", width);
}

static void write_quotient(gpxi_buffer *out, ptx_type type, ptx_range dividend, uint64_t divisor) {
  ptx_range quotient = {dividend.low / divisor, dividend.high / divisor};
  if (ptx_is_exact(quotient))
    gpxi_buffer_printf(out, "mov.b%u %%gpx_q, 0x%" PRIx64 ";\n", type.bits,
                       low_bits((wide)quotient.low, type.bits));
  else if (dividend.low >= 0 && !(dividend.high >> (type.bits - 1)))
    write_small(out, type.bits, divisor);
  else (type.is_signed ? write_signed : write_unsigned)(out, type.bits, divisor);
}

bool ptx_write_division(const ptx_values *values, const ptx_statement *statement,
                        gpxi_buffer *out) {
  ptx_span last = ptx_type_of(statement->opcode), name = {statement->opcode.begin, last.begin};
  ptx_span operands[PTX_MAX_OPERANDS];
  ptx_type type = ptx_integer_type(last);
  uint32_t width = type.bits;
  if (!(ptx_is(name, "div") || ptx_is(name, "rem")) || !ptx_is_empty(statement->guard) ||
      (width != 32 && width != 64) || ptx_split_operands(statement->operands, operands) != 3)
    return false;
  ptx_range divisors = ptx_range_of(values, operands[2], type);
  if (!ptx_is_exact(divisors) || divisors.low <= 0) return false;
  uint64_t divisor = (uint64_t)divisors.low;

  gpxi_buffer_printf(out, "{\n.reg .b%u %%gpx_n, %%gpx_q, %%gpx_t;\nmov.b%u %%gpx_n, %.*s;\n",
                     width, width, PTX_SPAN_ARGS(operands[1]));
  write_quotient(out, type, ptx_range_of(values, operands[1], type), divisor);
  if (ptx_is(name, "rem"))
    gpxi_buffer_printf(out, "mad.lo.s%u %%gpx_q, %%gpx_q, 0x%" PRIx64 ", %%gpx_n;\n", width,
                       low_bits(-divisor, width));
  gpxi_buffer_printf(out, "mov.b%u %.*s, %%gpx_q;\n}\n", width, PTX_SPAN_ARGS(operands[0]));
  return true;
}
