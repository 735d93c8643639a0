// Kernels that must do the same whether or not they are cut. Each thread has one word of input and
// one of output. BEGIN and END note whether the block is running as a whole.

#define KERNEL(name) extern "C" __global__ void name(const unsigned *in, unsigned *out, int n)
#define IN in[blockIdx.x * 1024 + rank()]
#define OUT out[2 + blockIdx.x * 1024 + rank()]
#define BEGIN atomicOr(&out[0], unsigned(__gpx::__took_block))
#define END atomicOr(&out[1], unsigned(!__gpx::__took_block))
#define ALL 0xffffffff

__device__ unsigned rank() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__device__ unsigned threads() { return blockDim.x * blockDim.y * blockDim.z; }
__device__ void stir(unsigned &x) { x = x * 5 + 1; }

__shared__ unsigned tables[2][1024];
__shared__ unsigned belt[1024];

__device__ void clear_tables(unsigned &turn) {
  tables[0][rank()] = tables[1][rank()] = belt[rank()] = 0;
  __syncthreads();
  turn++;
}

// `turn` counts a thread's barriers, so these have no race even if the threads are at different
// ones.
__device__ unsigned pass_round(unsigned &turn, unsigned x) {
  tables[turn % 2][rank()] = x;
  __syncthreads();
  return tables[turn++ % 2][(rank() + 37) % threads()];
}
__device__ unsigned count_odd(unsigned &turn, unsigned x) {
  turn++;
  return __syncthreads_count(x & 1);
}

__device__ unsigned pass_along(unsigned x) {
  volatile unsigned *v = belt;
  unsigned own = rank(), other = own % 32 ? own - 1 : own;
  v[own] = x;
  v[own] += v[other];
  return v[other];
}

#ifndef ONLY_RANDOM_KERNELS

#include <cooperative_groups.h>
#include <cooperative_groups/reduce.h>
namespace cg = cooperative_groups;

// These never fork.

namespace sums {
template <class T, int Width = 32> __device__ T in_warp(T x, int first = Width / 2);
template <class T, int Width> __device__ T in_warp(T x, int first) {
  for (int bit = first; bit; bit >>= 1) x += __shfl_xor_sync(ALL, x, bit, Width);
  return x;
}
} // namespace sums

__device__ unsigned overloaded(float x) { return unsigned(x) + 1; }
__device__ unsigned overloaded(unsigned x) { return __shfl_down_sync(ALL, x, 1); }
__device__ unsigned doubled(const unsigned &x) {
  __syncthreads();
  return 2 * x;
}
__device__ uint2 both(unsigned x) { return {__shfl_sync(ALL, x, 0), x}; }

__device__ unsigned from_above(unsigned x) { return __shfl_down_sync(ALL, x, 2); }
__device__ unsigned from_below(unsigned x) { return __shfl_up_sync(ALL, x, 2); }
using Mover = unsigned (*)(unsigned);
template <int Times, Mover move> __device__ unsigned moved(unsigned x) {
  for (int i = 0; i < Times; i++) x += move(x);
  return x;
}

template <class T> struct Votes {
  template <int Bit> static __device__ T on(T x) { return __ballot_sync(ALL, x >> Bit & 1); }
};

KERNEL(helpers) {
  BEGIN;
  unsigned x = IN;
  OUT = sums::in_warp(x) + sums::in_warp<unsigned long long, 8>(x) * 3 + sums::in_warp(x, 2) * 5;
  OUT += overloaded(overloaded(x)) + overloaded(2.5f) + doubled(x + 1) + both(x).x;
  OUT += moved<2, from_above>(x) + 3 * moved<1, &from_below>(x) + Votes<unsigned>::on<2>(x);
  if (rank() < 32) OUT += sums::in_warp(x);
  END;
}

struct Pair {
  unsigned first, rest[2];
  __device__ Pair(unsigned x) : first(x), rest{x + 1, x + 2} {}
};
__device__ unsigned shadowed = 1;

KERNEL(variables) {
  BEGIN;
  typedef unsigned word;
  constexpr int size = 3;
  const word index = threadIdx.x + blockIdx.x * n, twice = 2 * index;
  word list[size] = {IN, twice}, *pointer = &list[1], &alias = list[2], lone = IN;
  word *hidden = &lone, unsized[] = {index, 4};
  word changed = threadIdx.x, by_call = threadIdx.x, by_cast = 1, by_choice = 2, by_lambda = 3;
  word shadowed = IN % 9;
  const word &temporary = IN + 1;
  __align__(16) word aligned[4] = {1, 2, 3, IN};
  auto deduced = list[0] * 2ull;
  word behind_a_list[2] = {1, IN}, &second = behind_a_list[1];
  Pair pair(IN);
  word(*rows)[1024] = tables;
  __syncthreads();
  *pointer += 1, alias = 9, ++*hidden, changed++, pair.rest[1]++, n += threadIdx.x;
  stir(by_call);
  (int &)by_cast = threadIdx.x;
  (IN % 2 ? by_choice : shadowed) = index;
  [&] { by_lambda += index; }();
  rows[1][rank()] = IN;
  __syncthreads();
  OUT = list[0] + 3 * list[1] + 5 * list[2] + 7 * *hidden + 11 * changed + 13 * by_call +
        17 * by_cast + 19 * by_choice + 23 * by_lambda + 29 * shadowed + 31 * temporary +
        (deduced >> 3) + second + pair.rest[1] + unsized[0] + ((uint4 *)aligned)->w + n +
        sizeof list + rows[1][threads() - 1 - rank()];
  END;
}

KERNEL(scopes) {
  BEGIN;
  unsigned i = IN, step = threadIdx.x, total = 0, only_captured = IN / 3;
  auto add = [&](unsigned x) { total += x * only_captured; };
  add(i);
  for (unsigned i = 0; i < 3; i++) {
    add(step);
    unsigned step = IN + i;
    __syncthreads();
    add(step);
  }
  OUT = total + i + step;
  END;
}

KERNEL(jumps) {
  BEGIN;
  unsigned turn = 0, x = IN;
  clear_tables(turn);
  if (rank() % 5 == 3) return;
  for (int round = 0, other = 7; round < n; round++, other -= 2) {
    x += pass_round(turn, x + other);
    for (unsigned i = 0; i < 9; i++)
      if (i == x % 8) break;
      else x++;
    switch (x % 3) {
    case 0: x++; break;
    case 1: continue;
    }
    x *= 3;
    if (x % 11 == 0) return;
  }
  while (__syncthreads_or(x % 16 > 2)) x -= x % 16 > 2;
  do x += __syncthreads_and(x & 1);
  while (false);
  OUT = x;
  END;
}

KERNEL(warp_operations) {
  BEGIN;
  unsigned x = IN, lane = rank() % 32;
  OUT = __shfl_up_sync(ALL, x, 3) + 3 * __shfl_sync(ALL, x, x % 32, 16) +
        unsigned(__shfl_xor_sync(ALL, x * 0.5, 7)) + __shfl_sync(ALL, char(x), 1);
  OUT += __ballot_sync(ALL, x & 1) + 2 * __any_sync(ALL, x % 40 == 0) + 4 * __all_sync(ALL, x % 40);
  if (x % 3) {
    unsigned active = __activemask();
    OUT += active + __shfl_down_sync(active, x, 1) + __ballot(x & 2);
    OUT += __reduce_max_sync(active, -int(x)) + __reduce_xor_sync(active, x);
    __syncwarp(active);
  } else OUT += __shfl_xor(x, 1);
  OUT += __reduce_add_sync(ALL, x);
  OUT += __shfl_xor_sync(lane < 16 ? 0xffff : 0xffff0000, x, 17);
  END;
}

KERNEL(volatile_sums) {
  BEGIN;
  volatile unsigned *v = tables[0];
  unsigned t = rank(), x = IN;
  tables[0][t] = x;
  __syncthreads();
  if (t % 32 < 16 && (t | 31) < threads()) {
    v[t] += v[t + 16];
    v[t] = x = x + v[t + 8];
    for (int step = 4; step; step /= 2) v[t] += v[t + step];
  }
  OUT = v[t & ~31] + x;
  END;
}

__device__ unsigned wait_for(const cg::thread_group &group, unsigned x) {
  group.sync();
  return x;
}

KERNEL(groups) {
  BEGIN;
  cg::thread_block block = cg::this_thread_block();
  auto warp = cg::tiled_partition<32>(block);
  cg::thread_block_tile<8> tile = cg::tiled_partition<8>(warp);
  unsigned x = IN;
  belt[rank()] = x;
  cg::sync(block);
  OUT = wait_for(block, tile.thread_rank()) + belt[threads() - 1 - rank()];
  OUT += tile.shfl(x, 3) + 3 * tile.shfl_up(x, 2) + 5 * tile.shfl_down(x, 1) +
         7 * warp.shfl_xor(x, 9) + tile.ballot(x & 1) + 2 * tile.any(x % 9 == 0) + tile.all(x % 9);
  tile.sync();
  wait_for(tile, 0);
  cg::this_thread_block().sync();
  if (threads() % 32 == 0)
    OUT += cg::reduce(tile, x, cg::greater<unsigned>()) +
           __float_as_uint(cg::reduce(warp, x * 0.1f, cg::plus<float>()));
  END;
}

KERNEL(grid_barrier) {
  BEGIN;
  OUT = IN;
  cg::grid_group grid = cg::this_grid();
  grid.sync();
  unsigned next = out[2 + (blockIdx.x + 1) % gridDim.x * 1024 + rank()];
  cg::sync(grid);
  OUT = next;
  END;
}

__device__ void raise_to(unsigned *most, unsigned x) {
  unsigned old = *most, assumed;
  do {
    assumed = old;
    old = atomicCAS(most, assumed, max(assumed, x));
  } while (assumed != old);
}

KERNEL(atomics) {
  BEGIN;
  unsigned turn = 0, i = 0;
  clear_tables(turn);
  raise_to(&belt[0], IN);
  while (i < IN % 8) {
    atomicAdd(&tables[0][0], i);
    i++;
  }
  do __syncthreads();
  while (atomicOr(&tables[1][0], 0) + ++turn < 600);
  OUT = belt[0] + tables[0][0] + turn;
  END;
}

KERNEL(continue_in_a_bare_branch) {
  BEGIN;
  unsigned x = IN, round = 0;
  do
    if (x % 2) {
      x = x / 2 + __shfl_xor(x, 1);
      if (x % 3) continue;
    } else x = 3 * x + 1;
  while (++round < 4);
  OUT = x;
  END;
}

template <bool shared> struct Cell { unsigned x; };
struct Stirrer {
  __device__ void operator()(unsigned &x) const { x += threadIdx.x; }
};
__device__ unsigned whisk(unsigned x) { return x + 1; }

KERNEL(misleading_names) {
  BEGIN;
  constexpr bool shared = false;
  Cell<shared> cell;
  Stirrer whisk;
  unsigned by_functor = 1, by_result = 2;
  auto get = [&]() -> unsigned & { return by_result; };
  cell.x = IN, get() = IN / 2;
  whisk(by_functor);
  __syncthreads();
  OUT = cell.x + 3 * by_functor + 5 * by_result;
  END;
}

KERNEL(large_variables) {
  BEGIN;
  unsigned first[4000], second[300] = {1};
  first[IN % 4000] = IN, second[IN % 299 + 1] = 5;
  __syncthreads();
  OUT = first[IN % 4000] + second[IN % 299 + 1] + second[0];
  END;
}

#define GUARDED(test)                                                                              \
  __syncthreads();                                                                                 \
  if (test) OUT = OUT * 3 + 1
KERNEL(guards) {
  BEGIN;
  const int t = threadIdx.x;
  unsigned char narrow = threadIdx.x;
  GUARDED(t < n);
  GUARDED(t <= n >> 1 && IN % 2);
  GUARDED(t == blockDim.x - 1);
  GUARDED(!t);
  GUARDED(t < n * 1.1f);
  GUARDED(threadIdx.x < n - 5);
  GUARDED(t < n && IN % 2 || IN % 3);
  GUARDED(t < n && IN % 2 ? 0 : 1);
  GUARDED(t < n == 0);
  GUARDED(narrow < n);
  GUARDED(t < 2);
  else OUT += 7; GUARDED(t < 3);
  OUT += 9;
  END;
}

// These fork.

KERNEL(waits_for_a_later_thread) {
  BEGIN;
  volatile unsigned *flag = belt;
  if (rank() == 0) *flag = 0;
  __syncthreads();
  if (rank() < 32 && threads() > 32)
    while (*flag == 0) {
    }
  if (rank() == threads() - 1) *flag = IN + 1;
  if (rank() < 32 && threads() > 32) OUT = *flag;
  END;
}

KERNEL(barrier_in_a_branch) {
  BEGIN;
  unsigned turn = 0, x = IN;
  clear_tables(turn);
  if (x % 2) x += pass_round(turn, x);
  else tables[turn % 2][rank()] = 77;
  for (unsigned round = 0; round < IN % 4; round++) x += pass_round(turn, x + round);
  OUT = x;
  END;
}

KERNEL(mask_across_a_branch) {
  BEGIN;
  unsigned x = IN;
  if (rank() % 2) x = __shfl_xor_sync(ALL, x, 1);
  else x = 2 * __shfl_xor_sync(ALL, x + 1, 1);
  if (x % 2) x += __ballot(x & 2);
  OUT = x + pass_along(x);
  END;
}

// These cannot be cut.

__device__ unsigned halve(unsigned x, int times) {
  if (!times) return x;
  return halve(__shfl_xor_sync(ALL, x, times) / 2, times - 1);
}
KERNEL(recursion) {
  BEGIN;
  OUT = halve(IN, n);
}

KERNEL(short_circuit) {
  BEGIN;
  OUT = IN % 2 && __ballot(IN & 2) & 4;
}

KERNEL(comparisons_like_a_template) {
  BEGIN;
  unsigned x = IN;
  OUT = x < 50000 && x > (__ballot(1) % 50000);
}

KERNEL(comma_in_parentheses) {
  BEGIN;
  unsigned x = IN;
  if (n == 0) x = 0;
  else (x++, OUT = __shfl_xor(x, 1));
}

KERNEL(read_before_a_barrier) {
  BEGIN;
  belt[rank()] = IN;
  __syncthreads();
  unsigned x = belt[0] + __syncthreads_count(1);
  belt[rank()] = 0;
  OUT = x;
}

KERNEL(anonymous_union) {
  BEGIN;
  union {
    unsigned whole;
    unsigned char low;
  };
  whole = IN;
  __syncthreads();
  OUT = low;
}

KERNEL(jump_in_an_expression) {
  BEGIN;
  unsigned x = ({
    if (IN % 2) return;
    IN;
  });
  __syncthreads();
  OUT = x;
}

KERNEL(hidden_type) {
  BEGIN;
  typedef unsigned word;
  const word x = threadIdx.x + 256;
  __syncthreads();
  {
    typedef unsigned char word;
    __syncthreads();
    OUT = x + sizeof(word);
  }
}

template <class T> struct Expression {};
struct Number : Expression<Number> {
  unsigned padding[3], value;
};
template <class T> __device__ unsigned evaluate(const Expression<T> &e) {
  __syncthreads();
  return static_cast<const T &>(e).value;
}
KERNEL(temporary_of_a_derived_class) {
  BEGIN;
  OUT = evaluate(Number{{}, {}, IN});
}

KERNEL(spin) {
  BEGIN;
  if (rank() == 0) belt[0] = 0;
  __syncthreads();
  while (atomicAdd(belt, 0) != threads() - 1 - rank()) {
  }
  OUT = atomicAdd(belt, 1);
}

// These fail.

KERNEL(traps) {
  __syncthreads();
  if (blockIdx.x == 1 && rank() == 41) __trap();
  __syncthreads();
}

KERNEL(deadlocks) {
  if (blockIdx.x == 1 && rank() != 3) __syncwarp();
  __syncthreads();
}

KERNEL(lacks_its_own_lane) {
  if (blockIdx.x == 1) __syncwarp(3);
}

#endif
