/* Runs a kernel that checks itself in each way that the device can compile the dialect's libraries:
 * as it is; with gpuplex's headers, where the toolkit's would serve; and with the device's own warp
 * width, where that is not 32 and the block has several threads. The first way, on an NVIDIA GPU,
 * proves that what the kernel expects is what NVIDIA's libraries do. */
#ifndef GPX_T_DIALECT_VARIANTS_H
#define GPX_T_DIALECT_VARIANTS_H

#include "t/dialect/support.h"

typedef struct variant_launch {
  const char *file, *kernel;
  gpx_dims dims;
  const char *option; /* may be NULL */
  uint64_t flags;
} variant_launch;

/* The file gets the warp's width as the macro LANES. */
void check_variants(const t_fixture *t, variant_launch launch);

/* Defines the case that runs the kernel of the same name. */
#define IN_EACH_VARIANT(source, name, shape)                                                       \
  static void name(const t_fixture *t) {                                                           \
    check_variants(t, (variant_launch){.file = (source), .kernel = #name, .dims = (shape)});       \
  }

#define BLOCK_OF(x, y, z) ((gpx_dims){{1, 1, 1}, {x, y, z}, 0})

#endif
