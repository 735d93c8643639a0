/* Nodes as integers (dimensions, bounds, grids and counts) and as scalar arguments. */
#include "core/program/passes/lowering.h"

static gpx_expr_op direct_op(gpxi_operator_id function) {
  switch (function) {
  case GPXI_FN_ADD: return GPX_EXPR_ADD;
  case GPXI_FN_SUBTRACT: return GPX_EXPR_SUBTRACT;
  case GPXI_FN_MULTIPLY: return GPX_EXPR_MULTIPLY;
  case GPXI_FN_DIVIDE: return GPX_EXPR_DIVIDE;
  case GPXI_FN_REMAINDER: return GPX_EXPR_REMAINDER;
  case GPXI_FN_MIN: return GPX_EXPR_MIN;
  case GPXI_FN_MAX: return GPX_EXPR_MAX;
  case GPXI_FN_SHIFT_LEFT: return GPX_EXPR_SHIFT_LEFT;
  case GPXI_FN_SHIFT_RIGHT: return GPX_EXPR_SHIFT_RIGHT;
  case GPXI_FN_AND: return GPX_EXPR_AND;
  case GPXI_FN_OR: return GPX_EXPR_OR;
  case GPXI_FN_XOR: return GPX_EXPR_XOR;
  case GPXI_FN_EQUAL: return GPX_EXPR_EQUAL;
  case GPXI_FN_LESS: return GPX_EXPR_LESS;
  case GPXI_FN_LESS_EQUAL: return GPX_EXPR_LESS_EQUAL;
  default: return GPX_EXPR_NONE;
  }
}

/* NULL for a function that a run cannot compute. */
static const gpxi_integer *apply(gpxi_algebra *algebra, gpxi_operator_id function,
                                 const gpxi_integer *a, const gpxi_integer *b) {
  if (direct_op(function)) return gpxi_integer_combine(algebra, direct_op(function), a, b);
  const gpxi_integer *zero = gpxi_integer_constant(algebra, 0);
  switch (function) {
  case GPXI_FN_PLUS: return a;
  case GPXI_FN_NEGATE: return apply(algebra, GPXI_FN_SUBTRACT, zero, a);
  case GPXI_FN_COMPLEMENT:
    return apply(algebra, GPXI_FN_SUBTRACT, gpxi_integer_constant(algebra, -1), a);
  case GPXI_FN_NOT: return apply(algebra, GPXI_FN_EQUAL, a, zero);
  case GPXI_FN_ABS: return apply(algebra, GPXI_FN_MAX, a, apply(algebra, GPXI_FN_NEGATE, a, a));
  case GPXI_FN_GREATER: return apply(algebra, GPXI_FN_LESS, b, a);
  case GPXI_FN_GREATER_EQUAL: return apply(algebra, GPXI_FN_LESS_EQUAL, b, a);
  case GPXI_FN_NOT_EQUAL:
    return apply(algebra, GPXI_FN_EQUAL, apply(algebra, GPXI_FN_EQUAL, a, b), zero);
  default: return NULL;
  }
}

static gpx_status analyze_application(gpxi_lowering *lowering, const gpx_node *node,
                                      const gpxi_integer **integer) {
  const gpxi_integer *first, *last;
  GPXI_TRY(gpxi_analyze_integer(lowering, node->operands[0], &first));
  GPXI_TRY(gpxi_analyze_integer(lowering, node->operands[node->count - 1], &last));
  *integer = apply(&lowering->algebra, node->function->id, first, last);
  if (!*integer)
    return gpxi_refuse(lowering, node->place,
                       "`%s` works only in a map, not in an integer expression",
                       node->function->spelling);
  bool divides = gpxi_applies(node, GPXI_FN_DIVIDE) || gpxi_applies(node, GPXI_FN_REMAINDER);
  if (divides && gpxi_integer_is(last, 0))
    return gpxi_refuse(lowering, node->place, "%s divides by zero", gpxi_say_node(lowering, node));
  if (!first->term_count && !last->term_count && (*integer)->term_count)
    return gpxi_refuse(lowering, node->place, "%s does not fit in an i64",
                       gpxi_say_node(lowering, node));
  return GPX_OK;
}

static gpx_status analyze_integer(gpxi_lowering *lowering, const gpx_node *node,
                                  const gpxi_integer **integer) {
  if (node->kind == GPXI_NODE_APPLY) return analyze_application(lowering, node, integer);
  if (node->kind == GPXI_NODE_NUMBER && gpxi_type_is_integer(node->number.type)) {
    if (node->number.is_u64 && node->number.integer < 0)
      return gpxi_refuse(lowering, node->place, "this number does not fit in an i64");
    *integer = gpxi_integer_constant(&lowering->algebra, node->number.integer);
    return GPX_OK;
  }
  if (node->kind == GPXI_NODE_SYMBOL && !gpxi_is_buffer(node->symbol))
    *integer = lowering->variables[node->symbol->variable];
  if (*integer) return GPX_OK;
  return gpxi_refuse(lowering, node->place, "an integer is needed here, but %s is %s",
                     gpxi_say_node(lowering, node),
                     gpxi_is_view(node)             ? "a buffer"
                     : node->kind == GPXI_NODE_CAST ? "a cast: integer expressions are all i64"
                                                    : "a floating-point number");
}

gpx_status gpxi_analyze_integer(gpxi_lowering *lowering, const gpx_node *node,
                                const gpxi_integer **integer) {
  const gpxi_integer *found = lowering->facts[node->id].integer;
  if (!found) GPXI_TRY(analyze_integer(lowering, node, &found));
  *integer = lowering->facts[node->id].integer = found;
  return GPX_OK;
}

gpx_status gpxi_literal_operand(gpxi_lowering *lowering, const gpx_node *literal, gpx_type type,
                                gpx_operand *operand) {
  gpxi_number number = literal->number;
  if (type == GPX_I64) number.is_u64 = false; /* an unsigned long keeps its bits */
  void *bytes = gpxi_pool_array(&lowering->entry.pool, 1, gpx_type_size(type));
  if (!bytes) return GPX_ERROR_OUT_OF_MEMORY;
  if (!gpxi_number_encode(number, type, bytes))
    return gpxi_refuse(lowering, literal->place, "%s cannot hold %s", gpx_type_name(type),
                       gpxi_say_node(lowering, literal));
  *operand = (gpx_operand){
      .kind = GPX_OPERAND_LITERAL, .type = type, .bytes = bytes, .size = gpx_type_size(type)};
  return GPX_OK;
}

gpx_status gpxi_analyze_scalar(gpxi_lowering *lowering, const gpx_node *node,
                               gpx_operand *operand) {
  gpx_type type = node->kind == GPXI_NODE_CAST ? node->type : GPX_TYPE_NONE;
  if (type) node = node->operands[0];
  if (node->kind == GPXI_NODE_NUMBER)
    return gpxi_literal_operand(lowering, node, type ? type : node->number.type, operand);

  *operand = (gpx_operand){.kind = GPX_OPERAND_VALUE, .type = type};
  if (node->kind == GPXI_NODE_SYMBOL && node->symbol->kind == GPXI_SYMBOL_SCALAR) {
    if (gpxi_type_is_real(node->symbol->type) && gpxi_type_is_integer(type))
      return gpxi_refuse(lowering, node->place, "only a map can turn the float %s into an integer",
                         node->symbol->name);
    operand->type = type ? type : node->symbol->type;
    operand->value = (gpx_expr)GPX_VARIABLE(node->symbol->variable);
    return GPX_OK;
  }
  const gpxi_integer *integer;
  GPXI_TRY(gpxi_analyze_integer(lowering, node, &integer));
  operand->value = integer->expr;
  return GPX_OK;
}
