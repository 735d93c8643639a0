/* What the blocks of one running kernel share: its shape, its first fault and its barrier. */
#ifndef GPX_BACKENDS_HOST_GRID_H
#define GPX_BACKENDS_HOST_GRID_H

#include <stdatomic.h>

#include "backends/host/module.h"

/* An H100's. */
enum { HOST_MAX_SHARED_BYTES = 227 << 10, HOST_MAX_RESIDENT_THREADS = 2048 };

typedef struct host_grid {
  const host_function *function;
  void *const *args;
  uint32_t size[3], block[3];
  uint32_t shared_bytes;
  bool cooperative;
  size_t args_bytes;        /* of the addresses and the values after them */
  check_operation *checked; /* NULL unless the launch is being checked */

  pthread_mutex_t lock;
  pthread_cond_t changed;
  uint64_t arrived, finished, generation; /* of a cooperative grid's blocks */
  atomic_bool failed;
  gpx_status status;
  char *detail;
} host_grid;

void host_grid_begin(host_grid *grid);
gpx_status host_grid_end(host_grid *grid); /* reports the fault */
uint64_t host_grid_blocks(const host_grid *grid);

/* Stops the kernel. Only the first call counts. */
void host_grid_fail(host_grid *grid, gpx_status status, const char *format, ...) GPX_PRINTF(3, 4);

/* For the blocks of a cooperative grid. The first is false once the kernel has failed. */
bool host_grid_sync(host_grid *grid);
void host_grid_leave(host_grid *grid);

#endif
