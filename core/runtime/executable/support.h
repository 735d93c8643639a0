/* The kernels of support.cu. */
#ifndef GPX_CORE_RUNTIME_EXECUTABLE_SUPPORT_H
#define GPX_CORE_RUNTIME_EXECUTABLE_SUPPORT_H

#include "core/kernel/kernel.h"

enum { GPXI_TABLE_SLOTS = 256 };

typedef enum gpxi_support_kernel {
  GPXI_COPY_KERNEL,
  GPXI_FILL_KERNEL,
  GPXI_TABLE_KERNEL
} gpxi_support_kernel;

/* Puts out a reference to the process's one module of them. */
gpx_status gpxi_support_module(gpx_module **module);

/* NULL if it cannot be had; graphs then do without. `module` may be NULL. */
const gpxi_function *gpxi_support_function(gpx_module *module, gpx_device *device,
                                           gpxi_support_kernel kernel);

#endif
