#include "t/dialect/support.h"

#include "t/cc/prebuilt.h"

typedef struct report {
  uint32_t checks;
  uint32_t failed_lines[32];
} report;

gpx_module *self_check_module(const char *file, const gpx_module_options *options) {
  if (!prebuilt_folder()) return t_module(file, options);
  return prebuilt_module(t_source_path(t_format("t/kernels/%s", file)), options);
}

self_check self_check_open(const t_fixture *t, const char *file) {
  size_t bytes = SCRATCH_WORDS * sizeof(uint32_t);
  return (self_check){.t = t,
                      .file = file,
                      .module = self_check_module(file, NULL),
                      .scratch = t_upload(t, t_malloc(bytes), bytes)};
}

uint32_t self_check_launch(const self_check *check, const char *kernel, gpx_dims dims) {
  void *on_device = t_upload(check->t, t_malloc(sizeof(report)), sizeof(report));
  gpx_launch_options options = {sizeof options, check->launch_flags};
  OK(gpx_launch_with(check->t->stream, t_kernel(check->module, kernel), dims, &options,
                     GPX_ARGS(on_device, check->scratch)));
  const report *result = t_download(check->t, on_device, sizeof *result);
  for (unsigned line = 0; line < 8 * sizeof result->failed_lines; line++)
    if (result->failed_lines[line / 32] >> line % 32 & 1)
      CHECKF(false, "the expectation at t/kernels/%s:%u failed", check->file, line);
  return result->checks;
}

void self_check_run(const t_fixture *t, const char *file, const char *kernel, gpx_dims dims) {
  self_check check = self_check_open(t, file);
  CHECK(self_check_launch(&check, kernel, dims) > 0);
}
