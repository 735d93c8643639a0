/* Which buffers hold something that is still needed, in time proportional to the operations times
 * the depth of the loops. */
#include <stdlib.h>

#include "core/program/passes/lowering.h"

static bool does_work(const gpxi_ir_op *op) { return op->kind != GPXI_OP_TEMP && !op->dropped; }

gpxi_ir_op *gpxi_op_after(const gpxi_lowering *lowering, const gpxi_ir_op *op) {
  const gpxi_ir_entry *entry = &lowering->entry;
  for (size_t i = (size_t)(op - entry->ops) + 1; i < entry->op_count; i++)
    if (does_work(&entry->ops[i])) return &entry->ops[i];
  return NULL;
}

gpxi_ir_op *gpxi_op_before(const gpxi_lowering *lowering, const gpxi_ir_op *op) {
  const gpxi_ir_entry *entry = &lowering->entry;
  for (size_t i = (size_t)(op - entry->ops); i-- > 0;)
    if (does_work(&entry->ops[i])) return &entry->ops[i];
  return NULL;
}

gpxi_ir_op *gpxi_next_fused(const gpxi_lowering *lowering, const gpxi_ir_op *op) {
  gpxi_ir_op *next = gpxi_op_after(lowering, op);
  return next && next->fused ? next : NULL;
}

typedef struct buffer_state {
  size_t live_since; /* the index of the operation at which it last became live */
  /* While the loop that ends at `scanned_for` is scanned: it is overwritten up to here. */
  size_t scanned_for, overwritten_until;
} buffer_state;

typedef struct killed {
  uint32_t id;
  size_t live_since;
} killed;

typedef struct walk {
  const gpxi_ir_op *ops;
  bool *live;
  buffer_state *buffers;
  /* What was live at the end of an open loop and has been overwritten in it. The loop may run no
   * rounds, so that is live before it too. */
  killed *trail;
  size_t trail_count;
  struct {
    size_t end, trail_count;
  } loops[GPXI_MAX_LOOP_DEPTH];
  size_t depth;
} walk;

static void make_live(walk *w, uint32_t id, size_t since) {
  if (!w->live[id] || since > w->buffers[id].live_since) w->buffers[id].live_since = since;
  w->live[id] = true;
}

/* What a round reads before overwriting it is needed from the round before. */
static void enter_loop(walk *w, size_t end) {
  size_t ends[GPXI_MAX_LOOP_DEPTH + 1] = {end}, depth = 0;
  for (size_t at = w->ops[end].partner + 1; at < end; at++) {
    const gpxi_ir_op *op = &w->ops[at];
    if (op->kind == GPXI_OP_REPEAT) ends[++depth] = op->partner;
    if (op->kind == GPXI_OP_END && depth) depth--;
    for (const gpxi_use *use = op->uses; use < op->uses + op->use_count; use++) {
      buffer_state *buffer = &w->buffers[use->view->buffer->id];
      if (buffer->scanned_for == end && at < buffer->overwritten_until) continue;
      if (use->access & GPX_ACCESS_READ) make_live(w, use->view->buffer->id, end);
      if (!use->overwrites) continue;
      buffer->scanned_for = end;
      buffer->overwritten_until = ends[depth];
    }
  }
  w->loops[w->depth].end = end;
  w->loops[w->depth++].trail_count = w->trail_count;
}

static void leave_loop(walk *w) {
  for (w->depth--; w->trail_count > w->loops[w->depth].trail_count;) {
    killed restored = w->trail[--w->trail_count];
    make_live(w, restored.id, restored.live_since);
  }
}

static void step_back(walk *w, size_t at) {
  const gpxi_ir_op *op = &w->ops[at];
  for (const gpxi_use *use = op->uses; use < op->uses + op->use_count; use++) {
    uint32_t id = use->view->buffer->id;
    if (!use->overwrites || !w->live[id]) continue;
    if (w->depth && w->buffers[id].live_since >= w->loops[w->depth - 1].end)
      w->trail[w->trail_count++] = (killed){id, w->buffers[id].live_since};
    w->live[id] = false;
  }
  for (const gpxi_use *use = op->uses; use < op->uses + op->use_count; use++)
    if (use->access & GPX_ACCESS_READ) make_live(w, use->view->buffer->id, at);
}

gpx_status gpxi_walk_liveness(gpxi_lowering *lowering, gpxi_liveness_fn visit, void *user) {
  gpxi_ir_entry *entry = &lowering->entry;
  bool *live = calloc(entry->symbol_count + 1, sizeof *live);
  buffer_state *buffers = calloc(entry->symbol_count + 1, sizeof *buffers);
  killed *trail =
      calloc(entry->op_count + 1, sizeof *trail); /* an operation overwrites one at most */
  walk w = {.ops = entry->ops, .live = live, .buffers = buffers, .trail = trail};
  bool ready = live && buffers && trail;
  for (uint32_t id = 0; ready && id < entry->symbol_count; id++)
    if (entry->symbols[id]->kind == GPXI_SYMBOL_ARGUMENT) make_live(&w, id, entry->op_count);
  for (size_t at = entry->op_count; ready && at-- > 0;) {
    gpxi_ir_op *op = &entry->ops[at];
    if (op->kind == GPXI_OP_END) enter_loop(&w, at);
    if (op->kind == GPXI_OP_REPEAT && w.depth) leave_loop(&w);
    visit(lowering, op, w.live, user);
    if (!op->dropped) step_back(&w, at);
  }
  free(live);
  free(buffers);
  free(trail);
  return ready ? GPX_OK : gpxi_no_memory();
}
