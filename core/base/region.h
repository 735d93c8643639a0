/* Strided regions of memory, and whether two of them share a byte. */
#ifndef GPX_CORE_BASE_REGION_H
#define GPX_CORE_BASE_REGION_H

#include "core/base/util.h"

/* A run of bytes, repeated along two axes. No size or count is 0, and from its first byte to its
 * last there are at most PTRDIFF_MAX. */
typedef struct gpxi_region {
  const void *start;
  size_t run_bytes;
  struct gpxi_axis {
    size_t count, pitch;
  } axes[2];
} gpxi_region;

/* Exact. With up to two different pitches it takes logarithmic time. With more, regions that
 * interleave may take a step for each of their runs. */
bool gpxi_regions_overlap(const gpxi_region *x, const gpxi_region *y);

#endif
