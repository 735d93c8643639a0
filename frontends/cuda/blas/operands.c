/* Reading the arguments of the routines. */
#include <math.h>
#include <string.h>

#include "frontends/cuda/blas/blas.h"

#define SAME(a, b) _Static_assert((int)(a) == (int)(b), #a " has another value")
SAME(GPX_BLAS_F16, GPX_F16);
SAME(GPX_BLAS_BF16, GPX_BF16);
SAME(GPX_BLAS_F32, GPX_F32);
SAME(GPX_BLAS_F64, GPX_F64);
SAME(GPX_BLAS_I8, GPX_I8);
SAME(GPX_BLAS_I32, GPX_I32);
SAME(GPX_BLAS_CF32, GPX_COMPLEX_F32);
SAME(GPX_BLAS_CF64, GPX_COMPLEX_F64);

gpx_type blas_type(cudaDataType type) {
  switch (type) {
  case CUDA_R_16F: return GPX_F16;
  case CUDA_R_16BF: return GPX_BF16;
  case CUDA_R_32F: return GPX_F32;
  case CUDA_R_64F: return GPX_F64;
  case CUDA_R_8I: return GPX_I8;
  case CUDA_R_32I: return GPX_I32;
  case CUDA_C_32F: return GPX_COMPLEX_F32;
  case CUDA_C_64F: return GPX_COMPLEX_F64;
  default: return GPX_TYPE_NONE;
  }
}

static double half_value(uint16_t bits) {
  int exponent = bits >> 10 & 31, fraction = bits & 1023;
  double size = exponent == 31 ? (fraction ? NAN : INFINITY)
                : exponent     ? ldexp(1024 + fraction, exponent - 25)
                               : ldexp(fraction, -24);
  return bits >> 15 ? -size : size;
}

gpx_blas_scalar blas_scalar_at(const void *value, gpx_type type) {
  union {
    double doubles[2];
    float floats[2];
    int32_t integer;
    uint16_t half;
  } v = {0};
  memcpy(&v, value, gpx_type_size(type));
  if (type == GPX_F16) return (gpx_blas_scalar){.real = half_value(v.half)};
  if (type == GPX_I32) return (gpx_blas_scalar){.real = v.integer};
  if (type == GPX_F32 || type == GPX_COMPLEX_F32)
    return (gpx_blas_scalar){.real = v.floats[0], .imag = v.floats[1]};
  return (gpx_blas_scalar){.real = v.doubles[0], .imag = v.doubles[1]};
}

cudaError_t blas_scalar(cublasHandle_t handle, const void *value, gpx_type type,
                        gpx_blas_scalar *scalar) {
  if (!value) return rt_fail(cudaErrorInvalidValue, "the address of a scalar is NULL");
  *scalar = handle->pointer_mode == CUBLAS_POINTER_MODE_HOST
                ? blas_scalar_at(value, type)
                : (gpx_blas_scalar){.on_device = value, .type = type};
  return cudaSuccess;
}

gpx_blas_operand blas_vector(const void *data, gpx_type type, int count, int increment) {
  char *first = (char *)data;
  if (first && increment < 0 && count > 0)
    first -= (ptrdiff_t)(count - 1) * increment * (ptrdiff_t)gpx_type_size(type);
  return (gpx_blas_operand){first, increment, .type = (int)type};
}

cudaError_t blas_matrix(const void *data, gpx_type type, cublasOperation_t op, int rows,
                        int columns, int leading, gpx_blas_operand *matrix) {
  RT_REQUIRE(op <= CUBLAS_OP_C && rows >= 0 && columns >= 0);
  const int least = GPXI_MAX(1, op == CUBLAS_OP_N ? rows : columns);
  if (leading < least)
    return rt_fail(cudaErrorInvalidValue, "a leading dimension is %d, and must be at least %d",
                   leading, least);
  *matrix = (gpx_blas_operand){.data = (void *)data,
                               .row = op == CUBLAS_OP_N ? 1 : leading,
                               .column = op == CUBLAS_OP_N ? leading : 1,
                               .type = (int)type,
                               .is_conjugated = op == CUBLAS_OP_C};
  return cudaSuccess;
}
