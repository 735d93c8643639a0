/* Device times in GPUPLEX_TRACE and GPUPLEX_PROFILE. Both are finished at exit, so each case runs
 * this program again, as an application that knows of neither, and reads what that leaves. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "t/harness/capture.h"

enum { LAUNCHES = 150, SIDE = 8, STEPS = 20, PAUSE_US = 20000 };

static const char source[] =
    "template <class T> __global__ void add(T *out, T amount) { *out += amount; }\n"
    "extern \"C\" __global__ void busy(volatile int *out, int n) { while (n--) *out = *out + 1; }";

/* The applications. */

static void pause_stream(void *unused) {
  (void)unused;
  usleep(PAUSE_US);
}

static void multiply(gpx_stream *stream, float *matrices) {
  gpx_gemm_desc gemm = {.struct_size = sizeof gemm, .type = GPX_F32, .m = SIDE, .n = 4, .k = 2};
  OK(gpx_gemm(stream, &gemm, matrices, matrices, matrices + SIDE * SIDE));
}

static void app_mixed(const t_fixture *t) {
  gpx_module *module = t_module_from(source, NULL);
  gpx_kernel *add = t_kernel(module, "add<int>"), *busy = t_kernel(module, "busy");
  int *counts = t_upload(t, (int[]){0, 0}, 8);
  float *matrices = t_upload(t, NULL, 2 * SIDE * SIDE * sizeof(float));
  gpx_stream *other = t_stream(t);
  OK(gpx_stream_sync(t->stream));
  for (int i = 0; i < LAUNCHES; i++)
    OK(gpx_launch(t->stream, add, gpx_dims_1d(1, 1), GPX_ARGS(counts, 1)));
  CHECK_FAILS(gpx_launch(t->stream, add, gpx_dims_1d(1, 4096), GPX_ARGS(counts, 1)),
              GPX_ERROR_LIMIT, "add");
  for (int i = 0; i < 2; i++) {
    OK(gpx_launch(other, busy, gpx_dims_1d(1, 1), GPX_ARGS(counts + 1, 1000)));
    OK(gpx_stream_callback(other, pause_stream, NULL));
  }
  for (int i = 0; i < 3; i++) multiply(t->stream, matrices);
  OK(gpx_stream_sync(other));
  CHECK_EQ(*(int *)t_download(t, counts, 4), LAUNCHES);
}

static void app_capture(const t_fixture *t) {
  gpx_kernel *add = t_kernel(t_module_from(source, NULL), "add<int>");
  int *count = t_upload(t, (int[]){0}, 4), *aside = t_upload(t, (int[]){0}, 4);
  float *matrices = t_upload(t, NULL, 2 * SIDE * SIDE * sizeof(float));
  gpx_stream *other = t_stream(t);
  OK(gpx_stream_sync(t->stream));
  for (int i = 0; i < LAUNCHES; i++)
    OK(gpx_launch(t->stream, add, gpx_dims_1d(1, 1), GPX_ARGS(count, 1)));
  t_capture_begin(t->stream);
  for (int i = 0; i < LAUNCHES; i++) {
    OK(gpx_launch(t->stream, add, gpx_dims_1d(1, 1), GPX_ARGS(count, 1)));
    OK(gpx_launch(other, add, gpx_dims_1d(1, 1), GPX_ARGS(aside, 1)));
  }
  multiply(t->stream, matrices);
  t_graph_launch(t_capture_end(t->stream), t->stream);
  OK(gpx_stream_sync(other));
  CHECK_EQ(*(int *)t_download(t, count, 4), 2 * LAUNCHES);
}

static void app_program(const t_fixture *t) {
  gpx_program *program;
  gpx_executable *executable;
  gpx_entry *entry;
  static const double zeros[SIDE * SIDE];
  gpx_buffer plate = {t_upload(t, zeros, sizeof zeros), sizeof zeros, (int64_t[]){SIDE, SIDE}, 2};
  gpx_run run = {.struct_size = sizeof run,
                 .buffers = &plate,
                 .buffer_count = 1,
                 .scalars = GPX_ARGS(0.2, (int)STEPS)};
  OK(gpx_program_from_file(t_source_path("examples/programs/heat.gpx"), &program));
  OK(gpx_program_lower(program, NULL, &executable, NULL));
  OK(gpx_executable_entry(executable, "heat", &entry));
  for (int i = 0; i < 3; i++) CHECK_OK(gpx_entry_run(t->stream, entry, &run));
  gpx_executable_release(executable);
  gpx_program_release(program);
}

static void never_return(void *unused) {
  (void)unused;
  for (;;) pause();
}

static void app_stuck(const t_fixture *t) {
  gpx_kernel *add = t_kernel(t_module_from(source, NULL), "add<int>");
  int *count = t_upload(t, NULL, 4);
  OK(gpx_launch(t->stream, add, gpx_dims_1d(1, 1), GPX_ARGS(count, 1)));
  OK(gpx_stream_callback(t->stream, never_return, NULL));
  exit(gpx_launch(t->stream, add, gpx_dims_1d(1, 1), GPX_ARGS(count, 1)) != GPX_OK);
}

/* The cases. */

typedef struct outcome {
  const char *output, *trace;
} outcome;

static outcome run_app(const t_fixture *t, const char *app, bool profile, bool trace) {
  char *folder = t_temp_dir(), *output = t_format("%s/output", folder);
  char *file = t_write_file(folder, "trace.json", "");
  int status = system(t_format("T_ONLY=%s GPUPLEX_BACKEND=%s GPUPLEX_PROFILE=%d GPUPLEX_TRACE='%s' "
                               "/proc/%d/exe --app >'%s' 2>&1",
                               app, t->backend, profile, trace ? file : "", getpid(), output));
  outcome left = {t_read_file(output, NULL), t_read_file(file, NULL)};
  CHECKF(status == 0, "%s", left.output);
  return left;
}

/* The calls in the table's row of that name, or 0. */
static long calls_of(const char *table, const char *name) {
  const char *row = strstr(table, t_format("  %s\n", name));
  while (row && row > table && *row != '%') row--;
  return row ? strtol(row + 1, NULL, 10) : 0;
}

typedef struct span {
  long track;
  double begin, end;
} span;

static double field(const char *event, const char *key) {
  return strtod(strstr(event, key) + strlen(key), NULL);
}

/* Fills `spans`, which has room for LAUNCHES, and returns how many the trace has. */
static size_t find_spans(const char *trace, const char *category, const char *name, span *spans) {
  const char *wanted = t_format("\"cat\":\"%s\",\"name\":\"%s\"", category, name);
  size_t count = 0;
  for (const char *at = trace; (at = strstr(at + 1, wanted)); count++) {
    const char *event = memrchr(trace, '{', (size_t)(at - trace));
    double begin = field(event, "\"ts\":");
    if (count < LAUNCHES)
      spans[count] =
          (span){(long)field(event, "\"tid\":"), begin, begin + field(event, "\"dur\":")};
  }
  return count;
}

static void the_table_counts_kernels_and_gemms(const t_fixture *t) {
  outcome left = run_app(t, "app_mixed", true, false);
  CHECK_CONTAINS(left.output, t_format("gpuplex: time on %s:", t->backend));
  CHECK_EQ(calls_of(left.output, "add<int>(int*, int)"), LAUNCHES);
  CHECK_EQ(calls_of(left.output, "busy"), 2);
  CHECK_EQ(calls_of(left.output, "gemm f32 N N 8 4 2"), 3);
  CHECK(!strstr(left.output, "left out") && !*left.trace);
}

static void the_trace_has_a_track_for_each_stream(const t_fixture *t) {
  outcome left = run_app(t, "app_mixed", false, true);
  CHECK(!strstr(left.output, "gpuplex: time") && gpxi_ends_with(left.trace, "}]\n"));
  CHECK_CONTAINS(left.trace, " stream 2\"");
  span queued[LAUNCHES], ran[LAUNCHES], busy[LAUNCHES];
  CHECK_EQ(find_spans(left.trace, "device", "gemm f32 N N 8 4 2", ran), 3);
  REQUIRE(find_spans(left.trace, "launch", "add<int>(int*, int)", queued) == LAUNCHES);
  REQUIRE(find_spans(left.trace, "device", "add<int>(int*, int)", ran) == LAUNCHES);
  REQUIRE(find_spans(left.trace, "device", "busy", busy) == 2);
  size_t misplaced = 0;
  for (size_t i = 0; i < LAUNCHES; i++)
    misplaced += ran[i].begin < queued[i].begin || ran[i].track != ran[0].track ||
                 (i && ran[i].begin < ran[i - 1].end - 1);
  CHECK_EQ(misplaced, 0);
  CHECK(busy[0].track != ran[0].track && busy[0].end > busy[0].begin);
  /* The two were queued together, but the device ran a pause between them. */
  if (!getenv("AMDSIM_PROCESSOR")) CHECK(busy[1].begin - busy[0].end > 0.9 * PAUSE_US);
}

static void a_capture_stays_valid(const t_fixture *t) {
  const char *table = run_app(t, "app_capture", true, true).output;
  CHECK_EQ(calls_of(table, "add<int>(int*, int)"), 2 * LAUNCHES);
}

static void a_programs_kernels_are_timed_one_by_one(const t_fixture *t) {
  const char *table = run_app(t, "app_program", true, false).output;
  CHECK_EQ(calls_of(table, "step(double const*, double*, int, int, double)"), 3 * STEPS);
}

static void work_that_never_ends_does_not_hold_up_the_exit(const t_fixture *t) {
  t_need_no_checks(t);
  if (!(t->info->capabilities & GPX_IS_CPU)) t_skip("a GPU's driver waits for callbacks at exit");
  /* The events of the launch that never ends stay with its stream when the process exits. */
  REQUIRE(setenv("LSAN_OPTIONS", "detect_leaks=0", 1) == 0);
  const char *table = run_app(t, "app_stuck", true, false).output;
  unsetenv("LSAN_OPTIONS");
  CHECK_EQ(calls_of(table, "add<int>(int*, int)"), 1);
  CHECK_CONTAINS(table, "did not end: 1\n");
}

int main(int argc, char **argv) {
  static const t_case apps[] = {T_CASE(app_mixed), T_CASE(app_capture), T_CASE(app_program),
                                T_CASE(app_stuck)};
  static const t_case cases[] = {
      T_CASE(the_table_counts_kernels_and_gemms),
      T_CASE(the_trace_has_a_track_for_each_stream),
      T_CASE_IF(a_capture_stays_valid, GPX_CAN_CAPTURE),
      T_CASE(a_programs_kernels_are_timed_one_by_one),
      T_CASE(work_that_never_ends_does_not_hold_up_the_exit),
  };
  if (argc > 1 && !strcmp(argv[1], "--app")) t_run_conformance(apps, GPXI_COUNT(apps));
  else t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
