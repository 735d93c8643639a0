// hipCUB is CUB under another name.
#pragma once

#include <gpuplex/hip_spelling.h>

#include <cub/cub.cuh>
#include <hip/hip_runtime.h>

#define HIPCUB_WARP_THREADS __GPX_LANES
#define HIPCUB_DEVICE_WARP_THREADS __GPX_LANES

namespace hipcub {
using namespace cub;
}
