/* What the cuda plugin hands to drivers of different ages, seen on a mock. Each case runs in a
 * process of its own, since a driver stays loaded. */
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "t/harness/tap.h"
#include "t/plugins/mock_cuda.h"

#define SOURCE "__global__ void k() {}"
#define NEWER_PTX ".version 9.0\n.target sm_90\n.address_size 64\n"

static mock_cuda_control *mock;

static void use_driver(int version) {
  mock = dlsym(dlopen(MOCK_CUDA_LIBRARY, RTLD_NOW), "mock_cuda");
  REQUIRE(mock);
  mock->driver_version = version;
  OK(gpx_setting_set("GPUPLEX_CACHE_SIZE", "0"));
  OK(gpx_setting_set("GPUPLEX_COMPILE_JOBS", "0"));
}

static gpx_status load(gpx_module *module) {
  gpx_device *device;
  OK(gpx_device_open("cuda", &device));
  gpx_status status = gpx_module_load(t_keep_module(module), device);
  gpx_device_release(device);
  return status;
}

static bool loaded_the_mocks_ptx(void) { return !strcmp((char *)mock->loaded, MOCK_CUDA_PTX); }

static gpx_image cuda_13_fatbin(const char *name) {
  gpx_image image;
  image.data = t_read_file(t_source_path(t_format("t/core/concat_%s.fatbin", name)), &image.size);
  return image;
}

static void prepare_before_opening(const t_fixture *t) {
  (void)t;
  gpx_module *module;
  gpx_future *done;
  use_driver(12080);
  OK(gpx_module_from_source(SOURCE, NULL, &module));
  OK(gpx_module_prepare_for(module, "cuda:sm_90", &done));
  CHECK_OK(gpx_future_wait(done, GPX_FOREVER, NULL));
  gpx_future_release(done);
  CHECK_EQ(mock->initialisations, 0);
  CHECK_OK(load(module));
  CHECK(loaded_the_mocks_ptx());
}

static void pass_over_newer_images(const t_fixture *t) {
  (void)t;
  const gpx_image images[] = {cuda_13_fatbin("cubins"),
                              {NEWER_PTX, strlen(NEWER_PTX)},
                              {MOCK_CUDA_PTX, strlen(MOCK_CUDA_PTX)}};
  gpx_module_options options = {.struct_size = sizeof options, .images = images, .image_count = 2};
  gpx_module *module;
  use_driver(12080);
  OK(gpx_module_from_source(SOURCE, &options, &module));
  CHECK_OK(load(module));
  CHECK(loaded_the_mocks_ptx());
  OK(gpx_module_from_images(images, 3, &module));
  CHECK_OK(load(module));
  CHECK(loaded_the_mocks_ptx());
  for (size_t i = 0; i < 2; i++) {
    OK(gpx_module_from_images(&images[i], 1, &module));
    CHECK_FAILS(load(module), GPX_ERROR_INVALID_IMAGE, "compiled by CUDA 13", "is for CUDA 12");
  }
  CHECK_EQ(mock->loads, 2);
}

static void unpack_concatenated_entries(const t_fixture *t) {
  (void)t;
  enum { KIND_AT = 16, ARCH_AT = 44, PTX = 1, CUBIN = 2 };
  use_driver(13000);
  for (int kind = PTX; kind <= CUBIN; kind++) {
    gpx_image image = cuda_13_fatbin(kind == PTX ? "ptx" : "cubins");
    gpx_module *module;
    OK(gpx_module_from_images(&image, 1, &module));
    CHECK_OK(load(module));
    CHECK(memcmp(mock->loaded, image.data, 8) == 0);
    CHECK_EQ(mock->loaded[KIND_AT], kind);
    CHECK_EQ(mock->loaded[ARCH_AT], 90);
  }
}

/* The first toolkit has an NVRTC 13 that cannot be loaded, and the second has the mock as 12. */
static void with_two_toolkits(void (*body)(const t_fixture *t), const t_fixture *t) {
  const char *newer = t_temp_dir(), *older = t_temp_dir();
  REQUIRE(mkdir(t_format("%s/lib64", newer), 0700) == 0);
  REQUIRE(mkdir(t_format("%s/lib64", older), 0700) == 0);
  t_write_file(newer, "lib64/libnvrtc.so.13", "not a library");
  REQUIRE(symlink(MOCK_CUDA_LIBRARY, t_format("%s/lib64/libnvrtc.so.12", older)) == 0);
  setenv("CUDA_HOME", newer, 1);
  setenv("CUDA_PATH", older, 1);
  t_in_child(body, t);
}

static void a_module_prepared_before_any_device_suits_a_cuda_12_driver(const t_fixture *t) {
  with_two_toolkits(prepare_before_opening, t);
}

static void a_cuda_12_driver_is_never_handed_cuda_13_code(const t_fixture *t) {
  with_two_toolkits(pass_over_newer_images, t);
}

static void a_concatenated_entry_is_handed_over_as_a_plain_one(const t_fixture *t) {
  with_two_toolkits(unpack_concatenated_entries, t);
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(a_module_prepared_before_any_device_suits_a_cuda_12_driver),
      T_CASE(a_cuda_12_driver_is_never_handed_cuda_13_code),
      T_CASE(a_concatenated_entry_is_handed_over_as_a_plain_one),
  };
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
