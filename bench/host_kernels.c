/* host_kernels: six kernels on the host backend, whichever is selected, against PoCL.
 * check_cost: the same kernels unchecked, against themselves under GPUPLEX_CHECK=all.
 *
 * Usage: host_kernels [SCALE]. With a SCALE, the kernels do about that many times the work and
 * nothing is reported but the table. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "bench/opencl.h"
#include "core/base/file.h"

enum { ROUNDS = 11, CHECKED_ROUNDS = 3, SETTLE_MICROSECONDS = 2000, SAMPLES_CHECKED = 4096 };

/* What the element at `i` of a kernel's output should be. */
typedef double (*reference_fn)(const float *a, size_t n, size_t i);

static double stencil(const float *a, size_t n, size_t i) {
  if (i % n == 0 || i % n == n - 1 || i < n || i >= n * (n - 1)) return 0;
  return .25 * ((double)a[i - 1] + a[i + 1] + a[i - n] + a[i + n]);
}

static double sum_of(const float *a, size_t begin, size_t end) {
  double sum = 0;
  for (size_t i = begin; i < end; i++) sum += a[i];
  return sum;
}

static double product(const float *a, size_t n, size_t i) {
  double sum = 0;
  for (size_t k = 0; k < n; k++) sum += (double)a[i - i % n + k] * a[k * n + i % n];
  return sum;
}

static double sums(const float *a, size_t n, size_t i) {
  return i < n * n / 256 ? sum_of(a, i * 256, i * 256 + 256) : 0;
}

static double transpose(const float *a, size_t n, size_t i) { return a[i % n * n + i / n]; }

static double scan(const float *a, size_t n, size_t i) {
  (void)n;
  return sum_of(a, i - i % 256, i + 1);
}

static double softmax(const float *a, size_t n, size_t i) {
  (void)n;
  double sum = 0;
  for (size_t k = 0; k < 1024; k++) sum += exp((double)a[i - i % 1024 + k]);
  return exp((double)a[i]) / sum;
}

static const struct kernel_case {
  const char *name;
  reference_fn reference;
  double tolerance;
  unsigned side, power; /* the work grows as that power of the side */
  unsigned block[2];
  unsigned floats; /* for each block, if the grid has one dimension */
} cases[] = {{"stencil", stencil, 1e-6, 2048, 2, {64, 4}, 0},
             {"product", product, 1e-3, 512, 3, {16, 16}, 0},
             {"sums", sums, 1e-4, 2048, 2, {256, 1}, 256},
             {"transpose", transpose, 0, 2048, 2, {16, 16}, 0},
             {"scan", scan, 1e-4, 2048, 2, {256, 1}, 256},
             {"softmax", softmax, 1e-7, 2048, 2, {128, 1}, 1024}};

typedef struct run {
  const struct kernel_case *what;
  gpx_stream *stream;
  gpx_kernel *kernel;
  gpx_dims dims;
  size_t n, bytes;
  float *input, *output; /* the host's */
  float *a, *b;          /* the device's */
  opencl_kernel pocl;
  int checker; /* a socket */
} run;

/* Most of the samples are near the start, where every kernel writes. */
static void check_output(const run *r, const char *whose) {
  size_t count = r->n * r->n;
  for (size_t s = 1; s <= SAMPLES_CHECKED; s++) {
    size_t i = s * 2654435761u % (s % 2 ? count : count / 256);
    double want = r->what->reference(r->input, r->n, i);
    bench_require(fabs(r->output[i] - want) <= r->what->tolerance, "%s %s gives %g at %zu, not %g",
                  whose, r->what->name, r->output[i], i, want);
  }
}

static double time_gpuplex(void *subject) {
  const run *r = subject;
  usleep(SETTLE_MICROSECONDS); /* the other side's threads stop spinning */
  double began = bench_now();
  BENCH_OK(gpx_launch(r->stream, r->kernel, r->dims, GPX_ARGS(r->a, r->b, (int)r->n)));
  BENCH_OK(gpx_stream_sync(r->stream));
  return bench_now() - began;
}

static double time_pocl(void *subject) {
  usleep(SETTLE_MICROSECONDS);
  double began = bench_now();
  opencl_run(&((run *)subject)->pocl);
  return bench_now() - began;
}

static run begin_run(const bench *b, gpx_module *module, size_t index, double scale) {
  const struct kernel_case *what = &cases[index];
  size_t n = (size_t)lround(what->side * pow(scale, 1. / what->power) / 64) * 64;
  run r = {.what = what, .stream = b->stream, .n = n, .bytes = n * n * sizeof(float)};
  r.dims = what->floats ? gpx_dims_1d(n * n / what->floats * what->block[0], what->block[0])
                        : gpx_dims_2d(n, n, what->block[0], what->block[1]);
  r.input = bench_random_floats(n * n, 1);
  r.output = calloc(n * n, sizeof(float));
  bench_require(r.output, "out of memory");
  BENCH_OK(gpx_module_kernel(module, what->name, &r.kernel));
  BENCH_OK(gpx_alloc(r.stream, r.bytes, &r.a));
  BENCH_OK(gpx_alloc(r.stream, r.bytes, &r.b));
  BENCH_OK(gpx_copy(r.stream, r.a, r.input, r.bytes));
  BENCH_OK(gpx_copy(r.stream, r.b, r.output, r.bytes));
  time_gpuplex(&r);
  BENCH_OK(gpx_copy(r.stream, r.output, r.b, r.bytes));
  BENCH_OK(gpx_stream_sync(r.stream));
  check_output(&r, "gpuplex's");
  return r;
}

static void end_run(const run *r) {
  if (!r->what) return;
  BENCH_OK(gpx_free(r->stream, r->a));
  BENCH_OK(gpx_free(r->stream, r->b));
  free(r->input);
  free(r->output);
}

static gpx_module *open_module(bench *b) {
  BENCH_OK(gpx_setting_set("GPUPLEX_BACKEND", "host"));
  *b = bench_open();
  gpx_module *module = NULL;
  char *path = bench_source_path("bench/host_kernels.cu");
  BENCH_OK(gpx_module_from_file(path, NULL, &module));
  free(path);
  return module;
}

/* Checking is for a whole process. This one answers each case's number with one time. */
static void serve_checked_times(int peer) {
  BENCH_OK(gpx_setting_set("GPUPLEX_CHECK", "all"));
  bench b;
  gpx_module *module = open_module(&b);
  run r = {0};
  for (unsigned char index; read(peer, &index, 1) == 1;) {
    if (r.what != &cases[index]) {
      end_run(&r);
      r = begin_run(&b, module, index, 1);
    }
    double seconds = time_gpuplex(&r);
    bench_require(gpxi_fd_write(peer, &seconds, sizeof seconds), "the benchmark has gone");
  }
  end_run(&r);
  gpx_module_release(module);
}

static int start_checker(void) {
  int ends[2];
  bench_require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0, "no socket");
  pid_t child = fork();
  bench_require(child >= 0, "cannot start a process");
  close(ends[child ? 1 : 0]);
  if (child) return ends[0];
  serve_checked_times(ends[1]);
  exit(0);
}

static double time_checked(void *subject) {
  const run *r = subject;
  unsigned char index = (unsigned char)(r->what - cases);
  double seconds = 0;
  bench_require(send(r->checker, &index, 1, MSG_NOSIGNAL) == 1 &&
                    recv(r->checker, &seconds, sizeof seconds, MSG_WAITALL) == sizeof seconds,
                "%s failed under GPUPLEX_CHECK=all", r->what->name);
  return seconds;
}

/* Each of these prints its columns and returns the logarithm of its ratio. */
static double compare_with_pocl(run *r) {
  memset(r->output, 0, r->bytes);
  r->pocl = opencl_prepare(r->what->name, r->dims, r->input, r->output, r->bytes, (int)r->n);
  opencl_run(&r->pocl);
  opencl_read(&r->pocl, r->output);
  check_output(r, "PoCL's");
  bench_result times = bench_compare(time_pocl, time_gpuplex, r, ROUNDS);
  opencl_release(&r->pocl);
  double ratio = times.baseline_seconds / times.gpuplex_seconds;
  printf(" %8.2f ms; PoCL %8.2f ms, %5.2f", times.gpuplex_seconds * 1e3,
         times.baseline_seconds * 1e3, ratio);
  return log(ratio);
}

static double compare_with_checked(run *r) {
  bench_result times = bench_compare(time_gpuplex, time_checked, r, CHECKED_ROUNDS);
  double ratio = times.baseline_seconds / times.gpuplex_seconds;
  printf("; checked %7.1f ms, %.3f", times.gpuplex_seconds * 1e3, ratio);
  return log(ratio);
}

static void print_own_time(run *r) {
  double samples[ROUNDS];
  for (size_t i = 0; i < ROUNDS; i++) samples[i] = time_gpuplex(r);
  printf(" %8.2f ms", bench_median(samples, ROUNDS) * 1e3);
}

static const char *open_pocl(void) {
  char *path = bench_source_path("bench/host_kernels.cl");
  gpxi_buffer source = {0};
  BENCH_OK(gpxi_file_read(path, 1 << 20, &source));
  const char *version = opencl_open(gpxi_buffer_text(&source));
  gpxi_buffer_free(&source);
  free(path);
  return version;
}

int main(int argc, char **argv) {
  double scale = argc > 1 ? strtod(argv[1], NULL) : 1, pocl_logs = 0, checked_logs = 0;
  bench_require(argc <= 2 && scale >= .01 && scale <= 100, "usage: host_kernels [SCALE up to 100]");
  int checker = argc > 1 ? -1 : start_checker();
  BENCH_OK(gpx_setting_set("GPUPLEX_CHECK", "off"));
  bench b;
  gpx_module *module = open_module(&b);
  const char *pocl = open_pocl();
  printf("%s, %u workers, %s\n%s\n", b.info->name, b.info->multiprocessors, b.info->target,
         pocl ? pocl : "host_kernels is skipped: install PoCL (pocl-opencl-icd)");
  const size_t count = GPXI_COUNT(cases);
  for (size_t i = 0; i < count; i++) {
    run r = begin_run(&b, module, i, scale);
    r.checker = checker;
    printf("%-10s %5zu x %-5zu", r.what->name, r.n, r.n);
    if (pocl) pocl_logs += compare_with_pocl(&r);
    else print_own_time(&r);
    if (checker >= 0) checked_logs += compare_with_checked(&r);
    printf("\n");
    end_run(&r);
  }
  gpx_module_release(module);
  if (checker < 0) return 0;
  if (pocl) bench_report_ratio("host_kernels", exp(pocl_logs / (double)count));
  bench_report_ratio("check_cost", exp(checked_logs / (double)count));
  close(checker);
  int status = 0;
  bench_require(wait(&status) > 0 && status == 0, "the checked process failed");
  return 0;
}
