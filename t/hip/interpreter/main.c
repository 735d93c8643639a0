/* How the interpreter starts and schedules waves, and the list of all its cases. */
#include <string.h>

#include "t/hip/interpreter/cases.h"

gpx_module *interpreter_kernels(void) {
  return t_module_from(t_read_file(t_source_path("t/hip/interpreter/kernels.cu"), NULL), NULL);
}

void launch_in_blocks(const t_fixture *t, gpx_module *module, const char *name, uint32_t threads,
                      void *data) {
  OK(gpx_launch(t->stream, t_kernel(module, name), gpx_dims_1d(threads, 64), GPX_ARGS(data)));
}

/* The kernel's `count` words start as UINT32_MAX. */
static const uint32_t *results_of(const t_fixture *t, const char *name, gpx_dims dims,
                                  size_t count) {
  void *out = t_upload(t, NULL, count * sizeof(uint32_t));
  OK(gpx_launch(t->stream, t_kernel(interpreter_kernels(), name), dims, GPX_ARGS(out)));
  return t_download(t, out, count * sizeof(uint32_t));
}

static void every_thread_runs_once(const t_fixture *t) {
  enum { BLOCKS = 2 * 3 * 4, THREADS = 7 * 5 * 3 };
  const gpx_dims dims = {.grid = {2, 3, 4}, .block = {7, 5, 3}};
  const uint32_t *got = results_of(t, "number_threads", dims, BLOCKS * THREADS);
  for (uint32_t i = 0; i < BLOCKS * THREADS; i++) CHECK_EQ(got[i], i + 1);
  got = results_of(t, "count_columns", dims, 7);
  for (size_t x = 0; x < 7; x++) CHECK_EQ(got[x], BLOCKS * THREADS / 7 - 1);
}

static void a_block_can_wait_for_a_later_one(const t_fixture *t) {
  const uint32_t *got = results_of(t, "count_down", gpx_dims_1d(8, 1), 8);
  for (uint32_t i = 0; i < 8; i++) CHECK_EQ(got[i], 7 - i);
}

static void barriers_count_only_live_waves(const t_fixture *t) {
  const uint32_t *got = results_of(t, "rotate_among_some", gpx_dims_1d(256, 256), 128);
  for (uint32_t i = 0; i < 128; i++) CHECK_EQ(got[i], (i + 5 * 33) % 128);
}

static void the_clock_never_goes_back(const t_fixture *t) {
  CHECK_EQ(*results_of(t, "watch_the_clock", gpx_dims_1d(1, 1), 1), 0);
}

static void the_matrix_unit_multiplies(const t_fixture *t) {
  float m[3][16][16], got[3][16][16];
  uint64_t seed = 1;
  for (size_t i = 0; i < 3 * 256; i++)
    m[i / 256][i / 16 % 16][i % 16] = (float)(t_random(&seed) % 19) - 9;
  void *data = t_upload(t, m, sizeof m);
  launch_in_blocks(t, interpreter_kernels(), "multiply", 64, data);
  memcpy(got, t_download(t, data, sizeof m), sizeof m);
  for (size_t i = 0; i < 16; i++) {
    for (size_t j = 0; j < 16; j++) {
      for (size_t k = 0; k < 16; k++) m[2][i][j] += m[0][i][k] * m[1][k][j];
      CHECKF(got[2][i][j] == m[2][i][j], "row %zu, column %zu", i, j);
    }
  }
}

int main(int argc, char **argv) {
  if (argc > 1) return launch_stopping_kernel(argv[1]);
  const t_case first[] = {T_CASE(faults_stop_the_process_and_are_named)};
  const t_case cases[] = {
      T_CASE(every_thread_runs_once),
      T_CASE(a_block_can_wait_for_a_later_one),
      T_CASE(barriers_count_only_live_waves),
      T_CASE(the_clock_never_goes_back),
      T_CASE(the_matrix_unit_multiplies),
      T_CASE(instructions_give_the_documented_results),
      T_CASE(programs_agree_with_the_host_at_every_level),
  };
  t_run_unit(first, GPXI_COUNT(first));
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
