/* cuBLAS, and the cuBLASLt that it is linked to. */
#ifndef GPX_BACKENDS_CUDA_BLAS_LIBRARY_H
#define GPX_BACKENDS_CUDA_BLAS_LIBRARY_H

#include <cublasLt.h>
#include <cublas_api.h>

#include "backends/gpu/blas.h"

enum { BLAS_WORKSPACE_BYTES = 32 << 20 }; /* what NVIDIA recommends for its recent GPUs */

#define CUBLAS_FUNCTIONS(X)                                                                        \
  X(cublasCreate_v2)                                                                               \
  X(cublasGemmBatchedEx_64)                                                                        \
  X(cublasGemmEx_64)                                                                               \
  X(cublasGemmStridedBatchedEx_64)                                                                 \
  X(cublasGetProperty)                                                                             \
  X(cublasGetStatusName)                                                                           \
  X(cublasLtCreate)                                                                                \
  X(cublasLtGetProperty)                                                                           \
  X(cublasLtMatmul)                                                                                \
  X(cublasLtMatmulAlgoGetHeuristic)                                                                \
  X(cublasLtMatmulDescCreate)                                                                      \
  X(cublasLtMatmulDescDestroy)                                                                     \
  X(cublasLtMatmulDescSetAttribute)                                                                \
  X(cublasLtMatmulPreferenceCreate)                                                                \
  X(cublasLtMatmulPreferenceDestroy)                                                               \
  X(cublasLtMatmulPreferenceSetAttribute)                                                          \
  X(cublasLtMatrixLayoutCreate)                                                                    \
  X(cublasLtMatrixLayoutDestroy)                                                                   \
  X(cublasLtMatrixLayoutSetAttribute)                                                              \
  X(cublasSetMathMode)                                                                             \
  X(cublasSetPointerMode_v2)                                                                       \
  X(cublasSetStream_v2)                                                                            \
  X(cublasSetWorkspace_v2)

extern struct cublas_functions {
#define MEMBER(name) __typeof__(name) *(name);
  CUBLAS_FUNCTIONS(MEMBER)
#undef MEMBER
} cublas;

gpx_status cublas_open(void);
gpx_status cublas_identity(gpx_text_fn emit, void *user);
gpx_status cublas_check(cublasStatus_t result, const char *call);
#define CUBLAS_CALL(name, ...) cublas_check(cublas.name(__VA_ARGS__), #name)

/* A descriptor in cuBLAS's terms. */
typedef struct cublas_types {
  cublasOperation_t op_a, op_b;
  cudaDataType operand, output, scalar;
  cublasComputeType_t compute;
} cublas_types;

cublas_types cublas_types_of(const gpx_gemm_desc *desc);

/* A call of cuBLASLt with one algorithm. */
typedef struct lt_plan lt_plan;
enum { LT_MOST_ALGORITHMS = 12 };

/* These run inside a scope of `device`. `rank` counts cuBLASLt's suggestions from 0. */
gpx_status lt_plan_create(const gpx_backend_device *device, const gpx_blas_problem *problem,
                          int rank, lt_plan **plan, uint64_t *workspace_bytes);
gpx_status lt_count_algorithms(const gpx_backend_device *device, const gpx_blas_problem *problem,
                               int *count);
/* `desc` is that of the plan's problem. */
gpx_status lt_plan_run(lt_plan *plan, const gpx_gemm_desc *desc, void *stream,
                       const gpx_blas_call *call);
void lt_plan_destroy(lt_plan *plan);

#endif
