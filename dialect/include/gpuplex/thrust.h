// The value types and function objects of Thrust, which are those of cuda::std.
#pragma once

#include <cuda/functional>
#include <cuda/std/complex>
#include <cuda/std/tuple>

namespace thrust {
// clang-format off
using ::cuda::maximum; using ::cuda::minimum;
using ::cuda::std::complex; using ::cuda::std::abs; using ::cuda::std::acos;
using ::cuda::std::acosh; using ::cuda::std::arg; using ::cuda::std::asin; using ::cuda::std::asinh;
using ::cuda::std::atan; using ::cuda::std::atanh; using ::cuda::std::conj; using ::cuda::std::cos;
using ::cuda::std::cosh; using ::cuda::std::exp; using ::cuda::std::log; using ::cuda::std::log10;
using ::cuda::std::norm; using ::cuda::std::polar; using ::cuda::std::pow; using ::cuda::std::proj;
using ::cuda::std::sin; using ::cuda::std::sinh; using ::cuda::std::sqrt; using ::cuda::std::tan;
using ::cuda::std::tanh; using ::cuda::std::get; using ::cuda::std::make_pair;
using ::cuda::std::make_tuple; using ::cuda::std::max; using ::cuda::std::min;
using ::cuda::std::pair; using ::cuda::std::swap; using ::cuda::std::tie; using ::cuda::std::tuple;
using ::cuda::std::tuple_element; using ::cuda::std::tuple_size; using ::cuda::std::bit_and;
using ::cuda::std::bit_or; using ::cuda::std::bit_xor; using ::cuda::std::divides;
using ::cuda::std::equal_to; using ::cuda::std::greater; using ::cuda::std::greater_equal;
using ::cuda::std::less; using ::cuda::std::less_equal; using ::cuda::std::logical_and;
using ::cuda::std::logical_not; using ::cuda::std::logical_or; using ::cuda::std::minus;
using ::cuda::std::modulus; using ::cuda::std::multiplies; using ::cuda::std::negate;
using ::cuda::std::not_equal_to; using ::cuda::std::plus;
// clang-format on
} // namespace thrust
