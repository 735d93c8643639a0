// The maths functions and intrinsics that a kernel has without an include.
#pragma once

#if __GPX_DEFINE_BUILTINS
#include <gpuplex/numerics/intrinsics.h>
#include <gpuplex/numerics/maths.h>
#endif
