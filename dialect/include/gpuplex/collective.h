// What cooperative groups, CUB and wmma share: operations among a set of a warp's lanes, storage
// that needs no constructor, and a copy that several threads make together.
#pragma once

// Arrays stay in registers only if the loops over them are unrolled. A CPU does as well without.
#ifdef GPX_BACKEND_HOST
#define __GPX_UNROLL
#else
#define __GPX_UNROLL _Pragma("unroll")
#endif

namespace __gpx {

// Makes a static_assert wait until its template is used.
template <class...> struct __never { static constexpr bool __value = false; };

// Room for `_Count` values. It has no constructor, so it can be __shared__ or part of a union.
template <class _Tp, size_t _Count = 1> struct __raw {
  alignas(_Tp) unsigned char __bytes[sizeof(_Tp) * (_Count ? _Count : 1)];
  __GPX_INLINE _Tp &operator[](size_t __index) { return reinterpret_cast<_Tp *>(__bytes)[__index]; }
};

__GPX_BUILTIN unsigned __threads_in_block() { return blockDim.x * blockDim.y * blockDim.z; }

// The first `__count` lanes of a warp, for any count from 0 to the warp's width.
__GPX_BUILTIN __lane_mask __first_lanes(unsigned __count) {
  return __count >= __GPX_LANES ? ~__lane_mask(0) : (__lane_mask(1) << __count) - 1;
}

// This lane's part of a warp that is cut into parts of `__size` lanes, a power of two.
__GPX_BUILTIN __lane_mask __part_of_warp(unsigned __size) {
  return __size == __GPX_LANES ? ~__lane_mask(0)
                               : __first_lanes(__size) << (__lane() & ~(__size - 1));
}

__GPX_BUILTIN unsigned __count_lanes(__lane_mask __mask) {
  return unsigned(__GPX_LANES == 32 ? __popc(unsigned(__mask)) : __popcll(__mask));
}

// How many lanes of the mask come before this one.
__GPX_BUILTIN unsigned __rank_in(__lane_mask __mask) {
  return __count_lanes(__mask & ((__lane_mask(1) << __lane()) - 1));
}

// The lane that has the given rank in the mask.
__GPX_BUILTIN unsigned __lane_of_rank(__lane_mask __mask, unsigned __rank) {
  unsigned __found = 0;
  for (unsigned __step = __GPX_LANES / 2; __step; __step /= 2)
    if (__count_lanes(__mask & __first_lanes(__found + __step)) <= __rank) __found += __step;
  return __found;
}

// Every lane of the mask must call these.
template <class _Tp>
__GPX_INLINE _Tp __read_lane(__lane_mask __mask, const _Tp &__item, unsigned __source) {
  return __shuffle(__exactly_lanes(__mask), __item, __source);
}
__GPX_BUILTIN __lane_mask __vote(__lane_mask __mask, bool __yes) {
  return __ballot_of(__exactly_lanes(__mask), __yes) & __mask;
}
__GPX_BUILTIN void __meet(__lane_mask __mask) { __sync_lanes(__exactly_lanes(__mask)); }

// The lanes of the mask whose item has the same bits as this lane's.
template <class _Tp> __GPX_INLINE __lane_mask __peers(__lane_mask __mask, _Tp __item) {
#if defined GPX_BACKEND_CUDA && __GPX_ARCH >= 700
  __u64 __bits = __bit_cast<__bits_of<_Tp>>(__item);
  return sizeof(_Tp) <= 4 ? __match_any_sync(__mask, unsigned(__bits))
                          : __match_any_sync(__mask, __bits);
#else
  return __lanes_matching(__exactly_lanes(__mask), __item);
#endif
}

template <class _Unit>
__GPX_INLINE void __copy_units(void *__to, const void *__from, size_t __bytes, size_t __rank,
                               size_t __threads) {
  for (size_t __i = __rank; __i < __bytes / sizeof(_Unit); __i += __threads)
    static_cast<_Unit *>(__to)[__i] = static_cast<const _Unit *>(__from)[__i];
}

// One thread's share of a copy by `__threads` threads, in the widest units that alignment allows.
__GPX_BUILTIN void __copy_share(void *__to, const void *__from, size_t __bytes, size_t __rank,
                                size_t __threads) {
  size_t __low_bits = reinterpret_cast<size_t>(__to) | reinterpret_cast<size_t>(__from) | __bytes;
  if (__low_bits % 16 == 0) __copy_units<uint4>(__to, __from, __bytes, __rank, __threads);
  else if (__low_bits % 4 == 0) __copy_units<unsigned>(__to, __from, __bytes, __rank, __threads);
  else __copy_units<unsigned char>(__to, __from, __bytes, __rank, __threads);
}

} // namespace __gpx
