/* LAPACK's method: reduce to a tridiagonal matrix, divide and conquer, and transform back. */
#include "frontends/tensor/linalg/eigh.h"

#include "frontends/tensor/linalg/householder.h"

static const char tridiagonal_source[] = {
#include "frontends/tensor/linalg/tridiagonal.cu.inc"
};
static const char secular_source[] = {
#include "frontends/tensor/linalg/secular.cu.inc"
};
static const kernel_library tridiagonal = {.text = tridiagonal_source, .needs = &linalg_numbers};
static const kernel_library secular = {.text = secular_source, .needs = &linalg_numbers};

enum { GPU_ROW_LANES = 256, SMALLEST_GEMM = 64 };

static void reduce_column(steps *s, reflectors h, int64_t j) {
  int64_t batch = h.vectors.batch, n = h.vectors.rows, size = n - j - 1;
  array weights = householder_reflect(s, h, j, j + 1, n),
        a = stack_from(h.vectors, j + 1, j).memory;
  int64_t chunk_rows = householder_chunk_rows(size), chunks = (size - 1) / chunk_rows + 1;
  array shares = steps_scratch(s, gpxi_type_real_part(a.type), batch * chunks);
  array v = steps_scratch(s, a.type, batch * size), u = steps_scratch(s, a.type, batch * size);
  LINALG_EACH(s, &tridiagonal, "quadratic_shares", shares.count, WRITES(shares), WRITES(v),
              READS(weights), READS(a), NUMBER(n), NUMBER(size), NUMBER(chunks),
              NUMBER(chunk_rows));
  LINALG_EACH(s, &tridiagonal, "update_vector", u.count, WRITES(u), READS(v), READS(weights),
              READS(shares), READS(array_part(h.taus, j, h.taus.count - j)), NUMBER(n),
              NUMBER(size), NUMBER(chunks));
  int64_t lanes = steps_get_target(s)->is_cpu ? 1 : GPXI_MIN(size, GPU_ROW_LANES);
  LINALG_EACH(s, &tridiagonal, "update_rows", batch * size * lanes, UPDATES(a), READS(u), READS(v),
              NUMBER(n), NUMBER(size), NUMBER(lanes));
}

/* The tridiagonal matrix as far as it has been solved: block by block, with `q` for the vectors. */
typedef struct blocks {
  array values, beside;
  stack q;
} blocks;

/* Gives each pair of blocks its eigenvalues, and returns its vectors in terms of the blocks' own.
 */
static stack solve_pairs(steps *s, blocks b, int64_t half) {
  int64_t n = b.q.rows, count = b.values.count;
  array d = steps_scratch(s, GPX_F64, count), z = steps_scratch(s, GPX_F64, count);
  array columns = steps_scratch(s, GPX_I64, count);
  LINALG_EACH(s, &secular, "sort_poles", count, WRITES(d), WRITES(z), WRITES(columns),
              READS(b.values), READS(b.beside), READS(b.q.memory), NUMBER(n), NUMBER(half));
  array cosines = steps_scratch(s, GPX_F64, count), sines = steps_scratch(s, GPX_F64, count);
  LINALG_EACH(s, &secular, "deflate", b.q.batch * ((n - 1) / (2 * half) + 1), UPDATES(d),
              UPDATES(z), WRITES(cosines), WRITES(sines), READS(b.beside), NUMBER(n), NUMBER(half));
  array origins = steps_scratch(s, GPX_F64, count), offsets = steps_scratch(s, GPX_F64, count);
  LINALG_EACH(s, &secular, "find_root", count, WRITES(b.values), WRITES(origins), WRITES(offsets),
              READS(d), READS(z), READS(b.beside), NUMBER(n), NUMBER(half));
  array refitted = steps_scratch(s, GPX_F64, count);
  LINALG_EACH(s, &secular, "refit_weights", count, WRITES(refitted), READS(d), READS(z),
              READS(origins), READS(offsets), NUMBER(n), NUMBER(half));
  stack u = stack_scratch(s, b.q.memory.type, b.q.batch, n, n);
  LINALG_EACH(s, &secular, "secular_vector", count, WRITES(u.memory), READS(d), READS(refitted),
              READS(origins), READS(offsets), READS(cosines), READS(sines), READS(columns),
              NUMBER(n), NUMBER(half));
  return u;
}

static stack join_vectors(steps *s, stack q, stack u, int64_t half) {
  int64_t n = q.rows;
  stack joined = stack_scratch(s, q.memory.type, q.batch, n, n);
  if (half < SMALLEST_GEMM) {
    LINALG_EACH(s, &secular, "join_vectors", q.batch * n * 2 * half, WRITES(joined.memory),
                READS(q.memory), READS(u.memory), NUMBER(n), NUMBER(half));
    return joined;
  }
  for (int64_t row = 0; row < n; row += half) {
    int64_t pair = row - row % (2 * half), rows = GPXI_MIN(half, n - row);
    linalg_gemm(s, (gemm_step){.batch = q.batch,
                               .m = rows,
                               .n = GPXI_MIN(2 * half, n - pair),
                               .k = rows,
                               .a = stack_from(q, row, row),
                               .b = stack_from(u, row, pair),
                               .c = stack_from(joined, row, pair),
                               .alpha = 1});
  }
  return joined;
}

static void solve_tridiagonal(steps *s, stack vectors, array values, stack a) {
  int64_t n = a.rows;
  blocks b = {steps_scratch(s, GPX_F64, values.count), steps_scratch(s, GPX_F64, values.count),
              stack_scratch(s, values.type, a.batch, n, n)};
  array scales = steps_scratch(s, GPX_F64, a.batch);
  LINALG_EACH(s, &secular, "tear", a.batch, WRITES(b.values), WRITES(b.beside), WRITES(scales),
              READS(a.memory), NUMBER(n));
  steps_fill(s, b.q.memory, values.type == GPX_F32 ? (const void *)&(float){1} : &(double){1});
  for (int64_t half = 1; half < n; half *= 2)
    b.q = join_vectors(s, b.q, solve_pairs(s, b, half), half);
  LINALG_EACH(s, &secular, "sort_eigenpairs", values.count, WRITES(vectors.memory), WRITES(values),
              READS(b.values), READS(b.q.memory), READS(scales), NUMBER(n));
}

void linalg_eigh(steps *s, stack vectors, array values, array input, bool lower) {
  int64_t n = vectors.rows;
  gpx_type type = vectors.memory.type;
  reflectors h = {stack_scratch(s, type, vectors.batch, n, n),
                  steps_scratch(s, type, vectors.batch * (n - 1)), .count = n - 1, .shift = 1};
  LINALG_EACH(s, &tridiagonal, "hermitian", input.count, WRITES(h.vectors.memory), READS(input),
              NUMBER(n), NUMBER(lower));
  for (int64_t j = 0; j < h.count; j++) reduce_column(s, h, j);
  solve_tridiagonal(s, vectors, values, h.vectors);
  householder_multiply(s, h, vectors, false);
}
