/* The checker's state on one thread of the processor, while that runs blocks of a launch or looks
 * over the operands of another operation. */
#ifndef GPX_BACKENDS_HOST_CHECK_WORKER_H
#define GPX_BACKENDS_HOST_CHECK_WORKER_H

#include "backends/host/check/order.h"
#include "backends/host/dialect/abi.h"

enum {
  CACHED_SITES = 512,
  BORROWED_REGIONS = 64,
  MAX_WARPS = GPX_HOST_MAX_BLOCK_THREADS / 32,
  SCOPE_BLOCK = 0,
  SCOPE_DEVICE = 1
};

/* A site, and the region that it last accessed. */
typedef struct cached_site {
  _Alignas(64) uintptr_t key; /* see site_key() */
  uintptr_t start;
  size_t quick_bytes; /* how far from `start` an access may end, for a hook's quick way; or 0 */
  shadow_line *lines;
  record number; /* in its place in a record */
  check_region *region;
  bool is_in_library;
} cached_site;

/* The line that a site last accessed, while the worker owns it and its cells stay as they are. */
typedef struct site_window {
  uintptr_t key; /* the site's address, and the worker's generation then */
  uintptr_t start;
  uint32_t cell_count, bits; /* the latter has the site and the slot, in their places in a record */
  shadow_cell *cells;        /* NULL for memory that has no shadow */
} site_window;

/* The instruction that called a hook, and the frame of its function. */
typedef struct hook_caller {
  uintptr_t address;
  const uintptr_t *frame;
} hook_caller;

typedef struct check_access {
  uintptr_t address;
  size_t bytes;
  unsigned kind, site; /* ACCESS_* bits, and the site's number */
  check_region *region;
} check_access;

/* An earlier access that the present one may race with. */
typedef struct check_rival {
  record what;
  uint64_t operation;
} check_rival;

/* What a thread, a warp or a block has learnt through atomic operations: see handoff.c. */
typedef struct acquisitions {
  struct acquisition *items;
  size_t count, capacity;
  bool is_incomplete;
} acquisitions;

typedef struct thread_facts {
  uint16_t wait_site;
  uint8_t wait; /* a GPX_HOST_CHECK_* kind, or the lane that a shuffle reads */
} thread_facts;

/* Where a value that a shuffle left undefined came from. */
typedef struct bad_shuffle {
  uint16_t site, thread, source;
} bad_shuffle;

/* Times are in their place in a record. Whatever was done before such a time is in the past. */
typedef struct warp_facts {
  uint64_t met_at;    /* the last operation among all its lanes, which orders earlier reads */
  uint64_t synced_at; /* the last such that orders writes too */
  uint64_t some_met_at;
  bool has_lane_times;      /* some of its lanes have met by themselves since the last barrier */
  uint64_t ran_to_end;      /* lanes that have left the kernel, but not by `return` */
  uint64_t undefined;       /* lanes that may hold the result of a bad shuffle */
  uint64_t repeated_stores; /* a Bloom filter of where its stores have met others' */
  bool has_stored;          /* a lane that holds none has stored something since */
  bad_shuffle shuffle;
  acquisitions acquired;
} warp_facts;

/* For each lane, the times up to which it has met, and has synchronised with, each other lane. */
typedef struct lane_times {
  uint32_t until[GPX_HOST_MAX_LANES][2][GPX_HOST_MAX_LANES];
} lane_times;

/* What only kernels with fences need. */
typedef struct thread_handoffs {
  uint64_t fenced_at[2]; /* by scope */
  acquisitions acquired;
} thread_handoffs;

/* Where a worker's kernel has its own memory. */
typedef struct check_surroundings {
  struct gpx_host_work *work;
  uintptr_t stack, stack_end;
  uintptr_t scheduler, scheduler_end; /* `work` and the requests */
  uintptr_t arguments, arguments_end;
  uintptr_t variables; /* the module's thread-local ones */
  size_t dynamic_bytes, dynamic_before, dynamic_after;
} check_surroundings;

typedef struct check_worker {
  /* What the hooks' quick way needs. */
  record stamp;        /* the running thread's block, time and number */
  uint64_t generation; /* in the bits that no address has: see check_worker_close_windows() */
  record block_start;  /* its block alone */
  uint64_t whose_mask, block_mask, time_mask, warp_mask;     /* the first is for block and thread */
  uint64_t grid_floor, block_floor, met_floor, synced_floor; /* see check_is_past() */
  uintptr_t last_read_address;
  record last_read;
  bool only_barriers_order; /* there has been no warp operation since the last, nor a grid's */
  bool may_store; /* the last hook may have been a store's, which then has yet to happen */

  check_operation *operation, *rival_operation;
  struct finding *findings;
  check_surroundings surroundings;
  unsigned thread, thread_count, lane_shift, block_shift;
  uint64_t block, now, grid_barriers;
  bool is_sweeping, has_stopped_kernel, next_is_block_scope, next_shuffle_is_used, is_blind;
  unsigned bit_field_site; /* on the line of the last assignment to one, or 0 */
  const char *operand;     /* such as "its source", unless the operation is a launch */
  size_t operand_bytes;

  shadow_line *owned_lines, *shared_lines;
  size_t owned_count, owned_before_atomic, borrowed_count;
  check_region *borrowed[BORROWED_REGIONS];
  check_region **shared; /* by the module's variables, and then the dynamic memory */

  /* What access.c has put off. */
  check_access postponed_read, compared_store;
  check_rival compared_rival;
  uint64_t compared_hash;

  bool has_fenced[2], has_handoffs;
  acquisitions acquired;
  thread_handoffs *handoffs;
  lane_times *lane_times;
  unsigned first_at_barrier;
  uintptr_t barrier_address; /* of that thread's call, if that is in the user's code; or 0 */
  warp_facts warps[MAX_WARPS];
  thread_facts threads[GPX_HOST_MAX_BLOCK_THREADS];
  cached_site sites[CACHED_SITES];
  _Alignas(64) site_window windows[CACHED_SITES];

  /* Other workers set these at any time, so a worker is never freed. */
  _Alignas(64) atomic_bool needs_attention; /* the next hook must go the slow way */
  atomic_bool is_in_the_way;                /* another worker waits for one of its lines */
  struct check_worker *next_idle;
} check_worker;

/* `surroundings` is NULL unless the operation is a launch. NULL when there is no memory. */
check_worker *check_worker_begin(check_operation *operation,
                                 const check_surroundings *surroundings);
void check_worker_end(check_worker *w);

static inline uintptr_t site_key(uintptr_t address, unsigned kind) {
  return address | (uintptr_t)kind << 56;
}

static inline cached_site *site_slot(check_worker *w, uintptr_t address, unsigned kind) {
  return &w->sites[(address / 4 + kind) % CACHED_SITES];
}

static inline site_window *window_slot(check_worker *w, uintptr_t address) {
  return &w->windows[address / 4 % CACHED_SITES];
}

/* For when the worker lets go of a line, or cuts its cells finer. */
void check_worker_close_windows(check_worker *w);

/* The cache's entry for the caller. `number` is that of the site that has the user's line. */
cached_site *check_worker_find_site(check_worker *w, hook_caller caller, unsigned kind,
                                    unsigned *number);

/* The region that surrounds `address`, or NULL. It is valid until the next check_settle(). */
check_region *check_worker_find_region(check_worker *w, uintptr_t address);
void check_worker_return_regions(check_worker *w);

/* Makes the worker the owner of a line of the region. While it waits for that it owns no other.
 * Without `may_wait` it gives NULL instead. */
shadow_line *check_worker_take_line(check_worker *w, const check_region *region, size_t index,
                                    bool may_wait);
void check_worker_release_latest_line(check_worker *w);
void check_worker_release_lines(check_worker *w);

static inline warp_facts *check_warp(check_worker *w) {
  return &w->warps[w->thread >> w->lane_shift];
}

/* Whether the access of record `r` is before that of `mine` by program order or a barrier, where
 * the line has no unordered slot. `warp_floor` is met_floor or synced_floor. */
static inline bool check_is_past(const check_worker *w, record r, record mine,
                                 uint64_t warp_floor) {
  record differs = r ^ mine;
  if ((differs & RECORD_SLOT) || !(differs & w->whose_mask)) return true;
  uint64_t floor = differs & w->warp_mask ? w->block_floor : warp_floor;
  return (r & w->time_mask) < (differs & w->block_mask ? w->grid_floor : floor);
}

/* Whether `mine` is further from `first` than `second` is. Blocks and threads count as the leaves
 * of a binary tree. */
static inline bool check_is_further(const check_worker *w, record mine, record first,
                                    record second) {
  uint64_t far = (mine ^ first) & w->whose_mask, near = (second ^ first) & w->whose_mask;
  return near < far && near < (near ^ far);
}

#endif
