/* A variant gives what its generic kernel gives, bit for bit, by every route. */
#include <gpuplex/specialize.h>
#include <math.h>
#include <string.h>

#include "t/harness/tap.h"

enum { THREADS = 64, WORDS = 10 * THREADS };

typedef struct settings {
  float scale;
  short offset;
  signed char step;
  bool negate;
  double shift;
  unsigned long long mask;
} settings;

static bool has_portable_code(const t_fixture *t) { return strcmp(t->backend, "cuda") == 0; }

/* A module with a variable takes the route through portable code. */
static gpx_module *open_module(bool with_variable) {
  return t_module("variants.cu",
                  &(gpx_module_options){.struct_size = sizeof(gpx_module_options),
                                        .flags = GPX_COMPILE_NO_CONTRACT,
                                        .options = (const char *[]){"-DWITH_VARIABLE"},
                                        .option_count = with_variable});
}

/* Launches the kernel as it is and with all arguments from `first` on marked. The first argument
 * is the output, and is filled in here. */
static void check_same(const t_fixture *t, gpx_kernel *kernel, gpx_dims dims, uint64_t flags,
                       uint32_t first, const gpx_arg *given, size_t count) {
  uint32_t marks[16];
  gpx_arg args[16];
  memcpy(args, given, count * sizeof *args);
  for (uint32_t i = first; i < count; i++) marks[i - first] = i;
  const uint64_t *results[2];
  for (size_t special = 0; special < 2; special++) {
    void *out = t_upload(t, NULL, WORDS * sizeof(uint64_t));
    args[0].value = &out;
    uint64_t before = t_stat("variant_launches");
    OK(gpx_kernel_specialize(kernel, marks, special ? count - first : 0, special ? flags : 0));
    OK(gpx_launch(t->stream, kernel, dims, args, count));
    CHECK_EQ(t_stat("variant_launches") - before, special);
    results[special] = t_download(t, out, WORDS * sizeof(uint64_t));
  }
  CHECK(results[0][0] != UINT64_MAX || results[0][1] != UINT64_MAX);
  size_t i = 0;
  while (i < WORDS - 1 && results[0][i] == results[1][i]) i++;
  CHECKF(results[0][i] == results[1][i], "word %zu is %llx, but the variant's is %llx", i,
         (unsigned long long)results[0][i], (unsigned long long)results[1][i]);
}

static float float_of(uint32_t bits) {
  float value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static double double_of(uint64_t bits) {
  double value;
  memcpy(&value, &bits, sizeof value);
  return value;
}

static void check_scalars(const t_fixture *t, gpx_module *module) {
  /* The first two launches differ only in the sign of zero. */
  const float floats[] = {0.0F, -0.0F, float_of(0x7fc12345), float_of(0xffc00001), 1e-42F, 0.3F};
  const double doubles[] = {0.0, -0.0, double_of(0x7ff8000000012345), -INFINITY, 5e-320, 0.1};
  uint64_t seed = 6;
  float in[THREADS];
  for (size_t i = 0; i < THREADS; i++) in[i] = (float)t_random_signed(&seed);
  const float *x = t_upload(t, in, sizeof in);
  for (size_t i = 0; i < GPXI_COUNT(floats); i++) {
    if (i < 2) seed = 7;
    uint64_t r = t_random(&seed);
    settings s = {floats[i], (short)r, (signed char)(r >> 16), r >> 24 & 1, doubles[i], ~r};
    check_same(t, t_kernel(module, "scalars"), gpx_dims_1d(THREADS, THREADS), 0, 2,
               GPX_ARGS(x, x, floats[i], doubles[i], (long long)t_random(&seed), (int)(r >> 32),
                        (unsigned short)(r >> 8), (signed char)(r >> 40 | 0x80), s));
  }
}

static void check_division(const t_fixture *t, gpx_module *module, size_t rounds) {
  const uint64_t edges[] = {
      1,          2,         3,         7, 1 << 30, INT32_MAX, 1U << 31, UINT32_MAX, (uint64_t)-7,
      1ULL << 62, INT64_MAX, 1ULL << 63};
  uint64_t seed = 7, in[THREADS];
  for (size_t i = 0; i < THREADS; i++)
    in[i] = i < 2 * GPXI_COUNT(edges) ? (i % 2 ? -edges[i / 2] : edges[i / 2])
                                      : t_random(&seed) >> (i % 3 * 20);
  const long long *n = t_upload(t, in, sizeof in);
  t_setting("GPUPLEX_VARIANT_LIMIT", "100");
  for (size_t i = 0; i < rounds; i++) {
    uint64_t d = i < GPXI_COUNT(edges) ? edges[i] : t_random(&seed) >> t_random(&seed) % 60 | 1;
    int narrow = (int)d > -6 && (int)d <= 0 ? -9 : (int)d; /* no divisor may be 0 or -1 */
    check_same(t, t_kernel(module, "divide"), gpx_dims_1d(THREADS, THREADS), GPX_FOLD_BLOCK, 2,
               GPX_ARGS(n, n, narrow, (unsigned)d ? (unsigned)d : 5U, (long long)d,
                        (unsigned long long)d));
  }
}

static void check_dimensions(const t_fixture *t, gpx_module *module) {
  uint64_t seed = 8;
  double in[WORDS];
  for (size_t i = 0; i < WORDS; i++) in[i] = t_random_signed(&seed);
  const double *x = t_upload(t, in, sizeof in);
  gpx_kernel *kernel = t_kernel(module, "shapes::window<double, 256>");
  const uint64_t all = GPX_FOLD_BLOCK | GPX_FOLD_GRID;
  check_same(t, kernel, (gpx_dims){{5, 1, 1}, {32, 4, 1}, 0}, all, 2, GPX_ARGS(x, x, 600, 2));
  check_same(t, kernel, (gpx_dims){{5, 1, 1}, {64, 2, 1}, 0}, all, 2, GPX_ARGS(x, x, 600, 2));
  check_same(t, kernel, (gpx_dims){{6, 1, 1}, {64, 2, 1}, 0}, all, 2, GPX_ARGS(x, x, 600, 2));
  check_same(t, kernel, gpx_dims_1d(600, 256), GPX_FOLD_BOUNDS, 4, GPX_ARGS(x, x, 600, 1));
}

static void scalars_and_structs_match(const t_fixture *t) { check_scalars(t, open_module(false)); }
static void divisions_match(const t_fixture *t) { check_division(t, open_module(false), 3); }

static void templates_and_dimensions_match(const t_fixture *t) {
  check_dimensions(t, open_module(false));
}

static void a_wide_grid_gets_its_own_variant(const t_fixture *t) {
  if (t->info->capabilities & GPX_IS_CPU) t_skip("it takes 2^31 threads");
  t_need_speed(t);
  gpx_kernel *kernel = t_kernel(open_module(false), "last_index");
  void *out = NULL;
  check_same(t, kernel, gpx_dims_1d(1024, 256), GPX_FOLD_BLOCK, 1, GPX_ARGS(out, 8));
  check_same(t, kernel, gpx_dims_1d(3ULL << 30, 256), GPX_FOLD_BLOCK, 1, GPX_ARGS(out, 8));
}

static void any_name_finds_the_same_kernel(const t_fixture *t) {
  gpx_module *module = open_module(false);
  void *out = NULL;
  gpx_dims one = gpx_dims_1d(1, 1);
  check_same(t, t_kernel(module, "shapes::overloaded(int*, float)"), one, 0, 1, GPX_ARGS(out, 4.F));
  check_same(t, t_kernel(module, "_ZN6shapes10overloadedEPii"), one, 0, 1, GPX_ARGS(out, 4));
  check_same(t, t_kernel(module, "hidden"), one, 0, 1, GPX_ARGS(out, 4));
}

static void rewritten_code_matches(const t_fixture *t) {
  if (!has_portable_code(t)) t_skip("this backend has no portable code to rewrite");
  gpx_module *module = open_module(true);
  check_dimensions(t, module);
  check_scalars(t, module);
  check_division(t, module, 40);
}

static void write_variable(const t_fixture *t, gpx_module *module, const char *name,
                           const int values[4]) {
  void *address;
  OK(gpx_module_variable(module, t->device, name, &address, NULL));
  OK(gpx_copy(t->stream, address, values, 4 * sizeof *values));
}

/* Whether or not the backend can make a variant, the two must take turns on one set of variables.
 */
static void variables_are_never_copied(const t_fixture *t) {
  static const int weights[][4] = {{5, 6, 7, 8}, {9, 8, 7, 6}, {1, 1, 1, 1}, {2, 4, 6, 8}};
  gpx_module *module = t_module("variants_variables.cu", NULL);
  gpx_kernel *gather = t_kernel(module, "gather");
  int *out = t_upload(t, NULL, sizeof(int[4][5]));
  uint64_t before = t_stat("variant_launches");
  t_log_capture();
  for (int i = 0; i < 4; i++) {
    write_variable(t, module, "weights", weights[i]);
    if (i == 3) write_variable(t, module, "table", weights[0]);
    OK(gpx_launch(t->stream, t_kernel(module, "remember"), gpx_dims_1d(1, 1), GPX_ARGS(40 + i)));
    OK(gpx_kernel_specialize(gather, (uint32_t[]){1}, (size_t)i % 2, 0));
    OK(gpx_launch(t->stream, gather, gpx_dims_1d(1, 1), GPX_ARGS(out + (size_t)i * 5, 3)));
  }
  const int *got = t_download(t, out, sizeof(int[4][5]));
  for (int i = 0; i < 4; i++, got += 5) {
    CHECK_EQ(got[0], i + 1);
    CHECK_EQ(got[1], 3 * i);
    CHECK_EQ(got[2], (i == 3 ? 8 : 4) + 10 * weights[i][3] + 100 * weights[i][0]);
    CHECK_EQ(got[3], 100 + i);
    CHECK_EQ(got[4], 40 + i);
  }
  CHECK_EQ(t_stat("variant_launches") - before, has_portable_code(t) ? 2 : 0);
  if (!has_portable_code(t)) CHECK_CONTAINS(t_log_text(), "its own copy of the variable");
}

/* A call would run the copy constructor, which a launch does not. */
static void a_parameter_is_never_constructed(const t_fixture *t) {
  gpx_module *module = t_module_from("struct S { int n; __device__ S(const S &s) : n(s.n + 1) {} };"
                                     "extern \"C\" __global__ void k(int *out, S s, int i) {"
                                     "  *out = s.n + i; }",
                                     NULL);
  gpx_kernel *kernel = t_kernel(module, "k");
  struct {
    int n;
  } s = {10};
  int *out = t_upload(t, NULL, 2 * sizeof *out);
  t_log_capture();
  for (size_t marked = 0; marked < 2; marked++) {
    OK(gpx_kernel_specialize(kernel, (uint32_t[]){2}, marked, 0));
    OK(gpx_launch(t->stream, kernel, gpx_dims_1d(1, 1), GPX_ARGS(out + marked, s, 5)));
  }
  const int *got = t_download(t, out, 2 * sizeof *out);
  CHECK_EQ(got[1], got[0]);
  if (has_portable_code(t)) CHECK_EQ(*t_log_text(), '\0');
  else CHECK_CONTAINS(t_log_text(), "not trivially copyable");
}

/* Where a device has 64 lanes, the first source gets 32 of them and the second all. */
static void a_variant_has_the_same_warps_and_macros(const t_fixture *t) {
  static const char *const widths[] = {"0", "GPX_WARP_SIZE"};
  for (size_t i = 0; i < GPXI_COUNT(widths); i++) {
    gpx_module *module = t_module_from(
        t_format("__global__ void k(unsigned long long *out, int by) {\n"
                 "  out[threadIdx.x] = __activemask() >> 1;\n"
                 "  out[64] = warpSize * by, out[65] = __CUDA_ARCH__, out[66] = %s;\n}",
                 widths[i]),
        NULL);
    check_same(t, t_kernel(module, "k"), gpx_dims_1d(64, 64), GPX_FOLD_BLOCK, 1,
               GPX_ARGS((void *)0, 3));
  }
}

/* Its launch counts clusters and gives no block, so neither may be taken for the dimensions. */
static void a_fixed_block_size_keeps_its_meaning(const t_fixture *t) {
  static const char *const spellings[] = {"__block_size__((128, 1, 1), (2, 1, 1))",
                                          "__cluster_dims__(2, 1, 1)",
                                          "__attribute__((cluster_dims(2, 1, 1)))"};
  static const int wanted[] = {128008, 1004, 1004};
  if (!has_portable_code(t) || !(t->info->capabilities & GPX_CAN_OVERLAP_LAUNCHES))
    t_skip("it needs an NVIDIA GPU with clusters");
  for (size_t i = 0; i < GPXI_COUNT(spellings); i++) {
    gpx_module *module =
        t_module_from(t_format("%s __global__ void k(int *out, int by) {\n"
                               "  unsigned in_cluster;\n  asm(\"mov.u32 %%0, "
                               "%%%%cluster_nctarank;\" : \"=r\"(in_cluster));\n"
                               "  out[0] = blockDim.x * by + gridDim.x, out[1] = in_cluster;\n}",
                               spellings[i]),
                      NULL);
    gpx_kernel *kernel = t_kernel(module, "k");
    if (gpx_module_load(module, t->device) == GPX_ERROR_COMPILE && i == 0)
      t_skip("__block_size__ needs CUDA 13: %s", gpx_last_error());
    int *out = t_upload(t, NULL, 2 * sizeof *out);
    OK(gpx_kernel_specialize(kernel, (uint32_t[]){1}, 1, GPX_FOLD_BLOCK | GPX_FOLD_GRID));
    OK(gpx_launch(t->stream, kernel, gpx_dims_1d(4, 1), GPX_ARGS(out, 1000)));
    const int *got = t_download(t, out, 2 * sizeof *out);
    CHECK_EQ(got[0], wanted[i]);
    CHECK_EQ(got[1], 2);
  }
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(scalars_and_structs_match),
      T_CASE(divisions_match),
      T_CASE(templates_and_dimensions_match),
      T_CASE(any_name_finds_the_same_kernel),
      T_CASE(rewritten_code_matches),
      T_CASE(variables_are_never_copied),
      T_CASE(a_parameter_is_never_constructed),
      T_CASE(a_wide_grid_gets_its_own_variant),
      T_CASE(a_fixed_block_size_keeps_its_meaning),
      T_CASE(a_variant_has_the_same_warps_and_macros),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
