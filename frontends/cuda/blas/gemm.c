/* The GEMM family, and gemv and ger, which are products too. */
#include "frontends/cuda/blas/product.h"

/* One operand as a routine is given it. */
typedef struct given {
  const void *data;
  cudaDataType type;
  int leading;
  long long stride;
} given;

typedef struct gemm {
  cublasHandle_t handle;
  cublasOperation_t op_a, op_b;
  int m, n, k;
  const void *alpha, *beta;
  given a, b, c;
  int count;
  bool has_pointers;
  unsigned compute; /* a cublasComputeType_t, or in older programs a cudaDataType */
} gemm;

/* The real type that alpha and beta have, and whether f32 may be rounded to TF32. That is never
 * done unless the program asks for it, or for something coarser. */
static gpx_type read_compute_type(const gemm *g, bool *allows_tf32) {
  unsigned mode =
      g->handle->math_mode & ~(unsigned)CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION;
  *allows_tf32 = mode == CUBLAS_TF32_TENSOR_OP_MATH || mode == CUBLAS_TENSOR_OP_MATH;
  switch (g->compute) {
  case CUDA_R_16F:
  case CUBLAS_COMPUTE_16F:
  case CUBLAS_COMPUTE_16F_PEDANTIC: return GPX_F16;
  case CUDA_R_32F:
  case CUDA_C_32F:
  case CUBLAS_COMPUTE_32F: return GPX_F32;
  case CUBLAS_COMPUTE_32F_PEDANTIC: *allows_tf32 = false; return GPX_F32;
  case CUBLAS_COMPUTE_32F_FAST_16F:
  case CUBLAS_COMPUTE_32F_FAST_16BF:
  case CUBLAS_COMPUTE_32F_FAST_TF32: *allows_tf32 = true; return GPX_F32;
  case CUDA_R_64F:
  case CUDA_C_64F:
  case CUBLAS_COMPUTE_64F:
  case CUBLAS_COMPUTE_64F_PEDANTIC: return GPX_F64;
  case CUDA_R_32I:
  case CUBLAS_COMPUTE_32I:
  case CUBLAS_COMPUTE_32I_PEDANTIC: return GPX_I32;
  default: return GPX_TYPE_NONE;
  }
}

static cudaError_t find_scalar_type(const gemm *g, gpx_type compute, gpx_type *scalar) {
  static const struct {
    gpx_type compute, in, out, scalar;
  } known[] = {
      {GPX_F16, GPX_F16, GPX_F16, GPX_F16},
      {GPX_F32, GPX_F16, GPX_F16, GPX_F32},
      {GPX_F32, GPX_F16, GPX_F32, GPX_F32},
      {GPX_F32, GPX_BF16, GPX_BF16, GPX_F32},
      {GPX_F32, GPX_BF16, GPX_F32, GPX_F32},
      {GPX_F32, GPX_I8, GPX_F32, GPX_F32},
      {GPX_F32, GPX_F32, GPX_F32, GPX_F32},
      {GPX_F32, GPX_COMPLEX_F32, GPX_COMPLEX_F32, GPX_COMPLEX_F32},
      {GPX_F64, GPX_F64, GPX_F64, GPX_F64},
      {GPX_F64, GPX_COMPLEX_F64, GPX_COMPLEX_F64, GPX_COMPLEX_F64},
      {GPX_I32, GPX_I8, GPX_I32, GPX_I32},
  };
  const gpx_type in = blas_type(g->a.type), out = blas_type(g->c.type);
  for (size_t i = 0; i < GPXI_COUNT(known) && g->a.type == g->b.type; i++) {
    *scalar = known[i].scalar;
    if (known[i].compute == compute && known[i].in == in && known[i].out == out) return cudaSuccess;
  }
  return rt_fail(cudaErrorNotSupported, "no GEMM has those types together");
}

static cudaError_t read_operand(given g, cublasOperation_t op, int rows, int columns,
                                gpx_blas_operand *operand) {
  RT_TRY(blas_matrix(g.data, blas_type(g.type), op, rows, columns, g.leading, operand));
  operand->batch = g.stride;
  return cudaSuccess;
}

static cudaError_t run_gemm(gemm g) {
  rt_stream *stream;
  RT_TRY(blas_stream(g.handle, &stream));
  RT_REQUIRE(g.count >= 0);
  gpx_blas_task task = {.rows = g.m,
                        .columns = g.n,
                        .depth = g.k,
                        .batches = g.count,
                        .operation = GPX_BLAS_PRODUCT,
                        .has_pointers = g.has_pointers};
  RT_TRY(read_operand(g.a, g.op_a, g.m, g.k, &task.x));
  RT_TRY(read_operand(g.b, g.op_b, g.k, g.n, &task.y));
  RT_TRY(read_operand(g.c, CUBLAS_OP_N, g.m, g.n, &task.out));
  bool allows_tf32;
  gpx_type scalar;
  RT_TRY(find_scalar_type(&g, read_compute_type(&g, &allows_tf32), &scalar));
  if (!g.m || !g.n || !g.count) return cudaSuccess;
  RT_TRY(blas_scalar(g.handle, g.alpha, scalar, &task.alpha));
  RT_TRY(blas_scalar(g.handle, g.beta, scalar, &task.beta));
  return blas_multiply(stream, &task,
                       allows_tf32 && task.x.type == GPX_F32 ? GPX_GEMM_ALLOW_TF32 : 0);
}

#define GEMM(type_a, type_b, type_c, stride_a, stride_b, stride_c, count, has_pointers, compute)   \
  run_gemm((gemm){__handle, __op_a, __op_b, __m, __n, __k, __alpha, __beta,                        \
                  (given){__a, type_a, __lda, stride_a}, (given){__b, type_b, __ldb, stride_b},    \
                  (given){__c, type_c, __ldc, stride_c}, count, has_pointers, compute})
#define GEMMS(X, T, type)                                                                          \
  BLAS_DEFINE(cublas##X##gemm, (__GPX_GEMM(T)), GEMM(type, type, type, 0, 0, 0, 1, false, type))   \
  BLAS_DEFINE(cublas##X##gemmBatched, (__GPX_GEMM_BATCHED(T)),                                     \
              GEMM(type, type, type, 0, 0, 0, __count, true, type))                                \
  BLAS_DEFINE(cublas##X##gemmStridedBatched, (__GPX_GEMM_STRIDED(T)),                              \
              GEMM(type, type, type, __stride_a, __stride_b, __stride_c, __count, false, type))
#define GEMM_EX(name, parameters, ...)                                                             \
  cublasStatus_t name(parameters, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {       \
    (void)algorithm;                                                                               \
    return blas_result(#name, GEMM(__type_a, __type_b, __type_c, __VA_ARGS__, compute));           \
  }

GEMMS(H, void, CUDA_R_16F)
GEMMS(S, float, CUDA_R_32F)
GEMMS(D, double, CUDA_R_64F)
GEMMS(C, cuComplex, CUDA_C_32F)
GEMMS(Z, cuDoubleComplex, CUDA_C_64F)
GEMM_EX(cublasGemmEx, __GPX_GEMM_EX(void), 0, 0, 0, 1, false)
GEMM_EX(cublasGemmBatchedEx, __GPX_GEMM_BATCHED_EX, 0, 0, 0, __count, true)
GEMM_EX(cublasGemmStridedBatchedEx, __GPX_GEMM_STRIDED_EX, __stride_a, __stride_b, __stride_c,
        __count, false)
BLAS_DEFINE(cublasSgemmEx, (__GPX_GEMM_EX(float)),
            GEMM(__type_a, __type_b, __type_c, 0, 0, 0, 1, false, CUDA_R_32F))
BLAS_DEFINE(cublasCgemmEx, (__GPX_GEMM_EX(cuComplex)),
            GEMM(__type_a, __type_b, __type_c, 0, 0, 0, 1, false, CUDA_C_32F))

static cudaError_t run_gemv(gpx_type type, bool has_pointers, __GPX_GEMV_STRIDED(void)) {
  rt_stream *stream;
  RT_TRY(blas_stream(__handle, &stream));
  RT_REQUIRE(__count >= 0);
  const int rows = __op == CUBLAS_OP_N ? __m : __n, depth = __op == CUBLAS_OP_N ? __n : __m;
  gpx_blas_task task = {.y = blas_vector(__x, type, depth, __incx),
                        .out = blas_vector(__y, type, rows, __incy),
                        .rows = rows,
                        .columns = 1,
                        .depth = depth,
                        .batches = __count,
                        .operation = GPX_BLAS_PRODUCT,
                        .has_pointers = has_pointers};
  RT_TRY(blas_matrix(__a, type, __op, rows, depth, __lda, &task.x));
  if (!__incy) return rt_fail(cudaErrorInvalidValue, "the increment of y is 0");
  if (has_pointers && (__incx < 0 || __incy < 0))
    return rt_fail(cudaErrorNotSupported, "with arrays of pointers, no increment may be negative");
  if (!rows || !depth || !__count) return cudaSuccess;
  task.x.batch = __stride_a;
  task.y.batch = __stride_x;
  task.out.batch = __stride_y;
  RT_TRY(blas_scalar(__handle, __alpha, type, &task.alpha));
  RT_TRY(blas_scalar(__handle, __beta, type, &task.beta));
  return blas_multiply(stream, &task, 0);
}

static cudaError_t run_ger(gpx_type type, bool conjugates, __GPX_GER(void)) {
  rt_stream *stream;
  RT_TRY(blas_stream(__handle, &stream));
  const gpx_blas_operand y = blas_vector(__y, type, __n, __incy);
  gpx_blas_task task = {.x = blas_vector(__x, type, __m, __incx),
                        .y = {y.data, 0, y.row, 0, y.type, conjugates},
                        .beta = {.real = 1},
                        .rows = __m,
                        .columns = __n,
                        .depth = 1,
                        .batches = 1,
                        .operation = GPX_BLAS_PRODUCT};
  RT_TRY(blas_matrix(__a, type, CUBLAS_OP_N, __m, __n, __lda, &task.out));
  if (!__incx || !__incy) return rt_fail(cudaErrorInvalidValue, "an increment is 0");
  if (!__m || !__n) return cudaSuccess;
  RT_TRY(blas_scalar(__handle, __alpha, type, &task.alpha));
  return blas_multiply(stream, &task, 0);
}

#define GEMV(type, has_pointers, stride_a, stride_x, stride_y, count)                              \
  run_gemv(type, has_pointers, __handle, __op, __m, __n, __alpha, __a, __lda, stride_a, __x,       \
           __incx, stride_x, __beta, (void *)__y, __incy, stride_y, count)
#define GEMVS(X, T, type)                                                                          \
  BLAS_DEFINE(cublas##X##gemv, (__GPX_GEMV(T)), GEMV(type, false, 0, 0, 0, 1))                     \
  BLAS_DEFINE(cublas##X##gemvBatched, (__GPX_GEMV_BATCHED(T)), GEMV(type, true, 0, 0, 0, __count)) \
  BLAS_DEFINE(cublas##X##gemvStridedBatched, (__GPX_GEMV_STRIDED(T)),                              \
              GEMV(type, false, __stride_a, __stride_x, __stride_y, __count))
#define GER(name, T, type, conjugates)                                                             \
  BLAS_DEFINE(name, (__GPX_GER(T)),                                                                \
              run_ger(type, conjugates, __handle, __m, __n, __alpha, __x, __incx, __y, __incy,     \
                      __a, __lda))

GEMVS(S, float, GPX_F32)
GEMVS(D, double, GPX_F64)
GEMVS(C, cuComplex, GPX_COMPLEX_F32)
GEMVS(Z, cuDoubleComplex, GPX_COMPLEX_F64)
GER(cublasSger, float, GPX_F32, false)
GER(cublasDger, double, GPX_F64, false)
GER(cublasCgeru, cuComplex, GPX_COMPLEX_F32, false)
GER(cublasCgerc, cuComplex, GPX_COMPLEX_F32, true)
GER(cublasZgeru, cuDoubleComplex, GPX_COMPLEX_F64, false)
GER(cublasZgerc, cuDoubleComplex, GPX_COMPLEX_F64, true)
