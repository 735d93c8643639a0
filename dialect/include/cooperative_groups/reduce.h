// Reductions over a tile or a coalesced group.
#pragma once

#include <cooperative_groups.h>
#include <gpuplex/groups/algorithms.h>

namespace cooperative_groups {

template <class _Group, class _Tp, class _Op>
__GPX_INLINE typename __combined<_Tp, _Op>::__type reduce(const _Group &__group, _Tp __item,
                                                          _Op __op) {
  typename __combined<_Tp, _Op>::__type __own = __item;
  return cooperative_groups::__reduce(__group, __own, __op);
}

template <class _Group, class _Target, class _Tp, class _Op>
__GPX_INLINE void reduce_update_async(const _Group &__group, _Target &&__target, _Tp __item,
                                      _Op __op) {
  auto __total = cooperative_groups::reduce(__group, __item, __op);
  if (__group.thread_rank() == 0) cooperative_groups::__update(__target, __total, __op);
}

template <class _Group, class _Target, class _Tp, class _Op>
__GPX_INLINE auto reduce_store_async(const _Group &__group, _Target &&__target, _Tp __item,
                                     _Op __op) -> decltype(__target.store(__item)) {
  auto __total = cooperative_groups::reduce(__group, __item, __op);
  if (__group.thread_rank() == 0) __target.store(__total);
}

template <class _Group, class _Result, class _Tp, class _Op>
__GPX_INLINE void reduce_store_async(const _Group &__group, _Result *__target, _Tp __item,
                                     _Op __op) {
  auto __total = cooperative_groups::reduce(__group, __item, __op);
  if (__group.thread_rank() == 0) *__target = __total;
}

} // namespace cooperative_groups
