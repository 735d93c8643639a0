/* The program's kernels. */
#ifndef GPX_FRONTENDS_CUDA_RUNTIME_KERNELS_H
#define GPX_FRONTENDS_CUDA_RUNTIME_KERNELS_H

#include "frontends/cuda/runtime/devices.h"

/* A kernel that is loaded on a device. */
typedef struct rt_kernel {
  rt_device *device;
  gpx_kernel *core;
  const gpx_kernel_info *info;
} rt_kernel;

/* The kernel that host code calls `function`, on the current device. */
cudaError_t rt_kernel_of(const void *function, rt_kernel *kernel);

static inline size_t rt_most_dynamic_shared(const rt_kernel *kernel) {
  uint32_t all = kernel->device->info->max_shared_bytes;
  return all - GPXI_MIN(all, kernel->info->static_shared_bytes);
}

#endif
