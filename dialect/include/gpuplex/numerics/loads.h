// Loads and stores with a hint for the caches. The second template parameter keeps each distinct
// from a user's template of the same name.
#pragma once

namespace __gpx {

// Reads memory again each time, past the cache that is private to a compute unit.
template <class _Tp> __GPX_INLINE _Tp __load_afresh(const _Tp *__address) {
#if defined GPX_BACKEND_HIP || defined GPX_BACKEND_CUDA
  typedef typename __unsigned_of_size<alignof(_Tp) < 8 ? alignof(_Tp) : 8>::__type _Piece;
  struct {
    _Piece __at[sizeof(_Tp) / sizeof(_Piece)];
  } __pieces;
  const _Piece *__from = reinterpret_cast<const _Piece *>(__address);
  for (_Piece &__piece : __pieces.__at) __piece = __load_relaxed<__scope_system>(__from++);
  return __bit_cast<_Tp>(__pieces);
#else
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return *__address;
#endif
}

// Reads memory that nothing writes while the kernel runs.
template <class _Tp> __GPX_INLINE _Tp __load_constant(const _Tp *__address) {
#ifdef GPX_BACKEND_CUDA
  typedef typename __unsigned_of_size<alignof(_Tp) < 16 ? alignof(_Tp) : 16>::__type _Piece;
  struct {
    _Piece __at[sizeof(_Tp) / sizeof(_Piece)];
  } __pieces;
  const _Piece *__from = reinterpret_cast<const _Piece *>(__address);
  for (_Piece &__piece : __pieces.__at) __piece = __load_piece(__from++);
  return __bit_cast<_Tp>(__pieces);
#else
  return *__address;
#endif
}

} // namespace __gpx

#define __GPX_LOAD(name, value)                                                                    \
  template <class _Tp, class = void> __GPX_INLINE _Tp name(const _Tp *__address) { return value; }
__GPX_LOAD(__ldg, __gpx::__load_constant(__address))
__GPX_LOAD(__ldca, *__address)
__GPX_LOAD(__ldcs, *__address)
__GPX_LOAD(__ldlu, *__address)
__GPX_LOAD(__ldcg, __gpx::__load_afresh(__address))
__GPX_LOAD(__ldcv, __gpx::__load_afresh(__address))
#undef __GPX_LOAD

#define __GPX_STORE(name)                                                                          \
  template <class _Tp, class = void>                                                               \
  __GPX_INLINE void name(_Tp *__address, __gpx::__exactly<_Tp> __value) {                          \
    *__address = __value;                                                                          \
  }
__GPX_STORE(__stwb)
__GPX_STORE(__stcg)
__GPX_STORE(__stcs)
__GPX_STORE(__stwt)
#undef __GPX_STORE
