// Reads of what nothing has written. ../bugs.c explains the comments.
#include "bug.h"

// launch 1 x 32, unwritten
// finds uninitialised read
// finds on byte 0 of allocation
// finds argument 3
BUG(input_never_copied) {
  out[T] = other[T]; // <-
}

// launch 1 x 32, unwritten
// finds uninitialised read
BUG(accumulator_not_cleared) {
  other[T] += in[T]; // <-
}

// launch 2 x 32, unwritten
// finds used atomically
BUG(counter_not_cleared) {
  atomicAdd(other, 1); // <-
}

// launch 1 x 32, unwritten
// finds on byte 128 of allocation
BUG(tail_never_written) {
  other[T] = in[T];
  __syncthreads();
  out[T] = other[T + 1]; // <-
}

// launch 1 x 1, unwritten
// finds on byte 1 of allocation
BUG(only_one_byte_written) {
  *reinterpret_cast<char *>(other + in[0]) = 1;
  out[0] = other[in[0] * 2]; // <-
}

// launch 1 x 48
// finds on __shared__ sums[48]
BUG(block_smaller_than_array) {
  __shared__ int sums[64];
  sums[T] = in[T];
  __syncthreads();
  if (T < 32) out[T] = sums[T] + (bug || T + 32 < blockDim.x ? sums[T + 32] : 0); // <-
}

// launch 1 x 32
// finds on __shared__ bins[0]
BUG(bins_not_cleared) {
  __shared__ int bins[4];
  if (!bug && T < 4) bins[T] = 0;
  __syncthreads();
  atomicAdd(&bins[T % 4], 1); // <-
  __syncthreads();
  out[T] = bins[T % 4];
}

// On the host, an earlier block's value is still there.
// launch 64 x 32
// finds block (1,0,0), on __shared__ scale
BUG(left_by_another_block) {
  __shared__ int scale;
  if (T == 0 && (!bug || blockIdx.x == 0)) scale = in[2];
  __syncthreads();
  if (T == 0) out[blockIdx.x] = scale; // <-
}

// launch 1 x 32, dynamic 256
// finds on byte 128 of dynamic shared memory
BUG(dynamic_second_half) {
  extern __shared__ int halves[];
  halves[T] = in[T];
  __syncthreads();
  out[T] = halves[T + 32 * bug]; // <-
}

// launch 1 x 1
// finds memory from a kernel's malloc()
BUG(fresh_from_the_heap) {
  int *items = static_cast<int *>(malloc(64));
  if (!bug) memset(items, 0, 64);
  out[0] = items[in[3]]; // <-
  free(items);
}

struct Flags {
  unsigned kind : 3, count : 5;
};

// launch 1 x 32
// finds on __shared__ flags
BUG(bit_field_not_set) {
  __shared__ Flags flags[32];
  if (!bug) flags[T].count = in[T] % 4;
  flags[T].count++; // <-
  __syncthreads();
  out[T] = flags[31 - T].count;
}

// launch 1 x 1, unwritten
BUG(vector_partly_written) {
  other[in[0]] = 1;
  int4 v = reinterpret_cast<const int4 *>(other)[in[0] * 2];
  reinterpret_cast<int4 *>(out)[0] = v;
}
