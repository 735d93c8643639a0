/* Queues work other than launches, so that under GPUPLEX_CHECK its memory is checked first. */
#ifndef GPX_BACKENDS_HOST_CHECKING_H
#define GPX_BACKENDS_HOST_CHECKING_H

#include "backends/host/check/operands.h"
#include "backends/host/stream.h"

typedef struct host_work {
  const char *name; /* such as "a copy" */
  host_task_fn run;
  /* Passes its operands to check_operands(). False if the work must not run. */
  bool (*check)(check_worker *w, const void *payload);
} host_work;

/* As host_stream_submit(). */
gpx_status host_submit_work(host_stream *stream, const host_work *work, const void *payload,
                            size_t payload_bytes);

/* Frees memory from check_allocate(): in the stream's order, or else at once. */
void host_free_checked(host_stream *stream, void *pointer, bool is_ordered);

#endif
