// bfloat16, the upper half of a float: __nv_bfloat16 and its pair __nv_bfloat162.
#pragma once

#include <cuda_fp16.h>

#define __GPX_SINGLE __nv_bfloat16
#define __GPX_PAIR __nv_bfloat162
#define __GPX_SINGLE_RAW __nv_bfloat16_raw
#define __GPX_PAIR_RAW __nv_bfloat162_raw
#define __GPX_OTHER __half
#define __GPX_FORMAT __gpx::__bfloat16_format
#define __GPX_NAME(before, after) before##bfloat16##after
#define __GPX_MAKE make_bfloat162
#define __GPX_BROADCAST __bfloat162bfloat162

// A source can turn these off to define its own, as PyTorch's extensions do.
#ifndef __CUDA_NO_BFLOAT16_CONVERSIONS__
#define __GPX_CONVERSIONS
#endif
#ifndef __CUDA_NO_BFLOAT16_OPERATORS__
#define __GPX_SINGLE_OPERATORS
#endif
#ifndef __CUDA_NO_BFLOAT162_OPERATORS__
#define __GPX_PAIR_OPERATORS
#endif

#include <gpuplex/numerics/narrow_types.h>

#include <gpuplex/numerics/narrow_functions.h>

typedef __nv_bfloat16 nv_bfloat16;
typedef __nv_bfloat162 nv_bfloat162;
