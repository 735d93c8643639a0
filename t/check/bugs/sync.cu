// Barriers and warp operations that are misused. ../bugs.c explains the comments.
#include "bug.h"

// launch 1 x 64
// finds divergent barrier
// finds thread (0,0,0) waits
// finds thread (16,0,0) went past it
BUG(barrier_in_a_branch) {
  if (!bug || T < 16) __syncthreads(); // <-
  out[T] = in[T];
}

// launch 1 x 64
// finds thread (1,0,0) waits at another barrier
BUG(two_barriers) {
  if (!bug || T % 2 == 0) {
    out[T] = in[T];
    __syncthreads(); // <-
  } else {
    other[T] = 1;
    __syncthreads(); // <-
  }
}

// launch 1 x 64
// finds divergent barrier
BUG(uneven_loop) {
  for (unsigned i = T; i < (bug ? 100 : 128); i += 64) {
    out[i] = in[i];
    __syncthreads(); // <-
  }
}

// launch 1 x 64
// finds divergent barrier
BUG(count_in_a_branch) {
  int odd = 0;
  if (!bug || T < 40) odd = __syncthreads_count(in[T] % 2); // <-
  out[T] = odd;
}

// launch 1 x 32
// finds bad mask
// finds its own lane is not in
BUG(lane_not_in_its_mask) {
  if (bug || T < 16) __syncwarp(0xffff); // <-
  out[T] = in[T];
}

// launch 1 x 32
// finds bad mask
// finds thread (16,0,0) is in the mask
BUG(full_mask_in_a_branch) {
  int votes = 0;
  if (T < 16) votes = __ballot_sync(bug ? ALL : 0xffff, in[T] % 2); // <-
  out[T] = votes;
}

// launch 1 x 32
// finds bad mask
// finds deadlock
BUG(masks_disagree) {
  __syncwarp(bug && T == 0 ? 3 : ALL); // <-
  out[T] = in[T];
}

// launch 1 x 32
// finds deadlock
BUG(mask_waits_for_a_barrier) {
  if (T < 16) __syncwarp(bug ? ALL : 0xffff); // <-
  __syncthreads();
  out[T] = in[T];
}

// launch 1 x 32
// finds shuffle from an absent lane
// finds from lane 20
BUG(source_outside_the_mask) {
  if (T < 16) out[T] = __shfl_sync(0xffff, in[T], bug ? 20 : 10); // <-
}

// Without the bug the upper lanes still read absent ones, but nothing comes of it.
// launch 1 x 16
// finds shuffle from an absent lane
BUG(reduction_over_a_short_warp) {
  for (int row = 0; row < 2; row++) {
    int sum = in[16 * row + T];
    for (int step = bug ? 16 : 8; step; step /= 2) sum += __shfl_down_sync(0xffff, sum, step); // <-
    if (T == 0) out[row] = sum;
  }
}

// launch 1 x 20
// finds shuffle from an absent lane
BUG(unguarded_partial_sum) {
  int sum = in[T];
  for (unsigned step = 16; step && bug; step /= 2)
    sum += __shfl_down_sync(0xfffff, sum, step); // <-
  for (unsigned step = 16; step && !bug; step /= 2) {
    int above = __shfl_down_sync(0xfffff, sum, step);
    if (T + step < 20) sum += above;
  }
  if (T == 0) out[0] = sum;
}

// Without the bug, the threads that return are excused from the barrier.
// launch 1 x 32
// finds from lane 31
BUG(source_has_returned) {
  if (T >= 20) return;
  __syncthreads();
  out[T] = __shfl_sync(ALL, in[T], bug ? 31 : 19); // <-
}
