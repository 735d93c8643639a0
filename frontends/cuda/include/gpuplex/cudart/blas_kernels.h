/* What the BLAS routines and their kernels share. Every kernel takes one gpx_blas_task. */
#pragma once

/* The values of gpx_type, whose header kernels cannot include. */
enum {
  GPX_BLAS_F16 = 1,
  GPX_BLAS_BF16 = 2,
  GPX_BLAS_F32 = 3,
  GPX_BLAS_F64 = 4,
  GPX_BLAS_I8 = 5,
  GPX_BLAS_I32 = 7,
  GPX_BLAS_CF32 = 10,
  GPX_BLAS_CF64 = 11
};

typedef enum gpx_blas_operation {
  /* On each element. */
  GPX_BLAS_COPY,    /* out = x */
  GPX_BLAS_SWAP,    /* x and out change places */
  GPX_BLAS_SCALE,   /* out = alpha x */
  GPX_BLAS_ADD,     /* out += alpha x */
  GPX_BLAS_COMBINE, /* out = alpha x + beta y, where a term with a zero scalar is not read */
  GPX_BLAS_ROTATE,  /* x = alpha x + beta out, and out = alpha out - beta x */

  GPX_BLAS_PRODUCT, /* out = alpha x y + beta out, of matrices */

  /* These reduce vectors to the one element of `out`. */
  GPX_BLAS_DOT,
  GPX_BLAS_NORM,
  GPX_BLAS_SUM_OF_SIZES,
  GPX_BLAS_PLACE_OF_MOST,
  GPX_BLAS_PLACE_OF_LEAST
} gpx_blas_operation;

/* Matrices, or a vector as one column. The strides count elements, and may be negative. */
typedef struct gpx_blas_operand {
  void *data;
  long long row, column, batch;
  int type;
  int is_conjugated;
} gpx_blas_operand;

typedef struct gpx_blas_scalar {
  double real, imag;
  const void *on_device; /* where it is instead, if not NULL */
  long long type;
} gpx_blas_scalar;

/* What one block has reduced. */
typedef struct gpx_blas_partial {
  double first, second, third;
} gpx_blas_partial;

typedef struct gpx_blas_task {
  gpx_blas_operand x, y, out;
  gpx_blas_scalar alpha, beta;
  long long rows, columns, depth, batches;
  gpx_blas_partial *partials; /* for a reduction by several blocks */
  int operation;
  int has_pointers;  /* each operand of a product is an array of pointers */
  int is_last_stage; /* one block reduces `rows` partials */
  int unused;
} gpx_blas_task;

enum {
  GPX_BLAS_THREADS = 256, /* the most in a block */
  GPX_BLAS_CHUNK = 8192,  /* the elements that a block of a reduction takes */
  GPX_BLAS_COLUMNS = 4,   /* those that a thread of a product takes */
  GPX_BLAS_AT_ONCE = 4    /* the elements that any other thread loads before it uses one */
};

/* KERNEL(name, function that it calls) */
#define GPX_BLAS_KERNELS(KERNEL)                                                                   \
  KERNEL(map_f32, map<float>)                                                                      \
  KERNEL(map_f64, map<double>)                                                                     \
  KERNEL(map_cf32, map<complex<float>>)                                                            \
  KERNEL(map_cf64, map<complex<double>>)                                                           \
  KERNEL(product_f32, product<float>)                                                              \
  KERNEL(product_f64, product<double>)                                                             \
  KERNEL(product_cf32, product<complex<float>>)                                                    \
  KERNEL(product_cf64, product<complex<double>>)                                                   \
  KERNEL(product_i32, product<unsigned>)                                                           \
  KERNEL(reduce, reduce)

#define GPX_BLAS_NUMBER(name, function) gpx_blas_kernel_##name,
typedef enum gpx_blas_kernel {
  GPX_BLAS_KERNELS(GPX_BLAS_NUMBER) GPX_BLAS_KERNEL_COUNT
} gpx_blas_kernel;

/* The kernels that gpuplex-cc has linked into a program or a shared library. */
typedef struct gpx_blas_linked {
  unsigned long long version; /* GPX_BLAS_VERSION */
  struct gpx_blas_linked *next;
  const void *kernels[GPX_BLAS_KERNEL_COUNT];
} gpx_blas_linked;

/* Programs keep the kernels that they were linked with, so a change to anything above needs a new
 * number. The library passes over kernels of any other. */
enum { GPX_BLAS_VERSION = 2 };

#if defined __GPX_CC || !defined __cplusplus
#include <gpuplex/cudart/linkage.h>
__GPX_CUDART void gpuplex_blas_add_kernels(gpx_blas_linked *linked);
__GPX_CUDART void gpuplex_blas_remove_kernels(gpx_blas_linked *linked);
#endif
