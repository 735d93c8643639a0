/* The empty kernel that the stand-in dispatches. It is compiled once for each processor, by the
 * hiprtc that lies beside the runtime, and kept in the build folder. */
#include "t/hip/rocblas/kernel.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"

#define CALL(library, name) ((__typeof__(name) *)dlsym(library, #name))

/* hiprtc's own header is not C in every release. */
int hiprtcCreateProgram(void **, const char *, const char *, int, const char **, const char **);
int hiprtcCompileProgram(void *program, int count, const char **options);
int hiprtcGetCodeSize(void *program, size_t *size);
int hiprtcGetCode(void *program, char *code);
int hiprtcDestroyProgram(void **program);

static void *open_hiprtc(void *runtime) {
  Dl_info found;
  if (!dladdr(dlsym(runtime, "hipGetDevice"), &found)) return NULL;
  char *folder = gpxi_path_folder(found.dli_fname);
  char *path = gpxi_format("%s/libhiprtc.so", folder);
  void *hiprtc = path ? dlopen(path, RTLD_NOW) : NULL;
  free(path);
  free(folder);
  return hiprtc ? hiprtc : runtime; /* ROCm 5 may have it in the runtime. */
}

static bool compile(void *hiprtc, const char *processor, const char *path) {
  static const char source[] = "struct call { long words[" GPXI_STRING(
      STAND_IN_ARGUMENT_BYTES) " / 8]; };\n"
                               "extern \"C\" __global__ void " STAND_IN_KERNEL "(call) {}\n";
  char target[64];
  snprintf(target, sizeof target, "--offload-arch=%s", processor);
  void *program;
  size_t size = 0;
  if (!hiprtc || CALL(hiprtc, hiprtcCreateProgram)(&program, source, "stand_in.cu", 0, NULL, NULL))
    return false;
  bool is_compiled = !CALL(hiprtc, hiprtcCompileProgram)(program, 1, (const char *[]){target}) &&
                     !CALL(hiprtc, hiprtcGetCodeSize)(program, &size);
  char *code = is_compiled ? malloc(size) : NULL;
  bool is_kept = code && !CALL(hiprtc, hiprtcGetCode)(program, code) &&
                 gpxi_file_replace(path, code, size) == GPX_OK;
  free(code);
  CALL(hiprtc, hiprtcDestroyProgram)(&program);
  return is_kept;
}

/* For gpxi_file_replace(). */
gpx_status gpx_fail(gpx_status status, const char *format, ...) {
  (void)format;
  return status;
}

bool stand_in_load_kernel(void *runtime, hipFunction_t *kernel) {
  const char *processor = getenv("AMDSIM_PROCESSOR");
  int release = 0;
  if (!processor || CALL(runtime, hipRuntimeGetVersion)(&release)) return false;
  char *path = gpxi_format("%s/t/hip/rocblas/kernel-%s-%d-%d.co", T_BUILD_DIR, processor, release,
                           STAND_IN_ARGUMENT_BYTES);
  hipModule_t module;
  bool is_loaded = path &&
                   (access(path, R_OK) == 0 || compile(open_hiprtc(runtime), processor, path)) &&
                   !CALL(runtime, hipModuleLoad)(&module, path) &&
                   !CALL(runtime, hipModuleGetFunction)(kernel, module, STAND_IN_KERNEL);
  free(path);
  return is_loaded;
}
