/* Stream capture: while it lasts, a stream's work goes into a graph instead of running. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_CAPTURE_H
#define GPX_FRONTENDS_CUDA_RUNTIME_CAPTURE_H

#include "frontends/cuda/runtime/work.h"

/* Queues the work, or captures a copy of it. */
cudaError_t rt_submit(rt_stream *stream, const rt_work *work);

/* Adds a node to the stream's capture. It takes over the reference to `kept`, even if it fails. */
cudaError_t rt_capture_add(rt_stream *stream, rt_kept_work *kept);

/* Where in a capture an event was recorded. */
typedef struct rt_capture_point {
  _Atomic uint64_t capture; /* its id, or 0 */
  rt_nodes tails;
} rt_capture_point;

cudaError_t rt_capture_record(rt_stream *stream, rt_capture_point *point);

/* A stream that is not being captured joins the point's capture. */
cudaError_t rt_capture_wait(rt_stream *stream, const rt_capture_point *point);

/* A forbidden call *spoils* a capture, which then yields no graph. These spoil the captures that
 * are in their way, and fail if there are any. */

/* Waiting for the stream; for the legacy stream, any use of it. */
cudaError_t rt_capture_allow_wait(rt_stream *stream);
cudaError_t rt_capture_allow_device_wait(const rt_device *device);
/* Allocating, freeing or waiting, which a graph would not repeat. The capture's mode decides. */
cudaError_t rt_capture_allow_unsafe_call(void);

/* These always fail. */
cudaError_t rt_capture_refuse_event(const rt_capture_point *point);
cudaError_t rt_capture_spoil(rt_stream *stream, cudaError_t error);

/* The stream is about to be destroyed. */
void rt_capture_forget_stream(rt_stream *stream);

#endif
