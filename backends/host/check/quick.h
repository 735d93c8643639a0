/* The two short ways through the hook of a load or a store, which settle only what is plainly in
 * order. access_at_once() comes first, and then access_quickly(). Each gives false if it cannot
 * tell, and access.h has the whole check. */
#ifndef GPX_BACKENDS_HOST_CHECK_QUICK_H
#define GPX_BACKENDS_HOST_CHECK_QUICK_H

#include "backends/host/check/check.h"
#include "backends/host/check/worker.h"

#define INLINE static inline __attribute__((always_inline))

/* For code on a kernel's stack. */
INLINE check_worker *current_worker(void) {
  uintptr_t mapping = (uintptr_t)__builtin_frame_address(0) & -(uintptr_t)CHECK_STACK_ALIGNMENT;
  return *(check_worker **)(mapping + CHECK_WORKER_OFFSET);
}

/* Memory that many blocks read would change hands all the time. But once a cell remembers reads by
 * two blocks it needs no more, and that can be seen without owning its line. */
INLINE bool is_read_widely(const check_worker *w, const cached_site *site, uint64_t view,
                           shadow_cell *cell) {
  record write = PEEK(cell->write), first = PEEK(cell->reads[0]), second = PEEK(cell->reads[1]);
  return write && record_slot(write ^ view) && !record_slot((first ^ view) | (second ^ view)) &&
         ((first ^ second) & w->block_mask) && view >> VIEW_ID_SHIFT == w->operation->id &&
         !w->grid_floor && !PEEK(site->region->is_freed);
}

INLINE bool read_quickly(check_worker *w, shadow_cell *cell, record mine) {
  record write = PEEK(cell->write), first = PEEK(cell->reads[0]);
  if (!write || !check_is_past(w, write, mine, w->synced_floor) ||
      ((write ^ mine) & (RECORD_REPEATED | RECORD_SLOT)) == RECORD_REPEATED)
    return false;
  if (check_is_past(w, first, mine, w->met_floor)) POKE(cell->reads[0], mine);
  else {
    record second = PEEK(cell->reads[1]);
    if (check_is_past(w, second, mine, w->met_floor) || check_is_further(w, mine, first, second))
      POKE(cell->reads[1], mine);
  }
  return true;
}

INLINE bool write_quickly(check_worker *w, shadow_cell *cell, record mine) {
  if (!check_is_past(w, PEEK(cell->write), mine, w->synced_floor) ||
      !check_is_past(w, PEEK(cell->reads[0]), mine, w->met_floor) ||
      !check_is_past(w, PEEK(cell->reads[1]), mine, w->met_floor))
    return false;
  POKE(cell->write, mine);
  w->may_store = true;
  return true;
}

/* Lets the site's next accesses to this line take the first way. The worker owns the line. */
INLINE void open_window(check_worker *w, uintptr_t caller, const cached_site *site,
                        shadow_line *line, unsigned shift) {
  *window_slot(w, caller) =
      (site_window){.key = caller | w->generation,
                    .start = site->start + (size_t)(line - site->lines) * SHADOW_LINE_BYTES,
                    .cell_count = (uint32_t)line->bytes >> shift,
                    .bits = (uint32_t)site->number | line->slot,
                    .cells = PEEK(line->cells)};
}

/* False unless the access is in the same region as its site's last, and fits a cell exactly. */
INLINE bool access_quickly(uintptr_t address, unsigned shift, unsigned kind, uintptr_t caller) {
  check_worker *w = current_worker();
  const cached_site *site = site_slot(w, caller, kind);
  size_t offset = address - site->start, bytes = (size_t)1 << shift;
  if (site->key != site_key(caller, kind) || (offset | (bytes - 1)) >= site->quick_bytes ||
      offset % bytes)
    return false;
  if (!site->lines) {
    *window_slot(w, caller) = (site_window){caller | w->generation, site->start,
                                            (uint32_t)(site->quick_bytes >> shift), 0, NULL};
    return true;
  }
  shadow_line *line = &site->lines[offset / SHADOW_LINE_BYTES];
  uint64_t view = atomic_load_explicit(&line->view, memory_order_acquire);
  if ((view & VIEW_SIZE) != (shift + 1) << VIEW_SIZE_SHIFT || PEEK(w->needs_attention))
    return false;
  shadow_cell *cell = atomic_load_explicit(&line->cells, memory_order_acquire) +
                      (offset % SHADOW_LINE_BYTES >> shift);
  record mine = w->stamp | site->number | record_slot(view);
  bool is_owner = PEEK(line->owner) == w;
  if (is_owner) open_window(w, caller, site, line, shift);
  if (kind & ACCESS_WRITES) return is_owner && write_quickly(w, cell, mine);
  w->last_read_address = address;
  w->last_read = mine;
  return is_owner ? read_quickly(w, cell, mine) : is_read_widely(w, site, view, cell);
}

/* By an earlier operation, before the block's last barrier, or by the same thread. */
INLINE bool is_plainly_past(const check_worker *w, record r, record mine) {
  return r - w->block_start < w->block_floor || record_slot(r ^ mine) ||
         !((r ^ mine) & w->whose_mask);
}

INLINE bool read_at_once(check_worker *w, shadow_cell *cell, record mine) {
  record write = PEEK(cell->write), first = PEEK(cell->reads[0]);
  if (GPXI_UNLIKELY(!write || (write & RECORD_REPEATED) || !is_plainly_past(w, write, mine)))
    return false;
  if (is_plainly_past(w, first, mine)) {
    POKE(cell->reads[0], mine);
    return true;
  }
  if (GPXI_UNLIKELY(!w->only_barriers_order)) return false;
  record second = PEEK(cell->reads[1]);
  bool is_as_far = ((mine ^ first) & w->whose_mask) >= ((second ^ first) & w->whose_mask);
  if (is_as_far || is_plainly_past(w, second, mine)) POKE(cell->reads[1], mine);
  return true;
}

INLINE bool write_at_once(check_worker *w, shadow_cell *cell, record mine) {
  if (GPXI_UNLIKELY(!is_plainly_past(w, PEEK(cell->write), mine) ||
                    !is_plainly_past(w, PEEK(cell->reads[0]), mine) ||
                    !is_plainly_past(w, PEEK(cell->reads[1]), mine)))
    return false;
  POKE(cell->write, mine);
  w->may_store = true;
  return true;
}

/* A misaligned address has its low bits rotated to the top, which puts it outside the window. */
INLINE bool access_at_once(uintptr_t address, unsigned shift, unsigned kind, uintptr_t caller) {
  check_worker *w = current_worker();
  const site_window *window = window_slot(w, caller);
  uint64_t offset = address - window->start, index = offset >> shift | offset << (-shift & 63);
  if (GPXI_UNLIKELY(window->key != (caller | w->generation) || index >= window->cell_count ||
                    PEEK(w->needs_attention)))
    return false;
  if (!window->cells) return true;
  shadow_cell *cell = &window->cells[index];
  record mine = w->stamp | window->bits;
  if (kind & ACCESS_WRITES) return write_at_once(w, cell, mine);
  w->last_read_address = address;
  w->last_read = mine;
  return read_at_once(w, cell, mine);
}

#endif
