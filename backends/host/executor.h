/* What a thread of the processor needs to run blocks. A block's threads take turns on one large
 * stack, and the little that a stopped thread has there is copied aside. So a thousand threads
 * need no thousand mappings, and, as on a GPU, one cannot see another's local variables. */
#ifndef GPX_BACKENDS_HOST_EXECUTOR_H
#define GPX_BACKENDS_HOST_EXECUTOR_H

#include <string.h>

#include "backends/host/check/worker.h"
#include "backends/host/fiber.h"
#include "core/base/util.h"

typedef struct host_lane {
  size_t saved_bytes; /* 0 until it has stopped */
  struct gpx_host_request request;
} host_lane;

/* How a module's thread-local variables start. All zeros if the system's loader keeps them. */
typedef struct host_tls_image {
  uint64_t serial; /* never used again */
  const void *initial;
  size_t initial_bytes, bytes, alignment;
} host_tls_image;

typedef struct host_tls_copy {
  uint64_t serial;
  char *memory;
} host_tls_copy;

enum { HOST_TLS_COPIES = 64 };

typedef struct host_executor {
  char *tls;                    /* the running module's thread-local variables */
  struct check_worker *checker; /* while it runs a checked kernel */
  struct gpx_host_work work;
  host_fiber fiber;
  host_lane lanes[GPX_HOST_MAX_BLOCK_THREADS];
  char *saved; /* `stride` bytes for each lane */
  size_t stride;
  host_tls_copy *tls_copies; /* those of recent modules: HOST_TLS_COPIES of them */
  struct lent_column *columns;
} host_executor;

/* This thread's, which lasts as long as it does. NULL when there is no memory. */
host_executor *host_executor_get(void);

/* Gives the code that runs on the executor's stack those variables; false when there is no memory.
 */
bool host_executor_use_tls(host_executor *executor, const host_tls_image *image);

/* Where the stack, the dynamic shared memory and the scheduler's state are. */
check_surroundings host_executor_surroundings(host_executor *executor, size_t shared_bytes);

/* What such code calls to find one: in place of __tls_get_addr(), and through a TLS descriptor. */
void host_tls_address(void);
void host_tls_offset(void);

/* Makes room for stacks of that size; false when there is no memory. */
bool host_executor_widen(host_executor *executor, size_t bytes);

/* Sets aside the thread that has just stopped; false when there is no memory. */
static inline bool host_executor_save(host_executor *executor, size_t lane) {
  size_t bytes = (size_t)(executor->fiber.top - executor->fiber.stopped_at);
  if (bytes > executor->stride && !host_executor_widen(executor, bytes)) return false;
  executor->lanes[lane].saved_bytes = bytes;
  memcpy(executor->saved + lane * executor->stride, executor->fiber.stopped_at, bytes);
  return true;
}

static inline void host_executor_resume(host_executor *executor, size_t lane) {
  size_t bytes = executor->lanes[lane].saved_bytes;
  executor->lanes[lane].saved_bytes = 0;
  executor->fiber.stopped_at = executor->fiber.top - bytes;
  memcpy(executor->fiber.stopped_at, executor->saved + lane * executor->stride, bytes);
  host_fiber_resume(&executor->fiber);
}

/* Frees what work.lend_column() has given out, while the module that has it is still in use. */
void host_executor_take_back_columns(host_executor *executor);

/* Marks the bytes that follow a launch's dynamic shared memory, and says whether they are intact.
 */
void host_executor_fence_shared(host_executor *executor, size_t shared_bytes);
bool host_executor_fence_holds(const host_executor *executor, size_t shared_bytes);

#endif
