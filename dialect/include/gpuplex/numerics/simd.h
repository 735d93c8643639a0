// The intrinsics that treat a word as two or four lanes, and those for dynamic programming.
#pragma once

#include <gpuplex/numerics/maths.h>

namespace __gpx {

enum __lane_operation {
  __lane_sum,
  __lane_difference,
  __lane_distance,
  __lane_mean,
  __lane_mean_down,
  __lane_least,
  __lane_greatest,
  __lane_less,
  __lane_not_less,
  __lane_equal,
  __lane_unequal
};
enum { __signed_lanes = 1, __saturating_lanes = 2 };

// The operation is a constant wherever this is inlined.
__GPX_HD_BUILTIN int __in_one_lane(__lane_operation __operation, int __x, int __y) {
  switch (__operation) {
  case __lane_sum: return __x + __y;
  case __lane_difference: return __x - __y;
  // ROCm 6.3 miscompiles the form with a condition, once it has narrowed it to the lane's width.
  case __lane_distance: return __larger(__x, __y) - __smaller(__x, __y);
  case __lane_mean: return (__x + __y + (__x + __y >= 0)) >> 1;
  case __lane_mean_down: return (__x + __y) >> 1;
  case __lane_least: return __smaller(__x, __y);
  case __lane_greatest: return __larger(__x, __y);
  case __lane_less: return __x < __y;
  case __lane_not_less: return __x >= __y;
  case __lane_equal: return __x == __y;
  default: return __x != __y;
  }
}

template <int _Lanes>
__GPX_HD_INLINE unsigned __in_lanes(__lane_operation __operation, int __flags, unsigned __a,
                                    unsigned __b) {
  const int __width = 32 / _Lanes, __mask = (1 << __width) - 1;
  const int __sign = __flags & __signed_lanes ? 1 << (__width - 1) : 0;
  unsigned __result = 0;
  for (int __shift = 0; __shift < 32; __shift += __width) {
    int __lane = __in_one_lane(__operation, ((int(__a >> __shift) & __mask) ^ __sign) - __sign,
                               ((int(__b >> __shift) & __mask) ^ __sign) - __sign);
    if (__flags & __saturating_lanes)
      __lane = __larger(-__sign, __smaller(__lane, __mask - __sign));
    __result |= unsigned(__lane & __mask) << __shift;
  }
  return __result;
}

template <int _Lanes> __GPX_HD_INLINE unsigned __sum_of_lanes(unsigned __x) {
  if (_Lanes == 4) __x = (__x & 0x00ff00ff) + (__x >> 8 & 0x00ff00ff);
  return (__x & 0xffff) + (__x >> 16);
}

} // namespace __gpx

// A name's last letters say whether its lanes are signed (s) or not (u), and if they saturate (ss,
// us).
#define __GPX_S __gpx::__signed_lanes
#define __GPX_SS (__gpx::__signed_lanes | __gpx::__saturating_lanes)
#define __GPX_US __gpx::__saturating_lanes
#define __GPX_LANEWISE(lanes, operation, ...)                                                      \
  __gpx::__in_lanes<lanes>(__gpx::operation, __VA_ARGS__)

#define __GPX_OF_TWO(name, value)                                                                  \
  __GPX_BUILTIN unsigned name(unsigned __a, unsigned __b) { return value; }
#define __GPX_BINARY(name, ...)                                                                    \
  __GPX_OF_TWO(name##2, __GPX_LANEWISE(2, __VA_ARGS__, __a, __b))                                  \
  __GPX_OF_TWO(name##4, __GPX_LANEWISE(4, __VA_ARGS__, __a, __b))
#define __GPX_UNARY(name, ...)                                                                     \
  __GPX_BUILTIN unsigned name##2(unsigned __a) { return __GPX_LANEWISE(2, __VA_ARGS__, 0, __a); }  \
  __GPX_BUILTIN unsigned name##4(unsigned __a) { return __GPX_LANEWISE(4, __VA_ARGS__, 0, __a); }
__GPX_UNARY(__vabs, __lane_distance, __GPX_S)
__GPX_UNARY(__vabsss, __lane_distance, __GPX_SS)
__GPX_UNARY(__vneg, __lane_difference, __GPX_S)
__GPX_UNARY(__vnegss, __lane_difference, __GPX_SS)
__GPX_BINARY(__vadd, __lane_sum, 0)
__GPX_BINARY(__vaddss, __lane_sum, __GPX_SS)
__GPX_BINARY(__vaddus, __lane_sum, __GPX_US)
__GPX_BINARY(__vsub, __lane_difference, 0)
__GPX_BINARY(__vsubss, __lane_difference, __GPX_SS)
__GPX_BINARY(__vsubus, __lane_difference, __GPX_US)
__GPX_BINARY(__vabsdiffs, __lane_distance, __GPX_S)
__GPX_BINARY(__vabsdiffu, __lane_distance, 0)
__GPX_BINARY(__vavgs, __lane_mean, __GPX_S)
__GPX_BINARY(__vavgu, __lane_mean, 0)
__GPX_BINARY(__vhaddu, __lane_mean_down, 0)
__GPX_BINARY(__vmins, __lane_least, __GPX_S)
__GPX_BINARY(__vminu, __lane_least, 0)
__GPX_BINARY(__vmaxs, __lane_greatest, __GPX_S)
__GPX_BINARY(__vmaxu, __lane_greatest, 0)
__GPX_OF_TWO(__vsads2, __gpx::__sum_of_lanes<2>(__vabsdiffs2(__a, __b)))
__GPX_OF_TWO(__vsads4, __gpx::__sum_of_lanes<4>(__vabsdiffs4(__a, __b)))
__GPX_OF_TWO(__vsadu2, __gpx::__sum_of_lanes<2>(__vabsdiffu2(__a, __b)))
__GPX_OF_TWO(__vsadu4, __gpx::__sum_of_lanes<4>(__vabsdiffu4(__a, __b)))
#undef __GPX_UNARY
#undef __GPX_BINARY

// A lane that passes becomes 1 in the first form, and all ones in the second.
#define __GPX_COMPARISON(one, ones, ...)                                                           \
  __GPX_OF_TWO(one##2, __GPX_LANEWISE(2, __VA_ARGS__))                                             \
  __GPX_OF_TWO(one##4, __GPX_LANEWISE(4, __VA_ARGS__))                                             \
  __GPX_OF_TWO(ones##2, one##2(__a, __b) * 0xffff)                                                 \
  __GPX_OF_TWO(ones##4, one##4(__a, __b) * 0xff)
__GPX_COMPARISON(__vseteq, __vcmpeq, __lane_equal, 0, __a, __b)
__GPX_COMPARISON(__vsetne, __vcmpne, __lane_unequal, 0, __a, __b)
__GPX_COMPARISON(__vsetlts, __vcmplts, __lane_less, __GPX_S, __a, __b)
__GPX_COMPARISON(__vsetltu, __vcmpltu, __lane_less, 0, __a, __b)
__GPX_COMPARISON(__vsetgts, __vcmpgts, __lane_less, __GPX_S, __b, __a)
__GPX_COMPARISON(__vsetgtu, __vcmpgtu, __lane_less, 0, __b, __a)
__GPX_COMPARISON(__vsetges, __vcmpges, __lane_not_less, __GPX_S, __a, __b)
__GPX_COMPARISON(__vsetgeu, __vcmpgeu, __lane_not_less, 0, __a, __b)
__GPX_COMPARISON(__vsetles, __vcmples, __lane_not_less, __GPX_S, __b, __a)
__GPX_COMPARISON(__vsetleu, __vcmpleu, __lane_not_less, 0, __b, __a)
#undef __GPX_COMPARISON
#undef __GPX_OF_TWO
#undef __GPX_LANEWISE
#undef __GPX_US
#undef __GPX_SS
#undef __GPX_S

// Dynamic programming. `pick` is a minimum or maximum, and _relu then takes the maximum with zero.
#define __GPX_OF_THREE(name, Int, value)                                                           \
  __GPX_BUILTIN Int name(Int __a, Int __b, Int __c) { return value; }
#define __GPX_THREE_WAY(three, add, form, Int, pick, sum)                                          \
  __GPX_OF_THREE(three##form, Int, pick(pick(__a, __b), __c))                                      \
  __GPX_OF_THREE(add##form, Int, pick(sum, __c))
#define __GPX_RELU(two, three, add, form, Int, pick, greatest)                                     \
  __GPX_BUILTIN Int two##form##_relu(Int __a, Int __b) { return greatest(pick(__a, __b), 0); }     \
  __GPX_OF_THREE(three##form##_relu, Int, greatest(three##form(__a, __b, __c), 0))                 \
  __GPX_OF_THREE(add##form##_relu, Int, greatest(add##form(__a, __b, __c), 0))
#define __GPX_WITH_WINNER(name, Int, pick)                                                         \
  __GPX_BUILTIN Int name(Int __a, Int __b, bool *__first_wins) {                                   \
    *__first_wins = pick(__a, __b) == __a;                                                         \
    return pick(__a, __b);                                                                         \
  }
#define __GPX_WITH_WINNERS(name, pick)                                                             \
  __GPX_BUILTIN unsigned name(unsigned __a, unsigned __b, bool *__high, bool *__low) {             \
    const unsigned __best = pick(__a, __b);                                                        \
    *__high = (__best ^ __a) >> 16 == 0, *__low = (__best ^ __a) << 16 == 0;                       \
    return __best;                                                                                 \
  }
#define __GPX_DYNAMIC(two, three, add, winner, pick, pick_signed, pick_unsigned)                   \
  __GPX_THREE_WAY(three, add, _s32, int, pick, int(unsigned(__a) + unsigned(__b)))                 \
  __GPX_THREE_WAY(three, add, _u32, unsigned, pick, __a + __b)                                     \
  __GPX_THREE_WAY(three, add, _s16x2, unsigned, pick_signed, __vadd2(__a, __b))                    \
  __GPX_THREE_WAY(three, add, _u16x2, unsigned, pick_unsigned, __vadd2(__a, __b))                  \
  __GPX_RELU(two, three, add, _s32, int, pick, __gpx::__larger)                                    \
  __GPX_RELU(two, three, add, _s16x2, unsigned, pick_signed, __vmaxs2)                             \
  __GPX_WITH_WINNER(winner##_s32, int, pick)                                                       \
  __GPX_WITH_WINNER(winner##_u32, unsigned, pick)                                                  \
  __GPX_WITH_WINNERS(winner##_s16x2, pick_signed)                                                  \
  __GPX_WITH_WINNERS(winner##_u16x2, pick_unsigned)
__GPX_DYNAMIC(__vimin, __vimin3, __viaddmin, __vibmin, __gpx::__smaller, __vmins2, __vminu2)
__GPX_DYNAMIC(__vimax, __vimax3, __viaddmax, __vibmax, __gpx::__larger, __vmaxs2, __vmaxu2)
#undef __GPX_DYNAMIC
#undef __GPX_WITH_WINNERS
#undef __GPX_WITH_WINNER
#undef __GPX_RELU
#undef __GPX_THREE_WAY
#undef __GPX_OF_THREE
