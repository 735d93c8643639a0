/* The statements that take one element through a chain of maps. */
#include <inttypes.h>
#include <stdio.h>

#include "core/program/kernels/map_kernel.h"

enum { MAX_PASSED_LITERALS = 64 };

/* A C++ expression without operators. */
typedef struct value {
  gpx_type type;
  char text[64];
} value;

uint32_t gpxi_map_axes(const gpxi_map_kernel *kernel, const gpxi_view *view) {
  uint32_t axes = 0;
  for (size_t i = 1; i <= GPXI_MIN(view->rank, kernel->shape->rank); i++)
    if (!gpxi_integer_is(view->shape[view->rank - i], 1)) axes |= 1U << (kernel->shape->rank - i);
  return axes;
}

static gpx_status too_many(const gpxi_map_kernel *kernel, const gpx_node *node, const char *what,
                           int limit) {
  gpxi_refuse_with(kernel->lowering, GPX_ERROR_LIMIT, node->place,
                   "past the limit of %d %s in a map: split it", limit, what);
  return GPX_ERROR_LIMIT;
}

static gpx_status find_operand(gpxi_map_kernel *kernel, const gpx_node *node, size_t *index) {
  const gpxi_view *view = gpxi_view_of(kernel->lowering, node);
  uint32_t axes = gpxi_map_axes(kernel, view);
  for (*index = 0; *index < kernel->operand_count; ++*index) {
    const gpxi_map_operand *known = &kernel->operands[*index];
    if (known->axes == axes && gpxi_same_memory(known->use.view, view)) return GPX_OK;
  }
  if (*index == GPXI_MAP_MAX_BUFFERS)
    return too_many(kernel, node, "buffers", GPXI_MAP_MAX_BUFFERS);
  kernel->operands[kernel->operand_count++] =
      (gpxi_map_operand){.use = {.node = node, .view = view}, .axes = axes};
  return GPX_OK;
}

static gpx_status read_view(gpxi_map_kernel *kernel, const gpx_node *node, value *result) {
  size_t index;
  GPXI_TRY(find_operand(kernel, node, &index));
  gpxi_map_operand *operand = &kernel->operands[index];
  result->type = operand->use.view->buffer->type;
  if (operand->current) snprintf(result->text, sizeof result->text, "v%zu", operand->current);
  else snprintf(result->text, sizeof result->text, "a%zu.at[k]", index);
  if (!operand->current) operand->use.access |= GPX_ACCESS_READ;
  return GPX_OK;
}

static gpx_status pass_scalar(gpxi_map_kernel *kernel, const gpx_node *node, gpx_type type,
                              value *result) {
  size_t index = node->kind == GPXI_NODE_SYMBOL ? 0 : kernel->scalar_count;
  for (; index < kernel->scalar_count; index++) {
    const gpx_node *known = kernel->scalars[index].scalar;
    if (known->kind == GPXI_NODE_SYMBOL && known->symbol == node->symbol) break;
  }
  if (index == GPXI_MAP_MAX_SCALARS)
    return too_many(kernel, node, "scalars", GPXI_MAP_MAX_SCALARS - MAX_PASSED_LITERALS);
  if (index == kernel->scalar_count)
    kernel->scalars[kernel->scalar_count++] = (gpxi_map_arg){.scalar = node, .type = type};
  result->type = type;
  snprintf(result->text, sizeof result->text, "s%zu", index);
  return GPX_OK;
}

/* By its bits, which neither a locale nor a compiler's rounding can change. */
static void spell_literal(gpxi_number number, value *result) {
  uint64_t bits = (uint64_t)number.integer;
  result->type = number.type;
  if (gpxi_type_is_integer(number.type)) {
    snprintf(result->text, sizeof result->text, "%s(0x%" PRIx64 "ULL)", gpx_type_name(number.type),
             bits);
    return;
  }
  bits = 0;
  gpxi_number_encode(number, number.type, &bits);
  snprintf(result->text, sizeof result->text, "%s_from_bits(0x%" PRIx64 "U)",
           gpx_type_name(number.type), bits);
}

static gpx_status write_literal(gpxi_map_kernel *kernel, const gpx_node *node, gpx_type wanted,
                                bool must_fold, value *result) {
  if (must_fold || kernel->scalar_count >= MAX_PASSED_LITERALS) {
    spell_literal(node->number, result);
    return GPX_OK;
  }
  /* Converting here spares each thread an operation on an f64, which some devices do slowly. */
  uint64_t unused;
  bool converts =
      (wanted == GPX_F32 || wanted == GPX_F64) && gpxi_number_encode(node->number, wanted, &unused);
  return pass_scalar(kernel, node, converts ? wanted : node->number.type, result);
}

static void add_converted(gpxi_buffer *out, const value *from, gpx_type type) {
  if (from->type == type) gpxi_buffer_add_text(out, from->text);
  else gpxi_buffer_printf(out, "to<%s>(%s)", gpx_type_name(type), from->text);
}

/* `const TYPE vN = FUNCTION(OPERANDS);` with each operand converted to its entry in `types`. */
static value define(gpxi_map_kernel *kernel, gpx_type type, const gpxi_operator *function,
                    const value *operands, const gpx_type *types) {
  value result = {.type = type};
  snprintf(result.text, sizeof result.text, "v%zu", ++kernel->value_count);
  gpxi_buffer *out = &kernel->lane;
  gpxi_buffer_printf(out, "      const %s %s = ", gpx_type_name(type), result.text);
  if (function) gpxi_buffer_printf(out, "op_%s(", function->name);
  for (size_t i = 0; i < (function ? function->arity : 1); i++) {
    if (i) gpxi_buffer_add_text(out, ", ");
    add_converted(out, &operands[i], types[i]);
  }
  gpxi_buffer_add_text(out, function ? ");\n" : ";\n");
  return result;
}

static gpx_type operand_type(const gpxi_lowering *lowering, const gpx_node *node, size_t i) {
  gpxi_typing typing = node->kind == GPXI_NODE_APPLY ? node->function->typing : GPXI_TYPING_NUMBER;
  if (typing == GPXI_TYPING_SELECT && i == 0)
    return gpxi_type_promoted(lowering->facts[node->operands[0]->id].value.type);
  if (typing == GPXI_TYPING_SHIFT && i == 1) return GPX_I64;
  return lowering->facts[node->id].value.operand_type;
}

/* Where a compiler makes much better code for a constant. */
static bool gains_from_constant(const gpx_node *node, size_t i) {
  if (!node->uses) return true;
  return i == 1 && (gpxi_applies(node, GPXI_FN_DIVIDE) || gpxi_applies(node, GPXI_FN_REMAINDER) ||
                    gpxi_applies(node, GPXI_FN_POW));
}

static gpx_status write_value(gpxi_map_kernel *kernel, const gpx_node *node, gpx_type wanted,
                              bool must_fold, value *result) {
  if (gpxi_is_view(node)) return read_view(kernel, node, result);
  if (node->kind == GPXI_NODE_NUMBER) return write_literal(kernel, node, wanted, must_fold, result);
  if (node->kind == GPXI_NODE_SYMBOL)
    return pass_scalar(kernel, node, gpxi_type_promoted(node->symbol->type), result);

  value operands[GPXI_MAX_ARITY] = {0};
  gpx_type types[GPXI_MAX_ARITY] = {0};
  for (size_t i = 0; i < node->count; i++) {
    types[i] = operand_type(kernel->lowering, node, i);
    GPXI_TRY(write_value(kernel, node->operands[i], types[i], gains_from_constant(node, i),
                         &operands[i]));
  }
  *result = define(kernel, kernel->lowering->facts[node->id].value.type,
                   node->kind == GPXI_NODE_APPLY ? node->function : NULL, operands, types);
  return GPX_OK;
}

/* A result is rounded to its buffer's type even if it is not stored, so fusing changes no bit. */
static gpx_status write_map(gpxi_map_kernel *kernel, const gpxi_ir_op *op) {
  kernel->lowering->op = op;
  gpx_type type = gpxi_view_of(kernel->lowering, op->target)->buffer->type;
  value computed;
  GPXI_TRY(write_value(kernel, op->value, type, false, &computed));
  value rounded = define(kernel, type, NULL, &computed, &type);

  size_t index;
  GPXI_TRY(find_operand(kernel, op->target, &index));
  kernel->operands[index].current = kernel->value_count;
  if (op->unstored) return GPX_OK;
  kernel->operands[index].use.access |= GPX_ACCESS_WRITE;
  gpxi_buffer_printf(&kernel->lane, "      r%zu.at[k] = %s;\n", index, rounded.text);
  return GPX_OK;
}

gpx_status gpxi_map_write_lane(gpxi_map_kernel *kernel, const gpxi_ir_op *first) {
  kernel->shape = gpxi_view_of(kernel->lowering, first->target);
  kernel->operand_count = kernel->scalar_count = kernel->value_count = 0;
  gpxi_buffer_truncate(&kernel->lane, 0);
  for (const gpxi_ir_op *op = first; op; op = gpxi_next_fused(kernel->lowering, op))
    GPXI_TRY(write_map(kernel, op));
  return gpxi_buffer_status(&kernel->lane);
}
