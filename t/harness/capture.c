#include "t/harness/capture.h"

#include <dlfcn.h>

enum { GLOBAL_MODE = 0 };

static void *driver;
static bool has_contexts; /* CUDA does, and HIP does not */

void *t_capture_function(const char *cuda_name, const char *hip_name) {
  void *function = dlsym(driver, has_contexts ? cuda_name : hip_name);
  REQUIRE(function);
  return function;
}

static void use_driver_of(const gpx_device *device) {
  static const gpx_device *last;
  if (device == last) return;
  has_contexts = gpx_device_native(device);
  driver = dlopen(t_library_path(gpx_device_get_info(device)->backend, "driver"), RTLD_NOW);
  REQUIRE(driver);
  last = device;
}

void t_capture_begin(gpx_stream *stream) {
  gpx_device *device = gpx_stream_device(stream);
  use_driver_of(device);
  if (has_contexts)
    REQUIRE(
        !((int (*)(void *))t_capture_function("cuCtxSetCurrent", ""))(gpx_device_native(device)));
  int (*begin)(void *, int) =
      t_capture_function("cuStreamBeginCapture_v2", "hipStreamBeginCapture");
  REQUIRE(!begin(gpx_stream_native(stream), GLOBAL_MODE));
}

static void destroy_instance(void *instance) {
  ((int (*)(void *))dlsym(driver, has_contexts ? "cuGraphExecDestroy" : "hipGraphExecDestroy"))(
      instance);
}

void *t_capture_end_graph(gpx_stream *stream) {
  int (*end)(void *, void **) = t_capture_function("cuStreamEndCapture", "hipStreamEndCapture");
  void *graph = NULL;
  REQUIRE(!end(gpx_stream_native(stream), &graph));
  return graph;
}

static void destroy_graph(void *graph) {
  ((int (*)(void *))t_capture_function("cuGraphDestroy", "hipGraphDestroy"))(graph);
}

void *t_capture_end(gpx_stream *stream) {
  int (*instantiate)(void **, void *, unsigned long long) =
      t_capture_function("cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags");
  void *graph = t_capture_end_graph(stream), *instance = NULL;
  REQUIRE(!instantiate(&instance, graph, 0));
  destroy_graph(graph);
  return t_defer(destroy_instance, instance);
}

void t_capture_drop(gpx_stream *stream) { destroy_graph(t_capture_end_graph(stream)); }

void t_graph_launch(void *graph, gpx_stream *stream) {
  int (*launch)(void *, void *) = t_capture_function("cuGraphLaunch", "hipGraphLaunch");
  REQUIRE(!launch(graph, gpx_stream_native(stream)));
}
