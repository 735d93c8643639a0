// Reductions and scans over a group. Values are combined in the order in which NVIDIA's library
// combines them within a warp, so that sums of floats have the same bits.
#pragma once

#include <gpuplex/groups/tiles.h>

namespace cooperative_groups {

#define __GPX_OPERATOR(name, result)                                                               \
  template <class _Tp> struct name {                                                               \
    __GPX_INLINE _Tp operator()(_Tp __a, _Tp __b) const { return result; }                         \
  };
__GPX_OPERATOR(plus, __a + __b)
__GPX_OPERATOR(less, __b < __a ? __b : __a)
__GPX_OPERATOR(greater, __a < __b ? __b : __a)
__GPX_OPERATOR(bit_and, (__a & __b))
__GPX_OPERATOR(bit_or, __a | __b)
__GPX_OPERATOR(bit_xor, __a ^ __b)
#undef __GPX_OPERATOR

// The type in which an operator works.
template <class _Tp, class _Op> struct __combined {
  template <class _Up> static __GPX_DEVICE _Up __plain(_Up);
  static __GPX_DEVICE _Tp &__item();
  static __GPX_DEVICE _Op &__op();
  typedef decltype(__plain(__op()(__item(), __item()))) __type;
};

template <class _Group, class _Tp, class _Op>
__GPX_INLINE _Tp __scan_lanes(const _Group &__group, _Tp __item, _Op &__op) {
  for (unsigned __step = 1; __step < __group.size(); __step *= 2) {
    _Tp __earlier = __group.shfl_up(__item, __step);
    if (__step <= __group.thread_rank()) __item = __op(__item, __earlier);
  }
  return __item;
}

template <unsigned _Size, class _Tp, class _Op>
__GPX_INLINE _Tp __reduce(const __tile<_Size, true> &__group, _Tp __item, _Op __op) {
  for (unsigned __bit = _Size / 2; __bit; __bit /= 2)
    __item = __op(__item, __group.shfl_xor(__item, __bit));
  return __item;
}

// Integers have an instruction for it.
#if __GPX_LANES == 32 && __GPX_ARCH >= 800
#define __GPX_REDUCE(Op, Int, function, Operand)                                                   \
  template <unsigned _Size>                                                                        \
  __GPX_INLINE Int __reduce(const __tile<_Size, true> &__group, Int __item, Op<Int>) {             \
    return Int(function(__group.__members(), Operand(__item)));                                    \
  }
#define __GPX_REDUCE_BOTH(Op, function, Operand)                                                   \
  __GPX_REDUCE(Op, int, function, Operand) __GPX_REDUCE(Op, unsigned, function, unsigned)
__GPX_REDUCE_BOTH(plus, __reduce_add_sync, int)
__GPX_REDUCE_BOTH(less, __reduce_min_sync, int)
__GPX_REDUCE_BOTH(greater, __reduce_max_sync, int)
__GPX_REDUCE_BOTH(bit_and, __reduce_and_sync, unsigned)
__GPX_REDUCE_BOTH(bit_or, __reduce_or_sync, unsigned)
__GPX_REDUCE_BOTH(bit_xor, __reduce_xor_sync, unsigned)
#undef __GPX_REDUCE_BOTH
#undef __GPX_REDUCE
#endif

template <class _Tp, class _Op>
__GPX_INLINE _Tp __reduce(const coalesced_group &__group, _Tp __item, _Op __op) {
  if (__group.size() == __GPX_LANES)
    return cooperative_groups::__reduce(__tile<__GPX_LANES>(0, 1), __item, __op);
  return __group.shfl(cooperative_groups::__scan_lanes(__group, __item, __op), __group.size() - 1);
}

template <unsigned _Size, class _Tp, class _Op>
__GPX_INLINE _Tp __reduce(const __tile<_Size, false> &__group, _Tp __item, _Op __op) {
  constexpr unsigned __warps = _Size / __GPX_LANES;
  _Tp *__totals = __group.template __slots<_Tp>();
  __item = cooperative_groups::__reduce(__tile<__GPX_LANES>(0, 1), __item, __op);
  if (!__gpx::__lane()) __totals[__group.thread_rank() / __GPX_LANES] = __item;
  __group.sync();
  __item = __totals[__gpx::__lane() % __warps];
  __group.sync();
  return cooperative_groups::__reduce(__tile<__warps>(0, 1), __item, __op);
}

// An exclusive scan gives its first thread a value-initialised result, whatever the operator.
template <bool _Exclusive, class _Group, class _Tp, class _Op>
__GPX_INLINE _Tp __scan(const _Group &__group, const __lane_group &, _Tp __item, _Op &__op) {
  __item = cooperative_groups::__scan_lanes(__group, __item, __op);
  if (!_Exclusive) return __item;
  __item = __group.shfl_up(__item, 1);
  return __group.thread_rank() ? __item : _Tp();
}

template <bool _Exclusive, class _Group, unsigned _Size, class _Tp, class _Op>
__GPX_INLINE _Tp __scan(const _Group &, const __tile<_Size, false> &__group, _Tp __item,
                        _Op &__op) {
  const thread_block_tile<__GPX_LANES> __lanes(0, 1);
  unsigned __warp = __group.thread_rank() / __GPX_LANES;
  _Tp *__totals = __group.template __slots<_Tp>();
  __item = cooperative_groups::__scan_lanes(__lanes, __item, __op);
  if (__gpx::__lane() == __GPX_LANES - 1) __totals[__warp] = __item;
  if (_Exclusive) __item = __lanes.shfl_up(__item, 1);
  __group.sync();
  _Tp __earlier = __totals[0];
  for (unsigned __i = 1; __i < __warp; __i++) __earlier = __op(__totals[__i], __earlier);
  __group.sync();
  if (_Exclusive && !__gpx::__lane()) return __warp ? __earlier : _Tp();
  return __warp ? __op(__item, __earlier) : __item;
}

// Applies an operator to a cuda::atomic or cuda::atomic_ref, and gives the value that was there.
template <class _Target, class _Tp, class _Op>
__GPX_INLINE _Tp __update(_Target &__target, _Tp __item, _Op __op) {
  auto __old = __target.load();
  while (!__target.compare_exchange_weak(__old, __op(__old, __item))) {
  }
  return __old;
}
template <class _Target, class _Tp>
__GPX_INLINE _Tp __update(_Target &__target, _Tp __item, plus<_Tp>) {
  return __target.fetch_add(__item);
}

} // namespace cooperative_groups
