// The contents of <iterator>, but for streams and inserters. See config.h.

struct input_iterator_tag {};
struct output_iterator_tag {};
struct forward_iterator_tag : input_iterator_tag {};
struct bidirectional_iterator_tag : forward_iterator_tag {};
struct random_access_iterator_tag : bidirectional_iterator_tag {};

template <class _It, class = void> struct __declared_by {};
template <class _It> struct __declared_by<_It, void_t<typename _It::iterator_category>> {
  typedef typename _It::iterator_category iterator_category;
  typedef typename _It::value_type value_type;
  typedef typename _It::difference_type difference_type;
  typedef typename _It::pointer pointer;
  typedef typename _It::reference reference;
};
template <class _It> struct iterator_traits : __declared_by<_It> {};
template <class _Tp> struct iterator_traits<_Tp *> {
  typedef random_access_iterator_tag iterator_category;
  typedef remove_cv_t<_Tp> value_type;
  typedef ptrdiff_t difference_type;
  typedef _Tp *pointer;
  typedef add_lvalue_reference_t<_Tp> reference;
};

// These need random access. Their types keep them from a user's own `distance` of two points.
template <class _It> using __difference = typename iterator_traits<_It>::difference_type;
template <class _It> __GPX_CONSTEXPR __difference<_It> distance(_It __first, _It __last) {
  return __last - __first;
}
template <class _It> __GPX_CONSTEXPR void advance(_It &__it, __difference<_It> __steps) {
  __it += __steps;
}
template <class _It> __GPX_CONSTEXPR _It next(_It __it, __difference<_It> __steps = 1) {
  return __it + __steps;
}
template <class _It> __GPX_CONSTEXPR _It prev(_It __it, __difference<_It> __steps = 1) {
  return __it - __steps;
}

template <class _It> class reverse_iterator : public iterator_traits<_It> {
  typedef typename iterator_traits<_It>::reference _Reference;
  _It __after;

public:
  typedef _It iterator_type;
  __GPX_CONSTEXPR explicit reverse_iterator(_It __it = _It()) : __after(__it) {}
  template <class _Other>
  __GPX_CONSTEXPR reverse_iterator(const reverse_iterator<_Other> &__it) : __after(__it.base()) {}
  __GPX_CONSTEXPR _It base() const { return __after; }
  __GPX_CONSTEXPR _Reference operator[](ptrdiff_t __index) const { return __after[-1 - __index]; }
  __GPX_CONSTEXPR _Reference operator*() const { return __after[-1]; }
  __GPX_CONSTEXPR _It operator->() const { return __after - 1; }
  __GPX_CONSTEXPR reverse_iterator operator+(ptrdiff_t __steps) const {
    return reverse_iterator(__after - __steps);
  }
  __GPX_CONSTEXPR reverse_iterator operator-(ptrdiff_t __steps) const { return *this + -__steps; }
  __GPX_CONSTEXPR ptrdiff_t operator-(const reverse_iterator &__other) const {
    return __other.__after - __after;
  }
  __GPX_CONSTEXPR reverse_iterator &operator+=(ptrdiff_t __steps) {
    return *this = *this + __steps;
  }
  __GPX_CONSTEXPR reverse_iterator &operator-=(ptrdiff_t __steps) { return *this += -__steps; }
  __GPX_CONSTEXPR reverse_iterator &operator++() { return *this += 1; }
  __GPX_CONSTEXPR reverse_iterator &operator--() { return *this -= 1; }
  __GPX_CONSTEXPR reverse_iterator operator++(int) { return (*this += 1) - 1; }
  __GPX_CONSTEXPR reverse_iterator operator--(int) { return (*this -= 1) + 1; }
};
__GPX_COMPARISON((class _It, class _Other), (reverse_iterator<_It>),
                 (reverse_iterator<_Other>), operator==, __a.base() == __b.base())
__GPX_COMPARISON((class _It, class _Other), (reverse_iterator<_It>),
                 (reverse_iterator<_Other>), operator<, __b.base() < __a.base())
__GPX_OTHER_COMPARISONS((class _It, class _Other), (reverse_iterator<_It>),
                        (reverse_iterator<_Other>))

#define __GPX_ACCESS(name, Result, of_array)                                                       \
  template <class _Tp> __GPX_CONSTEXPR auto name(_Tp &__items)->decltype(__items.name()) {         \
    return __items.name();                                                                         \
  }                                                                                                \
  template <class _Tp> __GPX_CONSTEXPR auto name(const _Tp &__items)->decltype(__items.name()) {   \
    return __items.name();                                                                         \
  }                                                                                                \
  template <class _Tp, size_t _Size> __GPX_CONSTEXPR Result name(_Tp(&__items)[_Size]) noexcept {  \
    return (void)__items, of_array;                                                                \
  }
__GPX_ACCESS(begin, _Tp *, __items)
__GPX_ACCESS(end, _Tp *, __items + _Size)
#if __cplusplus >= 201703L || defined(__GPX_CUDA_STD)
__GPX_ACCESS(data, _Tp *, __items)
__GPX_ACCESS(size, size_t, _Size)
__GPX_ACCESS(empty, bool, false)
#endif
#undef __GPX_ACCESS
