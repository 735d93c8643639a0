// Cooperative groups in a kernel that has been cut: see cut.h. A group's member NAME, and the
// function of that name, become __cut_group_NAME.
#pragma once

__GPX_BEGIN_UNQUALIFIED

namespace __gpx {

template <unsigned _Size> using __warp_tile = cooperative_groups::__tile<_Size, true>;
template <unsigned _Size> __GPX_INLINE __among __tile_lanes() {
  return __exactly_lanes(__part_of_warp(_Size));
}

__GPX_BUILTIN __returns<void> __cut_group_sync(long, const cooperative_groups::thread_block &) {
  __callee = __cut_barrier<>;
  return {};
}
__GPX_BUILTIN __returns<void> __cut_group_sync(long, const cooperative_groups::grid_group &) {
  __callee = __cut_grid_barrier<>;
  return {};
}
__GPX_BUILTIN __returns<void> __cut_group_sync(long __rank,
                                               const cooperative_groups::__lane_group &__group) {
  return __offer_to_meet(__rank, __exactly_lanes(__group.__members()));
}

// What such a group is becomes known only at run time.
template <class _Group> void __sync_some_groups() {
  unsigned __kinds = 0;
  ::__gpx::__for_each_awake(
      [&](long __rank) { __kinds |= 1u << ::__gpx::__offered<_Group>(__rank).__extends_to(); });
  if (__kinds == 1u << _Group::__whole_block) __cut_barrier();
  else if (__kinds == 1u << _Group::__some_lanes) __sync_warps();
  else ::__gpx::__alone([](int __rank) { ::__gpx::__offered<_Group>(__rank).sync(); });
}
__GPX_BUILTIN __returns<void> __cut_group_sync(long __rank,
                                               const cooperative_groups::thread_group &__group) {
  __passed<cooperative_groups::thread_group, __value_column>::__put(__rank, __group);
  __join(__rank, __exactly_lanes(__group.__members()));
  __callee = __sync_some_groups<cooperative_groups::thread_group>;
  return {};
}

template <unsigned _Size, class _Parent>
__GPX_INLINE __returns<cooperative_groups::thread_block_tile<_Size, _Parent>>
__cut_group_tiled_partition(long __rank, const _Parent &__parent) {
  static_assert(_Size <= __GPX_LANES, "a larger tile waits");
  return ::__gpx::__cut_value(__rank, cooperative_groups::tiled_partition<_Size>(__parent));
}

template <unsigned _Size, class _Tp>
__GPX_INLINE __returns<_Tp> __cut_group_shfl(long __rank, const __warp_tile<_Size> &, _Tp __item,
                                             int __source) {
  return ::__gpx::__offer(__rank, __tile_lanes<_Size>(), __item,
                          (__lane() & ~(_Size - 1)) + unsigned(__source) % _Size);
}

#define __GPX_SHUFFLE(name, source)                                                                \
  template <unsigned _Size, class _Tp>                                                             \
  __GPX_INLINE __returns<_Tp> __cut_group_##name(long __rank, const __warp_tile<_Size> &__tile,    \
                                                 _Tp __item, unsigned __by) {                      \
    const unsigned __own = __tile.thread_rank();                                                   \
    return ::__gpx::__cut_group_shfl(__rank, __tile, __item, int(source));                         \
  }
__GPX_SHUFFLE(shfl_up, __own - (__by <= __own ? __by : 0))
__GPX_SHUFFLE(shfl_down, __own + (__by < _Size - __own ? __by : 0))
__GPX_SHUFFLE(shfl_xor, __own ^ (__by < _Size ? __by : 0))
#undef __GPX_SHUFFLE

template <unsigned _Size> struct __tile_ballot {
  typedef __lane_mask __type;
  static __GPX_INLINE __type __from(long __rank, __lane_mask __votes) {
    return __votes >> (__rank % __GPX_LANES & ~(_Size - 1));
  }
};

#define __GPX_VOTE(name, Vote, vote)                                                               \
  template <unsigned _Size>                                                                        \
  __GPX_INLINE __returns<typename Vote::__type> __cut_group_##name(                                \
      long __rank, const __warp_tile<_Size> &, int __yes) {                                        \
    return ::__gpx::__offer_vote<Vote>(__rank, __tile_lanes<_Size>(), vote);                       \
  }
__GPX_VOTE(ballot, __tile_ballot<_Size>, __yes != 0)
__GPX_VOTE(any, __empty_ballot<true>, __yes != 0)
__GPX_VOTE(all, __empty_ballot<false>, __yes == 0)
#undef __GPX_VOTE

// reduce() over a tile. It is found by its argument, since only some sources include it.
template <class _Tp, class _Op> struct __tile_reduction {
  static __GPX_INLINE _Tp &__total(long __rank) {
    return ::__gpx::__slot<_Tp, __total_column>(__rank).__value;
  }
  static __GPX_INLINE _Op &__op(long __rank) {
    return ::__gpx::__slot<_Op, __op_column>(__rank).__value;
  }

  // Where some lanes are missing, the library's own code says what happens.
  template <unsigned _Size> static void __run() {
    if (!__meet_in_warps() || !__tiles_are_full(_Size))
      return ::__gpx::__alone([](int __rank) {
        const cooperative_groups::thread_block_tile<_Size> __tile(0, 1);
        __returns<_Tp>::__give(__rank, reduce(__tile, __total(__rank), __op(__rank)));
      });
    for (long __bit = _Size / 2; __bit; __bit /= 2) {
      ::__gpx::__for_each_awake(
          [](long __rank) { __passed<_Tp, __value_column>::__put(__rank, __total(__rank)); });
      ::__gpx::__for_each_thread([=](long __rank) {
        __total(__rank) = __op(__rank)(__total(__rank), ::__gpx::__offered<_Tp>(__rank ^ __bit));
      });
    }
    ::__gpx::__for_each_awake([](long __rank) { __returns<_Tp>::__give(__rank, __total(__rank)); });
  }

private:
  static __GPX_INLINE bool __tiles_are_full(unsigned __size) {
    bool __are_full = true;
    ::__gpx::__for_each_awake([&](long __rank) {
      __are_full &= __mask_of(__rank) == __first_lanes(__size) << (__rank % __GPX_LANES & -__size);
    });
    return __are_full;
  }
};

template <class _Group, class _Tp, class _Op>
__GPX_INLINE auto __cut_group_reduce(long __rank, const _Group &__tile, _Tp __item, _Op __op)
    -> __returns<decltype(reduce(__tile, __item, __op))> {
  typedef decltype(reduce(__tile, __item, __op)) _Total;
  typedef __tile_reduction<_Total, _Op> _Reduction;
  static_assert(_Group::size() <= __GPX_LANES, "a larger tile waits in another way");
  __join(__rank, __tile_lanes<_Group::size()>());
  __passed<_Total, __total_column>::__put(__rank, __item);
  __passed<_Op, __op_column>::__put(__rank, __op);
  __callee = _Reduction::template __run<_Group::size()>;
  return {};
}

} // namespace __gpx

__GPX_END_UNQUALIFIED
