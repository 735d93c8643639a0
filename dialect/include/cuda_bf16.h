/* cuda_bf16.h and hip/hip_bf16.h. */
#pragma once

#define GPX_ONE_ __nv_bfloat16
#define GPX_TWO_ __nv_bfloat162
#define GPX_NAME_(before, after) GPX_PASTE_(before, bfloat16, after)
#include <gpuplex/numerics/narrow_float.h>

typedef __nv_bfloat16 nv_bfloat16, __hip_bfloat16;
typedef __nv_bfloat162 nv_bfloat162, __hip_bfloat162;
typedef __nv_bfloat16_raw __hip_bfloat16_raw;
typedef __nv_bfloat162_raw __hip_bfloat162_raw;
