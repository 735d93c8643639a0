// Comes before every source that NVRTC compiles: gpuplex's own names, and HIP's spellings.
#define GPX_BACKEND_CUDA 1
#define GPX_WARP_SIZE 32
typedef unsigned gpx_lane_mask;

#include <gpuplex_hip_indices.h>
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

// HIP's forms involve every lane that has not yet left the kernel.
#define __shfl(...) __shfl_sync(0xffffffffU, __VA_ARGS__)
#define __shfl_up(...) __shfl_up_sync(0xffffffffU, __VA_ARGS__)
#define __shfl_down(...) __shfl_down_sync(0xffffffffU, __VA_ARGS__)
#define __shfl_xor(...) __shfl_xor_sync(0xffffffffU, __VA_ARGS__)
#define __ballot(...) __ballot_sync(0xffffffffU, __VA_ARGS__)
#define __lane_id()                                                                                \
  ((threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z)) % GPX_WARP_SIZE)

// Renamed rather than rewritten, since CUDA's C++ library has classes of these names.
#define __any gpx_any_lane
#define __all gpx_all_lanes
__device__ inline int gpx_any_lane(int vote) { return __any_sync(0xffffffffU, vote); }
__device__ inline int gpx_all_lanes(int vote) { return __all_sync(0xffffffffU, vote); }

#define unsafeAtomicAdd atomicAdd

// Some releases of NVRTC 12 declare this without defining it.
#if __CUDACC_VER_MAJOR__ < 13 && __CUDA_ARCH__ >= 610
#define __dp4a gpx_dp4a
__device__ inline int gpx_dp4a(int a, int b, int sum) {
  asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}
__device__ inline unsigned gpx_dp4a(unsigned a, unsigned b, unsigned sum) {
  asm("dp4a.u32.u32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
  return sum;
}
__device__ inline int gpx_dp4a(char4 a, char4 b, int sum) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
__device__ inline unsigned gpx_dp4a(uchar4 a, uchar4 b, unsigned sum) {
  return sum + a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}
#endif
