/* Files of format version 1 with compiled kernels, which every release must open and run. They were
 * made by `gpuplex compile` for cuda:sm_90, hip:gfx90a and host:x86-64: the package from
 * t/kernels/variables.cu with the instance bump<2>, the executable from version1.gpx. */
#include <string.h>

#include "t/harness/tap.h"

static bool is_covered(const gpx_device_info *info) {
  return strcmp(info->target, "sm_90") == 0 || gpxi_starts_with(info->target, "gfx90a") ||
         (gpxi_starts_with(info->target, "x86-64") && info->warp_size == 32);
}

static void a_first_version_package_runs(const t_fixture *t) {
  t_need_no_checks(t);
  gpx_module *module;
  OK(gpx_module_from_file(t_source_path("t/core/version1.gpxm"), NULL, &module));
  t_keep_module(module);
  if (!is_covered(t->info)) t_skip("the package has no code for %s", t->info->target);
  void *counter;
  OK(gpx_launch(t->stream, t_kernel(module, "bump<2>"), gpx_dims_1d(1, 1), NULL, 0));
  OK(gpx_module_variable(module, t->device, "counter", &counter, NULL));
  CHECK_EQ(*(int *)t_download(t, counter, sizeof(int)), 42);
}

static void release_executable(void *executable) { gpx_executable_release(executable); }

static void a_first_version_executable_runs(const t_fixture *t) {
  t_need_no_checks(t);
  gpx_executable *executable;
  gpx_entry *entry;
  OK(gpx_executable_from_file(t_source_path("t/core/version1.gpxe"), &executable));
  t_defer(release_executable, executable);
  OK(gpx_executable_entry(executable, "layer", &entry));
  if (!is_covered(t->info)) t_skip("the executable has no code for %s", t->info->target);
  const float x[2][2] = {{1, 2}, {3, -4}}, bias[2] = {1, -1};
  gpx_buffer buffers[] = {{.data = t_upload(t, x, sizeof x), .bytes = sizeof x},
                          {.data = t_upload(t, bias, sizeof bias), .bytes = sizeof bias},
                          {.data = t_upload(t, NULL, sizeof x), .bytes = sizeof x}};
  gpx_run run = {.struct_size = sizeof run, .buffers = buffers, .buffer_count = 3};
  uint64_t compiled = t_stat("compiles") + t_stat("disk_hits");
  OK(gpx_entry_run(t->stream, entry, &run));
  const float *y = t_download(t, buffers[2].data, sizeof x);
  CHECKF(y[0] == 21 && y[1] == 6 && y[2] == 9 && y[3] == 60, "%g %g %g %g", y[0], y[1], y[2], y[3]);
  CHECK_EQ(t_stat("compiles") + t_stat("disk_hits"), compiled);
}

int main(void) {
  static const t_case cases[] = {T_CASE(a_first_version_package_runs),
                                 T_CASE(a_first_version_executable_runs)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
