/* Handles that are released by an exit handler from before the device was opened. A vendor's
 * runtime has shut down by then, and a crash in it fails this program. */
#include <stdlib.h>

#include "t/harness/tap.h"

static struct {
  gpx_device *device;
  gpx_stream *stream;
  gpx_event *event;
  gpx_module *module;
  void *memory;
} kept;

static void release_all(void) {
  if (kept.memory) (void)!gpx_free(kept.stream, kept.memory);
  gpx_module_release(kept.module);
  gpx_event_release(kept.event);
  gpx_stream_release(kept.stream);
  gpx_device_release(kept.device);
}

static void handles_can_be_left_to_an_early_exit_handler(const t_fixture *t) {
  (void)t;
  OK(gpx_device_open(NULL, &kept.device));
  if (!(gpx_device_get_info(kept.device)->capabilities & GPX_CAN_COMPILE))
    t_skip("the backend has no compiler");
  OK(gpx_stream_create(kept.device, &kept.stream));
  OK(gpx_event_create(kept.device, 0, &kept.event));
  OK(gpx_alloc(kept.stream, sizeof(int), &kept.memory));
  OK(gpx_module_from_source("__global__ void set(int *x) { *x = 7; }", NULL, &kept.module));
  OK(gpx_launch(kept.stream, t_kernel(kept.module, "set"), gpx_dims_1d(1, 1),
                GPX_ARGS(kept.memory)));
  int result = 0;
  OK(gpx_copy(kept.stream, &result, kept.memory, sizeof result));
  OK(gpx_event_record(kept.event, kept.stream));
  OK(gpx_stream_sync(kept.stream));
  CHECK(result == 7);
}

int main(void) {
  static const t_case cases[] = {T_CASE(handles_can_be_left_to_an_early_exit_handler)};
  atexit(release_all);
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
