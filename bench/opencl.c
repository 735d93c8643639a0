#include "bench/opencl.h"

#include <dlfcn.h>
#include <string.h>

enum {
  CL_PLATFORM_VERSION = 0x901,
  CL_DEVICE_TYPE_CPU = 1 << 1,
  CL_MEM_COPY_HOST_PTR = 1 << 5,
  MAX_PLATFORMS = 16
};

static struct {
  int (*GetPlatformIDs)(unsigned, void **, unsigned *);
  int (*GetPlatformInfo)(void *, unsigned, size_t, void *, size_t *);
  int (*GetDeviceIDs)(void *, uint64_t, unsigned, void **, unsigned *);
  void *(*CreateContext)(const void *, unsigned, void **, void *, void *, int *);
  void *(*CreateCommandQueue)(void *, void *, uint64_t, int *);
  void *(*CreateProgramWithSource)(void *, unsigned, const char **, const size_t *, int *);
  int (*BuildProgram)(void *, unsigned, void **, const char *, void *, void *);
  void *(*CreateKernel)(void *, const char *, int *);
  void *(*CreateBuffer)(void *, uint64_t, size_t, void *, int *);
  int (*SetKernelArg)(void *, unsigned, size_t, const void *);
  int (*EnqueueNDRangeKernel)(void *, void *, unsigned, const size_t *, const size_t *,
                              const size_t *, unsigned, void *, void *);
  int (*EnqueueReadBuffer)(void *, void *, unsigned, size_t, size_t, void *, unsigned, void *,
                           void *);
  int (*Finish)(void *);
  int (*ReleaseMemObject)(void *);
  int (*ReleaseKernel)(void *);
} cl;

static void *context, *queue, *program;

#define CL_OK(call) bench_require((call) == 0, "OpenCL refused %s", #call)

static void bind(void *library, const char *name, void *function) {
  void *address = dlsym(library, name);
  bench_require(address, "the OpenCL library has no %s", name);
  memcpy(function, &address, sizeof address);
}

static bool bind_all(void) {
  void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
  if (!library) return false;
#define BIND(name) bind(library, "cl" #name, &cl.name)
  BIND(GetPlatformIDs), BIND(GetPlatformInfo), BIND(GetDeviceIDs), BIND(CreateContext);
  BIND(CreateCommandQueue), BIND(CreateProgramWithSource), BIND(BuildProgram), BIND(CreateKernel);
  BIND(CreateBuffer), BIND(SetKernelArg), BIND(EnqueueNDRangeKernel), BIND(EnqueueReadBuffer);
  BIND(Finish), BIND(ReleaseMemObject), BIND(ReleaseKernel);
#undef BIND
  return true;
}

static void build(void *platform, const char *source) {
  void *device = NULL;
  CL_OK(cl.GetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
  context = cl.CreateContext(NULL, 1, &device, NULL, NULL, NULL);
  queue = context ? cl.CreateCommandQueue(context, device, 0, NULL) : NULL;
  program = queue ? cl.CreateProgramWithSource(context, 1, &source, NULL, NULL) : NULL;
  bench_require(program, "PoCL cannot be set up");
  CL_OK(cl.BuildProgram(program, 1, &device, "", NULL, NULL));
}

const char *opencl_open(const char *source) {
  static char version[256];
  void *platforms[MAX_PLATFORMS];
  unsigned count = 0;
  if (!bind_all() || cl.GetPlatformIDs(MAX_PLATFORMS, platforms, &count) != 0) return NULL;
  for (unsigned i = 0; i < GPXI_MIN(count, MAX_PLATFORMS); i++) {
    if (cl.GetPlatformInfo(platforms[i], CL_PLATFORM_VERSION, sizeof version, version, NULL) != 0 ||
        !strstr(version, "PoCL"))
      continue;
    build(platforms[i], source);
    return version;
  }
  return NULL;
}

opencl_kernel opencl_prepare(const char *name, gpx_dims dims, float *input, float *output,
                             size_t bytes, int n) {
  opencl_kernel k = {.kernel = cl.CreateKernel(program, name, NULL),
                     .input = cl.CreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, input, NULL),
                     .output = cl.CreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, output, NULL),
                     .bytes = bytes};
  bench_require(k.kernel && k.input && k.output, "PoCL cannot prepare %s", name);
  for (size_t axis = 0; axis < 3; axis++) {
    k.block[axis] = dims.block[axis];
    k.threads[axis] = dims.grid[axis] * dims.block[axis];
  }
  CL_OK(cl.SetKernelArg(k.kernel, 0, sizeof k.input, &k.input));
  CL_OK(cl.SetKernelArg(k.kernel, 1, sizeof k.output, &k.output));
  CL_OK(cl.SetKernelArg(k.kernel, 2, sizeof n, &n));
  return k;
}

void opencl_run(const opencl_kernel *k) {
  CL_OK(cl.EnqueueNDRangeKernel(queue, k->kernel, 3, NULL, k->threads, k->block, 0, NULL, NULL));
  CL_OK(cl.Finish(queue));
}

void opencl_read(const opencl_kernel *k, float *output) {
  CL_OK(cl.EnqueueReadBuffer(queue, k->output, true, 0, k->bytes, output, 0, NULL, NULL));
}

void opencl_release(const opencl_kernel *k) {
  CL_OK(cl.ReleaseMemObject(k->input));
  CL_OK(cl.ReleaseMemObject(k->output));
  CL_OK(cl.ReleaseKernel(k->kernel));
}
