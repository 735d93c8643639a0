/* Shuffles and votes, on every backend. t/host/variants.sh runs this at width 64 as well. */
#include "t/dialect/support.h"

#define KERNELS "dialect_warps.cu"
#define FULL_WARPS gpx_dims_1d(768, 256)

SELF_CHECK(KERNELS, shuffles, FULL_WARPS)
SELF_CHECK(KERNELS, shuffles_in_segments, FULL_WARPS)
SELF_CHECK(KERNELS, values_that_only_the_leader_has_set, gpx_dims_1d(256, 256))
SELF_CHECK(KERNELS, votes, FULL_WARPS)
SELF_CHECK(KERNELS, masks_in_branches, FULL_WARPS)
SELF_CHECK(KERNELS, masks_of_halves, FULL_WARPS)
SELF_CHECK(KERNELS, active_lanes, FULL_WARPS)
SELF_CHECK(KERNELS, warp_barrier, FULL_WARPS)
SELF_CHECK(KERNELS, partial_last_warp, gpx_dims_1d(150, 75))
SELF_CHECK(KERNELS, warps_of_a_3d_block, ((gpx_dims){{2, 1, 1}, {6, 8, 4}, 0}))

static void kernels_and_device_agree_on_the_width(const t_fixture *t) {
  int *widths = t_upload(t, NULL, 2 * sizeof(int));
  OK(gpx_launch(t->stream, t_kernel(t_module(KERNELS, NULL), "widths"), ONE_THREAD,
                GPX_ARGS(widths)));
  const int *got = t_download(t, widths, 2 * sizeof(int));
  t_note("warp width %d", got[0]);
  CHECK_EQ(got[0], t->info->warp_size);
  CHECK_EQ(got[1], t->info->warp_size);
}

/* The values are whole numbers, so their sum is the same in any order. */
static void check_sums(const t_fixture *t, gpx_kernel *kernel, uint32_t block) {
  enum { COUNT = 5000 };
  size_t blocks = gpxi_ceil_div(COUNT, block);
  double *values = t_malloc(COUNT * sizeof *values), *want = t_malloc(blocks * sizeof *want);
  uint64_t seed = block;
  for (size_t i = 0; i < COUNT; i++) want[i / block] += values[i] = (double)(t_random(&seed) >> 24);
  void *in = t_upload(t, values, COUNT * sizeof *values);
  void *sums = t_upload(t, NULL, blocks * sizeof *want);
  OK(gpx_launch(t->stream, kernel, gpx_dims_1d(COUNT, block), GPX_ARGS(in, sums, COUNT)));
  const double *got = t_download(t, sums, blocks * sizeof *got);
  for (size_t i = 0; i < blocks; i++)
    CHECKF(got[i] == want[i], "block %zu of %u threads: %.0f, not %.0f", i, block, got[i], want[i]);
}

static void shuffle_reduction(const t_fixture *t) {
  gpx_module *module = t_module(KERNELS, NULL);
  for (uint32_t block = 64; block <= 1024; block *= 4) {
    check_sums(t, t_kernel(module, "sum_in_cuda_spelling"), block);
    check_sums(t, t_kernel(module, "sum_in_hip_spelling"), block);
  }
}

int main(void) {
  static const t_case cases[] = {T_CASE(kernels_and_device_agree_on_the_width),
                                 T_CASE(shuffle_reduction),
                                 T_CASE(shuffles),
                                 T_CASE(shuffles_in_segments),
                                 T_CASE(values_that_only_the_leader_has_set),
                                 T_CASE(votes),
                                 T_CASE(masks_in_branches),
                                 T_CASE(masks_of_halves),
                                 T_CASE(active_lanes),
                                 T_CASE(warp_barrier),
                                 T_CASE(partial_last_warp),
                                 T_CASE(warps_of_a_3d_block)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
