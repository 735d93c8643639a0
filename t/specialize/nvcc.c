#include "t/specialize/nvcc.h"

#include <stdlib.h>

#include "backends/cuda/folders.h"
#include "t/harness/tap.h"

#ifndef T_NVCC
#define T_NVCC "nvcc"
#endif

/* These tests link neither the driver nor NVRTC, so they take the newest of everything. */
int cuda_driver_major(void) { return 0; }
bool nvrtc_is_from_cuda_12(void) { return false; }

gpx_image nvcc(const char *source_path, const char *options) {
  char *out = t_format("%s/out", t_temp_dir());
  char *command = t_format("'%s' %s '%s' -o '%s'", T_NVCC, options, source_path, out);
  REQUIRE(system(command) == 0); /* NOLINT(cert-env33-c): the test's own command */
  gpx_image image;
  image.data = t_read_file(out, &image.size);
  return image;
}
