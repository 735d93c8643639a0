/* Sources as people write them for nvcc or hipcc, on every backend. */
#include <sys/stat.h>

#include "t/dialect/support.h"

#define CUDA "dialect_cuda.cu"
#define HIP "dialect_hip.cu"
#define ONE_BLOCK gpx_dims_1d(256, 256)

SELF_CHECK(CUDA, own_names, ONE_BLOCK)
SELF_CHECK(CUDA, without_includes, ONE_BLOCK)
SELF_CHECK(CUDA, warps_have_32_lanes, ONE_BLOCK)
SELF_CHECK(CUDA, matches, gpx_dims_1d(96, 96))
SELF_CHECK(CUDA, reductions, gpx_dims_1d(96, 96))
SELF_CHECK(CUDA, volatile_last_warp, ONE_BLOCK)
SELF_CHECK(CUDA, missing_return, ONE_THREAD)
SELF_CHECK(CUDA, type_punning, ONE_THREAD)
SELF_CHECK(HIP, vector_operators, ONE_THREAD)
SELF_CHECK(HIP, atomics_on_more_types, ONE_BLOCK)
SELF_CHECK(HIP, warps_are_the_devices, gpx_dims_1d(128, 128))

/* The two ints that one thread of the kernel leaves. */
static const int *run(const t_fixture *t, gpx_kernel *kernel) {
  int *out = t_upload(t, NULL, 2 * sizeof *out);
  OK(gpx_launch(t->stream, kernel, ONE_THREAD, GPX_ARGS(out)));
  return t_download(t, out, 2 * sizeof *out);
}

static gpx_module *module_with(const char *source, const char *option) {
  gpx_module_options options = {
      .struct_size = sizeof options, .options = &option, .option_count = option != NULL};
  return t_module_from(source, &options);
}

static void check_width(const t_fixture *t, gpx_module *module, uint32_t width) {
  gpx_kernel *kernel = t_kernel(module, "describe");
  const gpx_kernel_info *info;
  OK(gpx_kernel_get_info(kernel, t->device, &info));
  CHECK_EQ(info->warp_size, width);
  CHECK_EQ(run(t, kernel)[0], width);
}

#define DESCRIBE(width) "__global__ void describe(int *out) { out[0] = " width "; }\n"

static void the_source_decides_the_width(const t_fixture *t) {
  uint32_t native = t->info->warp_size;
  check_width(t, t_module(CUDA, NULL), 32);
  check_width(t, t_module(HIP, NULL), native);
  check_width(t, module_with("#if GPX_WARP_SIZE\n#endif\n" DESCRIBE("warpSize"), NULL), native);
  check_width(t, module_with(DESCRIBE("warpSize + gpx_lane_mask(0)"), NULL), native);
  check_width(t, module_with(DESCRIBE("warpSize + hipThreadIdx_x"), NULL), native);
  check_width(t, module_with(DESCRIBE("WIDTH"), "-DWIDTH=GPX_WARP_SIZE"), native);
}

static void a_package_keeps_its_width(const t_fixture *t) {
  const char *target = t_format("%s:%s", t->backend, t->info->target);
  void *data;
  size_t size;
  gpx_module *saved;
  OK(gpx_module_save(module_with(DESCRIBE("warpSize"), NULL), &target, 1, &data, &size));
  OK(gpx_module_from_image(t_defer(gpx_bytes_free, data), size, &saved));
  check_width(t, t_keep_module(saved), 32);
}

static void the_device_reports_the_kernels_capability(const t_fixture *t) {
  CHECK_EQ(run(t, t_kernel(t_module(CUDA, NULL), "describe"))[1], 10 * t->info->compute_capability);
}

static void guarded_ptx_has_an_opt_out(const t_fixture *t) {
  const char *source = "__global__ void k(int *out) {\n"
                       "#ifdef __CUDA_ARCH__\n"
                       "  asm(\"mov.u32 %0, 1;\" : \"=r\"(*out));\n"
                       "#else\n"
                       "  *out = 2;\n"
                       "#endif\n"
                       "}\n";
  bool is_nvidia = gpxi_starts_with(t->info->target, "sm_");
  if (!is_nvidia)
    CHECK_FAILS(gpx_module_load(module_with(source, NULL), t->device), GPX_ERROR_COMPILE,
                "-DGPX_NATIVE_MACROS", "GPX_BACKEND_CUDA");
  CHECK_EQ(run(t, t_kernel(module_with(source, "-DGPX_NATIVE_MACROS"), "k"))[0], is_nvidia ? 1 : 2);
}

static void nvccs_own_includes_are_there_when_needed(const t_fixture *t) {
  const char *source = "float only_for_the_host(float x) { return sqrtf(x); }\n"
                       "__host__ int likewise(cudaStream_t) { return 0; }\n"
                       "__global__ void k(int32_t *out) {\n"
                       "  out[0] = int(std::sqrt(int64_t(49) * 1.0f));\n"
                       "}\n";
  CHECK_EQ(run(t, t_kernel(module_with(source, NULL), "k"))[0], 7);
}

static void unused_code_may_name_the_runtime(const t_fixture *t) {
  const char *source =
      "__global__ void describe(int *);\n"
      "__device__ inline const char *explain(cudaError_t e) { return cudaGetErrorString(e); }\n"
      "template <cudaTextureReadMode> __device__ float texel(cudaTextureObject_t image) {\n"
      "  return tex2D<float>(image, 0, 0);\n"
      "}\n" DESCRIBE("sizeof(cudaSurfaceObject_t) + cudaReadModeNormalizedFloat");
  CHECK_EQ(run(t, t_kernel(module_with(source, NULL), "describe"))[0], 9);
}

static void an_abstract_class_links(const t_fixture *t) {
  const char *source =
      "struct Shape {\n"
      "  __device__ __noinline__ Shape() {}\n"
      "  __device__ virtual int corners() = 0;\n"
      "};\n"
      "struct Square : Shape { __device__ int corners() { return 4; } };\n" DESCRIBE(
          "Square().corners()");
  CHECK_EQ(run(t, t_kernel(module_with(source, NULL), "describe"))[0], 4);
}

static void atomics_take_an_order(const t_fixture *t) {
  const char *source =
      "__global__ void k(int *out) {\n"
      "  __nv_atomic_store_n(out, 5, __NV_ATOMIC_RELEASE, __NV_THREAD_SCOPE_DEVICE);\n"
      "  int seen = __nv_atomic_fetch_add(out, 2, __NV_ATOMIC_ACQ_REL);\n"
      "  int swaps = 0;\n"
      "  for (int i = 0; i < 2; i++)\n"
      "    swaps += __nv_atomic_compare_exchange_n(out, &seen, 30, false, __NV_ATOMIC_SEQ_CST,\n"
      "                                            __NV_ATOMIC_RELAXED);\n"
      "  __nv_atomic_min(out, 20, __NV_ATOMIC_RELAXED);\n"
      "  out[1] = __nv_atomic_load_n(out, __NV_ATOMIC_ACQUIRE) + 100 * seen + swaps;\n"
      "}\n";
  CHECK_EQ(run(t, t_kernel(module_with(source, NULL), "k"))[1], 721);
}

static void gnu_forms_are_accepted(const t_fixture *t) {
  const char *source =
      "struct P { int a, b; __device__ int operator+=(P) { return 1000; } };\n"
      "#define LARGER(x, y) \\\n ({ __typeof__(x) l = (x), r = (y); \\\n l > r ? l : r; })\n"
      "#ifndef __linux__\n#error the system is not named\n#endif\n"
      "#define PAIR(x) ((int2){x, 2})\n"
      "__global__ void k(int *out) {\n"
      "  __extension__ __const__ __signed__ char size = __alignof(int);\n"
      "  __const __volatile __typeof(+size) minus_three = (__signed char)253;\n"
      "  register int one = size + minus_three;\n"
      "  P p = {.a = 100, .b = __INT_MAX__};\n"
      "  typeof(*out) sum = PAIR(10).x + (p += (P){0, 0});\n"
      "  __asm__ __volatile__(\"\");\n"
      "  if (one) { *out = sum + LARGER(p.a, one) + one; }\n"
      "}\n";
  CHECK_EQ(run(t, t_kernel(module_with(source, NULL), "k"))[0], 1111);
}

static void an_instance_has_any_spelling(const t_fixture *t) {
  static const char source[] =
      "#include <stdint.h>\n"
      "typedef float real;\n"
      "enum Colour { red, green };\n"
      "template <class T> struct Pair { T a, b; };\n"
      "template <class T, int N = 1> __global__ void size(int *out) { *out = sizeof(T) * N; }\n"
      "namespace ns { template <int N> __global__ void value(int *out) { *out = N; } }\n"
      "template <Colour C = green> static __global__ void colour(int *out) { *out = C; }\n"
      "template <class T> __global__ void twin(T *out) { *out = 21; }\n"
      "template <class T> __global__ void twin(T *out, T) {}\n";
  static const struct {
    const char *name;
    int result;
  } instances[] = {{"size<real>", 4},
                   {"size<float, 1>", 4},
                   {"size<float4, 2>", 32},
                   {"size<unsigned>", 4},
                   {"size<size_t>", 8},
                   {"size<uint16_t>", 2},
                   {"size<const float *>", 8},
                   {"size<Pair<Pair<short> > >", 8},
                   {"size<decltype(1.0)>", 8},
                   {"&size<char[3]>", 3},
                   {"(size<char,\n 5>)", 5},
                   {"::ns::value<0x10>", 16},
                   {"ns::value<(3 > 2) + (1 << 3)>", 9},
                   {"ns::value<2 - -1>", 3},
                   {"ns::value<' '>", 32},
                   {"ns::value<int{6}>", 6},
                   {"ns::value<1'000>", 1000},
                   {"colour<>", 1},
                   {"colour<red>", 0},
                   {"static_cast<void (*)(int *)>(twin<int>)", 21}};
  gpx_module *module = module_with(source, NULL);
  for (size_t i = 0; i < GPXI_COUNT(instances); i++) t_kernel(module, instances[i].name);
  for (size_t i = 0; i < GPXI_COUNT(instances); i++)
    CHECKF(run(t, t_kernel(module, instances[i].name))[0] == instances[i].result, "%s is not %d",
           instances[i].name, instances[i].result);
}

static void constants_derive_from_constants_in_headers(const t_fixture *t) {
  char *folder = t_temp_dir();
  t_write_file(folder, "disk.h", "const float half_a = a / 2;\nconst float b = half_a + 1;\n");
  gpx_module_options options = {.struct_size = sizeof options,
                                .include_dirs = (const char *[]){folder},
                                .include_dir_count = 1,
                                .headers = &(gpx_header){"memory.h", "const float a = 8;"},
                                .header_count = 1};
  const char *source = "#include \"memory.h\"\n#include \"disk.h\"\n" DESCRIBE("b");
  CHECK_EQ(run(t, t_kernel(t_module_from(source, &options), "describe"))[0], 5);
}

static void a_users_header_beats_ours_of_a_standard_name(const t_fixture *t) {
  char *folder = t_temp_dir(), *inner = t_format("%s/inner", folder);
  REQUIRE(mkdir(inner, S_IRWXU) == 0);
  t_write_file(folder, "time.h", "#include <inner/outer.h>\n#define TENS 2\n");
  t_write_file(inner, "outer.h", "#include \"error.h\"\n");
  t_write_file(inner, "error.h", "#define ONES 3\n");
  const char *source = "#include <time.h>\n" DESCRIBE("10 * TENS + ONES");
  CHECK_EQ(run(t, t_kernel(module_with(source, t_format("-I%s", folder)), "describe"))[0], 23);
}

static void odd_names_stay_text(const t_fixture *t) {
  static const char odd[] = "a \"b\" 'c' \\d,e=f:%s$(g)\n#error ?\?/";
  char *folder = t_format("%s/%.*s", t_temp_dir(), (int)sizeof odd - 2, odd);
  REQUIRE(mkdir(folder, S_IRWXU) == 0);
  t_write_file(folder, "disk.h", "#define ON_DISK 1\n");
  gpx_module_options options = {.struct_size = sizeof options,
                                .name = odd,
                                .options = (const char *[]){"-DTEXT=\"a b,'c'\\\"\""},
                                .option_count = 1,
                                .include_dirs = (const char *[]){folder},
                                .include_dir_count = 1,
                                .headers =
                                    &(gpx_header){"it's a %s, $x.h", "#define IN_MEMORY 10 // \\"},
                                .header_count = 1};
  const char *source = "#include <disk.h>\n#include \"it's a %s, $x.h\"\n"
                       "__global__ void k(int *out) {\n"
                       "  out[0] = ON_DISK + IN_MEMORY + 100 * sizeof TEXT;\n"
                       "  out[1] = sizeof __FILE__;\n"
                       "} // \\";
  const int *got = run(t, t_kernel(t_module_from(source, &options), "k"));
  CHECK_EQ(got[0], 911);
  CHECK_EQ(got[1], sizeof odd);
}

int main(void) {
  static const t_case cases[] = {T_CASE(own_names),
                                 T_CASE(without_includes),
                                 T_CASE(nvccs_own_includes_are_there_when_needed),
                                 T_CASE(constants_derive_from_constants_in_headers),
                                 T_CASE(unused_code_may_name_the_runtime),
                                 T_CASE(an_abstract_class_links),
                                 T_CASE(atomics_take_an_order),
                                 T_CASE(gnu_forms_are_accepted),
                                 T_CASE(an_instance_has_any_spelling),
                                 T_CASE(the_device_reports_the_kernels_capability),
                                 T_CASE(guarded_ptx_has_an_opt_out),
                                 T_CASE(the_source_decides_the_width),
                                 T_CASE(a_package_keeps_its_width),
                                 T_CASE(warps_have_32_lanes),
                                 T_CASE(matches),
                                 T_CASE(reductions),
                                 T_CASE(volatile_last_warp),
                                 T_CASE(missing_return),
                                 T_CASE(type_punning),
                                 T_CASE(vector_operators),
                                 T_CASE(atomics_on_more_types),
                                 T_CASE(warps_are_the_devices),
                                 T_CASE(a_users_header_beats_ours_of_a_standard_name),
                                 T_CASE(odd_names_stay_text)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
