// Accesses outside memory that a kernel may use. ../bugs.c explains the comments.
#include "bug.h"

struct Record {
  int key, values[6];
};

__device__ int counts[64];
__constant__ int weights[4] = {1, 2, 3, 4};
__device__ const int primes[4] = {2, 3, 5, 7};

__device__ __noinline__ int sum_of(const int *items, int count) {
  int sum = 0;
  for (int i = 0; i < count; i++) sum += items[i];
  return sum;
}

__device__ __noinline__ void number(int *items, int count) {
  for (int i = 0; i < count; i++) items[i] = i;
}

// launch 5 x 256
// finds out-of-bounds access
// finds block (4,0,0), on byte 4096 of allocation
// finds (4096 bytes, argument 2)
// finds written by thread (0,0,0)
BUG(missing_guard) {
  if (bug || GLOBAL < 1024) out[GLOBAL] = 1; // <-
}

// launch 4 x 256
// finds on byte -4 of allocation
BUG(stencil_at_the_edge) {
  int i = GLOBAL;
  if (bug || i > 0) out[i] = in[i - 1]; // <-
}

// launch 1 x 32
// finds on byte 4096 of allocation
BUG(loop_one_too_far) {
  int sum = 0;
  for (int i = T; i < 1024 + bug; i += 32) sum += in[i]; // <-
  out[T] = sum;
}

// launch 1 x 1
// finds wild access
// finds the kernel was stopped
BUG(negative_as_unsigned) {
  out[size_t(T - bug) << 14] = 1; // <-
}

// launch 1 x 1
// finds wild access
// finds address 0x0
BUG(null_pointer) {
  int *volatile maybe = bug ? nullptr : other;
  out[0] = maybe[in[0]]; // <-
}

// launch 1 x 32, host
// finds use of host memory
// finds (argument 3)
// finds gpx_memory_register()
BUG(host_pointer) {
  out[T] = other[T]; // <-
}

// launch 1 x 32, freed
// finds use after free
BUG(read_after_free) {
  out[T] = other[T]; // <-
}

// launch 1 x 32, freed
// finds use after free
BUG(atomic_after_free) {
  atomicAdd(other, 1); // <-
}

// launch 1 x 32
// finds on __shared__ tile[32] (of 32)
BUG(shared_overrun) {
  __shared__ int tile[32];
  tile[T + bug] = in[T]; // <-
  __syncthreads();
  out[T] = tile[31];
}

// launch 1 x 32
// finds on __shared__ second[-1]
BUG(shared_underrun) {
  __shared__ int first[32], second[32];
  first[T] = second[T] = in[T];
  __syncthreads();
  int left = int(T) - 1;
  out[T] = first[T] + (bug || left >= 0 ? second[left] : 0); // <-
}

// launch 1 x 64, dynamic 128
// finds on byte 128 of dynamic shared memory (128 bytes)
BUG(dynamic_shared_too_small) {
  extern __shared__ int room[];
  if (bug || T < 32) room[T] = 1; // <-
  __syncthreads();
  out[T] = room[T % 32];
}

// launch 1 x 64
// finds on the variable counts[64] (of 64)
BUG(variable_overrun) {
  counts[T + bug] = in[T]; // <-
}

// launch 1 x 4
// finds weights[4] (of 4)
BUG(constant_overrun) {
  out[T] = weights[T + bug]; // <-
}

// launch 1 x 4
// finds element 4 of the array primes, which has 4
BUG(table_overrun) {
  out[T] = primes[T + bug]; // <-
}

// launch 1 x 8
// finds element 8 of the array mine, which has 8
BUG(local_array_overrun) {
  int mine[2][4] = {};
  mine[0][in[T] + bug] = 1; // <-
  out[T] = mine[1][T % 4];
}

// launch 1 x 1
// finds has written past a local array
BUG(local_array_through_pointer) {
  int mine[4];
  number(mine, bug ? 8 : 4);
  out[0] = mine[in[3]];
}

// launch 1 x 32
// finds misaligned access
// finds aligned to 16 bytes
BUG(misaligned_vector) {
  int4 v = reinterpret_cast<const int4 *>(in + bug)[T]; // <-
  out[T] = v.x + v.y + v.z + v.w;
}

// launch 1 x 32
// finds aligned to 16 bytes
BUG(misaligned_vector_store) {
  *(int4 *)&out[4 * T + bug] = ((const int4 *)in)[T]; // <-
}

// launch 1 x 32
// finds aligned to 8 bytes
BUG(misaligned_vector_pointer) {
  const int2 *pairs = (const int2 *)(in + bug);
  int2 pair = pairs[T]; // <-
  out[T] = pair.x + pair.y;
}

// launch 1 x 32, dynamic 1024
// finds aligned to 8 bytes
BUG(misaligned_shared_layout) {
  extern __shared__ double parts[];
  double *sums = reinterpret_cast<double *>(reinterpret_cast<int *>(parts) + 32 + bug);
  sums[T] = in[T]; // <-
  __syncthreads();
  out[T] = int(sums[31 - T]);
}

// launch 1 x 1
// finds misaligned access
BUG(misaligned_atomic) {
  atomicAdd(reinterpret_cast<unsigned long long *>(out + bug), 1ull); // <-
}

// launch 1 x 1
// finds on byte 4096 of allocation
BUG(struct_past_the_end) {
  Record *to = reinterpret_cast<Record *>(out);
  to[145 + bug] = *reinterpret_cast<const Record *>(in); // <-
}

// launch 1 x 1
// finds on byte 4096 of allocation
BUG(memcpy_too_long) {
  memcpy(out, in + 1000 + bug, 24 * sizeof(int)); // <-
}

// launch 1 x 1
// finds of __shared__ scratch (100 bytes)
BUG(memset_too_long) {
  __shared__ char scratch[100];
  memset(scratch, 1, in[100] + bug); // <-
  out[0] = scratch[in[99]];
}

// launch 1 x 1
// finds memory from a kernel's malloc() (40 bytes)
BUG(heap_overrun) {
  int *items = static_cast<int *>(malloc(40));
  items[in[9] + bug] = 1; // <-
  out[0] = sum_of(items + 9 + bug, 1 - bug);
  free(items);
}

// launch 1 x 1
// finds use after free
BUG(heap_after_free) {
  int *items = new int[4];
  number(items, 4);
  if (bug) delete[] items;
  out[0] = items[in[2]]; // <-
  if (!bug) delete[] items;
}

// launch 1 x 1
// finds has been freed already
BUG(double_free) {
  int *items = static_cast<int *>(malloc(16));
  number(items, 4);
  free(items);
  if (bug) free(items); // <-
}

// launch 1 x 1
// finds write to a constant
BUG(write_to_literal) {
  char *text = bug ? const_cast<char *>("fixed") : reinterpret_cast<char *>(out);
  text[in[1]] = 'o'; // <-
}

// launch 1 x 1
BUG(local_read_through_pointer) {
  int mine[4] = {in[0], in[1], in[2], in[3]};
  out[0] = sum_of(mine, 4 + 2 * bug);
}

// launch 1 x 1
BUG(atomic_on_local) {
  int mine = 0;
  int *volatile counter = bug ? &mine : other;
  out[0] = atomicAdd(counter, 1);
}
