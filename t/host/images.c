/* Host images: their targets, and loading them over and over. */

#include "t/host/support.h"

static gpx_image save(const char *target, int value) {
  const char *source = t_format("__device__ int calls;\n"
                                "extern \"C\" __global__ void k(int *out) {\n"
                                "  __shared__ int shared;\n"
                                "  shared = %d + calls++;\n"
                                "  __syncthreads();\n"
                                "  *out = shared;\n"
                                "}\n",
                                value);
  void *data = NULL;
  size_t size = 0;
  OK(gpx_module_save(t_module_from(source, NULL), &target, 1, &data, &size));
  return (gpx_image){t_defer(gpx_bytes_free, data), size};
}

/* The module is released while its kernel may still be queued. */
static gpx_status launch_once(const t_fixture *t, gpx_image image, int *out) {
  gpx_module *module = NULL;
  gpx_kernel *kernel = NULL;
  gpx_status status = gpx_module_from_image(image.data, image.size, &module);
  if (status == GPX_OK) status = gpx_module_kernel(module, "k", &kernel);
  if (status == GPX_OK) status = gpx_launch(t->stream, kernel, gpx_dims_1d(1, 1), GPX_ARGS(out));
  gpx_module_release(module);
  return status;
}

static void a_portable_image_runs_without_a_compiler(const t_fixture *t) {
  gpx_image image = save("host:portable", 7);
  t_setting("GPUPLEX_HOST_CXX", "/no/such/compiler");
  int *out = t_upload(t, NULL, sizeof *out);
  OK(launch_once(t, image, out));
  CHECK_EQ(*(int *)t_download(t, out, sizeof *out), 7);
}

static void targets_are_checked(const t_fixture *t) {
  const char *other_width = t->info->warp_size == 32 ? "warp64" : "warp32";
  gpx_image image = save(t_format("host:native:%s", other_width), 7);
  CHECK_FAILS(launch_once(t, image, NULL), GPX_ERROR_INVALID_IMAGE, other_width);

  gpx_module *module = t_module_from("__global__ void k() {}", NULL);
  const char *foreign = gpxi_starts_with(t->info->target, "x86") ? "host:aarch64" : "host:x86-64";
  void *data = NULL;
  size_t size = 0;
  CHECK_FAILS(gpx_module_save(module, &foreign, 1, &data, &size), GPX_ERROR_UNSUPPORTED,
              "cannot compile for");
  CHECK_FAILS(gpx_module_save(module, (const char *[]){"host:pentium"}, 1, &data, &size),
              GPX_ERROR_INVALID_ARGUMENT, "pentium", "portable");
}

static void an_image_of_the_first_release_still_runs(const t_fixture *t) {
  enum { THREADS = 64 };
  bool is_wide = t->info->warp_size == 64;
  gpx_module *module =
      t_module(is_wide ? "../host/first_image_64.bin" : "../host/first_image.bin", NULL);
  if (!gpxi_starts_with(t->info->target, "x86-64")) {
    CHECK_FAILS(gpx_module_load(module, t->device), GPX_ERROR_INVALID_IMAGE, "x86-64");
    return;
  }
  int *out = t_upload(t, NULL, THREADS * sizeof *out);
  void *step = NULL;
  OK(gpx_module_variable(module, t->device, "step", &step, NULL));
  OK(gpx_fill(t->stream, step, &(int){200}, sizeof(int), 1));
  gpx_dims dims = {{1, 1, 1}, {THREADS, 1, 1}, THREADS * sizeof *out};
  OK(gpx_launch(t->stream, t_kernel(module, "count"), dims, GPX_ARGS(out)));
  OK(gpx_launch(t->stream, t_kernel(module, "mix"), dims, GPX_ARGS(out, 1000)));
  const int *got = t_download(t, out, THREADS * sizeof *out);
  for (int i = 0; i < THREADS; i++) CHECK_EQ(got[i], 200 + (i ^ 1) + THREADS + 1000);
  const gpx_kernel_info *info = NULL;
  OK(gpx_kernel_get_info(t_kernel(module, "mix"), t->device, &info));
  CHECK_EQ(info->warp_size, t->info->warp_size);

  /* Its sweep covers only the first 2^20 blocks. */
  enum { BLOCKS = (1 << 20) + 2 };
  int *many = t_upload(t, NULL, BLOCKS * sizeof *many);
  OK(gpx_launch(t->stream, t_kernel(module, "count"), gpx_dims_1d(BLOCKS, 1), GPX_ARGS(many)));
  CHECK_EQ(*(int *)t_download(t, many + BLOCKS - 1, sizeof *many), 200);
}

static int count_code_mappings(void) {
  int count = 0;
  for (const char *maps = t_read_file("/proc/self/maps", NULL); *maps; maps++)
    count += gpxi_starts_with(maps, " r-xp ");
  return count;
}

/* A stale module would give the other's value, or have counted an earlier call. */
static void modules_come_and_go_without_trace(const t_fixture *t) {
  enum { BATCH = 50, BATCHES = 40 };
  const gpx_image images[] = {save("host", 100), save("host", 200)};
  int *results = t_upload(t, NULL, BATCH * sizeof *results), wrong = 0;
  int descriptors = t_count_descriptors(), mapped = count_code_mappings();
  for (int batch = 0; batch < BATCHES; batch++) {
    for (int i = 0; i < BATCH; i++) OK(launch_once(t, images[(i + batch) % 2], &results[i]));
    OK(gpx_stream_sync(t->stream));
    for (int i = 0; i < BATCH; i++) wrong += results[i] != 100 + 100 * ((i + batch) % 2);
  }
  CHECK_EQ(wrong, 0);
  CHECK(t_count_descriptors() <= descriptors);
  /* The last may still have been running when it was released. */
  OK(launch_once(t, images[0], results));
  CHECK(count_code_mappings() <= mapped + 1);
}

static void release_module(void *module) { gpx_module_release(module); }

/* A debugger can see a module with line information. */
static void line_information_goes_through_the_systems_loader(const t_fixture *t) {
  gpx_module_options options = {.struct_size = sizeof options, .flags = GPX_COMPILE_LINE_INFO};
  gpx_module *module = t_module_from("__global__ void k(int *out) { *out = 3; }", &options);
  int *out = t_upload(t, NULL, sizeof *out);
  OK(gpx_launch(t->stream, t_kernel(module, "k"), gpx_dims_1d(1, 1), GPX_ARGS(out)));
  CHECK_EQ(*(int *)t_download(t, out, sizeof *out), 3);
  CHECK_CONTAINS(t_read_file("/proc/self/maps", NULL), "gpuplex-kernels");
}

/* The system's loader would run out of mappings at about 13,000. */
static void twenty_thousand_modules_are_held_at_once(const t_fixture *t) {
  enum { MODULES = 20000 };
  if (!gpxi_starts_with(t->info->target, "x86-64")) t_skip("the system's loader is used here");
  gpx_image image = save("host", 100);
  gpx_kernel **kernels = t_malloc(MODULES * sizeof(gpx_kernel *));
  for (int i = 0; i < MODULES; i++) {
    gpx_module *module = NULL;
    OK(gpx_module_from_image(image.data, image.size, &module));
    OK(gpx_module_kernel(t_defer(release_module, module), "k", &kernels[i]));
    OK(gpx_module_load(module, t->device));
  }
  int *results = t_upload(t, NULL, MODULES * sizeof *results), wrong = 0;
  for (int round = 0; round < 2; round++)
    for (int i = 0; i < MODULES; i++)
      OK(gpx_launch(t->stream, kernels[i], gpx_dims_1d(1, 1), GPX_ARGS(&results[i])));
  OK(gpx_stream_sync(t->stream));
  for (int i = 0; i < MODULES; i++) wrong += results[i] != 101;
  CHECK_EQ(wrong, 0);
}

int main(void) {
  static const t_case cases[] = {T_CASE(targets_are_checked),
                                 T_CASE(an_image_of_the_first_release_still_runs),
                                 T_CASE(modules_come_and_go_without_trace),
                                 T_CASE(twenty_thousand_modules_are_held_at_once),
                                 T_CASE(line_information_goes_through_the_systems_loader),
                                 T_CASE(a_portable_image_runs_without_a_compiler)};
  unsetenv("GPUPLEX_CHECK"); /* these images are not compiled for it */
  t_run_on_host(cases, GPXI_COUNT(cases));
  return t_done();
}
