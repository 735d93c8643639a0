#include "backends/host/check/races.h"

#include "backends/host/check/check.h"
#include "backends/host/check/findings.h"
#include "backends/host/check/handoff.h"
#include "backends/host/check/sync.h"

enum { STRONG = ACCESS_ATOMIC | ACCESS_VOLATILE };

/* How an earlier access stands to the present one. */
typedef enum relation {
  ORDERED,
  TOLERATED, /* not ordered, but both read or both are atomic */
  RACING
} relation;

/* What is being compared with a cell's records. */
typedef struct visit {
  check_worker *w;
  const check_access *access;
  const shadow_line *line;
  record mine;
  bool follows_atomics; /* see follows_atomics() */
} visit;

const check_operation *races_operation_of(check_worker *w, check_rival rival) {
  if (rival.operation == w->operation->id) return w->operation;
  if (!w->rival_operation || w->rival_operation->id != rival.operation) {
    check_operation_release(w->rival_operation);
    w->rival_operation = check_operation_find(rival.operation);
  }
  return w->rival_operation;
}

static check_rival rival_of(const visit *v, record r) {
  return (check_rival){r, v->line->operations[record_slot(r) - 1]};
}

/* A forgotten operation is given the benefit of the doubt. */
static unsigned kind_of(check_worker *w, check_rival rival, bool is_write) {
  const check_operation *operation = races_operation_of(w, rival);
  if (!operation) return ACCESS_ATOMIC | (is_write ? ACCESS_WRITES : ACCESS_READS);
  return check_kernel_site(operation->kernel, record_site(rival.what))->access;
}

static bool is_in_block(const visit *v, record r) {
  return !((r ^ v->mine) & (RECORD_SLOT | v->w->block_mask));
}

static bool is_in_warp(const visit *v, record r) {
  return is_in_block(v, r) && !((r ^ v->mine) & v->w->warp_mask);
}

/* By streams, barriers and warp operations. A shuffle or a vote has the results of the lanes' reads
 * before it, but promises nothing of their writes. */
static bool is_before(const visit *v, record r, bool is_write) {
  const check_worker *w = v->w;
  if (record_slot(r) != v->line->slot) return !(v->line->unordered >> record_slot(r) & 1);
  return check_is_past(w, r, v->mine, is_write ? w->synced_floor : w->met_floor) ||
         (is_in_warp(v, r) && sync_lane_is_before(w, r, is_write));
}

static relation relate(const visit *v, record r, bool is_write) {
  if (is_before(v, r, is_write)) return ORDERED;
  unsigned theirs = kind_of(v->w, rival_of(v, r), is_write), ours = v->access->kind;
  if (!((theirs | ours) & ACCESS_WRITES)) return TOLERATED;
  if (v->follows_atomics && (theirs & ACCESS_ATOMIC)) return ORDERED;
  if (((theirs | ours) & ACCESS_VOLATILE) && is_in_warp(v, r)) return ORDERED;
  bool is_in_scope = is_in_block(v, r) || !((theirs | ours) & ACCESS_BLOCK_SCOPE);
  if ((theirs & STRONG) && (ours & STRONG) && is_in_scope) {
    /* In a kernel that passes no flags, volatile memory holds plain data. */
    bool may_be_data = (theirs & ours & ACCESS_VOLATILE) && record_slot(r) == v->line->slot &&
                       !PEEK(v->w->operation->has_flags);
    if (!may_be_data) return TOLERATED;
  }
  return handoff_is_before(v->w, rival_of(v, r)) ? ORDERED : RACING;
}

/* An access stands for the earlier ones before it, since whatever races with them races with it.
 * That fails if it is atomic and they are not, as when a thread clears a counter and adds to it. */
static bool must_outlast(const visit *v, record r) {
  return (v->access->kind & STRONG) && record_slot(r) == v->line->slot &&
         !(kind_of(v->w, rival_of(v, r), false) & STRONG);
}

static bool is_spare(const visit *v, record r) {
  return is_before(v, r, false) && !must_outlast(v, r);
}

static void remember_read(const visit *v, shadow_cell *cell, record r) {
  record first = PEEK(cell->reads[0]), second = PEEK(cell->reads[1]);
  if (is_spare(v, first)) POKE(cell->reads[0], r);
  else if (is_before(v, second, false) ||
           (record_slot(first) == record_slot(second) &&
            (record_slot(r) != record_slot(first) || check_is_further(v->w, r, first, second))))
    POKE(cell->reads[1], r);
}

/* A bit for warp_facts.repeated_stores. */
static uint64_t filter_bit(uintptr_t address) {
  return UINT64_C(1) << (address / 16 * UINT64_C(0x9e3779b97f4a7c15) >> 58);
}

/* Whether the running thread's warp, or its block, may be among those that have stored there. The
 * first to do so did not know of the others, but its record is kept. */
static bool may_have_stored(const visit *v, const check_access *part, shadow_cell *cell,
                            bool is_in(const visit *, record)) {
  uint64_t filter = check_warp(v->w)->repeated_stores;
  for (size_t i = 0; is_in == is_in_block && i < MAX_WARPS; i++)
    filter |= v->w->warps[i].repeated_stores;
  return (filter & filter_bit(part->address)) || is_in(v, PEEK(cell->reads[0])) ||
         is_in(v, PEEK(cell->reads[1]));
}

/* Where threads all store one value, each may read it back, and so may those that have met one of
 * them. A block's threads run in order, so one that comes after the last writer is none of them. */
static bool may_read_back(const visit *v, const check_access *part, shadow_cell *cell,
                          record racing) {
  record write = PEEK(cell->write);
  if (!(write & RECORD_REPEATED) || (kind_of(v->w, rival_of(v, write), true) & ACCESS_ATOMIC))
    return false;
  if (!is_in_block(v, racing)) return may_have_stored(v, part, cell, is_in_block);
  return may_have_stored(v, part, cell, is_in_warp) &&
         (racing != write || record_thread(v->mine) <= record_thread(write));
}

static void visit_read(const visit *v, const check_access *part, shadow_cell *cell) {
  record write = PEEK(cell->write), racing = relate(v, write, true) == RACING ? write : 0;
  for (size_t i = 0; !racing && (write & RECORD_REPEATED) && i < GPXI_COUNT(cell->reads); i++)
    if (relate(v, PEEK(cell->reads[i]), false) == RACING) racing = PEEK(cell->reads[i]);
  if (racing && !may_read_back(v, part, cell, racing))
    findings_note_race(v->w, v->access, part->address, rival_of(v, racing));
  remember_read(v, cell, v->mine);
}

static uint64_t hash_bytes(uint64_t hash, const check_access *part) {
  for (size_t i = 0; i < part->bytes; i++)
    hash = (hash ^ ((const uint8_t *)part->address)[i]) * 0x100000001b3;
  return hash;
}

/* The first run of racing cells stands for the whole store. */
static void compare_later(const visit *v, const check_access *part, record racing) {
  check_worker *w = v->w;
  check_access *store = &w->compared_store;
  if (!store->bytes) {
    *store = *part;
    w->compared_rival = rival_of(v, racing);
    w->compared_hash = 0;
  } else if (store->address + store->bytes == part->address) store->bytes += part->bytes;
  else return;
  w->compared_hash = hash_bytes(w->compared_hash, part);
  POKE(w->needs_attention, true);
}

void races_compare_store(check_worker *w) {
  check_access *store = &w->compared_store;
  if (hash_bytes(0, store) != w->compared_hash)
    findings_note_race(w, store, store->address, w->compared_rival);
  store->bytes = 0;
}

static bool may_store_the_same(const visit *v, record racing, record write) {
  unsigned theirs = kind_of(v->w, rival_of(v, racing), racing == write);
  return v->w->operation->kernel && !((theirs | v->access->kind) & ACCESS_ATOMIC) &&
         (racing == write || (write & RECORD_REPEATED));
}

/* A read that is kept after a write stands for that too. */
static void keep_if_room(shadow_cell *cell, record write) {
  if (!PEEK(cell->reads[0])) POKE(cell->reads[0], write);
  else if (!PEEK(cell->reads[1])) POKE(cell->reads[1], write);
}

static void visit_write(const visit *v, const check_access *part, shadow_cell *cell) {
  record write = PEEK(cell->write);
  relation with_write = relate(v, write, true);
  record racing = with_write == RACING ? write : 0;
  bool is_repeated = with_write != ORDERED;
  for (size_t i = 0; i < GPXI_COUNT(cell->reads); i++) {
    record read = PEEK(cell->reads[i]);
    relation with_read = relate(v, read, false);
    if (with_read != ORDERED) is_repeated |= (write & RECORD_REPEATED) != 0;
    else if (!must_outlast(v, read)) POKE(cell->reads[i], 0);
    if (with_read == RACING && !racing) racing = read;
  }
  if (racing && may_store_the_same(v, racing, write)) compare_later(v, part, racing);
  else if (racing) findings_note_race(v->w, v->access, part->address, rival_of(v, racing));
  if (with_write != ORDERED) remember_read(v, cell, write & ~(record)RECORD_REPEATED);
  else if (must_outlast(v, write)) keep_if_room(cell, write & ~(record)RECORD_REPEATED);
  if (is_repeated) check_warp(v->w)->repeated_stores |= filter_bit(part->address);
  POKE(cell->write, v->mine | (is_repeated ? RECORD_REPEATED : 0));
}

/* A loop around atomicCAS() starts from a plain read, which is only a guess and races with nothing.
 * So is the read that decides whether an atomicMax() is needed. */
static void note_guesses(const visit *v, shadow_cell *cell) {
  const check_worker *w = v->w;
  const record reads[] = {PEEK(cell->reads[0]), PEEK(cell->reads[1]),
                          w->last_read_address == v->access->address ? w->last_read : 0};
  for (size_t i = 0; i < GPXI_COUNT(reads); i++) {
    record differs = reads[i] ^ v->mine;
    if (record_slot(differs) || differs >> RECORD_THREAD_SHIFT) continue;
    check_site *site = check_kernel_site(w->operation->kernel, record_site(reads[i]));
    if (!PEEK(site->is_guess)) POKE(site->is_guess, true);
  }
}

/* An atomic operation's result shows the earlier ones on its word, so the thread that drew the last
 * ticket may reset the counter. Only after a fence is a read of it taken to be as deliberate. */
static bool follows_atomics(const visit *v, record write) {
  if (!(write & RECORD_REPEATED) || (v->access->kind & ACCESS_ATOMIC) || !is_in_block(v, write) ||
      !is_before(v, write, true))
    return false;
  unsigned kind = kind_of(v->w, rival_of(v, write), true);
  return (kind & ACCESS_ATOMIC) && !(kind & ACCESS_BLIND) &&
         ((v->access->kind & ACCESS_WRITES) || v->w->has_fenced[SCOPE_BLOCK]);
}

void races_visit_cell(check_worker *w, const check_access *access, const check_access *part,
                      shadow_line *line, shadow_cell *cell) {
  visit v = {w, access, line, w->stamp | (record)access->site << RECORD_SITE_SHIFT | line->slot,
             false};
  v.follows_atomics = follows_atomics(&v, PEEK(cell->write));
  if (access->kind & ACCESS_ATOMIC) note_guesses(&v, cell);
  else if (!(access->kind & ACCESS_WRITES)) {
    w->last_read_address = access->address;
    w->last_read = v.mine;
  }
  if (!(check_kinds & GPXI_CHECK_RACES)) {
    if (access->kind & ACCESS_WRITES) POKE(cell->write, v.mine);
  } else if (access->kind & ACCESS_WRITES) visit_write(&v, part, cell);
  else visit_read(&v, part, cell);
}
