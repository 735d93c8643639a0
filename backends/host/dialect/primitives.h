// The dialect's primitives on the CPU. dialect/README.md says what each one does.
#pragma once

// Such a clang keeps the condition flags across the lookup of a thread-local variable.
#if defined __aarch64__ && defined __clang__ && __clang_major__ < 17
#error "on AArch64, clang before 17 miscompiles kernels: set GPUPLEX_HOST_CXX to g++ or a later one"
#endif

// In a whole program the compiler tells device code from host code. Between these two, a
// declaration needs no qualifier.
#ifdef __GPX_CC
#define __GPX_BEGIN_UNQUALIFIED                                                                    \
  _Pragma("clang force_cuda_host_device begin") _Pragma(                                           \
      "clang attribute push(__attribute__((__device__)), apply_to = variable(is_thread_local))")
#define __GPX_END_UNQUALIFIED                                                                      \
  _Pragma("clang attribute pop") _Pragma("clang force_cuda_host_device end")
#else
#define __GPX_BEGIN_UNQUALIFIED
#define __GPX_END_UNQUALIFIED
#endif

__GPX_BEGIN_UNQUALIFIED
#ifdef __GPX_CC
#pragma clang attribute push(__attribute__((__device__)), apply_to = function)
#endif

#include <gpuplex/host/abi.h>
#include <gpuplex/host/arithmetic.h>
#include <gpuplex/host/checks.h>
#include <gpuplex/host/threads.h>

#include <gpuplex/host/kernel.h>
#include <gpuplex/host/lanes.h>

#ifdef __GPX_CC
#pragma clang attribute pop
#endif
__GPX_END_UNQUALIFIED

#include <gpuplex/host/runtime.h>

namespace __gpx {

#ifdef __clang__
struct __compiled_by_clang;
#if __clang_major__ == 14
struct __compiled_by_clang_14;
#endif
#endif

__GPX_BUILTIN unsigned __sync_block_count(bool __vote) {
  __stop_for(GPX_HOST_WAIT_BLOCK, __vote);
  return __GPX_STATE(__GPX_STATE(__work)->__barrier_votes);
}
__GPX_BUILTIN void __sync_block() { __sync_block_count(false); }
__GPX_BUILTIN void __sync_grid() {
  __GPX_TELL_CHECKER(wait(GPX_HOST_CHECK_BARRIER));
  __stop_for(GPX_HOST_WAIT_GRID, 0);
}
__GPX_BUILTIN bool __grid_is_cooperative() { return __work->__cooperative; }

// A block runs on one thread of the processor.
template <__scope _Scope> __GPX_INLINE void __fence() {
  if (_Scope == __scope_block) __atomic_signal_fence(__ATOMIC_SEQ_CST);
  else __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

template <__scope _Scope> __GPX_INLINE void __note_scope() {
  if (_Scope == __scope_block) {
    __GPX_TELL_CHECKER(block_scope());
  }
}

template <__scope _Scope, class _Tp> __GPX_INLINE _Tp __load_relaxed(const _Tp *__p) {
  __note_scope<_Scope>();
  return __atomic_load_n(__p, __ATOMIC_RELAXED);
}
template <__scope _Scope, class _Tp>
__GPX_INLINE void __store_relaxed(_Tp *__p, __exactly<_Tp> __v) {
  __note_scope<_Scope>();
  __atomic_store_n(__p, __v, __ATOMIC_RELAXED);
}
template <__scope _Scope, class _Tp>
__GPX_INLINE _Tp __compare_swap(_Tp *__p, __exactly<_Tp> __expected, __exactly<_Tp> __v) {
  __note_scope<_Scope>();
  __atomic_compare_exchange_n(__p, &__expected, __v, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  return __expected;
}

template <__scope, class _Tp, class _Next> __GPX_INLINE _Tp __fetch_update(_Tp *, _Next);

#define __GPX_FETCH(name, ...)                                                                     \
  template <__scope _Scope, class _Tp> __GPX_INLINE _Tp name(_Tp *__p, __exactly<_Tp> __v) {       \
    return __note_scope<_Scope>(), __VA_ARGS__;                                                    \
  }
#define __GPX_UPDATE(T, next) __fetch_update<_Scope>(__p, [__v](T __old) { return next; })
__GPX_FETCH(__fetch_add, __atomic_fetch_add(__p, __v, __ATOMIC_RELAXED))
__GPX_FETCH(__fetch_and, __atomic_fetch_and(__p, __v, __ATOMIC_RELAXED))
__GPX_FETCH(__fetch_or, __atomic_fetch_or(__p, __v, __ATOMIC_RELAXED))
__GPX_FETCH(__fetch_xor, __atomic_fetch_xor(__p, __v, __ATOMIC_RELAXED))
__GPX_FETCH(__fetch_exchange, __atomic_exchange_n(__p, __v, __ATOMIC_RELAXED))
__GPX_FETCH(__fetch_min, __GPX_UPDATE(_Tp, __v < __old ? __v : __old))
__GPX_FETCH(__fetch_max, __GPX_UPDATE(_Tp, __v > __old ? __v : __old))
template <__scope _Scope> __GPX_INLINE float __fetch_add(float *__p, float __v) {
  return __GPX_UPDATE(float, __old + __v);
}
template <__scope _Scope> __GPX_INLINE double __fetch_add(double *__p, double __v) {
  return __GPX_UPDATE(double, __old + __v);
}
#undef __GPX_UPDATE
#undef __GPX_FETCH

__GPX_BUILTIN void __sleep(unsigned) { __nap(); }
__GPX_BUILTIN long long __ticks() { return __work->__nanoseconds(); }

template <class = void> __attribute__((__noreturn__)) __GPX_INLINE void __stop_kernel() {
  __fault("it called __trap()");
}

} // namespace __gpx
