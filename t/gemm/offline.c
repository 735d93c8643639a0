/* With no GPU: the vendors' compilers take every kind of generated kernel, and kernels compiled
 * ahead of time serve a process that has no compiler. */
#include "core/gemm/candidates.h"
#include "core/gemm/routine.h"
#include "t/gemm/samples.h"

enum { MOST_KERNELS = 1024 };

typedef struct batch {
  const char *target;
  gpx_future *done[MOST_KERNELS];
  size_t count;
} batch;

static void release_future(void *future) { gpx_future_release(future); }

static gpx_status start_compile(const gpxi_buffer *source, void *user) {
  batch *b = user;
  gpx_module *module;
  REQUIRE(b->count < MOST_KERNELS);
  GPXI_TRY(gpxi_gemm_source_module(source, NULL, 0, &module));
  gpx_status status = gpx_module_prepare_for(module, b->target, &b->done[b->count]);
  t_defer(release_future, b->done[b->count++]);
  gpx_module_release(module);
  return status;
}

static void add_sample(batch *b, const gpxi_machine *machine, sample s) {
  gpx_gemm_desc normal = sample_normalized(&s.desc);
  OK(gpxi_strategy_sources(&normal, machine, &s.strategy, start_compile, b));
}

static void add_helpers(batch *b) {
  gpxi_buffer sources[4] = {0};
  gpxi_gemm_source_copy(&sources[0], GPX_F16, GPX_F16);
  gpxi_gemm_source_copy(&sources[1], GPX_BF16, GPX_F32);
  gpxi_gemm_source_finish(&sources[2], GPX_F32, GPX_F16);
  gpxi_gemm_source_scratch(&sources[3], GPX_F16, GPX_F32);
  for (size_t i = 0; i < GPXI_COUNT(sources); i++) {
    CHECK_OK(start_compile(&sources[i], b));
    gpxi_buffer_free(&sources[i]);
  }
}

static void compile_for(const char *backend, const char *architecture) {
  t_need_compiler(backend);
  const gpxi_plugin *plugin;
  OK(gpxi_plugin_get(backend, &plugin));
  batch *b = t_malloc(sizeof *b);
  b->target = t_format("%s:%s", backend, architecture);
  add_helpers(b);
  if (gpx_future_wait(b->done[0], GPX_FOREVER, NULL) == GPX_ERROR_UNSUPPORTED)
    t_skip("%s", gpx_last_error());
  gpxi_machine machine =
      gpxi_machine_typical(false, gpxi_gemm_target_features(plugin, architecture));
  for (size_t i = 0; i < (size_t)trial_effort(); i++) add_sample(b, &machine, sample_general(i));
  for (size_t i = 0; i < SAMPLE_FAMILIES * (size_t)trial_effort(); i++)
    if (machine.features || i % SAMPLE_FAMILIES < SAMPLE_PORTABLE_FAMILIES)
      add_sample(b, &machine, sample_generated(&machine, i));
  for (size_t i = 0; i < b->count; i++) CHECK_OK(gpx_future_wait(b->done[i], GPX_FOREVER, NULL));
}

#define COMPILES_FOR(backend, architecture)                                                        \
  static void the_kernels_compile_for_##architecture(const t_fixture *t) {                         \
    (void)t;                                                                                       \
    compile_for(backend, #architecture);                                                           \
  }
COMPILES_FOR("cuda", sm_75)
COMPILES_FOR("cuda", sm_80)
COMPILES_FOR("cuda", sm_90)
COMPILES_FOR("hip", gfx90a)
COMPILES_FOR("hip", gfx942)
COMPILES_FOR("hip", gfx1100)

/* The shapes of a class differ from those of the benchmark on purpose. */
static void every_class_of_shapes_gets_a_guess_that_fits(const t_fixture *t) {
  (void)t;
  const int64_t shapes[][3] = {{1, 1, 1},      {1003, 1, 777}, {3, 1200, 520},
                               {4, 3, 100017}, {100001, 4, 3}, {33, 40, 50}};
  for (uint64_t features = 0; features <= 7; features += 7)
    for (size_t i = 0; i < GPXI_COUNT(shapes) * 7; i++) {
      gpxi_machine machine = gpxi_machine_typical(false, features);
      const int64_t *size = shapes[i % GPXI_COUNT(shapes)];
      gpxi_strategy guess;
      gpxi_geometry g;
      gpx_gemm_desc desc = sample_normalized(&TRIAL_DESC(.type = trial_types[i % 7][0],
                                                         .op_a = i / 2 % 2, .op_b = i / 4 % 2,
                                                         .m = size[0], .n = size[1], .k = size[2]));
      CHECK(gpxi_guess_strategy(&desc, &machine, &guess) &&
            gpxi_geometry_exact(&desc, &machine, &guess.tiling, &g));
    }
}

static void free_buffer(void *buffer) { gpxi_buffer_free(buffer); }

static void prebuilt_kernels_need_no_compiler(const t_fixture *t) {
  gpx_gemm_desc g = TRIAL_DESC(.type = GPX_F32, .order = GPX_ROW_MAJOR, .m = 8, .n = 64, .k = 96,
                               .bias = GPX_BIAS_PER_COLUMN, .activation = GPX_ACTIVATION_GELU);
  const char *target = t_format("%s:%s", t->device->plugin->name, t->info->target);
  gpxi_buffer *prebuilt = t_defer(free_buffer, t_malloc(sizeof *prebuilt));
  OK(gpxi_gemm_prebuild(&g, true, &target, 1, prebuilt));
  CHECK_FAILS(gpxi_gemm_adopt(prebuilt->data, prebuilt->size - 1), GPX_ERROR_INVALID_IMAGE,
              "damaged");
  for (int again = 0; again < 2; again++) OK(gpxi_gemm_adopt(prebuilt->data, prebuilt->size));
  uint64_t asked = t_stat("compiles") + t_stat("memory_hits") + t_stat("disk_hits");
  gpx_gemm_plan *plan;
  OK(gpx_gemm_plan_create(t->device, &g, &plan));
  if (!(t->info->capabilities & GPX_IS_CPU))
    CHECK_CONTAINS(gpx_gemm_plan_strategy(plan), "generated");
  gpx_gemm_plan_release(plan);
  trial_run(t, g, TRIAL_PLAIN);
  trial_run(t, g, (trial_options){{1, 0}, {1, 0}, .separate = true, .offset = 1});
  trial_run(t, g, (trial_options){.beta = {1, 0}});
  CHECK_EQ(t_stat("compiles") + t_stat("memory_hits") + t_stat("disk_hits"), asked);
}

int main(void) {
  static const t_case units[] = {
      T_CASE(the_kernels_compile_for_sm_75),
      T_CASE(the_kernels_compile_for_sm_80),
      T_CASE(the_kernels_compile_for_sm_90),
      T_CASE(the_kernels_compile_for_gfx90a),
      T_CASE(the_kernels_compile_for_gfx942),
      T_CASE(the_kernels_compile_for_gfx1100),
      T_CASE(every_class_of_shapes_gets_a_guess_that_fits),
  };
  static const t_case cases[] = {T_CASE(prebuilt_kernels_need_no_compiler)};
  t_run_unit(units, GPXI_COUNT(units));
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
