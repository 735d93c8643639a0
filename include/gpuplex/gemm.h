/* Matrix products:  D = activation(alpha * op(A) * op(B) + beta * C + bias)
 *
 *   gpx_gemm_desc gemm = {.struct_size = sizeof gemm, .type = GPX_F32, .m = m, .n = n, .k = k};
 *   gpx_gemm(stream, &gemm, a, b, c);
 *
 * op(A) is m by k, op(B) is k by n, and C and D are m by n. */
#ifndef GPUPLEX_GEMM_H
#define GPUPLEX_GEMM_H

#include "stream.h"
#include "types.h"

typedef enum gpx_order { GPX_COLUMN_MAJOR = 0, GPX_ROW_MAJOR = 1 } gpx_order;

/* Conjugating a real matrix changes nothing. */
typedef enum gpx_op {
  GPX_OP_NONE = 0,
  GPX_OP_TRANSPOSE = 1,
  GPX_OP_CONJUGATE = 2,
  GPX_OP_CONJUGATE_TRANSPOSE = 3
} gpx_op;

typedef enum gpx_bias {
  GPX_BIAS_NONE = 0,
  GPX_BIAS_PER_ROW = 1,   /* m values: bias[i] is added to all of row i */
  GPX_BIAS_PER_COLUMN = 2 /* n values: bias[j] is added to all of column j */
} gpx_bias;

typedef enum gpx_activation {
  GPX_ACTIVATION_NONE = 0,
  GPX_ACTIVATION_RELU = 1, /* keeps a NaN; not for complex types */
  GPX_ACTIVATION_GELU = 2  /* the tanh form; not for complex types or i8 */
} gpx_activation;

typedef enum gpx_batching {
  GPX_BATCH_NONE = 0,
  GPX_BATCH_STRIDED = 1, /* each operand's matrices are a stride apart */
  GPX_BATCH_POINTERS = 2 /* a, b, c and d are arrays of pointers, in memory that kernels reach */
} gpx_batching;

/* Bits of gpx_gemm_desc.flags. */
enum {
  GPX_GEMM_ALLOW_TF32 = 1 << 0,        /* f32 operands may be rounded to 11 significant bits */
  GPX_GEMM_ALLOW_REDUCED_SUM = 1 << 1, /* partial sums may be rounded to c_type */
  GPX_GEMM_ALIGNED_POINTERS = 1 << 2   /* a promise: pointer arrays hold multiples of 16 */
};

/* Sizes, leading dimensions and strides count elements. */
typedef struct gpx_gemm_desc {
  size_t struct_size;
  uint32_t type;       /* a gpx_type, of A and B: f16, bf16, f32, f64, cf32, cf64 or i8 */
  uint32_t c_type;     /* of C, D and the bias; by default `type`, or i32 for i8. Also f32 for f16,
                        * bf16 and i8, and f16 or bf16 for f32 */
  uint32_t order;      /* a gpx_order, of all the matrices */
  uint32_t op_a, op_b; /* gpx_ops */
  uint32_t bias;       /* a gpx_bias */
  uint32_t activation; /* a gpx_activation */
  uint32_t batching;   /* a gpx_batching */
  uint64_t flags;
  int64_t m, n, k;
  int64_t lda, ldb, ldc; /* by default, tightly packed */
  int64_t ldd;           /* by default, ldc */
  int64_t batch_count;   /* only with `batching`; there, 0 is an empty batch */
  /* Only with GPX_BATCH_STRIDED. 0 gives every product the same input. */
  int64_t stride_a, stride_b, stride_c;
  int64_t stride_d;    /* by default, stride_c */
  int64_t stride_bias; /* with either kind of batch */
} gpx_gemm_desc;

/* `imag` is 0 unless the type is complex. With i32 output, `real` is a whole number. */
typedef struct gpx_scalar {
  double real, imag;
} gpx_scalar;

/* What may differ from one call to the next. Pointers are aligned to their element's size. The
 * output may be C itself, and overlaps no other operand. */
typedef struct gpx_gemm_args {
  size_t struct_size;
  const void *a, *b; /* unread, and may be NULL, if alpha or k is 0 */
  const void *c;     /* unread if beta is 0; by default the same as `d` */
  void *d;
  const void *bias;
  const gpx_scalar *alpha; /* on the host; by default 1 */
  const gpx_scalar *beta;  /* on the host; by default 0 */
} gpx_gemm_args;

/* Queues c = activation(op(a) * op(b)). Neither form compiles a kernel for the shape, unless tuning
 * has chosen one. */
GPX_API gpx_status gpx_gemm(gpx_stream *stream, const gpx_gemm_desc *desc, const void *a,
                            const void *b, void *c);
GPX_API gpx_status gpx_gemm_with(gpx_stream *stream, const gpx_gemm_desc *desc,
                                 const gpx_gemm_args *args);

/* A checked descriptor and the way to compute it on one device. It gives the same bits on every
 * run, until gpx_gemm_plan_tune() is called. Any number of streams may run it at once. */
typedef struct gpx_gemm_plan gpx_gemm_plan;

/* Descriptors that mean the same give the same plan while it is in the cache. May compile a kernel
 * for the shape, so its last bits may differ from gpx_gemm()'s. */
GPX_API gpx_status gpx_gemm_plan_create(gpx_device *device, const gpx_gemm_desc *desc,
                                        gpx_gemm_plan **plan);
GPX_API gpx_gemm_plan *gpx_gemm_plan_retain(gpx_gemm_plan *plan);

/* Work already queued still runs, and graphs that captured the plan stay valid. */
GPX_API void gpx_gemm_plan_release(gpx_gemm_plan *plan);

/* `stream` is one of the plan's device. */
GPX_API gpx_status gpx_gemm_run(gpx_stream *stream, gpx_gemm_plan *plan, const gpx_gemm_args *args);

/* How the plan computes now, such as "vendor", for people to read. Valid while the plan is. */
GPX_API const char *gpx_gemm_plan_strategy(const gpx_gemm_plan *plan);

/* One candidate of the tuner. Valid during the callback only. */
typedef struct gpx_gemm_trial {
  size_t struct_size;
  size_t index, count;
  const char *strategy;
  const char *problem; /* why it was dropped, or NULL */
  double seconds;      /* device time of one call; 0 if it was dropped */
} gpx_gemm_trial;

typedef struct gpx_gemm_tune_options {
  size_t struct_size;
  void (*progress)(const gpx_gemm_trial *trial, void *user); /* on the calling thread */
  void *user;
} gpx_gemm_tune_options;

typedef struct gpx_gemm_tuning {
  size_t struct_size;
  double default_seconds; /* device time of one call by the default strategy */
  double seconds;         /* and by the chosen one */
  uint64_t stored;        /* 1 if the choice is in the disk cache, for later processes */
} gpx_gemm_tuning;

/* Times the strategies on scratch memory, switches the plan to the best and stores that choice in
 * the disk cache. Fills `result`, which may be NULL, and whose struct_size the caller has set.
 * GPX_ERROR_PRECONDITION with GPUPLEX_TUNE=off. */
GPX_API gpx_status gpx_gemm_plan_tune(gpx_gemm_plan *plan, const gpx_gemm_tune_options *options,
                                      gpx_gemm_tuning *result);

/* Plans for one device, by ids of the caller's own. It keeps them until it is released. */
typedef struct gpx_gemm_table gpx_gemm_table;

GPX_API gpx_status gpx_gemm_table_create(gpx_device *device, gpx_gemm_table **table);

/* No other call on `table` may be running. */
GPX_API void gpx_gemm_table_release(gpx_gemm_table *table);

/* Gives `id` a plan for `desc`. If it has one, that is put out, or GPX_ERROR_ALREADY_EXISTS if
 * `desc` means something else. `plan` may be NULL; the plan is borrowed from the table. */
GPX_API gpx_status gpx_gemm_table_set(gpx_gemm_table *table, uint64_t id, const gpx_gemm_desc *desc,
                                      gpx_gemm_plan **plan);

/* Borrows the plan of `id`; NULL if it has none. */
GPX_API gpx_gemm_plan *gpx_gemm_table_get(gpx_gemm_table *table, uint64_t id);

#endif
