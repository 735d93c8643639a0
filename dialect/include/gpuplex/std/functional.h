// The contents of <functional>, but for std::function, bind() and hashes. See config.h.

#define __GPX_BINARY(name, Result, op)                                                             \
  template <class _Tp = void> struct name {                                                        \
    __GPX_CONSTEXPR Result operator()(const _Tp &__a, const _Tp &__b) const { return __a op __b; } \
  };                                                                                               \
  template <> struct name<void> {                                                                  \
    typedef void is_transparent;                                                                   \
    template <class _Tp, class _Up>                                                                \
    __GPX_CONSTEXPR auto operator()(_Tp &&__a, _Up &&__b) const -> decltype(__a op __b) {          \
      return __a op __b;                                                                           \
    }                                                                                              \
  };
__GPX_BINARY(plus, _Tp, +)
__GPX_BINARY(minus, _Tp, -)
__GPX_BINARY(multiplies, _Tp, *)
__GPX_BINARY(divides, _Tp, /)
__GPX_BINARY(modulus, _Tp, %)
__GPX_BINARY(bit_and, _Tp, &)
__GPX_BINARY(bit_or, _Tp, |)
__GPX_BINARY(bit_xor, _Tp, ^)
__GPX_BINARY(equal_to, bool, ==)
__GPX_BINARY(not_equal_to, bool, !=)
__GPX_BINARY(less, bool, <)
__GPX_BINARY(less_equal, bool, <=)
__GPX_BINARY(greater, bool, >)
__GPX_BINARY(greater_equal, bool, >=)
__GPX_BINARY(logical_and, bool, &&)
__GPX_BINARY(logical_or, bool, ||)
#undef __GPX_BINARY

#define __GPX_UNARY(name, Result, op)                                                              \
  template <class _Tp = void> struct name {                                                        \
    __GPX_CONSTEXPR Result operator()(const _Tp &__a) const { return op __a; }                     \
  };                                                                                               \
  template <> struct name<void> {                                                                  \
    typedef void is_transparent;                                                                   \
    template <class _Tp> __GPX_CONSTEXPR auto operator()(_Tp &&__a) const -> decltype(op __a) {    \
      return op __a;                                                                               \
    }                                                                                              \
  };
__GPX_UNARY(negate, _Tp, -)
__GPX_UNARY(bit_not, _Tp, ~)
__GPX_UNARY(logical_not, bool, !)
#undef __GPX_UNARY

#if __cplusplus >= 202002L || defined(__GPX_CUDA_STD)
struct identity {
  typedef void is_transparent;
  template <class _Tp> __GPX_CONSTEXPR _Tp &&operator()(_Tp &&__it) const noexcept {
    return std::forward<_Tp>(__it);
  }
};
#endif

template <class _Fn, class... _Args>
__GPX_CONSTEXPR invoke_result_t<_Fn, _Args...> invoke(_Fn &&__fn, _Args &&...__args) {
  return std::__call(std::forward<_Fn>(__fn), std::forward<_Args>(__args)...);
}

template <class _Tp> class reference_wrapper {
  _Tp *__target;

public:
  typedef _Tp type;
  __GPX_CONSTEXPR reference_wrapper(_Tp &__it) noexcept : __target(std::addressof(__it)) {}
  __GPX_CONSTEXPR operator _Tp &() const noexcept { return *__target; }
  __GPX_CONSTEXPR _Tp &get() const noexcept { return *__target; }
  template <class... _Args>
  __GPX_CONSTEXPR invoke_result_t<_Tp &, _Args...> operator()(_Args &&...__args) const {
    return std::__call(*__target, std::forward<_Args>(__args)...);
  }
};
template <class _Tp> __GPX_CONSTEXPR reference_wrapper<_Tp> ref(_Tp &__it) { return __it; }
template <class _Tp> __GPX_CONSTEXPR reference_wrapper<const _Tp> cref(const _Tp &__it) {
  return __it;
}
