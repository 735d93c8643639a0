// Cooperative groups: the grid, blocks, tiles and coalesced groups.
#pragma once

#include <gpuplex/groups/tiles.h>

#if defined GPX_BACKEND_HOST && !defined GPX_HOST_UNCUT
#include <gpuplex/host/cut_groups.h>
#endif

// Under nvcc this header brings the narrow floats too, and some sources rely on that.
#ifdef __GPX_IMPLICIT_HEADERS
#include <cuda_fp8.h>
#endif
#if defined __GPX_IMPLICIT_HEADERS && defined __GPX_CC
#include <gpuplex/cc/implicit.h>
#endif

// NVIDIA's headers bring these with them. Only a source that fails to compile without them gets
// them.
#if defined __GPX_IMPLICIT_HEADERS && __cplusplus >= 201402L
#include <cuda/barrier>
#endif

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

// CUDA 11's names for large tiles.
namespace experimental {
template <unsigned = 8, unsigned _MaxBlockSize = 1024>
using block_tile_memory = cooperative_groups::block_tile_memory<_MaxBlockSize>;
using cooperative_groups::this_thread_block;
using cooperative_groups::tiled_partition;
} // namespace experimental

__GPX_REFUSED(this_multi_grid, "launch one grid on each device")

} // namespace cooperative_groups
