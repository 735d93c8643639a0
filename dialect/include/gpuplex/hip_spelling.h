// What HIP has and CUDA has not. Every header under hip/ includes this first.
#pragma once

#if !defined __GPX_HIP_SPELLING && !defined __GPX_NVRTC
// No such file exists: its name stops the compiler, and dialect/compile.c starts again.
#include <__gpx_source_is_in_hip_spelling>
#endif

#include <gpuplex/hip_indices.h>
#include <gpuplex/hip_vectors.h>

#ifndef GPX_NATIVE_MACROS
#ifdef __GPX_NVRTC
// As under HIP's own NVIDIA platform, these stand beside CUDA's macros.
#define __HIP_DEVICE_COMPILE__ 1
#ifndef __HIP_PLATFORM_NVIDIA__
#define __HIP_PLATFORM_NVIDIA__ 1
#endif
#endif
#define __HIP_ARCH_HAS_GLOBAL_INT32_ATOMICS__ 1
#define __HIP_ARCH_HAS_GLOBAL_FLOAT_ATOMIC_EXCH__ 1
#define __HIP_ARCH_HAS_SHARED_INT32_ATOMICS__ 1
#define __HIP_ARCH_HAS_SHARED_FLOAT_ATOMIC_EXCH__ 1
#define __HIP_ARCH_HAS_FLOAT_ATOMIC_ADD__ 1
#define __HIP_ARCH_HAS_GLOBAL_INT64_ATOMICS__ 1
#define __HIP_ARCH_HAS_SHARED_INT64_ATOMICS__ 1
#define __HIP_ARCH_HAS_DOUBLES__ 1
#define __HIP_ARCH_HAS_WARP_VOTE__ 1
#define __HIP_ARCH_HAS_WARP_BALLOT__ 1
#define __HIP_ARCH_HAS_WARP_SHUFFLE__ 1
#define __HIP_ARCH_HAS_THREAD_FENCE_SYSTEM__ 1
#define __HIP_ARCH_HAS_SYNC_THREAD_EXT__ 1
#define __HIP_ARCH_HAS_3DGRID__ 1
#endif

namespace __gpx {

template <__scope _Scope, class _Tp> __GPX_INLINE _Tp __subtract_real(_Tp *__p, _Tp __v) {
  return __fetch_add<_Scope>(__p, -__v);
}
template <__scope _Scope, class _Tp> __GPX_INLINE _Tp __least_real(_Tp *__p, _Tp __v) {
  return __fetch_update<_Scope>(__p, [=](_Tp __old) { return __v < __old ? __v : __old; });
}
template <__scope _Scope, class _Tp> __GPX_INLINE _Tp __greatest_real(_Tp *__p, _Tp __v) {
  return __fetch_update<_Scope>(__p, [=](_Tp __old) { return __v > __old ? __v : __old; });
}
template <__scope _Scope, class _Tp> __GPX_INLINE _Tp __swap_bits(_Tp *__p, _Tp __old, _Tp __v) {
  typedef __bits_of<_Tp> _Bits;
  return __bit_cast<_Tp>(__compare_swap<_Scope>(reinterpret_cast<_Bits *>(__p),
                                                __bit_cast<_Bits>(__old), __bit_cast<_Bits>(__v)));
}

} // namespace __gpx

#define __GPX_REAL_ATOMICS(T)                                                                      \
  __GPX_ATOMIC(atomicSub, T, __subtract_real)                                                      \
  __GPX_ATOMIC(atomicMin, T, __least_real)                                                         \
  __GPX_ATOMIC(atomicMax, T, __greatest_real)                                                      \
  __GPX_ATOMIC_SWAP(atomicCAS, T, __swap_bits)
__GPX_REAL_ATOMICS(float)
__GPX_REAL_ATOMICS(double)
#undef __GPX_REAL_ATOMICS
__GPX_ATOMIC(atomicExch, double, __exchange_bits)
__GPX_ATOMIC(atomicSub, unsigned long long, __fetch_subtract)
__GPX_ATOMIC(atomicAdd, unsigned long, __fetch_add)
__GPX_ATOMIC(atomicSub, unsigned long, __fetch_subtract)
__GPX_ATOMIC(atomicExch, unsigned long, __fetch_exchange)
__GPX_ATOMIC(atomicMin, unsigned long, __fetch_min)
__GPX_ATOMIC(atomicMax, unsigned long, __fetch_max)
__GPX_ATOMIC(atomicAnd, unsigned long, __fetch_and)
__GPX_ATOMIC(atomicOr, unsigned long, __fetch_or)
__GPX_ATOMIC(atomicXor, unsigned long, __fetch_xor)
__GPX_ATOMIC_SWAP(atomicCAS, unsigned long, __swap_bits)

// The calling lane, and those of its warp below and above it.
__GPX_BUILTIN unsigned long long __lanemask_eq() { return 1ull << __gpx::__lane(); }
__GPX_BUILTIN unsigned long long __lanemask_lt() { return (1ull << __gpx::__lane()) - 1; }
__GPX_BUILTIN unsigned long long __lanemask_gt() {
  return __gpx::__lane_mask(~1ull << __gpx::__lane());
}

template <class _Tp> __GPX_INLINE _Tp safeAtomicAdd(_Tp *__p, __gpx::__exactly<_Tp> __v) {
  return atomicAdd(__p, __v);
}
