#include "frontends/cuda/runtime/work.h"

#include <stdlib.h>
#include <string.h>

cudaError_t rt_work_keep(const rt_work *work, size_t extra_bytes, rt_kept_work **kept) {
  rt_kept_work *made = *kept = malloc(sizeof *made + work->payload_bytes + extra_bytes);
  if (!made) return rt_no_memory();
  atomic_init(&made->references, 1);
  made->work = *work;
  made->work.payload = made->payload;
  if (work->payload_bytes) memcpy(made->payload, work->payload, work->payload_bytes);
  return cudaSuccess;
}

rt_kept_work *rt_work_retain(rt_kept_work *kept) {
  kept->references++;
  return kept;
}

void rt_work_release(rt_kept_work *kept) {
  if (--kept->references) return;
  if (kept->work.release) kept->work.release(kept->payload);
  free(kept);
}
