#include "backends/host/block.h"

#include <sched.h>
#include <string.h>

#include "backends/host/check/check.h"
#include "backends/host/check/sync.h"
#include "backends/host/executor.h"
#include "backends/host/grid.h"

enum {
  REASONS = GPX_HOST_WAIT_STEP + 1,
  NAPS_BETWEEN_YIELDS = 256,
  /* The sum of naps' values after which lanes leave lock step: see step_past_nappers(). */
  PATIENCE = 1024
};

/* Sets of lanes. One that is live is either ready or stopped for one reason. */
typedef struct warp {
  uint64_t live, ready;
  uint64_t stopped[REASONS];
  uint64_t held_up, held_up_for; /* lanes that wait in lock step for one that naps, and how long */
} warp;

typedef struct block {
  host_grid *grid;
  host_executor *executor;
  check_worker *checker; /* NULL unless the launch is being checked */
  size_t threads, width, warp_count;
  unsigned votes, naps;
  bool is_out_of_step;
  warp warps[MAX_WARPS];
} block;

static uint64_t first_lanes(size_t count) { return count >= 64 ? ~0ULL : (1ULL << count) - 1; }
static size_t lowest(uint64_t lanes) { return (size_t)__builtin_ctzll(lanes); }

static struct gpx_host_request *request_of(const block *b, size_t w, size_t lane) {
  return &b->executor->lanes[w * b->width + lane].request;
}

GPXI_COLD static bool fail(const block *b, size_t thread, gpx_status status, const char *what) {
  const unsigned *size = b->grid->block, *index = b->executor->work.block_index;
  host_grid_fail(b->grid, status, " in block (%u,%u,%u), thread (%zu,%zu,%zu): %s", index[0],
                 index[1], index[2], thread % size[0], thread / size[0] % size[1],
                 thread / size[0] / size[1], what);
  return false;
}

GPXI_COLD static bool fail_waiting(const block *b, size_t thread, const char *what) {
  if (b->checker) check_note_hopeless_wait(b->checker, thread, what);
  return fail(b, thread, GPX_ERROR_DEVICE_LOST, what);
}

/* Files a thread that has just stopped or returned. */
static bool file_thread(block *b, size_t w, size_t lane) {
  size_t thread = w * b->width + lane;
  uint64_t bit = 1ULL << lane;
  if (!b->executor->fiber.stopped_at) {
    b->warps[w].live &= ~bit;
    return true;
  }
  const struct gpx_host_request *request = request_of(b, w, lane);
  if (request->reason == GPX_HOST_FAULT && b->checker && b->checker->has_stopped_kernel) {
    host_grid_fail(b->grid, GPX_ERROR_DEVICE_LOST, ": %s", request->fault);
    return false;
  }
  if (request->reason == GPX_HOST_FAULT)
    return fail(b, thread, GPX_ERROR_DEVICE_LOST, request->fault);
  if (request->reason == GPX_HOST_WAIT_LANES && !(request->mask & bit))
    return fail_waiting(b, thread, "its own lane is not in a warp operation's mask");
  if (request->reason == GPX_HOST_WAIT_BLOCK) b->votes += (unsigned)request->value;
  b->warps[w].stopped[request->reason] |= bit;
  return host_executor_save(b->executor, thread) ||
         fail(b, thread, GPX_ERROR_OUT_OF_MEMORY, "there is no memory for its stack");
}

static void start_thread(block *b, unsigned thread) {
  struct gpx_host_work *work = &b->executor->work;
  unsigned row = 0, slice = 0;
  if (thread >= b->grid->block[0]) {
    row = thread / b->grid->block[0];
    slice = row / b->grid->block[1];
  }
  work->thread_index[0] = thread - row * work->block[0];
  work->thread_index[1] = row - slice * work->block[1];
  work->thread_index[2] = slice;
  host_fiber_start(&b->executor->fiber, b->grid->function->entries->run_thread, work);
}

static bool run_ready_lanes(block *b, size_t w) {
  host_executor *executor = b->executor;
  check_worker *checker = b->checker;
  size_t first = w * b->width;
  uint64_t at_barrier = 0;
  if (checker) check_warp_runs(checker, w);
  for (uint64_t ready = b->warps[w].ready; ready; ready &= ready - 1) {
    size_t thread = first + lowest(ready);
    host_lane *lane = &executor->lanes[thread];
    executor->work.request = &lane->request;
    if (checker) check_thread_runs(checker, thread);
    if (lane->saved_bytes) host_executor_resume(executor, thread);
    else start_thread(b, (unsigned)thread);
    if (checker) check_thread_pauses(checker);
    bool is_usual = executor->fiber.stopped_at && lane->request.reason == GPX_HOST_WAIT_BLOCK &&
                    !lane->request.value;
    if (is_usual && host_executor_save(executor, thread)) at_barrier |= ready & -ready;
    else if (!executor->fiber.stopped_at) b->warps[w].live &= ~(ready & -ready);
    else if (!file_thread(b, w, lowest(ready))) return false;
  }
  b->warps[w].stopped[GPX_HOST_WAIT_BLOCK] |= at_barrier;
  b->warps[w].ready = 0;
  return true;
}

/* The lanes all run, and read the values, before any others are released. */
static void release_lanes(block *b, size_t w, unsigned reason, uint64_t group) {
  if (b->checker)
    check_lanes_meet(b->checker, w, group, b->warps[w].live,
                     reason == GPX_HOST_WAIT_LANES ? request_of(b, w, lowest(group))->mask : 0);
  for (uint64_t left = group; left; left &= left - 1) {
    struct gpx_host_request *request = request_of(b, w, lowest(left));
    b->executor->work.lane_values[lowest(left)] = request->value;
    request->mask = group;
  }
  b->warps[w].stopped[reason] &= ~group;
  b->warps[w].ready |= group;
}

/* A lane that has returned is not waited for. */
static void release_masked_groups(block *b, size_t w) {
  uint64_t live = b->warps[w].live;
  for (uint64_t left = b->warps[w].stopped[GPX_HOST_WAIT_LANES]; left;) {
    uint64_t wanted = request_of(b, w, lowest(left))->mask & live, arrived = 0;
    for (uint64_t others = wanted & left; others; others &= others - 1)
      if ((request_of(b, w, lowest(others))->mask & live) == wanted) arrived |= others & -others;
    if (arrived == wanted) release_lanes(b, w, GPX_HOST_WAIT_LANES, wanted);
    left &= ~arrived;
  }
}

static int compare_paths(const struct gpx_host_request *a, const struct gpx_host_request *b) {
  for (unsigned i = 0; i < a->depth && i < b->depth; i++)
    if (a->path[i] != b->path[i]) return a->path[i] < b->path[i] ? -1 : 1;
  return (int)a->depth - (int)b->depth;
}

/* Those that are furthest behind go on, because they may yet catch up with the others. */
static void release_furthest_behind(block *b, size_t w, uint64_t waiting) {
  warp *lanes = &b->warps[w];
  uint64_t group = 0;
  for (uint64_t left = waiting; left; left &= left - 1) {
    int order =
        group ? compare_paths(request_of(b, w, lowest(left)), request_of(b, w, lowest(group))) : 0;
    if (order < 0) group = 0;
    if (order <= 0) group |= left & -left;
  }
  uint64_t stepping = group & lanes->stopped[GPX_HOST_WAIT_STEP];
  if (!stepping) release_lanes(b, w, GPX_HOST_WAIT_CONVERGED, group);
  lanes->stopped[GPX_HOST_WAIT_STEP] &= ~stepping;
  lanes->held_up &= ~stepping;
  lanes->ready |= stepping;
}

/* A lane that naps may be waiting for one that waits for it in lock step, such as the holder of a
 * lock. As on NVIDIA since Volta, the others go on without it in the end, and from then on they do
 * so at once until no thread of the block naps. */
static void step_past_nappers(block *b, size_t w) {
  warp *lanes = &b->warps[w];
  uint64_t stepping = lanes->stopped[GPX_HOST_WAIT_STEP];
  if (!lanes->held_up) {
    lanes->held_up = stepping;
    lanes->held_up_for = 0;
  }
  lanes->held_up_for += request_of(b, w, lowest(lanes->stopped[GPX_HOST_NAP]))->value;
  b->is_out_of_step |= lanes->held_up_for >= PATIENCE;
  if (b->is_out_of_step) release_furthest_behind(b, w, stepping);
}

static bool run_warp(block *b, size_t w) {
  warp *lanes = &b->warps[w];
  do {
    if (!run_ready_lanes(b, w)) return false;
    release_masked_groups(b, w);
    uint64_t stepping = lanes->stopped[GPX_HOST_WAIT_STEP];
    uint64_t waiting = stepping | lanes->stopped[GPX_HOST_WAIT_CONVERGED];
    if (lanes->ready || !waiting) continue;
    if (!lanes->stopped[GPX_HOST_NAP]) release_furthest_behind(b, w, waiting);
    else if (stepping) step_past_nappers(b, w);
  } while (lanes->ready);
  return true;
}

/* The first thread that has stopped for `reason`, or b->threads. */
static size_t first_stopped(const block *b, unsigned reason) {
  for (size_t w = 0; w < b->warp_count; w++)
    if (b->warps[w].stopped[reason]) return w * b->width + lowest(b->warps[w].stopped[reason]);
  return b->threads;
}

static bool release_all(block *b, unsigned reason) {
  for (size_t w = 0; w < b->warp_count; w++) {
    b->warps[w].ready = b->warps[w].stopped[reason];
    b->warps[w].stopped[reason] = 0;
  }
  return true;
}

/* Once no warp can go on by itself. False when the block has ended, well or not. */
static bool release_block(block *b) {
  if (first_stopped(b, GPX_HOST_NAP) < b->threads) {
    if (++b->naps % NAPS_BETWEEN_YIELDS == 0) sched_yield(); /* another block may need the CPU */
    return !b->grid->failed && release_all(b, GPX_HOST_NAP);
  }
  b->is_out_of_step = false;
  size_t at_warp = first_stopped(b, GPX_HOST_WAIT_LANES);
  size_t at_block = first_stopped(b, GPX_HOST_WAIT_BLOCK);
  size_t at_grid = first_stopped(b, GPX_HOST_WAIT_GRID);
  if (at_warp < b->threads)
    return fail_waiting(b, at_warp,
                        "deadlock: a lane in its mask waits at a barrier, or with another mask");
  if (at_block < b->threads && at_grid < b->threads)
    return fail_waiting(
        b, at_block, "deadlock: it waits at the block's barrier while others wait at the grid's");
  if (at_block < b->threads) {
    b->executor->work.barrier_votes = b->votes;
    b->votes = 0;
    if (b->checker) check_block_meets(b->checker);
    return release_all(b, GPX_HOST_WAIT_BLOCK);
  }
  if (at_grid == b->threads) return false;
  if (!b->grid->cooperative)
    return fail(b, at_grid, GPX_ERROR_DEVICE_LOST, "a grid's sync() needs GPX_LAUNCH_COOPERATIVE");
  if (b->checker) check_block_waits_for_grid(b->checker);
  if (!host_grid_sync(b->grid)) return false;
  if (b->checker) check_grid_meets(b->checker);
  return release_all(b, GPX_HOST_WAIT_GRID);
}

/* The threads before `first` have returned already. */
static void begin_block(block *b, size_t first) {
  b->votes = b->naps = 0;
  b->is_out_of_step = false;
  for (size_t w = 0; w < b->warp_count; w++) {
    size_t base = w * b->width;
    uint64_t live = first_lanes(GPXI_MIN(b->threads - base, b->width));
    if (first > base) live &= ~first_lanes(first - base);
    b->warps[w] = (warp){.live = live, .ready = live};
  }
}

static void finish_block(block *b) {
  do {
    for (size_t w = 0; w < b->warp_count; w++)
      if (!run_warp(b, w)) return;
  } while (release_block(b));
}

/* Each thread goes on from a copy of the stack that has run them all so far. */
static bool fork_block(block *b) {
  host_function_note_general_path(b->grid->function,
                                  "in some blocks, threads wait for others that are elsewhere");
  begin_block(b, 0);
  for (size_t thread = 0; thread < b->threads; thread++) {
    b->executor->lanes[thread].request.value = thread;
    if (!host_executor_save(b->executor, thread))
      return fail(b, thread, GPX_ERROR_OUT_OF_MEMORY, "there is no memory for its stack");
  }
  return true;
}

/* The threads before the one that has stopped have returned. */
static bool take_over_from(block *b, size_t thread) {
  size_t w = thread / b->width, lane = thread % b->width;
  if (thread) b->executor->lanes[thread].request = b->executor->lanes[0].request;
  begin_block(b, thread);
  b->warps[w].ready &= ~(1ULL << lane);
  return file_thread(b, w, lane);
}

static bool take_over_block(block *b) {
  const struct gpx_host_work *work = &b->executor->work;
  const unsigned *index = work->thread_index;
  size_t thread = (index[2] * work->block[1] + index[1]) * work->block[0] + index[0];
  if (work->had_whole_block && work->request->reason != GPX_HOST_FAULT)
    return fail(b, thread, GPX_ERROR_DEVICE_LOST,
                "it waits in a way that was not foreseen: compile it with -DGPX_HOST_UNCUT");
  if (work->request->reason != GPX_HOST_FAULT)
    host_function_note_general_path(b->grid->function, work->why_uncut);
  return take_over_from(b, thread);
}

/* Runs along a row of the grid until a thread stops, and then to the end of that thread's block.
 * Leaves block_index at the last block that it ran. */
static void sweep_blocks(block *b, unsigned end) {
  host_executor *executor = b->executor;
  struct gpx_host_work *work = &executor->work;
  work->sweep_end = end;
  work->request = &executor->lanes[0].request;
  work->had_whole_block = false;
  work->why_uncut = "a thread spins, or waits in a lambda, an operator or an indirect call";
  host_fiber_start(&executor->fiber, b->grid->function->entries->sweep, work);
  while (executor->fiber.stopped_at && work->request->reason >= GPX_HOST_WHOLE_BLOCK_WAITS) {
    if (work->request->reason == GPX_HOST_WHOLE_BLOCK_NAPS) sched_yield();
    else host_grid_sync(b->grid);
    if (b->grid->failed) return;
    host_fiber_resume(&executor->fiber);
  }
  if (!executor->fiber.stopped_at) work->block_index[0] = end - 1;
  else if (work->request->reason == GPX_HOST_FORK ? fork_block(b) : take_over_block(b))
    finish_block(b);
}

/* The checker is told of each thread in a sweep, so it knows which one has stopped. */
static void run_checked_block(block *b, uint64_t number) {
  host_executor *executor = b->executor;
  executor->work.request = &executor->lanes[0].request;
  check_block_begins(b->checker, number);
  host_fiber_start(&executor->fiber, b->grid->function->entries->sweep, &executor->work);
  size_t thread = check_sweep_ends(b->checker);
  if (executor->fiber.stopped_at && take_over_from(b, thread)) finish_block(b);
}

/* Runs at least one of `count` blocks from `first`, and says how many. */
static uint64_t run_some(block *b, uint64_t first, uint64_t count) {
  const uint32_t *size = b->grid->size;
  unsigned *index = b->executor->work.block_index, x = (unsigned)(first % size[0]);
  index[0] = x;
  index[1] = (unsigned)(first / size[0] % size[1]);
  index[2] = (unsigned)(first / size[0] / size[1]);
  const host_function *function = b->grid->function;
  uint64_t sweepable =
      GPXI_MIN(function->sweep_blocks, function->sweep_threads / b->grid->block[0]);
  if (b->checker) run_checked_block(b, first);
  else if (x < sweepable)
    sweep_blocks(b, (unsigned)GPXI_MIN(x + count, GPXI_MIN(size[0], sweepable)));
  else {
    begin_block(b, 0);
    finish_block(b);
  }
  return index[0] - x + 1;
}

static bool prepare(host_executor *executor, const host_function *function) {
  if (!function->tls->serial) function->entries->prepare(&executor->work);
  else if (!host_executor_use_tls(executor, function->tls)) return false;
  else host_fiber_start(&executor->fiber, function->entries->prepare, &executor->work);
  return true;
}

/* False when there is no memory. */
static bool begin_checking(block *b) {
  const host_grid *grid = b->grid;
  check_surroundings where = host_executor_surroundings(b->executor, grid->shared_bytes);
  where.arguments = (uintptr_t)grid->args;
  where.arguments_end = where.arguments + grid->args_bytes;
  where.variables = (uintptr_t)host_function_variables(grid->function, b->executor);
  b->checker = b->executor->checker = check_worker_begin(grid->checked, &where);
  return b->checker;
}

static void run_range(block *b, uint64_t begin, uint64_t end) {
  host_grid *grid = b->grid;
  struct gpx_host_work *work = &b->executor->work;
  memcpy(work->grid, grid->size, sizeof work->grid);
  memcpy(work->block, grid->block, sizeof work->block);
  work->args = grid->args;
  work->cooperative = grid->cooperative;
  if (!prepare(b->executor, grid->function) || (grid->checked && !begin_checking(b)))
    host_grid_fail(grid, GPX_ERROR_OUT_OF_MEMORY, ": there is no memory for its shared memory");
  host_executor_fence_shared(b->executor, grid->shared_bytes);
  while (begin < end && !grid->failed) begin += run_some(b, begin, end - begin);
  host_executor_take_back_columns(b->executor);
  if (b->checker) check_worker_end(b->checker);
  bool has_seen_writes = b->checker && (check_kinds & GPXI_CHECK_BOUNDS);
  if (!has_seen_writes && !host_executor_fence_holds(b->executor, grid->shared_bytes))
    host_grid_fail(grid, GPX_ERROR_DEVICE_LOST,
                   ": it wrote past its %u bytes of dynamic shared memory; raise shared_bytes",
                   grid->shared_bytes);
  for (size_t thread = 0; grid->failed && thread < b->threads; thread++)
    b->executor->lanes[thread].saved_bytes = 0;
}

void host_run_blocks(void *grid, uint64_t begin, uint64_t end) {
  block b;
  b.grid = grid;
  b.executor = host_executor_get();
  b.checker = NULL;
  b.threads = (size_t)b.grid->block[0] * b.grid->block[1] * b.grid->block[2];
  b.width = b.grid->function->lanes;
  b.warp_count = gpxi_ceil_div(b.threads, b.width);
  if (b.executor) run_range(&b, begin, end);
  else host_grid_fail(grid, GPX_ERROR_OUT_OF_MEMORY, ": there is no memory for a stack");
}
