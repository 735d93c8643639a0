#include "backends/cuda/blas_scalars.h"

#include "core/base/types.h"

/* cuBLAS wants each scalar aligned to 16 bytes. Both are f32 when the output has 16 bits. */
enum { BETA_AT = 16, SCALARS_BYTES = 2 * BETA_AT };

bool cublas_hides_scalars(const gpx_gemm_desc *desc) {
  return gpxi_type_is_half(desc->c_type) && !(desc->flags & GPX_GEMM_ALLOW_REDUCED_SUM);
}

uint64_t cublas_workspace_bytes(const gpx_gemm_desc *desc, uint64_t library_bytes) {
  if (!cublas_hides_scalars(desc)) return library_bytes;
  return gpxi_round_up(library_bytes, BETA_AT) + SCALARS_BYTES;
}

gpx_status cublas_place_scalars(cublas_scalars *scalars, const gpx_gemm_desc *desc,
                                const gpx_blas_call *call, uint64_t library_bytes, void *stream) {
  scalars->host_alpha = blas_scalar_of(call->alpha, desc->c_type);
  scalars->host_beta = blas_scalar_of(call->beta, desc->c_type);
  scalars->alpha = &scalars->host_alpha;
  scalars->beta = &scalars->host_beta;
  scalars->on_device = cublas_hides_scalars(desc) && scalars->host_beta.f32[0] == 1;
  if (!scalars->on_device) return GPX_OK;

  char *memory = (char *)call->workspace + gpxi_round_up(library_bytes, BETA_AT);
  scalars->alpha = memory;
  scalars->beta = memory + BETA_AT;
  /* One fill writes both in the usual case, where alpha is 1 too. */
  uint32_t alpha = (uint32_t)scalars->host_alpha.i32, beta = (uint32_t)scalars->host_beta.i32;
  GPXI_TRY(GPU_CALL(fill32, (CUdeviceptr)memory, beta, SCALARS_BYTES / sizeof beta, stream));
  return alpha == beta ? GPX_OK : GPU_CALL(fill32, (CUdeviceptr)memory, alpha, 1, stream);
}
