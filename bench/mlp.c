/* mlp: four layers of GEMM, bias and ReLU, against the vendor's GEMM and one fused kernel a layer.
 * A sample is one pass through each set of weights, to completion; together the sets are several
 * times the size of the L2 cache. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "bench/gemm_baseline.h"
#include "bench/program.h"

enum {
  LAYERS = 4,
  WIDTH = 1024,
  BATCH = 8,
  ACTIVATIONS = BATCH * WIDTH,
  MAX_SETS = 64,
  ROUNDS = 301
};

static const char program[] =
    "entry mlp(in x: f32[8,1024], in w1: f32[1024,1024], in b1: f32[1024],\n"
    "          in w2: f32[1024,1024], in b2: f32[1024], in w3: f32[1024,1024], in b3: f32[1024],\n"
    "          in w4: f32[1024,1024], in b4: f32[1024], out y: f32[8,1024]) {\n"
    "  temp p: f32[8,1024]\n"
    "  temp h: f32[8,1024]\n"
    "  temp g: f32[8,1024]\n"
    "  gemm p = x, w1\n  map h = max(p + b1, 0)\n"
    "  gemm p = h, w2\n  map g = max(p + b2, 0)\n"
    "  gemm p = g, w3\n  map h = max(p + b3, 0)\n"
    "  gemm p = h, w4\n  map y = max(p + b4, 0)\n"
    "}\n";

typedef struct setup {
  bench b;
  gpx_entry *entry;
  void *bias_relu, *graphs[MAX_SETS];
  int (*launch_graph)(void *graph, void *stream);
  size_t sets;
  float *x, *y, *spare, *weights[MAX_SETS][LAYERS], *biases[MAX_SETS][LAYERS];
  double want[MAX_SETS][ACTIVATIONS];
  void (*pass)(struct setup *s, size_t set); /* the baseline's */
  bool waits;                                /* after each pass */
} setup;

static void vendor_pass(setup *s, size_t set) {
  const gpx_gemm_desc transposed = {.struct_size = sizeof transposed,
                                    .type = GPX_F32,
                                    .c_type = GPX_F32,
                                    .m = WIDTH,
                                    .n = BATCH,
                                    .k = WIDTH};
  float *in = s->x;
  for (size_t layer = 0; layer < LAYERS; layer++) {
    float *out = layer % 2 ? s->y : s->spare;
    int columns = WIDTH, n = ACTIVATIONS;
    void *args[] = {&out, &s->biases[set][layer], &columns, &n};
    baseline_gemm(&transposed, s->weights[set][layer], in, out);
    bench_require(!bench_vendor.launch(s->bias_relu, ACTIVATIONS / 256, 1, 1, 256, 1, 1, 0,
                                       gpx_stream_native(s->b.stream), args, NULL),
                  "the driver's launch failed");
    in = out;
  }
}

static void graph_pass(setup *s, size_t set) {
  bench_require(!s->launch_graph(s->graphs[set], gpx_stream_native(s->b.stream)),
                "the graph failed");
}

static void gpuplex_pass(setup *s, size_t set) {
  gpx_buffer buffers[2 * LAYERS + 2] = {
      {.data = s->x, .bytes = sizeof(float[ACTIVATIONS])},
      [2 * LAYERS + 1] = {.data = s->y, .bytes = sizeof(float[ACTIVATIONS])}};
  for (size_t layer = 0; layer < LAYERS; layer++) {
    buffers[2 * layer + 1] =
        (gpx_buffer){.data = s->weights[set][layer], .bytes = sizeof(float[WIDTH][WIDTH])};
    buffers[2 * layer + 2] =
        (gpx_buffer){.data = s->biases[set][layer], .bytes = sizeof(float[WIDTH])};
  }
  gpx_run run = {
      .struct_size = sizeof run, .buffers = buffers, .buffer_count = GPXI_COUNT(buffers)};
  BENCH_OK(gpx_entry_run(s->b.stream, s->entry, &run));
}

static double sample(setup *s, void (*pass)(setup *s, size_t set)) {
  double began = bench_now();
  for (size_t set = 0; set < s->sets; set++) {
    pass(s, set);
    if (s->waits || set + 1 == s->sets) BENCH_OK(gpx_stream_sync(s->b.stream));
  }
  return (bench_now() - began) / (double)s->sets;
}

static double with_baseline(void *user) { return sample(user, ((setup *)user)->pass); }
static double with_gpuplex(void *user) { return sample(user, gpuplex_pass); }

/* One graph for each set, so that the baseline never has to update one. */
static void capture_graphs(setup *s) {
  int (*begin)(void *, int), (*end)(void *, void **),
      (*instantiate)(void **, void *, unsigned long long);
  *(void **)&begin =
      bench_vendor_symbol(&s->b, "driver", "cuStreamBeginCapture_v2", "hipStreamBeginCapture");
  *(void **)&end =
      bench_vendor_symbol(&s->b, "driver", "cuStreamEndCapture", "hipStreamEndCapture");
  *(void **)&instantiate = bench_vendor_symbol(&s->b, "driver", "cuGraphInstantiateWithFlags",
                                               "hipGraphInstantiateWithFlags");
  *(void **)&s->launch_graph =
      bench_vendor_symbol(&s->b, "driver", "cuGraphLaunch", "hipGraphLaunch");
  for (size_t set = 0; set < s->sets; set++) {
    void *stream = gpx_stream_native(s->b.stream), *graph;
    bench_require(!begin(stream, 0), "the capture did not begin");
    vendor_pass(s, set);
    bench_require(!end(stream, &graph) && !instantiate(&s->graphs[set], graph, 0),
                  "the capture failed");
  }
}

/* Makes a set's weights, and what they should give in double precision. */
static void make_set(setup *s, size_t set, const float *x) {
  static double in[ACTIVATIONS];
  double *out = s->want[set];
  for (size_t i = 0; i < ACTIVATIONS; i++) out[i] = x[i];
  for (size_t layer = 0; layer < LAYERS; layer++) {
    float *w, *bias;
    s->weights[set][layer] = bench_upload_random(&s->b, (size_t)WIDTH * WIDTH, 0.07F, &w);
    s->biases[set][layer] = bench_upload_random(&s->b, WIDTH, 0.1F, &bias);
    memcpy(in, out, sizeof in);
    for (size_t i = 0; i < ACTIVATIONS; i++) out[i] = bias[i % WIDTH];
    for (size_t i = 0; i < ACTIVATIONS; i++)
      for (size_t j = 0; j < WIDTH; j++)
        out[i / WIDTH * WIDTH + j] += in[i] * w[i % WIDTH * WIDTH + j];
    for (size_t i = 0; i < ACTIVATIONS; i++) out[i] = fmax(out[i], 0);
    free(w);
    free(bias);
  }
}

static void check(setup *s, void (*pass)(setup *s, size_t set)) {
  static float got[ACTIVATIONS];
  for (size_t set = 0; set < s->sets; set++) {
    BENCH_OK(gpx_fill(s->b.stream, s->y, &(float){NAN}, sizeof(float), ACTIVATIONS));
    pass(s, set);
    BENCH_OK(gpx_copy(s->b.stream, got, s->y, sizeof got));
    BENCH_OK(gpx_stream_sync(s->b.stream));
    for (size_t i = 0; i < ACTIVATIONS; i++)
      bench_require(fabs(got[i] - s->want[set][i]) < 2e-5, "element %zu of set %zu is %g, not %g",
                    i, set, got[i], s->want[set][i]);
  }
}

static void print_comparison(setup *s, const char *what) {
  bench_print_beside("mlp", what, bench_compare(with_baseline, with_gpuplex, s, ROUNDS));
}

static void measure_tuned(setup *s) {
  bench_report("mlp", bench_compare(with_baseline, with_gpuplex, s, ROUNDS));
  s->pass = graph_pass;
  print_comparison(s, "baseline captured as a graph");
  s->waits = true;
  print_comparison(s, "baseline captured as a graph, waiting after each pass");
  s->pass = vendor_pass;
  print_comparison(s, "waiting after each pass");
}

int main(void) {
  static setup s;
  float *x;
  bool is_tuned = bench_untuned_then_tuned();
  s.b = bench_open_gpu();
  s.entry = bench_lower(program);
  s.bias_relu = bench_baseline_kernel(&s.b, "bias_relu");
  baseline_open(&s.b);
  s.sets = GPXI_MIN(16 + 4 * s.b.info->l2_bytes / sizeof(float[LAYERS][WIDTH][WIDTH]), MAX_SETS);
  s.x = bench_upload_random(&s.b, ACTIVATIONS, 1, &x);
  s.y = bench_upload_random(&s.b, ACTIVATIONS, 1, NULL);
  s.spare = bench_upload_random(&s.b, ACTIVATIONS, 1, NULL);
  for (size_t set = 0; set < s.sets; set++) make_set(&s, set, x);
  check(&s, gpuplex_pass);
  check(&s, vendor_pass);
  capture_graphs(&s);
  check(&s, graph_pass);

  s.pass = vendor_pass;
  if (is_tuned) measure_tuned(&s);
  else print_comparison(&s, "default settings");
  check(&s, gpuplex_pass);
  free(x);
  return EXIT_SUCCESS;
}
