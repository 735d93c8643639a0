#include "backends/cuda/ptx_range.h"

__extension__ typedef unsigned __int128 wide;

ptx_type ptx_integer_type(ptx_span name) {
  if (ptx_is(name, ".pred")) return (ptx_type){1, false};
  uint32_t size = ptx_type_size(name);
  if (!size || size > sizeof(uint64_t) || name.begin[1] == 'f' || name.begin[2] > '9')
    return (ptx_type){0};
  return (ptx_type){8 * size, name.begin[1] == 's'};
}

static ptx_range all_of(ptx_type type) {
  ptx_integer count = (ptx_integer)1 << type.bits, low = type.is_signed ? -count / 2 : 0;
  return (ptx_range){low, low + count - 1};
}

ptx_range ptx_wrap(ptx_range range, ptx_type type) {
  ptx_range all = all_of(type);
  wide mask = ((wide)1 << type.bits) - 1, length = (wide)range.high - (wide)range.low;
  ptx_integer low = all.low + (ptx_integer)(((wide)range.low - (wide)all.low) & mask);
  if (length > mask || low + (ptx_integer)length > all.high) return all;
  return (ptx_range){low, low + (ptx_integer)length};
}

static ptx_range add(ptx_range a, ptx_range b) {
  return (ptx_range){a.low + b.low, a.high + b.high};
}
static ptx_range negate(ptx_range a) { return (ptx_range){-a.high, -a.low}; }

/* One of the two must be of a signed type, or both of a narrow one, so that the products fit. */
static ptx_range multiply(ptx_range a, ptx_range b) {
  return ptx_either(ptx_either(ptx_exactly(a.low * b.low), ptx_exactly(a.low * b.high)),
                    ptx_either(ptx_exactly(a.high * b.low), ptx_exactly(a.high * b.high)));
}

static ptx_range shift_right(ptx_range a, ptx_integer count) {
  return (ptx_range){a.low >> count, a.high >> count};
}

/* Those whose low bits are the same whether their operands are signed or not. */
static bool compute_modular(ptx_span name, uint32_t bits, const ptx_range in[3],
                            ptx_range *result) {
  ptx_type type = {bits, true};
  ptx_range a = ptx_wrap(in[0], type), b = ptx_wrap(in[1], type);
  ptx_range count = ptx_wrap(in[1], (ptx_type){32, false});
  if (ptx_is(name, "mov")) *result = a;
  else if (ptx_is(name, "neg")) *result = negate(a);
  else if (ptx_is(name, "not")) *result = add(negate(a), ptx_exactly(-1));
  else if (ptx_is(name, "add")) *result = add(a, b);
  else if (ptx_is(name, "sub")) *result = add(a, negate(b));
  else if (ptx_is(name, "mul.lo")) *result = multiply(a, b);
  else if (ptx_is(name, "mad.lo")) *result = add(multiply(a, b), ptx_wrap(in[2], type));
  else if (ptx_is(name, "shl") && ptx_is_exact(count) && count.low < bits)
    *result = multiply(a, ptx_exactly((ptx_integer)1 << count.low));
  else return false;
  return true;
}

/* The least number of the form 2^N - 1 that is at least `value`. */
static ptx_integer fill_below(ptx_integer value) {
  return value ? (ptx_integer)(UINT64_MAX >> __builtin_clzll((uint64_t)value)) : 0;
}

static bool compute_bitwise(ptx_span name, uint32_t bits, const ptx_range in[3],
                            ptx_range *result) {
  ptx_range a = ptx_wrap(in[0], (ptx_type){bits, false}),
            b = ptx_wrap(in[1], (ptx_type){bits, false});
  bool are_exact = ptx_is_exact(a) && ptx_is_exact(b);
  ptx_integer most = fill_below(GPXI_MAX(a.high, b.high));
  if (ptx_is(name, "and")) {
    bool is_masked_off = (ptx_is_exact(b) && !(fill_below(a.high) & b.low));
    *result = are_exact || is_masked_off ? ptx_exactly(a.low & b.low)
                                         : (ptx_range){0, GPXI_MIN(a.high, b.high)};
  } else if (ptx_is(name, "or")) {
    *result = are_exact ? ptx_exactly(a.low | b.low) : (ptx_range){GPXI_MAX(a.low, b.low), most};
  } else if (ptx_is(name, "xor")) {
    *result = are_exact ? ptx_exactly(a.low ^ b.low) : (ptx_range){0, most};
  } else {
    return false;
  }
  return true;
}

static bool divide(bool wants_remainder, ptx_range a, ptx_range b, ptx_range *result) {
  if (!ptx_is_exact(b) || b.low <= 0) return false;
  ptx_range quotient = {a.low / b.low, a.high / b.low};
  if (!wants_remainder) *result = quotient;
  else if (ptx_is_exact(quotient)) *result = add(a, ptx_exactly(-quotient.low * b.low));
  else *result = (ptx_range){a.low < 0 ? 1 - b.low : 0, a.high > 0 ? b.low - 1 : 0};
  return true;
}

bool ptx_compute(ptx_span name, ptx_type type, const ptx_range in[3], ptx_range *result) {
  if (compute_modular(name, type.bits, in, result) || compute_bitwise(name, type.bits, in, result))
    return true;
  ptx_range a = ptx_wrap(in[0], type), b = ptx_wrap(in[1], type);
  ptx_range count = ptx_wrap(in[1], (ptx_type){32, false});
  bool is_narrow = type.bits <= 32;
  if (ptx_is(name, "min")) *result = (ptx_range){GPXI_MIN(a.low, b.low), GPXI_MIN(a.high, b.high)};
  else if (ptx_is(name, "max"))
    *result = (ptx_range){GPXI_MAX(a.low, b.low), GPXI_MAX(a.high, b.high)};
  else if (ptx_is(name, "abs") && (a.low >= 0 || a.high <= 0)) *result = a.low < 0 ? negate(a) : a;
  else if (ptx_is(name, "mul.wide") && is_narrow) *result = multiply(a, b);
  else if (ptx_is(name, "mul.hi") && is_narrow) *result = shift_right(multiply(a, b), type.bits);
  else if (ptx_is(name, "shr") && ptx_is_exact(count) && count.low < type.bits)
    *result = shift_right(a, count.low);
  else if (ptx_is(name, "div") || ptx_is(name, "rem"))
    return divide(*name.begin == 'r', a, b, result);
  else return false;
  return true;
}

bool ptx_compare(ptx_span relation, ptx_type type, const ptx_range in[2], ptx_range *result) {
  static const struct {
    const char *name;
    bool if_less, if_equal, if_greater;
  } relations[] = {{".eq", false, true, false}, {".ne", true, false, true},
                   {".lt", true, false, false}, {".le", true, true, false},
                   {".gt", false, false, true}, {".ge", false, true, true}};
  ptx_range a = ptx_wrap(in[0], type), b = ptx_wrap(in[1], type);
  for (size_t i = 0; i < GPXI_COUNT(relations); i++) {
    if (!ptx_is(relation, relations[i].name)) continue;
    bool may_be[2] = {false, false};
    may_be[relations[i].if_less] |= a.low < b.high;
    may_be[relations[i].if_equal] |= a.low <= b.high && b.low <= a.high;
    may_be[relations[i].if_greater] |= a.high > b.low;
    *result = (ptx_range){!may_be[false], may_be[true]};
    return true;
  }
  return false;
}
