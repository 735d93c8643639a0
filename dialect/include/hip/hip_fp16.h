// HIP's name for <cuda_fp16.h>.
#pragma once

#include <gpuplex/hip_spelling.h>

#include <cuda_fp16.h>

// Only the toolkit's header defines this macro.
#ifdef __CUDA_FP16_H__
#include <gpuplex/numerics/toolkit_shuffles.h>
__GPX_UNMASKED_SHUFFLES(__half)
__GPX_UNMASKED_SHUFFLES(__half2)
#endif
