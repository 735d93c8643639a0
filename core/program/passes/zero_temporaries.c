/* Finds the temporaries of which an operation may read a part that nothing has written. Each is
 * zeroed once a run, so that it never shows what another temporary left in the arena.
 *
 * A launch or a call is taken to write all of its `out` slices, since only it knows better. */
#include <stdlib.h>

#include "core/program/passes/lowering.h"

/* Only the latest few written ranges of a temporary count, which bounds the work of each step. */
enum { MAX_RANGES = 8 };

/* Elements that are sure to have been written. A temporary's ranges form a list, newest first. */
typedef struct range {
  const gpxi_integer *begin, *end;
  const struct range *older;
} range;

typedef struct temporary {
  const range *written;
  bool is_zeroed;
  gpxi_ir_op *first_use; /* or the outermost loop around that */
} temporary;

/* What a temporary had before a write, for when the loop around the write may run no rounds. */
typedef struct change {
  temporary *of;
  const range *before;
} change;

typedef struct analysis {
  gpxi_lowering *lowering;
  temporary *temporaries; /* by symbol id */
  change *changes;
  size_t change_count, change_capacity;
  size_t changes_before_loop[GPXI_MAX_LOOP_DEPTH], depth;
  gpxi_ir_op *outermost; /* the present operation, or the outermost loop around it */
} analysis;

static bool is_at_most(const analysis *a, const gpxi_integer *left, const gpxi_integer *right) {
  return gpxi_integer_combine(&a->lowering->algebra, GPX_EXPR_SUBTRACT, right, left)->low >= 0;
}

static range range_of(const analysis *a, const gpxi_view *view) {
  return (range){
      view->offset,
      gpxi_integer_combine(&a->lowering->algebra, GPX_EXPR_ADD, view->offset, view->count), NULL};
}

/* Goes from the start of the view to its end, by way of written ranges that touch or overlap. */
static bool is_written(const analysis *a, const temporary *temp, const gpxi_view *view) {
  range wanted = range_of(a, view),
        whole = range_of(a, gpxi_view_of(a->lowering, view->buffer->node));
  const gpxi_integer *reached = wanted.begin;
  uint32_t used = 0, used_before;
  do {
    used_before = used;
    const range *r = temp->written;
    for (uint32_t i = 0; r && i < MAX_RANGES; i++, r = r->older) {
      /* A run checks that each view lies inside its buffer, which may not be provable here. */
      if (used >> i & 1 || !(r->begin == whole.begin || is_at_most(a, r->begin, reached))) continue;
      if (r->end == whole.end || is_at_most(a, wanted.end, r->end)) return true;
      if (!is_at_most(a, reached, r->end)) continue;
      reached = r->end;
      used |= 1U << i;
    }
  } while (used != used_before);
  return false;
}

static gpx_status note_read(analysis *a, temporary *temp, const gpxi_view *view) {
  if (is_written(a, temp, view)) return GPX_OK;
  gpxi_ir_op *op = temp->first_use;
  gpxi_zeroing zeroing = {view->buffer, op->zeroes};
  op->zeroes = gpxi_pool_copy(&a->lowering->entry.pool, &zeroing, 1, sizeof zeroing);
  temp->is_zeroed = true;
  return op->zeroes ? GPX_OK : GPX_ERROR_OUT_OF_MEMORY;
}

static gpx_status note_write(analysis *a, temporary *temp, const gpxi_view *view) {
  if (is_written(a, temp, view)) return GPX_OK;
  GPXI_TRY(gpxi_reserve(&a->changes, &a->change_capacity, a->change_count + 1, sizeof *a->changes));
  a->changes[a->change_count++] = (change){temp, temp->written};
  range added = range_of(a, view);
  added.older = temp->written;
  if (added.older && added.older->end == added.begin)
    added = (range){added.older->begin, added.end, added.older->older};
  temp->written = gpxi_pool_copy(&a->lowering->entry.pool, &added, 1, sizeof added);
  return temp->written ? GPX_OK : GPX_ERROR_OUT_OF_MEMORY;
}

/* A swap reads all of both buffers, so either is written throughout after it. */
static gpx_status note_uses(analysis *a, const gpxi_ir_op *op, gpx_access access) {
  for (const gpxi_use *use = op->uses; use < op->uses + op->use_count; use++) {
    temporary *temp = &a->temporaries[use->view->buffer->id];
    if (use->view->buffer->kind != GPXI_SYMBOL_TEMP || !(use->access & access) || temp->is_zeroed)
      continue;
    if (!temp->first_use) temp->first_use = a->outermost;
    GPXI_TRY((access == GPX_ACCESS_READ ? note_read : note_write)(a, temp, use->view));
  }
  return GPX_OK;
}

static void leave_loop(analysis *a, const gpxi_ir_op *repeat) {
  size_t before = a->changes_before_loop[--a->depth];
  if (gpxi_integer_of(a->lowering, repeat->value)->low > 0) return;
  while (a->change_count > before) {
    change undone = a->changes[--a->change_count];
    undone.of->written = undone.before;
  }
}

static gpx_status analyze(analysis *a) {
  gpxi_ir_entry *entry = &a->lowering->entry;
  for (gpxi_ir_op *op = entry->ops; op < entry->ops + entry->op_count; op++) {
    if (!a->depth) a->outermost = op;
    if (op->kind == GPXI_OP_REPEAT) a->changes_before_loop[a->depth++] = a->change_count;
    if (op->kind == GPXI_OP_END && a->depth) leave_loop(a, &entry->ops[op->partner]);
    GPXI_TRY(note_uses(a, op, GPX_ACCESS_READ));
    GPXI_TRY(note_uses(a, op, GPX_ACCESS_WRITE));
  }
  return GPX_OK;
}

gpx_status gpxi_pass_zero_temporaries(gpxi_lowering *lowering) {
  analysis a = {.lowering = lowering,
                .temporaries = calloc(lowering->entry.symbol_count + 1, sizeof(temporary))};
  gpx_status status = a.temporaries ? analyze(&a) : gpxi_no_memory();
  free(a.temporaries);
  free(a.changes);
  return status;
}
