/* Validates the arguments of one call against its descriptor. */
#ifndef GPX_CORE_GEMM_ARGS_H
#define GPX_CORE_GEMM_ARGS_H

#include "core/gemm/context.h"

/* The kinds of call that need routines of their own. */
typedef enum gpxi_call_kind {
  GPXI_CALL_ALIGNED,    /* every operand starts at a multiple of GPXI_GEMM_ALIGNMENT */
  GPXI_CALL_UNALIGNED,  /* some operand does not */
  GPXI_CALL_NO_PRODUCT, /* alpha or k is 0, or there is no output */
  GPXI_CALL_KINDS
} gpxi_call_kind;

/* The arguments as the normalised descriptor takes them: A and B exchanged if `swapped`, defaults
 * filled in, and `c` NULL if beta is 0. Checks nothing. */
gpx_blas_call gpxi_gemm_call(const gpx_gemm_args *args, bool swapped, uint32_t c_type);

/* Refuses a call that the descriptor cannot be run with, and puts out its kind. */
gpx_status gpxi_gemm_check_call(const gpx_gemm_desc *desc, bool swapped, const gpx_blas_call *call,
                                gpxi_call_kind *kind);

/* Checks what lies behind a valid call's arrays of pointers, where the host can read them. If the
 * stream has work to do, which may yet write the arrays, the check is queued behind that work. */
gpx_status gpxi_gemm_check_pointers(const gpxi_gemm_context *context, gpx_stream *stream,
                                    const gpx_gemm_desc *desc, bool swapped,
                                    const gpx_blas_call *call, gpxi_call_kind kind);

#endif
