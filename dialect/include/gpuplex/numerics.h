// The maths functions, intrinsics and constants that a kernel has without an include.
#pragma once

#include <gpuplex/numerics/constants.h>

#if __GPX_DEFINE_BUILTINS
#include <gpuplex/numerics/conversions.h>
#include <gpuplex/numerics/directed.h>
#include <gpuplex/numerics/fast.h>
#include <gpuplex/numerics/integers.h>
#include <gpuplex/numerics/loads.h>
#include <gpuplex/numerics/maths.h>
#include <gpuplex/numerics/simd.h>
#else
#include <gpuplex/numerics/nvrtc.h>
#endif

#include <gpuplex/numerics/promotion.h>
