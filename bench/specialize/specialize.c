/* specialize_geomean and specialize_worst: device time of each kernel as nvcc -O3 compiles it,
 * over that of its variant. The ratios are those of variants from source; variants from the PTX
 * in nvcc's own fat binary are measured beside them. */
#include <gpuplex/registry.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/harness.h"
#include "bench/specialize/cases.h"

const void *nvcc_kernel(const char *name);
int nvcc_use_device(int ordinal);
int nvcc_launch(const void *kernel, const uint64_t grid[3], const unsigned block[3], void **args,
                void *stream);

enum { ROUNDS = 21, LAUNCHES = 5, MAX_ARGS = 3 + MAX_SCALARS };
static const size_t buffer_bytes = BUFFER_FLOATS * sizeof(float);

typedef enum route { BASELINE, FROM_SOURCE, FROM_PTX } route;

typedef struct trial {
  bench b;
  gpx_module *module;
  gpx_event *start, *end;
  void *buffers[3], *first_output;
  float *expected, *got;

  const kernel_case *c;
  route route;
  gpx_kernel *from_source, *from_nvcc;
  uint32_t marks[MAX_SCALARS];
} trial;

static uint64_t variant_launches(void) {
  uint64_t count = 0;
  BENCH_OK(gpx_stat_get("variant_launches", &count));
  return count;
}

static void launch(const trial *t, route how, size_t times) {
  const kernel_case *c = t->c;
  gpx_arg args[MAX_ARGS];
  void *values[MAX_ARGS];
  for (size_t i = 0; i < c->pointers + c->scalars; i++) {
    values[i] = i < c->pointers ? (void *)&t->buffers[i] : (void *)&c->values[i - c->pointers];
    args[i] = (gpx_arg){values[i], i < c->pointers ? sizeof(void *) : sizeof(scalar), GPX_ARG_ANY};
  }
  BENCH_OK(gpx_kernel_specialize(t->from_nvcc, t->marks, how == FROM_PTX ? c->constant_scalars : 0,
                                 how == FROM_PTX ? GPX_FOLD_BLOCK : 0));
  const void *function = nvcc_kernel(c->name);
  uint64_t before = variant_launches();
  for (size_t i = 0; i < times; i++)
    if (how == FROM_SOURCE)
      BENCH_OK(gpx_launch(t->b.stream, t->from_source, c->dims, args, c->pointers + c->scalars));
    else
      bench_require(!nvcc_launch(function, c->dims.grid, c->dims.block, values,
                                 gpx_stream_native(t->b.stream)),
                    "%s: cudaLaunchKernel failed", c->name);
  bench_require(variant_launches() - before == (how == BASELINE ? 0 : times),
                "%s: the wrong kernel ran", c->name);
}

static void run_once(const trial *t, route how, float *result) {
  BENCH_OK(gpx_copy(t->b.stream, t->buffers[0], t->first_output, buffer_bytes));
  launch(t, how, 1);
  BENCH_OK(gpx_copy(t->b.stream, result, t->buffers[0], buffer_bytes));
  BENCH_OK(gpx_stream_sync(t->b.stream));
}

/* Contraction is on, so the two may round differently. */
static void check(const trial *t) {
  run_once(t, t->route, t->got);
  for (size_t i = 0; i < BUFFER_FLOATS; i++)
    bench_require(fabsf(t->got[i] - t->expected[i]) <= 1e-4F * (1 + fabsf(t->expected[i])),
                  "%s: element %zu is %g, not %g", t->c->name, i, (double)t->got[i],
                  (double)t->expected[i]);
}

/* The first launch keeps the device busy while the others are queued. */
static double measure(const trial *t, route how) {
  double seconds = 0;
  launch(t, how, 1);
  BENCH_OK(gpx_event_record(t->start, t->b.stream));
  launch(t, how, LAUNCHES);
  BENCH_OK(gpx_event_record(t->end, t->b.stream));
  BENCH_OK(gpx_event_elapsed(t->start, t->end, &seconds));
  return seconds / LAUNCHES;
}

static double time_baseline(void *t) { return measure(t, BASELINE); }
static double time_variant(void *t) { return measure(t, ((const trial *)t)->route); }

static void run_case(trial *t, const kernel_case *c, double gains[2]) {
  t->c = c;
  for (size_t i = 0; i < c->constant_scalars; i++) t->marks[i] = (uint32_t)(c->pointers + i);
  BENCH_OK(gpx_registry_kernel(nvcc_kernel(c->name), &t->from_nvcc));
  BENCH_OK(gpx_module_kernel(t->module, c->name, &t->from_source));
  BENCH_OK(gpx_kernel_specialize(t->from_source, t->marks, c->constant_scalars, GPX_FOLD_BLOCK));
  run_once(t, BASELINE, t->expected);
  printf("%-12s", c->name);
  for (t->route = FROM_SOURCE; t->route <= FROM_PTX; t->route++) {
    check(t);
    bench_result result = bench_compare(time_baseline, time_variant, t, ROUNDS);
    double gain = gains[t->route - FROM_SOURCE] = result.baseline_seconds / result.gpuplex_seconds;
    printf("  %7.1f to %7.1f us %5.2fx", 1e6 * result.baseline_seconds,
           1e6 * result.gpuplex_seconds, gain);
  }
  printf("\n");
}

static void *random_buffer(const bench *b, size_t count, uint64_t seed) {
  void *buffer = NULL;
  float *values = bench_random_floats(count, seed);
  BENCH_OK(gpx_alloc(b->stream, count * sizeof *values, &buffer));
  BENCH_OK(gpx_copy(b->stream, buffer, values, count * sizeof *values));
  BENCH_OK(gpx_stream_sync(b->stream));
  free(values);
  return buffer;
}

int main(void) {
  static trial t;
  t.b = bench_open_gpu();
  if (strcmp(t.b.info->backend, "cuda") != 0) bench_skip("its baseline is nvcc's code");
  bench_require(!nvcc_use_device(t.b.info->ordinal), "cudaSetDevice failed");
  BENCH_OK(gpx_setting_set("GPUPLEX_SPECIALIZE", "marked"));
  char *path = bench_source_path("bench/specialize/kernels.cu");
  BENCH_OK(gpx_module_from_file(path, NULL, &t.module));
  free(path);
  BENCH_OK(gpx_event_create(t.b.device, GPX_EVENT_TIMING, &t.start));
  BENCH_OK(gpx_event_create(t.b.device, GPX_EVENT_TIMING, &t.end));
  for (size_t i = 0; i < 3; i++)
    t.buffers[i] = random_buffer(&t.b, i < 2 ? BUFFER_FLOATS : TABLE_FLOATS, i);
  t.first_output = random_buffer(&t.b, BUFFER_FLOATS, 3);
  t.expected = malloc(buffer_bytes);
  t.got = malloc(buffer_bytes);
  bench_require(t.expected && t.got, "out of memory");

  printf("%-12s  %28s  %28s\n", "kernel", "from source", "from PTX");
  double logs[2] = {0}, worst[2] = {INFINITY, INFINITY}, gains[2];
  const size_t count = GPXI_COUNT(cases);
  for (size_t i = 0; i < count; i++) {
    run_case(&t, &cases[i], gains);
    for (int r = 0; r < 2; r++) {
      logs[r] += log(gains[r]) / (double)count;
      worst[r] = fmin(worst[r], gains[r]);
    }
  }
  printf("from PTX: geometric mean %.2fx, worst %.2fx\n", exp(logs[1]), worst[1]);
  bench_report_ratio("specialize_geomean", exp(logs[0]));
  bench_report_ratio("specialize_worst", worst[0]);
  return 0;
}
