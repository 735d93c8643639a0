// Scans over a tile or a coalesced group.
#pragma once

#include <cooperative_groups.h>
#include <gpuplex/groups/algorithms.h>

namespace cooperative_groups {

// The `_update` forms add the group's total to an atomic, and start from the value that it had.
#define __GPX_SCAN(name, exclusive)                                                                \
  template <class _Group, class _Tp, class _Op = plus<_Tp>>                                        \
  __GPX_INLINE typename __combined<_Tp, _Op>::__type name(const _Group &__group, _Tp __item,       \
                                                          _Op __op = _Op()) {                      \
    typename __combined<_Tp, _Op>::__type __own = __item;                                          \
    return cooperative_groups::__scan<exclusive>(__group, __group, __own, __op);                   \
  }                                                                                                \
  template <class _Group, class _Target, class _Tp, class _Op = plus<_Tp>>                         \
  __GPX_INLINE typename __combined<_Tp, _Op>::__type name##_update(                                \
      const _Group &__group, _Target &&__target, _Tp __item, _Op __op = _Op()) {                   \
    auto __result = cooperative_groups::name(__group, __item, __op), __start = __result;           \
    bool __empty = exclusive && __group.thread_rank() == 0;                                        \
    if (exclusive) __start = __empty ? __item : __op(__result, __item);                            \
    if (__group.thread_rank() == __group.size() - 1)                                               \
      __start = cooperative_groups::__update(__target, __start, __op);                             \
    __start = __group.shfl(__start, __group.size() - 1);                                           \
    return __empty ? __start : __op(__start, __result);                                            \
  }
__GPX_SCAN(inclusive_scan, false)
__GPX_SCAN(exclusive_scan, true)
#undef __GPX_SCAN

} // namespace cooperative_groups
