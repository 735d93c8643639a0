// What C++ leaves undefined or compilers get wrong, with the results of an NVIDIA GPU. For shifts
// they are those of its instructions: nvcc folds some of these comparisons to false.
#include <stdint.h>

#include "../kernels/dialect_check.h"

__device__ int fill(unsigned *out, int count) {
  for (int i = 0; i < count; i++) out[i] = i + 1;
}

template <class T> __device__ T store(T *out, T value) { *out = value; }

CASE(an_unused_result_need_not_be_returned) {
  fill(scratch, opaque(4));
  store(scratch + 5, 7u);
  EXPECT(scratch[3] == 4 && scratch[4] == 0 && scratch[5] == 7);
}

__device__ float whole(float x) {
  int truncated;
  truncated = x;
  return truncated;
}

CASE(an_integer_has_no_negative_zero) {
  EXPECT(1 / whole(opaque(-0.5f)) > 0);
  EXPECT(1 / whole(-0.5f) > 0);
  EXPECT(1 / double(static_cast<long long>(opaque(-0.5))) > 0);
}

struct Fields {
  unsigned low : 3;
};

enum Small { three = 3 };

template <class T> struct Box { T value; };

CASE(shifts_stop_at_the_width) {
  const int width = opaque(32);
  EXPECT(1u << width == 0 && 0xffffffffu >> width == 0 && -8 >> width == -1 && 8 >> width == 0);
  EXPECT((1u << width) - 1 == ~0u && 1u << (32 - width + 31) == 0x80000000 && 1 << width + 1 == 0);
  EXPECT(1ull << width == 0x100000000 && 1ull << 2 * width == 0 && -1ll >> 2 * width == -1);
  unsigned left = 5, right[] = {5};
  left <<= width;
  right[0] >>= width + 8;
  EXPECT(left == 0 && right[0] == 0);
  const Box<Box<uint8_t>> nested = {{opaque(uint8_t(255))}};
  EXPECT(nested.value.value << three == 2040 && three << width - 31 == 6);
  const Fields fields = {opaque(2u)};
  EXPECT((fields.low << width / 32) - 5 < 0 && -6 / fields.low == -3);
}

CASE(conversions_saturate) {
  const float big = opaque(3e9f), huge = opaque(1e30f), nan = opaque(huge * huge * 0);
  const int declared = big, negative = -big;
  EXPECT(declared == INT32_MAX && negative == INT32_MIN);
  EXPECT((int)big == INT32_MAX && int(huge) == INT32_MAX && static_cast<int>(nan) == 0);
  EXPECT((unsigned)big == 3000000000u && (unsigned int)-big == 0 && uint32_t(huge) == UINT32_MAX);
  EXPECT((long long)huge == INT64_MAX && (int64_t)-huge == INT64_MIN && size_t(-big) == 0);
  EXPECT((long long)nan == INT64_MIN && (uint64_t)huge == UINT64_MAX);
  EXPECT((int)opaque(double(nan)) == INT32_MIN && (unsigned)nan == 0);
  EXPECT((int)(double)big == INT32_MAX && (int)opaque(2147483647.5) == INT32_MAX);
  EXPECT((int)opaque(-2.9f) == -2 && (unsigned)opaque(-0.9f) == 0 && (short)opaque(-7.5) == -7);
  EXPECT((unsigned char)opaque(300.f) == 44);
  EXPECT((unsigned char)opaque(-3.f) == 0);
  EXPECT((short)opaque(40000.f) == -25536);
  EXPECT((unsigned short)huge == 65535);
}

typedef unsigned Word;

template <class To, class From> __device__ To static_to(From x) { return static_cast<To>(x); }
template <class To, class From> __device__ To cast_to(From x) { return (To)x; }
__device__ unsigned char pixel(float x) { return x; }

CASE(stores_results_and_casts_to_any_name_saturate) {
  const float big = opaque(3e9f), below = opaque(-3.5f), nan = opaque(0.f) / opaque(0.f);
  int bin;
  bin = big;
  EXPECT(bin == INT32_MAX);
  if (bin) bin = nan;
  else bin = below;
  EXPECT(bin == 0);
  unsigned *next = scratch;
  scratch[0] = below;
  *++next = 1;
  *next++ = 2 * big;
  ((volatile int *)scratch)[2] = big;
  EXPECT(scratch[0] == 0 && scratch[1] == UINT32_MAX && scratch[2] == INT32_MAX);
  uchar4 colours[1];
  colours[0].x = below;
  colours->y = -below;
  EXPECT(colours[0].x == 0 && colours[0].y == 3 && pixel(below) == 0 && pixel(-below) == 3);
  const uchar4 made = make_uchar4(below, int(-below) + 1, bin ? 0 : -below, 255);
  EXPECT(made.x == 0 && made.y == 4 && made.z == 3 && make_int2(big, nan).x == INT32_MAX);
  EXPECT((Word)below == 0 && static_to<Word>(below) == 0 && cast_to<int>(big) == INT32_MAX);
  EXPECT((unsigned)(below) + 1 == 1 && (int)(big)-1 == INT32_MAX - 1 && (int)(Word)-1 == -1);
}

struct Anything {
  template <class T> __device__ operator T() const { return 5; }
};
struct Explicit {
  __device__ explicit operator int() const { return 6; }
};
__device__ int one_of_two(int) { return 1; }
__device__ int one_of_two(float) { return 2; }

CASE(other_stores_and_casts_keep_their_meaning) {
  typedef int &Reference, (*Function)(float), Number;
  int i = 0, *pointer;
  scratch[i++] = i;
  EXPECT(scratch[0] == 0 && i == 1);
  static_cast<Reference>(i) = 2;
  ((Reference)i)++;
  pointer = NULL;
  EXPECT(i == 3 && !pointer);
  Function function;
  function = one_of_two;
  EXPECT(function(0) == 2 && ((Function)one_of_two)(0) == 2);
  i = Anything();
  EXPECT(i == 5 && static_to<int>(Explicit()) == 6 && cast_to<uintptr_t>(pointer) == 0);
  bool flag;
  flag = opaque(0.5f);
  EXPECT(flag && cast_to<bool>(0.5f) && static_to<Small>(3) == three);
  struct {
    unsigned mantissa : 4, sign : 1;
  } local;
  local.mantissa = i;
  local.sign = i;
  local.mantissa /= i;
  EXPECT(local.mantissa == 1 && local.sign == 1);
  Box<char[(Number)three]> sized;
  auto [first] = Box<int>{7};
  first = sizeof sized;
  EXPECT(first == 3);
}

// The quotient is unspecified.
CASE(a_division_by_zero_goes_on) {
  const int zero = opaque(0);
  unsigned long long wide = 9;
  scratch[0] = opaque(7) / zero + opaque(7u) % zero;
  scratch[1] = unsigned(wide /= zero);
  scratch[1] %= zero * 2;
  scratch[2] = opaque(INT32_MIN) / (zero - 1);
  float real = 1;
  real /= zero;
  EXPECT(real > 1e38f && 3 / opaque(2.f) == 1.5f);
  EXPECT(opaque(1.f) / zero > 1e38f && opaque(7) / -(zero + 2) * 2 == -6 && 7 % (zero + 4) == 3);
}

CASE(loops_run_past_a_row_and_past_an_overflow) {
  __shared__ int rows[2][4];
  for (int i = 0; i < 8; i++) rows[0][i] = i;
  __syncthreads();
  EXPECT(rows[1][opaque(3)] == 7);
  unsigned rounds = 0;
  for (int i = 0; i < 4; i++) scratch[rounds++] = i * 1000000000;
  EXPECT(rounds == 4);
}

CASE(pointers_of_any_type_alias) {
  float *real = reinterpret_cast<float *>(opaque(scratch));
  scratch[0] = 0;
  *real = 1;
  EXPECT(scratch[0] == 0x3f800000);
}
