// The parts of the C++ library that nvcc gives without an include, as do most of its host headers.
#pragma once

#if __cplusplus >= 201402L
#include <limits>
#include <type_traits>
#include <utility>
#endif
