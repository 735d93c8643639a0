// The dialect's primitives on NVIDIA GPUs, over what NVRTC has built in or, for gpuplex-cc, over
// clang.h. dialect/README.md says what each one does.
#pragma once

namespace __gpx {
struct __among {
  __lane_mask __mask;
};
} // namespace __gpx

#ifndef __GPX_NVRTC
#include <gpuplex/cuda/clang.h>
#else
#define __GPX_MAYBE_UNSET

// NVRTC refuses a function that is only for the host. Without the mark it is one for the device.
#undef __host__
#define __host__
#endif

namespace __gpx {

__GPX_BUILTIN unsigned __rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
__GPX_BUILTIN unsigned __lane() {
  unsigned __id;
  asm("mov.u32 %0, %%laneid;" : "=r"(__id));
  return __id;
}

__GPX_BUILTIN __among __exactly_lanes(__lane_mask __mask) { return {__mask}; }
__GPX_BUILTIN __among __masked(__u64 __mask) { return {__lane_mask(__mask)}; }

template <__scope, class _Tp> __GPX_INLINE _Tp __load_relaxed(const _Tp *__p) {
  return *static_cast<const volatile _Tp *>(__p);
}
template <__scope, class _Tp> __GPX_INLINE void __store_relaxed(_Tp *__p, __exactly<_Tp> __v) {
  *static_cast<volatile _Tp *>(__p) = __v;
}

#ifdef __GPX_NVRTC
__GPX_BUILTIN __among __converged() { return {__activemask()}; }

__GPX_BUILTIN __u32 __shuffle_word(__among __lanes, __u32 __word, unsigned __source) {
  return __shfl_sync(__lanes.__mask, __word, int(__source));
}
__GPX_BUILTIN __lane_mask __ballot_of(__among __lanes, bool __vote) {
  return __ballot_sync(__lanes.__mask, __vote);
}
__GPX_BUILTIN void __sync_lanes(__among __lanes) { __syncwarp(__lanes.__mask); }

__GPX_BUILTIN void __sync_block() { __syncthreads(); }
__GPX_BUILTIN unsigned __sync_block_count(bool __vote) { return __syncthreads_count(__vote); }

template <__scope _Scope> __GPX_INLINE void __fence() {
  if (_Scope == __scope_block) __threadfence_block();
  else if (_Scope == __scope_device) __threadfence();
  else __threadfence_system();
}

// Before sm_60 every atomic operation has the device's scope.
#if __GPX_ARCH >= 600
#define __GPX_IN_SCOPE(name, ...)                                                                  \
  (_Scope == __scope_block    ? name##_block(__VA_ARGS__)                                          \
   : _Scope == __scope_device ? name(__VA_ARGS__)                                                  \
                              : name##_system(__VA_ARGS__))
#else
#define __GPX_IN_SCOPE(name, ...) name(__VA_ARGS__)
#endif

// CUDA's functions take int and long long, but not long.
template <class _Tp> struct __ordered { typedef _Tp __type; };
template <> struct __ordered<long> { typedef __i64 __type; };
template <> struct __ordered<unsigned long> { typedef __u64 __type; };

#define __GPX_FETCH(name, function, ...)                                                           \
  template <__scope _Scope, class _Tp> __GPX_INLINE _Tp name(_Tp *__p, __exactly<_Tp> __v) {       \
    typedef __VA_ARGS__ _Word;                                                                     \
    return _Tp(__GPX_IN_SCOPE(function, reinterpret_cast<_Word *>(__p), _Word(__v)));              \
  }
__GPX_FETCH(__fetch_add, atomicAdd, __bits_of<_Tp>)
__GPX_FETCH(__fetch_and, atomicAnd, __bits_of<_Tp>)
__GPX_FETCH(__fetch_or, atomicOr, __bits_of<_Tp>)
__GPX_FETCH(__fetch_xor, atomicXor, __bits_of<_Tp>)
__GPX_FETCH(__fetch_exchange, atomicExch, __bits_of<_Tp>)
__GPX_FETCH(__fetch_min, atomicMin, typename __ordered<_Tp>::__type)
__GPX_FETCH(__fetch_max, atomicMax, typename __ordered<_Tp>::__type)
#undef __GPX_FETCH

template <__scope _Scope, class _Tp>
__GPX_INLINE typename __only_if<sizeof(_Tp) >= 4, _Tp>::__type
__compare_swap(_Tp *__p, __exactly<_Tp> __expected, __exactly<_Tp> __v) {
  typedef __bits_of<_Tp> _Word;
  return _Tp(
      __GPX_IN_SCOPE(atomicCAS, reinterpret_cast<_Word *>(__p), _Word(__expected), _Word(__v)));
}

template <__scope _Scope> __GPX_INLINE float __fetch_add(float *__p, float __v) {
  return __GPX_IN_SCOPE(atomicAdd, __p, __v);
}
template <__scope _Scope> __GPX_INLINE double __fetch_add(double *__p, double __v) {
#if __GPX_ARCH >= 600
  return __GPX_IN_SCOPE(atomicAdd, __p, __v);
#else
  __u64 *__word = reinterpret_cast<__u64 *>(__p), __seen = __load_relaxed<_Scope>(__word), __old;
  do {
    __old = __seen;
    __seen = atomicCAS(__word, __old, __bit_cast<__u64>(__bit_cast<double>(__old) + __v));
  } while (__seen != __old);
  return __bit_cast<double>(__old);
#endif
}
#undef __GPX_IN_SCOPE
#endif

// One or two bytes are swapped as a part of the word around them.
template <__scope _Scope, class _Tp>
__GPX_INLINE typename __only_if<(sizeof(_Tp) < 4), _Tp>::__type
__compare_swap(_Tp *__p, __exactly<_Tp> __expected, __exactly<_Tp> __v) {
  const size_t __offset = reinterpret_cast<size_t>(__p) % 4;
  __u32 *__word = reinterpret_cast<__u32 *>(reinterpret_cast<char *>(__p) - __offset);
  const __u32 __change = __u32(__bits_of<_Tp>(__expected ^ __v)) << 8 * __offset;
  for (__u32 __seen = __load_relaxed<_Scope>(__word);;) {
    const _Tp __old = _Tp(__seen >> 8 * __offset);
    if (__old != __expected) return __old;
    const __u32 __found = __compare_swap<_Scope>(__word, __seen, __seen ^ __change);
    if (__found == __seen) return __old;
    __seen = __found;
  }
}

__GPX_BUILTIN void __sleep(unsigned __nanoseconds) {
#if __GPX_ARCH >= 700
  asm volatile("nanosleep.u32 %0;" : : "r"(__nanoseconds));
#else
  // A sleep may be as short as nothing at all.
  (void)__nanoseconds;
#endif
}
__GPX_BUILTIN void __nap() { __sleep(32); }

template <class = void>
__attribute__((__noreturn__)) __GPX_INLINE void __fault(const char *__what) {
  __assertfail(__what, "gpuplex", 0, "a library function", sizeof(char));
  __builtin_unreachable();
}

// For a cooperative launch the driver sets aside two words, and passes their address in these
// registers. The second word is for the grid's barrier.
__GPX_BUILTIN unsigned *__grid_words() {
  unsigned __high, __low;
  asm("mov.u32 %0, %%envreg1; mov.u32 %1, %%envreg2;" : "=r"(__high), "=r"(__low));
  return reinterpret_cast<unsigned *>(__u64(__high) << 32 | __low);
}
__GPX_BUILTIN bool __grid_is_cooperative() { return __grid_words() != nullptr; }

// The blocks' additions come to 2^31, so the word's top bit turns over when the last one arrives.
__GPX_BUILTIN void __sync_grid() {
  if (!__grid_is_cooperative()) __fault("a grid's sync() needs GPX_LAUNCH_COOPERATIVE");
  __sync_block();
  if (__rank_in_block() == 0) {
    unsigned *__arrivals = __grid_words() + 1;
    const unsigned __top = 1u << 31, __others = gridDim.x * gridDim.y * gridDim.z - 1;
    const bool __is_first = (blockIdx.x | blockIdx.y | blockIdx.z) == 0;
    __fence<__scope_device>();
    const unsigned __before =
        __fetch_add<__scope_device>(__arrivals, __is_first ? __top - __others : 1);
    while (((__load_relaxed<__scope_device>(__arrivals) ^ __before) & __top) == 0) __nap();
    __fence<__scope_device>();
  }
  __sync_block();
}

} // namespace __gpx
