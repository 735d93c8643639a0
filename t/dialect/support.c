#include "t/dialect/support.h"

#include <stdlib.h>
#include <string.h>

typedef struct report {
  uint32_t checks;
  uint32_t failed_lines[32];
} report;

/* In an object file of gpuplex-cc's, each host image follows its size. */
static gpx_module *module_from_object(const char *path) {
  static const char magic[] = "GPXHOST\n";
  gpx_image images[8];
  size_t size = 0, count = 0;
  const char *next = t_read_file(path, &size), *end = next + size;
  while (count < GPXI_COUNT(images) &&
         (next = memmem(next, (size_t)(end - next), magic, strlen(magic)))) {
    memcpy(&size, next - sizeof size, sizeof size);
    images[count++] = (gpx_image){next, size};
    next += size;
  }
  gpx_module *module = NULL;
  OK(gpx_module_from_images(images, count, &module));
  return t_keep_module(module);
}

gpx_module *self_check_module(const char *file, const gpx_module_options *options) {
  const char *folder = getenv("T_PREBUILT"), *slash = strrchr(file, '/');
  if (!folder) return t_module(file, options);
  return module_from_object(t_format("%s/%s.o", folder, slash ? slash + 1 : file));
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
