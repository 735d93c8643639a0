/* Hands out and takes back ranges of an arena whose size is yet to be found. */
#ifndef GPX_CORE_CODEGEN_ARENA_H
#define GPX_CORE_CODEGEN_ARENA_H

#include "core/base/util.h"

/* With more holes the smallest is given up, so that each call takes bounded time. */
enum { GPXI_ARENA_MAX_HOLES = 256 };

typedef struct gpxi_range {
  uint64_t offset, bytes;
} gpxi_range;

/* Starts as {0}. */
typedef struct gpxi_arena {
  uint64_t size;
  gpxi_range holes[GPXI_ARENA_MAX_HOLES + 1]; /* by offset, and not touching */
  size_t hole_count;
} gpxi_arena;

/* Returns an offset: in the hole that fits best, or else at the end. */
uint64_t gpxi_arena_take(gpxi_arena *arena, uint64_t bytes);
void gpxi_arena_give_back(gpxi_arena *arena, gpxi_range range);

#endif
