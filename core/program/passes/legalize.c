/* Rewrites what thunks cannot do as written. A fill with a computed value becomes a map. A map,
 * copy or GEMM that may overwrite elements which it has yet to read gets a temporary for its
 * result, so that it acts, as in NumPy, as if it read everything first. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/program/passes/lowering.h"

typedef struct legalizer {
  gpxi_lowering *lowering;
  gpxi_map names; /* of all symbols, from the first time that a new one is needed */
  size_t added;
} legalizer;

static bool has_hazard(gpxi_lowering *lowering, const gpxi_ir_op *op) {
  if (op->kind != GPXI_OP_MAP && op->kind != GPXI_OP_COPY && op->kind != GPXI_OP_GEMM) return false;
  const gpxi_view *to = gpxi_view_of(lowering, op->target);
  for (const gpxi_use *use = op->uses; use < op->uses + op->use_count; use++) {
    bool in_place = op->kind != GPXI_OP_GEMM && gpxi_same_memory(use->view, to);
    if (use->access == GPX_ACCESS_READ && !in_place && !gpxi_disjoint(lowering, use->view, to))
      return true;
  }
  return false;
}

static gpx_status declare_temp(legalizer *pass, gpxi_ir_symbol pattern, const gpx_node **node) {
  gpxi_ir_entry *entry = &pass->lowering->entry;
  for (size_t i = 0; !pass->added && i < entry->symbol_count; i++)
    GPXI_TRY(
        gpxi_map_put(&pass->names, entry->symbols[i]->name, strlen(entry->symbols[i]->name), pass));
  char name[32];
  do snprintf(name, sizeof name, "overlap_%zu", ++pass->added);
  while (gpxi_map_get(&pass->names, name, strlen(name)));
  pattern.name = name;
  gpxi_ir_symbol *temp;
  GPXI_TRY(gpxi_entry_add_symbol(entry, pattern, &temp));
  *node = temp->node;
  return gpxi_entry_add_op(
      entry, (gpxi_ir_op){.kind = GPXI_OP_TEMP, .place = pattern.place, .target = temp->node});
}

/* The slices and reshapes of `view`, taken of `buffer` instead. */
static gpx_status same_view_of(gpxi_ir_entry *entry, const gpx_node *view, const gpx_node *buffer,
                               const gpx_node **node) {
  *node = buffer;
  if (view->kind == GPXI_NODE_SYMBOL) return GPX_OK;
  const gpx_node *operands[1 + GPX_MAX_RANK];
  memcpy(operands, view->operands, view->count * sizeof(gpx_node *));
  GPXI_TRY(same_view_of(entry, view->operands[0], buffer, &operands[0]));
  gpx_node pattern = *view;
  pattern.operands = operands;
  return gpxi_entry_add_node(entry, pattern, node);
}

/* A view of the same shape as the target, in a new temporary: just large enough if that shape is
 * fixed, and otherwise as large as the target's buffer. */
static gpx_status make_stand_in(legalizer *pass, const gpxi_ir_op *op, const gpx_node **node) {
  gpxi_lowering *lowering = pass->lowering;
  const gpxi_view *to = gpxi_view_of(lowering, op->target);
  const gpx_node *shape[GPX_MAX_RANK];
  gpxi_ir_symbol temp = {.kind = GPXI_SYMBOL_TEMP, .type = to->buffer->type, .place = op->place};
  for (; temp.rank < to->rank && !to->shape[temp.rank]->term_count; temp.rank++) {
    gpx_node number = {.number = gpxi_number_of_integer(to->shape[temp.rank]->constant)};
    GPXI_TRY(gpxi_entry_add_node(&lowering->entry, number, &shape[temp.rank]));
  }
  temp.shape = shape;
  if (temp.rank == to->rank) return declare_temp(pass, temp, node);

  temp.shape = to->buffer->shape;
  temp.rank = to->buffer->rank;
  const gpx_node *buffer;
  GPXI_TRY(declare_temp(pass, temp, &buffer));
  return same_view_of(&lowering->entry, op->target, buffer, node);
}

static gpx_status add_copy(gpxi_ir_entry *entry, gpxi_location place, const gpx_node *to,
                           const gpx_node *from) {
  return gpxi_entry_add_op(
      entry, (gpxi_ir_op){.kind = GPXI_OP_COPY, .place = place, .target = to, .value = from});
}

static gpx_status add_legal(legalizer *pass, gpxi_ir_op op) {
  gpxi_ir_entry *entry = &pass->lowering->entry;
  if (op.kind == GPXI_OP_FILL && op.value->kind != GPXI_NODE_NUMBER) op.kind = GPXI_OP_MAP;
  if (!has_hazard(pass->lowering, &op)) return gpxi_entry_add_op(entry, op);

  const gpx_node *target = op.target, *stand_in;
  GPXI_TRY(make_stand_in(pass, &op, &stand_in));
  if (op.kind == GPXI_OP_GEMM && gpxi_gemm_reads_target(op.gemm))
    GPXI_TRY(add_copy(entry, op.place, stand_in, target));
  op.target = stand_in;
  op.uses = NULL;
  GPXI_TRY(gpxi_entry_add_op(entry, op));
  return add_copy(entry, op.place, target, stand_in);
}

gpx_status gpxi_pass_legalize(gpxi_lowering *lowering) {
  gpxi_ir_entry *entry = &lowering->entry;
  gpxi_ir_op *given = gpxi_duplicate(entry->ops, entry->op_count * sizeof *given);
  if (!given) return gpxi_no_memory();
  size_t count = entry->op_count;
  entry->op_count = 0;

  legalizer pass = {.lowering = lowering};
  gpx_status status = GPX_OK;
  for (size_t i = 0; status == GPX_OK && i < count; i++) status = add_legal(&pass, given[i]);
  gpxi_map_clear(&pass.names, NULL);
  free(given);
  return status;
}
