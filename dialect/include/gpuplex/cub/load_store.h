// Loading a tile of items into a block's or a warp's threads, and storing it.
#pragma once

#include <gpuplex/cub/exchange.h>

namespace cub {

// After the items there may come how many of the tile's are valid, and a value for the others.
template <class _It, class _Tp, int _Items>
__GPX_INLINE void __load(__places __where, _It __from, _Tp (&__items)[_Items]) {
  __GPX_EACH (__i, _Items) __items[__i] = __from[__where[__i]];
}
template <class _It, class _Tp, int _Items>
__GPX_INLINE void __load(__places __where, _It __from, _Tp (&__items)[_Items], int __valid) {
  __GPX_EACH (__i, _Items)
    if (__where[__i] < __valid) __items[__i] = __from[__where[__i]];
}
template <class _It, class _Tp, int _Items, class _Default>
__GPX_INLINE void __load(__places __where, _It __from, _Tp (&__items)[_Items], int __valid,
                         _Default __otherwise) {
  __GPX_EACH (__i, _Items) __items[__i] = __otherwise;
  cub::__load(__where, __from, __items, __valid);
}
template <class _It, class _Tp, int _Items>
__GPX_INLINE void __store(__places __where, _It __to, _Tp (&__items)[_Items]) {
  __GPX_EACH (__i, _Items) __to[__where[__i]] = __items[__i];
}
template <class _It, class _Tp, int _Items>
__GPX_INLINE void __store(__places __where, _It __to, _Tp (&__items)[_Items], int __valid) {
  __GPX_EACH (__i, _Items)
    if (__where[__i] < __valid) __to[__where[__i]] = __items[__i];
}

#define __GPX_DIRECT(name, function, places, ...)                                                  \
  template <__VA_ARGS__ class _It, class _Tp, int _Items, class... _Guards>                        \
  __GPX_INLINE void name(int __rank, _It __tile, _Tp(&__items)[_Items], _Guards... __guards) {     \
    cub::function(places, __tile, __items, __guards...);                                           \
  }
__GPX_DIRECT(LoadDirectBlocked, __load, __blocked(__rank, _Items), )
__GPX_DIRECT(LoadDirectStriped, __load, __striped(__rank, _Threads), int _Threads, )
__GPX_DIRECT(LoadDirectWarpStriped, __load, __warp_striped(__rank, _Items, 0), )
__GPX_DIRECT(StoreDirectBlocked, __store, __blocked(__rank, _Items), )
__GPX_DIRECT(StoreDirectStriped, __store, __striped(__rank, _Threads), int _Threads, )
__GPX_DIRECT(StoreDirectWarpStriped, __store, __warp_striped(__rank, _Items, 0), )
#undef __GPX_DIRECT

// A thread's items as one object, aligned so that the compiler moves up to 16 bytes at a time.
template <class _Tp, int _Items> struct __vector_of {
  static constexpr size_t __bytes = sizeof(_Tp) * _Items, __lowest_bit = __bytes & (0 - __bytes);
  static constexpr size_t __width = __lowest_bit < 16 ? __lowest_bit : 16;
  struct alignas(__width > alignof(_Tp) ? __width : alignof(_Tp)) __type {
    cuda::std::remove_cv_t<_Tp> __item[_Items];
  };
  static __GPX_INLINE bool __suits(const void *__tile) {
    return reinterpret_cast<size_t>(__tile) % __width == 0;
  }
};

template <class _Tp, int _Items>
__GPX_INLINE void LoadDirectBlockedVectorized(int __rank, const __gpx::__exactly<_Tp> *__tile,
                                              _Tp (&__items)[_Items]) {
  typedef __vector_of<_Tp, _Items> _Vector;
  if (!_Vector::__suits(__tile)) return LoadDirectBlocked(__rank, __tile, __items);
  const auto __whole = reinterpret_cast<const typename _Vector::__type *>(__tile)[__rank];
  __GPX_EACH (__i, _Items) __items[__i] = __whole.__item[__i];
}
template <class _Tp, int _Items>
__GPX_INLINE void StoreDirectBlockedVectorized(int __rank, _Tp *__tile, _Tp (&__items)[_Items]) {
  typedef __vector_of<_Tp, _Items> _Vector;
  if (!_Vector::__suits(__tile)) return StoreDirectBlocked(__rank, __tile, __items);
  typename _Vector::__type __whole;
  __GPX_EACH (__i, _Items) __whole.__item[__i] = __items[__i];
  reinterpret_cast<typename _Vector::__type *>(__tile)[__rank] = __whole;
}

// The four kinds of algorithm number these alike. Time slicing is there to save shared memory, and
// gets the direct algorithm, which needs none.
#define __GPX_ALGORITHMS(kind) kind##_DIRECT, kind##_STRIPED, kind##_VECTORIZE, kind##_TRANSPOSE
enum BlockLoadAlgorithm {
  __GPX_ALGORITHMS(BLOCK_LOAD),
  BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  __GPX_ALGORITHMS(BLOCK_STORE),
  BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};
enum WarpLoadAlgorithm { __GPX_ALGORITHMS(WARP_LOAD) };
enum WarpStoreAlgorithm { __GPX_ALGORITHMS(WARP_STORE) };
#undef __GPX_ALGORITHMS

template <class _Tp, class _Team, int _Items, int _How> class __transfer {
  typedef __exchange<_Tp, _Team, _Items> _Exchange;
  static constexpr bool __transposes = _How == BLOCK_LOAD_TRANSPOSE;
  static constexpr bool __transposes_warps = _How == BLOCK_LOAD_WARP_TRANSPOSE;
  template <class _It, class... _Guards>
  static constexpr bool __in_vectors = _How == BLOCK_LOAD_VECTORIZE && sizeof...(_Guards) == 0 &&
                                       (cuda::std::is_same_v<_It, _Tp *> ||
                                        cuda::std::is_same_v<_It, const _Tp *>);

  static __GPX_INLINE __places __in_memory() {
    if (__transposes || _How == BLOCK_LOAD_STRIPED) return _Exchange::__in_stripes();
    return __transposes_warps ? _Exchange::__in_warp_stripes() : _Exchange::__in_blocks();
  }

public:
  struct TempStorage : cuda::std::conditional_t<__transposes || __transposes_warps,
                                                typename _Exchange::TempStorage, NullType> {};
  __GPX_STORAGE(__transfer)

  template <class _It, class... _Guards>
  __GPX_INLINE void Load(_It __from, _Tp (&__items)[_Items], _Guards... __guards) {
    if constexpr (__in_vectors<_It, _Guards...>)
      LoadDirectBlockedVectorized(_Team::__rank(), __from, __items);
    else cub::__load(__in_memory(), __from, __items, __guards...);
    if constexpr (__transposes) _Exchange(__storage).StripedToBlocked(__items);
    if constexpr (__transposes_warps) _Exchange(__storage).WarpStripedToBlocked(__items);
  }

  // As in CUB, a transposing store leaves the items rearranged.
  template <class _It, class... _Guards>
  __GPX_INLINE void Store(_It __to, _Tp (&__items)[_Items], _Guards... __guards) {
    if constexpr (__transposes) _Exchange(__storage).BlockedToStriped(__items);
    if constexpr (__transposes_warps) _Exchange(__storage).BlockedToWarpStriped(__items);
    if constexpr (__in_vectors<_It, _Guards...>)
      StoreDirectBlockedVectorized(_Team::__rank(), __to, __items);
    else cub::__store(__in_memory(), __to, __items, __guards...);
  }
};

#define __GPX_TRANSFER(Verb, VERB)                                                                 \
  template <class _Tp, int _Xs, int _Items, Block##Verb##Algorithm _How = BLOCK_##VERB##_DIRECT,   \
            int _Ys = 1, int _Zs = 1, int = 0>                                                     \
  struct Block##Verb : __transfer<_Tp, __block_team<_Xs, _Ys, _Zs>, _Items, _How> {                \
    using Block##Verb::__transfer::__transfer;                                                     \
  };                                                                                               \
  template <class _Tp, int _Items, Warp##Verb##Algorithm _How = WARP_##VERB##_DIRECT,              \
            int _Lanes = __GPX_LANES, int = 0>                                                     \
  struct Warp##Verb : __transfer<_Tp, __warp_team<_Lanes>, _Items, _How> {                         \
    using Warp##Verb::__transfer::__transfer;                                                      \
  };
__GPX_TRANSFER(Load, LOAD)
__GPX_TRANSFER(Store, STORE)
#undef __GPX_TRANSFER

} // namespace cub
