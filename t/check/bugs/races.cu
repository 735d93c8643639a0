// Races. ../bugs.c explains the comments.
#include <cooperative_groups.h>
#include <cub/block/block_reduce.cuh>
#include <cuda_pipeline.h>

#include "bug.h"

// launch 1 x 64
// finds race in reverse(
// finds on __shared__ tile[
// finds with no barrier between
BUG(reverse) {
  __shared__ int tile[64];
  tile[T] = in[T]; // <-
  BARRIER_IF_MENDED;
  out[T] = tile[63 - T]; // <-
}

// The threads' order here gives the right result.
// launch 1 x 64
// finds block (0,0,0), on __shared__ first
// finds written by thread (0,0,0)
// finds read by thread (1,0,0)
BUG(broadcast) {
  __shared__ int first;
  if (T == 0) first = in[7]; // <-
  BARRIER_IF_MENDED;
  out[T] = first; // <-
}

// launch 2 x 64
// finds race
BUG(tile_reused_too_soon) {
  __shared__ int tile[64];
  int sum = 0;
  for (int step = 0; step < 4; step++) {
    tile[T] = in[64 * step + T]; // <-
    __syncthreads();
    for (int i = 0; i < 64; i++) sum += tile[i]; // <-
    BARRIER_IF_MENDED;
  }
  out[GLOBAL] = sum;
}

// launch 1 x 256
// finds on __shared__ sums
BUG(reduction) {
  __shared__ int sums[256];
  sums[T] = in[T];
  __syncthreads();
  for (unsigned half = 128; half; half /= 2) {
    if (T < half) sums[T] += sums[T + half]; // <-
    BARRIER_IF_MENDED;
  }
  if (T == 0) out[0] = sums[0];
}

// launch 1 x 128
// finds on __shared__ sums
BUG(scan_in_place) {
  __shared__ int sums[128];
  sums[T] = in[T];
  for (unsigned step = 1; step < 128; step *= 2) {
    __syncthreads();
    int left = T >= step ? sums[T - step] : 0; // <-
    BARRIER_IF_MENDED;
    sums[T] += left; // <-
  }
  out[T] = sums[T];
}

// The writer is also the last to read.
// launch 1 x 64
// finds written by thread (63,0,0)
BUG(all_read_then_one_writes) {
  __shared__ int next;
  if (T == 0) next = 5;
  __syncthreads();
  out[T] = next; // <-
  BARRIER_IF_MENDED;
  if (T == 63) next = in[9]; // <-
  __syncthreads();
  out[T] += next;
}

// launch 1 x 64
// finds read by thread (1,0,0)
BUG(histogram_without_atomics) {
  __shared__ int bins[4];
  if (T < 4) bins[T] = 0;
  __syncthreads();
  if (bug) bins[in[T] / 16] += 1; // <-
  else atomicAdd(&bins[in[T] / 16], 1);
  __syncthreads();
  out[T] = bins[T % 4];
}

// launch 1 x 64
// finds used atomically
BUG(total_read_too_soon) {
  __shared__ int total;
  if (T == 0) total = 0;
  __syncthreads();
  atomicAdd(&total, in[T]); // <-
  BARRIER_IF_MENDED;
  if (T == 63) out[0] = total; // <-
}

// launch 1 x 64
// finds used atomically
BUG(cleared_too_late) {
  __shared__ int total;
  if (T == 0) total = 0; // <-
  BARRIER_IF_MENDED;
  atomicAdd(&total, in[T]); // <-
  __syncthreads();
  out[T] = total;
}

// launch 4 x 64
// finds on __shared__ chosen
BUG(different_values) {
  __shared__ int chosen;
  chosen = bug ? in[T] : in[3]; // <-
  out[GLOBAL] = chosen;
}

// Threads may all store one value, but the other blocks must not count on it.
// launch 4 x 64
// finds of block (
BUG(same_value_from_another_block) {
  if (T < 2 && (!bug || blockIdx.x == 0)) other[0] = in[7]; // <-
  __syncthreads();
  out[GLOBAL] = other[0]; // <-
}

// launch 1 x 96
// finds on __shared__ chosen
BUG(same_value_from_another_warp) {
  __shared__ int chosen;
  if (T % 32 == 5 && (!bug || T < 64)) chosen = in[7]; // <-
  __syncwarp();
  out[T] = chosen; // <-
}

// launch 1 x 32
// finds no barrier or __syncwarp()
BUG(warp_without_syncwarp) {
  __shared__ int items[32];
  items[T] = in[T]; // <-
  if (!bug) __syncwarp();
  out[T] = items[T ^ 1]; // <-
}

// launch 1 x 32
// finds no barrier or __syncwarp()
BUG(shuffle_is_no_barrier) {
  __shared__ int items[32];
  items[T] = in[T]; // <-
  int first = __shfl_sync(ALL, in[T], 0);
  if (!bug) __syncwarp();
  out[T] = first + items[T ^ 1]; // <-
}

// launch 1 x 32
// finds race
BUG(half_warps) {
  __shared__ int items[32];
  items[T] = in[T]; // <-
  __syncwarp(T < 16 ? 0xffffu : 0xffff0000u);
  out[T] = items[T ^ (bug ? 16 : 8)]; // <-
}

// launch 1 x 64
// finds with no barrier between
BUG(syncwarp_between_warps) {
  __shared__ int items[64];
  items[T] = in[T]; // <-
  __syncwarp();
  out[T] = items[T ^ (bug ? 32 : 16)]; // <-
}

// launch 1 x 128
// finds on __shared__ sums
BUG(volatile_between_warps) {
  __shared__ volatile int sums[128];
  sums[T] = in[T];
  __syncthreads();
  if (T < 64) sums[T] += sums[T + 64]; // <-
  BARRIER_IF_MENDED;
  for (unsigned half = 32; T < 32 && half; half /= 2) sums[T] += sums[T + half]; // <-
  if (T == 0) out[0] = sums[0];
}

// launch 1 x 128
// finds on __shared__ sums
BUG(volatile_loop_between_warps) {
  __shared__ volatile int sums[128];
  sums[T] = in[T];
  __syncthreads();
  for (unsigned half = 64; half; half /= 2) {
    if (T < half) sums[T] += sums[T + half]; // <-
    BARRIER_IF_MENDED;
  }
  if (T == 0) out[0] = sums[0];
}

// launch 1 x 64
// finds on __shared__ bytes[
BUG(neighbouring_bytes) {
  __shared__ char bytes[64];
  bytes[T >> bug] = char(in[T]); // <-
  __syncthreads();
  out[T] = bytes[T / 2];
}

// launch 1 x 64
// finds race
BUG(vector_over_scalars) {
  __shared__ __align__(16) int items[64];
  items[T] = in[T]; // <-
  BARRIER_IF_MENDED;
  int4 v = reinterpret_cast<int4 *>(items)[T / 4]; // <-
  out[T] = v.x + v.y + v.z + v.w;
}

// The finding must name this file, not the library's.
// launch 1 x 128
// finds storage
BUG(cub_storage_reused) {
  typedef cub::BlockReduce<int, 128> Reduce;
  __shared__ Reduce::TempStorage storage;
  int first = Reduce(storage).Sum(in[T]); // <-
  BARRIER_IF_MENDED;
  int second = Reduce(storage).Sum(in[T + 128]); // <-
  if (T == 0) out[0] = first + second;
}

// launch 1 x 64
// finds argument 3
BUG(global_within_a_block) {
  other[T] = 2 * in[T]; // <-
  BARRIER_IF_MENDED;
  out[T] = other[63 - T]; // <-
}

// launch 8 x 32
// finds of block (
// finds no grid barrier
BUG(sum_of_blocks) {
  if (T == 0 && bug) *out += in[blockIdx.x + 1]; // <-
  if (T == 0 && !bug) atomicAdd(out, in[blockIdx.x + 1]);
}

// launch 8 x 32
// finds of block (
BUG(blocks_share_an_output) {
  out[T] = bug ? in[GLOBAL] : in[T]; // <-
}

// launch 8 x 32
// finds of block (
BUG(stencil_in_place) {
  int sum = other[GLOBAL] + other[GLOBAL + 1]; // <-
  __syncthreads();
  (bug ? other : out)[GLOBAL] = sum; // <-
}

// launch 8 x 32
// finds only for its block
BUG(atomic_of_block_scope) {
  if (bug) atomicAdd_block(out, 1); // <-
  else atomicAdd(out, 1);
}

// launch 4 x 32, cooperative
// finds no grid barrier
BUG(missing_grid_barrier) {
  other[GLOBAL] = 2 * in[GLOBAL]; // <-
  if (bug) __syncthreads();
  else cooperative_groups::this_grid().sync();
  out[GLOBAL] = other[127 - GLOBAL]; // <-
}

// launch 16 x 32
// finds fence
BUG(last_block_without_fence) {
  __shared__ bool is_last;
  if (T == 5) other[blockIdx.x] = in[GLOBAL]; // <-
  if (!bug) __threadfence();
  __syncthreads();
  if (T == 0) is_last = atomicAdd(out, 1) == gridDim.x - 1;
  __syncthreads();
  if (is_last && T < gridDim.x) out[1 + T] = other[T]; // <-
}

// launch 16 x 32
// finds used atomically
BUG(counter_reset_too_soon) {
  __shared__ bool is_last;
  if (T == 0) is_last = atomicAdd(out, 1) == (bug ? 0 : gridDim.x - 1); // <-
  __syncthreads();
  if (is_last && T == 7) *out = -100; // <-
}

// launch 2 x 1, cooperative
// finds fence
BUG(fence_of_block_scope) {
  volatile int *ready = out;
  if (blockIdx.x == 0) {
    other[0] = 42; // <-
    bug ? __threadfence_block() : __threadfence();
    *ready = 1;
  } else {
    while (!*ready) continue;
    __threadfence();
    out[1] = other[0]; // <-
  }
}

// launch 1 x 64
// finds on __shared__ message
BUG(flag_before_data) {
  __shared__ int message;
  __shared__ volatile int ready;
  if (T == 0) ready = 0;
  __syncthreads();
  if (T == 32) {
    if (!bug) message = in[3];
    __threadfence_block();
    ready = 1;
    if (bug) message = in[4]; // <-
  } else if (T == 0) {
    while (!ready) continue;
    __threadfence_block();
    out[0] = message; // <-
  }
}

// launch 8 x 1
// finds argument 3
BUG(unlocked_without_fence) {
  while (atomicCAS(out, 0, 1)) continue;
  __threadfence();
  other[0] += in[blockIdx.x + 1]; // <-
  if (!bug) __threadfence();
  atomicExch(out, 0);
}

// launch 4 x 32
// finds race
BUG(maximum_without_swap) {
  int seen = *out, mine = in[GLOBAL];  // <-
  if (bug && mine > seen) *out = mine; // <-
  while (!bug && mine > seen) seen = atomicCAS(out, seen, mine);
}

// launch 1 x 32
BUG(asynchronous_copy_not_awaited) {
  __shared__ int tile[32];
  __pipeline_memcpy_async(&tile[T], &in[T], sizeof(int));
  __pipeline_commit();
  if (!bug) __pipeline_wait_prior(0);
  out[T] = tile[T];
}
