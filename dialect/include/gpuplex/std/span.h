// The contents of <span>. See config.h.

constexpr size_t dynamic_extent = ~size_t(0);

template <size_t _Extent> struct __span_size {
  __GPX_CONSTEXPR __span_size(size_t) {}
  __GPX_CONSTEXPR size_t size() const noexcept { return _Extent; }
};
template <> struct __span_size<dynamic_extent> {
  size_t __count;
  __GPX_CONSTEXPR __span_size(size_t __size) : __count(__size) {}
  __GPX_CONSTEXPR size_t size() const noexcept { return __count; }
};
template <class _Tp> struct __span_start { _Tp *__first; };

template <class _Tp, size_t _Extent = dynamic_extent>
class span : __span_start<_Tp>, public __span_size<_Extent> {
  template <class _Pointer>
  using __if_fits = enable_if_t<is_convertible_v<remove_pointer_t<_Pointer> (*)[], _Tp (*)[]>, int>;

public:
  typedef _Tp element_type, *pointer, *iterator, &reference;
  typedef remove_cv_t<_Tp> value_type;
  typedef size_t size_type;
  typedef ptrdiff_t difference_type;
  static constexpr size_t extent = _Extent;

  __GPX_CONSTEXPR span() noexcept : span(nullptr, 0) {}
  __GPX_CONSTEXPR span(_Tp *__items, size_t __size)
      : __span_start<_Tp>{__items}, __span_size<_Extent>(__size) {}
  template <class _Up, __if_fits<_Up *> = 0>
  __GPX_CONSTEXPR span(_Up *__items, _Up *__last) : span(__items, size_t(__last - __items)) {}
  template <class _Range, __if_fits<decltype(std::data(std::declval<_Range &>()))> = 0>
  __GPX_CONSTEXPR span(_Range &&__items) : span(std::data(__items), std::size(__items)) {}

  __GPX_CONSTEXPR _Tp *data() const noexcept { return this->__first; }
  __GPX_CONSTEXPR _Tp *begin() const noexcept { return data(); }
  __GPX_CONSTEXPR _Tp *end() const noexcept { return data() + this->size(); }
  __GPX_CONSTEXPR _Tp &operator[](size_t __index) const { return data()[__index]; }
  __GPX_CONSTEXPR _Tp &front() const { return *data(); }
  __GPX_CONSTEXPR _Tp &back() const { return end()[-1]; }
  __GPX_CONSTEXPR size_t size_bytes() const noexcept { return this->size() * sizeof(_Tp); }
  __GPX_CONSTEXPR bool empty() const noexcept { return this->size() == 0; }
  __GPX_CONSTEXPR span<_Tp> first(size_t __size) const { return {data(), __size}; }
  __GPX_CONSTEXPR span<_Tp> last(size_t __size) const { return {end() - __size, __size}; }
  __GPX_CONSTEXPR span<_Tp> subspan(size_t __start, size_t __size = dynamic_extent) const {
    return {data() + __start, __size == dynamic_extent ? this->size() - __start : __size};
  }
};
#if __cplusplus >= 201703L
template <class _Tp, class _End> __GPX_HOST_DEVICE span(_Tp *, _End)->span<_Tp>;
template <class _Tp, size_t _Size> __GPX_HOST_DEVICE span(_Tp (&)[_Size])->span<_Tp, _Size>;
template <class _Tp, size_t _Size> __GPX_HOST_DEVICE span(array<_Tp, _Size> &)->span<_Tp, _Size>;
template <class _Tp, size_t _Size>
__GPX_HOST_DEVICE span(const array<_Tp, _Size> &)->span<const _Tp, _Size>;
#endif
