/* Turns sums into elements of D. Needs the types `output` and `scalar`. */

namespace gemm {

struct epilogue {
  const output *c, *bias;
  output *d;
  scalar alpha, beta;
  bool reads_c;

  INLINE epilogue(const gemm_params &p, const gemm_shape &s, long long batch) {
    set_scalar(alpha, p.alpha);
    set_scalar(beta, p.beta);
    reads_c = p.c != nullptr;
    c = reads_c ? matrix_of<const output>(p.c, s.flags & GEMM_POINTERS_C, batch, s.c.batch)
                : nullptr;
    d = matrix_of<output>(p.d, s.flags & GEMM_POINTERS_D, batch, s.d.batch);
    bias = (const output *)p.bias + batch * s.bias.batch;
  }

  /* Stores N rows of one column in one access. */
  template <int N>
  INLINE void store(const gemm_shape &s, long long row, long long column,
                    const scalar (&sums)[N]) const {
    vector<output, N> old = {}, result = {};
    if (reads_c) old = *(const vector<output, N> *)(c + row + column * s.c.column);
#pragma unroll
    for (int i = 0; i < N; i++) {
      scalar x = {};
      if (s.flags & GEMM_BIAS) x = widen(bias[(row + i) * s.bias.row + column * s.bias.column]);
      if (reads_c) x = scale_add(beta, (scalar)widen(old.get(i)), x);
      output rounded;
      narrow(rounded, activate(s.activation, scale_add(alpha, sums[i], x)));
      result.set(i, rounded);
    }
    *(vector<output, N> *)(d + row + column * s.d.column) = result;
  }
};

} // namespace gemm
