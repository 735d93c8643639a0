// Bit casts, and conversions with a named rounding mode.
#pragma once

#include <gpuplex/numerics/rounding.h>

#define __GPX_CAST(name, To, From)                                                                 \
  __GPX_BUILTIN To name(From __x) { return __builtin_bit_cast(To, __x); }
__GPX_CAST(__float_as_int, int, float)
__GPX_CAST(__float_as_uint, unsigned, float)
__GPX_CAST(__int_as_float, float, int)
__GPX_CAST(__uint_as_float, float, unsigned)
__GPX_CAST(__double_as_longlong, long long, double)
__GPX_CAST(__longlong_as_double, double, long long)
#undef __GPX_CAST

__GPX_BUILTIN int __double2hiint(double __x) { return int(__double_as_longlong(__x) >> 32); }
__GPX_BUILTIN int __double2loint(double __x) { return int(__double_as_longlong(__x)); }
__GPX_BUILTIN double __hiloint2double(int __high, int __low) {
  return __builtin_bit_cast(double, __gpx::__u64(unsigned(__high)) << 32 | unsigned(__low));
}

namespace __gpx {

#define __GPX_WHOLE(Real, f)                                                                       \
  __GPX_HD_BUILTIN Real __whole(Real __x, __rounding __mode) {                                     \
    return __mode == __round_rn   ? __builtin_rint##f(__x)                                         \
           : __mode == __round_ru ? __builtin_ceil##f(__x)                                         \
           : __mode == __round_rd ? __builtin_floor##f(__x)                                        \
                                  : __x;                                                           \
  }
__GPX_WHOLE(float, f)
__GPX_WHOLE(double, )
#undef __GPX_WHOLE

template <class _Int, class _Real> __GPX_HD_INLINE _Int __to_integer(_Real __x, __rounding __mode) {
  return __saturate<_Int>(__whole(__x, __mode));
}

template <class _Real, class _Int> __GPX_HD_INLINE _Real __to_real(_Int __x, __rounding __mode) {
  return __mode == __round_rn ? _Real(__x) : __round_to_real<_Real>(__split_integer(__x), __mode);
}

template <class _Real> __GPX_HD_INLINE _Real __shorten(double __x, __rounding __mode) {
  if (__mode == __round_rn || !__builtin_isfinite(__x)) return _Real(__x);
  return __round_to_real<_Real>(__split_real(__x), __mode);
}

} // namespace __gpx

#define __GPX_CONVERSION(mode, name, To, From, convert)                                            \
  __GPX_BUILTIN To name##mode(From __x) { return __gpx::convert<To>(__x, __gpx::__round##mode); }
#define __GPX_CONVERSIONS(...) __GPX_IN_EACH_MODE(__GPX_CONVERSION, __VA_ARGS__)
__GPX_CONVERSIONS(__float2int, int, float, __to_integer)
__GPX_CONVERSIONS(__float2uint, unsigned, float, __to_integer)
__GPX_CONVERSIONS(__float2ll, long long, float, __to_integer)
__GPX_CONVERSIONS(__float2ull, unsigned long long, float, __to_integer)
__GPX_CONVERSIONS(__double2int, int, double, __to_integer)
__GPX_CONVERSIONS(__double2uint, unsigned, double, __to_integer)
__GPX_CONVERSIONS(__double2ll, long long, double, __to_integer)
__GPX_CONVERSIONS(__double2ull, unsigned long long, double, __to_integer)
__GPX_CONVERSIONS(__double2float, float, double, __shorten)
__GPX_CONVERSIONS(__int2float, float, int, __to_real)
__GPX_CONVERSIONS(__uint2float, float, unsigned, __to_real)
__GPX_CONVERSIONS(__ll2float, float, long long, __to_real)
__GPX_CONVERSIONS(__ull2float, float, unsigned long long, __to_real)
__GPX_CONVERSIONS(__ll2double, double, long long, __to_real)
__GPX_CONVERSIONS(__ull2double, double, unsigned long long, __to_real)
__GPX_CONVERSION(_rn, __int2double, double, int, __to_real)
__GPX_CONVERSION(_rn, __uint2double, double, unsigned, __to_real)
#undef __GPX_CONVERSIONS
#undef __GPX_CONVERSION
