/* Works out and checks the addresses of memory instructions. */
#include <inttypes.h>

#include "t/hip/machine/memory.h"

void decode_space(syntax *s, instruction *in) {
  static const char *const prefixes[] = {[GLOBAL] = "global_",
                                         [FLAT] = "flat_",
                                         [LDS] = "ds_",
                                         [SCRATCH] = "scratch_",
                                         [BUFFER] = "buffer_"};
  in->access = machine_allocate(sizeof *in->access);
  in->access->count = 1;
  for (address_space space = GLOBAL; space <= BUFFER; space++) {
    if (!gpxi_starts_with(s->name, prefixes[space])) continue;
    in->access->space = space;
    respell(s->name, prefixes[space], "");
    return;
  }
}

/* A buffer instruction has its data or its result first. The others have the result, the address,
 * the data and a scalar base, as far as they have those. */
bool decode_access(syntax *s, instruction *in, bool has_result, size_t data_count) {
  static const char *const hints[] = {"glc", "slc", "dlc",   "sc0",  "sc1",
                                      "nt",  "th",  "scope", "offen"};
  for (size_t i = 0; i < GPXI_COUNT(hints); i++) take_flag(s, hints[i]);
  memory_access *access = in->access;
  access->offsets[0] = (i32)take_number(s, access->count > 1 ? "offset0" : "offset", 0);
  if (access->count > 1) access->offsets[1] = (i32)take_number(s, "offset1", 0);

  size_t next = 0;
  if (has_result) in->result = syntax_operand(s, 0, TYPE_u32);
  if (access->space == BUFFER) {
    if (data_count) in->sources[0] = syntax_operand(s, 0, TYPE_u32);
    access->address = syntax_operand(s, 1, TYPE_u32);
    access->buffer = syntax_operand(s, 2, TYPE_u32);
    access->base = syntax_operand(s, 3, TYPE_u32);
    return s->operand_count == 4;
  }
  next += has_result;
  access->address = syntax_operand(s, next++, TYPE_u32);
  for (size_t i = 0; i < data_count; i++) in->sources[i] = syntax_operand(s, next++, TYPE_u32);
  if (access->space == GLOBAL || access->space == SCRATCH)
    access->base = syntax_operand(s, next++, TYPE_u64);
  return next == s->operand_count;
}

static inline bool holds(const machine_region *region, u64 address, u64 bytes) {
  return address - region->address < region->bytes &&
         bytes <= region->bytes - (address - region->address);
}

/* Asking the driver takes a lock, so the grid remembers the answers. */
static machine_region region_of(wave *w, const memory_access *access, u64 lane, u64 address) {
  grid *g = w->grid;
  for (size_t i = 0; i < GPXI_MIN(g->region_count, GPXI_COUNT(g->regions)); i++) {
    if (holds(&g->regions[i], address, access->bytes)) return g->regions[i];
  }
  machine_region found;
  if (!g->launch->find_region(g->launch->device, address, &found) ||
      !holds(&found, address, access->bytes))
    wave_stop(w, lane, "the kernel %s %u bytes at 0x%" PRIx64 ", outside the device's allocations",
              access->verb, access->bytes, address);
  return g->regions[g->region_count++ % GPXI_COUNT(g->regions)] = found;
}

char *locate_global(wave *w, const memory_access *access, u64 lane, u64 address) {
  machine_region region = region_of(w, access, lane, address);
  return region.data + (address - region.address);
}

static inline char *locate_shared(const wave *w, const memory_access *access, u64 lane, u32 at) {
  u32 size = w->grid->shared_bytes;
  if ((u64)at + access->bytes > size)
    wave_stop(w, lane, "the kernel %s %u bytes at offset %d of %u bytes of shared memory",
              access->verb, access->bytes, (i32)at, size);
  return w->block->lds + at;
}

static inline char *locate_private(const wave *w, const memory_access *access, u64 lane, u32 at) {
  u32 size = w->grid->private_bytes;
  if ((u64)at + access->bytes > size)
    wave_stop(
        w, lane, "the kernel %s %u bytes at offset %d of %u bytes of private memory%s",
        access->verb, access->bytes, (i32)at, size,
        w->grid->has_dynamic_stack
            ? "\n  the stack may have overflowed: the compiler could not size it, as in recursion"
            : "");
  return w->private_memory + lane * size + at;
}

static void locate_flat(wave *w, const memory_access *access, const u32 *low, u64 base,
                        char **restrict places) {
  bool is_wide = access->address.count > 1, has_apertures = access->space == FLAT;
  machine_region region = {0};
  u64 starts = 0; /* how many addresses of the region an access can start at */
  FOR_LANES(l, active_lanes(w)) {
    u64 address = base + (is_wide ? get_u64(low + l) : low[l]);
    if (address - region.address < starts) {
      places[l] = region.data + (address - region.address);
    } else if (has_apertures && address >> 32 == MACHINE_SHARED_APERTURE) {
      places[l] = locate_shared(w, access, l, (u32)address);
    } else if (has_apertures && address >> 32 == MACHINE_PRIVATE_APERTURE) {
      places[l] = locate_private(w, access, l, (u32)address);
    } else {
      region = region_of(w, access, l, address);
      starts = region.bytes - access->bytes + 1;
      places[l] = region.data + (address - region.address);
    }
  }
}

/* In private memory, the scalar offset counts the bytes of the whole wave. */
static void locate_in_buffer(wave *w, const memory_access *access, const u32 *low, u32 offset,
                             char **places) {
  const u32 *descriptor = &w->s[access->buffer.reg];
  u32 base = (u32)read_scalar(w, &access->base);
  if (descriptor[3] & BUFFER_IS_PRIVATE) {
    offset += base / w->grid->width;
    FOR_LANES(l, active_lanes(w)) places[l] = locate_private(w, access, l, low[l] + offset);
    return;
  }
  if (descriptor[1] >> 16) wave_stop(w, 0, "buffers with a stride are not implemented");
  u64 start = scalar_pair(w, access->buffer.reg) + base;
  FOR_LANES(l, active_lanes(w)) {
    u64 at = (u32)(low[l] + offset);
    places[l] = at + access->bytes > descriptor[2] ? NULL : locate_global(w, access, l, start + at);
  }
}

void locate_lanes(wave *w, const memory_access *access, size_t index, char *places[MAX_LANES]) {
  static const u32 zeros[MAX_LANES];
  const u32 *low = access->address.kind ? w->v[access->address.reg] : zeros;
  u64 base = read_scalar(w, &access->base) + (u64)(i64)access->offsets[index];
  switch (access->space) {
  case LDS:
    FOR_LANES(l, active_lanes(w)) places[l] = locate_shared(w, access, l, low[l] + (u32)base);
    break;
  case SCRATCH:
    FOR_LANES(l, active_lanes(w)) places[l] = locate_private(w, access, l, low[l] + (u32)base);
    break;
  case BUFFER: locate_in_buffer(w, access, low, (u32)access->offsets[index], places); break;
  default: locate_flat(w, access, low, base, places);
  }
}
