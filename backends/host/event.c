#include "backends/host/event.h"

#include <stdatomic.h>
#include <stdlib.h>

#include "backends/host/stream.h"

/* Each record has its own, since an earlier one may still be queued on another stream. */
typedef struct stamp {
  atomic_int references;
  atomic_uint_fast64_t nanoseconds;
} stamp;

typedef struct host_event {
  pthread_mutex_t lock;
  bool is_timed;
  host_mark mark;
  stamp *stamp;
  check_clock point; /* the mark, for the checker */
} host_event;

static void release_stamp(stamp *s) {
  if (s && --s->references == 0) free(s);
}

static void take_time(void *payload) {
  stamp *s = *(stamp **)payload;
  s->nanoseconds = gpxi_now_ns();
  release_stamp(s);
}

static gpx_status queue_stamp(host_stream *stream, stamp **queued) {
  stamp *s = malloc(sizeof *s);
  stamp **task = s ? host_task_create(NULL, take_time, sizeof s) : NULL;
  if (!task) {
    free(s);
    return gpxi_no_memory();
  }
  *s = (stamp){.references = 2};
  *task = s;
  gpx_status status = host_stream_push(stream, task);
  if (status == GPX_OK) *queued = s;
  else free(s);
  return status;
}

gpx_status host_event_create(gpx_backend_device *device, uint32_t flags, void **event) {
  (void)device;
  host_event *e = malloc(sizeof *e);
  if (!e) return gpxi_no_memory();
  *e = (host_event){.lock = PTHREAD_MUTEX_INITIALIZER, .is_timed = flags & GPX_EVENT_TIMING};
  *event = e;
  return GPX_OK;
}

static void replace_record(host_event *e, host_mark mark, stamp *s) {
  pthread_mutex_lock(&e->lock);
  host_mark_release(e->mark);
  release_stamp(e->stamp);
  if (mark.stream) check_stream_mark(host_stream_order(mark.stream), &e->point);
  e->mark = mark;
  e->stamp = s;
  pthread_mutex_unlock(&e->lock);
}

void host_event_destroy(gpx_backend_device *device, void *event) {
  (void)device;
  host_event *e = event;
  replace_record(e, (host_mark){0}, NULL);
  check_clock_free(&e->point);
  pthread_mutex_destroy(&e->lock);
  free(e);
}

gpx_status host_event_record(gpx_backend_device *device, void *event, void *stream) {
  (void)device;
  host_event *e = event;
  stamp *s = NULL;
  if (e->is_timed) GPXI_TRY(queue_stamp(stream, &s));
  replace_record(e, host_stream_mark(stream), s);
  return GPX_OK;
}

static host_mark retain_mark(host_event *e, check_clock *point) {
  pthread_mutex_lock(&e->lock);
  host_mark mark = host_mark_retain(e->mark);
  check_clock_join(point, &e->point);
  pthread_mutex_unlock(&e->lock);
  return mark;
}

gpx_status host_event_sync(gpx_backend_device *device, void *event) {
  (void)device;
  check_clock point = {0};
  gpx_status status = host_mark_finish(retain_mark(event, &point));
  check_host_has_reached(&point);
  check_clock_free(&point);
  return status;
}

gpx_status host_event_query(gpx_backend_device *device, void *event, bool *done) {
  (void)device;
  check_clock point = {0};
  gpx_status status = host_mark_poll(retain_mark(event, &point), done);
  if (*done) check_host_has_reached(&point);
  check_clock_free(&point);
  return status;
}

static uint64_t time_of(host_event *e) {
  pthread_mutex_lock(&e->lock);
  uint64_t nanoseconds = e->stamp ? e->stamp->nanoseconds : 0;
  pthread_mutex_unlock(&e->lock);
  return nanoseconds;
}

gpx_status host_event_elapsed(gpx_backend_device *device, void *start, void *end, double *seconds) {
  (void)device;
  uint64_t from = time_of(start), to = time_of(end);
  if (!from || !to)
    return gpx_fail(GPX_ERROR_PRECONDITION, "an event was recorded again while it was being timed");
  *seconds = (double)(int64_t)(to - from) * 1e-9;
  return GPX_OK;
}

static gpx_status wait_for_mark(void *mark) { return host_mark_wait(*(host_mark *)mark); }

/* A stream that has failed still waits: memory that it frees may be in use until the mark. */
static void release_mark(void *mark) {
  host_mark_await(*(host_mark *)mark);
  host_mark_release(*(host_mark *)mark);
}

gpx_status host_event_await(gpx_backend_device *device, void *stream, void *event) {
  (void)device;
  check_clock point = {0};
  host_mark mark = retain_mark(event, &point);
  check_stream_await(host_stream_order(stream), &point);
  check_clock_free(&point);
  host_mark *task = host_task_create(wait_for_mark, release_mark, sizeof mark);
  if (task) *task = mark;
  gpx_status status = task ? host_stream_push(stream, task) : gpxi_no_memory();
  if (status != GPX_OK) host_mark_release(mark);
  return status;
}
