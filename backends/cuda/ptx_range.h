/* Integer arithmetic on ranges of values, with PTX's types and its wrapping. */
#ifndef GPX_BACKENDS_CUDA_PTX_RANGE_H
#define GPX_BACKENDS_CUDA_PTX_RANGE_H

#include "backends/cuda/ptx_syntax.h"

__extension__ typedef __int128 ptx_integer; /* holds a value of any type */

/* Every value from `low` to `high`. */
typedef struct ptx_range {
  ptx_integer low, high;
} ptx_range;

/* An integer type. A predicate is an unsigned one of one bit. */
typedef struct ptx_type {
  uint32_t bits; /* 0 for any other type */
  bool is_signed;
} ptx_type;

/* `name` is such as ".s32". */
ptx_type ptx_integer_type(ptx_span name);

static inline ptx_range ptx_exactly(ptx_integer value) { return (ptx_range){value, value}; }
static inline bool ptx_is_exact(ptx_range range) { return range.low == range.high; }

static inline ptx_range ptx_either(ptx_range a, ptx_range b) {
  return (ptx_range){GPXI_MIN(a.low, b.low), GPXI_MAX(a.high, b.high)};
}

/* What the values become when their low bits are taken as `type`. */
ptx_range ptx_wrap(ptx_range range, ptx_type type);

/* The results of the instruction `name`, such as "mad.lo", before they are wrapped to its type.
 * `in` has its operands as any type has them. False if nothing is known. */
bool ptx_compute(ptx_span name, ptx_type type, const ptx_range in[3], ptx_range *result);

/* The same for a comparison such as ".lt", whose results are 0 and 1. */
bool ptx_compare(ptx_span relation, ptx_type type, const ptx_range in[2], ptx_range *result);

#endif
