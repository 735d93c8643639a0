// BlockRadixSort, BlockMergeSort and WarpMergeSort. All are stable.
#pragma once

#include <gpuplex/cub/exchange.h>
#include <gpuplex/cub/scan.h>

// BlockRadixSort has a parameter of this type, from CUDA's runtime.
#if __GPX_DEFINE_BUILTINS && !defined __GPX_CC
enum cudaSharedMemConfig {
  cudaSharedMemBankSizeDefault,
  cudaSharedMemBankSizeFourByte,
  cudaSharedMemBankSizeEightByte
};
#endif

namespace cub {

// The parameters after `_Value` tune CUB's algorithm. Ours always takes 4 bits in a pass.
template <class _Key, int _Xs, int _Items, class _Value = NullType, int = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int _Ys = 1, int _Zs = 1, int = 0>
class BlockRadixSort {
  typedef __block_team<_Xs, _Ys, _Zs> _Team;
  typedef Traits<_Key> _Traits;
  typedef typename _Traits::UnsignedBits _Bits;
  typedef BlockScan<int, _Xs, BLOCK_SCAN_WARP_SCANS, _Ys, _Zs> _Scan;
  typedef __exchange<_Bits, _Team, _Items> _Keys;
  typedef __exchange<_Value, _Team, _Items> _Values;
  static constexpr int __digit_bits = 4, __digits = 1 << __digit_bits,
                       __key_bits = 8 * sizeof(_Key);
  static_assert(_Team::__threads * _Items < 1 << 16, "BlockRadixSort takes at most 65535 items");

public:
  union TempStorage {
    struct {
      alignas(16) unsigned short __counts[__digits * _Team::__threads];
      typename _Scan::TempStorage __scan;
    } __ranking;
    typename _Keys::TempStorage __keys;
    typename _Values::TempStorage __values;
  };
  __GPX_STORAGE(BlockRadixSort)

#define __GPX_SORT(name, descending, striped)                                                      \
  __GPX_INLINE void name(_Key(&__keys)[_Items], int __begin = 0, int __end = __key_bits) {         \
    __sort<descending, striped>(__keys, __begin, __end);                                           \
  }                                                                                                \
  __GPX_INLINE void name(_Key(&__keys)[_Items], _Value(&__values)[_Items], int __begin = 0,        \
                         int __end = __key_bits) {                                                 \
    __sort<descending, striped>(__keys, __begin, __end, __values);                                 \
  }
  __GPX_SORT(Sort, false, false)
  __GPX_SORT(SortDescending, true, false)
  __GPX_SORT(SortBlockedToStriped, false, true)
  __GPX_SORT(SortDescendingBlockedToStriped, true, true)
#undef __GPX_SORT

private:
  // The two zeros of a float count as equal.
  static __GPX_INLINE int __digit_of(_Bits __bits, int __begin, int __end) {
    if (_Traits::__is_float && __bits == _Traits::TwiddleIn(_Traits::__sign))
      __bits = _Traits::TwiddleIn(0);
    const int __count = __end - __begin < __digit_bits ? __end - __begin : __digit_bits;
    return __count > 0 ? int(__bits >> __begin) & ((1 << __count) - 1) : 0;
  }

  // Replaces each item's digit by its place. The table has a count for each digit and thread, in
  // that order, so that a scan of it gives the place of each thread's first item with each digit.
  __GPX_INLINE void __rank_digits(int (&__ranks)[_Items]) {
    unsigned short *__counts = __storage.__ranking.__counts;
    unsigned short *__column = __counts + _Team::__rank();
    unsigned short *__run = __counts + _Team::__rank() * __digits;
    int __earlier[_Items], __total = 0;
    __GPX_EACH (__i, __digits) __column[__i * _Team::__threads] = 0;
    __GPX_EACH (__i, _Items) __earlier[__i] = __column[__ranks[__i] * _Team::__threads]++;
    __syncthreads();
    __GPX_EACH (__i, __digits) __total += __run[__i];
    _Scan(__storage.__ranking.__scan).ExclusiveSum(__total, __total);
    __GPX_EACH (__i, __digits)
      __total += cuda::std::exchange(__run[__i], static_cast<unsigned short>(__total));
    __syncthreads();
    __GPX_EACH (__i, _Items)
      __ranks[__i] = __column[__ranks[__i] * _Team::__threads] + __earlier[__i];
  }

  template <class _Exchange, class _Tp>
  static __GPX_INLINE void __scatter(_Exchange __through, _Tp (&__items)[_Items],
                                     int (&__ranks)[_Items], bool __in_stripes) {
    __syncthreads();
    if (__in_stripes) __through.ScatterToStriped(__items, __ranks);
    else __through.ScatterToBlocked(__items, __ranks);
  }

  template <bool _Descending, bool _Striped, class... _Arrays>
  __GPX_INLINE void __sort(_Key (&__keys)[_Items], int __begin, int __end, _Arrays &...__values) {
    _Bits __bits[_Items];
    __GPX_EACH (__i, _Items)
      __bits[__i] = _Traits::TwiddleIn(__gpx::__bit_cast<_Bits>(__keys[__i]));
    for (;; __begin += __digit_bits) {
      const bool __is_last = __begin + __digit_bits >= __end;
      int __ranks[_Items];
      __GPX_EACH (__i, _Items)
        __ranks[__i] = __digit_of(__bits[__i], __begin, __end) ^ (_Descending ? __digits - 1 : 0);
      __rank_digits(__ranks);
      __scatter(_Keys(__storage.__keys), __bits, __ranks, _Striped && __is_last);
      (__scatter(_Values(__storage.__values), __values, __ranks, _Striped && __is_last), ...);
      if (__is_last) break;
      __syncthreads();
    }
    __GPX_EACH (__i, _Items)
      __keys[__i] = __gpx::__bit_cast<_Key>(_Traits::TwiddleOut(__bits[__i]));
  }
};

// Merges sorted runs in pairs. Each item finds its new place by a binary search of the other run.
template <class _Key, class _Value, class _Team, int _Items> class __merge_sort {
  typedef __exchange<_Key, _Team, _Items> _Keys;
  typedef __exchange<_Value, _Team, _Items> _Values;
  static constexpr int __tile = _Team::__threads * _Items;

public:
  union TempStorage {
    typename _Keys::TempStorage __keys;
    typename _Values::TempStorage __values;
  };
  __GPX_STORAGE(__merge_sort)

#define __GPX_SORT(name)                                                                           \
  template <class _Less> __GPX_INLINE void name(_Key(&__keys)[_Items], _Less __less) {             \
    __sort(__keys, __less, __tile);                                                                \
  }                                                                                                \
  template <class _Less>                                                                           \
  __GPX_INLINE void name(_Key(&__keys)[_Items], _Value(&__values)[_Items], _Less __less) {         \
    __sort(__keys, __less, __tile, __values);                                                      \
  }                                                                                                \
  template <class _Less>                                                                           \
  __GPX_INLINE void name(_Key(&__keys)[_Items], _Less __less, int __valid, _Key) {                 \
    __sort(__keys, __less, __valid);                                                               \
  }                                                                                                \
  template <class _Less>                                                                           \
  __GPX_INLINE void name(_Key(&__keys)[_Items], _Value(&__values)[_Items], _Less __less,           \
                         int __valid, _Key) {                                                      \
    __sort(__keys, __less, __valid, __values);                                                     \
  }
  __GPX_SORT(Sort)
  __GPX_SORT(StableSort)
#undef __GPX_SORT

private:
  template <class _Less>
  __GPX_INLINE int __merged_place(int __place, int __run, int __valid, _Less &__less) {
    _Keys __keys(__storage.__keys);
    if (__place >= __valid) return __place;
    const bool __is_second = __place & __run;
    const int __other = (__place & ~(__run - 1)) ^ __run;
    int __low = __other, __high = __other + __run < __valid ? __other + __run : __valid;
    while (__low < __high) {
      const int __middle = (__low + __high) / 2;
      if (__is_second ? !__less(__keys.__at(__place), __keys.__at(__middle))
                      : __less(__keys.__at(__middle), __keys.__at(__place)))
        __low = __middle + 1;
      else __high = __middle;
    }
    return (__place & ~__run) + __low - __other;
  }

  template <class _Less, class... _Arrays>
  __GPX_INLINE void __sort(_Key (&__keys)[_Items], _Less &__less, int __valid,
                           _Arrays &...__values) {
    const __places __mine = _Keys::__in_blocks();
    if (__valid > __tile) __valid = __tile;
    for (int __run = 1; __run < __valid; __run *= 2) {
      int __ranks[_Items];
      _Team::__sync();
      __GPX_EACH (__i, _Items) _Keys(__storage.__keys).__at(__mine[__i]) = __keys[__i];
      _Team::__sync();
      __GPX_EACH (__i, _Items) __ranks[__i] = __merged_place(__mine[__i], __run, __valid, __less);
      _Team::__sync();
      _Keys(__storage.__keys).ScatterToBlocked(__keys, __ranks);
      ((_Team::__sync(), _Values(__storage.__values).ScatterToBlocked(__values, __ranks)), ...);
    }
  }
};

template <class _Key, int _Xs, int _Items, class _Value = NullType, int _Ys = 1, int _Zs = 1>
struct BlockMergeSort : __merge_sort<_Key, _Value, __block_team<_Xs, _Ys, _Zs>, _Items> {
  using BlockMergeSort::__merge_sort::__merge_sort;
};

template <class _Key, int _Items, int _Lanes = __GPX_LANES, class _Value = NullType, int = 0>
struct WarpMergeSort : __merge_sort<_Key, _Value, __warp_team<_Lanes>, _Items> {
  using WarpMergeSort::__merge_sort::__merge_sort;
};

} // namespace cub
