#include "backends/host/check/worker.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

#include "backends/host/check/access.h"
#include "backends/host/check/findings.h"
#include "backends/host/check/handoff.h"

enum { MOST_OWNED_LINES = 4096, POLLS_BETWEEN_YIELDS = 256, DEEPEST_LIBRARY_CALL = 32 };

static pthread_mutex_t idle_lock = PTHREAD_MUTEX_INITIALIZER;
static check_worker *idle;

static check_worker *take_idle_worker(void) {
  pthread_mutex_lock(&idle_lock);
  check_worker *w = idle;
  if (w) idle = w->next_idle;
  pthread_mutex_unlock(&idle_lock);
  if (w) return w;
  w = aligned_alloc(_Alignof(check_worker), sizeof *w);
  return w ? memset(w, 0, sizeof *w) : NULL;
}

check_worker *check_worker_begin(check_operation *operation,
                                 const check_surroundings *surroundings) {
  check_worker *w = take_idle_worker();
  if (!w) return NULL;
  memset(w, 0,
         surroundings ? offsetof(check_worker, needs_attention) : offsetof(check_worker, threads));
  w->operation = operation;
  w->thread_count = operation->block[0] * operation->block[1] * operation->block[2];
  w->lane_shift = operation->lanes == 64 ? 6 : 5;
  w->block_shift = record_block_shift(operation->grid);
  w->block_mask = UINT64_MAX << w->block_shift;
  w->whose_mask = w->block_mask | RECORD_THREAD;
  w->time_mask = ~w->block_mask & UINT64_MAX << RECORD_TIME_SHIFT;
  w->warp_mask = RECORD_THREAD & UINT64_MAX << (RECORD_THREAD_SHIFT + w->lane_shift);
  if (!surroundings) return w;
  w->surroundings = *surroundings;
  w->shared = calloc(operation->kernel->code->variable_count + 1, sizeof(check_region *));
  if (w->shared) return w;
  check_worker_end(w);
  return NULL;
}

void check_worker_end(check_worker *w) {
  check_settle(w);
  check_worker_return_regions(w);
  findings_hand_in(w);
  for (size_t i = 0; w->shared && i <= w->operation->kernel->code->variable_count; i++)
    check_region_destroy(w->shared[i]);
  free(w->shared);
  free(w->lane_times);
  handoff_forget_block(w);
  check_operation_release(w->rival_operation);
  pthread_mutex_lock(&idle_lock);
  w->next_idle = idle;
  idle = w;
  pthread_mutex_unlock(&idle_lock);
}

static cached_site *cache_site(check_worker *w, uintptr_t address, unsigned kind) {
  cached_site *entry = site_slot(w, address, kind);
  if (entry->key == site_key(address, kind)) return entry;
  check_kernel *kernel = w->operation->kernel;
  unsigned number = check_kernel_number_site(kernel, address, kind);
  *entry = (cached_site){.key = site_key(address, kind),
                         .number = (record)number << RECORD_SITE_SHIFT,
                         .is_in_library = check_kernel_site(kernel, number)->is_in_library};
  return entry;
}

/* Checked code keeps frame pointers. On both processors a frame starts with the address of its
 * caller's frame, and then the address that it returns to. */
static unsigned find_users_site(check_worker *w, hook_caller caller, unsigned kind) {
  const check_code *code = w->operation->kernel->code;
  const uintptr_t *frame = caller.frame;
  for (int depth = 0; depth < DEEPEST_LIBRARY_CALL; depth++, frame = (const uintptr_t *)frame[0]) {
    if ((uintptr_t)frame < w->surroundings.stack || (uintptr_t)frame % sizeof *frame ||
        (uintptr_t)frame > w->surroundings.stack_end - 2 * sizeof *frame || frame[1] < code->base ||
        frame[1] > code->code_end)
      break;
    const cached_site *entry = cache_site(w, frame[1], kind);
    if (!entry->is_in_library) return record_site(entry->number);
  }
  return record_site(cache_site(w, caller.address, kind)->number);
}

cached_site *check_worker_find_site(check_worker *w, hook_caller caller, unsigned kind,
                                    unsigned *number) {
  cached_site *entry = cache_site(w, caller.address, kind);
  *number = record_site(entry->number);
  if (!entry->is_in_library) return entry;
  *number = find_users_site(w, caller, kind);
  return cache_site(w, caller.address, kind);
}

static check_region *find_shared(check_worker *w, size_t index, block_variable v) {
  if (w->shared[index]) return w->shared[index];
  bool is_dynamic = index == w->operation->kernel->code->variable_count;
  check_region *region =
      check_region_create(v.name || is_dynamic ? REGION_SHARED : REGION_PRIVATE, v.offset, v.bytes);
  if (!region) return NULL;
  region->before = v.before;
  region->after = v.after;
  if (v.name) region->name = strdup(v.name);
  return w->shared[index] = region;
}

static bool surrounds(block_variable v, uintptr_t address) {
  return address - (v.offset - v.before) < v.before + v.bytes + v.after;
}

static check_region *find_blocks_region(check_worker *w, uintptr_t address) {
  const check_surroundings *s = &w->surroundings;
  const check_code *code = w->operation->kernel->code;
  block_variable dynamic = {(uintptr_t)s->work->dynamic_shared, s->dynamic_bytes, s->dynamic_before,
                            s->dynamic_after, NULL};
  if (surrounds(dynamic, address)) return find_shared(w, code->variable_count, dynamic);
  for (size_t i = 0; i < code->variable_count; i++) {
    block_variable v = code->variables[i];
    v.offset += s->variables;
    if (surrounds(v, address)) return find_shared(w, i, v);
  }
  return NULL;
}

check_region *check_worker_find_region(check_worker *w, uintptr_t address) {
  for (size_t i = w->borrowed_count; i--;)
    if (check_region_surrounds(w->borrowed[i], address, 1)) return w->borrowed[i];
  check_region *region = w->shared ? find_blocks_region(w, address) : NULL;
  if (region) return region;
  region = check_region_borrow(address, w->operation->id);
  if (region) w->borrowed[w->borrowed_count++] = region;
  /* At most four more are found before the worker settles. */
  if (w->borrowed_count + 4 >= BORROWED_REGIONS) POKE(w->needs_attention, true);
  return region;
}

void check_worker_return_regions(check_worker *w) {
  check_worker_release_lines(w);
  while (w->borrowed_count) check_region_return(w->borrowed[--w->borrowed_count]);
  for (size_t i = 0; w->shared && i < CACHED_SITES; i++) {
    w->sites[i].region = NULL;
    w->sites[i].quick_bytes = 0;
  }
}

void check_worker_close_windows(check_worker *w) {
  w->generation += UINT64_C(1) << 48;
  if (!w->generation) memset(w->windows, 0, sizeof w->windows);
}

void check_worker_release_latest_line(check_worker *w) {
  check_worker_close_windows(w);
  shadow_line *line = w->owned_lines;
  w->owned_lines = line->next_owned;
  w->owned_count--;
  atomic_store_explicit(&line->owner, NULL, memory_order_release);
}

void check_worker_release_lines(check_worker *w) {
  while (w->owned_lines) check_worker_release_latest_line(w);
}

static bool claim(check_worker *w, shadow_line *line, bool may_wait) {
  for (unsigned polls = 1;; polls++) {
    check_worker *owner = atomic_load_explicit(&line->owner, memory_order_acquire);
    if (!owner && atomic_compare_exchange_strong(&line->owner, &owner, w)) return true;
    if (!may_wait) return false;
    check_worker_release_lines(w);
    if (!PEEK(owner->is_in_the_way)) POKE(owner->is_in_the_way, true);
    if (!PEEK(owner->needs_attention)) POKE(owner->needs_attention, true);
    if (polls % POLLS_BETWEEN_YIELDS == 0) sched_yield();
  }
}

shadow_line *check_worker_take_line(check_worker *w, const check_region *region, size_t index,
                                    bool may_wait) {
  shadow_line *line = &region->lines[index];
  if (PEEK(line->owner) == w) return line;
  bool is_shared = region->kind == REGION_SHARED;
  if (is_shared) POKE(line->owner, w);
  else if (!claim(w, line, may_wait)) return NULL;
  shadow_line **list = is_shared ? &w->shared_lines : &w->owned_lines;
  line->next_owned = *list;
  *list = line;
  if (!is_shared && ++w->owned_count >= MOST_OWNED_LINES) {
    POKE(w->is_in_the_way, true);
    POKE(w->needs_attention, true);
  }
  bool starts_unwritten = is_shared || region->filling != FILLING_UNKNOWN;
  if (!PEEK(line->cells))
    shadow_line_begin(line, region->bytes - index * SHADOW_LINE_BYTES,
                      starts_unwritten ? 0 : WRITTEN_LONG_AGO);
  else if (is_shared) shadow_line_clear(line);
  shadow_line_adopt(line, w->operation);
  return line;
}
