#include "backends/host/launch.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/block.h"
#include "backends/host/check/check.h"
#include "backends/host/check/handoff.h"
#include "backends/host/check/report.h"
#include "backends/host/device.h"
#include "backends/host/grid.h"
#include "backends/host/stream.h"
#include "backends/host/workers.h"

/* Each block of a cooperative launch takes a thread of its own. */
enum { MAX_RESIDENT_BLOCKS = 8 };

/* The addresses are followed by the values. */
typedef struct launch_task {
  host_grid grid;
  void *args[];
} launch_task;

typedef struct resident_block {
  pthread_t thread;
  host_grid *grid;
  uint64_t index;
} resident_block;

static void *run_resident_block(void *subject) {
  const resident_block *block = subject;
  host_run_blocks(block->grid, block->index, block->index + 1);
  host_grid_leave(block->grid);
  return NULL;
}

/* Not on the workers, which other streams may be keeping busy. */
static void run_cooperatively(host_grid *grid) {
  uint64_t count = host_grid_blocks(grid), started = 1;
  resident_block *blocks = calloc(count, sizeof *blocks);
  if (!blocks) {
    host_grid_fail(grid, GPX_ERROR_OUT_OF_MEMORY, ": out of host memory");
    return;
  }
  for (; started < count; started++) {
    resident_block *block = &blocks[started];
    *block = (resident_block){.grid = grid, .index = started};
    gpx_status status = gpxi_thread_start(&block->thread, "gpx-block", run_resident_block, block);
    if (status == GPX_OK) continue;
    host_grid_fail(grid, status, ": %s", gpx_last_error());
    break;
  }
  blocks[0].grid = grid;
  run_resident_block(&blocks[0]);
  while (--started) pthread_join(blocks[started].thread, NULL);
  free(blocks);
}

static gpx_status run_launch(void *payload) {
  host_grid *grid = payload;
  host_grid_begin(grid);
  if (grid->checked) handoff_launch_begins(grid->checked);
  if (grid->cooperative) run_cooperatively(grid);
  else host_parallel_for(host_grid_blocks(grid), 1, host_run_blocks, grid);
  if (grid->checked) {
    handoff_launch_ends();
    check_operation_report(grid->checked, grid->failed);
  }
  return host_grid_end(grid);
}

static void finish_launch(void *payload) {
  check_operation_release(((host_grid *)payload)->checked);
  host_module_release(((host_grid *)payload)->function->module);
}

static size_t task_bytes(const host_kernel *kernel) {
  size_t bytes = sizeof(launch_task);
  for (size_t i = 0; i < kernel->param_count; i++) {
    struct gpx_host_param param = host_kernel_param(kernel, i);
    bytes += sizeof(void *) + param.alignment - 1 + param.size;
  }
  return bytes;
}

static void copy_args(launch_task *task, const host_kernel *kernel, void *const *args) {
  char *next = (char *)&task->args[kernel->param_count];
  for (size_t i = 0; i < kernel->param_count; i++) {
    struct gpx_host_param param = host_kernel_param(kernel, i);
    next += -(uintptr_t)next & (param.alignment - 1);
    task->args[i] = memcpy(next, args[i], param.size);
    next += param.size;
  }
  task->grid.args_bytes = (size_t)(next - (char *)task->args);
}

static check_operation *tell_checker(host_stream *stream, const host_function *function,
                                     const gpx_backend_launch *launch) {
  check_launch shape = {.kernel = function->checked, .lanes = function->lanes};
  memcpy(shape.grid, launch->grid, sizeof shape.grid);
  memcpy(shape.block, launch->block, sizeof shape.block);
  for (size_t i = 0; i < GPXI_MIN(function->kernel->param_count, NAMED_ARGUMENTS); i++)
    if (host_kernel_param(function->kernel, i).kind == GPX_ARG_POINTER)
      memcpy(&shape.arguments[i], launch->args[i], sizeof(void *));
  return check_operation_create(host_stream_order(stream), function->checked->name, &shape);
}

gpx_status host_launch(gpx_backend_device *device, void *stream, const gpx_backend_launch *launch) {
  (void)device;
  const host_function *function = launch->function;
  GPXI_TRY(host_stream_health(stream));
  if (check_kinds && !function->checked) check_note_unchecked(function->kernel->symbol);
  check_operation *checked = function->checked ? tell_checker(stream, function, launch) : NULL;
  launch_task *task = checked || !function->checked ? host_task_create(run_launch, finish_launch,
                                                                       task_bytes(function->kernel))
                                                    : NULL;
  if (!task) {
    check_operation_release(checked);
    return gpxi_no_memory();
  }
  task->grid = (host_grid){.function = function,
                           .args = task->args,
                           .shared_bytes = launch->shared_bytes,
                           .cooperative = launch->flags & GPX_LAUNCH_COOPERATIVE,
                           .checked = checked};
  memcpy(task->grid.size, launch->grid, sizeof launch->grid);
  memcpy(task->grid.block, launch->block, sizeof launch->block);
  copy_args(task, function->kernel, launch->args);
  host_module_retain(function->module);
  gpx_status status = host_stream_push(stream, task);
  if (status == GPX_OK) return GPX_OK;
  host_module_release(function->module);
  check_operation_release(checked);
  return status;
}

gpx_status host_occupancy(gpx_backend_device *device, void *function, uint32_t block_threads,
                          uint32_t shared_bytes, uint32_t *blocks) {
  const host_kernel *kernel = ((const host_function *)function)->kernel;
  uint64_t threads = gpxi_round_up(GPXI_MAX(block_threads, 1), device->warp_size);
  uint64_t shared = GPXI_MAX(kernel->static_shared_bytes + shared_bytes, 1);
  uint64_t fitting = GPXI_MIN(HOST_MAX_RESIDENT_THREADS / threads, HOST_MAX_SHARED_BYTES / shared);
  bool allowed = block_threads <= kernel->max_block_threads;
  *blocks = allowed ? (uint32_t)GPXI_MIN(fitting, MAX_RESIDENT_BLOCKS) : 0;
  return GPX_OK;
}
