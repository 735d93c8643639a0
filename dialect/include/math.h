// <math.h> and <cmath>. Every source has their functions and macros already; this adds them to std.
#pragma once

typedef float float_t;
typedef double double_t;

namespace std {

#define __GPX_USING(name)                                                                          \
  using ::name;                                                                                    \
  using ::name##f;
#define __GPX_USING_FOUR(a, b, c, d) __GPX_USING(a) __GPX_USING(b) __GPX_USING(c) __GPX_USING(d)
__GPX_USING_FOUR(sin, cos, tan, atan2)
__GPX_USING_FOUR(asin, acos, atan, hypot)
__GPX_USING_FOUR(sinh, cosh, tanh, pow)
__GPX_USING_FOUR(asinh, acosh, atanh, fma)
__GPX_USING_FOUR(exp, exp2, expm1, sqrt)
__GPX_USING_FOUR(log, log2, log10, log1p)
__GPX_USING_FOUR(erf, erfc, lgamma, tgamma)
__GPX_USING_FOUR(floor, ceil, trunc, nearbyint)
__GPX_USING_FOUR(round, lround, llround, cbrt)
__GPX_USING_FOUR(rint, lrint, llrint, nan)
__GPX_USING_FOUR(fmod, remainder, remquo, modf)
__GPX_USING_FOUR(fabs, fmin, fmax, fdim)
__GPX_USING_FOUR(frexp, ldexp, scalbn, scalbln)
__GPX_USING_FOUR(logb, ilogb, copysign, nextafter)
#undef __GPX_USING_FOUR
#undef __GPX_USING

using ::abs;
using ::double_t;
using ::float_t;
using ::isfinite;
using ::isinf;
using ::isnan;
using ::signbit;

} // namespace std
