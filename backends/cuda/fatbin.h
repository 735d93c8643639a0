/* Fatbins: cubins and PTX for several architectures, each perhaps compressed. */
#ifndef GPX_BACKENDS_CUDA_FATBIN_H
#define GPX_BACKENDS_CUDA_FATBIN_H

#include "backends/cuda/arch.h"
#include "core/base/buffer.h"
#include "gpuplex/module.h"

enum { FATBIN_PTX = 1, FATBIN_CUBIN = 2 };

typedef struct fatbin_entry {
  uint32_t kind; /* FATBIN_PTX, FATBIN_CUBIN or another */
  cuda_arch arch;
  uint64_t flags;
  gpx_image stored;
  uint64_t unpacked_size;
  gpx_image options; /* of PTX: what ptxas was to be given, as text without a NUL */
  /* Set if `nvcc --concat` compressed it together with others: `stored` then holds them all. */
  gpx_image member_header;
  uint64_t member_offset, member_size; /* in the unpacked whole */
} fatbin_entry;

bool fatbin_has_magic(gpx_image image);

/* The entry that suits `device` best. GPX_ERROR_INVALID_IMAGE has a phrase as
 * its detail: "a fatbin with a cubin for sm_80". */
gpx_status fatbin_find(gpx_image fatbin, cuda_arch device, fatbin_entry *best);

/* The PTX for exactly `arch`. */
bool fatbin_find_ptx(gpx_image fatbin, cuda_arch arch, fatbin_entry *entry);

/* Adds the entry's contents to the empty `contents`. */
gpx_status fatbin_unpack(const fatbin_entry *entry, gpxi_buffer *contents);

/* Writes a fatbin that holds only this member, whose unpacked `contents` are given. Unlike the
 * original, it can be read by drivers that are older than `nvcc --concat`. */
gpx_status fatbin_of_member(const fatbin_entry *member, gpx_image contents, gpxi_buffer *fatbin);

#endif
