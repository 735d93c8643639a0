#include "core/gemm/timing.h"

#include <math.h>
#include <semaphore.h>
#include <time.h>

enum { MOST_CALLS = 32, POLL_NS = 200000, TURN_POLLS = 100 };

static const double SAMPLE_SECONDS = 400e-6, MOST_DELAY_SECONDS = 2e-3;
static const double BACKGROUND_SHARE = 0.1; /* of the device's time, while a tuning lasts */

typedef struct gpxi_turn {
  gpxi_timer *timer;
  gpxi_pace *pace;
  int calls;
  double delay_seconds;
  gpx_status status;
  sem_t queued;
} turn;

static gpx_status queue_calls(turn *t, gpx_stream *stream) {
  gpxi_timer *timer = t->timer;
  GPXI_TRY(gpxi_scratch_delay(timer->scratch, stream, t->delay_seconds));
  GPXI_TRY(gpx_event_record(timer->start, stream));
  uint64_t began = gpxi_now_ns();
  for (int i = 0; i < t->calls; i++) {
    gpx_blas_call call = gpxi_scratch_call(timer->scratch);
    GPXI_TRY(gpxi_routine_queue(stream, t->pace->routine, &call));
  }
  double each = (double)(gpxi_now_ns() - began) * 1e-9 / t->calls;
  t->pace->host_seconds = t->pace->host_seconds > 0 ? fmin(t->pace->host_seconds, each) : each;
  return GPX_OK;
}

/* The end is marked even after a failure: the scratch must outlast whatever was queued. */
static void queue_turn(turn *t, gpx_stream *stream) {
  gpx_status status = queue_calls(t, stream), marked = gpx_event_record(t->timer->end, stream);
  t->status = status == GPX_OK ? marked : status;
}

void gpxi_lend_stream(gpxi_gemm_context *context, gpx_stream *stream) {
  turn *t = atomic_exchange(&context->turn, NULL);
  if (!t) return;
  queue_turn(t, stream);
  sem_post(&t->queued);
}

static void sleep_ns(double ns) {
  nanosleep(&(struct timespec){(time_t)(ns / 1e9), (long)fmod(ns, 1e9)}, NULL);
}

/* False if the application made no call in time. */
static bool offer(turn *t) {
  gpxi_gemm_context *context = t->timer->context;
  sem_init(&t->queued, 0, 0);
  context->turn = t;
  for (int i = 0; i < TURN_POLLS && context->turn; i++) sleep_ns(POLL_NS);
  bool taken = !atomic_exchange(&context->turn, NULL);
  while (taken && sem_wait(&t->queued) != 0) continue;
  sem_destroy(&t->queued);
  return taken;
}

/* Waiting in the driver would keep a processor spinning behind all of the application's work. */
static void wait_gently(gpx_event *event) {
  bool done = false;
  while (gpx_event_query(event, &done) == GPX_OK && !done) sleep_ns(POLL_NS);
}

gpx_status gpxi_take_sample(gpxi_timer *timer, gpxi_pace *pace, double *seconds) {
  turn t = {.timer = timer, .pace = pace, .calls = 1};
  if (pace->device_seconds > 0)
    t.calls = (int)fmin(ceil(SAMPLE_SECONDS / pace->device_seconds), MOST_CALLS);
  double queueing = pace->host_seconds > 0 ? 1.5 * pace->host_seconds * t.calls : 50e-6;
  t.delay_seconds = fmin(queueing + 20e-6, MOST_DELAY_SECONDS);
  if (!timer->in_background || !offer(&t)) queue_turn(&t, timer->scratch->stream);
  if (timer->in_background) wait_gently(timer->end);
  GPXI_TRY(gpx_event_sync(timer->end));
  if (t.status != GPX_OK)
    return gpx_fail(t.status, "it could not be queued: %s", gpx_status_name(t.status));
  double total;
  GPXI_TRY(gpx_event_elapsed(timer->start, timer->end, &total));
  *seconds = fmax(total / t.calls, 1e-9);
  pace->device_seconds = pace->device_seconds > 0 ? fmin(pace->device_seconds, *seconds) : *seconds;
  if (timer->in_background) sleep_ns(fmin((total + t.delay_seconds) / BACKGROUND_SHARE, 1) * 1e9);
  return GPX_OK;
}
