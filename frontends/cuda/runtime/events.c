#include "frontends/cuda/runtime/events.h"

#include <stdlib.h>

#include "frontends/cuda/runtime/capture.h"
#include "frontends/cuda/runtime/stream_order.h"

typedef struct CUevent_st {
  rt_handle handle;
  rt_device *device;
  gpx_event *core;
  bool is_timed;
  atomic_bool was_recorded;
  rt_capture_point captured; /* its latest record, if that was in a capture */
} rt_event;

static rt_handles handles = RT_HANDLES(rt_event);

static cudaError_t create(cudaEvent_t *handle, unsigned flags) {
  RT_REQUIRE(handle && flags <= (cudaEventBlockingSync | cudaEventDisableTiming));
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  rt_event *event = rt_handle_create(&handles);
  if (!event) return rt_no_memory();
  event->device = device;
  event->is_timed = !(flags & cudaEventDisableTiming);
  gpx_status status =
      gpx_event_create(device->core, event->is_timed ? GPX_EVENT_TIMING : 0, &event->core);
  if (status != GPX_OK) {
    rt_handle_destroy(&handles, event);
    return rt_device_fail(device, status);
  }
  rt_handle_publish(&handles, event);
  *handle = event;
  return cudaSuccess;
}

static cudaError_t check_live(const rt_event *event) {
  if (rt_handle_is_live(&handles, event)) return cudaSuccess;
  return rt_fail(cudaErrorInvalidResourceHandle,
                 "%p is not an event that this runtime has created, or it was destroyed",
                 (const void *)event);
}

static cudaError_t destroy(rt_event *event) {
  RT_TRY(check_live(event));
  const rt_device *device = event->device;
  if (rt_is_shut()) return rt_device_health(device);
  gpx_event_release(event->core);
  free(event->captured.tails.items);
  rt_handle_destroy(&handles, event);
  return rt_device_health(device);
}

static void destroy_if_on(void *event, void *device) {
  if (((rt_event *)event)->device == device) destroy(event);
}

void rt_events_destroy_all(rt_device *device) { rt_handles_each(&handles, destroy_if_on, device); }

static cudaError_t record(rt_event *event, cudaStream_t handle, unsigned flags) {
  RT_REQUIRE(flags == cudaEventRecordDefault);
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(check_live(event));
  if (event->device != stream->device)
    return rt_fail(cudaErrorInvalidResourceHandle, "the event is of device %d and the stream of %d",
                   event->device->number, stream->device->number);
  if (stream->capture) return rt_capture_record(stream, &event->captured);
  RT_TRY(rt_stream_begin(stream));
  RT_TRY(rt_stream_end(stream, gpx_event_record(event->core, stream->core)));
  event->captured.capture = 0;
  event->was_recorded = true;
  return cudaSuccess;
}

static cudaError_t wait_for(cudaStream_t handle, rt_event *event, unsigned flags) {
  RT_REQUIRE(flags == cudaEventWaitDefault);
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  RT_TRY(check_live(event));
  if (event->captured.capture) return rt_capture_wait(stream, &event->captured);
  if (!event->was_recorded) return cudaSuccess;
  if (stream->capture)
    return rt_capture_spoil(stream, rt_fail(cudaErrorStreamCaptureIsolation,
                                            "the event was recorded outside the capture"));
  RT_TRY(rt_stream_begin(stream));
  return rt_stream_end(stream, gpx_stream_wait(stream->core, event->core));
}

static cudaError_t check_observable(const rt_event *event) {
  RT_TRY(check_live(event));
  RT_TRY(rt_device_health(event->device));
  return event->captured.capture ? rt_capture_refuse_event(&event->captured) : cudaSuccess;
}

static cudaError_t check_done(rt_event *event) {
  bool done = false;
  RT_TRY(rt_check_wait(event->device, gpx_event_query(event->core, &done)));
  return done ? cudaSuccess : cudaErrorNotReady;
}

static cudaError_t query(rt_event *event) {
  RT_TRY(check_observable(event));
  RT_TRY(rt_capture_allow_unsafe_call());
  return check_done(event);
}

static cudaError_t synchronize(rt_event *event) {
  RT_TRY(check_observable(event));
  RT_TRY(rt_capture_allow_unsafe_call());
  return rt_check_wait(event->device, gpx_event_sync(event->core));
}

static cudaError_t check_timed(const rt_event *event) {
  RT_TRY(check_observable(event));
  if (event->is_timed && event->was_recorded) return cudaSuccess;
  return rt_fail(cudaErrorInvalidResourceHandle, "an event %s",
                 event->is_timed ? "was never recorded" : "was created without timing");
}

static cudaError_t elapsed(float *milliseconds, rt_event *start, rt_event *end) {
  RT_REQUIRE(milliseconds);
  RT_TRY(check_timed(start));
  RT_TRY(check_timed(end));
  if (start->device != end->device)
    return rt_fail(cudaErrorInvalidResourceHandle, "the events are of different devices");
  RT_TRY(check_done(start));
  RT_TRY(check_done(end));
  double seconds;
  RT_TRY(rt_check(end->device, gpx_event_elapsed(start->core, end->core, &seconds)));
  *milliseconds = (float)(seconds * 1000);
  return cudaSuccess;
}

RT_DEFINE(cudaEventCreate, (cudaEvent_t * event), create(event, cudaEventDefault))
RT_DEFINE(cudaEventCreateWithFlags, (cudaEvent_t * event, unsigned flags), create(event, flags))
RT_DEFINE_RELEASE(cudaEventDestroy, (cudaEvent_t event), destroy(event))
RT_DEFINE(cudaEventQuery, (cudaEvent_t event), query(event))
RT_DEFINE(cudaEventSynchronize, (cudaEvent_t event), synchronize(event))
RT_DEFINE(cudaEventElapsedTime, (float *milliseconds, cudaEvent_t start, cudaEvent_t end),
          elapsed(milliseconds, start, end))
RT_DEFINE_ON_STREAM(cudaEventRecord, (cudaEvent_t event, cudaStream_t stream),
                    record(event, STREAM(stream), cudaEventRecordDefault))
RT_DEFINE_ON_STREAM(cudaEventRecordWithFlags,
                    (cudaEvent_t event, cudaStream_t stream, unsigned flags),
                    record(event, STREAM(stream), flags))
RT_DEFINE_ON_STREAM(cudaStreamWaitEvent, (cudaStream_t stream, cudaEvent_t event, unsigned flags),
                    wait_for(STREAM(stream), event, flags))
