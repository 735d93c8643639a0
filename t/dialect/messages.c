/* What compiling ahead of time tells the author, for each backend. No device is needed. */
#include <stdlib.h>
#include <string.h>

#include "t/harness/tap.h"

static const char *target_of(const char *backend) {
  t_need_compiler(backend);
  return strcmp(backend, "cuda") == 0  ? "cuda:sm_80"
         : strcmp(backend, "hip") == 0 ? "hip:gfx90a"
                                       : "host";
}

static gpx_status save(const char *target, const char *source) {
  void *data;
  size_t size;
  gpx_status status = gpx_module_save(t_module_from(source, NULL), &target, 1, &data, &size);
  gpx_bytes_free(data);
  return status;
}

static void check_warnings(const char *target) {
  t_log_capture();
  CHECK_OK(save(target,
                "#include <cuda/std/limits>\n#include <hip/hip_runtime.h>\n#include <stdint.h>\n"
                "__global__ void k(int *x) { *x = 1; }"));
  CHECKF(!*t_log_text(), "a faultless source gave: %s", t_log_text());
  CHECK_OK(save(target, "#warning mind the gap\ntemplate <class T> __global__ void k(T) {}"));
  CHECK_CONTAINS(t_log_text(), "mind the gap");
  CHECK_CONTAINS(t_log_text(), "source.cu yields no kernel");
}

static void check_refusals(const char *target) {
  const char *source = "__global__ void k(long long image, float *x) {\n"
                       "  *x = tex2D<float>(image, 0, 0);\n"
                       "  *x += __cvta_generic_to_shared(x);\n"
                       "}\n";
  if (gpxi_starts_with(target, "cuda")) CHECK_OK(save(target, source));
  else
    CHECK_FAILS(save(target, source), GPX_ERROR_COMPILE, "tex2D", "__ldg()", "ordinary pointers");
  if (!gpxi_starts_with(target, "cuda"))
    CHECK_FAILS(save(target, "__global__ void __cluster_dims__(2) k() {}"), GPX_ERROR_COMPILE,
                "__cluster_dims__", "cooperative launch");
  CHECK_FAILS(save(target, "__global__ void k() { k<<<1, 1>>>(); }"), GPX_ERROR_COMPILE,
              "a kernel cannot launch another");
  CHECK_FAILS(save(target, "__global__ void k() { cudaDeviceSynchronize(0); }"), GPX_ERROR_COMPILE,
              "source.cu", "gpx_launch()");
}

/* The source's own int64_t clashes with that of nvcc's includes, which a second attempt adds. */
static void check_error_is_the_users(const char *target) {
  CHECK_FAILS(save(target, "typedef long long int64_t;\n__global__ void k() { mistake(); }"),
              GPX_ERROR_COMPILE, "mistake");
  CHECKF(!strstr(gpx_last_error(), "int64_t"), "%s", gpx_last_error());
  CHECK_FAILS(save(target, "__global__ void k(int32_t) { a_much_longer_mistake(); }"),
              GPX_ERROR_COMPILE, "a_much_longer_mistake");
  CHECKF(!strstr(gpx_last_error(), "unknown type"), "%s", gpx_last_error());
}

#define CASES(backend)                                                                             \
  static void warnings_reach_the_log_on_##backend(const t_fixture *t) {                            \
    (void)t, check_warnings(target_of(#backend));                                                  \
  }                                                                                                \
  static void errors_give_advice_on_##backend(const t_fixture *t) {                                \
    (void)t, check_refusals(target_of(#backend));                                                  \
    check_error_is_the_users(target_of(#backend));                                                 \
  }
CASES(host)
CASES(hip)
CASES(cuda)

int main(void) {
  static const t_case cases[] = {
      T_CASE(warnings_reach_the_log_on_host), T_CASE(errors_give_advice_on_host),
      T_CASE(warnings_reach_the_log_on_hip),  T_CASE(errors_give_advice_on_hip),
      T_CASE(warnings_reach_the_log_on_cuda), T_CASE(errors_give_advice_on_cuda)};
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
