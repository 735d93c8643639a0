// The contents of <algorithm> that suit one thread's small arrays, but for minmax.h. See config.h.

template <class _Tp, class _Less = __ascending>
__GPX_CONSTEXPR const _Tp &clamp(const _Tp &__it, const _Tp &__low, const _Tp &__high,
                                 _Less __less = _Less()) {
  return __less(__it, __low) ? __low : __less(__high, __it) ? __high : __it;
}

template <class _Tp, class _Less = __ascending>
__GPX_CONSTEXPR pair<const _Tp &, const _Tp &> minmax(const _Tp &__a, const _Tp &__b,
                                                      _Less __less = _Less()) {
  if (__less(__b, __a)) return {__b, __a};
  return {__a, __b};
}

#define __GPX_EXTREME(name, better)                                                                \
  template <class _It, class _Less = __ascending>                                                  \
  __GPX_CONSTEXPR _It name(_It __first, _It __last, _Less __less = _Less()) {                      \
    _It __best = __first;                                                                          \
    for (; __first != __last; ++__first)                                                           \
      if (better) __best = __first;                                                                \
    return __best;                                                                                 \
  }
__GPX_EXTREME(min_element, __less(*__first, *__best))
__GPX_EXTREME(max_element, __less(*__best, *__first))
#undef __GPX_EXTREME

template <class _It, class _Test>
__GPX_CONSTEXPR _It find_if(_It __first, _It __last, _Test __test) {
  while (__first != __last && !__test(*__first)) ++__first;
  return __first;
}
template <class _It, class _Tp>
__GPX_CONSTEXPR _It find(_It __first, _It __last, const _Tp &__wanted) {
  while (__first != __last && !(*__first == __wanted)) ++__first;
  return __first;
}
template <class _It, class _Test>
__GPX_CONSTEXPR bool all_of(_It __first, _It __last, _Test __test) {
  while (__first != __last && __test(*__first)) ++__first;
  return __first == __last;
}
template <class _It, class _Test>
__GPX_CONSTEXPR bool any_of(_It __first, _It __last, _Test __test) {
  return std::find_if(__first, __last, __test) != __last;
}
template <class _It, class _Test>
__GPX_CONSTEXPR bool none_of(_It __first, _It __last, _Test __test) {
  return std::find_if(__first, __last, __test) == __last;
}
template <class _It, class _Test>
__GPX_CONSTEXPR ptrdiff_t count_if(_It __first, _It __last, _Test __test) {
  ptrdiff_t __found = 0;
  for (; __first != __last; ++__first) __found += bool(__test(*__first));
  return __found;
}
template <class _It, class _Tp>
__GPX_CONSTEXPR ptrdiff_t count(_It __first, _It __last, const _Tp &__wanted) {
  ptrdiff_t __found = 0;
  for (; __first != __last; ++__first) __found += bool(*__first == __wanted);
  return __found;
}
template <class _It, class _Other>
__GPX_CONSTEXPR bool equal(_It __first, _It __last, _Other __other) {
  for (; __first != __last; ++__first, (void)++__other)
    if (!(*__first == *__other)) return false;
  return true;
}

template <class _It, class _Fn> __GPX_CONSTEXPR _Fn for_each(_It __first, _It __last, _Fn __fn) {
  for (; __first != __last; ++__first) __fn(*__first);
  return __fn;
}
template <class _It, class _To, class _Fn>
__GPX_CONSTEXPR _To transform(_It __first, _It __last, _To __to, _Fn __fn) {
  for (; __first != __last; ++__first, (void)++__to) *__to = __fn(*__first);
  return __to;
}
template <class _It, class _Other, class _To, class _Fn>
__GPX_CONSTEXPR _To transform(_It __first, _It __last, _Other __other, _To __to, _Fn __fn) {
  for (; __first != __last; ++__first, (void)++__other, (void)++__to)
    *__to = __fn(*__first, *__other);
  return __to;
}
template <class _It, class _To> __GPX_CONSTEXPR _To copy(_It __first, _It __last, _To __to) {
  for (; __first != __last; ++__first, (void)++__to) *__to = *__first;
  return __to;
}
template <class _It, class _Count, class _To>
__GPX_CONSTEXPR _To copy_n(_It __first, _Count __count, _To __to) {
  for (; __count > 0; --__count, (void)++__first, (void)++__to) *__to = *__first;
  return __to;
}
template <class _It, class _Tp>
__GPX_CONSTEXPR void fill(_It __first, _It __last, const _Tp &__it) {
  for (; __first != __last; ++__first) *__first = __it;
}
template <class _It, class _Count, class _Tp>
__GPX_CONSTEXPR _It fill_n(_It __first, _Count __count, const _Tp &__it) {
  for (; __count > 0; --__count, (void)++__first) *__first = __it;
  return __first;
}
template <class _It, class _Other> __GPX_CONSTEXPR void iter_swap(_It __a, _Other __b) {
  swap(*__a, *__b);
}
template <class _It> __GPX_CONSTEXPR void reverse(_It __first, _It __last) {
  for (; __first != __last && __first != --__last; ++__first) std::iter_swap(__first, __last);
}

// These need random access.
#define __GPX_BOUND(name, goes_on)                                                                 \
  template <class _It, class _Tp, class _Less = __ascending>                                       \
  __GPX_CONSTEXPR _It name(_It __first, _It __last, const _Tp &__wanted, _Less __less = _Less()) { \
    while (__first != __last) {                                                                    \
      _It __middle = __first + (__last - __first) / 2;                                             \
      if (goes_on) __first = __middle + 1;                                                         \
      else __last = __middle;                                                                      \
    }                                                                                              \
    return __first;                                                                                \
  }
__GPX_BOUND(lower_bound, __less(*__middle, __wanted))
__GPX_BOUND(upper_bound, !__less(__wanted, *__middle))
#undef __GPX_BOUND

template <class _It, class _Tp, class _Less = __ascending>
__GPX_CONSTEXPR bool binary_search(_It __first, _It __last, const _Tp &__wanted,
                                   _Less __less = _Less()) {
  __first = std::lower_bound(__first, __last, __wanted, __less);
  return __first != __last && !__less(__wanted, *__first);
}

template <class _It, class _Less>
__GPX_CONSTEXPR void __sift_down(_It __heap, ptrdiff_t __at, ptrdiff_t __size, _Less &__less) {
  for (ptrdiff_t __child = 0; (__child = 2 * __at + 1) < __size; __at = __child) {
    if (__child + 1 < __size && __less(__heap[__child], __heap[__child + 1])) __child++;
    if (!__less(__heap[__at], __heap[__child])) return;
    std::iter_swap(__heap + __at, __heap + __child);
  }
}

// Heapsort needs neither recursion nor extra memory.
template <class _It, class _Less = __ascending>
__GPX_CONSTEXPR void sort(_It __first, _It __last, _Less __less = _Less()) {
  ptrdiff_t __size = __last - __first;
  for (ptrdiff_t __at = __size / 2; __at--;) std::__sift_down(__first, __at, __size, __less);
  while (--__size > 0) {
    std::iter_swap(__first, __first + __size);
    std::__sift_down(__first, 0, __size, __less);
  }
}
