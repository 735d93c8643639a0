/* What stream-ordered memory shares with the other kinds. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_MEMORY_H
#define GPX_FRONTENDS_CUDA_RUNTIME_MEMORY_H

#include "frontends/cuda/runtime/allocations.h"
#include "frontends/cuda/runtime/streams.h"

enum { RT_FREED_BY_CUDA_FREE = RT_PLAIN | RT_POOLED | RT_OF_GRAPH | RT_MANAGED };

/* Allocates on the stream's device, and keeps a record. Zero bytes give NULL. */
cudaError_t rt_allocate(rt_stream *stream, rt_memory_kind kind, size_t bytes, unsigned flags,
                        void **pointer);

#endif
