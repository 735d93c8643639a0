/* Memory that is freed while a stream that may read it is being captured. The layer plugin plays
 * the capture and counts the frees; t/core/memory.c has the cases with a real one. */
#include <dlfcn.h>
#include <stdlib.h>

#include "t/harness/tap.h"
#include "t/plugins/layer.h"

static layer_control *layer;

static t_fixture open_layer(void) {
  t_setting("GPUPLEX_PLUGIN_PATH", LAYER_FOLDER);
  t_fixture t = t_open("layer");
  layer = dlsym(dlopen(LAYER_FOLDER "/gpuplex-layer.so", RTLD_NOW | RTLD_NOLOAD), "layer");
  REQUIRE(layer);
  return t;
}

static void free_after_a_wait(const t_fixture *t, gpx_stream *reader, gpx_memory_kind kind) {
  void *memory;
  gpx_event *event;
  OK(gpx_alloc_kind(t->stream, kind, 1, &memory));
  OK(gpx_event_create(t->device, 0, &event));
  OK(gpx_stream_wait(reader, event));
  gpx_event_release(event);
  OK(gpx_free(t->stream, memory));
}

static void each_kind_is_held_until_the_capture_ends(const t_fixture *unused) {
  (void)unused;
  t_fixture t = open_layer();
  gpx_stream *reader = t_stream(&t);
  free_after_a_wait(&t, reader, GPX_MEMORY_POOLED); /* makes the reaper's stream and event */
  long before = layer->live;
  layer->captured = gpx_stream_native(reader);
  for (gpx_memory_kind kind = GPX_MEMORY_POOLED; kind <= GPX_MEMORY_MANAGED; kind++)
    free_after_a_wait(&t, reader, kind);
  OK(gpx_memory_trim(t.device, 0));
  CHECK_EQ(layer->live, before + 4);

  layer->captured = NULL;
  free_after_a_wait(&t, reader, GPX_MEMORY_POOLED); /* must not wait, as the other kinds would */
  CHECK_EQ(layer->live, before + 3);
  free_after_a_wait(&t, reader, GPX_MEMORY_PLAIN);
  CHECK_EQ(layer->live, before);
}

static void finish_slowly(void *finished) {
  nanosleep(&(struct timespec){0, 50000000}, NULL);
  *(atomic_bool *)finished = true;
}

static void a_reader_released_after_its_capture_is_waited_for(const t_fixture *unused) {
  (void)unused;
  static atomic_bool finished;
  t_fixture t = open_layer();
  gpx_stream *reader;
  OK(gpx_stream_create(t.device, &reader));
  OK(gpx_stream_callback(reader, finish_slowly, &finished));
  layer->captured = gpx_stream_native(reader);
  free_after_a_wait(&t, reader, GPX_MEMORY_PLAIN);
  layer->captured = NULL;
  gpx_stream_release(reader);
  long while_held = layer->live;
  OK(gpx_memory_trim(t.device, 0));
  CHECK(finished);
  CHECK_EQ(layer->live, while_held - 1);
}

static void a_capture_on_another_device_holds_memory_too(const t_fixture *unused) {
  (void)unused;
  static atomic_bool finished;
  t_fixture t = open_layer(), other = t_open("layer:1");
  OK(gpx_stream_callback(other.stream, finish_slowly, &finished));
  layer->captured = gpx_stream_native(other.stream);
  free_after_a_wait(&t, other.stream, GPX_MEMORY_PLAIN);
  long while_held = layer->live;
  OK(gpx_memory_trim(t.device, 0));
  CHECK_EQ(layer->live, while_held);
  layer->captured = NULL;
  OK(gpx_memory_trim(t.device, 0));
  CHECK(finished);
  CHECK_EQ(layer->live, while_held - 1);
}

static void waits_that_would_spoil_a_capture_are_refused(const t_fixture *unused) {
  (void)unused;
  const gpx_status refused = GPX_ERROR_PRECONDITION;
  t_fixture t = open_layer();
  gpx_event *event = t_event(&t, GPX_EVENT_TIMING);
  bool done;
  double seconds;
  layer->captured = gpx_stream_native(t.stream);
  OK(gpx_event_record(event, t.stream));
  CHECK_FAILS(gpx_event_query(event, &done), refused, "captured");
  CHECK_FAILS(gpx_event_sync(event), refused, "captured");
  CHECK_FAILS(gpx_event_elapsed(event, event, &seconds), refused, "captured");
  CHECK_FAILS(gpx_device_sync(t.device), refused, "captured");
  layer->captured = NULL;
  OK(gpx_event_record(event, t.stream));
  CHECK_OK(gpx_event_sync(event));
  CHECK_OK(gpx_device_sync(t.device));
}

int main(void) {
  setenv("T_LAYER_DEVICES", "2", 1);
  static const t_case cases[] = {T_CASE(each_kind_is_held_until_the_capture_ends),
                                 T_CASE(a_reader_released_after_its_capture_is_waited_for),
                                 T_CASE(a_capture_on_another_device_holds_memory_too),
                                 T_CASE(waits_that_would_spoil_a_capture_are_refused)};
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
