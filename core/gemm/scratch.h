/* The tuner's own operands: random, and in enough sets that no call finds its inputs in the cache.
 */
#ifndef GPX_CORE_GEMM_SCRATCH_H
#define GPX_CORE_GEMM_SCRATCH_H

#include "core/gemm/routine.h"

typedef struct gpxi_scratch {
  gpx_stream *stream;
  gpx_gemm_desc desc;
  gpxi_gemm_kernel kernels; /* any one of its module */
  struct gpxi_scratch_operand {
    char *memory;
    size_t set_bytes;
    void **pointers; /* on the device, for a batch of pointers */
  } a, b, d, expected, bias;
  size_t sets, next_set;
  uint32_t *differs;
  void *workspace;
  size_t workspace_bytes;
} gpxi_scratch;

/* Takes no more than `most_bytes`. Free it after a failure too. */
gpx_status gpxi_scratch_init(gpxi_scratch *scratch, gpx_device *device, const gpx_gemm_desc *desc,
                             uint64_t most_bytes);
void gpxi_scratch_free(gpxi_scratch *scratch);

/* A call on the next set. */
gpx_blas_call gpxi_scratch_call(gpxi_scratch *scratch);

/* The first keeps the result of `routine`, and the second checks another's against it, within
 * rounding. After either, the workspace is large enough for that routine. */
gpx_status gpxi_scratch_expect(gpxi_scratch *scratch, const gpxi_gemm_routine *routine);
gpx_status gpxi_scratch_check(gpxi_scratch *scratch, const gpxi_gemm_routine *routine);

/* Keeps the stream busy for that long. */
gpx_status gpxi_scratch_delay(const gpxi_scratch *scratch, double seconds);

#endif
