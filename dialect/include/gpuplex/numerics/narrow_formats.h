// The two 16-bit formats as operations on their bits: the processor's where it has them, and
// otherwise through float, which has enough bits that rounding twice does no harm.
#pragma once

// Plain host code has had no prelude.
#if !defined __GPX_LANES || defined __GPX_HOST_ONLY
#include <gpuplex/prelude.h>
#endif
#include <gpuplex/numerics/rounding.h>

namespace __gpx {

// An inexact result becomes the neighbour whose last bit is set. Rounding that to fewer bits gives
// what rounding the exact result would. The error is the exact result less the nearest one.
template <class _Real> __GPX_HD_INLINE _Real __to_odd(_Real __nearest, double __error) {
  typedef __bits_of<_Real> _Bits;
  const _Bits __bits = __bit_cast<_Bits>(__nearest);
  const bool __inexact = __error < 0 || __error > 0;
  const bool __too_large = (__error < 0) != __has_sign(__nearest);
  return __bit_cast<_Real>(__inexact ? _Bits((__bits - __too_large) | 1) : __bits);
}

__GPX_HD_BUILTIN float __odd_float(double __x) {
  return __to_odd(float(__x), __x - double(float(__x)));
}

// The product of two narrow numbers is exact, and Knuth's two-sum finds the error of the sum.
__GPX_HD_BUILTIN float __odd_fma(double __a, double __b, double __c) {
  const double __product = __a * __b, __sum = __product + __c, __part = __sum - __product;
  return __odd_float(__to_odd(__sum, (__product - (__sum - __part)) + (__c - __part)));
}

__GPX_HD_BUILTIN __u32 __pack(__u16 __low, __u16 __high) { return __low | __u32(__high) << 16; }

// Arithmetic for a format that has __widen and __narrow. A format hides what it does better. The
// names that end in 2 work on pairs.
template <class _Format> struct __through_float {
#define __GPX_OPERATION(name, op)                                                                  \
  static __GPX_HD_INLINE __u16 name(__u16 __a, __u16 __b) {                                        \
    return _Format::__narrow(_Format::__widen(__a) op _Format::__widen(__b));                      \
  }                                                                                                \
  static __GPX_HD_INLINE __u32 name##2(__u32 __a, __u32 __b) {                                     \
    return __pack(name(__u16(__a), __u16(__b)), name(__u16(__a >> 16), __u16(__b >> 16)));         \
  }
  __GPX_OPERATION(__sum, +)
  __GPX_OPERATION(__difference, -)
  __GPX_OPERATION(__product, *)
  __GPX_OPERATION(__quotient, /)
#undef __GPX_OPERATION

  // Keeps the operation that made a value from being fused with the one that uses it.
  template <class _Bits> static __GPX_HD_INLINE _Bits __settled(_Bits __bits) { return __bits; }

  static __GPX_HD_INLINE __u16 __fused(__u16 __a, __u16 __b, __u16 __c) {
    return _Format::__narrow(
        __odd_fma(_Format::__widen(__a), _Format::__widen(__b), _Format::__widen(__c)));
  }
  static __GPX_HD_INLINE __u32 __fused2(__u32 __a, __u32 __b, __u32 __c) {
    return __pack(_Format::__fused(__u16(__a), __u16(__b), __u16(__c)),
                  _Format::__fused(__u16(__a >> 16), __u16(__b >> 16), __u16(__c >> 16)));
  }
};

#ifdef GPX_BACKEND_CUDA
// Members that are PTX instructions. `kind` is the constraint for a register of that size.
#define __GPX_PTX_2(Bits, kind, name, instruction)                                                 \
  static __GPX_INLINE Bits name(Bits __a, Bits __b) {                                              \
    asm(instruction " %0, %0, %1;" : "+" kind(__a) : kind(__b));                                   \
    return __a;                                                                                    \
  }
#define __GPX_PTX_3(Bits, kind, name, instruction)                                                 \
  static __GPX_INLINE Bits name(Bits __a, Bits __b, Bits __c) {                                    \
    asm(instruction " %0, %0, %1, %2;" : "+" kind(__a) : kind(__b), kind(__c));                    \
    return __a;                                                                                    \
  }
#define __GPX_PTX(count, name, instruction)                                                        \
  __GPX_PTX_##count(__u16, "h", name, instruction)                                                 \
      __GPX_PTX_##count(__u32, "r", name##2, instruction "x2")
#define __GPX_PTX_NARROW(instruction)                                                              \
  static __GPX_INLINE __u16 __narrow(float __x) {                                                  \
    __u16 __bits;                                                                                  \
    asm(instruction " %0, %1;" : "=h"(__bits) : "f"(__x));                                         \
    return __bits;                                                                                 \
  }
#endif

struct __half_format : __binary_format<__u16, 10>, __through_float<__half_format> {
#if defined GPX_BACKEND_CUDA
  static __GPX_INLINE float __widen(__u16 __bits) {
    float __x;
    asm("cvt.f32.f16 %0, %1;" : "=f"(__x) : "h"(__bits));
    return __x;
  }
  __GPX_PTX_NARROW("cvt.rn.f16.f32")
#if __GPX_ARCH >= 530
  __GPX_PTX(2, __sum, "add.rn.f16")
  __GPX_PTX(2, __difference, "sub.rn.f16")
  __GPX_PTX(2, __product, "mul.rn.f16")
  __GPX_PTX(3, __fused, "fma.rn.f16")
#endif

#elif defined GPX_BACKEND_HIP
  typedef _Float16 _One;
  typedef _Float16 _Two __attribute__((__ext_vector_type__(2)));

  static __GPX_HD_INLINE float __widen(__u16 __bits) { return float(__bit_cast<_One>(__bits)); }

  // The compiler would otherwise merge the operation that made the float into the conversion, and
  // so round once where CUDA rounds twice.
  static __GPX_HD_INLINE __u16 __narrow(float __x) {
    return __bit_cast<__u16>(_One(__builtin_constant_p(__x) ? __x : __opaque(__x)));
  }

#define __GPX_NATIVE(Bits, Native, name, op)                                                       \
  static __GPX_HD_INLINE Bits name(Bits __a, Bits __b) {                                           \
    return __bit_cast<Bits>(Native(__bit_cast<Native>(__a) op __bit_cast<Native>(__b)));           \
  }
#define __GPX_OPERATION(name, op)                                                                  \
  __GPX_NATIVE(__u16, _One, name, op) __GPX_NATIVE(__u32, _Two, name##2, op)
  __GPX_OPERATION(__sum, +)
  __GPX_OPERATION(__difference, -)
  __GPX_OPERATION(__product, *)
#undef __GPX_OPERATION
#undef __GPX_NATIVE

  template <class _Bits> static __GPX_HD_INLINE _Bits __settled(_Bits __bits) {
    return _Bits(__opaque(__u32(__bits)));
  }

  static __GPX_DEVICE _One __native_fma(_One, _One, _One) __asm__("llvm.fma.f16");
  static __GPX_DEVICE _Two __native_fma(_Two, _Two, _Two) __asm__("llvm.fma.v2f16");
#define __GPX_FUSED(Bits, Native, name)                                                            \
  static __GPX_HD_INLINE Bits name(Bits __a, Bits __b, Bits __c) {                                 \
    return __bit_cast<Bits>(                                                                       \
        __native_fma(__bit_cast<Native>(__a), __bit_cast<Native>(__b), __bit_cast<Native>(__c)));  \
  }
  __GPX_FUSED(__u16, _One, __fused)
  __GPX_FUSED(__u32, _Two, __fused2)
#undef __GPX_FUSED

#else
  // Without branches, so that loops over them vectorise.
  static __GPX_HD_INLINE float __widen(__u16 __bits) {
    const __u32 __size = (__bits & 0x7fffu) << 13;
    // Multiplying a subnormal float is slow, so those are made by subtraction.
    const __u32 __small =
        __float_as_uint(__uint_as_float(__size + (113u << 23)) - 6.103515625e-05f);
    const __u32 __large = __size + (__size >= 31u << 23 ? 224u << 23 : 112u << 23);
    return __uint_as_float((__size < 1u << 23 ? __small : __large) | (__bits & 0x8000u) << 16);
  }

  static __GPX_HD_INLINE __u16 __narrow(float __x) {
    const __u32 __size = __float_as_uint(__x) & 0x7fffffff,
                __minus = __float_as_uint(__x) >> 16 & 0x8000;
    // Beside 0.5 a float's last place is a subnormal half's, so the addition does the rounding.
    const __u32 __small = __float_as_uint(__uint_as_float(__size) + 0.5f) - (126u << 23);
    const __u32 __normal = (__size - (112u << 23) + 0xfff + (__size >> 13 & 1)) >> 13;
    const __u32 __code = __size < 113u << 23 ? __small : __normal < 0x7c00 ? __normal : 0x7c00;
    return __u16(__size > 0x7f800000 ? 0x7fff : __minus | __code);
  }
#endif
};

struct __bfloat16_format : __binary_format<__u16, 7>, __through_float<__bfloat16_format> {
  static __GPX_HD_INLINE float __widen(__u16 __bits) {
    return __uint_as_float(__u32(__bits) << 16);
  }

#if defined GPX_BACKEND_CUDA && __GPX_ARCH >= 800
  __GPX_PTX_NARROW("cvt.rn.bf16.f32")
  __GPX_PTX(3, __fused, "fma.rn.bf16")
#else
  static __GPX_HD_INLINE __u16 __narrow(float __x) {
    const __u32 __bits = __float_as_uint(__x);
    const __u32 __nearest = (__bits + 0x7fff + (__bits >> 16 & 1)) >> 16;
    return __u16((__bits & 0x7fffffff) > 0x7f800000 ? 0x7fff : __nearest);
  }

  // Rounding twice can only go wrong where the first result is a tie. Doubles are slow on most
  // GPUs.
  static __GPX_HD_INLINE __u16 __fused(__u16 __a, __u16 __b, __u16 __c) {
    const float __x = ::fmaf(__widen(__a), __widen(__b), __widen(__c));
    if (__u16(__float_as_uint(__x)) != 0x8000) return __narrow(__x);
    return __through_float::__fused(__a, __b, __c);
  }
#endif
};

#undef __GPX_PTX_NARROW
#undef __GPX_PTX
#undef __GPX_PTX_3
#undef __GPX_PTX_2

template <class _Format> __GPX_HD_INLINE __u16 __narrow_float(float __x, __rounding __mode) {
  if (__mode == __round_rn || !::isfinite(__x)) return _Format::__narrow(__x);
  return __round_to_bits<_Format>(__split_real(__x), __mode);
}

// An integer that a float cannot hold exactly is too large for a half.
template <class _Format, class _Int>
__GPX_HD_INLINE __u16 __narrow_integer(_Int __x, __rounding __mode) {
  if (__mode == __round_rn && (sizeof(_Int) <= 2 || __same<_Format, __half_format>::__value))
    return _Format::__narrow(float(__x));
  return __round_to_bits<_Format>(__split_integer(__x), __mode);
}

template <class _Int> __GPX_HD_INLINE _Int __narrow_to_integer(float __x, __rounding __mode) {
  return __saturate<_Int>(__mode == __round_rn   ? ::rintf(__x)
                          : __mode == __round_ru ? ::ceilf(__x)
                          : __mode == __round_rd ? ::floorf(__x)
                                                 : __x);
}

// The scalars that have a remainder are the integers and the enumerations that convert to them.
template <class _Tp, class = typename __only_if<__scalar<_Tp>::__value>::__type,
          class = decltype(_Tp() % 1)>
struct __integral_scalar {
  typedef void __type;
};
template <class _Tp> using __if_integral = typename __integral_scalar<_Tp>::__type;
template <class _Tp>
using __if_plain_integral =
    typename __only_if<!__scalar<_Tp>::__enumerated, __if_integral<_Tp>>::__type;

// What a cast of a narrow number to an integer or to bool gives.
template <class _Int> __GPX_HD_INLINE _Int __cast_to_integer(float __x) {
  return __saturate<_Int>(__x);
}
template <> __GPX_HD_INLINE bool __cast_to_integer<bool>(float __x) { return __x != 0; }

} // namespace __gpx
