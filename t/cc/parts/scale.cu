#include "fill.h"

static __device__ int factor = 3;
static __global__ void scale(int *values) {
  extern __shared__ alignas(16) int staged[];
  staged[threadIdx.x] = values[threadIdx.x];
  values[threadIdx.x] = staged[threadIdx.x] * factor;
}

void fill_and_scale(int *values, int count, int value) {
  fill<<<1, count>>>(values, value);
  scale<<<1, count, count * sizeof(int)>>>(values);
}
