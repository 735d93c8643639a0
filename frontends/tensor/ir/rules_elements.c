/* The rules of the operations that compute or move single elements. */
#include "frontends/tensor/ir/rules.h"

static gpx_type elementwise_result(const ir_op *op) {
  gpx_type element = op->operands[op->operand_count - 1]->type.element;
  switch (op->opcode) {
  case IR_ABS:
  case IR_IMAG:
  case IR_REAL: return gpxi_type_real_part(element);
  case IR_COMPARE:
  case IR_IS_FINITE: return GPX_BOOL;
  case IR_COMPLEX:
    return element == GPX_F32 ? GPX_COMPLEX_F32 : element == GPX_F64 ? GPX_COMPLEX_F64 : 0;
  case IR_CONVERT: return op->results[0]->type.element;
  default: return element;
  }
}

const char *rule_elementwise(const ir_op *op) {
  const ir_value *result = op->results[0], *last = op->operands[op->operand_count - 1];
  for (size_t i = 0; i < op->operand_count; i++) {
    DEMAND(same_shape(op->operands[i], result), "the shapes differ");
    DEMAND(same_element(op->operands[i], last) || (op->opcode == IR_SELECT && !i), WRONG_ELEMENT);
  }
  DEMAND(result->type.element == elementwise_result(op), WRONG_ELEMENT);
  if (op->opcode == IR_FMA) DEMAND(!gpxi_type_is_half(last->type.element), WRONG_ELEMENT);
  if (op->opcode == IR_COMPARE)
    DEMAND((unsigned)op->as.compare.direction <= IR_LT, "there is no such direction");
  if (op->opcode == IR_REDUCE_PRECISION) {
    int64_t exponent = op->as.reduce_precision.exponent_bits;
    int64_t mantissa = op->as.reduce_precision.mantissa_bits;
    DEMAND(exponent >= 1 && exponent <= INT32_MAX && mantissa >= 0 && mantissa <= INT32_MAX,
           "the numbers of bits are out of range");
  }
  return NULL;
}

const char *rule_bitcast(const ir_op *op) {
  const ir_value *wide = op->operands[0], *narrow = op->results[0];
  if (gpxi_type(wide->type.element)->size < gpxi_type(narrow->type.element)->size)
    wide = op->results[0], narrow = op->operands[0];
  int64_t size = gpxi_type(narrow->type.element)->size;
  DEMAND(size, WRONG_ELEMENT);
  int64_t ratio = gpxi_type(wide->type.element)->size / size;
  ir_shape shape = {0};
  for (size_t i = 0; i < ir_rank(wide); i++) shape_add(&shape, ir_extent(wide, i));
  if (ratio > 1) shape_add(&shape, ratio);
  return has_shape(narrow, &shape) ? NULL : WRONG_SHAPE;
}

const char *rule_broadcast(const ir_op *op) {
  const ir_value *x = op->operands[0], *result = op->results[0];
  DEMAND(op->as.axes.count == ir_rank(x) && are_axes(op->as.axes, ir_rank(result)), WRONG_AXES);
  for (size_t i = 0; i < ir_rank(x); i++) {
    int64_t extent = ir_extent(x, i);
    DEMAND(extent == 1 || extent == ir_extent(result, (size_t)op->as.axes.items[i]), WRONG_SHAPE);
  }
  return NULL;
}

const char *rule_concatenate(const ir_op *op) {
  const ir_value *result = op->results[0];
  DEMAND(is_axis(op->as.axis, ir_rank(result)), WRONG_AXES);
  size_t axis = (size_t)op->as.axis;
  int64_t left = ir_extent(result, axis);
  for (size_t i = 0; i < op->operand_count && left >= 0; i++) {
    const ir_value *part = op->operands[i];
    DEMAND(same_element(part, result), WRONG_ELEMENT);
    DEMAND(ir_rank(part) == ir_rank(result), WRONG_SHAPE);
    for (size_t k = 0; k < ir_rank(part); k++)
      DEMAND(k == axis || ir_extent(part, k) == ir_extent(result, k), WRONG_SHAPE);
    left -= ir_extent(part, axis);
  }
  return left ? WRONG_SHAPE : NULL;
}

const char *rule_constant(const ir_op *op) {
  return op->as.constant.data ? NULL : "it has no data";
}

/* The operands from `first` on say where `part` starts in the first operand. */
static const char *check_part(const ir_op *op, size_t first, const ir_value *part) {
  const ir_value *whole = op->operands[0];
  DEMAND(op->operand_count == first + ir_rank(whole), "it needs one index for each axis");
  DEMAND(same_element(part, whole), WRONG_ELEMENT);
  DEMAND(ir_rank(part) == ir_rank(whole), WRONG_SHAPE);
  for (size_t i = 0; i < ir_rank(whole); i++) {
    const ir_value *index = op->operands[first + i];
    DEMAND(gpxi_type_is_integer(index->type.element) && !ir_rank(index),
           "an index is not an integer scalar");
    DEMAND(ir_extent(part, i) <= ir_extent(whole, i), "the slice is larger than the array");
  }
  return NULL;
}

const char *rule_dynamic_slice(const ir_op *op) { return check_part(op, 1, op->results[0]); }

const char *rule_dynamic_update_slice(const ir_op *op) {
  DEMAND(op->operand_count >= 2, "it has no update");
  DEMAND(same_shape(op->operands[0], op->results[0]), WRONG_SHAPE);
  return check_part(op, 2, op->operands[1]);
}

const char *rule_iota(const ir_op *op) {
  return is_axis(op->as.axis, ir_rank(op->results[0])) ? NULL : WRONG_AXES;
}

const char *rule_pad(const ir_op *op) {
  const ir_value *x = op->operands[0];
  size_t rank = ir_rank(x);
  DEMAND(is_scalar_of(op->operands[1], x->type.element), "the filler is not one such element");
  DEMAND(are_bounded(op->as.pad.low, rank, -IR_MAX_ELEMENTS) &&
             are_bounded(op->as.pad.high, rank, -IR_MAX_ELEMENTS) &&
             are_bounded(op->as.pad.interior, rank, 0),
         "the padding is out of range");
  ir_shape shape = {0};
  for (size_t i = 0; i < rank; i++) {
    int64_t span = dilated(ir_extent(x, i), op->as.pad.interior.items[i] + 1);
    DEMAND(span >= 0, "the padding is out of range");
    shape_add(&shape, op->as.pad.low.items[i] + span + op->as.pad.high.items[i]);
  }
  return has_shape(op->results[0], &shape) ? NULL : WRONG_SHAPE;
}

const char *rule_reshape(const ir_op *op) {
  int64_t count = ir_element_count(op->operands[0]->type);
  return count == ir_element_count(op->results[0]->type) ? NULL : WRONG_SHAPE;
}

const char *rule_reverse(const ir_op *op) {
  DEMAND(are_axes(op->as.axes, ir_rank(op->operands[0])), WRONG_AXES);
  return same_shape(op->operands[0], op->results[0]) ? NULL : WRONG_SHAPE;
}

const char *rule_slice(const ir_op *op) {
  const ir_value *x = op->operands[0], *result = op->results[0];
  size_t rank = ir_rank(x);
  DEMAND(ir_rank(result) == rank, WRONG_SHAPE);
  DEMAND(are_bounded(op->as.slice.starts, rank, 0) && are_bounded(op->as.slice.strides, rank, 1),
         "a start or a stride is out of range");
  for (size_t i = 0; i < rank; i++) {
    int64_t span = dilated(ir_extent(result, i), op->as.slice.strides.items[i]);
    DEMAND(span >= 0 && op->as.slice.starts.items[i] + span <= ir_extent(x, i),
           "the slice reaches past the array");
  }
  return NULL;
}

const char *rule_transpose(const ir_op *op) {
  const ir_value *x = op->operands[0];
  DEMAND(op->as.axes.count == ir_rank(x) && are_axes(op->as.axes, ir_rank(x)), WRONG_AXES);
  ir_shape shape = {0};
  for (size_t i = 0; i < ir_rank(x); i++)
    shape_add(&shape, ir_extent(x, (size_t)op->as.axes.items[i]));
  return has_shape(op->results[0], &shape) ? NULL : WRONG_SHAPE;
}
