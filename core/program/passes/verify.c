/* The verifier: checks each operation's types and shapes, and lists the buffers that it uses. It
 * runs first, and again after each pass that rewrites the entry. */
#include <stdlib.h>
#include <string.h>

#include "core/program/passes/lowering.h"

/* A million temporaries of this size still add up without overflow. */
static const int64_t max_temp_bytes = (int64_t)1 << 42;

typedef struct verifier {
  gpxi_lowering *lowering;
  gpxi_buffer uses; /* of the present operation, as an array; reads come before writes */
} verifier;

static gpx_status add_use(verifier *v, const gpx_node *node, gpx_access access, bool writes_all) {
  gpxi_use use = {.node = node, .access = access};
  GPXI_TRY(gpxi_analyze_view(v->lowering, node, &use.view));
  use.overwrites = writes_all && access == GPX_ACCESS_WRITE && use.view->is_whole;
  gpxi_buffer_add(&v->uses, &use, sizeof use);
  return GPX_OK;
}

static gpx_status verify_temp(gpxi_lowering *lowering, const gpx_node *node) {
  const gpxi_view *view;
  GPXI_TRY(gpxi_analyze_view(lowering, node, &view));
  if (view->count->high <= max_temp_bytes / (int64_t)gpx_type_size(view->buffer->type))
    return GPX_OK;
  return gpxi_refuse_with(
      lowering, GPX_ERROR_LIMIT, node->place, "the temporary %s, %s, may pass the limit of 4 TiB%s",
      view->buffer->name, gpxi_say_shape(lowering, view),
      view->count->term_count ? ": give its dimensions limits among the arguments, as in n<=4096"
                              : "");
}

static bool broadcasts_to(const gpxi_view *from, const gpxi_view *to) {
  for (size_t i = 1; i <= from->rank; i++) {
    const gpxi_integer *dimension = from->shape[from->rank - i];
    if (!gpxi_integer_is(dimension, 1) && (i > to->rank || dimension != to->shape[to->rank - i]))
      return false;
  }
  return true;
}

static gpx_status add_map_reads(verifier *v, const gpx_node *node, const gpx_node *target) {
  gpxi_lowering *lowering = v->lowering;
  if (!gpxi_is_view(node)) {
    for (size_t i = 0; i < node->count; i++) GPXI_TRY(add_map_reads(v, node->operands[i], target));
    return GPX_OK;
  }
  const gpxi_view *from = gpxi_view_of(lowering, node), *to = gpxi_view_of(lowering, target);
  if (broadcasts_to(from, to)) return add_use(v, node, GPX_ACCESS_READ, false);
  return gpxi_refuse(lowering, node->place,
                     "%s is %s, which does not broadcast to %s, the shape of %s",
                     gpxi_say_node(lowering, node), gpxi_say_shape(lowering, from),
                     gpxi_say_shape(lowering, to), gpxi_say_node(lowering, target));
}

static gpx_status verify_alike(gpxi_lowering *lowering, const gpxi_ir_op *op) {
  const gpxi_view *first = gpxi_view_of(lowering, op->target);
  const gpxi_view *second = gpxi_view_of(lowering, op->value);
  if (first->buffer->type == second->buffer->type && gpxi_same_shape(first, second)) return GPX_OK;
  return gpxi_refuse(lowering, op->value->place,
                     "a %s needs one type and shape, but %s is %s and %s is %s",
                     gpxi_op_keyword(op->kind), gpxi_say_node(lowering, op->target),
                     gpxi_say_shape(lowering, first), gpxi_say_node(lowering, op->value),
                     gpxi_say_shape(lowering, second));
}

static gpx_status verify_assignment(verifier *v, const gpxi_ir_op *op) {
  gpxi_lowering *lowering = v->lowering;
  const gpxi_view *to;
  GPXI_TRY(gpxi_analyze_view(lowering, op->target, &to));
  if (op->kind == GPXI_OP_COPY) {
    GPXI_TRY(add_use(v, op->value, GPX_ACCESS_READ, false));
    GPXI_TRY(verify_alike(lowering, op));
  } else if (op->kind == GPXI_OP_FILL && (op->value->uses & GPXI_USES_BUFFER)) {
    return gpxi_refuse(lowering, op->value->place, "a fill takes one number: use `map` or `copy`");
  } else if (op->kind == GPXI_OP_FILL && op->value->kind == GPXI_NODE_NUMBER) {
    GPXI_TRY(gpxi_literal_operand(lowering, op->value, to->buffer->type, &(gpx_operand){0}));
  } else {
    GPXI_TRY(gpxi_analyze_value(lowering, op->value));
    GPXI_TRY(add_map_reads(v, op->value, op->target));
  }
  return add_use(v, op->target, GPX_ACCESS_WRITE, true);
}

static gpx_status verify_gemm(verifier *v, const gpxi_ir_op *op) {
  const gpxi_gemm_operands *gemm = op->gemm;
  GPXI_TRY(add_use(v, gemm->a, GPX_ACCESS_READ, false));
  GPXI_TRY(add_use(v, gemm->b, GPX_ACCESS_READ, false));
  if (gemm->bias) GPXI_TRY(add_use(v, gemm->bias, GPX_ACCESS_READ, false));
  GPXI_TRY(add_use(v, op->target,
                   gpxi_gemm_reads_target(gemm) ? GPX_ACCESS_READ_WRITE : GPX_ACCESS_WRITE, true));
  return gpxi_verify_gemm(v->lowering, op);
}

/* `node` may be NULL. */
static gpx_status verify_at_least(gpxi_lowering *lowering, const gpx_node *node, int least,
                                  const char *what) {
  if (!node) return GPX_OK;
  const gpxi_integer *integer;
  GPXI_TRY(gpxi_analyze_integer(lowering, node, &integer));
  if (integer->high >= least) return GPX_OK;
  return gpxi_refuse(lowering, node->place, "%s must be at least %d", what, least);
}

static gpx_status verify_invocation(verifier *v, const gpxi_invocation *invocation) {
  gpxi_lowering *lowering = v->lowering;
  for (size_t axis = 0; axis < 3; axis++) {
    GPXI_TRY(verify_at_least(lowering, invocation->grid[axis], axis > 0, "this axis of the grid"));
    GPXI_TRY(verify_at_least(lowering, invocation->block[axis], 1, "each axis of the block"));
  }
  GPXI_TRY(verify_at_least(lowering, invocation->shared_bytes, 0, "the shared memory"));
  for (size_t i = 0; i < invocation->arg_count; i++) {
    gpx_op_arg arg = invocation->args[i];
    if (gpxi_is_view(arg.value))
      GPXI_TRY(add_use(v, arg.value, arg.access ? (gpx_access)arg.access : GPX_ACCESS_READ_WRITE,
                       false));
    else if (arg.access)
      return gpxi_refuse(lowering, arg.value->place, "only a buffer is marked in, out or inout");
    else GPXI_TRY(gpxi_analyze_scalar(lowering, arg.value, &(gpx_operand){0}));
  }
  return GPX_OK;
}

static gpx_status verify_swap(verifier *v, const gpxi_ir_op *op) {
  for (size_t i = 0; i < 2; i++) {
    const gpx_node *node = i ? op->value : op->target;
    GPXI_TRY(add_use(v, node, GPX_ACCESS_READ_WRITE, false));
    if (node->kind != GPXI_NODE_SYMBOL)
      return gpxi_refuse(v->lowering, node->place, "only whole buffers can be swapped");
  }
  if (op->target->symbol == op->value->symbol)
    return gpxi_refuse(v->lowering, op->value->place, "a swap needs two different buffers");
  return verify_alike(v->lowering, op);
}

static gpx_status verify_repeat(gpxi_lowering *lowering, const gpxi_ir_op *op) {
  GPXI_TRY(verify_at_least(lowering, op->value, 0, "the count of a repeat"));
  if (!op->target) return GPX_OK;
  uint32_t counter = op->target->symbol->variable;
  int64_t last = GPXI_MAX(gpxi_integer_of(lowering, op->value)->high - 1, 0);
  lowering->variables[counter] = gpxi_integer_variable(&lowering->algebra, counter, 0, last);
  return GPX_OK;
}

static gpx_status verify_op(verifier *v, const gpxi_ir_op *op) {
  switch (op->kind) {
  case GPXI_OP_TEMP: return verify_temp(v->lowering, op->target);
  case GPXI_OP_MAP:
  case GPXI_OP_COPY:
  case GPXI_OP_FILL: return verify_assignment(v, op);
  case GPXI_OP_GEMM: return verify_gemm(v, op);
  case GPXI_OP_LAUNCH:
  case GPXI_OP_CALL: return verify_invocation(v, op->invocation);
  case GPXI_OP_SWAP: return verify_swap(v, op);
  case GPXI_OP_REPEAT: return verify_repeat(v->lowering, op);
  case GPXI_OP_END: break;
  }
  return GPX_OK;
}

static gpx_status verify_ops(verifier *v) {
  gpxi_ir_entry *entry = &v->lowering->entry;
  for (gpxi_ir_op *op = entry->ops; op < entry->ops + entry->op_count; op++) {
    if (op->uses) continue;
    v->lowering->op = op;
    gpxi_buffer_truncate(&v->uses, 0);
    GPXI_TRY(verify_op(v, op));
    GPXI_TRY(gpxi_buffer_status(&v->uses));
    op->use_count = v->uses.size / sizeof(gpxi_use);
    op->uses = gpxi_pool_copy(&entry->pool, v->uses.data, op->use_count, sizeof(gpxi_use));
    if (!op->uses) return GPX_ERROR_OUT_OF_MEMORY;
  }
  return GPX_OK;
}

static const gpxi_integer *range_of(gpxi_algebra *algebra, const gpxi_ir_symbol *symbol) {
  int64_t high = symbol->limit ? symbol->limit : INT64_MAX, low = 0;
  if (symbol->kind == GPXI_SYMBOL_SCALAR) {
    bool is_signed = gpxi_type(symbol->type)->type_class == GPXI_CLASS_SIGNED;
    high = (int64_t)(UINT64_MAX >> (64 - 8 * gpx_type_size(symbol->type) + is_signed));
    low = is_signed ? -high - 1 : 0;
  }
  return gpxi_integer_variable(algebra, symbol->variable, low, high);
}

static gpx_status verify_signature(gpxi_lowering *lowering) {
  gpxi_ir_entry *entry = &lowering->entry;
  lowering->variables = gpxi_pool_array(&entry->pool, entry->variable_count, sizeof(void *));
  lowering->variable_names = gpxi_pool_array(&entry->pool, entry->variable_count, sizeof(char *));
  if (!lowering->variables || !lowering->variable_names) return GPX_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < entry->symbol_count; i++) {
    const gpxi_ir_symbol *symbol = entry->symbols[i];
    const gpxi_view *view;
    if (symbol->kind == GPXI_SYMBOL_ARGUMENT)
      GPXI_TRY(gpxi_analyze_view(lowering, symbol->node, &view));
    if (gpxi_is_buffer(symbol)) continue;
    lowering->variable_names[symbol->variable] = symbol->name;
    if (symbol->kind != GPXI_SYMBOL_COUNTER && gpxi_type_is_integer(symbol->type))
      lowering->variables[symbol->variable] = range_of(&lowering->algebra, symbol);
  }
  return GPX_OK;
}

static gpx_status make_room_for_facts(gpxi_lowering *lowering) {
  size_t known = lowering->fact_count;
  GPXI_TRY(gpxi_reserve(&lowering->facts, &lowering->fact_count, lowering->entry.node_count + 1,
                        sizeof(gpxi_facts)));
  memset(lowering->facts + known, 0, (lowering->fact_count - known) * sizeof(gpxi_facts));
  return GPX_OK;
}

gpx_status gpxi_pass_verify(gpxi_lowering *lowering) {
  GPXI_TRY(make_room_for_facts(lowering));
  if (!lowering->variables) GPXI_TRY(verify_signature(lowering));
  verifier v = {.lowering = lowering};
  gpx_status status = verify_ops(&v);
  gpxi_buffer_free(&v.uses);
  return status == GPX_OK ? gpxi_verify_flow(lowering) : status;
}
