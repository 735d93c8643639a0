/* Long use holds memory flat. */
#include <stdlib.h>
#include <unistd.h>

#include "t/harness/tap.h"

typedef struct footprint {
  int64_t resident_bytes, descriptors;
} footprint;

static footprint measure(const t_fixture *t) {
  OK(gpx_stream_sync(t->stream));
  char *after_total;
  strtoll(t_read_file("/proc/self/statm", NULL), &after_total, 10);
  return (footprint){.resident_bytes = strtoll(after_total, NULL, 10) * sysconf(_SC_PAGESIZE),
                     .descriptors = t_count_descriptors()};
}

/* The slack is less than the smallest leak: one block of malloc(), 32 bytes, a round. */
static void check_flat(const t_fixture *t, footprint before, int64_t slack_bytes) {
  footprint after = measure(t);
  t_note("resident memory grew by %lld KiB",
         (long long)(after.resident_bytes - before.resident_bytes) / 1024);
  CHECK(after.resident_bytes - before.resident_bytes <= slack_bytes);
  CHECK(after.descriptors <= before.descriptors);
}

static void need_plain_malloc(void) {
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
  t_skip("a sanitizer holds on to freed memory, and finds leaks itself");
#endif
}

static void launch_often(const t_fixture *t, gpx_kernel *count, unsigned *visits, int launches) {
  gpx_status status = GPX_OK;
  for (int i = 1; i <= launches && status == GPX_OK; i++) {
    status = gpx_launch(t->stream, count, gpx_dims_1d(1, 1), GPX_ARGS(visits, 1, 1, 1));
    if (status == GPX_OK && i % 1000 == 0) status = gpx_stream_sync(t->stream);
  }
  OK(status);
}

static void a_million_launches(const t_fixture *t) {
  enum { WARM_UP = 20000, LAUNCHES = 1000000 };
  need_plain_malloc();
  gpx_kernel *count = t_kernel(t_module("basics.cu", NULL), "count_threads");
  unsigned *visits = t_upload(t, &(unsigned){0}, sizeof(unsigned));
  launch_often(t, count, visits, WARM_UP);
  footprint before = measure(t);
  launch_often(t, count, visits, LAUNCHES);
  check_flat(t, before, 4 * LAUNCHES);
  CHECK_EQ(*(unsigned *)t_download(t, visits, sizeof(unsigned)), WARM_UP + LAUNCHES);
}

static void cycle_modules(const t_fixture *t, const char *source, float *out, int cycles) {
  gpx_status status = GPX_OK;
  for (int i = 0; i < cycles && status == GPX_OK; i++) {
    gpx_module *module;
    gpx_kernel *step;
    status = gpx_module_from_source(source, NULL, &module);
    if (status == GPX_OK) status = gpx_module_kernel(module, "step", &step);
    if (status == GPX_OK) status = gpx_launch(t->stream, step, gpx_dims_1d(1, 1), GPX_ARGS(out));
    gpx_module_release(module);
    if (status == GPX_OK) status = gpx_stream_sync(t->stream);
  }
  OK(status);
}

static void ten_thousand_modules(const t_fixture *t) {
  enum { WARM_UP = 500, CYCLES = 10000 };
  need_plain_malloc();
  const char *source = t_read_file(t_source_path("t/kernels/variables.cu"), NULL);
  float *out = t_upload(t, NULL, sizeof(float));
  /* GPUPLEX_CHECK remembers the last 1024 launches, so the heap takes longer to settle. */
  cycle_modules(t, source, out, t->info->capabilities & GPX_IS_CHECKING ? CYCLES : WARM_UP);
  uint64_t loads = t_stat("module_loads");
  footprint before = measure(t);
  cycle_modules(t, source, out, CYCLES);
  check_flat(t, before, 24 * CYCLES);
  CHECK_EQ(t_stat("module_loads") - loads, CYCLES);
}

int main(void) {
  static const t_case cases[] = {T_CASE(a_million_launches), T_CASE(ten_thousand_modules)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
