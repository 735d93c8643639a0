// min() and max(), which most of the library's headers bring with them. See config.h.

struct __ascending {
  template <class _Tp, class _Up>
  __GPX_CONSTEXPR bool operator()(const _Tp &__a, const _Up &__b) const {
    return __a < __b;
  }
};

// `better` says whether `__b` replaces `__a`, so the first of equal values wins.
#define __GPX_EXTREME(name, better)                                                                \
  template <class _Tp, class _Less>                                                                \
  __GPX_CONSTEXPR const _Tp &name(const _Tp &__a, const _Tp &__b, _Less __less) {                  \
    return better ? __b : __a;                                                                     \
  }                                                                                                \
  template <class _Tp> __GPX_CONSTEXPR const _Tp &name(const _Tp &__a, const _Tp &__b) {           \
    return std::name(__a, __b, __ascending());                                                     \
  }                                                                                                \
  template <class _It, class _Less = __ascending>                                                  \
  __GPX_CONSTEXPR _It name##_element(_It __first, _It __last, _Less __less = _Less()) {            \
    _It __best = __first;                                                                          \
    for (; __first != __last; ++__first) {                                                         \
      const auto &__a = *__best, &__b = *__first;                                                  \
      if (better) __best = __first;                                                                \
    }                                                                                              \
    return __best;                                                                                 \
  }                                                                                                \
  template <class _Tp, class _Less = __ascending>                                                  \
  __GPX_CONSTEXPR _Tp name(::std::initializer_list<_Tp> __items, _Less __less = _Less()) {         \
    return *std::name##_element(__items.begin(), __items.end(), __less);                           \
  }
__GPX_EXTREME(min, __less(__b, __a))
__GPX_EXTREME(max, __less(__a, __b))
#undef __GPX_EXTREME
