#include "backends/hip/shutdown.h"

#include <stdlib.h>
#include <string.h>

#include "backends/gpu/gpu.h"

/* A runtime that the application loaded outlives the application's handlers. */
static bool is_the_applications;

__attribute__((constructor)) static void note_who_loads(void) {
  is_the_applications = library_is_loaded(&gpu_driver_library);
}

/* Stands in for functions of any parameters, which the caller removes. */
static hipError_t refuse(void) { return hipErrorDeinitialized; }

static const char *explain(hipError_t error) {
  (void)error;
  return "an error, because the process is exiting";
}

static void retire_runtime(void) {
  hipError_t (*const stand_in)(void) = refuse;
  for (size_t i = 0; i < GPU_DRIVER_SYMBOLS; i++) {
    void *slot = gpu_driver_symbols[i].slot;
    if (slot == &gpu.error_name || slot == &gpu.error_text) continue;
    memcpy(slot, &stand_in, sizeof stand_in);
  }
  gpu.error_name = gpu.error_text = explain;
}

void shutdown_watch(void) {
  if (!is_the_applications) atexit(retire_runtime);
}
