/* What the scheduler tells the checker: which thread runs, and who has met at a barrier or a warp
 * operation. Each meeting advances the block's time. */
#ifndef GPX_BACKENDS_HOST_CHECK_SYNC_H
#define GPX_BACKENDS_HOST_CHECK_SYNC_H

#include "backends/host/check/access.h"

#define NO_THREAD GPX_HOST_MAX_BLOCK_THREADS

/* A block starts in a sweep, which runs its threads until one stops. */
void check_block_begins(check_worker *w, uint64_t block);

/* Before the turns of some of a warp's lanes, which have no meeting between them. */
static inline void check_warp_runs(check_worker *w, size_t index) {
  const warp_facts *warp = &w->warps[index];
  w->met_floor = warp->met_at;
  w->synced_floor = warp->synced_at;
  w->only_barriers_order = warp->met_at == w->block_floor && !w->grid_floor;
  if (GPXI_UNLIKELY(check_needs_care(warp))) POKE(w->needs_attention, true);
}

/* Around each turn that a thread has. */
static inline void check_thread_runs(check_worker *w, size_t thread) {
  w->thread = (unsigned)thread;
  w->stamp = w->block_start | w->now | thread << RECORD_THREAD_SHIFT;
}

static inline void check_thread_pauses(check_worker *w) {
  if (GPXI_UNLIKELY(PEEK(w->needs_attention))) check_settle(w);
}

/* Gives the last thread that the sweep ran. */
static inline size_t check_sweep_ends(check_worker *w) {
  check_thread_pauses(w);
  w->is_sweeping = false;
  return w->thread;
}

/* `group` are the lanes that have come. `live` are those that have not returned, and `mask` those
 * that the operation names; it is 0 for one among the lanes that have converged. */
void check_lanes_meet(check_worker *w, size_t warp, uint64_t group, uint64_t live, uint64_t mask);
void check_block_meets(check_worker *w);

/* Around the wait for the grid's other blocks. */
void check_block_waits_for_grid(check_worker *w);
void check_grid_meets(check_worker *w);

/* The scheduler is stopping the kernel, because the thread waits in vain. */
void check_note_hopeless_wait(check_worker *w, size_t thread, const char *why);

/* The rest is for the checker itself. */

/* The running thread is about to wait. `wait` is as in thread_facts. */
void sync_note_wait(check_worker *w, unsigned site, unsigned wait);
void sync_note_store(check_worker *w);

/* Starts a new time in the block, and returns it. */
uint64_t sync_advance_time(check_worker *w);

/* Whether a warp operation among some lanes has put a record of this warp in the past. */
bool sync_lane_is_before(const check_worker *w, record r, bool is_write);

#endif
