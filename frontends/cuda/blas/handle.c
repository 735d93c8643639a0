/* Handles, statuses, and the routines that only copy. */
#include <hipblas/hipblas.h>
#include <stdlib.h>

#include "frontends/cuda/blas/blas.h"
#include "frontends/cuda/runtime/copies.h"
#include "frontends/cuda/runtime/stream_order.h"

static rt_handles handles = RT_HANDLES(struct cublasContext);

static cublasStatus_t status_of(cudaError_t error) {
  switch (error) {
  case cudaErrorInitializationError:
  case cudaErrorNoDevice: return CUBLAS_STATUS_NOT_INITIALIZED;
  case cudaErrorMemoryAllocation: return CUBLAS_STATUS_ALLOC_FAILED;
  case cudaErrorInvalidValue:
  case cudaErrorInvalidPitchValue: return CUBLAS_STATUS_INVALID_VALUE;
  case cudaErrorNotSupported: return CUBLAS_STATUS_NOT_SUPPORTED;
  default: return CUBLAS_STATUS_EXECUTION_FAILED;
  }
}

/* cuBLAS, too, prints why it refuses an argument. */
cublasStatus_t blas_result(const char *function, cudaError_t error) {
  if (!error) return CUBLAS_STATUS_SUCCESS;
  cublasStatus_t status = status_of(error);
  char *text =
      gpxi_format("%s gave %s: %s", function, cublasGetStatusName(status), gpx_last_error());
  bool is_news = status == CUBLAS_STATUS_INVALID_VALUE || status == CUBLAS_STATUS_NOT_SUPPORTED ||
                 error == cudaErrorDevicesUnavailable || error == cudaErrorInvalidKernelImage;
  gpx_log(is_news ? GPX_LOG_WARNING : GPX_LOG_INFO, text);
  free(text);
  return status;
}

static const struct status_words {
  cublasStatus_t status;
  const char *name, *hip_name, *description;
} * words_for(cublasStatus_t status) {
#define WORDS(name, number, description)                                                           \
  {number, "CUBLAS_STATUS_" #name, "HIPBLAS_STATUS_" #name, description},
  static const struct status_words all[] = {__GPX_BLAS_STATUSES(WORDS)};
  static const struct status_words unknown = {0, "<unknown>", "<unknown>", "<unknown>"};
  for (size_t i = 0; i < GPXI_COUNT(all); i++)
    if (all[i].status == status) return &all[i];
  return &unknown;
}

const char *cublasGetStatusName(cublasStatus_t status) { return words_for(status)->name; }
const char *cublasGetStatusString(cublasStatus_t status) { return words_for(status)->description; }
const char *hipblasStatusToString(hipblasStatus_t status) { return words_for(status)->hip_name; }

static cudaError_t create(cublasHandle_t *handle) {
  RT_REQUIRE(handle);
  rt_device *device;
  if (rt_current_device(&device)) return cudaErrorInitializationError;
  *handle = rt_handle_create(&handles);
  if (!*handle) return rt_no_memory();
  rt_handle_publish(&handles, *handle);
  return cudaSuccess;
}

static cudaError_t check_live(cublasHandle_t handle) {
  if (rt_handle_is_live(&handles, handle)) return cudaSuccess;
  return rt_fail(cudaErrorInitializationError, "%p is not a live handle", (void *)handle);
}

cudaError_t blas_stream(cublasHandle_t handle, rt_stream **stream) {
  RT_TRY(check_live(handle));
  return rt_stream_of(handle->stream, stream);
}

/* As in cuBLAS, this waits for the device, but it leaves captures alone. */
static cudaError_t destroy(cublasHandle_t handle) {
  RT_TRY(check_live(handle));
  rt_handle_destroy(&handles, handle);
  rt_device *device = rt_device_if_open(rt_current_number());
  return device && !device->fault ? rt_streams_sync(device) : cudaSuccess;
}

BLAS_DEFINE(cublasCreate, (cublasHandle_t * handle), create(handle))
BLAS_DEFINE(cublasDestroy, (cublasHandle_t handle), destroy(handle))

static cudaError_t check_setting(cublasHandle_t handle, bool is_valid) {
  RT_TRY(check_live(handle));
  return is_valid ? cudaSuccess
                  : rt_fail(cudaErrorInvalidValue, "the second argument is not valid");
}

/* Defines cublasSetNAME() and cublasGetNAME(). `is_valid` is a condition on `value`. */
#define SETTING(name, type, member, is_valid)                                                      \
  cublasStatus_t cublasSet##name(cublasHandle_t handle, type value) {                              \
    cudaError_t error = check_setting(handle, is_valid);                                           \
    if (!error) handle->member = value;                                                            \
    return blas_result(__func__, error);                                                           \
  }                                                                                                \
  cublasStatus_t cublasGet##name(cublasHandle_t handle, __typeof__(type) *value) {                 \
    cudaError_t error = check_setting(handle, value);                                              \
    if (!error) *value = handle->member;                                                           \
    return blas_result(__func__, error);                                                           \
  }

SETTING(Stream, cudaStream_t, stream, true)
SETTING(PointerMode, cublasPointerMode_t, pointer_mode, value <= CUBLAS_POINTER_MODE_DEVICE)
SETTING(AtomicsMode, cublasAtomicsMode_t, atomics_mode, value <= CUBLAS_ATOMICS_ALLOWED)
SETTING(MathMode, cublasMath_t, math_mode,
        (value & ~(unsigned)CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION) <=
            CUBLAS_TF32_TENSOR_OP_MATH)

static cudaError_t get_version(int *version) {
  RT_REQUIRE(version);
  *version = CUBLAS_VERSION;
  return cudaSuccess;
}

cublasStatus_t cublasGetVersion(cublasHandle_t handle, int *version) {
  (void)handle;
  return blas_result(__func__, get_version(version));
}

/* The core has workspaces of its own. */
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t bytes) {
  (void)bytes;
  return blas_result(__func__, check_setting(handle, (uintptr_t)workspace % 256 == 0));
}

static cudaError_t copy_matrix(int rows, int columns, int size, const void *from, int from_leading,
                               void *to, int to_leading, cudaStream_t stream, rt_waiting waiting) {
  RT_REQUIRE(rows >= 0 && columns >= 0 && size > 0 && from_leading > 0 && to_leading > 0);
  const size_t bytes = (size_t)size;
  return rt_copy_2d(to, (size_t)to_leading * bytes, from, (size_t)from_leading * bytes,
                    (size_t)rows * bytes, (size_t)columns, stream, waiting);
}

#define COPIES(direction)                                                                          \
  BLAS_DEFINE(cublas##direction##Vector, (__GPX_VECTOR_COPY),                                      \
              copy_matrix(1, __n, __size, __x, __incx, __y, __incy, NULL, RT_SYNCHRONOUS))         \
  BLAS_DEFINE(cublas##direction##VectorAsync, (__GPX_VECTOR_COPY, cudaStream_t stream),            \
              copy_matrix(1, __n, __size, __x, __incx, __y, __incy, stream, RT_ASYNCHRONOUS))      \
  BLAS_DEFINE(cublas##direction##Matrix, (__GPX_MATRIX_COPY),                                      \
              copy_matrix(__m, __n, __size, __a, __lda, __b, __ldb, NULL, RT_SYNCHRONOUS))         \
  BLAS_DEFINE(cublas##direction##MatrixAsync, (__GPX_MATRIX_COPY, cudaStream_t stream),            \
              copy_matrix(__m, __n, __size, __a, __lda, __b, __ldb, stream, RT_ASYNCHRONOUS))
COPIES(Set)
COPIES(Get)
