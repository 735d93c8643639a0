/* A librocblas for the simulated GPU. It holds each call to rocBLAS's documented rules and then,
 * like the real one, dispatches a kernel on the handle's stream; that is carried out with CBLAS. */
#ifndef GPX_T_HIP_ROCBLAS_STAND_IN_H
#define GPX_T_HIP_ROCBLAS_STAND_IN_H

#include <stdbool.h>

#include "backends/hip/blas_api.h"

enum { rb_status_invalid_handle = 1, rb_status_invalid_pointer = 3, rb_status_invalid_size = 4 };

typedef struct matrix {
  const void *data; /* or, in a batch of pointers, an array of them */
  int64_t stride;
  int32_t ld;
  rb_datatype type;
} matrix;

/* A call, and the kernel's argument. */
typedef struct product {
  rb_operation op_a, op_b;
  int32_t m, n, k, count;
  matrix a, b, c, d;
  rb_datatype compute_type;
  int32_t solution;
  double _Complex alpha, beta;
  void *workspace;
  struct context *queued_by; /* its handle; NULL if it was captured */
  bool by_pointers, may_add_atomically;
} product;

/* What the stand-in has been through, for tests; exported as "stand_in_record". The process fails
 * at exit if any rule is left broken, since gpuplex may fall back and hide that. */
typedef struct stand_in_counts {
  _Atomic int broken_rules, handles, products;
  _Atomic int unordered_products; /* those that the real one might have added up atomically */
  _Atomic int32_t last_solution;
  _Atomic(void *) last_stream; /* that any handle was given */
} stand_in_counts;

/* `scalar` is of `type`. */
double _Complex stand_in_read(const void *scalar, rb_datatype type);
void stand_in_multiply(const product *call);

/* rb_status_success, or the status that rocBLAS documents and, in `rule`, the rule that was broken.
 * Reads the scalars into `call`. */
rb_status stand_in_check(product *call, const void *alpha, const void *beta, const char **rule);

#endif
