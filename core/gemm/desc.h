/* Descriptors. Inside core/gemm every descriptor is normalised: checked, column-major, and with
 * each default filled in. Two normalised descriptors mean the same if their bytes are equal. */
#ifndef GPX_CORE_GEMM_DESC_H
#define GPX_CORE_GEMM_DESC_H

#include "core/base/buffer.h"
#include "core/base/types.h"
#include "core/gemm/kernels/params.h"
#include "gpuplex/backend/blas.h"

/* A row-major GEMM becomes the column-major one with A and B exchanged, which `swapped` says. */
gpx_status gpxi_gemm_normalize(const gpx_gemm_desc *given, gpx_gemm_desc *desc, bool *swapped);

/* How a column-major matrix lies in memory. */
typedef struct gpxi_matrix {
  int64_t rows, columns, ld, stride;
} gpxi_matrix;

gpxi_matrix gpxi_matrix_a(const gpx_gemm_desc *desc);
gpxi_matrix gpxi_matrix_b(const gpx_gemm_desc *desc);
gpxi_matrix gpxi_matrix_c(const gpx_gemm_desc *desc);
gpxi_matrix gpxi_matrix_d(const gpx_gemm_desc *desc);
gpxi_matrix gpxi_matrix_bias(const gpx_gemm_desc *desc);

/* The elements from the first of `count` such matrices to the last; INT64_MAX on overflow. */
int64_t gpxi_matrix_span(gpxi_matrix matrix, int64_t count);

static inline bool gpxi_op_transposes(uint32_t op) { return op & GPX_OP_TRANSPOSE; }
static inline bool gpxi_op_conjugates(uint32_t op) { return op & GPX_OP_CONJUGATE; }

/* The type in which products of `type` are summed. */
static inline gpx_type gpxi_sum_type(uint32_t type) {
  return type == GPX_I8 ? GPX_I32 : gpxi_type_is_half(type) ? GPX_F32 : (gpx_type)type;
}

/* Whether a sum of i8 products may overflow i32 although the output could hold it. Such sums are
 * taken in f64, which is exact. */
static inline bool gpxi_gemm_needs_wide_sum(const gpx_gemm_desc *desc) {
  return desc->type == GPX_I8 && desc->c_type != GPX_I32 && desc->k > INT32_MAX / (128 * 128);
}

static inline bool gpxi_gemm_has_epilogue(const gpx_gemm_desc *desc) {
  return desc->bias != GPX_BIAS_NONE || desc->activation != GPX_ACTIVATION_NONE;
}

static inline bool gpxi_gemm_is_empty(const gpx_gemm_desc *desc) {
  return desc->m == 0 || desc->n == 0 || desc->batch_count == 0;
}

static inline bool gpxi_gemm_has_product(const gpx_gemm_desc *desc) {
  return !gpxi_gemm_is_empty(desc) && desc->k != 0;
}

/* The descriptor as the kernels take it. */
gemm_shape gpxi_gemm_shape(const gpx_gemm_desc *desc);

/* As in a list of shapes: "f32 T N 768 4 3072". */
enum { GPXI_GEMM_NAME_SIZE = 96 };
void gpxi_gemm_name(const gpx_gemm_desc *desc, char name[GPXI_GEMM_NAME_SIZE]);

/* The form of a descriptor in the keys of stored files. */
void gpxi_gemm_write_desc(gpxi_buffer *out, const gpx_gemm_desc *desc);

#endif
