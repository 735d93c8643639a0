// HIP's operators on vectors, which work on each element. A number stands for a vector of it.
#pragma once

namespace __gpx {

template <class _Vector> struct __vector_traits {};

// CUDA 13 warns of any mention of long4 and its kin.
#ifdef __GPX_NVRTC
#pragma nv_diagnostic push
#pragma nv_diag_suppress 1444
#endif
#define __GPX_TRAITS(name)                                                                         \
  template <> struct __vector_traits<name> {                                                       \
    typedef name __type;                                                                           \
    typedef decltype(name::x) __element;                                                           \
  };
#define __GPX_ALL_TRAITS(name)                                                                     \
  __GPX_TRAITS(name##1) __GPX_TRAITS(name##2) __GPX_TRAITS(name##3) __GPX_TRAITS(name##4)
__GPX_ALL_TRAITS(char)
__GPX_ALL_TRAITS(uchar)
__GPX_ALL_TRAITS(short)
__GPX_ALL_TRAITS(ushort)
__GPX_ALL_TRAITS(int)
__GPX_ALL_TRAITS(uint)
__GPX_ALL_TRAITS(long)
__GPX_ALL_TRAITS(ulong)
__GPX_ALL_TRAITS(longlong)
__GPX_ALL_TRAITS(ulonglong)
__GPX_ALL_TRAITS(float)
__GPX_ALL_TRAITS(double)
#undef __GPX_ALL_TRAITS
#undef __GPX_TRAITS
#ifdef __GPX_NVRTC
#pragma nv_diagnostic pop
#endif

template <class _Vector> using __vector = typename __vector_traits<_Vector>::__type;
template <class _Vector> using __element = typename __vector_traits<_Vector>::__element;

template <class _Vector> struct __elements {
  enum { __count = sizeof(_Vector) / sizeof(__element<_Vector>) };
  __element<_Vector> __at[__count];
};

template <class _Vector, class _Operation>
__GPX_HD_INLINE _Vector __elementwise(_Vector __a, _Vector __b, _Operation __operation) {
  typedef __elements<_Vector> _Array;
  _Array __left = __bit_cast<_Array>(__a), __right = __bit_cast<_Array>(__b);
  for (int __i = 0; __i < _Array::__count; __i++)
    __left.__at[__i] = __element<_Vector>(__operation(__left.__at[__i], __right.__at[__i]));
  return __bit_cast<_Vector>(__left);
}

template <class _Vector> __GPX_HD_INLINE _Vector __repeated(__element<_Vector> __value) {
  __elements<_Vector> __all_of_it;
  for (__element<_Vector> &__each : __all_of_it.__at) __each = __value;
  return __bit_cast<_Vector>(__all_of_it);
}

} // namespace __gpx

#define __GPX_ELEMENTWISE(a, b, result)                                                            \
  __gpx::__elementwise(a, b, [](__gpx::__element<_Vector> __l, __gpx::__element<_Vector> __r) {    \
    return (void)__r, result;                                                                      \
  })
#define __GPX_OPERATOR(op, assign)                                                                 \
  template <class _Vector>                                                                         \
  __GPX_HD_INLINE __gpx::__vector<_Vector> operator op(_Vector __a, _Vector __b) {                 \
    return __GPX_ELEMENTWISE(__a, __b, __l op __r);                                                \
  }                                                                                                \
  template <class _Vector>                                                                         \
  __GPX_HD_INLINE _Vector operator op(_Vector __a, __gpx::__element<_Vector> __b) {                \
    return __a op __gpx::__repeated<_Vector>(__b);                                                 \
  }                                                                                                \
  template <class _Vector>                                                                         \
  __GPX_HD_INLINE _Vector operator op(__gpx::__element<_Vector> __a, _Vector __b) {                \
    return __gpx::__repeated<_Vector>(__a) op __b;                                                 \
  }                                                                                                \
  template <class _Vector>                                                                         \
  __GPX_HD_INLINE _Vector &operator assign(_Vector &__a, __gpx::__vector<_Vector> __b) {           \
    return __a = __a op __b;                                                                       \
  }                                                                                                \
  template <class _Vector>                                                                         \
  __GPX_HD_INLINE _Vector &operator assign(_Vector &__a, __gpx::__element<_Vector> __b) {          \
    return __a = __a op __b;                                                                       \
  }
__GPX_OPERATOR(+, +=)
__GPX_OPERATOR(-, -=)
__GPX_OPERATOR(*, *=)
__GPX_OPERATOR(/, /=)
__GPX_OPERATOR(%, %=)
__GPX_OPERATOR(&, &=)
__GPX_OPERATOR(|, |=)
__GPX_OPERATOR(^, ^=)
__GPX_OPERATOR(<<, <<=)
__GPX_OPERATOR(>>, >>=)
#undef __GPX_OPERATOR

template <class _Vector> __GPX_HD_INLINE __gpx::__vector<_Vector> operator-(_Vector __a) {
  return __GPX_ELEMENTWISE(__a, __a, -__l);
}
template <class _Vector> __GPX_HD_INLINE __gpx::__vector<_Vector> operator~(_Vector __a) {
  return __GPX_ELEMENTWISE(__a, __a, ~__l);
}

template <class _Vector, class = __gpx::__vector<_Vector>>
__GPX_HD_INLINE bool operator==(_Vector __a, _Vector __b) {
  bool __equal = true;
  const _Vector __each = __GPX_ELEMENTWISE(__a, __b, __l == __r);
  for (auto __one : __gpx::__bit_cast<__gpx::__elements<_Vector>>(__each).__at)
    __equal &= __one != 0;
  return __equal;
}
template <class _Vector, class = __gpx::__vector<_Vector>>
__GPX_HD_INLINE bool operator!=(_Vector __a, _Vector __b) {
  return !(__a == __b);
}
#undef __GPX_ELEMENTWISE
