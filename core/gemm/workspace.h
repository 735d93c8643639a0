/* The device memory that a GEMM uses besides its operands. */
#ifndef GPX_CORE_GEMM_WORKSPACE_H
#define GPX_CORE_GEMM_WORKSPACE_H

#include "core/gemm/context.h"

/* A workspace for one call on one stream. */
typedef struct gpxi_workspace {
  void *memory;
  struct gpxi_stream_workspace *held; /* the stream's own, which is locked until it is returned */
  bool temporary;                     /* it is freed when it is returned */
} gpxi_workspace;

/* `bytes` may be 0. With `has_counters`, the first GEMM_COUNTER_BYTES are zero when the call runs.
 */
gpx_status gpxi_workspace_take(const gpxi_gemm_context *context, gpx_stream *stream, bool capturing,
                               size_t bytes, bool has_counters, gpxi_workspace *workspace);

/* Follows the queueing of the call. Returns that call's `status`, unless it fails itself. */
gpx_status gpxi_workspace_return(gpx_stream *stream, const gpxi_workspace *workspace,
                                 gpx_status status);

#endif
