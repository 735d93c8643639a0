// thrust::swap is cuda::std's. The toolkit's header of this name does not compile under NVRTC.
#pragma once

#include <cuda/std/utility>

namespace thrust {
using ::cuda::std::swap;
}
