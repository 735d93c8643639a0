/* The order of work. No stream of the core waits for another by itself, so CUDA's rule that the
 * legacy stream and the blocking streams take turns is kept with events. Counters tell when the
 * other side has had no new work, and then there is no event. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_STREAM_ORDER_H
#define GPX_FRONTENDS_CUDA_RUNTIME_STREAM_ORDER_H

#include "frontends/cuda/runtime/streams.h"

/* Whatever is queued on `stream->core` goes between these two. The first puts it behind the other
 * streams that it must wait for. The second takes the status of the queueing. Neither takes a lock,
 * unless the stream is the legacy one and a blocking stream has had work since its last. */
cudaError_t rt_stream_begin(rt_stream *stream);
cudaError_t rt_stream_end(rt_stream *stream, gpx_status status);

/* Fails, and ends the capture, if the stream is being captured. */
cudaError_t rt_stream_sync(rt_stream *stream);

/* Waits for all the work that the device's streams have been given, whatever is being captured. */
cudaError_t rt_streams_sync(rt_device *device);

/* Puts later work of `follower` behind what `leader` has now, through `event`. */
gpx_status rt_stream_follow(rt_stream *follower, rt_stream *leader, gpx_event *event);

#endif
