// Plain CUDA as people write it, with no include and no name of gpuplex's.
#include "dialect_check.h"

#if !defined __CUDACC__ || !defined __NVCC__ || defined __HIPCC__ ||                               \
    defined __HIP_DEVICE_COMPILE__ || (__CUDA_ARCH__ < 520) != defined __GPX_HOST_PASS
#error "a source in CUDA's spelling sees CUDA's macros and none of HIP's"
#endif

// Neither a comment's GPX_WARP_SIZE nor a skipped line makes this source any less plain.
#ifdef __HIPCC__
#include <hip/hip_runtime.h>
gpx_lane_mask skipped = hipThreadIdx_x;
#endif

extern "C" __global__ void describe(int *out) {
  out[0] = warpSize;
#ifdef __CUDA_ARCH__
  out[1] = __CUDA_ARCH__;
#endif
}

#define FULL 0xffffffff
#define LANE int(threadIdx.x % 32)

// The source's own names

typedef unsigned long long uint64_t;
#ifndef __GPX_CC // a whole program has the C library's, as under nvcc
typedef long long int64_t;
#endif
typedef unsigned int uint;

inline __device__ float2 operator*(float2 a, float2 b) {
  return make_float2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x);
}
inline __device__ void operator+=(int3 &a, int3 b) { a = make_int3(a.x + b.x, a.y + b.y, 0); }

__device__ float atomicMax(float *address, float value) {
  return __int_as_float(atomicMax(reinterpret_cast<int *>(address), __float_as_int(value)));
}

#if __CUDA_ARCH__ < 600
__device__ double atomicAdd(double *address, double value) {
  uint64_t *word = reinterpret_cast<uint64_t *>(address), seen = *word, old;
  do {
    old = seen;
    seen = atomicCAS(word, old, __double_as_longlong(__longlong_as_double(old) + value));
  } while (seen != old);
  return __longlong_as_double(old);
}
#endif

__device__ float2 __shfl_down(float2 v, unsigned step) {
  return make_float2(__shfl_down_sync(FULL, v.x, step), __shfl_down_sync(FULL, v.y, step));
}

// The call inside must reach the built-in function, and not this template again.
template <class T> __device__ T __shfl_xor_sync(unsigned mask, T pair, int bits) {
  return {__shfl_xor_sync(mask, pair.x, bits), __shfl_xor_sync(mask, pair.y, bits)};
}

struct Counter {
  __device__ int __lane_id() const { return 7; }
};

CASE(own_names) {
  float2 product = make_float2(1, 2) * make_float2(3, opaque(4));
  int3 sum = make_int3(1, 2, 3);
  sum += sum;
  EXPECT(product.x == -5 && product.y == 10 && sum.y == 4 && sum.z == 0);
  EXPECT(__shfl_down(make_float2(LANE, 0), 1u).x == min(LANE + 1, 31));
  EXPECT(__shfl_xor_sync(FULL, make_int2(LANE, -LANE), 1).y == -(LANE ^ 1));
  EXPECT(Counter().__lane_id() == 7);
  atomicMax(reinterpret_cast<float *>(scratch), float(threadIdx.x));
  atomicAdd(reinterpret_cast<double *>(scratch + 2), 0.5);
  __syncthreads();
  EXPECT(__uint_as_float(scratch[0]) == blockDim.x - 1);
  EXPECT(*reinterpret_cast<double *>(scratch + 2) == blockDim.x * 0.5);
}

// What nvcc gives without an include

const float gain = 1.5f;
namespace physics {
typedef double real;
static const real loss = -gain; // a comment's ; and { do not end a statement
const real net = 2 * loss;
} // namespace physics
__constant__ float table[2] = {gain * 2, physics::net};

__host__ __device__ inline void count(uint *address) {
#ifdef __CUDA_ARCH__
  atomicAdd(address, 1u);
#else
  ++*address;
#endif
}

struct Padded {
  ushort first;
  ulong second;
};

CASE(without_includes) {
  EXPECT(physics::net == -3 && table[opaque(0)] == 3 && table[opaque(1)] == -3);
  EXPECT(INT_MAX == 0x7fffffff && offsetof(Padded, second) == 8 && scratch != NULL);
  const uint3 thread = threadIdx;
  const dim3 block = blockDim;
  EXPECT(thread.x == threadIdx.x && block.x == blockDim.x && block.z == 1);
  char room[sizeof(int)] __align__(4);
  EXPECT(*new (room) int(5) == 5);
  const float narrowed[] = {opaque(16777217)};
  EXPECT(narrowed[0] == 16777216);
  count(scratch);
  __syncthreads();
  EXPECT(scratch[0] == blockDim.x);
}

// Warps of 32 lanes, whatever the device's width

CASE(warps_have_32_lanes) {
  const int me = threadIdx.x, first = me - LANE;
  EXPECT(warpSize == 32 && sizeof(__ballot_sync(FULL, 1)) == 4);
  EXPECT(__shfl_sync(FULL, me, 0) == first && __shfl_sync(FULL, me, 33) == first + 1);
  EXPECT(__shfl_down_sync(FULL, me, 16) == (LANE < 16 ? me + 16 : me));
  EXPECT(__shfl_up_sync(FULL, me * 1e-3, 1) == (LANE ? me - 1 : me) * 1e-3);
  EXPECT(__shfl_xor(me, 31) == (me ^ 31));
  const unsigned votes = __ballot_sync(FULL, LANE == me / 32);
  EXPECT(votes == 1u << me / 32 && __ballot(LANE > me / 32) == ~1u << me / 32);
  EXPECT(!!__any_sync(FULL, me == 40) == (me / 32 == 1));
  EXPECT(!!__all_sync(FULL, me != 40) == (me / 32 != 1));
  EXPECT(!!__uni_sync(FULL, me < 40) == (me / 32 != 1));
  if (LANE < 8) EXPECT(__ballot_sync(0xff, 1) == 0xff && __shfl_sync(0xff, me, 7) == first + 7);
  if (me / 32 % 2) EXPECT(__shfl_sync(FULL, me, 3) == first + 3 && __activemask() >> LANE & 1);
}

CASE(matches) {
  const int warp = threadIdx.x / 32;
  EXPECT(__match_any_sync(FULL, LANE % 4 + warp) == 0x11111111u << LANE % 4);
  EXPECT(__match_any_sync(FULL, (1ull << 40) * (LANE / 16)) == 0xffffu << LANE / 16 * 16);
  EXPECT(__match_any_sync(FULL, LANE ? 0.0f : -0.0f) == (LANE ? ~1u : 1u));
  int same = -1;
  EXPECT(__match_all_sync(FULL, warp * 0.5, &same) == FULL && same);
  EXPECT(__match_all_sync(FULL, LANE / 31, &same) == 0 && !same);
  const unsigned group = __match_any_sync(FULL, LANE % 3);
  EXPECT(__match_all_sync(group, LANE % 3, &same) == group && same);
}

CASE(reductions) {
  const int warp = threadIdx.x / 32;
  EXPECT(__reduce_add_sync(FULL, LANE - warp) == 496 - 32 * warp);
  EXPECT(__reduce_min_sync(FULL, 5 - LANE) == -26 && __reduce_max_sync(FULL, 5 - LANE) == 5);
  EXPECT(__reduce_min_sync(FULL, 5u - LANE) == 0 && __reduce_max_sync(FULL, 5u - LANE) == ~0u);
  EXPECT(__reduce_or_sync(FULL, 1u << LANE) == FULL && __reduce_and_sync(FULL, LANE | 64u) == 64);
  const unsigned group = 0x11111111u << LANE % 4;
  EXPECT(__reduce_xor_sync(group, 1u << LANE) == group);
  if (LANE >= 29) EXPECT(__reduce_add_sync(0xe0000000, LANE) == 90);
}

// Old idioms

__device__ void add_last_warp(volatile unsigned *sums, unsigned me) {
  sums[me] += sums[me + 32];
  sums[me] += sums[me + 16];
  sums[me] += sums[me + 8];
  sums[me] += sums[me + 4];
  sums[me] += sums[me + 2];
  sums[me] += sums[me + 1];
}

CASE(volatile_last_warp) {
  __shared__ unsigned sums[256];
  sums[threadIdx.x] = threadIdx.x;
  for (unsigned half = 128; __syncthreads(), half > 32; half /= 2)
    if (threadIdx.x < half) sums[threadIdx.x] += sums[threadIdx.x + half];
  if (threadIdx.x < 32) add_last_warp(sums, threadIdx.x);
  if (threadIdx.x == 0) EXPECT(sums[0] == 255 * 128);
}

__device__ int fill_without_returning(unsigned *cells, int count) {
  for (int i = 0; i < count; i++) cells[i] = i + 1;
}

CASE(missing_return) {
  fill_without_returning(scratch, opaque(3));
  EXPECT(scratch[2] == 3 && scratch[3] == 0);
}

__device__ __noinline__ float overwrite(float *real, int *bits) {
  *real = 1;
  *bits = 0x40000000;
  return *real;
}

CASE(type_punning) {
  EXPECT(overwrite(reinterpret_cast<float *>(scratch), opaque(reinterpret_cast<int *>(scratch))) ==
         2);
}
