/* A problem is a descriptor that has been checked and put in its one canonical form: column-major,
 * with every default filled in. Two descriptors mean the same if their problems' bytes are equal.
 */
#ifndef GPX_CORE_GEMM_PROBLEM_H
#define GPX_CORE_GEMM_PROBLEM_H

#include "core/base/buffer.h"
#include "core/base/types.h"
#include "core/gemm/kernels/params.h"
#include "gpuplex/backend/blas.h"

typedef struct gpxi_problem {
  gpx_gemm_desc desc;
  uint64_t swapped; /* 1: it was row-major, so the caller's A is B here and the other way round */
} gpxi_problem;

gpx_status gpxi_problem_from(const gpx_gemm_desc *desc, gpxi_problem *problem);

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

static inline bool gpxi_gemm_has_epilogue(const gpx_gemm_desc *desc) {
  return desc->bias != GPX_BIAS_NONE || desc->activation != GPX_ACTIVATION_NONE;
}

static inline bool gpxi_gemm_is_empty(const gpx_gemm_desc *desc) {
  return desc->m == 0 || desc->n == 0 || desc->batch_count == 0;
}

gemm_shape gpxi_gemm_shape(const gpx_gemm_desc *desc);

/* As in a list of shapes: "f32 T N 768 4 3072". */
enum { GPXI_PROBLEM_NAME_SIZE = 96 };
void gpxi_gemm_name(const gpx_gemm_desc *desc, char name[GPXI_PROBLEM_NAME_SIZE]);

/* The stored form of a problem's descriptor. */
void gpxi_gemm_write_desc(gpxi_buffer *out, const gpx_gemm_desc *desc);

#endif
