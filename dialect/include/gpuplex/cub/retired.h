// The operators, helpers and iterators that CUB 3 dropped and that many kernels still use. They
// suit the toolkit's CUB as well as ours.
#pragma once

#include <cub/thread/thread_operators.cuh>
#include <cub/version.cuh>
#include <cuda/std/iterator>
#include <gpuplex/collective.h>

#if defined __GPX_OWN_CUB || CUB_VERSION >= 300000

#define CUB_MAX(a, b) (((b) > (a)) ? (b) : (a))
#define CUB_MIN(a, b) (((b) < (a)) ? (b) : (a))
#define CUB_QUOTIENT_FLOOR(a, b) ((a) / (b))
#define CUB_QUOTIENT_CEILING(a, b) (((a) + (b)-1) / (b))
#define CUB_ROUND_UP_NEAREST(a, b) (CUB_QUOTIENT_CEILING(a, b) * (b))
#define CUB_ROUND_DOWN_NEAREST(a, b) ((a) / (b) * (b))
#ifndef CUB_PTX_WARP_THREADS
#define CUB_PTX_WARP_THREADS __GPX_LANES
#endif

namespace cub {

#define __GPX_OPERATOR(name, ...)                                                                  \
  struct name {                                                                                    \
    template <class _Tp, class _Up>                                                                \
    __GPX_HD_INLINE auto operator()(const _Tp &__a, const _Up &__b) const {                        \
      return __VA_ARGS__;                                                                          \
    }                                                                                              \
  };
__GPX_OPERATOR(Sum, __a + __b)
__GPX_OPERATOR(Difference, __a - __b)
__GPX_OPERATOR(Division, __a / __b)
__GPX_OPERATOR(Max, CUB_MAX(__a, __b))
__GPX_OPERATOR(Min, CUB_MIN(__a, __b))
__GPX_OPERATOR(Equality, __a == __b)
__GPX_OPERATOR(Inequality, __a != __b)
#undef __GPX_OPERATOR

template <int _Value> struct Int2Type { static constexpr int VALUE = _Value; };

template <class _Tp, class _Up> __GPX_HOST_DEVICE constexpr _Tp DivideAndRoundUp(_Tp __a, _Up __b) {
  return static_cast<_Tp>(__a / __b + (__a % __b != 0));
}

__GPX_BUILTIN unsigned LaneId() { return __gpx::__lane(); }
__GPX_BUILTIN unsigned WarpId() { return __gpx::__rank_in_block() / __GPX_LANES; }
__GPX_BUILTIN __gpx::__lane_mask LaneMaskLt() { return __gpx::__first_lanes(LaneId()); }
__GPX_BUILTIN __gpx::__lane_mask LaneMaskLe() { return __gpx::__first_lanes(LaneId() + 1); }
__GPX_BUILTIN __gpx::__lane_mask LaneMaskGt() { return ~LaneMaskLe(); }
__GPX_BUILTIN __gpx::__lane_mask LaneMaskGe() { return ~LaneMaskLt(); }
__GPX_BUILTIN void CTA_SYNC() { __syncthreads(); }
__GPX_BUILTIN unsigned BFE(__gpx::__u64 __bits, unsigned __start, unsigned __count) {
  return unsigned(__bits >> __start & ((1ull << __count) - 1));
}

// An iterator whose items are computed from a position, which is a number or another iterator.
template <class _Self, class _Tp, class _Position, class _Offset> struct __computed {
  typedef _Self self_type;
  typedef _Tp value_type, reference, *pointer;
  typedef _Offset difference_type;
  typedef ::cuda::std::random_access_iterator_tag iterator_category;
  _Position __at;

  __GPX_HD_INLINE _Tp operator[](_Offset __steps) const { return *(*this + __steps); }
  __GPX_HD_INLINE _Self &operator+=(_Offset __steps) {
    __at = _Position(__at + __steps);
    return static_cast<_Self &>(*this);
  }
  __GPX_HD_INLINE _Self &operator-=(_Offset __steps) { return *this += -__steps; }
  __GPX_HD_INLINE _Self operator+(_Offset __steps) const {
    return _Self(static_cast<const _Self &>(*this)) += __steps;
  }
  __GPX_HD_INLINE _Self operator-(_Offset __steps) const { return *this + -__steps; }
  __GPX_HD_INLINE _Offset operator-(const _Self &__other) const {
    return _Offset(__at - __other.__at);
  }
  __GPX_HD_INLINE _Self &operator++() { return *this += 1; }
  __GPX_HD_INLINE _Self operator++(int) { return (*this += 1) - 1; }
  __GPX_HD_INLINE bool operator==(const _Self &__other) const { return __at == __other.__at; }
  __GPX_HD_INLINE bool operator!=(const _Self &__other) const { return !(__at == __other.__at); }
};

template <class _Tp, class _Offset = ptrdiff_t>
struct CountingInputIterator : __computed<CountingInputIterator<_Tp, _Offset>, _Tp, _Tp, _Offset> {
  __GPX_HD_INLINE CountingInputIterator(const _Tp &__first)
      : CountingInputIterator::__computed{__first} {}
  __GPX_HD_INLINE _Tp operator*() const { return this->__at; }
};

template <class _Tp, class _Offset = ptrdiff_t>
struct ConstantInputIterator
    : __computed<ConstantInputIterator<_Tp, _Offset>, _Tp, _Offset, _Offset> {
  _Tp __item;
  __GPX_HD_INLINE ConstantInputIterator(_Tp __always, _Offset __first = 0)
      : ConstantInputIterator::__computed{__first}, __item(__always) {}
  __GPX_HD_INLINE _Tp operator*() const { return __item; }
};

template <class _Tp, class _Fn, class _It, class _Offset = ptrdiff_t>
struct TransformInputIterator
    : __computed<TransformInputIterator<_Tp, _Fn, _It, _Offset>, _Tp, _It, _Offset> {
  _Fn __fn;
  __GPX_HD_INLINE TransformInputIterator(_It __first, _Fn __change)
      : TransformInputIterator::__computed{__first}, __fn(__change) {}
  __GPX_HD_INLINE _Tp operator*() const { return __fn(*this->__at); }
};

#ifdef __GPX_OWN_CUB // The toolkit's CUB has kept this one.
template <CacheLoadModifier _How, class _Tp, class _Offset = ptrdiff_t>
struct CacheModifiedInputIterator
    : __computed<CacheModifiedInputIterator<_How, _Tp, _Offset>, _Tp, const _Tp *, _Offset> {
  __GPX_HD_INLINE CacheModifiedInputIterator(const _Tp *__first)
      : CacheModifiedInputIterator::__computed{__first} {}
  __GPX_INLINE _Tp operator*() const { return ThreadLoad<_How>(this->__at); }
};
#endif

} // namespace cub

#endif
