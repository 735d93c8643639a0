/* GCC rarely sees that `blockIdx.x * blockDim.x + threadIdx.x`, which may wrap around, counts up
 * through a sweep. Given the sweep's own signed counter in its place, it splits the loop at
 * `if (i < n)` and vectorises it. The value is the same either way, but that counter ends at
 * 2^31, and a kernel that uses it runs its later threads without a sweep. */
#ifndef GPX_BACKENDS_HOST_REWRITE_GLOBAL_INDEX_H
#define GPX_BACKENDS_HOST_REWRITE_GLOBAL_INDEX_H

#include "backends/host/rewrite/outline.h"

/* Gives the functions that have such a sum the effect USES_SHORT_INDEX. */
void global_index_find(outline *source);
void global_index_substitute(outline *source);

#endif
