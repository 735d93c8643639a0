/* OpenBLAS, called below its threads.
 *
 * Its public GEMMs split their work among its own threads. How many there are then changes the
 * bits, those threads keep the floating-point modes of whoever loaded the library, and it crashes
 * when a few hundred callers exhaust its buffers. Its one remedy, the thread count, is global and
 * belongs to the application. So the plugin calls the single-threaded drivers behind those GEMMs,
 * which take their buffers from the caller and share no state. They are not a documented interface,
 * so the library is tried on a known product when it is opened. */
#ifndef GPX_BACKENDS_HOST_BLAS_LIBRARY_H
#define GPX_BACKENDS_HOST_BLAS_LIBRARY_H

#include "gpuplex/backend/blas.h"

/* The largest product that one call may be. */
enum { OPENBLAS_MOST_ROWS = 512, OPENBLAS_MOST_DEPTH = 1024 };

/* c = alpha * op(a) * op(b) + beta * c, column-major, with scalars of the matrices' type. This is
 * the start of OpenBLAS's blas_arg_t. */
typedef struct openblas_product {
  const void *a, *b;
  void *c, *unused;
  const void *alpha, *beta;
  long m, n, k, lda, ldb, ldc;
  long rest[16]; /* zero */
} openblas_product;

/* Where a driver packs its operands. It serves one call at a time. */
typedef struct openblas_buffers openblas_buffers;

gpx_status openblas_open(void);
gpx_status openblas_identity(gpx_text_fn emit, void *user);
bool openblas_has_type(uint32_t type);

/* Waits while `most` are taken. NULL if there is no memory. */
openblas_buffers *openblas_buffers_take(size_t most);
void openblas_buffers_return(openblas_buffers *buffers);

/* Computes on the calling thread. Takes the type and the operations from `desc`. */
void openblas_multiply(const gpx_gemm_desc *desc, const openblas_product *product,
                       openblas_buffers *buffers);

#endif
