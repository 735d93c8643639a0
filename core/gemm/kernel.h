/* The GEMM layer's own kernels, loaded and ready to be queued without the checks of gpx_launch().
 */
#ifndef GPX_CORE_GEMM_KERNEL_H
#define GPX_CORE_GEMM_KERNEL_H

#include "core/device/device.h"
#include "core/gemm/source.h"

typedef struct gpxi_gemm_kernel {
  gpx_module *module;
  gpx_kernel *kernel;
  const gpx_kernel_info *info;
  struct gpxi_shared_module *shared;
} gpxi_gemm_kernel;

/* Frees `source`. Uses compiled code that gpxi_gemm_adopt() was given if there is any. With `keep`,
 * which is for sources that depend on no size, the module is never unloaded. */
gpx_status gpxi_gemm_kernel_load(gpx_device *device, gpxi_buffer *source, bool keep,
                                 const char *name, gpxi_gemm_kernel *kernel);

/* Keeps the module loaded from now on. Both functions accept a kernel that is all zeros. */
void gpxi_gemm_kernel_keep(const gpxi_gemm_kernel *kernel);
void gpxi_gemm_kernel_release(gpxi_gemm_kernel *kernel);

/* For kernels of one argument that call wait_for_earlier_kernel(). */
gpx_status gpxi_gemm_kernel_queue(gpx_stream *stream, const gpxi_gemm_kernel *kernel, gpx_dims dims,
                                  const void *argument);

#endif
