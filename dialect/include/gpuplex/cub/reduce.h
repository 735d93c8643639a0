// WarpReduce and BlockReduce. They combine values in the order of CUB's default algorithms, so that
// sums of floats have the same bits, and the operator need not be commutative.
#pragma once

#include <gpuplex/cub/basics.h>

namespace cub {

template <class _Tp, int _Lanes = __GPX_LANES, int = 0> class WarpReduce {
  typedef __warp_team<_Lanes> _Team;

public:
  struct TempStorage {};
  __GPX_INLINE WarpReduce(TempStorage &) {}

  // Lane 0 has the result. With small integers every lane has it, as on NVIDIA's recent GPUs.
  template <class _Op> __GPX_INLINE _Tp Reduce(_Tp __item, _Op __op, int __valid = _Lanes) {
    __item = __reduce_to(__item, __op, __valid < _Lanes ? __valid : _Lanes);
    if constexpr (cuda::std::is_integral_v<_Tp> && sizeof(_Tp) <= 4)
      return _Team::__read(__item, 0);
    else return __item;
  }
  template <size_t _Items, class _Op>
  __GPX_INLINE _Tp Reduce(const _Tp (&__items)[_Items], _Op __op) {
    return Reduce(_Tp(ThreadReduce(__items, __op)), __op);
  }

#define __GPX_NAMED(name, op)                                                                      \
  __GPX_INLINE _Tp name(_Tp __item, int __valid = _Lanes) { return Reduce(__item, op, __valid); }  \
  template <size_t _Items> __GPX_INLINE _Tp name(const _Tp(&__items)[_Items]) {                    \
    return Reduce(__items, op);                                                                    \
  }
  __GPX_NAMED(Sum, cuda::std::plus<>())
  __GPX_NAMED(Max, cuda::maximum<>())
  __GPX_NAMED(Min, cuda::minimum<>())
#undef __GPX_NAMED

  // The first lane of each segment has the segment's result.
  template <class _Op, class _Flag>
  __GPX_INLINE _Tp HeadSegmentedReduce(_Tp __item, _Flag __is_head, _Op __op) {
    return __reduce_segment(__item, __op, __gpx::__vote(_Team::__lanes(), bool(__is_head)) >> 1);
  }
  template <class _Op, class _Flag>
  __GPX_INLINE _Tp TailSegmentedReduce(_Tp __item, _Flag __is_tail, _Op __op) {
    return __reduce_segment(__item, __op, __gpx::__vote(_Team::__lanes(), bool(__is_tail)));
  }
  template <class _Flag> __GPX_INLINE _Tp HeadSegmentedSum(_Tp __item, _Flag __is_head) {
    return HeadSegmentedReduce(__item, __is_head, cuda::std::plus<>());
  }
  template <class _Flag> __GPX_INLINE _Tp TailSegmentedSum(_Tp __item, _Flag __is_tail) {
    return TailSegmentedReduce(__item, __is_tail, cuda::std::plus<>());
  }

  // Combines the items from this lane up to the rank `__end`.
  template <class _Op> static __GPX_INLINE _Tp __reduce_to(_Tp __item, _Op &__op, int __end) {
    __GPX_EACH (__level, Log2<_Lanes>::VALUE) {
      const int __source = _Team::__rank() + (1 << __level);
      const _Tp __later = _Team::__read(__item, __source < __end ? __source : _Team::__rank());
      if (__source < __end) __item = _Tp(__op(__item, __later));
    }
    return __item;
  }

private:
  template <class _Op>
  static __GPX_INLINE _Tp __reduce_segment(_Tp __item, _Op &__op, __gpx::__lane_mask __tails) {
    __tails >>= __gpx::__lane();
    const int __end = __tails ? _Team::__rank() + int(__gpx::__first_lane(__tails)) + 1 : _Lanes;
    return __reduce_to(__item, __op, __end);
  }
};

enum BlockReduceAlgorithm {
  BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY,
  BLOCK_REDUCE_RAKING,
  BLOCK_REDUCE_WARP_REDUCTIONS
};

template <class _Tp, int _Xs, BlockReduceAlgorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int _Ys = 1,
          int _Zs = 1, int = 0>
class BlockReduce {
  typedef __block_team<_Xs, _Ys, _Zs> _Team;
  static constexpr int __warps = cuda::ceil_div(_Team::__threads, __GPX_LANES);

public:
  struct TempStorage {
    __gpx::__raw<_Tp, __warps> __totals;
  };
  __GPX_STORAGE(BlockReduce)

  // Thread 0 has the result.
  template <class _Op>
  __GPX_INLINE _Tp Reduce(_Tp __item, _Op __op, int __valid = _Team::__threads) {
    if (__valid > _Team::__threads) __valid = _Team::__threads;
    const int __warp = _Team::__rank() / __GPX_LANES, __left = __valid - __warp * __GPX_LANES;
    __item =
        WarpReduce<_Tp>::__reduce_to(__item, __op, __left < __GPX_LANES ? __left : __GPX_LANES);
    if (__gpx::__lane() == 0) __storage.__totals[size_t(__warp)] = __item;
    __syncthreads();
    if (_Team::__rank() == 0) {
      __GPX_EACH (__i, __warps - 1)
        if ((__i + 1) * __GPX_LANES < __valid)
          __item = _Tp(__op(__item, __storage.__totals[size_t(__i + 1)]));
    }
    return __item;
  }
  template <int _Items, class _Op> __GPX_INLINE _Tp Reduce(_Tp (&__items)[_Items], _Op __op) {
    return Reduce(_Tp(ThreadReduce(__items, __op)), __op);
  }

  __GPX_INLINE _Tp Sum(_Tp __item, int __valid = _Team::__threads) {
    return Reduce(__item, cuda::std::plus<>(), __valid);
  }
  template <int _Items> __GPX_INLINE _Tp Sum(_Tp (&__items)[_Items]) {
    return Reduce(__items, cuda::std::plus<>());
  }
};

} // namespace cub

#if defined GPX_BACKEND_HOST && !defined GPX_HOST_UNCUT
#include <gpuplex/host/cut_cub.h>
#endif
