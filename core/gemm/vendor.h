/* The vendor's library, and what the core does around it: copies that align or convert the
 * operands, a product in aligned or wider memory, and the epilogue. */
#ifndef GPX_CORE_GEMM_VENDOR_H
#define GPX_CORE_GEMM_VENDOR_H

#include "core/gemm/context.h"
#include "core/gemm/kernel.h"

typedef struct gpxi_vendor_calls gpxi_vendor_calls;

gpx_status gpxi_vendor_create(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                              const gpxi_strategy *strategy, bool aligned,
                              gpxi_vendor_calls **calls, size_t *workspace_bytes);
void gpxi_vendor_destroy(gpxi_vendor_calls *calls);
bool gpxi_vendor_is_one_panel(const gpxi_vendor_calls *calls);
gpx_status gpxi_vendor_queue(gpx_stream *stream, gpxi_vendor_calls *calls,
                             const gpx_blas_call *call);

/* The library's other algorithms for the same calls, given operands that may be overwritten. */
gpx_status gpxi_vendor_algorithms(const gpxi_vendor_calls *calls, const gpx_blas_call *call,
                                  gpx_text_fn emit, void *user);

/* Whether ReLU follows the library's call as a pass over D. A library's own ReLU is max(x, 0),
 * which turns a NaN into 0, so it is never used. */
static inline bool gpxi_vendor_needs_relu_pass(const gpx_gemm_desc *desc,
                                               const gpxi_packing *packing) {
  return desc->activation == GPX_ACTIVATION_RELU && !packing->own_epilogue;
}

gpx_status gpxi_vendor_sources(const gpx_gemm_desc *desc, const gpxi_packing *packing,
                               gpxi_gemm_source_fn visit, void *user);

gpx_dims gpxi_finish_dims(int64_t m, int64_t n, int64_t batch_count);

static inline gemm_params gpxi_gemm_params(const gpx_blas_call *call, const gemm_shape *shape) {
  return (gemm_params){call->a,
                       call->b,
                       call->c,
                       call->bias,
                       call->d,
                       call->workspace,
                       {call->alpha.real, call->alpha.imag},
                       {call->beta.real, call->beta.imag},
                       *shape,
                       0};
}

#endif
