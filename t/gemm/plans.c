/* Plans, their cache, tables of them, and their use from many streams and threads. */
#include <string.h>

#include "core/gemm/plan.h"
#include "t/gemm/trial.h"

enum { STREAMS = 8 };

static void release_plan(void *plan) { gpx_gemm_plan_release(plan); }
static void release_table(void *table) { gpx_gemm_table_release(table); }

static gpx_gemm_plan *plan_of(const t_fixture *t, gpx_gemm_desc desc) {
  gpx_gemm_plan *plan;
  OK(gpx_gemm_plan_create(t->device, &desc, &plan));
  return t_defer(release_plan, plan);
}

static gpx_gemm_table *new_table(const t_fixture *t) {
  gpx_gemm_table *table;
  OK(gpx_gemm_table_create(t->device, &table));
  return t_defer(release_table, table);
}

static void check_plan(const t_fixture *t, gpx_gemm_plan *plan, gpx_gemm_desc desc,
                       trial_options options) {
  trial *x = trial_prepare(t, desc, options);
  OK(gpx_gemm_run(t->stream, plan, &x->args));
  trial_verify(x, gpx_gemm_plan_strategy(plan));
}

static void descriptors_that_mean_the_same_share_a_plan(const t_fixture *t) {
  gpx_gemm_desc g = TRIAL_DESC(.type = GPX_F64, .m = 70, .n = 71, .k = 72), spelt_out = g,
                other = g;
  spelt_out.c_type = GPX_F64;
  spelt_out.op_a = GPX_OP_CONJUGATE;
  spelt_out.lda = spelt_out.ldc = spelt_out.ldd = 70;
  spelt_out.batching = GPX_BATCH_STRIDED;
  spelt_out.batch_count = 1;
  other.ldb = 80;
  uint64_t made = t_stat("gemm_plans"), queued = t_stat("gemms");
  gpx_gemm_plan *plan = plan_of(t, g);
  CHECK(plan_of(t, spelt_out) == plan);
  CHECK(plan_of(t, other) != plan);
  check_plan(t, plan, g, TRIAL_PLAIN);
  CHECK_EQ(t_stat("gemm_plans") - made, 2);
  CHECK_EQ(t_stat("gemms") - queued, 1);
}

static void *bits_of(const trial *x) {
  OK(gpx_gemm_with(x->t->stream, &x->desc, &x->args));
  return t_download(x->t, x->d.device, (size_t)x->d.count * sizeof(float));
}

/* On a GPU the plan gets a generated kernel, which adds in another order than the vendor's. */
static void making_a_plan_does_not_change_the_short_form(const t_fixture *t) {
  gpx_gemm_desc g =
      TRIAL_DESC(.type = GPX_F32, .op_a = GPX_OP_TRANSPOSE, .m = 16, .n = 2, .k = 3000);
  trial *x = trial_prepare(t, g, TRIAL_PLAIN);
  const void *before = bits_of(x);
  check_plan(t, plan_of(t, g), g, TRIAL_PLAIN);
  CHECK(memcmp(bits_of(x), before, (size_t)x->d.count * sizeof(float)) == 0);
}

static void the_cache_is_bounded_and_held_plans_outlive_it(const t_fixture *t) {
  gpx_gemm_desc g = TRIAL_DESC(.type = GPX_F32, .m = 80, .n = 81, .k = 82);
  gpx_gemm_plan *plan = plan_of(t, g);
  float *zeros = t_upload(t, t_malloc(1 << 14), 1 << 14), *c = t_upload(t, NULL, 1 << 14);
  uint64_t compiles = t_stat("compiles");
  for (int64_t n = 1; n <= 2 * GPXI_CACHED_PLANS; n++)
    OK(gpx_gemm(t->stream, &TRIAL_DESC(.type = GPX_F32, .m = 1, .n = n, .k = 1), zeros, zeros, c));
  CHECK(t_stat("compiles") - compiles <= 1); /* the general kernel, where there is no BLAS */
  CHECK_EQ(plan->references, 1);
  check_plan(t, plan, g, TRIAL_PLAIN);
}

/* On a GPU these shapes get generated kernels, and padded copies, which need aligned operands. */
static void a_plan_takes_pointers_offset_by_one_element(const t_fixture *t) {
  const gpx_gemm_desc descs[] = {
      TRIAL_DESC(.type = GPX_F32, .op_a = GPX_OP_TRANSPOSE, .m = 128, .n = 4, .k = 256),
      TRIAL_DESC(.type = GPX_F16, .m = 64, .n = 8, .k = 128, .bias = GPX_BIAS_PER_ROW),
      TRIAL_DESC(.type = GPX_I8, .op_a = GPX_OP_TRANSPOSE, .m = 32, .n = 32, .k = 64),
  };
  for (size_t i = 0; i < GPXI_COUNT(descs); i++) {
    gpx_gemm_plan *plan = plan_of(t, descs[i]);
    for (int offset = 0; offset < 3; offset++)
      check_plan(t, plan, descs[i], (trial_options){{1, 0}, {1, 0}, .offset = offset % 2});
  }
}

static void planned_shapes_of_every_class_are_right(const t_fixture *t) {
  const int64_t shapes[][3] = {
      {8, 520, 264}, {1030, 1, 130}, {7, 5, 9000}, {4000, 8, 8}, {5, 6, 7}};
  uint64_t state = 6;
  for (int i = 0; i < (int)GPXI_COUNT(shapes) * trial_effort(); i++) {
    const int64_t *size = shapes[i % (int)GPXI_COUNT(shapes)];
    const gpx_type *types = trial_types[i % TRIAL_TYPE_PAIRS];
    gpx_gemm_desc g = trial_random_desc(&state, types[0], types[1], 1, 1);
    g = TRIAL_DESC(.type = g.type, .c_type = g.c_type, .order = g.order, .op_a = g.op_a,
                   .op_b = g.op_b, .bias = g.bias, .activation = g.activation, .m = size[0],
                   .n = size[1], .k = size[2]);
    if (g.m == 5) g.batching = GPX_BATCH_POINTERS, g.batch_count = 300;
    check_plan(t, plan_of(t, g), g, trial_random_options(&state, &g));
  }
}

typedef struct worker {
  gpx_stream *stream;
  gpx_gemm_plan *plan;
  trial *trial;
} worker;

static void *run_repeatedly(void *argument) {
  const worker *w = argument;
  for (int i = 0; i < 20; i++) CHECK_OK(gpx_gemm_run(w->stream, w->plan, &w->trial->args));
  CHECK_OK(gpx_stream_sync(w->stream));
  return NULL;
}

static void check_at_once(const t_fixture *t, gpx_gemm_desc desc, gpx_stream *shared) {
  worker workers[STREAMS];
  pthread_t threads[STREAMS];
  void *serial[STREAMS];
  size_t bytes = (size_t)(desc.m * desc.n) * gpx_type_size(desc.c_type);
  for (size_t i = 0; i < STREAMS; i++) {
    worker *w = &workers[i];
    *w = (worker){shared ? shared : t_stream(t), plan_of(t, desc),
                  trial_prepare(t, desc, (trial_options){.alpha = {1, 0}, .seed = i})};
    OK(gpx_gemm_run(t->stream, w->plan, &w->trial->args));
    serial[i] = t_download(t, w->trial->d.device, bytes);
    OK(gpx_fill(t->stream, w->trial->d.device, "", 1, bytes));
  }
  OK(gpx_stream_sync(t->stream));
  for (size_t i = 0; i < STREAMS; i++)
    OK(gpxi_thread_start(&threads[i], "gemm", run_repeatedly, &workers[i]));
  for (size_t i = 0; i < STREAMS; i++) pthread_join(threads[i], NULL);
  for (size_t i = 0; i < STREAMS; i++)
    CHECK(memcmp(t_download(t, workers[i].trial->d.device, bytes), serial[i], bytes) == 0);
  trial_verify(workers[0].trial, gpx_gemm_plan_strategy(workers[0].plan));
}

/* Each of these goes through a workspace: to split k, in the vendor's library, and to convert. */
static void eight_streams_at_once_equal_one_after_another(const t_fixture *t) {
  check_at_once(t, TRIAL_DESC(.type = GPX_F32, .c_type = GPX_F32, .m = 4, .n = 4, .k = 40000),
                NULL);
  check_at_once(t, TRIAL_DESC(.type = GPX_F32, .c_type = GPX_F32, .m = 24, .n = 24, .k = 2048),
                NULL);
  check_at_once(t, TRIAL_DESC(.type = GPX_F32, .c_type = GPX_F16, .m = 96, .n = 80, .k = 64), NULL);
}

static void threads_may_share_a_stream(const t_fixture *t) {
  check_at_once(t, TRIAL_DESC(.type = GPX_F32, .c_type = GPX_F16, .m = 96, .n = 80, .k = 64),
                t->stream);
}

static void release_stream(void *stream) { gpx_stream_release(stream); }

static void threads_may_share_the_per_thread_stream(const t_fixture *t) {
  gpx_stream *stream;
  OK(gpx_stream_wrap(t->device, (void *)2, &stream));
  check_at_once(t, TRIAL_DESC(.type = GPX_F32, .c_type = GPX_F32, .m = 4, .n = 4, .k = 40000),
                t_defer(release_stream, stream));
}

static void a_plan_belongs_to_one_device(const t_fixture *t) {
  gpx_device *other;
  gpx_stream *stream;
  if (gpx_device_open(t->info->capabilities & GPX_IS_CPU ? "cuda" : "host", &other) != GPX_OK)
    t_skip("there is no second device");
  gpx_gemm_plan *plan = plan_of(t, TRIAL_DESC(.type = GPX_F32));
  if (CHECK_OK(gpx_stream_create(other, &stream)))
    CHECK_FAILS(gpx_gemm_run(stream, plan, &(gpx_gemm_args){.struct_size = sizeof(gpx_gemm_args)}),
                GPX_ERROR_INVALID_ARGUMENT, "a plan for each device");
  gpx_stream_release(stream);
  gpx_device_release(other);
}

static void an_id_keeps_its_first_plan(const t_fixture *t) {
  gpx_gemm_desc g = TRIAL_DESC(.type = GPX_F32, .m = 90, .n = 91, .k = 92), same = g, other = g;
  same.lda = 90;
  other.k++;
  gpx_gemm_table *ours = new_table(t), *theirs = new_table(t);
  gpx_gemm_plan *first, *again;
  CHECK(!gpx_gemm_table_get(ours, UINT64_MAX));
  OK(gpx_gemm_table_set(ours, UINT64_MAX, &g, &first));
  OK(gpx_gemm_table_set(ours, UINT64_MAX, &same, &again));
  CHECK(again == first);
  CHECK_FAILS(gpx_gemm_table_set(ours, UINT64_MAX, &other, &again), GPX_ERROR_ALREADY_EXISTS,
              "id 18446744073709551615", "f32 N N 90 91 92");
  CHECK(!again);
  OK(gpx_gemm_table_set(theirs, UINT64_MAX, &other, NULL));
  CHECK(gpx_gemm_table_get(ours, UINT64_MAX) == first);
  CHECK(!gpx_gemm_table_get(ours, UINT32_MAX));
  check_plan(t, first, g, TRIAL_PLAIN);
  check_plan(t, gpx_gemm_table_get(theirs, UINT64_MAX), other, TRIAL_PLAIN);
}

typedef struct racer {
  gpx_gemm_table *table;
  gpx_gemm_desc desc;
  gpx_status status;
} racer;

static void *race_to_set(void *argument) {
  racer *r = argument;
  r->status = gpx_gemm_table_set(r->table, 7, &r->desc, NULL);
  return NULL;
}

static void one_of_the_threads_that_set_an_id_wins(const t_fixture *t) {
  gpx_gemm_table *table = new_table(t);
  racer racers[STREAMS];
  pthread_t threads[STREAMS];
  int winners = 0;
  for (int i = 0; i < STREAMS; i++) {
    racers[i] =
        (racer){table, TRIAL_DESC(.type = GPX_F32, .m = 100 + i, .n = 100, .k = 100), GPX_OK};
    OK(gpxi_thread_start(&threads[i], "gemm", race_to_set, &racers[i]));
  }
  for (int i = 0; i < STREAMS; i++) pthread_join(threads[i], NULL);
  for (int i = 0; i < STREAMS; i++) {
    winners += racers[i].status == GPX_OK;
    bool holds = gpx_gemm_table_get(table, 7)->desc.m == 100 + i;
    CHECK_EQ(racers[i].status, holds ? GPX_OK : GPX_ERROR_ALREADY_EXISTS);
  }
  CHECK_EQ(winners, 1);
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(descriptors_that_mean_the_same_share_a_plan),
      T_CASE(making_a_plan_does_not_change_the_short_form),
      T_CASE(the_cache_is_bounded_and_held_plans_outlive_it),
      T_CASE(a_plan_takes_pointers_offset_by_one_element),
      T_CASE(planned_shapes_of_every_class_are_right),
      T_CASE(eight_streams_at_once_equal_one_after_another),
      T_CASE(threads_may_share_a_stream),
      T_CASE_IF(threads_may_share_the_per_thread_stream, GPX_CAN_CAPTURE),
      T_CASE(a_plan_belongs_to_one_device),
      T_CASE(an_id_keeps_its_first_plan),
      T_CASE(one_of_the_threads_that_set_an_id_wins),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
