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

// What gpuplex-cc puts in the place of a __shared__ variable that has a constructor.
namespace __gpx {
template <class _Tp> struct alignas(_Tp) __bytes_for {
  unsigned char __bytes[sizeof(_Tp)];
  __device__ __GPX_ALWAYS_INLINE _Tp &__get() { return *reinterpret_cast<_Tp *>(this); }
};
} // namespace __gpx

// glibc's assert() calls this.
template <class = void>
__attribute__((__noreturn__, __cold__)) __device__ void
__assert_fail(const char *__test, const char *__file, unsigned __line, const char *__function) {
#ifdef GPX_BACKEND_CUDA
  __assertfail(__test, __file, __line, __function, sizeof(char));
  __builtin_unreachable();
#elif defined GPX_BACKEND_HOST
  char __text[1024];
  __builtin_snprintf(__text, sizeof __text, "%s:%u: assertion `%s` failed", __file, __line, __test);
  __gpx::__fault(__text);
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

// libstdc++ compares, searches and measures through built-ins that end in calls of these.
#ifndef GPX_BACKEND_HOST
namespace __gpx {
__device__ int __compare_bytes(const void *, const void *, size_t) __asm__("memcmp");
__device__ void *__find_byte(const void *, int, size_t) __asm__("memchr");
__device__ size_t __count_bytes(const char *) __asm__("strlen");

__device__ inline int __compare_bytes(const void *__a, const void *__b, size_t __size) {
  const __u8 *__left = static_cast<const __u8 *>(__a), *__right = static_cast<const __u8 *>(__b);
  for (size_t __i = 0; __i < __size; __i++)
    if (__left[__i] != __right[__i]) return __left[__i] - __right[__i];
  return 0;
}
__device__ inline void *__find_byte(const void *__bytes, int __wanted, size_t __size) {
  for (const __u8 *__at = static_cast<const __u8 *>(__bytes); __size--; __at++)
    if (*__at == __u8(__wanted)) return const_cast<__u8 *>(__at);
  return nullptr;
}
__device__ inline size_t __count_bytes(const char *__text) {
  size_t __size = 0;
  while (__text[__size]) __size++;
  return __size;
}
} // namespace __gpx
#endif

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
