/* The compilations that this process has done or is doing. */
#ifndef GPX_CORE_COMPILE_RESULTS_H
#define GPX_CORE_COMPILE_RESULTS_H

#include "core/compile/binary.h"
#include "core/compile/inputs.h"

enum { GPXI_RESULTS_KEPT = 4096, GPXI_RESULT_BYTES_KEPT = 256 << 20 };

/* As gpx_cache_allocate(). Inputs that are unsure always get a new future, and so do those whose
 * result was compiled from headers that have changed since. */
gpx_status gpxi_results_allocate(const gpx_compile_request *request, const gpxi_inputs *inputs,
                                 gpx_future **result, bool *must_fill);

/* Fills `result`. Later requests get it only if `keep` is set and `status` is GPX_OK: an error's
 * detail names files, and its cause may go away. */
void gpxi_results_settle(const gpxi_inputs *inputs, gpx_future *result, gpx_status status,
                         gpxi_binary *binary, bool keep);

/* Between these two, gpx_compile_all_done() waits for `job`. */
gpx_status gpxi_results_begin_job(const void *job, gpx_future **ended);
void gpxi_results_end_job(const void *job, gpx_future *ended);

#endif
