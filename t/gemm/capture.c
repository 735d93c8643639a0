/* GEMMs inside the application's own stream capture, in its strictest mode. */
#include <stdlib.h>
#include <unistd.h>

#include "core/gemm/context.h"
#include "t/gemm/trial.h"
#include "t/harness/capture.h"

static void push_plans_out_of_the_cache(const t_fixture *t) {
  for (int64_t n = 1; n <= GPXI_CACHED_PLANS; n++)
    OK(gpx_gemm(t->stream, &TRIAL_DESC(.type = GPX_F32, .n = n), NULL, NULL, NULL));
}

/* This is the first case, so the library is not even loaded when the capture begins. The graph then
 * outlives the stream and the plans that went into it. */
static void a_cold_gemm_leaves_the_capture_valid(const t_fixture *t) {
  const gpx_gemm_desc descs[] = {
      TRIAL_DESC(.type = GPX_F32, .m = 40, .n = 24, .k = 1000),
      TRIAL_DESC(.type = GPX_F16, .m = 40, .n = 24, .k = 64, .bias = GPX_BIAS_PER_COLUMN),
      TRIAL_DESC(.type = GPX_BF16, .m = 64, .n = 32, .k = 64, .bias = GPX_BIAS_PER_ROW),
      TRIAL_DESC(.type = GPX_F64, .op_a = GPX_OP_TRANSPOSE, .m = 4, .n = 4, .k = 100000),
  };
  enum { COUNT = GPXI_COUNT(descs) };
  trial *trials[COUNT];
  gpx_stream *stream;
  gpx_gemm_plan *plan = NULL;
  for (size_t i = 0; i < COUNT; i++) trials[i] = trial_prepare(t, descs[i], TRIAL_PLAIN);
  OK(gpx_stream_create(t->device, &stream));
  t_capture_begin(stream);
  for (size_t i = 0; i < COUNT - 1; i++)
    CHECK_OK(gpx_gemm_with(stream, &descs[i], &trials[i]->args));
  if (CHECK_OK(gpx_gemm_plan_create(t->device, &descs[COUNT - 1], &plan)))
    CHECK_OK(gpx_gemm_run(stream, plan, &trials[COUNT - 1]->args));
  void *executable = t_capture_end(stream);
  gpx_gemm_plan_release(plan);
  gpx_stream_release(stream);
  push_plans_out_of_the_cache(t);
  OK(gpx_device_sync(t->device));
  OK(gpx_memory_trim(t->device, 0));
  for (int replay = 0; replay < 2; replay++) t_graph_launch(executable, t->stream);
  for (size_t i = 0; i < COUNT; i++) trial_verify(trials[i], "replayed");
}

/* The application captures nearly all the time, so whatever the tuner does falls inside a capture.
 */
static void tuning_in_the_background_spoils_no_capture(const t_fixture *t) {
  enum { MOST_SECONDS = 240 };
  if (getenv("T_DEVICE_SANITIZER"))
    t_skip("under compute-sanitizer, unloading any module invalidates every thread's capture");
  t_setting("GPUPLEX_TUNE", "auto");
  t_setting("GPUPLEX_CACHE_DIR", t_temp_dir());
  gpx_gemm_desc g =
      TRIAL_DESC(.type = GPX_F32, .op_a = GPX_OP_TRANSPOSE, .m = 96, .n = 2, .k = 512);
  trial *x = trial_prepare(t, g, TRIAL_PLAIN);
  uint64_t tunings = t_stat("gemm_tunings"), began = gpxi_now_ns();
  while (t_stat("gemm_tunings") == tunings &&
         gpxi_now_ns() - began < MOST_SECONDS * 1000000000ULL) {
    OK(gpx_gemm_with(t->stream, &g, &x->args));
    t_capture_begin(t->stream);
    CHECK_OK(gpx_gemm_with(t->stream, &g, &x->args));
    usleep(1000);
    t_capture_drop(t->stream);
  }
  CHECK_EQ(t_stat("gemm_tunings"), tunings + 1);
  trial_run(t, g, TRIAL_PLAIN);
}

int main(void) {
  static const t_case cases[] = {
      T_CASE_IF(a_cold_gemm_leaves_the_capture_valid, GPX_CAN_CAPTURE),
      T_CASE_IF(tuning_in_the_background_spoils_no_capture, GPX_CAN_CAPTURE),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
