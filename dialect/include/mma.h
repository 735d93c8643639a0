// nvcuda::wmma: products of small matrices that a warp holds. NVIDIA's GPUs from compute capability
// 8.0 use their tensor cores; all others shuffle the operands and do plain arithmetic.
#pragma once

#include <gpuplex/wmma/fragments.h>

namespace nvcuda {
namespace wmma {

// Adds to a sum the products of the elements in two stored values.
template <class _Tp> struct __multiply_add {
  template <class _Sum> __GPX_INLINE _Sum operator()(_Tp __a, _Tp __b, _Sum __sum) const {
    return __sum + __widen(__a) * __widen(__b);
  }
  __GPX_INLINE double operator()(double __a, double __b, double __sum) const {
    return fma(__a, __b, __sum);
  }
  static __GPX_INLINE float __widen(__half __item) { return __half2float(__item); }
  static __GPX_INLINE float __widen(__nv_bfloat16 __item) { return __bfloat162float(__item); }
  static __GPX_INLINE int __widen(signed char __item) { return __item; }
  static __GPX_INLINE int __widen(unsigned char __item) { return __item; }
};
template <> struct __multiply_add<precision::tf32> {
  static __GPX_INLINE float __cut(float __item) {
    return __gpx::__bit_cast<float>(__gpx::__bit_cast<unsigned>(__item) & ~0x1fffu);
  }
  __GPX_INLINE float operator()(float __a, float __b, float __sum) const {
    return __sum + __cut(__a) * __cut(__b);
  }
};
struct __multiply_nibbles {
  template <class _Word> __GPX_INLINE int operator()(_Word __a, _Word __b, int __sum) const {
    for (int __shift = 0; __shift < 32; __shift += 4)
      __sum +=
          int(_Word(unsigned(__a) << __shift) >> 28) * int(_Word(unsigned(__b) << __shift) >> 28);
    return __sum;
  }
};
template <> struct __multiply_add<experimental::precision::u4> : __multiply_nibbles {};
template <> struct __multiply_add<experimental::precision::s4> : __multiply_nibbles {};
struct __count_bits {
  experimental::bmmaBitOp __op;
  __GPX_INLINE int operator()(unsigned __a, unsigned __b, int __sum) const {
    return __sum + __popc(__op == experimental::bmmaBitOpXOR ? __a ^ __b : __a & __b);
  }
};

// A lane's part of an operand, without the repeats, as words.
template <class _Fragment> struct __words_of {
  typedef typename _Fragment::element_type _Stored;
  unsigned __word[_Fragment::__distinct * sizeof(_Stored) / 4];
  __GPX_INLINE explicit __words_of(const _Fragment &__from) {
    __gpx::__copy_bytes(__word, __from.x, sizeof __word);
  }
  __GPX_INLINE _Fragment __from_lane(unsigned __source) const {
    const __words_of __theirs =
        __gpx::__read_lane(~__gpx::__lane_mask(0), *this, __gpx::__lane() / 32 * 32 + __source);
    _Fragment __result;
    __gpx::__copy_bytes(__result.x, __theirs.__word, sizeof __word);
    return __result;
  }
};

// A lane's sums need the rows of its own quad and the columns of two others. Each round fetches
// the part of them that one lane of each quad holds.
template <class _Sum, class _Tall, class _Wide, class _Step>
__GPX_INLINE void __multiply(_Sum *__sums, const _Tall &__tall, const _Wide &__wide, _Step __step) {
  for (unsigned __round = 0; __round < 4; __round++) {
    const _Tall __p = __words_of<_Tall>(__tall).__from_lane(4 * __quad() + __round);
    __GPX_UNROLL
    for (int __side = 0; __side < 2; __side++) {
      unsigned __column = 2 * __lane_in_quad() + unsigned(__side);
      const _Wide __q = __words_of<_Wide>(__wide).__from_lane(4 * __column + __round);
      __GPX_UNROLL
      for (int __tile = 0; __tile < _Tall::__rows * _Wide::__rows; __tile++) {
        _Sum &__sum = __sums[2 * __tile + __side];
        __GPX_UNROLL
        for (int __k = 0; __k < _Tall::__runs * _Tall::__run; __k++) {
          const int __nth = __k / _Tall::__run, __within = __k % _Tall::__run;
          __sum = __step(__p.x[_Tall::__start(__tile % _Tall::__rows, __nth) + __within],
                         __q.x[_Wide::__start(__tile / _Tall::__rows, __nth) + __within], __sum);
        }
      }
    }
  }
}

#if defined GPX_BACKEND_CUDA && __GPX_ARCH >= 800
// One instruction multiplies 16 rows of the tall operand by 8 columns of the wide one.
#define __GPX_TENSOR_CORES(Type, Sum, ...)                                                         \
  template <class _Tall, class _Wide>                                                              \
  __GPX_INLINE void __multiply(Sum *__sums, const _Tall &__tall, const _Wide &__wide,              \
                               __multiply_add<Type>) {                                             \
    const __words_of<_Tall> __rows(__tall);                                                        \
    const __words_of<_Wide> __columns(__wide);                                                     \
    __GPX_UNROLL for (int __i = 0; __i < _Tall::__rows / 2 * _Wide::__rows; __i++) {               \
      const unsigned *__p = __rows.__word + __i % (_Tall::__rows / 2) * 2 * _Tall::__runs;         \
      const unsigned *__q = __columns.__word + __i / (_Tall::__rows / 2) * _Wide::__runs;          \
      Sum *__s = __sums + 4 * __i;                                                                 \
      asm volatile(__VA_ARGS__);                                                                   \
    }                                                                                              \
  }
#define __GPX_FLOATS(Type, shape, name)                                                            \
  __GPX_TENSOR_CORES(Type, float,                                                                  \
                     "mma.sync.aligned." shape ".row.col.f32." name "." name ".f32 "               \
                     "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"             \
                     : "+f"(__s[0]), "+f"(__s[1]), "+f"(__s[2]), "+f"(__s[3])                      \
                     : "r"(__p[0]), "r"(__p[1]), "r"(__p[2]), "r"(__p[3]), "r"(__q[0]),            \
                       "r"(__q[1]))
#define __GPX_INTEGERS(Type, name)                                                                 \
  __GPX_TENSOR_CORES(Type, int,                                                                    \
                     "mma.sync.aligned.m16n8k16.row.col.s32." name "." name ".s32 "                \
                     "{%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"                         \
                     : "+r"(__s[0]), "+r"(__s[1]), "+r"(__s[2]), "+r"(__s[3])                      \
                     : "r"(__p[0]), "r"(__p[1]), "r"(__q[0]))
__GPX_FLOATS(__half, "m16n8k16", "f16")
__GPX_FLOATS(__nv_bfloat16, "m16n8k16", "bf16")
__GPX_FLOATS(precision::tf32, "m16n8k8", "tf32")
__GPX_INTEGERS(signed char, "s8")
__GPX_INTEGERS(unsigned char, "u8")
#undef __GPX_INTEGERS
#undef __GPX_FLOATS
#undef __GPX_TENSOR_CORES

template <class _Tall, class _Wide>
__GPX_INLINE void __multiply(double *__sums, const _Tall &__tall, const _Wide &__wide,
                             __multiply_add<double>) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
               : "+d"(__sums[0]), "+d"(__sums[1])
               : "d"(__tall.x[0]), "d"(__wide.x[0]));
}
#endif

template <bool _Transposed> struct __product {
  template <class _Sum, class _Left, class _Right, class _Step>
  static __GPX_INLINE void __add(_Sum *__sums, const _Left &__a, const _Right &__b, _Step __step) {
    wmma::__multiply(__sums, __a, __b, __step);
  }
};
template <> struct __product<true> {
  template <class _Sum, class _Left, class _Right, class _Step>
  static __GPX_INLINE void __add(_Sum *__sums, const _Left &__a, const _Right &__b, _Step __step) {
    wmma::__multiply(__sums, __b, __a, __step);
  }
};

// A sum of floats starts from C. One of integers starts from 0, where it cannot overflow, and C is
// added last, so that it can wrap round or saturate.
__GPX_BUILTIN float __begin_sum(__half __c) { return __half2float(__c); }
__GPX_BUILTIN float __begin_sum(float __c) { return __c; }
__GPX_BUILTIN double __begin_sum(double __c) { return __c; }
__GPX_BUILTIN int __begin_sum(int) { return 0; }
template <class _Tp> __GPX_INLINE void __end_sum(__half &__d, float __sum, _Tp, bool) {
  __d = __float2half(__sum);
}
template <class _Sum, class _Tp> __GPX_INLINE void __end_sum(_Sum &__d, _Sum __sum, _Tp, bool) {
  __d = __sum;
}
__GPX_BUILTIN void __end_sum(int &__d, int __sum, int __c, bool __saturate) {
  const long long __exact = static_cast<long long>(__sum) + __c;
  __d = int(unsigned(__sum) + unsigned(__c));
  if (__saturate && __d != __exact) __d = __exact < 0 ? -0x7fffffff - 1 : 0x7fffffff;
}

template <class _Sum, bool _Transposed, class _Result, class _Left, class _Right, class _Start,
          class _Step>
__GPX_INLINE void __accumulate(_Result &__d, const _Left &__a, const _Right &__b, const _Start &__c,
                               _Step __step, bool __saturate) {
  _Sum __sums[_Result::num_elements];
  __GPX_UNROLL
  for (int __i = 0; __i < __d.num_elements; __i++) __sums[__i] = wmma::__begin_sum(__c.x[__i]);
  __product<_Transposed>::__add(__sums, __a, __b, __step);
  __GPX_UNROLL
  for (int __i = 0; __i < __d.num_elements; __i++)
    wmma::__end_sum(__d.x[__i], __sums[__i], __c.x[__i], __saturate);
}

template <__GPX_SHAPE, class _Result, class _Tp, class _LayoutA, class _LayoutB, class _Start>
__GPX_INLINE void mma_sync(__GPX_FRAGMENT(accumulator, _Result) & __d,
                           const __GPX_FRAGMENT(matrix_a, _Tp, _LayoutA) & __a,
                           const __GPX_FRAGMENT(matrix_b, _Tp, _LayoutB) & __b,
                           const __GPX_FRAGMENT(accumulator, _Start) & __c,
                           bool __saturate = false) {
  wmma::__accumulate<typename __element<_Tp>::__sum, __shape<_Rows, _Columns>::__transposed>(
      __d, __a, __b, __c, __multiply_add<_Tp>(), __saturate);
}

template <__GPX_SHAPE>
__GPX_INLINE void
bmma_sync(__GPX_FRAGMENT(accumulator, int) & __d,
          const __GPX_FRAGMENT(matrix_a, experimental::precision::b1, row_major) & __a,
          const __GPX_FRAGMENT(matrix_b, experimental::precision::b1, col_major) & __b,
          const __GPX_FRAGMENT(accumulator, int) & __c,
          experimental::bmmaBitOp __op = experimental::bmmaBitOpXOR,
          experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  wmma::__accumulate<int, false>(__d, __a, __b, __c, __count_bits{__op}, false);
}

} // namespace wmma
} // namespace nvcuda

#undef __GPX_FRAGMENT
#undef __GPX_SHAPE
