#include "backends/host/grid.h"

#include <stdlib.h>

#include "backends/host/check/code.h"

void host_grid_begin(host_grid *grid) {
  pthread_mutex_init(&grid->lock, NULL);
  pthread_cond_init(&grid->changed, NULL);
}

gpx_status host_grid_end(host_grid *grid) {
  pthread_mutex_destroy(&grid->lock);
  pthread_cond_destroy(&grid->changed);
  if (!grid->failed) return GPX_OK;
  const char *symbol = grid->function->kernel->symbol;
  char *name = check_demangle(symbol);
  gpx_fail(grid->status, "kernel %s failed%s. This stream runs no more work: create another",
           name ? name : symbol, grid->detail ? grid->detail : "");
  free(name);
  free(grid->detail);
  return grid->status;
}

uint64_t host_grid_blocks(const host_grid *grid) {
  return (uint64_t)grid->size[0] * grid->size[1] * grid->size[2];
}

void host_grid_fail(host_grid *grid, gpx_status status, const char *format, ...) {
  pthread_mutex_lock(&grid->lock);
  if (!grid->failed) {
    va_list args;
    va_start(args, format);
    grid->detail = gpxi_vformat(format, args);
    va_end(args);
    grid->status = status;
    grid->failed = true;
    pthread_cond_broadcast(&grid->changed);
  }
  pthread_mutex_unlock(&grid->lock);
}

bool host_grid_sync(host_grid *grid) {
  pthread_mutex_lock(&grid->lock);
  uint64_t generation = grid->generation;
  if (++grid->arrived == host_grid_blocks(grid)) {
    grid->arrived = 0;
    grid->generation++;
    pthread_cond_broadcast(&grid->changed);
  }
  while (grid->generation == generation && !grid->finished && !grid->failed)
    pthread_cond_wait(&grid->changed, &grid->lock);
  bool passed = grid->generation != generation;
  pthread_mutex_unlock(&grid->lock);
  if (!passed)
    host_grid_fail(grid, GPX_ERROR_DEVICE_LOST,
                   ": deadlock: a block returned while others wait at the grid's barrier");
  return !grid->failed;
}

void host_grid_leave(host_grid *grid) {
  pthread_mutex_lock(&grid->lock);
  grid->finished++;
  pthread_cond_broadcast(&grid->changed);
  pthread_mutex_unlock(&grid->lock);
}
