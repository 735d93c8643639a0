/* The bundle: the device code of one source file, which gpuplex-cc embeds in its object.
 * docs/formats/bundle.md gives the layout. */
#ifndef GPX_FRONTENDS_CUDA_BINARIES_BUNDLE_H
#define GPX_FRONTENDS_CUDA_BINARIES_BUNDLE_H

#include "core/base/buffer.h"

/* A reader passes over the kinds that it does not know. */
typedef enum bundle_kind {
  BUNDLE_IMAGE = 1, /* named after its target, such as "cuda:sm_90" */
  BUNDLE_MARKS = 2  /* named after a kernel's symbol: a u64 mask of the arguments to fold */
} bundle_kind;

typedef struct bundle_entry {
  uint32_t kind;
  const char *name;
  const void *data;
  size_t size;
} bundle_entry;

void bundle_write_entry(gpxi_buffer *entries, bundle_entry entry);

/* Makes the whole bundle, in an empty buffer, from what bundle_write_entry() wrote. */
gpx_status bundle_write(gpxi_buffer *bundle, const char *source, const gpxi_buffer *entries);

/* Checks a bundle, and gives its source's name and its entries. Both point into `data`. */
gpx_status bundle_open(const void *data, size_t size, const char **source, gpxi_reader *entries);

/* Takes the next entry; false at the end. */
bool bundle_next(gpxi_reader *entries, bundle_entry *entry);

#endif
