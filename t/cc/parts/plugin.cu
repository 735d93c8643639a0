// A library that is loaded and unloaded, in HIP's spelling. Its static names are scale.cu's too.
#include <hip/hip_runtime.h>

#include "fill.h"

static __device__ int factor = 5;
static __global__ void scale(int *values) { values[hipThreadIdx_x] *= factor++; }

extern "C" void plugin(int *values, int count, int value) {
  hipLaunchKernelGGL(HIP_KERNEL_NAME(fill<int>), 1, count, 0, 0, values, value);
  hipLaunchKernelGGL(scale, 1, 1, 0, 0, values);
}
