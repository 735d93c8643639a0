// Cooperative groups: the grid, blocks, tiles and coalesced groups.
#pragma once

#include <gpuplex/groups/tiles.h>

namespace cooperative_groups {

template <class _Group, class _Fn, class... _Args>
__GPX_INLINE void invoke_one(const _Group &__group, _Fn &&__fn, _Args &&...__args) {
  if (__group.thread_rank() == 0) __fn(static_cast<_Args &&>(__args)...);
}

template <class _Tp> __GPX_DEVICE _Tp __as_value(_Tp);

template <class _Group, class _Fn, class... _Args>
__GPX_INLINE auto invoke_one_broadcast(const _Group &__group, _Fn &&__fn, _Args &&...__args)
    -> decltype(cooperative_groups::__as_value(__fn(static_cast<_Args &&>(__args)...))) {
  typedef decltype(cooperative_groups::__as_value(__fn(static_cast<_Args &&>(__args)...))) _Result;
  __gpx::__raw<_Result> __result = {};
  if (__group.thread_rank() == 0) __result[0] = __fn(static_cast<_Args &&>(__args)...);
  return __group.shfl(__result, 0)[0];
}

__GPX_REFUSED(this_cluster, "clusters are NVIDIA's alone: use a block or the grid")
__GPX_REFUSED(this_multi_grid, "launch one grid on each device")

} // namespace cooperative_groups
