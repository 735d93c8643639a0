/* Many small allocations that are freed together. */
#ifndef GPX_CORE_BASE_POOL_H
#define GPX_CORE_BASE_POOL_H

#include "core/base/util.h"

/* Starts as {0}, or with `next` and `left` set to storage, aligned to 16 bytes, to use first. */
typedef struct gpxi_pool {
  char *next;
  size_t left;
  struct gpxi_pool_block *blocks;
} gpxi_pool;

/* Zeroed and aligned to 16 bytes. NULL only on failure, and then the detail is set. */
void *gpxi_pool_array(gpxi_pool *pool, size_t count, size_t item_size);
void *gpxi_pool_copy(gpxi_pool *pool, const void *items, size_t count, size_t item_size);

/* Replaces `*text`, unless it is NULL, by a copy. */
gpx_status gpxi_pool_keep_text(gpxi_pool *pool, const char **text);
void gpxi_pool_free(gpxi_pool *pool);

#endif
