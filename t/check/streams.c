/* What the checker finds beyond a single kernel: between streams, and in copies, fills and GEMMs.
 */
#include <sched.h>
#include <stdatomic.h>
#include <string.h>

#include "t/check/support.h"

enum { THREADS = 32, BYTES = 1024 };

typedef struct scene {
  const t_fixture *t;
  gpx_module *module;
  gpx_stream *first, *second;
  int *x, *y; /* zeros */
} scene;

static scene set_scene(const t_fixture *t) {
  scene s = {.t = t, .first = t->stream, .second = t_stream(t)};
  OK(gpx_module_from_file(t_source_path("t/check/streams.cu"), NULL, &s.module));
  OK(gpx_module_load(t_keep_module(s.module), t->device));
  s.x = t_upload(t, t_malloc(BYTES), BYTES);
  s.y = t_upload(t, t_malloc(BYTES), BYTES);
  OK(gpx_device_sync(t->device));
  t_log_capture();
  return s;
}

#define LAUNCH(s, stream, name, ...)                                                               \
  OK(gpx_launch((s).stream, t_kernel((s).module, name), gpx_dims_1d(THREADS, THREADS),             \
                GPX_ARGS(__VA_ARGS__)))
#define CHECK_FINDS(s, ...)                                                                        \
  CHECK_FAILS(gpx_device_sync((s).t->device), GPX_ERROR_CHECK, __VA_ARGS__)
#define CHECK_CLEAN(s) CHECK_OK(gpx_device_sync((s).t->device))

/* Holds a stream back, in a way that orders nothing, until the result is set to 1. */
static atomic_int *hold(const scene *s, gpx_stream *stream) {
  atomic_int *flag = t_malloc(sizeof *flag);
  OK(gpx_memory_register(s->t->device, flag, sizeof *flag, NULL));
  OK(gpx_launch(stream, t_kernel(s->module, "hold"), gpx_dims_1d(1, 1), GPX_ARGS((void *)flag)));
  return flag;
}

static void let_go(const scene *s, atomic_int *flag, gpx_stream *stream) {
  *flag = 1;
  gpx_status status = gpx_stream_sync(stream);
  const char *detail = t_format("%s", gpx_last_error());
  OK(gpx_memory_unregister(s->t->device, flag));
  gpx_fail(status, "%s", status ? detail : "");
}

static void *unwritten(const t_fixture *t, gpx_memory_kind kind, size_t bytes) {
  void *memory = NULL;
  OK(gpx_alloc_kind(t->stream, kind, bytes, &memory));
  return memory;
}

static void races_whichever_stream_runs_first(const t_fixture *t) {
  scene s = set_scene(t);
  for (int reader_is_late = 0; reader_is_late < 2; reader_is_late++) {
    gpx_stream *late = reader_is_late ? s.second : s.first;
    atomic_int *flag = hold(&s, late);
    LAUNCH(s, first, "put", s.x, 1 + reader_is_late);
    LAUNCH(s, second, "get", s.x, s.y);
    OK(gpx_stream_sync(reader_is_late ? s.first : s.second));
    let_go(&s, flag, late);
    const char *parts[] = {"race in",        "streams.cu:1",      "streams.cu:3",
                           "put(int*, int)", "on another stream", "with no event between"};
    for (size_t i = 0; i < GPXI_COUNT(parts); i++) CHECK_CONTAINS(gpx_last_error(), parts[i]);
    CHECK_CLEAN(s);
  }
}

static void signal_done(void *flag) { *(atomic_int *)flag = 1; }

static void events_waits_and_callbacks_order(const t_fixture *t) {
  scene s = set_scene(t);
  gpx_event *event = t_event(t, 0);
  for (int way = 0; way < 6; way++) {
    LAUNCH(s, first, "put", s.x, way);
    OK(gpx_event_record(event, s.first));
    atomic_int is_called = 0;
    if (way == 0) OK(gpx_stream_wait(s.second, event));
    if (way == 1) OK(gpx_event_sync(event));
    if (way == 2) OK(gpx_stream_sync(s.first));
    for (bool done = way != 3; !done;) OK(gpx_event_query(event, &done));
    for (bool done = way != 4; !done;) OK(gpx_stream_query(s.first, &done));
    if (way == 5) OK(gpx_stream_callback(s.first, signal_done, &is_called));
    while (way == 5 && !is_called) sched_yield();
    LAUNCH(s, second, "get", s.x, s.y);
    CHECK_CLEAN(s);
  }
}

static void an_event_orders_only_what_is_before_it(const t_fixture *t) {
  scene s = set_scene(t);
  gpx_event *event = t_event(t, 0);
  OK(gpx_event_record(event, s.first));
  LAUNCH(s, first, "put", s.x, 5);
  OK(gpx_stream_wait(s.second, event));
  LAUNCH(s, second, "get", s.x, s.y);
  CHECK_FINDS(s, "race in");
}

static void a_write_is_remembered_behind_many_readers(const t_fixture *t) {
  scene s = set_scene(t);
  atomic_int *flag = hold(&s, s.second);
  LAUNCH(s, second, "get", s.x, s.y + THREADS);
  LAUNCH(s, first, "put", s.x, 5);
  for (int i = 0; i < 30; i++) LAUNCH(s, first, "get", s.x, s.y);
  OK(gpx_stream_sync(s.first));
  let_go(&s, flag, s.second);
  CHECK_CONTAINS(gpx_last_error(), "in put(int*, int) on another stream");
}

static void streams_may_share_what_does_not_conflict(const t_fixture *t) {
  scene s = set_scene(t);
  LAUNCH(s, first, "get", s.x, s.y);
  LAUNCH(s, second, "get", s.x, s.y + THREADS);
  LAUNCH(s, first, "count", s.x + 100);
  LAUNCH(s, second, "count", s.x + 100);
  CHECK_CLEAN(s);
  LAUNCH(s, second, "receive", s.x, s.y);
  LAUNCH(s, first, "send", s.x);
  CHECK_CLEAN(s);
}

static void copies_and_fills_race_too(const t_fixture *t) {
  scene s = set_scene(t);
  atomic_int *flag = hold(&s, s.second);
  OK(gpx_copy(s.second, s.y, s.x, BYTES));
  LAUNCH(s, first, "put", s.x, 5);
  OK(gpx_stream_sync(s.first));
  let_go(&s, flag, s.second);
  CHECK_CONTAINS(gpx_last_error(), "race in a copy");
  CHECK_CONTAINS(gpx_last_error(), "read as its source");

  flag = hold(&s, s.second);
  LAUNCH(s, second, "get", s.x, s.y);
  OK(gpx_fill(s.first, s.x, "", 1, BYTES));
  OK(gpx_stream_sync(s.first));
  let_go(&s, flag, s.second);
  CHECK_CONTAINS(gpx_last_error(), "written by a fill on another stream");
}

static void a_free_must_come_after_every_use(const t_fixture *t) {
  scene s = set_scene(t);
  int *memory = unwritten(t, GPX_MEMORY_POOLED, BYTES);
  LAUNCH(s, second, "put", memory, 1);
  OK(gpx_free(s.first, memory));
  CHECK_FINDS(s, "use after free in put(int*, int)", "argument 1");

  memory = unwritten(t, GPX_MEMORY_POOLED, BYTES);
  atomic_int *flag = hold(&s, s.first);
  LAUNCH(s, first, "put", memory, 1);
  OK(gpx_free(s.first, memory));
  int *next = unwritten(t, GPX_MEMORY_POOLED, BYTES);
  let_go(&s, flag, s.first);
  CHECK(!*gpx_last_error() && next != memory);
  OK(gpx_copy(s.first, s.y, memory, 4));
  CHECK_FINDS(s, "use after free in a copy");
  OK(gpx_free(s.first, next));
}

static void a_bad_copy_or_fill_is_not_run(const t_fixture *t) {
  scene s = set_scene(t);
  char *ordinary = memset(t_malloc(2 * (size_t)BYTES), 1, 2 * (size_t)BYTES);
  OK(gpx_copy(s.first, s.x, ordinary, BYTES + 1));
  CHECK_FINDS(s, "out-of-bounds access in a copy, on byte 1024 of", "written as its destination");
  OK(gpx_copy_2d(s.first, ordinary, 16, s.x, 512, 16, 3));
  CHECK_FINDS(s, "read as its source, which spans 1040 bytes");
  OK(gpx_fill(s.first, s.x + 1, ordinary, 4, BYTES / 4));
  CHECK_FINDS(s, "out-of-bounds access in a fill");
  OK(gpx_fill(s.first, ordinary, "", 1, 4));
  CHECK_FINDS(s, "use of host memory in a fill");
  OK(gpx_copy(s.first, (void *)(uintptr_t)4096, s.x, 4));
  CHECK_FINDS(s, "wild access in a copy");
  void *table = NULL;
  OK(gpx_module_variable(s.module, t->device, "table", &table, NULL));
  OK(gpx_copy(s.first, table, s.x, 33 * sizeof(int)));
  CHECK_FINDS(s, "table (128 bytes)");
  CHECK(ordinary[0] == 1 && ((int *)t_download(t, s.x, BYTES))[1] == 0);
}

static void a_copy_needs_something_to_copy(const t_fixture *t) {
  scene s = set_scene(t);
  int *memory = unwritten(t, GPX_MEMORY_POOLED, BYTES);
  OK(gpx_copy(s.first, s.x, memory, BYTES));
  CHECK_FINDS(s, "uninitialised read in a copy");
  LAUNCH(s, first, "put", memory, 1);
  OK(gpx_copy(s.first, s.x, memory, BYTES));
  CHECK_CLEAN(s);
  CHECK_EQ(((int *)t_download(t, s.x, BYTES))[THREADS], 0);
  OK(gpx_free(s.first, memory));
}

static void the_hosts_own_writes_count(const t_fixture *t) {
  scene s = set_scene(t);
  for (gpx_memory_kind kind = GPX_MEMORY_POOLED; kind <= GPX_MEMORY_MANAGED; kind++) {
    int *memory = unwritten(t, kind, BYTES);
    memset(memory, kind == GPX_MEMORY_POOLED || kind == GPX_MEMORY_PLAIN, THREADS * sizeof *memory);
    LAUNCH(s, first, "get", memory, s.y);
    CHECK_CLEAN(s);
    LAUNCH(s, first, "get", memory + 1, s.y);
    CHECK_FINDS(s, "uninitialised read", "byte 128 of", "thread (31,0,0)");
    OK(gpx_free(s.first, memory));
  }
}

static void maths_functions_write_through_pointers(const t_fixture *t) {
  scene s = set_scene(t);
  float *memory = unwritten(t, GPX_MEMORY_POOLED, BYTES);
  LAUNCH(s, first, "take_apart", memory, 0.f);
  CHECK_CLEAN(s);
  LAUNCH(s, first, "take_apart", memory + 4, 0.f);
  CHECK_FINDS(s, "out-of-bounds access in take_apart");
  OK(gpx_free(s.first, memory));
}

static void registered_memory_has_bounds_and_an_end(const t_fixture *t) {
  scene s = set_scene(t);
  int *ordinary = t_malloc(BYTES);
  OK(gpx_memory_register(t->device, ordinary, THREADS * sizeof *ordinary, NULL));
  LAUNCH(s, first, "put", ordinary, 3);
  CHECK_CLEAN(s);
  CHECK_EQ(ordinary[THREADS - 1], 3);
  OK(gpx_memory_unregister(t->device, ordinary));
  OK(gpx_stream_create(t->device, &s.second));
  LAUNCH(s, second, "put", ordinary, 4);
  CHECK_FAILS(gpx_stream_sync(s.second), GPX_ERROR_DEVICE_LOST, "use of host memory");
  gpx_stream_release(s.second);
  CHECK_EQ(ordinary[0], 3);
}

static void code_that_is_not_checked_shares_its_variables(const t_fixture *t) {
  scene s = set_scene(t);
  void *image = NULL, *table = NULL;
  size_t size = 0;
  gpx_module *unchecked = NULL;
  OK(gpx_module_save(t_module_from("__device__ int table[32];", NULL),
                     (const char *[]){"host:portable"}, 1, &image, &size));
  OK(gpx_module_from_image(t_defer(free, image), size, &unchecked));
  OK(gpx_module_variable(t_keep_module(unchecked), t->device, "table", &table, NULL));
  OK(gpx_fill(s.first, table, &(int){7}, sizeof(int), THREADS));
  LAUNCH(s, first, "get", table, s.y);
  CHECK_CLEAN(s);
  CHECK_EQ(*(int *)t_download(t, s.y, sizeof(int)), 7);
}

/* f32 goes to OpenBLAS where that is installed, and f16 to a kernel of gpuplex's own. */
static void gemms_are_checked(const t_fixture *t) {
  scene s = set_scene(t);
  void *d = t_upload(t, NULL, BYTES), *fresh = unwritten(t, GPX_MEMORY_POOLED, BYTES);
  static const gpx_type types[] = {GPX_F32, GPX_F16};
  for (size_t i = 0; i < GPXI_COUNT(types); i++) {
    int64_t k = BYTES / 16 / (int64_t)gpx_type_size(types[i]);
    gpx_gemm_desc desc = {.struct_size = sizeof desc, .type = types[i], .m = 16, .n = 16, .k = k};
    OK(gpx_gemm(s.first, &desc, s.x, s.y, d));
    CHECK_CLEAN(s);
    OK(gpx_gemm(s.first, &desc, s.x, fresh, d));
    CHECK_FINDS(s, "uninitialised read");
    OK(gpx_gemm(s.first, &desc, s.x, s.y + 4, d));
    CHECK_FINDS(s, "out-of-bounds access", "byte 1024 of");
  }
  OK(gpx_free(s.first, fresh));
}

static void repeats_are_counted_but_each_wait_fails(const t_fixture *t) {
  scene s = set_scene(t);
  for (int i = 0; i < 3; i++) {
    LAUNCH(s, first, "put", s.x + BYTES / 4 - 1, i);
    CHECK_FAILS(gpx_stream_sync(s.first), GPX_ERROR_CHECK, "out-of-bounds access in put");
    CHECK_OK(gpx_stream_sync(s.first));
  }
  const char *first = strstr(t_log_text(), "out-of-bounds");
  CHECK(first && !strstr(first + 1, "out-of-bounds"));
}

/* However the blocks fall to the workers, the one race is found and none is made up. */
static void blocks_that_run_at_once(const t_fixture *t) {
  enum { GRID = 4096 };
  scene s = set_scene(t);
  int *words = t_upload(t, t_malloc(4 * (size_t)GRID), 4 * (size_t)GRID);
  int *sums = t_upload(t, NULL, 4 * (size_t)GRID);
  gpx_dims dims = gpx_dims_1d(GRID, THREADS);
  uint64_t seed = 16;
  for (int round = 0; round < (t_long() ? 2000 : 40); round++) {
    unsigned writer = (unsigned)(t_random(&seed) % GRID), word = (unsigned)(t_random(&seed) % GRID);
    OK(gpx_launch(s.first, t_kernel(s.module, "one_race"), dims,
                  GPX_ARGS(words, sums, writer, word)));
    CHECK_FINDS(s, t_format("on byte %u of", 4 * word));
    OK(gpx_launch(s.first, t_kernel(s.module, "copy_the_same"), gpx_dims_1d(64, 1),
                  GPX_ARGS((void *)words, (void *)sums)));
    CHECK_CLEAN(s);
  }
}

int main(void) {
  static const t_case cases[] = {T_CASE(races_whichever_stream_runs_first),
                                 T_CASE(events_waits_and_callbacks_order),
                                 T_CASE(an_event_orders_only_what_is_before_it),
                                 T_CASE(a_write_is_remembered_behind_many_readers),
                                 T_CASE(streams_may_share_what_does_not_conflict),
                                 T_CASE(copies_and_fills_race_too),
                                 T_CASE(a_free_must_come_after_every_use),
                                 T_CASE(a_bad_copy_or_fill_is_not_run),
                                 T_CASE(a_copy_needs_something_to_copy),
                                 T_CASE(the_hosts_own_writes_count),
                                 T_CASE(maths_functions_write_through_pointers),
                                 T_CASE(registered_memory_has_bounds_and_an_end),
                                 T_CASE(code_that_is_not_checked_shares_its_variables),
                                 T_CASE(gemms_are_checked),
                                 T_CASE(repeats_are_counted_but_each_wait_fails),
                                 T_CASE(blocks_that_run_at_once)};
  t_run_checked(cases, GPXI_COUNT(cases));
  return t_done();
}
