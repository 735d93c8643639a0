#include "backends/gpu/blas.h"

blas_scalar blas_scalar_of(gpx_scalar value, uint32_t c_type) {
  if (c_type == GPX_I32) return (blas_scalar){.i32 = (int32_t)value.real};
  if (c_type == GPX_F64 || c_type == GPX_COMPLEX_F64)
    return (blas_scalar){.f64 = {value.real, value.imag}};
  return (blas_scalar){.f32 = {(float)value.real, (float)value.imag}};
}

bool blas_takes(const gpx_gemm_desc *desc) {
  if (desc->op_a == GPX_OP_CONJUGATE || desc->op_b == GPX_OP_CONJUGATE) return false;
  if (desc->type == GPX_I8) return desc->c_type == GPX_I32;
  return desc->type != GPX_F32 || desc->c_type == GPX_F32;
}

bool blas_fits_32_bits(const gpx_gemm_desc *g) {
  return (g->m | g->n | g->k | g->lda | g->ldb | g->ldd | g->batch_count) <= INT32_MAX;
}
