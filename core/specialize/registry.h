/* What the registry holds. */
#ifndef GPX_CORE_SPECIALIZE_REGISTRY_H
#define GPX_CORE_SPECIALIZE_REGISTRY_H

#include "core/kernel/module.h"
#include "core/specialize/marks.h"

typedef struct gpxi_registered gpxi_registered;

typedef struct gpxi_fat_binary {
  gpx_registry_item item;
  gpx_vendor_runtime runtime; /* zeroed without one */
  _Atomic(gpx_module *) module;
  _Atomic(gpx_device *) devices[GPXI_MAX_DEVICES]; /* by ordinal, for the runtime's launches */

  /* Guarded by the registry's lock. */
  struct gpxi_fat_binary *next, *previous;
  gpxi_registered *first, *last;
  bool has_ended;

  pthread_mutex_t lock; /* guards the making of `module`, and these */
  gpx_image *linked;
  size_t linked_count;

  char name[];
} gpxi_fat_binary;

/* A function, a variable or a linked part. */
struct gpxi_registered {
  gpx_registry_item item;
  gpxi_fat_binary *binary;

  /* Of a function. */
  gpxi_marks marks;
  _Atomic(gpx_kernel *) kernel;
  gpxi_listing listing;
  atomic_bool has_twins;  /* other binaries have registered its address too */
  atomic_bool is_generic; /* the runtime's launches can get no variants */
  atomic_bool has_logged; /* why one of them got none */
  atomic_bool is_checked; /* its constants' types have been */
  atomic_bool was_timed;  /* and so has been loaded */
  atomic_uint launches;   /* by the runtime, until there have been enough to look closer */

  /* Guarded by the registry's lock. */
  gpxi_registered *next, *next_twin;
  const void *alias;
  pthread_t thread; /* of a linked part that has no binary yet */

  gpx_constant constants[]; /* and then the name */
};

/* Takes no lock. NULL for an address, or a function's alias, that is not registered. */
gpxi_registered *gpxi_registry_find(const void *address);

/* Makes the module and the kernel if need be; loads nothing. */
gpx_status gpxi_registered_kernel(gpxi_registered *function, gpx_kernel **kernel);

/* From now on, once the process has begun to exit, removing a binary does nothing: other threads
 * may still be launching its kernels, and the driver may be gone. */
void gpxi_registry_outlast_exit(void);

#endif
