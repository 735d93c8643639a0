#include "backends/host/check/sync.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/check/check.h"
#include "backends/host/check/findings.h"
#include "backends/host/check/handoff.h"

#define TICK ((uint64_t)1 << RECORD_TIME_SHIFT)

static unsigned lowest(uint64_t lanes) { return (unsigned)__builtin_ctzll(lanes); }
static size_t warp_count(const check_worker *w) {
  return ((w->thread_count - 1) >> w->lane_shift) + 1;
}
static unsigned thread_at(const check_worker *w, size_t warp, unsigned lane) {
  return (unsigned)warp << w->lane_shift | lane;
}

static void set_block_floor(check_worker *w, uint64_t time) {
  w->block_floor = time;
  w->first_at_barrier = NO_THREAD;
  w->barrier_address = 0;
  for (size_t i = 0; i < warp_count(w); i++) {
    warp_facts *warp = &w->warps[i];
    warp->met_at = warp->synced_at = warp->some_met_at = time;
    warp->has_lane_times = false;
    warp->undefined = 0;
  }
}

void check_block_begins(check_worker *w, uint64_t block) {
  for (shadow_line *line; (line = w->shared_lines);) {
    w->shared_lines = line->next_owned;
    POKE(line->owner, NULL);
  }
  check_worker_close_windows(w);
  if (w->has_handoffs) handoff_forget_block(w);
  for (size_t i = 0; i < warp_count(w); i++)
    w->warps[i].ran_to_end = w->warps[i].repeated_stores = 0;
  w->block = block;
  w->block_start = block << w->block_shift;
  w->now = 0;
  set_block_floor(w, 0);
  w->is_sweeping = true;
  check_warp_runs(w, 0); /* in a sweep all warps are alike */
}

/* Once a block has used up its times, every floor lies above all of them. */
uint64_t sync_advance_time(check_worker *w) {
  if (w->now < w->time_mask) return w->now += TICK;
  findings_warn_of_long_block(w);
  return w->now + TICK;
}

static bool is_same_place(const check_worker *w, unsigned site, unsigned other) {
  source_place a = check_kernel_site(w->operation->kernel, site)->place;
  source_place b = check_kernel_site(w->operation->kernel, other)->place;
  return !a.file || !b.file ||
         (a.line == b.line && a.column == b.column && !strcmp(a.file, b.file));
}

void sync_note_wait(check_worker *w, unsigned site, unsigned wait) {
  if (wait < GPX_HOST_MAX_LANES && !w->next_shuffle_is_used) wait = GPX_HOST_CHECK_VOTE;
  w->next_shuffle_is_used = false;
  w->threads[w->thread] = (thread_facts){(uint16_t)site, (uint8_t)wait};
  if (wait != GPX_HOST_CHECK_BARRIER) return;
  if (w->first_at_barrier == NO_THREAD) w->first_at_barrier = w->thread;
  unsigned first = w->threads[w->first_at_barrier].wait_site;
  if (site != first && !is_same_place(w, site, first))
    findings_note_two_barriers(w, w->first_at_barrier, w->thread);
}

/* A thread that has left by `return` is excused, as on a GPU since Volta. */
void check_block_meets(check_worker *w) {
  for (size_t i = 0; w->first_at_barrier != NO_THREAD && i < warp_count(w); i++) {
    if (!w->warps[i].ran_to_end) continue;
    findings_note_absence(w, w->first_at_barrier, thread_at(w, i, lowest(w->warps[i].ran_to_end)));
    break;
  }
  set_block_floor(w, sync_advance_time(w));
  if (w->has_handoffs) handoff_share_in_block(w);
}

/* Blocks keep their own time, but all go on from the latest. */
void check_block_waits_for_grid(check_worker *w) {
  check_block_meets(w);
  check_worker_release_lines(w);
  _Atomic uint64_t *latest = &w->operation->grid_times[w->grid_barriers % 2];
  for (uint64_t seen = *latest;
       seen < w->block_floor && !atomic_compare_exchange_weak(latest, &seen, w->block_floor);)
    continue;
}

void check_grid_meets(check_worker *w) {
  w->grid_floor = w->operation->grid_times[w->grid_barriers++ % 2];
  w->now = GPXI_MIN(w->grid_floor, w->time_mask);
  set_block_floor(w, w->grid_floor);
}

void check_note_hopeless_wait(check_worker *w, size_t thread, const char *why) {
  findings_note_hopeless_wait(w, (unsigned)thread, why);
}

/* Each lane of the group learns what any of them knew. `order` is 1 for writes and 0 for reads. */
static void join_lane_times(lane_times *times, unsigned lanes, uint64_t group, size_t order,
                            uint64_t time) {
  uint32_t known[GPX_HOST_MAX_LANES] = {0};
  for (uint64_t left = group; left; left &= left - 1) {
    const uint32_t *theirs = times->until[lowest(left)][order];
    for (unsigned i = 0; i < lanes; i++) known[i] = GPXI_MAX(known[i], theirs[i]);
  }
  for (uint64_t left = group; left; left &= left - 1)
    known[lowest(left)] = (uint32_t)GPXI_MIN(time / TICK, UINT32_MAX);
  for (uint64_t left = group; left; left &= left - 1)
    memcpy(times->until[lowest(left)][order], known, lanes * sizeof *known);
}

/* False when there is no memory. */
static bool order_some_lanes(check_worker *w, size_t index, uint64_t group, bool orders_writes) {
  warp_facts *warp = &w->warps[index];
  unsigned lanes = 1u << w->lane_shift;
  if (!w->lane_times) w->lane_times = malloc(warp_count(w) * sizeof *w->lane_times);
  if (!w->lane_times) return false;
  lane_times *times = &w->lane_times[index];
  if (!warp->has_lane_times) memset(times, 0, lanes * sizeof times->until[0]);
  warp->has_lane_times = true;
  for (size_t order = 0; order <= orders_writes; order++)
    join_lane_times(times, lanes, group, order, warp->some_met_at);
  return true;
}

bool sync_lane_is_before(const check_worker *w, record r, bool is_write) {
  unsigned warp = w->thread >> w->lane_shift, lanes = 1u << w->lane_shift;
  return w->warps[warp].has_lane_times &&
         (r & w->time_mask) / TICK <
             w->lane_times[warp].until[w->thread % lanes][is_write][record_thread(r) % lanes];
}

/* A shuffle from a lane that takes no part is harmless while its result goes unused, as in the
 * upper lanes of a reduction. So the lanes that may hold such a result are followed from shuffle to
 * shuffle, until one of them stores something, or another lane has stored the outcome. */
static void follow_shuffles(check_worker *w, size_t index, uint64_t group) {
  warp_facts *warp = &w->warps[index];
  if (warp->has_stored) warp->undefined = 0;
  warp->has_stored = false;
  uint64_t doubtful = warp->undefined | ~group;
  for (uint64_t left = group; left; left &= left - 1) {
    unsigned thread = thread_at(w, index, lowest(left));
    thread_facts facts = w->threads[thread];
    if (facts.wait >= GPX_HOST_MAX_LANES || !(doubtful >> facts.wait & 1)) continue;
    if (!warp->undefined)
      warp->shuffle = (bad_shuffle){facts.wait_site, (uint16_t)thread, facts.wait};
    warp->undefined |= left & -left;
  }
}

void sync_note_store(check_worker *w) {
  warp_facts *warp = check_warp(w);
  if (warp->undefined >> w->thread % (1u << w->lane_shift) & 1)
    findings_note_bad_shuffle(w, warp->shuffle);
  else warp->has_stored = true;
}

void check_lanes_meet(check_worker *w, size_t index, uint64_t group, uint64_t live, uint64_t mask) {
  warp_facts *warp = &w->warps[index];
  unsigned first = thread_at(w, index, lowest(group));
  if (mask & warp->ran_to_end)
    findings_note_absence(w, first, thread_at(w, index, lowest(mask & warp->ran_to_end)));
  if (check_kinds & GPXI_CHECK_SYNC) follow_shuffles(w, index, group);
  if (w->has_handoffs) handoff_share_in_warp(w, index, group);

  /* Code without masks counts on lock step, in which every operation orders all before it. */
  bool orders_writes = !mask || w->threads[first].wait == GPX_HOST_CHECK_SYNC_LANES;
  warp->some_met_at = sync_advance_time(w);
  if (group != live && order_some_lanes(w, index, group, orders_writes)) return;
  warp->met_at = warp->some_met_at;
  if (orders_writes) {
    warp->synced_at = warp->met_at;
    warp->has_lane_times = false;
  }
}
