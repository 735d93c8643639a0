/* Work that is recorded once and replayed. */
#include "t/harness/tap.h"

typedef struct work {
  gpx_stream *idle;
  gpx_kernel *axpy;
  float *scratch, *sum;
  gpx_status result;
  int calls;
} work;

/* Adds 6 to the sum, and leaves a copy of that in the scratch memory. */
static gpx_status queue_work(void *user) {
  work *w = user;
  w->calls++;
  GPXI_TRY(gpx_fill(w->idle, w->scratch, &(float){2}, sizeof(float), 1));
  GPXI_TRY(gpx_launch(w->idle, w->axpy, gpx_dims_1d(1, 1), GPX_ARGS(3.0F, w->scratch, w->sum, 1)));
  GPXI_TRY(gpx_copy(w->idle, w->scratch, w->sum, sizeof(float)));
  return w->result == GPX_OK ? GPX_OK : gpx_fail(w->result, "the caller gave up");
}

static work prepare(const t_fixture *t) {
  gpx_module *module = t_module("basics.cu", NULL);
  work w = {t_stream(t), t_kernel(module, "axpy"), t_upload(t, NULL, sizeof(float)),
            .sum = t_upload(t, &(float){0}, sizeof(float))};
  OK(gpx_module_load(module, t->device));
  OK(gpx_stream_sync(t->stream));
  return w;
}

static gpx_recording *record_or_skip(work *w) {
  gpx_recording *recording;
  gpx_status status = gpx_recording_create(w->idle, queue_work, w, &recording);
  if (status == GPX_ERROR_UNSUPPORTED) t_skip("%s", gpx_last_error());
  OK(status);
  return recording;
}

static float value_at(const t_fixture *t, const float *number) {
  return *(float *)t_download(t, number, sizeof *number);
}

static void work_runs_at_each_replay_and_not_before(const t_fixture *t) {
  work w = prepare(t);
  gpx_recording *recording = record_or_skip(&w);
  OK(gpx_stream_sync(w.idle));
  CHECK(value_at(t, w.sum) == 0);
  for (int i = 0; i < 5; i++) CHECK_OK(gpx_recording_replay(recording, t->stream));
  gpx_recording_release(recording);
  CHECK(value_at(t, w.sum) == 30 && value_at(t, w.scratch) == 30);
  CHECK_EQ(w.calls, 1);
}

static void replays_keep_to_one_stream(const t_fixture *t) {
  work w = prepare(t);
  gpx_recording *recording = record_or_skip(&w);
  OK(gpx_recording_replay(recording, t->stream));
  CHECK_FAILS(gpx_recording_replay(recording, w.idle), GPX_ERROR_INVALID_ARGUMENT, "one stream");
  CHECK(value_at(t, w.sum) == 6);
  gpx_recording_release(recording);
}

/* A device without graphs refuses before it calls the function. */
static void a_failure_runs_nothing_and_leaves_the_stream_usable(const t_fixture *t) {
  work w = prepare(t);
  w.result = GPX_ERROR_IO;
  gpx_recording *recording;
  gpx_status status = gpx_recording_create(w.idle, queue_work, &w, &recording);
  CHECK_EQ(status, w.calls ? GPX_ERROR_IO : GPX_ERROR_UNSUPPORTED);
  CHECK(!recording);
  gpx_recording_release(NULL);
  w.result = GPX_OK;
  CHECK_OK(queue_work(&w));
  CHECK_OK(gpx_stream_sync(w.idle));
  CHECK(value_at(t, w.sum) == 6);
}

int main(void) {
  static const t_case cases[] = {T_CASE(work_runs_at_each_replay_and_not_before),
                                 T_CASE(replays_keep_to_one_stream),
                                 T_CASE(a_failure_runs_nothing_and_leaves_the_stream_usable)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
