#include "core/gemm/tuner.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/base/stats.h"
#include "core/base/trace.h"
#include "core/gemm/candidates.h"
#include "core/gemm/timing.h"
#include "core/gemm/vendor.h"

enum {
  FIRST_TILINGS = 32,
  NEIGHBOURS = 16,
  CPU_TILINGS = 3,
  REFINEMENTS = 3,
  FINALISTS = 4,
  SAMPLES = 5,
  FINAL_ROUNDS = 13
};

static const double LEAST_GAIN = 1.02; /* a smaller one may be noise */

typedef struct finalist {
  gpxi_gemm_routine *routine;
  gpxi_timing timing;
  double seconds; /* the median of its first few samples */
  double samples[FINAL_ROUNDS];
} finalist;

typedef struct tuner {
  gpxi_gemm_context *context;
  const gpx_gemm_desc *desc;
  gpxi_tuning *tuning;
  gpxi_scratch scratch;
  gpxi_timer timer;
  gpxi_strategies candidates;
  size_t tried;
  finalist standard;        /* the default strategy */
  finalist best[FINALISTS]; /* fastest first; the rest have no routine */
  gpxi_tiling best_tiling;
  double best_tiling_seconds;
  uint64_t pool_bytes; /* what the pool held before */
} tuner;

/* A failure to compile shows when the candidate is tried. */
static gpx_status start_compile(const gpxi_buffer *source, void *device) {
  gpx_module *module;
  GPXI_TRY(gpxi_gemm_source_module(source, NULL, 0, &module));
  gpx_module_prepare(module, device, NULL);
  gpx_module_release(module);
  return GPX_OK;
}

/* Starts them all, so that they compile side by side. */
static gpx_status compile_untried(const tuner *t) {
  for (size_t i = t->tried; i < t->candidates.count; i++)
    if (t->candidates.items[i].kind == GPXI_STRATEGY_GENERATED)
      GPXI_TRY(gpxi_strategy_sources(t->desc, &t->context->machine, &t->candidates.items[i],
                                     start_compile, t->context->device));
  return GPX_OK;
}

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The first sample only warms up. A candidate that is far behind gets no more than one other. */
static gpx_status measure(tuner *t, finalist *f) {
  double samples[1 + SAMPLES], to_beat = t->best[0].routine ? t->best[0].seconds : INFINITY;
  size_t count = 0;
  f->timing = (gpxi_timing){.routine = f->routine};
  while (count < 2 || (count <= SAMPLES && f->timing.device_seconds < 1.5 * to_beat)) {
    GPXI_TRY(gpxi_take_sample(&t->timer, &f->timing, &samples[count++]));
  }
  qsort(samples + 1, count - 1, sizeof *samples, ascending);
  f->seconds = samples[count / 2];
  return GPX_OK;
}

static void report(const tuner *t, const gpxi_strategy *strategy, const finalist *f,
                   gpx_status status) {
  if (!t->tuning->options.progress) return;
  char name[GPXI_STRATEGY_NAME_SIZE];
  char *problem = status == GPX_OK ? NULL : gpxi_format("%s", gpx_last_error());
  gpxi_gemm_routine_name(t->desc, strategy, name);
  gpx_gemm_trial trial = {.struct_size = sizeof trial,
                          .index = t->tried,
                          .count = t->candidates.count,
                          .strategy = name,
                          .problem = status == GPX_OK ? NULL
                                     : problem        ? problem
                                                      : gpx_status_name(status),
                          .seconds = status == GPX_OK ? f->seconds : 0};
  t->tuning->options.progress(&trial, t->tuning->options.user);
  free(problem);
}

/* Takes the routine, and destroys whichever no longer has a place. */
static void admit(tuner *t, finalist entrant) {
  double seconds = entrant.seconds;
  if (entrant.routine->strategy.kind == GPXI_STRATEGY_GENERATED &&
      seconds < t->best_tiling_seconds) {
    t->best_tiling = entrant.routine->strategy.tiling;
    t->best_tiling_seconds = seconds;
  }
  for (size_t i = 0; i < FINALISTS && entrant.routine; i++) {
    if (t->best[i].routine && t->best[i].seconds <= entrant.seconds) continue;
    finalist displaced = t->best[i];
    t->best[i] = entrant;
    entrant = displaced;
  }
  gpxi_gemm_routine_destroy(entrant.routine);
}

static gpx_status try_candidate(tuner *t, const gpxi_strategy *strategy) {
  finalist f = {0};
  gpx_status status = gpxi_gemm_routine_create(t->context, t->desc, strategy, true, &f.routine);
  if (status == GPX_OK) status = gpxi_scratch_check(&t->scratch, f.routine);
  if (status == GPX_OK) status = measure(t, &f);
  if (status != GPX_OK)
    gpxi_log(GPX_LOG_DEBUG, "a GEMM candidate is dropped: %s", gpx_last_error());
  report(t, strategy, &f, status);
  if (status == GPX_OK) admit(t, f);
  else gpxi_gemm_routine_destroy(f.routine);
  return gpx_stream_sync(t->scratch.stream);
}

static gpx_status try_untried(tuner *t) {
  if (t->candidates.failed) return gpxi_no_memory();
  GPXI_TRY(compile_untried(t));
  for (; t->tried < t->candidates.count; t->tried++)
    GPXI_TRY(try_candidate(t, &t->candidates.items[t->tried]));
  return GPX_OK;
}

typedef struct algorithm_sink {
  gpxi_strategies *list;
  gpxi_strategy strategy;
} algorithm_sink;

static gpx_status add_algorithm(const char *name, void *user) {
  algorithm_sink *sink = user;
  snprintf(sink->strategy.algorithm, sizeof sink->strategy.algorithm, "%s", name);
  gpxi_strategies_add(sink->list, &sink->strategy);
  return GPX_OK;
}

/* The library's other algorithms, inside whichever packing has done best. */
static void add_algorithms(tuner *t) {
  const finalist *f = &t->standard;
  for (size_t i = FINALISTS; i-- > 0;)
    if (t->best[i].routine && t->best[i].routine->vendor &&
        (!f->routine->vendor || t->best[i].seconds < f->seconds))
      f = &t->best[i];
  if (!f->routine->vendor) return;
  gpx_blas_call call = gpxi_scratch_call(&t->scratch);
  algorithm_sink sink = {&t->candidates, f->routine->strategy};
  if (gpxi_vendor_algorithms(f->routine->vendor, &call, add_algorithm, &sink) != GPX_OK)
    gpxi_log(GPX_LOG_INFO, "the vendor's other GEMM algorithms are left out: %s", gpx_last_error());
}

static double least_seconds(const tuner *t) {
  double standard = t->standard.seconds;
  return t->best[0].routine ? fmin(standard, t->best[0].seconds) : standard;
}

static gpx_status search(tuner *t) {
  const gpxi_machine *machine = &t->context->machine;
  gpxi_strategy guess;
  gpxi_add_packings(t->desc, machine, &t->candidates);
  if (gpxi_guess_strategy(t->desc, machine, &guess)) gpxi_strategies_add(&t->candidates, &guess);
  GPXI_TRY(try_untried(t));
  add_algorithms(t);
  uint32_t khz = t->context->device->info.clock_khz;
  double cycles = khz && !machine->is_cpu ? least_seconds(t) * khz * 1e3 : INFINITY;
  gpxi_add_tilings(t->desc, machine, 1.4 * cycles, machine->is_cpu ? CPU_TILINGS : FIRST_TILINGS,
                   &t->candidates);
  GPXI_TRY(try_untried(t));
  for (int round = 0; round < REFINEMENTS && !machine->is_cpu; round++) {
    double before = t->best_tiling_seconds;
    if (before > 1.25 * least_seconds(t)) break;
    gpxi_add_neighbours(t->desc, machine, &t->best_tiling, NEIGHBOURS, &t->candidates);
    GPXI_TRY(try_untried(t));
    if (t->best_tiling_seconds * LEAST_GAIN > before) break;
  }
  return GPX_OK;
}

/* Of a finalist's samples: 1 and 3 are the quartiles, 2 the median. */
static double quartile(const finalist *f, size_t which) {
  double sorted[FINAL_ROUNDS];
  memcpy(sorted, f->samples, sizeof sorted);
  qsort(sorted, FINAL_ROUNDS, sizeof *sorted, ascending);
  return sorted[(FINAL_ROUNDS - 1) * which / 4];
}

static bool beats(const finalist *f, const finalist *standard) {
  size_t wins = 0;
  for (size_t round = 0; round < FINAL_ROUNDS; round++)
    wins += f->samples[round] < standard->samples[round];
  return wins >= FINAL_ROUNDS * 3 / 4 + 1 && quartile(f, 2) * LEAST_GAIN < quartile(standard, 2);
}

/* A lucky sample can put anything first, so the best are timed afresh, in turns with the default.
 */
static gpx_status confirm(tuner *t, const finalist **winner) {
  finalist *field[FINALISTS + 1] = {&t->standard};
  size_t count = 1;
  for (size_t i = 0; i < FINALISTS && t->best[i].routine; i++)
    if (t->best[i].seconds < t->standard.seconds * LEAST_GAIN) field[count++] = &t->best[i];
  for (size_t round = 0; round < FINAL_ROUNDS; round++)
    for (size_t i = 0; i < count; i++) {
      finalist *f = field[(round + i) % count];
      GPXI_TRY(gpxi_take_sample(&t->timer, &f->timing, &f->samples[round]));
    }
  *winner = &t->standard;
  for (size_t i = 1; i < count; i++)
    if (beats(field[i], &t->standard) && quartile(field[i], 2) < quartile(*winner, 2))
      *winner = field[i];
  return GPX_OK;
}

static gpx_status begin(tuner *t) {
  gpx_device *device = t->context->device;
  gpx_memory_usage usage = {.struct_size = sizeof usage};
  GPXI_TRY(gpx_memory_get_usage(device, &usage));
  t->pool_bytes = usage.pool_reserved_bytes;
  uint64_t unused = usage.free_bytes + usage.pool_reserved_bytes - usage.pool_used_bytes;
  GPXI_TRY(gpxi_scratch_init(&t->scratch, device, t->desc, unused));
  t->timer = (gpxi_timer){.scratch = &t->scratch};
  GPXI_TRY(gpx_event_create(device, GPX_EVENT_TIMING, &t->timer.start));
  GPXI_TRY(gpx_event_create(device, GPX_EVENT_TIMING, &t->timer.end));
  GPXI_TRY(gpxi_gemm_default_routine(t->context, t->desc, true, &t->standard.routine));
  GPXI_TRY(gpxi_scratch_expect(&t->scratch, t->standard.routine));
  GPXI_TRY(measure(t, &t->standard));
  gpxi_strategies_add(&t->candidates, &t->standard.routine->strategy);
  report(t, &t->standard.routine->strategy, &t->standard, GPX_OK);
  t->tried = t->candidates.count;
  return GPX_OK;
}

static void note_winner(const tuner *t, const finalist *winner) {
  gpx_gemm_tuning *result = &t->tuning->result;
  result->default_seconds = quartile(&t->standard, 2);
  result->seconds = quartile(winner, 2);
  char name[GPXI_GEMM_NAME_SIZE];
  gpxi_gemm_name(t->desc, name);
  gpxi_log(GPX_LOG_INFO, "GEMM %s is tuned from %.0f to %.0f ns: %s", name,
           result->default_seconds * 1e9, result->seconds * 1e9, winner->routine->name);
  t->tuning->best = winner->routine->strategy;
  gpxi_count(GPXI_STAT_GEMM_TUNINGS);
}

static gpx_status run_tuner(tuner *t) {
  const gpxi_strategies *only = t->tuning->only;
  const finalist *winner = NULL;
  GPXI_TRY(begin(t));
  for (size_t i = 0; only && i < only->count; i++)
    gpxi_strategies_add(&t->candidates, &only->items[i]);
  GPXI_TRY(only ? try_untried(t) : search(t));
  GPXI_TRY(confirm(t, &winner));
  note_winner(t, winner);
  return GPX_OK;
}

gpx_status gpxi_gemm_tune(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                          gpxi_tuning *tuning) {
  tuner t = {.context = context, .desc = desc, .tuning = tuning, .best_tiling_seconds = INFINITY};
  uint64_t began = gpxi_trace_begin();
  gpx_status status = run_tuner(&t);
  char *detail = status == GPX_OK ? NULL : gpxi_format("%s", gpx_last_error());
  bool allocated = t.scratch.stream != NULL;
  gpxi_scratch_free(&t.scratch);
  /* Other allocators in the process cannot use what the pool would keep. */
  if (allocated) gpx_memory_trim(t.context->device, t.pool_bytes);
  gpx_event_release(t.timer.start);
  gpx_event_release(t.timer.end);
  gpxi_gemm_routine_destroy(t.standard.routine);
  for (size_t i = 0; i < FINALISTS; i++) gpxi_gemm_routine_destroy(t.best[i].routine);
  free(t.candidates.items);
  gpxi_trace_end(began, "gemm", "tuning");
  if (detail) gpx_fail(status, "%s", detail);
  free(detail);
  return status;
}
