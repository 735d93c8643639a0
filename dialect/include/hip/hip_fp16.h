// HIP's name for <cuda_fp16.h>.
#pragma once

#include <gpuplex/hip_spelling.h>

#include <cuda_fp16.h>
