// Thrust's pairs, tuples and function objects, which are those of cuda::std.
#pragma once

#include <cuda/functional>
#include <cuda/std/tuple>

namespace thrust {
// clang-format off
using ::cuda::maximum; using ::cuda::minimum; using ::cuda::std::get; using ::cuda::std::make_pair;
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
