/* The whole check of one access, for all that the hooks' quick way does not settle. */
#ifndef GPX_BACKENDS_HOST_CHECK_ACCESS_H
#define GPX_BACKENDS_HOST_CHECK_ACCESS_H

#include "backends/host/check/worker.h"

/* Checks an access that a kernel is about to make, and fills in its site and region. False if it
 * would do harm, and the kernel must stop. */
bool check_kernels_access(check_worker *w, hook_caller caller, check_access *access);

/* What part of the bytes that an access reads nothing has written. */
typedef struct unwritten_part {
  uintptr_t first; /* 0 if there is none */
  bool has_written;
} unwritten_part;

/* Compares an access that lies inside its region with the shadow, and records it there. */
void check_trace_access(check_worker *w, const check_access *access, unwritten_part *unwritten);

/* Reports a read of which `unwritten` is the whole account, if it deserves that. */
void check_judge_read(check_worker *w, const check_access *access, unwritten_part unwritten);

/* Does what has been put off, and lets go of the lines if another worker wants one. Every store
 * whose hook has been called must have happened. */
void check_settle(check_worker *w);

/* Whether the running thread's hooks must all go the slow way. */
static inline bool check_needs_care(const warp_facts *warp) {
  return warp->has_lane_times || warp->undefined;
}

#endif
