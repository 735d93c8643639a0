// BlockExchange, WarpExchange and BlockShuffle, which move items among threads.
#pragma once

#include <gpuplex/cub/basics.h>

namespace cub {

// Where a thread's items lie in a tile: evenly spaced, in each of CUB's arrangements.
struct __places {
  int __start, __stride;
  __GPX_INLINE int operator[](int __index) const { return __start + __index * __stride; }
};
__GPX_BUILTIN __places __blocked(int __rank, int __items) { return {__rank * __items, 1}; }
__GPX_BUILTIN __places __striped(int __rank, int __threads) { return {__rank, __threads}; }
// A block's last warp may have fewer lanes than the others.
__GPX_BUILTIN __places __warp_striped(int __rank, int __items, int __threads) {
  const int __first = __rank / __GPX_LANES * __GPX_LANES, __left = __threads - __first;
  return {__first * __items + __rank - __first,
          __threads % __GPX_LANES == 0 || __left > __GPX_LANES ? __GPX_LANES : __left};
}

template <class _Tp, class _Team, int _Items> class __exchange {
  // A gap after every 32 items keeps threads whose items are far apart in different banks.
  static constexpr bool __padded = _Items > 4 && PowerOfTwo<_Items>::VALUE;
  static constexpr int __tile = _Team::__threads * _Items;

public:
  struct alignas(16) TempStorage {
    __gpx::__raw<_Tp, __tile + (__padded ? __tile / 32 : 0)> __room;
  };
  __GPX_STORAGE(__exchange)

#define __GPX_ARRAYS const _Tp(&__items)[_Items], _Result(&__results)[_Items]
#define __GPX_MOVE(name, from, to, Barrier)                                                        \
  template <class _Result> __GPX_INLINE void name(__GPX_ARRAYS) {                                  \
    __move<Barrier>(__items, __results, from(), to(), [](int) { return true; });                   \
  }                                                                                                \
  __GPX_INLINE void name(_Tp(&__items)[_Items]) { name(__items, __items); }
  __GPX_MOVE(StripedToBlocked, __in_stripes, __in_blocks, _Team)
  __GPX_MOVE(BlockedToStriped, __in_blocks, __in_stripes, _Team)
  __GPX_MOVE(WarpStripedToBlocked, __in_warp_stripes, __in_blocks, __warp_team<__GPX_LANES>)
  __GPX_MOVE(BlockedToWarpStriped, __in_blocks, __in_warp_stripes, __warp_team<__GPX_LANES>)
#undef __GPX_MOVE

#define __GPX_SCATTER(name, to, wanted)                                                            \
  template <class _Result, class _Rank>                                                            \
  __GPX_INLINE void name(__GPX_ARRAYS, _Rank(&__ranks)[_Items]) {                                  \
    __move<_Team>(__items, __results, __ranks, to(), [&](int __i) { return (void)__i, wanted; });  \
  }                                                                                                \
  template <class _Rank> __GPX_INLINE void name(_Tp(&__items)[_Items], _Rank(&__ranks)[_Items]) {  \
    name(__items, __items, __ranks);                                                               \
  }
  __GPX_SCATTER(ScatterToBlocked, __in_blocks, true)
  __GPX_SCATTER(ScatterToStriped, __in_stripes, true)
  __GPX_SCATTER(ScatterToStripedGuarded, __in_stripes, __ranks[__i] >= 0)
#undef __GPX_SCATTER

  template <class _Result, class _Rank, class _Flag>
  __GPX_INLINE void ScatterToStripedFlagged(__GPX_ARRAYS, _Rank (&__ranks)[_Items],
                                            _Flag (&__flags)[_Items]) {
    __move<_Team>(__items, __results, __ranks, __in_stripes(),
                  [&](int __i) { return bool(__flags[__i]); });
  }
  template <class _Rank, class _Flag>
  __GPX_INLINE void ScatterToStripedFlagged(_Tp (&__items)[_Items], _Rank (&__ranks)[_Items],
                                            _Flag (&__flags)[_Items]) {
    ScatterToStripedFlagged(__items, __items, __ranks, __flags);
  }

  static __GPX_INLINE __places __in_blocks() { return __blocked(_Team::__rank(), _Items); }
  static __GPX_INLINE __places __in_stripes() {
    return __striped(_Team::__rank(), _Team::__threads);
  }
  static __GPX_INLINE __places __in_warp_stripes() {
    return __warp_striped(_Team::__rank(), _Items, _Team::__threads);
  }

  __GPX_INLINE _Tp &__at(int __place) {
    return __storage.__room[size_t(__place + (__padded ? __place >> 5 : 0))];
  }

private:
  // A GPU's lanes run together, so kernels often reuse a warp's storage with no barrier of their
  // own.
  template <class _Barrier, class _Result, class _From, class _Wanted>
  __GPX_INLINE void __move(__GPX_ARRAYS, const _From &__from, __places __to, _Wanted __wanted) {
    __GPX_EACH (__i, _Items)
      if (__wanted(__i)) __at(int(__from[__i])) = __items[__i];
    _Barrier::__sync();
    __GPX_EACH (__i, _Items) __results[__i] = __at(__to[__i]);
    if (_Barrier::__threads <= __GPX_LANES) _Barrier::__sync();
  }
#undef __GPX_ARRAYS
};

template <class _Tp, int _Xs, int _Items, bool _TimeSliced = false, int _Ys = 1, int _Zs = 1,
          int = 0>
struct BlockExchange : __exchange<_Tp, __block_team<_Xs, _Ys, _Zs>, _Items> {
  using BlockExchange::__exchange::__exchange;
};

enum WarpExchangeAlgorithm { WARP_EXCHANGE_SMEM, WARP_EXCHANGE_SHUFFLE };

template <class _Tp, int _Items, int _Lanes = __GPX_LANES, int = 0, int = 0>
struct WarpExchange : __exchange<_Tp, __warp_team<_Lanes>, _Items> {
  using WarpExchange::__exchange::__exchange;
};

// A thread that has no source keeps the result that it had.
template <class _Tp, int _Xs, int _Ys = 1, int _Zs = 1, int = 0> class BlockShuffle {
  typedef __block_team<_Xs, _Ys, _Zs> _Team;

public:
  struct TempStorage {
    __gpx::__raw<_Tp, _Team::__threads> __room;
  };
  __GPX_STORAGE(BlockShuffle)

  __GPX_INLINE void Offset(_Tp __item, _Tp &__result, int __distance = 1) {
    __storage.__room[size_t(_Team::__rank())] = __item;
    __syncthreads();
    const int __source = _Team::__rank() + __distance;
    if (__source >= 0 && __source < _Team::__threads) __result = __storage.__room[size_t(__source)];
  }
  __GPX_INLINE void Rotate(_Tp __item, _Tp &__result, unsigned __distance = 1) {
    const int __source = int((unsigned(_Team::__rank()) + __distance) % _Team::__threads);
    Offset(__item, __result, __source - _Team::__rank());
  }

  template <int _Items> __GPX_INLINE void Up(_Tp (&__items)[_Items], _Tp (&__results)[_Items]) {
    const _Tp __last = __items[_Items - 1];
    __GPX_EACH (__i, _Items - 1) __results[_Items - 1 - __i] = __items[_Items - 2 - __i];
    Offset(__last, __results[0], -1);
  }
  template <int _Items>
  __GPX_INLINE void Up(_Tp (&__items)[_Items], _Tp (&__results)[_Items], _Tp &__last_of_block) {
    Up(__items, __results);
    __last_of_block = __storage.__room[_Team::__threads - 1];
  }
  template <int _Items> __GPX_INLINE void Down(_Tp (&__items)[_Items], _Tp (&__results)[_Items]) {
    const _Tp __first = __items[0];
    __GPX_EACH (__i, _Items - 1) __results[__i] = __items[__i + 1];
    Offset(__first, __results[_Items - 1], 1);
  }
  template <int _Items>
  __GPX_INLINE void Down(_Tp (&__items)[_Items], _Tp (&__results)[_Items], _Tp &__first_of_block) {
    Down(__items, __results);
    __first_of_block = __storage.__room[0];
  }
};

} // namespace cub
