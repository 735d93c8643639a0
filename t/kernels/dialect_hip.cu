// A source in HIP's spelling, with what HIP has and CUDA has not.
#include <hip/hip_runtime.h>

#include "dialect_check.h"

#if defined __HIP_DEVICE_COMPILE__ == defined __GPX_HOST_PASS || !__HIP_ARCH_HAS_WARP_SHUFFLE__
#error "a source in HIP's spelling sees HIP's macros"
#endif
#if !defined GPX_BACKEND_CUDA && (defined __CUDACC__ || defined __CUDA_ARCH__ || !defined __HIPCC__)
#error "and none of CUDA's"
#endif

extern "C" __global__ void describe(int *out) { out[0] = warpSize; }

__device__ double2 operator*(double2 a, double2 b) { return {a.x * b.y, 0}; }

CASE(vector_operators) {
  float4 a = make_float4(1, 2, 3, opaque(4)), b = 2 * a + 1.0f;
  b -= a;
  b /= 2;
  EXPECT(b == make_float4(1, 1.5f, 2, 2.5f) && -b != b);
  int3 bits = make_int3(opaque(5), 6, 7) % 4 << 1;
  EXPECT((~bits & 7) == make_int3(5, 3, 1));
  EXPECT((make_double2(2, 3) * make_double2(4, 5)).x == 10);
}

CASE(atomics_on_more_types) {
  float *reals = reinterpret_cast<float *>(scratch);
  unsigned long *wide = reinterpret_cast<unsigned long *>(scratch + 4);
  atomicMin(reals, -float(threadIdx.x));
  atomicMax(reals + 1, float(threadIdx.x));
  atomicSub(reals + 2, 0.5f);
  atomicCAS(reals + 3, 0.0f, 9.0f);
  atomicAdd(wide, 1ul << 32);
  unsafeAtomicAdd(reinterpret_cast<double *>(wide + 1), 1);
  __syncthreads();
  EXPECT(reals[0] == 1.0f - blockDim.x && reals[1] == blockDim.x - 1);
  EXPECT(reals[2] == -0.5f * blockDim.x && reals[3] == 9);
  EXPECT(wide[0] >> 32 == blockDim.x && *reinterpret_cast<double *>(wide + 1) == blockDim.x);
}

CASE(warps_are_the_devices) {
  const unsigned long long all = ~0ull >> (64 - warpSize);
  const int lane = hipThreadIdx_x % warpSize;
  EXPECT(__ballot(1) == all && __shfl(lane, warpSize - 1) == warpSize - 1);
  EXPECT(__match_any(lane % 2) == (0x5555555555555555ull << lane % 2 & all));
  EXPECT(__popcll(__lanemask_lt()) == lane && __lanemask_eq() == 1ull << lane);
  EXPECT((__lanemask_lt() ^ __lanemask_eq() ^ __lanemask_gt()) == all);
  EXPECT(__reduce_add_sync(0xffffffff, 1) == warpSize);
  const auto half = __match_any_sync(0xffffffff, lane < warpSize / 2);
  EXPECT(__reduce_add_sync(half, 1) == warpSize / 2);
}
