// BlockHistogram. Both of CUB's algorithms count with atomic additions here.
#pragma once

#include <gpuplex/cub/basics.h>

namespace cub {

enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

template <class _Tp, int _Xs, int _Items, int _Bins,
          BlockHistogramAlgorithm _How = BLOCK_HISTO_SORT, int _Ys = 1, int _Zs = 1, int = 0>
class BlockHistogram {
  typedef __block_team<_Xs, _Ys, _Zs> _Team;

public:
  struct TempStorage {};
  __GPX_INLINE BlockHistogram() {}
  __GPX_INLINE BlockHistogram(TempStorage &) {}

  template <class _Count> __GPX_INLINE void InitHistogram(_Count *__counts) {
    for (int __bin = _Team::__rank(); __bin < _Bins; __bin += _Team::__threads) __counts[__bin] = 0;
  }

  // In CUB's sorting algorithm the thread that clears a bin also adds to it, so kernels may have
  // left out the barriers on either side.
  template <class _Count> __GPX_INLINE void Composite(_Tp (&__items)[_Items], _Count *__counts) {
    if (_How == BLOCK_HISTO_SORT) __syncthreads();
    __GPX_EACH (__i, _Items) {
      _Count *__count = __counts + size_t(__items[__i]);
      if constexpr (sizeof(_Count) >= 4)
        __gpx::__fetch_add<__gpx::__scope_device>(__count, _Count(1));
      else
        __gpx::__fetch_update<__gpx::__scope_device>(
            __count, [](_Count __old) { return _Count(__old + 1); });
    }
    if (_How == BLOCK_HISTO_SORT) __syncthreads();
  }

  template <class _Count> __GPX_INLINE void Histogram(_Tp (&__items)[_Items], _Count *__counts) {
    InitHistogram(__counts);
    __syncthreads();
    Composite(__items, __counts);
  }
};

} // namespace cub
