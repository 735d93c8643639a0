/* Writes random kernels whose threads part and meet in all sorts of ways. None has a race or a
 * deadlock, so its results do not depend on how its threads are run. */
#ifndef GPX_T_HOST_RANDOM_KERNEL_H
#define GPX_T_HOST_RANDOM_KERNEL_H

#include "core/base/buffer.h"

/* Adds the kernel `random_SEED` and its functions. They follow the part of cutting.cu that does not
 * depend on its own kernels. */
void random_kernel_write(uint64_t seed, gpxi_buffer *source);

#endif
