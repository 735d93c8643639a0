// The contents of <tuple>. See config.h.

// A tuple has one of these as a base for each element. A reference is assigned through.
template <size_t _Index, class _Tp> struct __leaf {
  _Tp __item;
  __GPX_CONSTEXPR __leaf() : __item() {}
  template <class _Up> __GPX_CONSTEXPR __leaf(int, _Up &&__it) : __item(std::forward<_Up>(__it)) {}
};
template <size_t _Index, class _Tp> struct __leaf<_Index, _Tp &> {
  _Tp &__item;
  __GPX_CONSTEXPR __leaf(int, _Tp &__it) : __item(__it) {}
  __leaf(const __leaf &) = default;
  __GPX_CONSTEXPR __leaf &operator=(const __leaf &__other) {
    return __item = __other.__item, *this;
  }
};
template <size_t _Index, class _Tp> __GPX_CONSTEXPR auto &__item_of(__leaf<_Index, _Tp> &__it) {
  return __it.__item;
}
template <size_t _Index, class _Tp>
__GPX_CONSTEXPR auto &__item_of(const __leaf<_Index, _Tp> &__it) {
  return __it.__item;
}
template <size_t _Index, class _Tp>
__GPX_HOST_DEVICE __gives<_Tp> __type_at(const __leaf<_Index, _Tp> *);
template <class _Tp, size_t _Index>
__GPX_HOST_DEVICE integral_constant<size_t, _Index> __index_of(const __leaf<_Index, _Tp> *);

template <class, class...> struct __leaves;
template <size_t... _Indices, class... _Ts>
struct __leaves<index_sequence<_Indices...>, _Ts...> : __leaf<_Indices, _Ts>... {
  __leaves() = default;
  template <class... _Us>
  __GPX_CONSTEXPR __leaves(true_type, _Us &&...__its)
      : __leaf<_Indices, _Ts>(0, std::forward<_Us>(__its))... {}
  template <class _Other>
  __GPX_CONSTEXPR __leaves(false_type, _Other &&__other)
      : __leaf<_Indices, _Ts>(0, get<_Indices>(std::forward<_Other>(__other)))... {}
  template <class _Other> __GPX_CONSTEXPR void __assign(_Other &&__other) {
    (void)::std::initializer_list<int>{
        (void(__leaf<_Indices, _Ts>::__item = get<_Indices>(std::forward<_Other>(__other))), 0)...};
  }
};

template <class... _Ts> class tuple : public __leaves<index_sequence_for<_Ts...>, _Ts...> {
  typedef __leaves<index_sequence_for<_Ts...>, _Ts...> _Base;

  template <bool _SameCount, class... _Us> struct __each : false_type {};
  template <class... _Us>
  struct __each<true, _Us...> : conjunction<conjunction<negation<is_same<__bare<_Us>, tuple>>...>,
                                            is_constructible<_Ts, _Us>...> {};
  template <class... _Us>
  using __if_made_from =
      enable_if_t<__each<sizeof...(_Us) == sizeof...(_Ts) && sizeof...(_Us) != 0, _Us...>::value,
                  int>;

public:
  tuple() = default;
  template <class _Tag = true_type, enable_if_t<_Tag::value && sizeof...(_Ts) != 0, int> = 0>
  __GPX_CONSTEXPR tuple(const _Ts &...__its) : _Base(_Tag(), __its...) {}
  template <class... _Us, __if_made_from<_Us...> = 0>
  __GPX_CONSTEXPR tuple(_Us &&...__its) : _Base(true_type(), std::forward<_Us>(__its)...) {}
  template <class... _Us, __if_made_from<const _Us &...> = 0>
  __GPX_CONSTEXPR tuple(const tuple<_Us...> &__other) : _Base(false_type(), __other) {}
  template <class _Tp, class _Up, __if_made_from<const _Tp &, const _Up &> = 0>
  __GPX_CONSTEXPR tuple(const pair<_Tp, _Up> &__other) : _Base(false_type(), __other) {}

  template <class... _Us, enable_if_t<sizeof...(_Us) == sizeof...(_Ts), int> = 0>
  __GPX_CONSTEXPR tuple &operator=(const tuple<_Us...> &__other) {
    return this->__assign(__other), *this;
  }
  template <class _Tp, class _Up> __GPX_CONSTEXPR tuple &operator=(const pair<_Tp, _Up> &__other) {
    static_assert(sizeof...(_Ts) == 2, "a pair can be assigned only to a tuple of two elements");
    return this->__assign(__other), *this;
  }
  __GPX_CONSTEXPR void swap(tuple &__other) {
    tuple<__bare<_Ts>...> __old(*this);
    *this = __other;
    __other = __old;
  }
};
#if __cplusplus >= 201703L
template <class... _Ts> __GPX_HOST_DEVICE tuple(_Ts...)->tuple<_Ts...>;
template <class _Tp, class _Up> __GPX_HOST_DEVICE tuple(pair<_Tp, _Up>)->tuple<_Tp, _Up>;
#endif
template <class... _Ts> __GPX_CONSTEXPR void swap(tuple<_Ts...> &__a, tuple<_Ts...> &__b) {
  __a.swap(__b);
}

template <class... _Ts>
struct tuple_size<tuple<_Ts...>> : integral_constant<size_t, sizeof...(_Ts)> {};
template <size_t _Index, class... _Ts>
struct tuple_element<_Index, tuple<_Ts...>>
    : decltype(std::__type_at<_Index>(std::declval<tuple<_Ts...> *>())) {};
__GPX_GET((class... _Ts), (tuple<_Ts...>), std::__item_of<_Index>(__it))

template <class _Tp, class _Tuple,
          size_t _Index = decltype(std::__index_of<_Tp>(std::declval<__bare<_Tuple> *>()))::value>
__GPX_CONSTEXPR decltype(auto) get(_Tuple &&__it) noexcept {
  return std::get<_Index>(std::forward<_Tuple>(__it));
}

template <class... _Ts> __GPX_CONSTEXPR tuple<__stored<_Ts>...> make_tuple(_Ts &&...__its) {
  return tuple<__stored<_Ts>...>(std::forward<_Ts>(__its)...);
}
template <class... _Ts> __GPX_CONSTEXPR tuple<_Ts &...> tie(_Ts &...__its) noexcept {
  return tuple<_Ts &...>(__its...);
}
template <class... _Ts> __GPX_CONSTEXPR tuple<_Ts &&...> forward_as_tuple(_Ts &&...__its) noexcept {
  return tuple<_Ts &&...>(std::forward<_Ts>(__its)...);
}

struct __ignored {
  template <class _Tp> __GPX_CONSTEXPR const __ignored &operator=(const _Tp &) const {
    return *this;
  }
};
__GPX_CONSTANT __ignored ignore = {};

template <class _Tuple> using __indices_of = make_index_sequence<tuple_size_v<__bare<_Tuple>>>;

template <class _Fn, class _Tuple, size_t... _Indices>
__GPX_CONSTEXPR decltype(auto) __spread(_Fn &&__fn, _Tuple &&__it, index_sequence<_Indices...>) {
  return std::__call(std::forward<_Fn>(__fn), get<_Indices>(std::forward<_Tuple>(__it))...);
}
template <class _Fn, class _Tuple> __GPX_CONSTEXPR decltype(auto) apply(_Fn &&__fn, _Tuple &&__it) {
  return std::__spread(std::forward<_Fn>(__fn), std::forward<_Tuple>(__it), __indices_of<_Tuple>());
}

template <class _Left, class _Right, size_t... _Lefts, size_t... _Rights>
__GPX_CONSTEXPR auto __joined(_Left &&__a, _Right &&__b, index_sequence<_Lefts...>,
                              index_sequence<_Rights...>) {
  return tuple<tuple_element_t<_Lefts, __bare<_Left>>...,
               tuple_element_t<_Rights, __bare<_Right>>...>(
      get<_Lefts>(std::forward<_Left>(__a))..., get<_Rights>(std::forward<_Right>(__b))...);
}
template <class...> struct __concatenation {
  static __GPX_CONSTEXPR tuple<> __of() { return {}; }
};
template <class _First, class... _Rest> struct __concatenation<_First, _Rest...> {
  static __GPX_CONSTEXPR auto __of(_First &&__first, _Rest &&...__rest) {
    auto __tail = __concatenation<_Rest...>::__of(std::forward<_Rest>(__rest)...);
    return std::__joined(std::forward<_First>(__first), std::move(__tail), __indices_of<_First>(),
                         __indices_of<decltype(__tail)>());
  }
};
template <class... _Tuples> __GPX_CONSTEXPR auto tuple_cat(_Tuples &&...__its) {
  return __concatenation<_Tuples...>::__of(std::forward<_Tuples>(__its)...);
}

// Compares the last `_Left` elements.
template <size_t _Left> struct __tail_of {
  template <class _Tp, class _Up>
  static __GPX_CONSTEXPR bool __equal(const _Tp &__a, const _Up &__b) {
    constexpr size_t __at = tuple_size_v<_Tp> - _Left;
    return std::get<__at>(__a) == std::get<__at>(__b) && __tail_of<_Left - 1>::__equal(__a, __b);
  }
  template <class _Tp, class _Up>
  static __GPX_CONSTEXPR bool __less(const _Tp &__a, const _Up &__b) {
    constexpr size_t __at = tuple_size_v<_Tp> - _Left;
    if (std::get<__at>(__a) < std::get<__at>(__b)) return true;
    return !(std::get<__at>(__b) < std::get<__at>(__a)) && __tail_of<_Left - 1>::__less(__a, __b);
  }
};
template <> struct __tail_of<0> {
  template <class... _Ts> static __GPX_CONSTEXPR bool __equal(const _Ts &...) { return true; }
  template <class... _Ts> static __GPX_CONSTEXPR bool __less(const _Ts &...) { return false; }
};
template <class... _Ts, class... _Us>
__GPX_CONSTEXPR enable_if_t<sizeof...(_Ts) == sizeof...(_Us), bool>
operator==(const tuple<_Ts...> &__a, const tuple<_Us...> &__b) {
  return __tail_of<sizeof...(_Ts)>::__equal(__a, __b);
}
template <class... _Ts, class... _Us>
__GPX_CONSTEXPR enable_if_t<sizeof...(_Ts) == sizeof...(_Us), bool>
operator<(const tuple<_Ts...> &__a, const tuple<_Us...> &__b) {
  return __tail_of<sizeof...(_Ts)>::__less(__a, __b);
}
__GPX_OTHER_COMPARISONS((class... _Ts, class... _Us), (tuple<_Ts...>), (tuple<_Us...>))
