// Code that counts on a warp's lanes running in lock step. Blocks have 128 threads. Not all of it
// passes on NVIDIA's GPUs since Volta, whose lanes need not meet again after a loop.
#include "../kernels/dialect_check.h"

#define LANE (threadIdx.x % 32)

constexpr unsigned every = ~0u, odd = 0xaaaaaaaa;

template <class Pointer> __device__ void add_last_warp(Pointer sums, unsigned t) {
  sums[t] += sums[t + 32];
  sums[t] += sums[t + 16];
  for (int step = 8; step; step /= 2) sums[t] = sums[t] + sums[t + step];
}

CASE(last_warp_reduction) {
  __shared__ int sums[128];
  const unsigned t = threadIdx.x;
  sums[t] = int(t);
  __syncthreads();
  if (t < 64) sums[t] += sums[t + 64];
  __syncthreads();
  if (t < 32) add_last_warp(static_cast<volatile int *>(sums), t);
  if (t == 0) EXPECT(sums[0] == 127 * 64);
}

#define ADD_LOWER(step) (LANE >= step && (*mine += mine[-step]))

CASE(several_steps_in_one_statement) {
  __shared__ int sums[128];
  volatile int *mine = sums + threadIdx.x;
  *mine = 1;
  if (LANE < 16)
    *mine += mine[16], *mine += mine[8], *mine += mine[4], *mine += mine[2], *mine += mine[1];
  if (LANE == 0) EXPECT(*mine == 32);
  __syncthreads();
  *mine = 1;
  ADD_LOWER(1);
  ADD_LOWER(2), (ADD_LOWER(4), ADD_LOWER(8));
  EXPECT(*mine == min(LANE + 1, 16));
}

__device__ int add(int first, int second) { return first + second; }

// Each form adds the lane below to this one, which goes wrong if that lane has already stored.
#define EXPECT_PAIRS(sum, ...)                                                                     \
  __syncthreads();                                                                                 \
  *mine = 1;                                                                                       \
  __syncthreads();                                                                                 \
  if (LANE) {                                                                                      \
    __VA_ARGS__;                                                                                   \
    if (LANE > 1) EXPECT(*mine == sum);                                                            \
  }

CASE(stores_in_any_part_of_a_statement) {
  __shared__ int sums[128];
  volatile int *mine = sums + threadIdx.x;
  int seen[3] = {}, round = 0;
  EXPECT_PAIRS(2, add(*mine += mine[-1], 0))
  EXPECT_PAIRS(2, seen[(*mine += mine[-1]) % 3]++)
  EXPECT_PAIRS(4, (void)(*mine += mine[-1], *mine += mine[-1]))
  EXPECT_PAIRS(2, int unused = 0, sum = *mine += mine[-1]; seen[unused] = sum)
  EXPECT_PAIRS(2, if ((*mine += mine[-1]) > 9) round++)
  EXPECT_PAIRS(2, while ((*mine += mine[-1]) < 0) round++)
  EXPECT_PAIRS(2, for (*mine += mine[-1]; round < 0;) round++)
  EXPECT_PAIRS(4, for (round = 0; round < 2; *mine += mine[-1]) round++)
}

typedef volatile unsigned shared_word;

// Each lane reads what a lower one is about to overwrite.
__device__ unsigned scan(shared_word *row, unsigned value) {
  row[LANE] = value;
  if (LANE >= 1) row[LANE] += row[LANE - 1];
  if (LANE >= 2) row[LANE] = value = row[LANE] + row[LANE - 2];
  for (unsigned step = 4; step < 32; step *= 2)
    if (LANE >= step) row[LANE] += row[LANE - step];
  return row[LANE];
}

struct Mailbox {
  volatile int letter;
};

CASE(scans_and_broadcasts) {
  __shared__ unsigned rows[4][32];
  __shared__ Mailbox boxes[4];
  for (int round = 1; round < 4; round++) {
    EXPECT(scan(rows[threadIdx.x / 32], round) == round * (LANE + 1));
    if (LANE == 31) boxes[threadIdx.x / 32].letter = round;
    EXPECT(boxes[threadIdx.x / 32].letter == round);
  }
}

// Lanes that count in the same bin tag their stores, and those that lost try again.
CASE(histogram_without_atomics) {
  volatile __shared__ unsigned bins[4][3];
  auto *mine = bins[threadIdx.x / 32];
  if (LANE < 3) mine[LANE] = 0;
  for (unsigned round = 0; round < 6; round++) {
    unsigned count, bin = (LANE / 20 + round) % 3;
    do {
      count = (mine[bin] & 0xffff) + 1 + (LANE << 16);
      mine[bin] = count;
    } while (mine[bin] != count);
  }
  EXPECT((mine[LANE % 3] & 0xffff) == 64);
}

// The lane that has the lock must not wait for those that spin for it.
CASE(a_lock_for_each_thread) {
  __shared__ unsigned lock;
  volatile __shared__ unsigned total;
  if (threadIdx.x == 0) total = lock = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1)) continue;
  total = total + 1;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  EXPECT(total == 128);
}

struct Flag {
  volatile unsigned *word;
  __device__ bool is(unsigned value) const { return *word == value; }
};

CASE(waiting_through_a_function) {
  const Flag turn = {scratch + blockIdx.x};
  for (; !turn.is(blockDim.x - 1 - threadIdx.x);) continue;
  EXPECT(atomicAdd(scratch + blockIdx.x, 1u) == blockDim.x - 1 - threadIdx.x);
}

struct Company {
  __device__ unsigned operator()() const { return __activemask(); }
};

struct Census {
  unsigned lanes;
  __device__ Census() : lanes(__activemask()) {}
};

template <class Ask> __device__ void ask_in_branches(Report *report, Ask ask) {
  for (int round = 0; round < 2; round++) {
    if (LANE % 2) EXPECT(ask() == odd);
    EXPECT(ask() == every);
    if (LANE % 2 == 0) continue;
    EXPECT(ask() == odd);
  }
}

__device__ unsigned company() { return __activemask(); }

CASE(warp_operations_without_a_name) {
  ask_in_branches(report, Company());
  ask_in_branches(report, [] { return __activemask(); });
  ask_in_branches(report, [] { return Census().lanes; });
  ask_in_branches(report, opaque(&company));
}

// The host is kinder here than nvcc, which does keep the value.
__device__ int pass_on(int *__restrict__ cells, int value) {
  cells[0] = cells[1] = 0;
  __syncthreads();
  if (threadIdx.x == 127) cells[0] = value;
  const int before = cells[1];
  __syncthreads();
  cells[1] = before;
  return cells[0];
}

CASE(restrict_does_not_reach_across_a_barrier) {
  __shared__ int cells[2];
  EXPECT(pass_on(cells, int(threadIdx.x)) == 127);
}
