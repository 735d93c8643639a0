// The __nv_atomic functions of CUDA 12.8, which take a memory order and a scope. Each has the
// system's scope, which includes the others, and gets its order from fences.
#pragma once

#if __GPX_DEFINE_BUILTINS || __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1208

enum {
  __NV_ATOMIC_RELAXED,
  __NV_ATOMIC_CONSUME,
  __NV_ATOMIC_ACQUIRE,
  __NV_ATOMIC_RELEASE,
  __NV_ATOMIC_ACQ_REL,
  __NV_ATOMIC_SEQ_CST
};

enum {
  __NV_THREAD_SCOPE_THREAD,
  __NV_THREAD_SCOPE_BLOCK,
  __NV_THREAD_SCOPE_CLUSTER,
  __NV_THREAD_SCOPE_DEVICE,
  __NV_THREAD_SCOPE_SYSTEM
};

__GPX_BUILTIN void __nv_atomic_thread_fence(int __order, int = __NV_THREAD_SCOPE_SYSTEM) {
  if (__order != __NV_ATOMIC_RELAXED) __threadfence_system();
}

namespace __gpx {

// Fences before and after the operation that it outlives.
struct __fenced {
  int __order;
  __GPX_INLINE explicit __fenced(int __given) : __order(__given) {
    if (__order >= __NV_ATOMIC_RELEASE) __threadfence_system();
  }
  __GPX_INLINE ~__fenced() {
    if (__order != __NV_ATOMIC_RELEASE) __nv_atomic_thread_fence(__order);
  }
};

template <class _Tp> __GPX_INLINE __bits_of<_Tp> *__as_word(const volatile _Tp *__p) {
  return reinterpret_cast<__bits_of<_Tp> *>(const_cast<_Tp *>(__p));
}

} // namespace __gpx

template <class _Tp>
__GPX_INLINE _Tp __nv_atomic_load_n(const volatile _Tp *__p, int __order, int = 0) {
  const __gpx::__fenced __fences(__order);
  return __gpx::__bit_cast<_Tp>(
      __gpx::__load_relaxed<__gpx::__scope_system>(__gpx::__as_word(__p)));
}

template <class _Tp>
__GPX_INLINE void __nv_atomic_store_n(volatile _Tp *__p, __gpx::__exactly<_Tp> __v, int __order,
                                      int = 0) {
  const __gpx::__fenced __fences(__order);
  __gpx::__store_relaxed<__gpx::__scope_system>(__gpx::__as_word(__p),
                                                __gpx::__bit_cast<__gpx::__bits_of<_Tp>>(__v));
}

// It never fails spuriously, and the stronger of the two orders serves for both outcomes.
template <class _Tp>
__GPX_INLINE bool __nv_atomic_compare_exchange_n(volatile _Tp *__p, _Tp *__expected,
                                                 __gpx::__exactly<_Tp> __v, bool, int __success,
                                                 int __failure, int = 0) {
  typedef __gpx::__bits_of<_Tp> _Bits;
  const __gpx::__fenced __fences(__failure == __NV_ATOMIC_RELAXED ? __success
                                                                  : int(__NV_ATOMIC_SEQ_CST));
  const _Bits __old = __gpx::__bit_cast<_Bits>(*__expected);
  const _Bits __seen = __gpx::__compare_swap<__gpx::__scope_system>(__gpx::__as_word(__p), __old,
                                                                    __gpx::__bit_cast<_Bits>(__v));
  *__expected = __gpx::__bit_cast<_Tp>(__seen);
  return __seen == __old;
}

#define __GPX_FETCH(name, ...)                                                                     \
  template <class _Tp>                                                                             \
  __GPX_INLINE _Tp name(volatile _Tp *__p, __gpx::__exactly<_Tp> __v, int __order, int = 0) {      \
    const __gpx::__fenced __fences(__order);                                                       \
    return __gpx::__fetch_update<__gpx::__scope_system>(                                           \
        const_cast<_Tp *>(__p), [__v](_Tp __old) { return (void)__old, _Tp(__VA_ARGS__); });       \
  }
#define __GPX_UPDATE(ending, ...)                                                                  \
  __GPX_FETCH(__nv_atomic_fetch##ending, __VA_ARGS__)                                              \
  template <class _Tp>                                                                             \
  __GPX_INLINE void __nv_atomic##ending(volatile _Tp *__p, __gpx::__exactly<_Tp> __v, int __order, \
                                        int = 0) {                                                 \
    __nv_atomic_fetch##ending(__p, __v, __order);                                                  \
  }
__GPX_FETCH(__nv_atomic_exchange_n, __v)
__GPX_UPDATE(_add, __old + __v)
__GPX_UPDATE(_sub, __old - __v)
__GPX_UPDATE(_and, (__old & __v))
__GPX_UPDATE(_or, __old | __v)
__GPX_UPDATE(_xor, __old ^ __v)
__GPX_UPDATE(_min, __v < __old ? __v : __old)
__GPX_UPDATE(_max, __old < __v ? __v : __old)
#undef __GPX_UPDATE
#undef __GPX_FETCH

// These take their values through pointers.
template <class _Tp>
__GPX_INLINE void __nv_atomic_load(const volatile _Tp *__p, _Tp *__result, int __order, int = 0) {
  *__result = __nv_atomic_load_n(__p, __order);
}
template <class _Tp>
__GPX_INLINE void __nv_atomic_store(volatile _Tp *__p, const _Tp *__v, int __order, int = 0) {
  __nv_atomic_store_n(__p, *__v, __order);
}
template <class _Tp>
__GPX_INLINE void __nv_atomic_exchange(volatile _Tp *__p, const _Tp *__v, _Tp *__result,
                                       int __order, int = 0) {
  *__result = __nv_atomic_exchange_n(__p, *__v, __order);
}
template <class _Tp>
__GPX_INLINE bool __nv_atomic_compare_exchange(volatile _Tp *__p, _Tp *__expected, const _Tp *__v,
                                               bool __may_fail, int __success, int __failure,
                                               int = 0) {
  return __nv_atomic_compare_exchange_n(__p, __expected, *__v, __may_fail, __success, __failure);
}

#endif
