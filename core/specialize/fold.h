/* Variants for the rest of the core, which knows what is constant and launches them itself. */
#ifndef GPX_CORE_SPECIALIZE_FOLD_H
#define GPX_CORE_SPECIALIZE_FOLD_H

#include "gpuplex/launch.h"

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
  uint64_t args; /* bit N: argument N has the value given; pointers and NaNs are passed over */
  bool block;    /* the block has the dimensions given */
  bool grid;
  bool bounds; /* the block has no more threads than that given */
  /* The variant first waits for the kernel before it, so that it can be launched to overlap that
   * one. Only with GPX_CAN_OVERLAP_LAUNCHES. */
  bool overlap;
  /* Bit N: pointer argument N is instead the address of a word of device memory that holds the
   * pointer, and that the kernel before does not write. A variant that cannot do so fails. */
  uint64_t indirect;
} gpxi_folding;

/* Finds the variant, or starts compiling it, for a launch that has passed the checks. Of `args`,
 * only those that are folded are read. NULL means that the generic kernel must serve, and the
 * log has said why: specialisation is off, the kernel is at its limit, or memory ran out. */
gpxi_variant *gpxi_variant_request(gpx_kernel *kernel, gpx_device *device,
                                   const gpxi_folding *folding, const gpx_dims *dims,
                                   void *const *args);

typedef enum gpxi_variant_state {
  GPXI_VARIANT_PENDING,
  GPXI_VARIANT_READY,
  GPXI_VARIANT_FAILED /* for good; the log has said why */
} gpxi_variant_state;

/* Moves the work on, and loads the variant on this thread once it is compiled. With `wait`, and
 * always under GPUPLEX_TUNE=off, it never stays pending. When it is ready, `function` takes the
 * generic kernel's arguments and the `dims` that it was requested with. Cheap once settled. */
gpxi_variant_state gpxi_variant_poll(gpxi_variant *variant, bool wait, void **function);

#endif
