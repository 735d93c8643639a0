/* Variants for the rest of the core, which knows what is constant and launches them itself. */
#ifndef GPX_CORE_SPECIALIZE_FOLD_H
#define GPX_CORE_SPECIALIZE_FOLD_H

#include "core/kernel/kernel.h"

/* Belongs to its kernel's module, and stays loaded until that is released. */
typedef struct gpxi_variant gpxi_variant;

/* How a variant is launched. Each mode adds to the one before it. */
typedef enum gpxi_variant_mode {
  GPXI_MODE_PLAIN,
  /* The variant first waits for the kernel before it, so that it can be launched while that one
   * still runs. Only with GPX_CAN_OVERLAP_LAUNCHES. */
  GPXI_MODE_OVERLAP,
  /* It also reads its pointer arguments from device memory, so that a graph gets new buffers by
   * one write to a table and not node by node. */
  GPXI_MODE_INDIRECT,
  GPXI_MODE_COUNT
} gpxi_variant_mode;

/* What a variant may assume. */
typedef struct gpxi_folding {
  gpxi_variant_mode mode;
  uint64_t args; /* bit N: argument N has the value given; pointers and NaNs are passed over */
  const uint32_t *block; /* NULL, or the block's three dimensions */
  /* For GPXI_MODE_INDIRECT. Bit N: pointer argument N is instead the address of a word of device
   * memory that holds the pointer, and that the kernel before does not write. */
  uint64_t indirect;
} gpxi_folding;

/* Finds the variant, or starts compiling it. Of `args`, only those that are folded are read. NULL
 * means that the generic kernel must serve: specialisation is off, the kernel is at its limit, or
 * memory ran out. */
gpxi_variant *gpxi_variant_request(const gpxi_function *function, const gpxi_folding *folding,
                                   void *const *args);

/* Waits for the compilation that is under way, and starts the next or loads the result. Returns
 * true once the variant is ready or has failed, in which case the log has said why. Calling this on
 * several variants in turn lets them compile side by side. */
bool gpxi_variant_advance(gpxi_variant *variant);

/* The native function for a launch that the variant fits, or NULL if the generic kernel must run:
 * the variant is not ready, or the device would hold too few of its blocks at once. */
void *gpxi_variant_function(gpxi_variant *variant, const gpx_dims *dims);

#endif
