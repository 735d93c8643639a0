/* A clock for each thread would be as long as the grid. So each address keeps a numbered log of
 * what has been published there, and a thread remembers only how far it has seen which logs. They
 * are searched when two accesses would otherwise race. Wherever a limit is reached, accesses are
 * taken to be ordered. */
#include "backends/host/check/handoff.h"

#include <stdlib.h>

#include "backends/host/check/check.h"
#include "backends/host/check/findings.h"
#include "backends/host/check/races.h"
#include "backends/host/check/sync.h"

enum { MOST_ACQUISITIONS = 64, MOST_VISITS = 1024, MOST_ENTRIES = 1 << 19 };

/* Whose accesses are published: a thread's number, or one of these. */
enum { FIRST_WARP = GPX_HOST_MAX_BLOCK_THREADS, WHOLE_BLOCK = FIRST_WARP + MAX_WARPS };

/* Two numbers that grow. Of all the times that they were published, the last is kept exactly, and
 * the one before it stands for all earlier ones. */
typedef struct entry {
  uint64_t first_position, last_position;
  uint64_t earlier[2], latest[2];
  struct channel *source; /* if it is a link, which passes on that channel up to a position */
  struct entry *next_link;
} entry;

/* The log of one address. */
typedef struct channel {
  uint64_t position;
  gpxi_map entries; /* times by scope, under an operation, a block and whose they are; and links */
  entry *links;
  uint64_t search, searched_to;
} channel;

typedef struct acquisition {
  channel *from;
  uint64_t position;
} acquisition;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpxi_map channels;
static check_clock publishers;
static size_t running_launches, entry_count;
static uint64_t searches;
static atomic_bool has_channels, has_lost_some;

static void free_channel(void *subject) {
  gpxi_map_clear(&((channel *)subject)->entries, free);
  free(subject);
}

void handoff_launch_begins(const check_operation *operation) {
  pthread_mutex_lock(&lock);
  if (!running_launches++ && !check_clock_first_missing(&operation->clock, &publishers)) {
    gpxi_map_clear(&channels, free_channel);
    check_clock_free(&publishers);
    entry_count = 0;
    has_channels = has_lost_some = false;
  }
  pthread_mutex_unlock(&lock);
}

void handoff_launch_ends(void) {
  pthread_mutex_lock(&lock);
  running_launches--;
  pthread_mutex_unlock(&lock);
}

/* NULL when there is no memory. */
static thread_handoffs *own_handoffs(check_worker *w) {
  if (!w->handoffs) w->handoffs = calloc(w->thread_count, sizeof *w->handoffs);
  w->has_handoffs = w->handoffs != NULL;
  if (!w->handoffs) has_lost_some = true;
  return w->handoffs ? &w->handoffs[w->thread] : NULL;
}

void handoff_fence(check_worker *w, unsigned scope) {
  check_settle(w);
  POKE(w->operation->has_flags, true);
  thread_handoffs *own = check_kinds & GPXI_CHECK_RACES ? own_handoffs(w) : NULL;
  if (!own) return;
  uint64_t time = sync_advance_time(w);
  w->stamp = (w->stamp & ~w->time_mask) | w->now;
  for (unsigned i = 0; i <= scope; i++) {
    own->fenced_at[i] = time;
    w->has_fenced[i] = true;
  }
}

static void acquire(acquisitions *set, acquisition added) {
  size_t i = 0;
  while (i < set->count && set->items[i].from != added.from) i++;
  if (i < set->count) set->items[i].position = GPXI_MAX(set->items[i].position, added.position);
  else if (i < MOST_ACQUISITIONS &&
           gpxi_reserve(&set->items, &set->capacity, i + 1, sizeof added) == GPX_OK)
    set->items[set->count++] = added;
  else set->is_incomplete = true;
}

static void move_all(acquisitions *to, acquisitions *from) {
  for (size_t i = 0; i < from->count; i++) acquire(to, from->items[i]);
  to->is_incomplete |= from->is_incomplete;
  from->count = 0;
}

void handoff_share_in_warp(check_worker *w, size_t warp, uint64_t lanes) {
  for (; lanes; lanes &= lanes - 1)
    move_all(&w->warps[warp].acquired,
             &w->handoffs[warp << w->lane_shift | (size_t)__builtin_ctzll(lanes)].acquired);
}

void handoff_share_in_block(check_worker *w) {
  for (size_t i = 0; i < w->thread_count; i++) move_all(&w->acquired, &w->handoffs[i].acquired);
  for (size_t i = 0; i < MAX_WARPS; i++) move_all(&w->acquired, &w->warps[i].acquired);
}

static void forget(acquisitions *set) {
  free(set->items);
  *set = (acquisitions){0};
}

void handoff_forget_block(check_worker *w) {
  if (!w->handoffs) return;
  for (size_t i = 0; i < w->thread_count; i++) forget(&w->handoffs[i].acquired);
  for (size_t i = 0; i < MAX_WARPS; i++) forget(&w->warps[i].acquired);
  forget(&w->acquired);
  free(w->handoffs);
  w->handoffs = NULL;
  w->has_handoffs = w->has_fenced[SCOPE_BLOCK] = w->has_fenced[SCOPE_DEVICE] = false;
}

/* The value under `key`, which starts as zeros. NULL when there is no room. */
static void *find_or_add(gpxi_map *map, const uint64_t key[3], size_t bytes) {
  void *value = gpxi_map_get(map, key, 3 * sizeof *key);
  if (value) return value;
  value = entry_count++ < MOST_ENTRIES ? calloc(1, bytes) : NULL;
  if (value && gpxi_map_put(map, key, 3 * sizeof *key, value) == GPX_OK) return value;
  free(value);
  has_lost_some = true;
  return NULL;
}

static entry *publish(channel *c, const uint64_t key[3], uint64_t in_block, uint64_t on_device) {
  entry *e = in_block ? find_or_add(&c->entries, key, sizeof *e) : NULL;
  if (!e || (e->latest[0] >= in_block && e->latest[1] >= on_device)) return e;
  const uint64_t values[] = {in_block, on_device};
  for (size_t i = 0; i < GPXI_COUNT(values); i++) {
    e->earlier[i] = e->latest[i];
    e->latest[i] = GPXI_MAX(e->latest[i], values[i]);
  }
  e->last_position = c->position;
  if (!e->first_position) e->first_position = c->position;
  return e;
}

static uint64_t value_at(const entry *e, uint64_t position, unsigned scope) {
  if (!e || position < e->first_position) return 0;
  return position < e->last_position ? e->earlier[scope] : e->latest[scope];
}

static void publish_links(channel *c, const acquisitions *set) {
  if (set->is_incomplete) has_lost_some = true;
  for (size_t i = 0; i < set->count; i++) {
    acquisition a = set->items[i];
    entry *e =
        a.from == c ? NULL : publish(c, (uint64_t[]){0, (uintptr_t)a.from, 0}, a.position, 0);
    if (!e || e->source) continue;
    e->source = a.from;
    e->next_link = c->links;
    c->links = e;
  }
}

/* Threads often each use a fence and then leave the store to one of them, after a barrier. So any
 * fence in the block lets what its barriers have ordered be published. */
static void publish_all(check_worker *w, channel *c) {
  const thread_handoffs *own = &w->handoffs[w->thread];
  const warp_facts *warp = check_warp(w);
  uint64_t id = w->operation->id, block = w->stamp >> w->block_shift;
  bool is_for_device = w->has_fenced[SCOPE_DEVICE];
  c->position++;
  publish(c, (uint64_t[]){id, block, w->thread}, own->fenced_at[SCOPE_BLOCK],
          own->fenced_at[SCOPE_DEVICE]);
  if (warp->some_met_at > w->block_floor)
    publish(c, (uint64_t[]){id, block, FIRST_WARP + (w->thread >> w->lane_shift)},
            warp->some_met_at, is_for_device ? warp->some_met_at : 0);
  publish(c, (uint64_t[]){id, block, WHOLE_BLOCK}, w->block_floor,
          is_for_device ? w->block_floor : 0);
  publish_links(c, &own->acquired);
  publish_links(c, &warp->acquired);
  publish_links(c, &w->acquired);
  check_clock_add(&publishers, id);
  has_channels = true;
}

void handoff_pass(check_worker *w, const check_access *access) {
  bool publishes = (access->kind & ACCESS_WRITES) && w->has_fenced[SCOPE_BLOCK];
  bool acquires = (access->kind & ACCESS_READS) || (access->kind & ACCESS_ATOMIC);
  if (!access->region || !(publishes || (acquires && has_channels))) return;
  bool is_shared = access->region->kind == REGION_SHARED;
  const uint64_t key[] = {access->address, is_shared ? w->operation->id : 0,
                          is_shared ? w->block : 0};
  pthread_mutex_lock(&lock);
  channel *c =
      publishes ? find_or_add(&channels, key, sizeof *c) : gpxi_map_get(&channels, key, sizeof key);
  thread_handoffs *own = c ? own_handoffs(w) : NULL;
  if (own && acquires && c->position) acquire(&own->acquired, (acquisition){c, c->position});
  if (own && publishes) publish_all(w, c);
  pthread_mutex_unlock(&lock);
}

/* A breadth-first search of the logs that a thread has seen, directly or through links. */
typedef struct search {
  uint64_t operation, block, whose[3], time;
  acquisition queue[MOST_VISITS];
  size_t count;
} search;

/* False if the search has grown too long. */
static bool enqueue(search *s, acquisition a) {
  channel *c = a.from;
  if (!a.position || (c->search == searches && c->searched_to >= a.position)) return true;
  if (s->count == MOST_VISITS) return false;
  c->search = searches;
  c->searched_to = a.position;
  s->queue[s->count++] = a;
  return true;
}

static bool has_published(const search *s, acquisition a, unsigned scope) {
  for (size_t i = 0; i < GPXI_COUNT(s->whose); i++) {
    const uint64_t key[] = {s->operation, s->block, s->whose[i]};
    if (s->time < value_at(gpxi_map_get(&a.from->entries, key, sizeof key), a.position, scope))
      return true;
  }
  return false;
}

/* What is passed on through a link may have had its scope widened by a later fence. */
static bool run_search(search *s, const acquisitions *const sets[3], unsigned scope) {
  searches++;
  for (size_t i = 0; i < 3; i++) {
    if (sets[i]->is_incomplete) return true;
    for (size_t j = 0; j < sets[i]->count; j++) enqueue(s, sets[i]->items[j]);
  }
  for (size_t i = 0, direct = s->count; i < s->count; i++) {
    acquisition a = s->queue[i];
    if (has_published(s, a, i < direct ? scope : SCOPE_BLOCK)) return true;
    for (const entry *link = a.from->links; link; link = link->next_link)
      if (!enqueue(s, (acquisition){link->source, value_at(link, a.position, 0)})) return true;
  }
  return false;
}

bool handoff_is_before(check_worker *w, check_rival rival) {
  if (!w->has_handoffs) return false;
  const check_operation *operation = races_operation_of(w, rival);
  if (has_lost_some) findings_warn_of_many_handoffs(w);
  if (!operation || has_lost_some) return true;
  unsigned shift = record_block_shift(operation->grid), thread = record_thread(rival.what);
  search s;
  s.operation = rival.operation;
  s.block = rival.what >> shift;
  s.whose[0] = WHOLE_BLOCK;
  s.whose[1] = thread;
  s.whose[2] = FIRST_WARP + thread / operation->lanes;
  s.time = rival.what & ~(UINT64_MAX << shift) & UINT64_MAX << RECORD_TIME_SHIFT;
  s.count = 0;
  bool is_in_block = operation == w->operation && s.block == w->stamp >> shift;
  const acquisitions *const sets[] = {&w->handoffs[w->thread].acquired, &check_warp(w)->acquired,
                                      &w->acquired};
  pthread_mutex_lock(&lock);
  bool is_before = run_search(&s, sets, is_in_block ? SCOPE_BLOCK : SCOPE_DEVICE);
  pthread_mutex_unlock(&lock);
  return is_before;
}
