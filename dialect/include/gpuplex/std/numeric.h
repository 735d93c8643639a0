// The contents of <numeric>. See config.h.

template <class _It, class _Tp, class _Op = plus<>>
__GPX_CONSTEXPR _Tp accumulate(_It __first, _It __last, _Tp __total, _Op __op = _Op()) {
  for (; __first != __last; ++__first) __total = __op(__total, *__first);
  return __total;
}
template <class _It, class _Other, class _Tp, class _Add = plus<>, class _Times = multiplies<>>
__GPX_CONSTEXPR _Tp inner_product(_It __first, _It __last, _Other __other, _Tp __total,
                                  _Add __add = _Add(), _Times __times = _Times()) {
  for (; __first != __last; ++__first, (void)++__other)
    __total = __add(__total, __times(*__first, *__other));
  return __total;
}
template <class _It, class _Tp> __GPX_CONSTEXPR void iota(_It __first, _It __last, _Tp __next) {
  for (; __first != __last; ++__first, (void)++__next) *__first = __next;
}

template <class _Tp> __GPX_CONSTEXPR unsigned long long __magnitude(_Tp __it) {
  return __it > 0 ? static_cast<unsigned long long>(__it)
                  : 0 - static_cast<unsigned long long>(__it);
}
template <class _Tp, class _Up> __GPX_CONSTEXPR common_type_t<_Tp, _Up> gcd(_Tp __m, _Up __n) {
  typedef make_unsigned_t<common_type_t<_Tp, _Up>> _Unsigned;
  _Unsigned __a = _Unsigned(std::__magnitude(__m)), __b = _Unsigned(std::__magnitude(__n));
  while (__b) __a = std::exchange(__b, _Unsigned(__a % __b));
  return common_type_t<_Tp, _Up>(__a);
}
template <class _Tp, class _Up> __GPX_CONSTEXPR common_type_t<_Tp, _Up> lcm(_Tp __m, _Up __n) {
  if (!__m || !__n) return 0;
  return common_type_t<_Tp, _Up>(std::__magnitude(__m) / std::__magnitude(std::gcd(__m, __n)) *
                                 std::__magnitude(__n));
}
