#include "frontends/cuda/runtime/capture.h"

#include <stdlib.h>

#include "frontends/cuda/runtime/graph.h"
#include "frontends/cuda/runtime/stream_order.h"

typedef struct rt_capture {
  uint64_t id;
  rt_graph *graph;
  rt_stream *origin;  /* on which it began */
  rt_stream *streams; /* that one and those that have joined, through next_captured */
  enum cudaStreamCaptureMode mode;
  pthread_t thread;
  bool is_spoilt;
  struct rt_capture *next;
} rt_capture;

/* Guards the captures, and the tails of streams and events. Work outside captures never takes it.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static _Atomic(rt_capture *) captures;
static _Thread_local enum cudaStreamCaptureMode thread_mode;

static cudaError_t unlock_with(cudaError_t error) {
  pthread_mutex_unlock(&lock);
  return error;
}

#define LOCKED(call) (pthread_mutex_lock(&lock), unlock_with(call))

static cudaError_t spoil(rt_capture *capture, cudaError_t error) {
  if (capture && error) capture->is_spoilt = true;
  return error;
}

/* Another thread may have ended the capture since the caller saw it. */
static cudaError_t check_open(const rt_capture *capture) {
  if (capture && !capture->is_spoilt) return cudaSuccess;
  return rt_fail(cudaErrorStreamCaptureInvalidated, "a forbidden call has spoilt the capture");
}

static void join(rt_capture *capture, rt_stream *stream) {
  stream->tails.count = 0;
  stream->next_captured = capture->streams;
  capture->streams = stream;
  stream->capture = capture;
  if (stream->kind == RT_BLOCKING) stream->device->blocking_captures++;
}

static void leave(rt_stream *stream) {
  rt_stream **link = &stream->capture->streams;
  while (*link != stream) link = &(*link)->next_captured;
  *link = stream->next_captured;
  stream->capture = NULL;
  if (stream->kind == RT_BLOCKING) stream->device->blocking_captures--;
}

/* Gives its graph, which the caller releases outside the lock: that may wait for the device. */
static rt_graph *dissolve(rt_capture *capture) {
  rt_graph *graph = capture->graph;
  while (capture->streams) leave(capture->streams);
  rt_capture *before = captures;
  while (before && before->next != capture) before = before->next;
  if (before) before->next = capture->next;
  else captures = capture->next;
  free(capture);
  return graph;
}

static rt_capture *find(uint64_t id) {
  rt_capture *capture = captures;
  while (capture && capture->id != id) capture = capture->next;
  return capture;
}

static cudaError_t add(rt_stream *stream, rt_kept_work *kept) {
  rt_capture *capture = stream->capture;
  RT_TRY(check_open(capture));
  RT_TRY(spoil(capture, rt_graph_append(capture->graph, &stream->tails, rt_work_retain(kept))));
  stream->tails.count = 0;
  return spoil(capture, rt_nodes_add(&stream->tails, capture->graph->count - 1));
}

cudaError_t rt_capture_add(rt_stream *stream, rt_kept_work *kept) {
  cudaError_t error = LOCKED(add(stream, kept));
  rt_work_release(kept);
  return error;
}

cudaError_t rt_submit(rt_stream *stream, const rt_work *work) {
  if (GPXI_UNLIKELY(stream->capture)) {
    rt_kept_work *kept;
    RT_TRY(rt_work_keep(work, 0, &kept));
    return rt_capture_add(stream, kept);
  }
  RT_TRY(rt_stream_begin(stream));
  return rt_stream_end(stream, work->queue(stream->core, work->payload));
}

static cudaError_t record(rt_stream *stream, rt_capture_point *point) {
  rt_capture *capture = stream->capture;
  RT_TRY(check_open(capture));
  point->capture = capture->id;
  point->tails.count = 0;
  return spoil(capture, rt_nodes_add_all(&point->tails, &stream->tails));
}

cudaError_t rt_capture_record(rt_stream *stream, rt_capture_point *point) {
  return LOCKED(record(stream, point));
}

static cudaError_t wait_for(rt_stream *stream, const rt_capture_point *point) {
  rt_capture *capture = find(point->capture);
  if (!capture)
    return rt_fail(cudaErrorInvalidValue,
                   "the event was last recorded in a capture that has ended");
  RT_TRY(check_open(capture));
  if (stream->kind == RT_LEGACY)
    return spoil(capture, rt_fail(cudaErrorStreamCaptureImplicit,
                                  "the legacy stream cannot wait for a captured event"));
  if (stream->capture && stream->capture != capture)
    return spoil(stream->capture, spoil(capture, rt_fail(cudaErrorStreamCaptureMerge,
                                                         "the event is of another capture")));
  if (!stream->capture) join(capture, stream);
  return spoil(capture, rt_nodes_add_all(&stream->tails, &point->tails));
}

cudaError_t rt_capture_wait(rt_stream *stream, const rt_capture_point *point) {
  return LOCKED(wait_for(stream, point));
}

/* Spoils the captures that have a stream of the device, and tells whether there were any. */
static bool spoil_on_device(const rt_device *device, bool only_blocking) {
  bool found = false;
  pthread_mutex_lock(&lock);
  for (rt_capture *capture = captures; capture; capture = capture->next)
    for (const rt_stream *stream = capture->streams; stream; stream = stream->next_captured)
      if (stream->device == device && (stream->kind == RT_BLOCKING || !only_blocking))
        found = capture->is_spoilt = true;
  pthread_mutex_unlock(&lock);
  return found;
}

cudaError_t rt_capture_spoil(rt_stream *stream, cudaError_t error) {
  return LOCKED(spoil(stream->capture, error));
}

cudaError_t rt_capture_allow_wait(rt_stream *stream) {
  if (stream->capture)
    return rt_capture_spoil(
        stream, rt_fail(cudaErrorStreamCaptureUnsupported, "the stream is being captured"));
  const rt_device *device = stream->device;
  if (stream->kind == RT_LEGACY && device->blocking_captures && spoil_on_device(device, true))
    return rt_fail(cudaErrorStreamCaptureImplicit,
                   "the legacy stream cannot be used while a blocking stream is being captured");
  return cudaSuccess;
}

cudaError_t rt_capture_allow_device_wait(const rt_device *device) {
  if (!captures || !spoil_on_device(device, false)) return cudaSuccess;
  return rt_fail(cudaErrorStreamCaptureUnsupported, "a stream of the device is being captured");
}

cudaError_t rt_capture_allow_unsafe_call(void) {
  if (!captures || thread_mode == cudaStreamCaptureModeRelaxed) return cudaSuccess;
  bool found = false;
  pthread_mutex_lock(&lock);
  for (rt_capture *capture = captures; capture; capture = capture->next) {
    bool forbids = pthread_equal(capture->thread, pthread_self())
                       ? capture->mode != cudaStreamCaptureModeRelaxed
                       : capture->mode == cudaStreamCaptureModeGlobal &&
                             thread_mode == cudaStreamCaptureModeGlobal;
    if (forbids) found = capture->is_spoilt = true;
  }
  pthread_mutex_unlock(&lock);
  if (!found) return cudaSuccess;
  return rt_fail(cudaErrorStreamCaptureUnsupported,
                 "during a capture, this call needs cudaStreamCaptureModeRelaxed");
}

static cudaError_t refuse_event(const rt_capture_point *point) {
  rt_capture *capture = find(point->capture);
  return spoil(capture, rt_fail(capture ? cudaErrorCapturedEvent : cudaErrorInvalidValue,
                                "the event was last recorded in a capture"));
}

cudaError_t rt_capture_refuse_event(const rt_capture_point *point) {
  return LOCKED(refuse_event(point));
}

void rt_capture_forget_stream(rt_stream *stream) {
  if (!stream->capture) return;
  rt_graph *graph = NULL;
  pthread_mutex_lock(&lock);
  rt_capture *capture = stream->capture;
  if (capture && capture->origin == stream) graph = dissolve(capture);
  else if (capture) leave(stream);
  pthread_mutex_unlock(&lock);
  if (graph) rt_graph_destroy(graph);
}

static cudaError_t start(rt_stream *stream, enum cudaStreamCaptureMode mode) {
  static uint64_t ids;
  if (stream->capture)
    return rt_fail(cudaErrorIllegalState, "the stream is being captured already");
  rt_capture *capture = malloc(sizeof *capture);
  if (!capture) return rt_no_memory();
  *capture = (rt_capture){
      .id = ++ids, .origin = stream, .mode = mode, .thread = pthread_self(), .next = captures};
  cudaError_t error = rt_graph_create(&capture->graph);
  if (error) {
    free(capture);
    return error;
  }
  join(capture, stream);
  captures = capture;
  return cudaSuccess;
}

static cudaError_t begin(cudaStream_t handle, enum cudaStreamCaptureMode mode) {
  RT_REQUIRE((unsigned)mode <= cudaStreamCaptureModeRelaxed);
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  if (stream->kind == RT_LEGACY)
    return rt_fail(cudaErrorStreamCaptureUnsupported, "the legacy stream cannot be captured");
  return LOCKED(start(stream, mode));
}

/* The origin must come after every node. Captured nodes come only after earlier ones. */
static cudaError_t check_joined(const rt_capture *capture) {
  const rt_graph *graph = capture->graph;
  bool *reached = calloc(graph->count + 1, sizeof *reached);
  if (!reached) return rt_no_memory();
  const rt_nodes *earlier = &capture->origin->tails;
  size_t left = graph->count;
  for (;; earlier = &graph->nodes[--left]->after) {
    for (size_t i = 0; i < earlier->count; i++) reached[earlier->items[i]] = true;
    if (!left || !reached[left - 1]) break;
  }
  free(reached);
  if (!left) return cudaSuccess;
  return rt_fail(cudaErrorStreamCaptureUnjoined,
                 "the stream that began the capture must wait for all those that joined it");
}

/* Puts out the graph if the capture is over, even if that is of no use. */
static cudaError_t finish(rt_stream *stream, rt_graph **graph) {
  rt_capture *capture = stream->capture;
  if (!capture) return rt_fail(cudaErrorIllegalState, "the stream is not being captured");
  if (capture->origin != stream)
    return spoil(capture,
                 rt_fail(cudaErrorStreamCaptureUnmatched, "another stream began the capture"));
  cudaError_t error = check_open(capture);
  if (capture->mode != cudaStreamCaptureModeRelaxed &&
      !pthread_equal(capture->thread, pthread_self()))
    error = rt_fail(cudaErrorStreamCaptureWrongThread, "another thread began the capture");
  if (!error) error = check_joined(capture);
  *graph = dissolve(capture);
  return error;
}

static cudaError_t end(cudaStream_t handle, cudaGraph_t *result) {
  rt_stream *stream;
  rt_graph *graph = NULL;
  RT_TRY(rt_stream_of(handle, &stream));
  cudaError_t error = LOCKED(finish(stream, &graph));
  if (graph && (error || !result)) rt_graph_destroy(graph);
  if (result) *result = error ? NULL : graph;
  return error;
}

static cudaError_t get_info(cudaStream_t handle, enum cudaStreamCaptureStatus *status,
                            unsigned long long *id) {
  RT_REQUIRE(status);
  rt_stream *stream;
  RT_TRY(rt_stream_of(handle, &stream));
  if (stream->kind == RT_LEGACY && stream->device->blocking_captures)
    return rt_fail(cudaErrorStreamCaptureImplicit, "a blocking stream is being captured");
  *status = cudaStreamCaptureStatusNone;
  if (!stream->capture) return cudaSuccess;
  pthread_mutex_lock(&lock);
  const rt_capture *capture = stream->capture;
  if (capture)
    *status =
        capture->is_spoilt ? cudaStreamCaptureStatusInvalidated : cudaStreamCaptureStatusActive;
  if (capture && id) *id = capture->id;
  return unlock_with(cudaSuccess);
}

static cudaError_t exchange_mode(enum cudaStreamCaptureMode *mode) {
  RT_REQUIRE(mode && (unsigned)*mode <= cudaStreamCaptureModeRelaxed);
  enum cudaStreamCaptureMode old = thread_mode;
  thread_mode = *mode;
  *mode = old;
  return cudaSuccess;
}

RT_DEFINE_ON_STREAM(cudaStreamBeginCapture, (cudaStream_t stream, enum cudaStreamCaptureMode mode),
                    begin(STREAM(stream), mode))
RT_DEFINE_ON_STREAM(cudaStreamEndCapture, (cudaStream_t stream, cudaGraph_t *graph),
                    end(STREAM(stream), graph))
RT_DEFINE_ON_STREAM(cudaStreamIsCapturing,
                    (cudaStream_t stream, enum cudaStreamCaptureStatus *status),
                    get_info(STREAM(stream), status, NULL))
RT_DEFINE_ON_STREAM(cudaStreamGetCaptureInfo,
                    (cudaStream_t stream, enum cudaStreamCaptureStatus *status,
                     unsigned long long *id),
                    get_info(STREAM(stream), status, id))
RT_DEFINE(cudaThreadExchangeStreamCaptureMode, (enum cudaStreamCaptureMode * mode),
          exchange_mode(mode))
