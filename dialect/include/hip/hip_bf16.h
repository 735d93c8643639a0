// HIP's names for cuda_bf16.h.
#pragma once

#include <gpuplex/hip_spelling.h>

#include <cuda_bf16.h>

typedef __nv_bfloat16 __hip_bfloat16, hip_bfloat16;
typedef __nv_bfloat162 __hip_bfloat162;
typedef __nv_bfloat16_raw __hip_bfloat16_raw;
typedef __nv_bfloat162_raw __hip_bfloat162_raw;

// Only the toolkit's header defines this macro.
#ifdef __CUDA_BF16_H__
#include <gpuplex/numerics/toolkit_shuffles.h>
__GPX_UNMASKED_SHUFFLES(__nv_bfloat16)
__GPX_UNMASKED_SHUFFLES(__nv_bfloat162)
#endif
