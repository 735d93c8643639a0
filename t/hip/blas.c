/* That GEMMs really reach the stand-in rocBLAS, its solutions too, and that its rules have teeth.
 */
#include <dlfcn.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#include "t/gemm/trial.h"
#include "t/harness/capture.h"
#include "t/hip/rocblas/stand_in.h"

static void *exported(const char *name) {
  void *library = dlopen(t_library_path("hip", "blas"), RTLD_NOW | RTLD_NOLOAD);
  REQUIRE(library && dlsym(library, name));
  return dlsym(library, name);
}

static void each_type_of_rocblas_goes_to_rocblas(const t_fixture *t) {
  static const gpx_type types[][2] = {{GPX_F32, GPX_F32},
                                      {GPX_F64, GPX_F64},
                                      {GPX_F16, GPX_F16},
                                      {GPX_F16, GPX_F32},
                                      {GPX_I8, GPX_I32},
                                      {GPX_BF16, GPX_BF16},
                                      {GPX_BF16, GPX_F32},
                                      {GPX_COMPLEX_F32, GPX_COMPLEX_F32},
                                      {GPX_COMPLEX_F64, GPX_COMPLEX_F64}};
  const stand_in_counts *record = exported("stand_in_record");
  for (size_t i = 0; i < GPXI_COUNT(types); i++) {
    int before = record->products;
    trial_run(t, TRIAL_DESC(.type = types[i][0], .c_type = types[i][1], .m = 48, .n = 32, .k = 64),
              TRIAL_PLAIN);
    CHECKF(record->products == before + 1 && !record->last_solution, "pair %zu", i);
  }
}

static void multiply_on(gpx_stream *stream, float *cells) {
  gpx_gemm_desc desc = TRIAL_DESC(.type = GPX_F32, .m = 48, .n = 32, .k = 64);
  const stand_in_counts *record = exported("stand_in_record");
  int before = record->products;
  OK(gpx_gemm(stream, &desc, cells, cells, cells + 4096));
  OK(gpx_stream_sync(stream));
  CHECK_EQ(record->products, before + 1);
}

/* A wrapped stream's owner may destroy it as soon as the wrapper is released. */
static void no_handle_keeps_a_stream_that_is_gone(const t_fixture *t) {
  float *cells = t_upload(t, NULL, sizeof(float[8192]));
  multiply_on(t->stream, cells);
  for (int wrap = 0; wrap < 2; wrap++) {
    gpx_stream *owner, *wrapper = NULL;
    OK(gpx_stream_create(t->device, &owner));
    if (wrap) OK(gpx_stream_wrap(t->device, gpx_stream_native(owner), &wrapper));
    multiply_on(wrap ? wrapper : owner, cells);
    gpx_stream_release(wrapper);
    if (wrap) CHECK(!((stand_in_counts *)exported("stand_in_record"))->last_stream);
    gpx_stream_release(owner);
    multiply_on(t->stream, cells);
  }
}

static void wait_for_semaphore(void *semaphore) { sem_wait(semaphore); }

/* Keeps the stream's later work from running until the result is posted. */
static sem_t *hold(gpx_stream *stream) {
  sem_t *open = t_malloc(sizeof *open);
  sem_init(open, 0, 0);
  OK(gpx_stream_callback(stream, wait_for_semaphore, open));
  return open;
}

static stand_in_counts *counts(void) { return exported("stand_in_record"); }

/* The first stream's wrapper is gone while its product still waits. */
static void a_handle_stays_with_its_stream_until_its_work_is_done(const t_fixture *t) {
  gpx_gemm_desc desc = TRIAL_DESC(.type = GPX_F32, .m = 48, .n = 32, .k = 64);
  trial *first = trial_prepare(t, desc, TRIAL_PLAIN), *second = trial_prepare(t, desc, TRIAL_PLAIN);
  gpx_stream *wrapper, *other = t_stream(t);
  OK(gpx_stream_wrap(t->device, gpx_stream_native(t->stream), &wrapper));
  sem_t *open = hold(wrapper);
  CHECK_OK(gpx_gemm_with(wrapper, &desc, &first->args));
  gpx_stream_release(wrapper);
  CHECK_OK(gpx_gemm_with(other, &desc, &second->args));
  sem_post(open);
  OK(gpx_stream_sync(other));
  trial_verify(first, "the first stream");
  trial_verify(second, "the second stream");
  CHECK_EQ(counts()->broken_rules, 0);
}

static void streams_that_come_and_go_reuse_handles(const t_fixture *t) {
  float *cells = t_upload(t, NULL, sizeof(float[8192]));
  int before = counts()->handles;
  for (int i = 0; i < 12; i++) {
    gpx_stream *stream;
    OK(gpx_stream_create(t->device, &stream));
    multiply_on(stream, cells);
    gpx_stream_release(stream);
  }
  CHECK(counts()->handles - before <= 2);
}

static void multiply_by_tensile(const t_fixture *unused) {
  (void)unused;
  setenv("ROCBLAS_USE_HIPBLASLT", "0", 1);
  t_fixture t = t_open("hip");
  trial_run(&t, TRIAL_DESC(.type = GPX_F32, .m = 48, .n = 32, .k = 64), TRIAL_PLAIN);
  CHECK_EQ(counts()->products, 1);
  CHECK_EQ(counts()->unordered_products, 0);
}

static void tensile_never_adds_atomically(const t_fixture *t) {
  t_in_child(multiply_by_tensile, t);
}

static void check_pointers_wait_for_the_stream(const t_fixture *t) {
  gpx_gemm_desc desc = TRIAL_DESC(.type = GPX_F32, .m = 8, .n = 8, .k = 8,
                                  .batching = GPX_BATCH_POINTERS, .batch_count = 3);
  trial_run(t, desc, TRIAL_PLAIN);
  trial *x = trial_prepare(t, desc, TRIAL_PLAIN);
  sem_t *open = hold(t->stream);
  CHECK_OK(gpx_gemm_with(t->stream, &desc, &x->args));
  sem_post(open);
  trial_verify(x, "a batch of pointers");
  CHECK_EQ(counts()->products, 2);
}

/* More graphs than there are spare handles, with the stream's own products between them. */
static void check_graphs_have_their_own_handles(const t_fixture *t) {
  gpx_gemm_desc desc = TRIAL_DESC(.type = GPX_F32, .m = 48, .n = 32, .k = 64);
  for (int i = 0; i < 6; i++) {
    trial *x = trial_prepare(t, desc, TRIAL_PLAIN);
    t_capture_begin(t->stream);
    CHECK_OK(gpx_gemm_with(t->stream, &desc, &x->args));
    t_graph_launch(t_capture_end(t->stream), t->stream);
    trial_verify(x, "a graph");
    trial_run(t, desc, TRIAL_PLAIN);
  }
}

static void multiply_by_hipblaslt(const t_fixture *unused) {
  (void)unused;
  setenv("ROCBLAS_USE_HIPBLASLT", "1", 1);
  t_fixture t = t_open("hip");
  check_pointers_wait_for_the_stream(&t);
  check_graphs_have_their_own_handles(&t);
  int before = counts()->unordered_products;
  t_setting("GPUPLEX_TUNE", "off");
  t_log_capture();
  trial_run(&t, TRIAL_DESC(.type = GPX_F32, .m = 48, .n = 32, .k = 64), TRIAL_PLAIN);
  CHECK_CONTAINS(t_log_text(), "ROCBLAS_USE_HIPBLASLT=0");
  CHECK(before > 0 && counts()->unordered_products == before);
  CHECK_EQ(counts()->broken_rules, 0);
}

static void hipblaslt_gets_only_what_it_does_safely(const t_fixture *t) {
  t_in_child(multiply_by_hipblaslt, t);
}

/* Success ends the process, which saves compiling the generated kernels that come next. */
static void exit_after_solutions(const gpx_gemm_trial *tried, void *timed) {
  static const char *const solutions[] = {"1001", "-7", "1003"};
  size_t *count = timed;
  if (tried->problem || !strstr(tried->strategy, solutions[*count])) return;
  const stand_in_counts *record = exported("stand_in_record");
  if (record->last_solution != strtol(solutions[*count], NULL, 10)) return;
  if (++*count == GPXI_COUNT(solutions)) exit(EXIT_SUCCESS);
}

static void tune(const t_fixture *unused) {
  (void)unused;
  size_t timed = 0;
  gpx_gemm_tune_options options = {sizeof options, exit_after_solutions, &timed};
  gpx_gemm_plan *plan;
  OK(gpx_gemm_plan_create(t_open("hip").device,
                          &TRIAL_DESC(.type = GPX_F64, .m = 128, .n = 128, .k = 128), &plan));
  OK(gpx_gemm_plan_tune(plan, &options, NULL));
  CHECKF(false, "only %zu solutions were timed", timed);
}

static void the_tuner_times_each_solution(const t_fixture *t) { t_in_child(tune, t); }

static void the_stand_in_refuses_what_rocblas_would(const t_fixture *t) {
  stand_in_counts *record = exported("stand_in_record");
  rb_gemm_strided_batched_ex_fn *gemm = exported("rocblas_gemm_strided_batched_ex");
  rb_handle handle = NULL;
  REQUIRE(((rb_create_handle_fn *)exported("rocblas_create_handle"))(&handle) == 0);
  float one = 1, *x = t_upload(t, NULL, 1024);
  const rb_datatype f32 = rb_datatype_f32_r;
#define CALL(op_a, a, lda, ldd, compute)                                                           \
  gemm(handle, op_a, rb_operation_none, 4, 4, 8, &one, a, f32, lda, 0, x, f32, 8, 0, &one, x, f32, \
       4, 0, x, f32, ldd, 0, 1, compute, rb_gemm_algo_standard, 0, 0)
  REQUIRE(record->broken_rules == 0);
  CHECK_EQ(CALL(rb_operation_transpose, x, 4, 4, f32), rb_status_invalid_size);
  CHECK_EQ(CALL(rb_operation_none, x, 4, 5, f32), rb_status_invalid_size);
  CHECK_EQ(CALL(rb_operation_none, NULL, 4, 4, f32), rb_status_invalid_pointer);
  CHECK_EQ(CALL(0, x, 4, 4, f32), rb_status_invalid_value);
  CHECK_EQ(CALL(rb_operation_none, x, 4, 4, rb_datatype_f64_r), rb_status_not_implemented);
  CHECK_EQ(record->broken_rules, 5);
  record->broken_rules = 0;
}

static void break_the_rules_of_streams(const t_fixture *unused) {
  (void)unused;
  setenv("ROCBLAS_USE_HIPBLASLT", "1", 1);
  t_fixture t = t_open("hip");
  rb_set_stream_fn *set_stream = exported("rocblas_set_stream");
  rb_gemm_strided_batched_ex_fn *gemm = exported("rocblas_gemm_strided_batched_ex");
  rb_gemm_batched_ex_fn *batched = exported("rocblas_gemm_batched_ex");
  rb_handle handle = NULL;
  REQUIRE(((rb_create_handle_fn *)exported("rocblas_create_handle"))(&handle) == 0);
  float one = 1, *x = t_upload(&t, NULL, 1024);
  const rb_datatype f32 = rb_datatype_f32_r;
  const rb_operation none = rb_operation_none;
  gpx_stream *other = t_stream(&t);
  CHECK(((rb_set_workspace_fn *)exported("rocblas_set_workspace"))(handle, x, 31 << 20));
  sem_t *open = hold(t.stream);
  CHECK(!set_stream(handle, gpx_stream_native(t.stream)) && !CALL(none, x, 4, 4, f32));
  CHECK(batched(handle, none, none, 1, 1, 1, &one, x, f32, 1, x, f32, 1, &one, x, f32, 1, x, f32, 1,
                1, f32, rb_gemm_algo_standard, 0, 0));
  CHECK(!set_stream(handle, gpx_stream_native(other)) && CALL(none, x, 4, 4, f32));
  sem_post(open);
  OK(gpx_stream_sync(t.stream));
  CHECK_EQ(counts()->broken_rules, 3);
  counts()->broken_rules = 0;
}

static void the_stand_in_refuses_unordered_work(const t_fixture *t) {
  t_in_child(break_the_rules_of_streams, t);
}

/* The real one would abort the process. */
static void without_kernels_rocblas_is_not_called(const t_fixture *unused) {
  (void)unused;
  setenv("ROCBLAS_TENSILE_LIBPATH", t_temp_dir(), 1);
  t_log_capture();
  t_fixture t = t_open("hip");
  trial_run(&t, TRIAL_DESC(.type = GPX_F32, .m = 48, .n = 32, .k = 64), TRIAL_PLAIN);
  CHECK_CONTAINS(t_log_text(),
                 t_format("rocBLAS has no kernels for %s", getenv("AMDSIM_PROCESSOR")));
  CHECK_EQ(((stand_in_counts *)exported("stand_in_record"))->products, 0);
}

static void a_rocblas_without_kernels_is_passed_over(const t_fixture *t) {
  t_in_child(without_kernels_rocblas_is_not_called, t);
}

int main(void) {
  const t_case first[] = {
      T_CASE(a_rocblas_without_kernels_is_passed_over), T_CASE(the_tuner_times_each_solution),
      T_CASE(tensile_never_adds_atomically), T_CASE(hipblaslt_gets_only_what_it_does_safely),
      T_CASE(the_stand_in_refuses_unordered_work)};
  const t_case cases[] = {T_CASE(each_type_of_rocblas_goes_to_rocblas),
                          T_CASE(no_handle_keeps_a_stream_that_is_gone),
                          T_CASE(a_handle_stays_with_its_stream_until_its_work_is_done),
                          T_CASE(streams_that_come_and_go_reuse_handles),
                          T_CASE(the_stand_in_refuses_what_rocblas_would)};
  t_run_unit(first, GPXI_COUNT(first));
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
