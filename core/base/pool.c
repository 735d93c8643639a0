#include "core/base/pool.h"

#include <stdlib.h>
#include <string.h>

enum { ALIGNMENT = 16, FIRST_BLOCK_BYTES = 512, LARGEST_BLOCK_BYTES = 1 << 20 };

typedef struct gpxi_pool_block {
  struct gpxi_pool_block *previous;
  size_t bytes;
  _Alignas(ALIGNMENT) char data[];
} block;

static bool grow(gpxi_pool *pool, size_t needed) {
  size_t bytes = pool->blocks ? 2 * pool->blocks->bytes : FIRST_BLOCK_BYTES;
  bytes = GPXI_MAX(needed, GPXI_MIN(bytes, (size_t)LARGEST_BLOCK_BYTES));
  block *added = malloc(sizeof *added + bytes);
  if (!added) return false;
  added->previous = pool->blocks;
  added->bytes = bytes;
  *pool = (gpxi_pool){added->data, bytes, added};
  return true;
}

void *gpxi_pool_array(gpxi_pool *pool, size_t count, size_t item_size) {
  static _Alignas(ALIGNMENT) char nothing;
  size_t bytes;
  bool too_large = __builtin_mul_overflow(count, item_size, &bytes) || bytes > SIZE_MAX / 4;
  if (!too_large && !bytes) return &nothing;
  bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
  if (too_large || (bytes > pool->left && !grow(pool, bytes))) {
    gpxi_no_memory();
    return NULL;
  }
  void *items = memset(pool->next, 0, bytes);
  pool->next += bytes;
  pool->left -= bytes;
  return items;
}

void *gpxi_pool_copy(gpxi_pool *pool, const void *items, size_t count, size_t item_size) {
  void *copy = gpxi_pool_array(pool, count, item_size);
  return copy && count ? memcpy(copy, items, count * item_size) : copy;
}

gpx_status gpxi_pool_keep_text(gpxi_pool *pool, const char **text) {
  if (!*text) return GPX_OK;
  *text = gpxi_pool_copy(pool, *text, strlen(*text) + 1, 1);
  return *text ? GPX_OK : GPX_ERROR_OUT_OF_MEMORY;
}

void gpxi_pool_free(gpxi_pool *pool) {
  for (block *next = pool->blocks, *previous; next; next = previous) {
    previous = next->previous;
    free(next);
  }
  *pool = (gpxi_pool){0};
}
