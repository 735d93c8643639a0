// BlockDiscontinuity and BlockAdjacentDifference, which look at each item's neighbours in the tile.
#pragma once

#include <gpuplex/cub/basics.h>

namespace cub {

template <class _Tp, class _Team> class __neighbours {
public:
  struct TempStorage {
    __gpx::__raw<_Tp, _Team::__threads> __firsts, __lasts;
  };
  __GPX_STORAGE(__neighbours)

protected:
  template <int _Items> __GPX_INLINE void __share_ends(const _Tp (&__items)[_Items]) {
    __storage.__firsts[size_t(_Team::__rank())] = __items[0];
    __storage.__lasts[size_t(_Team::__rank())] = __items[_Items - 1];
    __syncthreads();
  }

  // Sets each result to `__fn(item, its neighbour, its place in the tile)`. The neighbour is the
  // next item if `_Step` is 1 and the previous if it is -1. Past the tile's end it is `__outside`,
  // and without that the result is `__alone(item)`. The results may be the items themselves.
  template <int _Step, int _Items, class _Result, class _Fn, class _Alone>
  __GPX_INLINE void __visit(const _Tp (&__items)[_Items], _Result (&__results)[_Items],
                            const _Tp *__outside, _Fn __fn, _Alone __alone) {
    const int __first = _Team::__rank() * _Items, __next = _Team::__rank() + _Step;
    __GPX_EACH (__count, _Items - 1) {
      const int __i = _Step > 0 ? __count : _Items - 1 - __count;
      __results[__i] = __fn(__items[__i], __items[__i + _Step], __first + __i);
    }
    const int __end = _Step > 0 ? _Items - 1 : 0;
    if (__next >= 0 && __next < _Team::__threads)
      __results[__end] =
          __fn(__items[__end], (_Step > 0 ? __storage.__firsts : __storage.__lasts)[size_t(__next)],
               __first + __end);
    else if (__outside) __results[__end] = __fn(__items[__end], *__outside, __first + __end);
    else __results[__end] = __alone(__items[__end]);
  }
};

template <class _Tp, int _Xs, int _Ys = 1, int _Zs = 1, int = 0>
class BlockDiscontinuity : public __neighbours<_Tp, __block_team<_Xs, _Ys, _Zs>> {
  // The operator gets two neighbours in order and, if it takes that too, the second one's place.
  template <int _Step, int _Items, class _Flag, class _Op>
  __GPX_INLINE void __flag(_Flag (&__flags)[_Items], _Tp (&__items)[_Items], _Op &__op,
                           const _Tp *__outside) {
    auto __differ = [&](const _Tp &__own, const _Tp &__other, int __place) {
      const _Tp &__a = _Step > 0 ? __own : __other, &__b = _Step > 0 ? __other : __own;
      if constexpr (cuda::std::is_invocable_v<_Op &, const _Tp &, const _Tp &, int>)
        return _Flag(__op(__a, __b, __place + (_Step > 0)));
      else return (void)__place, _Flag(__op(__a, __b));
    };
    this->template __visit<_Step>(__items, __flags, __outside, __differ,
                                  [](const _Tp &) { return _Flag(1); });
  }

public:
  using BlockDiscontinuity::__neighbours::__neighbours;

#define __GPX_HEADS _Flag(&__heads)[_Items]
#define __GPX_TAILS _Flag(&__tails)[_Items]
#define __GPX_REST _Tp(&__items)[_Items], _Op __op
#define __GPX_FLAG(name, parameters, ...)                                                          \
  template <int _Items, class _Flag, class _Op> __GPX_INLINE void name parameters {                \
    this->__share_ends(__items);                                                                   \
    __VA_ARGS__;                                                                                   \
  }
#define __GPX_BEFORE(outside) __flag<-1>(__heads, __items, __op, outside)
#define __GPX_AFTER(outside) __flag<1>(__tails, __items, __op, outside)
  __GPX_FLAG(FlagHeads, (__GPX_HEADS, __GPX_REST), __GPX_BEFORE(nullptr))
  __GPX_FLAG(FlagHeads, (__GPX_HEADS, __GPX_REST, _Tp __before), __GPX_BEFORE(&__before))
  __GPX_FLAG(FlagTails, (__GPX_TAILS, __GPX_REST), __GPX_AFTER(nullptr))
  __GPX_FLAG(FlagTails, (__GPX_TAILS, __GPX_REST, _Tp __after), __GPX_AFTER(&__after))
  __GPX_FLAG(FlagHeadsAndTails, (__GPX_HEADS, __GPX_TAILS, __GPX_REST), __GPX_BEFORE(nullptr),
             __GPX_AFTER(nullptr))
  __GPX_FLAG(FlagHeadsAndTails, (__GPX_HEADS, __GPX_TAILS, _Tp __after, __GPX_REST),
             __GPX_BEFORE(nullptr), __GPX_AFTER(&__after))
  __GPX_FLAG(FlagHeadsAndTails, (__GPX_HEADS, _Tp __before, __GPX_TAILS, __GPX_REST),
             __GPX_BEFORE(&__before), __GPX_AFTER(nullptr))
  __GPX_FLAG(FlagHeadsAndTails, (__GPX_HEADS, _Tp __before, __GPX_TAILS, _Tp __after, __GPX_REST),
             __GPX_BEFORE(&__before), __GPX_AFTER(&__after))
#undef __GPX_AFTER
#undef __GPX_BEFORE
#undef __GPX_FLAG
#undef __GPX_REST
#undef __GPX_TAILS
#undef __GPX_HEADS
};

template <class _Tp, int _Xs, int _Ys = 1, int _Zs = 1, int = 0>
class BlockAdjacentDifference : public __neighbours<_Tp, __block_team<_Xs, _Ys, _Zs>> {
  static constexpr int __everything = 0x7fffffff;

  // An item that is not valid, or has no valid neighbour, is copied.
  template <int _Step, int _Items, class _Result, class _Op>
  __GPX_INLINE void __subtract(_Tp (&__items)[_Items], _Result (&__results)[_Items], _Op &__op,
                               int __valid, const _Tp *__outside) {
    auto __difference = [&](const _Tp &__own, const _Tp &__other, int __place) {
      return __place + (_Step > 0) < __valid ? _Result(__op(__own, __other)) : _Result(__own);
    };
    this->__share_ends(__items);
    this->template __visit<_Step>(__items, __results, __outside, __difference,
                                  [](const _Tp &__own) { return _Result(__own); });
  }

public:
  using BlockAdjacentDifference::__neighbours::__neighbours;

#define __GPX_SUBTRACT(name, step, parameters, valid, outside)                                     \
  template <int _Items, class _Result, class _Op>                                                  \
  __GPX_INLINE void name(_Tp(&__items)[_Items], _Result(&__results)[_Items],                       \
                         _Op __op __GPX_UNWRAP parameters) {                                       \
    __subtract<step>(__items, __results, __op, valid, outside);                                    \
  }
  __GPX_SUBTRACT(SubtractLeft, -1, (), __everything, nullptr)
  __GPX_SUBTRACT(SubtractLeft, -1, (, _Tp __before), __everything, &__before)
  __GPX_SUBTRACT(SubtractLeftPartialTile, -1, (, int __valid), __valid, nullptr)
  __GPX_SUBTRACT(SubtractLeftPartialTile, -1, (, int __valid, _Tp __before), __valid, &__before)
  __GPX_SUBTRACT(SubtractRight, 1, (), __everything, nullptr)
  __GPX_SUBTRACT(SubtractRight, 1, (, _Tp __after), __everything, &__after)
  __GPX_SUBTRACT(SubtractRightPartialTile, 1, (, int __valid), __valid, nullptr)
#undef __GPX_SUBTRACT
};

} // namespace cub
