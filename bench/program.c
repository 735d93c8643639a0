#include "bench/program.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

bool bench_untuned_then_tuned(void) {
  pid_t child = fork();
  if (child == 0) {
    bench_require(!unsetenv("GPUPLEX_TUNE") && !setenv("GPUPLEX_CACHE_SIZE", "0", 1),
                  "out of memory");
    return false;
  }
  int status = 0;
  bench_require(child > 0 && waitpid(child, &status, 0) == child && status == 0,
                "the run with default settings failed");
  if (!getenv("GPUPLEX_TUNE")) BENCH_OK(gpx_setting_set("GPUPLEX_TUNE", "wait"));
  return true;
}

void bench_print_beside(const char *name, const char *circumstance, bench_result r) {
  printf("  %s, %s: %.1f us against %.1f us, ratio %.2f\n", name, circumstance,
         r.gpuplex_seconds * 1e6, r.baseline_seconds * 1e6, r.baseline_seconds / r.gpuplex_seconds);
}

gpx_entry *bench_lower(const char *text) {
  char *path = bench_source_path("bench/generated.gpx");
  gpx_program *program;
  gpx_executable *executable;
  BENCH_OK(gpx_program_parse(text, strlen(text), path, &program));
  BENCH_OK(gpx_program_lower(program, NULL, &executable, NULL));
  gpx_program_release(program);
  free(path);
  return gpx_executable_entry_at(executable, 0);
}

void *bench_baseline_kernel(const bench *b, const char *name) {
  char *path = bench_source_path("bench/replay.cu");
  gpx_module *module;
  gpx_kernel *kernel;
  const gpx_kernel_info *info;
  BENCH_OK(gpx_module_from_file(path, NULL, &module));
  BENCH_OK(gpx_module_kernel(module, name, &kernel));
  BENCH_OK(gpx_kernel_get_info(kernel, b->device, &info));
  free(path);
  return info->native;
}

float *bench_upload_random(const bench *b, size_t count, float scale, float **host) {
  static uint64_t seed;
  float *numbers = bench_random_floats(count, ++seed), *memory;
  for (size_t i = 0; i < count; i++) numbers[i] *= scale;
  BENCH_OK(gpx_alloc(b->stream, count * sizeof *numbers, &memory));
  BENCH_OK(gpx_copy(b->stream, memory, numbers, count * sizeof *numbers));
  BENCH_OK(gpx_stream_sync(b->stream));
  if (host) *host = numbers;
  else free(numbers);
  return memory;
}
