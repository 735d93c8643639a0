/* Tuning results in the disk cache, by device, library and descriptor. docs/formats/tuning.md gives
 * the layout. */
#ifndef GPX_CORE_GEMM_STORED_H
#define GPX_CORE_GEMM_STORED_H

#include "core/gemm/context.h"

bool gpxi_choice_load(const gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                      gpxi_strategy *strategy);
gpx_status gpxi_choice_store(const gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                             const gpxi_strategy *strategy);

#endif
