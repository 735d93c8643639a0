/* Running a product of matrices. */
#ifndef GPX_FRONTENDS_CUDA_BLAS_PRODUCT_H
#define GPX_FRONTENDS_CUDA_BLAS_PRODUCT_H

#include "frontends/cuda/blas/blas.h"

/* Queues or captures a GPX_BLAS_PRODUCT task that is not empty. `flags` are gpx_gemm_desc's. */
cudaError_t blas_multiply(rt_stream *stream, const gpx_blas_task *task, uint64_t flags);

#endif
