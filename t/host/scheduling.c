/* How the host backend schedules a block's threads, and how it reports a kernel's fault. */
#include <fenv.h>

#include "t/dialect/support.h"
#include "t/host/support.h"

#define KERNELS "../host/scheduling.cu"
#define FULL_WARPS gpx_dims_1d(384, 128)

SELF_CHECK(KERNELS, branches_reconverge, FULL_WARPS)
SELF_CHECK(KERNELS, loops_reconverge, FULL_WARPS)
SELF_CHECK(KERNELS, matches_and_reductions, FULL_WARPS)
SELF_CHECK(KERNELS, full_mask_in_a_branch, FULL_WARPS)
SELF_CHECK(KERNELS, spinning_threads_make_progress, FULL_WARPS)

static void unforeseen_barrier(const t_fixture *t) {
  self_check check = self_check_open(t, KERNELS);
  uint32_t threads = 0;
  for (uint32_t block = 0; block < 12; block++) threads += block % 3 ? 256 - 20 * block : 0;
  CHECK_EQ(self_check_launch(&check, "unforeseen_barrier", (gpx_dims){{12, 1, 1}, {16, 16, 1}, 0}),
           2 * threads);
}

static void blocks_past_the_first_million(const t_fixture *t) {
  self_check check = self_check_open(t, KERNELS);
  CHECK_EQ(self_check_launch(&check, "counts_some_blocks", gpx_dims_1d((2 << 20) + 2, 2)), 3);
}

/* The first kernel's 32-bit index passes INT_MAX, within a block, and the second's 64-bit one 2^32.
 */
static void threads_past_two_billion(const t_fixture *t) {
  enum { BLOCKS = (1u << 31) / 1000 + 2, MORE_BLOCKS = (1 << 22) + 1 };
  if (!t_long()) t_skip("it takes seconds: set T_LONG=1");
  self_check check = self_check_open(t, KERNELS);
  CHECK_EQ(self_check_launch(&check, "short_index", (gpx_dims){{BLOCKS, 1, 1}, {1000, 1, 1}, 0}),
           3);
  CHECK_EQ(
      self_check_launch(&check, "long_index", (gpx_dims){{MORE_BLOCKS, 1, 1}, {1024, 1, 1}, 0}), 5);
}

static void round_upwards(void *unused) {
  (void)unused;
  fesetround(FE_UPWARD);
}

static void round_to_nearest(void *unused) {
  (void)unused;
  fesetround(FE_TONEAREST);
}

/* A new stream's thread starts with the caller's modes, and a callback runs on it. */
static void kernels_keep_their_own_floating_point_modes(const t_fixture *t) {
  t_fixture own = *t;
  t_defer(round_to_nearest, NULL);
  round_upwards(NULL);
  own.stream = t_stream(t);
  self_check check = self_check_open(&own, KERNELS);
  for (int round = 0; round < 2; round++) {
    CHECK(self_check_launch(&check, "rounds_to_nearest", FULL_WARPS) > 0);
    OK(gpx_stream_callback(own.stream, round_upwards, NULL));
  }
}

static void release_stream(void *stream) { gpx_stream_release(stream); }

/* Unlike t_stream()'s, it need not be healthy when the case ends. */
static gpx_stream *doomed_stream(const t_fixture *t) {
  gpx_stream *stream = NULL;
  OK(gpx_stream_create(t->device, &stream));
  return t_defer(release_stream, stream);
}

static gpx_status run_on(gpx_stream *stream, const self_check *check, const char *kernel,
                         gpx_dims dims) {
  gpx_launch_options options = {sizeof options, check->launch_flags};
  OK(gpx_stream_sync(check->t->stream));
  OK(gpx_launch_with(stream, t_kernel(check->module, kernel), dims, &options,
                     GPX_ARGS(check->scratch, check->scratch)));
  return gpx_stream_sync(stream);
}

#define CHECK_FAULT(kernel, dims, ...)                                                             \
  CHECK_FAILS(run_on(doomed_stream(t), &check, kernel, dims), GPX_ERROR_DEVICE_LOST, kernel,       \
              __VA_ARGS__)

static void faults_say_what_and_where(const t_fixture *t) {
  t_need_no_checks(t);
  self_check check = self_check_open(t, KERNELS);
  CHECK_FAULT("traps", FULL_WARPS, "block (2,0,0), thread (5,0,0)", "__trap()");
  CHECK_FAULT("asserts", FULL_WARPS, "thread (7,0,0)", "scheduling.cu:", "`threadIdx.x < 7`");
  CHECK_FAULT("aborts", ONE_THREAD, "abort()");
  CHECK_FAULT("waits_for_a_lane_at_the_barrier", FULL_WARPS, "deadlock");
  CHECK_FAULT("is_not_in_its_own_mask", FULL_WARPS, "thread (2,0,0)", "mask");
  CHECK_FAULT("shuffles_in_segments_of_five", FULL_WARPS, "power of two");
  CHECK_FAULT("overruns_shared_memory", ((gpx_dims){{1, 1, 1}, {33, 1, 1}, 128}), "128 bytes");
  CHECK_FAULT("draws_an_undocumented_sequence", ONE_THREAD, "-DGPX_OWN_POISSON");
  CHECK_FAULT("recurses_for_ever", FULL_WARPS, "stack overflowed");
  CHECK_FAULT("syncs_the_grid", FULL_WARPS, "GPX_LAUNCH_COOPERATIVE");
  check.launch_flags = GPX_LAUNCH_COOPERATIVE;
  CHECK_FAULT("syncs_the_grid", FULL_WARPS, "deadlock");
  check.launch_flags = 0;
  CHECK(self_check_launch(&check, "loops_reconverge", gpx_dims_1d(8192, 128)) > 0);
}

static void a_fault_stops_its_stream_and_those_that_wait_for_it(const t_fixture *t) {
  self_check check = self_check_open(t, KERNELS);
  gpx_stream *failed = doomed_stream(t), *waiting = doomed_stream(t);
  gpx_event *before = t_event(t, 0), *after = t_event(t, 0);
  gpx_kernel *traps = t_kernel(check.module, "traps");
  uint32_t *word = t_malloc(sizeof *word), one = 1;
  volatile uint32_t *gate = check.scratch;
  OK(gpx_stream_sync(t->stream));
  OK(gpx_launch(failed, t_kernel(check.module, "waits_for_the_host"), ONE_THREAD,
                GPX_ARGS(check.scratch, check.scratch)));
  OK(gpx_event_record(before, failed));
  OK(gpx_launch(failed, traps, FULL_WARPS, GPX_ARGS(check.scratch, check.scratch)));
  OK(gpx_fill(failed, word, &one, sizeof one, 1));
  OK(gpx_event_record(after, failed));
  OK(gpx_stream_wait(waiting, after));
  OK(gpx_fill(waiting, word, &one, sizeof one, 1));
  *gate = 1;

  CHECK_FAILS(gpx_stream_sync(failed), GPX_ERROR_DEVICE_LOST, "traps");
  CHECK_FAILS(gpx_stream_sync(waiting), GPX_ERROR_DEVICE_LOST, "traps");
  CHECK_FAILS(gpx_event_sync(after), GPX_ERROR_DEVICE_LOST, "traps");
  CHECK_FAILS(gpx_device_sync(t->device), GPX_ERROR_DEVICE_LOST, "traps");
  CHECK_FAILS(gpx_fill(failed, word, &one, sizeof one, 1), GPX_ERROR_DEVICE_LOST, "traps");
  CHECK_EQ(*word, 0);
  CHECK_OK(gpx_event_sync(before));
  CHECK_OK(gpx_stream_sync(t->stream));
}

/* Three are stuck in kernels that hold every worker. */
static void streams_progress_independently(const t_fixture *t) {
  self_check check = self_check_open(t, KERNELS);
  gpx_kernel *waits = t_kernel(check.module, "waits_for_the_host");
  OK(gpx_stream_sync(t->stream));
  for (int i = 0; i < 3; i++)
    CHECK_OK(gpx_launch(t_stream(t), waits, gpx_dims_1d(4096, 1),
                        GPX_ARGS(check.scratch, check.scratch)));
  CHECK(self_check_launch(&check, "branches_reconverge", FULL_WARPS) > 0);
  check.launch_flags = GPX_LAUNCH_COOPERATIVE;
  CHECK(self_check_launch(&check, "branches_reconverge", FULL_WARPS) > 0);
  *(volatile uint32_t *)check.scratch = 1;
  CHECK_OK(gpx_device_sync(t->device));
}

int main(void) {
  static const t_case cases[] = {T_CASE(branches_reconverge),
                                 T_CASE(loops_reconverge),
                                 T_CASE(matches_and_reductions),
                                 T_CASE(full_mask_in_a_branch),
                                 T_CASE(spinning_threads_make_progress),
                                 T_CASE(unforeseen_barrier),
                                 T_CASE(blocks_past_the_first_million),
                                 T_CASE(threads_past_two_billion),
                                 T_CASE(kernels_keep_their_own_floating_point_modes),
                                 T_CASE(streams_progress_independently),
                                 T_CASE(faults_say_what_and_where),
                                 T_CASE(a_fault_stops_its_stream_and_those_that_wait_for_it)};
  t_run_on_host(cases, GPXI_COUNT(cases));
  return t_done();
}
