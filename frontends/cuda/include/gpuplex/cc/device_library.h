// What lets kernels use the system's own headers: the device's side of the functions that those
// call.
#pragma once

__device__ inline void *operator new(size_t, void *__place) noexcept { return __place; }
__device__ inline void *operator new[](size_t, void *__place) noexcept { return __place; }
__device__ inline void operator delete(void *, void *) noexcept {}
__device__ inline void operator delete[](void *, void *) noexcept {}

#define __GPX_HEAP(form)                                                                           \
  __device__ inline void *operator new form(size_t __bytes) { return malloc(__bytes); }            \
  __device__ inline void operator delete form(void *__memory) noexcept { free(__memory); }         \
  __device__ inline void operator delete form(void *__memory, size_t) noexcept { free(__memory); }
__GPX_HEAP()
__GPX_HEAP([])
#undef __GPX_HEAP

// glibc's assert() calls this.
template <class = void>
__attribute__((__noreturn__, __cold__)) __device__ void
__assert_fail(const char *__test, const char *__file, unsigned __line, const char *__function) {
#ifdef GPX_BACKEND_CUDA
  __assertfail(__test, __file, __line, __function, sizeof(char));
  __builtin_unreachable();
#else
  printf("%s:%u: %s: Assertion `%s' failed.\n", __file, __line, __function, __test);
  __gpx::__fault("an assertion failed");
#endif
}

// Where libstdc++ would throw, as in array::at(), a kernel stops.
namespace std {
#define __GPX_THROW(name, what)                                                                    \
  template <class... _Args> __attribute__((__noreturn__)) __device__ void name(_Args...) {         \
    ::__gpx::__fault("a kernel cannot throw " what);                                               \
  }
__GPX_THROW(__throw_bad_optional_access, "bad_optional_access")
__GPX_THROW(__throw_bad_variant_access, "bad_variant_access")
__GPX_THROW(__throw_out_of_range, "out_of_range")
__GPX_THROW(__throw_out_of_range_fmt, "out_of_range")
#undef __GPX_THROW
} // namespace std

#ifndef __GPX_HOST_PASS

// Without C's complex functions, <complex> falls back on templates over the real ones.
#include <bits/c++config.h>
#undef _GLIBCXX_USE_C99_COMPLEX
#undef _GLIBCXX_USE_C99_COMPLEX_ARC
#undef _GLIBCXX_USE_C99_COMPLEX_TR1

// For a float, libstdc++ calls the compiler's built-in, which on a GPU has no library behind it.
#define __builtin_acosf ::acosf
#define __builtin_acoshf ::acoshf
#define __builtin_asinf ::asinf
#define __builtin_asinhf ::asinhf
#define __builtin_atanf ::atanf
#define __builtin_atan2f ::atan2f
#define __builtin_atanhf ::atanhf
#define __builtin_cbrtf ::cbrtf
#define __builtin_cosf ::cosf
#define __builtin_coshf ::coshf
#define __builtin_erff ::erff
#define __builtin_erfcf ::erfcf
#define __builtin_expf ::expf
#define __builtin_exp2f ::exp2f
#define __builtin_expm1f ::expm1f
#define __builtin_fdimf ::fdimf
#define __builtin_fmaxf ::fmaxf
#define __builtin_fminf ::fminf
#define __builtin_fmodf ::fmodf
#define __builtin_hypotf ::hypotf
#define __builtin_ilogbf ::ilogbf
#define __builtin_ldexpf ::ldexpf
#define __builtin_lgammaf ::lgammaf
#define __builtin_llrintf ::llrintf
#define __builtin_llroundf ::llroundf
#define __builtin_logf ::logf
#define __builtin_log10f ::log10f
#define __builtin_log1pf ::log1pf
#define __builtin_log2f ::log2f
#define __builtin_logbf ::logbf
#define __builtin_lrintf ::lrintf
#define __builtin_lroundf ::lroundf
#define __builtin_nextafterf ::nextafterf
#define __builtin_powf ::powf
#define __builtin_remainderf ::remainderf
#define __builtin_roundf ::roundf
#define __builtin_scalblnf ::scalblnf
#define __builtin_scalbnf ::scalbnf
#define __builtin_sinf ::sinf
#define __builtin_sinhf ::sinhf
#define __builtin_tanf ::tanf
#define __builtin_tanhf ::tanhf
#define __builtin_tgammaf ::tgammaf

// For an integer it calls the built-in for doubles.
#define __builtin_acos(x) ::acos(double(x))
#define __builtin_acosh(x) ::acosh(double(x))
#define __builtin_asin(x) ::asin(double(x))
#define __builtin_asinh(x) ::asinh(double(x))
#define __builtin_atan(x) ::atan(double(x))
#define __builtin_atanh(x) ::atanh(double(x))
#define __builtin_cbrt(x) ::cbrt(double(x))
#define __builtin_cos(x) ::cos(double(x))
#define __builtin_cosh(x) ::cosh(double(x))
#define __builtin_erf(x) ::erf(double(x))
#define __builtin_erfc(x) ::erfc(double(x))
#define __builtin_exp(x) ::exp(double(x))
#define __builtin_exp2(x) ::exp2(double(x))
#define __builtin_expm1(x) ::expm1(double(x))
#define __builtin_ilogb(x) ::ilogb(double(x))
#define __builtin_lgamma(x) ::lgamma(double(x))
#define __builtin_llrint(x) ::llrint(double(x))
#define __builtin_llround(x) ::llround(double(x))
#define __builtin_log(x) ::log(double(x))
#define __builtin_log10(x) ::log10(double(x))
#define __builtin_log1p(x) ::log1p(double(x))
#define __builtin_log2(x) ::log2(double(x))
#define __builtin_logb(x) ::logb(double(x))
#define __builtin_lrint(x) ::lrint(double(x))
#define __builtin_lround(x) ::lround(double(x))
#define __builtin_round(x) ::round(double(x))
#define __builtin_sin(x) ::sin(double(x))
#define __builtin_sinh(x) ::sinh(double(x))
#define __builtin_tan(x) ::tan(double(x))
#define __builtin_tanh(x) ::tanh(double(x))
#define __builtin_tgamma(x) ::tgamma(double(x))
#define __builtin_ldexp(x, n) ::ldexp(double(x), n)
#define __builtin_scalbn(x, n) ::scalbn(double(x), n)
#define __builtin_scalbln(x, n) ::scalbln(double(x), n)
#endif
