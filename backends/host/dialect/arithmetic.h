// A GPU's results where C++ defines none. rewrite/arithmetic.h says where the plugin puts these.
// Each takes a class by reference and leaves it alone, and takes anything else by value.
#pragma once

namespace __gpx {

// A gpx_arg_kind, which also tells integers and floating-point numbers from other types.
enum { __any_kind = 0, __pointer_kind = 1, __integer_kind = 2, __float_kind = 4 };
template <class _Tp> struct __kind_of {
  static constexpr unsigned __value = __is_enum(_Tp) ? __integer_kind : __any_kind;
};
template <class _Tp> struct __kind_of<_Tp *> {
  static constexpr unsigned __value = __pointer_kind;
};
template <class _Tp> struct __kind_of<volatile _Tp> : __kind_of<_Tp> {};
#define __GPX_KIND(T, kind)                                                                        \
  template <> struct __kind_of<T> { static constexpr unsigned __value = kind; };
#define __GPX_INTEGERS(T)                                                                          \
  __GPX_KIND(signed T, __integer_kind) __GPX_KIND(unsigned T, __integer_kind)
__GPX_KIND(decltype(nullptr), __pointer_kind)
__GPX_KIND(bool, __integer_kind)
__GPX_KIND(char, __integer_kind)
__GPX_KIND(wchar_t, __integer_kind)
__GPX_KIND(char16_t, __integer_kind)
__GPX_KIND(char32_t, __integer_kind)
__GPX_INTEGERS(char)
__GPX_INTEGERS(short)
__GPX_INTEGERS(int)
__GPX_INTEGERS(long)
__GPX_INTEGERS(long long)
__GPX_KIND(float, __float_kind)
__GPX_KIND(double, __float_kind)
#undef __GPX_INTEGERS
#undef __GPX_KIND

template <class _Tp> struct __category {
  static constexpr bool __class = __is_class(_Tp) || __is_union(_Tp);
  static constexpr bool __integer = __kind_of<_Tp>::__value == __integer_kind && !__is_enum(_Tp);
  static constexpr bool __float = __kind_of<_Tp>::__value == __float_kind;
};
template <class _Tp> struct __category<_Tp &> : __category<_Tp> {};
template <class _Tp> struct __category<const _Tp> : __category<_Tp> {};

template <class _Tp>
using __if_class = typename __only_if<__category<_Tp>::__class, _Tp &&>::__type;
template <class _Tp> using __if_scalar = typename __only_if<!__category<_Tp>::__class, _Tp>::__type;
template <class _Tp, class _Result = _Tp>
using __if_integer = typename __only_if<__category<_Tp>::__integer, _Result>::__type;

#define __GPX_CONSTEXPR constexpr __attribute__((__always_inline__))

template <class _Tp, class _Result = _Tp>
using __unless_integer = typename __only_if<!__category<_Tp>::__integer, _Result>::__type;

// `a / b` is rewritten as `a / __guard() / b`, and likewise for % << and >>. The first operation
// wraps an integer in the class below, and gives back anything else as it is.
struct __guard {};

// A GPU gives some number for a division by zero, and goes on. Its shift count is unsigned, and
// stops at the width.
template <class _Tp> struct __left_integer {
  _Tp __x;

  template <class _Both> static __GPX_CONSTEXPR _Both __safe(_Both __a, _Both __b) {
    return __b == 0 || (_Both(-1) < 0 && __b == _Both(-1) &&
                        __a == _Both(_Both(1) << (8 * sizeof __a - 1)))
               ? 1
               : __b;
  }
#define __GPX_DIVIDE(op)                                                                           \
  template <class _Up>                                                                             \
  __GPX_CONSTEXPR auto operator op(_Up __b) const->__if_integer<_Up, decltype(__x op __b)> {       \
    return __x op __safe<decltype(__x op __b)>(__x, __b);                                          \
  }                                                                                                \
  template <class _Up>                                                                             \
  __GPX_CONSTEXPR auto operator op(_Up __b) const->__unless_integer<_Up, decltype(__x op __b)> {   \
    return __x op __b;                                                                             \
  }
  __GPX_DIVIDE(/)
  __GPX_DIVIDE(%)
#undef __GPX_DIVIDE

  __GPX_CONSTEXPR _Tp operator<<(unsigned __count) const {
    return __count < 8 * sizeof(_Tp) ? _Tp(__bits_of<_Tp>(__x) << __count) : 0;
  }
  __GPX_CONSTEXPR _Tp operator>>(unsigned __count) const {
    return __count < 8 * sizeof(_Tp) ? __x >> __count : __x >> (8 * sizeof(_Tp) - 1) >> 1;
  }
};

// `a /= b` is rewritten as `a /= __guarded(b)`.
template <class _Tp> struct __right_integer { _Tp __x; };
template <class _Tp> __GPX_CONSTEXPR __if_integer<_Tp, __right_integer<_Tp>> __guarded(_Tp __x) {
  return {__x};
}
template <class _Tp> __GPX_CONSTEXPR __unless_integer<_Tp, __if_scalar<_Tp>> __guarded(_Tp __x) {
  return __x;
}
template <class _Tp> __GPX_CONSTEXPR __if_class<_Tp> __guarded(_Tp &&__x) {
  return static_cast<_Tp &&>(__x);
}

// An unused reference to something volatile would draw a warning.
template <class _Tp> struct __assigned { typedef _Tp __type; };
template <class _Tp> struct __assigned<volatile _Tp &> { typedef _Tp __type; };

#define __GPX_GUARD(op, assign)                                                                    \
  template <class _Tp>                                                                             \
  __GPX_CONSTEXPR __left_integer<decltype(+__if_integer<_Tp>())> operator op(_Tp __x, __guard) {   \
    return {__x};                                                                                  \
  }                                                                                                \
  template <class _Tp>                                                                             \
  __GPX_CONSTEXPR __unless_integer<_Tp, __if_scalar<_Tp>> operator op(_Tp __x, __guard) {          \
    return __x;                                                                                    \
  }                                                                                                \
  template <class _Tp> __GPX_CONSTEXPR __if_class<_Tp> operator op(_Tp &&__x, __guard) {           \
    return static_cast<_Tp &&>(__x);                                                               \
  }                                                                                                \
  template <class _Tp, class _Up>                                                                  \
  __GPX_CONSTEXPR __if_integer<_Tp, typename __assigned<_Tp &>::__type> operator assign(           \
      _Tp &__a, __right_integer<_Up> __b) {                                                        \
    return __a = __a op __guard() op __b.__x, __a;                                                 \
  }                                                                                                \
  template <class _Tp, class _Up>                                                                  \
  __GPX_CONSTEXPR auto operator assign(_Tp &&__a, __right_integer<_Up> __b)                        \
      ->__unless_integer<_Tp, typename __assigned<decltype(__a assign __b.__x)>::__type> {         \
    return __a assign __b.__x;                                                                     \
  }
__GPX_GUARD(/, /=)
__GPX_GUARD(%, %=)
__GPX_GUARD(<<, <<=)
__GPX_GUARD(>>, >>=)
#undef __GPX_GUARD

// A GPU converts to 32 or 64 bits, to the nearest number that fits, and then drops what is too
// many.
template <class _To, bool _HasSign, bool = (sizeof(_To) < 4)> struct __wide_enough {
  typedef _To __type;
};
template <class _To> struct __wide_enough<_To, true, true> { typedef int __type; };
template <class _To> struct __wide_enough<_To, false, true> { typedef unsigned __type; };
template <class _To> struct __range_of {
  static constexpr bool __has_sign = _To(-1) < _To(0), __is_wide = sizeof(_To) == 8;
  static constexpr __u64 __most = ~__u64(0) >> ((__is_wide ? 0 : 32) + __has_sign);
  static constexpr __u64 __least = __has_sign ? ~__most : 0;
  typedef typename __wide_enough<_To, __has_sign>::__type _Whole;
  template <class _From> static __GPX_CONSTEXPR _To __fit(_From __x) {
    return __x >= 2 * _From(__most / 2 + 1) ? _To(__most)
           : __x > _From(__i64(__least))    ? _To(_Whole(__x))
           : __x == __x                     ? _To(__least)
                                            : _To(__is_wide            ? __u64(1) << 63
                                                  : sizeof(_From) == 8 ? 1u << 31
                                                                       : 0);
  }
};
template <class _To, class _From>
__GPX_CONSTEXPR typename __only_if<__category<_From>::__float, _To>::__type __saturated(_From __x) {
  return __range_of<_To>::__fit(__x);
}
template <class _To, class _From>
__GPX_CONSTEXPR typename __only_if<!__category<_From>::__float, __if_scalar<_From>>::__type
__saturated(_From __x) {
  return __x;
}
template <class _To, class _From> __GPX_CONSTEXPR __if_class<_From> __saturated(_From &&__x) {
  return static_cast<_From &&>(__x);
}

// The types whose conversion from a float saturates: the integers, but for bool.
template <class _Tp> struct __saturates {
  static constexpr bool __value = __kind_of<_Tp>::__value == __integer_kind && !__is_enum(_Tp);
};
template <> struct __saturates<bool> { static constexpr bool __value = false; };
template <class _Tp> struct __saturates<volatile _Tp> { static constexpr bool __value = false; };

// `(T)x` is rewritten as `(T)(__cast_through<T>)x`, whose second type is T too unless that
// saturates.
template <class _To> struct __converted {
  _To __x;

  template <class _From, class = __if_scalar<_From>>
  explicit __GPX_CONSTEXPR __converted(_From __y) : __x((_To)::__gpx::__saturated<_To>(__y)) {}
  template <class _From, class = __if_class<_From>, class = void>
  explicit __GPX_CONSTEXPR __converted(_From &&__y) : __x((_To) static_cast<_From &&>(__y)) {}
  __GPX_CONSTEXPR operator _To() const { return __x; }
};
template <class _To, bool = __saturates<_To>::__value> struct __cast_step { typedef _To __type; };
template <class _To> struct __cast_step<_To, true> { typedef __converted<_To> __type; };
template <class _To> using __cast_through = typename __cast_step<_To>::__type;

// The statement `a = b` is rewritten as `__store_to(a) = b`, which gives back `a` unless that
// saturates.
template <class _Object, class _To> struct __stored {
  _Object &__x;

  __GPX_CONSTEXPR __stored(_Object &__y) : __x(__y) {}
  void operator=(const __stored &) const = delete; // the implicit one would rival those below
  template <class _From, class = __if_scalar<_From>>
  __GPX_CONSTEXPR int operator=(_From __y) const {
    return __x = ::__gpx::__saturated<_To>(__y), 0;
  }
  template <class _From, class = __if_class<_From>, class = void>
  __GPX_CONSTEXPR int operator=(_From &&__y) const {
    return __x = static_cast<_From &&>(__y), 0;
  }
};
template <class _Tp, class = void> struct __store_step { typedef _Tp &&__type; };
template <class _To>
struct __store_step<_To &, typename __only_if<__saturates<_To>::__value>::__type> {
  typedef __stored<_To, _To> __type;
};
template <class _To>
struct __store_step<volatile _To &, typename __only_if<__saturates<_To>::__value>::__type> {
  typedef __stored<volatile _To, _To> __type;
};
template <class _Tp> __GPX_CONSTEXPR typename __store_step<_Tp>::__type __store_to(_Tp &&__x) {
  return static_cast<_Tp &&>(__x);
}

#undef __GPX_CONSTEXPR

} // namespace __gpx
