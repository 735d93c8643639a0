// WarpScan and BlockScan. The operator need not be commutative.
#pragma once

#include <gpuplex/cub/basics.h>

namespace cub {

template <class _Tp, int _Lanes = __GPX_LANES, int = 0> class WarpScan {
  typedef __warp_team<_Lanes> _Team;

public:
  struct TempStorage {};
  __GPX_INLINE WarpScan(TempStorage &) {}

  __GPX_INLINE _Tp Broadcast(_Tp __item, unsigned __source) {
    return _Team::__read(__item, int(__source));
  }

  template <class _Op> __GPX_INLINE void InclusiveScan(_Tp __item, _Tp &__result, _Op __op) {
    __GPX_EACH (__level, Log2<_Lanes>::VALUE) {
      const _Tp __earlier = __up(__item, 1 << __level);
      if (_Team::__rank() >= 1 << __level) __item = _Tp(__op(__earlier, __item));
    }
    __result = __item;
  }
  template <class _Op>
  __GPX_INLINE void InclusiveScan(_Tp __item, _Tp &__result, _Op __op, _Tp &__total) {
    InclusiveScan(__item, __result, __op);
    __total = Broadcast(__result, _Lanes - 1);
  }
  template <class _Op>
  __GPX_INLINE void InclusiveScan(_Tp __item, _Tp &__result, _Tp __start, _Op __op) {
    InclusiveScan(__item, __result, __op);
    __result = _Tp(__op(__start, __result));
  }
  template <class _Op>
  __GPX_INLINE void InclusiveScan(_Tp __item, _Tp &__result, _Tp __start, _Op __op, _Tp &__total) {
    InclusiveScan(__item, __result, __op, __total);
    __result = _Tp(__op(__start, __result));
  }

  // Without a value to start from, lane 0's exclusive result means nothing.
  template <class _Op> __GPX_INLINE void Scan(_Tp __item, _Tp &__through, _Tp &__before, _Op __op) {
    InclusiveScan(__item, __through, __op);
    __before = __up(__through, 1);
  }
  template <class _Op>
  __GPX_INLINE void Scan(_Tp __item, _Tp &__through, _Tp &__before, _Tp __start, _Op __op) {
    InclusiveScan(__item, __through, __start, __op);
    __before = __shifted(__through, __start);
  }
  template <class _Op> __GPX_INLINE void ExclusiveScan(_Tp __item, _Tp &__result, _Op __op) {
    Scan(__item, __item, __result, __op);
  }
  template <class _Op>
  __GPX_INLINE void ExclusiveScan(_Tp __item, _Tp &__result, _Tp __start, _Op __op) {
    Scan(__item, __item, __result, __start, __op);
  }
  template <class _Op>
  __GPX_INLINE void ExclusiveScan(_Tp __item, _Tp &__result, _Op __op, _Tp &__total) {
    InclusiveScan(__item, __item, __op, __total);
    __result = __up(__item, 1);
  }
  template <class _Op>
  __GPX_INLINE void ExclusiveScan(_Tp __item, _Tp &__result, _Tp __start, _Op __op, _Tp &__total) {
    InclusiveScan(__item, __item, __start, __op, __total);
    __result = __shifted(__item, __start);
  }

  template <class... _Total>
  __GPX_INLINE void InclusiveSum(_Tp __item, _Tp &__result, _Total &...__total) {
    InclusiveScan(__item, __result, cuda::std::plus<>(), __total...);
  }
  template <class... _Total>
  __GPX_INLINE void ExclusiveSum(_Tp __item, _Tp &__result, _Total &...__total) {
    ExclusiveScan(__item, __result, _Tp{}, cuda::std::plus<>(), __total...);
  }

private:
  static __GPX_INLINE _Tp __up(const _Tp &__item, int __distance) {
    return _Team::__read(__item, _Team::__rank() - (_Team::__rank() < __distance ? 0 : __distance));
  }
  static __GPX_INLINE _Tp __shifted(const _Tp &__item, const _Tp &__start) {
    const _Tp __earlier = __up(__item, 1);
    return _Team::__rank() ? __earlier : __start;
  }
};

enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };

template <class _Tp, int _Xs, BlockScanAlgorithm = BLOCK_SCAN_RAKING, int _Ys = 1, int _Zs = 1,
          int = 0>
class BlockScan {
  typedef __block_team<_Xs, _Ys, _Zs> _Team;
  static constexpr int __warps = cuda::ceil_div(_Team::__threads, __GPX_LANES);
  struct __no_callback {};

public:
  struct TempStorage {
    __gpx::__raw<_Tp, __warps> __totals;
    __gpx::__raw<_Tp> __start;
  };
  __GPX_STORAGE(BlockScan)

  // Each function comes for one item and for an array, which these macros describe.
#define __GPX_ONE _Tp __items, _Tp &__results
#define __GPX_MANY _Tp(&__items)[_Items], _Tp(&__results)[_Items]
#define __GPX_FORM(name, inclusive, Parameters, parameters, ...)                                   \
  template <__GPX_UNWRAP Parameters> __GPX_INLINE void name(__GPX_ONE __GPX_UNWRAP parameters) {   \
    __scan<inclusive, 1>(&__items, &__results, __VA_ARGS__);                                       \
  }                                                                                                \
  template <int _Items, __GPX_UNWRAP Parameters>                                                   \
  __GPX_INLINE void name(__GPX_MANY __GPX_UNWRAP parameters) {                                     \
    __scan<inclusive, _Items>(__items, __results, __VA_ARGS__);                                    \
  }
#define __GPX_FORMS(sum, scan, inclusive, zero)                                                    \
  __GPX_FORM(sum, inclusive, (class = void), (), cuda::std::plus<>(), zero, nullptr)               \
  __GPX_FORM(sum, inclusive, (class = void), (, _Tp & __total), cuda::std::plus<>(), zero,         \
             &__total)                                                                             \
  __GPX_FORM(sum, inclusive, (class _Callback), (, _Callback & __callback), cuda::std::plus<>(),   \
             nullptr, nullptr, __callback)                                                         \
  __GPX_FORM(scan, inclusive, (class _Op), (, _Op __op), __op, nullptr, nullptr)                   \
  __GPX_FORM(scan, inclusive, (class _Op), (, _Op __op, _Tp & __total), __op, nullptr, &__total)   \
  __GPX_FORM(scan, inclusive, (class _Op), (, _Tp __start, _Op __op), __op, &__start, nullptr)     \
  __GPX_FORM(scan, inclusive, (class _Op), (, _Tp __start, _Op __op, _Tp & __total), __op,         \
             &__start, &__total)                                                                   \
  __GPX_FORM(scan, inclusive,                                                                      \
             (class _Op, class _Callback, class = cuda::std::invoke_result_t<_Callback &, _Tp &>), \
             (, _Op __op, _Callback & __callback), __op, nullptr, nullptr, __callback)
  __GPX_FORMS(InclusiveSum, InclusiveScan, true, nullptr)
  __GPX_FORMS(ExclusiveSum, ExclusiveScan, false, __address_of(_Tp{}))
#undef __GPX_FORMS
#undef __GPX_FORM
#undef __GPX_MANY
#undef __GPX_ONE

private:
  static __GPX_INLINE const _Tp *__address_of(const _Tp &__item) { return &__item; }

  // Gives what all earlier threads' items combine to, which means nothing in thread 0.
  template <class _Op> __GPX_INLINE _Tp __scan_threads(_Tp __item, _Op &__op, _Tp &__total) {
    typename WarpScan<_Tp>::TempStorage __unused;
    const int __warp = _Team::__rank() / __GPX_LANES;
    _Tp __before = __item;
    WarpScan<_Tp>(__unused).Scan(__item, __item, __before, __op);
    if (__gpx::__lane() == __GPX_LANES - 1 || _Team::__rank() == _Team::__threads - 1)
      __storage.__totals[size_t(__warp)] = __item;
    __syncthreads();
    __total = __storage.__totals[0];
    __GPX_EACH (__i, __warps - 1) {
      if (__i + 1 == __warp) __before = __gpx::__lane() ? _Tp(__op(__total, __before)) : __total;
      __total = _Tp(__op(__total, __storage.__totals[size_t(__i + 1)]));
    }
    return __before;
  }

  // The first warp calls the callback with the block's total, and thread 0's answer starts the
  // scan. The second barrier also lets one scan follow another at once, as CUB's default algorithm
  // does.
  template <bool _Inclusive, int _Items, class _Op, class _Callback = __no_callback>
  __GPX_INLINE void __scan(const _Tp *__items, _Tp *__results, _Op __op, const _Tp *__start,
                           _Tp *__total, _Callback &&__callback = {}) {
    _Tp __all_items = __items[0];
    __GPX_EACH (__i, _Items - 1) __all_items = _Tp(__op(__all_items, __items[__i + 1]));
    _Tp __running = __scan_threads(__all_items, __op, __all_items);
    if constexpr (!cuda::std::is_same_v<_Callback, __no_callback>) {
      __start = &__storage.__start[0];
      if (_Team::__rank() < __GPX_LANES) {
        const _Tp __answer = __callback(__all_items);
        if (_Team::__rank() == 0) __storage.__start[0] = __answer;
      }
    }
    __syncthreads();
    if (__start) __running = _Team::__rank() ? _Tp(__op(*__start, __running)) : *__start;
    __GPX_EACH (__i, _Items) {
      const bool __is_first = __i == 0 && !__start && _Team::__rank() == 0;
      const _Tp __through = __is_first ? __items[0] : _Tp(__op(__running, __items[__i]));
      __results[__i] = _Inclusive ? __through : __running;
      __running = __through;
    }
    if (__total) *__total = __all_items;
  }
};

} // namespace cub
