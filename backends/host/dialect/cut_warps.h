// A warp's operations in a kernel that has been cut: see cut.h.
#pragma once

#include <gpuplex/host/cut.h>

__GPX_BEGIN_UNQUALIFIED

namespace __gpx {

__GPX_BUILTIN __lane_mask &__mask_of(long __rank) {
  return __slot<__lane_mask, __mask_column>(__rank).__value;
}
__GPX_BUILTIN int &__has_converged(long __rank) {
  return __slot<int, __converged_column>(__rank).__value;
}
__GPX_BUILTIN void __join(long __rank, __among __lanes) {
  __mask_of(__rank) = __lanes.__have_converged ? ~__lane_mask(0) : __lanes.__mask;
  __has_converged(__rank) = __lanes.__have_converged;
}
__GPX_BUILTIN __among __lanes_of(long __rank) {
  return {__has_converged(__rank) != 0, __mask_of(__rank)};
}

// Leaves in each lane's mask those that take part with it. False if they cannot go on together,
// as when a mask names a lane that is asleep.
template <class = void> __attribute__((__cold__)) bool __warp_meets(int __base, bool __settles) {
  __lane_mask __here = 0, __live = 0, __together = 0;
  for (int __i = 0; __i < __GPX_LANES && __base + __i < __end_rank; __i++) {
    __here |= __lane_mask(!__asleep[__base + __i]) << __i;
    __live |= __lane_mask(__asleep[__base + __i] != __has_returned) << __i;
    __together |= __lane_mask(__has_converged(__base + __i)) << __i;
  }
  if (__together & __here) {
    if (__here & ~__together) return false;
    __live = __here;
  }
  for (__lane_mask __left = __here; __left;) {
    const __lane_mask __group = __mask_of(__base + __first_lane(__left)) & __live;
    if ((__group & ~__left) || !(__group & __left & -__left)) return false;
    for (__lane_mask __rest = __group; __rest; __rest &= __rest - 1) {
      __lane_mask &__mask = __mask_of(__base + __first_lane(__rest));
      if ((__mask & __live) != __group) return false;
      if (__settles) __mask = __group;
    }
    __left &= ~__group;
  }
  return true;
}

// Whether every operation is among a whole warp, which is the usual case.
__GPX_BUILTIN bool __warps_are_full() {
  __lane_mask __common = ~__lane_mask(0);
  __for_each_awake([&](long __rank) { __common &= __mask_of(__rank); });
  int __end = 0;
  for (int __index = 0; __index < __span_count; __index++) {
    const __span __s = __spans[__index];
    if (__s.__row + __s.__begin != __end && (__end | (__s.__row + __s.__begin)) % __GPX_LANES)
      return false;
    __end = __s.__row + __s.__end;
  }
  return __end % __GPX_LANES == 0 && !__lane_mask(~__common);
}

enum __meeting { __must_fork, __in_groups, __in_full_warps };
template <class = void> __attribute__((__noinline__)) __meeting __meet_in_warps() {
  if (!__took_block) return __must_fork;
  if (__warps_are_full()) return __in_full_warps;
  for (int __settles = 0; __settles < 2; __settles++)
    for (int __base = 0; __base < __end_rank; __base += __GPX_LANES)
      if (!__warp_meets(__base, __settles)) return __must_fork;
  return __in_groups;
}

template <class = void> void __sync_warps() {
  if (!__meet_in_warps()) __alone([](int __rank) { __sync_lanes(__lanes_of(__rank)); });
}
__GPX_BUILTIN __returns<void> __offer_to_meet(long __rank, __among __lanes) {
  __join(__rank, __lanes);
  __callee = __sync_warps<>;
  return {};
}

template <class _Tp> __GPX_INLINE _Tp &__offered(long __rank) {
  return ::__gpx::__slot<_Tp, __value_column>(__rank).__value;
}
__GPX_BUILTIN unsigned &__source_of(long __rank) {
  return __slot<unsigned, __source_column>(__rank).__value;
}

template <class _Tp> __attribute__((__noinline__, __cold__)) void __shuffle_alone() {
  ::__gpx::__alone([](int __rank) {
    const unsigned __source = __source_of(__rank) % __GPX_LANES;
    __returns<_Tp>::__give(
        __rank, ::__gpx::__shuffle(__lanes_of(__rank), ::__gpx::__offered<_Tp>(__rank), __source));
  });
}
template <class _Tp> void __shuffle_in_warps() {
  const __meeting __how = __meet_in_warps();
  if (!__how) return ::__gpx::__shuffle_alone<_Tp>();
  ::__gpx::__for_each_awake([](long __rank) {
    __returns<_Tp>::__give(__rank, ::__gpx::__offered<_Tp>(__source_of(__rank)));
  });
  if (__how == __in_full_warps) return;
  ::__gpx::__for_each_awake([](long __rank) {
    if (!(__mask_of(__rank) >> __source_of(__rank) % __GPX_LANES & 1))
      __builtin_memset(static_cast<void *>(&::__gpx::__slot<_Tp, 0>(__rank)), 0, sizeof(_Tp));
  });
}
template <class _Tp>
__GPX_INLINE __returns<_Tp> __offer(long __rank, __among __lanes, _Tp __value, unsigned __source) {
  __join(__rank, __lanes);
  __passed<_Tp, __value_column>::__put(__rank, __value);
  __source_of(__rank) = (__rank_in_block() & ~unsigned(__GPX_LANES - 1)) + __source;
  __callee = __shuffle_in_warps<_Tp>;
  return {};
}

// _Vote says how a ballot becomes the result. It may use the thread's __source_of().
template <class _Vote> void __vote_in_warps() {
  typedef __returns<typename _Vote::__type> _Result;
  if (!__meet_in_warps())
    return ::__gpx::__alone([](int __rank) {
      const __lane_mask __votes = __ballot_of(__lanes_of(__rank), __offered<int>(__rank));
      _Result::__give(__rank, _Vote::__from(__rank, __votes));
    });
  __lane_mask __votes[GPX_HOST_MAX_BLOCK_THREADS / __GPX_LANES];
  for (int __base = 0; __base < __end_rank; __base += __GPX_LANES) {
    __lane_mask __yes = 0;
    for (int __i = 0; __i < __GPX_LANES; __i++)
      __yes |= __lane_mask(__offered<int>(__base + __i) != 0) << __i;
    __votes[__base / __GPX_LANES] = __yes;
  }
  ::__gpx::__for_each_awake([&](long __rank) {
    const __lane_mask __yes = __votes[size_t(__rank) / __GPX_LANES] & __mask_of(__rank);
    _Result::__give(__rank, _Vote::__from(__rank, __yes));
  });
}
template <class _Vote>
__GPX_INLINE __returns<typename _Vote::__type> __offer_vote(long __rank, __among __lanes,
                                                            bool __vote) {
  __join(__rank, __lanes);
  __offered<int>(__rank) = __vote;
  __callee = __vote_in_warps<_Vote>;
  return {};
}

struct __whole_ballot {
  typedef __lane_mask __type;
  static __GPX_INLINE __type __from(long, __lane_mask __votes) { return __votes; }
};
template <bool _Some> struct __empty_ballot {
  typedef int __type;
  static __GPX_INLINE int __from(long, __lane_mask __votes) { return (__votes != 0) == _Some; }
};

// The value has the type of the overload that the uncut call finds.
#define __GPX_SHUFFLE(name, Operand, source)                                                       \
  template <class _Tp>                                                                             \
  __GPX_INLINE auto __cut_##name##_sync(long __rank, __mask_argument __mask, _Tp __value,          \
                                        Operand __operand, int __width = __GPX_LANES)              \
      ->__returns<decltype(__##name##_sync(__mask, __value, __operand))> {                         \
    return ::__gpx::__offer<decltype(__##name##_sync(__mask, __value, __operand))>(                \
        __rank, __masked(__mask), __value, source(__operand, __width));                            \
  }                                                                                                \
  template <class _Tp>                                                                             \
  __GPX_INLINE auto __cut_##name(long __rank, _Tp __value, Operand __operand,                      \
                                 int __width = __GPX_LANES)                                        \
      ->__returns<decltype(__##name(__value, __operand))> {                                        \
    return ::__gpx::__offer<decltype(__##name(__value, __operand))>(                               \
        __rank, __converged(), __value, source(__operand, __width));                               \
  }
__GPX_SHUFFLE(shfl, int, __lane_at)
__GPX_SHUFFLE(shfl_up, unsigned, __lane_up)
__GPX_SHUFFLE(shfl_down, unsigned, __lane_down)
__GPX_SHUFFLE(shfl_xor, int, __lane_xor)
#undef __GPX_SHUFFLE

#define __GPX_VOTE(name, Vote, vote)                                                               \
  __GPX_BUILTIN __returns<Vote::__type> __cut_##name##_sync(long __rank, __mask_argument __mask,   \
                                                            int __vote) {                          \
    return __offer_vote<Vote>(__rank, __masked(__mask), vote);                                     \
  }                                                                                                \
  __GPX_BUILTIN __returns<Vote::__type> __cut_##name(long __rank, int __vote) {                    \
    return __offer_vote<Vote>(__rank, __converged(), vote);                                        \
  }
__GPX_VOTE(ballot, __whole_ballot, __vote != 0)
__GPX_VOTE(any, __empty_ballot<true>, __vote != 0)
__GPX_VOTE(all, __empty_ballot<false>, __vote == 0)
#undef __GPX_VOTE

// The first lane of each group works out the result, which no order of integers can change.
template <class _Tp, class _Combine> void __reduce_in_warps() {
  if (!__meet_in_warps())
    return ::__gpx::__alone([](int __rank) {
      const _Tp __value = __offered<_Tp>(__rank);
      __returns<_Tp>::__give(__rank, __reduce_lanes(__lanes_of(__rank), __value, _Combine()));
    });
  ::__gpx::__for_each_awake([](long __rank) {
    __lane_mask __left = __mask_of(__rank);
    const long __base = __rank & -__GPX_LANES, __first = __base + __first_lane(__left);
    _Tp __total =
        __first < __rank ? __returns<_Tp>::template __take<0>(__first) : __offered<_Tp>(__rank);
    while (__first == __rank && (__left &= __left - 1))
      __total = _Combine()(__total, __offered<_Tp>(__base + __first_lane(__left)));
    __returns<_Tp>::__give(__rank, __total);
  });
}

#define __GPX_REDUCE(name, combined)                                                               \
  struct __##name##_of_two {                                                                       \
    template <class _Tp> __GPX_INLINE _Tp operator()(_Tp __a, _Tp __b) const {                     \
      return _Tp(combined);                                                                        \
    }                                                                                              \
  };                                                                                               \
  template <class _Tp>                                                                             \
  __GPX_INLINE auto __cut_reduce_##name##_sync(long __rank, __mask_argument __mask, _Tp __value)   \
      ->__returns<decltype(__reduce_##name##_sync(__mask, __value))> {                             \
    typedef decltype(__reduce_##name##_sync(__mask, __value)) _Total;                              \
    __join(__rank, __masked(__mask));                                                              \
    ::__gpx::__offered<_Total>(__rank) = __value;                                                  \
    __callee = __reduce_in_warps<_Total, __##name##_of_two>;                                       \
    return {};                                                                                     \
  }
__GPX_REDUCE(add, unsigned(__a) + unsigned(__b))
__GPX_REDUCE(min, __b < __a ? __b : __a)
__GPX_REDUCE(max, __a < __b ? __b : __a)
__GPX_REDUCE(and, (__a & __b))
__GPX_REDUCE(or, __a | __b)
__GPX_REDUCE(xor, __a ^ __b)
#undef __GPX_REDUCE

__GPX_BUILTIN __returns<__lane_mask> __cut_activemask(long __rank) {
  return __cut_ballot(__rank, 1);
}
__GPX_BUILTIN __returns<void> __cut_syncwarp(long __rank, __mask_argument __mask = 0xffffffffu) {
  return __offer_to_meet(__rank, __masked(__mask));
}

} // namespace __gpx

__GPX_END_UNQUALIFIED
