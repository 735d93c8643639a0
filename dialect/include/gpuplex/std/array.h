// The contents of <array>. See config.h.

template <class _Tp, size_t _Size> struct array {
  typedef _Tp value_type, *pointer, *iterator, &reference;
  typedef const _Tp *const_pointer, *const_iterator, &const_reference;
  typedef std::reverse_iterator<iterator> reverse_iterator;
  typedef std::reverse_iterator<const_iterator> const_reverse_iterator;
  typedef size_t size_type;
  typedef ptrdiff_t difference_type;

  struct __nothing {
    __GPX_CONSTEXPR operator _Tp *() const { return nullptr; }
  };
  conditional_t<_Size != 0, _Tp[_Size ? _Size : 1], __nothing> __items;

#define __GPX_BOTH(Result, signature, ...)                                                         \
  __GPX_CONSTEXPR Result signature { return __VA_ARGS__; }                                         \
  __GPX_CONSTEXPR const_##Result signature const { return __VA_ARGS__; }
  __GPX_BOTH(pointer, data(), __items)
  __GPX_BOTH(iterator, begin(), data())
  __GPX_BOTH(iterator, end(), data() + _Size)
  __GPX_BOTH(reverse_iterator, rbegin(), std::reverse_iterator<decltype(end())>(end()))
  __GPX_BOTH(reverse_iterator, rend(), std::reverse_iterator<decltype(end())>(begin()))
  __GPX_BOTH(reference, operator[](size_t __index), data()[__index])
  __GPX_BOTH(reference, front(), data()[0])
  __GPX_BOTH(reference, back(), data()[_Size - 1])
  __GPX_BOTH(reference, at(size_t __index), data()[__checked(__index)])
#undef __GPX_BOTH

  __GPX_CONSTEXPR const_iterator cbegin() const { return begin(); }
  __GPX_CONSTEXPR const_iterator cend() const { return end(); }
  __GPX_CONSTEXPR size_t size() const noexcept { return _Size; }
  __GPX_CONSTEXPR size_t max_size() const noexcept { return _Size; }
  __GPX_CONSTEXPR bool empty() const noexcept { return _Size == 0; }
  __GPX_CONSTEXPR void fill(const _Tp &__it) {
    for (_Tp &__item : *this) __item = __it;
  }
  __GPX_CONSTEXPR void swap(array &__other) { std::swap(*this, __other); }

  static __GPX_CONSTEXPR size_t __checked(size_t __index) {
    if (__index >= _Size) __gpx::__fault("array::at() was given an index out of range");
    return __index;
  }
};
#if __cplusplus >= 201703L
template <class _Tp, class... _Rest>
__GPX_HOST_DEVICE array(_Tp, _Rest...)->array<_Tp, 1 + sizeof...(_Rest)>;
#endif

template <class _Tp, size_t _Size>
__GPX_CONSTEXPR bool operator==(const array<_Tp, _Size> &__a, const array<_Tp, _Size> &__b) {
  for (size_t __i = 0; __i != _Size; __i++)
    if (!(__a[__i] == __b[__i])) return false;
  return true;
}
template <class _Tp, size_t _Size>
__GPX_CONSTEXPR bool operator<(const array<_Tp, _Size> &__a, const array<_Tp, _Size> &__b) {
  for (size_t __i = 0; __i != _Size; __i++)
    if (__a[__i] < __b[__i] || __b[__i] < __a[__i]) return __a[__i] < __b[__i];
  return false;
}
__GPX_OTHER_COMPARISONS((class _Tp, size_t _Size), (array<_Tp, _Size>), (array<_Tp, _Size>))

template <class _Tp, size_t _Size>
struct tuple_size<array<_Tp, _Size>> : integral_constant<size_t, _Size> {};
template <size_t _Index, class _Tp, size_t _Size>
struct tuple_element<_Index, array<_Tp, _Size>> : enable_if<(_Index < _Size), _Tp> {};
__GPX_GET((class _Tp, size_t _Size), (array<_Tp, _Size>), __it.__items[_Index])
