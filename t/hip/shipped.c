/* The kernels of the examples and benchmarks. Loading one compiles it for the simulated GPU. */
#include <glob.h>
#include <math.h>
#include <string.h>

#include "t/harness/tap.h"

static void free_matches(void *matches) { globfree(matches); }

static gpx_module *module_at(const char *path) {
  gpx_module *module;
  OK(gpx_module_from_file(path, NULL, &module));
  return t_keep_module(module);
}

/* These are for nvcc or gpuplex-cc. */
static bool has_host_code(const char *path) {
  return strstr(path, "/relink/") || strstr(path, "/bench/cc/") ||
         gpxi_ends_with(path, "/launches.cu") || gpxi_ends_with(path, "/cudart_calls.cu") ||
         gpxi_ends_with(path, "/mpi/ring.cu");
}

static void every_source_loads(const t_fixture *t) {
  static const char *const patterns[] = {"bench/*.cu", "bench/*/*.cu", "examples/*/*.cu",
                                         "t/kernels/*.cu"};
  for (size_t i = 0; i < GPXI_COUNT(patterns); i++) {
    glob_t *files = t_malloc(sizeof *files);
    REQUIRE(glob(t_source_path(patterns[i]), 0, NULL, files) == 0);
    t_defer(free_matches, files);
    for (char **path = files->gl_pathv; *path; path++) {
      if (!has_host_code(*path)) CHECK_OK(gpx_module_load(module_at(*path), t->device));
    }
  }
}

/* The one benchmark kernel that depends on the warp's width. */
static void layer_norm_is_right(const t_fixture *t) {
  enum { ROWS = 6, COLUMNS = 200 };
  float in[ROWS][COLUMNS], affine[2][COLUMNS];
  for (int c = 0; c < COLUMNS; c++) {
    for (int row = 0; row < ROWS; row++) in[row][c] = (float)(row + (c % 2 ? 1 + row : -1 - row));
    affine[0][c] = (float)c;
    affine[1][c] = 1;
  }
  float *out = t_upload(t, NULL, sizeof in), *x = t_upload(t, in, sizeof in);
  float *table = t_upload(t, affine, sizeof affine);
  gpx_module *module = module_at(t_source_path("bench/specialize/kernels.cu"));
  OK(gpx_launch(t->stream, t_kernel(module, "layer_norm"),
                gpx_dims_1d(ROWS * t->info->warp_size, 256),
                GPX_ARGS(out, x, table, ROWS, COLUMNS, 0.0f)));
  const float *got = t_download(t, out, sizeof in);
  for (int i = 0; i < ROWS * COLUMNS; i++)
    CHECK(fabsf(got[i] - (float)(i % COLUMNS * (i % 2 ? 1 : -1) + 1)) < 1e-3f);
}

int main(void) {
  const t_case cases[] = {T_CASE(every_source_loads), T_CASE(layer_norm_is_right)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
