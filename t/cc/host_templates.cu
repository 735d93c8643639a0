// A kernel that calls the C++ library's templates may call the program's own too, although they
// have no qualifier. The host target must still see their barriers and divisions.
#include <cstdio>
#include <numeric>

template <class T> T from_next_thread(T *values, T own, T zero) {
  values[threadIdx.x] = own;
  values[64] = own / zero;
  __syncthreads();
  return values[(threadIdx.x + 1) % blockDim.x];
}

__global__ void count(int *out, int zero) {
  __shared__ int values[65];
  if (threadIdx.x == 0) std::iota(values, values + 65, 100);
  __syncthreads();
  if (from_next_thread<int>(values, threadIdx.x + 1, zero) == threadIdx.x + 2) atomicAdd(out, 1);
}

int main() {
  int *out;
  cudaMallocManaged(&out, sizeof *out);
  *out = 0;
  count<<<1, 64>>>(out, 0);
  cudaDeviceSynchronize();
  printf("%d threads\n", *out);
}
