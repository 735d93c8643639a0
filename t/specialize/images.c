/* Cubins, PTX and fatbins as nvcc makes them, whole and damaged. */
#include <stdlib.h>
#include <string.h>

#include "core/base/buffer.h"
#include "t/harness/tap.h"
#include "t/specialize/nvcc.h"

/* Compiles the source once; later forms start from its PTX, which is far quicker. */
static gpx_image sample(const char *options) {
  static char *ptx;
  if (!ptx) ptx = strdup(nvcc(t_source_path("t/specialize/sample.cu"), "-ptx -arch=sm_80").data);
  REQUIRE(ptx);
  if (!options) return (gpx_image){ptx, strlen(ptx)};
  return nvcc(t_write_file(t_temp_dir(), "sample.ptx", ptx), options);
}

typedef struct listing {
  gpx_symbol_sink sink;
  gpxi_buffer text;
} listing;

static gpx_status list_kernel(gpx_symbol_sink *sink, const char *symbol, const gpx_param *params,
                              size_t count) {
  gpxi_buffer *text = &((listing *)sink)->text;
  gpxi_buffer_printf(text, " %s(", symbol);
  for (size_t i = 0; i < count; i++)
    gpxi_buffer_printf(text, "%s%c%u", i ? "," : "", "?piqf.n"[params[i].kind], params[i].size);
  gpxi_buffer_add_text(text, ")");
  return GPX_OK;
}

static gpx_status list_variable(gpx_symbol_sink *sink, const char *symbol, size_t size) {
  gpxi_buffer_printf(&((listing *)sink)->text, " %s[%zu]", symbol, size);
  return GPX_OK;
}

static gpx_status list_symbols(gpx_image image, const char *target, char **text) {
  listing list = {{sizeof list.sink, list_kernel, list_variable}, {0}};
  gpx_status status = plugin_images.reflect(image, target, &list.sink);
  if (text) *text = t_format("%s", gpxi_buffer_text(&list.text));
  gpxi_buffer_free(&list.text);
  return status;
}

static uint32_t rank_of(gpx_image image, const char *target) {
  uint32_t rank = 0;
  CHECK_OK(plugin_images.rank(image, target, &rank));
  return rank;
}

static void check_refused(gpx_image image, const char *target, const char *phrase) {
  uint32_t rank;
  CHECK_FAILS(plugin_images.rank(image, target, &rank), GPX_ERROR_INVALID_IMAGE, phrase);
}

static void check_sample(gpx_image image, const char *target, const char *mixed) {
  char *text;
  OK(list_symbols(image, target, &text));
  CHECK_CONTAINS(text, mixed);
  CHECK_CONTAINS(text, " _Z4barev()");
  if (strstr(sample(NULL).data, ".entry large")) CHECK_CONTAINS(text, "4,?8000,");
  CHECK_CONTAINS(text, " counter[4]");
  CHECK_CONTAINS(text, " weights[32]");
  CHECK_CONTAINS(text, "5calls[4]");
  size_t variables = 0;
  for (const char *c = text; *c; c++) variables += *c == '[';
  CHECKF(variables == 3, "constants are listed as variables:%s", text);
}

static const char sizes_only[] = " mixed(?4,?8,?8,?16,?1,?8,?4)";
static const char with_kinds[] = " mixed(f4,q8,q8,?16,i1,f8,i4)";

static void cubins_run_within_their_major_version(const t_fixture *t) {
  (void)t;
  gpx_image cubin = sample("-cubin -arch=sm_86");
  CHECK(rank_of(cubin, "sm_86") > rank_of(cubin, "sm_89"));
  CHECK(rank_of(cubin, "sm_89") >= GPX_RANK_NATIVE);
  check_refused(cubin, "sm_80", "a cubin for sm_86");
  check_refused(cubin, "sm_90", "a cubin for sm_86");
  check_sample(cubin, "sm_86", sizes_only);

  gpx_image specific = sample("-cubin -arch=sm_90a");
  CHECK(rank_of(specific, "sm_90") >= GPX_RANK_NATIVE);
  check_refused(specific, "sm_91", "a cubin for sm_90a");
  check_refused(sample("-cubin -arch=sm_90 -rdc=true"), "sm_90", "relocatable");
}

/* Toolkit 12 writes ABI version 7, with the architecture in the lowest byte of e_flags. */
static void the_older_cubin_header_is_read(const t_fixture *t) {
  (void)t;
  gpx_image cubin = sample("-cubin -arch=sm_90");
  unsigned char *bytes = (unsigned char *)cubin.data;
  bytes[8] = 7;
  memcpy(bytes + 48, &(uint32_t){0x5a055a}, 4);
  CHECK(rank_of(cubin, "sm_91") >= GPX_RANK_NATIVE);
  memcpy(bytes + 48, &(uint32_t){0x5a0d5a}, 4);
  check_refused(cubin, "sm_91", "a cubin for sm_90a");
}

static gpx_image text_image(const char *text) { return (gpx_image){text, strlen(text)}; }

static void ptx_runs_on_later_devices(const t_fixture *t) {
  (void)t;
  gpx_image ptx = sample(NULL);
  CHECK(rank_of(ptx, "sm_80") > rank_of(ptx, "sm_120"));
  CHECK(rank_of(ptx, "sm_80") < GPX_RANK_PORTABLE + 1000);
  check_refused(ptx, "sm_75", "PTX for sm_80");
  check_sample(ptx, "sm_90", with_kinds);

  gpx_image family = text_image(".version 9.0 .target sm_100f, debug\n/* { */ .entry k(.param .u64 "
                                ".ptr .align 1 a, .param .b32 b, .param .b64 c) .pragma \"}\"; {}");
  CHECK(rank_of(family, "sm_103") >= GPX_RANK_PORTABLE);
  check_refused(family, "sm_120", "PTX for sm_100f");
  char *text;
  OK(list_symbols(family, "sm_100", &text));
  CHECK_CONTAINS(text, " k(p8,n4,?8)");
  check_refused(text_image(".version 8.0\n.target sm_90a\n"), "sm_100", "PTX for sm_90a");
  check_refused(text_image(".version 8.0\n.target sm_90\n.entry k() {"), "sm_90", "line 3");
  check_refused(text_image(".version 8.0\n"), "sm_90", "no .target");
}

#define THREE_FORMS                                                                                \
  "-fatbin -gencode arch=compute_80,code=sm_80 -gencode arch=compute_80,code=sm_90 "               \
  "-gencode arch=compute_80,code=compute_80 "

static void fatbins_offer_their_best_entry(const t_fixture *t) {
  (void)t;
  const char *const packings[] = {"", "--no-compress", "-Xfatbin -compress-all",
                                  "-Xfatbin -compress-all --compress-mode=speed"};
  bool has_modes = strstr(sample(NULL).data, ".version 9") != NULL;
  for (size_t i = 0; i < GPXI_COUNT(packings) - !has_modes; i++) {
    gpx_image fatbin = sample(t_format(THREE_FORMS "%s", packings[i]));
    CHECK(rank_of(fatbin, "sm_90") > rank_of(fatbin, "sm_86"));
    CHECK(rank_of(fatbin, "sm_86") >= GPX_RANK_NATIVE);
    CHECK(rank_of(fatbin, "sm_100") < GPX_RANK_NATIVE);
    check_sample(fatbin, "sm_90", sizes_only);
    check_sample(fatbin, "sm_100", with_kinds);
    check_refused(fatbin, "sm_75", "a cubin for sm_90");
  }
}

/* Cubins for sm_80 and sm_90, and PTX for compute_75 and compute_90, packed with nvcc --concat. */
static gpx_image concatenated(void) {
  gpx_image fatbin;
  fatbin.data = t_read_file(t_source_path("t/core/concat_cubins.fatbin"), &fatbin.size);
  return fatbin;
}

static void concatenated_entries_count_one_by_one(const t_fixture *t) {
  (void)t;
  static const char *const targets[] = {"sm_75", "sm_86", "sm_90", "sm_100"};
  gpx_image fatbin = concatenated();
  for (size_t i = 0; i < GPXI_COUNT(targets); i++) {
    char *text;
    CHECK_EQ(rank_of(fatbin, targets[i]) >= GPX_RANK_NATIVE, i == 1 || i == 2);
    OK(list_symbols(fatbin, targets[i], &text));
    CHECK_CONTAINS(text, " weights[16]");
  }
  check_refused(fatbin, "sm_70", "a cubin for sm_80, a cubin for sm_90");
}

static void foreign_images_are_named(const t_fixture *t) {
  (void)t;
  gpx_image program;
  program.data = t_read_file("/proc/self/exe", &program.size);
  check_refused(program, "sm_90", "not a cubin");
  check_refused(text_image("__global__ void k() {}"), "sm_90", "not a cubin, PTX or a fatbin");
  check_refused(text_image(""), "sm_90", "not a cubin, PTX or a fatbin");
}

/* In memory of exactly its size, so that a sanitiser sees any read past the end. */
static gpx_status try_copy(gpx_image image, const char *target, uint64_t *seed) {
  unsigned char *copy = gpxi_duplicate(image.data, image.size);
  REQUIRE(copy);
  for (int i = 0; seed && i < 4; i++) copy[t_random(seed) % image.size] = (uint8_t)t_random(seed);
  uint32_t rank;
  gpx_status status = plugin_images.rank((gpx_image){copy, image.size}, target, &rank);
  if (status == GPX_OK) status = list_symbols((gpx_image){copy, image.size}, target, NULL);
  free(copy);
  return status;
}

static void damage_is_refused_or_harmless(const t_fixture *t) {
  (void)t;
  const gpx_image images[] = {sample("-cubin -arch=sm_90"), sample(THREE_FORMS), sample(NULL),
                              concatenated()};
  uint64_t seed = 6;
  for (size_t i = 0; i < GPXI_COUNT(images); i++)
    for (int round = 0; round < 500; round++) {
      gpx_status status = try_copy(images[i], round % 2 ? "sm_90" : "sm_100", &seed);
      CHECK(status == GPX_OK || status == GPX_ERROR_INVALID_IMAGE);
      gpx_image cut = {images[i].data, t_random(&seed) % images[i].size};
      status = try_copy(cut, "sm_90", NULL);
      /* PTX that is cut between two kernels is still PTX. */
      CHECK(status == GPX_ERROR_INVALID_IMAGE || (i == 2 && status == GPX_OK));
    }
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(cubins_run_within_their_major_version),
      T_CASE(the_older_cubin_header_is_read),
      T_CASE(ptx_runs_on_later_devices),
      T_CASE(fatbins_offer_their_best_entry),
      T_CASE(concatenated_entries_count_one_by_one),
      T_CASE(foreign_images_are_named),
      T_CASE(damage_is_refused_or_harmless),
  };
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
