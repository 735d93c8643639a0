/* What the table of expressions leaves: loads, atomics, shuffles and overloads of numbers, every
 * 16-bit conversion, and the options that change arithmetic. */
#include <math.h>
#include <string.h>

#include "t/dialect/support.h"

#define NUMBERS "dialect_numbers.cu"
#define HIP_NUMBERS "dialect_hip_numbers.cu"

SELF_CHECK(NUMBERS, loads_and_stores, ONE_THREAD)
SELF_CHECK(NUMBERS, narrow_atomics_and_shuffles, gpx_dims_1d(256, 128))
SELF_CHECK(NUMBERS, own_overloads, ONE_THREAD)
SELF_CHECK(NUMBERS, narrow_conversions_in_context, ONE_THREAD)
SELF_CHECK(NUMBERS, bessel_functions_of_high_order, ONE_THREAD)
SELF_CHECK(NUMBERS, poisson_numbers_have_their_mean_and_variance, gpx_dims_1d(64, 64))
SELF_CHECK(HIP_NUMBERS, hip_narrow_floats, gpx_dims_1d(64, 64))
SELF_CHECK(HIP_NUMBERS, hip_complex_numbers, ONE_THREAD)

/* A kernel's symbol must not depend on whose headers gave its parameters' types. */
static void types_mangle_as_nvidias(const t_fixture *t) {
  const gpx_kernel_info *info;
  OK(gpx_kernel_get_info(t_kernel(t_module(NUMBERS, NULL), "mangled"), t->device, &info));
  CHECK_CONTAINS(info->symbol,
                 "_Z7mangled6__half7__half213__nv_bfloat1614__nv_bfloat16210__half_raw"
                 "P17curandStateXORWOWP24curandStatePhilox4_32_10");
}

static void own_headers_serve_on_every_backend(const t_fixture *t) {
  const char *own = "-DGPX_OWN_HEADERS";
  gpx_module_options options = {.struct_size = sizeof options, .options = &own, .option_count = 1};
  self_check check = self_check_open(t, NUMBERS);
  if (strcmp(t->backend, "cuda") == 0) check.module = t_module(NUMBERS, &options);
  CHECK(self_check_launch(&check, "loads_and_stores", ONE_THREAD));
  CHECK(self_check_launch(&check, "narrow_atomics_and_shuffles", gpx_dims_1d(256, 128)));
  CHECK(self_check_launch(&check, "narrow_conversions_in_context", ONE_THREAD));
}

/* PyTorch's extensions are compiled with these options, and define what they turn off. */
static void a_source_can_replace_the_operators_of_half(const t_fixture *t) {
  static const char *const words[] = {
      "-D__CUDA_NO_HALF_OPERATORS__", "-D__CUDA_NO_HALF2_OPERATORS__",
      "-D__CUDA_NO_HALF_CONVERSIONS__", "-D__CUDA_NO_BFLOAT16_CONVERSIONS__"};
  gpx_module_options options = {
      .struct_size = sizeof options, .options = words, .option_count = GPXI_COUNT(words)};
  gpx_module *module = t_module_from(
      "#include <cuda_fp8.h>\n"
      "template <class T> __device__ T operator+(T a, __half b) { return __hmul(a, b); }\n"
      "extern \"C\" __global__ void k(float *x) {\n"
      "  *x = __half2float(__float2half(3) + hsqrt(__int2half_rn(16)));\n"
      "}\n",
      &options);
  void *x = t_upload(t, NULL, sizeof(float));
  OK(gpx_launch(t->stream, t_kernel(module, "k"), ONE_THREAD, GPX_ARGS(x)));
  CHECK(*(float *)t_download(t, x, sizeof(float)) == 12);
}

static void fast_maths_keeps_infinities_in_divisions(const t_fixture *t) {
  gpx_module_options options = {.struct_size = sizeof options, .flags = GPX_COMPILE_FAST_MATH};
  gpx_module *module =
      t_module_from("extern \"C\" __global__ void k(const double *x, double *y) {\n"
                    "  y[0] = 1 / x[0], y[1] = 1 / x[1], y[2] = x[1] / x[2];\n"
                    "  y[3] = 1 / float(x[0]), y[4] = 1 / float(x[1]);\n"
                    "}\n",
                    &options);
  const double x[] = {0, INFINITY, 3}, want[] = {INFINITY, 0, INFINITY, INFINITY, 0};
  void *in = t_upload(t, x, sizeof x), *out = t_upload(t, NULL, sizeof want);
  OK(gpx_launch(t->stream, t_kernel(module, "k"), ONE_THREAD, GPX_ARGS(in, out)));
  const double *got = t_download(t, out, sizeof want);
  for (size_t i = 0; i < GPXI_COUNT(want); i++)
    CHECKF(got[i] == want[i], "y[%zu] is %g", i, got[i]);
}

static void fast_maths_leaves_the_rounded_intrinsics_exact(const t_fixture *t) {
  enum { COUNT = 4096 };
  gpx_module_options options = {.struct_size = sizeof options, .flags = GPX_COMPILE_FAST_MATH};
  gpx_module *module =
      t_module_from("extern \"C\" __global__ void k(float4 *out) {\n"
                    "  int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                    "  out[i] = make_float4(__fdiv_rn(i, 7), __fsqrt_rn(i), __frsqrt_rn(i + 1),\n"
                    "                       __fsub_rn(__fadd_rn(i, 1e8f), 1e8f));\n"
                    "}\n",
                    &options);
  void *out = t_upload(t, NULL, sizeof(float[COUNT][4]));
  OK(gpx_launch(t->stream, t_kernel(module, "k"), gpx_dims_1d(COUNT, 256), GPX_ARGS(out)));
  float(*got)[4] = t_download(t, out, sizeof(float[COUNT][4]));
  int wrong = 0;
  for (int i = 0; i < COUNT; i++)
    wrong += got[i][0] != (float)i / 7 || got[i][1] != sqrtf((float)i) ||
             got[i][2] != (float)(1 / sqrt(i + 1)) || got[i][3] != (float)i + 1e8f - 1e8f;
  CHECK_EQ(wrong, 0);
}

typedef struct narrow_format {
  const char *name;
  int fraction_bits;
} narrow_format;

static const narrow_format formats[] = {{"half", 10}, {"bfloat16", 7}};

enum { CODES = 1 << 16, SIGN = 1 << 15 };

static int infinity_code(narrow_format f) {
  return (SIGN - 1) >> f.fraction_bits << f.fraction_bits;
}

/* From the format's definition, as if the exponent had no special last value. */
static double magnitude(narrow_format f, int code) {
  int bias = (1 << (14 - f.fraction_bits)) - 1, one = 1 << f.fraction_bits, exponent = code / one;
  return ldexp(code % one + (exponent ? one : 0), GPXI_MAX(exponent, 1) - bias - f.fraction_bits);
}

static void *convert(const t_fixture *t, const char *kernel, const void *in, size_t in_size,
                     size_t out_size, int count) {
  void *from = t_upload(t, in, (size_t)count * in_size);
  void *to = t_upload(t, NULL, (size_t)count * out_size);
  OK(gpx_launch(t->stream, t_kernel(t_module(NUMBERS, NULL), kernel),
                gpx_dims_1d((uint64_t)count, 256), GPX_ARGS(from, to, count)));
  return t_download(t, to, (size_t)count * out_size);
}

static void every_16_bit_value_widens_exactly(const t_fixture *t) {
  uint16_t *codes = t_malloc(CODES * sizeof *codes);
  for (int code = 0; code < CODES; code++) codes[code] = (uint16_t)code;
  for (const narrow_format *f = formats; f < formats + GPXI_COUNT(formats); f++) {
    const float *got = convert(t, t_format("widen_%s", f->name), codes, 2, 4, CODES);
    int wrong = 0, infinity = infinity_code(*f);
    for (int code = 0; code < CODES; code++) {
      int size = code % SIGN;
      double want = size == infinity ? INFINITY : magnitude(*f, size);
      if (size > infinity) wrong += !isnan(got[code]);
      else wrong += fabsf(got[code]) != want || !signbit(got[code]) != (code < SIGN);
    }
    CHECKF(wrong == 0, "%d values of %s are wrong", wrong, f->name);
  }
}

/* For each code: its value, the tie with the next, the floats on either side, and the tie negated.
 */
static void every_tie_rounds_to_even(const t_fixture *t) {
  enum { PROBES = 5 };
  for (const narrow_format *f = formats; f < formats + GPXI_COUNT(formats); f++) {
    int infinity = infinity_code(*f), wrong = 0;
    float(*probes)[PROBES] = t_malloc((size_t)(infinity + 1) * sizeof *probes);
    for (int code = 0; code < infinity; code++) {
      float tie = (float)((magnitude(*f, code) + magnitude(*f, code + 1)) / 2);
      probes[code][0] = (float)magnitude(*f, code);
      probes[code][1] = nextafterf(tie, 0);
      probes[code][2] = tie;
      probes[code][3] = nextafterf(tie, INFINITY);
      probes[code][4] = -tie;
    }
    probes[infinity][0] = INFINITY;
    probes[infinity][1] = NAN;
    uint16_t(*got)[PROBES] =
        convert(t, t_format("narrow_%s", f->name), probes, 4, 2, (infinity + 1) * PROBES);
    for (int code = 0; code < infinity; code++) {
      int even = code + code % 2;
      const int want[PROBES] = {code, code, even, code + 1, even + SIGN};
      for (int i = 0; i < PROBES; i++) wrong += got[code][i] != want[i];
    }
    CHECKF(wrong == 0, "%d roundings to %s are wrong", wrong, f->name);
    CHECK(got[infinity][0] == infinity && got[infinity][1] % SIGN > infinity);
  }
}

int main(void) {
  static const t_case cases[] = {T_CASE(loads_and_stores),
                                 T_CASE(narrow_atomics_and_shuffles),
                                 T_CASE(own_overloads),
                                 T_CASE(narrow_conversions_in_context),
                                 T_CASE(bessel_functions_of_high_order),
                                 T_CASE(poisson_numbers_have_their_mean_and_variance),
                                 T_CASE(hip_narrow_floats),
                                 T_CASE(hip_complex_numbers),
                                 T_CASE(types_mangle_as_nvidias),
                                 T_CASE(own_headers_serve_on_every_backend),
                                 T_CASE(a_source_can_replace_the_operators_of_half),
                                 T_CASE(fast_maths_keeps_infinities_in_divisions),
                                 T_CASE(fast_maths_leaves_the_rounded_intrinsics_exact),
                                 T_CASE(every_16_bit_value_widens_exactly),
                                 T_CASE(every_tie_rounds_to_even)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
