// What the host backend promises beyond the portable dialect, and what it refuses at run time.
#include <cooperative_groups.h>

#include <curand_kernel.h>

#include "../kernels/dialect_check.h"

#define LANE (threadIdx.x % GPX_WARP_SIZE)
#define LANES(pattern) gpx_lane_mask(pattern)

constexpr gpx_lane_mask every = LANES(~0ull), odd = LANES(0xaaaaaaaaaaaaaaaa);

__device__ gpx_lane_mask company() { return __ballot(1); }

struct Asker {
  __device__ gpx_lane_mask ask() const { return __activemask(); }
};

CASE(branches_reconverge) {
  Asker asker;
  if (LANE % 2) EXPECT(__activemask() == odd);
  else EXPECT(company() == LANES(~odd));
  EXPECT(company() == every);
  if (LANE % 2) EXPECT(asker.ask() == odd);
  EXPECT(asker.ask() == every);
  EXPECT((LANE % 2 ? company() : odd) == odd);
  switch (LANE % 2) {
  case 0: break;
  default: EXPECT(company() == odd);
  }
  EXPECT(__shfl_xor(LANE, 1) == (LANE ^ 1));
}

CASE(loops_reconverge) {
  for (unsigned round = 0; round < 3; round++) {
    EXPECT(company() == every);
    if (LANE % 2 == 0) continue;
    EXPECT(company() == odd);
  }
  unsigned round = 0;
  while (round < LANE % 4) {
    EXPECT(__popcll(company()) == int(3 - round) * warpSize / 4);
    round++;
  }
  EXPECT(company() == every);
  do EXPECT(company() == (round++ == LANE % 4 ? every : odd));
  while (round < LANE % 4 + 1 + LANE % 2);
  const unsigned remainders[] = {0, 1};
  for (unsigned remainder : remainders)
    if (LANE % 2 == remainder) EXPECT(company() == (remainder ? odd : LANES(~odd)));
  round = 0;
  for (unsigned remainder : remainders) {
    round++;
    if (remainder == LANE % 2) break;
    EXPECT(company() == odd);
  }
  EXPECT(round == 1 + LANE % 2);
  while (unsigned left = 5 - round++)
    if (left == 2) break;
  EXPECT(round == 4 && company() == every);
}

CASE(matches_and_reductions) {
  int same = 0;
  EXPECT(__match_any_sync(every, LANE % 2) == (LANE % 2 ? odd : LANES(~odd)));
  EXPECT(__match_all_sync(every, 2.5, &same) == every && same);
  EXPECT(__match_all_sync(every, LANE, &same) == 0 && !same);
  if (LANE % 2) EXPECT(__match_any(1) == odd && __match_all(1, &same) == odd);
  EXPECT(__reduce_add_sync(every, LANE) == unsigned(warpSize * (warpSize - 1) / 2));
  EXPECT(__reduce_min_sync(every, -int(LANE)) == 1 - warpSize);
}

// At width 64, half of the warp is at the barrier.
CASE(full_mask_in_a_branch) {
  if (threadIdx.x < 32) EXPECT(__shfl_sync(0xffffffff, threadIdx.x, 31) == 31);
  __syncthreads();
}

// Each thread waits for a later one.
CASE(spinning_threads_make_progress) {
  volatile unsigned *turns = scratch + blockIdx.x;
  while (*turns != blockDim.x - 1 - threadIdx.x) {
  }
  EXPECT(atomicAdd(scratch + blockIdx.x, 1u) == blockDim.x - 1 - threadIdx.x);
}

// Nothing shows that this call stops, so the first threads of a block are run in a plain loop.
template <class Function> __device__ void call(Function function) { function(); }
static __device__ void hidden_barrier() { __syncthreads(); }

CASE(unforeseen_barrier) {
  __shared__ unsigned values[256];
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x, rank = threadIdx.y * 16 + threadIdx.x;
  if (blockIdx.x % 3 == 0 || rank < 20 * blockIdx.x) return;
  values[rank] = index;
  call(hidden_barrier);
  EXPECT(values[255] == blockIdx.x * 16 + 15 && values[rank] == index);
  EXPECT(index == blockIdx.x * blockDim.x + threadIdx.x && rank == threadIdx.y * 16 + threadIdx.x);
}

CASE(counts_some_blocks) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index % (1 << 20) == 1) EXPECT(index / 2 == blockIdx.x && threadIdx.x == 1);
}

CASE(short_index) {
  unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index % (1 << 30) == 1) EXPECT(index / 1000 == blockIdx.x && index % 1000 == threadIdx.x);
}

CASE(long_index) {
  size_t index = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
  if (index % (1 << 30) == 1) EXPECT(blockIdx.x % (1 << 20) == 0 && threadIdx.x == 1);
}

CASE(rounds_to_nearest) { EXPECT(opaque(1.f) + opaque(1e-10f) == 1); }

CASE(waits_for_the_host) {
  while (!*static_cast<volatile unsigned *>(scratch)) __nanosleep(100);
}

CASE(traps) {
  if (blockIdx.x == 2 && threadIdx.x == 5) __trap();
  __syncthreads();
}

CASE(asserts) { assert(threadIdx.x < 7); }

CASE(draws_an_undocumented_sequence) {
  curandStatePhilox4_32_10_t state;
  curand_init(1, 0, 0, &state);
  curand_poisson(&state, 100);
}

CASE(aborts) { abort(); }

CASE(waits_for_a_lane_at_the_barrier) {
  if (threadIdx.x != 3) __syncwarp(0xf | gpx_lane_mask(1) << LANE);
  __syncthreads();
}

CASE(is_not_in_its_own_mask) { __syncwarp(0x3); }

CASE(shuffles_in_segments_of_five) { scratch[0] = __shfl(1, 0, opaque(5)); }

CASE(syncs_the_grid) {
  if (blockIdx.x != 1) cooperative_groups::this_grid().sync();
}

CASE(overruns_shared_memory) {
  extern __shared__ unsigned words[];
  words[threadIdx.x] = 1;
}

__device__ unsigned descend(unsigned depth);
__device__ unsigned step_down(unsigned depth) { return opaque(descend(depth + 1)); }
__device__ unsigned descend(unsigned depth) { return depth ? opaque(step_down(depth)) : 0; }

CASE(recurses_for_ever) { scratch[0] = descend(1); }
