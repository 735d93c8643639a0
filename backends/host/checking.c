#include "backends/host/checking.h"

#include <string.h>
#include <unistd.h>

#include "backends/host/check/allocation.h"
#include "backends/host/check/check.h"
#include "backends/host/check/report.h"

enum { SECONDS_TO_FINISH = 10 };

typedef struct checked_task {
  check_operation *operation;
  const host_work *work;
  max_align_t payload[];
} checked_task;

static gpx_status run_checked(void *subject) {
  checked_task *task = subject;
  check_worker *w = check_worker_begin(task->operation, NULL);
  if (!w) return gpxi_no_memory();
  bool may_run = task->work->check(w, task->payload);
  check_worker_end(w);
  check_operation_report(task->operation, false);
  return may_run ? task->work->run(task->payload) : GPX_OK;
}

static void release_operation(void *task) {
  check_operation_release(((checked_task *)task)->operation);
}

gpx_status host_submit_work(host_stream *stream, const host_work *work, const void *payload,
                            size_t payload_bytes) {
  if (!check_kinds) return host_stream_submit(stream, work->run, payload, payload_bytes);
  GPXI_TRY(host_stream_health(stream));
  check_operation *operation = check_operation_create(host_stream_order(stream), work->name, NULL);
  checked_task *task =
      operation ? host_task_create(run_checked, release_operation, sizeof *task + payload_bytes)
                : NULL;
  if (task) {
    *task = (checked_task){operation, work};
    memcpy(task->payload, payload, payload_bytes);
  }
  gpx_status status = task ? host_stream_push(stream, task) : gpxi_no_memory();
  if (status != GPX_OK) check_operation_release(operation);
  return status;
}

typedef struct free_task {
  check_operation *operation;
  void *pointer;
} free_task;

static void free_now(void *subject) {
  const free_task *task = subject;
  check_free(task->operation, task->pointer);
  if (task->operation) check_operation_report(task->operation, false);
  check_operation_release(task->operation);
}

/* If the free cannot be queued, the memory is kept, since the stream may still be using it. */
void host_free_checked(host_stream *stream, void *pointer, bool is_ordered) {
  free_task now = {check_operation_create(host_stream_order(stream), "a free", NULL), pointer};
  if (!is_ordered || host_stream_is_idle(stream)) {
    free_now(&now);
    return;
  }
  free_task *task = host_task_create(NULL, free_now, sizeof *task);
  if (task) *task = now;
  if (!task || host_stream_push(stream, task) != GPX_OK) check_operation_release(now.operation);
}

/* A program may end without waiting for its last kernels, whose findings should still count. */
__attribute__((destructor)) static void finish_checking(void) {
  if (!check_is_started_here()) return;
  uint64_t deadline = gpxi_now_ns() + SECONDS_TO_FINISH * UINT64_C(1000000000);
  while (!host_streams_are_idle() && gpxi_now_ns() < deadline) usleep(1000);
  check_finish(host_streams_are_idle());
}
