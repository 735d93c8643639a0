// Does on the host target what its argument names.
#include <cassert>
#include <cstdio>
#include <string>

__global__ void prints(int n) { printf("thread %d of %d has %.1f\n", int(threadIdx.x), n, 0.5); }
__global__ void asserts(int n) { assert(threadIdx.x < n); }
__device__ int deeper(int n) { return n ? deeper(n + 1) % 1000 + deeper(n + 2) : 0; }
__global__ void recurses(int *out) { *out = deeper(1); }
__global__ void overruns(int *out) { out[threadIdx.x] = 1; }

// Asks the dialect whether the block runs as a whole, in loops between its barriers.
template <class T> __global__ void is_cut(T *out) {
  extern __shared__ int values[];
  assert(out);
#ifdef GPX_BACKEND_HOST
  values[threadIdx.x] = __gpx::__took_block;
#endif
  __syncthreads();
  atomicAdd(out, values[blockDim.x - 1 - threadIdx.x]);
}

int main(int, char **argv) {
  const std::string what = argv[1];
  int *out, result = 0;
  cudaMalloc(&out, sizeof *out);
  cudaMemset(out, 0, sizeof *out);
  if (what == "prints") prints<<<1, 2>>>(2);
  if (what == "asserts") asserts<<<1, 4>>>(3);
  if (what == "recurses") recurses<<<1, 1>>>(out);
  if (what == "overruns") overruns<<<1, 2>>>(out);
  if (what == "is_cut") is_cut<<<1, 64, 64 * sizeof(int)>>>(out);
  const cudaError_t error = cudaMemcpy(&result, out, sizeof result, cudaMemcpyDeviceToHost);
  printf("%s, %d\n", cudaGetErrorName(error), result);
  return error != cudaSuccess;
}
