/* Finds a GEMM's fastest strategy by timing the candidates, on the calling thread. */
#ifndef GPX_CORE_GEMM_TUNER_H
#define GPX_CORE_GEMM_TUNER_H

#include "core/gemm/routine.h"

typedef struct gpxi_tuning {
  gpx_gemm_tune_options options;
  const gpxi_strategies *only; /* the candidates, or NULL for the usual ones */

  /* What the tuner found. */
  gpxi_strategy best;
  gpx_gemm_tuning result;
} gpxi_tuning;

/* The descriptor has a product to compute. */
gpx_status gpxi_gemm_tune(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                          gpxi_tuning *tuning);

#endif
