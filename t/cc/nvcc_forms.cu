// Forms that nvcc accepts and clang alone would not. It prints a sum to which each kernel adds.
// clang-format off
#include <nvToolsExt.h>
#include <texture_types.h>

template <class T> struct Box {
  T value;
  __host__ __device__ Box();
  __host__ __device__ T *address();
};
template <class T> Box<T>::Box() : value(0) {}
template <class T>
T *Box<T>::address() { return &value; }

struct Point {
  __host__ __device__ int twice() const;
  int x = 0;
};
int Point::twice() const { return 2 * x; }

template <class T> __global__ void through_shared(int *sum) {
  __shared__ Box<T> boxes[2][4];
  static __shared__ Point point;
  *boxes[1][threadIdx.x].address() = threadIdx.x, point.x = 5;
  __syncthreads();
  atomicAdd(sum, boxes[1][3 - threadIdx.x].value + point.twice() + sizeof boxes / sizeof(T));
}

__global__ void count(int *sum) { atomicAdd(sum, 100); }

int main() {
  int *sum;
  cudaMallocManaged(&sum, sizeof *sum);
  *sum = 0;
  nvtxRangePush("kernels");
  through_shared<short> << <1, 16 >> 2 >> > (sum);
  through_shared<long> << < 1, 4 >> >(sum);
  count<<<{1, 2}, {3, 1, 2}>>>(sum);
  cudaDeviceSynchronize();
  nvtxRangePop();
  printf("%d\n", *sum);
  return cudaFree(sum);
}
