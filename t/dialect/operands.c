/* A change to the values here outdates every recording. */
#include "t/dialect/operands.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "t/harness/tap.h"

// clang-format off
const value_type value_types[] = {
    {"bool", 1, 1, 0},    {"schar", 1, 1, 0},    {"uchar", 1, 1, 0},  {"short", 1, 2, 0},
    {"ushort", 1, 2, 0},  {"int", 1, 4, 0},      {"unsigned", 1, 4, 0},
    {"long", 1, 8, 0},    {"size_t", 1, 8, 0},   {"ll", 1, 8, 0},     {"ull", 1, 8, 0},
    {"float", 1, 4, 23},  {"float2", 2, 4, 23},  {"double", 1, 8, 52},
    {"__half", 1, 2, 10}, {"__half2", 2, 2, 10},
    {"__nv_bfloat16", 1, 2, 7}, {"__nv_bfloat162", 2, 2, 7}, {NULL, 0, 0, 0}};

/* In each list the values that matter most come first, since those are tried in every pair and
 * every triple. */
static const double reals[] = {
    0.0, -0.0, 1, -1.5, INFINITY, NAN, -INFINITY, -1, 0.5, 2, 3, 0.1, -2.5, 0x1p-149, FLT_MAX,
    -0x1p-126, 0x1p-1074, -DBL_MAX, DBL_MIN, 0x1.000002p0, 0x1.0000000000001p0, 0x1.fffffep-2,
    0x1.fffffep-1, 0x1.fffffffffffffp-2, -0.5, -0.75, 1.5, 2.5, -2, 0.25, 0.999, 1e-3, -1e-7, 1e-20,
    1e-40, -1e-310, 0x1p-24, 0x1p-25, 0x1.8p-24, 0x1p-10, 0x1.8p-9, 0x1p-17, 0x1p-127, 0x1.8p-127,
    3.141592653589793, 9.5, -13.25, 26.5, 35, 88.5, -100, 127.5, 171.5, 255.5, 448, 464, 465, 709.5,
    -740, 2049, 2049.0000001, 32767.5, -32768.5, 57344, 61440, 65504, 65520, -7e4, 8388607.5,
    16777217, 2147483647.5, 0x1p31, -0x1p31, -3e9, 0x1p32, 0x1.fffffffffffffp51, 0x1p63, -0x1p63,
    0x1p64, -1e20, 0x1p127, 0x1.ffffffp127, 1e300};
static const uint64_t words[] = {
    0, 1, 0xffffffff, 0x80000000, 0x7fffffff, 0x80ff7f01, 2, 31, 32, 0x80008000, 0x7fff8001,
    0x80808080, 0x7f7f7f7f, 0x00800000, 0x01000001, 0xfffffffe, 3, 33, 63, 64, 255, 257, 259, 2049,
    2051, 0x8000, 65504, 65519, 65520, 0xffff, 0xffffff, 0x01000003, 0x01010001, 0x7fffffc0,
    0x80000001, 0xffff0000, 0xfffff7ff, 0x3210, 0x7654, 0x89ab};
static const uint64_t long_words[] = {
    0, 1, UINT64_MAX, 0x8000000000000000, INT64_MAX, 0xffffffff, 0x100000000, 2, 63, 64, 0x80000000,
    0xffffffff80000000, 0x20000000000001, 0x20000000000003, 0xffdfffffffffffff, 0x8000008000000001,
    0x4000004000000001, 0x4040000000000001, 0x4000000000000001, 0xfffffffffffffc00, 0x1000001,
    0x7fffffffffffff00, 2049, 65520};
static const int exponents[] = {
    0, 1, -1, 2, 3, -2, 5, 7, 24, 31, 32, 33, 127, -149, 1023, -1074, 4, 6, -3, 64, -150, 300, -300};
static const uint64_t halves[] = {
    0, 0x8000, 0x3c00, 0xbe00, 0x7c00, 0x7e00, 0xfc00, 0xbc00, 0x3800, 0x0001, 0x7bff, 0x3c01,
    0x8400, 0x4200, 0x1000, 0x2e66, 0x03ff, 0x8001, 0xfbff, 0xfe01, 0x7c01, 0x37ff, 0xb800, 0x3bff,
    0x4100, 0xc100, 0x57f8, 0x5bfc, 0xd804, 0x6800, 0x7800, 0xf800, 0x5f00, 0x5f40, 0x7b80, 0x1400};
static const uint64_t bfloats[] = {
    0, 0x8000, 0x3f80, 0xbfc0, 0x7f80, 0x7fc0, 0xff80, 0xbf80, 0x3f00, 0x0001, 0x7f7f, 0x3f81,
    0x8080, 0x4040, 0x3b80, 0x3dcd, 0x007f, 0x8001, 0xff7f, 0xffc1, 0x7f81, 0x3eff, 0xbf00, 0x3f7f,
    0x4020, 0xc020, 0x42ff, 0x4380, 0x4700, 0x4780, 0x4f00, 0xcf00, 0x4f80, 0x5f00, 0xdf00, 0x5f80,
    0x0040, 0x0041, 0x43e8, 0x7f00};
// clang-format on

const value_type *value_type_named(const char *name) {
  const value_type *type = value_types;
  while (type->name && strcmp(type->name, name) != 0) type++;
  REQUIRE(type->name);
  return type;
}

uint64_t value_lane(const value_type *type, uint64_t bits, unsigned lane) {
  return bits >> 8 * type->lane_bytes * lane & UINT64_MAX >> (64 - 8 * type->lane_bytes);
}

double value_number(const value_type *type, uint64_t lane_bits) {
  uint64_t sign = UINT64_C(1) << (8 * type->lane_bytes - 1);
  uint64_t one = UINT64_C(1) << type->fraction_bits, fraction = lane_bits % one;
  int exponent = (int)(lane_bits % sign / one), last = (int)(sign / one) - 1;
  double size = exponent == last
                    ? (fraction ? NAN : INFINITY)
                    : ldexp((double)(fraction + (exponent ? one : 0)),
                            GPXI_MAX(exponent, 1) - last / 2 - (int)type->fraction_bits);
  return lane_bits & sign ? -size : size;
}

char *value_text(const value_type *type, uint64_t bits) {
  char *text =
      t_format("0x%" PRIx64, bits & UINT64_MAX >> (64 - 8 * type->lanes * type->lane_bytes));
  for (unsigned lane = 0; type->fraction_bits && lane < type->lanes; lane++)
    text = t_format("%s (%.*g)", text, type->lane_bytes == 8 ? 17 : 9,
                    value_number(type, value_lane(type, bits, lane)));
  return text;
}

static uint64_t noise(uint64_t index) { return t_random(&index); }

/* Moderate numbers, ties, and numbers of any size, in turn. */
static double real_at(size_t index, int exponent_range) {
  if (index < GPXI_COUNT(reals)) return reals[index];
  uint64_t bits = noise(index);
  double unit = (double)((int64_t)bits >> 11) * 0x1p-52;
  int scale = (int)(noise(bits) % (uint64_t)(2 * exponent_range)) - exponent_range;
  switch (index % 5) {
  case 0: return unit;
  case 1: return unit * 12;
  case 2: return trunc(unit * 600) / 2;
  case 3: return ldexp(unit, scale % 32);
  default: return ldexp(unit, scale);
  }
}

static uint64_t float_bits(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static uint64_t float_at(size_t index) { return float_bits((float)real_at(index, 140)); }

static uint64_t double_at(size_t index) {
  /* A float's extremes give their place among the first values to a double's. */
  enum { EXTREMES = 13, COUNT = 3 };
  if (index >= EXTREMES && index < EXTREMES + 2 * COUNT)
    index = EXTREMES + (index - EXTREMES + COUNT) % (2 * (size_t)COUNT);
  double value = real_at(index, 1050);
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static uint64_t plain_at(size_t index) {
  return index < 6 ? float_at(index) : float_bits((float)((int)(noise(index) % 257) - 128) / 8);
}

static uint64_t word_at(size_t index) {
  if (index < GPXI_COUNT(words)) return words[index];
  return (uint32_t)((int32_t)noise(index) >> (index % 2 ? 0 : noise(~index) % 32));
}

static uint64_t long_word_at(size_t index) {
  if (index < GPXI_COUNT(long_words)) return long_words[index];
  return (uint64_t)((int64_t)noise(index) >> (index % 2 ? 0 : noise(~index) % 64));
}

static uint64_t exponent_at(size_t index) {
  return (uint32_t)(index < GPXI_COUNT(exponents) ? exponents[index]
                                                  : (int)(noise(index) % 81) - 40);
}

static uint64_t byte_at(size_t index) { return index % 256; }

/* Every other random one is near 1 in size, so that sums and products have bits to round. */
static uint64_t half_at(size_t index) {
  if (index < GPXI_COUNT(halves)) return halves[index];
  return index % 2 ? noise(index) & 0xffff : (noise(index) & 0x8fff) + 0x3400;
}

static uint64_t bfloat_at(size_t index) {
  if (index < GPXI_COUNT(bfloats)) return bfloats[index];
  return index % 2 ? noise(index) & 0xffff : (noise(index) & 0x83ff) + 0x3e00;
}

static uint64_t half_pair_at(size_t index) { return half_at(index) | half_at(index * 2 / 3) << 16; }

static uint64_t bfloat_pair_at(size_t index) {
  return bfloat_at(index) | bfloat_at(index * 2 / 3) << 16;
}

typedef struct series {
  uint64_t (*at)(size_t index);
  size_t recorded;
} series;

static const series floats = {float_at, 112}, doubles = {double_at, 112}, plain = {plain_at, 64},
                    ints = {word_at, 64}, longs = {long_word_at, 48}, small = {exponent_at, 32},
                    bytes = {byte_at, 256}, half = {half_at, 64}, half2 = {half_pair_at, 64},
                    bfloat = {bfloat_at, 64}, bfloat2 = {bfloat_pair_at, 64};

#define THREE(prefix, type, values)                                                                \
  {prefix "_a", type, values}, {prefix "_b", type, values}, { prefix "_c", type, values }

// clang-format off
static const operand all[] = {
    {"a", "float", &floats},   {"b", "float", &floats},
    {"c", "float", &floats},   {"d", "float", &floats},
    {"x", "double", &doubles}, {"y", "double", &doubles},
    {"z", "double", &doubles}, {"w", "double", &doubles},
    {"p", "float", &plain},    {"q", "float", &plain},
    {"r", "float", &plain},    {"s", "float", &plain},
    {"i", "int", &ints},       {"j", "int", &ints},      {"k", "int", &ints},
    {"u", "unsigned", &ints},  {"v", "unsigned", &ints}, {"t", "unsigned", &ints},
    {"l", "ll", &longs},       {"m", "ll", &longs},
    {"n", "int", &small},      {"byte", "uchar", &bytes},
    THREE("half", "__half", &half),              THREE("half2", "__half2", &half2),
    THREE("bfloat16", "__nv_bfloat16", &bfloat), THREE("bfloat162", "__nv_bfloat162", &bfloat2)};
// clang-format on

const operand *operand_named(const char *name, size_t length) {
  for (const operand *o = all; o < all + GPXI_COUNT(all); o++)
    if (strlen(o->name) == length && memcmp(o->name, name, length) == 0) return o;
  return NULL;
}

enum { COMBINED_POINTS = 352 };

size_t operands_points(const operand *const *operands, size_t count) {
  return count == 0 ? 1 : count == 1 ? operands[0]->values->recorded : COMBINED_POINTS;
}

void operands_at(const operand *const *operands, size_t count, size_t point, uint64_t *values) {
  static const size_t sides[MAX_OPERANDS + 1] = {1, SIZE_MAX, 16, 6, 3};
  size_t rest = point, indices[MAX_OPERANDS];
  for (size_t i = 0; i < count; i++, rest /= sides[count]) indices[i] = rest % sides[count];
  for (size_t i = 0; i < count; i++) {
    const series *from = operands[i]->values;
    size_t choices = point < COMBINED_POINTS ? from->recorded : point;
    values[i] = from->at(rest ? noise(point * MAX_OPERANDS + i) % choices : indices[i]);
  }
}
