/* The C++ library, and the headers that only host code can use, on every backend. */
#include "t/cc/prebuilt.h"
#include "t/dialect/variants.h"

#define KERNELS "dialect_library.cu"

#define IN_BOTH_NAMESPACES(name)                                                                   \
  static void name(const t_fixture *t) {                                                           \
    self_check_run(t, KERNELS, #name, ONE_THREAD);                                                 \
    check_variants(                                                                                \
        t, (variant_launch){                                                                       \
               .file = KERNELS, .kernel = #name, .dims = ONE_THREAD, .option = "-DIN_CUDA_STD"});  \
  }

IN_BOTH_NAMESPACES(limits_and_bits)
IN_BOTH_NAMESPACES(pairs_and_tuples)
IN_BOTH_NAMESPACES(arrays_and_functions)
IN_BOTH_NAMESPACES(algorithms)
IN_BOTH_NAMESPACES(complex_numbers)
SELF_CHECK("dialect_hipcub.cu", hip_spellings, gpx_dims_1d(128, 128))

static void host_headers_are_harmless(const t_fixture *t) {
  if (prebuilt_folder()) t_skip("a whole program has the real headers");
  self_check_run(t, "dialect_host_headers.cu", "host_headers_are_harmless", ONE_THREAD);
}

static void check_refused(const t_fixture *t, const char *header, const char *statement,
                          const char *advice) {
  const char *source =
      t_format("#include <%s>\n__global__ void k(int *p) { %s; }", header, statement);
  gpx_kernel *kernel = t_kernel(t_module_from(source, NULL), "k");
  void *memory = t_upload(t, NULL, sizeof(int));
  CHECK_FAILS(gpx_launch(t->stream, kernel, ONE_THREAD, GPX_ARGS(memory)), GPX_ERROR_COMPILE,
              advice);
}

static void host_code_is_refused_with_advice(const t_fixture *t) {
  check_refused(t, "iostream", "std::cout << *p << std::endl", "streams: use printf()");
  check_refused(t, "vector", "std::vector<int> v(*p)", "cannot use std::vector: use a pointer");
  check_refused(t, "random", "std::mt19937 engine", "host code's part of the C++ library");
  check_refused(t, "thrust/sort.h", "thrust::sort(p, p + 1)", "Thrust's algorithms");
  if (t_long())
    check_refused(t, "cub/cub.cuh", "cub::DeviceScan::InclusiveSum(p)", "cub::BlockScan");
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(limits_and_bits),      T_CASE(pairs_and_tuples),
      T_CASE(arrays_and_functions), T_CASE(algorithms),
      T_CASE(complex_numbers),      T_CASE(host_headers_are_harmless),
      T_CASE(hip_spellings),        T_CASE(host_code_is_refused_with_advice)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
