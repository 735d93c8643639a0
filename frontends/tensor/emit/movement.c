/* Operations that move elements, as arithmetic on indices. No load is ever out of bounds: a start
 * that comes from data is clamped, and an operand that has only some elements is behind a test. */
#include <inttypes.h>

#include "frontends/tensor/emit/writer.h"

/* Each function gets the indices of the result's element. */
typedef const kernel_index *const *indices;

static const kernel_index *affine(kernel *k, int64_t constant, int64_t factor,
                                  const kernel_index *x) {
  return index_add(&k->algebra, kernel_index_constant(k, constant), factor, x);
}

/* The operations that take one element of their only operand. */
static const char *rearranged(kernel *k, const ir_op *op, indices at) {
  const ir_value *operand = op->operands[0];
  const kernel_index *from[IR_MAX_RANK];
  for (size_t axis = 0; axis < ir_rank(operand); axis++) {
    const int64_t extent = ir_extent(operand, axis);
    if (op->opcode == IR_TRANSPOSE) from[op->as.axes.items[axis]] = at[axis];
    else if (op->opcode == IR_BROADCAST_IN_DIM)
      from[axis] = extent == 1 ? kernel_index_constant(k, 0) : at[op->as.axes.items[axis]];
    else if (op->opcode == IR_SLICE)
      from[axis] =
          affine(k, op->as.slice.starts.items[axis], op->as.slice.strides.items[axis], at[axis]);
    else if (ir_list_has(op->as.axes, (int64_t)axis))
      from[axis] = affine(k, extent - 1, -1, at[axis]);
    else from[axis] = at[axis];
  }
  return kernel_element(k, operand, from);
}

/* The element of `inside` where the test holds, and elsewhere that of `outside`. */
static const char *either(kernel *k, guard test, const ir_value *inside, const kernel_index **from,
                          const ir_value *outside, indices at) {
  if (test.never) return kernel_element(k, outside, at);
  if (!test.text) return kernel_element(k, inside, from);
  const gpx_type type = inside->type.element;
  const char *result = kernel_variable(k, type, "%s", element_zero(k, type));
  guard_open(k, test, from, inside->type.shape);
  kernel_line(k, "%s = %s;", result, kernel_element(k, inside, from));
  kernel_otherwise(k);
  kernel_line(k, "%s = %s;", result, kernel_element(k, outside, at));
  kernel_close(k);
  return result;
}

static const char *padded(kernel *k, const ir_op *op, indices at) {
  const ir_value *operand = op->operands[0];
  const kernel_index *from[IR_MAX_RANK];
  guard test = {0};
  for (size_t axis = 0; axis < ir_rank(operand); axis++) {
    const int64_t extent = ir_extent(operand, axis);
    const int64_t step = extent > 1 ? op->as.pad.interior.items[axis] + 1 : 1;
    from[axis] = guard_padded(k, &test, at[axis], op->as.pad.low.items[axis], step, extent);
  }
  return either(k, test, operand, from, op->operands[1], NULL);
}

/* A binary search among `count` parts, of which the first begins at `start`. */
static const char *concatenated(kernel *k, const ir_op *op, indices at, ir_value *const *parts,
                                size_t count, int64_t start) {
  const size_t axis = (size_t)op->as.axis, half = count / 2;
  if (count == 1) {
    const kernel_index *from[IR_MAX_RANK];
    for (size_t i = 0; i < ir_rank(parts[0]); i++) from[i] = at[i];
    from[axis] = kernel_assume(k, affine(k, -start, 1, at[axis]), ir_extent(parts[0], axis));
    return kernel_element(k, parts[0], from);
  }
  int64_t middle = start;
  for (size_t i = 0; i < half; i++) middle += ir_extent(parts[i], axis);
  if (at[axis]->high < middle) return concatenated(k, op, at, parts, half, start);
  if (at[axis]->low >= middle) return concatenated(k, op, at, parts + half, count - half, middle);
  const gpx_type type = parts[0]->type.element;
  const char *result = kernel_variable(k, type, "%s", element_zero(k, type));
  const char *index = kernel_narrow_text(k, at[axis]);
  kernel_open(k, "if (%s < %s)", index, kernel_narrow_text(k, kernel_index_constant(k, middle)));
  kernel_line(k, "%s = %s;", result, concatenated(k, op, at, parts, half, start));
  kernel_otherwise(k);
  kernel_line(k, "%s = %s;", result, concatenated(k, op, at, parts + half, count - half, middle));
  kernel_close(k);
  return result;
}

/* An element of `starts`, moved so that a slice of `size` lies within `extent`. */
static const kernel_index *clamped(kernel *k, const ir_value *starts, indices at, int64_t extent,
                                   int64_t size) {
  const int64_t last = extent - GPXI_MAX(size, 1);
  if (last <= 0) return kernel_index_constant(k, 0);
  const char *start = kernel_element(k, starts, at);
  return kernel_index_of(k, kernel_format(k, "clamp_index(%s, %s)", start, kernel_size(k, last)),
                         last + 1);
}

static const char *dynamic_slice(kernel *k, const ir_op *op, indices at) {
  const ir_value *operand = op->operands[0];
  const kernel_index *from[IR_MAX_RANK];
  for (size_t axis = 0; axis < ir_rank(operand); axis++)
    from[axis] = kernel_index_add(k, at[axis],
                                  clamped(k, op->operands[1 + axis], NULL, ir_extent(operand, axis),
                                          ir_extent(op->results[0], axis)));
  return kernel_element(k, operand, from);
}

const kernel_index *element_update_start(kernel *k, const ir_op *op, size_t axis) {
  return clamped(k, op->operands[2 + axis], NULL, ir_extent(op->operands[0], axis),
                 ir_extent(op->operands[1], axis));
}

static const char *updated(kernel *k, const ir_op *op, indices at) {
  const ir_value *update = op->operands[1];
  const kernel_index *from[IR_MAX_RANK];
  guard test = {0};
  for (size_t axis = 0; axis < ir_rank(update); axis++) {
    from[axis] = index_add(&k->algebra, at[axis], -1, element_update_start(k, op, axis));
    guard_range(k, &test, from[axis], ir_extent(update, axis));
  }
  return either(k, test, update, from, op->operands[0], at);
}

static const char *gathered(kernel *k, const ir_op *op, indices at) {
  const ir_indexing *numbers = &op->as.indexing;
  const ir_value *operand = op->operands[0], *starts = op->operands[1];
  const kernel_index *from[IR_MAX_RANK], *in_starts[IR_MAX_RANK + 1];
  for (int64_t axis = 0, next = 0; axis < (int64_t)ir_rank(op->results[0]); axis++) {
    if (ir_list_has(numbers->window_axes, axis)) continue;
    next += next == numbers->index_vector_axis;
    in_starts[next++] = at[axis];
  }
  for (int64_t axis = 0, next = 0; axis < (int64_t)ir_rank(operand); axis++) {
    const bool is_dropped = ir_list_has(numbers->collapsed_axes, axis) ||
                            ir_list_has(numbers->operand_batch_axes, axis);
    from[axis] = is_dropped ? kernel_index_constant(k, 0) : at[numbers->window_axes.items[next++]];
  }
  for (size_t i = 0; i < numbers->operand_batch_axes.count; i++)
    from[numbers->operand_batch_axes.items[i]] = in_starts[numbers->index_batch_axes.items[i]];
  for (size_t i = 0; i < numbers->index_map.count; i++) {
    const size_t axis = (size_t)numbers->index_map.items[i];
    in_starts[numbers->index_vector_axis] = kernel_index_constant(k, (int64_t)i);
    from[axis] = kernel_index_add(
        k, from[axis],
        clamped(k, starts, in_starts, ir_extent(operand, axis), numbers->slice_sizes.items[axis]));
  }
  return kernel_element(k, operand, from);
}

/* A bitcast sees a complex number as two reals. */
static int64_t part_bits(gpx_type type) {
  return type == GPX_BOOL ? 1 : 8 * (int64_t)gpx_type_size(gpxi_type_real_part(type));
}

static const char *bits_of_part(kernel *k, const ir_value *value, const kernel_index *position) {
  if (!gpxi_type_is_complex(value->type.element))
    return kernel_format(k, "bits_of(%s)", kernel_element_at(k, value, position));
  const char *z = kernel_element_at(k, value, kernel_index_divide(k, position, 2));
  return kernel_format(k, "bits_of(%s ? %s.im : %s.re)",
                       kernel_narrow_text(k, kernel_index_remainder(k, position, 2)), z, z);
}

static const char *recast_part(kernel *k, const ir_op *op, const kernel_index *position) {
  const ir_value *operand = op->operands[0];
  const gpx_type type = gpxi_type_real_part(op->results[0]->type.element);
  const int64_t from = part_bits(operand->type.element), to = part_bits(type);
  const char *bits = "0";
  if (from > to) {
    const char *whole = bits_of_part(k, operand, kernel_index_divide(k, position, from / to));
    bits = kernel_format(k, "%s >> %s * %" PRId64, whole,
                         kernel_narrow_text(k, kernel_index_remainder(k, position, from / to)), to);
  }
  for (int64_t i = 0; i < to / from; i++)
    bits = kernel_format(k, "%s | (u64)%s << %" PRId64, bits,
                         bits_of_part(k, operand, affine(k, i, to / from, position)), i * from);
  return kernel_let(k, type, "from_bits<%s>(%s)", kernel_type(k, type), bits);
}

static const char *recast(kernel *k, const ir_op *op, place at) {
  const gpx_type from = op->operands[0]->type.element, type = op->results[0]->type.element;
  if (from == type) return element_fetch(k, op->operands[0], at);
  if (gpxi_type_is_complex(type)) {
    const char *real = recast_part(k, op, affine(k, 0, 2, at.position));
    return kernel_let(k, type, "op_complex(%s, %s)", real,
                      recast_part(k, op, affine(k, 1, 2, at.position)));
  }
  if (gpxi_type_is_complex(from) || part_bits(from) != part_bits(type))
    return recast_part(k, op, at.position);
  return kernel_let(k, type, "from_bits<%s>(bits_of(%s))", kernel_type(k, type),
                    element_fetch(k, op->operands[0], at));
}

const char *element_of_movement(kernel *k, const ir_op *op, place at) {
  const ir_type type = op->results[0]->type;
  if (op->opcode == IR_RESHAPE) return kernel_element_at(k, op->operands[0], at.position);
  if (op->opcode == IR_BITCAST_CONVERT) return recast(k, op, at);
  const kernel_index *unravelled[IR_MAX_RANK];
  if (!at.indices) {
    kernel_unravel(k, at.position, type.shape, unravelled);
    at.indices = unravelled;
  }
  switch (op->opcode) {
  case IR_CONCATENATE: return concatenated(k, op, at.indices, op->operands, op->operand_count, 0);
  case IR_DYNAMIC_SLICE: return dynamic_slice(k, op, at.indices);
  case IR_DYNAMIC_UPDATE_SLICE: return updated(k, op, at.indices);
  case IR_GATHER: return gathered(k, op, at.indices);
  case IR_PAD: return padded(k, op, at.indices);
  case IR_IOTA:
    return kernel_let(k, type.element, "to<%s>(%s)", kernel_type(k, type.element),
                      kernel_narrow_text(k, at.indices[op->as.axis]));
  default: return rearranged(k, op, at.indices);
  }
}
