/* A GPU runs a warp's lanes in lock step, and two kinds of code depend on that: warp operations
 * without a mask, which are among the lanes that reach them together, and exchanges of data through
 * volatile memory. Threads here run one at a time. So each keeps track of its calls, statements and
 * loop iterations (`__place` in dialect/lanes.h), it stops at such code, and the scheduler lets
 * those that are furthest behind go first. */
#ifndef GPX_BACKENDS_HOST_REWRITE_CONVERGENCE_H
#define GPX_BACKENDS_HOST_REWRITE_CONVERGENCE_H

#include "backends/host/rewrite/outline.h"

/* Adds that bookkeeping, and the stops around volatile accesses, to the functions that need them.
 */
void convergence_track(outline *source);

#endif
