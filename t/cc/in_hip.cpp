// A program as it is written for hipcc: a C++ file in HIP's spelling, with the device's own warps.
// It prints a product and a sum that show whether the two were fused.
#include <hip/hip_runtime.h>

#include <cstdio>
#include <future>
#include <stdexcept>

__constant__ int offset;

struct Shape {
  __device__ virtual int corners() const = 0;
};
struct Square : Shape {
  __device__ int corners() const override { return 4; }
};

__device__ int twice(int x) { return 2 * x; }
__device__ int (*chosen)(int) = twice;

__global__ void count(int *out, int (*function)(int)) {
  const Square square;
  const Shape *volatile shape = &square;
  const int lanes = __popcll(__ballot(1));
  if (hipThreadIdx_x == 0) out[0] = lanes, out[1] = function(shape->corners()) + offset;
}

__global__ void multiply_add(float2 *x) { x[0] = x[0] * x[0] + x[1]; }

static void require(hipError_t error) {
  if (error != hipSuccess) throw std::runtime_error(hipGetErrorName(error));
}

static void run() {
  int *out, hundred = 100, (*function)(int);
  float2 *x;
  hipDeviceProp_t device;
  require(hipGetDeviceProperties(&device, 0));
  require(hipMallocManaged(&out, 2 * sizeof *out));
  require(hipMallocManaged(&x, 2 * sizeof *x));
  require(hipMemcpyToSymbol(HIP_SYMBOL(offset), &hundred, sizeof hundred));
  require(hipMemcpyFromSymbol(&function, HIP_SYMBOL(chosen), sizeof function));
  x[0] = {1 + 0x1p-13f, 0}, x[1] = {-1 - 0x1p-12f, 0};
  hipLaunchKernelGGL(count, 1, 64, 0, 0, out, function);
  multiply_add<<<1, 1>>>(x);
  require(hipDeviceSynchronize());
  printf("%s warps, %d, %s\n", out[0] == device.warpSize ? "own" : "other", out[1],
         x[0].x == 0 ? "rounded twice" : "fused");
  require(hipFree(out));
  require(hipFree(x));
}

int main() { std::async(std::launch::async, run).get(); }
