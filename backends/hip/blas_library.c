#include "backends/hip/blas_library.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"

struct rocblas_functions rocblas;

static const library_symbol symbols[] = {
#define SYMBOL(name, optional) {"rocblas_" #name, &rocblas.name, optional},
    RB_FUNCTIONS(SYMBOL)
#undef SYMBOL
};

static gpx_status note_version(vendor_library *library) {
  char version[256] = "";
  GPXI_TRY(ROCBLAS_CALL(get_version_string, version, sizeof version));
  snprintf(library->version, sizeof library->version, "%.47s", version);
  return GPX_OK;
}

#define ROCM_5_NAMES "librocblas.so.3", "librocblas.so.2", "librocblas.so.0"

static vendor_library library = {
    .title = "rocBLAS",
    .advice =
        "Install the rocBLAS of the same ROCm release as the runtime, or name it in ROCM_PATH.",
    .names = (const char *const[]){"librocblas.so.5", "librocblas.so.4", ROCM_5_NAMES, NULL},
    .first_folders = (const char *const[]){"$ROCM_PATH/lib", NULL},
    .folders = (const char *const[]){ROCM_FOLDERS, NULL},
    .symbols = symbols,
    .symbol_count = GPXI_COUNT(symbols),
    .prepare = note_version,
    LIBRARY_UNOPENED,
};

/* Another release's would bring a second runtime, to which our streams mean nothing. */
static void match_the_runtime(void) {
  static const char *const names[][4] = {{ROCM_5_NAMES}, {"librocblas.so.4"}, {"librocblas.so.5"}};
  _Static_assert(GPXI_COUNT(names) == NEWEST_ROCM - OLDEST_ROCM + 1, "a release lacks its names");
  if (library_open(&gpu_driver_library) == GPX_OK && rocm_major)
    library.names = names[rocm_major - OLDEST_ROCM];
}

static vendor_library *chosen_library(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, match_the_runtime);
  return &library;
}

void plugin_blas_report(gpx_component_fn report, void *user) {
  library_report(chosen_library(), "blas", report, user);
}

gpx_status rocblas_identity(gpx_text_fn emit, void *user) {
  GPXI_TRY(library_open(chosen_library()));
  GPXI_TRY(emit("rocBLAS ", user));
  return emit(library.version, user);
}

gpx_status rocblas_check(rb_status result, const char *call) {
  /* With less workspace than it would like, it is slower but right. */
  if (result == rb_status_success || result == rb_status_perf_degraded) return GPX_OK;
  gpx_status status = GPX_ERROR_VENDOR;
  if (result == rb_status_memory_error) status = GPX_ERROR_OUT_OF_MEMORY;
  if (result == rb_status_not_implemented) status = GPX_ERROR_UNSUPPORTED;
  return gpx_fail(status, "%s failed: %s (%u)", call, rocblas.status_to_string(result), result);
}

/* 0x90a for gfx90a, 0x1201 for gfx1201. */
static unsigned long processor_number(const gpx_backend_device *device) {
  return strtoul(device->target + strlen("gfx"), NULL, 16);
}

/* It does on MI350 and from RDNA4 on, unless its own variable says otherwise. */
bool rocblas_uses_hipblaslt(const gpx_backend_device *device) {
  const char *chosen = getenv("ROCBLAS_USE_HIPBLASLT");
  unsigned long number = processor_number(device);
  return chosen ? *chosen == '1' : number >= 0x1200 || (number >= 0x950 && number < 0x1000);
}

size_t rocblas_workspace_bytes(const gpx_backend_device *device) {
  unsigned long number = processor_number(device);
  return number >= 0x940 && number < 0x1000 ? 128 << 20 : 32 << 20;
}

/* Every catalogue and code object of a processor has its name, then '.', '-' or '_'. */
static bool is_for(const char *file, const char *processor) {
  const char *at = strstr(file, processor);
  return gpxi_starts_with(file, "TensileLibrary") && at && strchr(".-_", at[strlen(processor)]);
}

/* Releases keep the files at different depths: library/, library/gfx90a/, 2.47.0/library/. */
static bool has_kernels(const char *folder, const char *processor, int depth) {
  DIR *entries = opendir(folder);
  bool found = false;
  for (struct dirent *entry; entries && !found && (entry = readdir(entries));) {
    found = is_for(entry->d_name, processor);
    if (found || depth == 0 || entry->d_name[0] == '.' || entry->d_type == DT_REG) continue;
    char *inner = gpxi_format("%s/%s", folder, entry->d_name);
    found = inner && has_kernels(inner, processor, depth - 1);
    free(inner);
  }
  if (entries) closedir(entries);
  return found;
}

static bool has_kernels_beside(const char *path, const char *processor) {
  static const char *const places[] = {"rocblas", "library", "../../Tensile/library"};
  char *folder = path ? gpxi_path_folder(path) : NULL;
  bool found = false;
  for (size_t i = 0; folder && !found && i < GPXI_COUNT(places); i++) {
    char *place = gpxi_format("%s/%s", folder, places[i]);
    found = place && has_kernels(place, processor, 3);
    free(place);
  }
  free(folder);
  return found;
}

gpx_status rocblas_open_for(const gpx_backend_device *device) {
  static _Atomic(const gpx_backend_device *) last_checked;
  GPXI_TRY(library_open(chosen_library()));
  if (last_checked == device) return GPX_OK;
  char processor[sizeof device->target];
  snprintf(processor, sizeof processor, "%.*s", (int)strcspn(device->target, ":"), device->target);
  const char *named = getenv("ROCBLAS_TENSILE_LIBPATH");
  char *real = realpath(library.path, NULL);
  bool found =
      named ? has_kernels(named, processor, 1)
            : has_kernels_beside(library.path, processor) || has_kernels_beside(real, processor);
  free(real);
  if (!found)
    return gpx_fail(GPX_ERROR_UNAVAILABLE,
                    "rocBLAS has no kernels for %s %s %s. Install a rocBLAS built for this GPU, or "
                    "name its kernels' folder in ROCBLAS_TENSILE_LIBPATH.",
                    processor, named ? "in" : "beside", named ? named : library.path);
  last_checked = device;
  return GPX_OK;
}
