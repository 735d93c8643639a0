// The groups that exist from the start of a kernel, a block and the grid, and their common base.
#pragma once

#include <gpuplex/collective.h>

namespace cooperative_groups {

// The grid, a block or some lanes of a warp; which of them is known only at run time.
class thread_group {
public:
  enum __extent { __some_lanes, __whole_block, __whole_grid };

  __GPX_INLINE explicit thread_group(__extent __kind, __gpx::__lane_mask __lanes = 0)
      : __mask(__lanes), __reach(__kind) {}

  __GPX_INLINE unsigned long long num_threads() const {
    if (__reach == __some_lanes) return __gpx::__count_lanes(__mask);
    return __gpx::__threads_in_block() * (__reach == __whole_grid ? __blocks_in_grid() : 1);
  }
  __GPX_INLINE unsigned long long size() const { return num_threads(); }
  __GPX_INLINE unsigned long long thread_rank() const {
    if (__reach == __some_lanes) return __gpx::__rank_in(__mask);
    __gpx::__u64 __blocks_before = __reach == __whole_grid ? __block_in_grid() : 0;
    return __blocks_before * __gpx::__threads_in_block() + __gpx::__rank_in_block();
  }
  __GPX_INLINE void sync() const {
    if (__reach == __some_lanes) __gpx::__meet(__mask);
    else if (__reach == __whole_block) __syncthreads();
    else __gpx::__sync_grid();
  }

  __GPX_INLINE __extent __extends_to() const { return __reach; }

  // The lanes of this thread's warp that belong to the group.
  __GPX_INLINE __gpx::__lane_mask __members() const {
    if (__reach == __some_lanes) return __mask;
    unsigned __before = __gpx::__rank_in_block() - __gpx::__lane();
    return __gpx::__first_lanes(__gpx::__threads_in_block() - __before);
  }

protected:
  static __GPX_INLINE __gpx::__u64 __blocks_in_grid() {
    return __gpx::__u64(gridDim.x) * gridDim.y * gridDim.z;
  }
  static __GPX_INLINE __gpx::__u64 __block_in_grid() {
    return (__gpx::__u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }

  __gpx::__lane_mask __mask;

private:
  __extent __reach;
};

#define __GPX_DIMENSIONS(name, x, y, z)                                                            \
  static __GPX_INLINE dim3 name() { return dim3(x, y, z); }

// A barrier in two steps does all of its waiting in the second.
#define __GPX_SPLIT_BARRIER                                                                        \
  struct arrival_token {};                                                                         \
  __GPX_INLINE arrival_token barrier_arrive() const { return {}; }                                 \
  __GPX_INLINE void barrier_wait(arrival_token &&) const { sync(); }

class thread_block : public thread_group {
public:
  __GPX_INLINE thread_block() : thread_group(__whole_block) {}
  static __GPX_INLINE void sync() { __syncthreads(); }
  static __GPX_INLINE unsigned num_threads() { return __gpx::__threads_in_block(); }
  static __GPX_INLINE unsigned size() { return num_threads(); }
  static __GPX_INLINE unsigned thread_rank() { return __gpx::__rank_in_block(); }
  __GPX_DIMENSIONS(group_index, blockIdx.x, blockIdx.y, blockIdx.z)
  __GPX_DIMENSIONS(thread_index, threadIdx.x, threadIdx.y, threadIdx.z)
  __GPX_DIMENSIONS(dim_threads, blockDim.x, blockDim.y, blockDim.z)
  __GPX_DIMENSIONS(group_dim, blockDim.x, blockDim.y, blockDim.z)
  __GPX_SPLIT_BARRIER
};

class grid_group : public thread_group {
public:
  __GPX_INLINE grid_group() : thread_group(__whole_grid) {}
  static __GPX_INLINE bool is_valid() { return __gpx::__grid_is_cooperative(); }
  static __GPX_INLINE void sync() { __gpx::__sync_grid(); }
  static __GPX_INLINE unsigned long long num_blocks() { return __blocks_in_grid(); }
  static __GPX_INLINE unsigned long long block_rank() { return __block_in_grid(); }
  static __GPX_INLINE unsigned long long num_threads() {
    return num_blocks() * __gpx::__threads_in_block();
  }
  static __GPX_INLINE unsigned long long size() { return num_threads(); }
  static __GPX_INLINE unsigned long long thread_rank() {
    return block_rank() * __gpx::__threads_in_block() + __gpx::__rank_in_block();
  }
  __GPX_DIMENSIONS(block_index, blockIdx.x, blockIdx.y, blockIdx.z)
  __GPX_DIMENSIONS(dim_blocks, gridDim.x, gridDim.y, gridDim.z)
  __GPX_DIMENSIONS(group_dim, gridDim.x, gridDim.y, gridDim.z)
  __GPX_DIMENSIONS(dim_threads, blockDim.x *gridDim.x, blockDim.y *gridDim.y, blockDim.z *gridDim.z)
  __GPX_DIMENSIONS(thread_index, blockIdx.x *blockDim.x + threadIdx.x,
                   blockIdx.y *blockDim.y + threadIdx.y, blockIdx.z *blockDim.z + threadIdx.z)
  __GPX_SPLIT_BARRIER
};

#undef __GPX_DIMENSIONS
#undef __GPX_SPLIT_BARRIER

// Before compute capability 8.0, CUDA wants this for tiles of several warps. Ours bring their own.
template <unsigned _MaxBlockSize = 1024> struct block_tile_memory {};

__GPX_BUILTIN thread_block this_thread_block() { return {}; }
template <unsigned _MaxBlockSize>
__GPX_INLINE thread_block this_thread_block(block_tile_memory<_MaxBlockSize> &) {
  return {};
}
__GPX_BUILTIN grid_group this_grid() { return {}; }

template <class _Group> __GPX_INLINE void sync(const _Group &__group) { __group.sync(); }
template <class _Group> __GPX_INLINE void synchronize(const _Group &__group) { __group.sync(); }
template <class _Group>
__GPX_INLINE auto thread_rank(const _Group &__group) -> decltype(__group.thread_rank()) {
  return __group.thread_rank();
}
template <class _Group>
__GPX_INLINE auto group_size(const _Group &__group) -> decltype(__group.num_threads()) {
  return __group.num_threads();
}

} // namespace cooperative_groups
