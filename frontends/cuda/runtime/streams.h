/* Streams. Each is a stream of the core; stream_order.h says how work is put on one. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_STREAMS_H
#define GPX_FRONTENDS_CUDA_RUNTIME_STREAMS_H

#include "frontends/cuda/runtime/devices.h"
#include "frontends/cuda/runtime/handles.h"

/* Some of a graph's nodes, by their places in it. Starts as {0}. */
typedef struct rt_nodes {
  size_t *items;
  size_t count, capacity;
} rt_nodes;

typedef enum rt_stream_kind { RT_LEGACY, RT_BLOCKING, RT_NON_BLOCKING } rt_stream_kind;

typedef struct CUstream_st {
  rt_handle handle; /* live only if it came from cudaStreamCreate() */
  rt_device *device;
  gpx_stream *core;
  rt_stream_kind kind;
  int priority;
  uint64_t id; /* no other stream has had it */

  /* `work` counts the calls that have queued something. The others are earlier values of it. */
  _Atomic uint64_t work, synced;
  _Atomic uint64_t followed; /* the legacy stream's, when this one last waited for that */
  gpx_event *legacy_end;     /* for that wait */

  /* Guarded by the device's lock. */
  uint64_t led; /* when the legacy stream last waited for this one */
  gpx_event *end;
  struct CUstream_st *next, **link;

  /* These belong to capture.c. */
  _Atomic(struct rt_capture *) capture;
  rt_nodes tails; /* what the next captured node comes after */
  struct CUstream_st *next_captured;
} rt_stream;

/* The stream that a handle names. NULL is the legacy stream. Fails with a sticky error too. */
cudaError_t rt_stream_of(cudaStream_t handle, rt_stream **stream);
cudaError_t rt_legacy_stream(rt_device *device, rt_stream **stream);

/* Destroys the device's streams that the program has made. */
void rt_streams_destroy_all(rt_device *device);

#endif
