/* The groups that CUDA and HIP have in common: the grid, a block and a tile of a warp. */
#pragma once

namespace cooperative_groups {

enum { __in_lanes, __in_block, __in_grid };

/* A block, the grid, or a tile whose size is known only at run time. */
class thread_group {
public:
  __GPX_INLINE thread_group(unsigned wait, __gpx::__u64 threads, __gpx::__u64 rank)
      : wait_(wait), threads_(threads), rank_(rank) {}
  __GPX_INLINE __gpx::__u64 size() const { return threads_; }
  __GPX_INLINE __gpx::__u64 num_threads() const { return threads_; }
  __GPX_INLINE __gpx::__u64 thread_rank() const { return rank_; }
  __GPX_INLINE void sync() const {
    if (wait_ == __in_lanes) __gpx::__sync_lanes(tile());
    else if (wait_ == __in_block) __gpx::__sync_block();
    else __gpx::__sync_grid();
  }

protected:
  __GPX_INLINE unsigned first_lane() const { return __lane_id() - unsigned(rank_); }
  __GPX_INLINE __gpx::__among tile() const {
    return __gpx::__exactly_lanes(__gpx::__lane_mask(~0ull >> (64 - threads_) << first_lane()));
  }

private:
  unsigned wait_;
  __gpx::__u64 threads_, rank_;
};

/* Within a block, sizes and ranks are unsigned ints. */
struct small_group : thread_group {
  using thread_group::thread_group;
  __GPX_INLINE unsigned size() const { return unsigned(thread_group::size()); }
  __GPX_INLINE unsigned num_threads() const { return size(); }
  __GPX_INLINE unsigned thread_rank() const { return unsigned(thread_group::thread_rank()); }
};

struct thread_block : small_group {
  __GPX_INLINE thread_block()
      : small_group(__in_block, blockDim.x * blockDim.y * blockDim.z, __gpx::__rank_in_block()) {}
  static __GPX_INLINE dim3 group_index() { return blockIdx; }
  static __GPX_INLINE dim3 thread_index() { return threadIdx; }
  static __GPX_INLINE dim3 group_dim() { return blockDim; }
  static __GPX_INLINE dim3 dim_threads() { return blockDim; }
};

struct grid_group : thread_group {
  __GPX_INLINE grid_group()
      : thread_group(__in_grid, num_blocks() * thread_block().size(),
                     block_rank() * thread_block().size() + __gpx::__rank_in_block()) {}
  static __GPX_INLINE bool is_valid() { return __gpx::__grid_is_cooperative(); }
  static __GPX_INLINE dim3 group_dim() { return gridDim; }
  static __GPX_INLINE dim3 dim_blocks() { return gridDim; }
  static __GPX_INLINE dim3 block_index() { return blockIdx; }
  static __GPX_INLINE __gpx::__u64 num_blocks() {
    return __gpx::__u64(gridDim.x) * gridDim.y * gridDim.z;
  }
  static __GPX_INLINE __gpx::__u64 block_rank() {
    return (__gpx::__u64(blockIdx.z) * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
};

template <unsigned Size, class Parent = void> class thread_block_tile;

template <unsigned Size> class thread_block_tile<Size, void> : public small_group {
  static_assert(Size && Size <= __GPX_LANES && !(Size & (Size - 1)),
                "a tile's size must be a power of two, up to warpSize");
  unsigned meta_rank_, meta_size_;

public:
  __GPX_INLINE explicit thread_block_tile(const thread_group &parent)
      : small_group(__in_lanes, Size, parent.thread_rank() % Size),
        meta_rank_(unsigned(parent.thread_rank() / Size)),
        meta_size_(unsigned((parent.size() + Size - 1) / Size)) {}
  static constexpr unsigned size() { return Size; }
  static constexpr unsigned num_threads() { return Size; }
  __GPX_INLINE unsigned meta_group_rank() const { return meta_rank_; }
  __GPX_INLINE unsigned meta_group_size() const { return meta_size_; }

  template <class T> __GPX_INLINE T shfl(T value, int rank) const {
    return __gpx::__shuffle(tile(), value, __gpx::__lane_at(rank, Size));
  }
  template <class T> __GPX_INLINE T shfl_up(T value, unsigned delta) const {
    return __gpx::__shuffle(tile(), value, __gpx::__lane_up(delta, Size));
  }
  template <class T> __GPX_INLINE T shfl_down(T value, unsigned delta) const {
    return __gpx::__shuffle(tile(), value, __gpx::__lane_down(delta, Size));
  }
  template <class T> __GPX_INLINE T shfl_xor(T value, unsigned bits) const {
    return __gpx::__shuffle(tile(), value, __gpx::__lane_xor(int(bits), Size));
  }
  __GPX_INLINE __gpx::__lane_mask ballot(int predicate) const {
    return __gpx::__ballot_of(tile(), predicate) >> first_lane();
  }
  __GPX_INLINE int any(int predicate) const { return ballot(predicate) != 0; }
  __GPX_INLINE int all(int predicate) const { return ballot(!predicate) == 0; }
};

template <unsigned Size, class Parent>
class thread_block_tile : public thread_block_tile<Size, void> {
public:
  using thread_block_tile<Size, void>::thread_block_tile;
};

__GPX_BUILTIN thread_block this_thread_block() { return {}; }
__GPX_BUILTIN grid_group this_grid() { return {}; }
template <class Group> __GPX_INLINE void sync(const Group &group) { group.sync(); }

template <unsigned Size, class Parent>
__GPX_INLINE thread_block_tile<Size, Parent> tiled_partition(const Parent &parent) {
  return thread_block_tile<Size, Parent>(parent);
}

__GPX_BUILTIN thread_group tiled_partition(const thread_group &parent, unsigned size) {
  if (!size || size > __GPX_LANES || (size & (size - 1)))
    __gpx::__fault("a tile's size must be a power of two, up to warpSize");
  return {__in_lanes, size, parent.thread_rank() % size};
}

} // namespace cooperative_groups
