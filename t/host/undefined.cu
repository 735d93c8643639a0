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
