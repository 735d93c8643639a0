#include "core/kernel/timeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "core/base/process.h"
#include "core/base/trace.h"
#include "core/kernel/profile.h"
#include "gpuplex/backend/intercept.h"

enum {
  BATCH = 64,             /* a stream's spans are read once it has this many */
  FIRST_SWEEP = 1 << 14,  /* and all streams' once the device has this many, as some may be gone */
  LAST_WAIT_NS = 1 << 30, /* how long the process's exit waits for one more span to end */
  POLL_US = 200
};

/* A stream's spans that have not been read, oldest first. Never freed. */
typedef struct track {
  const gpx_device *device;
  void *stream;
  uint64_t id; /* in the trace; 0 until it is first written to */
  size_t number, count;
  gpxi_span *first, *last;
} track;

struct gpxi_span {
  gpxi_span *next;
  track *track;
  gpxi_profile_row *row;
  void *start, *end;
  uint64_t queued_at;
};

typedef struct timeline {
  gpxi_map tracks; /* by native stream */
  size_t unread, sweep_at;
  uint64_t generation;
  gpxi_span *spare;
  /* The span that was read last and when it ended, which tie the device's clock to the host's. */
  gpxi_span *anchor;
  uint64_t anchor_end;
} timeline;

/* The lock guards all of this and the profile. It is never held while work is queued, which may
 * block. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static timeline timelines[GPXI_MAX_DEVICES];
static const gpx_device *devices[GPXI_MAX_DEVICES];
static bool will_read_at_exit;

static void push(gpxi_span **list, gpxi_span *span) {
  span->next = *list;
  *list = span;
}

static gpxi_span *take_first(track *t) {
  gpxi_span *span = t->first;
  t->first = span->next;
  t->count--;
  timelines[t->device->index].unread--;
  return span;
}

static void abandon_track(void *t, void *user) {
  (void)user;
  while (((track *)t)->first) {
    free(take_first(t));
    gpxi_profile_miss(((track *)t)->device);
  }
}

/* A reset of the device destroys the events, which must then not even be released. */
static void notice_reset(timeline *line, const gpx_device *device) {
  const gpx_backend *backend = device->vtable;
  uint64_t generation = backend->device_generation ? backend->device_generation(device->handle) : 0;
  if (generation == line->generation) return;
  line->generation = generation;
  gpxi_map_each(&line->tracks, abandon_track, NULL);
  if (line->anchor) push(&line->spare, line->anchor);
  line->anchor = NULL;
  for (gpxi_span *span; (span = line->spare); free(span)) line->spare = span->next;
}

static gpx_status elapsed_ns(const gpx_device *device, void *from, void *to, int64_t *ns) {
  double seconds = 0;
  gpx_status status = device->vtable->event_elapsed(device->handle, from, to, &seconds);
  *ns = (int64_t)(seconds * 1e9);
  return status;
}

static void write_to_trace(const gpxi_span *span, uint64_t begin, uint64_t end) {
  track *t = span->track;
  if (!t->id) {
    char name[128];
    snprintf(name, sizeof name, "%s:%d stream %zu", t->device->info.backend,
             t->device->info.ordinal, t->number);
    t->id = gpxi_trace_add_track(name);
  }
  gpxi_trace_add_span(t->id, "device", gpxi_profile_name(span->row), begin, end);
}

/* Events only tell the time between one another. A span began no earlier than it was queued, and
 * just then if its stream was idle, so the clocks are aligned by the first such span. */
static gpx_status read_span(timeline *line, gpxi_span *span) {
  const gpx_device *device = span->track->device;
  int64_t gap = 0, duration = 0;
  GPXI_TRY(elapsed_ns(device, span->start, span->end, &duration));
  if (line->anchor) GPXI_TRY(elapsed_ns(device, line->anchor->end, span->start, &gap));
  uint64_t begin = line->anchor ? line->anchor_end + (uint64_t)gap : 0;
  begin = GPXI_MAX(begin, span->queued_at);
  line->anchor_end = begin + (uint64_t)GPXI_MAX(duration, 0);
  if (line->anchor) push(&line->spare, line->anchor);
  line->anchor = span;
  gpxi_profile_add(span->row, line->anchor_end - begin);
  write_to_trace(span, begin, line->anchor_end);
  return GPX_OK;
}

/* Reads the spans that have ended. */
static void read_track(void *value, void *line) {
  track *t = value;
  while (t->first) {
    bool is_done = false;
    gpx_status status = t->device->vtable->event_query(t->device->handle, t->first->end, &is_done);
    if (status == GPX_OK && !is_done) return;
    gpxi_span *span = take_first(t);
    if (status == GPX_OK && read_span(line, span) == GPX_OK) continue;
    gpxi_profile_miss(t->device);
    push(&((timeline *)line)->spare, span);
  }
}

/* Gives up on work that does not end, such as a kernel that waits for the process to exit. */
static void read_to_end(timeline *line, const gpx_device *device) {
  notice_reset(line, device);
  for (uint64_t deadline = gpxi_now_ns() + LAST_WAIT_NS; line->unread;) {
    size_t before = line->unread;
    gpxi_map_each(&line->tracks, read_track, line);
    if (line->unread < before) deadline = gpxi_now_ns() + LAST_WAIT_NS;
    else if (gpxi_now_ns() > deadline) return;
    else usleep(POLL_US);
  }
}

void gpx_registry_note_reset(void) {
  if (gpxi_forked) return;
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < GPXI_MAX_DEVICES; i++)
    if (devices[i]) read_to_end(&timelines[i], devices[i]);
  pthread_mutex_unlock(&lock);
}

/* It is registered after the driver has started, so it runs before the driver shuts down. */
static void read_at_exit(void) {
  if (gpxi_forked) return;
  gpx_registry_note_reset();
  pthread_mutex_lock(&lock);
  will_read_at_exit = false;
  pthread_mutex_unlock(&lock);
}

__attribute__((destructor)) static void print_at_exit(void) {
  if (gpxi_forked) return;
  pthread_mutex_lock(&lock);
  for (size_t i = 0; i < GPXI_MAX_DEVICES; i++) {
    if (!devices[i]) continue;
    gpxi_map_each(&timelines[i].tracks, abandon_track, NULL);
    gpxi_profile_print(devices[i]);
  }
  pthread_mutex_unlock(&lock);
}

static track *track_of(timeline *line, const gpx_device *device, void *stream) {
  track *t = gpxi_map_get(&line->tracks, &stream, sizeof stream);
  if (t || !(t = malloc(sizeof *t))) return t;
  *t = (track){.device = device, .stream = stream, .number = line->tracks.count + 1};
  if (gpxi_map_put(&line->tracks, &stream, sizeof stream, t) == GPX_OK) return t;
  free(t);
  return NULL;
}

/* A checker takes work that was seen to have ended as ordered before all later work, so asking
 * would hide races between streams. */
static void read_if_due(timeline *line, track *t) {
  if (t->device->info.capabilities & GPX_IS_CHECKING) return;
  if (t->count >= BATCH) read_track(t, line);
  if (line->unread < FIRST_SWEEP + line->sweep_at) return;
  gpxi_map_each(&line->tracks, read_track, line);
  line->sweep_at = 2 * line->unread;
}

static gpxi_span *take_spare(const gpx_device *device, void *stream, const char *name) {
  timeline *line = &timelines[device->index];
  if (!will_read_at_exit || !devices[device->index]) will_read_at_exit = atexit(read_at_exit) == 0;
  devices[device->index] = device;
  notice_reset(line, device);
  track *t = track_of(line, device, stream);
  gpxi_profile_row *row = gpxi_profile_row_of(device, name);
  if (!t || !row) return NULL;
  read_if_due(line, t);
  gpxi_span *span = line->spare ? line->spare : calloc(1, sizeof *span);
  if (!span) return NULL;
  line->spare = span->next;
  span->track = t;
  span->row = row;
  return span;
}

static gpx_status record(const gpxi_span *span, void *event) {
  const gpx_device *device = span->track->device;
  return device->vtable->event_record(device->handle, event, span->track->stream);
}

static gpx_status provide_event(const gpx_device *device, void **event) {
  return *event ? GPX_OK : device->vtable->event_create(device->handle, GPX_EVENT_TIMING, event);
}

gpxi_span *gpxi_span_begin(const gpx_device *device, void *stream, const char *name) {
  const gpx_backend *backend = device->vtable;
  if (backend->stream_is_capturing && backend->stream_is_capturing(device->handle, stream))
    return NULL;
  pthread_mutex_lock(&lock);
  gpxi_span *span = take_spare(device, stream, name);
  pthread_mutex_unlock(&lock);
  if (!span) return NULL;
  gpx_status status = provide_event(device, &span->start);
  if (status == GPX_OK) status = provide_event(device, &span->end);
  span->queued_at = gpxi_now_ns();
  if (status == GPX_OK && record(span, span->start) == GPX_OK) return span;
  gpxi_span_end(span, false);
  return NULL;
}

const char *gpxi_span_name(const gpxi_span *span, const char *otherwise) {
  return span ? gpxi_profile_name(span->row) : otherwise;
}

void gpxi_span_end(gpxi_span *span, bool was_queued) {
  if (!span) return;
  track *t = span->track;
  bool is_recorded = was_queued && record(span, span->end) == GPX_OK;
  timeline *line = &timelines[t->device->index];
  pthread_mutex_lock(&lock);
  if (is_recorded) {
    span->next = NULL;
    *(t->first ? &t->last->next : &t->first) = span;
    t->last = span;
    t->count++;
    line->unread++;
  } else {
    push(&line->spare, span);
  }
  pthread_mutex_unlock(&lock);
}
