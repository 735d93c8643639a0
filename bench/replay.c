/* replay and replay_rebind: a program of 200 dependent small launches, from the call to the end of
 * the last kernel, against a loop of the driver's launches. */
#include <math.h>
#include <stdlib.h>

#include "bench/program.h"
#include "core/base/buffer.h"

enum { LAUNCHES = 200, COUNT = 4096, BLOCK = 256, SETS = 1000, ROUNDS = 2001 };
#define FACTOR 0.99F

typedef struct setup {
  bench b;
  gpx_entry *entry;
  void *function;
  float *memory; /* for each set, x and then y */
  size_t sets, next_set[2];
} setup;

/* Each side goes through all the sets, the two half a turn apart. */
static float *take_set(setup *s, size_t side) {
  return s->memory + (s->next_set[side]++ + side * SETS / 2) % s->sets * 2 * COUNT;
}

static double with_driver(void *user) {
  setup *s = user;
  float *x = take_set(s, 0), *y = x + COUNT, a = FACTOR;
  void *stream = gpx_stream_native(s->b.stream);
  int n = COUNT, error = 0;
  double began = bench_now();
  for (int i = 0; i < LAUNCHES; i++) {
    void *args[] = {&a, i % 2 ? &y : &x, i % 2 ? &x : &y, &n};
    error |=
        bench_vendor.launch(s->function, COUNT / BLOCK, 1, 1, BLOCK, 1, 1, 0, stream, args, NULL);
  }
  bench_require(!error && !bench_vendor.stream_sync(stream), "the driver's launches failed");
  return bench_now() - began;
}

static double with_gpuplex(void *user) {
  setup *s = user;
  float *x = take_set(s, 1);
  double began = bench_now();
  gpx_buffer buffers[] = {{.data = x, .bytes = sizeof(float[COUNT])},
                          {.data = x + COUNT, .bytes = sizeof(float[COUNT])}};
  gpx_run run = {.struct_size = sizeof run, .buffers = buffers, .buffer_count = 2};
  BENCH_OK(gpx_entry_run(s->b.stream, s->entry, &run));
  BENCH_OK(gpx_stream_sync(s->b.stream));
  return bench_now() - began;
}

/* Runs one side once on each set, from fresh numbers. */
static void check(setup *s, bench_sample_fn side) {
  size_t count = s->sets * 2 * COUNT;
  float *before, *after = malloc(count * sizeof *after);
  bench_require(after, "out of memory");
  BENCH_OK(gpx_free(s->b.stream, s->memory));
  s->memory = bench_upload_random(&s->b, count, 1, &before);
  for (size_t i = 0; i < s->sets; i++) side(s);
  BENCH_OK(gpx_copy(s->b.stream, after, s->memory, count * sizeof *after));
  BENCH_OK(gpx_stream_sync(s->b.stream));
  for (size_t set = 0; set < s->sets; set++) {
    for (size_t i = set * 2 * COUNT, end = i + COUNT; i<end; i += s->sets> 1 ? 61 : 1) {
      float want = before[i];
      for (int launch = 0; launch < LAUNCHES; launch++) want = fmaf(FACTOR, want, 1);
      bench_require(after[i] == want, "element %zu is %g, not %g", i, after[i], want);
    }
  }
  free(before);
  free(after);
}

static gpx_entry *lower(void) {
  gpxi_buffer text = {0};
  gpxi_buffer_printf(&text,
                     "module k = \"replay.cu\"\nentry chain(inout x: f32[%d], out y: f32[%d]) {\n",
                     COUNT, COUNT);
  for (int i = 0; i < LAUNCHES; i++)
    gpxi_buffer_printf(&text, "  launch k.step grid(%d) block(%d) (0.99f, in %c, out %c, %d)\n",
                       COUNT / BLOCK, BLOCK, "xy"[i % 2], "yx"[i % 2], COUNT);
  gpxi_buffer_add_text(&text, "}\n");
  gpx_entry *entry = bench_lower(gpxi_buffer_text(&text));
  gpxi_buffer_free(&text);
  return entry;
}

static void measure(const bench *b, const char *name, size_t sets, bool is_tuned) {
  setup s = {.b = *b, .entry = lower(), .function = bench_baseline_kernel(b, "step"), .sets = sets};
  check(&s, with_gpuplex);
  check(&s, with_driver);
  bench_result result = bench_compare(with_driver, with_gpuplex, &s, ROUNDS);
  if (is_tuned) bench_report(name, result);
  else bench_print_beside(name, "default settings", result);
  check(&s, with_gpuplex);
}

int main(void) {
  bool is_tuned = bench_untuned_then_tuned();
  bench b = bench_open_gpu();
  measure(&b, "replay", 1, is_tuned);
  measure(&b, "replay_rebind", SETS, is_tuned);
  return EXIT_SUCCESS;
}
