// The kernels of the BLAS routines. gpuplex-cc compiles this file into each program that is linked
// with -lcublas or -lhipblas, and for any other the library compiles it at run time. To keep that
// quick, a few kernels serve all the routines and ask at run time what to do.
#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <gpuplex/cudart/blas_kernels.h>

#define INLINE __device__ __forceinline__

namespace gpuplex_blas {
namespace {

typedef long long index;
typedef gpx_blas_operand operand;
typedef gpx_blas_partial partial;
typedef gpx_blas_task task;

template <class R> struct complex {
  R real, imag;
  INLINE complex operator+(complex b) const { return {real + b.real, imag + b.imag}; }
  INLINE complex operator-(complex b) const { return {real - b.real, imag - b.imag}; }
  INLINE complex operator*(complex b) const {
    return {real * b.real - imag * b.imag, real * b.imag + imag * b.real};
  }
};
typedef complex<double> wide;

template <class T> INLINE bool is_zero(T x) { return x == 0; }
template <class R> INLINE bool is_zero(complex<R> x) { return x.real == 0 && x.imag == 0; }

// A real scalar leaves an infinite part of `x` out of the other part.
template <class T> INLINE T scale(T scalar, T x) { return scalar * x; }
template <class R> INLINE complex<R> scale(complex<R> scalar, complex<R> x) {
  return scalar.imag == 0 ? complex<R>{scalar.real * x.real, scalar.real * x.imag} : scalar * x;
}

// Elements are computed with as a T. A float also serves the narrower types, and unsigned the
// integers, whose sums wrap.
template <class T> struct elements {
  static INLINE T load(const operand &o, index at) { return static_cast<const T *>(o.data)[at]; }
  static INLINE void store(const operand &o, index at, T x) { static_cast<T *>(o.data)[at] = x; }
  static INLINE T from(wide x) { return x.real; }
};

template <> struct elements<float> {
  static INLINE float load(const operand &o, index at) {
    if (o.type == GPX_BLAS_F32) return static_cast<const float *>(o.data)[at];
    if (o.type == GPX_BLAS_I8) return static_cast<const signed char *>(o.data)[at];
    unsigned short bits = static_cast<const unsigned short *>(o.data)[at];
    return o.type == GPX_BLAS_F16 ? __half2float(__ushort_as_half(bits))
                                  : __uint_as_float(unsigned(bits) << 16);
  }
  static INLINE void store(const operand &o, index at, float x) {
    if (o.type == GPX_BLAS_F32) static_cast<float *>(o.data)[at] = x;
    else if (o.type == GPX_BLAS_F16) static_cast<__half *>(o.data)[at] = __float2half(x);
    else static_cast<__nv_bfloat16 *>(o.data)[at] = __float2bfloat16(x);
  }
  static INLINE float from(wide x) { return float(x.real); }
};

template <> struct elements<unsigned> {
  static INLINE unsigned load(const operand &o, index at) {
    if (o.type == GPX_BLAS_I32) return static_cast<const unsigned *>(o.data)[at];
    return static_cast<const signed char *>(o.data)[at];
  }
  static INLINE void store(const operand &o, index at, unsigned x) {
    static_cast<unsigned *>(o.data)[at] = x;
  }
  static INLINE unsigned from(wide x) { return int(x.real); }
};

template <class R> struct elements<complex<R>> {
  static INLINE complex<R> load(const operand &o, index at) {
    complex<R> x = static_cast<const complex<R> *>(o.data)[at];
    return {x.real, o.is_conjugated ? -x.imag : x.imag};
  }
  static INLINE void store(const operand &o, index at, complex<R> x) {
    static_cast<complex<R> *>(o.data)[at] = x;
  }
  static INLINE complex<R> from(wide x) { return {R(x.real), R(x.imag)}; }
};

INLINE wide load_wide(const operand &o, index at) {
  if (o.type == GPX_BLAS_CF64) return elements<wide>::load(o, at);
  if (o.type == GPX_BLAS_F64) return {elements<double>::load(o, at), 0};
  if (o.type != GPX_BLAS_CF32) return {elements<float>::load(o, at), 0};
  complex<float> x = elements<complex<float>>::load(o, at);
  return {x.real, x.imag};
}

// A product's scalars are never on the device here: the library has read them.
template <class T> INLINE T value_of(const gpx_blas_scalar &s) {
  if (!s.on_device) return elements<T>::from({s.real, s.imag});
  return elements<T>::from(
      load_wide({const_cast<void *>(s.on_device), 0, 0, 0, int(s.type), 0}, 0));
}

INLINE index place(const operand &o, index row, index column) {
  return row * o.row + column * o.column;
}

// A thread takes GPX_BLAS_AT_ONCE rows, a block's width apart, so that several loads are under way.
template <class T>
INLINE void load_rows(const task &t, const operand &o, index row, index column, T *values) {
#pragma unroll
  for (int i = 0; i < GPX_BLAS_AT_ONCE; i++, row += blockDim.x)
    if (row < t.rows) values[i] = elements<T>::load(o, place(o, row, column));
}

template <class T>
INLINE void store_rows(const task &t, const operand &o, index row, index column, const T *values) {
#pragma unroll
  for (int i = 0; i < GPX_BLAS_AT_ONCE; i++, row += blockDim.x)
    if (row < t.rows) elements<T>::store(o, place(o, row, column), values[i]);
}

template <class T> INLINE void map(const task &t) {
  const index row = index(blockIdx.x) * blockDim.x * GPX_BLAS_AT_ONCE + threadIdx.x;
  if (row >= t.rows) return;
  const T alpha = value_of<T>(t.alpha), beta = value_of<T>(t.beta);
  const int operation = t.operation;
  if (operation == GPX_BLAS_ADD && is_zero(alpha)) return;
  const bool combines = operation == GPX_BLAS_COMBINE, reads_x = !combines || !is_zero(alpha);
  const bool reads_y = combines ? !is_zero(beta) : t.y.data != nullptr;
#pragma unroll 1
  for (index column = blockIdx.y; column < t.columns; column += gridDim.y) {
    T xs[GPX_BLAS_AT_ONCE] = {}, ys[GPX_BLAS_AT_ONCE] = {}; // they become the new out and x
    if (reads_x) load_rows(t, t.x, row, column, xs);
    if (reads_y) load_rows(t, t.y, row, column, ys);
#pragma unroll
    for (int i = 0; i < GPX_BLAS_AT_ONCE; i++) {
      const T x = xs[i], y = ys[i];
      if (operation == GPX_BLAS_SCALE || (combines && !reads_y)) xs[i] = scale(alpha, x);
      else if (operation == GPX_BLAS_ADD) xs[i] = scale(alpha, x) + y;
      else if (combines) xs[i] = scale(alpha, x) + scale(beta, y);
      else if (operation == GPX_BLAS_ROTATE)
        xs[i] = alpha * y - beta * x, ys[i] = alpha * x + beta * y;
    }
    store_rows(t, t.out, row, column, xs);
    if (operation == GPX_BLAS_SWAP || operation == GPX_BLAS_ROTATE)
      store_rows(t, t.x, row, column, ys);
  }
}

// Gives one matrix of a batch, whose first element is at `start`.
INLINE operand matrix(const task &t, operand o, index batch, index &start) {
  start = t.has_pointers ? 0 : batch * o.batch;
  if (t.has_pointers) o.data = static_cast<void *const *>(o.data)[batch];
  return o;
}

template <class T>
INLINE void multiply_row(const task &t, index batch, index row, index first_column) {
  typedef elements<T> E;
  const T alpha = E::from({t.alpha.real, t.alpha.imag}), beta = E::from({t.beta.real, t.beta.imag});
  const index left = t.columns - first_column;
  T sums[GPX_BLAS_COLUMNS] = {};
  index x0, y0, out0;
  if (t.depth && !is_zero(alpha)) {
    const operand x = matrix(t, t.x, batch, x0), y = matrix(t, t.y, batch, y0);
#pragma unroll 1
    for (index k = 0; k < t.depth; k++) {
      const T a = E::load(x, x0 + place(x, row, k));
#pragma unroll
      for (int j = 0; j < GPX_BLAS_COLUMNS; j++)
        if (j < left) sums[j] = sums[j] + a * E::load(y, y0 + place(y, k, first_column + j));
    }
  }
  const operand out = matrix(t, t.out, batch, out0);
#pragma unroll 1
  for (int j = 0; j < GPX_BLAS_COLUMNS && j < left; j++) {
    const index at = out0 + place(out, row, first_column + j);
    const T product = t.depth ? scale(alpha, sums[j]) : T{};
    E::store(out, at, is_zero(beta) ? product : product + scale(beta, E::load(out, at)));
  }
}

// This is only for what gpx_gemm() cannot do, so it is plain rather than fast.
template <class T> INLINE void product(const task &t) {
  const index row = index(blockIdx.x) * blockDim.x + threadIdx.x;
  if (row >= t.rows) return;
  for (index batch = blockIdx.z; batch < t.batches; batch += gridDim.z)
    for (index group = blockIdx.y; group * GPX_BLAS_COLUMNS < t.columns; group += gridDim.y)
      multiply_row<T>(t, batch, row, group * GPX_BLAS_COLUMNS);
}

// Reductions are in double, and in an order that depends only on the length. A partial holds:
// - for a dot product, its real and imaginary parts;
// - for a norm, the sums of the squares of middling, tiny and huge numbers, the last two scaled;
// - for a place, the size, negated to find the least, and the place from 1, or 0 for none.
constexpr double TINY = 0x1p-511, TINY_SCALE = 0x1p537, HUGE_SIZE = 0x1p486, HUGE_SCALE = 0x1p-538;

INLINE partial square(double x) {
  x = fabs(x);
  if (x > HUGE_SIZE) return {0, 0, (x * HUGE_SCALE) * (x * HUGE_SCALE)};
  if (x < TINY) return {0, (x * TINY_SCALE) * (x * TINY_SCALE), 0};
  return {x * x, 0, 0};
}

INLINE double root(partial p) {
  if (p.third > 0) return sqrt(p.third + p.first * HUGE_SCALE * HUGE_SCALE) / HUGE_SCALE;
  if (p.first < 0x1p-900) return sqrt(p.second + p.first * TINY_SCALE * TINY_SCALE) / TINY_SCALE;
  return sqrt(p.first);
}

INLINE partial merge(int operation, partial a, partial b) {
  if (operation < GPX_BLAS_PLACE_OF_MOST)
    return {a.first + b.first, a.second + b.second, a.third + b.third};
  bool wins = b.first > a.first || (b.first == a.first && b.second < a.second);
  return b.second != 0 && (a.second == 0 || wins) ? b : a;
}

// A NaN is the most or the least only if all the elements are.
INLINE partial term_of_size(int operation, double size, index i) {
  if (operation == GPX_BLAS_SUM_OF_SIZES) return {size, 0, 0};
  if (size != size) return {-__longlong_as_double(0x7ffLL << 52), double(i + 1), 0};
  return {operation == GPX_BLAS_PLACE_OF_LEAST ? -size : size, double(i + 1), 0};
}

INLINE partial term(const task &t, index i) {
  if (t.is_last_stage) return t.partials[i];
  const wide x = load_wide(t.x, i * t.x.row);
  if (t.operation == GPX_BLAS_DOT) {
    const wide product = x * load_wide(t.y, i * t.y.row);
    return {product.real, product.imag, 0};
  }
  if (t.operation == GPX_BLAS_NORM) return merge(GPX_BLAS_NORM, square(x.real), square(x.imag));
  double size = fabs(x.real) + fabs(x.imag);
  if (t.x.type == GPX_BLAS_CF32 && t.operation != GPX_BLAS_SUM_OF_SIZES) size = float(size);
  return term_of_size(t.operation, size, i);
}

// Floats and doubles have loops of their own, in which several loads can be under way.
template <class R>
INLINE partial real_dot(const operand &a, const operand &b, index begin, index end) {
  const R *x = static_cast<const R *>(a.data), *y = static_cast<const R *>(b.data);
  double sum = 0;
#pragma unroll 4
  for (index i = begin; i < end; i += GPX_BLAS_THREADS)
    sum += double(x[i * a.row]) * double(y[i * b.row]);
  return {sum, 0, 0};
}

template <class R> INLINE partial reduce_reals(const task &t, index begin, index end) {
  const int operation = t.operation;
  // The square of a float needs no scaling in a double.
  if (operation == GPX_BLAS_DOT || (operation == GPX_BLAS_NORM && sizeof(R) == sizeof(float)))
    return real_dot<R>(t.x, operation == GPX_BLAS_DOT ? t.y : t.x, begin, end);
  partial own = {0, 0, 0};
#pragma unroll 1
  for (index first = begin; first < end; first += GPX_BLAS_AT_ONCE * GPX_BLAS_THREADS) {
    R values[GPX_BLAS_AT_ONCE];
#pragma unroll
    for (index j = 0, i = first; j < GPX_BLAS_AT_ONCE; j++, i += GPX_BLAS_THREADS)
      values[j] = i < end ? static_cast<const R *>(t.x.data)[i * t.x.row] : 0;
#pragma unroll
    for (index j = 0, i = first; j < GPX_BLAS_AT_ONCE; j++, i += GPX_BLAS_THREADS) {
      const double size = fabs(double(values[j]));
      if (i < end)
        own = merge(operation, own,
                    operation == GPX_BLAS_NORM ? square(size) : term_of_size(operation, size, i));
    }
  }
  return own;
}

INLINE void finish(const task &t, partial p) {
  if (t.operation == GPX_BLAS_NORM) p.first = root(p);
  const wide result = {p.first, p.second};
  if (t.out.type == GPX_BLAS_I32) elements<unsigned>::store(t.out, 0, unsigned(p.second));
  else if (t.out.type == GPX_BLAS_F64) elements<double>::store(t.out, 0, p.first);
  else if (t.out.type == GPX_BLAS_CF64) elements<wide>::store(t.out, 0, result);
  else if (t.out.type != GPX_BLAS_CF32) elements<float>::store(t.out, 0, float(p.first));
  else elements<complex<float>>::store(t.out, 0, elements<complex<float>>::from(result));
}

INLINE void reduce(const task &t) {
  __shared__ partial all[GPX_BLAS_THREADS];
  const index start = index(blockIdx.x) * GPX_BLAS_CHUNK, begin = start + threadIdx.x;
  const index end = blockIdx.x + 1 == gridDim.x ? t.rows : start + GPX_BLAS_CHUNK;
  partial own = {0, 0, 0};
  if (!t.is_last_stage && t.x.type == GPX_BLAS_F32) own = reduce_reals<float>(t, begin, end);
  else if (!t.is_last_stage && t.x.type == GPX_BLAS_F64) own = reduce_reals<double>(t, begin, end);
  else {
#pragma unroll 1
    for (index i = begin; i < end; i += GPX_BLAS_THREADS) own = merge(t.operation, own, term(t, i));
  }
  all[threadIdx.x] = own;
#pragma unroll 1
  for (unsigned half = GPX_BLAS_THREADS / 2; half; half /= 2) {
    __syncthreads();
    if (threadIdx.x < half)
      all[threadIdx.x] = merge(t.operation, all[threadIdx.x], all[threadIdx.x + half]);
  }
  if (threadIdx.x) return;
  if (gridDim.x == 1) finish(t, all[0]);
  else t.partials[blockIdx.x] = all[0];
}

} // namespace

#define DEFINE(name, function)                                                                     \
  static __global__ void __launch_bounds__(GPX_BLAS_THREADS) blas_##name(const gpx_blas_task t) {  \
    function(t);                                                                                   \
  }
GPX_BLAS_KERNELS(DEFINE)

#ifdef __GPX_CC
#define ADDRESS(name, function) reinterpret_cast<const void *>(blas_##name),
static struct registration {
  gpx_blas_linked linked = {GPX_BLAS_VERSION, nullptr, {GPX_BLAS_KERNELS(ADDRESS)}};
  __host__ registration() { gpuplex_blas_add_kernels(&linked); }
  __host__ ~registration() { gpuplex_blas_remove_kernels(&linked); }
} registered __attribute__((init_priority(200)));
#endif

} // namespace gpuplex_blas
