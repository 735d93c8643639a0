/* The host backend's compiler: what it accepts, what it refuses, and how it treats the process. */
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "t/host/support.h"

#define KERNEL "extern \"C\" __global__ void k(float *out) "

static gpx_status load(const t_fixture *t, const char *source) {
  gpx_module_options options = {.struct_size = sizeof options, .name = "my \"file\".cu"};
  return gpx_module_load(t_module_from(source, &options), t->device);
}

static float result_of(const t_fixture *t, gpx_module *module, const char *name, float input) {
  float *cell = t_upload(t, &input, sizeof input);
  OK(gpx_launch(t->stream, t_kernel(module, name), gpx_dims_1d(1, 1), GPX_ARGS(cell)));
  return *(float *)t_download(t, cell, sizeof *cell);
}

#define CHECK_REFUSED(source, ...) CHECK_FAILS(load(t, source), GPX_ERROR_COMPILE, __VA_ARGS__)

static void what_it_lacks_is_a_clear_error(const t_fixture *t) {
  CHECK_REFUSED(KERNEL "{\n int l;\n asm volatile(\"mov.u32 %0, %%laneid;\" : \"=r\"(l));\n}",
                "my \"file\".cu:3:", "inline assembly", "GPX_BACKEND_HOST");
  CHECK_REFUSED("\n" KERNEL "{ *out = tex1Dfetch(out, 0); }", "my \"file\".cu:2:", "tex1Dfetch");
  CHECK_REFUSED("__global__ void child() {}\n" KERNEL "{ child<<<1, 1>>>(); }", "cannot launch");
  CHECK_REFUSED("#include <absent.h>\n", "my \"file\".cu:1:", "absent.h");
  CHECK_REFUSED("__device__ float absent();\n" KERNEL "{ *out = absent(); }", "absent");
}

static void what_a_gpu_would_refuse_is_refused(const t_fixture *t) {
  CHECK_REFUSED(KERNEL "{ __shared__ float s[20000]; s[int(*out)] = 1; *out = s[1]; }",
                "80000 bytes of static shared memory");
  CHECK_REFUSED(KERNEL "{ volatile float local[200000]; *out = local[int(*out)]; }", "524288");
  CHECK_REFUSED("struct Big { char bytes[40000]; };\n__global__ void k(Big) {}",
                "40000 bytes of parameters");
  gpx_module_options options = {
      .struct_size = sizeof options, .instances = (const char *[]){"f<1>"}, .instance_count = 1};
  gpx_module *module = t_module_from("template <int> __device__ void f() {}", &options);
  CHECK_FAILS(gpx_module_load(module, t->device), GPX_ERROR_COMPILE, "not a __global__ function");
}

static void broken_source_is_the_compilers_to_explain(const t_fixture *t) {
  CHECK_REFUSED("__global__ void k( { extern __shared__ [ ) } __device__ ] operator __shfl( for",
                "error");
  CHECK_REFUSED("} __device__ int f() { do while ( asm R\"x( __launch_bounds__(", "error");
}

static void less_common_forms_compile(const t_fixture *t) {
  gpx_module_options options = {.struct_size = sizeof options};
  gpx_module *module = t_module("../host/forms.cu", &options);
  static const char *const names[] = {
      "heap",     "library",         "defaults", "_Z12explicit_oneILi2EEvPf",
      "trailing", "own_definitions", "shadows",  "two_arrays",
      "variables"};
  for (size_t i = 0; i < GPXI_COUNT(names); i++)
    CHECKF(result_of(t, module, names[i], 21) == 42, "%s is wrong", names[i]);
  void *address = NULL;
  CHECK_OK(gpx_module_variable(module, t->device, "file_local", &address, NULL));
  CHECK_FAILS(gpx_module_variable(module, t->device, "table", &address, NULL), GPX_ERROR_NOT_FOUND,
              "table");
}

static void every_kind_of_declaration_compiles(const t_fixture *t) {
  static const char *const instances[] = {"scale<float>",
                                          "&scale< float , 1 + 1 >",
                                          "(scale<decltype(1.f), (4 >> 1)>)",
                                          "variadic<int, char>",
                                          "::space::flag<(2 > 1)>",
                                          "static_cast<void (*)(float *)>(overloaded<float>)"};
  static const char *const names[] = {"dynamic_shared", "static_shared", "variables", "functions",
                                      "pragmas_and_leniency"};
  gpx_module_options options = {.struct_size = sizeof options,
                                .instances = instances,
                                .instance_count = GPXI_COUNT(instances)};
  gpx_module *module = t_module("../host/declarations.cu", &options);
  for (size_t i = 0; i < GPXI_COUNT(names); i++)
    CHECKF(result_of(t, module, names[i], 21) == 42, "%s is wrong", names[i]);
  for (size_t i = 0; i < GPXI_COUNT(instances); i++)
    CHECKF(result_of(t, module, instances[i], 21) == 42, "%s is wrong", instances[i]);
  static const char *const variables[] = {"more", "grouped", "never_defined", "with_linkage"};
  void *address = NULL;
  for (size_t i = 0; i < GPXI_COUNT(variables); i++)
    CHECK_OK(gpx_module_variable(module, t->device, variables[i], &address, NULL));
  const gpx_kernel_info *info = NULL;
  OK(gpx_kernel_get_info(t_kernel(module, "functions"), t->device, &info));
  CHECK_EQ(info->max_block_threads, 64);
  OK(gpx_kernel_get_info(t_kernel(module, "_Z5scaleIdLi3EEvPT_"), t->device, &info));
  CHECK_EQ(info->max_block_threads, 96);
}

static void no_macro_reaches_the_generated_code(const t_fixture *t) {
  static const char *const macros[] = {
      "-DN=4",    "-DK=4",      "-DT=4",       "-Dvalue=1",  "-Dmask=1",   "-Dsize=1",
      "-Dargs=1", "-Ddevice=1", "-Dglobal=1",  "-Dshared=1", "-Dgrid=1",   "-Dblock=1",
      "-Dwork=1", "-Dused=1",   "-Daligned=1", "-Dplace=1",  "-Dkernel=1", "-Dthread=1"};
  gpx_module_options options = {
      .struct_size = sizeof options, .options = macros, .option_count = GPXI_COUNT(macros)};
  const char *source = "__device__ int one = 1;\n" KERNEL "{\n"
                       "  extern __shared__ volatile float cells[];\n"
                       "  for (int i = 0; i < N; i++) *out += __shfl(one, 0) << i / one;\n"
                       "}";
  CHECK(result_of(t, t_module_from(source, &options), "k", 0) == 15);
}

static void parameters_are_described_exactly(const t_fixture *t) {
  static const gpx_param want[] = {{8, GPX_ARG_POINTER}, {1, GPX_ARG_INTEGER}, {8, GPX_ARG_INTEGER},
                                   {2, GPX_ARG_INTEGER}, {4, GPX_ARG_FLOAT},   {8, GPX_ARG_FLOAT},
                                   {12, GPX_ARG_ANY},    {64, GPX_ARG_ANY}};
  const gpx_kernel_info *info = NULL;
  OK(gpx_kernel_get_info(t_kernel(t_module("../host/forms.cu", NULL), "kinds"), t->device, &info));
  REQUIRE(info->param_count == GPXI_COUNT(want));
  CHECK(memcmp(info->params, want, sizeof want) == 0);
}

/* The square of 1 + 2^-12 has one bit more than a float, and 3 * (1 / 7) is not 3 / 7. */
static void flags_and_options_are_honoured(const t_fixture *t) {
  const char *source = KERNEL "{ *out = *out * *out - (1 + 1.0f / 2048); }\n"
                              "__global__ void divide(float *out) { *out /= 7; }\n"
                              "__global__ void standard(float *out) { *out = __cplusplus; }\n";
  gpx_module_options options = {.struct_size = sizeof options,
                                .flags = GPX_COMPILE_NO_CONTRACT | GPX_COMPILE_LINE_INFO,
                                .options = (const char *[]){"-std=c++11"},
                                .option_count = 1};
  gpx_module *exact = t_module_from(source, &options);
  CHECK(result_of(t, exact, "k", 1 + 0x1p-12f) == 0);
  CHECK(result_of(t, exact, "divide", 3) == 3.0f / 7);
  CHECK(result_of(t, exact, "standard", 0) == 201103);
  options = (gpx_module_options){.struct_size = sizeof options, .flags = GPX_COMPILE_FAST_MATH};
  CHECK(result_of(t, t_module_from(source, &options), "divide", 3) == 3 * (1.0f / 7));
}

static void a_header_in_memory_never_loses_to_a_file(const t_fixture *t) {
  char *folder = t_format("%s/.", t_temp_dir());
  t_write_file(folder, "angled.h", "#include <config.h>\n#include \"other.h\"\n");
  t_write_file(folder, "quoted.h", "#include \"config.h\"\n");
  t_write_file(folder, "other.h", "#define OTHER 2\n");
  t_write_file(folder, "config.h", "#define VALUE 1\n");
  const gpx_header headers[] = {{"config.h", "#define VALUE 10\n"},
                                {"other.h", "#define OTHER 2\n"},
                                {"a/deep.h", "#define DEEP 30\n"}};
  gpx_module_options options = {.struct_size = sizeof options,
                                .include_dirs = (const char *[]){folder},
                                .include_dir_count = 1,
                                .headers = headers,
                                .header_count = GPXI_COUNT(headers)};
  const char *source =
      "#include <angled.h>\n#include \"a/deep.h\"\n" KERNEL "{ *out = VALUE + OTHER + DEEP; }";
  CHECK(result_of(t, t_module_from(source, &options), "k", 0) == 42);
  CHECK_FAILS(gpx_module_load(t_module_from("#include <quoted.h>", &options), t->device),
              GPX_ERROR_COMPILE, "quoted.h includes \"config.h\"", "#include <config.h>");
}

static void neither_the_systems_headers_nor_nvidias_are_used(const t_fixture *t) {
  CHECK_REFUSED("#include <gnu/libc-version.h>\n", "gnu/libc-version.h");
  char *folder = t_temp_dir();
  REQUIRE(mkdir(t_format("%s/crt", folder), S_IRWXU) == 0);
  t_write_file(folder, "crt/host_defines.h", "");
  t_write_file(folder, "quiet.h", "// NVIDIA\n");
  t_write_file(folder, "loud.h", "// NVIDIA\n#error needs nvcc\n");
  t_write_file(folder, "mine.h", KERNEL "{}\n");
  gpx_module_options options = {.struct_size = sizeof options,
                                .include_dirs = (const char *[]){folder},
                                .include_dir_count = 1};
  CHECK_FAILS(gpx_module_load(t_module_from("#include <quiet.h>", &options), t->device),
              GPX_ERROR_COMPILE, "quiet.h is a header of NVIDIA's toolkit");
  CHECK_FAILS(gpx_module_load(t_module_from("#include <loud.h>", &options), t->device),
              GPX_ERROR_COMPILE, "loud.h is a header of NVIDIA's toolkit");
  CHECK_OK(gpx_module_load(t_module_from("#include <mine.h>", &options), t->device));
}

static t_fixture open_to_compile_in_process(void) {
  t_fixture t = {0};
  t_setting("GPUPLEX_COMPILE_JOBS", "0");
  t_setting("GPUPLEX_CACHE_SIZE", "0");
  OK(gpx_device_open("host", &t.device));
  t.stream = t_stream(&t);
  gpx_device_release(t.device);
  return t;
}

static void compile_ignoring_children(const t_fixture *unused) {
  (void)unused;
  signal(SIGCHLD, SIG_IGN);
  t_fixture own = open_to_compile_in_process(), *t = &own;
  CHECK(result_of(t, t_module_from(KERNEL "{ *out = 5; }", NULL), "k", 0) == 5);
  CHECK_REFUSED(KERNEL "{ *out = nonsense; }", "nonsense");
  CHECK(signal(SIGCHLD, SIG_DFL) == SIG_IGN);
}

static void compile_beside_a_child_and_without_descriptors(const t_fixture *unused) {
  (void)unused;
  pid_t child = fork();
  if (child == 0) _exit(7);
  close(STDIN_FILENO);
  char *temporary = t_temp_dir();
  setenv("TMPDIR", temporary, 1);
  t_fixture own = open_to_compile_in_process();
  CHECK_OK(load(&own, KERNEL "{}"));
  int ending = 0;
  CHECK(waitpid(child, &ending, 0) == child && WEXITSTATUS(ending) == 7);
  CHECK(waitpid(-1, &ending, WNOHANG) == -1);
  CHECKF(rmdir(temporary) == 0, "files were left in TMPDIR");
}

static void sigchld_may_be_ignored(const t_fixture *t) { t_in_child(compile_ignoring_children, t); }

static void the_process_is_left_as_it_was(const t_fixture *t) {
  t_in_child(compile_beside_a_child_and_without_descriptors, t);
}

int main(void) {
  static const t_case in_children[] = {T_CASE(sigchld_may_be_ignored),
                                       T_CASE(the_process_is_left_as_it_was)};
  static const t_case cases[] = {T_CASE(what_it_lacks_is_a_clear_error),
                                 T_CASE(what_a_gpu_would_refuse_is_refused),
                                 T_CASE(broken_source_is_the_compilers_to_explain),
                                 T_CASE(less_common_forms_compile),
                                 T_CASE(every_kind_of_declaration_compiles),
                                 T_CASE(no_macro_reaches_the_generated_code),
                                 T_CASE(parameters_are_described_exactly),
                                 T_CASE(flags_and_options_are_honoured),
                                 T_CASE(neither_the_systems_headers_nor_nvidias_are_used),
                                 T_CASE(a_header_in_memory_never_loses_to_a_file)};
  t_run_unit(in_children, GPXI_COUNT(in_children));
  t_run_on_host(cases, GPXI_COUNT(cases));
  return t_done();
}
