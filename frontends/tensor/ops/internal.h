/* What the files of this folder share. */
#ifndef GPX_TENSOR_OPS_INTERNAL_H
#define GPX_TENSOR_OPS_INTERNAL_H

#include "frontends/tensor/emit/emit.h"
#include "frontends/tensor/emit/kernel.h"
#include "frontends/tensor/ops/ops.h"

/* A list of axes or extents that is being built. It starts as {0}. */
typedef struct numbers {
  int64_t items[IR_MAX_RANK + 1];
  size_t count;
} numbers;

static inline void numbers_add(numbers *list, int64_t item) { list->items[list->count++] = item; }
static inline ir_list numbers_list(const numbers *list) {
  return (ir_list){list->items, list->count};
}

numbers ops_numbers(ir_list list);
numbers ops_other_axes(size_t rank, ir_list first, ir_list second);
numbers ops_extents(const ir_value *value, ir_list axes);
numbers ops_dense_strides(ir_list shape);
int64_t ops_product(ir_list list);

/* The position of an item, or the list's length if it has none such. */
size_t ops_find(ir_list list, int64_t item);

/* The permutation that moves one axis to the end, and the one that undoes a permutation. */
numbers ops_axis_last(size_t rank, int64_t axis);
numbers ops_inverse(ir_list permutation);

static inline int64_t ops_ceil_div(int64_t a, int64_t b) { return a / b + (a % b != 0); }

int64_t ops_gcd(int64_t a, int64_t b);

/* How many neighbours a CPU's thread should take together: a divisor of both numbers. */
int64_t ops_strip_length(int64_t a, int64_t b);

/* One element of a vector, as a scalar. */
ir_value *ops_scalar_at(ir_builder *b, ir_value *vector, int64_t position);

/* The types in which a dot or a convolution is computed. Its result is converted afterwards. */
typedef struct product_types {
  gpx_type operands, result;
} product_types;

product_types ops_product_types(const ir_op *op, ir_precision precision, int64_t depth);
bool ops_has_product_types(const ir_op *op, ir_precision precision, product_types types);
bool ops_gemm_takes(product_types types);
ir_value *ops_product_operand(ir_builder *b, ir_value *x, ir_precision precision, gpx_type type);

/* A value as elements of a stored one. */
typedef struct view {
  const ir_value *stored;
  int64_t offset;
  numbers strides;
} view;

bool ops_view_of(const ir_value *value, view *result);

/* Sorts the rows of some arrays together, stably. */
typedef struct sorting {
  int64_t rows, length;
  int64_t kept; /* how many of the first elements of each row the results have */
  size_t count;
  const array *inputs, *results;
  const ir_region *comparator; /* without one, the first array has integers, which will ascend */
} sorting;

void ops_sort(steps *s, const sorting *sort);

/* As fold_operation_of(), but a body may also subtract its second argument from its first. */
ir_opcode ops_operation_of(const ir_region *body);

/* The type in which to keep the total of a body that adds or subtracts floats, or GPX_TYPE_NONE for
 * any other. ops_term() gives what such a body adds for its second argument, in that type. */
gpx_type ops_sum_type(const ir_region *body);
const char *ops_term(kernel *k, const ir_region *body, const char *x);

/* Adds to the variable `total`, with an error that does not grow with the number of terms. The
 * variable `excess` starts as zero. */
void ops_add_compensated(kernel *k, const char *total, const char *excess, const char *term);

/* These are as ops_expand(), for one kind of operation. */
bool ops_expand_dot(ir_builder *b, const ir_op *op, ir_value **results);
bool ops_expand_convolution(ir_builder *b, const ir_op *op, const steps_target *target,
                            ir_value **results);
bool ops_expand_scatter(ir_builder *b, const ir_op *op, const steps_target *target,
                        ir_value **results);
bool ops_expand_select_and_scatter(ir_builder *b, const ir_op *op, ir_value **results);
bool ops_expand_sort(ir_builder *b, const ir_op *op, ir_value **results);
bool ops_expand_top_k(ir_builder *b, const ir_op *op, ir_value **results);
bool ops_expand_approximate_top_k(ir_builder *b, const ir_op *op, ir_value **results);
bool ops_expand_random_bits(ir_builder *b, const ir_op *op, ir_value **results);

#endif
