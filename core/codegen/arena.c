#include "core/codegen/arena.h"

#include <string.h>

static uint64_t end_of(const gpxi_range *range) { return range->offset + range->bytes; }

static void remove_hole(gpxi_arena *arena, gpxi_range *hole) {
  arena->hole_count--;
  memmove(hole, hole + 1, (size_t)(arena->holes + arena->hole_count - hole) * sizeof *hole);
}

/* The smallest hole of at least `bytes`, or NULL. */
static gpxi_range *best_fit(gpxi_arena *arena, uint64_t bytes) {
  gpxi_range *best = NULL;
  for (gpxi_range *hole = arena->holes; hole < arena->holes + arena->hole_count; hole++)
    if (hole->bytes >= bytes && (!best || hole->bytes < best->bytes)) best = hole;
  return best;
}

uint64_t gpxi_arena_take(gpxi_arena *arena, uint64_t bytes) {
  if (!bytes) return 0;
  gpxi_range *hole = best_fit(arena, bytes);
  if (!hole) {
    bool ends_free =
        arena->hole_count && end_of(&arena->holes[arena->hole_count - 1]) == arena->size;
    uint64_t offset = ends_free ? arena->holes[--arena->hole_count].offset : arena->size;
    arena->size = offset + bytes;
    return offset;
  }
  uint64_t offset = hole->offset;
  *hole = (gpxi_range){offset + bytes, hole->bytes - bytes};
  if (!hole->bytes) remove_hole(arena, hole);
  return offset;
}

void gpxi_arena_give_back(gpxi_arena *arena, gpxi_range range) {
  if (!range.bytes) return;
  gpxi_range *hole = arena->holes + arena->hole_count++;
  for (; hole > arena->holes && hole[-1].offset > range.offset; hole--) hole[0] = hole[-1];
  *hole = range;
  if (hole + 1 < arena->holes + arena->hole_count && end_of(hole) == hole[1].offset) {
    hole->bytes += hole[1].bytes;
    remove_hole(arena, hole + 1);
  }
  if (hole > arena->holes && end_of(hole - 1) == hole->offset) {
    hole[-1].bytes += hole->bytes;
    remove_hole(arena, hole);
  }
  if (arena->hole_count > GPXI_ARENA_MAX_HOLES) remove_hole(arena, best_fit(arena, 0));
}
