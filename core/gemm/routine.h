/* A routine is a strategy made ready for one descriptor on one device: its kernels are loaded, and
 * the vendor's library has planned its part. */
#ifndef GPX_CORE_GEMM_ROUTINE_H
#define GPX_CORE_GEMM_ROUTINE_H

#include "core/gemm/context.h"
#include "core/gemm/gemm.h"
#include "core/gemm/kernel.h"

struct gpxi_gemm_routine {
  gpx_device *device;
  uint32_t c_type;
  gpxi_strategy strategy;
  char name[GPXI_STRATEGY_NAME_SIZE];
  size_t workspace_bytes;

  /* Either the vendor's calls, or one kernel, or with no output neither. */
  struct gpxi_vendor_calls *vendor;
  gpxi_gemm_kernel kernel;
  gpx_dims dims;
  gemm_shape shape;

  /* These belong to the plan that holds it. */
  bool swapped;
  atomic_bool in_use; /* it has given results, which another routine would not match bit for bit */
  gpxi_gemm_routine *next;
};

/* For operands that are `aligned` to GPXI_GEMM_ALIGNMENT, or only to their elements.
 * GPX_ERROR_UNSUPPORTED if the strategy cannot compute the GEMM. */
gpx_status gpxi_gemm_routine_create(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                    const gpxi_strategy *strategy, bool aligned,
                                    gpxi_gemm_routine **routine);

/* The same with the first of gpxi_fallback_strategies() that works. */
gpx_status gpxi_gemm_default_routine(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                                     bool aligned, gpxi_gemm_routine **routine);

void gpxi_gemm_routine_destroy(gpxi_gemm_routine *routine);

/* The name that such a routine has, for people to read. */
void gpxi_gemm_routine_name(const gpx_gemm_desc *desc, const gpxi_strategy *strategy,
                            char name[GPXI_STRATEGY_NAME_SIZE]);

/* Queues a call that has been validated and given a workspace. */
gpx_status gpxi_gemm_routine_queue(gpx_stream *stream, const gpxi_gemm_routine *routine,
                                   const gpx_blas_call *call);

/* Whether a call that the vendor refused has left C as it was. */
bool gpxi_gemm_routine_can_start_over(const gpxi_gemm_routine *routine);

/* Visits the source of each kernel that the strategy uses. Needs no device. */
gpx_status gpxi_strategy_sources(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                                 const gpxi_strategy *strategy, gpxi_gemm_source_fn visit,
                                 void *user);

#endif
