/* gemm_geomean, gemm_worst, gemm_serving and gemm_repeat, which are tuned, and the same under
 * default settings, whose names end in _default.  Usage: gemm [SHAPES]
 *
 * Device time is that of calls queued back to back behind a delay, so that the host's cost is in
 * neither side. Each call takes the next of enough sets of operands to fill L2 four times. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "bench/gemm_baseline.h"
#include "core/base/types.h"
#include "tools/shapes.h"

enum { ROUNDS = 21, MOST_CALLS = 40, REPEAT_CALLS = 200, L2_MULTIPLE = 4 };

static const double SAMPLE_SECONDS = 1e-3, HOST_SECONDS_A_CALL = 40e-6;

static bench b;
static gpx_module *helpers;
static gpx_event *start, *end;

typedef struct contest {
  const shape *shape;
  gpx_gemm_plan *plan;
  char *memory;
  size_t bytes[3], set_bytes, sets, next_set; /* A, B and C lie in that order in each set */
  int calls;
  bench_result untuned, result;
} contest;

static void launch(const char *name, gpx_dims dims, const gpx_arg *args, size_t count) {
  gpx_kernel *kernel;
  BENCH_OK(gpx_module_kernel(helpers, name, &kernel));
  BENCH_OK(gpx_launch(b.stream, kernel, dims, args, count));
}

static void allocate(contest *c) {
  const gpx_gemm_desc *g = &c->shape->desc;
  const int64_t counts[] = {g->m * g->k, g->k * g->n, g->m * g->n};
  size_t size = gpx_type_size(g->type);
  c->set_bytes = 0;
  for (int i = 0; i < 3; i++)
    c->set_bytes += c->bytes[i] = gpxi_round_up((size_t)counts[i] * size, 256);
  c->sets = GPXI_MAX(gpxi_ceil_div(L2_MULTIPLE * b.info->l2_bytes, c->set_bytes), 2);
  BENCH_OK(gpx_alloc(b.stream, c->sets * c->set_bytes, &c->memory));
  launch("randomize", gpx_dims_1d(1 << 20, 256),
         GPX_ARGS(c->memory, (int64_t)(c->sets * c->set_bytes / size), g->type));
}

static gpx_gemm_args next_args(contest *c) {
  char *a = c->memory + c->next_set++ % c->sets * c->set_bytes;
  return (gpx_gemm_args){sizeof(gpx_gemm_args), .a = a, .b = a + c->bytes[0],
                         .d = a + c->bytes[0] + c->bytes[1]};
}

static void queue(contest *c, bool ours, gpx_gemm_args args) {
  if (ours) BENCH_OK(gpx_gemm_run(b.stream, c->plan, &args));
  else baseline_gemm(&c->shape->desc, args.a, args.b, args.d);
}

/* Results are about sqrt(k) / 3 in size, and up to six times that. */
static void check(contest *c) {
  const gpx_gemm_desc *g = &c->shape->desc;
  static const double errors[] = {
      [GPX_F16] = 4e-3, [GPX_BF16] = 3e-2, [GPX_F32] = 1e-4, [GPX_F64] = 1e-11};
  gpx_gemm_args theirs = next_args(c), ours = theirs;
  unsigned wrong = 0, *counter;
  ours.d = next_args(c).d;
  queue(c, false, theirs);
  queue(c, true, ours);
  BENCH_OK(gpx_alloc(b.stream, sizeof wrong, &counter));
  BENCH_OK(gpx_fill(b.stream, counter, &wrong, sizeof wrong, 1));
  launch("count_wrong", gpx_dims_1d(1 << 20, 256),
         GPX_ARGS(ours.d, theirs.d, g->m * g->n, g->type, errors[g->type] * sqrt((double)g->k),
                  counter));
  BENCH_OK(gpx_copy(b.stream, &wrong, counter, sizeof wrong));
  BENCH_OK(gpx_free(b.stream, counter));
  BENCH_OK(gpx_stream_sync(b.stream));
  bench_require(!wrong, "%s: %u elements differ from the vendor's", c->shape->text, wrong);
}

static double device_seconds(contest *c, bool ours) {
  double seconds, delay = HOST_SECONDS_A_CALL * (c->calls + 1);
  launch("delay", gpx_dims_1d(1, 1), GPX_ARGS((int64_t)(delay * 1e3 * b.info->clock_khz)));
  BENCH_OK(gpx_event_record(start, b.stream));
  for (int i = 0; i < c->calls; i++) queue(c, ours, next_args(c));
  BENCH_OK(gpx_event_record(end, b.stream));
  BENCH_OK(gpx_event_elapsed(start, end, &seconds));
  return seconds / c->calls;
}

static double their_device_seconds(void *c) { return device_seconds(c, false); }
static double our_device_seconds(void *c) { return device_seconds(c, true); }

static double seconds_to_completion(contest *c, bool ours) {
  double began = bench_now();
  for (int i = 0; i < REPEAT_CALLS; i++) queue(c, ours, next_args(c));
  BENCH_OK(gpx_stream_sync(b.stream));
  return (bench_now() - began) / REPEAT_CALLS;
}

static double their_repeats(void *c) { return seconds_to_completion(c, false); }
static double our_repeats(void *c) { return seconds_to_completion(c, true); }

static bench_result compare(contest *c, bench_sample_fn theirs, bench_sample_fn ours,
                            size_t rounds) {
  allocate(c);
  check(c);
  c->calls = 1;
  c->calls = (int)fmin(ceil(SAMPLE_SECONDS / device_seconds(c, false)) + 1, MOST_CALLS);
  bench_result result = bench_compare(theirs, ours, c, rounds);
  BENCH_OK(gpx_free(b.stream, c->memory));
  return result;
}

static double gain(bench_result result) { return result.baseline_seconds / result.gpuplex_seconds; }

static double operations(const contest *c) {
  const gpx_gemm_desc *g = &c->shape->desc;
  return 2 * (double)g->m * (double)g->n * (double)g->k;
}

/* The arithmetic limit is the best rate of either side on any shape with elements of that size. */
static void print_row(const contest *c, const contest *all, size_t count) {
  double rate = 0;
  for (size_t i = 0; i < count; i++)
    if (gpx_type_size(all[i].shape->desc.type) == gpx_type_size(c->shape->desc.type))
      rate = fmax(rate, operations(&all[i]) /
                            fmin(all[i].result.baseline_seconds, all[i].result.gpuplex_seconds));
  double memory = (double)c->set_bytes / (double)b.info->memory_bytes_per_second,
         arithmetic = operations(c) / rate;
  printf("%-26s %9.2f %9.2f %5.2f %7.2f %4.0f%% %-10s %s\n", c->shape->text,
         c->result.baseline_seconds * 1e6, c->result.gpuplex_seconds * 1e6, gain(c->result),
         gain(c->untuned), 100 * fmax(memory, arithmetic) / c->result.gpuplex_seconds,
         memory > arithmetic ? "memory" : "arithmetic", gpx_gemm_plan_strategy(c->plan));
}

static void print_trial(const gpx_gemm_trial *trial, void *contest_of) {
  printf("trial %s: %.2f us %s %s\n", ((const contest *)contest_of)->shape->text,
         trial->seconds * 1e6, trial->strategy, trial->problem ? trial->problem : "");
}

/* With the disk cache off, no earlier run's tuning can be found. */
static void plan_untuned(contest *c) {
  const gpx_gemm_desc *g = &c->shape->desc;
  bench_require(gpxi_type_is_real(g->type) &&
                    strcspn(c->shape->text, "=_") == strlen(c->shape->text) && g->m && g->n && g->k,
                "%s: the baseline takes plain real products only", c->shape->text);
  BENCH_OK(gpx_setting_set("GPUPLEX_CACHE_SIZE", "0"));
  BENCH_OK(gpx_gemm_plan_create(b.device, g, &c->plan));
  BENCH_OK(gpx_setting_set("GPUPLEX_CACHE_SIZE", getenv("GPUPLEX_CACHE_SIZE")));
}

static void tune(contest *c) {
  gpx_gemm_tune_options options = {sizeof options, getenv("BENCH_GEMM_TRIALS") ? print_trial : NULL,
                                   c};
  BENCH_OK(gpx_gemm_plan_tune(c->plan, &options, NULL));
}

static void report(const char *name, double tuned, double untuned) {
  char other[64];
  snprintf(other, sizeof other, "%s_default", name);
  bench_report_ratio(name, tuned);
  bench_report_ratio(other, untuned);
}

/* The worst of many noisy ratios is too low, so that shape is measured again, at length. */
static void report_worst(contest *all, size_t count) {
  contest *worst = all;
  double untuned = INFINITY;
  for (contest *c = all; c < all + count; c++) {
    if (gain(c->result) < gain(worst->result)) worst = c;
    untuned = fmin(untuned, gain(c->untuned));
  }
  printf("gemm_worst: %s\n", worst->shape->text);
  report("gemm_worst", gain(compare(worst, their_device_seconds, our_device_seconds, 5 * ROUNDS)),
         untuned);
}

/* Reports the geometric mean as `name`. */
static void run_shapes(const char *path, const char *name, bool with_worst) {
  shape_list shapes = {0};
  BENCH_OK(shapes_read(path, &shapes));
  contest *all = calloc(shapes.count, sizeof *all), *last = all + shapes.count;
  bench_require(all, "out of memory");
  double tuned = 0, untuned = 0;
  for (contest *c = all; c < last; c++) {
    c->shape = &shapes.items[c - all];
    plan_untuned(c);
    c->untuned = compare(c, their_device_seconds, our_device_seconds, ROUNDS);
    tune(c);
    c->result = compare(c, their_device_seconds, our_device_seconds, ROUNDS);
    fprintf(stderr, "gemm: %s: %.2f\n", c->shape->text, gain(c->result));
    tuned += log(gain(c->result)) / (double)shapes.count;
    untuned += log(gain(c->untuned)) / (double)shapes.count;
  }
  printf("%-26s %9s %9s %5s %7s %-16s %s\n", "shape", "vendor us", "ours us", "gain", "default",
         "of the limit", "strategy");
  for (contest *c = all; c < last; c++) print_row(c, all, shapes.count);
  report(name, exp(tuned), exp(untuned));
  if (with_worst) report_worst(all, shapes.count);
  for (contest *c = all; c < last; c++) gpx_gemm_plan_release(c->plan);
  free(all);
  free(shapes.items);
}

static void run_usual_shapes(const char *file, const char *name, bool with_worst) {
  char *path = bench_source_path(file);
  run_shapes(path, name, with_worst);
  free(path);
}

int main(int argc, char **argv) {
  BENCH_OK(gpx_setting_set("GPUPLEX_TUNE", NULL));
  b = bench_open_gpu();
  baseline_open(&b);
  char *source = bench_source_path("bench/gemm.cu");
  BENCH_OK(gpx_module_from_file(source, NULL, &helpers));
  free(source);
  BENCH_OK(gpx_event_create(b.device, GPX_EVENT_TIMING, &start));
  BENCH_OK(gpx_event_create(b.device, GPX_EVENT_TIMING, &end));

  /* The list has this shape too, so it is measured under default settings first. */
  const shape small = {
      {sizeof small.desc, .type = GPX_F32, .m = 64, .n = 64, .k = 64}, 0, "f32 N N 64 64 64"};
  contest repeat = {.shape = &small};
  plan_untuned(&repeat);
  repeat.untuned = compare(&repeat, their_repeats, our_repeats, 5 * ROUNDS);
  if (argc > 1) {
    run_shapes(argv[1], "gemm_geomean", true);
  } else {
    run_usual_shapes("bench/gemm-shapes.txt", "gemm_geomean", true);
    run_usual_shapes("bench/gemm-serving-shapes.txt", "gemm_serving", false);
  }
  tune(&repeat);
  report("gemm_repeat", gain(compare(&repeat, their_repeats, our_repeats, 5 * ROUNDS)),
         gain(repeat.untuned));
  gpx_gemm_plan_release(repeat.plan);
  return EXIT_SUCCESS;
}
