// A whole program that checks itself: the language, the C++ library in kernels, and variables.
#include <algorithm>
#include <array>
#include <cassert>
#include <climits>
#include <cmath>
#include <complex>
#include <cstdio>
#include <iostream>
#include <numeric>
#include <string_view>
#include <vector>

#include <cooperative_groups.h>
#include <cuda_fp16.h>

static int failures, checks;
#define CHECK(...)                                                                                 \
  (checks++, (__VA_ARGS__) || (std::cout << "line " << __LINE__ << " failed\n", failures++))

__device__ int counter = 5;
static __device__ int hidden;
__constant__ float weights[3];
__managed__ int shared_with_host = 7;

template <class F> __global__ void for_each(int n, F f) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) f(i);
}

static __global__ void use_variables() {
  assert(blockDim.x == 1);
  hidden = counter++ + int(weights[2]) + shared_with_host++;
}

#pragma clang diagnostic ignored "-Wreturn-type"
struct Sum {
  int value;
  __device__ Sum &operator+=(int more) { value += more; }
};

__device__ unsigned low_bits(int count) { return (1u << count) - 1; }
__global__ void hash(int *out) {
  out[threadIdx.x] = (int(threadIdx.x) * 1103515245 & INT_MAX) % 100;
}

namespace {
struct Mixed {
  char tag;
  double2 pair;
  float3 triple;
  __half small;
};

__global__ void measure(Mixed m, float *out) {
  out[0] = sizeof m;
  out[1] = float(m.tag + m.pair.y) + m.triple.z + __half2float(m.small);
  out[2] = warpSize;
}
} // namespace

__global__ void __launch_bounds__(64) sum(const float *in, float *out) {
  extern __shared__ float partial[];
  float value = __ldg(in + threadIdx.x);
  for (int distance = 16; distance; distance /= 2) value += __shfl_down_sync(~0u, value, distance);
  if (threadIdx.x % 32 == 0) partial[threadIdx.x / 32] = value;
  cooperative_groups::this_thread_block().sync();
  if (threadIdx.x == 0) atomicAdd(out, partial[0] + partial[1]);
}

__host__ __device__ float mathematics(float x, int n) {
  using namespace std;
  const string_view word = n == 3 ? "three" : "other";
  x += word.find('r') + (word == "three") - 3.f;
  array<int, 4> some = {n, 1, 7, 3};
  swap(some[0], some.at(n));
  reverse(some.begin(), some.end());
  complex<float> z = exp(complex<float>(0, x)) * complex<float>(2, x);
  return std::sin(x) + sinf(x) + pow(x, n) + std::log(n) + std::exp(double(x)) + rsqrtf(x) +
         abs(z) + min(x, 2.0f) + max(n, 1) + *max_element(some.begin(), some.end()) +
         accumulate(some.begin(), some.end(), 0) + std::isnan(x) + std::fmax(x, 1) + erfinvf(x / 4);
}

template <class T> T *managed(size_t count) {
  T *memory = nullptr;
  cudaMallocManaged(&memory, count * sizeof(T));
  std::fill_n(memory, count, T());
  return memory;
}

// Kernels can be launched, and managed variables used, before main().
static const int before_main = [] {
  use_variables<<<1, 1>>>();
  cudaDeviceSynchronize();
  return shared_with_host;
}();

static int launch_among_arguments(float *out) {
  for_each<<<1, 2>>>(2, [=] __device__(int i) { out[i] = 9; });
  return 3;
}

int main() {
  CHECK(before_main == 8);
  const float given[] = {1, 2, 30};
  int found = 0;
  cudaMemcpyToSymbol(weights, given, sizeof given);
  shared_with_host = 100;
  void (*by_pointer)() = use_variables;
  by_pointer<<<1, 1>>>();
  cudaMemcpyFromSymbol(&found, hidden, sizeof found);
  CHECK(found == 136 && shared_with_host == 101);

  float *out = managed<float>(64), *total = managed<float>(1);
  measure<<<1, 1>>>(Mixed{1, {0, 20}, {0, 0, 300}, __float2half(0.5f)}, out);
  cudaDeviceSynchronize();
  CHECK(out[0] == sizeof(Mixed) && out[1] == 321.5f && out[2] == 32);

  for_each<<<1, 4>>>(launch_among_arguments(out), [=] __device__(int i) { out[i] += 1; });
  cudaDeviceSynchronize();
  CHECK(out[0] == 10 && out[2] == 33);

  std::iota(out, out + 64, 1.0f);
  sum<<<2, 64, 2 * sizeof(float)>>>(out, total);
  cudaDeviceSynchronize();
  CHECK(*total == 64 * 65);

  for_each<<<1, 8>>>(8,
                     [=] __host__ __device__(int i) { out[i] = mathematics(0.5f + i / 4.f, 3); });
  cudaDeviceSynchronize();
  for (int i = 0; i < 8; i++) CHECK(std::abs(out[i] - mathematics(0.5f + i / 4.f, 3)) < 1e-3f);

  int *whole = managed<int>(3);
  for_each<<<1, 1>>>(1, [=] __device__(int i) {
    float huge = 1e30f;
    whole[0] = int(huge);
    whole[1] = int(i ? 1 : -huge);
    whole[2] = 1 + int(unsigned(-huge));
  });
  cudaDeviceSynchronize();
  CHECK(whole[0] == INT_MAX && whole[1] == INT_MIN && whole[2] == 1);

  // Only the leader sets `ticket`, which is no reason to let the others take one.
  whole[0] = 0;
  for_each<<<1, 32>>>(32, [=] __device__(int i) {
    auto warp = cooperative_groups::tiled_partition<32>(cooperative_groups::this_thread_block());
    int ticket;
    if (i == 0) ticket = atomicAdd(whole, 1);
    atomicAdd(whole, 100 * warp.shfl(ticket, 0));
  });
  cudaDeviceSynchronize();
  CHECK(whole[0] == 1);

  // C++ leaves each of these open, and nvcc gives what was meant.
  int *open = managed<int>(8);
  std::fill_n(open, 8, 0);
  open[7] = 0x80fe0200;
  for_each<<<1, 3>>>(3, [=] __device__(int i) {
    if (threadIdx.x != 2) return;
    Sum sum = {1};
    sum += 2;
    open[0] = sum.value;
    int quotient = 1000 / open[6];
    open[1] = open[6] ? quotient : -7;
    open[2] = low_bits(32);
    for (int at = 0; at < 4; at++) open[3] += reinterpret_cast<bool *>(open + 7)[at] ? 1 : 0;
  });
  hash<<<1, 3>>>(open + 4);
  cudaDeviceSynchronize();
  CHECK(open[0] == 3 && open[1] == -7 && open[2] == -1 && open[3] == 3);
  CHECK(open[6] == int((2 * 1103515245u & INT_MAX) % 100));
  cudaFree(open);
  cudaFree(whole);

  CHECK(cudaGetLastError() == cudaSuccess);
  sum<<<1, 65>>>(out, total);
  CHECK(cudaGetLastError() != cudaSuccess);
  cudaFree(out);
  cudaFree(total);
  std::cout << checks << " checks, " << failures << " failed\n";
  return failures != 0;
}
