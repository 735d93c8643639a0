/* A routine is a strategy made ready for one problem on one device. */
#ifndef GPX_CORE_GEMM_ROUTINE_H
#define GPX_CORE_GEMM_ROUTINE_H

#include "core/gemm/context.h"
#include "core/gemm/gemm.h"
#include "core/gemm/kernel.h"

enum { GPXI_GEMM_ALIGNMENT = 16 }; /* what all but the slowest routines ask of their operands */

struct gpxi_gemm_routine {
  gpxi_gemm_context *context;
  gpxi_problem problem;
  gpxi_strategy strategy;
  char name[GPXI_STRATEGY_NAME_SIZE];
  size_t workspace_bytes;

  /* Either the vendor's calls, or one kernel, or with no output neither. */
  struct gpxi_vendor_calls *vendor;
  gpxi_gemm_kernel kernel;
  gpx_dims dims;
  gemm_shape shape;

  atomic_bool captured;    /* a graph may launch its kernel at any time from now on */
  gpxi_gemm_routine *next; /* in its plan's list */
};

/* For operands that are `aligned` to GPXI_GEMM_ALIGNMENT, or only to their elements.
 * GPX_ERROR_UNSUPPORTED if the strategy cannot compute the problem. */
gpx_status gpxi_routine_create(gpxi_gemm_context *context, const gpxi_problem *problem,
                               const gpxi_strategy *strategy, bool aligned,
                               gpxi_gemm_routine **routine);
void gpxi_routine_destroy(gpxi_gemm_routine *routine);

/* The operands of a problem: those of gpx_gemm_args, swapped if need be, with `c` NULL if beta is
 * 0. Checks nothing. */
gpx_blas_call gpxi_gemm_call(const gpxi_problem *problem, const gpx_gemm_args *args);

/* With the workspace that `call` names, and with the stream's. */
gpx_status gpxi_routine_queue(gpx_stream *stream, const gpxi_gemm_routine *routine,
                              const gpx_blas_call *call);
gpx_status gpxi_routine_queue_on(gpx_stream *stream, bool capturing, gpxi_gemm_routine *routine,
                                 gpx_blas_call *call);

/* Whether a call that the vendor refused has left C as it was. */
bool gpxi_routine_can_start_over(const gpxi_gemm_routine *routine);

/* Visits the source of each kernel that the strategy uses. Needs no device. */
typedef gpx_status (*gpxi_gemm_source_fn)(const gpxi_buffer *source, void *user);
gpx_status gpxi_strategy_sources(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                                 const gpxi_strategy *strategy, gpxi_gemm_source_fn visit,
                                 void *user);

/* A gpxi_gemm_source_fn whose `user` is a filter, which passes each distinct source on once. */
typedef struct gpxi_gemm_source_filter {
  gpxi_gemm_source_fn visit;
  void *user;
  gpxi_map seen;
} gpxi_gemm_source_filter;

gpx_status gpxi_visit_new_source(const gpxi_buffer *source, void *filter);

#endif
