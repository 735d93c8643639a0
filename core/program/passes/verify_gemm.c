/* The types and shapes of a GEMM. */
#include "core/program/passes/lowering.h"

bool gpxi_gemm_reads_target(const gpxi_gemm_operands *gemm) {
  const gpx_node *beta = gemm->beta;
  if (beta && beta->kind == GPXI_NODE_CAST) beta = beta->operands[0];
  return beta && (beta->kind != GPXI_NODE_NUMBER || gpxi_number_to_double(beta->number) != 0);
}

bool gpxi_is_bias_for(const gpxi_view *bias, const gpxi_view *product) {
  for (size_t i = 0; i + 1 < bias->rank; i++)
    if (!gpxi_integer_is(bias->shape[i], 1)) return false;
  return bias->buffer->type == product->buffer->type &&
         bias->count == product->shape[product->rank - 1];
}

static bool can_produce(gpx_type operands, gpx_type result) {
  switch (operands) {
  case GPX_F16:
  case GPX_BF16: return result == operands || result == GPX_F32;
  case GPX_F32: return gpxi_type_promoted(result) == GPX_F32;
  case GPX_F64: return result == GPX_F64;
  case GPX_I8: return result == GPX_I32 || result == GPX_F32;
  default: return false;
  }
}

static gpx_status verify_types(gpxi_lowering *lowering, const gpxi_ir_op *op) {
  gpx_type a = gpxi_view_of(lowering, op->gemm->a)->buffer->type;
  gpx_type b = gpxi_view_of(lowering, op->gemm->b)->buffer->type;
  gpx_type c = gpxi_view_of(lowering, op->target)->buffer->type;
  if (a != b || !can_produce(a, c))
    return gpxi_refuse(lowering, op->place,
                       "no GEMM makes %s from %s and %s: floats give their own type, f16, bf16 and "
                       "i8 give f32, f32 gives f16 or bf16, and i8 gives i32",
                       gpx_type_name(c), gpx_type_name(a), gpx_type_name(b));
  if (a == GPX_I8 && (op->gemm->flags & GPX_GEMM_THUNK_GELU))
    return gpxi_refuse(lowering, op->place, "a GEMM of i8 has no GELU: apply it in a map");
  return GPX_OK;
}

static gpx_status verify_batch(gpxi_lowering *lowering, const gpx_node *node, const gpxi_view *c) {
  const gpxi_view *view = gpxi_view_of(lowering, node);
  if (view->rank < 2)
    return gpxi_refuse(lowering, node->place,
                       "%s is %s, not a matrix: give it two dimensions with `as`",
                       gpxi_say_node(lowering, node), gpxi_say_shape(lowering, view));
  bool matches = view->rank == 2 || view->rank == c->rank;
  for (size_t i = 0; matches && i < view->rank - 2; i++) matches = view->shape[i] == c->shape[i];
  if (matches) return GPX_OK;
  return gpxi_refuse(lowering, node->place,
                     "%s is %s: its leading dimensions must be those of the result, %s, or absent",
                     gpxi_say_node(lowering, node), gpxi_say_shape(lowering, view),
                     gpxi_say_shape(lowering, c));
}

static const gpxi_integer *rows(const gpxi_view *view, bool transposed) {
  return view->shape[view->rank - (transposed ? 1 : 2)];
}

static const gpxi_integer *columns(const gpxi_view *view, bool transposed) {
  return rows(view, !transposed);
}

static gpx_status verify_shapes(gpxi_lowering *lowering, const gpxi_ir_op *op) {
  const gpxi_gemm_operands *gemm = op->gemm;
  const gpxi_view *a = gpxi_view_of(lowering, gemm->a), *b = gpxi_view_of(lowering, gemm->b);
  const gpxi_view *c = gpxi_view_of(lowering, op->target);
  GPXI_TRY(verify_batch(lowering, op->target, c));
  GPXI_TRY(verify_batch(lowering, gemm->a, c));
  GPXI_TRY(verify_batch(lowering, gemm->b, c));
  bool turn_a = gemm->flags & GPX_GEMM_THUNK_TRANSPOSE_A;
  bool turn_b = gemm->flags & GPX_GEMM_THUNK_TRANSPOSE_B;
  if (columns(a, turn_a) != rows(b, turn_b))
    return gpxi_refuse(lowering, gemm->b->place, "cannot multiply %s%s by %s%s: %s is not %s",
                       gpxi_say_shape(lowering, a), turn_a ? " transposed" : "",
                       gpxi_say_shape(lowering, b), turn_b ? " transposed" : "",
                       gpxi_say_integer(lowering, columns(a, turn_a)),
                       gpxi_say_integer(lowering, rows(b, turn_b)));
  if (rows(c, false) != rows(a, turn_a) || columns(c, false) != columns(b, turn_b))
    return gpxi_refuse(lowering, op->target->place, "the product is %s by %s, but %s is %s",
                       gpxi_say_integer(lowering, rows(a, turn_a)),
                       gpxi_say_integer(lowering, columns(b, turn_b)),
                       gpxi_say_node(lowering, op->target), gpxi_say_shape(lowering, c));
  if (gemm->bias && !gpxi_is_bias_for(gpxi_view_of(lowering, gemm->bias), c))
    return gpxi_refuse(lowering, gemm->bias->place, "the bias must be %s[%s], not %s",
                       gpx_type_name(c->buffer->type),
                       gpxi_say_integer(lowering, columns(c, false)),
                       gpxi_say_shape(lowering, gpxi_view_of(lowering, gemm->bias)));
  return GPX_OK;
}

static gpx_status verify_factor(gpxi_lowering *lowering, const gpxi_ir_op *op,
                                const gpx_node *node) {
  if (!node) return GPX_OK;
  gpx_operand unused;
  if (node->kind == GPXI_NODE_NUMBER && gpxi_view_of(lowering, op->target)->buffer->type == GPX_I32)
    return gpxi_literal_operand(lowering, node, GPX_I32, &unused);
  return gpxi_analyze_scalar(lowering, node, &unused);
}

gpx_status gpxi_verify_gemm(gpxi_lowering *lowering, const gpxi_ir_op *op) {
  GPXI_TRY(verify_types(lowering, op));
  GPXI_TRY(verify_shapes(lowering, op));
  GPXI_TRY(verify_factor(lowering, op, op->gemm->alpha));
  return verify_factor(lowering, op, op->gemm->beta);
}
