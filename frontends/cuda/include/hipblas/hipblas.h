/* hipBLAS, which is cuBLAS under other names. */
#pragma once

#include <cublas_v2.h>
#include <hip/hip_runtime_api.h>

typedef cublasHandle_t hipblasHandle_t;
typedef cublasStatus_t hipblasStatus_t;
typedef cublasOperation_t hipblasOperation_t;
typedef cublasPointerMode_t hipblasPointerMode_t;
typedef cublasAtomicsMode_t hipblasAtomicsMode_t;
typedef cublasMath_t hipblasMath_t;
typedef cublasComputeType_t hipblasComputeType_t;
typedef cublasGemmAlgo_t hipblasGemmAlgo_t;
typedef cudaDataType hipblasDatatype_t;
typedef cuComplex hipComplex, hipFloatComplex, hipblasComplex;
typedef cuDoubleComplex hipDoubleComplex, hipblasDoubleComplex;
typedef int64_t hipblasStride;
#if defined HIPBLAS_USE_HIP_HALF && defined __cplusplus
typedef __half hipblasHalf;
#else
typedef uint16_t hipblasHalf;
#endif

#define HIPBLAS_STATUS_SUCCESS CUBLAS_STATUS_SUCCESS
#define HIPBLAS_STATUS_NOT_INITIALIZED CUBLAS_STATUS_NOT_INITIALIZED
#define HIPBLAS_STATUS_ALLOC_FAILED CUBLAS_STATUS_ALLOC_FAILED
#define HIPBLAS_STATUS_INVALID_VALUE CUBLAS_STATUS_INVALID_VALUE
#define HIPBLAS_STATUS_ARCH_MISMATCH CUBLAS_STATUS_ARCH_MISMATCH
#define HIPBLAS_STATUS_MAPPING_ERROR CUBLAS_STATUS_MAPPING_ERROR
#define HIPBLAS_STATUS_EXECUTION_FAILED CUBLAS_STATUS_EXECUTION_FAILED
#define HIPBLAS_STATUS_INTERNAL_ERROR CUBLAS_STATUS_INTERNAL_ERROR
#define HIPBLAS_STATUS_NOT_SUPPORTED CUBLAS_STATUS_NOT_SUPPORTED
#define HIPBLAS_OP_N CUBLAS_OP_N
#define HIPBLAS_OP_T CUBLAS_OP_T
#define HIPBLAS_OP_C CUBLAS_OP_C
#define HIPBLAS_POINTER_MODE_HOST CUBLAS_POINTER_MODE_HOST
#define HIPBLAS_POINTER_MODE_DEVICE CUBLAS_POINTER_MODE_DEVICE
#define HIPBLAS_ATOMICS_NOT_ALLOWED CUBLAS_ATOMICS_NOT_ALLOWED
#define HIPBLAS_ATOMICS_ALLOWED CUBLAS_ATOMICS_ALLOWED
#define HIPBLAS_DEFAULT_MATH CUBLAS_DEFAULT_MATH
#define HIPBLAS_TENSOR_OP_MATH CUBLAS_TENSOR_OP_MATH
#define HIPBLAS_PEDANTIC_MATH CUBLAS_PEDANTIC_MATH
#define HIPBLAS_TF32_TENSOR_OP_MATH CUBLAS_TF32_TENSOR_OP_MATH
#define HIPBLAS_GEMM_DEFAULT CUBLAS_GEMM_DEFAULT
#define HIPBLAS_COMPUTE_16F CUBLAS_COMPUTE_16F
#define HIPBLAS_COMPUTE_16F_PEDANTIC CUBLAS_COMPUTE_16F_PEDANTIC
#define HIPBLAS_COMPUTE_32F CUBLAS_COMPUTE_32F
#define HIPBLAS_COMPUTE_32F_PEDANTIC CUBLAS_COMPUTE_32F_PEDANTIC
#define HIPBLAS_COMPUTE_64F CUBLAS_COMPUTE_64F
#define HIPBLAS_COMPUTE_64F_PEDANTIC CUBLAS_COMPUTE_64F_PEDANTIC
#define HIPBLAS_COMPUTE_32I CUBLAS_COMPUTE_32I
#define HIPBLAS_COMPUTE_32I_PEDANTIC CUBLAS_COMPUTE_32I_PEDANTIC
#define HIPBLAS_COMPUTE_32F_FAST_16F CUBLAS_COMPUTE_32F_FAST_16F
#define HIPBLAS_COMPUTE_32F_FAST_16BF CUBLAS_COMPUTE_32F_FAST_16BF
#define HIPBLAS_COMPUTE_32F_FAST_TF32 CUBLAS_COMPUTE_32F_FAST_TF32
#define HIPBLAS_XF32_XDL_MATH CUBLAS_TF32_TENSOR_OP_MATH
#define HIPBLAS_R_16F CUDA_R_16F
#define HIPBLAS_R_16B CUDA_R_16BF
#define HIPBLAS_R_32F CUDA_R_32F
#define HIPBLAS_R_64F CUDA_R_64F
#define HIPBLAS_C_32F CUDA_C_32F
#define HIPBLAS_C_64F CUDA_C_64F
#define HIPBLAS_R_8I CUDA_R_8I
#define HIPBLAS_R_32I CUDA_R_32I

/* No function gives these, but programs have a case for each. */
#define HIPBLAS_STATUS_HANDLE_IS_NULLPTR ((hipblasStatus_t)9)
#define HIPBLAS_STATUS_INVALID_ENUM ((hipblasStatus_t)10)
#define HIPBLAS_STATUS_UNKNOWN ((hipblasStatus_t)12)

// clang-format off
__GPX_CUDART const char *hipblasStatusToString(hipblasStatus_t) __GPX_SYMBOL(hipblasStatusToString);

/* Only the type of their elements differs from cuBLAS's. */
__GPX_CUDART hipblasStatus_t hipblasHgemm(__GPX_GEMM(hipblasHalf)) __GPX_SYMBOL(cublasHgemm);
__GPX_CUDART hipblasStatus_t hipblasHgemmBatched(__GPX_GEMM_BATCHED(hipblasHalf))
    __GPX_SYMBOL(cublasHgemmBatched);
__GPX_CUDART hipblasStatus_t hipblasHgemmStridedBatched(__GPX_GEMM_STRIDED(hipblasHalf))
    __GPX_SYMBOL(cublasHgemmStridedBatched);
// clang-format on

#define hipblasCreate cublasCreate
#define hipblasDestroy cublasDestroy
#define hipblasSetStream cublasSetStream
#define hipblasGetStream cublasGetStream
#define hipblasSetWorkspace cublasSetWorkspace
#define hipblasSetPointerMode cublasSetPointerMode
#define hipblasGetPointerMode cublasGetPointerMode
#define hipblasSetMathMode cublasSetMathMode
#define hipblasGetMathMode cublasGetMathMode
#define hipblasSetAtomicsMode cublasSetAtomicsMode
#define hipblasGetAtomicsMode cublasGetAtomicsMode
#define hipblasSetVector cublasSetVector
#define hipblasGetVector cublasGetVector
#define hipblasSetMatrix cublasSetMatrix
#define hipblasGetMatrix cublasGetMatrix
#define hipblasSetVectorAsync cublasSetVectorAsync
#define hipblasGetVectorAsync cublasGetVectorAsync
#define hipblasSetMatrixAsync cublasSetMatrixAsync
#define hipblasGetMatrixAsync cublasGetMatrixAsync
#define hipblasGemmEx cublasGemmEx
#define hipblasGemmBatchedEx cublasGemmBatchedEx
#define hipblasGemmStridedBatchedEx cublasGemmStridedBatchedEx
#define hipblasGemmEx_v2 cublasGemmEx
#define hipblasGemmBatchedEx_v2 cublasGemmBatchedEx
#define hipblasGemmStridedBatchedEx_v2 cublasGemmStridedBatchedEx
#define hipblasAxpyEx cublasAxpyEx
#define hipblasScalEx cublasScalEx
#define hipblasDotEx cublasDotEx
#define hipblasDotcEx cublasDotcEx
#define hipblasNrm2Ex cublasNrm2Ex
#define hipblasSgemm cublasSgemm
#define hipblasSgemmBatched cublasSgemmBatched
#define hipblasSgemmStridedBatched cublasSgemmStridedBatched
#define hipblasSgemv cublasSgemv
#define hipblasSgemvBatched cublasSgemvBatched
#define hipblasSgemvStridedBatched cublasSgemvStridedBatched
#define hipblasSgeam cublasSgeam
#define hipblasSaxpy cublasSaxpy
#define hipblasSscal cublasSscal
#define hipblasScopy cublasScopy
#define hipblasSswap cublasSswap
#define hipblasSnrm2 cublasSnrm2
#define hipblasSasum cublasSasum
#define hipblasIsamax cublasIsamax
#define hipblasIsamin cublasIsamin
#define hipblasSger cublasSger
#define hipblasSdot cublasSdot
#define hipblasSrot cublasSrot
#define hipblasDgemm cublasDgemm
#define hipblasDgemmBatched cublasDgemmBatched
#define hipblasDgemmStridedBatched cublasDgemmStridedBatched
#define hipblasDgemv cublasDgemv
#define hipblasDgemvBatched cublasDgemvBatched
#define hipblasDgemvStridedBatched cublasDgemvStridedBatched
#define hipblasDgeam cublasDgeam
#define hipblasDaxpy cublasDaxpy
#define hipblasDscal cublasDscal
#define hipblasDcopy cublasDcopy
#define hipblasDswap cublasDswap
#define hipblasDnrm2 cublasDnrm2
#define hipblasDasum cublasDasum
#define hipblasIdamax cublasIdamax
#define hipblasIdamin cublasIdamin
#define hipblasDger cublasDger
#define hipblasDdot cublasDdot
#define hipblasDrot cublasDrot
#define hipblasCgemm cublasCgemm
#define hipblasCgemmBatched cublasCgemmBatched
#define hipblasCgemmStridedBatched cublasCgemmStridedBatched
#define hipblasCgemv cublasCgemv
#define hipblasCgemvBatched cublasCgemvBatched
#define hipblasCgemvStridedBatched cublasCgemvStridedBatched
#define hipblasCgeam cublasCgeam
#define hipblasCaxpy cublasCaxpy
#define hipblasCscal cublasCscal
#define hipblasCcopy cublasCcopy
#define hipblasCswap cublasCswap
#define hipblasScnrm2 cublasScnrm2
#define hipblasScasum cublasScasum
#define hipblasIcamax cublasIcamax
#define hipblasIcamin cublasIcamin
#define hipblasCgeru cublasCgeru
#define hipblasCgerc cublasCgerc
#define hipblasCdotu cublasCdotu
#define hipblasCdotc cublasCdotc
#define hipblasZgemm cublasZgemm
#define hipblasZgemmBatched cublasZgemmBatched
#define hipblasZgemmStridedBatched cublasZgemmStridedBatched
#define hipblasZgemv cublasZgemv
#define hipblasZgemvBatched cublasZgemvBatched
#define hipblasZgemvStridedBatched cublasZgemvStridedBatched
#define hipblasZgeam cublasZgeam
#define hipblasZaxpy cublasZaxpy
#define hipblasZscal cublasZscal
#define hipblasZcopy cublasZcopy
#define hipblasZswap cublasZswap
#define hipblasDznrm2 cublasDznrm2
#define hipblasDzasum cublasDzasum
#define hipblasIzamax cublasIzamax
#define hipblasIzamin cublasIzamin
#define hipblasZgeru cublasZgeru
#define hipblasZgerc cublasZgerc
#define hipblasZdotu cublasZdotu
#define hipblasZdotc cublasZdotc
#define hipblasCsscal cublasCsscal
#define hipblasZdscal cublasZdscal
