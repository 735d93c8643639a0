/* When variants are made, used and dropped. */
#include <dlfcn.h>
#include <gpuplex/backend/intercept.h>
#include <gpuplex/specialize.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "t/faults/allocator.h"
#include "t/harness/tap.h"
#include "t/runtime/recorder.h"

typedef struct subject {
  const t_fixture *t;
  gpx_kernel *kernel;
  int *out;
  uint64_t variants_before;
} subject;

static subject open_kernel(const t_fixture *t, const char *name) {
  t_log_capture();
  return (subject){t, t_kernel(t_module("variants_small.cu", NULL), name),
                   t_upload(t, (int[]){0, 0, t->info->capabilities & GPX_IS_CPU ? 50 : 5}, 12),
                   t_stat("variants")};
}

static uint64_t variants(const subject *s) { return t_stat("variants") - s->variants_before; }

/* Checks the sum, and returns whether a variant made it. */
static bool run_sum(const subject *s, int a, int b) {
  int got[2] = {0};
  CHECK_OK(gpx_launch(s->t->stream, s->kernel, gpx_dims_1d(1, 1), GPX_ARGS(s->out, a, b)));
  CHECK_OK(gpx_copy(s->t->stream, got, s->out, sizeof got));
  CHECK_OK(gpx_stream_sync(s->t->stream));
  CHECK_EQ(got[0], a + b);
  return got[1];
}

static void mark(const subject *s, uint32_t index, uint64_t flags) {
  OK(gpx_kernel_specialize(s->kernel, &index, 1, flags));
}

static void a_launch_with_new_values_waits_for_its_variant(const t_fixture *t) {
  t_setting("GPUPLEX_CACHE_SIZE", "0");
  subject s = open_kernel(t, "sum");
  CHECK(!run_sum(&s, 1234, 1));
  mark(&s, 1, 0);
  CHECK(run_sum(&s, 1234, 2));
  uint64_t launches = t_stat("variant_launches"), loads = t_stat("module_loads");
  CHECK(run_sum(&s, 1234, 3));
  CHECK_EQ(t_stat("variant_launches") - launches, 1);
  CHECK_EQ(t_stat("module_loads"), loads);
  CHECK_EQ(variants(&s), 1);

  t_setting("GPUPLEX_SPECIALIZE", "off");
  CHECK(!run_sum(&s, 1234, 4));
  t_setting("GPUPLEX_SPECIALIZE", "marked");
  OK(gpx_kernel_specialize(s.kernel, NULL, 0, 0));
  CHECK(!run_sum(&s, 1234, 5));
}

static void ten_thousand_values_are_capped(const t_fixture *t) {
  t_setting("GPUPLEX_VARIANT_LIMIT", "3");
  subject s = open_kernel(t, "sum");
  mark(&s, 1, 0);
  uint64_t compiles = t_stat("compiles");
  for (int a = 0; a < 10000; a++)
    if (a % 1000 < 5) CHECK_EQ(run_sum(&s, a, 7), a < 3);
    else OK(gpx_launch(t->stream, s.kernel, gpx_dims_1d(1, 1), GPX_ARGS(s.out, a, 7)));
  CHECK(run_sum(&s, 2, 8));
  CHECK_EQ(variants(&s), 3);
  CHECK(t_stat("compiles") - compiles <= 4);
  const char *said = strstr(t_log_text(), "GPUPLEX_VARIANT_LIMIT");
  CHECK(said && !strstr(said + 1, "GPUPLEX_VARIANT_LIMIT"));
}

static long count_allocations(const subject *s) {
  enum { NEVER = 1000000 };
  long count = 0;
  run_sum(s, 1, 2);
  for (int i = 0; i < 20; i++) {
    allocations_until_failure = NEVER;
    gpx_status status =
        gpx_launch(s->t->stream, s->kernel, gpx_dims_1d(1, 1), GPX_ARGS(s->out, 1, i));
    count += NEVER - allocations_until_failure;
    allocations_until_failure = 0;
    OK(status);
    OK(gpx_stream_sync(s->t->stream));
  }
  return count;
}

/* A CPU's queue takes memory for each launch, whichever kernel it is. */
static void a_warm_variant_allocates_nothing(const t_fixture *t) {
  subject s = open_kernel(t, "sum");
  long allowed = t->info->capabilities & GPX_IS_CPU ? count_allocations(&s) : 0;
  mark(&s, 1, 0);
  CHECK_EQ(count_allocations(&s), allowed);
  CHECK(run_sum(&s, 1, 2));
}

static void the_list_marks_kernels(const t_fixture *t) {
  subject s = open_kernel(t, "sum");
  t_setting("GPUPLEX_SPECIALIZE", "summary:1,wait; um:1,wait");
  CHECK(!run_sum(&s, 1, 2));
  t_setting("GPUPLEX_SPECIALIZE", "other<int, 2>:2; sum : 1, Wait");
  CHECK(run_sum(&s, 1, 2) && run_sum(&s, 1, 3));
  CHECK_EQ(variants(&s), 1);
}

static void bad_marks_are_reported(const t_fixture *t) {
  subject s = open_kernel(t, "sum");
  CHECK_FAILS(gpx_kernel_specialize(s.kernel, (uint32_t[]){64}, 1, 0), GPX_ERROR_LIMIT, "sum",
              "64");
  CHECK_FAILS(gpx_kernel_specialize(s.kernel, NULL, 1, 0), GPX_ERROR_INVALID_ARGUMENT, "args");
  CHECK_FAILS(gpx_kernel_specialize(s.kernel, NULL, 0, 1 << 8), GPX_ERROR_UNSUPPORTED, "flags");
  mark(&s, 3, GPX_FOLD_WAIT);
  CHECK(!run_sum(&s, 1, 2));
  CHECK_CONTAINS(t_log_text(), "argument 3 (from 0) is marked but is not folded");
}

static void the_reproducible_mode_swaps_nothing(const t_fixture *t) {
  t_setting("GPUPLEX_TUNE", "off");
  t_setting("GPUPLEX_SPECIALIZE", "auto");
  subject s = open_kernel(t, "sum");
  for (int i = 0; i < 100; i++) CHECK(!run_sum(&s, 1, 2));
  OK(gpx_kernel_wait_for_variants(s.kernel));
  CHECK_EQ(variants(&s), 0);
  mark(&s, 1, 0);
  CHECK(run_sum(&s, 4321, 2));
}

static void auto_folds_what_stays_the_same(const t_fixture *t) {
  t_setting("GPUPLEX_SPECIALIZE", "auto");
  subject s = open_kernel(t, "sum");
  for (int i = 0; i < 10; i++) run_sum(&s, 1, i);
  OK(gpx_kernel_wait_for_variants(s.kernel));
  CHECK_EQ(variants(&s), 0);
  for (int i = 10; i < 32; i++) run_sum(&s, 1, i);
  OK(gpx_kernel_wait_for_variants(s.kernel));
  /* While the variant is on trial, the generic kernel may run twice in a row. */
  CHECK(run_sum(&s, 1, 1000) + run_sum(&s, 1, 1001) + run_sum(&s, 1, 1002) > 0);
  CHECK(!run_sum(&s, 2, 1000));
  /* A value that keeps changing, however slowly, stops getting variants. */
  for (int i = 0; i < 1000; i++) run_sum(&s, 10 + i / 100, i);
  OK(gpx_kernel_wait_for_variants(s.kernel));
  CHECK(variants(&s) <= 3);
}

/* As the arguments of a kernel do that serves several layers of a network. */
static void auto_folds_values_that_take_turns(const t_fixture *t) {
  t_setting("GPUPLEX_SPECIALIZE", "auto");
  subject s = open_kernel(t, "sum");
  for (int i = 0; i < 40; i++) run_sum(&s, i % 2, i);
  OK(gpx_kernel_wait_for_variants(s.kernel));
  CHECK_EQ(variants(&s), 2);
  for (int a = 0; a < 2; a++)
    CHECK(run_sum(&s, a, 100) + run_sum(&s, a, 101) + run_sum(&s, a, 102) > 0);

  /* Each of these has few values, but together they have 35. */
  s = open_kernel(t, "sum");
  for (int i = 0; i < 200; i++) run_sum(&s, i % 5, i % 7);
  OK(gpx_kernel_wait_for_variants(s.kernel));
  CHECK_EQ(variants(&s), 0);
}

static bool variant_survives(const t_fixture *t, int slow_side) {
  subject s = open_kernel(t, "lopsided");
  for (int i = 0; i < 60; i++) {
    OK(gpx_launch(t->stream, s.kernel, gpx_dims_1d(1, 1), GPX_ARGS(s.out, slow_side)));
    OK(gpx_kernel_wait_for_variants(s.kernel));
    OK(gpx_stream_sync(t->stream));
  }
  CHECK_EQ(variants(&s), 1);
  return ((const int *)t_download(t, s.out, 8))[1];
}

static void auto_drops_a_slower_variant(const t_fixture *t) {
  if (getenv("AMDSIM_PROCESSOR")) t_skip("a simulated device's timings mean nothing");
  t_setting("GPUPLEX_SPECIALIZE", "auto");
  t_setting("GPUPLEX_LOG", "info");
  CHECK(!variant_survives(t, 1));
  CHECK_CONTAINS(t_log_text(), "slower than the generic kernel");
  CHECK(variant_survives(t, 0));
}

static void *launch_in_turn(void *arg) {
  const subject *s = arg;
  for (int i = 0; i < 50; i++) CHECK(run_sum(s, i % 3, i));
  return NULL;
}

static void threads_share_each_variant(const t_fixture *t) {
  enum { THREADS = 6 };
  subject s = open_kernel(t, "sum"), own[THREADS];
  t_fixture fixtures[THREADS];
  pthread_t threads[THREADS];
  mark(&s, 1, 0);
  for (size_t i = 0; i < THREADS; i++) {
    fixtures[i] = *t;
    fixtures[i].stream = t_stream(t);
    own[i] = (subject){&fixtures[i], s.kernel, t_upload(t, NULL, 8), 0};
  }
  OK(gpx_stream_sync(t->stream));
  for (size_t i = 0; i < THREADS; i++)
    REQUIRE(pthread_create(&threads[i], NULL, launch_in_turn, &own[i]) == 0);
  for (size_t i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
  CHECK_EQ(variants(&s), 3);
}

static void an_edited_header_changes_nothing(const t_fixture *t) {
  char *folder = t_temp_dir();
  t_write_file(folder, "extra.h", "#define EXTRA 0\n");
  gpx_module *module = t_module_from(
      "#include \"extra.h\"\n"
      "extern \"C\" __global__ void sum(int *out, int a, int b) { *out = a + b + EXTRA; }",
      &(gpx_module_options){.struct_size = sizeof(gpx_module_options),
                            .include_dirs = (const char *[]){folder},
                            .include_dir_count = 1});
  subject s = {t, t_kernel(module, "sum"), t_upload(t, NULL, 8), t_stat("variants")};
  t_log_capture();
  mark(&s, 1, 0);
  run_sum(&s, 1, 2);
  t_write_file(folder, "extra.h", "#define EXTRA 100\n");
  run_sum(&s, 2, 2);
  CHECK_EQ(variants(&s), 1);
  CHECK_CONTAINS(t_log_text(), "have changed since it was compiled");
}

static void a_module_can_go_while_a_variant_compiles(const t_fixture *t) {
  gpx_module *module;
  OK(gpx_module_from_file(t_source_path("t/kernels/variants_small.cu"), NULL, &module));
  t_setting("GPUPLEX_CACHE_SIZE", "0");
  subject s = {t, t_kernel(module, "sum"), t_upload(t, NULL, 8), 0};
  t_setting("GPUPLEX_SPECIALIZE", "auto");
  for (int i = 0; i < 32; i++) CHECK(!run_sum(&s, 98765, i));
  gpx_module_release(module);
}

/* The wrapper names the kernel after the whole source, where these macros hold. */
static void later_macros_do_not_rename_the_kernel(const t_fixture *t) {
  gpx_module *module =
      t_module_from("__global__ void other(int *out, int a, int b) { *out = -1; }\n"
                    "__global__ void sum(int *out, int a, int b) { *out = a + b; }\n"
                    "#define sum other // and no line end \\",
                    NULL);
  subject s = {t, t_kernel(module, "sum"), t_upload(t, NULL, 8), t_stat("variants")};
  mark(&s, 1, 0);
  run_sum(&s, 1, 2);
  CHECK_EQ(variants(&s), 1);
}

/* The rest is for the recorder, which acts as NVIDIA's driver does. */

static recorder_control *find_recorder(void) {
  return dlsym(dlopen(t_build_path("t/runtime/.libs/gpuplex-recorder.so"), RTLD_NOW), "recorder");
}

static void a_variant_never_leaves_blocks_waiting(const t_fixture *t) {
  subject s = open_kernel(t, "sum_in_last_block");
  mark(&s, 1, 0);
  find_recorder()->variant_occupancy = 2;
  find_recorder()->generic_occupancy = 4;
  uint64_t processors = t->info->multiprocessors;
  const uint64_t blocks[] = {processors, 2 * processors + 1, 4 * processors, 4 * processors + 1};
  for (size_t i = 0; i < GPXI_COUNT(blocks); i++) {
    OK(gpx_launch(t->stream, s.kernel, gpx_dims_1d(blocks[i], 1), GPX_ARGS(s.out, 1, 2)));
    CHECK_EQ(((const int *)t_download(t, s.out, 8))[1], i == 0 || i == 3);
  }
  CHECK_CONTAINS(t_log_text(), "all of its blocks at once");
  find_recorder()->variant_occupancy = find_recorder()->generic_occupancy = 0;
}

static void hold_stream(void *semaphore) { sem_wait(semaphore); }

/* Launches until `counter` has changed, or for a minute. */
static void launch_until_changed(const subject *s, const atomic_long *counter) {
  long before = *counter;
  for (int i = 0; i < 60000 && *counter == before; i++) {
    run_sum(s, 1, i);
    usleep(1000);
  }
}

static void auto_loads_only_while_the_device_is_idle(const t_fixture *t) {
  static sem_t released;
  recorder_control *recorder = find_recorder();
  t_setting("GPUPLEX_SPECIALIZE", "auto");
  subject s = open_kernel(t, "sum");
  run_sum(&s, 1, -1);
  gpx_stream *busy = t_stream(t);
  REQUIRE(sem_init(&released, 0, 0) == 0);
  OK(gpx_stream_callback(busy, hold_stream, &released));
  recorder->busy_stream = gpx_stream_native(busy);
  launch_until_changed(&s, &recorder->device_records);
  for (int i = 0; i < 20; i++) CHECK(!run_sum(&s, 1, i));

  /* It is not even asked during a capture. */
  gpx_registry_note_capture(true);
  sem_post(&released);
  CHECK_OK(gpx_stream_sync(busy));
  long records = recorder->device_records;
  for (int i = 0; i < 20; i++) CHECK(!run_sum(&s, 1, i));
  CHECK_EQ(recorder->device_records, records);
  CHECK_EQ(variants(&s), 0);
  gpx_registry_note_capture(false);

  launch_until_changed(&s, &recorder->layer->live);
  CHECK_EQ(variants(&s), 1);
  CHECK_EQ(recorder->violations, 0);
  recorder->busy_stream = NULL;
}

static void take_a_millisecond(void *unused) {
  (void)unused;
  usleep(1000);
}

/* The loop never waits, and takes far less time to queue than to run. */
static void auto_reaches_a_loop_that_runs_ahead(const t_fixture *t) {
  if (t->info->capabilities & GPX_IS_CPU)
    t_skip("a CPU is needed for compiling, so nothing is held back");
  if (getenv("AMDSIM_PROCESSOR")) t_skip("a simulated device's timings mean nothing");
  t_setting("GPUPLEX_SPECIALIZE", "auto");
  subject s = open_kernel(t, "sum");
  /* This leaves the variant in the cache, so that the test does not depend on the compiler's speed.
   */
  for (int i = 0; i < 32; i++) run_sum(&s, 77, i);
  OK(gpx_kernel_wait_for_variants(s.kernel));

  s = open_kernel(t, "sum");
  uint64_t launches = t_stat("variant_launches");
  for (int i = 0; i < 200; i++) {
    OK(gpx_launch(t->stream, s.kernel, gpx_dims_1d(1, 1), GPX_ARGS(s.out, 77, i)));
    OK(gpx_stream_callback(t->stream, take_a_millisecond, NULL));
  }
  CHECK(t_stat("variant_launches") > launches);
  CHECK_EQ(*(const int *)t_download(t, s.out, 4), 77 + 199);
}

int main(int argc, char **argv) {
  static const t_case cases[] = {
      T_CASE(a_launch_with_new_values_waits_for_its_variant),
      T_CASE(ten_thousand_values_are_capped),
      T_CASE(a_warm_variant_allocates_nothing),
      T_CASE(the_list_marks_kernels),
      T_CASE(bad_marks_are_reported),
      T_CASE(the_reproducible_mode_swaps_nothing),
      T_CASE(auto_folds_what_stays_the_same),
      T_CASE(auto_folds_values_that_take_turns),
      T_CASE(auto_drops_a_slower_variant),
      T_CASE(auto_reaches_a_loop_that_runs_ahead),
      T_CASE(threads_share_each_variant),
      T_CASE(an_edited_header_changes_nothing),
      T_CASE(a_module_can_go_while_a_variant_compiles),
      T_CASE(later_macros_do_not_rename_the_kernel),
  };
  static const t_case recorded[] = {T_CASE(a_variant_never_leaves_blocks_waiting),
                                    T_CASE(auto_loads_only_while_the_device_is_idle)};
  if (argc > 1 && !strcmp(argv[1], "--recorder")) t_run_conformance(recorded, GPXI_COUNT(recorded));
  else t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
