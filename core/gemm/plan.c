/* The public entry points: find the plan, validate the call, choose its routine and run it. */
#include "core/gemm/plan.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/stats.h"
#include "core/base/trace.h"
#include "core/gemm/choose.h"
#include "core/gemm/workspace.h"
#include "core/kernel/timeline.h"

/* Plans that may choose differently are kept apart, so that making one never changes another. */
typedef struct plan_key {
  gpx_gemm_desc desc;
  uint16_t swapped, exact_shape;
  uint32_t reproducible;
} plan_key;

_Static_assert(sizeof(plan_key) == sizeof(gpx_gemm_desc) + 8, "a key must have no padding");

gpx_gemm_plan *gpx_gemm_plan_retain(gpx_gemm_plan *plan) {
  if (plan) atomic_fetch_add_explicit(&plan->references, 1, memory_order_relaxed);
  return plan;
}

void gpx_gemm_plan_release(gpx_gemm_plan *plan) {
  if (!plan || gpxi_forked || atomic_fetch_sub(&plan->references, 1) != 1) return;
  for (gpxi_gemm_routine *routine = plan->owned, *next; routine; routine = next) {
    next = routine->next;
    gpxi_gemm_routine_destroy(routine);
  }
  pthread_mutex_destroy(&plan->lock);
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
  plan->desc = key->desc;
  plan->swapped = key->swapped;
  plan->exact_shape = key->exact_shape;
  plan->reproducible = key->reproducible;
  pthread_mutex_init(&plan->lock, NULL);
  gpxi_count(GPXI_STAT_GEMM_PLANS);
  gpx_future_resolve(entry, plan, release_cached);
}

/* Puts out a reference to the plan of a cache's entry, and releases the entry. */
static gpx_status plan_in(gpx_future *entry, gpx_gemm_plan **plan) {
  void *value = NULL;
  gpx_status status = gpx_future_wait(entry, GPX_FOREVER, &value);
  if (status == GPX_OK) *plan = gpx_gemm_plan_retain(value);
  gpx_future_release(entry);
  return status;
}

/* The plan has no routine yet if it is new. */
static gpx_status find_plan(gpx_device *device, const gpx_gemm_desc *desc, bool exact_shape,
                            gpx_gemm_plan **plan) {
  plan_key key = {.exact_shape = exact_shape, .reproducible = gpxi_tune_mode() == GPXI_TUNE_OFF};
  gpxi_gemm_context *context;
  gpx_future *entry;
  bool swapped, must_fill;
  GPXI_TRY(gpxi_process_check());
  GPXI_TRY(gpxi_gemm_normalize(desc, &key.desc, &swapped));
  key.swapped = swapped;
  GPXI_TRY(gpxi_gemm_context_of(device, &context));
  GPXI_TRY(gpx_cache_allocate(context->plans, &key, sizeof key, &entry, &must_fill, NULL));
  if (must_fill) fill_entry(context, &key, entry);
  return plan_in(entry, plan);
}

/* The caller holds the plan's lock. gpx_gemm() may be the last to release its plan, and must not
 * unload anything then. Its kernels for exact shapes come only from tuning, so they are few. */
static void install(gpx_gemm_plan *plan, gpxi_call_kind kind, gpxi_gemm_routine *routine) {
  if (!plan->exact_shape) gpxi_gemm_kernel_keep(&routine->kernel);
  routine->swapped = plan->swapped;
  routine->next = plan->owned;
  plan->owned = routine;
  plan->routines[kind] = routine;
  char name[GPXI_GEMM_NAME_SIZE];
  gpxi_gemm_name(&plan->desc, name);
  gpxi_log(GPX_LOG_DEBUG, "GEMM %s: %s", name, routine->name);
}

static gpx_status make_routine(const gpx_gemm_plan *plan, gpxi_call_kind kind,
                               gpxi_gemm_routine **routine) {
  const gpxi_strategy no_product = {.kind = GPXI_STRATEGY_NO_PRODUCT};
  if (kind == GPXI_CALL_NO_PRODUCT)
    return gpxi_gemm_routine_create(plan->context, &plan->desc, &no_product, false, routine);
  if (kind == GPXI_CALL_ALIGNED && !plan->reproducible)
    return gpxi_choose_routine(plan->context, &plan->desc, plan->exact_shape, routine);
  return gpxi_gemm_default_routine(plan->context, &plan->desc, kind == GPXI_CALL_ALIGNED, routine);
}

GPXI_COLD static gpx_status prepare(gpx_gemm_plan *plan, gpxi_call_kind kind) {
  gpxi_gemm_routine *routine = NULL;
  pthread_mutex_lock(&plan->lock);
  gpx_status status = plan->routines[kind] ? GPX_OK : make_routine(plan, kind, &routine);
  if (routine) install(plan, kind, routine);
  pthread_mutex_unlock(&plan->lock);
  return status;
}

static gpx_status routine_of(gpx_gemm_plan *plan, gpxi_call_kind kind,
                             gpxi_gemm_routine **routine) {
  if (GPXI_UNLIKELY(!plan->routines[kind])) GPXI_TRY(prepare(plan, kind));
  *routine = plan->routines[kind];
  return GPX_OK;
}

static gpxi_call_kind usual_kind(const gpx_gemm_plan *plan) {
  return gpxi_gemm_has_product(&plan->desc) ? GPXI_CALL_ALIGNED : GPXI_CALL_NO_PRODUCT;
}

gpx_status gpxi_gemm_plan_get(gpx_device *device, const gpx_gemm_desc *desc, bool exact_shape,
                              gpx_gemm_plan **plan) {
  gpx_gemm_plan *found = *plan = NULL;
  GPXI_TRY(find_plan(device, desc, exact_shape, &found));
  gpx_status status = routine_of(found, usual_kind(found), &(gpxi_gemm_routine *){NULL});
  if (status == GPX_OK) *plan = found;
  else gpx_gemm_plan_release(found);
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
  const gpxi_gemm_routine *routine = plan ? plan->routines[usual_kind(plan)] : NULL;
  return routine ? routine->name : "";
}

static gpx_status switch_to(gpx_gemm_plan *plan, gpxi_call_kind kind,
                            const gpxi_strategy *strategy) {
  gpxi_gemm_routine *routine = NULL;
  gpx_status status = GPX_OK;
  pthread_mutex_lock(&plan->lock);
  const gpxi_gemm_routine *present = plan->routines[kind];
  if (!present || !gpxi_strategy_equal(&present->strategy, strategy))
    status = gpxi_gemm_routine_create(plan->context, &plan->desc, strategy,
                                      kind == GPXI_CALL_ALIGNED, &routine);
  if (routine) install(plan, kind, routine);
  pthread_mutex_unlock(&plan->lock);
  return status;
}

/* Switches the cached plan of this key, if there is one. */
static gpx_status switch_cached(gpxi_gemm_context *context, const plan_key *key,
                                const gpxi_strategy *strategy) {
  gpx_future *entry;
  gpx_gemm_plan *plan = NULL;
  GPXI_TRY(gpx_cache_find(context->plans, key, sizeof *key, &entry));
  if (!entry) return GPX_OK;
  GPXI_TRY(plan_in(entry, &plan));
  gpx_status status = switch_to(plan, GPXI_CALL_ALIGNED, strategy);
  gpx_gemm_plan_release(plan);
  return status;
}

/* The cache's other plans for this GEMM switch now, rather than whenever they are made again. */
gpx_status gpxi_gemm_plan_tune(gpx_gemm_plan *plan, gpxi_tuning *tuning) {
  if (!gpxi_gemm_has_product(&plan->desc)) return GPX_OK;
  GPXI_TRY(gpxi_choose_by_tuning(plan->context, &plan->desc, tuning));
  GPXI_TRY(switch_to(plan, GPXI_CALL_ALIGNED, &tuning->best));
  plan_key key = {.desc = plan->desc};
  for (key.swapped = 0; key.swapped < 2; key.swapped++)
    for (key.exact_shape = 0; key.exact_shape < 2; key.exact_shape++)
      GPXI_TRY(switch_cached(plan->context, &key, &tuning->best));
  return GPX_OK;
}

gpx_status gpx_gemm_plan_tune(gpx_gemm_plan *plan, const gpx_gemm_tune_options *options,
                              gpx_gemm_tuning *result) {
  GPXI_REQUIRE(plan);
  GPXI_TRY(gpxi_process_check());
  gpxi_tuning tuning = {.result.struct_size = sizeof tuning.result};
  const size_t first_size = GPXI_SIZE_THROUGH(gpx_gemm_tuning, stored);
  GPXI_TRY(gpxi_struct_in(&tuning.options, sizeof tuning.options, options,
                          GPXI_SIZE_THROUGH(gpx_gemm_tune_options, user), "gpx_gemm_tune_options"));
  if (result)
    GPXI_TRY(gpxi_struct_out(result, &tuning.result, sizeof tuning.result, first_size,
                             "gpx_gemm_tuning"));
  if (plan->reproducible || gpxi_tune_mode() == GPXI_TUNE_OFF)
    return gpx_fail(GPX_ERROR_PRECONDITION, "GPUPLEX_TUNE=off forbids tuning: unset it first");
  GPXI_TRY(gpxi_gemm_plan_tune(plan, &tuning));
  if (!result) return GPX_OK;
  return gpxi_struct_out(result, &tuning.result, sizeof tuning.result, first_size,
                         "gpx_gemm_tuning");
}

static void note_use(gpxi_gemm_routine *routine) {
  if (!atomic_load_explicit(&routine->in_use, memory_order_relaxed)) routine->in_use = true;
}

gpx_status gpxi_gemm_choose(gpx_gemm_plan *plan, const gpx_gemm_args *args,
                            const gpxi_gemm_routine **routine) {
  gpx_blas_call call = gpxi_gemm_call(args, plan->swapped, plan->desc.c_type);
  gpxi_call_kind kind;
  gpxi_gemm_routine *chosen;
  GPXI_TRY(gpxi_gemm_check_call(&plan->desc, plan->swapped, &call, &kind));
  GPXI_TRY(routine_of(plan, kind, &chosen));
  note_use(chosen);
  *routine = chosen;
  return GPX_OK;
}

/* `call->workspace` stays NULL if a workspace is needed and cannot be had. */
static gpx_status queue(gpx_stream *stream, const gpx_gemm_plan *plan, gpxi_gemm_routine *routine,
                        gpx_blas_call *call) {
  bool capturing = gpxi_stream_is_capturing(stream);
  /* The graph may launch the kernel at any time from now on. */
  if (capturing) gpxi_gemm_kernel_keep(&routine->kernel);
  gpxi_workspace workspace;
  GPXI_TRY(gpxi_workspace_take(plan->context, stream, capturing, routine->workspace_bytes,
                               !routine->vendor, &workspace));
  call->workspace = workspace.memory;
  GPXI_TRY(
      gpxi_workspace_return(stream, &workspace, gpxi_gemm_routine_queue(stream, routine, call)));
  note_use(routine);
  return GPX_OK;
}

static gpx_status switch_to_default(gpx_gemm_plan *plan) {
  gpxi_gemm_routine *routine;
  GPXI_TRY(gpxi_choice_remember(plan->context, &plan->desc, plan->exact_shape, NULL));
  GPXI_TRY(gpxi_gemm_default_routine(plan->context, &plan->desc, true, &routine));
  pthread_mutex_lock(&plan->lock);
  const gpxi_gemm_routine *present = plan->routines[GPXI_CALL_ALIGNED];
  bool same = gpxi_strategy_equal(&present->strategy, &routine->strategy);
  if (!same) install(plan, GPXI_CALL_ALIGNED, routine);
  pthread_mutex_unlock(&plan->lock);
  if (same) gpxi_gemm_routine_destroy(routine);
  return GPX_OK;
}

/* Two failures show only at a call, and the plan then takes another routine for good. A library may
 * refuse a GEMM once it sees it. And a workspace that paid off on an empty device may not fit on a
 * full one; that is an error if the routine has run before, since the bits would change. */
GPXI_COLD static gpx_status recover(gpx_stream *stream, gpx_gemm_plan *plan, gpxi_call_kind kind,
                                    const gpxi_gemm_routine *failed, gpx_blas_call *call,
                                    gpx_status status) {
  bool lacks_workspace = failed->workspace_bytes && !call->workspace;
  bool too_large = status == GPX_ERROR_OUT_OF_MEMORY && lacks_workspace && !failed->in_use &&
                   kind == GPXI_CALL_ALIGNED && !plan->reproducible;
  bool refused = status == GPX_ERROR_UNSUPPORTED && !lacks_workspace &&
                 gpxi_gemm_routine_can_start_over(failed);
  if (!too_large && !refused) return status;
  gpxi_log(GPX_LOG_INFO, "a GEMM gives up the strategy `%s`: %s", failed->name, gpx_last_error());
  GPXI_TRY(too_large ? switch_to_default(plan)
                     : switch_to(plan, kind, &(gpxi_strategy){.kind = GPXI_STRATEGY_GENERAL}));
  return queue(stream, plan, plan->routines[kind], call);
}

static gpx_status queue_or_recover(gpx_stream *stream, gpx_gemm_plan *plan, gpxi_call_kind kind,
                                   gpxi_gemm_routine *routine, gpx_blas_call *call) {
  gpx_status status = queue(stream, plan, routine, call);
  if (GPXI_UNLIKELY(status != GPX_OK)) status = recover(stream, plan, kind, routine, call, status);
  if (status == GPX_OK) gpxi_count(GPXI_STAT_GEMMS);
  return status;
}

GPXI_COLD static gpx_status queue_timed(uint64_t began, gpx_stream *stream, gpx_gemm_plan *plan,
                                        gpxi_call_kind kind, gpxi_gemm_routine *routine,
                                        gpx_blas_call *call) {
  char name[sizeof "gemm " + GPXI_GEMM_NAME_SIZE] = "gemm ", *shape = name + strlen(name);
  gpxi_gemm_name(&plan->desc, shape);
  gpxi_span *span = gpxi_span_begin(stream->device, stream->native, name);
  gpx_status status = queue_or_recover(stream, plan, kind, routine, call);
  gpxi_span_end(span, status == GPX_OK);
  gpxi_trace_end(began, "gemm", shape);
  return status;
}

static gpx_status run(gpx_stream *stream, gpx_gemm_plan *plan, const gpx_gemm_args *given) {
  uint64_t began = gpxi_trace_begin();
  const gpx_gemm_desc *desc = &plan->desc;
  gpx_gemm_args args;
  GPXI_TRY(gpxi_struct_in(&args, sizeof args, given, GPXI_SIZE_THROUGH(gpx_gemm_args, beta),
                          "gpx_gemm_args"));
  gpx_blas_call call = gpxi_gemm_call(&args, plan->swapped, desc->c_type);
  gpxi_call_kind kind;
  GPXI_TRY(gpxi_gemm_check_call(desc, plan->swapped, &call, &kind));
  if (desc->batching == GPX_BATCH_POINTERS)
    GPXI_TRY(gpxi_gemm_check_pointers(plan->context, stream, desc, plan->swapped, &call, kind));

  gpxi_gemm_routine *routine;
  GPXI_TRY(routine_of(plan, kind, &routine));
  if (GPXI_UNLIKELY(began)) return queue_timed(began, stream, plan, kind, routine, &call);
  return queue_or_recover(stream, plan, kind, routine, &call);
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
  GPXI_TRY(find_plan(stream->device, desc, false, &plan));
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
