/* What the benchmarks share. Each is a program that measures on the selected backend, checks its
 * results and calls bench_report(); run.sh gathers the reports. Any failure ends the program. */
#ifndef GPX_BENCH_HARNESS_H
#define GPX_BENCH_HARNESS_H

#include <gpuplex.h>

#include "core/base/util.h"

typedef struct bench {
  gpx_device *device;
  gpx_stream *stream;
  const gpx_device_info *info;
} bench;

#define BENCH_OK(call) bench_require((call) == GPX_OK, "%s: %s", #call, gpx_last_error())
#define bench_require(condition, ...) ((condition) ? (void)0 : bench_die(__VA_ARGS__))
_Noreturn void bench_die(const char *format, ...) GPX_PRINTF(1, 2);

/* Says why the benchmark does not apply here, and exits with success. */
_Noreturn void bench_skip(const char *reason);

/* Opens GPUPLEX_BACKEND. The second skips on a CPU, and binds bench_vendor. */
bench bench_open(void);
bench bench_open_gpu(void);

/* Measures one sample, in seconds. */
typedef double (*bench_sample_fn)(void *user);

typedef struct bench_result {
  double baseline_seconds, gpuplex_seconds;
} bench_result;

/* Medians of `rounds` samples a side, after a warm-up, taking turns at going first. */
bench_result bench_compare(bench_sample_fn baseline, bench_sample_fn gpuplex, void *user,
                           size_t rounds);
double bench_median(double *samples, size_t count); /* sorts them */
double bench_now(void);

/* Records the ratio, baseline over gpuplex, under its name in bench-results.json. */
void bench_report(const char *name, bench_result result);
void bench_report_ratio(const char *name, double ratio);

/* Floats in [-1, 1), the same for the same seed. For free(). */
float *bench_random_floats(size_t count, uint64_t seed);

/* A path from the top of the source tree. For free(). */
char *bench_source_path(const char *relative);

/* The vendor's driver, for baselines to call directly. These calls have the same form in CUDA and
 * HIP, and return 0 for success. The device's context is current on the opening thread. */
extern struct bench_vendor {
  int (*module_load)(void **module, const void *image);
  int (*module_unload)(void *module);
  int (*module_function)(void **function, void *module, const char *name);
  int (*launch)(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                unsigned block_y, unsigned block_z, unsigned shared_bytes, void *stream,
                void **args, void **extra);
  int (*stream_sync)(void *stream);
} bench_vendor;

/* Any other function of the selected backend's "driver", "compiler" or "blas". */
void *bench_vendor_symbol(const bench *b, const char *role, const char *cuda_name,
                          const char *hip_name);

#endif
