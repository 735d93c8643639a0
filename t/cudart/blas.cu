// cuBLAS. The operands are small whole numbers, so nearly every result is exact.
#include <cmath>
#include <complex>

#include <cublas_v2.h>

#include "check.h"

#define GIVES(status, ...) CHECK((__VA_ARGS__) == status)
#define BLAS(...) GIVES(CUBLAS_STATUS_SUCCESS, __VA_ARGS__)

using number = std::complex<double>;
using numbers = std::vector<number>;
using floats = std::vector<float>;

static cublasHandle_t blas;

template <class T> static T make(number x) { return T(float(x.real())); }
template <> cuComplex make(number x) { return {float(x.real()), float(x.imag())}; }
template <> cuDoubleComplex make(number x) { return {x.real(), x.imag()}; }
template <class T> static number value(T x) { return double(x); }
static number value(__half x) { return __half2float(x); }
static number value(__nv_bfloat16 x) { return __bfloat162float(x); }
static number value(cuComplex x) { return {x.x, x.y}; }
static number value(cuDoubleComplex x) { return {x.x, x.y}; }

template <class T> static std::vector<T> convert(const numbers &all) {
  std::vector<T> converted;
  for (number x : all) converted.push_back(make<T>(x));
  return converted;
}

// Random values on the device, and beside them what they are expected to be.
template <class T> struct operand {
  numbers host;
  array<T> device;
  static numbers draw(size_t count) {
    numbers drawn(count);
    for (number &x : drawn) x = value(make<T>(number(rand() % 7 - 3, rand() % 5 - 2)));
    return drawn;
  }
  explicit operand(size_t count) : host(draw(count)), device(convert<T>(host)) {}
  operator T *() const { return device; }
  bool is_right() const {
    numbers got;
    for (T x : device.read()) got.push_back(value(x));
    return got == host;
  }
};

static number element(const number *matrix, cublasOperation_t op, int ld, int row, int column) {
  if (op == CUBLAS_OP_N) return matrix[row + column * ld];
  return op == CUBLAS_OP_T ? matrix[column + row * ld] : conj(matrix[column + row * ld]);
}

// Every leading dimension is LD, and every matrix has SIZE elements.
enum { M = 5, N = 6, K = 4, LD = 8, SIZE = LD * LD };
static const cublasOperation_t ops[] = {CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C};

static void multiply(cublasOperation_t op_a, cublasOperation_t op_b, number alpha, const number *a,
                     const number *b, number beta, number *c) {
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++) {
      number sum = 0;
      for (int l = 0; l < K; l++) sum += element(a, op_a, LD, i, l) * element(b, op_b, LD, l, j);
      c[i + j * LD] = alpha * sum + beta * c[i + j * LD];
    }
}

template <class T, class Gemm> static void try_gemm(Gemm gemm) {
  const T alpha = make<T>({2, 1}), beta = make<T>({-1, 2});
  operand<T> a(SIZE), b(SIZE);
  for (int i = 0; i < 3; i++) {
    operand<T> c(SIZE);
    cublasOperation_t op_a = ops[i], op_b = ops[(i + 1) % 3];
    BLAS(gemm(blas, op_a, op_b, M, N, K, &alpha, a, LD, b, LD, &beta, c, LD));
    multiply(op_a, op_b, value(alpha), &a.host[0], &b.host[0], value(beta), &c.host[0]);
    CHECK(c.is_right());
  }
}

template <class In, class Out, class Scalar>
static void try_gemm_ex(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  const Scalar alpha = make<Scalar>(2), beta = make<Scalar>(1);
  operand<In> a(SIZE), b(SIZE);
  operand<Out> c(SIZE);
  BLAS(cublasGemmEx(blas, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, a, in, LD, b, in, LD, &beta, c,
                    out, LD, compute, CUBLAS_GEMM_DEFAULT));
  multiply(CUBLAS_OP_T, CUBLAS_OP_N, 2, &a.host[0], &b.host[0], 1, &c.host[0]);
  CHECK(c.is_right());
}

static void products() {
  try_gemm<float>(cublasSgemm);
  try_gemm<double>(cublasDgemm);
  try_gemm<cuComplex>(cublasCgemm);
  try_gemm<cuDoubleComplex>(cublasZgemm);
  try_gemm<cuComplex>(cublasCgemm3m);
}

static void mixed_products() {
  try_gemm<__half>(cublasHgemm);
  try_gemm_ex<__half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  try_gemm_ex<__nv_bfloat16, __nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  try_gemm_ex<signed char, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  try_gemm_ex<signed char, float, float>(CUDA_R_8I, CUDA_R_32F, CUBLAS_COMPUTE_32F);
}

static void batches() {
  const float alpha = 1, beta = 2;
  operand<float> a(SIZE), b(2 * SIZE), c(2 * SIZE);
  array<float *> as({a, a}), bs({b + SIZE, b}), cs({c, c + SIZE});
  BLAS(cublasSgemmStridedBatched(blas, CUBLAS_OP_N, CUBLAS_OP_T, M, N, K, &alpha, a, LD, 0, b, LD,
                                 SIZE, &beta, c, LD, SIZE, 2));
  BLAS(cublasSgemmBatched(blas, CUBLAS_OP_T, CUBLAS_OP_N, M, N, K, &alpha, as, LD, bs, LD, &beta,
                          cs, LD, 2));
  for (int i = 0; i < 2; i++) {
    multiply(CUBLAS_OP_N, CUBLAS_OP_T, 1, &a.host[0], &b.host[i * SIZE], 2, &c.host[i * SIZE]);
    multiply(CUBLAS_OP_T, CUBLAS_OP_N, 1, &a.host[0], &b.host[!i * SIZE], 2, &c.host[i * SIZE]);
  }
  CHECK(c.is_right());
}

// TF32 would lose the last bit of these operands.
static void precision() {
  const int n = 128;
  const float one = 1, zero = 0, fine = 1 + 0x1p-14f;
  array<float> a(floats(n * n, fine)), b(floats(n * n, 1)), c(floats(n * n, NAN));
  cublasMath_t mode;
  BLAS(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n));
  CHECK(c.read() == floats(n * n, n * fine));
  BLAS(cublasSetMathMode(blas, CUBLAS_TF32_TENSOR_OP_MATH));
  BLAS(cublasGetMathMode(blas, &mode));
  BLAS(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, b, n, &zero, c, n));
  CHECK(mode == CUBLAS_TF32_TENSOR_OP_MATH && fabs(c.read()[0] - n) <= n * 0x1p-14);
  BLAS(cublasSetMathMode(blas, CUBLAS_DEFAULT_MATH));
  BLAS(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &zero, a, n, b, n, &zero, c, n));
  CHECK(c.read() == floats(n * n, 0));
}

// With a negative increment, a vector starts at its far end.
static int place(int i, int count, int increment) {
  return (increment > 0 ? i : i - (count - 1)) * increment;
}

template <class T, class Gemv> static void try_gemv(Gemv gemv) {
  const T alpha = make<T>({2, -1}), beta = make<T>({3, 1});
  operand<T> a(SIZE), x(SIZE);
  for (cublasOperation_t op : ops)
    for (int step : {1, 2, -3, 0}) {
      operand<T> y(SIZE);
      int rows = op == CUBLAS_OP_N ? M : N, columns = M + N - rows, y_step = step == 1 ? 1 : 3;
      BLAS(gemv(blas, op, M, N, &alpha, a, LD, x, step, &beta, y, y_step));
      for (int i = 0; i < rows; i++) {
        number sum = 0;
        for (int j = 0; j < columns; j++)
          sum += element(&a.host[0], op, LD, i, j) * x.host[place(j, columns, step)];
        y.host[i * y_step] = value(alpha) * sum + value(beta) * y.host[i * y_step];
      }
      CHECK(y.is_right());
    }
}

static void matrices_and_vectors() {
  try_gemv<float>(cublasSgemv);
  try_gemv<cuDoubleComplex>(cublasZgemv);
  const double two = 2, three = 3;
  operand<double> a(SIZE), b(SIZE), c(SIZE);
  BLAS(cublasDgeam(blas, CUBLAS_OP_T, CUBLAS_OP_N, M, N, &two, a, LD, &three, b, LD, c, LD));
  BLAS(cublasDger(blas, M, N, &two, a, 2, b, -1, c, LD));
  for (int i = 0; i < M; i++)
    for (int j = 0; j < N; j++)
      c.host[i + j * LD] = two * a.host[j + i * LD] + three * b.host[i + j * LD] +
                           two * a.host[2 * i] * b.host[N - 1 - j];
  CHECK(c.is_right());
}

static void batches_of_vectors() {
  const float alpha = 2, beta = -1;
  operand<float> a(2 * SIZE), x(2 * SIZE), y(2 * SIZE);
  array<float *> as({a + SIZE, a}), xs({x, x}), ys({y, y + SIZE});
  BLAS(cublasSgemvStridedBatched(blas, CUBLAS_OP_N, M, N, &alpha, a, LD, SIZE, x, 2, SIZE, &beta, y,
                                 1, SIZE, 2));
  BLAS(cublasSgemvBatched(blas, CUBLAS_OP_T, N, M, &alpha, as, LD, xs, 1, &beta, ys, 1, 2));
  for (int batch = 0; batch < 2; batch++)
    for (int i = 0; i < M; i++) {
      number first = 0, second = 0, &out = y.host[batch * SIZE + i];
      for (int j = 0; j < N; j++) {
        first += a.host[batch * SIZE + i + j * LD] * x.host[batch * SIZE + 2 * j];
        second += a.host[!batch * SIZE + j + i * LD] * x.host[j];
      }
      out = 2.0 * second - (2.0 * first - out);
    }
  CHECK(y.is_right());
}

static void vectors() {
  const int n = 2500;
  const cuComplex alpha = {2, -1};
  const float half = 0.5f;
  operand<cuComplex> x(2 * n), y(n), z(n);
  BLAS(cublasCaxpy(blas, n, &alpha, x, -2, y, 1));
  BLAS(cublasCsscal(blas, n, &half, x, 2));
  BLAS(cublasCscal(blas, n, &alpha, z, 1));
  BLAS(cublasCswap(blas, n, y, 1, z, -1));
  BLAS(cublasCcopy(blas, n, y, 1, x + 1, 2));
  for (int i = 0; i < n; i++) y.host[i] += value(alpha) * x.host[place(i, n, -2)];
  for (int i = 0; i < n; i++) x.host[2 * i] *= 0.5, z.host[i] *= value(alpha);
  for (int i = 0; i < n; i++) swap(y.host[i], z.host[n - 1 - i]), x.host[2 * i + 1] = y.host[i];
  CHECK(x.is_right() && y.is_right() && z.is_right());

  const float c = 2, s = 3;
  array<float> u({1, 2}), v({10, 20});
  BLAS(cublasSrot(blas, 2, u, 1, v, 1, &c, &s));
  BLAS(cublasSscal(blas, 2, &c, u, -1));
  CHECK(u.read() == floats{32, 64} && v.read() == floats{17, 34});
}

// The vectors are long enough for several blocks.
static void reductions() {
  const int n = 9000;
  operand<cuDoubleComplex> x(n), y(2 * n);
  number plain = 0, conjugated = 0;
  double squares = 0, sizes = 0, norm = 0, sum = 0;
  for (int i = 0; i < n; i++) {
    plain += x.host[i] * y.host[place(i, n, -2)];
    conjugated += conj(x.host[i]) * y.host[2 * i];
    squares += std::norm(x.host[i]);
    sizes += fabs(x.host[i].real()) + fabs(x.host[i].imag());
  }
  cuDoubleComplex dots[2];
  BLAS(cublasZdotu(blas, n, x, 1, y, -2, &dots[0]));
  BLAS(cublasZdotc(blas, n, x, 1, y, 2, &dots[1]));
  BLAS(cublasDznrm2(blas, n, x, 1, &norm));
  BLAS(cublasDzasum(blas, n, x, 1, &sum));
  CHECK(value(dots[0]) == plain && value(dots[1]) == conjugated && sum == sizes);
  CHECK(fabs(norm / sqrt(squares) - 1) < 1e-14);

  floats values(n, 2);
  values[1500] = values[8900] = -7, values[40] = values[2000] = 1;
  array<float> v(values);
  int most = -1, least = -1;
  float dot = -1;
  BLAS(cublasIsamax(blas, n, v, 1, &most));
  BLAS(cublasIsamin(blas, n, v, 1, &least));
  CHECK(most == 1501 && least == 41);
  BLAS(cublasIsamax(blas, 0, v, 1, &most));
  BLAS(cublasSdot(blas, 0, v, 1, v, 1, &dot));
  CHECK(most == 0 && dot == 0);
  BLAS(cublasSnrm2(blas, 2, v, -1, &dot));
  CHECK(dot == 0);
  BLAS(cublasSnrm2(blas, 25, v, 1, &dot));
  CHECK(dot == 10);
  BLAS(cublasSasum(blas, n, v, 1, &dot));
  CHECK(dot == 2 * n + 8);
  array<double> with_nan({NAN, -3, 2});
  BLAS(cublasIdamax(blas, 3, with_nan, 1, &most));
  CHECK(most == 2);
  for (double scale : {1e-200, 1.0, 1e200}) {
    array<double> extreme({3 * scale, 4 * scale});
    BLAS(cublasDnrm2(blas, 2, extreme, 1, &norm));
    CHECK(fabs(norm / (5 * scale) - 1) < 1e-14);
  }
  array<__half> halves(convert<__half>({1, 2, 3}));
  __half half_dot;
  BLAS(cublasDotEx(blas, 3, halves, CUDA_R_16F, 1, halves, CUDA_R_16F, 1, &half_dot, CUDA_R_16F,
                   CUDA_R_32F));
  CHECK(value(half_dot) == 14.0);
}

// The scalars are results of earlier work on the stream, also at each launch of a graph.
static void scalars_on_the_device() {
  array<float> x({1, 2}), y({0, 0}), scalars({0, 1}), c({0});
  stream s;
  BLAS(cublasSetStream(blas, s));
  BLAS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE));
  auto step = [&] {
    BLAS(cublasSdot(blas, 2, x, 1, x, 1, scalars));
    BLAS(cublasSaxpy(blas, 2, scalars, x, 1, y, 1));
    BLAS(cublasSgemm(blas, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, 2, scalars, x, 2, y, 2, scalars + 1, c,
                     1));
  };
  step();
  CHECK(y.read() == floats{5, 10} && c.read() == floats{125});
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal));
  step();
  OK(cudaStreamEndCapture(s, &graph));
  OK(cudaGraphInstantiate(&exec, graph));
  BLAS(cublasSetVector(2, sizeof(float), floats{1, 1}.data(), 1, x, 1));
  for (int i = 0; i < 2; i++) OK(cudaGraphLaunch(exec, s));
  CHECK(y.read() == floats{9, 14} && c.read() == floats{125 + 38 + 46});
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
  BLAS(cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
  BLAS(cublasSetStream(blas, 0));
}

static void captured_products() {
  operand<float> a(SIZE), b(SIZE), c(SIZE);
  stream s;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  float alpha = 2;
  const float one = 1;
  BLAS(cublasSetStream(blas, s));
  OK(cudaStreamBeginCapture(s, cudaStreamCaptureModeRelaxed));
  BLAS(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, M, N, K, &alpha, a, LD, b, LD, &one, c, LD));
  OK(cudaStreamEndCapture(s, &graph));
  alpha = 100;
  OK(cudaGraphInstantiate(&exec, graph));
  for (int i = 0; i < 3; i++) OK(cudaGraphLaunch(exec, s));
  multiply(CUBLAS_OP_N, CUBLAS_OP_N, 6, &a.host[0], &b.host[0], 1, &c.host[0]);
  CHECK(c.is_right());
  OK(cudaGraphExecDestroy(exec));
  OK(cudaGraphDestroy(graph));
  BLAS(cublasSetStream(blas, 0));
}

// Each thread has a handle and a stream of its own.
static void threads() {
  std::vector<std::thread> all;
  for (int i = 1; i <= 3; i++)
    all.emplace_back([i] {
      const float one = 1;
      array<float> x(floats(4, float(i))), y(floats(4, 0));
      stream s(cudaStreamNonBlocking);
      cublasHandle_t own;
      float sum = 0;
      BLAS(cublasCreate(&own));
      BLAS(cublasSetStream(own, s));
      BLAS(cublasSgemm(own, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, x, 2, x, 2, &one, y, 2));
      BLAS(cublasSaxpy(own, 4, &one, x, 1, y, 1));
      BLAS(cublasSasum(own, 4, y, 1, &sum));
      CHECK(sum == 4 * (2 * i * i + i));
      BLAS(cublasDestroy(own));
    });
  for (std::thread &thread : all) thread.join();
}

static void transfers_and_refusals() {
  array<float> a(floats(6, 0));
  const float one = 1, from[] = {1, 2, 3, 4};
  float back[4] = {};
  BLAS(cublasSetMatrix(2, 2, sizeof(float), from, 2, a, 3));
  BLAS(cublasGetVector(2, sizeof(float), a + 1, 3, back, 2));
  CHECK(a.read() == floats{1, 2, 0, 3, 4, 0} && floats(back, back + 4) == floats{2, 0, 4, 0});
  const cublasOperation_t n = CUBLAS_OP_N;
  GIVES(CUBLAS_STATUS_NOT_INITIALIZED, cublasSscal(nullptr, 1, &one, a, 1));
  GIVES(CUBLAS_STATUS_INVALID_VALUE, cublasSetVector(2, sizeof(float), from, 0, a, 1));
  GIVES(CUBLAS_STATUS_INVALID_VALUE,
        cublasSgemm(blas, n, n, -1, 1, 1, &one, a, 1, a, 1, &one, a, 1));
  GIVES(CUBLAS_STATUS_INVALID_VALUE,
        cublasSgemm(blas, n, n, 2, 1, 1, &one, a, 1, a, 1, &one, a, 2));
  GIVES(CUBLAS_STATUS_INVALID_VALUE, cublasSgemv(blas, n, 2, 1, &one, a, 1, a, 1, &one, a + 4, 1));
  GIVES(CUBLAS_STATUS_NOT_SUPPORTED,
        cublasGemmEx(blas, n, n, 1, 1, 1, &one, a, CUDA_R_32F, 1, a, CUDA_R_16F, 1, &one, a + 4,
                     CUDA_R_32F, 1, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT));
  BLAS(cublasSgemm(blas, n, n, 0, 1, 1, &one, nullptr, 1, nullptr, 1, &one, nullptr, 1));
  CHECK(!strcmp(cublasGetStatusName(CUBLAS_STATUS_INVALID_VALUE), "CUBLAS_STATUS_INVALID_VALUE"));
  OK(cudaGetLastError());
}

int main(int argc, char **argv) {
  BLAS(cublasCreate(&blas));
  int status = run_cases(argc, argv,
                         {CASE(products), CASE(mixed_products), CASE(batches), CASE(precision),
                          CASE(matrices_and_vectors), CASE(batches_of_vectors), CASE(vectors),
                          CASE(reductions), CASE(scalars_on_the_device), CASE(captured_products),
                          CASE(threads), CASE(transfers_and_refusals)});
  return cublasDestroy(blas) || status;
}
