// Groups of any lanes of one warp, and the partitions that make them.
#pragma once

#include <gpuplex/groups/blocks.h>

namespace cooperative_groups {

// What coalesced groups and the tiles within a warp have in common.
class __lane_group : public thread_group {
public:
  __GPX_INLINE __lane_group(__gpx::__lane_mask __lanes, unsigned __index, unsigned __count)
      : thread_group(__some_lanes, __lanes), __meta_rank(__index), __meta_size(__count) {}
  __GPX_INLINE unsigned meta_group_rank() const { return __meta_rank; }
  __GPX_INLINE unsigned meta_group_size() const { return __meta_size; }
  __GPX_INLINE void sync() const { __gpx::__meet(__mask); }
  __GPX_INLINE int any(int __yes) const { return __gpx::__vote(__mask, __yes != 0) != 0; }
  __GPX_INLINE int all(int __yes) const { return __gpx::__vote(__mask, __yes == 0) == 0; }

private:
  unsigned __meta_rank, __meta_size;
};

class coalesced_group : public __lane_group {
public:
  __GPX_INLINE explicit coalesced_group(__gpx::__lane_mask __lanes, unsigned __index = 0,
                                        unsigned __count = 1)
      : __lane_group(__lanes, __index, __count) {}
  __GPX_INLINE unsigned num_threads() const { return __gpx::__count_lanes(__mask); }
  __GPX_INLINE unsigned size() const { return num_threads(); }
  __GPX_INLINE unsigned thread_rank() const { return __gpx::__rank_in(__mask); }

  template <class _Tp> __GPX_INLINE _Tp shfl(_Tp __item, unsigned __rank) const {
    return __gpx::__read_lane(__mask, __item, __gpx::__lane_of_rank(__mask, __rank % size()));
  }
  template <class _Tp> __GPX_INLINE _Tp shfl_up(_Tp __item, unsigned __delta) const {
    return shfl(__item, thread_rank() - (__delta <= thread_rank() ? __delta : 0));
  }
  template <class _Tp> __GPX_INLINE _Tp shfl_down(_Tp __item, unsigned __delta) const {
    return shfl(__item, thread_rank() + (__delta < size() - thread_rank() ? __delta : 0));
  }
  __GPX_INLINE __gpx::__lane_mask ballot(int __yes) const {
    return __by_rank(__gpx::__vote(__mask, __yes != 0));
  }
  template <class _Tp> __GPX_INLINE __gpx::__lane_mask match_any(_Tp __item) const {
    return __by_rank(__gpx::__peers(__mask, __item));
  }
  template <class _Tp> __GPX_INLINE __gpx::__lane_mask match_all(_Tp __item, int &__equal) const {
    __equal = __gpx::__peers(__mask, __item) == __mask;
    return __equal ? __gpx::__first_lanes(size()) : 0;
  }

private:
  // Turns a mask with a bit for each lane into one with a bit for each rank.
  __GPX_INLINE __gpx::__lane_mask __by_rank(__gpx::__lane_mask __lanes) const {
    if (size() == __GPX_LANES) return __lanes;
    __gpx::__lane_mask __ranks = 0;
    for (; __lanes; __lanes &= __lanes - 1)
      __ranks |= __gpx::__lane_mask(1) << __gpx::__count_lanes(__mask & ~__lanes & (__lanes - 1));
    return __ranks;
  }
};

__GPX_BUILTIN coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

// Cuts a group into runs of `__size` ranks. The last run may be shorter.
__GPX_BUILTIN coalesced_group tiled_partition(const coalesced_group &__parent, unsigned __size) {
  if (!__size || __size > __GPX_LANES || (__size & (__size - 1)))
    __gpx::__fault("a tile's size must be a power of two, up to warpSize");
  __gpx::__lane_mask __lanes = __parent.__members();
  unsigned __index = __parent.thread_rank() / __size, __end = (__index + 1) * __size;
  __gpx::__lane_mask __tile =
      __lanes & ~__gpx::__first_lanes(__gpx::__lane_of_rank(__lanes, __index * __size));
  if (__end < __parent.size())
    __tile &= __gpx::__first_lanes(__gpx::__lane_of_rank(__lanes, __end));
  return coalesced_group(__tile, __index, (__parent.size() + __size - 1) / __size);
}
__GPX_BUILTIN thread_group tiled_partition(const thread_group &__parent, unsigned __size) {
  return tiled_partition(coalesced_group(__parent.__members()), __size);
}

// The parts are numbered in the order of their first lanes.
template <class _Label>
__GPX_INLINE coalesced_group labeled_partition(const __lane_group &__parent, _Label __name) {
  __gpx::__lane_mask __part = __gpx::__peers(__parent.__members(), __name);
  __gpx::__lane_mask __leaders = __gpx::__vote(__parent.__members(), !__gpx::__rank_in(__part));
  return coalesced_group(__part, __gpx::__count_lanes(__leaders & ~__part & (__part - 1)),
                         __gpx::__count_lanes(__leaders));
}

// The part for `false` is numbered first, unless it is empty.
__GPX_BUILTIN coalesced_group binary_partition(const __lane_group &__parent, bool __side) {
  __gpx::__lane_mask __yes = __gpx::__vote(__parent.__members(), __side);
  __gpx::__lane_mask __no = __parent.__members() & ~__yes;
  return coalesced_group(__side ? __yes : __no, __side && __no, __yes && __no ? 2 : 1);
}

} // namespace cooperative_groups
