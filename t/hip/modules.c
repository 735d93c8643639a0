/* Each kind of module on the real runtime. check-hip.sh has clang build t/hip/clang/ first. */
#include <stdlib.h>
#include <string.h>

#include "t/hip/bundler.h"
#include "t/hip/queue_log.h"

static const gpx_dims one_thread = {{1, 1, 1}, {1, 1, 1}, 0};

static gpx_module *module_of(gpx_image image) {
  gpx_module *module = NULL;
  OK(gpx_module_from_image(image.data, image.size, &module));
  return t_keep_module(module);
}

static gpx_image clang_file(const char *name) {
  gpx_image image;
  image.data = t_read_file(t_build_path(t_format("t/hip/clang/%s", name)), &image.size);
  return image;
}

/* The one of the bundle's code objects that suits the device best. */
static gpx_image best_object(const t_fixture *t) {
  if (gpxi_starts_with(t->info->target, "gfx90a")) return clang_file("gfx90a:xnack-.co");
  if (strcmp(t->info->target, "gfx1100") != 0) t_skip("clang 15 does not know %s", t->info->target);
  return clang_file("gfx1100.co");
}

static void check_variables(const t_fixture *t, gpx_module *module) {
  void *address = NULL;
  size_t size = 0;
  OK(gpx_module_variable(module, t->device, "counter", &address, &size));
  CHECK(size == sizeof(int) && *(int *)t_download(t, address, size) == 7);
  OK(gpx_module_variable(module, t->device, "physics::zeroed", &address, &size));
  CHECK(size == 3 * sizeof(double) && ((double *)t_download(t, address, size))[2] == 0);
  OK(gpx_module_variable(module, t->device, "weights", &address, &size));
  CHECK(size == 4 * sizeof(float) && ((float *)t_download(t, address, size))[3] == 4);
  const float changed = 9;
  OK(gpx_copy(t->stream, (float *)address + 3, &changed, sizeof changed));
  CHECK(((float *)t_download(t, address, size))[3] == changed);
  CHECK_FAILS(gpx_module_variable(module, t->device, "absent", &address, &size),
              GPX_ERROR_NOT_FOUND, "absent");
}

/* Returns the hash of the code object that the kernel was dispatched from. */
static gpxi_digest check_module(const t_fixture *t, gpx_module *module) {
  float *data = t_upload(t, NULL, sizeof *data);
  queue_log_start();
  OK(gpx_launch(t->stream, t_kernel(module, "physics::step<float>"), one_thread,
                GPX_ARGS(data, 2.5f)));
  const logged_dispatch *seen = queue_log_next(t->stream);
  CHECK(strcmp(seen->kernel, "_ZN7physics4stepIfEEvPT_S1_") == 0);
  CHECK(*(float *const *)seen->args == data && ((const float *)seen->args)[2] == 2.5f);
  check_variables(t, module);
  return seen->code;
}

static void check_dispatches(const t_fixture *t, gpx_image image, gpx_image object) {
  CHECK(
      gpxi_digest_equal(check_module(t, module_of(image)), gpxi_hash128(object.data, object.size)));
}

static void source_runs(const t_fixture *t) { check_module(t, queue_log_kernels()); }

static void a_code_object_runs(const t_fixture *t) {
  check_dispatches(t, best_object(t), best_object(t));
}

static void a_bundle_gives_the_devices_own_code(const t_fixture *t) {
  check_dispatches(t, clang_file("all.hipfb"), best_object(t));
}

static void a_compressed_bundle_runs(const t_fixture *t) {
  check_dispatches(t, bundler_compress(clang_file("all.hipfb"), 2, BUNDLER_ZSTD), best_object(t));
}

static void a_saved_module_runs(const t_fixture *t) {
  const char *target = t_format("hip:%s", getenv("AMDSIM_PROCESSOR"));
  gpx_module_options options = {.struct_size = sizeof options,
                                .instances = (const char *[]){"physics::step<float>"},
                                .instance_count = 1};
  gpx_module *source =
      t_module_from(t_read_file(t_source_path("t/hip/kernels.cu"), NULL), &options);
  void *data = NULL;
  size_t size = 0;
  OK(gpx_module_save(source, &target, 1, &data, &size));
  t_defer(gpx_bytes_free, data);
  uint64_t compiles = t_stat("compiles");
  check_module(t, module_of((gpx_image){data, size}));
  CHECK_EQ(t_stat("compiles"), compiles);
}

static void code_for_another_mode_is_refused(const t_fixture *t) {
  CHECK_FAILS(gpx_module_load(module_of(clang_file("gfx90a:xnack+.co")), t->device),
              GPX_ERROR_INVALID_IMAGE, "gfx90a:xnack+", t->info->target);
}

/* Whatever is not refused goes to the real loader, which must survive it. */
static void damaged_code_never_crashes_the_runtime(const t_fixture *t) {
  enum { TRIALS = 1500 };
  gpx_image good = best_object(t);
  unsigned char *bytes = t_malloc(good.size);
  uint64_t seed = 7;
  size_t refused = 0;
  for (size_t trial = 0; trial < TRIALS; trial++) {
    memcpy(bytes, good.data, good.size);
    bytes[t_random(&seed) % good.size] ^= (unsigned char)(1 << t_random(&seed) % 8);
    gpx_module *module = NULL;
    const gpx_kernel_info *info;
    gpx_kernel *kernel;
    OK(gpx_module_from_image(bytes, good.size, &module));
    OK(gpx_module_kernel(module, "mixed", &kernel));
    refused += gpx_kernel_get_info(kernel, t->device, &info) != GPX_OK;
    gpx_module_release(module);
  }
  CHECKF(refused > TRIALS / 10 && refused < TRIALS, "%zu were refused", refused);
  check_module(t, module_of(good));
}

static void *release_on_thread(void *module) {
  gpx_module_release(module);
  return NULL;
}

/* The simulator stops the process when it is sent a kernel that is no longer loaded. */
static void a_released_module_outlasts_its_queued_kernels(const t_fixture *t) {
  gpx_image image = clang_file("all.hipfb");
  gpx_module *module = NULL;
  gpx_kernel *gate = t_kernel(queue_log_kernels(), "gate");
  int *data = t_upload(t, NULL, sizeof *data);
  best_object(t);
  OK(gpx_module_from_image(image.data, image.size, &module));
  OK(gpx_module_load(module, t->device));
  queue_log_start();
  queue_log_shut_gate();
  OK(gpx_launch(t->stream, gate, one_thread, NULL, 0));
  OK(gpx_launch(t->stream, t_kernel(module, "mark"), one_thread, GPX_ARGS(data, 1)));
  pthread_t thread;
  REQUIRE(pthread_create(&thread, NULL, release_on_thread, module) == 0);
  queue_log_linger();
  queue_log_open_gate();
  pthread_join(thread, NULL);
  OK(gpx_stream_sync(t->stream));
  CHECK(strcmp(queue_log_at(1)->kernel, "mark") == 0);
}

int main(void) {
  const t_case cases[] = {
      T_CASE(source_runs),
      T_CASE(a_code_object_runs),
      T_CASE(a_bundle_gives_the_devices_own_code),
      T_CASE(a_compressed_bundle_runs),
      T_CASE(a_saved_module_runs),
      T_CASE(code_for_another_mode_is_refused),
      T_CASE(damaged_code_never_crashes_the_runtime),
      T_CASE(a_released_module_outlasts_its_queued_kernels),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
