/* Operations (launches, copies, fills, GEMMs and frees) and what orders them: their stream, events,
 * and the host's waits. All of that is known when an operation is queued.
 *
 * The host's threads may tell one another anything, so they count as one. */
#ifndef GPX_BACKENDS_HOST_CHECK_ORDER_H
#define GPX_BACKENDS_HOST_CHECK_ORDER_H

#include "backends/host/check/clock.h"
#include "backends/host/check/code.h"

typedef struct check_stream check_stream;

/* NULL when there is no memory. */
check_stream *check_stream_open(void);
void check_stream_close(check_stream *stream);

/* These three do nothing for a NULL stream or an empty clock, as when nothing is checked. */

/* Makes `point` the present end of the stream. */
void check_stream_mark(check_stream *stream, check_clock *point);
void check_stream_await(check_stream *stream, const check_clock *point);
void check_host_has_reached(const check_clock *point);

void check_mark_all_streams(check_clock *point);
bool check_host_has_waited_for(uint64_t id);

enum { NAMED_ARGUMENTS = 32 };

typedef struct check_launch {
  check_kernel *kernel;
  uint32_t grid[3], block[3], lanes;
  uintptr_t arguments[NAMED_ARGUMENTS]; /* those that are pointers; 0 for the others */
} check_launch;

typedef struct check_operation {
  atomic_size_t references;
  uint64_t id;
  check_clock clock; /* what comes before it */
  const char *name;  /* "a copy", or the kernel's */
  struct check_operation *later;

  /* Any other operation than a launch counts as one thread with no kernel. */
  check_kernel *kernel;
  uint32_t grid[3], block[3], lanes;
  uintptr_t arguments[NAMED_ARGUMENTS];
  atomic_bool has_flags;          /* a thread has spun or used a fence */
  _Atomic uint64_t grid_times[2]; /* of the last two grid barriers */

  struct finding *findings; /* guarded by findings.c */
} check_operation;

/* Adds one to the end of the stream. `launch` may be NULL. NULL when there is no memory. */
check_operation *check_operation_create(check_stream *stream, const char *name,
                                        const check_launch *launch);

/* A new reference, or NULL if its stream has had too many operations since. */
check_operation *check_operation_find(uint64_t id);
void check_operation_release(check_operation *operation); /* accepts NULL */

static inline bool check_operation_follows(const check_operation *operation, uint64_t id) {
  return stream_of(id) == stream_of(operation->id) || check_clock_covers(&operation->clock, id);
}

#endif
