/* The routines that work on each element: axpy, scal, copy, swap, rot and geam. */
#include "frontends/cuda/blas/blas.h"

static gpx_status queue(gpx_stream *stream, const void *task) { return blas_launch(stream, task); }

static cudaError_t submit(rt_stream *stream, const gpx_blas_task *task) {
  const rt_work work = {cudaGraphNodeTypeKernel, queue, task, sizeof *task, stream->device,
                        .can_be_recorded = true};
  return rt_submit(stream, &work);
}

/* The scalars that the operation has, and their type. */
typedef struct scalars {
  const void *alpha, *beta;
  gpx_type type;
} scalars;

static cudaError_t on_vectors(cublasHandle_t handle, gpx_blas_operation operation, gpx_type type,
                              int n, scalars s, const void *x, int incx, void *y, int incy) {
  rt_stream *stream;
  RT_TRY(blas_stream(handle, &stream));
  if (n <= 0 || (operation == GPX_BLAS_SCALE && incx <= 0)) return cudaSuccess;
  RT_REQUIRE(x && y);
  gpx_blas_task task = {.x = blas_vector(x, type, n, incx),
                        .out = blas_vector(y, type, n, incy),
                        .rows = n,
                        .columns = 1,
                        .operation = (int)operation};
  if (operation != GPX_BLAS_COPY && operation != GPX_BLAS_SCALE) task.y = task.out;
  if (s.type) RT_TRY(blas_scalar(handle, s.alpha, s.type, &task.alpha));
  if (operation == GPX_BLAS_ROTATE) RT_TRY(blas_scalar(handle, s.beta, s.type, &task.beta));
  return submit(stream, &task);
}

/* The narrow types are computed with as floats. */
static cudaError_t on_any_vectors(cublasHandle_t handle, gpx_blas_operation operation, int n,
                                  const void *alpha, const cudaDataType types[4], const void *x,
                                  int incx, void *y, int incy) {
  const gpx_type scalar = blas_type(types[0]), type = blas_type(types[1]);
  const gpx_type wide = type == GPX_F16 || type == GPX_BF16 ? GPX_F32 : type;
  if (!type || type == GPX_I8 || type == GPX_I32 || types[2] != types[1] || scalar != wide ||
      blas_type(types[3]) != wide)
    return rt_fail(cudaErrorNotSupported, "the routine does not take those types together");
  return on_vectors(handle, operation, type, n, (scalars){alpha, NULL, scalar}, x, incx, y, incy);
}

static bool is_known_zero(gpx_blas_scalar s) { return !s.on_device && s.real == 0 && s.imag == 0; }

/* An input may be the output only if it is laid out in the same way. */
static cudaError_t check_input(const gpx_blas_operand *in, gpx_blas_scalar scalar,
                               const gpx_blas_operand *out) {
  if (is_known_zero(scalar)) return cudaSuccess;
  RT_REQUIRE(in->data || scalar.on_device);
  RT_REQUIRE(in->data != out->data || (in->row == out->row && in->column == out->column));
  return cudaSuccess;
}

static cudaError_t add_matrices(gpx_type type, __GPX_GEAM(void)) {
  rt_stream *stream;
  RT_TRY(blas_stream(__handle, &stream));
  gpx_blas_task task = {.rows = __m, .columns = __n, .operation = GPX_BLAS_COMBINE};
  RT_TRY(blas_matrix(__a, type, __op_a, __m, __n, __lda, &task.x));
  RT_TRY(blas_matrix(__b, type, __op_b, __m, __n, __ldb, &task.y));
  RT_TRY(blas_matrix(__c, type, CUBLAS_OP_N, __m, __n, __ldc, &task.out));
  if (!__m || !__n) return cudaSuccess;
  RT_REQUIRE(task.out.data);
  RT_TRY(blas_scalar(__handle, __alpha, type, &task.alpha));
  RT_TRY(blas_scalar(__handle, __beta, type, &task.beta));
  RT_TRY(check_input(&task.x, task.alpha, &task.out));
  RT_TRY(check_input(&task.y, task.beta, &task.out));
  return submit(stream, &task);
}

#define SCAL(name, Scalar, scalar_type, T, type)                                                   \
  BLAS_DEFINE(name, (__GPX_SCAL(Scalar, T)),                                                       \
              on_vectors(__handle, GPX_BLAS_SCALE, type, __n,                                      \
                         (scalars){__alpha, NULL, scalar_type}, __x, __incx, __x, __incx))
#define ON_TWO(operation, type, ...)                                                               \
  on_vectors(__handle, operation, type, __n, (scalars){__VA_ARGS__}, __x, __incx, __y, __incy)
#define ROUTINES(X, T, type)                                                                       \
  SCAL(cublas##X##scal, T, type, T, type)                                                          \
  BLAS_DEFINE(cublas##X##axpy, (__GPX_AXPY(T)), ON_TWO(GPX_BLAS_ADD, type, __alpha, NULL, type))   \
  BLAS_DEFINE(cublas##X##copy, (__GPX_TWO_VECTORS(const T, T)), ON_TWO(GPX_BLAS_COPY, type, 0))    \
  BLAS_DEFINE(cublas##X##swap, (__GPX_TWO_VECTORS(T, T)), ON_TWO(GPX_BLAS_SWAP, type, 0))          \
  BLAS_DEFINE(cublas##X##geam, (__GPX_GEAM(T)),                                                    \
              add_matrices(type, __handle, __op_a, __op_b, __m, __n, __alpha, __a, __lda, __beta,  \
                           __b, __ldb, __c, __ldc))

ROUTINES(S, float, GPX_F32)
ROUTINES(D, double, GPX_F64)
ROUTINES(C, cuComplex, GPX_COMPLEX_F32)
ROUTINES(Z, cuDoubleComplex, GPX_COMPLEX_F64)
SCAL(cublasCsscal, float, GPX_F32, cuComplex, GPX_COMPLEX_F32)
SCAL(cublasZdscal, double, GPX_F64, cuDoubleComplex, GPX_COMPLEX_F64)
BLAS_DEFINE(cublasSrot, (__GPX_TWO_VECTORS(float, float), const float *c, const float *s),
            ON_TWO(GPX_BLAS_ROTATE, GPX_F32, c, s, GPX_F32))
BLAS_DEFINE(cublasDrot, (__GPX_TWO_VECTORS(double, double), const double *c, const double *s),
            ON_TWO(GPX_BLAS_ROTATE, GPX_F64, c, s, GPX_F64))
BLAS_DEFINE(cublasAxpyEx, (__GPX_AXPY_EX),
            on_any_vectors(__handle, GPX_BLAS_ADD, __n, __alpha,
                           (cudaDataType[]){__type_alpha, __type_x, __type_y, __compute}, __x,
                           __incx, __y, __incy))
BLAS_DEFINE(cublasScalEx, (__GPX_SCAL_EX),
            on_any_vectors(__handle, GPX_BLAS_SCALE, __n, __alpha,
                           (cudaDataType[]){__type_alpha, __type_x, __type_x, __compute}, __x,
                           __incx, __x, __incx))
