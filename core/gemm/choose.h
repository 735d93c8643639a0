/* Chooses the strategy of a GEMM whose operands are aligned. A choice holds for the life of the
 * process, so that the GEMM's bits do not change, unless the application asks for tuning. */
#ifndef GPX_CORE_GEMM_CHOOSE_H
#define GPX_CORE_GEMM_CHOOSE_H

#include "core/gemm/tuner.h"

/* Takes the first of these that works: the choice made before; a stored tuning result; a new one,
 * under GPUPLEX_TUNE=wait; with `exact_shape`, a kernel for this very shape; the default. */
gpx_status gpxi_choose_routine(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                               bool exact_shape, gpxi_gemm_routine **routine);

/* Replaces the choice. A NULL `strategy` is the default. */
gpx_status gpxi_choice_remember(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                bool exact_shape, const gpxi_strategy *strategy);

/* Tunes, stores the result on disk and makes it the choice, with and without `exact_shape`. */
gpx_status gpxi_choose_by_tuning(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                 gpxi_tuning *tuning);

#endif
