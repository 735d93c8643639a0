// Scoped atomics, barriers and pipelines.
#include <cooperative_groups.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/latch>
#include <cuda/pipeline>
#include <cuda/std/atomic>
#include <cuda_awbarrier_primitives.h>
#include <cuda_pipeline.h>

#include "dialect_check.h"

namespace cg = cooperative_groups;

template <class T> __device__ void check_integer(Report *report, void *place) {
  T &plain = *static_cast<T *>(place);
  cuda::atomic_ref<T, cuda::thread_scope_device> value(plain);
  value = 12;
  EXPECT(value.load(cuda::memory_order_acquire) == 12 && plain == 12);
  EXPECT(value.fetch_add(5) == 12 && value.fetch_sub(7, cuda::memory_order_relaxed) == 17);
  EXPECT(value.fetch_or(5) == 10 && value.fetch_and(6) == 15 && value.fetch_xor(3) == 6);
  EXPECT(value.fetch_max(9) == 5 && value.fetch_min(4) == 9 && value.exchange(20) == 4);
  EXPECT(++value == 21 && value-- == 21 && (value += 2) == 22 && (value &= 7) == 6);
  T expected = 5;
  EXPECT(!value.compare_exchange_strong(expected, 1) && expected == 6);
  EXPECT(value.compare_exchange_strong(expected, 1) && T(value) == 1);
  EXPECT(value.fetch_min(T(-1)) == 1 && value.load() == (T(0) < T(-1) ? T(1) : T(-1)));
}

struct alignas(8) Pair {
  int first, second;
};

CASE(atomic_operations) {
  check_integer<int>(report, scratch);
  check_integer<unsigned>(report, scratch);
  check_integer<long long>(report, scratch);
  check_integer<unsigned long>(report, scratch);

  cuda::atomic_ref<float> real(*reinterpret_cast<float *>(scratch + 2));
  EXPECT(real.fetch_add(1.5f) == 0 && real.fetch_sub(4) == 1.5f && real.exchange(3) == -2.5f);
  EXPECT(real.fetch_max(7.5f) == 3 && real.fetch_min(-1) == 7.5f && real.load() == -1);

  auto &pointer = *new (scratch + 4) cuda::std::atomic<unsigned *>(scratch);
  EXPECT(pointer.fetch_add(3) == scratch && --pointer == scratch + 2);

  auto &pair = *new (scratch + 6) cuda::atomic<Pair>(Pair{1, 2});
  EXPECT(pair.exchange(Pair{3, 4}).second == 2 && pair.load().first == 3);

  auto &small = *new (scratch + 8) cuda::atomic<unsigned char>(250);
  EXPECT(small.fetch_add(10) == 250 && small.load() == 4);
  small = 9;
  EXPECT(small.exchange(1) == 9);
}

__device__ cuda::atomic<int, cuda::thread_scope_device> ready{0};

CASE(atomics_among_threads) {
  __shared__ cuda::atomic<unsigned, cuda::thread_scope_block> count;
  if (threadIdx.x == 0) count.store(0);
  __syncthreads();
  count++;
  cuda::atomic_ref<double, cuda::thread_scope_block> total(*reinterpret_cast<double *>(scratch));
  total.fetch_add(threadIdx.x, cuda::std::memory_order_relaxed);
  __syncthreads();
  EXPECT(count == blockDim.x && total.load() == blockDim.x * (blockDim.x - 1) / 2);

  // The first threads wait for the last, which comes later on a CPU.
  if (threadIdx.x == blockDim.x - 1) {
    scratch[2] = 77;
    ready.store(1, cuda::memory_order_release);
    ready.notify_all();
  } else if (threadIdx.x < 2) {
    if (threadIdx.x) ready.wait(0, cuda::memory_order_acquire);
    while (!ready.load(cuda::memory_order_acquire)) {
    }
    cuda::atomic_thread_fence(cuda::memory_order_seq_cst, cuda::thread_scope_device);
    EXPECT(scratch[2] == 77);
  }
}

__device__ int *fill_source(unsigned *scratch, unsigned count) {
  int *source = reinterpret_cast<int *>(scratch);
  for (unsigned i = threadIdx.x; i < count; i += blockDim.x) source[i] = int(i * i);
  __syncthreads();
  return source;
}

CASE(barriers) {
  __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
  __shared__ __align__(16) int items[192];
  cg::thread_block block = cg::this_thread_block();
  unsigned rank = threadIdx.x, other = blockDim.x - 1 - rank;
  if (rank == 0) init(&barrier, block.size());
  const int *source = fill_source(scratch, 1024);

  for (unsigned round = 0; round < 3; round++) {
    if (round == 1) cuda::memcpy_async(items + rank, source + round + rank, sizeof(int), barrier);
    else cuda::memcpy_async(block, items, source + round, sizeof items, barrier);
    auto token = barrier.arrive();
    barrier.wait(static_cast<decltype(token) &&>(token));
    EXPECT(items[other] == int((round + other) * (round + other)));
    barrier.arrive_and_wait();
  }
  if (rank >= 128) return barrier.arrive_and_drop();
  for (int round = 0; round < 2; round++) {
    items[rank] = int(rank) + round;
    barrier.arrive_and_wait();
    EXPECT(items[127 - rank] == int(127 - rank) + round);
    barrier.arrive_and_wait();
  }
}

struct CountPhases {
  unsigned *phases;
  __device__ void operator()() noexcept { ++*phases; }
};

CASE(other_barriers) {
  typedef cuda::barrier<cuda::thread_scope_block, CountPhases> Counting;
  typedef cuda::latch<cuda::thread_scope_block> Latch;
  Counting *counting = reinterpret_cast<Counting *>(scratch + 64);
  Latch *latch = reinterpret_cast<Latch *>(scratch + 128);
  auto *flag = reinterpret_cast<cuda::std::atomic_flag *>(scratch + 192);
  __shared__ __mbarrier_t plain;
  if (threadIdx.x == 0) {
    new (counting) Counting(blockDim.x, CountPhases{scratch});
    new (latch) Latch(blockDim.x);
    __mbarrier_init(&plain, blockDim.x);
  }
  __syncthreads();
  for (unsigned phase = 1; phase <= 3; phase++) {
    counting->arrive_and_wait();
    EXPECT(scratch[0] == phase);
    __syncthreads();
  }
  if (!flag->test_and_set()) atomicAdd(scratch + 1, 1u);
  atomicAdd(scratch + 2, 1u);
  latch->arrive_and_wait();
  EXPECT(scratch[1] == 1 && scratch[2] == blockDim.x);

  atomicAdd(scratch + 3, 1u);
  __mbarrier_token_t token = __mbarrier_arrive(&plain);
  while (!__mbarrier_test_wait(&plain, token)) {
  }
  EXPECT(scratch[3] == blockDim.x);
}

CASE(pipeline_of_one_thread) {
  __shared__ __align__(16) int items[2][192 * 4];
  const int *source = fill_source(scratch, 2 * 192 * 4) + 4 * threadIdx.x;
  int *first = items[0] + 4 * threadIdx.x, *second = items[1] + 4 * threadIdx.x;
  cuda::pipeline<cuda::thread_scope_thread> pipe = cuda::make_pipeline();
  for (int stage = 0; stage < 2; stage++) {
    pipe.producer_acquire();
    cuda::memcpy_async(stage ? second : first, source + stage * 768, cuda::aligned_size_t<16>(16),
                       pipe);
    pipe.producer_commit();
  }
  cuda::pipeline_consumer_wait_prior<1>(pipe);
  EXPECT(first[0] == source[0] && first[3] == source[3]);
  cuda::pipeline_consumer_wait_prior<0>(pipe);
  EXPECT(second[0] == source[768] && second[3] == source[771]);

  __pipeline_memcpy_async(first, source + 768, 16, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  EXPECT(first[0] == source[768] && first[2] == source[770] && first[3] == 0);
}

enum { STAGES = 2, BATCHES = 7 };

CASE(pipeline_of_a_block) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
  __shared__ int items[STAGES][192];
  cg::thread_block block = cg::this_thread_block();
  const int *source = fill_source(scratch, BATCHES * 192);
  auto pipe = cuda::make_pipeline(block, &state);
  for (unsigned batch = 0, fetched = 0; batch < BATCHES; batch++) {
    for (; fetched < BATCHES && fetched < batch + STAGES; fetched++) {
      pipe.producer_acquire();
      cuda::memcpy_async(block, items[fetched % STAGES], source + fetched * 192, sizeof *items,
                         pipe);
      pipe.producer_commit();
    }
    pipe.consumer_wait();
    unsigned place = 191 - threadIdx.x;
    EXPECT(items[batch % STAGES][place] == source[batch * 192 + place]);
    pipe.consumer_release();
  }
}

// The producers finish, and leave the pipeline, while the consumers still have batches to come.
CASE(producers_and_consumers) {
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, STAGES> state;
  __shared__ int items[STAGES][64];
  const int *source = fill_source(scratch, BATCHES * 64);
  bool produces = threadIdx.x >= 128;
  auto pipe =
      cuda::make_pipeline(cg::this_thread_block(), &state,
                          produces ? cuda::pipeline_role::producer : cuda::pipeline_role::consumer);
  unsigned place = threadIdx.x % 64;
  for (unsigned batch = 0; batch < BATCHES; batch++) {
    int *slot = &items[batch % STAGES][place];
    if (produces) {
      pipe.producer_acquire();
      cuda::memcpy_async(slot, source + batch * 64 + place, sizeof(int), pipe);
      pipe.producer_commit();
    } else {
      pipe.consumer_wait();
      EXPECT(*slot == source[batch * 64 + place]);
      pipe.consumer_release();
    }
  }
}
