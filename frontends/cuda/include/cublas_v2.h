/* The functions of cuBLAS that libgpuplex-cudart has: the GEMM family, gemv, ger, geam and the
 * common routines on vectors. One that it lacks is not declared. */
#pragma once

/* Programs test these to learn whether they have cuBLAS. */
#define CUBLAS_API_H_
#define CUBLAS_V2_H_

#include <cuda_runtime.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C++" {
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
}
typedef __half __gpx_blas_half;
#else
typedef float2 cuComplex, cuFloatComplex;
typedef double2 cuDoubleComplex;
typedef void __gpx_blas_half;
#endif

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 8
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120800

typedef struct cublasContext *cublasHandle_t;
typedef cudaDataType cublasDataType_t;

/* STATUS(name, number, description) */
#define __GPX_BLAS_STATUSES(STATUS)                                                                \
  STATUS(SUCCESS, 0, "success")                                                                    \
  STATUS(NOT_INITIALIZED, 1, "the handle or the device is not ready")                              \
  STATUS(ALLOC_FAILED, 3, "out of memory")                                                         \
  STATUS(INVALID_VALUE, 7, "an argument is not valid")                                             \
  STATUS(ARCH_MISMATCH, 8, "the device lacks a feature")                                           \
  STATUS(MAPPING_ERROR, 11, "a copy to or from the device failed")                                 \
  STATUS(EXECUTION_FAILED, 13, "the work could not be run on the device")                          \
  STATUS(INTERNAL_ERROR, 14, "an internal operation failed")                                       \
  STATUS(NOT_SUPPORTED, 15, "that is not supported")                                               \
  STATUS(LICENSE_ERROR, 16, "a licence is missing")

#define __GPX_STATUS(name, number, description) CUBLAS_STATUS_##name = number,
typedef enum cublasStatus_t { __GPX_BLAS_STATUSES(__GPX_STATUS) } cublasStatus_t;
#undef __GPX_STATUS

typedef enum cublasOperation_t {
  CUBLAS_OP_N = 0,
  CUBLAS_OP_T = 1,
  CUBLAS_OP_C = 2,
  CUBLAS_OP_HERMITAN = 2
} cublasOperation_t;

typedef enum cublasPointerMode_t {
  CUBLAS_POINTER_MODE_HOST = 0,
  CUBLAS_POINTER_MODE_DEVICE = 1
} cublasPointerMode_t;

typedef enum cublasAtomicsMode_t {
  CUBLAS_ATOMICS_NOT_ALLOWED = 0,
  CUBLAS_ATOMICS_ALLOWED = 1
} cublasAtomicsMode_t;

typedef enum cublasMath_t {
  CUBLAS_DEFAULT_MATH = 0,
  CUBLAS_TENSOR_OP_MATH = 1,
  CUBLAS_PEDANTIC_MATH = 2,
  CUBLAS_TF32_TENSOR_OP_MATH = 3,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;

typedef enum cublasComputeType_t {
  CUBLAS_COMPUTE_16F = 64,
  CUBLAS_COMPUTE_16F_PEDANTIC = 65,
  CUBLAS_COMPUTE_32F = 68,
  CUBLAS_COMPUTE_32F_PEDANTIC = 69,
  CUBLAS_COMPUTE_64F = 70,
  CUBLAS_COMPUTE_64F_PEDANTIC = 71,
  CUBLAS_COMPUTE_32I = 72,
  CUBLAS_COMPUTE_32I_PEDANTIC = 73,
  CUBLAS_COMPUTE_32F_FAST_16F = 74,
  CUBLAS_COMPUTE_32F_FAST_16BF = 75,
  CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;

/* gpuplex chooses the algorithm, whichever of these is given. Programs loop from one to another. */
typedef enum cublasGemmAlgo_t {
  CUBLAS_GEMM_DFALT = -1,
  CUBLAS_GEMM_DEFAULT = -1,
  CUBLAS_GEMM_ALGO0 = 0,
  CUBLAS_GEMM_ALGO1 = 1,
  CUBLAS_GEMM_ALGO2 = 2,
  CUBLAS_GEMM_ALGO3 = 3,
  CUBLAS_GEMM_ALGO4 = 4,
  CUBLAS_GEMM_ALGO5 = 5,
  CUBLAS_GEMM_ALGO6 = 6,
  CUBLAS_GEMM_ALGO7 = 7,
  CUBLAS_GEMM_ALGO8 = 8,
  CUBLAS_GEMM_ALGO9 = 9,
  CUBLAS_GEMM_ALGO10 = 10,
  CUBLAS_GEMM_ALGO11 = 11,
  CUBLAS_GEMM_ALGO12 = 12,
  CUBLAS_GEMM_ALGO13 = 13,
  CUBLAS_GEMM_ALGO14 = 14,
  CUBLAS_GEMM_ALGO15 = 15,
  CUBLAS_GEMM_ALGO16 = 16,
  CUBLAS_GEMM_ALGO17 = 17,
  CUBLAS_GEMM_ALGO18 = 18,
  CUBLAS_GEMM_ALGO19 = 19,
  CUBLAS_GEMM_ALGO20 = 20,
  CUBLAS_GEMM_ALGO21 = 21,
  CUBLAS_GEMM_ALGO22 = 22,
  CUBLAS_GEMM_ALGO23 = 23,
  CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
  CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
  CUBLAS_GEMM_ALGO0_TENSOR_OP = 100,
  CUBLAS_GEMM_ALGO1_TENSOR_OP = 101,
  CUBLAS_GEMM_ALGO2_TENSOR_OP = 102,
  CUBLAS_GEMM_ALGO3_TENSOR_OP = 103,
  CUBLAS_GEMM_ALGO4_TENSOR_OP = 104,
  CUBLAS_GEMM_ALGO5_TENSOR_OP = 105,
  CUBLAS_GEMM_ALGO6_TENSOR_OP = 106,
  CUBLAS_GEMM_ALGO7_TENSOR_OP = 107,
  CUBLAS_GEMM_ALGO8_TENSOR_OP = 108,
  CUBLAS_GEMM_ALGO9_TENSOR_OP = 109,
  CUBLAS_GEMM_ALGO10_TENSOR_OP = 110,
  CUBLAS_GEMM_ALGO11_TENSOR_OP = 111,
  CUBLAS_GEMM_ALGO12_TENSOR_OP = 112,
  CUBLAS_GEMM_ALGO13_TENSOR_OP = 113,
  CUBLAS_GEMM_ALGO14_TENSOR_OP = 114,
  CUBLAS_GEMM_ALGO15_TENSOR_OP = 115
} cublasGemmAlgo_t;

// clang-format off

#define __GPX_BLAS(name, ...) __GPX_CUDART cublasStatus_t name(__VA_ARGS__) __GPX_SYMBOL(name)

__GPX_CUDART const char *cublasGetStatusName(cublasStatus_t) __GPX_SYMBOL(cublasGetStatusName);
__GPX_CUDART const char *cublasGetStatusString(cublasStatus_t) __GPX_SYMBOL(cublasGetStatusString);

/* Handles. */
__GPX_BLAS(cublasCreate, cublasHandle_t *);
__GPX_BLAS(cublasDestroy, cublasHandle_t);
__GPX_BLAS(cublasGetVersion, cublasHandle_t, int *);
__GPX_BLAS(cublasSetStream, cublasHandle_t, cudaStream_t);
__GPX_BLAS(cublasGetStream, cublasHandle_t, cudaStream_t *);
__GPX_BLAS(cublasSetWorkspace, cublasHandle_t, void *, size_t);
__GPX_BLAS(cublasSetPointerMode, cublasHandle_t, cublasPointerMode_t);
__GPX_BLAS(cublasGetPointerMode, cublasHandle_t, cublasPointerMode_t *);
__GPX_BLAS(cublasSetMathMode, cublasHandle_t, cublasMath_t);
__GPX_BLAS(cublasGetMathMode, cublasHandle_t, cublasMath_t *);
__GPX_BLAS(cublasSetAtomicsMode, cublasHandle_t, cublasAtomicsMode_t);
__GPX_BLAS(cublasGetAtomicsMode, cublasHandle_t, cublasAtomicsMode_t *);

/* The lists of parameters, which hipBLAS's header and the library itself use too. A user's macro
 * could have any plain name, so theirs are reserved. */
#define __GPX_VECTOR_COPY int __n, int __size, const void *__x, int __incx, void *__y, int __incy
#define __GPX_MATRIX_COPY int __m, int __n, int __size, const void *__a, int __lda, void *__b, int __ldb
#define __GPX_PRODUCT cublasHandle_t __handle, cublasOperation_t __op_a, cublasOperation_t __op_b, int __m, int __n, int __k
#define __GPX_GEMM(T) __GPX_PRODUCT, const T *__alpha, const T *__a, int __lda, const T *__b, int __ldb, \
  const T *__beta, T *__c, int __ldc
#define __GPX_GEMM_BATCHED(T) __GPX_PRODUCT, const T *__alpha, const T *const *__a, int __lda, \
  const T *const *__b, int __ldb, const T *__beta, T *const *__c, int __ldc, int __count
#define __GPX_GEMM_STRIDED(T) __GPX_PRODUCT, const T *__alpha, const T *__a, int __lda, long long __stride_a, \
  const T *__b, int __ldb, long long __stride_b, const T *__beta, T *__c, int __ldc, long long __stride_c, int __count
#define __GPX_GEMM_EX(Scalar) __GPX_PRODUCT, const Scalar *__alpha, const void *__a, cudaDataType __type_a, int __lda, \
  const void *__b, cudaDataType __type_b, int __ldb, const Scalar *__beta, void *__c, cudaDataType __type_c, int __ldc
#define __GPX_GEMM_BATCHED_EX __GPX_PRODUCT, const void *__alpha, const void *const *__a, cudaDataType __type_a, \
  int __lda, const void *const *__b, cudaDataType __type_b, int __ldb, const void *__beta, void *const *__c, \
  cudaDataType __type_c, int __ldc, int __count
#define __GPX_GEMM_STRIDED_EX __GPX_PRODUCT, const void *__alpha, const void *__a, cudaDataType __type_a, int __lda, \
  long long __stride_a, const void *__b, cudaDataType __type_b, int __ldb, long long __stride_b, const void *__beta, \
  void *__c, cudaDataType __type_c, int __ldc, long long __stride_c, int __count
#define __GPX_GEMV(T) cublasHandle_t __handle, cublasOperation_t __op, int __m, int __n, const T *__alpha, \
  const T *__a, int __lda, const T *__x, int __incx, const T *__beta, T *__y, int __incy
#define __GPX_GEMV_BATCHED(T) cublasHandle_t __handle, cublasOperation_t __op, int __m, int __n, const T *__alpha, \
  const T *const *__a, int __lda, const T *const *__x, int __incx, const T *__beta, T *const *__y, int __incy, int __count
#define __GPX_GEMV_STRIDED(T) cublasHandle_t __handle, cublasOperation_t __op, int __m, int __n, const T *__alpha, \
  const T *__a, int __lda, long long __stride_a, const T *__x, int __incx, long long __stride_x, const T *__beta, \
  T *__y, int __incy, long long __stride_y, int __count
#define __GPX_GER(T) cublasHandle_t __handle, int __m, int __n, const T *__alpha, const T *__x, int __incx, \
  const T *__y, int __incy, T *__a, int __lda
#define __GPX_GEAM(T) cublasHandle_t __handle, cublasOperation_t __op_a, cublasOperation_t __op_b, int __m, int __n, \
  const T *__alpha, const T *__a, int __lda, const T *__beta, const T *__b, int __ldb, T *__c, int __ldc
#define __GPX_AXPY(T) cublasHandle_t __handle, int __n, const T *__alpha, const T *__x, int __incx, T *__y, int __incy
#define __GPX_SCAL(Scalar, T) cublasHandle_t __handle, int __n, const Scalar *__alpha, T *__x, int __incx
#define __GPX_TWO_VECTORS(X, Y) cublasHandle_t __handle, int __n, X *__x, int __incx, Y *__y, int __incy
#define __GPX_REDUCE(T, Result) cublasHandle_t __handle, int __n, const T *__x, int __incx, Result *__result
#define __GPX_AXPY_EX cublasHandle_t __handle, int __n, const void *__alpha, cudaDataType __type_alpha, \
  const void *__x, cudaDataType __type_x, int __incx, void *__y, cudaDataType __type_y, int __incy, cudaDataType __compute
#define __GPX_SCAL_EX cublasHandle_t __handle, int __n, const void *__alpha, cudaDataType __type_alpha, \
  void *__x, cudaDataType __type_x, int __incx, cudaDataType __compute
#define __GPX_DOT_EX cublasHandle_t __handle, int __n, const void *__x, cudaDataType __type_x, int __incx, \
  const void *__y, cudaDataType __type_y, int __incy, void *__result, cudaDataType __type_result, cudaDataType __compute
#define __GPX_NRM2_EX cublasHandle_t __handle, int __n, const void *__x, cudaDataType __type_x, int __incx, \
  void *__result, cudaDataType __type_result, cudaDataType __compute

/* Copies between the host and the device. */
__GPX_BLAS(cublasSetVector, __GPX_VECTOR_COPY);
__GPX_BLAS(cublasGetVector, __GPX_VECTOR_COPY);
__GPX_BLAS(cublasSetMatrix, __GPX_MATRIX_COPY);
__GPX_BLAS(cublasGetMatrix, __GPX_MATRIX_COPY);
__GPX_BLAS(cublasSetVectorAsync, __GPX_VECTOR_COPY, cudaStream_t);
__GPX_BLAS(cublasGetVectorAsync, __GPX_VECTOR_COPY, cudaStream_t);
__GPX_BLAS(cublasSetMatrixAsync, __GPX_MATRIX_COPY, cudaStream_t);
__GPX_BLAS(cublasGetMatrixAsync, __GPX_MATRIX_COPY, cudaStream_t);

/* The routines of each precision, such as cublasSgemm(). */
#define __GPX_GEMMS(X, T)                                                                          \
  __GPX_BLAS(cublas##X##gemm, __GPX_GEMM(T));                                                      \
  __GPX_BLAS(cublas##X##gemmBatched, __GPX_GEMM_BATCHED(T));                                       \
  __GPX_BLAS(cublas##X##gemmStridedBatched, __GPX_GEMM_STRIDED(T))
#define __GPX_ROUTINES(X, x, Rx, T, Real)                                                          \
  __GPX_GEMMS(X, T);                                                                               \
  __GPX_BLAS(cublas##X##gemv, __GPX_GEMV(T));                                                      \
  __GPX_BLAS(cublas##X##gemvBatched, __GPX_GEMV_BATCHED(T));                                       \
  __GPX_BLAS(cublas##X##gemvStridedBatched, __GPX_GEMV_STRIDED(T));                                \
  __GPX_BLAS(cublas##X##geam, __GPX_GEAM(T));                                                      \
  __GPX_BLAS(cublas##X##axpy, __GPX_AXPY(T));                                                      \
  __GPX_BLAS(cublas##X##scal, __GPX_SCAL(T, T));                                                   \
  __GPX_BLAS(cublas##X##copy, __GPX_TWO_VECTORS(const T, T));                                      \
  __GPX_BLAS(cublas##X##swap, __GPX_TWO_VECTORS(T, T));                                            \
  __GPX_BLAS(cublas##Rx##nrm2, __GPX_REDUCE(T, Real));                                             \
  __GPX_BLAS(cublas##Rx##asum, __GPX_REDUCE(T, Real));                                             \
  __GPX_BLAS(cublasI##x##amax, __GPX_REDUCE(T, int));                                              \
  __GPX_BLAS(cublasI##x##amin, __GPX_REDUCE(T, int))
#define __GPX_REAL_ROUTINES(X, T)                                                                  \
  __GPX_BLAS(cublas##X##ger, __GPX_GER(T));                                                        \
  __GPX_BLAS(cublas##X##dot, __GPX_TWO_VECTORS(const T, const T), T *);                            \
  __GPX_BLAS(cublas##X##rot, __GPX_TWO_VECTORS(T, T), const T *, const T *)
#define __GPX_COMPLEX_ROUTINES(X, Xr, T, Real)                                                     \
  __GPX_BLAS(cublas##X##geru, __GPX_GER(T));                                                       \
  __GPX_BLAS(cublas##X##gerc, __GPX_GER(T));                                                       \
  __GPX_BLAS(cublas##X##dotu, __GPX_TWO_VECTORS(const T, const T), T *);                           \
  __GPX_BLAS(cublas##X##dotc, __GPX_TWO_VECTORS(const T, const T), T *);                           \
  __GPX_BLAS(cublas##Xr##scal, __GPX_SCAL(Real, T))
__GPX_GEMMS(H, __gpx_blas_half);
__GPX_ROUTINES(S, s, S, float, float);
__GPX_ROUTINES(D, d, D, double, double);
__GPX_ROUTINES(C, c, Sc, cuComplex, float);
__GPX_ROUTINES(Z, z, Dz, cuDoubleComplex, double);
__GPX_REAL_ROUTINES(S, float);
__GPX_REAL_ROUTINES(D, double);
__GPX_COMPLEX_ROUTINES(C, Cs, cuComplex, float);
__GPX_COMPLEX_ROUTINES(Z, Zd, cuDoubleComplex, double);
#undef __GPX_COMPLEX_ROUTINES
#undef __GPX_REAL_ROUTINES
#undef __GPX_ROUTINES
#undef __GPX_GEMMS

/* The routines that are told their types. */
__GPX_BLAS(cublasSgemmEx, __GPX_GEMM_EX(float));
__GPX_BLAS(cublasCgemmEx, __GPX_GEMM_EX(cuComplex));
__GPX_BLAS(cublasGemmEx, __GPX_GEMM_EX(void), cublasComputeType_t, cublasGemmAlgo_t);
__GPX_BLAS(cublasGemmBatchedEx, __GPX_GEMM_BATCHED_EX, cublasComputeType_t, cublasGemmAlgo_t);
__GPX_BLAS(cublasGemmStridedBatchedEx, __GPX_GEMM_STRIDED_EX, cublasComputeType_t, cublasGemmAlgo_t);
__GPX_BLAS(cublasAxpyEx, __GPX_AXPY_EX);
__GPX_BLAS(cublasScalEx, __GPX_SCAL_EX);
__GPX_BLAS(cublasDotEx, __GPX_DOT_EX);
__GPX_BLAS(cublasDotcEx, __GPX_DOT_EX);
__GPX_BLAS(cublasNrm2Ex, __GPX_NRM2_EX);

/* Three multiplications in place of four are allowed, not promised. */
#define cublasCgemm3m cublasCgemm
#define cublasZgemm3m cublasZgemm
#define cublasCgemm3mEx cublasCgemmEx
#define cublasCgemm3mBatched cublasCgemmBatched
#define cublasCgemm3mStridedBatched cublasCgemmStridedBatched

/* Some programs call these by the names of NVIDIA's symbols. */
#define cublasCreate_v2 cublasCreate
#define cublasDestroy_v2 cublasDestroy
#define cublasGetVersion_v2 cublasGetVersion
#define cublasSetStream_v2 cublasSetStream
#define cublasGetStream_v2 cublasGetStream
#define cublasSetPointerMode_v2 cublasSetPointerMode
#define cublasGetPointerMode_v2 cublasGetPointerMode
#define cublasSgemm_v2 cublasSgemm
#define cublasSgemv_v2 cublasSgemv
#define cublasDgemm_v2 cublasDgemm
#define cublasDgemv_v2 cublasDgemv
#define cublasCgemm_v2 cublasCgemm
#define cublasCgemv_v2 cublasCgemv
#define cublasZgemm_v2 cublasZgemm
#define cublasZgemv_v2 cublasZgemv
#define cublasSaxpy_v2 cublasSaxpy
#define cublasSscal_v2 cublasSscal
#define cublasScopy_v2 cublasScopy
#define cublasSdot_v2 cublasSdot
#define cublasSnrm2_v2 cublasSnrm2
#define cublasDaxpy_v2 cublasDaxpy
#define cublasDscal_v2 cublasDscal
#define cublasDcopy_v2 cublasDcopy
#define cublasDdot_v2 cublasDdot
#define cublasDnrm2_v2 cublasDnrm2

/* Older programs give the type to compute in as a cudaDataType. The same symbols take those. */
#ifdef __cplusplus
extern "C++" {
#define __GPX_OLD_FORM(name, ...)                                                                  \
  __attribute__((__visibility__("default")))                                                       \
  cublasStatus_t name(__VA_ARGS__, cudaDataType, cublasGemmAlgo_t) __GPX_SYMBOL(name)
__GPX_OLD_FORM(cublasGemmEx, __GPX_GEMM_EX(void));
__GPX_OLD_FORM(cublasGemmBatchedEx, __GPX_GEMM_BATCHED_EX);
__GPX_OLD_FORM(cublasGemmStridedBatchedEx, __GPX_GEMM_STRIDED_EX);
#undef __GPX_OLD_FORM
}
#endif

// clang-format on
