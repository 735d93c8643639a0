#include "core/gemm/plan.h"

#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/settings.h"
#include "core/base/stats.h"
#include "core/base/trace.h"
#include "core/gemm/candidates.h"
#include "core/gemm/prebuilt.h"
#include "core/gemm/timing.h"
#include "core/gemm/tuner.h"

static uint64_t tune_mode(void) { return gpxi_setting_number(GPXI_SETTING_TUNE); }

/* A plan made in the reproducible mode is never changed, so it is not shared with other modes. */
typedef struct plan_key {
  gpxi_problem problem;
  uint64_t reproducible;
} plan_key;

gpx_gemm_plan *gpx_gemm_plan_retain(gpx_gemm_plan *plan) {
  if (plan) atomic_fetch_add_explicit(&plan->references, 1, memory_order_relaxed);
  return plan;
}

void gpx_gemm_plan_release(gpx_gemm_plan *plan) {
  if (!plan || gpxi_forked || atomic_fetch_sub(&plan->references, 1) != 1) return;
  for (gpxi_gemm_routine *routine = plan->owned, *next; routine; routine = next) {
    next = routine->next;
    gpxi_routine_destroy(routine);
  }
  pthread_mutex_destroy(&plan->lock);
  pthread_mutex_destroy(&plan->tuning_lock);
  free(plan);
}

static void release_cached(void *plan) { gpx_gemm_plan_release(plan); }

GPXI_COLD static void fill_entry(gpxi_gemm_context *context, const plan_key *key,
                                 gpx_future *entry) {
  gpx_gemm_plan *plan = calloc(1, sizeof *plan);
  if (!plan) {
    gpx_future_reject(entry, gpxi_no_memory(), "out of host memory");
    return;
  }
  plan->references = 1;
  plan->context = context;
  plan->problem = key->problem;
  plan->reproducible = key->reproducible;
  plan->watched_since_ns = gpxi_now_ns();
  bool fixed = key->reproducible || gpxi_gemm_is_empty(&key->problem.desc) || !key->problem.desc.k;
  plan->settled = plan->looked_in_store = fixed;
  plan->origin = fixed ? GPXI_BY_TUNING : GPXI_BY_DEFAULT;
  pthread_mutex_init(&plan->lock, NULL);
  pthread_mutex_init(&plan->tuning_lock, NULL);
  gpxi_count(GPXI_STAT_GEMM_PLANS);
  gpx_future_resolve(entry, plan, release_cached);
}

/* The plan has no routine yet if it is new. */
static gpx_status find_plan(gpx_device *device, const gpx_gemm_desc *desc, gpx_gemm_plan **plan) {
  plan_key key = {.reproducible = tune_mode() == GPXI_TUNE_OFF};
  gpxi_gemm_context *context;
  gpx_future *entry;
  bool must_fill;
  GPXI_TRY(gpxi_process_check());
  GPXI_TRY(gpxi_problem_from(desc, &key.problem));
  GPXI_TRY(gpxi_gemm_context_of(device, &context));
  GPXI_TRY(gpx_cache_allocate(context->plans, &key, sizeof key, &entry, &must_fill, NULL));
  if (must_fill) fill_entry(context, &key, entry);
  void *value = NULL;
  gpx_status status = gpx_future_wait(entry, GPX_FOREVER, &value);
  if (status == GPX_OK) *plan = gpx_gemm_plan_retain(value);
  gpx_future_release(entry);
  return status;
}

/* Whether another strategy is worth trying after this failure. */
static bool is_lack(gpx_status status) {
  return status == GPX_ERROR_UNSUPPORTED || status == GPX_ERROR_UNAVAILABLE;
}

static void warn_of_missing_blas(gpxi_gemm_context *context, const char *reason) {
  if (!atomic_exchange(&context->warned_of_blas, true))
    gpxi_log(GPX_LOG_WARNING,
             "GEMMs on %s use gpuplex's general kernel, which is slow for large ones: %s",
             context->device->info.name, reason);
}

gpx_status gpxi_default_routine(gpxi_gemm_context *context, const gpxi_problem *problem,
                                bool aligned, gpxi_gemm_routine **routine) {
  gpxi_strategy strategies[GPXI_MOST_FALLBACKS];
  size_t count = gpxi_fallback_strategies(&problem->desc, strategies);
  gpx_status status = GPX_ERROR_UNSUPPORTED;
  char *missing = NULL;
  for (size_t i = 0; i < count && is_lack(status); i++) {
    if (status == GPX_ERROR_UNAVAILABLE && !missing) missing = gpxi_format("%s", gpx_last_error());
    status = gpxi_routine_create(context, problem, &strategies[i], aligned, routine);
  }
  if (missing && status == GPX_OK && !(*routine)->vendor) warn_of_missing_blas(context, missing);
  if (missing && is_lack(status))
    status = gpx_fail(GPX_ERROR_UNAVAILABLE, "%s\nNor can gpuplex's own kernel be used: %s",
                      missing, gpx_last_error());
  free(missing);
  return status;
}

/* The functions from here to `routine_of` hold the plan's lock. */
static void install(gpx_gemm_plan *plan, gpxi_call_kind variant, gpxi_gemm_routine *routine) {
  routine->next = plan->owned;
  plan->owned = routine;
  plan->routines[variant] = routine;
  char name[GPXI_PROBLEM_NAME_SIZE];
  gpxi_gemm_name(&plan->problem.desc, name);
  gpxi_log(GPX_LOG_DEBUG, "GEMM %s: %s", name, routine->name);
}

/* Whatever goes wrong here, the default can still serve. */
static bool try_strategy(gpx_gemm_plan *plan, const gpxi_strategy *strategy, gpxi_origin origin) {
  gpxi_gemm_routine *routine;
  if (gpxi_routine_create(plan->context, &plan->problem, strategy, true, &routine) != GPX_OK) {
    gpxi_log(GPX_LOG_INFO, "a GEMM falls back to its default strategy: %s", gpx_last_error());
    return false;
  }
  install(plan, GPXI_FOR_ALIGNED, routine);
  plan->origin = origin;
  return true;
}

static void try_stored(gpx_gemm_plan *plan) {
  gpxi_strategy strategy;
  if (plan->looked_in_store) return;
  plan->looked_in_store = true;
  if (gpxi_choice_load(plan->context, &plan->problem.desc, &strategy) &&
      try_strategy(plan, &strategy, GPXI_BY_TUNING))
    plan->settled = true;
}

static void try_guess(gpx_gemm_plan *plan) {
  const gpx_gemm_desc *desc = &plan->problem.desc;
  gpxi_strategy strategy;
  if (plan->origin != GPXI_BY_DEFAULT) return;
  plan->origin = GPXI_BY_GUESS;
  if (gpxi_prebuilt_strategy(plan->context, desc, &strategy) &&
      try_strategy(plan, &strategy, GPXI_BY_GUESS))
    return;
  if (gpxi_guess_strategy(desc, &plan->context->machine, &strategy))
    try_strategy(plan, &strategy, GPXI_BY_GUESS);
}

static gpx_status make_routine(gpx_gemm_plan *plan, gpxi_call_kind variant, bool guess) {
  if (variant == GPXI_FOR_ALIGNED) try_stored(plan);
  if (variant == GPXI_FOR_ALIGNED && guess) try_guess(plan);
  if (plan->routines[variant]) return GPX_OK;
  gpxi_gemm_routine *routine;
  if (variant == GPXI_FOR_NO_PRODUCT)
    GPXI_TRY(gpxi_routine_create(plan->context, &plan->problem,
                                 &(gpxi_strategy){.kind = GPXI_STRATEGY_NO_PRODUCT}, false,
                                 &routine));
  else
    GPXI_TRY(
        gpxi_default_routine(plan->context, &plan->problem, variant == GPXI_FOR_ALIGNED, &routine));
  install(plan, variant, routine);
  return GPX_OK;
}

GPXI_COLD static gpx_status prepare(gpx_gemm_plan *plan, gpxi_call_kind variant, bool guess) {
  pthread_mutex_lock(&plan->lock);
  gpx_status status = make_routine(plan, variant, guess);
  pthread_mutex_unlock(&plan->lock);
  return status;
}

static gpx_status routine_of(gpx_gemm_plan *plan, gpxi_call_kind variant,
                             gpxi_gemm_routine **routine) {
  if (GPXI_UNLIKELY(!plan->routines[variant])) GPXI_TRY(prepare(plan, variant, false));
  *routine = plan->routines[variant];
  return GPX_OK;
}

void gpxi_plan_adopt_tuned(gpx_gemm_plan *plan, gpxi_gemm_routine *routine) {
  pthread_mutex_lock(&plan->lock);
  const gpxi_gemm_routine *present = plan->routines[GPXI_FOR_ALIGNED];
  bool same = present && gpxi_strategy_equal(&present->strategy, &routine->strategy);
  if (!same) install(plan, GPXI_FOR_ALIGNED, routine);
  plan->origin = GPXI_BY_TUNING;
  plan->settled = plan->looked_in_store = true;
  pthread_mutex_unlock(&plan->lock);
  if (same) gpxi_routine_destroy(routine);
}

bool gpxi_plan_use_stored(gpx_gemm_plan *plan) {
  pthread_mutex_lock(&plan->lock);
  plan->looked_in_store = plan->origin == GPXI_BY_TUNING;
  try_stored(plan);
  bool tuned = plan->origin == GPXI_BY_TUNING;
  pthread_mutex_unlock(&plan->lock);
  return tuned;
}

static gpxi_call_kind main_variant(const gpx_gemm_plan *plan) {
  const gpx_gemm_desc *desc = &plan->problem.desc;
  return gpxi_gemm_is_empty(desc) || !desc->k ? GPXI_FOR_NO_PRODUCT : GPXI_FOR_ALIGNED;
}

gpx_status gpxi_gemm_plan_get(gpx_device *device, const gpx_gemm_desc *desc, bool exact_shape,
                              gpx_gemm_plan **result) {
  gpx_gemm_plan *plan = *result = NULL;
  GPXI_TRY(find_plan(device, desc, &plan));
  gpx_status status = prepare(plan, main_variant(plan), exact_shape);
  if (status == GPX_OK && exact_shape && tune_mode() == GPXI_TUNE_WAIT) gpxi_tune_before_use(plan);
  if (status == GPX_OK) *result = plan;
  else gpx_gemm_plan_release(plan);
  return status;
}

gpx_status gpx_gemm_plan_create(gpx_device *device, const gpx_gemm_desc *desc,
                                gpx_gemm_plan **plan) {
  GPXI_REQUIRE(plan);
  *plan = NULL;
  GPXI_REQUIRE(device);
  GPXI_REQUIRE(desc);
  return gpxi_gemm_plan_get(device, desc, true, plan);
}

const char *gpx_gemm_plan_strategy(const gpx_gemm_plan *plan) {
  const gpxi_gemm_routine *routine = plan ? plan->routines[main_variant(plan)] : NULL;
  return routine ? routine->name : "";
}

gpx_status gpxi_gemm_choose(gpx_gemm_plan *plan, const gpx_gemm_args *args,
                            const gpxi_gemm_routine **routine) {
  gpx_blas_call call = gpxi_gemm_call(&plan->problem, args);
  gpxi_call_kind variant;
  GPXI_TRY(gpxi_check_call(&plan->problem, &call, &variant));
  if (variant == GPXI_FOR_ALIGNED) gpxi_gemm_plan_note_use(plan);
  return routine_of(plan, variant, (gpxi_gemm_routine **)routine);
}

/* A library may refuse a call only once it sees it. */
GPXI_COLD static gpx_status give_up_on_vendor(gpx_gemm_plan *plan, gpxi_call_kind variant,
                                              gpxi_gemm_routine **routine) {
  gpxi_log(GPX_LOG_INFO, "a GEMM falls back to the general kernel: %s", gpx_last_error());
  GPXI_TRY(gpxi_routine_create(plan->context, &plan->problem,
                               &(gpxi_strategy){.kind = GPXI_STRATEGY_GENERAL}, false, routine));
  pthread_mutex_lock(&plan->lock);
  install(plan, variant, *routine);
  pthread_mutex_unlock(&plan->lock);
  return GPX_OK;
}

static gpx_status queue(gpx_stream *stream, bool capturing, gpx_gemm_plan *plan,
                        gpxi_call_kind variant, gpxi_gemm_routine *routine, gpx_blas_call *call) {
  gpx_status status = gpxi_routine_queue_on(stream, capturing, routine, call);
  if (status == GPX_OK) return GPX_OK;
  /* Copies that paid off on an empty device must not fail a call on a full one. */
  bool lacks_workspace = routine->workspace_bytes && !call->workspace;
  if (status == GPX_ERROR_OUT_OF_MEMORY && lacks_workspace && variant == GPXI_FOR_ALIGNED)
    GPXI_TRY(routine_of(plan, GPXI_FOR_UNALIGNED, &routine));
  else if (status == GPX_ERROR_UNSUPPORTED && !lacks_workspace &&
           gpxi_routine_can_start_over(routine))
    GPXI_TRY(give_up_on_vendor(plan, variant, &routine));
  else return status;
  return gpxi_routine_queue_on(stream, capturing, routine, call);
}

static void trace_call(uint64_t began, const gpx_gemm_plan *plan) {
  char name[GPXI_PROBLEM_NAME_SIZE];
  gpxi_gemm_name(&plan->problem.desc, name);
  gpxi_trace_end(began, "gemm", name);
}

static gpx_status run(gpx_stream *stream, gpx_gemm_plan *plan, const gpx_gemm_args *given) {
  uint64_t began = gpxi_trace_begin();
  gpx_gemm_args args;
  GPXI_TRY(gpxi_struct_in(&args, sizeof args, given, GPXI_SIZE_THROUGH(gpx_gemm_args, beta),
                          "gpx_gemm_args"));
  gpx_blas_call call = gpxi_gemm_call(&plan->problem, &args);
  gpxi_call_kind variant;
  gpxi_gemm_routine *routine;
  GPXI_TRY(gpxi_check_call(&plan->problem, &call, &variant));
  GPXI_TRY(routine_of(plan, variant, &routine));
  bool capturing = gpxi_stream_is_capturing(stream);
  if (GPXI_UNLIKELY(!plan->settled) && variant == GPXI_FOR_ALIGNED && !capturing) {
    if (tune_mode() == GPXI_TUNE_WAIT) gpxi_tune_before_use(plan);
    else gpxi_gemm_plan_note_use(plan);
    routine = plan->routines[variant];
  }
  if (GPXI_UNLIKELY(plan->context->turn) && !capturing) gpxi_lend_stream(plan->context, stream);
  gpx_status status = queue(stream, capturing, plan, variant, routine, &call);
  if (status == GPX_OK) gpxi_count(GPXI_STAT_GEMMS);
  if (GPXI_UNLIKELY(began)) trace_call(began, plan);
  return status;
}

gpx_status gpx_gemm_run(gpx_stream *stream, gpx_gemm_plan *plan, const gpx_gemm_args *args) {
  GPXI_REQUIRE(stream);
  GPXI_REQUIRE(plan);
  GPXI_REQUIRE(args);
  GPXI_TRY(gpxi_process_check());
  const gpx_device_info *ours = &plan->context->device->info, *theirs = &stream->device->info;
  if (GPXI_UNLIKELY(ours != theirs))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "the plan is for %s:%d but the stream is on %s:%d: make a plan for each device",
                    ours->backend, ours->ordinal, theirs->backend, theirs->ordinal);
  return run(stream, plan, args);
}

gpx_status gpx_gemm_with(gpx_stream *stream, const gpx_gemm_desc *desc, const gpx_gemm_args *args) {
  GPXI_REQUIRE(stream);
  GPXI_REQUIRE(desc);
  GPXI_REQUIRE(args);
  gpx_gemm_plan *plan = NULL;
  GPXI_TRY(find_plan(stream->device, desc, &plan));
  gpx_status status = run(stream, plan, args);
  gpx_gemm_plan_release(plan);
  return status;
}

gpx_status gpx_gemm(gpx_stream *stream, const gpx_gemm_desc *desc, const void *a, const void *b,
                    void *c) {
  GPXI_REQUIRE(stream);
  GPXI_REQUIRE(desc);
  return gpx_gemm_with(stream, desc,
                       &(gpx_gemm_args){sizeof(gpx_gemm_args), .a = a, .b = b, .d = c});
}
