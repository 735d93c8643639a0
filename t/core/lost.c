/* A kernel that faults. It takes the device with it, so this is its process's only case. */
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#include "t/harness/tap.h"

static gpx_stream *released_at_exit;
static void release_at_exit(void) { gpx_stream_release(released_at_exit); }

/* Takes the reference to `device`. */
static void fault_and_clean_up(gpx_device *device) {
  gpx_stream *stream;
  gpx_event *event;
  gpx_module *module;
  void *memory;
  OK(gpx_stream_create(device, &stream));
  OK(gpx_event_create(device, 0, &event));
  OK(gpx_alloc(stream, 64, &memory));
  OK(gpx_module_from_file(t_source_path("t/kernels/fault.cu"), NULL, &module));
  OK(gpx_launch(stream, t_kernel(module, "fault"), gpx_dims_1d(1, 1), GPX_ARGS((void *)16)));
  for (int i = 0; i < 2; i++) CHECK_FAILS(gpx_stream_sync(stream), GPX_ERROR_DEVICE_LOST, "");

  gpx_status freed = gpx_free(stream, memory);
  CHECK(freed == GPX_OK || freed == GPX_ERROR_DEVICE_LOST);
  gpx_module_release(module);
  gpx_event_release(event);
  gpx_device_release(device);
  released_at_exit = stream;
  atexit(release_at_exit);
}

static void note_driver_major(const gpx_component *component, void *major) {
  if (!strcmp(component->role, "driver") && component->version)
    *(long *)major = strtol(component->version, NULL, 10);
}

static void a_fault_loses_the_device_and_release_still_works(const t_fixture *t) {
  (void)t;
  gpx_device *device;
  /* HIP 7 still aborts if the process may dump core. */
  REQUIRE(setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}) == 0);
  OK(gpx_device_open(NULL, &device));
  const gpx_device_info *info = gpx_device_get_info(device);
  if (!(info->capabilities & GPX_CAN_COMPILE)) t_skip("the backend has no compiler");
  long driver_major = 0;
  OK(gpx_backend_list_components(info->backend, note_driver_major, &driver_major));
  if (!strcmp(info->backend, "hip") && driver_major < 7)
    t_skip("before HIP 7, AMD's runtime aborts the process at a fault");
  t_note("on %s", info->backend);
  fault_and_clean_up(device);
}

int main(void) {
  static const t_case cases[] = {T_CASE(a_fault_loses_the_device_and_release_still_works)};
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
