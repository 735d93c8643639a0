// What calls of the runtime and of BLAS cost. Build it with nvcc and with gpuplex-cc, each with
// `-O2 -lcublas`, and compare. Each figure is the best of several rounds.
#include <algorithm>
#include <chrono>
#include <cstdio>

#include <cublas_v2.h>

__global__ void store(float *to, float value, int count, int stride) {
  if (int(threadIdx.x) < count) to[threadIdx.x * stride] = value;
}

enum until { QUEUED, FINISHED };

template <class Call> static void measure(const char *name, until end, int calls, Call call) {
  using clock = std::chrono::steady_clock;
  double best = 1e30;
  for (int round = 0; round < 15; round++) {
    cudaDeviceSynchronize();
    const clock::time_point start = clock::now();
    for (int i = 0; i < calls; i++) call();
    if (end == FINISHED) cudaDeviceSynchronize();
    best = std::min(best, std::chrono::duration<double, std::micro>(clock::now() - start).count());
  }
  printf("%-28s %9.2f us\n", name, best / calls);
}

static void measure_runtime(float *x) {
  cudaStream_t s;
  cudaEvent_t e;
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  float number = 0, *other;
  cudaStreamCreate(&s);
  cudaEventCreate(&e);
  auto launch = [&](cudaStream_t on) { store<<<1, 32, 0, on>>>(x, 0, 32, 1); };
  measure("launch, legacy stream", QUEUED, 500, [&] { launch(0); });
  measure("launch, own stream", QUEUED, 500, [&] { launch(s); });
  measure("launch and wait", QUEUED, 200, [&] { launch(0), cudaDeviceSynchronize(); });
  measure("record an event", QUEUED, 200, [&] { cudaEventRecord(e, s); });
  measure("copy 4 bytes in", FINISHED, 200, [&] { cudaMemcpy(x, &number, 4, cudaMemcpyDefault); });
  measure("copy 4 bytes out", FINISHED, 200, [&] { cudaMemcpy(&number, x, 4, cudaMemcpyDefault); });
  measure("set 4 KiB", FINISHED, 200, [&] { cudaMemset(x, 0, 4096); });
  measure("allocate and free", FINISHED, 20, [&] { cudaMalloc(&other, 4096), cudaFree(other); });
  measure("the same in a stream", FINISHED, 200,
          [&] { cudaMallocAsync(&other, 4096, s), cudaFreeAsync(other, s); });
  cudaStreamBeginCapture(s, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 20; i++) launch(s);
  cudaStreamEndCapture(s, &graph);
  cudaGraphInstantiate(&exec, graph);
  measure("graph of 20 launches", FINISHED, 50, [&] { cudaGraphLaunch(exec, s); });
}

static bool measure_blas(float *x, int n) {
  const cublasOperation_t N = CUBLAS_OP_N, T = CUBLAS_OP_T;
  const float one = 1;
  const int all = n * n;
  float *y = x + all, *z = y + all, result;
  cublasHandle_t h;
  int failed = cublasCreate(&h), place;
#define BLAS(name, calls, call) measure(name, FINISHED, calls, [&] { failed |= call; })
  BLAS("saxpy, 1024", 100, cublasSaxpy(h, 1024, &one, x, 1, y, 1));
  BLAS("saxpy, n * n", 10, cublasSaxpy(h, all, &one, x, 1, y, 1));
  BLAS("sscal, n * n", 10, cublasSscal(h, all, &one, x, 1));
  BLAS("scopy, n * n", 10, cublasScopy(h, all, x, 1, y, 1));
  BLAS("sdot, 1024", 100, cublasSdot(h, 1024, x, 1, y, 1, &result));
  BLAS("sdot, 100000", 100, cublasSdot(h, 100000, x, 1, y, 1, &result));
  BLAS("sdot, n * n", 10, cublasSdot(h, all, x, 1, y, 1, &result));
  BLAS("snrm2, n * n", 10, cublasSnrm2(h, all, x, 1, &result));
  BLAS("isamax, n * n", 10, cublasIsamax(h, all, x, 1, &place));
  BLAS("sgeam, transposed", 10, cublasSgeam(h, T, N, n, n, &one, x, n, &one, y, n, z, n));
  BLAS("sgemv", 10, cublasSgemv(h, N, n, n, &one, x, n, y, 1, &one, z, 1));
  BLAS("sgemv, transposed", 10, cublasSgemv(h, T, n, n, &one, x, n, y, 1, &one, z, 1));
  BLAS("sgemm, 64", 100, cublasSgemm(h, N, N, 64, 64, 64, &one, x, 64, y, 64, &one, z, 64));
  BLAS("sgemm, n", 1, cublasSgemm(h, N, N, n, n, n, &one, x, n, y, n, &one, z, n));
  return !failed;
}

// The argument is n, which is at least 320.
int main(int argc, char **argv) {
  const int n = argc > 1 ? std::max(320, atoi(argv[1])) : 4096;
  const size_t bytes = 3 * sizeof(float) * n * n;
  float *x;
  if (cudaMalloc(&x, bytes) || cudaMemset(x, 0, bytes)) return 1;
  measure_runtime(x);
  return !measure_blas(x, n) || cudaGetLastError();
}
