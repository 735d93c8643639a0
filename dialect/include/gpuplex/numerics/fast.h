// The fast, approximate forms of some maths functions.
#pragma once

#include <gpuplex/numerics/maths.h>

__GPX_BUILTIN float __expf(float __x) { return __gpx::__fast_exp(__x); }
__GPX_BUILTIN float __exp10f(float __x) { return __gpx::__fast_exp2(__x * 3.32192809f); }
__GPX_BUILTIN float __logf(float __x) { return __gpx::__fast_log(__x); }
__GPX_BUILTIN float __log2f(float __x) { return __gpx::__fast_log2(__x); }
__GPX_BUILTIN float __log10f(float __x) { return __gpx::__fast_log2(__x) * 0.301029996f; }
__GPX_BUILTIN float __sinf(float __x) { return __gpx::__fast_sin(__x); }
__GPX_BUILTIN float __cosf(float __x) { return __gpx::__fast_cos(__x); }
__GPX_BUILTIN float __tanf(float __x) { return __gpx::__fast_quotient(__sinf(__x), __cosf(__x)); }
__GPX_BUILTIN float __tanhf(float __x) { return tanhf(__x); }
__GPX_BUILTIN float __fdividef(float __x, float __y) { return __gpx::__fast_quotient(__x, __y); }
__GPX_BUILTIN float __saturatef(float __x) { return __x > 0 ? (__x < 1 ? __x : 1) : 0; }

__GPX_BUILTIN void __sincosf(float __x, float *__sine, float *__cosine) {
  *__sine = __sinf(__x), *__cosine = __cosf(__x);
}

// This is how CUDA defines it, so a negative base gives NaN whatever the power.
__GPX_BUILTIN float __powf(float __x, float __y) { return __gpx::__fast_exp2(__y * __log2f(__x)); }
