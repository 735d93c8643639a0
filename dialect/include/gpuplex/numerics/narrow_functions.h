// Arithmetic, comparisons, maths and collective operations for the types that narrow_types.h has
// just defined.

// Expands `define(Type, suffix)` for one value and for a pair.
#define __GPX_FOR_BOTH(define) define(__GPX_SINGLE, ) define(__GPX_PAIR, 2)

// Functions of a pair that apply those of one value to each half.
#define __GPX_EACH_OF_ONE(two, one)                                                                \
  __GPX_OF_ONE(two, __GPX_PAIR, __GPX_PAIR, {one(__a.x), one(__a.y)})
#define __GPX_EACH_OF_TWO(two, one)                                                                \
  __GPX_OF_TWO(two, __GPX_PAIR, __GPX_PAIR, {one(__a.x, __b.x), one(__a.y, __b.y)})
#define __GPX_WIDE_A __gpx::__wide(__a)
#define __GPX_WIDE_B __gpx::__wide(__b)

namespace __gpx {
// Clamp to [0, 1], where NaN gives 0, and to at least 0, where NaN stays.
__GPX_OF_ONE(__clamped, __GPX_SINGLE, __GPX_SINGLE, __GPX_FROM_FLOAT(::__saturatef(__GPX_WIDE_A)))
// Given a comparison with 0, ptxas 13.0 would spread a bfloat16's NaN to the other half of a pair.
__GPX_OF_ONE(__rectified, __GPX_SINGLE, __GPX_SINGLE,
             __a.__x >> 15 && __GPX_WIDE_A == __GPX_WIDE_A ? __GPX_FROM_BITS(0) : __a)
__GPX_EACH_OF_ONE(__clamped, __clamped)
__GPX_EACH_OF_ONE(__rectified, __rectified)
} // namespace __gpx

#define __GPX_APPLY(Type, operation, ...)                                                          \
  __gpx::__bit_cast<Type>(__GPX_FORMAT::operation(__VA_ARGS__))
#define __GPX_RAW_BITS(value) __gpx::__raw_bits(value)
#define __GPX_SETTLED(value) __GPX_FORMAT::__settled(__GPX_RAW_BITS(value))

#define __GPX_OPERATION(Type, name, operation)                                                     \
  __GPX_OF_TWO(name, Type, Type,                                                                   \
               __GPX_APPLY(Type, operation, __GPX_RAW_BITS(__a), __GPX_RAW_BITS(__b)))             \
  __GPX_OF_TWO(name##_sat, Type, Type, __gpx::__clamped(name(__a, __b)))                           \
  __GPX_OF_TWO(name##_rn, Type, Type,                                                              \
               __GPX_APPLY(Type, __settled,                                                        \
                           __GPX_FORMAT::operation(__GPX_SETTLED(__a), __GPX_SETTLED(__b))))
#define __GPX_FUSED(Type, name, operation, finish)                                                 \
  __GPX_HD_BUILTIN Type name(Type __a, Type __b, Type __c) {                                       \
    return finish(__GPX_APPLY(Type, operation, __GPX_RAW_BITS(__a), __GPX_RAW_BITS(__b),           \
                              __GPX_RAW_BITS(__c)));                                               \
  }
#define __GPX_ARITHMETIC(Type, pair)                                                               \
  __GPX_OPERATION(Type, __hadd##pair, __sum##pair)                                                 \
  __GPX_OPERATION(Type, __hsub##pair, __difference##pair)                                          \
  __GPX_OPERATION(Type, __hmul##pair, __product##pair)                                             \
  __GPX_OF_TWO(__h##pair##div, Type, Type,                                                         \
               __GPX_APPLY(Type, __quotient##pair, __GPX_RAW_BITS(__a), __GPX_RAW_BITS(__b)))      \
  __GPX_FUSED(Type, __hfma##pair, __fused##pair, )                                                 \
  __GPX_FUSED(Type, __hfma##pair##_sat, __fused##pair, __gpx::__clamped)                           \
  __GPX_FUSED(Type, __hfma##pair##_relu, __fused##pair, __gpx::__rectified)
__GPX_FOR_BOTH(__GPX_ARITHMETIC)
#undef __GPX_ARITHMETIC
#undef __GPX_FUSED
#undef __GPX_OPERATION
#undef __GPX_SETTLED
#undef __GPX_APPLY

__GPX_OF_ONE(__hneg, __GPX_SINGLE, __GPX_SINGLE, __GPX_FROM_BITS(__gpx::__u16(__a.__x ^ 0x8000)))
__GPX_OF_ONE(__habs, __GPX_SINGLE, __GPX_SINGLE, __GPX_FROM_BITS(__gpx::__u16(__a.__x & 0x7fff)))
__GPX_EACH_OF_ONE(__hneg2, __hneg)
__GPX_EACH_OF_ONE(__habs2, __habs)

// A complex multiply-add, with the real parts in the low halves.
__GPX_HD_BUILTIN __GPX_PAIR __hcmadd(__GPX_PAIR __a, __GPX_PAIR __b, __GPX_PAIR __c) {
  return {__hfma(__hneg(__a.y), __b.y, __hfma(__a.x, __b.x, __c.x)),
          __hfma(__a.y, __b.x, __hfma(__a.x, __b.y, __c.y))};
}

// A comparison of pairs gives 1.0 or 0.0 in each half, all ones or zeros there, or whether both
// pass.
#define __GPX_TRUTH(passes)                                                                        \
  __GPX_FROM_BITS(__gpx::__u16(passes ? __GPX_FORMAT::__bias << __GPX_FORMAT::__fraction : 0))
#define __GPX_TESTS(name, both, passes)                                                            \
  __GPX_OF_TWO(name, bool, __GPX_SINGLE, passes)                                                   \
  __GPX_OF_TWO(name##2, __GPX_PAIR, __GPX_PAIR,                                                    \
               {__GPX_TRUTH(name(__a.x, __b.x)), __GPX_TRUTH(name(__a.y, __b.y))})                 \
  __GPX_OF_TWO(name##2_mask, unsigned, __GPX_PAIR,                                                 \
               __gpx::__pack(name(__a.x, __b.x), name(__a.y, __b.y)) * 0xffff)                     \
  __GPX_OF_TWO(both, bool, __GPX_PAIR, name(__a.x, __b.x) && name(__a.y, __b.y))
__GPX_TESTS(__heq, __hbeq2, __GPX_WIDE_A == __GPX_WIDE_B)
__GPX_TESTS(__hne, __hbne2, __GPX_WIDE_A<__GPX_WIDE_B || __GPX_WIDE_A> __GPX_WIDE_B)
__GPX_TESTS(__hlt, __hblt2, __GPX_WIDE_A < __GPX_WIDE_B)
__GPX_TESTS(__hle, __hble2, __GPX_WIDE_A <= __GPX_WIDE_B)
__GPX_TESTS(__hgt, __hbgt2, __GPX_WIDE_A > __GPX_WIDE_B)
__GPX_TESTS(__hge, __hbge2, __GPX_WIDE_A >= __GPX_WIDE_B)
// These pass when either operand is NaN.
__GPX_TESTS(__hequ, __hbequ2, !__hne(__a, __b))
__GPX_TESTS(__hneu, __hbneu2, !__heq(__a, __b))
__GPX_TESTS(__hltu, __hbltu2, !__hge(__a, __b))
__GPX_TESTS(__hleu, __hbleu2, !__hgt(__a, __b))
__GPX_TESTS(__hgtu, __hbgtu2, !__hle(__a, __b))
__GPX_TESTS(__hgeu, __hbgeu2, !__hlt(__a, __b))
__GPX_OF_ONE(__hisnan, bool, __GPX_SINGLE, __habs(__a).__x > __GPX_FORMAT::__infinity)
__GPX_OF_ONE(__hisnan2, __GPX_PAIR, __GPX_PAIR,
             {__GPX_TRUTH(__hisnan(__a.x)), __GPX_TRUTH(__hisnan(__a.y))})
__GPX_OF_ONE(__hisinf, int, __GPX_SINGLE,
             __habs(__a).__x != __GPX_FORMAT::__infinity ? 0
             : __a.__x >> 15                             ? -1
                                                         : 1)
#undef __GPX_TESTS
#undef __GPX_TRUTH

#define __GPX_PICKERS(name, pick)                                                                  \
  __GPX_OF_TWO(name, __GPX_SINGLE, __GPX_SINGLE,                                                   \
               __GPX_FROM_FLOAT(pick(__GPX_WIDE_A, __GPX_WIDE_B)))                                 \
  __GPX_OF_TWO(name##_nan, __GPX_SINGLE, __GPX_SINGLE,                                             \
               __hisnan(__a) || __hisnan(__b) ? __GPX_FROM_BITS(0x7fff) : name(__a, __b))          \
  __GPX_EACH_OF_TWO(name##2, name)                                                                 \
  __GPX_EACH_OF_TWO(name##2_nan, name##_nan)
__GPX_PICKERS(__hmin, fminf)
__GPX_PICKERS(__hmax, fmaxf)
#undef __GPX_PICKERS

#define __GPX_MATHS(one, two, function)                                                            \
  __GPX_OF_ONE(one, __GPX_SINGLE, __GPX_SINGLE, __GPX_FROM_FLOAT(function(__GPX_WIDE_A)))          \
  __GPX_EACH_OF_ONE(two, one)
__GPX_MATHS(hceil, h2ceil, ceilf)
__GPX_MATHS(hcos, h2cos, cosf)
__GPX_MATHS(hexp, h2exp, expf)
__GPX_MATHS(hexp10, h2exp10, exp10f)
__GPX_MATHS(hexp2, h2exp2, exp2f)
__GPX_MATHS(hfloor, h2floor, floorf)
__GPX_MATHS(hlog, h2log, logf)
__GPX_MATHS(hlog10, h2log10, log10f)
__GPX_MATHS(hlog2, h2log2, log2f)
__GPX_MATHS(hrcp, h2rcp, 1 /)
__GPX_MATHS(hrint, h2rint, rintf)
__GPX_MATHS(hrsqrt, h2rsqrt, rsqrtf)
__GPX_MATHS(hsin, h2sin, sinf)
__GPX_MATHS(hsqrt, h2sqrt, sqrtf)
__GPX_MATHS(htanh, h2tanh, tanhf)
__GPX_MATHS(htanh_approx, h2tanh_approx, tanhf)
__GPX_MATHS(htrunc, h2trunc, truncf)
#undef __GPX_MATHS

#define __GPX_INFIX(Type, op, assign, function)                                                    \
  __GPX_OF_TWO(operator op, Type, const Type &, function(__a, __b))                                \
  __GPX_HD_BUILTIN Type &operator assign(Type &__a, const Type &__b) {                             \
    return __a = function(__a, __b);                                                               \
  }
#define __GPX_STEP(Type, op, function, unit)                                                       \
  __GPX_HD_BUILTIN Type &operator op(Type &__a) { return __a = function(__a, unit); }              \
  __GPX_HD_BUILTIN Type operator op(Type &__a, int) {                                              \
    const Type __old = __a;                                                                        \
    return __a = function(__a, unit), __old;                                                       \
  }
#define __GPX_OPERATORS(Type, pair, unit, equal, unequal, less, at_most)                           \
  __GPX_INFIX(Type, +, +=, __hadd##pair)                                                           \
  __GPX_INFIX(Type, -, -=, __hsub##pair)                                                           \
  __GPX_INFIX(Type, *, *=, __hmul##pair)                                                           \
  __GPX_INFIX(Type, /, /=, __h##pair##div)                                                         \
  __GPX_STEP(Type, ++, __hadd##pair, unit)                                                         \
  __GPX_STEP(Type, --, __hsub##pair, unit)                                                         \
  __GPX_OF_ONE(operator+, Type, const Type &, __a)                                                 \
  __GPX_OF_ONE(operator-, Type, const Type &, __hneg##pair(__a))                                   \
  __GPX_OF_TWO(operator==, bool, const Type &, equal(__a, __b))                                    \
  __GPX_OF_TWO(operator!=, bool, const Type &, unequal(__a, __b))                                  \
  __GPX_OF_TWO(operator<, bool, const Type &, less(__a, __b))                                      \
  __GPX_OF_TWO(operator>, bool, const Type &, less(__b, __a))                                      \
  __GPX_OF_TWO(operator<=, bool, const Type &, at_most(__a, __b))                                  \
  __GPX_OF_TWO(operator>=, bool, const Type &, at_most(__b, __a))
#ifdef __GPX_SINGLE_OPERATORS
__GPX_OPERATORS(__GPX_SINGLE, , __GPX_FROM_FLOAT(1), __heq, __hneu, __hlt, __hle)
#endif
#ifdef __GPX_PAIR_OPERATORS
__GPX_OPERATORS(__GPX_PAIR, 2, __GPX_NAME(__float2, 2_rn)(1), __hbeq2, __hbneu2, __hblt2, __hble2)
#endif
#undef __GPX_OPERATORS
#undef __GPX_STEP
#undef __GPX_INFIX

#define __GPX_SHUFFLE_BITS(Type, name, Operand)                                                    \
  __GPX_BUILTIN Type name##_sync(__gpx::__mask_argument __mask, __GPX_MAYBE_UNSET Type __value,    \
                                 Operand __operand, int __width = __GPX_LANES) {                   \
    return __gpx::__bit_cast<Type>(__gpx::__bits_of<Type>(                                         \
        name##_sync(__mask, unsigned(__GPX_RAW_BITS(__value)), __operand, __width)));              \
  }                                                                                                \
  __GPX_BUILTIN Type name(__GPX_MAYBE_UNSET Type __value, Operand __operand,                       \
                          int __width = __GPX_LANES) {                                             \
    return __gpx::__bit_cast<Type>(                                                                \
        __gpx::__bits_of<Type>(name(unsigned(__GPX_RAW_BITS(__value)), __operand, __width)));      \
  }
#define __GPX_COLLECTIVE(Type, pair)                                                               \
  __GPX_SHUFFLE_BITS(Type, __shfl, int)                                                            \
  __GPX_SHUFFLE_BITS(Type, __shfl_up, unsigned)                                                    \
  __GPX_SHUFFLE_BITS(Type, __shfl_down, unsigned)                                                  \
  __GPX_SHUFFLE_BITS(Type, __shfl_xor, int)                                                        \
  __GPX_BUILTIN Type atomicAdd(Type *__address, Type __value) {                                    \
    return __gpx::__fetch_update<__gpx::__scope_device>(                                           \
        __address, [__value](Type __old) { return __hadd##pair(__old, __value); });                \
  }
__GPX_FOR_BOTH(__GPX_COLLECTIVE)
#undef __GPX_COLLECTIVE
#undef __GPX_SHUFFLE_BITS

// NVRTC's loads and stores take only its own types.
#if !__GPX_DEFINE_BUILTINS
#define __GPX_LOAD(Type, name)                                                                     \
  __GPX_BUILTIN Type name(const Type *__address) {                                                 \
    return __gpx::__bit_cast<Type>(                                                                \
        name(reinterpret_cast<const __gpx::__bits_of<Type> *>(__address)));                        \
  }
#define __GPX_STORE(Type, name)                                                                    \
  __GPX_BUILTIN void name(Type *__address, Type __value) {                                         \
    name(reinterpret_cast<__gpx::__bits_of<Type> *>(__address), __GPX_RAW_BITS(__value));          \
  }
#define __GPX_ACCESSES(Type, pair)                                                                 \
  __GPX_LOAD(Type, __ldg)                                                                          \
  __GPX_LOAD(Type, __ldca)                                                                         \
  __GPX_LOAD(Type, __ldcs)                                                                         \
  __GPX_LOAD(Type, __ldlu)                                                                         \
  __GPX_LOAD(Type, __ldcg)                                                                         \
  __GPX_LOAD(Type, __ldcv)                                                                         \
  __GPX_STORE(Type, __stwb)                                                                        \
  __GPX_STORE(Type, __stcg) __GPX_STORE(Type, __stcs) __GPX_STORE(Type, __stwt)
__GPX_FOR_BOTH(__GPX_ACCESSES)
#undef __GPX_ACCESSES
#undef __GPX_STORE
#undef __GPX_LOAD
#endif

#undef __GPX_RAW_BITS
#undef __GPX_WIDE_B
#undef __GPX_WIDE_A
#undef __GPX_EACH_OF_TWO
#undef __GPX_EACH_OF_ONE
#undef __GPX_FOR_BOTH
#undef __GPX_OF_TWO
#undef __GPX_OF_ONE
#undef __GPX_FROM_FLOAT
#undef __GPX_FROM_BITS

// What the including header defined.
#undef __GPX_SINGLE
#undef __GPX_PAIR
#undef __GPX_SINGLE_RAW
#undef __GPX_PAIR_RAW
#undef __GPX_OTHER
#undef __GPX_FORMAT
#undef __GPX_NAME
#undef __GPX_MAKE
#undef __GPX_BROADCAST
#undef __GPX_CONVERSIONS
#undef __GPX_SINGLE_OPERATORS
#undef __GPX_PAIR_OPERATORS
