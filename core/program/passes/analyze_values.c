/* The types of a map's expression. They are C's, except that f16 and bf16 compute as f32, and that
 * a literal such as 0.5 does not widen an f32 beside it. */
#include "core/program/passes/lowering.h"

gpx_type gpxi_type_promoted(gpx_type type) {
  if (gpxi_type_is_half(type)) return GPX_F32;
  return gpxi_type_is_integer(type) && gpx_type_size(type) < 4 ? GPX_I32 : type;
}

static int conversion_rank(gpx_type type) {
  static const int ranks[GPXI_TYPE_COUNT] = {
      [GPX_I32] = 1, [GPX_U32] = 2, [GPX_I64] = 3, [GPX_F32] = 4, [GPX_F64] = 5};
  return ranks[type];
}

static gpxi_value_type common_type(const gpxi_lowering *lowering, const gpx_node *const *operands,
                                   size_t count, bool needs_float) {
  gpxi_value_type common = {.type = GPX_I32, .is_weak = true};
  for (size_t i = 0; i < count; i++) {
    gpxi_value_type value = lowering->facts[operands[i]->id].value;
    gpx_type type = gpxi_type_promoted(value.type);
    needs_float |= value.is_weak;
    if (value.is_weak) continue;
    if (conversion_rank(type) > conversion_rank(common.type)) common.type = type;
    if (gpxi_type_is_real(type) || operands[i]->uses) common.is_weak = false;
  }
  if (needs_float && !gpxi_type_is_real(common.type)) common.type = GPX_F64;
  common.is_weak &= common.type == GPX_F64;
  common.operand_type = common.type;
  return common;
}

static gpx_status analyze_application(gpxi_lowering *lowering, const gpx_node *node,
                                      gpxi_value_type *value) {
  gpxi_typing typing = node->function->typing;
  size_t first = typing == GPXI_TYPING_SELECT;
  *value = common_type(lowering, node->operands + first, node->count - first,
                       typing == GPXI_TYPING_REAL);
  if ((typing == GPXI_TYPING_BITS || typing == GPXI_TYPING_SHIFT) && gpxi_type_is_real(value->type))
    return gpxi_refuse(lowering, node->place, "`%s` takes integers, not %s%s",
                       node->function->spelling, gpx_type_name(value->type),
                       gpxi_applies(node, GPXI_FN_REMAINDER) ? ": use fmod()" : "");
  if (typing == GPXI_TYPING_SHIFT) *value = common_type(lowering, node->operands, 1, false);
  if (typing == GPXI_TYPING_TEST) *value = (gpxi_value_type){GPX_I32, value->type, false};
  return GPX_OK;
}

gpx_status gpxi_analyze_value(gpxi_lowering *lowering, const gpx_node *node) {
  gpxi_value_type *value = &lowering->facts[node->id].value;
  if (value->type) return GPX_OK;
  if (gpxi_is_view(node)) {
    const gpxi_view *view;
    GPXI_TRY(gpxi_analyze_view(lowering, node, &view));
    value->type = view->buffer->type;
    return GPX_OK;
  }
  for (size_t i = 0; i < node->count; i++)
    GPXI_TRY(gpxi_analyze_value(lowering, node->operands[i]));
  switch (node->kind) {
  case GPXI_NODE_APPLY: return analyze_application(lowering, node, value);
  case GPXI_NODE_CAST: value->type = value->operand_type = node->type; break;
  case GPXI_NODE_SYMBOL: value->type = node->symbol->type; break;
  default:
    if (node->number.is_u64)
      return gpxi_refuse(lowering, node->place, "a map has no unsigned 64-bit type: write an i64");
    *value = (gpxi_value_type){.type = node->number.type, .is_weak = node->number.type == GPX_F64};
  }
  return GPX_OK;
}
