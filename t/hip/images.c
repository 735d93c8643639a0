/* Reading code objects and bundles, whole and damaged. */
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#include "t/hip/bundler.h"
#include "t/hip/plugin.h"

#define DEVICE "gfx90a:sramecc+:xnack-"

static gpx_status rank(gpx_image image, const char *target, uint32_t *value) {
  return plugin_table()->images->rank(image, target, value);
}

static uint32_t rank_of(gpx_image image, const char *target) {
  uint32_t value = 0;
  OK(rank(image, target, &value));
  return value;
}

#define REFUSED(image, target, ...)                                                                \
  CHECK_FAILS(rank(image, target, &(uint32_t){0}), GPX_ERROR_INVALID_IMAGE, __VA_ARGS__)

static const char *listing_of(gpx_image image, const char *target) {
  const char *listing;
  OK(plugin_reflect(image, target, &listing));
  return listing;
}

/* Compiled once; the kernel's name tells which it is. */
typedef enum sample { ANY_MODE, XNACK_OFF, XNACK_ON, OTHER_PROCESSOR, SAMPLES } sample;

static gpx_image object_for(sample which) {
  static const char *const targets[] = {"gfx90a", "gfx90a:xnack-", "gfx90a:xnack+", "gfx1030"};
  static gpx_image made[SAMPLES];
  if (made[which].data) return made[which];
  const char *source = t_format("extern \"C\" __global__ void sample%d(int *x) { *x = 1; }", which);
  gpx_image image = plugin_must_compile(targets[which], source, 0);
  return made[which] = (gpx_image){gpxi_duplicate(image.data, image.size), image.size};
}

static gpx_image sample_bundle(void) {
  const bundle_entry entries[] = {{"host-x86_64-unknown-linux", {"", 0}},
                                  {BUNDLE_LABEL("gfx1030"), object_for(OTHER_PROCESSOR)},
                                  {"hip-amdgcn-amd-amdhsa-gfx90a", object_for(ANY_MODE)},
                                  {BUNDLE_LABEL("gfx90a:xnack-"), object_for(XNACK_OFF)}};
  return bundler_pack(entries, GPXI_COUNT(entries));
}

static void parameters_and_variables_are_listed(const t_fixture *t) {
  (void)t;
  const char *source = t_format("%s\n"
                                "static __device__ int calls;\n"
                                "__managed__ char shared[100];\n"
                                "extern \"C\" __global__ void noisy(int n) {\n"
                                "  const int table[] = {3, 1, 4, 1, 5, 9, 2, 6};\n"
                                "  printf(\"%%d\", table[n] + threadIdx.x + calls++ + shared[n]);\n"
                                "}\n",
                                t_read_file(t_source_path("t/hip/kernels.cu"), NULL));
  const char *listing = listing_of(plugin_must_compile("gfx90a", source, 0), DEVICE);
  const char *const parts[] = {" mixed(1n 8p 2n 16 4n)",
                               " mark(8p 4n)",
                               " gate()",
                               " staged(8p 4n)",
                               " _ZN7physics4stepIfEEvPT_S1_(8p 4n)",
                               " noisy(4n)",
                               " counter[4]",
                               " weights[16]",
                               " _ZN7physics6zeroedE[24]",
                               " _ZL5calls[4]",
                               " shared[100]",
                               " __gpx_warps_of_32[1]"};
  size_t length = 0;
  for (size_t i = 0; i < GPXI_COUNT(parts); length += strlen(parts[i++]))
    CHECK_CONTAINS(listing, parts[i]);
  CHECKF(strlen(listing) == length, "there is more in%s", listing);
}

static void modes_must_agree_and_rank_higher(const t_fixture *t) {
  (void)t;
  CHECK(rank_of(object_for(ANY_MODE), DEVICE) >= GPX_RANK_NATIVE);
  CHECK(rank_of(object_for(XNACK_OFF), DEVICE) > rank_of(object_for(ANY_MODE), DEVICE));
  CHECK(rank_of(object_for(XNACK_ON), "gfx90a:xnack+:sramecc-") >= GPX_RANK_NATIVE);
  REFUSED(object_for(XNACK_ON), DEVICE, "an AMD code object for gfx90a:xnack+");
  REFUSED(object_for(XNACK_OFF), "gfx90a", "gfx90a:xnack-");
  REFUSED(object_for(OTHER_PROCESSOR), "gfx1031", "gfx1030");
}

static void generic_code_runs_on_its_family(const t_fixture *t) {
  (void)t;
  gpx_image image;
  /* Some builds of ROCm 6 warn, and lack the maths library for such a processor. */
  gpx_compile_request request = {.target = "gfx10-3-generic",
                                 .source = "__global__ void k() {}",
                                 .options = (const char *[]){"-nogpulib", "-w"},
                                 .option_count = 2};
  gpx_status status = plugin_compile(request, &image);
  if (status == GPX_ERROR_UNSUPPORTED) t_skip("this hiprtc has no generic processors");
  OK(status);
  CHECK(rank_of(image, "gfx1030") < rank_of(object_for(OTHER_PROCESSOR), "gfx1030"));
  CHECK(rank_of(image, "gfx1035") >= GPX_RANK_NATIVE);
  REFUSED(image, "gfx1010", "gfx10-3-generic");
}

static void check_bundle(gpx_image bundle) {
  CHECK_CONTAINS(listing_of(bundle, DEVICE), "sample1(8p)");
  CHECK_CONTAINS(listing_of(bundle, "gfx90a:xnack+"), "sample0(8p)");
  CHECK_CONTAINS(listing_of(bundle, "gfx1030"), "sample3(8p)");
  REFUSED(bundle, "gfx942", "an offload bundle for gfx1030, gfx90a, gfx90a:xnack-");
}

static void a_bundle_gives_its_best_entry(const t_fixture *t) {
  (void)t;
  check_bundle(sample_bundle());
}

static void compressed_bundles_of_each_version_are_read(const t_fixture *t) {
  (void)t;
  for (uint32_t version = 1; version <= 3; version++) {
    check_bundle(bundler_compress(sample_bundle(), version, BUNDLER_ZLIB));
    check_bundle(bundler_compress(sample_bundle(), version, BUNDLER_ZSTD));
  }
  REFUSED(bundler_compress(sample_bundle(), 4, BUNDLER_ZSTD), DEVICE, "version 4");
}

static gpx_image with_byte(gpx_image image, size_t at, unsigned value) {
  unsigned char *copy = memcpy(t_malloc(image.size + 1), image.data, image.size);
  copy[at] = (unsigned char)value;
  return (gpx_image){copy, image.size};
}

static void other_things_are_named(const t_fixture *t) {
  (void)t;
  gpx_image good = object_for(ANY_MODE);
  const bundle_entry mislabelled = {BUNDLE_LABEL("gfx90a"), object_for(OTHER_PROCESSOR)};
  const bundle_entry bitcode = {BUNDLE_LABEL("gfx90a"), {"BC\xc0\xde", 4}};
  REFUSED(((gpx_image){".version 8.0", 12}), DEVICE, "neither");
  REFUSED(with_byte(good, offsetof(Elf64_Ehdr, e_machine), EM_CUDA), DEVICE, "not an AMD");
  REFUSED(with_byte(good, offsetof(Elf64_Ehdr, e_type), ET_REL), DEVICE, "not been linked");
  REFUSED(with_byte(good, EI_ABIVERSION, 1), DEVICE, "older than version 4");
  REFUSED(bundler_pack(&mislabelled, 1), DEVICE, "gfx1030");
  REFUSED(bundler_pack(&bitcode, 1), DEVICE, "-fgpu-rdc");
  REFUSED(bundler_pack(NULL, 0), DEVICE, "no AMD processor");
}

/* Each is an allocation of its own exact size, so that a sanitizer sees any read past it. */
static bool is_accepted(gpx_image good, size_t size, size_t at, unsigned flip) {
  unsigned char *bytes = gpxi_duplicate(good.data, size);
  REQUIRE(bytes);
  bytes[at] ^= (unsigned char)flip;
  const char *listing;
  gpx_status status = rank((gpx_image){bytes, size}, DEVICE, &(uint32_t){0});
  if (status == GPX_OK) CHECK_OK(plugin_reflect((gpx_image){bytes, size}, DEVICE, &listing));
  else CHECK_EQ(status, GPX_ERROR_INVALID_IMAGE);
  free(bytes);
  return status == GPX_OK;
}

static void damage_is_survived_and_every_cut_refused(const t_fixture *t) {
  (void)t;
  const gpx_image images[] = {object_for(ANY_MODE), sample_bundle(),
                              bundler_compress(sample_bundle(), 1, BUNDLER_ZLIB),
                              bundler_compress(sample_bundle(), 3, BUNDLER_ZSTD)};
  uint64_t seed = 5;
  for (size_t i = 0; i < GPXI_COUNT(images); i++) {
    for (size_t at = 0; at < images[i].size; at++) {
      CHECKF(!is_accepted(images[i], at, 0, 0), "image %zu passes when cut at %zu", i, at);
      is_accepted(images[i], images[i].size, at, 1 + (unsigned)(t_random(&seed) % 255));
    }
  }
}

int main(void) {
  const t_case cases[] = {
      T_CASE(parameters_and_variables_are_listed),
      T_CASE(modes_must_agree_and_rank_higher),
      T_CASE(generic_code_runs_on_its_family),
      T_CASE(a_bundle_gives_its_best_entry),
      T_CASE(compressed_bundles_of_each_version_are_read),
      T_CASE(other_things_are_named),
      T_CASE(damage_is_survived_and_every_cut_refused),
  };
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
