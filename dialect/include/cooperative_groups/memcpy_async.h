// Copies that a group makes together. Each thread copies its share at once, so waiting for the copy
// is waiting for the group.
#pragma once

#include <cooperative_groups.h>

namespace cooperative_groups {

// `__bytes` is a number or a cuda::aligned_size_t.
template <class _Group, class _Tp, class _Bytes>
__GPX_INLINE void memcpy_async(const _Group &__group, _Tp *__to, const _Tp *__from,
                               const _Bytes &__bytes) {
  __gpx::__copy_share(__to, __from, size_t(__bytes), __group.thread_rank(), __group.size());
}

// Here the sizes count elements, and the smaller is copied.
template <class _Group, class _Tp, class _Room, class _Count>
__GPX_INLINE void memcpy_async(const _Group &__group, _Tp *__to, const _Room &__room,
                               const _Tp *__from, const _Count &__count) {
  size_t __fewer = size_t(__room) < size_t(__count) ? size_t(__room) : size_t(__count);
  cooperative_groups::memcpy_async(__group, __to, __from, __fewer * sizeof(_Tp));
}

template <class _Group> __GPX_INLINE void wait(const _Group &__group) { __group.sync(); }
template <unsigned _Stages, class _Group> __GPX_INLINE void wait_prior(const _Group &__group) {
  __group.sync();
}

} // namespace cooperative_groups
