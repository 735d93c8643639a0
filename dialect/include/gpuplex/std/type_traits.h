// The contents of <type_traits>. See config.h.

template <class _Tp, _Tp _Value> struct integral_constant {
  static constexpr _Tp value = _Value;
  typedef _Tp value_type;
  typedef integral_constant type;
  __GPX_CONSTEXPR operator _Tp() const noexcept { return _Value; }
  __GPX_CONSTEXPR _Tp operator()() const noexcept { return _Value; }
};
#if __cplusplus < 201703L
template <class _Tp, _Tp _Value> constexpr _Tp integral_constant<_Tp, _Value>::value;
#endif
template <bool _Value> using bool_constant = integral_constant<bool, _Value>;
typedef bool_constant<true> true_type;
typedef bool_constant<false> false_type;

template <class _Tp> struct __gives { typedef _Tp type; };
template <class...> struct __void : __gives<void> {};
template <class... _Ts> using void_t = typename __void<_Ts...>::type;

template <bool, class _Tp = void> struct enable_if {};
template <class _Tp> struct enable_if<true, _Tp> : __gives<_Tp> {};
template <bool _If, class _Tp = void> using enable_if_t = typename enable_if<_If, _Tp>::type;

template <bool, class _Then, class> struct conditional : __gives<_Then> {};
template <class _Then, class _Else> struct conditional<false, _Then, _Else> : __gives<_Else> {};
template <bool _If, class _Then, class _Else>
using conditional_t = typename conditional<_If, _Then, _Else>::type;

template <class...> struct conjunction : true_type {};
template <class _First> struct conjunction<_First> : _First {};
template <class _First, class... _Rest>
struct conjunction<_First, _Rest...>
    : conditional_t<bool(_First::value), conjunction<_Rest...>, _First> {};
template <class...> struct disjunction : false_type {};
template <class _First> struct disjunction<_First> : _First {};
template <class _First, class... _Rest>
struct disjunction<_First, _Rest...>
    : conditional_t<bool(_First::value), _First, disjunction<_Rest...>> {};
template <class... _Ts> constexpr bool conjunction_v = conjunction<_Ts...>::value;
template <class... _Ts> constexpr bool disjunction_v = disjunction<_Ts...>::value;

template <class, class> struct is_same : false_type {};
template <class _Tp> struct is_same<_Tp, _Tp> : true_type {};
template <class _Tp, class _Up> constexpr bool is_same_v = is_same<_Tp, _Up>::value;

// Each defines a trait of `_Tp` with its `_t` or `_v` form. Specialisations may follow.
#define __GPX_CHANGE(name, ...)                                                                    \
  template <class _Tp> struct name : __gives<__VA_ARGS__> {};                                      \
  template <class _Tp> using name##_t = typename name<_Tp>::type;
#define __GPX_TEST(name, ...)                                                                      \
  template <class _Tp> struct name : bool_constant<(__VA_ARGS__)> {};                              \
  template <class _Tp> constexpr bool name##_v = name<_Tp>::value;
#define __GPX_TEST_2(name, ...)                                                                    \
  template <class _Tp, class _Up> struct name : bool_constant<(__VA_ARGS__)> {};                   \
  template <class _Tp, class _Up> constexpr bool name##_v = name<_Tp, _Up>::value;
#define __GPX_TEST_N(name, ...)                                                                    \
  template <class _Tp, class... _Args> struct name : bool_constant<(__VA_ARGS__)> {};              \
  template <class _Tp, class... _Args> constexpr bool name##_v = name<_Tp, _Args...>::value;

__GPX_TEST(negation, !bool(_Tp::value))

// Qualifiers, references, pointers and arrays.
__GPX_CHANGE(remove_const, _Tp)
template <class _Tp> struct remove_const<const _Tp> : __gives<_Tp> {};
__GPX_CHANGE(remove_volatile, _Tp)
template <class _Tp> struct remove_volatile<volatile _Tp> : __gives<_Tp> {};
__GPX_CHANGE(remove_cv, remove_const_t<remove_volatile_t<_Tp>>)
__GPX_CHANGE(add_const, const _Tp)
__GPX_CHANGE(add_volatile, volatile _Tp)
__GPX_CHANGE(add_cv, const volatile _Tp)
__GPX_CHANGE(remove_reference, _Tp)
template <class _Tp> struct remove_reference<_Tp &> : __gives<_Tp> {};
template <class _Tp> struct remove_reference<_Tp &&> : __gives<_Tp> {};
template <class _Tp> using __bare = remove_cv_t<remove_reference_t<_Tp>>;
__GPX_CHANGE(remove_extent, _Tp)
template <class _Tp> struct remove_extent<_Tp[]> : __gives<_Tp> {};
template <class _Tp, size_t _Size> struct remove_extent<_Tp[_Size]> : __gives<_Tp> {};
__GPX_CHANGE(remove_all_extents, _Tp)
template <class _Tp> struct remove_all_extents<_Tp[]> : remove_all_extents<_Tp> {};
template <class _Tp, size_t _Size>
struct remove_all_extents<_Tp[_Size]> : remove_all_extents<_Tp> {};

template <class _Tp, class> struct __pointee : __gives<_Tp> {};
template <class _Tp, class _Up> struct __pointee<_Tp, _Up *> : __gives<_Up> {};
__GPX_CHANGE(remove_pointer, typename __pointee<_Tp, remove_cv_t<_Tp>>::type)

// void and some function types have neither references nor, in the second case, pointers.
template <class _Tp, class = void> struct __references { typedef _Tp __left, __right; };
template <class _Tp> struct __references<_Tp, void_t<_Tp &>> { typedef _Tp &__left, &&__right; };
template <class _Tp, class = void> struct __pointer_to : __gives<_Tp> {};
template <class _Tp> struct __pointer_to<_Tp, void_t<_Tp *>> : __gives<_Tp *> {};
__GPX_CHANGE(add_lvalue_reference, typename __references<_Tp>::__left)
__GPX_CHANGE(add_rvalue_reference, typename __references<_Tp>::__right)
__GPX_CHANGE(add_pointer, typename __pointer_to<remove_reference_t<_Tp>>::type)

template <class _Tp> __GPX_HOST_DEVICE add_rvalue_reference_t<_Tp> declval() noexcept;

// Categories.
template <class _Tp, class... _Ts> using __one_of = disjunction<is_same<remove_cv_t<_Tp>, _Ts>...>;
__GPX_TEST(is_const, !is_same_v<_Tp, remove_const_t<_Tp>>)
__GPX_TEST(is_volatile, !is_same_v<_Tp, remove_volatile_t<_Tp>>)
__GPX_TEST(is_void, __one_of<_Tp, void>::value)
__GPX_TEST(is_null_pointer, __one_of<_Tp, decltype(nullptr)>::value)
__GPX_TEST(is_integral,
           __one_of<_Tp, int, unsigned, long, unsigned long, long long, unsigned long long, bool,
                    char, signed char, unsigned char, short, unsigned short, wchar_t, char16_t,
                    char32_t, __bare<decltype(u8""[0])>>::value)
__GPX_TEST(is_floating_point, __one_of<_Tp, float, double, long double>::value)
__GPX_TEST(is_array, !is_same_v<_Tp, remove_extent_t<_Tp>>)
__GPX_TEST(is_pointer, !is_same_v<_Tp, remove_pointer_t<_Tp>>)
__GPX_TEST(is_lvalue_reference, false)
template <class _Tp> struct is_lvalue_reference<_Tp &> : true_type {};
__GPX_TEST(is_reference, !is_same_v<_Tp, remove_reference_t<_Tp>>)
__GPX_TEST(is_rvalue_reference, is_reference_v<_Tp> && !is_lvalue_reference_v<_Tp>)
__GPX_TEST(is_function, !is_const_v<add_const_t<_Tp>> && !is_reference_v<_Tp>)
__GPX_TEST(is_enum, __is_enum(_Tp))
__GPX_TEST(is_union, __is_union(_Tp))
__GPX_TEST(is_class, __is_class(_Tp))

template <class> struct __member : false_type { typedef void __held; };
template <class _Tp, class _Class> struct __member<_Tp _Class::*> : true_type {
  typedef _Tp __held;
};
__GPX_TEST(is_member_pointer, __member<remove_cv_t<_Tp>>::value)
__GPX_TEST(is_member_function_pointer, is_function_v<typename __member<remove_cv_t<_Tp>>::__held>)
__GPX_TEST(is_member_object_pointer, is_member_pointer_v<_Tp> && !is_member_function_pointer_v<_Tp>)
__GPX_TEST(is_arithmetic, is_integral_v<_Tp> || is_floating_point_v<_Tp>)
__GPX_TEST(is_fundamental, is_arithmetic_v<_Tp> || is_void_v<_Tp> || is_null_pointer_v<_Tp>)
__GPX_TEST(is_compound, !is_fundamental_v<_Tp>)
__GPX_TEST(is_object, !is_function_v<_Tp> && !is_reference_v<_Tp> && !is_void_v<_Tp>)
__GPX_TEST(is_scalar, is_object_v<_Tp> && !is_array_v<_Tp> && !__is_class(_Tp) && !__is_union(_Tp))

template <class _Tp, bool = is_arithmetic_v<_Tp>> struct __has_negatives : false_type {};
template <class _Tp> struct __has_negatives<_Tp, true> : bool_constant<!(_Tp(0) < _Tp(-1))> {};
__GPX_TEST(is_signed, __has_negatives<_Tp>::value)
__GPX_TEST(is_unsigned, is_arithmetic_v<_Tp> && !is_signed_v<_Tp>)

// Properties that only the compiler knows.
__GPX_TEST(is_trivial, __is_trivial(_Tp))
__GPX_TEST(is_trivially_copyable, __is_trivially_copyable(_Tp))
__GPX_TEST(is_standard_layout, __is_standard_layout(_Tp))
__GPX_TEST(is_pod, __is_pod(_Tp))
__GPX_TEST(is_empty, __is_empty(_Tp))
__GPX_TEST(is_polymorphic, __is_polymorphic(_Tp))
__GPX_TEST(is_abstract, __is_abstract(_Tp))
__GPX_TEST(is_final, __is_final(_Tp))
__GPX_TEST(has_virtual_destructor, __has_virtual_destructor(_Tp))
#if __cplusplus >= 201703L
__GPX_TEST(is_aggregate, __is_aggregate(_Tp))
__GPX_TEST(has_unique_object_representations, __has_unique_object_representations(_Tp))
#endif
__GPX_TEST_2(is_base_of, __is_base_of(_Tp, _Up))

template <class _Tp> struct alignment_of : integral_constant<size_t, alignof(_Tp)> {};
template <class> struct rank : integral_constant<size_t, 0> {};
template <class _Tp> struct rank<_Tp[]> : integral_constant<size_t, rank<_Tp>::value + 1> {};
template <class _Tp, size_t _Size> struct rank<_Tp[_Size]> : rank<_Tp[]> {};
template <class, unsigned = 0> struct extent : integral_constant<size_t, 0> {};
template <class _Tp, unsigned _Axis>
struct extent<_Tp[], _Axis> : integral_constant<size_t, _Axis ? extent<_Tp, _Axis - 1>::value : 0> {
};
template <class _Tp, size_t _Size, unsigned _Axis>
struct extent<_Tp[_Size], _Axis>
    : integral_constant<size_t, _Axis ? extent<_Tp, _Axis - 1>::value : _Size> {};
template <class _Tp> constexpr size_t alignment_of_v = alignment_of<_Tp>::value;
template <class _Tp> constexpr size_t rank_v = rank<_Tp>::value;
template <class _Tp, unsigned _Axis = 0> constexpr size_t extent_v = extent<_Tp, _Axis>::value;

// Conversion, construction, assignment and destruction.
template <class _Tp> __GPX_HOST_DEVICE void __accept(_Tp) noexcept;
template <class _From, class _To, class = void>
struct __converts : bool_constant<is_void_v<_From> && is_void_v<_To>> {};
template <class _From, class _To>
struct __converts<_From, _To, decltype(std::__accept<_To>(std::declval<_From>()))>
    : bool_constant<!is_array_v<_To> && !is_function_v<_To>> {};
__GPX_TEST_2(is_convertible, __converts<_Tp, _Up>::value)

template <class _Tp, class = void> struct __destroys : bool_constant<is_reference_v<_Tp>> {};
template <class _Tp> struct __destroys<_Tp, decltype(std::declval<_Tp &>().~_Tp())> : true_type {};
__GPX_TEST(is_destructible, __destroys<remove_all_extents_t<_Tp>>::value)
#ifdef __clang__
__GPX_TEST(is_trivially_destructible, __is_trivially_destructible(_Tp))
#else
__GPX_TEST(is_trivially_destructible, is_destructible_v<_Tp> &&__has_trivial_destructor(_Tp))
#endif

#define __GPX_MAKING(is)                                                                           \
  __GPX_TEST_N(is##_constructible, __##is##_constructible(_Tp, _Args...))                          \
  __GPX_TEST_2(is##_assignable, __##is##_assignable(_Tp, _Up))                                     \
  __GPX_TEST(is##_default_constructible, is##_constructible_v<_Tp>)                                \
  __GPX_TEST(is##_copy_constructible,                                                              \
             is##_constructible_v<_Tp, add_lvalue_reference_t<add_const_t<_Tp>>>)                  \
  __GPX_TEST(is##_move_constructible, is##_constructible_v<_Tp, add_rvalue_reference_t<_Tp>>)      \
  __GPX_TEST(                                                                                      \
      is##_copy_assignable,                                                                        \
      is##_assignable_v<add_lvalue_reference_t<_Tp>, add_lvalue_reference_t<add_const_t<_Tp>>>)    \
  __GPX_TEST(is##_move_assignable,                                                                 \
             is##_assignable_v<add_lvalue_reference_t<_Tp>, add_rvalue_reference_t<_Tp>>)
__GPX_MAKING(is)
__GPX_MAKING(is_trivially)
__GPX_MAKING(is_nothrow)
#undef __GPX_MAKING

// Other transformations.
__GPX_CHANGE(decay, conditional_t<is_array_v<remove_reference_t<_Tp>>,
                                  add_pointer_t<remove_extent_t<remove_reference_t<_Tp>>>,
                                  conditional_t<is_function_v<remove_reference_t<_Tp>>,
                                                add_pointer_t<_Tp>, __bare<_Tp>>>)

template <class _Tp, bool = __is_enum(_Tp)> struct __underlying {};
template <class _Tp> struct __underlying<_Tp, true> : __gives<__underlying_type(_Tp)> {};
template <class _Tp> struct underlying_type : __underlying<_Tp> {};
template <class _Tp> using underlying_type_t = typename underlying_type<_Tp>::type;

// The type among the arguments that has the size of `_Tp`, with its qualifiers.
template <class _Tp, class _Char, class _Short, class _Int, class _Long, class _LongLong>
struct __of_same_size {
  static_assert((is_integral_v<_Tp> || __is_enum(_Tp)) && !__one_of<_Tp, bool>::value,
                "make_signed and make_unsigned need an integer or an enumeration");
  typedef conditional_t<__one_of<_Tp, long long, unsigned long long>::value, _LongLong,
                        conditional_t<sizeof(_Tp) == 1, _Char,
                                      conditional_t<sizeof(_Tp) == 2, _Short,
                                                    conditional_t<sizeof(_Tp) == 4, _Int, _Long>>>>
      __plain;
  typedef conditional_t<is_const_v<_Tp>, const __plain, __plain> __kept;
  typedef conditional_t<is_volatile_v<_Tp>, volatile __kept, __kept> type;
};
__GPX_CHANGE(make_signed,
             typename __of_same_size<_Tp, signed char, short, int, long, long long>::type)
__GPX_CHANGE(make_unsigned, typename __of_same_size<_Tp, unsigned char, unsigned short, unsigned,
                                                    unsigned long, unsigned long long>::type)

template <size_t _Size, size_t _Alignment = 16> struct aligned_storage {
  struct type {
    alignas(_Alignment) unsigned char __bytes[_Size];
  };
};
template <size_t _Size, size_t _Alignment = 16>
using aligned_storage_t = typename aligned_storage<_Size, _Alignment>::type;

template <class...> struct common_type {};
template <class... _Ts> using common_type_t = typename common_type<_Ts...>::type;
template <class _Tp, class _Up, class = void> struct __either {};
template <class _Tp, class _Up>
struct __either<_Tp, _Up, void_t<decltype(true ? std::declval<_Tp>() : std::declval<_Up>())>>
    : decay<decltype(true ? std::declval<_Tp>() : std::declval<_Up>())> {};
template <class, class _First, class... _Rest> struct __common_with {};
template <class _First, class... _Rest>
struct __common_with<void_t<typename _First::type>, _First, _Rest...>
    : common_type<typename _First::type, _Rest...> {};
template <class _Tp> struct common_type<_Tp> : common_type<_Tp, _Tp> {};
template <class _Tp, class _Up>
struct common_type<_Tp, _Up>
    : conditional_t<is_same_v<_Tp, decay_t<_Tp>> && is_same_v<_Up, decay_t<_Up>>,
                    __either<_Tp, _Up>, common_type<decay_t<_Tp>, decay_t<_Up>>> {};
template <class _Tp, class _Up, class _Third, class... _Rest>
struct common_type<_Tp, _Up, _Third, _Rest...>
    : __common_with<void, common_type<_Tp, _Up>, _Third, _Rest...> {};

// Calls. A pointer to a member is applied to an object, or to what a pointer points to.
template <class _Class, class _Tp, enable_if_t<__is_base_of(_Class, __bare<_Tp>), int> = 0>
__GPX_CONSTEXPR _Tp &&__object(_Tp &&__it) {
  return static_cast<_Tp &&>(__it);
}
template <class _Class, class _Tp, enable_if_t<!__is_base_of(_Class, __bare<_Tp>), int> = 0>
__GPX_CONSTEXPR auto __object(_Tp &&__it) -> decltype(*__it) {
  return *__it;
}
template <class _Fn, class... _Args>
__GPX_CONSTEXPR auto __call(_Fn &&__fn, _Args &&...__args)
    -> decltype(static_cast<_Fn &&>(__fn)(static_cast<_Args &&>(__args)...)) {
  return static_cast<_Fn &&>(__fn)(static_cast<_Args &&>(__args)...);
}
template <class _Held, class _Class, class _Tp, class... _Args>
__GPX_CONSTEXPR auto __call(_Held _Class::*__fn, _Tp &&__it, _Args &&...__args)
    -> decltype((std::__object<_Class>(std::declval<_Tp>()).*__fn)(std::declval<_Args>()...)) {
  return (std::__object<_Class>(static_cast<_Tp &&>(__it)).*__fn)(static_cast<_Args &&>(__args)...);
}
template <class _Held, class _Class, class _Tp, enable_if_t<!is_function_v<_Held>, int> = 0>
__GPX_CONSTEXPR auto __call(_Held _Class::*__field, _Tp &&__it)
    -> decltype(std::__object<_Class>(std::declval<_Tp>()).*__field) {
  return std::__object<_Class>(static_cast<_Tp &&>(__it)).*__field;
}

template <class, class...> struct __result {};
template <class... _Ts>
struct __result<void_t<decltype(std::__call(std::declval<_Ts>()...))>, _Ts...>
    : __gives<decltype(std::__call(std::declval<_Ts>()...))> {};
template <class _Fn, class... _Args> struct invoke_result : __result<void, _Fn, _Args...> {};
template <class _Fn, class... _Args>
using invoke_result_t = typename invoke_result<_Fn, _Args...>::type;
template <class> struct result_of;
template <class _Fn, class... _Args>
struct result_of<_Fn(_Args...)> : invoke_result<_Fn, _Args...> {};
template <class _Tp> using result_of_t = typename result_of<_Tp>::type;

template <class _Call, class _Wanted, class = void> struct __yields : false_type {};
template <class _Call, class _Wanted>
struct __yields<_Call, _Wanted, void_t<typename _Call::type>>
    : bool_constant<is_void_v<_Wanted> || is_convertible_v<typename _Call::type, _Wanted>> {};
__GPX_TEST_N(is_invocable, __yields<invoke_result<_Tp, _Args...>, void>::value)
__GPX_TEST_N(is_invocable_r, __yields<__result<void, _Args...>, _Tp>::value)

#if __cplusplus >= 202002L || defined(__GPX_CUDA_STD)
__GPX_CHANGE(remove_cvref, __bare<_Tp>)
__GPX_CHANGE(type_identity, _Tp)
__GPX_TEST(is_bounded_array, extent_v<_Tp> != 0)
__GPX_TEST(is_unbounded_array, is_array_v<_Tp> && !extent_v<_Tp>)
__GPX_CONSTEXPR bool is_constant_evaluated() noexcept { return __builtin_is_constant_evaluated(); }
#endif

#undef __GPX_CHANGE
#undef __GPX_TEST
#undef __GPX_TEST_2
#undef __GPX_TEST_N
