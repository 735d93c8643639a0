// The functions that clang's own code calls, to register a source's kernels and variables and for
// <<<...>>>. They have HIP's names, so each object has private ones, which can never be confused
// with those of a real HIP runtime in the same process.
#pragma once

#include <gpuplex/cc/registration.h>
#ifdef __GPX_HIP_SPELLING
#include <hip/hip_runtime_api.h>
#endif

// The label gives a static function its plain name.
#define __GPX_GLUE(Result, name, ...)                                                              \
  __attribute__((__used__)) static inline Result name(__VA_ARGS__) __asm__(#name);                 \
  static inline Result name(__VA_ARGS__)

__GPX_GLUE(int, __hipPushCallConfiguration, dim3 __grid, dim3 __block, size_t __shared_bytes,
           cudaStream_t __stream) {
  const gpx_cc_launch __launch = {__grid, __block, __shared_bytes, __stream};
  return gpx_cc_push_launch(&__launch);
}
static inline int __hipPushCallConfiguration(dim3, dim3, size_t = 0, cudaStream_t = nullptr);

#ifdef __GPX_HOST_PASS

__GPX_GLUE(int, __hipPopCallConfiguration, dim3 *__grid, dim3 *__block, size_t *__shared_bytes,
           void **__stream) {
  gpx_cc_launch __launch;
  gpx_cc_pop_launch(&__launch);
  *__grid = __launch.__grid, *__block = __launch.__block;
  *__shared_bytes = __launch.__shared_bytes, *__stream = __launch.__stream;
  return 0;
}

__GPX_GLUE(int, hipLaunchKernel_spt, const void *__kernel, dim3 __grid, dim3 __block, void **__args,
           size_t __shared_bytes, cudaStream_t __stream) {
#ifdef __GPX_HIP_SPELLING
  return hipLaunchKernel(__kernel, __grid, __block, __args, __shared_bytes, __stream);
#else
  return cudaLaunchKernel(__kernel, __grid, __block, __args, __shared_bytes, __stream);
#endif
}

// gpuplex-cc puts the bundle's size before the bundle.
struct __gpx_wrapper {
  int __magic, __version;
  const size_t *__size;
};

__GPX_GLUE(void *, __hipRegisterFatBinary, const __gpx_wrapper *__wrapper) {
  return gpx_cc_add_binary(__wrapper->__size + 1, *__wrapper->__size);
}
__GPX_GLUE(void, __hipUnregisterFatBinary, void *__binary) { gpx_cc_remove_binary(__binary); }

__GPX_GLUE(int, __hipRegisterFunction, void *__binary, const void *__address, const char *,
           const char *__symbol, int, void *, void *, void *, void *, void *) {
  return gpx_cc_add_kernel(__binary, __address, __symbol), 0;
}
__GPX_GLUE(void, __hipRegisterVar, void *__binary, const void *__address, const char *,
           const char *__symbol, int, size_t, int, int) {
  gpx_cc_add_variable(__binary, __address, __symbol);
}
__GPX_GLUE(void, __hipRegisterManagedVar, void *__binary, void **__pointer, void *__initial,
           const char *__symbol, size_t __size, unsigned __alignment) {
  gpx_cc_add_managed(__binary, __pointer, __initial, __symbol, __size, __alignment);
}

#endif
#undef __GPX_GLUE
