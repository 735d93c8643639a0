/* What the BLAS routines share. Inside, they fail as the runtime does, with a cudaError_t. */
#ifndef GPX_FRONTENDS_CUDA_BLAS_BLAS_H
#define GPX_FRONTENDS_CUDA_BLAS_BLAS_H

#include <cublas_v2.h>
#include <gpuplex/cudart/blas_kernels.h>

#include "frontends/cuda/runtime/capture.h"

struct cublasContext {
  rt_handle handle;
  cudaStream_t stream;
  cublasPointerMode_t pointer_mode;
  cublasMath_t math_mode;
  cublasAtomicsMode_t atomics_mode;
};

/* Logs a failure. It does not become the runtime's last error. */
cublasStatus_t blas_result(const char *function, cudaError_t error);

/* Defines a public function, whose result is the expression `call`. */
#define BLAS_DEFINE(name, parameters, call)                                                        \
  cublasStatus_t name parameters { return blas_result(#name, call); }

/* Checks the handle, and gives its stream. */
cudaError_t blas_stream(cublasHandle_t handle, rt_stream **stream);

/* GPX_TYPE_NONE for a type that no routine takes. */
gpx_type blas_type(cudaDataType type);

/* The value of a scalar in host memory. */
gpx_blas_scalar blas_scalar_at(const void *value, gpx_type type);

/* Takes a routine's scalar as the handle's pointer mode says. */
cudaError_t blas_scalar(cublasHandle_t handle, const void *value, gpx_type type,
                        gpx_blas_scalar *scalar);

/* With a negative increment, a vector starts at its far end. */
gpx_blas_operand blas_vector(const void *data, gpx_type type, int count, int increment);

/* Describes op(matrix), which has `rows` and `columns`, and checks its leading dimension. */
cudaError_t blas_matrix(const void *data, gpx_type type, cublasOperation_t op, int rows,
                        int columns, int leading, gpx_blas_operand *matrix);

/* Launches the kernel that does the task. A reduction's is launched once for each stage. */
gpx_status blas_launch(gpx_stream *stream, const gpx_blas_task *task);

#endif
