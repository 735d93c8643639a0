/* Where cuBLAS reads alpha and beta. When it can see on the host that beta is 1, it may round the
 * product to a 16-bit output's type before it adds C. It cannot see scalars in device memory, so
 * such calls pass them there, after the library's own part of the workspace. */
#ifndef GPX_BACKENDS_CUDA_BLAS_SCALARS_H
#define GPX_BACKENDS_CUDA_BLAS_SCALARS_H

#include "backends/gpu/blas.h"

/* Not to be moved: the pointers may point into it. */
typedef struct cublas_scalars {
  const void *alpha, *beta;
  bool on_device;
  blas_scalar host_alpha, host_beta;
} cublas_scalars;

/* Whether any call of this GEMM may need its scalars on the device. */
bool cublas_hides_scalars(const gpx_gemm_desc *desc);

/* The size of the whole workspace, of which the library gets the first `library_bytes`. */
uint64_t cublas_workspace_bytes(const gpx_gemm_desc *desc, uint64_t library_bytes);

/* May queue work on `stream`, so it runs inside a scope of the device. */
gpx_status cublas_place_scalars(cublas_scalars *scalars, const gpx_gemm_desc *desc,
                                const gpx_blas_call *call, uint64_t library_bytes, void *stream);

#endif
