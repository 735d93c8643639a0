// The public headers and GPX_ARGS from C++11, with warnings that C++ projects turn on.
#include <cstdio>
#include <gpuplex.h>
#include <gpuplex/backend.h>

namespace {

enum class Side : short { left, right };
struct Pair {
  int first;
  double second;
};

template <typename T> T value_of(const gpx_arg &arg) { return *static_cast<const T *>(arg.value); }

static_assert(!std::is_convertible<gpx_detail::call_args, const gpx_arg *>::value,
              "GPX_ARGS must not outlive its call");

bool describes(gpx_detail::call_args given, size_t count, const float *array) {
  const gpx_arg *args = given.items;
  const gpx_param want[] = {{4, GPX_ARG_FLOAT},   {8, GPX_ARG_POINTER}, {8, GPX_ARG_POINTER},
                            {2, GPX_ARG_INTEGER}, {1, GPX_ARG_INTEGER}, {16, GPX_ARG_ANY}};
  if (count != 6) return false;
  for (size_t i = 0; i < count; i++)
    if (args[i].size != want[i].size || args[i].kind != want[i].kind) return false;
  return value_of<float>(args[0]) == 3 && value_of<const float *>(args[1]) == array &&
         value_of<Side>(args[3]) == Side::right && value_of<Pair>(args[5]).second == 0.5;
}

bool tells_null_from_zero(gpx_detail::call_args given, size_t count) {
  const gpx_arg *args = given.items;
  return count == 3 && args[0].kind == GPX_ARG_POINTER && args[0].size == sizeof(void *) &&
         !value_of<const void *>(args[0]) && args[1].kind == GPX_ARG_INTEGER &&
         args[2].kind == GPX_ARG_INTEGER && args[2].size == sizeof(int);
}

} // namespace

int main() {
  const float array[3] = {1, 2, 3};
  bool described =
      describes(GPX_ARGS(array[0] + 2, array, nullptr, Side::right, true, (Pair{1, 0.5})), array);
  std::printf("%s 1 - GPX_ARGS describes C++ values\n", described ? "ok" : "not ok");

  double *typed = nullptr;
  bool refused = gpx_alloc(nullptr, 8, &typed) == GPX_ERROR_INVALID_ARGUMENT;
  const gpx_dims one = gpx_dims_1d(1, 1);
  refused = refused && gpx_launch(nullptr, nullptr, one, GPX_ARGS(1)) &&
            gpx_launch_with(nullptr, nullptr, one, nullptr, GPX_ARGS(1)) &&
            gpx_registry_launch(nullptr, array, one, GPX_ARGS(1));
  std::printf("%s 2 - the overloads reach the library\n", refused ? "ok" : "not ok");

  const gpx_arg kept[] = {GPX_ARG(typed)};
  bool refers = kept[0].value == &typed && kept[0].kind == GPX_ARG_POINTER;
  std::printf("%s 3 - GPX_ARG refers to its variable\n", refers ? "ok" : "not ok");

  bool told = tells_null_from_zero(GPX_ARGS(NULL, 0L, 0));
  std::printf("%s 4 - NULL is a pointer, and a zero is an integer\n1..4\n", told ? "ok" : "not ok");
  return !(described && refused && refers && told);
}
