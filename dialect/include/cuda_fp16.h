/* cuda_fp16.h and hip/hip_fp16.h. */
#pragma once

#define GPX_ONE_ __half
#define GPX_TWO_ __half2
#define GPX_NAME_(before, after) GPX_PASTE_(before, half, after)
#include <gpuplex/numerics/narrow_float.h>

typedef __half half;
typedef __half2 half2;
