/* Adds up the partial sums of a tile, always in the same order: across the lanes of a warp, the
 * groups of a block, and the blocks that split k.
 *
 * The threads that share no sums have a slot each. Partial sums are kept in units of UNIT_ROWS
 * rows, slot after slot, so that neighbouring threads touch neighbouring memory. */

namespace gemm {

constexpr int SLOTS = MATRIX_UNIT ? LANES_M * LANES_N / 2 : LANES_M * LANES_N;
constexpr int GROUPS = LANES_K / WARP_LANES_K;
constexpr int UNIT_ROWS = least<int>(panel_a::RUN, 16 / sizeof(sum));
constexpr int UNITS = SUM_COUNT / UNIT_ROWS * SLOTS;
typedef vector<sum, UNIT_ROWS> unit;

INLINE unit unit_of(const sums &total, int first) {
  unit result;
#pragma unroll
  for (int i = 0; i < UNIT_ROWS; i++) result.set(i, total[first + i]);
  return result;
}

INLINE unit add_units(unit a, unit b) {
#pragma unroll
  for (int i = 0; i < UNIT_ROWS; i++) a.set(i, add(a.get(i), b.get(i)));
  return a;
}

/* Adds the first `count` of at most MOST units, having asked for all of them at once. */
template <int MOST> INLINE unit add_spaced(const unit *first, long long spacing, int count) {
  unit result = first[0];
#pragma unroll
  for (int i = 1; i < MOST; i++)
    result = add_units(result, i < count ? first[i * spacing] : unit{});
  return result;
}

template <typename T> INLINE T exchange(T x, int mask) {
  return __shfl_xor_sync(ALL_LANES, x, mask);
}
template <typename R> INLINE complex<R> exchange(complex<R> x, int mask) {
  return {exchange(x.real, mask), exchange(x.imag, mask)};
}

/* Adds across LANES lanes and writes the results. While it can, each lane keeps half of its COUNT
 * sums and sends the other half, so the shuffles number about COUNT in all. */
template <int COUNT, int LANES> INLINE void write_warp_sums(sums &total, unit *to, bool writes) {
  constexpr int MASK = LANES / 2 * STRIDE_K, HALF = COUNT / 2;
  bool upper = threadIdx.x & MASK;
  if constexpr (LANES == 1) {
#pragma unroll
    for (int i = 0; i < COUNT; i += UNIT_ROWS)
      if (writes) to[i / UNIT_ROWS * SLOTS] = unit_of(total, i);
  } else if constexpr (COUNT % (2 * UNIT_ROWS) == 0) {
#pragma unroll
    for (int i = 0; i < HALF; i++) {
      sum low = total[i], high = total[i + HALF];
      total[i] = add(upper ? high : low, exchange(upper ? low : high, MASK));
    }
    write_warp_sums<HALF, LANES / 2>(total, to + (upper ? HALF / UNIT_ROWS * SLOTS : 0), writes);
  } else {
#pragma unroll
    for (int i = 0; i < COUNT; i++) total[i] = add(total[i], exchange(total[i], MASK));
    write_warp_sums<COUNT, LANES / 2>(total, to, writes && !upper);
  }
}

#if GEMM_CLUSTER && !PTX_ARCH
#error "only NVIDIA GPUs have clusters"
#elif GEMM_CLUSTER

INLINE void cluster_arrive() { asm volatile("barrier.cluster.arrive.aligned;" ::: "memory"); }
INLINE void cluster_wait() { asm volatile("barrier.cluster.wait.aligned;" ::: "memory"); }

INLINE const unit *in_block(const unit *ours, int rank) {
  const unit *theirs;
  asm("mapa.u64 %0, %1, %2;" : "=l"(theirs) : "l"(ours), "r"(rank));
  return theirs;
}

/* The blocks of a cluster read each other's shared memory, and each finishes a share. */
template <typename Finish>
INLINE void add_blocks(unit *partial, void *, long long, int part, Finish finish) {
  if (GROUPS > 1) {
    __syncthreads();
    for (int u = threadIdx.x; u < UNITS; u += THREADS)
      partial[u] = add_spaced<GROUPS>(partial + u, UNITS, GROUPS);
  }
  __syncwarp();
  cluster_arrive();
  cluster_wait();
  constexpr int SHARE = ceil_div(UNITS, SPLIT);
  for (int u = part * SHARE + threadIdx.x; u < least(UNITS, (part + 1) * SHARE); u += THREADS) {
    unit result = *in_block(partial + u, 0);
#pragma unroll
    for (int rank = 1; rank < SPLIT; rank++)
      result = add_units(result, *in_block(partial + u, rank));
    finish(u, result);
  }
  /* A block's shared memory must outlive its readers. */
  __syncwarp();
  asm volatile("barrier.cluster.arrive.relaxed.aligned;" ::: "memory");
  cluster_wait();
}

#else

/* Whether this block is the last of `count` to arrive, and so sees what the others wrote. */
INLINE bool arrives_last(unsigned *counter, int count) {
  __shared__ bool last;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) {
    last = atomicAdd(counter, 1u) == count - 1u;
    if (last) atomicExch(counter, 0u);
    __threadfence();
  }
  __syncthreads();
  return last;
}

/* Blocks leave their sums in the workspace. The last of each GEMM_FAN_IN adds those up, and the
 * last of these adds the results. */
template <typename Finish>
INLINE void add_blocks(unit *partial, void *workspace, long long tile, int part, Finish finish) {
  constexpr int TEAMS = ceil_div<int>(SPLIT, GEMM_FAN_IN), TEAM = ceil_div(SPLIT, TEAMS);
  unsigned *counters = (unsigned *)workspace + tile * (TEAMS + 1);
  unit *parts = (unit *)((char *)workspace + GEMM_COUNTER_BYTES) + tile * SPLIT * UNITS;
  __syncthreads();
  for (int u = threadIdx.x; u < UNITS; u += THREADS) {
    unit result = add_spaced<GROUPS>(partial + u, UNITS, GROUPS);
    if (SPLIT == 1) finish(u, result);
    else parts[part * UNITS + u] = result;
  }
  if constexpr (SPLIT > 1) {
    int team = part / TEAM, members = least(TEAM, SPLIT - team * TEAM);
    unit *ours = parts + team * TEAM * UNITS;
    if (!arrives_last(counters + team, members)) return;
    for (int u = threadIdx.x; u < UNITS; u += THREADS) {
      unit result = add_spaced<TEAM>(ours + u, UNITS, members);
      if (TEAMS == 1) finish(u, result);
      else ours[u] = result;
    }
    if (TEAMS > 1 && arrives_last(counters + TEAMS, TEAMS))
      for (int u = threadIdx.x; u < UNITS; u += THREADS)
        finish(u, add_spaced<TEAMS>(parts + u, TEAM * UNITS, TEAMS));
  }
}

#endif

} // namespace gemm
