#include "frontends/cuda/runtime/stream_order.h"

#include <stdlib.h>

#include "frontends/cuda/runtime/capture.h"

gpx_status rt_stream_follow(rt_stream *follower, rt_stream *leader, gpx_event *event) {
  GPXI_TRY(gpx_event_record(event, leader->core));
  return gpx_stream_wait(follower->core, event);
}

/* `followed_work` is stored last, so another thread that finds it current finds the waits too. */
static gpx_status follow_blocking_streams(rt_stream *legacy) {
  rt_device *device = legacy->device;
  gpx_status status = GPX_OK;
  pthread_mutex_lock(&device->lock);
  uint64_t all = device->blocking_work;
  for (rt_stream *stream = device->streams; stream && status == GPX_OK; stream = stream->next) {
    uint64_t work = stream->work;
    if (stream->kind != RT_BLOCKING || work <= GPXI_MAX(stream->led, stream->synced)) continue;
    status = rt_stream_follow(legacy, stream, stream->end);
    if (status == GPX_OK) stream->led = work;
  }
  if (status == GPX_OK) device->followed_work = all;
  pthread_mutex_unlock(&device->lock);
  return status;
}

static gpx_status follow_legacy_stream(rt_stream *stream) {
  rt_stream *legacy = stream->device->legacy;
  uint64_t work = legacy->work;
  if (work <= stream->followed) return GPX_OK;
  if (work > legacy->synced) GPXI_TRY(rt_stream_follow(stream, legacy, stream->legacy_end));
  stream->followed = work;
  return GPX_OK;
}

cudaError_t rt_stream_begin(rt_stream *stream) {
  rt_device *device = stream->device;
  if (stream->kind == RT_NON_BLOCKING) return cudaSuccess;
  if (stream->kind == RT_BLOCKING) return rt_check(device, follow_legacy_stream(stream));
  if (GPXI_UNLIKELY(device->blocking_captures)) RT_TRY(rt_capture_allow_wait(stream));
  if (device->followed_work == device->blocking_work) return cudaSuccess;
  return rt_check(device, follow_blocking_streams(stream));
}

cudaError_t rt_stream_end(rt_stream *stream, gpx_status status) {
  stream->work++;
  if (stream->kind == RT_BLOCKING) stream->device->blocking_work++;
  return rt_check(stream->device, status);
}

/* Of two threads that wait at once, the one that saw less may store last. That costs only a wait.
 */
cudaError_t rt_stream_sync(rt_stream *stream) {
  RT_TRY(rt_capture_allow_wait(stream));
  uint64_t work = stream->work;
  if (stream->kind == RT_LEGACY) RT_TRY(rt_stream_begin(stream));
  RT_TRY(rt_check_wait(stream->device, gpx_stream_sync(stream->core)));
  stream->synced = work;
  return cudaSuccess;
}

typedef struct busy_stream {
  gpx_stream *core; /* retained */
  uint64_t work;
} busy_stream;

static gpx_status list_busy(rt_device *device, busy_stream **list, size_t *count) {
  size_t capacity = 0;
  gpx_status status = GPX_OK;
  pthread_mutex_lock(&device->lock);
  for (rt_stream *stream = device->streams; stream && status == GPX_OK; stream = stream->next) {
    uint64_t work = stream->work;
    if (work <= stream->synced) continue;
    status = gpxi_reserve(list, &capacity, *count + 1, sizeof **list);
    if (status == GPX_OK)
      (*list)[(*count)++] = (busy_stream){gpx_stream_retain(stream->core), work};
  }
  pthread_mutex_unlock(&device->lock);
  return status;
}

/* `list` is in the order of the device's own, from which streams may have gone. */
static void note_synced(rt_device *device, const busy_stream *list, size_t count) {
  pthread_mutex_lock(&device->lock);
  const busy_stream *next = list;
  for (rt_stream *stream = device->streams; stream && next < list + count; stream = stream->next)
    if (stream->core == next->core) stream->synced = next++->work;
  pthread_mutex_unlock(&device->lock);
}

/* The waits are outside the lock, since the work may be waiting for what another thread is about to
 * queue. Every stream is waited for even after a failure, as the caller may be freeing memory. */
cudaError_t rt_streams_sync(rt_device *device) {
  rt_stream *legacy = device->legacy;
  if (!legacy) return cudaSuccess;
  busy_stream *list = NULL;
  size_t count = 0;
  uint64_t legacy_work = legacy->work;
  cudaError_t error = rt_error_of(list_busy(device, &list, &count));
  for (size_t i = 0; i <= count; i++) {
    cudaError_t own =
        rt_check_wait(device, gpx_stream_sync(i < count ? list[i].core : legacy->core));
    if (!error) error = own;
  }
  if (!error) legacy->synced = legacy_work;
  if (!error && count) note_synced(device, list, count);
  for (size_t i = 0; i < count; i++) gpx_stream_release(list[i].core);
  free(list);
  return error;
}

static cudaError_t synchronize(cudaStream_t handle) {
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(rt_capture_allow_wait(stream));
  RT_TRY(rt_capture_allow_unsafe_call());
  return rt_stream_sync(stream);
}

/* The legacy stream is done only when the blocking streams are. */
static cudaError_t query(cudaStream_t handle) {
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(rt_capture_allow_wait(stream));
  rt_device *device = stream->device;
  bool done = false;
  gpx_status status = gpx_stream_query(stream->core, &done);
  if (stream->kind == RT_LEGACY) {
    pthread_mutex_lock(&device->lock);
    for (rt_stream *other = device->streams; other && done && !status; other = other->next)
      if (other->kind == RT_BLOCKING && other->work > other->synced)
        status = gpx_stream_query(other->core, &done);
    pthread_mutex_unlock(&device->lock);
  }
  RT_TRY(rt_check_wait(device, status));
  return done ? cudaSuccess : cudaErrorNotReady;
}

RT_DEFINE_ON_STREAM(cudaStreamSynchronize, (cudaStream_t stream), synchronize(STREAM(stream)))
RT_DEFINE_ON_STREAM(cudaStreamQuery, (cudaStream_t stream), query(STREAM(stream)))
