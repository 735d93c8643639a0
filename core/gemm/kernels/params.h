/* The one argument of every GEMM kernel. Both the library and the kernels include this file. Saved
 * executables hold kernels that were compiled against these structs, so fields are only appended.
 */
#ifndef GPX_CORE_GEMM_KERNELS_PARAMS_H
#define GPX_CORE_GEMM_KERNELS_PARAMS_H

/* In elements. The columns of both A and B run along k, so B is described as n by k. */
typedef struct gemm_strides {
  long long row, column, batch;
} gemm_strides;

enum { GEMM_NO_ACTIVATION, GEMM_RELU, GEMM_GELU };

/* Bits of gemm_shape.flags. */
enum {
  GEMM_POINTERS_A = 1 << 0, /* the operand is an array of pointers */
  GEMM_POINTERS_B = 1 << 1,
  GEMM_POINTERS_C = 1 << 2,
  GEMM_POINTERS_D = 1 << 3,
  GEMM_CONJUGATE_A = 1 << 4,
  GEMM_CONJUGATE_B = 1 << 5,
  GEMM_BIAS = 1 << 6
};

/* The start of a workspace is counters, which are zero between kernels. */
enum { GEMM_COUNTER_BYTES = 16384 };

/* How many blocks' partial sums one block adds up. */
enum { GEMM_FAN_IN = 16 };

typedef struct gemm_shape {
  long long m, n, k, batch;
  gemm_strides a, b, c, d, bias;
  int activation, flags;
} gemm_shape;

typedef struct gemm_params {
  const void *a, *b, *c, *bias;
  void *d, *workspace;
  double alpha[2], beta[2];
  gemm_shape shape;
  long long first_column; /* for the kernels that work on a panel of C and D */
} gemm_params;

/* Copies column-major matrices into larger ones, filling the rest with zeros. */
typedef struct gemm_copy {
  const void *from;
  void *to;
  long long rows, columns, to_rows, to_columns, batch;
  long long from_offset, from_ld, from_stride, to_offset, to_ld, to_stride;
  int from_pointers, to_pointers, conjugate, unused;
} gemm_copy;

typedef struct gemm_copies {
  gemm_copy of[2]; /* by blockIdx.y */
} gemm_copies;

#endif
