/* The custom calls that JAX's qr, eigh and svd are made of. The verifier knows nothing of them, so
 * their types are checked here. */
#include <string.h>

#include "frontends/tensor/emit/emit.h"
#include "frontends/tensor/linalg/eigh.h"
#include "frontends/tensor/linalg/householder.h"
#include "frontends/tensor/linalg/linalg.h"

/* Each column costs some launches, and an entry has a limited number. */
enum { MAX_COLUMNS = 1 << 16 };

static bool is_like(const ir_value *value, const ir_value *other) {
  return value->type.element == other->type.element &&
         ir_lists_equal(value->type.shape, other->type.shape);
}

/* The length of a value that has a vector of `element` for each of the matrices, or else -1. */
static int64_t vector_length(const ir_value *value, const ir_value *matrix, gpx_type element) {
  size_t axes = ir_rank(matrix) - 2;
  bool fits = value->type.element == element && ir_rank(value) == axes + 1 &&
              ir_lists_equal((ir_list){value->type.shape.items, axes},
                             (ir_list){matrix->type.shape.items, axes});
  return fits ? ir_extent(value, axes) : -1;
}

static array working_scratch(steps *s, const ir_value *value) {
  return steps_scratch(s, linalg_working_type(value->type.element), ir_element_count(value->type));
}

static array working_copy(steps *s, const ir_value *value) {
  array copy = working_scratch(s, value);
  linalg_resize(s, copy, emit_dense(s, value), 1);
  return copy;
}

static void store(steps *s, const ir_value *result, array from) {
  linalg_resize(s, steps_array(s, result), from, 1);
}

/* These get the shape of the first operand, and return false if the other types do not suit it. */

static bool lower_qr(steps *s, const ir_op *op, stack a) {
  int64_t count = GPXI_MIN(a.rows, a.columns);
  if (vector_length(op->results[1], op->operands[0], op->operands[0]->type.element) != count)
    return false;
  if (a.batch * count == 0) return true;
  a.memory = working_copy(s, op->operands[0]);
  reflectors h = {a, working_scratch(s, op->results[1]), .count = count};
  householder_qr(s, h);
  store(s, op->results[0], a.memory);
  store(s, op->results[1], h.taus);
  return true;
}

static bool lower_product(steps *s, const ir_op *op, stack a) {
  int64_t count = vector_length(op->operands[1], op->operands[0], op->operands[0]->type.element);
  if (count < 0 || count > a.columns || a.columns > a.rows) return false;
  if (a.batch * a.columns == 0) return true;
  stack q = a;
  q.memory = working_scratch(s, op->results[0]);
  a.memory = working_copy(s, op->operands[0]);
  householder_product(s, (reflectors){a, working_copy(s, op->operands[1]), .count = count}, q);
  store(s, op->results[0], q.memory);
  return true;
}

/* The configuration starts with whether the lower triangle is given. The rest is for another
 * method. */
static bool lower_eigh(steps *s, const ir_op *op, stack a) {
  gpx_type real = gpxi_type_real_part(op->operands[0]->type.element);
  bool lower = gpxi_starts_with(op->as.call.config, "1,");
  if (a.rows != a.columns || vector_length(op->results[1], op->operands[0], real) != a.rows ||
      !(lower || gpxi_starts_with(op->as.call.config, "0,")))
    return false;
  if (a.batch * a.rows == 0) return true;
  array values = working_scratch(s, op->results[1]);
  a.memory = working_scratch(s, op->results[0]);
  linalg_eigh(s, a, values, emit_dense(s, op->operands[0]), lower);
  store(s, op->results[0], a.memory);
  store(s, op->results[1], values);
  return true;
}

typedef struct call {
  const char *name;
  size_t operand_count, result_count;
  bool (*lower)(steps *s, const ir_op *op, stack a);
} call;

static const call calls[] = {
    {"Qr", 1, 2, lower_qr},
    {"ProductOfElementaryHouseholderReflectors", 2, 1, lower_product},
    {"Eigh", 1, 2, lower_eigh},
};

/* Each takes matrices first, and gives the like first. */
static bool takes_matrices(const call *known, const ir_op *op) {
  if (op->operand_count != known->operand_count || op->result_count != known->result_count)
    return false;
  const ir_value *a = op->operands[0];
  return ir_rank(a) >= 2 && is_like(op->results[0], a) &&
         (gpxi_type_is_real(a->type.element) || gpxi_type_is_complex(a->type.element));
}

static gpx_status lower_call(steps *s, const call *known, const ir_op *op) {
  if (takes_matrices(known, op)) {
    stack a = stack_shape(op->operands[0]);
    if (GPXI_MIN(a.rows, a.columns) > MAX_COLUMNS)
      return ir_fail(op, GPX_ERROR_LIMIT, "both sides of the matrix are longer than %d",
                     MAX_COLUMNS);
    if (known->lower(s, op, a)) return GPX_OK;
  }
  return ir_fail(op, GPX_ERROR_INVALID_IMAGE, "its types or its configuration are not those of %s",
                 known->name);
}

bool linalg_lower_call(steps *s, const ir_op *op) {
  for (const call *known = calls; known < calls + GPXI_COUNT(calls); known++)
    if (strcmp(known->name, op->as.call.name) == 0) {
      steps_note(s, lower_call(s, known, op));
      return true;
    }
  return false;
}
