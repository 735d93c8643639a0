#include "core/gemm/choose.h"

#include <stdlib.h>

#include "core/base/log.h"
#include "core/gemm/candidates.h"
#include "core/gemm/prebuilt.h"
#include "core/gemm/stored.h"

/* A plan may leave the cache and be made again after another process has stored a tuning result, so
 * choices are remembered apart from plans. A strategy other than the default has cost a compilation
 * or a tuning, and gets an entry in a map. The default, which any number of shapes may take, sets a
 * bit that the shape's hash picks. A new shape whose bit is set already takes the default too: that
 * happens to one in eight after a million shapes, and costs only speed. */
enum { DEFAULT_BITS = 1 << 23 };

typedef struct choice_key {
  gpx_gemm_desc desc;
  uint64_t exact_shape;
} choice_key;

static size_t bit_of(const choice_key *key) { return gpxi_hash64(key, sizeof *key) % DEFAULT_BITS; }

/* Whether there has been a choice; if so, `is_default` or else `strategy` says which. */
static bool recall(gpxi_gemm_context *context, const choice_key *key, bool *is_default,
                   gpxi_strategy *strategy) {
  size_t bit = bit_of(key);
  pthread_mutex_lock(&context->lock);
  const gpxi_strategy *kept = gpxi_map_get(&context->chosen_strategies, key, sizeof *key);
  if (kept) *strategy = *kept;
  *is_default =
      !kept && context->chosen_defaults && context->chosen_defaults[bit / 8] >> bit % 8 & 1;
  pthread_mutex_unlock(&context->lock);
  return kept || *is_default;
}

static gpx_status remember_default(gpxi_gemm_context *context, const choice_key *key) {
  size_t bit = bit_of(key);
  if (!context->chosen_defaults) context->chosen_defaults = calloc(DEFAULT_BITS / 8, 1);
  if (!context->chosen_defaults) return gpxi_no_memory();
  context->chosen_defaults[bit / 8] |= (uint8_t)(1U << bit % 8);
  free(gpxi_map_remove(&context->chosen_strategies, key, sizeof *key));
  return GPX_OK;
}

static gpx_status remember_strategy(gpxi_gemm_context *context, const choice_key *key,
                                    const gpxi_strategy *strategy) {
  void *old = gpxi_map_get(&context->chosen_strategies, key, sizeof *key);
  void *copy = gpxi_duplicate(strategy, sizeof *strategy);
  if (!copy) return gpxi_no_memory();
  gpx_status status = gpxi_map_put(&context->chosen_strategies, key, sizeof *key, copy);
  free(status == GPX_OK ? old : copy);
  return status;
}

gpx_status gpxi_choice_remember(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                bool exact_shape, const gpxi_strategy *strategy) {
  const choice_key key = {*desc, exact_shape};
  pthread_mutex_lock(&context->lock);
  gpx_status status =
      strategy ? remember_strategy(context, &key, strategy) : remember_default(context, &key);
  pthread_mutex_unlock(&context->lock);
  return status;
}

gpx_status gpxi_choose_by_tuning(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                 gpxi_tuning *tuning) {
  GPXI_TRY(gpxi_gemm_tune(context, desc, tuning));
  tuning->result.stored = gpxi_choice_store(context, desc, &tuning->best) == GPX_OK;
  GPXI_TRY(gpxi_choice_remember(context, desc, false, &tuning->best));
  return gpxi_choice_remember(context, desc, true, &tuning->best);
}

/* NULL if the strategy cannot be used. Whatever went wrong, the default can still serve. */
static gpxi_gemm_routine *try_strategy(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                       const gpxi_strategy *strategy) {
  gpxi_gemm_routine *routine;
  if (gpxi_gemm_routine_create(context, desc, strategy, true, &routine) != GPX_OK)
    gpxi_log(GPX_LOG_INFO, "a GEMM passes over a strategy: %s", gpx_last_error());
  return routine;
}

static gpxi_gemm_routine *try_tuning(gpxi_gemm_context *context, const gpx_gemm_desc *desc) {
  gpxi_tuning tuning = {0};
  if (gpxi_choose_by_tuning(context, desc, &tuning) == GPX_OK)
    return try_strategy(context, desc, &tuning.best);
  char name[GPXI_GEMM_NAME_SIZE];
  gpxi_gemm_name(desc, name);
  gpxi_log(GPX_LOG_WARNING, "GEMM %s stays untuned: %s", name, gpx_last_error());
  return NULL;
}

/* NULL if nothing is known to be better than the default. */
static gpxi_gemm_routine *find_better(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                      bool exact_shape) {
  gpxi_gemm_routine *routine = NULL;
  gpxi_strategy strategy;
  if (gpxi_choice_load(context, desc, &strategy)) routine = try_strategy(context, desc, &strategy);
  if (!routine && gpxi_tune_mode() == GPXI_TUNE_WAIT) routine = try_tuning(context, desc);
  if (routine || !exact_shape) return routine;
  if (gpxi_prebuilt_strategy(context, desc, &strategy))
    routine = try_strategy(context, desc, &strategy);
  if (!routine && gpxi_guess_strategy(desc, &context->machine, &strategy))
    routine = try_strategy(context, desc, &strategy);
  return routine;
}

gpx_status gpxi_choose_routine(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                               bool exact_shape, gpxi_gemm_routine **routine) {
  bool is_default;
  gpxi_strategy strategy;
  if (recall(context, &(choice_key){*desc, exact_shape}, &is_default, &strategy)) {
    GPXI_TRY(is_default ? gpxi_gemm_default_routine(context, desc, true, routine)
                        : gpxi_gemm_routine_create(context, desc, &strategy, true, routine));
    (*routine)->in_use = true;
    return GPX_OK;
  }
  gpxi_gemm_routine *better = *routine = find_better(context, desc, exact_shape);
  if (!better) GPXI_TRY(gpxi_gemm_default_routine(context, desc, true, routine));
  gpx_status status =
      gpxi_choice_remember(context, desc, exact_shape, better ? &better->strategy : NULL);
  if (status == GPX_OK) return GPX_OK;
  gpxi_gemm_routine_destroy(*routine);
  *routine = NULL;
  return status;
}
