/* Plans as the tuner sees them. */
#ifndef GPX_CORE_GEMM_PLAN_H
#define GPX_CORE_GEMM_PLAN_H

#include "core/gemm/routine.h"

/* Where a plan's main routine came from; it only ever moves down this list. */
typedef enum gpxi_origin { GPXI_BY_DEFAULT, GPXI_BY_GUESS, GPXI_BY_TUNING } gpxi_origin;

typedef enum gpxi_call_kind {
  GPXI_FOR_ALIGNED, /* the main one */
  GPXI_FOR_UNALIGNED,
  GPXI_FOR_NO_PRODUCT,
  GPXI_VARIANT_COUNT
} gpxi_call_kind;

struct gpx_gemm_plan {
  atomic_size_t references;
  gpxi_gemm_context *context;
  gpxi_problem problem;
  bool reproducible;                                         /* made under GPUPLEX_TUNE=off */
  _Atomic(gpxi_gemm_routine *) routines[GPXI_VARIANT_COUNT]; /* each made on first need */

  /* Toward tuning without being asked. */
  atomic_bool settled; /* that has been done or started, or is not to be */
  _Atomic uint64_t uses;
  _Atomic uint64_t watched_since_ns;
  unsigned attempts; /* under tuning_lock */

  pthread_mutex_t tuning_lock; /* one tuning at a time; taken before `lock` */
  pthread_mutex_t lock;        /* guards what follows, and the making of routines */
  gpxi_origin origin;
  bool looked_in_store;
  gpxi_gemm_routine *owned; /* callers may hold any routine that it ever had */
};

/* The first of the fallbacks that works. */
gpx_status gpxi_default_routine(gpxi_gemm_context *context, const gpxi_problem *problem,
                                bool aligned, gpxi_gemm_routine **routine);

/* Makes `routine`, which it takes, the plan's main one. */
void gpxi_plan_adopt_tuned(gpx_gemm_plan *plan, gpxi_gemm_routine *routine);

/* Whether the plan is tuned by now, here or by a process that has stored its choice since. */
bool gpxi_plan_use_stored(gpx_gemm_plan *plan);

/* Refuses what the plan cannot be run with, and says which of its routines serves the call. */
gpx_status gpxi_check_call(const gpxi_problem *problem, const gpx_blas_call *call,
                           gpxi_call_kind *variant);

/* Tuned choices in the disk cache, by device, library and problem. */
bool gpxi_choice_load(const gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                      gpxi_strategy *strategy);
gpx_status gpxi_choice_store(const gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                             const gpxi_strategy *strategy);

/* The numbers of GPUPLEX_TUNE. */
enum { GPXI_TUNE_OFF, GPXI_TUNE_STORED, GPXI_TUNE_AUTO, GPXI_TUNE_WAIT };

#endif
