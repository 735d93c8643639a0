#include "backends/host/transfer.h"

#include <string.h>

#include "backends/host/checking.h"
#include "backends/host/workers.h"

/* Less than a grain is not worth another thread. Every pattern divides a line, and a line a grain.
 */
enum { GRAIN_BYTES = 1 << 19, LINE_BYTES = 64 };

typedef struct copy_task {
  char *to;
  const char *from;
  gpx_copy_box box;
} copy_task;

typedef struct fill_task {
  char *to;
  size_t bytes;
  char line[LINE_BYTES];
} fill_task;

/* The box's bytes are numbered as if it were packed. */
static void copy_range(void *user, uint64_t begin, uint64_t end) {
  const copy_task *task = user;
  const gpx_copy_box *box = &task->box;
  size_t column = begin % box->row_bytes, row = begin / box->row_bytes % box->rows;
  size_t slice = begin / box->row_bytes / box->rows;
  while (begin < end) {
    size_t bytes = GPXI_MIN(box->row_bytes - column, end - begin);
    memmove(task->to + slice * box->to_slice_pitch + row * box->to_row_pitch + column,
            task->from + slice * box->from_slice_pitch + row * box->from_row_pitch + column, bytes);
    begin += bytes;
    column = 0;
    if (++row < box->rows) continue;
    row = 0;
    slice++;
  }
}

static gpx_status run_copy(void *payload) {
  const gpx_copy_box *box = &((copy_task *)payload)->box;
  host_parallel_for(box->row_bytes * box->rows * box->slices, GRAIN_BYTES, copy_range, payload);
  return GPX_OK;
}

/* Buffers are often copied whole with only a part of them written. */
static bool check_copy(check_worker *w, const void *payload) {
  const copy_task *task = payload;
  const gpx_copy_box *b = &task->box;
  const check_operand operands[] = {
      {"its source",
       {task->from, b->row_bytes, {{b->rows, b->from_row_pitch}, {b->slices, b->from_slice_pitch}}},
       ACCESS_READS | ACCESS_AGGREGATE | OPERAND_MAY_BE_HOSTS},
      {"its destination",
       {task->to, b->row_bytes, {{b->rows, b->to_row_pitch}, {b->slices, b->to_slice_pitch}}},
       ACCESS_WRITES | OPERAND_MAY_BE_HOSTS}};
  return check_operands(w, operands, GPXI_COUNT(operands));
}

gpx_status host_copy_box(gpx_backend_device *device, void *stream, void *to, const void *from,
                         const gpx_copy_box *box) {
  (void)device;
  copy_task task = {to, from, *box};
  static const host_work copy = {"a copy", run_copy, check_copy};
  return host_submit_work(stream, &copy, &task, sizeof task);
}

gpx_status host_copy(gpx_backend_device *device, void *stream, void *to, const void *from,
                     size_t bytes) {
  gpx_copy_box box = {.row_bytes = bytes, .rows = 1, .slices = 1};
  return host_copy_box(device, stream, to, from, &box);
}

static void fill_range(void *user, uint64_t begin, uint64_t end) {
  const fill_task task = *(fill_task *)user;
  if (memcmp(task.line, task.line + 1, LINE_BYTES - 1) == 0) {
    memset(task.to + begin, task.line[0], end - begin);
    return;
  }
  for (; end - begin >= LINE_BYTES; begin += LINE_BYTES)
    memcpy(task.to + begin, task.line, LINE_BYTES);
  memcpy(task.to + begin, task.line, end - begin);
}

static gpx_status run_fill(void *payload) {
  host_parallel_for(((fill_task *)payload)->bytes, GRAIN_BYTES, fill_range, payload);
  return GPX_OK;
}

static bool check_fill(check_worker *w, const void *payload) {
  const fill_task *task = payload;
  check_operand to = {"its destination", {task->to, task->bytes, {{1, 0}, {1, 0}}}, ACCESS_WRITES};
  return check_operands(w, &to, 1);
}

gpx_status host_fill(gpx_backend_device *device, void *stream, void *to, const void *pattern,
                     size_t pattern_bytes, size_t count) {
  (void)device;
  fill_task task = {.to = to, .bytes = pattern_bytes * count};
  for (size_t at = 0; at < LINE_BYTES; at += pattern_bytes)
    memcpy(task.line + at, pattern, pattern_bytes);
  static const host_work fill = {"a fill", run_fill, check_fill};
  return host_submit_work(stream, &fill, &task, sizeof task);
}
