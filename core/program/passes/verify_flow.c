/* The verifier's second half: no `in` is written, nothing is read before any write, and every `out`
 * is written. A write to any part of a buffer counts, as does one in a loop that may not run. */
#include <stdlib.h>

#include "core/program/passes/lowering.h"

static bool is_argument(const gpxi_ir_symbol *buffer, gpx_access access) {
  return buffer->kind == GPXI_SYMBOL_ARGUMENT && buffer->access == access;
}

static gpx_status check_use(gpxi_lowering *lowering, const gpxi_ir_op *op, const gpxi_use *use,
                            const bool *written) {
  const gpxi_ir_symbol *buffer = use->view->buffer;
  bool needs_mark = (op->kind == GPXI_OP_LAUNCH || op->kind == GPXI_OP_CALL) &&
                    use->access == GPX_ACCESS_READ_WRITE;
  if ((use->access & GPX_ACCESS_WRITE) && is_argument(buffer, GPX_ACCESS_READ))
    return gpxi_refuse(lowering, use->node->place,
                       "%s is an `in` argument, but is written here: %s", buffer->name,
                       needs_mark ? "mark it `in` if it is only read" : "declare it `inout`");
  if ((use->access & GPX_ACCESS_READ) && op->kind != GPXI_OP_SWAP && !written[buffer->id])
    return gpxi_refuse(lowering, use->node->place, "%s is read before anything is written to it%s",
                       buffer->name,
                       needs_mark ? ": mark it `out` if it is only written"
                       : is_argument(buffer, GPX_ACCESS_WRITE) ? ": declare it `inout`"
                                                               : "");
  return GPX_OK;
}

/* After some number of rounds, either buffer of a swap in the loop may hold what was written. */
static void end_loop(const gpxi_ir_op *repeat, const gpxi_ir_op *end, bool *written) {
  for (const gpxi_ir_op *op = repeat; op < end; op++)
    if (op->kind == GPXI_OP_SWAP)
      written[op->target->symbol->id] = written[op->value->symbol->id] = true;
}

static gpx_status check_ops(gpxi_lowering *lowering, bool *written) {
  const gpxi_ir_entry *entry = &lowering->entry;
  for (const gpxi_ir_op *op = entry->ops; op < entry->ops + entry->op_count; op++) {
    lowering->op = op;
    for (size_t i = 0; i < op->use_count; i++)
      GPXI_TRY(check_use(lowering, op, &op->uses[i], written));
    if (op->kind == GPXI_OP_END) end_loop(entry->ops + op->partner, op, written);
    if (op->kind == GPXI_OP_SWAP) {
      bool first = written[op->target->symbol->id];
      written[op->target->symbol->id] = written[op->value->symbol->id];
      written[op->value->symbol->id] = first;
      continue;
    }
    for (size_t i = 0; i < op->use_count; i++)
      if (op->uses[i].access & GPX_ACCESS_WRITE) written[op->uses[i].view->buffer->id] = true;
  }
  lowering->op = NULL;
  for (size_t i = 0; i < entry->symbol_count; i++)
    if (entry->symbols[i]->kind == GPXI_SYMBOL_ARGUMENT && !written[i])
      return gpxi_refuse(lowering, entry->symbols[i]->place, "the result %s is never written%s",
                         entry->symbols[i]->name,
                         is_argument(entry->symbols[i], GPX_ACCESS_WRITE) ? "" : " after its swap");
  return GPX_OK;
}

gpx_status gpxi_verify_flow(gpxi_lowering *lowering) {
  const gpxi_ir_entry *entry = &lowering->entry;
  bool *written = calloc(entry->symbol_count + 1, sizeof *written);
  if (!written) return gpxi_no_memory();
  for (size_t i = 0; i < entry->symbol_count; i++)
    written[i] = entry->symbols[i]->access & GPX_ACCESS_READ;
  gpx_status status = check_ops(lowering, written);
  free(written);
  return status;
}
