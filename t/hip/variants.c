/* Which code the real runtime dispatches for a kernel with marked arguments. */
#include <string.h>

#include "t/hip/queue_log.h"

static const char source[] =
    "extern \"C\" __global__ void scale(float *x, int n, float by) {\n"
    "  for (int i = threadIdx.x; i < n; i += blockDim.x) x[i] = x[i] * by + BIAS;\n"
    "}\n";

static gpx_module *module_with(const char *definition) {
  gpx_module_options options = {
      .struct_size = sizeof options, .options = &definition, .option_count = 1};
  return t_module_from(source, &options);
}

static const logged_dispatch *launch(const t_fixture *t, gpx_kernel *kernel, float *x, int n,
                                     float by) {
  OK(gpx_launch(t->stream, kernel, gpx_dims_1d(256, 128), GPX_ARGS(x, n, by)));
  const logged_dispatch *seen = queue_log_next(t->stream);
  const struct {
    float *x;
    int n;
    float by;
  } *got = (const void *)seen->args;
  CHECK(seen->threads[0] == 256 && seen->block[0] == 128);
  CHECK(seen->arg_bytes == sizeof *got && got->x == x && got->n == n && got->by == by);
  return seen;
}

static bool is_variant(const logged_dispatch *seen) {
  return gpxi_starts_with(seen->kernel, "gpx_variant_of_scale");
}

static void each_value_gets_its_own_code(const t_fixture *t) {
  gpx_kernel *scale = t_kernel(module_with("-DBIAS=0"), "scale");
  float *x = t_upload(t, NULL, 1024);
  queue_log_start();
  const logged_dispatch *generic = launch(t, scale, x, 10, 2);
  CHECK(strcmp(generic->kernel, "scale") == 0);
  OK(gpx_kernel_specialize(scale, (const uint32_t[]){1}, 1, GPX_FOLD_WAIT | GPX_FOLD_BLOCK));
  const logged_dispatch *ten = launch(t, scale, x, 10, 2), *twenty = launch(t, scale, x, 20, 2);
  const logged_dispatch *ten_again = launch(t, scale, x + 1, 10, 3);
  CHECK(is_variant(ten) && is_variant(twenty) && is_variant(ten_again));
  CHECK(!gpxi_digest_equal(ten->code, generic->code));
  CHECK(!gpxi_digest_equal(ten->code, twenty->code));
  CHECK(gpxi_digest_equal(ten->code, ten_again->code));
}

static void the_first_marked_launch_runs_its_variant(const t_fixture *t) {
  t_setting("GPUPLEX_CACHE_DIR", t_temp_dir()); /* a cached variant would be ready at once */
  gpx_kernel *scale = t_kernel(module_with("-DBIAS=1"), "scale");
  float *x = t_upload(t, NULL, 1024);
  OK(gpx_kernel_specialize(scale, (const uint32_t[]){2}, 1, 0));
  queue_log_start();
  CHECK(is_variant(launch(t, scale, x, 11, 2)));
}

int main(void) {
  const t_case cases[] = {T_CASE(each_value_gets_its_own_code),
                          T_CASE(the_first_marked_launch_runs_its_variant)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
