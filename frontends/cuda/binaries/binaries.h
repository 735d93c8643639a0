/* The kernels and variables that a program built by gpuplex-cc has registered, by host address. */
#ifndef GPX_FRONTENDS_CUDA_BINARIES_BINARIES_H
#define GPX_FRONTENDS_CUDA_BINARIES_BINARIES_H

#include "gpuplex/launch.h"

/* The kernel that host code calls `function`, loaded on `device`, and what is known of it there.
 * GPX_ERROR_NOT_FOUND if `function` is no kernel; GPX_ERROR_INVALID_IMAGE if the program has no
 * code for the device. After the first call it takes no lock and allocates nothing. */
gpx_status binaries_find_kernel(const void *function, gpx_device *device, gpx_kernel **kernel,
                                const gpx_kernel_info **info);

/* Where the __device__, __constant__ or __managed__ variable at the host address `variable` is on
 * `device`. It fails as above. */
gpx_status binaries_find_variable(const void *variable, gpx_device *device, void **address,
                                  size_t *size);

/* Whether the address is in what host code has in place of a __device__ or __constant__ variable.
 */
bool binaries_is_placeholder(const void *address, gpx_device *device);

/* Unloads all code from `device`, so that its variables start again from their initial values. */
void binaries_reset(gpx_device *device);

#endif
