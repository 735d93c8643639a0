/* Joins neighbouring maps of one shape into a kernel, in which each thread takes its elements
 * through all of them. A result that nothing needs afterwards then never reaches memory. */
#include "core/program/passes/lowering.h"

/* Beyond these a kernel gains little, and costs registers and compile time. */
enum { MAX_MAPS = 32, MAX_WEIGHT = 512, MAX_INPUTS = 16, MAX_VIEWS = MAX_MAPS + MAX_INPUTS };

typedef struct chain {
  const gpxi_view *shape; /* NULL: there is nothing to join */
  size_t maps, weight, inputs;
  gpxi_use views[MAX_VIEWS];
  size_t view_count;
} chain;

/* Threads do not wait for each other, so an element that is written may be touched by no other
 * thread: two views must be the same elements in the same order, or have none in common. */
static bool add_view(gpxi_lowering *lowering, chain *maps, const gpxi_use *use) {
  gpxi_use *same = NULL;
  for (gpxi_use *known = maps->views; known < maps->views + maps->view_count; known++) {
    if (gpxi_same_memory(known->view, use->view)) same = known;
    else if (((known->access | use->access) & GPX_ACCESS_WRITE) &&
             !gpxi_disjoint(lowering, known->view, use->view))
      return false;
  }
  if (same) same->access |= use->access;
  else if (use->access == GPX_ACCESS_READ && ++maps->inputs > MAX_INPUTS) return false;
  else maps->views[maps->view_count++] = *use;
  return true;
}

/* After a refusal the chain is of no more use. */
static bool extend(gpxi_lowering *lowering, chain *maps, const gpxi_ir_op *op) {
  maps->weight += op->value->weight;
  if (!maps->shape || !gpxi_same_shape(maps->shape, gpxi_view_of(lowering, op->target)) ||
      ++maps->maps > MAX_MAPS || maps->weight > MAX_WEIGHT)
    return false;
  for (size_t i = 0; i < op->use_count; i++)
    if (!add_view(lowering, maps, &op->uses[i])) return false;
  return true;
}

static void form_chains(gpxi_lowering *lowering) {
  gpxi_ir_entry *entry = &lowering->entry;
  chain maps = {0};
  for (gpxi_ir_op *op = entry->ops; op < entry->ops + entry->op_count; op++) {
    if (op->kind == GPXI_OP_TEMP) continue;
    op->fused = op->kind == GPXI_OP_MAP && extend(lowering, &maps, op);
    if (op->fused) continue;
    maps.shape = op->kind == GPXI_OP_MAP ? gpxi_view_of(lowering, op->target) : NULL;
    maps.maps = maps.weight = maps.inputs = maps.view_count = 0;
    if (maps.shape && !extend(lowering, &maps, op)) maps.shape = NULL;
  }
}

static void drop_stores(gpxi_lowering *lowering, gpxi_ir_op *last, const bool *live, void *user) {
  (void)user;
  if (!last->fused || gpxi_next_fused(lowering, last)) return;
  const gpxi_view *later[MAX_MAPS];
  size_t later_count = 0;
  for (gpxi_ir_op *op = last; op; op = op->fused ? gpxi_op_before(lowering, op) : NULL) {
    const gpxi_view *result = gpxi_view_of(lowering, op->target);
    op->unstored = !live[result->buffer->id];
    for (size_t i = 0; i < later_count; i++) op->unstored |= gpxi_same_memory(later[i], result);
    later[later_count++] = result;
  }
}

gpx_status gpxi_pass_fuse_maps(gpxi_lowering *lowering) {
  form_chains(lowering);
  return gpxi_walk_liveness(lowering, drop_stores, NULL);
}
