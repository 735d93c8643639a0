// The contents of <optional>, for types that are trivially copyable. See config.h.

struct nullopt_t {
  __GPX_CONSTEXPR explicit nullopt_t(int) {}
};
__GPX_CONSTANT nullopt_t nullopt{0};

template <class _Tp> class optional {
  static_assert(is_trivially_copyable_v<_Tp>, "gpuplex's optional needs a trivially copyable type");
  union {
    char __nothing;
    _Tp __item;
  };
  bool __engaged;

public:
  typedef _Tp value_type;
  __GPX_CONSTEXPR optional() noexcept : __nothing(), __engaged(false) {}
  __GPX_CONSTEXPR optional(nullopt_t) noexcept : optional() {}
  template <class _Up = _Tp, enable_if_t<conjunction_v<negation<is_same<__bare<_Up>, optional>>,
                                                       is_constructible<_Tp, _Up>>,
                                         int> = 0>
  __GPX_CONSTEXPR optional(_Up &&__it) : __item(std::forward<_Up>(__it)), __engaged(true) {}

  __GPX_CONSTEXPR bool has_value() const noexcept { return __engaged; }
  __GPX_CONSTEXPR explicit operator bool() const noexcept { return __engaged; }
  __GPX_CONSTEXPR _Tp &operator*() { return __item; }
  __GPX_CONSTEXPR const _Tp &operator*() const { return __item; }
  __GPX_CONSTEXPR _Tp *operator->() { return std::addressof(__item); }
  __GPX_CONSTEXPR const _Tp *operator->() const { return std::addressof(__item); }
  __GPX_CONSTEXPR _Tp &value() { return __check(), __item; }
  __GPX_CONSTEXPR const _Tp &value() const { return __check(), __item; }
  template <class _Up> __GPX_CONSTEXPR _Tp value_or(_Up &&__otherwise) const {
    return __engaged ? __item : static_cast<_Tp>(std::forward<_Up>(__otherwise));
  }
  __GPX_CONSTEXPR void reset() noexcept { __engaged = false; }
  template <class... _Args> __GPX_CONSTEXPR _Tp &emplace(_Args &&...__args) {
    return *(*this = optional(_Tp(std::forward<_Args>(__args)...)));
  }

private:
  __GPX_CONSTEXPR void __check() const {
    if (!__engaged) __gpx::__fault("value() was called on an empty optional");
  }
};
template <class _Tp> __GPX_CONSTEXPR optional<decay_t<_Tp>> make_optional(_Tp &&__it) {
  return std::forward<_Tp>(__it);
}

#define __GPX_EQUALITY(parameters, Left, Right, result)                                            \
  __GPX_COMPARISON(parameters, Left, Right, operator==, result)                                    \
  __GPX_COMPARISON(parameters, Left, Right, operator!=, !(result))
__GPX_EQUALITY((class _Tp, class _Up), (optional<_Tp>), (optional<_Up>),
               bool(__a) == bool(__b) && (!__a || *__a == *__b))
__GPX_EQUALITY((class _Tp, class _Up), (optional<_Tp>), (_Up), (__a && *__a == __b))
__GPX_EQUALITY((class _Tp, class _Up), (_Tp), (optional<_Up>), (__b && __a == *__b))
__GPX_EQUALITY((class _Tp), (optional<_Tp>), (nullopt_t), ((void)__b, !__a))
__GPX_EQUALITY((class _Tp), (nullopt_t), (optional<_Tp>), ((void)__a, !__b))
#undef __GPX_EQUALITY
