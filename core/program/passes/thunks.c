/* Turns each operation into its thunk. The lowering's list of thunks is a stack: at the end of a
 * loop, the thunks of its body are replaced by one repeat. */
#include <stdlib.h>
#include <string.h>

#include "core/program/passes/lowering.h"
#include "core/program/text/print.h"
#include "gpuplex/call.h"

enum { LONGEST_LABEL = 100 }; /* of the part that quotes the operation */

typedef struct maker {
  gpxi_lowering *lowering;
  const uint32_t *buffer_index;
  gpxi_buffer label;
  size_t body_starts[GPXI_MAX_LOOP_DEPTH], depth;
  gpx_operand operands[GPX_MAX_OPERANDS];
} maker;

/* "layer.gpx:12: map y = x + 1". A chain of maps goes by its last. */
static gpx_status set_label(maker *m, const gpxi_ir_op *op) {
  gpxi_lowering *lowering = m->lowering;
  gpxi_buffer *label = &m->label;
  const char *path = lowering->program->source.name, *slash = strrchr(path, '/');
  const gpxi_ir_op *last = op;
  size_t count = 1;
  for (const gpxi_ir_op *next; (next = gpxi_next_fused(lowering, last)); last = next) count++;

  gpxi_buffer_truncate(label, 0);
  if (op->place.line)
    gpxi_buffer_printf(label, "%s:%u: ", slash ? slash + 1 : path, last->place.line);
  else gpxi_buffer_printf(label, "%s #%td: ", lowering->entry.name, last - lowering->entry.ops + 1);
  size_t longest = label->size + LONGEST_LABEL;
  gpxi_print_op(label, last);
  if (op->kind == GPXI_OP_REPEAT && !label->failed)
    gpxi_buffer_truncate(label, label->size - strlen(" {"));
  if (label->size > longest) {
    while (((unsigned char)label->data[longest] & 0xc0) == 0x80) longest--;
    gpxi_buffer_truncate(label, longest);
    gpxi_buffer_add_text(label, "...");
  }
  if (count > 1) gpxi_buffer_printf(label, " (%zu maps fused)", count);
  return gpxi_buffer_status(label);
}

/* Makes room for a thunk. Once it is made, pushed() keeps it. */
static gpx_status next_slot(maker *m, gpx_thunk ***slot) {
  gpxi_lowering *lowering = m->lowering;
  GPXI_TRY(gpxi_reserve(&lowering->thunks, &lowering->thunk_capacity, lowering->thunk_count + 1,
                        sizeof(gpx_thunk *)));
  *slot = &lowering->thunks[lowering->thunk_count];
  return GPX_OK;
}

static gpx_status pushed(maker *m, gpx_status status) {
  m->lowering->thunk_count += status == GPX_OK;
  return gpxi_locate_failure(m->lowering, status);
}

static gpx_status require_valid(maker *m, const gpx_node *node) {
  static const gpx_expr zero = GPX_CONSTANT(0);
  gpxi_lowering *lowering = m->lowering;
  if (node->kind == GPXI_NODE_SYMBOL) return GPX_OK;
  GPXI_TRY(require_valid(m, node->operands[0]));
  const gpxi_view *view = gpxi_view_of(lowering, node);
  if (!view->condition_count) return GPX_OK;

  gpxi_buffer message = {0};
  gpxi_print_node(&message, node);
  gpxi_buffer_add_text(&message, node->kind == GPXI_NODE_SLICE ? " is out of range"
                                                               : " changes the number of elements");
  gpx_status status = gpxi_buffer_status(&message);
  for (size_t i = 0; status == GPX_OK && i < view->condition_count; i++) {
    gpx_expr holds = {
        .op = GPX_EXPR_LESS_EQUAL, .left = &zero, .right = &view->conditions[i]->expr};
    gpx_thunk **slot;
    status = next_slot(m, &slot);
    if (status == GPX_OK)
      status = pushed(m, gpx_thunk_require(m->label.data, &holds, message.data, slot));
  }
  gpxi_buffer_free(&message);
  return status;
}

/* `shape` has as many elements as the view. */
static gpx_status shaped_slice(maker *m, const gpxi_view *view, const gpxi_integer *const *shape,
                               size_t rank, gpx_operand *operand) {
  gpx_expr *exprs = gpxi_pool_array(&m->lowering->entry.pool, rank, sizeof *exprs);
  if (!exprs) return GPX_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < rank; i++) exprs[i] = shape[i]->expr;
  *operand = (gpx_operand){.kind = GPX_OPERAND_SLICE,
                           .type = view->buffer->type,
                           .buffer = m->buffer_index[view->buffer->id],
                           .value = view->offset->expr,
                           .shape = exprs,
                           .rank = rank};
  return GPX_OK;
}

static gpx_status slice(maker *m, const gpx_node *node, uint64_t access, gpx_operand *operand) {
  const gpxi_view *view = gpxi_view_of(m->lowering, node);
  GPXI_TRY(require_valid(m, node));
  GPXI_TRY(shaped_slice(m, view, view->shape, view->rank, operand));
  operand->access = (uint32_t)access;
  return GPX_OK;
}

static gpx_status map_operand(maker *m, const gpxi_map_arg *arg, gpx_operand *operand) {
  if (arg->use.view) return slice(m, arg->use.node, arg->use.access, operand);
  if (arg->scalar && arg->scalar->kind == GPXI_NODE_NUMBER)
    return gpxi_literal_operand(m->lowering, arg->scalar, arg->type, operand);
  *operand = (gpx_operand){.kind = GPX_OPERAND_VALUE, .type = arg->type};
  operand->value =
      arg->scalar ? (gpx_expr)GPX_VARIABLE(arg->scalar->symbol->variable) : arg->integer->expr;
  return GPX_OK;
}

static gpx_status make_map(maker *m, const gpxi_map_launch *launch) {
  for (size_t i = 0; i < launch->arg_count; i++)
    GPXI_TRY(map_operand(m, &launch->args[i], &m->operands[i]));
  gpx_kernel_thunk desc = {
      .struct_size = sizeof desc,
      .label = m->label.data,
      .module = m->lowering->kernels.modules[launch->module],
      .kernel = launch->kernel,
      .args = m->operands,
      .arg_count = launch->arg_count,
      .block = {GPX_CONSTANT(GPXI_LOOP_BLOCK)},
      .elements = launch->elements,
      .unroll = launch->unroll,
      /* The literals that gain from being constants are in its text already. */
      .flags = GPX_KERNEL_THUNK_NO_FOLDING};
  gpx_thunk **slot;
  GPXI_TRY(next_slot(m, &slot));
  return pushed(m, gpx_thunk_kernel(&desc, slot));
}

static gpx_status make_copy_or_fill(maker *m, const gpxi_ir_op *op) {
  gpx_operand to, from;
  gpx_thunk **slot;
  bool is_copy = op->kind == GPXI_OP_COPY;
  GPXI_TRY(slice(m, op->target, GPX_ACCESS_WRITE, &to));
  GPXI_TRY(is_copy ? slice(m, op->value, GPX_ACCESS_READ, &from)
                   : gpxi_literal_operand(m->lowering, op->value, to.type, &from));
  GPXI_TRY(next_slot(m, &slot));
  return pushed(m, (is_copy ? gpx_thunk_copy : gpx_thunk_fill)(m->label.data, &to, &from, slot));
}

/* A batch that shares one right operand is a single, taller product. */
static gpx_status stack_rows(maker *m, const gpx_node *node, gpx_operand *operand) {
  const gpxi_view *view = gpxi_view_of(m->lowering, node);
  const gpxi_integer *shape[] = {
      gpxi_integer_product(&m->lowering->algebra, view->shape, view->rank - 1),
      view->shape[view->rank - 1]};
  return shaped_slice(m, view, shape, 2, operand);
}

static gpx_status make_gemm(maker *m, const gpxi_ir_op *op) {
  const gpxi_gemm_operands *gemm = op->gemm;
  gpx_gemm_thunk desc = {.struct_size = sizeof desc, .label = m->label.data, .flags = gemm->flags};
  GPXI_TRY(slice(m, gemm->a, 0, &desc.a));
  GPXI_TRY(slice(m, gemm->b, 0, &desc.b));
  GPXI_TRY(slice(m, op->target, 0, &desc.c));
  if (desc.a.rank > 2 && desc.b.rank == 2 && !(gemm->flags & GPX_GEMM_THUNK_TRANSPOSE_A)) {
    GPXI_TRY(stack_rows(m, gemm->a, &desc.a));
    GPXI_TRY(stack_rows(m, op->target, &desc.c));
  }
  if (gemm->bias) {
    const gpxi_view *bias = gpxi_view_of(m->lowering, gemm->bias);
    GPXI_TRY(require_valid(m, gemm->bias));
    GPXI_TRY(shaped_slice(m, bias, &bias->count, 1, &desc.bias));
  }
  if (gemm->alpha) GPXI_TRY(gpxi_analyze_scalar(m->lowering, gemm->alpha, &desc.alpha));
  if (gpxi_gemm_reads_target(gemm))
    GPXI_TRY(gpxi_analyze_scalar(m->lowering, gemm->beta, &desc.beta));
  gpx_thunk **slot;
  GPXI_TRY(next_slot(m, &slot));
  return pushed(m, gpx_thunk_gemm(&desc, slot));
}

static gpx_status list_operands(maker *m, const gpxi_invocation *invocation) {
  for (size_t i = 0; i < invocation->arg_count; i++) {
    gpx_op_arg arg = invocation->args[i];
    GPXI_TRY(gpxi_is_view(arg.value)
                 ? slice(m, arg.value, arg.access, &m->operands[i])
                 : gpxi_analyze_scalar(m->lowering, arg.value, &m->operands[i]));
  }
  return GPX_OK;
}

static gpx_expr expr_or_none(const maker *m, const gpx_node *node) {
  return node ? gpxi_integer_of(m->lowering, node)->expr : (gpx_expr){0};
}

static gpx_status make_launch(maker *m, const gpxi_invocation *launch) {
  gpx_kernel_thunk desc = {.struct_size = sizeof desc,
                           .label = m->label.data,
                           .kernel = launch->name,
                           .args = m->operands,
                           .arg_count = launch->arg_count,
                           .shared_bytes = expr_or_none(m, launch->shared_bytes)};
  for (size_t axis = 0; axis < 3; axis++) {
    desc.grid[axis] = expr_or_none(m, launch->grid[axis]);
    desc.block[axis] = expr_or_none(m, launch->block[axis]);
  }
  gpx_thunk **slot;
  GPXI_TRY(list_operands(m, launch));
  GPXI_TRY(next_slot(m, &slot));
  gpx_status status = gpxi_program_open_module(m->lowering->program, launch->module, &desc.module);
  if (status != GPX_OK)
    return gpxi_refuse_with(m->lowering, status, launch->module->place, "module %s: %s",
                            launch->module->name, gpx_last_error());
  status = pushed(m, gpx_thunk_kernel(&desc, slot));
  gpx_module_release(desc.module);
  return status;
}

static gpx_status make_call(maker *m, const gpxi_invocation *call) {
  gpx_call_thunk desc = {.struct_size = sizeof desc,
                         .label = m->label.data,
                         .handler = call->name,
                         .args = m->operands,
                         .arg_count = call->arg_count,
                         .attributes = call->attributes,
                         .attribute_count = call->attribute_count};
  gpx_thunk **slot;
  GPXI_TRY(list_operands(m, call));
  GPXI_TRY(next_slot(m, &slot));
  GPXI_TRY(pushed(m, gpx_thunk_call(&desc, slot)));
  gpx_status status = gpx_handler_check(*slot, NULL);
  if (status == GPX_ERROR_NOT_FOUND && (m->lowering->flags & GPX_LOWER_LATE_HANDLERS))
    return GPX_OK;
  return gpxi_locate_failure(m->lowering, status);
}

static gpx_status make_swap(maker *m, const gpxi_ir_op *op) {
  gpx_thunk **slot;
  GPXI_TRY(next_slot(m, &slot));
  return pushed(m, gpx_thunk_swap(m->label.data, m->buffer_index[op->target->symbol->id],
                                  m->buffer_index[op->value->symbol->id], slot));
}

static gpx_status make_repeat(maker *m, const gpxi_ir_op *op) {
  gpxi_lowering *lowering = m->lowering;
  gpx_thunk **slot;
  GPXI_TRY(next_slot(m, &slot));
  size_t start = m->body_starts[--m->depth];
  uint32_t counter = op->target ? op->target->symbol->variable : GPX_NO_COUNTER;
  GPXI_TRY(pushed(m, gpx_thunk_repeat(m->label.data, &gpxi_integer_of(lowering, op->value)->expr,
                                      counter, lowering->thunks + start,
                                      lowering->thunk_count - start, slot)));
  for (gpx_thunk **body = lowering->thunks + start; body < slot; body++) gpx_thunk_release(*body);
  lowering->thunks[start] = *slot;
  lowering->thunk_count = start + 1;
  return GPX_OK;
}

static gpx_status make_zeroing(maker *m, const gpxi_ir_symbol *temporary) {
  static const uint64_t zero;
  gpx_operand to, from = {.kind = GPX_OPERAND_LITERAL,
                          .type = temporary->type,
                          .bytes = &zero,
                          .size = gpx_type_size(temporary->type)};
  gpx_thunk **slot;
  gpxi_buffer_truncate(&m->label, 0);
  gpxi_buffer_printf(&m->label, "zero the temporary %s", temporary->name);
  GPXI_TRY(gpxi_buffer_status(&m->label));
  GPXI_TRY(slice(m, temporary->node, GPX_ACCESS_WRITE, &to));
  GPXI_TRY(next_slot(m, &slot));
  return pushed(m, gpx_thunk_fill(m->label.data, &to, &from, slot));
}

static gpx_status make_thunk(maker *m, const gpxi_ir_op *op) {
  m->lowering->op = op;
  for (const gpxi_zeroing *z = op->zeroes; z; z = z->next) GPXI_TRY(make_zeroing(m, z->temporary));
  if (op->kind == GPXI_OP_REPEAT) m->body_starts[m->depth++] = m->lowering->thunk_count;
  if (op->kind == GPXI_OP_REPEAT || op->kind == GPXI_OP_TEMP || op->fused) return GPX_OK;
  if (op->kind == GPXI_OP_END) op = &m->lowering->entry.ops[op->partner];
  m->lowering->op = op;
  GPXI_TRY(set_label(m, op));
  switch (op->kind) {
  case GPXI_OP_MAP: return make_map(m, op->launch);
  case GPXI_OP_GEMM: return make_gemm(m, op);
  case GPXI_OP_LAUNCH: return make_launch(m, op->invocation);
  case GPXI_OP_CALL: return make_call(m, op->invocation);
  case GPXI_OP_SWAP: return make_swap(m, op);
  case GPXI_OP_REPEAT: return make_repeat(m, op);
  default: return make_copy_or_fill(m, op);
  }
}

gpx_status gpxi_make_thunks(gpxi_lowering *lowering, const uint32_t *buffer_index) {
  maker *m = calloc(1, sizeof *m);
  if (!m) return gpxi_no_memory();
  m->lowering = lowering;
  m->buffer_index = buffer_index;
  gpx_status status = GPX_OK;
  for (size_t i = 0; status == GPX_OK && i < lowering->entry.op_count; i++)
    status = make_thunk(m, &lowering->entry.ops[i]);
  gpxi_buffer_free(&m->label);
  free(m);
  return status;
}
