/* One piece of work, such as a launch or a copy, in a form that can be queued at once or kept in a
 * graph. A graph is the runtime's own list of these, so it works alike on every backend. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_WORK_H
#define GPX_FRONTENDS_CUDA_RUNTIME_WORK_H

#include "frontends/cuda/runtime/streams.h"

typedef struct rt_work {
  enum cudaGraphNodeType type;
  gpx_status (*queue)(gpx_stream *stream, const void *payload); /* NULL if there is nothing to do */
  const void *payload;
  size_t payload_bytes;
  const rt_device *device; /* that it must run on; NULL for any */
  /* Whether it only queues what every driver's graphs can hold, and never waits. */
  bool can_be_recorded;
  void (*release)(const void *payload); /* optional: the last graph that had it is gone */
} rt_work;

/* Work with its own copy of the payload. Graphs share it, so it does not change once it is in one.
 */
typedef struct rt_kept_work {
  atomic_size_t references;
  rt_work work;
  max_align_t payload[];
} rt_kept_work;

/* The copy of the payload is followed by `extra_bytes` for the caller to fill. */
cudaError_t rt_work_keep(const rt_work *work, size_t extra_bytes, rt_kept_work **kept);
rt_kept_work *rt_work_retain(rt_kept_work *kept);
void rt_work_release(rt_kept_work *kept);

#endif
