// thrust::complex is cuda::std's. The toolkit's header of this name does not compile under NVRTC.
#pragma once

#include <cuda/std/complex>

namespace thrust {
// clang-format off
using ::cuda::std::complex; using ::cuda::std::abs; using ::cuda::std::acos;
using ::cuda::std::acosh; using ::cuda::std::arg; using ::cuda::std::asin; using ::cuda::std::asinh;
using ::cuda::std::atan; using ::cuda::std::atanh; using ::cuda::std::conj; using ::cuda::std::cos;
using ::cuda::std::cosh; using ::cuda::std::exp; using ::cuda::std::log; using ::cuda::std::log10;
using ::cuda::std::norm; using ::cuda::std::polar; using ::cuda::std::pow; using ::cuda::std::proj;
using ::cuda::std::sin; using ::cuda::std::sinh; using ::cuda::std::sqrt; using ::cuda::std::tan;
using ::cuda::std::tanh;
// clang-format on
} // namespace thrust
