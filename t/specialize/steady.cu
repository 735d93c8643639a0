// A program that knows nothing of gpuplex's settings. settings.sh builds it with gpuplex-cc.
#include <cstdio>
#include <cstring>
#include <unistd.h>

enum { THREADS = 64, LAUNCHES = 100, REPLAYS = 5 };

__host__ __device__ unsigned mix(unsigned value, int rounds, unsigned divisor) {
  for (int i = 0; i < rounds; i++) value = value * 1664525 + value / divisor + i;
  return value;
}

__global__ void stir(unsigned *values, int rounds, unsigned divisor) {
  values[threadIdx.x] = mix(values[threadIdx.x] + threadIdx.x, rounds, divisor);
}

template <class T> __global__ void count(T *total) { ++*total; }

static unsigned *values, *total, expected[THREADS];

static void stir_both(cudaStream_t stream) {
  stir<<<1, THREADS, 0, stream>>>(values, 5, 7);
  for (unsigned i = 0; i < THREADS; i++) expected[i] = mix(expected[i] + i, 5, 7);
}

static void replay_a_graph(cudaStream_t stream) {
  cudaGraph_t graph;
  cudaGraphExec_t executable;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  for (int i = 0; i < 8; i++) count<<<1, 1, 0, stream>>>(total);
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, 0);
  for (int i = 0; i < REPLAYS; i++) cudaGraphLaunch(executable, stream);
  cudaGraphExecDestroy(executable);
  cudaGraphDestroy(graph);
}

// The first kernel has long ended when the last begins, but nothing orders the two.
static void race(cudaStream_t first, cudaStream_t second) {
  count<<<1, 1, 0, first>>>(total);
  for (int i = 0; i < LAUNCHES; i++) stir_both(first), usleep(100);
  count<<<1, 1, 0, second>>>(total);
}

// Usage: steady [race | until FILE]. With a file it goes on until that exists.
int main(int argc, char **argv) {
  cudaStream_t first, second;
  cudaStreamCreate(&first);
  cudaStreamCreate(&second);
  cudaMalloc(&values, sizeof expected + sizeof *total);
  cudaMemset(values, 0, sizeof expected + sizeof *total);
  total = values + THREADS;
  if (argc == 2) race(first, second);
  for (int i = 0; i < LAUNCHES || (argc == 3 && access(argv[2], F_OK) != 0); i++) stir_both(first);
  replay_a_graph(second);
  cudaError_t error = cudaDeviceSynchronize();
  unsigned got[THREADS + 1];
  cudaMemcpy(got, values, sizeof got, cudaMemcpyDeviceToHost);
  bool is_right = !error && !memcmp(got, expected, sizeof expected) && got[THREADS] == 8 * REPLAYS;
  puts(is_right ? "all is right" : "something is wrong");
  cudaStreamDestroy(first);
  cudaStreamDestroy(second);
  cudaFree(values);
  return !is_right;
}
