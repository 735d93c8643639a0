/* What the cuda plugin makes of PTX, and what it refuses. t/specialize/results.c runs the like. */
#include <string.h>

#include "backends/cuda/variant.h"
#include "t/harness/tap.h"
#include "t/specialize/nvcc.h"

static gpx_status keep_text(const char *text, void *kept) {
  *(char **)kept = t_format("%s", text);
  return GPX_OK;
}

static gpx_status rewrite(gpx_variant_request request, char **text) {
  request.struct_size = sizeof request;
  request.target = "sm_90";
  request.image_count = GPXI_MAX(request.image_count, 1);
  gpx_status status = plugin_images.specialize(&request, keep_text, text);
  if (status == GPX_ERROR_UNAVAILABLE) t_skip("%s", gpx_last_error());
  return status;
}

typedef struct keeper {
  gpx_compile_sink sink;
  gpx_image image;
} keeper;

static gpx_status keep_image(gpx_compile_sink *sink, const void *data, size_t size) {
  ((keeper *)sink)->image = (gpx_image){memcpy(t_malloc(size), data, size), size};
  return GPX_OK;
}

static gpx_image assemble(const char *text) {
  keeper kept = {.sink = {.struct_size = sizeof kept.sink, .image = keep_image}};
  gpx_compile_request request = {.struct_size = sizeof request, .target = "sm_90", .source = text};
  OK(rtc_assemble(&request, &kept.sink));
  return kept.image;
}

static const uint64_t made_up_address = 0x7f123456789abc00;

static gpx_status note_variable(const char *symbol, size_t size, void **address, void *list) {
  *(char **)list = t_format("%s %s[%zu]", *(char **)list, symbol, size);
  memcpy(address, &made_up_address, sizeof *address);
  return GPX_OK;
}

static void a_fatbins_kernel_is_folded_and_shares_its_variables(const t_fixture *t) {
  (void)t;
  gpx_image fatbin =
      nvcc(t_source_path("t/specialize/sample.cu"), "-fatbin -arch=sm_90 -fmad=false");
  const gpx_arg args[] = {GPX_ARG(-0.0F), {0}, GPX_ARG(-2L), {0}, GPX_ARG((signed char)-3)};
  char *text, *variables = "";
  OK(rewrite(
      (gpx_variant_request){.symbol = "mixed", .images = &fatbin, .args = args, .arg_count = 5},
      &text));
  CHECK_CONTAINS(text, "--fmad false");
  CHECK_CONTAINS(text, ", 0x80000000;");
  CHECK_CONTAINS(text, ", 0xfffffffffffffffe;");
  CHECK_CONTAINS(text, "[mixed_param_1]");
  CHECK(!strstr(text, "[mixed_param_0]") && !strstr(text, "[mixed_param_4]"));
  CHECK(!strstr(text, "_Z4barev") && !strstr(text, "ld.const.f32"));

  gpx_image cubin = assemble(text);
  OK(plugin_images.bind_variables((void *)cubin.data, cubin.size, note_variable, &variables));
  CHECK_CONTAINS(variables, " counter[4]");
  CHECK_CONTAINS(variables, " weights[32]");
  CHECK_CONTAINS(variables, "5calls[4]");
  CHECK(memmem(cubin.data, cubin.size, &made_up_address, sizeof made_up_address));
}

static gpx_image ptx(const char *items) {
  char *text = t_format(".version 8.0\n.target sm_80\n.address_size 64\n%s", items);
  return (gpx_image){text, strlen(text)};
}

static gpx_image kernel(const char *before, const char *body) {
  return ptx(t_format("%s\n.visible .entry k(.param .u64 out, .param .u32 n) .maxntid 512 {\n"
                      ".reg .b32 %%r<9>; .reg .b64 %%rd<3>; .reg .pred %%p;\n"
                      "ld.param.u64 %%rd1, [out]; ld.param.u32 %%r1, [n]; mov.u32 %%r2, %%tid.x;\n"
                      "%s\nst.global.u32 [%%rd1], %%r2; ret; }",
                      before, body));
}

static void only_divisors_that_are_certain_are_replaced(const t_fixture *t) {
  (void)t;
  gpx_image image = kernel("", "ld.global.u32 %r2, [%rd1];"
                               "mov.u32 %r3, %ntid.x; mad.lo.s32 %r4, %r1, %r3, -1;"
                               "div.s32 %r2, %r2, %r4;"
                               "mov.u32 %r5, %r1; setp.eq.s32 %p, %r2, 0; @%p add.s32 %r5, %r5, 1;"
                               "rem.u32 %r2, %r2, %r5;");
  char *text;
  OK(rewrite((gpx_variant_request){.symbol = "k",
                                   .images = &image,
                                   .args = (gpx_arg[]){{0}, GPX_ARG(2)},
                                   .arg_count = 2,
                                   .block = {4, 1, 1},
                                   .max_block_threads = 4},
             &text));
  CHECK(!strstr(text, "div.s32") && !strstr(text, ".maxntid"));
  CHECK_CONTAINS(text, "0x92492493"); /* for 7 */
  CHECK_CONTAINS(text, "rem.u32 %r2, %r2, %r5;");
  CHECK_CONTAINS(text, ".reqntid 4, 1, 1");
  assemble(text);
}

static void check_refused(gpx_image image, const char *why) {
  char *text;
  CHECK_FAILS(rewrite((gpx_variant_request){.symbol = "k", .images = &image}, &text),
              GPX_ERROR_UNSUPPORTED, why);
}

static void what_could_differ_is_refused(const t_fixture *t) {
  (void)t;
  check_refused(kernel(".func f() { ret; }", "mov.u64 %rd2, f;"), "address of the function f");
  check_refused(kernel("", "p: .callprototype _ (); call %rd1, p;"), "indirect");
  check_refused(kernel(".extern .func g();", "call g;"), "g, for which there is no PTX");
  check_refused(kernel("", ".global .u32 inner;"), "declares a variable");
  check_refused(kernel(".global .texref image;", "mov.u64 %rd2, image;"), "image cannot be shared");
  check_refused(kernel(".extern .global .u32 v;", "ld.u32 %r2, [v];"), "v cannot be shared");
  check_refused(kernel("", "mov.u32 %r2, %cluster_ctarank;"), "clusters");
  check_refused(kernel("", "setmaxnreg.inc.sync.aligned.u32 200;"), "number of registers");
  check_refused(ptx(".entry k() .blocksareclusters .reqntid 64 .reqnctapercluster 2 { ret; }"),
                "__block_size__");
  check_refused(ptx(".entry k() .explicitcluster { ret; }"), "clusters");
  check_refused(ptx(".entry k() .maxntid 64 .someday 2 { ret; }"), ".someday is not understood");
  check_refused(ptx(".target sm_80, debug\n.entry k() { ret; }"), "debugging");
  check_refused(ptx(".entry other() { ret; }"), "no PTX for it");

  const char *source = t_write_file(t_temp_dir(), "k.ptx", kernel("", "").data);
  check_refused(nvcc(source, "-cubin -arch=sm_90"), "no PTX");
  check_refused(nvcc(source, "-fatbin -gencode arch=compute_80,code=sm_90"),
                "no PTX for compute_80");
  gpx_image own_copy = assemble(kernel(".global .u32 v;", "ld.u32 %r2, [v];").data);
  CHECK_FAILS(
      plugin_images.bind_variables((void *)own_copy.data, own_copy.size, note_variable, NULL),
      GPX_ERROR_UNSUPPORTED, "its own copy of v");
}

/* The sm_90 code saw another __CUDA_ARCH__ than the only PTX did. */
static void ptx_for_another_architecture_is_not_used(const t_fixture *t) {
  (void)t;
  check_refused(nvcc(t_write_file(t_temp_dir(), "k.cu", "extern \"C\" __global__ void k() {}"),
                     "-fatbin -gencode arch=compute_80,code=compute_80 "
                     "-gencode arch=compute_90,code=sm_90"),
                "no PTX for compute_90");
}

static void parts_are_linked_as_the_linker_would(const t_fixture *t) {
  (void)t;
  gpx_image parts[] = {
      kernel(".weak .func f() { trap; } .func own() { ret; } .extern .global .u32 v;",
             "call f; call own; ld.global.u32 %r2, [v];"),
      ptx(".visible .global .u32 v; .func own() { membar.gl; ret; }"
          ".visible .func f() { call own; ret; }")};
  char *text;
  OK(rewrite((gpx_variant_request){.symbol = "k", .images = parts, .image_count = 2}, &text));
  CHECK(!strstr(text, "trap"));
  CHECK_CONTAINS(text, "call own$file1;");
  CHECK_CONTAINS(text, "gpx_address_of_4_v");
  assemble(text);

  parts[0] = kernel(".global .u32 v;", "ld.global.u32 %r2, [v];");
  CHECK_FAILS(
      rewrite((gpx_variant_request){.symbol = "k", .images = parts, .image_count = 2}, &text),
      GPX_ERROR_UNSUPPORTED, "several files have a variable named v");
}

static void an_overlapping_variant_waits_first(const t_fixture *t) {
  (void)t;
  gpx_image image = kernel("", "ld.global.nc.u32 %r2, [%rd1];");
  gpx_variant_request request = {
      .symbol = "k", .images = &image, .indirect = 1, .flags = GPX_VARIANT_OVERLAP};
  char *text;
  OK(rewrite(request, &text));
  CHECK_CONTAINS(text, "ld.global.u64 %gpx_out, [%gpx_out];\ngriddepcontrol.wait;");
  CHECK_CONTAINS(text, "mov.b64 %rd1, %gpx_out;");
  CHECK(!strstr(text, ".nc"));
  assemble(text);
  image = kernel("", "ld.param.u32 %r2, [out+4];");
  CHECK_FAILS(rewrite(request, &text), GPX_ERROR_UNSUPPORTED, "does more with out");
}

static void damaged_ptx_is_refused_or_rewritten(const t_fixture *t) {
  (void)t;
  static const char marks[] = "{}[](),;:.@%<>\"/*-+ 0";
  gpx_image whole = kernel(".const .u32 v[2]; .func (.param .b32 r) f() { ret; }",
                           "L: @!%p div.u32 %r2, %r2, %r1; ld.const.u32 %r2, [v+4]; call (r), f;"
                           "rem.s32 %r2, %r2, %r1; ld.param.v2.u16 {%r3, %r4}, [n+0];");
  uint64_t seed = 6;
  for (int round = 0; round < 3000; round++) {
    char *bytes = memcpy(t_malloc(whole.size), whole.data, whole.size), *text;
    for (int i = 0; i < 2; i++)
      bytes[t_random(&seed) % whole.size] = marks[t_random(&seed) % strlen(marks)];
    gpx_status status = rewrite((gpx_variant_request){.symbol = "k",
                                                      .images = &(gpx_image){bytes, whole.size},
                                                      .args = (gpx_arg[]){{0}, GPX_ARG(7)},
                                                      .arg_count = 2,
                                                      .max_block_threads = 64},
                                &text);
    CHECK(status == GPX_OK || status == GPX_ERROR_UNSUPPORTED || status == GPX_ERROR_INVALID_IMAGE);
  }
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(a_fatbins_kernel_is_folded_and_shares_its_variables),
      T_CASE(only_divisors_that_are_certain_are_replaced),
      T_CASE(what_could_differ_is_refused),
      T_CASE(ptx_for_another_architecture_is_not_used),
      T_CASE(parts_are_linked_as_the_linker_would),
      T_CASE(an_overlapping_variant_waits_first),
      T_CASE(damaged_ptx_is_refused_or_rewritten),
  };
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
