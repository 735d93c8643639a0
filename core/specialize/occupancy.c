/* A kernel may synchronise its blocks by hand, which works only while all of them are on the device
 * at once. A variant can need more registers than its generic kernel, so that fewer fit and such a
 * barrier never opens. So it does not get the grids for which that could make the difference. */
#include <string.h>

#include "core/specialize/variant.h"

/* How many blocks of one size a multiprocessor holds. It fits in one atomic word. */
typedef struct occupancy {
  uint32_t threads : 11, shared_bytes : 21;
  uint16_t generic, variant;
} occupancy;

_Static_assert(sizeof(occupancy) == sizeof(uint64_t), "gpxi_variant.occupancy holds one");

static bool find_occupancy(gpxi_variant *variant, const gpx_dims *dims, occupancy *found) {
  uint32_t threads = dims->block[0] * dims->block[1] * dims->block[2], shared = dims->shared_bytes;
  uint64_t word = atomic_load_explicit(&variant->occupancy, memory_order_relaxed);
  memcpy(found, &word, sizeof word);
  if (found->threads == threads && found->shared_bytes == shared) return true;

  const gpxi_function *generic = variant->site->generic;
  const gpx_device *device = generic->device;
  void *functions[] = {generic->info.native, variant->info.native};
  uint32_t blocks[2];
  for (size_t i = 0; i < 2; i++)
    if (device->vtable->occupancy(device->handle, functions[i], threads, shared, &blocks[i]) !=
        GPX_OK)
      return false;
  *found =
      (occupancy){threads & 0x7ff, shared & 0x1fffff, (uint16_t)blocks[0], (uint16_t)blocks[1]};
  memcpy(&word, found, sizeof word);
  if (found->threads == threads && found->shared_bytes == shared)
    atomic_store_explicit(&variant->occupancy, word, memory_order_relaxed);
  return true;
}

/* Clusters leave some multiprocessors unused, so only half of what seems to fit is sure to. */
static bool keeps_blocks_resident(gpxi_variant *variant, const gpx_dims *dims) {
  double multiprocessors = variant->site->generic->device->info.multiprocessors;
  double each =
      (double)dims->grid[0] * (double)dims->grid[1] * (double)dims->grid[2] / multiprocessors;
  occupancy fit;
  return each <= 0.5 ||
         (find_occupancy(variant, dims, &fit) &&
          (fit.variant >= fit.generic || each > fit.generic || each <= 0.5 * fit.variant));
}

void *gpxi_variant_function(gpxi_variant *variant, const gpx_dims *dims) {
  if (atomic_load_explicit(&variant->state, memory_order_acquire) != GPXI_VARIANT_READY)
    return NULL;
  if (keeps_blocks_resident(variant, dims)) return variant->info.native;
  gpxi_site_note(variant->site, GPXI_NOTE_OCCUPANCY, variant->level,
                 "the device holds all of its blocks at once, which they may rely on, but not all "
                 "of its variant's");
  return NULL;
}
