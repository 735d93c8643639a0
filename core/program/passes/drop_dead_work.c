/* Drops work whose result nothing needs, then empty loops and unused temporaries. A launch or a
 * call may have effects of its own, and stays. */
#include <stdlib.h>

#include "core/program/passes/lowering.h"

static bool is_dead(const gpxi_lowering *lowering, const gpxi_ir_op *op, const bool *live) {
  if (op->kind == GPXI_OP_LAUNCH || op->kind == GPXI_OP_CALL || !op->use_count) return false;
  if (op->kind == GPXI_OP_COPY &&
      gpxi_same_memory(gpxi_view_of(lowering, op->target), gpxi_view_of(lowering, op->value)))
    return true;
  for (const gpxi_use *use = op->uses; use < op->uses + op->use_count; use++)
    if ((use->access & GPX_ACCESS_WRITE) && live[use->view->buffer->id]) return false;
  return true;
}

static void visit(gpxi_lowering *lowering, gpxi_ir_op *op, const bool *live, void *user) {
  bool *used = user;
  gpxi_ir_op *end = &lowering->entry.ops[op->partner];
  if (op->kind == GPXI_OP_TEMP) op->dropped = !used[op->target->symbol->id];
  else if (op->kind == GPXI_OP_REPEAT)
    op->dropped = end->dropped = gpxi_op_after(lowering, op) == end;
  else op->dropped = is_dead(lowering, op, live);
  for (size_t i = 0; !op->dropped && i < op->use_count; i++)
    used[op->uses[i].view->buffer->id] = true;
}

gpx_status gpxi_pass_drop_dead_work(gpxi_lowering *lowering) {
  bool *used = calloc(lowering->entry.symbol_count + 1, sizeof *used);
  if (!used) return gpxi_no_memory();
  gpx_status status = gpxi_walk_liveness(lowering, visit, used);
  free(used);
  return status;
}
