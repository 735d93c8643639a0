/* The tuner, over a library whose algorithms are as slow or as wrong as each case needs. */
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/gemm/plan.h"
#include "core/gemm/stored.h"
#include "t/gemm/samples.h"

enum { SLOW_MICROSECONDS = 3000 };

static gpx_backend_blas real;
static gpx_device *device;

/* "" is slow. "quick" is not; "wrong" is quick and off by a factor of two; "lucky" is quick until
 * it has been checked and timed, and from then on the slowest. "greedy" wants more workspace than
 * any device has, and "fickle" refuses every call. */
typedef struct staged_plan {
  void *real;
  gpx_backend_blas library;
  char algorithm[GPX_BLAS_ALGORITHM_SIZE];
} staged_plan;

static atomic_bool luck_has_run_out;

static gpx_status staged_create(gpx_backend_device *on, const gpx_blas_problem *problem,
                                const char *algorithm, gpx_blas_plan_info *info, void **result) {
  staged_plan *plan = calloc(1, sizeof *plan);
  if (!plan) return gpxi_no_memory();
  strncpy(plan->algorithm, algorithm, sizeof plan->algorithm - 1);
  plan->library = real;
  gpx_status status = real.plan_create(on, problem, "", info, &plan->real);
  if (strcmp(algorithm, "greedy") == 0) info->workspace_bytes = 1ULL << 55;
  if (status == GPX_OK) *result = plan;
  else free(plan);
  return status;
}

static void staged_destroy(gpx_backend_device *on, void *plan) {
  const staged_plan *staged = plan;
  staged->library.plan_destroy(on, staged->real);
  free(plan);
}

static void dawdle(void *unused) {
  (void)unused;
  usleep(SLOW_MICROSECONDS);
}

static gpx_status staged_run(gpx_backend_device *on, void *stream, void *opaque,
                             const gpx_blas_call *call) {
  const staged_plan *plan = opaque;
  gpx_blas_call ours = *call;
  int delays = !*plan->algorithm                                           ? 1
               : strcmp(plan->algorithm, "lucky") == 0 && luck_has_run_out ? 4
                                                                           : 0;
  if (strcmp(plan->algorithm, "wrong") == 0) ours.alpha.real *= 2;
  if (strcmp(plan->algorithm, "fickle") == 0) return gpx_fail(GPX_ERROR_UNSUPPORTED, "not now");
  for (int i = 0; i < delays; i++)
    GPXI_TRY(device->vtable->stream_callback(on, stream, dawdle, NULL));
  return plan->library.run(on, stream, plan->real, &ours);
}

static gpx_status staged_identity(gpx_text_fn emit, void *user) { return emit("staged 1", user); }
static gpx_status newer_identity(gpx_text_fn emit, void *user) { return emit("staged 2", user); }

static gpx_status only_quick(gpx_backend_device *on, const gpx_blas_problem *problem,
                             const gpx_blas_call *call, gpx_text_fn emit, void *user) {
  (void)on, (void)problem, (void)call;
  return emit("quick", user);
}

/* Stays for the rest of the process, as plans in the cache depend on it. */
static gpxi_gemm_context *stage_library(const t_fixture *t) {
  gpxi_gemm_context *context = sample_context(t);
  gpxi_table_copy(&real, sizeof real, t->device->vtable->blas);
  trial_need_blas(t->info->backend);
  device = t->device;
  context->blas = (gpx_backend_blas){.struct_size = sizeof real,
                                     .identity = staged_identity,
                                     .plan_create = staged_create,
                                     .plan_destroy = staged_destroy,
                                     .run = staged_run,
                                     .list_algorithms = only_quick,
                                     .target_features = real.target_features,
                                     .forget_stream = real.forget_stream};
  t_setting("GPUPLEX_TUNE", "stored");
  t_setting("GPUPLEX_CACHE_DIR", t_temp_dir());
  return context;
}

static void release_plan(void *plan) { gpx_gemm_plan_release(plan); }

/* A new one, as a later process would have. */
static gpx_gemm_plan *fresh_plan(const t_fixture *t, gpx_gemm_desc desc) {
  gpx_gemm_plan *plan;
  sample_forget_choices(t);
  OK(gpxi_gemm_plan_get(t->device, &desc, false, &plan));
  return t_defer(release_plan, plan);
}

static void note_trial(const gpx_gemm_trial *tried, void *log) {
  gpxi_buffer_printf(log, "%s: %s\n", tried->strategy, tried->problem ? tried->problem : "timed");
  if (strstr(tried->strategy, "lucky")) luck_has_run_out = true;
}

static const char *tune_among(gpx_gemm_plan *plan, const char *first, const char *second,
                              gpx_gemm_tuning *result) {
  gpxi_strategy strategies[2] = {0};
  gpxi_buffer log = {0};
  strncpy(strategies[0].algorithm, first, GPX_BLAS_ALGORITHM_SIZE - 1);
  strncpy(strategies[1].algorithm, second, GPX_BLAS_ALGORITHM_SIZE - 1);
  gpxi_tuning tuning = {.options = {.progress = note_trial, .user = &log},
                        .only = &(gpxi_strategies){.items = strategies, .count = 2}};
  luck_has_run_out = false;
  CHECK_OK(gpxi_gemm_plan_tune(plan, &tuning));
  const char *text = t_format("%s", gpxi_buffer_text(&log));
  gpxi_buffer_free(&log);
  if (result) *result = tuning.result;
  return text;
}

static gpx_gemm_desc square(int64_t size) {
  return TRIAL_DESC(.type = GPX_F32, .m = size, .n = size, .k = size);
}

static void a_wrong_candidate_is_dropped_and_a_quick_one_kept(const t_fixture *t) {
  stage_library(t);
  gpx_gemm_plan *plan = fresh_plan(t, square(20));
  gpx_gemm_tuning result;
  CHECK_CONTAINS(tune_among(plan, "wrong", "quick", &result),
                 "algorithm=wrong: its result differs");
  CHECK_CONTAINS(gpx_gemm_plan_strategy(plan), "algorithm=quick");
  CHECK(result.seconds > 0 && result.seconds < result.default_seconds);
  trial_run(t, square(20), TRIAL_PLAIN);
}

static void a_lucky_candidate_is_not_confirmed(const t_fixture *t) {
  stage_library(t);
  gpx_gemm_plan *plan = fresh_plan(t, square(21));
  CHECK_CONTAINS(tune_among(plan, "lucky", "", NULL), "algorithm=lucky: timed");
  CHECK(strcmp(gpx_gemm_plan_strategy(plan), "vendor") == 0);
}

static void choices_are_stored_by_descriptor_and_library(const t_fixture *t) {
  gpxi_gemm_context *context = stage_library(t);
  gpx_gemm_tuning result;
  tune_among(fresh_plan(t, square(22)), "quick", "", &result);
  CHECK(result.stored);
  CHECK_CONTAINS(gpx_gemm_plan_strategy(fresh_plan(t, square(22))), "quick");
  CHECK(!strstr(gpx_gemm_plan_strategy(fresh_plan(t, square(23))), "quick"));
  context->blas.identity = newer_identity;
  CHECK(!strstr(gpx_gemm_plan_strategy(fresh_plan(t, square(22))), "quick"));
  context->blas.identity = staged_identity;
  t_setting("GPUPLEX_TUNE", "off");
  gpx_gemm_plan *fixed = fresh_plan(t, square(22));
  CHECK(!strstr(gpx_gemm_plan_strategy(fixed), "quick"));
  CHECK_FAILS(gpx_gemm_plan_tune(fixed, NULL, NULL), GPX_ERROR_PRECONDITION, "GPUPLEX_TUNE=off");
}

static void a_stored_choice_that_cannot_run_gives_way_to_the_default(const t_fixture *t) {
  gpxi_gemm_context *context = stage_library(t);
  gpx_gemm_desc g = square(24);
  gpx_gemm_desc normal = sample_normalized(&g);
  OK(gpxi_choice_store(context, &normal, &(gpxi_strategy){.kind = GPXI_STRATEGY_GENERATED}));
  CHECK(strcmp(gpx_gemm_plan_strategy(fresh_plan(t, g)), "vendor") == 0);
  trial_run(t, g, TRIAL_PLAIN);
}

static void a_call_that_its_strategy_fails_is_served_by_another(const t_fixture *t) {
  gpxi_gemm_context *context = stage_library(t);
  const gpxi_strategy failing[] = {{.algorithm = "greedy"}, {.algorithm = "fickle"}};
  for (int i = 0; i < 2; i++) {
    gpx_gemm_desc g = square(30 + i);
    gpx_gemm_desc normal = sample_normalized(&g);
    OK(gpxi_choice_store(context, &normal, &failing[i]));
    gpx_gemm_plan *plan = fresh_plan(t, g);
    CHECK_CONTAINS(gpx_gemm_plan_strategy(plan), failing[i].algorithm);
    trial_run(t, g, (trial_options){{1, 0}, {2, 0}, .separate = i});
    CHECK(strcmp(gpx_gemm_plan_strategy(plan), i ? "general" : "vendor") == 0);
  }
}

static void only_wait_makes_a_first_call_tune(const t_fixture *t) {
  stage_library(t);
  uint64_t tunings = t_stat("gemm_tunings");
  t_setting("GPUPLEX_TUNE", "auto");
  trial_run(t, square(19), TRIAL_PLAIN);
  CHECK_EQ(t_stat("gemm_tunings"), tunings);
  t_setting("GPUPLEX_TUNE", "wait");
  for (int call = 0; call < 2; call++) trial_run(t, square(25), TRIAL_PLAIN);
  CHECK_EQ(t_stat("gemm_tunings"), tunings + 1);
  CHECK(strcmp(gpx_gemm_plan_strategy(fresh_plan(t, square(25))), "vendor") != 0);
}

/* Another process stores a result, and then the plan leaves the cache. "wrong" shows if it is used.
 */
static void a_choice_holds_for_the_life_of_the_process(const t_fixture *t) {
  gpxi_gemm_context *context = stage_library(t);
  const gpxi_strategy wrong = {.algorithm = "wrong"}, quick = {.algorithm = "quick"};
  for (int tuned = 0; tuned < 2; tuned++) {
    gpx_gemm_desc g = square(26 + tuned), normal = sample_normalized(&g);
    if (tuned) OK(gpxi_choice_store(context, &normal, &quick));
    trial_run(t, g, TRIAL_PLAIN);
    OK(gpxi_choice_store(context, &normal, &wrong));
    sample_evict_plans(t);
    trial_run(t, g, TRIAL_PLAIN);
    CHECK_CONTAINS(gpx_gemm_plan_strategy(fresh_plan(t, g)), "wrong");
  }
}

static void tuning_a_plan_switches_the_short_form_too(const t_fixture *t) {
  stage_library(t);
  gpx_gemm_desc g = square(28);
  gpx_gemm_plan *short_form = fresh_plan(t, g), *plan;
  OK(gpx_gemm_plan_create(t->device, &g, &plan));
  tune_among(t_defer(release_plan, plan), "quick", "", NULL);
  CHECK_CONTAINS(gpx_gemm_plan_strategy(short_form), "quick");
}

/* Another strategy would give other bits. */
static void a_strategy_that_has_run_is_not_given_up_for_memory(const t_fixture *t) {
  gpxi_gemm_context *context = stage_library(t);
  gpx_gemm_desc g = square(29), normal = sample_normalized(&g);
  OK(gpxi_choice_store(context, &normal, &(gpxi_strategy){.algorithm = "quick"}));
  gpx_gemm_plan *plan = fresh_plan(t, g);
  trial *x = trial_prepare(t, g, TRIAL_PLAIN);
  OK(gpx_gemm_run(t->stream, plan, &x->args));
  plan->routines[GPXI_CALL_ALIGNED]->workspace_bytes = 1ULL << 55;
  CHECK_EQ(gpx_gemm_run(t->stream, plan, &x->args), GPX_ERROR_OUT_OF_MEMORY);
  CHECK_CONTAINS(gpx_gemm_plan_strategy(plan), "quick");
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(a_wrong_candidate_is_dropped_and_a_quick_one_kept),
      T_CASE(a_lucky_candidate_is_not_confirmed),
      T_CASE(choices_are_stored_by_descriptor_and_library),
      T_CASE(a_stored_choice_that_cannot_run_gives_way_to_the_default),
      T_CASE(a_call_that_its_strategy_fails_is_served_by_another),
      T_CASE(only_wait_makes_a_first_call_tune),
      T_CASE(a_choice_holds_for_the_life_of_the_process),
      T_CASE(tuning_a_plan_switches_the_short_form_too),
      T_CASE(a_strategy_that_has_run_is_not_given_up_for_memory),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
