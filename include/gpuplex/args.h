/* GPX_ARGS(a, b, ...) stands for the last two parameters of gpx_launch(). Each of up to 32
 * expressions is evaluated once and passed with its own type, unconverted: write 2.0f for a
 * float. A kernel without parameters takes `NULL, 0`. Included by launch.h. */
#ifndef GPUPLEX_ARGS_H
#define GPUPLEX_ARGS_H

#ifdef __cplusplus

#include <cstddef>
#include <type_traits>

namespace gpx_detail {

template <typename T> constexpr uint32_t kind_of() {
  return std::is_pointer<T>::value || std::is_same<T, std::nullptr_t>::value ? GPX_ARG_POINTER
         : std::is_integral<T>::value || std::is_enum<T>::value              ? GPX_ARG_INTEGER
         : std::is_floating_point<T>::value                                  ? GPX_ARG_FLOAT
                                                                             : GPX_ARG_ANY;
}

/* A temporary that holds a copy of the value until the end of the call's expression. */
template <typename T> struct held {
  T value;
  operator gpx_arg() const { return {&value, static_cast<uint32_t>(sizeof(T)), kind_of<T>()}; }
};

template <typename T> held<T> hold(T value, std::false_type) { return {value}; }
inline held<const void *> hold(const void *null, std::true_type) { return {null}; }

template <bool value> using flag = std::integral_constant<bool, value>;

/* NULL expands to __null, whose type is long, so only its spelling tells it from an integer. */
constexpr bool spells_null(const char *text, const char *null = "__null") {
  return *text == *null && (!*null || spells_null(text + 1, null + 1));
}

/* Not a pointer, so that it cannot be kept in a gpx_run or a variable, where it would dangle. */
struct call_args {
  const gpx_arg *items;
};

template <size_t N> call_args for_call(const gpx_arg (&args)[N]) { return {args}; }

template <typename T> gpx_arg refer_to(const T &variable) {
  static_assert(!std::is_array<T>::value, "GPX_ARG needs a pointer variable, not an array");
  return {&variable, static_cast<uint32_t>(sizeof(T)), kind_of<T>()};
}
template <typename T> gpx_arg refer_to(const T &&temporary) = delete;

} // namespace gpx_detail

/* One gpx_arg, which in C++ refers to a variable: for arrays of them, such as a gpx_run's. */
#define GPX_ARG(variable) ::gpx_detail::refer_to(variable)
#define GPX_ITEM_(x) ::gpx_detail::hold(x, ::gpx_detail::flag<::gpx_detail::spells_null(#x)>())
#define GPX_ARRAY_(...) ::gpx_detail::for_call({__VA_ARGS__})

inline gpx_status gpx_launch(gpx_stream *stream, gpx_kernel *kernel, gpx_dims dims,
                             gpx_detail::call_args args, size_t arg_count) {
  return gpx_launch(stream, kernel, dims, args.items, arg_count);
}

inline gpx_status gpx_launch_with(gpx_stream *stream, gpx_kernel *kernel, gpx_dims dims,
                                  const gpx_launch_options *options, gpx_detail::call_args args,
                                  size_t arg_count) {
  return gpx_launch_with(stream, kernel, dims, options, args.items, arg_count);
}

#else

/* The comma turns an array into a pointer. */
#define GPX_TYPE_(x) __typeof__(((void)0, (x)))
#define GPX_KIND_(x)                                                                               \
  (__builtin_classify_type(x) == __builtin_classify_type((void *)0) ? GPX_ARG_POINTER              \
   : __builtin_classify_type(x) == __builtin_classify_type(0.0)     ? GPX_ARG_FLOAT                \
   : __builtin_classify_type(x) <= 4 /* int, char, enum, bool */    ? GPX_ARG_INTEGER              \
                                                                    : GPX_ARG_ANY)

/* One gpx_arg, valid until the end of the enclosing block. */
#define GPX_ARG(x) ((gpx_arg){(GPX_TYPE_(x)[1]){(x)}, (uint32_t)sizeof(GPX_TYPE_(x)), GPX_KIND_(x)})
#define GPX_ITEM_(x) GPX_ARG(x)
#define GPX_ARRAY_(...) ((const gpx_arg[]){__VA_ARGS__})

#endif

#define GPX_ARGS(...) GPX_ARGS_OF_(GPX_COUNT_(__VA_ARGS__), __VA_ARGS__)

#define GPX_ARGS_OF_(count, ...) GPX_ARRAY_(GPX_EACH_(count)(__VA_ARGS__)), count
#define GPX_EACH_(count) GPX_EACH_##count##_
#define GPX_COUNT_(...)                                                                            \
  GPX_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, 21, 20, 19, 18, 17, 16, 15,   \
            14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0)
#define GPX_PICK_(a1, a2, a3, a4, a5, a6, a7, a8, a9, a10, a11, a12, a13, a14, a15, a16, a17, a18, \
                  a19, a20, a21, a22, a23, a24, a25, a26, a27, a28, a29, a30, a31, a32, count,     \
                  ...)                                                                             \
  count
#define GPX_EACH_1_(x) GPX_ITEM_(x)
#define GPX_EACH_2_(x, ...) GPX_ITEM_(x), GPX_EACH_1_(__VA_ARGS__)
#define GPX_EACH_3_(x, ...) GPX_ITEM_(x), GPX_EACH_2_(__VA_ARGS__)
#define GPX_EACH_4_(x, ...) GPX_ITEM_(x), GPX_EACH_3_(__VA_ARGS__)
#define GPX_EACH_5_(x, ...) GPX_ITEM_(x), GPX_EACH_4_(__VA_ARGS__)
#define GPX_EACH_6_(x, ...) GPX_ITEM_(x), GPX_EACH_5_(__VA_ARGS__)
#define GPX_EACH_7_(x, ...) GPX_ITEM_(x), GPX_EACH_6_(__VA_ARGS__)
#define GPX_EACH_8_(x, ...) GPX_ITEM_(x), GPX_EACH_7_(__VA_ARGS__)
#define GPX_EACH_9_(x, ...) GPX_ITEM_(x), GPX_EACH_8_(__VA_ARGS__)
#define GPX_EACH_10_(x, ...) GPX_ITEM_(x), GPX_EACH_9_(__VA_ARGS__)
#define GPX_EACH_11_(x, ...) GPX_ITEM_(x), GPX_EACH_10_(__VA_ARGS__)
#define GPX_EACH_12_(x, ...) GPX_ITEM_(x), GPX_EACH_11_(__VA_ARGS__)
#define GPX_EACH_13_(x, ...) GPX_ITEM_(x), GPX_EACH_12_(__VA_ARGS__)
#define GPX_EACH_14_(x, ...) GPX_ITEM_(x), GPX_EACH_13_(__VA_ARGS__)
#define GPX_EACH_15_(x, ...) GPX_ITEM_(x), GPX_EACH_14_(__VA_ARGS__)
#define GPX_EACH_16_(x, ...) GPX_ITEM_(x), GPX_EACH_15_(__VA_ARGS__)
#define GPX_EACH_17_(x, ...) GPX_ITEM_(x), GPX_EACH_16_(__VA_ARGS__)
#define GPX_EACH_18_(x, ...) GPX_ITEM_(x), GPX_EACH_17_(__VA_ARGS__)
#define GPX_EACH_19_(x, ...) GPX_ITEM_(x), GPX_EACH_18_(__VA_ARGS__)
#define GPX_EACH_20_(x, ...) GPX_ITEM_(x), GPX_EACH_19_(__VA_ARGS__)
#define GPX_EACH_21_(x, ...) GPX_ITEM_(x), GPX_EACH_20_(__VA_ARGS__)
#define GPX_EACH_22_(x, ...) GPX_ITEM_(x), GPX_EACH_21_(__VA_ARGS__)
#define GPX_EACH_23_(x, ...) GPX_ITEM_(x), GPX_EACH_22_(__VA_ARGS__)
#define GPX_EACH_24_(x, ...) GPX_ITEM_(x), GPX_EACH_23_(__VA_ARGS__)
#define GPX_EACH_25_(x, ...) GPX_ITEM_(x), GPX_EACH_24_(__VA_ARGS__)
#define GPX_EACH_26_(x, ...) GPX_ITEM_(x), GPX_EACH_25_(__VA_ARGS__)
#define GPX_EACH_27_(x, ...) GPX_ITEM_(x), GPX_EACH_26_(__VA_ARGS__)
#define GPX_EACH_28_(x, ...) GPX_ITEM_(x), GPX_EACH_27_(__VA_ARGS__)
#define GPX_EACH_29_(x, ...) GPX_ITEM_(x), GPX_EACH_28_(__VA_ARGS__)
#define GPX_EACH_30_(x, ...) GPX_ITEM_(x), GPX_EACH_29_(__VA_ARGS__)
#define GPX_EACH_31_(x, ...) GPX_ITEM_(x), GPX_EACH_30_(__VA_ARGS__)
#define GPX_EACH_32_(x, ...) GPX_ITEM_(x), GPX_EACH_31_(__VA_ARGS__)

#endif
