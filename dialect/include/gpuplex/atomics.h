// CUDA's atomic functions. They are relaxed: only fences and barriers order other accesses.
#pragma once

namespace __gpx {

// Stores __next(old) and gives the old value, for any type of 1, 2, 4 or 8 bytes.
template <__scope _Scope, class _Tp, class _Next>
__GPX_INLINE _Tp __fetch_update(_Tp *__address, _Next __next) {
  typedef __bits_of<_Tp> _Bits;
  _Bits *__word = reinterpret_cast<_Bits *>(__address);
  _Bits __seen = __load_relaxed<_Scope>(__word), __expected;
  do {
    __expected = __seen;
    const _Tp __desired = __next(__bit_cast<_Tp>(__expected));
    __seen = __compare_swap<_Scope>(__word, __expected, __bit_cast<_Bits>(__desired));
  } while (__seen != __expected);
  return __bit_cast<_Tp>(__seen);
}

template <__scope _Scope, class _Tp> __GPX_INLINE _Tp __fetch_subtract(_Tp *__p, _Tp __v) {
  return __fetch_add<_Scope>(__p, _Tp(__bits_of<_Tp>(0) - __bits_of<_Tp>(__v)));
}

template <__scope _Scope, class _Tp> __GPX_INLINE _Tp __exchange_bits(_Tp *__p, _Tp __v) {
  typedef __bits_of<_Tp> _Bits;
  return __bit_cast<_Tp>(
      __fetch_exchange<_Scope>(reinterpret_cast<_Bits *>(__p), __bit_cast<_Bits>(__v)));
}

template <__scope _Scope> __GPX_INLINE unsigned __fetch_increment(unsigned *__p, unsigned __last) {
#ifdef __GPX_CLANG_PTX
  if (_Scope != __scope_system) return __nvvm_atom_inc_gen_ui(__p, __last);
#endif
  return __fetch_update<_Scope>(__p,
                                [=](unsigned __old) { return __old >= __last ? 0 : __old + 1; });
}

template <__scope _Scope> __GPX_INLINE unsigned __fetch_decrement(unsigned *__p, unsigned __last) {
#ifdef __GPX_CLANG_PTX
  if (_Scope != __scope_system) return __nvvm_atom_dec_gen_ui(__p, __last);
#endif
  return __fetch_update<_Scope>(
      __p, [=](unsigned __old) { return __old == 0 || __old > __last ? __last : __old - 1; });
}

// As on NVIDIA, each element is atomic by itself.
template <__scope _Scope> __GPX_INLINE float2 __add_elements(float2 *__p, float2 __v) {
  return {__fetch_add<_Scope>(&__p->x, __v.x), __fetch_add<_Scope>(&__p->y, __v.y)};
}
template <__scope _Scope> __GPX_INLINE float4 __add_elements(float4 *__p, float4 __v) {
  return {__fetch_add<_Scope>(&__p->x, __v.x), __fetch_add<_Scope>(&__p->y, __v.y),
          __fetch_add<_Scope>(&__p->z, __v.z), __fetch_add<_Scope>(&__p->w, __v.w)};
}

} // namespace __gpx

// Each defines atomicNAME, atomicNAME_block and atomicNAME_system for one type.
#define __GPX_ATOMIC_IN(scope, name, T, operation)                                                 \
  __GPX_BUILTIN T name(T *__p, T __v) { return __gpx::operation<__gpx::scope>(__p, __v); }
#define __GPX_SWAP_IN(scope, name, T, operation)                                                   \
  __GPX_BUILTIN T name(T *__p, T __expected, T __v) {                                              \
    return __gpx::operation<__gpx::scope>(__p, __expected, __v);                                   \
  }
#define __GPX_IN_EACH_SCOPE(define, name, T, operation)                                            \
  define(__scope_device, name, T, operation) define(__scope_block, name##_block, T, operation)     \
      define(__scope_system, name##_system, T, operation)
#define __GPX_ATOMIC(...) __GPX_IN_EACH_SCOPE(__GPX_ATOMIC_IN, __VA_ARGS__)
#define __GPX_ATOMIC_SWAP(...) __GPX_IN_EACH_SCOPE(__GPX_SWAP_IN, __VA_ARGS__)

#if __GPX_DEFINE_BUILTINS

#define __GPX_INTEGER_ATOMICS(T)                                                                   \
  __GPX_ATOMIC(atomicMin, T, __fetch_min)                                                          \
  __GPX_ATOMIC(atomicMax, T, __fetch_max)                                                          \
  __GPX_ATOMIC(atomicAnd, T, __fetch_and)                                                          \
  __GPX_ATOMIC(atomicOr, T, __fetch_or)                                                            \
  __GPX_ATOMIC(atomicXor, T, __fetch_xor)
#define __GPX_WORD_ATOMICS(T)                                                                      \
  __GPX_INTEGER_ATOMICS(T)                                                                         \
  __GPX_ATOMIC(atomicAdd, T, __fetch_add)                                                          \
  __GPX_ATOMIC(atomicExch, T, __fetch_exchange)                                                    \
  __GPX_ATOMIC_SWAP(atomicCAS, T, __compare_swap)
__GPX_WORD_ATOMICS(int)
__GPX_WORD_ATOMICS(unsigned)
__GPX_WORD_ATOMICS(unsigned long long)
__GPX_INTEGER_ATOMICS(long long)
#undef __GPX_WORD_ATOMICS
#undef __GPX_INTEGER_ATOMICS

__GPX_ATOMIC(atomicAdd, float, __fetch_add)
__GPX_ATOMIC(atomicExch, float, __exchange_bits)
__GPX_ATOMIC(atomicSub, int, __fetch_subtract)
__GPX_ATOMIC(atomicSub, unsigned, __fetch_subtract)
__GPX_ATOMIC(atomicInc, unsigned, __fetch_increment)
__GPX_ATOMIC(atomicDec, unsigned, __fetch_decrement)

#endif

// Older NVIDIA GPUs lack these.
#if __GPX_DEFINE_BUILTINS || __GPX_ARCH < 600
__GPX_ATOMIC(atomicAdd, double, __fetch_add)
#endif
#if __GPX_DEFINE_BUILTINS || __GPX_ARCH < 700
__GPX_SWAP_IN(__scope_device, atomicCAS, unsigned short, __compare_swap)
#endif
#if __GPX_DEFINE_BUILTINS || __GPX_ARCH < 900
__GPX_ATOMIC(atomicAdd, float2, __add_elements)
__GPX_ATOMIC(atomicAdd, float4, __add_elements)
#endif

// HIP's name for an addition that the hardware may do in a quicker way.
template <class _Tp> __GPX_INLINE _Tp unsafeAtomicAdd(_Tp *__p, __gpx::__exactly<_Tp> __v) {
  return atomicAdd(__p, __v);
}
