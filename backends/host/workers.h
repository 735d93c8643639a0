/* The worker threads that all streams share. */
#ifndef GPX_BACKENDS_HOST_WORKERS_H
#define GPX_BACKENDS_HOST_WORKERS_H

#include "core/base/util.h"

/* Fixes their number, when the device is opened. They start on first need. */
void host_workers_configure(size_t count);

/* The most threads that work on one loop, its caller included. */
size_t host_worker_count(void);

typedef void (*host_range_fn)(void *user, uint64_t begin, uint64_t end);

/* Covers [0, count) with ranges, which start in ascending order and are multiples of `grain` but
 * for the last, and returns when all are done. The caller takes part, so the loop progresses
 * however busy the workers are. */
void host_parallel_for(uint64_t count, uint64_t grain, host_range_fn body, void *user);

/* Gives this thread the default floating-point modes. A new thread has those of its creator. */
void host_reset_floating_point(void);

/* Polls `ready` for some microseconds, which is less than sleeping and being woken would cost. */
bool host_spin_until(bool (*ready)(void *subject), void *subject);

#endif
