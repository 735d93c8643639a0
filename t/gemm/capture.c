/* GEMMs inside the application's own stream capture, in its strictest mode. */
#include <stdlib.h>
#include <unistd.h>

#include "t/gemm/samples.h"
#include "t/harness/capture.h"

/* This is the first case, so the library is not even loaded when the capture begins. The graph then
 * outlives the stream and the plans that went into it. */
static void a_cold_gemm_leaves_the_capture_valid(const t_fixture *t) {
  const gpx_gemm_desc descs[] = {
      TRIAL_DESC(.type = GPX_F32, .m = 40, .n = 24, .k = 1000),
      TRIAL_DESC(.type = GPX_F16, .m = 40, .n = 24, .k = 64, .bias = GPX_BIAS_PER_COLUMN),
      TRIAL_DESC(.type = GPX_BF16, .m = 64, .n = 32, .k = 64, .bias = GPX_BIAS_PER_ROW),
      TRIAL_DESC(.type = GPX_F64, .op_a = GPX_OP_TRANSPOSE, .m = 4, .n = 4, .k = 100000),
  };
  enum { COUNT = GPXI_COUNT(descs) };
  trial *trials[COUNT];
  gpx_stream *stream;
  gpx_gemm_plan *plan = NULL;
  for (size_t i = 0; i < COUNT; i++) trials[i] = trial_prepare(t, descs[i], TRIAL_PLAIN);
  OK(gpx_stream_create(t->device, &stream));
  t_capture_begin(stream);
  for (size_t i = 0; i < COUNT - 1; i++)
    CHECK_OK(gpx_gemm_with(stream, &descs[i], &trials[i]->args));
  if (CHECK_OK(gpx_gemm_plan_create(t->device, &descs[COUNT - 1], &plan)))
    CHECK_OK(gpx_gemm_run(stream, plan, &trials[COUNT - 1]->args));
  void *executable = t_capture_end(stream);
  gpx_gemm_plan_release(plan);
  gpx_stream_release(stream);
  sample_evict_plans(t);
  OK(gpx_device_sync(t->device));
  OK(gpx_memory_trim(t->device, 0));
  for (int replay = 0; replay < 2; replay++) t_graph_launch(executable, t->stream);
  for (size_t i = 0; i < COUNT; i++) trial_verify(trials[i], "replayed");
}

#define DRIVER(name, ...) ((int (*)(__VA_ARGS__))t_capture_function("cu" name, "hip" name))

static void destroy_graph(void *graph) { DRIVER("GraphDestroy", void *)(graph); }
static void destroy_instance(void *instance) { DRIVER("GraphExecDestroy", void *)(instance); }

/* NULL if the driver refuses. */
static void *instantiate(void *graph) {
  void *instance = NULL;
  CHECK_EQ(
      DRIVER("GraphInstantiateWithFlags", void **, void *, unsigned long long)(&instance, graph, 0),
      0);
  return instance;
}

static void *clone_of(void *graph) {
  void *clone = NULL;
  REQUIRE(DRIVER("GraphClone", void **, void *)(&clone, graph) == 0);
  return clone;
}

static void *parent_of(void *graph) {
  void *parent = NULL, *node;
  REQUIRE(DRIVER("GraphCreate", void **, unsigned)(&parent, 0) == 0);
  REQUIRE(DRIVER("GraphAddChildGraphNode", void **, void *, void *, size_t,
                 void *)(&node, parent, NULL, 0, graph) == 0);
  return parent;
}

/* The vendor's library, a kernel that splits k and packed operands all need a workspace. */
static void a_graph_can_be_cloned_nested_and_instantiated_twice(const t_fixture *t) {
  const gpx_gemm_desc descs[] = {
      TRIAL_DESC(.type = GPX_F32, .m = 40, .n = 24, .k = 1000),
      TRIAL_DESC(.type = GPX_F64, .op_a = GPX_OP_TRANSPOSE, .m = 4, .n = 4, .k = 100000),
      TRIAL_DESC(.type = GPX_F32, .c_type = GPX_F16, .m = 40, .n = 24, .k = 64),
  };
  trial *trials[GPXI_COUNT(descs)];
  gpx_gemm_plan *plan;
  for (size_t i = 0; i < GPXI_COUNT(descs); i++)
    trials[i] = trial_prepare(t, descs[i], TRIAL_PLAIN);
  OK(gpx_gemm_plan_create(t->device, &descs[1], &plan));
  t_capture_begin(t->stream);
  for (size_t i = 0; i < GPXI_COUNT(descs); i++)
    CHECK_OK(i == 1 ? gpx_gemm_run(t->stream, plan, &trials[i]->args)
                    : gpx_gemm_with(t->stream, &descs[i], &trials[i]->args));
  void *graph = t_capture_end_graph(t->stream);
  gpx_gemm_plan_release(plan);
  void *graphs[] = {graph, graph, clone_of(graph), parent_of(graph)},
       *instances[GPXI_COUNT(graphs)];
  for (size_t i = 0; i < GPXI_COUNT(graphs); i++) instances[i] = instantiate(graphs[i]);
  for (size_t i = 1; i < GPXI_COUNT(graphs); i++) destroy_graph(graphs[i]);
  OK(gpx_memory_trim(t->device, 0));
  for (size_t i = 0; i < GPXI_COUNT(graphs) && instances[i]; i++) {
    for (size_t j = 0; j < GPXI_COUNT(descs); j++)
      OK(gpx_fill(t->stream, trials[j]->d.device, "\xff", 1,
                  (size_t)trials[j]->d.count * gpx_type_size(trials[j]->d.type)));
    t_graph_launch(instances[i], t->stream);
    for (size_t j = 0; j < GPXI_COUNT(descs); j++)
      trial_verify(trials[j], t_format("instance %zu", i));
    destroy_instance(instances[i]);
  }
}

/* Captures a graph that has asked twice for a workspace. No other case asks for one so large. */
static void *capture_workspace(const t_fixture *t, uint64_t series, void **memory) {
  void *again = NULL, *native = gpx_stream_native(t->stream), *cell = t_upload(t, NULL, 1);
  const gpx_backend_blas *blas = &sample_context(t)->blas;
  t_capture_begin(t->stream);
  CHECK_OK(gpx_fill(t->stream, cell, "", 1, 1));
  CHECK_OK(blas->capture_workspace(t->device->handle, native, series, 140 << 20, memory));
  CHECK_OK(blas->capture_workspace(t->device->handle, native, series, 139 << 20, &again));
  CHECK(again == *memory);
  return t_capture_end_graph(t->stream);
}

static void a_workspace_is_its_graphs_until_every_copy_is_gone(const t_fixture *t) {
  void *first, *second, *third = NULL, *graph = capture_workspace(t, 0, &first);
  void *parent = parent_of(graph), *clone = clone_of(parent), *instance = instantiate(clone);
  destroy_graph(graph);
  destroy_graph(parent);
  destroy_graph(clone);
  usleep(20000); /* the driver tells of a graph's end on a thread of its own */
  t_defer(destroy_graph, capture_workspace(t, 0, &second));
  CHECK(second != first);
  destroy_instance(instance);
  for (int attempt = 0; attempt < 8 && third != first; attempt++) {
    usleep(20000U << attempt);
    t_defer(destroy_graph, capture_workspace(t, 0, &third));
  }
  CHECK(third == first);
}

/* The runtime captures each call of a handler by itself, and runs them one after another. */
static void the_captures_of_a_series_share_a_workspace(const t_fixture *t) {
  void *memory[3];
  for (uint64_t i = 0; i < GPXI_COUNT(memory); i++)
    t_defer(destroy_graph, capture_workspace(t, UINT64_MAX - i / 2, &memory[i]));
  CHECK(memory[1] == memory[0]);
  CHECK(memory[2] != memory[0]);
}

/* The tuner allocates, loads, waits, unloads and trims, and the trim finds a workspace to free. */
static void tuning_leaves_a_capture_valid(const t_fixture *t) {
  if (getenv("T_DEVICE_SANITIZER"))
    t_skip("under compute-sanitizer, unloading any module invalidates a capture");
  gpx_gemm_desc g =
      TRIAL_DESC(.type = GPX_F32, .op_a = GPX_OP_TRANSPOSE, .m = 96, .n = 2, .k = 512);
  trial *x = trial_prepare(t, g, TRIAL_PLAIN);
  destroy_graph(capture_workspace(t, 0, &(void *){NULL}));
  t_setting("GPUPLEX_TUNE", "wait");
  t_setting("GPUPLEX_CACHE_DIR", t_temp_dir());
  uint64_t tunings = t_stat("gemm_tunings");
  t_capture_begin(t->stream);
  CHECK_OK(gpx_gemm_with(t->stream, &g, &x->args));
  t_graph_launch(t_capture_end(t->stream), t->stream);
  CHECK_EQ(t_stat("gemm_tunings"), tunings + 1);
  trial_verify(x, "tuned during the capture");
}

int main(void) {
  static const t_case cases[] = {
      T_CASE_IF(a_cold_gemm_leaves_the_capture_valid, GPX_CAN_CAPTURE),
      T_CASE_IF(a_graph_can_be_cloned_nested_and_instantiated_twice, GPX_CAN_CAPTURE),
      T_CASE_IF(a_workspace_is_its_graphs_until_every_copy_is_gone, GPX_CAN_CAPTURE),
      T_CASE_IF(the_captures_of_a_series_share_a_workspace, GPX_CAN_CAPTURE),
      /* The second capability leaves out the simulated AMD GPU, where tuning takes minutes. */
      T_CASE_IF(tuning_leaves_a_capture_valid, GPX_CAN_CAPTURE | GPX_CAN_OVERLAP_LAUNCHES),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
