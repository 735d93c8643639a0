/* Streams and events. */
#include <stdlib.h>

#include "backends/gpu/operations.h"

/* For the vendors, lower numbers are more urgent. */
gpx_status gpu_op_stream_create(gpx_backend_device *device, int priority, void **stream) {
  int least = 0, greatest = 0;
  gpu_stream created = NULL;
  gpu_scope scope = gpu_enter_relaxed(device);
  if (priority && device->info->capabilities & GPX_CAN_PRIORITIZE)
    GPU_DO(&scope, priority_range, &least, &greatest);
  GPU_DO(&scope, stream_create, &created, GPU_STREAM_NON_BLOCKING,
         GPXI_MAX(greatest, GPXI_MIN(least, -priority)));
  *stream = created;
  return gpu_leave(&scope);
}

gpx_status gpu_op_stream_check(gpx_backend_device *device, void *stream) {
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK) scope.status = gpu_check_stream(device, stream);
  return gpu_leave(&scope);
}

/* Releases have nobody to report to: they must work on a lost device and during exit. */
void gpu_op_stream_destroy(gpx_backend_device *device, void *stream) {
  gpu_scope scope = gpu_enter_relaxed(device);
  gpu.stream_destroy(stream);
  gpu_leave(&scope);
}

gpx_status gpu_op_stream_sync(gpx_backend_device *device, void *stream) {
  gpu_scope scope = gpu_enter_relaxed(device);
  GPU_DO(&scope, stream_sync, stream);
  return gpu_leave(&scope);
}

static gpx_status read_query(gpu_result result, const char *call, bool *done) {
  *done = result == GPU_SUCCESS;
  return result == GPU_NOT_READY ? GPX_OK : gpu_check(result, call);
}

gpx_status gpu_op_stream_query(gpx_backend_device *device, void *stream, bool *done) {
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK)
    scope.status = read_query(gpu.stream_query(stream), gpu_names.stream_query, done);
  return gpu_leave(&scope);
}

gpx_status gpu_op_stream_wait(gpx_backend_device *device, void *stream, void *event) {
  gpu_scope scope = gpu_enter(device);
  GPU_DO(&scope, stream_wait, stream, event, 0);
  return gpu_leave(&scope);
}

static atomic_size_t pending_callbacks;

bool gpu_callbacks_are_pending(void) { return pending_callbacks != 0; }

typedef struct counted_callback {
  gpx_host_fn callback;
  void *user;
} counted_callback;

static void run_counted(void *argument) {
  counted_callback counted = *(counted_callback *)argument;
  free(argument);
  counted.callback(counted.user);
  pending_callbacks--;
}

static gpx_status queue_counted(gpu_stream stream, gpx_host_fn callback, void *user) {
  counted_callback *counted = malloc(sizeof *counted);
  if (!counted) return gpxi_no_memory();
  *counted = (counted_callback){callback, user};
  gpx_status status = gpu_queue_callback(stream, run_counted, counted);
  if (status != GPX_OK) free(counted);
  return status;
}

/* A callback that is captured runs at every replay, so it stays pending for good. */
gpx_status gpu_op_stream_callback(gpx_backend_device *device, void *stream, gpx_host_fn callback,
                                  void *user) {
  bool capturing = gpu_op_stream_is_capturing(device, stream);
  gpu_scope scope = gpu_enter(device);
  pending_callbacks++;
  if (scope.status == GPX_OK)
    scope.status = (capturing ? gpu_queue_callback : queue_counted)(stream, callback, user);
  if (scope.status != GPX_OK) pending_callbacks--;
  return gpu_leave(&scope);
}

/* The legacy default stream waits for every blocking stream, which includes the per-thread ones. */
void *gpu_op_stream_stand_in(gpx_backend_device *device, void *stream) {
  (void)device;
  return stream == GPU_STREAM_PER_THREAD ? NULL : stream;
}

bool gpu_op_stream_is_capturing(gpx_backend_device *device, void *stream) {
  gpu_capture_status capture = GPU_NOT_CAPTURING;
  gpu_scope scope = gpu_enter(device);
  gpu_result result = GPU_SUCCESS;
  if (scope.status == GPX_OK) result = gpu.stream_is_capturing(stream, &capture);
  gpu_leave(&scope);
  if (result == GPU_SUCCESS) return capture != GPU_NOT_CAPTURING;
  return result == GPU_IMPLICITLY_CAPTURING; /* the default stream, while a blocking one is */
}

gpx_status gpu_op_event_create(gpx_backend_device *device, uint32_t flags, void **event) {
  gpu_event created = NULL;
  unsigned vendor_flags = GPU_EVENT_UNTIMED;
  if (flags & GPX_EVENT_TIMING) vendor_flags = 0;
  gpu_scope scope = gpu_enter_relaxed(device);
  GPU_DO(&scope, event_create, &created, vendor_flags);
  *event = created;
  return gpu_leave(&scope);
}

void gpu_op_event_destroy(gpx_backend_device *device, void *event) {
  gpu_scope scope = gpu_enter_relaxed(device);
  gpu.event_destroy(event);
  gpu_leave(&scope);
}

gpx_status gpu_op_event_record(gpx_backend_device *device, void *event, void *stream) {
  gpu_scope scope = gpu_enter(device);
  GPU_DO(&scope, event_record, event, stream);
  return gpu_leave(&scope);
}

gpx_status gpu_op_event_sync(gpx_backend_device *device, void *event) {
  gpu_scope scope = gpu_enter_relaxed(device);
  GPU_DO(&scope, event_sync, event);
  return gpu_leave(&scope);
}

gpx_status gpu_op_event_query(gpx_backend_device *device, void *event, bool *done) {
  gpu_scope scope = gpu_enter_relaxed(device);
  if (scope.status == GPX_OK)
    scope.status = read_query(gpu.event_query(event), gpu_names.event_query, done);
  return gpu_leave(&scope);
}

gpx_status gpu_op_event_elapsed(gpx_backend_device *device, void *start, void *end,
                                double *seconds) {
  float milliseconds = 0;
  gpu_scope scope = gpu_enter_relaxed(device);
  GPU_DO(&scope, event_elapsed, &milliseconds, start, end);
  *seconds = (double)milliseconds / 1000;
  return gpu_leave(&scope);
}
