/* Integers that are not known until a run, in a form in which they can be compared: a constant plus
 * multiples of atoms, which are variables or whatever is not linear. Equal forms share one address,
 * so `n - (n - 2)` is the very same integer as `2`. */
#ifndef GPX_CORE_CODEGEN_INTEGER_H
#define GPX_CORE_CODEGEN_INTEGER_H

#include "core/base/map.h"
#include "core/base/pool.h"
#include "gpuplex/expr.h"

typedef struct gpxi_term {
  int64_t factor;
  const struct gpxi_integer *atom;
} gpxi_term;

typedef struct gpxi_integer {
  gpx_expr expr;     /* computes it */
  int64_t low, high; /* it lies between these on every run */
  size_t id;
  int64_t constant;
  const gpxi_term *terms; /* by id; an atom's only term is itself */
  size_t term_count;
} gpxi_integer;

/* Starts as {0}. Once memory has run out, every result is 0 and `failed` is set. */
typedef struct gpxi_algebra {
  gpxi_pool pool;
  gpxi_map known;
  bool failed;
} gpxi_algebra;

void gpxi_algebra_free(gpxi_algebra *algebra);

const gpxi_integer *gpxi_integer_constant(gpxi_algebra *algebra, int64_t value);
const gpxi_integer *gpxi_integer_variable(gpxi_algebra *algebra, uint32_t index, int64_t low,
                                          int64_t high);

/* What would overflow or divide by zero is left for the run to refuse. */
const gpxi_integer *gpxi_integer_combine(gpxi_algebra *algebra, gpx_expr_op op,
                                         const gpxi_integer *left, const gpxi_integer *right);
const gpxi_integer *gpxi_integer_product(gpxi_algebra *algebra, const gpxi_integer *const *factors,
                                         size_t count);

static inline bool gpxi_integer_is(const gpxi_integer *integer, int64_t value) {
  return integer->term_count == 0 && integer->constant == value;
}

#endif
