/* What the files of this folder share. A binary is the device code of one source file. */
#ifndef GPX_FRONTENDS_CUDA_BINARIES_BINARY_H
#define GPX_FRONTENDS_CUDA_BINARIES_BINARY_H

#include <stdatomic.h>

#include "core/base/buffer.h"
#include "gpuplex/launch.h"

typedef enum symbol_kind { SYMBOL_KERNEL, SYMBOL_VARIABLE, SYMBOL_MANAGED } symbol_kind;

typedef struct binary_symbol {
  struct binary *binary;
  struct binary_symbol *next; /* in the binary */
  /* A linker merges the host's side of a template that several files instantiate, and each of them
   * then registers that one address. The first serves for as long as it is there. */
  struct binary_symbol *next_twin;
  symbol_kind kind;
  const void *address;
  const char *name;
  size_t size;             /* of a managed variable */
  struct managed *managed; /* where that is, unless there was no room for it */
} binary_symbol;

typedef struct binary {
  gpx_image bundle;
  binary_symbol *symbols;
  atomic_bool has_lacked_kernel;
  pthread_mutex_t lock; /* for the rest, which the first load sets */
  const char *source;
  gpxi_reader entries;
  struct placement *placements;
} binary;

/* Counts the removals and resets of binaries, each of which outdates what threads remember. */
extern atomic_ulong binaries_removed;

const binary_symbol *binary_symbol_at(const void *address);

/* The host address of the last __device__ or __constant__ variable up to `address`, or NULL. */
const void *binary_variable_before(const void *address);

/* From now on binaries stay when the process exits, since the drivers may be gone by then. */
void binaries_outlast_exit(void);

/* The binary's code, loaded on `device`. */
gpx_status binary_load(binary *code, gpx_device *device, gpx_module **module);
gpx_status binary_mark_kernel(const binary *code, const char *symbol, gpx_kernel *kernel);
void binary_unload_from(binary *code, const gpx_device *device);
void binary_unload(binary *code);

/* The memory of a __managed__ variable, which all that register it share. */
typedef struct managed {
  gpx_stream *stream;
  void *allocation, *address;
  atomic_size_t references;
} managed;

/* NULL if the default device has no such memory to give. */
managed *managed_create(const void *initial, size_t size, size_t alignment);
void managed_release(managed *memory);

/* Points the device code of `module` to its managed variables. */
gpx_status managed_bind(const binary *code, gpx_module *module, gpx_device *device);

#endif
