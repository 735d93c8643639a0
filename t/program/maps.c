/* What generated kernels compute: types, edge values, broadcasting, alignment and size. */
#include <math.h>
#include <string.h>

#include "t/program/reference.h"
#include "t/program/support.h"

enum { TYPE_COUNT = 9 }; /* that programs compute with */

static void expect(const void *got, gpx_type type, size_t index, long double want,
                   const char *what) {
  long double value = t_element(got, type, index);
  CHECKF(t_same_number(value, want), "%s: element %zu is %.20Lg, not %.20Lg", what, index, value,
         want);
}

/* Where conversions go wrong: limits, ties, and values that a first rounding would make a tie. */
static const double real_edges[] = {0,
                                    -0.0,
                                    0.5,
                                    -0.99,
                                    1.5,
                                    127.5,
                                    -128.5,
                                    -129,
                                    255.9,
                                    256,
                                    65504,
                                    65519.99,
                                    65520,
                                    0x1p-24,
                                    0x1p-25,
                                    0x1.0000000001p-25,
                                    0x1p-133,
                                    0x1.00200000001p0,
                                    0x1.005ffffffffp0,
                                    0x1.01000000001p0,
                                    0x1p31 - 1,
                                    0x1p31,
                                    -0x1p31,
                                    -0x1p31 - 1,
                                    0x1p32 - 1,
                                    0x1p32,
                                    0x1p63,
                                    -0x1p63,
                                    1e19,
                                    -1e19,
                                    3.4e38,
                                    1e39,
                                    -1e300,
                                    1e-300,
                                    INFINITY,
                                    -INFINITY,
                                    NAN};
static const int64_t integer_edges[] = {0,
                                        1,
                                        -1,
                                        2,
                                        -7,
                                        31,
                                        32,
                                        33,
                                        63,
                                        64,
                                        127,
                                        128,
                                        -129,
                                        255,
                                        256,
                                        2049,
                                        2051,
                                        65520,
                                        0x1010001,
                                        INT32_MAX,
                                        INT32_MIN,
                                        UINT32_MAX,
                                        0x1010000000000001,
                                        -0x1010000000000001,
                                        0x1000001000000001,
                                        INT64_MAX,
                                        INT64_MIN};

static void check_conversions(const void *got, gpx_type to, gpx_type from, size_t count) {
  for (size_t i = 0; i < count; i++) {
    size_t reals = GPXI_COUNT(real_edges);
    t_number seed = i < reals ? (t_number){GPX_F64, real_edges[i]}
                              : (t_number){GPX_I64, integer_edges[i - reals]};
    expect(got, to, i, t_convert(t_convert(seed, from), to).value,
           t_format("%s to %s", gpx_type_name(from), gpx_type_name(to)));
  }
}

static gpx_type number_type(size_t index) { return t_nth_type(gpxi_type_is_number, index); }

static void every_conversion(const t_fixture *t) {
  size_t reals = GPXI_COUNT(real_edges), count = reals + GPXI_COUNT(integer_edges);
  gpx_buffer buffers[2 + TYPE_COUNT] = {t_buffer(t, real_edges, sizeof real_edges),
                                        t_buffer(t, integer_edges, sizeof integer_edges)};
  char *text = t_format("entry e(in r: f64[1,%zu], in i: i64[1,%zu]", reals, count - reals),
       *body = "";
  for (size_t i = 0; i < TYPE_COUNT; i++) {
    const char *name = gpx_type_name(number_type(i));
    buffers[2 + i] = t_buffer(t, NULL, TYPE_COUNT * count * gpx_type_size(number_type(i)));
    text = t_format("%s, out to%zu: %s[%d,%zu]", text, i, name, TYPE_COUNT, count);
    body = t_format("%stemp x%zu: %s[%zu]\nmap x%zu[:%zu] = r\nmap x%zu[%zu:] = i\n", body, i, name,
                    count, i, reals, i, reals);
  }
  for (size_t from = 0; from < TYPE_COUNT; from++)
    for (size_t to = 0; to < TYPE_COUNT; to++)
      body = t_format("%smap to%zu[%zu:%zu] = x%zu\n", body, to, from, from + 1, from);
  OK(t_run(t, t_entry(t_format("%s) {\n%s}", text, body), 0), buffers, 2 + TYPE_COUNT, NULL, 0));
  for (size_t to = 0; to < TYPE_COUNT; to++) {
    const char *got = t_contents(t, buffers[2 + to]);
    size_t row_bytes = count * gpx_type_size(number_type(to));
    for (size_t from = 0; from < TYPE_COUNT; from++)
      check_conversions(got + from * row_bytes, number_type(to), number_type(from), count);
  }
}

static void integers_have_no_undefined_results(const t_fixture *t) {
  static const char *const ops[] = {"+", "-", "*", "/", "%", "<<", ">>", "<"};
  static const gpx_type types[] = {GPX_I32, GPX_U32, GPX_I64};
  enum { N = GPXI_COUNT(integer_edges), ROWS = GPXI_COUNT(ops) * GPXI_COUNT(types) };
  char *text = t_format("entry e(in x: i64[%d], out y: i64[%d,%d,%d]) {\n", N, ROWS, N, N);
  for (size_t row = 0; row < ROWS; row++) {
    const char *type = gpx_type_name(types[row / GPXI_COUNT(ops)]);
    text = t_format("%smap y[%zu:%zu] = %s(x as i64[%d,1]) %s %s(x)\n", text, row, row + 1, type, N,
                    ops[row % GPXI_COUNT(ops)], type);
  }
  gpx_buffer y = t_buffer(t, NULL, sizeof(int64_t[ROWS][N][N]));
  OK(t_run(t, t_entry(t_format("%s}", text), 0),
           T_BUFFERS(t_buffer(t, integer_edges, sizeof integer_edges), y), NULL, 0));
  const int64_t *got = t_contents(t, y);
  for (size_t i = 0; i < y.bytes / sizeof *got; i++) {
    gpx_type type = types[i / N / N / GPXI_COUNT(ops)];
    const char *op = ops[i / N / N % GPXI_COUNT(ops)];
    t_number a = t_convert((t_number){GPX_I64, integer_edges[i / N % N]}, type);
    t_number b = t_convert((t_number){GPX_I64, integer_edges[i % N]}, type);
    expect(got, GPX_I64, i, t_binary(op, a, b).value, op);
  }
}

typedef struct formula {
  const char *text;
  double want;
} formula;

/* Each is stored as an f64. x is the f32 0.1, d is the f64 0.3, h is the f16 scalar 1.5. */
static void check_formulas(const t_fixture *t, const formula *formulas, size_t count,
                           double tolerance) {
  char *text =
      t_format("entry e(in x: f32[1], in d: f64[1], in h: f16, out y: f64[%zu]) {\n", count);
  for (size_t i = 0; i < count; i++)
    text = t_format("%smap y[%zu:%zu] = %s\n", text, i, i + 1, formulas[i].text);
  gpx_buffer y = t_buffer(t, NULL, count * sizeof(double));
  gpx_arg h = {&(uint16_t){0x3e00}, sizeof(uint16_t), GPX_ARG_FLOAT};
  OK(t_run(t, t_entry(t_format("%s}", text), 0),
           T_BUFFERS(t_buffer(t, &(float){0.1F}, 4), t_buffer(t, &(double){0.3}, 8), y), &h, 1));
  const double *got = t_contents(t, y);
  for (size_t i = 0; i < count; i++) {
    double want = formulas[i].want;
    CHECKF(t_same_number(got[i], want) || fabs(got[i] - want) < tolerance * fabs(want),
           "%s is %.17g, not %.17g", formulas[i].text, got[i], want);
  }
}

static void operators_and_literals(const t_fixture *t) {
  static const formula formulas[] = {
      {"x * 0.7", 0.1F * 0.7F},
      {"x * (1.0 / 3)", 0.1F * (float)(1.0 / 3)},
      {"x * f64(0.7)", 0.1F * 0.7},
      {"(double)x * 0.7f", (double)0.1F * 0.7F},
      {"x + d", 0.1F + 0.3},
      {"x * h", 0.1F * 1.5F},
      {"x * 1e300", INFINITY},
      {"x * 10 - 1", 0}, /* a fused multiply-add would keep 1.5e-8 */
      {"fma(x, 10, -1)", (double)0.1F * 10 - 1},
      {"7 / 2 + -7 % 4 * 10", -27},
      {"1 + 2 << 3 | 1 == 1", 25},
      {"-1 < 1u", 0},
      {"d > 1 ? 1 : d > 0 ? 2 : 3", 2},
      {"(int)(d * 10.5) + !d + (d && 0) + (0 || d)", 4},
      {"max(x, nan)", NAN},
      {"min(nan, x)", NAN},
      {"relu(x * nan)", NAN},
      {"fmax(nan, d) + fmin(d, nan)", 0.6},
      {"isnan(d / 0 * 0) + 2 * isinf(-d / 0) + 4 * isfinite(d) + 8 * isfinite(x / 0)", 7},
      {"-(x - x)", -0.0},
      {"0x10 + 0x1p-1 + .25 + 1e1", 26.75},
      {"sqrtf(d) - sqrt(f32(d))", 0},
      {"round(d - 2.8) * 10 + rint(d + 2.2)", -28},
  };
  check_formulas(t, formulas, GPXI_COUNT(formulas), 0);
}

static void library_functions(const t_fixture *t) {
#define ONE(f, shift)                                                                              \
  { #f "(V + " #shift ")", f(v + (shift)) }
#define TWO(f)                                                                                     \
  { #f "(V, -0.25)", f(v, -0.25) }
  for (int wide = 0; wide < 2; wide++) {
    double v = wide ? 0.3 : 0.1F, inner = sqrt(2 / M_PI) * (v + 0.044715 * v * v * v);
    const formula terms[] = {ONE(acos, 0),
                             ONE(acosh, 2),
                             ONE(asin, 0),
                             ONE(asinh, 0),
                             ONE(atan, 0),
                             ONE(atanh, 0),
                             ONE(cbrt, 0),
                             ONE(ceil, 0),
                             ONE(cos, 0),
                             ONE(cosh, 0),
                             ONE(erf, 0),
                             ONE(erfc, 0),
                             ONE(exp, 0),
                             ONE(exp2, 0),
                             ONE(expm1, 0),
                             ONE(fabs, -1),
                             ONE(floor, -1),
                             ONE(lgamma, 0),
                             ONE(log, 0),
                             ONE(log10, 0),
                             ONE(log1p, 0),
                             ONE(log2, 0),
                             ONE(sin, 0),
                             ONE(sinh, 0),
                             ONE(sqrt, 0),
                             ONE(tan, 0),
                             ONE(tanh, 0),
                             ONE(tgamma, 0),
                             ONE(trunc, -2),
                             TWO(atan2),
                             TWO(copysign),
                             TWO(fdim),
                             TWO(fmod),
                             TWO(hypot),
                             TWO(pow),
                             {"rsqrt(V)", 1 / sqrt(v)},
                             {"sigmoid(V)", 1 / (1 + exp(-v))},
                             {"gelu(V)", 0.5 * v * (1 + tanh(inner))}};
    /* A weighted sum shows any one wrong term, and takes one kernel. */
    formula sum = {"0", 0};
    for (size_t i = 0; i < GPXI_COUNT(terms); i++) {
      char *term = t_format("%s", terms[i].text);
      *strchr(term, 'V') = wide ? 'd' : 'x';
      sum = (formula){t_format("%s + %zu * %s", sum.text, i + 1, term),
                      sum.want + (double)(i + 1) * terms[i].want};
    }
    check_formulas(t, &sum, 1, wide ? 1e-13 : 1e-5);
  }
}

static float *counting(size_t count) {
  float *values = t_malloc(count * sizeof *values);
  for (size_t i = 0; i < count; i++) values[i] = (float)i;
  return values;
}

static void broadcasting_over_run_time_shapes(const t_fixture *t) {
  gpx_entry *entry =
      t_entry("entry e(in p: f32[a,1,c], in q: f32[b,1], in r: f32[c], in s: f32[],\n"
              "        in full: f32[a,b,c], out y: f32[a,b,c]) {\n"
              "  map y = p + 64 * q + 3 * r + s - full\n}",
              0);
  static const size_t shapes[][3] = {{5, 33, 16}, {7, 31, 13}, {1, 1, 1}, {600, 4, 1}, {3, 0, 8}};
  for (size_t i = 0; i < GPXI_COUNT(shapes); i++) {
    size_t a = shapes[i][0], b = shapes[i][1], c = shapes[i][2];
    const float *values = counting(4096);
    gpx_buffer y = t_buffer(t, NULL, 4 * a * b * c);
    y.shape = (int64_t[]){(int64_t)a, (int64_t)b, (int64_t)c};
    y.rank = 3;
    OK(t_run(t, entry,
             T_BUFFERS(t_buffer(t, values, 4 * a * c), t_buffer(t, values, 4 * b),
                       t_buffer(t, values, 4 * c), t_buffer(t, values + 9, 4),
                       t_buffer(t, values, y.bytes), y),
             NULL, 0));
    const float *got = y.bytes ? t_contents(t, y) : NULL;
    for (size_t k = 0; k < a * b * c; k++) {
      size_t sum = k / (b * c) * c + k % c + 64 * (k / c % b) + 3 * (k % c) + 9;
      expect(got, GPX_F32, k, (long double)sum - k, "broadcast");
    }
  }
}

/* Neither the caller's pointers nor the sizes need be multiples of a vector. */
static void any_alignment_and_length(const t_fixture *t) {
  enum { ROOM = 9000 };
  gpx_entry *entry = t_entry("entry e(in x: u8[n], inout y: u8[n]) { map y = x + 2 * y }", 0);
  uint8_t *bytes = t_malloc(ROOM);
  for (uint64_t i = 0, seed = 1; i < ROOM; i++) bytes[i] = (uint8_t)t_random(&seed);
  uint8_t *x = t_upload(t, bytes, ROOM);
  static const size_t cases[][3] = {{0, 0, 8192}, {0, 0, 8191}, {16, 32, 4097}, {1, 0, 8200},
                                    {0, 8, 8200}, {3, 3, 8200}, {0, 0, 1},      {0, 0, 0}};
  for (size_t i = 0; i < GPXI_COUNT(cases); i++) {
    size_t from = cases[i][0], to = cases[i][1], count = cases[i][2];
    uint8_t *y = t_upload(t, bytes, ROOM);
    OK(t_run(t, entry,
             T_BUFFERS({.data = x + from, .bytes = count}, {.data = y + to, .bytes = count}), NULL,
             0));
    const uint8_t *got = t_download(t, y, ROOM);
    for (size_t k = 0; k < ROOM; k++)
      CHECK_EQ(got[k], k - to < count ? (uint8_t)(bytes[k - to + from] + 2 * bytes[k]) : bytes[k]);
  }
}

static void more_than_2_to_the_31_elements(const t_fixture *t) {
  enum { WIDTH = 4096, ROWS = (1 << 19) + 3 };
  t_need_speed(t);
  gpx_memory_usage usage = {.struct_size = sizeof usage};
  OK(gpx_memory_get_usage(t->device, &usage));
  if (usage.free_bytes < (uint64_t)2 * WIDTH * ROWS) t_skip("needs 4 GiB of free memory");
  gpx_entry *entry = t_entry("entry e(in down: u8[n,1], in across: u8[4096], out y: u8[n,4096]) {\n"
                             "  map y = down ^ across\n}",
                             0);
  uint8_t *values = t_malloc(ROWS), *y;
  for (uint64_t i = 0, seed = 2; i < ROWS; i++) values[i] = (uint8_t)t_random(&seed);
  OK(gpx_alloc(t->stream, (size_t)WIDTH * ROWS, &y));
  CHECK_OK(t_run(t, entry,
                 T_BUFFERS(t_buffer(t, values, ROWS), t_buffer(t, values, WIDTH),
                           {.data = y, .bytes = (size_t)WIDTH * ROWS}),
                 NULL, 0));
  static const size_t rows[] = {0, (1 << 18) - 1, 1 << 18, (1 << 19) - 1, 1 << 19, ROWS - 1};
  for (size_t i = 0; i < GPXI_COUNT(rows); i++) {
    const uint8_t *got = t_download(t, y + rows[i] * WIDTH, WIDTH);
    for (size_t k = 0; k < WIDTH; k++) CHECK_EQ(got[k], values[rows[i]] ^ values[k]);
  }
  OK(gpx_free(t->stream, y));
  OK(gpx_stream_sync(t->stream));
  OK(gpx_memory_trim(t->device, 0));
}

#define EVERY_FUNCTION(v)                                                                          \
  "acos(acosh(asin(asinh(atan(atanh(cbrt(ceil(cos(" v "))))))))) + "                               \
  "cosh(erf(erfc(exp(exp2(expm1(fabs(floor(gelu(" v "))))))))) + "                                 \
  "lgamma(log(log10(log1p(log2(rint(round(rsqrt(sigmoid(" v "))))))))) + "                         \
  "sin(sinh(sqrt(tan(tanh(tgamma(trunc(" v "))))))) + "                                            \
  "atan2(copysign(" v ", 1), fdim(fmod(" v ", 2), hypot(pow(" v ", 3), fma(" v ", 4, 5))))"

/* The vendors' compilers need no device. */
static void compiles_for(const char *target) {
  const char *text = t_format("entry e(inout x: f32[1], inout d: f64[1], inout h: f16[n,m], in b: "
                              "bf16[m], inout c: i8[n,1]) {\n"
                              "map x = %s\nmap d = %s\n"
                              "map h = bf16(max(h + b, d)) * (c << 1) / n\nmap c = u32(x) %% c\n}",
                              EVERY_FUNCTION("x"), EVERY_FUNCTION("d"));
  gpx_executable *executable = t_lower(t_program(text), 0);
  void *data = NULL;
  size_t size;
  gpx_status status = gpx_executable_save(executable, &target, 1, &data, &size);
  gpx_bytes_free(data);
  if (status == GPX_ERROR_UNAVAILABLE) t_skip("%s", gpx_last_error());
  CHECK_OK(status);
}

static void compiles_for_nvidia(const t_fixture *t) {
  (void)t;
  compiles_for("cuda:sm_80");
}

static void compiles_for_amd(const t_fixture *t) {
  (void)t;
  compiles_for("hip:gfx90a");
}

int main(void) {
  static const t_case offline[] = {T_CASE(compiles_for_nvidia), T_CASE(compiles_for_amd)};
  t_run_unit(offline, GPXI_COUNT(offline));
  static const t_case cases[] = {T_CASE(every_conversion),
                                 T_CASE(integers_have_no_undefined_results),
                                 T_CASE(operators_and_literals),
                                 T_CASE(library_functions),
                                 T_CASE(broadcasting_over_run_time_shapes),
                                 T_CASE(any_alignment_and_length),
                                 T_CASE(more_than_2_to_the_31_elements)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
