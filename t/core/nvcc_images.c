/* What nvcc writes, loaded and run: PTX, cubins and a fatbin of t/kernels/variables.cu. */
#include <string.h>

#include "t/harness/tap.h"

static gpx_module *from_file(const char *name) {
  gpx_module *module;
  OK(gpx_module_from_file(t_build_path(t_format("t/core/variables.%s", name)), NULL, &module));
  return t_keep_module(module);
}

static void need_cuda(const t_fixture *t) {
  if (strcmp(t->backend, "cuda") != 0) t_skip("only cuda runs nvcc's code");
}

static void check_runs(const t_fixture *t, gpx_module *module) {
  float *out = t_upload(t, NULL, sizeof(float));
  void *weights;
  OK(gpx_module_variable(module, t->device, "weights", &weights, NULL));
  OK(gpx_copy(t->stream, weights, (float[]){1, 0, 0, 2}, sizeof(float[4])));
  gpx_kernel *step = t_kernel(module, "step");
  CHECK_FAILS(gpx_launch(t->stream, step, gpx_dims_1d(1, 1), GPX_ARGS(1)),
              GPX_ERROR_INVALID_ARGUMENT, "8-byte pointer");
  OK(gpx_launch(t->stream, step, gpx_dims_1d(1, 1), GPX_ARGS(out)));
  CHECK_EQ(*(float *)t_download(t, out, sizeof(float)), 83);
}

static void ptx_and_fatbins_run(const t_fixture *t) {
  need_cuda(t);
  check_runs(t, from_file("ptx"));
  check_runs(t, from_file("fatbin"));
}

/* Both hold t/kernels/variables.cu, packed by CUDA 13.5 with --concat. */
static void fatbins_with_concatenated_entries_run(const t_fixture *t) {
  static const char *const names[] = {"t/core/concat_cubins.fatbin", "t/core/concat_ptx.fatbin"};
  need_cuda(t);
  for (size_t i = 0; i < GPXI_COUNT(names); i++) {
    gpx_module *module;
    OK(gpx_module_from_file(t_source_path(names[i]), NULL, &module));
    gpx_status status = gpx_module_load(t_keep_module(module), t->device);
    if (status != GPX_OK && strstr(gpx_last_error(), "driver is for CUDA 12:"))
      t_skip("the driver is too old for CUDA 13's code");
    check_runs(t, module);
  }
}

static void a_cubin_runs_only_on_its_own_generation(const t_fixture *t) {
  static const char *const architectures[] = {"sm_80", "sm_90"};
  for (size_t i = 0; i < GPXI_COUNT(architectures); i++) {
    gpx_module *module = from_file(t_format("%s.cubin", architectures[i]));
    if (strlen(t->info->target) == 5 && strncmp(t->info->target, architectures[i], 4) == 0)
      check_runs(t, module);
    else CHECK_FAILS(gpx_module_load(module, t->device), GPX_ERROR_INVALID_IMAGE, t->info->target);
  }
}

static void the_best_of_several_is_taken(const t_fixture *t) {
  static const char *const names[] = {"sm_80.cubin", "ptx", "sm_90.cubin"};
  gpx_image images[GPXI_COUNT(names)];
  for (size_t i = 0; i < GPXI_COUNT(names); i++)
    images[i].data =
        t_read_file(t_build_path(t_format("t/core/variables.%s", names[i])), &images[i].size);
  gpx_module_options options = {
      .struct_size = sizeof options, .images = images, .image_count = GPXI_COUNT(images)};
  check_runs(t, t_module("variables.cu", &options));
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(ptx_and_fatbins_run),
      T_CASE(fatbins_with_concatenated_entries_run),
      T_CASE(a_cubin_runs_only_on_its_own_generation),
      T_CASE(the_best_of_several_is_taken),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
