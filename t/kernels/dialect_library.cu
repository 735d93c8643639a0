// The C++ library: in cuda::std with -DIN_CUDA_STD, and otherwise in std.
#ifdef IN_CUDA_STD
#include <cuda/functional>
#include <cuda/std/algorithm>
#include <cuda/std/array>
#include <cuda/std/bit>
#include <cuda/std/complex>
#include <cuda/std/functional>
#include <cuda/std/limits>
#include <cuda/std/numeric>
#include <cuda/std/optional>
#include <cuda/std/span>
#include <cuda/std/tuple>
#include <cuda/std/type_traits>
#include <cuda/std/utility>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
namespace lib = cuda::std;
#endif

// These stand beside the others without harm.
#include <algorithm>
#include <array>
#include <bit>
#include <cfloat>
#include <climits>
#include <complex>
#include <functional>
#include <limits>
#include <new>
#include <numeric>
#include <optional>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#ifndef IN_CUDA_STD
namespace lib = std;
#endif

#include "dialect_check.h"

#define SAME(...) static_assert(lib::is_same_v<__VA_ARGS__>)

enum class Small : short { one };
struct Base {
  int field;
  __device__ int twice(int x) const { return 2 * x + field; }
};
struct Derived : Base {};
struct Guarded {
  __device__ explicit Guarded(int) {}
  __device__ ~Guarded() {}
  Guarded(const Guarded &) = delete;
};

static_assert(lib::is_integral_v<const char> && !lib::is_integral_v<Small> &&
              lib::is_enum_v<Small>);
static_assert(lib::is_floating_point<volatile float>::value && !lib::is_arithmetic_v<int *>);
static_assert(lib::is_signed_v<float> && lib::is_unsigned_v<bool> && !lib::is_signed_v<Base>);
static_assert(lib::is_pointer_v<int *const> && lib::is_array_v<int[]> &&
              !lib::is_const_v<const int *>);
static_assert(lib::is_function_v<int(int)> && !lib::is_function_v<int &> &&
              lib::is_void_v<const void>);
static_assert(lib::is_scalar_v<Small> && lib::is_scalar_v<int Base::*> && !lib::is_scalar_v<Base>);
static_assert(lib::is_member_function_pointer_v<decltype(&Base::twice)>);
static_assert(lib::is_base_of_v<Base, Derived> && !lib::is_base_of_v<Derived, Base>);
static_assert(lib::is_convertible_v<Derived *, Base *> && !lib::is_convertible_v<int, Guarded>);
static_assert(lib::is_constructible_v<Guarded, int> && !lib::is_copy_constructible_v<Guarded>);
static_assert(lib::is_trivially_copyable_v<Base> && !lib::is_trivially_destructible_v<Guarded>);
static_assert(lib::is_nothrow_move_assignable_v<Base> && !lib::is_assignable_v<int, int>);
static_assert(lib::is_invocable_r_v<long, decltype(&Base::twice), Derived *, int>);
static_assert(!lib::is_invocable_v<lib::plus<>, Base, Base> && lib::is_aggregate_v<Base>);
static_assert(lib::rank_v<int[2][3]> == 2 && lib::extent_v<int[2][3], 1> == 3);
static_assert(lib::conjunction_v<> && lib::disjunction_v<lib::false_type, lib::true_type, void>);
SAME(lib::decay_t<const int (&)[3]>, const int *);
SAME(lib::decay_t<const volatile int &&>, int);
SAME(lib::remove_pointer_t<const int *const>, const int);
SAME(lib::add_lvalue_reference_t<void>, void);
SAME(lib::make_unsigned_t<const long long>, const unsigned long long);
SAME(lib::make_signed_t<char>, signed char);
SAME(lib::make_unsigned_t<Small>, unsigned short);
SAME(lib::underlying_type_t<Small>, short);
SAME(lib::common_type_t<char, const short &, float>, float);
SAME(lib::conditional_t<false, int, lib::enable_if_t<true, long>>, long);
SAME(lib::invoke_result_t<int Base::*, Base &>, int &);
SAME(lib::make_index_sequence<5>, lib::index_sequence<0, 1, 2, 3, 4>);

template <class T> using Limits = lib::numeric_limits<T>;
static_assert(Limits<int>::min() == INT_MIN && Limits<const int>::max() == INT_MAX);
static_assert(Limits<long long>::lowest() == LLONG_MIN &&
              Limits<unsigned long>::max() == ULONG_MAX);
static_assert(Limits<signed char>::min() == -128 && Limits<unsigned short>::max() == 65535);
static_assert(Limits<bool>::max() && Limits<bool>::digits == 1 && !Limits<Base>::is_specialized);
static_assert(Limits<int>::digits10 == 9 && Limits<unsigned long>::digits10 == 19);
static_assert(Limits<float>::max() == FLT_MAX && Limits<float>::min() == FLT_MIN);
static_assert(Limits<double>::lowest() == -DBL_MAX && Limits<double>::min() == DBL_MIN);
static_assert(Limits<float>::epsilon() == FLT_EPSILON && Limits<double>::epsilon() == DBL_EPSILON);
static_assert(Limits<float>::digits10 == 6 && Limits<float>::max_digits10 == 9);
static_assert(Limits<float>::min_exponent == -125 && Limits<float>::min_exponent10 == -37);
static_assert(Limits<double>::max_exponent10 == 308 && Limits<double>::min_exponent10 == -307);

CASE(limits_and_bits) {
  constexpr float infinity = Limits<float>::infinity();
  EXPECT(__float_as_uint(infinity) == 0x7f800000 && isinf(Limits<double>::infinity()));
  EXPECT(isnan(Limits<float>::quiet_NaN()) && isnan(Limits<double>::signaling_NaN()));
  EXPECT(__float_as_uint(Limits<float>::denorm_min()) == 1);
  EXPECT(__double_as_longlong(Limits<double>::denorm_min()) == 1);
#ifdef IN_CUDA_STD
  EXPECT(float(Limits<__half>::max()) == 65504 && float(Limits<__half>::lowest()) == -65504);
  EXPECT(float(Limits<__half>::epsilon()) == 0x1p-10f && float(Limits<__half>::min()) == 0x1p-14f);
  EXPECT(float(Limits<__nv_bfloat16>::max()) == 0x1.fep127f);
  EXPECT(float(Limits<__nv_bfloat16>::infinity()) == infinity);
  EXPECT(cuda::maximum<>{}(opaque(2), 2.5) == 2.5 && cuda::minimum<int>{}(opaque(2), 3) == 2);
#endif
  unsigned bits = opaque(0x00f00100u);
  unsigned char byte = opaque<unsigned char>(0xc1);
  static_assert(lib::popcount(7u) == 3 && lib::bit_ceil(5u) == 8);
  EXPECT(lib::popcount(bits) == 5 && lib::countl_zero(bits) == 8 && lib::countr_zero(bits) == 8);
  EXPECT(lib::countl_one(byte) == 2 && lib::countr_one(byte) == 1 &&
         lib::countr_zero(opaque(0ul)) == 64);
  EXPECT(lib::bit_floor(bits) == 0x800000 && lib::bit_ceil(bits) == 0x1000000);
  EXPECT(lib::bit_width(bits) == 24 && !lib::has_single_bit(bits) &&
         lib::bit_ceil(opaque(0u)) == 1);
  EXPECT(lib::rotl(byte, 1) == 0x83 && lib::rotr(bits, 12) == 0x10000f00 &&
         lib::rotl(bits, 32) == bits);
  EXPECT(lib::bit_cast<unsigned>(opaque(1.0f)) == 0x3f800000);
}

CASE(pairs_and_tuples) {
  lib::pair<int, float> pair(opaque(1), 2.5f), other = lib::make_pair(1, 3);
  EXPECT(pair < other && pair != other && other >= pair && lib::get<1>(pair) == 2.5f);
  lib::swap(pair, other);
  const auto [whole, real] = pair;
  EXPECT(whole == 1 && real == 3 && lib::exchange(other.first, 9) == 1 && other.first == 9);

  auto tuple = lib::make_tuple(opaque(4), 0.5, 'x');
  SAME(decltype(tuple), lib::tuple<int, double, char>);
  SAME(decltype(lib::get<1>(lib::move(tuple))), double &&);
  static_assert(lib::tuple_size_v<const decltype(tuple)> == 3);
  auto &[count, share, letter] = tuple;
  count++;
  EXPECT(lib::get<0>(tuple) == 5 && lib::get<double>(tuple) == share && letter == 'x');
  long wide = 0;
  int a = 1, b = 2;
  lib::tie(wide, lib::ignore, a) = tuple;
  EXPECT(wide == 5 && a == 'x');
  lib::tie(a, b) = lib::make_pair(b, a);
  EXPECT(a == 2 && b == 'x');
  lib::get<0>(lib::make_tuple(lib::ref(a))) = 7;
  lib::tie(b) = lib::tie(a);
  EXPECT(a == 7 && b == 7);
  EXPECT(tuple < lib::make_tuple(5, 0.5, 'y') && tuple == lib::make_tuple(5L, 0.5f, 'x'));
  EXPECT(lib::apply([](int x, double y, char) { return x * y; }, tuple) == 2.5);
  EXPECT(lib::tuple_cat(lib::make_tuple(1), pair, lib::tuple<>()) == lib::make_tuple(1, 1, 3.0f));
  lib::tuple<int, lib::tuple<float>> zeros, copy = zeros;
  EXPECT(lib::get<0>(copy) == 0 && lib::get<0>(lib::get<1>(copy)) == 0);

  lib::optional<int> maybe;
  EXPECT(!maybe && maybe == lib::nullopt && maybe.value_or(3) == 3);
  maybe = opaque(4);
  EXPECT(maybe.has_value() && *maybe == 4 && maybe.value() == 4 && maybe != 4.5);
  maybe = lib::nullopt;
  EXPECT(!maybe);
}

CASE(arrays_and_functions) {
  lib::array<int, 4> items = {{opaque(3), 1, 4, 1}}, copy = items;
  static_assert(sizeof items == 16 && lib::is_trivially_copyable_v<decltype(items)>);
  static_assert(lib::array{1, 2, 3}[2] == 3 && lib::array<int, 0>{}.empty());
  EXPECT(items == copy && items.at(2) == 4 && items.back() == 1 && items.rbegin()[1] == 4);
  copy.fill(3);
  auto [first, second, third, fourth] = copy;
  EXPECT(items < copy && first + second + third + fourth == 12 && lib::size(copy) == 4);
  EXPECT(lib::accumulate(items.begin(), items.end(), 1, lib::multiplies<>()) == 12);
  EXPECT(lib::inner_product(items.begin(), items.end(), copy.data(), 0) == 27);
  lib::iota(copy.begin(), copy.end(), 5);
  lib::span<const int> view(copy);
  EXPECT(view.size() == 4 && view.subspan(1).front() == 6 && view.first(3).back() == 7);
  EXPECT(lib::gcd(opaque(-12), 18) == 6 && lib::lcm(opaque(4), 6L) == 12);

  Derived object{{opaque(1)}};
  EXPECT(lib::invoke(&Base::twice, &object, 5) == 11 && lib::invoke(&Base::field, object) == 1);
  EXPECT(lib::minus<int>()(7, 2) == 5 && lib::greater<>()(2.5, 2) && lib::negate<>()(3) == -3);
  EXPECT(lib::bit_xor<unsigned>()(6, 3) == 5 && !lib::logical_and<>()(1, 0));
  EXPECT((new (scratch) Base{8})->field == 8 && scratch[0] == 8);
}

CASE(algorithms) {
  float nan = opaque(lib::numeric_limits<float>::quiet_NaN());
  EXPECT(lib::min(opaque(3), 2) == 2 && lib::max<long>(3, opaque(4)) == 4);
  EXPECT(lib::max({1, opaque(9), 4}) == 9 && lib::min(1, 2, lib::greater<int>()) == 2);
  EXPECT(isnan(lib::max(nan, 1.0f)) && lib::max(1.0f, nan) == 1 && isnan(lib::min(nan, 1.0f)));
  EXPECT(lib::clamp(opaque(7), 0, 5) == 5 && lib::clamp(opaque(-1.5), -2.0, 2.0) == -1.5);

  int items[23], copy[23];
  for (int i = 0; i < 23; i++) items[i] = opaque(i * 7 % 23 / 2);
  EXPECT(*lib::max_element(items, items + 23) == 11 &&
         lib::min_element(items, items + 23) == items);
  EXPECT(lib::count(items, items + 23, 4) == 2 && lib::find(items, items + 23, 7) == items + 2);
  lib::sort(lib::begin(items), lib::end(items));
  for (int i = 0; i < 23; i++) EXPECT(items[i] == i / 2);
  EXPECT(lib::lower_bound(items, items + 23, 5) == items + 10);
  EXPECT(lib::upper_bound(items, items + 23, 5) == items + 12);
  EXPECT(lib::binary_search(items, items + 23, 11) && !lib::binary_search(items, items + 23, 12));
  lib::copy(items, items + 23, copy);
  lib::reverse(copy, copy + 23);
  lib::sort(items, items + 23, lib::greater<>());
  EXPECT(lib::equal(items, items + 23, copy) && copy[0] == 11);
  lib::fill_n(copy, 3, -1);
  lib::transform(copy, copy + 23, copy, lib::negate<>());
  EXPECT(lib::count_if(copy, copy + 23, [](int x) { return x > 0; }) == 3);
}

template <class T> __device__ bool near(lib::complex<T> got, double real, double imaginary) {
  return hypot(got.real() - real, got.imag() - imaginary) <=
         20 * Limits<T>::epsilon() * hypot(real, imaginary);
}

// The expected values are those of Python's cmath.
template <class T> __device__ void check_complex(Report *report) {
  typedef lib::complex<T> Complex;
  const Complex z(opaque<T>(-1.5), opaque<T>(0.75)), w(opaque<T>(3), opaque<T>(-4));
  EXPECT(z + w == Complex(1.5, -3.25) && T(1) - z == Complex(2.5, -0.75) &&
         z * w == Complex(-1.5, 8.25));
  EXPECT(lib::abs(w) == 5 && lib::norm(w) == 25 && lib::conj(w).imag() == 4 && w != T(3));
  EXPECT(near(z / w, -0.3, -0.15) && near(T(25) / w, 3, 4) && near(lib::sqrt(w), 2, -1));
  Complex total;
  total += z, total *= T(2), total -= w;
  EXPECT(total == Complex(-6, 5.5));
  EXPECT(near(lib::sqrt(z), 0.2975323370029233, 1.2603672050487593));
  EXPECT(near(lib::exp(z), 0.16326185449063912, 0.15209416568738365));
  EXPECT(near(lib::log(z), 0.5170368837652692, 2.677945044588987));
  EXPECT(near(lib::log10(z), 0.2245462655597094, 1.1630167557051545));
  EXPECT(near(lib::sin(z), -1.2914400857052224, 0.058168384501671194));
  EXPECT(near(lib::cos(z), 0.09158227260398998, 0.8202568175066206));
  EXPECT(near(lib::tan(z), -0.10358061868779707, 1.5628689818694739));
  EXPECT(near(lib::sinh(z), -1.5579700760145927, 1.6034935732013755));
  EXPECT(near(lib::cosh(z), 1.7212319305052317, -1.4513994075139918));
  EXPECT(near(lib::tanh(z), -0.9881121005704792, 0.09838781913967143));
  EXPECT(near(lib::asin(z), -1.0242880572034125, 1.1627920981631037));
  EXPECT(near(lib::acos(z), 2.595084383998309, -1.1627920981631037));
  EXPECT(near(lib::atan(z), -1.05713696075397, 0.20793333596152302));
  EXPECT(near(lib::asinh(z), -1.2650750428933684, 0.4029108301465699));
  EXPECT(near(lib::acosh(z), 1.1627920981631037, 2.595084383998309));
  EXPECT(near(lib::atanh(z), -0.5315996311919018, 1.2251278624101656));
  EXPECT(near(lib::pow(w, z), -0.15345840833126248, 0.09273410423769639));
  EXPECT(near(lib::pow(z, T(2.5)), 3.337912030052142, 1.457421900263204));
  EXPECT(near(lib::polar(T(2), lib::arg(w)), 1.2000000000000002, -1.5999999999999999));

  const T huge = Limits<T>::max() / 8, infinity = opaque(Limits<T>::infinity());
  EXPECT(near(Complex(huge, huge) / Complex(opaque(huge), -huge), 0, 1));
#if defined IN_CUDA_STD || !defined __GPX_CC // see docs/cc.md for a whole program's std::complex
  EXPECT(isinf((Complex(infinity, infinity) * Complex(0, 1)).imag()));
  EXPECT(isinf((z / Complex(opaque<T>(0))).real()) && z / Complex(infinity, infinity) == T(0));
  EXPECT(lib::sqrt(Complex(opaque<T>(-4), -T(0))).imag() == -2);
#endif
}

CASE(complex_numbers) {
#ifdef IN_CUDA_STD
  static_assert(alignof(lib::complex<float>) == 8 && alignof(lib::complex<double>) == 16);
#else
  static_assert(alignof(lib::complex<float>) == 4 && alignof(lib::complex<double>) == 8);
#endif
  check_complex<float>(report);
  check_complex<double>(report);
}
