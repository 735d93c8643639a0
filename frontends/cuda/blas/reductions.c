/* The routines that reduce vectors to a number: dot, nrm2, asum, amax and amin. */
#include "core/base/types.h"
#include "frontends/cuda/blas/blas.h"
#include "frontends/cuda/runtime/stream_order.h"

typedef struct reduction {
  gpx_blas_task task;
  void *on_host; /* where the result is copied to, if it is not for the device */
} reduction;

static gpx_status queue_stages(gpx_stream *stream, gpx_blas_task task, size_t blocks, void *host) {
  GPXI_TRY(blas_launch(stream, &task));
  if (blocks > 1) {
    task.rows = (long long)blocks;
    task.is_last_stage = true;
    GPXI_TRY(blas_launch(stream, &task));
  }
  return host ? gpx_copy(stream, host, task.out.data, gpx_type_size((gpx_type)task.out.type))
              : GPX_OK;
}

/* The scratch memory has the result for the host, and then a partial result for each block. */
static gpx_status queue(gpx_stream *stream, const void *payload) {
  const reduction *r = payload;
  gpx_blas_task task = r->task;
  size_t blocks = gpxi_ceil_div((uint64_t)task.rows, GPX_BLAS_CHUNK);
  gpx_blas_partial *scratch = NULL;
  if (blocks > 1 || r->on_host) {
    GPXI_TRY(gpx_alloc(stream, (1 + blocks) * sizeof *scratch, &scratch));
    task.partials = scratch + 1;
  }
  if (r->on_host) task.out.data = scratch;
  gpx_status status = queue_stages(stream, task, blocks, r->on_host);
  gpx_status freed = gpx_free(stream, scratch);
  return status != GPX_OK ? status : freed;
}

/* `task` has its operation and operands. Nothing reduces to 0. */
static cudaError_t reduce(cublasHandle_t handle, gpx_blas_task task, int n) {
  rt_stream *stream;
  RT_TRY(blas_stream(handle, &stream));
  const bool is_dot = task.operation == GPX_BLAS_DOT;
  task.rows = n > 0 && (is_dot || task.x.row > 0) ? n : 0;
  RT_REQUIRE(task.out.data);
  RT_REQUIRE(!task.rows || (task.x.data && (task.y.data || !is_dot)));
  const bool waits = handle->pointer_mode == CUBLAS_POINTER_MODE_HOST;
  if (waits) RT_TRY(rt_capture_allow_wait(stream));
  const reduction r = {task, waits ? task.out.data : NULL};
  const rt_work work = {cudaGraphNodeTypeKernel,
                        queue,
                        &r,
                        sizeof r,
                        stream->device,
                        .can_be_recorded = task.rows <= GPX_BLAS_CHUNK};
  RT_TRY(rt_submit(stream, &work));
  return waits ? rt_stream_sync(stream) : cudaSuccess;
}

static cudaError_t of_one(gpx_blas_operation operation, gpx_type type, gpx_type result_type,
                          __GPX_REDUCE(void, void)) {
  const gpx_blas_task task = {.x = blas_vector(__x, type, __n, __incx),
                              .out = blas_vector(__result, result_type, 1, 1),
                              .operation = (int)operation};
  return reduce(__handle, task, __n);
}

static cudaError_t dot(bool conjugates, gpx_type type, gpx_type result_type,
                       __GPX_TWO_VECTORS(const void, const void), void *result) {
  gpx_blas_task task = {.x = blas_vector(__x, type, __n, __incx),
                        .y = blas_vector(__y, type, __n, __incy),
                        .out = blas_vector(result, result_type, 1, 1),
                        .operation = GPX_BLAS_DOT};
  task.x.is_conjugated = conjugates;
  return reduce(__handle, task, __n);
}

#define OF_ONE(name, operation, T, type, Result, result_type)                                      \
  BLAS_DEFINE(name, (__GPX_REDUCE(T, Result)),                                                     \
              of_one(operation, type, result_type, __handle, __n, __x, __incx, __result))
#define DOT(name, conjugates, T, type)                                                             \
  BLAS_DEFINE(name, (__GPX_TWO_VECTORS(const T, const T), __typeof__(T) *result),                  \
              dot(conjugates, type, type, __handle, __n, __x, __incx, __y, __incy, result))
#define ROUTINES(x, Rx, T, type, Real, real_type)                                                  \
  OF_ONE(cublas##Rx##nrm2, GPX_BLAS_NORM, T, type, Real, real_type)                                \
  OF_ONE(cublas##Rx##asum, GPX_BLAS_SUM_OF_SIZES, T, type, Real, real_type)                        \
  OF_ONE(cublasI##x##amax, GPX_BLAS_PLACE_OF_MOST, T, type, int, GPX_I32)                          \
  OF_ONE(cublasI##x##amin, GPX_BLAS_PLACE_OF_LEAST, T, type, int, GPX_I32)

ROUTINES(s, S, float, GPX_F32, float, GPX_F32)
ROUTINES(d, D, double, GPX_F64, double, GPX_F64)
ROUTINES(c, Sc, cuComplex, GPX_COMPLEX_F32, float, GPX_F32)
ROUTINES(z, Dz, cuDoubleComplex, GPX_COMPLEX_F64, double, GPX_F64)
DOT(cublasSdot, false, float, GPX_F32)
DOT(cublasDdot, false, double, GPX_F64)
DOT(cublasCdotu, false, cuComplex, GPX_COMPLEX_F32)
DOT(cublasCdotc, true, cuComplex, GPX_COMPLEX_F32)
DOT(cublasZdotu, false, cuDoubleComplex, GPX_COMPLEX_F64)
DOT(cublasZdotc, true, cuDoubleComplex, GPX_COMPLEX_F64)

/* The narrow types are said to be computed with as floats. */
static cudaError_t check_types(gpx_type type, gpx_type result, cudaDataType compute, bool agree) {
  const gpx_type wide = result == GPX_F16 || result == GPX_BF16 ? GPX_F32 : result;
  if (agree && type && type != GPX_I8 && type != GPX_I32 &&
      gpxi_type_real_part(blas_type(compute)) == gpxi_type_real_part(wide))
    return cudaSuccess;
  return rt_fail(cudaErrorNotSupported, "the routine does not take those types together");
}

static cudaError_t dot_of_any(bool conjugates, __GPX_DOT_EX) {
  const gpx_type type = blas_type(__type_x);
  RT_TRY(check_types(type, type, __compute, __type_y == __type_x && __type_result == __type_x));
  return dot(conjugates, type, type, __handle, __n, __x, __incx, __y, __incy, __result);
}

static cudaError_t norm_of_any(__GPX_NRM2_EX) {
  const gpx_type type = blas_type(__type_x), result = blas_type(__type_result);
  RT_TRY(check_types(type, result, __compute, result == gpxi_type_real_part(type)));
  return of_one(GPX_BLAS_NORM, type, result, __handle, __n, __x, __incx, __result);
}

#define DOT_EX(name, conjugates)                                                                   \
  BLAS_DEFINE(name, (__GPX_DOT_EX),                                                                \
              dot_of_any(conjugates, __handle, __n, __x, __type_x, __incx, __y, __type_y, __incy,  \
                         __result, __type_result, __compute))
DOT_EX(cublasDotEx, false)
DOT_EX(cublasDotcEx, true)
BLAS_DEFINE(cublasNrm2Ex, (__GPX_NRM2_EX),
            norm_of_any(__handle, __n, __x, __type_x, __incx, __result, __type_result, __compute))
