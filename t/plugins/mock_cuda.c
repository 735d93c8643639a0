/* The calls that do something. mock_cuda_rest.c has the others, which only succeed. */
#include "t/plugins/mock_cuda.h"

#include <string.h>

/* Declares a function ahead of its definition. NOLINTBEGIN(bugprone-macro-parentheses) */
#define EXPORTED(declaration)                                                                      \
  __attribute__((visibility("default"))) declaration;                                              \
  declaration
/* NOLINTEND(bugprone-macro-parentheses) */

__attribute__((visibility("default"))) mock_cuda_control mock_cuda;

EXPORTED(int cuDriverGetVersion(int *version)) {
  *version = mock_cuda.driver_version;
  return 0;
}

EXPORTED(int cuInit(void)) {
  mock_cuda.initialisations++;
  return 0;
}

EXPORTED(int cuDeviceGetCount(int *count)) {
  *count = 1;
  return 0;
}

EXPORTED(int cuDeviceGetAttribute(int *value, int attribute)) {
  enum { COMPUTE_CAPABILITY_MAJOR = 75 };
  *value = attribute == COMPUTE_CAPABILITY_MAJOR ? 9 : 0;
  return 0;
}

EXPORTED(int cuModuleLoadDataEx(void **module, const char *image)) {
  size_t size =
      *image == '.' ? strnlen(image, sizeof mock_cuda.loaded - 1) : sizeof mock_cuda.loaded;
  memset(mock_cuda.loaded, 0, sizeof mock_cuda.loaded);
  memcpy(mock_cuda.loaded, image, size);
  mock_cuda.loads++;
  *module = &mock_cuda;
  return 0;
}

EXPORTED(int nvrtcGetPTXSize(void *program, size_t *size)) {
  (void)program;
  *size = sizeof MOCK_CUDA_PTX;
  return 0;
}

EXPORTED(int nvrtcGetPTX(void *program, char *ptx)) {
  (void)program;
  memcpy(ptx, MOCK_CUDA_PTX, sizeof MOCK_CUDA_PTX);
  return 0;
}
