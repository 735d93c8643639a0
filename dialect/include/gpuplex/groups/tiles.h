// Tiles, whose size is known at compile time: part of a warp, a warp, or several warps.
#pragma once

#include <gpuplex/groups/coalesced.h>

namespace cooperative_groups {

template <unsigned _Size, bool _WithinWarp = (_Size <= __GPX_LANES)> class __tile;

template <unsigned _Size> class __tile<_Size, true> : public __lane_group {
public:
  __GPX_INLINE __tile(unsigned __index, unsigned __count)
      : __lane_group(__gpx::__part_of_warp(_Size), __index, __count) {}
  template <class _Parent> static __GPX_INLINE void __prepare(const _Parent &) {}

  static __GPX_INLINE unsigned thread_rank() { return __gpx::__lane() % _Size; }
  static __GPX_INLINE void sync() { __gpx::__meet(__lanes()); }

  template <class _Tp> __GPX_INLINE _Tp shfl(_Tp __item, int __rank) const {
    return __gpx::__read_lane(__lanes(), __item, __first() + unsigned(__rank) % _Size);
  }
  template <class _Tp> __GPX_INLINE _Tp shfl_up(_Tp __item, unsigned __delta) const {
    return shfl(__item, int(thread_rank() - (__delta <= thread_rank() ? __delta : 0)));
  }
  template <class _Tp> __GPX_INLINE _Tp shfl_down(_Tp __item, unsigned __delta) const {
    return shfl(__item, int(thread_rank() + (__delta < _Size - thread_rank() ? __delta : 0)));
  }
  template <class _Tp> __GPX_INLINE _Tp shfl_xor(_Tp __item, unsigned __bits) const {
    return shfl(__item, int(thread_rank() ^ (__bits < _Size ? __bits : 0)));
  }
  __GPX_INLINE __gpx::__lane_mask ballot(int __yes) const {
    return __gpx::__vote(__lanes(), __yes != 0) >> __first();
  }
  template <class _Tp> __GPX_INLINE __gpx::__lane_mask match_any(_Tp __item) const {
    return __gpx::__peers(__lanes(), __item) >> __first();
  }
  template <class _Tp> __GPX_INLINE __gpx::__lane_mask match_all(_Tp __item, int &__equal) const {
    __gpx::__lane_mask __here = __gpx::__vote(__lanes(), true);
    __equal = __gpx::__peers(__here, __item) == __here;
    return __equal ? __here >> __first() : 0;
  }

private:
  static __GPX_INLINE __gpx::__lane_mask __lanes() { return __gpx::__part_of_warp(_Size); }
  static __GPX_INLINE unsigned __first() {
    return _Size == __GPX_LANES ? 0 : __gpx::__lane() - thread_rank();
  }
};

// Hardware has no barrier for part of a block, so the warps of such a tile count their arrivals in
// shared memory, and exchange values there too.
template <unsigned _Size> class __tile<_Size, false> {
public:
  static constexpr unsigned __warps = _Size / __GPX_LANES;

  __GPX_INLINE __tile(unsigned __index, unsigned __count)
      : __meta_rank(__index), __meta_size(__count) {}
  // The first barrier lets any earlier tile of this size finish with the counter.
  template <class _Parent> static __GPX_INLINE void __prepare(const _Parent &__parent) {
    __parent.sync();
    if (thread_rank() == 0) *__arrivals() = 0;
    __parent.sync();
  }

  __GPX_INLINE unsigned meta_group_rank() const { return __meta_rank; }
  __GPX_INLINE unsigned meta_group_size() const { return __meta_size; }
  static __GPX_INLINE unsigned thread_rank() { return __gpx::__rank_in_block() % _Size; }

  static __GPX_DEVICE void sync() {
    if (_Size == __gpx::__threads_in_block()) return __syncthreads();
    const __gpx::__lane_mask __warp = ~__gpx::__lane_mask(0);
    __gpx::__meet(__warp);
    __gpx::__fence<__gpx::__scope_block>();
    unsigned __ticket = 0;
    if (!__gpx::__lane()) __ticket = __gpx::__fetch_add<__gpx::__scope_block>(__arrivals(), 1u);
    unsigned __round = __gpx::__read_lane(__warp, __ticket, 0) / __warps;
    while (__gpx::__load_relaxed<__gpx::__scope_block>(__arrivals()) / __warps == __round)
      __gpx::__nap();
    __gpx::__fence<__gpx::__scope_block>();
  }

  template <class _Tp> __GPX_INLINE _Tp shfl(_Tp __item, unsigned __rank) const {
    _Tp *__slot = __slots<_Tp>();
    if (thread_rank() == __rank % _Size) *__slot = __item;
    sync();
    __item = *__slot;
    sync();
    return __item;
  }
  __GPX_INLINE int any(int __yes) const {
    int *__slot = __slots<int>();
    __yes = __gpx::__vote(~__gpx::__lane_mask(0), __yes != 0) != 0;
    if (!__gpx::__lane()) __slot[thread_rank() / __GPX_LANES] = __yes;
    sync();
    for (unsigned __warp = 0; __warp < __warps; __warp++) __yes |= __slot[__warp];
    sync();
    return __yes;
  }
  __GPX_INLINE int all(int __yes) const { return !any(!__yes); }

  // One value for each warp of this tile. They are free again after a sync().
  template <class _Tp> static __GPX_INLINE _Tp *__slots() {
    __shared__ __gpx::__raw<_Tp, 1024 / __GPX_LANES> __room;
    return &__room[__gpx::__rank_in_block() / _Size * __warps];
  }

private:
  static __GPX_INLINE unsigned *__arrivals() {
    __shared__ unsigned __counters[1024 / _Size];
    return &__counters[__gpx::__rank_in_block() / _Size];
  }

  unsigned __meta_rank, __meta_size;
};

template <unsigned _Size, class _Parent = void> class thread_block_tile;

template <unsigned _Size> class thread_block_tile<_Size, void> : public __tile<_Size> {
  static_assert(_Size && _Size <= 1024 && !(_Size & (_Size - 1)),
                "a tile's size must be a power of two, up to 1024");

public:
  __GPX_INLINE thread_block_tile(unsigned __index, unsigned __count)
      : __tile<_Size>(__index, __count) {}
  static __GPX_HOST_DEVICE constexpr unsigned num_threads() { return _Size; }
  static __GPX_HOST_DEVICE constexpr unsigned size() { return _Size; }
};

template <unsigned _Size, class _Parent>
class thread_block_tile : public thread_block_tile<_Size, void> {
public:
  __GPX_INLINE thread_block_tile(unsigned __index, unsigned __count)
      : thread_block_tile<_Size, void>(__index, __count) {}
};

template <unsigned _Size, class _Parent>
__GPX_INLINE thread_block_tile<_Size, _Parent> tiled_partition(const _Parent &__parent) {
  static_assert(!__gpx::__same<_Parent, coalesced_group>::__value,
                "tiled_partition<N>() needs a block or a tile: use tiled_partition(group, N)");
  __tile<_Size>::__prepare(__parent);
  return {unsigned(__parent.thread_rank() / _Size),
          unsigned((__parent.num_threads() + _Size - 1) / _Size)};
}

__GPX_BUILTIN thread_block_tile<1> this_thread() {
  return {__gpx::__rank_in_block(), __gpx::__threads_in_block()};
}

} // namespace cooperative_groups
