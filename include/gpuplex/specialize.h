/* Variants of a kernel, compiled for the values that its arguments have at run time. */
#ifndef GPUPLEX_SPECIALIZE_H
#define GPUPLEX_SPECIALIZE_H

#include "launch.h"

enum {
  GPX_FOLD_BLOCK = 1 << 0,  /* blockDim, and the launch bounds with it */
  GPX_FOLD_GRID = 1 << 1,   /* gridDim */
  GPX_FOLD_BOUNDS = 1 << 2, /* only the block's number of threads, as __launch_bounds__ */
  GPX_FOLD_WAIT = 1 << 3,   /* has no effect: every launch waits for the variant of its marks */
  /* Also launches that are being captured: a promise never to change those arguments in the
   * graph, which the variant would not notice. */
  GPX_FOLD_IN_GRAPHS = 1 << 4
};

/* Marks arguments, counted from 0 and below 64, as run-time constants, replacing earlier marks.
 * Each set of values that the kernel is then launched with gets a variant, up to
 * GPUPLEX_VARIANT_LIMIT on each device. The first launch with those values compiles and loads it.
 * The generic kernel runs whenever there cannot be one; the log then says why. Any thread may call
 * this at any time. */
GPX_API gpx_status gpx_kernel_specialize(gpx_kernel *kernel, const uint32_t *args, size_t count,
                                         uint64_t flags);

/* Waits for the variants that GPUPLEX_SPECIALIZE=auto has begun for the kernel, and loads them now.
 * Like any loading of code, this may wait for the device's work. */
GPX_API gpx_status gpx_kernel_wait_for_variants(gpx_kernel *kernel);

#endif
