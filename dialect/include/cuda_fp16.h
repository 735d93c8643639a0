// IEEE half precision: __half and its pair __half2.
#pragma once

#include <gpuplex/numerics/narrow_constants.h>
#include <gpuplex/numerics/narrow_formats.h>

struct __nv_bfloat16;

#define __GPX_SINGLE __half
#define __GPX_PAIR __half2
#define __GPX_SINGLE_RAW __half_raw
#define __GPX_PAIR_RAW __half2_raw
#define __GPX_OTHER __nv_bfloat16
#define __GPX_FORMAT __gpx::__half_format
#define __GPX_NAME(before, after) before##half##after
#define __GPX_MAKE make_half2
#define __GPX_BROADCAST __half2half2

// A source can turn these off to define its own, as PyTorch's extensions do.
#ifndef __CUDA_NO_HALF_CONVERSIONS__
#define __GPX_CONVERSIONS
#endif
#ifndef __CUDA_NO_HALF_OPERATORS__
#define __GPX_SINGLE_OPERATORS
#endif
#ifndef __CUDA_NO_HALF2_OPERATORS__
#define __GPX_PAIR_OPERATORS
#endif

#include <gpuplex/numerics/narrow_types.h>

#include <gpuplex/numerics/narrow_functions.h>

typedef __half half, nv_half, __nv_half;
typedef __half2 half2, nv_half2, __nv_half2;
typedef __half_raw __nv_half_raw;
typedef __half2_raw __nv_half2_raw;
