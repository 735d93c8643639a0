/* One GEMM on random operands, checked against a reference in long double. Everything that the
 * GEMM must not read or write is NaN. */
#ifndef GPX_T_GEMM_TRIAL_H
#define GPX_T_GEMM_TRIAL_H

#include <complex.h>

#include "gpuplex/gemm.h"
#include "t/harness/tap.h"

typedef struct trial_options {
  gpx_scalar alpha, beta;
  bool separate; /* C is not D */
  int offset;    /* in elements, of every operand from an aligned address */
  uint64_t seed;
  bool non_finite; /* A, B and C each hold a NaN or an infinity, and B a 0 opposite one */
} trial_options;

/* Its matrices' elements (i, j) of product p are at offset + i * row + j * column + p * batch. */
typedef struct trial_operand {
  gpx_type type;
  int64_t rows, columns, row, column, batch, offset, count;
  char *host, *device;
  const void *argument;
} trial_operand;

typedef struct trial {
  const t_fixture *t;
  gpx_gemm_desc desc;
  trial_options options;
  trial_operand a, b, c, d, bias;
  gpx_gemm_args args;
} trial;

/* Lives until the case ends. */
trial *trial_prepare(const t_fixture *t, gpx_gemm_desc desc, trial_options options);

/* Waits for the stream, and checks all of D's memory, naming the GEMM and `what` if it is wrong. */
bool trial_verify(const trial *trial, const char *what);

/* The two around gpx_gemm_with(). */
bool trial_run(const t_fixture *t, gpx_gemm_desc desc, trial_options options);

/* Sets what a random descriptor of these types may vary, with sizes up to `most`. Sizes and
 * leading dimensions are multiples of `step`. */
gpx_gemm_desc trial_random_desc(uint64_t *state, gpx_type type, gpx_type c_type, int64_t most,
                                int64_t step);
trial_options trial_random_options(uint64_t *state, const gpx_gemm_desc *desc);

/* Options with `non_finite`, whose alpha and beta are 0, 1 or neither as `index` says. The
 * first six have a product, and the rest an alpha of 0. */
enum { TRIAL_NON_FINITE_OPTIONS = 9 };
trial_options trial_non_finite_options(const gpx_gemm_desc *desc, int index);

long double complex trial_element(const void *memory, gpx_type type, int64_t index);
void trial_set_element(void *memory, gpx_type type, int64_t index, long double complex value);

/* Every pair of operand and output types. */
enum { TRIAL_TYPE_PAIRS = 12 };
extern const gpx_type trial_types[TRIAL_TYPE_PAIRS][2];

/* What the number of random trials is multiplied by: 1, or more in the long checks. */
int trial_effort(void);

/* Skips the case if the backend's BLAS is not installed. */
void trial_need_blas(const char *backend);

#define TRIAL_DESC(...) ((gpx_gemm_desc){.struct_size = sizeof(gpx_gemm_desc), __VA_ARGS__})
#define TRIAL_PLAIN ((trial_options){.alpha = {1, 0}})

#endif
