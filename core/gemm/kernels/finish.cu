/* Applies the epilogue to a panel of products of type `input` that the vendor's library left in
 * `a`, or to zeros if that is NULL. The products may be D itself. */
#include "epilogue.cuh"

namespace gemm {

/* A block takes ROUNDS times its size of consecutive elements, running on into the next column. */
constexpr int ROUNDS = 4;

INLINE const input *products_of(const gemm_params &p, long long batch) {
  const gemm_shape &s = p.shape;
  return p.a ? matrix_of<const input>(p.a, s.flags & GEMM_POINTERS_A, batch, s.a.batch) : nullptr;
}

/* With no product, no bias, no activation and beta 1, BLAS leaves every bit of C as it is. */
INLINE bool only_copies(const gemm_params &p) {
  return !p.a && p.beta[0] == 1 && p.beta[1] == 0 && !(p.shape.flags & GEMM_BIAS) &&
         p.shape.activation == GEMM_NO_ACTIVATION;
}

/* Takes ROUNDS elements that lie a block's size apart. */
INLINE void finish_apart(const gemm_params &p, long long batch, long long first) {
  const gemm_shape &s = p.shape;
  const input *products = products_of(p, batch);
  epilogue out(p, s, batch);
  long long rows[ROUNDS], columns[ROUNDS];
  scalar values[ROUNDS][1] = {};
#pragma unroll
  for (int r = 0; r < ROUNDS; r++) {
    rows[r] = r ? rows[r - 1] + blockDim.x : first;
    columns[r] = r ? columns[r - 1] : 0;
    if (rows[r] >= s.m) {
      columns[r] += rows[r] / s.m;
      rows[r] %= s.m;
    }
    if (products && columns[r] < s.n)
      values[r][0] = (scalar)widen(products[rows[r] + columns[r] * s.a.column]);
  }
#pragma unroll
  for (int r = 0; r < ROUNDS; r++) {
    long long row = rows[r], column = p.first_column + columns[r];
    if (columns[r] >= s.n) return;
    if (only_copies(p)) out.d[row + column * s.d.column] = out.c[row + column * s.c.column];
    else out.store(s, row, column, values[r]);
  }
}

/* The elements that one access can take: all ROUNDS of them if they are small. */
constexpr int RUN = sizeof(input) <= 4 && sizeof(output) <= 4 ? ROUNDS : 1;

/* Whether every column of every matrix is whole, aligned runs. */
INLINE bool has_whole_runs(const gemm_params &p) {
  const gemm_shape &s = p.shape;
  long long counts = s.m | s.c.column | s.c.batch | s.d.column | s.d.batch;
  if (p.a) counts |= s.a.column | s.a.batch;
  auto addresses = (unsigned long long)p.a | (unsigned long long)p.c | (unsigned long long)p.d;
  return RUN == ROUNDS && counts % RUN == 0 && addresses % 16 == 0 &&
         !(s.flags & GEMM_POINTERS_D) && !only_copies(p);
}

/* Takes RUN adjacent elements, each operand's in one access. */
INLINE void finish_run(const gemm_params &p, long long batch, long long first) {
  const gemm_shape &s = p.shape;
  /* Dividing 64-bit numbers would take longer than all the rest. */
  long long column = (first | s.m) >> 32 ? first / s.m : (unsigned)first / (unsigned)s.m;
  long long row = first - column * s.m;
  if (column >= s.n) return;
  scalar values[RUN] = {};
  if (const input *products = products_of(p, batch)) {
    auto run = *(const vector<input, RUN> *)(products + row + column * s.a.column);
#pragma unroll
    for (int i = 0; i < RUN; i++) values[i] = (scalar)widen(run.get(i));
  }
  epilogue(p, s, batch).store(s, row, p.first_column + column, values);
}

constexpr int PIECE = 16 / sizeof(output);

/* Whether all there is to do is ReLU on a D that is one aligned stretch of whole pieces. */
INLINE bool is_flat_relu(const gemm_params &p) {
  const gemm_shape &s = p.shape;
  return !p.a && p.c == p.d && p.beta[0] == 1 && s.activation == GEMM_RELU &&
         !(s.flags & (GEMM_BIAS | GEMM_POINTERS_D)) && s.d.column == s.m &&
         (s.m * s.n | s.d.batch) % PIECE == 0 && (unsigned long long)p.d % 16 == 0;
}

/* This follows the vendor's product, so it should take no longer than the memory does. Adding 0
 * gives a negative 0 the sign that the epilogue would. */
INLINE void relu_flat(output *d, long long count) {
  typedef vector<output, PIECE> piece;
  piece *pieces = (piece *)d;
  long long per_block = ROUNDS * blockDim.x, end = count / PIECE;
  for (long long first = blockIdx.x * per_block + threadIdx.x; first < end;
       first += gridDim.x * per_block) {
    piece old[ROUNDS] = {};
#pragma unroll
    for (int r = 0; r < ROUNDS; r++)
      if (first + r * blockDim.x < end) old[r] = pieces[first + r * blockDim.x];
#pragma unroll
    for (int r = 0; r < ROUNDS; r++) {
      piece result = {};
#pragma unroll
      for (int i = 0; i < PIECE; i++) {
        output rounded;
        narrow(rounded, activate(GEMM_RELU, add((scalar)widen(old[r].get(i)), scalar{})));
        result.set(i, rounded);
      }
      if (first + r * blockDim.x < end) pieces[first + r * blockDim.x] = result;
    }
  }
}

} // namespace gemm

extern "C" __global__ void gpuplex_gemm_finish(const gemm_params p) {
  gemm::wait_for_earlier_kernel();
  gemm::let_next_kernel_start();
  long long per_block = gemm::ROUNDS * blockDim.x, count = p.shape.m * p.shape.n;
  if (gemm::is_flat_relu(p)) {
    for (long long batch = blockIdx.y; batch < p.shape.batch; batch += gridDim.y)
      gemm::relu_flat((gemm::output *)p.d + batch * p.shape.d.batch, count);
    return;
  }
  bool by_runs = gemm::has_whole_runs(p);
  for (long long batch = blockIdx.y; batch < p.shape.batch; batch += gridDim.y)
    for (long long first = blockIdx.x * per_block; first < count; first += gridDim.x * per_block) {
      if (by_runs) gemm::finish_run(p, batch, first + gemm::RUN * threadIdx.x);
      else gemm::finish_apart(p, batch, first + threadIdx.x);
    }
}
