// CUB's types, operators and helpers for one thread, which all of its other parts use.
#pragma once

#if __cplusplus < 201703L
#error "CUB needs -std=c++17 or later"
#endif

#include <cuda/cmath>
#include <cuda/functional>
#include <cuda/std/limits>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <gpuplex/collective.h>

#define __GPX_OWN_CUB
#define CUB_VERSION 200800
#define CUB_MAJOR_VERSION 2
#define CUB_MINOR_VERSION 8
#define CUB_SUBMINOR_VERSION 0
#define CUB_NS_QUALIFIER ::cub

// Goes through a thread's items.
#define __GPX_EACH(index, count) __GPX_UNROLL for (int index = 0; index < (count); index++)

namespace cub {

struct NullType {};

template <int _Value> struct Log2 {
  static constexpr int VALUE =
      _Value <= 1 ? 0 : 1 + Log2<(_Value <= 1 ? 0 : (_Value + 1) / 2)>::VALUE;
};
template <> struct Log2<0> { static constexpr int VALUE = 0; };
template <int _Value> struct PowerOfTwo {
  static constexpr bool VALUE = (_Value & (_Value - 1)) == 0;
};

template <class _Tp> struct Uninitialized {
  __gpx::__raw<_Tp> __room;
  __GPX_INLINE _Tp &Alias() { return __room[0]; }
};

template <class _Key, class _Value> struct KeyValuePair {
  typedef _Key Key;
  typedef _Value Value;
  _Key key;
  _Value value;
  KeyValuePair() = default;
  __GPX_HD_INLINE KeyValuePair(const _Key &__key, const _Value &__value)
      : key(__key), value(__value) {}
  __GPX_HD_INLINE bool operator!=(const KeyValuePair &__other) const {
    return value != __other.value || key != __other.key;
  }
};

// Turns numbers into unsigned integers that are in the same order, and back.
template <class _Tp> struct NumericTraits {
  typedef __gpx::__bits_of<_Tp> UnsignedBits;
  static constexpr bool __is_float = !cuda::std::is_integral_v<_Tp>;
  static constexpr UnsignedBits __sign =
      cuda::std::numeric_limits<_Tp>::is_signed ? UnsignedBits(1ull << (8 * sizeof(_Tp) - 1)) : 0;
  static constexpr UnsignedBits MAX_KEY = UnsignedBits(~__sign);
  static constexpr UnsignedBits LOWEST_KEY = __is_float ? UnsignedBits(~0ull) : __sign;
  static_assert(cuda::std::numeric_limits<_Tp>::is_specialized, "CUB's keys must be numbers");

  static __GPX_HD_INLINE UnsignedBits TwiddleIn(UnsignedBits __bits) {
    return UnsignedBits(__is_float && (__bits & __sign) ? ~__bits : __bits ^ __sign);
  }
  static __GPX_HD_INLINE UnsignedBits TwiddleOut(UnsignedBits __bits) {
    return UnsignedBits(__is_float && !(__bits & __sign) ? ~__bits : __bits ^ __sign);
  }
  static __GPX_INLINE _Tp Max() { return cuda::std::numeric_limits<_Tp>::max(); }
  static __GPX_INLINE _Tp Lowest() { return cuda::std::numeric_limits<_Tp>::lowest(); }
};
template <class _Tp> struct Traits : NumericTraits<cuda::std::remove_cv_t<_Tp>> {};
template <class _Tp> struct FpLimits : NumericTraits<_Tp> {};

// Of equal values, these choose the one with the smaller key.
#define __GPX_ARG(name, op)                                                                        \
  struct name {                                                                                    \
    template <class _Pair>                                                                         \
    __GPX_HD_INLINE _Pair operator()(const _Pair &__a, const _Pair &__b) const {                   \
      return __b.value op __a.value || (__b.value == __a.value && __b.key < __a.key) ? __b : __a;  \
    }                                                                                              \
  };
__GPX_ARG(ArgMax, >)
__GPX_ARG(ArgMin, <)
#undef __GPX_ARG

template <class _Equal> struct InequalityWrapper {
  _Equal op;
  __GPX_HD_INLINE InequalityWrapper(_Equal __op) : op(__op) {}
  template <class _Tp, class _Up> __GPX_HD_INLINE bool operator()(_Tp &&__a, _Up &&__b) {
    return !op(__a, __b);
  }
};

template <class _To> struct CastOp {
  template <class _Tp> __GPX_HD_INLINE _To operator()(_Tp &&__item) const { return _To(__item); }
};

// For scans of pairs that start afresh: at a pair whose key is not 0, or where the key changes.
#define __GPX_SEGMENTED(name, starts_afresh, new_key)                                              \
  template <class _Op> struct name {                                                               \
    _Op op;                                                                                        \
    name() = default;                                                                              \
    __GPX_HD_INLINE name(_Op __op) : op(__op) {}                                                   \
    template <class _Pair> __GPX_HD_INLINE _Pair operator()(const _Pair &__a, const _Pair &__b) {  \
      _Pair __result = __b;                                                                        \
      if (!(starts_afresh)) __result.value = op(__a.value, __b.value);                             \
      __result.key = new_key;                                                                      \
      return __result;                                                                             \
    }                                                                                              \
  };
__GPX_SEGMENTED(ReduceBySegmentOp, __b.key, __a.key + __b.key)
__GPX_SEGMENTED(ReduceByKeyOp, !(__a.key == __b.key), __b.key)
#undef __GPX_SEGMENTED

__GPX_BUILTIN int RowMajorTid(int __x, int __y, int __z) {
  return (__z == 1 ? 0 : int(threadIdx.z) * __x * __y) + (__y == 1 ? 0 : int(threadIdx.y) * __x) +
         int(threadIdx.x);
}

template <int _Lanes> __GPX_INLINE __gpx::__lane_mask WarpMask(unsigned __warp) {
  const bool __has_siblings = PowerOfTwo<_Lanes>::VALUE && _Lanes < __GPX_LANES;
  return __gpx::__first_lanes(_Lanes) << (__has_siblings ? __warp * _Lanes : 0);
}

// Shuffles of any type within a logical warp. A lane whose source is out of range keeps its item.
template <int _Lanes, class _Tp>
__GPX_INLINE _Tp ShuffleUp(_Tp __item, int __distance, int __first, __gpx::__u64 __mask) {
  const bool __inside = int(__gpx::__lane() % _Lanes) - __distance >= __first;
  return __gpx::__shuffle(__gpx::__masked(__mask), __item,
                          __gpx::__lane() - unsigned(__inside ? __distance : 0));
}
template <int _Lanes, class _Tp>
__GPX_INLINE _Tp ShuffleDown(_Tp __item, int __distance, int __last, __gpx::__u64 __mask) {
  const int __rank = int(__gpx::__lane() % _Lanes) + __distance;
  const bool __inside = __rank <= __last && __rank < _Lanes;
  return __gpx::__shuffle(__gpx::__masked(__mask), __item,
                          __gpx::__lane() + unsigned(__inside ? __distance : 0));
}
template <int _Lanes, class _Tp>
__GPX_INLINE _Tp ShuffleIndex(_Tp __item, int __source, __gpx::__u64 __mask) {
  return __gpx::__shuffle(__gpx::__masked(__mask), __item,
                          __gpx::__lane() / _Lanes * _Lanes + unsigned(__source) % _Lanes);
}

template <class _Tp, size_t _Items, class _Op>
__GPX_INLINE auto ThreadReduce(const _Tp (&__items)[_Items], _Op __op) {
  auto __total = cuda::std::decay_t<decltype(__op(__items[0], __items[0]))>(__items[0]);
  __GPX_EACH (__i, int(_Items) - 1) __total = __op(__total, __items[__i + 1]);
  return __total;
}
template <class _Tp, size_t _Items, class _Op, class _Start>
__GPX_INLINE auto ThreadReduce(const _Tp (&__items)[_Items], _Op __op, _Start __start) {
  auto __total = cuda::std::decay_t<decltype(__op(__start, __items[0]))>(__start);
  __GPX_EACH (__i, int(_Items)) __total = __op(__total, __items[__i]);
  return __total;
}

enum CacheLoadModifier {
  LOAD_DEFAULT,
  LOAD_CA,
  LOAD_CG,
  LOAD_CS,
  LOAD_CV,
  LOAD_LDG,
  LOAD_VOLATILE
};
enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT, STORE_VOLATILE };

// The widest integer that a type can be cut into.
template <class _Tp>
using __piece_of =
    typename __gpx::__unsigned_of_size<(alignof(_Tp) < 8 ? alignof(_Tp) : 8)>::__type;

// The modifiers that pass by the nearest cache become volatile accesses. The others are only hints.
template <CacheLoadModifier _How, class _It> __GPX_INLINE auto ThreadLoad(_It __from) {
  if constexpr (cuda::std::is_pointer_v<_It> &&
                (_How == LOAD_CG || _How == LOAD_CV || _How == LOAD_VOLATILE)) {
    typedef cuda::std::remove_cvref_t<decltype(*__from)> _Tp;
    __gpx::__raw<_Tp> __item;
    __GPX_EACH (__i, int(sizeof(_Tp) / sizeof(__piece_of<_Tp>)))
      reinterpret_cast<__piece_of<_Tp> *>(&__item)[__i] =
          reinterpret_cast<const volatile __piece_of<_Tp> *>(__from)[__i];
    return __item[0];
  } else {
    return *__from;
  }
}
template <CacheStoreModifier _How, class _It, class _Tp>
__GPX_INLINE void ThreadStore(_It __to, _Tp __item) {
  if constexpr (cuda::std::is_same_v<_It, _Tp *> &&
                (_How == STORE_CG || _How == STORE_WT || _How == STORE_VOLATILE)) {
    __GPX_EACH (__i, int(sizeof(_Tp) / sizeof(__piece_of<_Tp>)))
      reinterpret_cast<volatile __piece_of<_Tp> *>(__to)[__i] =
          reinterpret_cast<const __piece_of<_Tp> *>(&__item)[__i];
  } else {
    *__to = __item;
  }
}

// The threads that carry out a collective operation: a block, or a logical warp.
template <int _Xs, int _Ys, int _Zs> struct __block_team {
  static constexpr int __threads = _Xs * _Ys * _Zs;
  static __GPX_INLINE int __rank() { return RowMajorTid(_Xs, _Ys, _Zs); }
  static __GPX_INLINE void __sync() { __syncthreads(); }
};

// A warp has several logical warps only if their size is a power of two.
template <int _Lanes> struct __warp_team {
  static_assert(_Lanes >= 1 && _Lanes <= __GPX_LANES, "a logical warp cannot exceed warpSize");
  static constexpr int __threads = _Lanes;
  static __GPX_INLINE int __rank() {
    return int(PowerOfTwo<_Lanes>::VALUE ? __gpx::__lane() % _Lanes : __gpx::__lane());
  }
  static __GPX_INLINE __gpx::__lane_mask __lanes() {
    return WarpMask<_Lanes>(__gpx::__lane() / _Lanes);
  }
  static __GPX_INLINE void __sync() { __gpx::__meet(__lanes()); }
  template <class _Tp> static __GPX_INLINE _Tp __read(const _Tp &__item, int __source) {
    return __gpx::__read_lane(__lanes(), __item,
                              (__gpx::__lane() + unsigned(__source - __rank())) % __GPX_LANES);
  }
};

// The constructors of a collective class, given `TempStorage`. Without an argument it has shared
// memory of its own.
#define __GPX_STORAGE(name)                                                                        \
  __GPX_INLINE name(TempStorage &__given) : __storage(__given) {}                                  \
  __GPX_INLINE name() : __storage(__own_storage()) {}                                              \
  static __GPX_INLINE TempStorage &__own_storage() {                                               \
    __shared__ TempStorage __own;                                                                  \
    return __own;                                                                                  \
  }                                                                                                \
  TempStorage &__storage;

} // namespace cub

#include <gpuplex/cub/retired.h>
