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
  template <class _Tp, class _Less = __ascending>                                                  \
  __GPX_CONSTEXPR _Tp name(::std::initializer_list<_Tp> __items, _Less __less = _Less()) {         \
    const _Tp *__best = __items.begin();                                                           \
    for (const _Tp &__item : __items) __best = &std::name(*__best, __item, __less);                \
    return *__best;                                                                                \
  }
__GPX_EXTREME(min, __less(__b, __a))
__GPX_EXTREME(max, __less(__a, __b))
#undef __GPX_EXTREME
