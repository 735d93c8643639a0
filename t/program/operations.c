/* What launches, GEMMs, views, swaps and effects do, by each way of lowering. */
#include <math.h>
#include <string.h>

#include "t/program/support.h"

static const uint64_t ways[] = {0, GPX_LOWER_UNOPTIMIZED, GPX_LOWER_TO_CALLS};

#define CHECK_ARRAY(buffer, type, ...)                                                             \
  CHECK((buffer).bytes == sizeof((type[]){__VA_ARGS__}) &&                                         \
        same_bytes(t_contents(t, buffer), (type[]){__VA_ARGS__}, (buffer).bytes))
#define UPLOAD(type, ...) t_buffer(t, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

static bool same_bytes(const void *a, const void *b, size_t size) {
  return memcmp(a, b, size) == 0;
}

static void launch_arguments_are_typed_as_in_c(const t_fixture *t) {
  const char *text =
      "module k = \"program_ops.cu\"\n"
      "entry e(out y: f64[n], out g: i32[6], inout x: f32[2], in d: f64) {\n"
      "  launch k.record grid(1) block(1)\n"
      "      (out y, -5, 0xffffffff, 5000000000, 7ul, 0.5f, d, n - 1, n << 33)\n"
      "  launch k.record_geometry grid(n / 4, 3, n % 5 + 1) block(5, 6, 2) shared(3 * n) (out g)\n"
      "  launch k.scaled::by<float, 3> grid(1) block(2) (x)\n}";
  for (size_t way = 0; way < GPXI_COUNT(ways); way++) {
    gpx_buffer y = t_buffer(t, NULL, 64), g = t_buffer(t, NULL, 24), x = UPLOAD(float, 1, 2);
    OK(t_run(t, t_entry(text, ways[way]), T_BUFFERS(y, g, x), GPX_ARGS(0.1)));
    CHECK_ARRAY(y, double, -5, UINT32_MAX, 5e9, 7, 0.5, 0.1, 7, 0x1p36);
    CHECK_ARRAY(g, int32_t, 2, 3, 4, 5, 6, 2);
    CHECK_ARRAY(x, float, 3, 6);
  }
}

static void a_wrong_launch_names_its_line(const t_fixture *t) {
  const char *format = "module k = \"program_ops.cu\"\nentry e(in x: f32[4], out y: f32[4]) {\n"
                       "  launch k.%s grid(1) block(4) (in x, out y, 4, %s)\n}";
  gpx_buffer x = t_buffer(t, NULL, 16), y = t_buffer(t, NULL, 16);
  CHECK_FAILS(
      t_run(t, t_entry(t_format(format, "add_constant", "0.5"), 0), T_BUFFERS(x, y), NULL, 0),
      GPX_ERROR_INVALID_ARGUMENT, "test.gpx:3", "add_constant");
  CHECK_FAILS(t_run(t, t_entry(t_format(format, "absent", "0.5f"), 0), T_BUFFERS(x, y), NULL, 0),
              GPX_ERROR_NOT_FOUND, "test.gpx:3", "absent");
}

static void launches_keep_their_effects_and_order(const t_fixture *t) {
  const char *text = "module k = \"program_state.cu\"\nentry e(out y: i64[1]) {\n"
                     "  temp a: f32[1]; temp b: f32[1]\n"
                     "  launch k.append_digit grid(1) block(1) (out a, 9)\n"
                     "  repeat i < 3 {\n"
                     "    temp c: f32[1]\n"
                     "    launch k.append_digit grid(1) block(1) (out b, i + 1)\n"
                     "    launch k.append_digit grid(1) block(1) (out c, 0)\n  }\n"
                     "  launch k.take_digits grid(1) block(1) (out y)\n}";
  for (size_t way = 0; way < GPXI_COUNT(ways); way++) {
    gpx_entry *entry = t_entry(text, ways[way]);
    for (int run = 0; run < 3; run++) {
      gpx_buffer y = t_buffer(t, NULL, 8);
      OK(t_run(t, entry, T_BUFFERS(y), NULL, 0));
      CHECK_ARRAY(y, int64_t, 9102030);
    }
  }
}

static void swapped_results_end_in_the_callers_buffers(const t_fixture *t) {
  const char *text = "entry e(inout a: i32[2], inout b: i32[2], in steps: i32) {\n"
                     "  temp c: i32[2]; temp late: i32[2]\n  fill c = 9\n"
                     "  repeat steps { swap a, b; swap b, c }\n"
                     "  fill late = 7\n  copy b[1:] = late[:1]\n}";
  static const int32_t firsts[] = {1, 3, 9}, seconds[] = {2, 4, 9};
  for (size_t way = 0; way < GPXI_COUNT(ways); way++) {
    gpx_entry *entry = t_entry(text, ways[way]);
    for (int32_t steps = 0; steps < 5; steps++) {
      gpx_buffer a = UPLOAD(int32_t, 1, 2), b = UPLOAD(int32_t, 3, 4);
      OK(t_run(t, entry, T_BUFFERS(a, b), GPX_ARGS(steps)));
      CHECK_ARRAY(a, int32_t, firsts[steps % 3], seconds[steps % 3]);
      CHECK_ARRAY(b, int32_t, firsts[(steps + 1) % 3], 7);
    }
  }
}

static void overlapping_operands_are_read_first(const t_fixture *t) {
  enum { RUNS = 10 };
  const char *text =
      "entry e(inout u: f32[n<=8], inout v: f32[n], inout m: f32[2,2], in k: i32) {\n"
      "  map u[1:] = u[1:] + u[:n-1] + u[0:1]\n  copy v[k:] = v[:n-k]\n"
      "  gemm m = m, m beta=1\n}";
  for (size_t way = 0; way < GPXI_COUNT(ways); way++) {
    gpx_entry *entry = t_entry(text, ways[way]);
    for (size_t run = 0; run < RUNS; run++) {
      float s = (float)(1 + way * RUNS + run); /* so a stale temporary is wrong */
      const float values[] = {s, 2 * s, 3 * s, 4 * s};
      gpx_buffer u = t_buffer(t, values, sizeof values), v = t_buffer(t, values, sizeof values);
      gpx_buffer m = t_buffer(t, values, sizeof values);
      OK(t_run(t, entry, T_BUFFERS(u, v, m), GPX_ARGS(1)));
      CHECK_ARRAY(u, float, s, 4 * s, 6 * s, 8 * s);
      CHECK_ARRAY(v, float, s, s, 2 * s, 3 * s);
      CHECK_ARRAY(m, float, (7 * s + 1) * s, (10 * s + 2) * s, (15 * s + 3) * s, (22 * s + 4) * s);
    }
  }
}

static void a_bad_view_refuses_the_run(const t_fixture *t) {
  static const struct {
    const char *view;
    int32_t good, bad;
  } cases[] = {{"u[0:k]", 6, 7},      {"u[k:4]", 4, 5},        {"u[k:2]", 0, -1},
               {"u[1:4][0:k]", 3, 4}, {"u as f32[k,2]", 3, 2}, {"u as f32[k,k-5]", 6, -1},
               {"tmp[0:k]", 6, 7},    {"u[0:6/k]", 1, 0}};
  for (size_t i = 0; i < GPXI_COUNT(cases); i++) {
    gpx_entry *entry = t_entry(
        t_format("entry e(inout u: f32[n<=64], in k: i32) {\n  temp tmp: f32[n]\n"
                 "  fill u[0:1] = 5; copy tmp = u\n  fill %s = 0\n  copy u[5:6] = tmp[5:6]\n}",
                 cases[i].view),
        0);
    gpx_buffer u = UPLOAD(float, 1, 1, 1, 1, 1, 1);
    CHECKF(t_run(t, entry, T_BUFFERS(u), GPX_ARGS(cases[i].bad)) != GPX_OK, "%s ran",
           cases[i].view);
    CHECK_CONTAINS(gpx_last_error(), "test.gpx:4");
    CHECK_ARRAY(u, float, 1, 1, 1, 1, 1, 1);
    CHECK_OK(t_run(t, entry, T_BUFFERS(u), GPX_ARGS(cases[i].good)));
  }
}

static void fills_of_every_type(const t_fixture *t) {
  gpx_entry *entry =
      t_entry("entry e(out h: f16[3], out b: bf16[2], out c: i8[3], out l: i64[1],\n"
              "        out d: f64[2], in s: i32) {\n"
              "  fill h = 0.1; fill h[1:2] = -inf; fill b = 3; fill c = -128\n"
              "  fill l = -9223372036854775808; fill d = 0.1; fill d[1:] = s / 2.0\n}",
              0);
  gpx_buffer h = t_buffer(t, NULL, 6), b = t_buffer(t, NULL, 4), c = t_buffer(t, NULL, 3);
  gpx_buffer l = t_buffer(t, NULL, 8), d = t_buffer(t, NULL, 16);
  OK(t_run(t, entry, T_BUFFERS(h, b, c, l, d), GPX_ARGS(3)));
  CHECK_ARRAY(h, uint16_t, 0x2e66, 0xfc00, 0x2e66);
  CHECK_ARRAY(b, uint16_t, 0x4040, 0x4040);
  CHECK_ARRAY(c, int8_t, -128, -128, -128);
  CHECK_ARRAY(l, int64_t, INT64_MIN);
  CHECK_ARRAY(d, double, 0.1, 1.5);
}

static void gemm_options_and_batches(const t_fixture *t) {
  static const struct {
    const char *operation;
    double want[8];
  } cases[] = {
      {"gemm c = a, a", {7, 10, 15, 22, 67, 78, 91, 106}},
      {"gemm c = a, w", {-1, 2, -1, 4, -1, 6, -1, 8}},
      {"gemm c = w, a", {1, 2, 2, 2, 5, 6, 2, 2}},
      {"gemm c = a, w transpose_a", {-2, 3, -2, 4, -2, 7, -2, 8}},
      {"gemm c = a, w transpose_b alpha=2 beta=-1", {1, 1, 5, 1, 9, 1, 13, 1}},
      {"gemm c = a, w alpha=s beta=s", {0, 9, 0, 15, 0, 21, 0, 27}},
      {"gemm c = a, w bias=w[1:] activation=relu", {0, 3, 0, 5, 0, 7, 0, 9}},
  };
  for (size_t i = 0; i < GPXI_COUNT(cases); i++) {
    const char *text =
        t_format("entry e(in a: f64[n,2,2], in w: f64[2,2], inout c: f64[n,2,2], in s: f32) { %s }",
                 cases[i].operation);
    for (size_t way = 0; way < GPXI_COUNT(ways); way++) {
      gpx_buffer c = UPLOAD(double, 1, 1, 1, 1, 1, 1, 1, 1);
      OK(t_run(t, t_entry(text, ways[way]),
               T_BUFFERS(UPLOAD(double, 1, 2, 3, 4, 5, 6, 7, 8), UPLOAD(double, 1, 0, -1, 1), c),
               GPX_ARGS(3.0F)));
      const double *got = t_contents(t, c);
      for (size_t k = 0; k < 8; k++)
        CHECKF(got[k] == cases[i].want[k], "%s: element %zu is %g", cases[i].operation, k, got[k]);
    }
  }
}

/* A NaN goes through a folded activation as it does through the map. */
static void folded_epilogues_match_their_maps(const t_fixture *t) {
  enum { M = 5, K = 16, N = 24 };
  float values[K * N];
  for (uint64_t i = 0, seed = 3; i < GPXI_COUNT(values); i++)
    values[i] = (float)t_random_signed(&seed);
  gpx_buffer w = t_buffer(t, values, sizeof(float[K][N])),
             b = t_buffer(t, values, sizeof(float[N]));
  values[K] = NAN;
  gpx_buffer x = t_buffer(t, values, sizeof(float[M][K]));
  const char *text =
      "entry e(in x: f32[5,16], in w: f32[16,24], in b: f32[24], out y: f32[2,5,24]) {\n"
      "  temp h: f32[5,24]\n"
      "  gemm h = x, w; map y[:1] as f32[5,24] = max(h + b, 0)\n"
      "  gemm h = x, w; map h = h + b\n"
      "  map y[1:] as f32[5,24] = 0.5 * h * (1 + tanh(0.7978845608 * (h + 0.044715 * h * h * "
      "h)))\n}";
  CHECK_EQ(t_occurrences(t_ir_after(text, "fold-epilogues"), "map"), 0);
  const float *got[2];
  for (size_t i = 0; i < 2; i++) {
    gpx_buffer y = t_buffer(t, NULL, sizeof(float[2][M][N]));
    OK(t_run(t, t_entry(text, ways[i]), T_BUFFERS(x, w, b, y), NULL, 0));
    got[i] = t_contents(t, y);
  }
  for (size_t k = 0; k < (size_t)2 * M * N; k++)
    CHECKF(k / N % M == 1 ? isnan(got[0][k]) && isnan(got[1][k])
                          : fabsf(got[0][k] - got[1][k]) < 1e-5F,
           "element %zu is %g folded and %g not", k, got[0][k], got[1][k]);
}

static void a_layer_may_replace_its_input(const t_fixture *t) {
  const char *text =
      "entry e(inout x: f32[1,2], in w: f32[2,2], in layers: i32) {\n"
      "  temp a: f32[1,2]; temp h: f32[1,2]; copy a = x\n"
      "  repeat layers { gemm h = a, w; map a = max(h + w[1:], 0) }\n  copy x = a\n}";
  CHECK_CONTAINS(t_ir_after(text, "fold-epilogues"), "activation=relu\n    swap a, h");
  static const float want[][2] = {{1, 2}, {0, 4}, {0, 5}, {0, 6}};
  for (int32_t layers = 0; layers < 4; layers++) {
    gpx_buffer x = UPLOAD(float, 1, 2);
    OK(t_run(t, t_entry(text, 0), T_BUFFERS(x, UPLOAD(float, 2, 1, -1, 1)), GPX_ARGS(layers)));
    CHECK_ARRAY(x, float, want[layers][0], want[layers][1]);
  }
}

static void a_chain_of_maps_is_one_launch(const t_fixture *t) {
  const char *text = "entry e(inout x: f32[n<=8]) {\n  temp h: f16[n]\n"
                     "  map h = x + 2048\n  temp i: i8[n]\n  map i = h\n  map x = h + i\n}";
  for (size_t unoptimized = 0; unoptimized < 2; unoptimized++) {
    gpx_entry *entry = t_entry(text, GPX_LOWER_TO_CALLS | ways[unoptimized]);
    gpx_buffer x = UPLOAD(float, 0.9F, 3.5F);
    uint64_t before = t_stat("launches");
    OK(t_run(t, entry, T_BUFFERS(x), NULL, 0));
    CHECK_EQ(t_stat("launches") - before, unoptimized ? 3 : 1);
    CHECK_ARRAY(x, float, 2048 + 127, 2052 + 127);
  }
}

static void unwritten_parts_of_temporaries_are_zero(const t_fixture *t) {
  const char *text = "entry e(out y: i32[3,4], out z: i32[4], in rounds: i32) {\n"
                     "  temp a: i32[4]; fill a = 777; copy z = a\n"
                     "  temp h: i32[1,4]; fill h as i32[4][1:3] = 1; copy y[:1] = h\n"
                     "  temp g: i32[1,4]; repeat rounds { fill g = 2 }; copy y[1:2] = g\n"
                     "  repeat i < 3 {\n"
                     "    temp s: i32[4]; fill s[i:i+1] = 3; copy y[2:] = s as i32[1,4]\n  }\n}";
  for (size_t way = 0; way < GPXI_COUNT(ways); way++) {
    gpx_entry *entry = t_entry(text, ways[way]);
    for (int32_t rounds = 1; rounds >= 0; rounds--) {
      gpx_buffer y = t_buffer(t, NULL, 48), z = t_buffer(t, NULL, 16);
      OK(t_run(t, entry, T_BUFFERS(y, z), GPX_ARGS(rounds)));
      CHECK_ARRAY(y, int32_t, 0, 1, 1, 0, 2 * rounds, 2 * rounds, 2 * rounds, 2 * rounds, 3, 3, 3,
                  0);
    }
  }
}

/* Passes a buffer of `type` to the kernel `takes<pointee>`, in a launch that does nothing. */
static gpx_status pass_buffer(const t_fixture *t, gpx_module *module, const char *type,
                              const char *pointee) {
  gpx_operand slice = {.kind = GPX_OPERAND_SLICE, .type = gpx_type_named(type)};
  gpx_kernel_thunk desc = {.struct_size = sizeof desc,
                           .module = module,
                           .kernel = t_format("takes<%s>", pointee),
                           .args = &slice,
                           .arg_count = 1};
  gpx_thunk *thunk;
  OK(gpx_thunk_kernel(&desc, &thunk));
  gpx_status status = gpx_thunk_initialize(thunk, t->device);
  gpx_thunk_release(thunk);
  return status;
}

static void a_pointer_takes_only_buffers_of_its_type(const t_fixture *t) {
  static const struct {
    const char *pointee, *fits, *unfit;
  } cases[] = {
      {"float", "f32", "f64"},           {"const volatile float", "cf32", "i32"},
      {"double", "f64", "i64"},          {"int", "i32", "u32"},
      {"unsigned", "u32", "u8"},         {"unsigned long long", "i64", "f64"},
      {"unsigned short", "bf16", "i32"}, {"__half", "f16", "bf16"},
      {"const __half2", "f16", "f32"},   {"__nv_bfloat16", "bf16", "f16"},
      {"const float4", "f32", "f64"},    {"uint2", "u32", "f32"},
      {"float[3]", "f32", "f16"},        {"void", "f64", NULL},
      {"const char", "f64", NULL},       {"uchar4", "f32", NULL},
      {"integers", "f32", NULL},         {"float *", "i64", NULL},
  };
  gpx_module *module = t_module_from("#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n"
                                     "struct integers { int a, b; };\n"
                                     "template <class T> __global__ void takes(T *) {}\n",
                                     NULL);
  for (size_t i = 0; i < GPXI_COUNT(cases); i++)
    t_kernel(module, t_format("takes<%s>", cases[i].pointee));
  for (size_t i = 0; i < GPXI_COUNT(cases); i++) {
    CHECK_OK(pass_buffer(t, module, cases[i].fits, cases[i].pointee));
    if (cases[i].unfit)
      CHECK_FAILS(pass_buffer(t, module, cases[i].unfit, cases[i].pointee),
                  GPX_ERROR_INVALID_ARGUMENT, "parameter 0",
                  t_format("a buffer of %s", cases[i].unfit));
  }
  const char *text = "module k = \"program_ops.cu\"\nentry e(in x: f64[4], out y: f32[4]) {\n"
                     "  launch k.add_constant grid(1) block(4) (in x, out y, 4, 1.0f)\n}";
  for (size_t way = 0; way < GPXI_COUNT(ways); way++)
    CHECK_FAILS(gpx_entry_initialize(t_entry(text, ways[way]), t->device),
                GPX_ERROR_INVALID_ARGUMENT, "test.gpx:3", "add_constant(float const*", "f64");
}

int main(void) {
  static const t_case cases[] = {T_CASE(launch_arguments_are_typed_as_in_c),
                                 T_CASE(a_wrong_launch_names_its_line),
                                 T_CASE(launches_keep_their_effects_and_order),
                                 T_CASE(swapped_results_end_in_the_callers_buffers),
                                 T_CASE(overlapping_operands_are_read_first),
                                 T_CASE(a_bad_view_refuses_the_run),
                                 T_CASE(fills_of_every_type),
                                 T_CASE(gemm_options_and_batches),
                                 T_CASE(folded_epilogues_match_their_maps),
                                 T_CASE(a_layer_may_replace_its_input),
                                 T_CASE(a_chain_of_maps_is_one_launch),
                                 T_CASE(unwritten_parts_of_temporaries_are_zero),
                                 T_CASE(a_pointer_takes_only_buffers_of_its_type)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
