// Shuffles and votes. Every kernel here is right at any warp width.
#include "dialect_check.h"

#if defined GPX_BACKEND_CUDA + defined GPX_BACKEND_HIP + defined GPX_BACKEND_HOST !=               \
    !defined __GPX_HOST_PASS
#error "exactly one backend's macro is defined"
#endif
static_assert(sizeof(gpx_lane_mask) * 8 >= GPX_WARP_SIZE && gpx_lane_mask(-1) > 0, "a ballot fits");

#define ALL 0xffffffffu
#define LANE int(threadIdx.x % GPX_WARP_SIZE)
#define EVERY_LANE (~0ull >> (64 - GPX_WARP_SIZE))

extern "C" __global__ void widths(int *out) {
  out[0] = GPX_WARP_SIZE;
  out[1] = warpSize;
}

struct CudaSpelling {
  template <class T> static __device__ T down(T value, int step) {
    return __shfl_down_sync(ALL, value, step);
  }
};

struct HipSpelling {
  template <class T> static __device__ T down(T value, int step) {
    return __shfl_down(value, step);
  }
};

template <class Spelling, class T> __device__ T warp_sum(T value) {
  for (int step = warpSize / 2; step; step /= 2) value += Spelling::down(value, step);
  return value;
}

template <class Spelling, class T> __device__ void block_sum(const T *in, T *sums, int n) {
  __shared__ T partial[1024 / GPX_WARP_SIZE];
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  T sum = warp_sum<Spelling>(i < n ? in[i] : T(0));
  if (LANE == 0) partial[threadIdx.x / warpSize] = sum;
  __syncthreads();
  if (threadIdx.x >= warpSize) return;
  sum = warp_sum<Spelling>(threadIdx.x < blockDim.x / warpSize ? partial[threadIdx.x] : T(0));
  if (threadIdx.x == 0) sums[blockIdx.x] = sum;
}

extern "C" __global__ void sum_in_cuda_spelling(const double *in, double *sums, int n) {
  block_sum<CudaSpelling>(in, sums, n);
}

extern "C" __global__ void sum_in_hip_spelling(const double *in, double *sums, int n) {
  block_sum<HipSpelling>(in, sums, n);
}

CASE(shuffles) {
  int me = threadIdx.x, first = me - LANE, last = first + warpSize - 1;
  EXPECT(int(__lane_id()) == LANE);
  EXPECT(__shfl_sync(ALL, me, 5) == first + 5);
  EXPECT(__shfl(me, LANE + 1) == (me == last ? first : me + 1));
  EXPECT(__shfl_up_sync(ALL, me, 3) == (LANE < 3 ? me : me - 3));
  EXPECT(__shfl_up(me, 1) == (LANE < 1 ? me : me - 1));
  EXPECT(__shfl_down_sync(ALL, me, 3) == (me + 3 > last ? me : me + 3));
  EXPECT(__shfl_xor_sync(ALL, me, warpSize / 2) == (me ^ warpSize / 2));
  EXPECT(__shfl_xor(me * 0.5f, 1) == (me ^ 1) * 0.5f);
  EXPECT(__shfl_xor_sync(ALL, me + 1e-9, 2) == (me ^ 2) + 1e-9);
  EXPECT(__shfl_sync(ALL, (1ull << 40) * me, 1) == (1ull << 40) * (first + 1));
}

CASE(shuffles_in_segments) {
  int me = threadIdx.x, first = me / 8 * 8;
  EXPECT(__shfl_sync(ALL, me, 2, 8) == first + 2);
  EXPECT(__shfl_sync(ALL, me, 11, 8) == first + 3);
  EXPECT(__shfl_up_sync(ALL, me, 2, 8) == (me % 8 < 2 ? me : me - 2));
  EXPECT(__shfl_down_sync(ALL, me, 2, 8) == (me % 8 > 5 ? me : me + 2));
  EXPECT(__shfl_xor_sync(ALL, me, 8, 8) == (me & 8 ? me - 8 : me));
}

struct Pair {
  int first;
  bool second;
};
template <class T> __device__ T from_leader(T value) { return __shfl_sync(ALL, value, 0); }
__device__ Pair from_leader(Pair pair) {
  return {from_leader(pair.first), from_leader(int(pair.second)) != 0};
}
__device__ unsigned leaders_ticket(unsigned *counter) {
  unsigned ticket;
  if (LANE == 0) ticket = atomicAdd(counter, 1u);
  return ticket;
}

// A compiler that took the unset values for proof that every lane is the leader would drop the
// `if`.
CASE(values_that_only_the_leader_has_set) {
  __shared__ unsigned counters[1024 / GPX_WARP_SIZE];
  unsigned *counter = &counters[threadIdx.x / GPX_WARP_SIZE], passed;
  if (LANE == 0) *counter = 0;
  __syncwarp();
  if (LANE == 0) passed = atomicAdd(counter, 1u);
  EXPECT(from_leader(passed) == 0);
  EXPECT(__shfl_sync(ALL, leaders_ticket(counter), 0) == 1);
  Pair pair;
  if (LANE == 0) pair = {int(atomicAdd(counter, 1u)), true};
  pair = from_leader(pair);
  EXPECT(pair.first == 2 && pair.second);
  __syncwarp();
  EXPECT(*counter == 3);
}

CASE(votes) {
  EXPECT(__ballot_sync(ALL, 7) == EVERY_LANE && __ballot(0) == 0);
  EXPECT(__ballot_sync(ALL, LANE % 2) == (0xaaaaaaaaaaaaaaaaull & EVERY_LANE));
  EXPECT(__ballot(LANE == warpSize - 1) == gpx_lane_mask(1) << (GPX_WARP_SIZE - 1));
  EXPECT(__any_sync(ALL, LANE == warpSize - 1) && !__any_sync(ALL, 0));
  EXPECT(__all_sync(ALL, 2) && !__all_sync(ALL, LANE != warpSize - 1));
  EXPECT(__any(LANE == 3) && !__all(LANE == 3) && __all(1));
}

CASE(masks_in_branches) {
  gpx_lane_mask odd = __ballot_sync(ALL, LANE % 2), even = __ballot_sync(ALL, LANE % 2 == 0);
  if (LANE % 2) {
    EXPECT(__shfl_sync(odd, LANE, 3) == 3);
    EXPECT(__ballot_sync(odd, LANE < 4) == 0xa);
  } else {
    EXPECT(__shfl_xor_sync(even, LANE, 2) == (LANE ^ 2));
    EXPECT(__all_sync(even, LANE % 2 == 0));
  }
}

// At width 64 the lower half's mask has the bits of ALL.
CASE(masks_of_halves) {
  gpx_lane_mask lower = __ballot_sync(ALL, LANE < warpSize / 2), upper = ~lower & EVERY_LANE;
  gpx_lane_mask half = LANE < warpSize / 2 ? lower : upper;
  for (int round = 0; round < 2; round++) {
    EXPECT(__ballot_sync(half, 1) == half);
    EXPECT(!!__any_sync(half, LANE == warpSize - 1) == (half == upper));
    EXPECT(__ballot_sync(ALL, 1) == EVERY_LANE);
  }
}

// A GPU may split a warp anywhere, so this is all that the active mask promises.
CASE(active_lanes) {
  if (LANE % 4) return;
  gpx_lane_mask active = __activemask();
  EXPECT(active >> LANE & 1);
  EXPECT((active & ~0x1111111111111111ull) == 0);
}

CASE(partial_last_warp) {
  int lanes = min(int(blockDim.x - (threadIdx.x - LANE)), GPX_WARP_SIZE);
  EXPECT(__ballot_sync(ALL, 1) == ~0ull >> (64 - lanes));
  EXPECT(__shfl_sync(ALL, LANE, lanes - 1) == lanes - 1);
}

CASE(warps_of_a_3d_block) {
  int rank = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  EXPECT(__shfl_sync(ALL, rank, 0) == rank / warpSize * warpSize);
}

CASE(warp_barrier) {
  __shared__ int values[256];
  for (int round = 0; round < 3; round++) {
    values[threadIdx.x] = threadIdx.x + round;
    __syncwarp();
    EXPECT(values[threadIdx.x ^ (warpSize - 1)] == int(threadIdx.x ^ (warpSize - 1)) + round);
    __syncwarp(ALL);
  }
}
