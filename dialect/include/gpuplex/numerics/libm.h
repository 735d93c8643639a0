// What maths.h and fast.h need of a maths library, from the C library, for host. ocml.h has the
// same for hip.
#pragma once

#include <gpuplex/numerics/rounding.h>

// The library's function for one of C's names. The compilers can fold and vectorise their
// built-ins, which need no declaration.
#define __GPX_DOUBLE(name) __builtin_##name
#define __GPX_FLOAT(name) __builtin_##name##f
#define __GPX_DECLARE(name, doubles, floats)

namespace __gpx {

// What not every compiler has as a built-in. The namespace keeps the names apart from CUDA's.
namespace __libm {
extern "C" {
__GPX_DEVICE double exp10(double) noexcept, j0(double) noexcept, j1(double) noexcept,
    y0(double) noexcept, y1(double) noexcept, lgamma_r(double, int *) noexcept;
__GPX_DEVICE float exp10f(float) noexcept;
}
} // namespace __libm

__GPX_BUILTIN float __lib_exp10(float __x) { return __libm::exp10f(__x); }
__GPX_BUILTIN double __lib_exp10(double __x) { return __libm::exp10(__x); }
__GPX_BUILTIN double __lib_j0(double __x) { return __libm::j0(__x); }
__GPX_BUILTIN double __lib_j1(double __x) { return __libm::j1(__x); }
__GPX_BUILTIN double __lib_y0(double __x) { return __libm::y0(__x); }
__GPX_BUILTIN double __lib_y1(double __x) { return __libm::y1(__x); }

// The plain lgamma() writes the sign to a variable that all threads share.
__GPX_BUILTIN double __lib_lgamma(double __x) {
  int __sign;
  return __libm::lgamma_r(__x, &__sign);
}

// The C library is given no pointer of the user's, since GPUPLEX_CHECK would not see its store.
#define __GPX_BUILT_IN(Real, f)                                                                    \
  __GPX_BUILTIN Real __lib_expm1(Real __x) { return __builtin_expm1##f(__x); }                     \
  __GPX_BUILTIN Real __lib_log1p(Real __x) { return __builtin_log1p##f(__x); }                     \
  __GPX_BUILTIN Real __lib_sqrt(Real __x) { return __builtin_sqrt##f(__x); }                       \
  __GPX_BUILTIN Real __lib_tgamma(Real __x) { return __builtin_tgamma##f(__x); }                   \
  __GPX_BUILTIN void __lib_sincos(Real __x, Real *__sine, Real *__cosine) {                        \
    *__sine = __builtin_sin##f(__x), *__cosine = __builtin_cos##f(__x);                            \
  }                                                                                                \
  __GPX_BUILTIN Real __lib_frexp(Real __x, int *__n) {                                             \
    int __own = 0;                                                                                 \
    const Real __result = __builtin_frexp##f(__x, &__own);                                         \
    return *__n = __own, __result;                                                                 \
  }                                                                                                \
  __GPX_BUILTIN Real __lib_remquo(Real __x, Real __y, int *__quotient) {                           \
    int __own = 0;                                                                                 \
    const Real __result = __builtin_remquo##f(__x, __y, &__own);                                   \
    return *__quotient = __own, __result;                                                          \
  }
__GPX_BUILT_IN(double, )
__GPX_BUILT_IN(float, f)
#undef __GPX_BUILT_IN

// The C library's are calls, which stop vectorisation. A NaN loses, and -0 is less than +0. The two
// picks differ only in those cases, and each is one instruction where a branch would be a guess.
#define __GPX_PICK(name, beats, merge)                                                             \
  template <class _Real> __GPX_INLINE _Real name(_Real __x, _Real __y) {                           \
    typedef __bits_of<_Real> _Bits;                                                                \
    const _Real __one = __x beats __y ? __x : __y, __other = __y beats __x ? __y : __x;            \
    const _Real __best =                                                                           \
        __bit_cast<_Real>(__bit_cast<_Bits>(__one) merge __bit_cast<_Bits>(__other));              \
    return __x != __x ? __y : __y != __y ? __x : __best;                                           \
  }
__GPX_PICK(__lib_fmin, <, |)
__GPX_PICK(__lib_fmax, >, &)
#undef __GPX_PICK

__GPX_BUILTIN float __lib_rsqrt(float __x) { return 1 / __builtin_sqrtf(__x); }
__GPX_BUILTIN double __lib_rsqrt(double __x) { return 1 / __builtin_sqrt(__x); }

// The fast forms have full precision here.
__GPX_BUILTIN float __fast_exp2(float __x) { return __builtin_exp2f(__x); }
__GPX_BUILTIN float __fast_log2(float __x) { return __builtin_log2f(__x); }
__GPX_BUILTIN float __fast_exp(float __x) { return __builtin_expf(__x); }
__GPX_BUILTIN float __fast_log(float __x) { return __builtin_logf(__x); }
__GPX_BUILTIN float __fast_sin(float __x) { return __builtin_sinf(__x); }
__GPX_BUILTIN float __fast_cos(float __x) { return __builtin_cosf(__x); }

// As on a GPU, a divisor whose reciprocal is subnormal counts as infinite.
__GPX_BUILTIN float __fast_quotient(float __x, float __y) {
  return __x / (__builtin_fabsf(__y) > 1 / __FLT_MIN__ ? __y * __GPX_INFINITY : __y);
}

// The C library has none of the functions below. Each serves for float too.
constexpr double __pi = 3.14159265358979323846, __root_pi = 1.77245385090551602730;

__GPX_BUILTIN double __lib_rcbrt(double __x) { return 1 / __builtin_cbrt(__x); }

// sin(pi * x + quarters * pi / 2), exact at the multiples of 1/2.
template <class = void> __GPX_DEVICE double __sine_of_half_turns(double __x, int __quarters) {
  if (!__builtin_isfinite(__x)) return __x - __x;
  const double __reduced = __builtin_fmod(__x, 2), __halves = __builtin_rint(2 * __reduced);
  const double __angle = __pi * (__reduced - __halves / 2);
  const int __quadrant = (int(__halves) + __quarters) & 3;
  const double __size = __quadrant & 1 ? __builtin_cos(__angle) : __builtin_sin(__angle);
  if (__size == 0) return __builtin_copysign(0, __quarters ? 1 : __x);
  return __quadrant & 2 ? -__size : __size;
}
__GPX_BUILTIN double __lib_sinpi(double __x) { return __sine_of_half_turns(__x, 0); }
__GPX_BUILTIN double __lib_cospi(double __x) { return __sine_of_half_turns(__x, 1); }

// Past 25, erfc() underflows and its asymptotic series has a double's precision.
template <class = void> __GPX_DEVICE double __lib_erfcx(double __x) {
  const double __square = __opaque(__x * __x);
  if (__x < -27) return __GPX_INFINITY;
  if (!(__x > 25))
    return __builtin_exp(__square) * (1 + __builtin_fma(__x, __x, -__square)) * __builtin_erfc(__x);
  double __sum = 1;
  for (int __term = 15; __term > 0; __term -= 2) __sum = 1 - __sum * __term / (2 * __square);
  return __sum / __x / __root_pi;
}

// The x with erf(x) = y and erfc(x) = tail = 1 - y, for y >= 0, by Newton's method on whichever of
// the two is known more precisely.
template <class = void> __GPX_DEVICE double __inverse_erf(double __y, double __tail) {
  if (!(__tail > 0)) return __tail == 0 ? __GPX_INFINITY : __GPX_NAN;
  const double __log_tail = __builtin_log(__tail);
  double __x = __y < 0.5 ? __y * __root_pi / 2 : __builtin_sqrt(-__log_tail);
  for (int __step = 0; __step < 7; __step++) {
    const double __scaled = __lib_erfcx(__x);
    __x += __root_pi / 2 *
           (__y < 0.5 ? (__y - __builtin_erf(__x)) * __builtin_exp(__x * __x)
                      : (__builtin_log(__scaled) - __x * __x - __log_tail) * __scaled);
  }
  return __x;
}
__GPX_BUILTIN double __lib_erfinv(double __x) {
  return __builtin_copysign(__inverse_erf(__builtin_fabs(__x), 1 - __builtin_fabs(__x)), __x);
}
__GPX_BUILTIN double __lib_erfcinv(double __x) {
  return __x > 1 ? -__inverse_erf(__x - 1, 2 - __x) : __inverse_erf(1 - __x, __x);
}
__GPX_BUILTIN double __lib_normcdfinv(double __x) {
  return 0 - 1.41421356237309504880 * __lib_erfcinv(2 * __x);
}

// In the tail erfc() magnifies the error of x / sqrt(2), so its slope corrects for that.
template <class = void> __GPX_DEVICE double __lib_normcdf(double __x) {
  const double __high = 0.70710678118654752440, __low = -4.833646656726457e-17;
  const double __y = __opaque(-__x * __high), __tail = __builtin_erfc(__y) / 2;
  if (!(__y > 1 && __y < 30)) return __tail;
  return __tail - __tail * 2 * __y * (__builtin_fma(-__x, __high, -__y) - __x * __low);
}

// The modified Bessel function of order 0 or 1: its power series, and its asymptotic one past 20.
template <class = void> __GPX_DEVICE double __bessel_i(int __order, double __x) {
  const double __size = __builtin_fabs(__x), __sign = __order ? __builtin_copysign(1, __x) : 1;
  if (__size > 720) return __sign * __GPX_INFINITY;
  long double __sum = 1;
  if (!(__size > 20)) {
    for (int __k = 40; __k; __k--)
      __sum = 1 + __sum * __size * __size / (4 * __k * (__k + __order));
    return double(__order ? __sum * __x / 2 : __sum);
  }
  for (int __k = 30; __k; __k--)
    __sum = 1 + __sum * ((2 * __k - 1) * (2 * __k - 1) - 4 * __order) / (8 * __k) / __size;
  const double __root = __builtin_exp(__size / 2);
  return double(__sign * __sum * __root / __builtin_sqrt(2 * __pi * __size) * __root);
}
__GPX_BUILTIN double __lib_i0(double __x) { return __bessel_i(0, __x); }
__GPX_BUILTIN double __lib_i1(double __x) { return __bessel_i(1, __x); }

} // namespace __gpx
