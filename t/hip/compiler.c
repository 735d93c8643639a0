/* What is particular to hiprtc, with whichever release is installed. */
#include <string.h>

#include "backends/common/elf_file.h"
#include "core/base/buffer.h"
#include "t/hip/plugin.h"

static gpx_status compile(gpx_compile_request request) {
  gpx_image image;
  if (!request.target) request.target = "gfx90a";
  if (!request.source) request.source = "__global__ void k() {}";
  return plugin_compile(request, &image);
}

#define COMPILE(...) compile((gpx_compile_request){__VA_ARGS__})

static void targets_are_checked_and_spelled_one_way(const t_fixture *t) {
  (void)t;
  static const char *const bad[] = {"",
                                    "sm_90",
                                    "gfx",
                                    "gfx90a:",
                                    "gfx90a:xnack",
                                    "gfx90a:xnack+:xnack-",
                                    "gfx90a -O",
                                    "gfx90a:other+",
                                    "gfx123456",
                                    "gfx1250-",
                                    "gfx1250-strict -O"};
  gpxi_buffer text = {0};
  const gpx_backend_compiler *compiler = plugin_table()->compiler;
  for (size_t i = 0; i < GPXI_COUNT(bad); i++)
    CHECK_FAILS(compiler->resolve_target(bad[i], gpxi_buffer_emit, &text),
                GPX_ERROR_INVALID_ARGUMENT, "hip:gfx1100");
  CHECK_OK(compiler->resolve_target("gfx90a:xnack-:sramecc+", gpxi_buffer_emit, &text));
  CHECK(strcmp(gpxi_buffer_text(&text), "gfx90a:sramecc+:xnack-") == 0);
  gpxi_buffer_truncate(&text, 0);
  CHECK_OK(compiler->resolve_target("gfx1250-strict:xnack+", gpxi_buffer_emit, &text));
  CHECK(strcmp(gpxi_buffer_text(&text), "gfx1250-strict:xnack+") == 0);
  gpxi_buffer_free(&text);
}

static void what_would_crash_hiprtc_is_refused(const t_fixture *t) {
  (void)t;
  CHECK_FAILS(COMPILE(.target = "gfx999"), GPX_ERROR_UNSUPPORTED, "gfx999", " gfx90a");
  CHECK_FAILS(COMPILE(.target = "gfx1030:xnack+"), GPX_ERROR_UNSUPPORTED, "gfx1030:xnack+");
  CHECK_FAILS(COMPILE(.options = (const char *[]){"--offload-arch=gfx999"}, .option_count = 1),
              GPX_ERROR_INVALID_ARGUMENT, "--offload-arch");
  CHECK_FAILS(COMPILE(.headers = &(gpx_header){"a/.././../../b.h", "\n"}, .header_count = 1),
              GPX_ERROR_INVALID_ARGUMENT, "b.h");
}

static void errors_show_the_users_files_and_lines(const t_fixture *t) {
  (void)t;
  CHECK_FAILS(COMPILE(.name = "my dir/blur.cu", .source = "#include \"sub/parts.h\"\n\nsecond x;",
                      .headers = &(gpx_header){"sub/parts.h", "\nfirst y;"}, .header_count = 1),
              GPX_ERROR_COMPILE, "\nsub/parts.h:2:1: error", "\nmy dir/blur.cu:3:1: error");
  CHECKF(!strstr(gpx_last_error(), "comgr-"), "%s", gpx_last_error());
}

static void the_warp_width_is_a_constant(const t_fixture *t) {
  (void)t;
  const char *source = "static_assert(GPX_BACKEND_HIP && GPX_WARP_SIZE == %d, \"\");\n"
                       "static_assert(sizeof(gpx_lane_mask) * 8 == GPX_WARP_SIZE, \"\");\n"
                       "__global__ void k() {}";
  CHECK_OK(COMPILE(.target = "gfx90a", .source = t_format(source, 64)));
  CHECK_OK(COMPILE(.target = "gfx1030", .source = t_format(source, 32)));
}

static void every_promised_header_compiles_without_the_machines(const t_fixture *t) {
  (void)t;
  CHECK_OK(COMPILE(.source = t_read_file(t_source_path("t/hip/spellings.cu"), NULL)));
  CHECK_FAILS(COMPILE(.source = "#include <sys/epoll.h>"), GPX_ERROR_COMPILE,
              "sys/epoll.h' file not found");
}

static gpx_image contents_of(gpx_image image, const char *name) {
  elf_file elf;
  OK(elf_open(image, &elf));
  for (size_t i = 0; i < elf_symbol_count(&elf); i++) {
    elf_symbol symbol = elf_symbol_at(&elf, i);
    elf_section home = elf_section_at(&elf, symbol.entry.st_shndx);
    if (strcmp(symbol.name, name) == 0)
      return (gpx_image){(const char *)home.contents.data +
                             (symbol.entry.st_value - home.header.sh_addr),
                         symbol.entry.st_size};
  }
  t_fatal(name, __FILE__, __LINE__);
}

/* Instructions of gfx90a: the bits of their first word that matter, and their value. */
typedef struct instruction {
  uint32_t mask, bits;
} instruction;

static const instruction div_fixup_f32 = {0xffff0000, 0xd1de0000},
                         mul_f32 = {0xfe000000, 0x0a000000};

static bool uses(gpx_image image, const char *kernel, instruction wanted) {
  gpx_image code = contents_of(image, kernel);
  gpxi_reader reader = {.next = code.data, .left = code.size};
  while (reader.left && !reader.failed) {
    if ((gpxi_read_u32(&reader) & wanted.mask) == wanted.bits) return true;
  }
  return false;
}

static bool keeps_denormals(gpx_image image) {
  enum { RESOURCES_WORD = 12, MODE_SHIFT = 16, FLUSH_NONE = 3 };
  const uint32_t *descriptor = contents_of(image, "divide.kd").data;
  return (descriptor[RESOURCES_WORD] >> MODE_SHIFT & 3) == FLUSH_NONE;
}

/* The processor's own square root is one instruction, and may be wrong in the last place. */
static bool refines(gpx_image image, const char *kernel) {
  enum { SEVERAL_INSTRUCTIONS = 80 };
  return contents_of(image, kernel).size > contents_of(image, "negate").size + SEVERAL_INSTRUCTIONS;
}

static void precision_is_traded_only_on_request(const t_fixture *t) {
  (void)t;
  const char *source = "#define K(name, value) \\\n"
                       "  extern \"C\" __global__ void name(float *x) { x[0] = value; }\n"
                       "K(negate, -x[1]) K(divide, x[1] / x[2]) K(root, sqrtf(x[1]))\n"
                       "K(overloaded, sqrt(x[1])) K(named, __fsqrt_rn(x[1]))\n"
                       "K(sum, x[1] * x[2] + x[3]) K(apart, __fadd_rn(x[1] * x[2], x[3]))";
  gpx_image plain = plugin_must_compile("gfx90a", source, 0);
  CHECK(keeps_denormals(plain) && uses(plain, "divide", div_fixup_f32));
  CHECK(refines(plain, "root") && refines(plain, "overloaded") && refines(plain, "named"));
  CHECK(!uses(plain, "sum", mul_f32) && uses(plain, "apart", mul_f32));
  CHECK(uses(plugin_must_compile("gfx90a", source, GPX_COMPILE_NO_CONTRACT), "sum", mul_f32));
  gpx_image fast = plugin_must_compile("gfx90a", source, GPX_COMPILE_FAST_MATH);
  CHECK(!uses(fast, "divide", div_fixup_f32) && refines(fast, "named"));
}

int main(void) {
  const t_case cases[] = {
      T_CASE(targets_are_checked_and_spelled_one_way),
      T_CASE(what_would_crash_hiprtc_is_refused),
      T_CASE(errors_show_the_users_files_and_lines),
      T_CASE(the_warp_width_is_a_constant),
      T_CASE(every_promised_header_compiles_without_the_machines),
      T_CASE(precision_is_traded_only_on_request),
  };
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
