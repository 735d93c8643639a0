// Shuffles, votes, matches and reductions in a warp, over the backend's primitives. Those whose
// names end in _sync take a mask of the lanes that take part. The others, from HIP and from old
// CUDA, are among the lanes that reach them together.
#pragma once

namespace __gpx {

// Code that may meet a warp of 64 lanes passes masks of either size.
#ifdef __GPX_NATIVE_WARPS
typedef __u64 __mask_argument;
#else
typedef __u32 __mask_argument;
#endif

__GPX_BUILTIN unsigned __first_lane(__lane_mask __lanes) {
#ifdef __GPX_NVRTC
  return unsigned(__ffs(int(__lanes)) - 1);
#else
  return unsigned(__builtin_ctzll(__lanes));
#endif
}

// The value that lane __source passes, for any type that can be copied as bytes.
template <class _Tp>
__GPX_INLINE _Tp __shuffle(__among __lanes, __GPX_MAYBE_UNSET _Tp __value, unsigned __source) {
  __u32 __words[(sizeof(_Tp) + 3) / 4] = {};
  __copy_bytes(__words, &__value, sizeof __value);
  for (__u32 &__word : __words) __word = __shuffle_word(__lanes, __word, __source);
  __copy_bytes(&__value, __words, sizeof __value);
  return __value;
}

// The lane that each kind of shuffle reads, where the warp is cut into segments of __width lanes.
// As on NVIDIA, a lane whose source lies outside its segment reads itself, and only the low bits of
// a distance count.
__GPX_BUILTIN unsigned __last_in_segment(int __width) {
#ifdef GPX_BACKEND_HOST
  if (__width < 1 || __width > __GPX_LANES || (__width & (__width - 1)))
    __fault("a shuffle's width must be a power of two, up to warpSize");
#endif
  return __lane() | (unsigned(__width - 1) % __GPX_LANES);
}
__GPX_BUILTIN unsigned __lane_at(int __index, int __width) {
  return __last_in_segment(__width) - (~unsigned(__index) & unsigned(__width - 1)) % __GPX_LANES;
}
__GPX_BUILTIN unsigned __lane_up(unsigned __distance, int __width) {
  __distance %= __GPX_LANES;
  return __lane() - (__distance <= __lane() - __lane_at(0, __width) ? __distance : 0);
}
__GPX_BUILTIN unsigned __lane_down(unsigned __distance, int __width) {
  __distance %= __GPX_LANES;
  return __lane() + (__lane() + __distance <= __last_in_segment(__width) ? __distance : 0);
}
__GPX_BUILTIN unsigned __lane_xor(int __bits, int __width) {
  const unsigned __other = __lane() ^ unsigned(__bits) % __GPX_LANES;
  return __other <= __last_in_segment(__width) ? __other : __lane();
}

// Each round settles the lanes that hold the value of the first lane that is left.
template <class _Tp> __GPX_INLINE __lane_mask __lanes_matching(__among __lanes, _Tp __value) {
  const __bits_of<_Tp> __mine = __bit_cast<__bits_of<_Tp>>(__value);
#if defined __GPX_CLANG_PTX && __GPX_ARCH >= 700
  return sizeof __mine <= 4 ? __nvvm_match_any_sync_i32(__lanes.__mask, __u32(__mine))
                            : __nvvm_match_any_sync_i64(__lanes.__mask, __mine);
#endif
  __lane_mask __left = __ballot_of(__lanes, true), __result = 0;
  const __among __present = __exactly_lanes(__left);
  while (__left) {
    const bool __equal = __shuffle(__present, __mine, __first_lane(__left)) == __mine;
    const __lane_mask __holders = __ballot_of(__present, __equal);
    if (__equal) __result = __holders;
    __left &= ~__holders;
  }
  return __result;
}

template <class _Tp>
__GPX_INLINE __lane_mask __all_matching(__among __lanes, _Tp __value, int *__all_equal) {
  const __bits_of<_Tp> __mine = __bit_cast<__bits_of<_Tp>>(__value);
  const __lane_mask __mask = __ballot_of(__lanes, true);
  const __among __present = __exactly_lanes(__mask);
  *__all_equal =
      !__ballot_of(__present, __shuffle(__present, __mine, __first_lane(__mask)) != __mine);
  return *__all_equal ? __mask : 0;
}

// A butterfly when the whole warp takes part, and otherwise one lane after another.
template <class _Tp, class _Combine>
__GPX_INLINE _Tp __reduce_lanes(__among __lanes, _Tp __value, _Combine __combine) {
  __lane_mask __left = __ballot_of(__lanes, true);
  const __among __present = __exactly_lanes(__left);
  if (__lane_mask(~__left) == 0) {
    for (unsigned __bit = 1; __bit < __GPX_LANES; __bit *= 2)
      __value = __combine(__value, __shuffle(__present, __value, __lane() ^ __bit));
    return __value;
  }
  _Tp __total = __shuffle(__present, __value, __first_lane(__left));
  while (__left &= __left - 1)
    __total = __combine(__total, __shuffle(__present, __value, __first_lane(__left)));
  return __total;
}

} // namespace __gpx

#define __GPX_FOR_WARP_TYPES(define)                                                               \
  define(int) define(unsigned) define(long) define(unsigned long) define(long long)                \
      define(unsigned long long) define(float) define(double)
#define __GPX_SHUFFLES(T)                                                                          \
  __GPX_SHUFFLE(T, __shfl, int, __lane_at)                                                         \
  __GPX_SHUFFLE(T, __shfl_up, unsigned, __lane_up)                                                 \
  __GPX_SHUFFLE(T, __shfl_down, unsigned, __lane_down)                                             \
  __GPX_SHUFFLE(T, __shfl_xor, int, __lane_xor)

#if __GPX_DEFINE_BUILTINS

#ifdef __GPX_CLANG_PTX
#define __GPX_SHUFFLED(source)                                                                     \
  __gpx::__native##source(__gpx::__u32(__mask), __value, int(__operand), __width)
#else
#define __GPX_SHUFFLED(source)                                                                     \
  __gpx::__shuffle(__gpx::__masked(__mask), __value, __gpx::source(__operand, __width))
#endif
#define __GPX_SHUFFLE(T, name, Operand, source)                                                    \
  __GPX_BUILTIN T name##_sync(__gpx::__mask_argument __mask, __GPX_MAYBE_UNSET T __value,          \
                              Operand __operand, int __width = __GPX_LANES) {                      \
    return __GPX_SHUFFLED(source);                                                                 \
  }
__GPX_FOR_WARP_TYPES(__GPX_SHUFFLES)
#undef __GPX_SHUFFLE
#undef __GPX_SHUFFLED

__GPX_BUILTIN __gpx::__lane_mask __ballot_sync(__gpx::__mask_argument __mask, int __vote) {
  return __gpx::__ballot_of(__gpx::__masked(__mask), __vote != 0);
}
__GPX_BUILTIN int __any_sync(__gpx::__mask_argument __mask, int __vote) {
  return __ballot_sync(__mask, __vote) != 0;
}
__GPX_BUILTIN int __all_sync(__gpx::__mask_argument __mask, int __vote) {
  return __ballot_sync(__mask, !__vote) == 0;
}
__GPX_BUILTIN int __uni_sync(__gpx::__mask_argument __mask, int __vote) {
  const int __nobody = !__any_sync(__mask, __vote);
  return __nobody | __all_sync(__mask, __vote);
}
__GPX_BUILTIN __gpx::__lane_mask __activemask() {
  return __gpx::__ballot_of(__gpx::__converged(), true);
}
__GPX_BUILTIN void __syncwarp(__gpx::__mask_argument __mask = 0xffffffffu) {
  __gpx::__sync_lanes(__gpx::__masked(__mask));
}

#else

// NVRTC declares these, but refuses to compile them for sm_70 and later. The macros only rename, so
// that a user's overloads and libcu++'s classes of the same names keep working.
#define __ballot __gpx_ballot
#define __any __gpx_any
#define __all __gpx_all

#endif

#ifndef GPX_BACKEND_CUDA
#define __GPX_SHUFFLE(T, name, Operand, source)                                                    \
  __GPX_BUILTIN T name(__GPX_MAYBE_UNSET T __value, Operand __operand,                             \
                       int __width = __GPX_LANES) {                                                \
    return __gpx::__shuffle(__gpx::__converged(), __value, __gpx::source(__operand, __width));     \
  }
#define __GPX_TOGETHER __gpx::__converged()
#else
// NVIDIA's lanes need not run together, so these wait for every lane that has not returned.
#define __GPX_SHUFFLE(T, name, Operand, source)                                                    \
  __GPX_BUILTIN T name(T __value, Operand __operand, int __width = __GPX_LANES) {                  \
    return name##_sync(0xffffffffu, __value, __operand, __width);                                  \
  }
#define __GPX_TOGETHER __gpx::__masked(0xffffffffu)
#endif

#if __GPX_DEFINE_BUILTINS || __GPX_ARCH >= 700
__GPX_FOR_WARP_TYPES(__GPX_SHUFFLES)
#endif
#undef __GPX_SHUFFLE
#undef __GPX_SHUFFLES

__GPX_BUILTIN __gpx::__lane_mask __ballot(int __vote) {
  return __gpx::__ballot_of(__GPX_TOGETHER, __vote != 0);
}
__GPX_BUILTIN int __any(int __vote) { return __ballot(__vote) != 0; }
__GPX_BUILTIN int __all(int __vote) { return __ballot(!__vote) == 0; }
__GPX_BUILTIN unsigned __lane_id() { return __gpx::__lane(); }

template <class _Tp> __GPX_INLINE __gpx::__lane_mask __match_any(_Tp __value) {
  return __gpx::__lanes_matching(__GPX_TOGETHER, __value);
}
template <class _Tp> __GPX_INLINE __gpx::__lane_mask __match_all(_Tp __value, int *__all_equal) {
  return __gpx::__all_matching(__GPX_TOGETHER, __value, __all_equal);
}
#undef __GPX_TOGETHER

#if __GPX_DEFINE_BUILTINS || __GPX_ARCH < 700
#define __GPX_MATCHES(T)                                                                           \
  __GPX_BUILTIN __gpx::__lane_mask __match_any_sync(__gpx::__mask_argument __mask, T __value) {    \
    return __gpx::__lanes_matching(__gpx::__masked(__mask), __value);                              \
  }                                                                                                \
  __GPX_BUILTIN __gpx::__lane_mask __match_all_sync(__gpx::__mask_argument __mask, T __value,      \
                                                    int *__all_equal) {                            \
    return __gpx::__all_matching(__gpx::__masked(__mask), __value, __all_equal);                   \
  }
__GPX_FOR_WARP_TYPES(__GPX_MATCHES)
#undef __GPX_MATCHES
#endif
#undef __GPX_FOR_WARP_TYPES

#if __GPX_DEFINE_BUILTINS || __GPX_ARCH < 800
#if defined __GPX_CLANG_PTX && __GPX_ARCH >= 800
#define __GPX_REDUCE(name, T, operation, combined)                                                 \
  __GPX_BUILTIN T name(__gpx::__mask_argument __mask, T __value) {                                 \
    return T(__nvvm_redux_sync##operation(__value, int(__mask)));                                  \
  }
#else
#define __GPX_REDUCE(name, T, operation, combined)                                                 \
  __GPX_BUILTIN T name(__gpx::__mask_argument __mask, T __value) {                                 \
    return __gpx::__reduce_lanes(__gpx::__masked(__mask), __value,                                 \
                                 [](T __a, T __b) { return T(combined); });                        \
  }
#endif
__GPX_REDUCE(__reduce_add_sync, int, _add, unsigned(__a) + unsigned(__b))
__GPX_REDUCE(__reduce_min_sync, int, _min, __b < __a ? __b : __a)
__GPX_REDUCE(__reduce_max_sync, int, _max, __a < __b ? __b : __a)
__GPX_REDUCE(__reduce_add_sync, unsigned, _add, __a + __b)
__GPX_REDUCE(__reduce_min_sync, unsigned, _umin, __b < __a ? __b : __a)
__GPX_REDUCE(__reduce_max_sync, unsigned, _umax, __a < __b ? __b : __a)
__GPX_REDUCE(__reduce_and_sync, unsigned, _and, (__a & __b))
__GPX_REDUCE(__reduce_or_sync, unsigned, _or, __a | __b)
__GPX_REDUCE(__reduce_xor_sync, unsigned, _xor, __a ^ __b)
#undef __GPX_REDUCE
#endif
