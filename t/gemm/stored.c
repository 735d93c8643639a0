/* What release 1.0.0 stored is still found and used. The files in stored/1.0.0 were written by that
 * release and are never made again:
 *
 *   cache/       by `gpuplex tune` on the shapes below, on the two devices below;
 *   layer.gpxe   by `gpuplex compile layer.gpx` for cuda:sm_90, hip:gfx90a and host:x86-64.
 *
 * If a case here fails after a change to source.c or geometry.c, that change has orphaned users'
 * files: see core/gemm/source.h. */
#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/gemm/candidates.h"
#include "core/gemm/prebuilt.h"
#include "core/gemm/routine.h"
#include "core/gemm/stored.h"
#include "core/runtime/executable/executable.h"
#include "t/gemm/samples.h"

#define RELU_LAYER                                                                                 \
  .order = GPX_ROW_MAJOR, .bias = GPX_BIAS_PER_COLUMN, .activation = GPX_ACTIVATION_RELU
#define SHAPE(...)                                                                                 \
  { .struct_size = sizeof(gpx_gemm_desc), __VA_ARGS__ }

enum { SM_90_FEATURES = GPX_BLAS_HAS_MATRIX_16 | GPX_BLAS_HAS_MATRIX_F64 | GPX_BLAS_HAS_CLUSTERS };

typedef struct tuned_device {
  gpx_device_info info;
  const char *library;
  struct tuned_shape {
    gpx_gemm_desc desc;
    const char *strategy;
  } shapes[7]; /* up to one with no strategy */
} tuned_device;

static const tuned_device tuned_devices[] = {
    {{.backend = "host",
      .name = "AMD EPYC",
      .target = "x86-64-v4:warp32",
      .multiprocessors = 2,
      .warp_size = 32},
     "OpenBLAS 0.3.21",
     {{SHAPE(.type = GPX_F32, .op_a = GPX_OP_TRANSPOSE, .m = 16, .n = 4, .k = 20000),
       "generated tile=1x2 threads=16x2x1 unroll=8 split=4 prefetch"},
      {SHAPE(.type = GPX_F32, .m = 8, .n = 8, .k = 8, .batching = GPX_BATCH_STRIDED,
             .batch_count = 500, .stride_a = 64, .stride_b = 64, .stride_c = 64),
       "vendor"},
      {SHAPE(.type = GPX_F32, .m = 4, .n = 64, .k = 256, RELU_LAYER), "vendor +epilogue"}}},
    {{.backend = "cuda",
      .name = "NVIDIA H200",
      .target = "sm_90",
      .multiprocessors = 132,
      .warp_size = 32},
     "cuBLAS 13.1.0",
     {{SHAPE(.type = GPX_BF16, .op_a = GPX_OP_TRANSPOSE, .m = 4096, .n = 1, .k = 4096),
       "generated tile=2x1 threads=16x1x32 unroll=4"},
      {SHAPE(.type = GPX_F32, .m = 8, .n = 256, .k = 512, RELU_LAYER),
       "generated tile=1x1 mma-warps=1x1x32 unroll=1 prefetch"},
      {SHAPE(.type = GPX_F32, .m = 64, .n = 64, .k = 64),
       "generated tile=1x1 mma-warps=1x2x4 unroll=1 prefetch"},
      {SHAPE(.type = GPX_F16, .m = 1023, .n = 1025, .k = 1027),
       "vendor algorithm=lt0 copy=AB pad=mk via=f16"},
      {SHAPE(.type = GPX_BF16, .op_a = GPX_OP_TRANSPOSE, .m = 2304, .n = 4096, .k = 768),
       "vendor algorithm=lt4"},
      {SHAPE(.type = GPX_BF16, .m = 512, .n = 1024, .k = 1024, RELU_LAYER), "vendor +relu"}}},
};

static const tuned_device *impersonated;

static gpx_status emit_library(gpx_text_fn emit, void *user) {
  return emit(impersonated->library, user);
}

/* Makes the context look for that device's results, whichever device it is really for. */
static void impersonate(gpxi_gemm_context *context, const tuned_device *device) {
  impersonated = device;
  context->info = &device->info;
  context->blas.identity = emit_library;
}

static void stop_impersonating(void *user) {
  gpxi_gemm_context *context = user;
  context->info = &context->device->info;
  context->blas.identity = context->device->vtable->blas->identity;
}

static void close_folder(void *folder) { closedir(folder); }

/* A copy, since the cache writes to its folder. */
static void use_the_stored_cache(void) {
  const char *from = t_source_path("t/gemm/stored/1.0.0/cache"), *to = t_temp_dir();
  DIR *folder = opendir(from);
  REQUIRE(folder);
  t_defer(close_folder, folder);
  for (struct dirent *entry; (entry = readdir(folder));) {
    if (entry->d_name[0] == '.') continue;
    size_t size;
    const char *bytes = t_read_file(t_format("%s/%s", from, entry->d_name), &size);
    const char *copy = t_format("%s/%s", to, entry->d_name);
    OK(gpxi_file_replace(copy, bytes, size));
    REQUIRE(chmod(copy, S_IRUSR | S_IWUSR) == 0);
  }
  t_setting("GPUPLEX_CACHE_DIR", to);
}

static void tuning_results_are_read_for_their_own_device_only(const t_fixture *t) {
  (void)t;
  use_the_stored_cache();
  for (size_t i = 0; i < GPXI_COUNT(tuned_devices); i++)
    for (const struct tuned_shape *s = tuned_devices[i].shapes; s->strategy; s++) {
      gpxi_gemm_context context = {0};
      gpx_gemm_desc desc = sample_normalized(&s->desc);
      gpxi_strategy strategy;
      char name[GPXI_STRATEGY_NAME_SIZE] = "none";
      impersonate(&context, &tuned_devices[i]);
      if (gpxi_choice_load(&context, &desc, &strategy))
        gpxi_gemm_routine_name(&desc, &strategy, name);
      CHECKF(strcmp(name, s->strategy) == 0, "%s is read as %s", s->strategy, name);
      impersonate(&context, &tuned_devices[!i]);
      CHECK(!gpxi_choice_load(&context, &desc, &strategy));
    }
}

static void release_plan(void *plan) { gpx_gemm_plan_release(plan); }

/* Under `wait`, a result that was not found would be tuned again. */
static void tuning_results_are_used(const t_fixture *t) {
  const tuned_device *device = &tuned_devices[!(t->info->capabilities & GPX_IS_CPU)];
  if (device != tuned_devices && strcmp(t->info->target, device->info.target) != 0)
    t_skip("nothing was tuned for %s", t->info->target);
  trial_need_blas(t->info->backend);
  use_the_stored_cache();
  t_setting("GPUPLEX_TUNE", "wait");
  impersonate(t_defer(stop_impersonating, sample_context(t)), device);
  uint64_t tunings = t_stat("gemm_tunings");
  for (const struct tuned_shape *s = device->shapes; s->strategy; s++) {
    gpx_gemm_plan *plan;
    OK(gpx_gemm_plan_create(t->device, &s->desc, &plan));
    const char *name = gpx_gemm_plan_strategy(t_defer(release_plan, plan));
    CHECKF(strcmp(name, s->strategy) == 0, "%s is taken for %s", name, s->strategy);
    if (s->desc.m * s->desc.n * s->desc.k > 1 << 24) continue; /* too slow for the reference */
    trial *x = trial_prepare(t, s->desc, TRIAL_PLAIN);
    OK(gpx_gemm_run(t->stream, plan, &x->args));
    trial_verify(x, name);
  }
  CHECK_EQ(t_stat("gemm_tunings"), tunings);
}

static const gpx_gemm_desc layer =
    SHAPE(.type = GPX_F32, .op_b = GPX_OP_TRANSPOSE, .m = 4, .n = 64, .k = 256, RELU_LAYER);

static void release_executable(void *executable) { gpx_executable_release(executable); }

static gpx_executable *load_layer(void) {
  gpx_executable *executable;
  OK(gpx_executable_from_file(t_source_path("t/gemm/stored/1.0.0/layer.gpxe"), &executable));
  return t_defer(release_executable, executable);
}

static gpx_status check_saved(const gpxi_buffer *source, void *unused) {
  (void)unused;
  gpx_image images[GPXI_MOST_PREBUILT_IMAGES];
  CHECKF(gpxi_prebuilt_images(gpxi_gemm_source_digest(source), images) > 0,
         "this kernel is not found:\n%s", source->data);
  return GPX_OK;
}

/* This needs no device, so every machine notices a change that would orphan any backend's kernels.
 */
static void saved_kernels_and_choices_are_found_for_every_target(const t_fixture *t) {
  (void)t;
  const struct {
    gpx_device_info info;
    gpxi_machine machine;
  } targets[] = {{{.backend = "cuda"}, gpxi_machine_typical(false, SM_90_FEATURES)},
                 {{.backend = "hip"}, gpxi_machine_typical(false, 0)},
                 {{.backend = "host"}, gpxi_machine_typical(true, 0)}};
  gpx_gemm_desc desc = sample_normalized(&layer);
  OK(gpxi_executable_adopt_gemm_kernels(load_layer()));
  for (size_t i = 0; i < GPXI_COUNT(targets); i++) {
    const gpxi_gemm_context context = {.info = &targets[i].info, .machine = targets[i].machine};
    gpxi_strategy needed[GPXI_MOST_FALLBACKS + 2];
    size_t count = gpxi_fallback_strategies(&desc, needed);
    needed[count++] = (gpxi_strategy){.kind = GPXI_STRATEGY_NO_PRODUCT};
    /* No choice is saved for a CPU. */
    if (!context.machine.is_cpu && CHECK(gpxi_prebuilt_strategy(&context, &desc, &needed[count])))
      CHECK_EQ(needed[count++].kind, GPXI_STRATEGY_GENERATED);
    for (size_t j = 0; j < count; j++)
      OK(gpxi_strategy_sources(&desc, &context.machine, &needed[j], check_saved, NULL));
  }
}

static uint64_t compiler_requests(void) {
  return t_stat("compiles") + t_stat("memory_hits") + t_stat("disk_hits");
}

static void a_saved_executable_runs_on_its_own_kernels(const t_fixture *t) {
  t_need_no_checks(t);
  const char *target = t->info->target;
  if (strcmp(target, "sm_90") != 0 && !gpxi_starts_with(target, "gfx90a") &&
      !(gpxi_starts_with(target, "x86-64") && t->info->warp_size == 32))
    t_skip("the executable has no code for %s", target);
  gpx_entry *entry = gpx_executable_entry_at(load_layer(), 0);
  trial *x = trial_prepare(t, layer, (trial_options){.alpha = {1, 0}, .non_finite = true});
  gpx_buffer buffers[] = {{.data = x->a.device, .bytes = sizeof(float[4][256])},
                          {.data = x->b.device, .bytes = sizeof(float[64][256])},
                          {.data = x->bias.device, .bytes = sizeof(float[64])},
                          {.data = x->d.device, .bytes = sizeof(float[4][64])}};
  gpx_run run = {
      .struct_size = sizeof run, .buffers = buffers, .buffer_count = GPXI_COUNT(buffers)};
  uint64_t requests = compiler_requests();
  t_setting("GPUPLEX_LOG", "debug");
  t_log_capture();
  OK(gpx_entry_run(t->stream, entry, &run));
  trial_verify(x, "the saved executable");
  if (!(t->info->capabilities & GPX_IS_CPU)) CHECK_CONTAINS(t_log_text(), "256: generated tile=");
  /* Its fallbacks: for unaligned operands, for a separate C and for an alpha of 0. */
  trial_run(t, layer, (trial_options){{1, 0}, {1, 0}, .separate = true, .offset = 1});
  trial_run(t, layer, (trial_options){.beta = {2, 0}});
  CHECK_EQ(compiler_requests(), requests);
}

static void free_buffer(void *buffer) { gpxi_buffer_free(buffer); }

static gpx_status add_digest(const gpxi_buffer *source, void *digests) {
  gpxi_digest digest = gpxi_gemm_source_digest(source);
  gpxi_buffer_add(digests, &digest, sizeof digest);
  return GPX_OK;
}

/* Adds the keys of the fallbacks' kernels, and of each of these tilings that suits the GEMM. */
static void add_keys(const gpx_gemm_desc *desc, const gpxi_machine *machine, gpxi_buffer *digests) {
  static const gpxi_tiling tilings[] = {
      {{2, 1}, {2, 1, 64}, .batch_lanes = 1, .unroll = 2, .split = 1, .prefetch = 1},
      {{2, 2}, {4, 4, 4}, .batch_lanes = 1, .unroll = 2, .stages = 3, .split = 20},
      {{3, 2}, {4, 2, 1}, .batch_lanes = 4, .unroll = 1, .split = 1},
      {{2, 1},
       {1, 1, 4},
       .batch_lanes = 1,
       .unroll = 1,
       .stages = 2,
       .split = 4,
       .matrix_unit = 1,
       .cluster = 1},
  };
  gpxi_strategy strategies[GPXI_MOST_FALLBACKS + GPXI_COUNT(tilings)];
  size_t count = gpxi_fallback_strategies(desc, strategies);
  for (size_t i = 0; i < GPXI_COUNT(tilings); i++)
    if (gpxi_geometry_exact(desc, machine, &tilings[i], &(gpxi_geometry){0}))
      strategies[count++] = (gpxi_strategy){.kind = GPXI_STRATEGY_GENERATED, .tiling = tilings[i]};
  for (size_t i = 0; i < count; i++)
    OK(gpxi_strategy_sources(desc, machine, &strategies[i], add_digest, digests));
}

/* The executable has only f32 kernels. For the other types and options, this is the hash that the
 * same loop gives with release 1.0.0's library. */
static void every_kind_of_kernel_keeps_its_key(const t_fixture *t) {
  (void)t;
  const gpxi_machine machines[] = {gpxi_machine_typical(false, SM_90_FEATURES),
                                   gpxi_machine_typical(false, 0), gpxi_machine_typical(true, 0)};
  gpxi_buffer *digests = t_defer(free_buffer, t_malloc(sizeof *digests));
  for (size_t pair = 0; pair < TRIAL_TYPE_PAIRS; pair++)
    for (uint32_t form = 0; form < 4; form++) {
      gpx_gemm_desc desc = sample_normalized(
          &TRIAL_DESC(.type = trial_types[pair][0], .c_type = trial_types[pair][1],
                      .op_a = form % 2, .op_b = form / 2, .bias = form % 3, .m = 48, .n = 24,
                      .k = 5120));
      for (size_t i = 0; i < GPXI_COUNT(machines); i++) add_keys(&desc, &machines[i], digests);
    }
  CHECK_EQ(gpxi_hash64(digests->data, digests->size), 0xc4b2cb63ff0f47bb);
}

static void stored_choices_keep_their_meaning(const t_fixture *t) {
  (void)t;
  const char *const names[] = {
      "generated tile=4x2 mma-warps=1x2x8 unroll=2 stages=3 cluster=4 prefetch",
      "vendor algorithm=lt3 copy=AB:f32 pad=mk via=f32 panel=64K +epilogue"};
  size_t size;
  const char *bytes = t_read_file(t_source_path("t/gemm/stored/choices.v1"), &size);
  gpxi_reader in = {.next = bytes, .left = size};
  gpxi_buffer *again = t_defer(free_buffer, t_malloc(sizeof *again));
  for (size_t i = 0; i < GPXI_COUNT(names); i++) {
    gpxi_strategy strategy;
    char name[GPXI_STRATEGY_NAME_SIZE];
    gpxi_strategy_read(&in, &strategy);
    gpxi_strategy_name(&strategy, name);
    CHECK_CONTAINS(name, names[i]);
    gpxi_strategy_write(again, &strategy);
  }
  CHECK(again->size == size && memcmp(again->data, bytes, size) == 0);
}

static void stored_kernels_are_found_by_their_digest(const t_fixture *t) {
  (void)t;
  size_t size;
  const char *bytes = t_read_file(t_source_path("t/gemm/stored/prebuilt.v1"), &size);
  gpx_image images[GPXI_MOST_PREBUILT_IMAGES];
  OK(gpxi_gemm_adopt(bytes, size));
  REQUIRE(gpxi_prebuilt_images((gpxi_digest){1, 2}, images) == 1);
  CHECK_CONTAINS(images[0].data, "a module package");
  CHECK_EQ(gpxi_prebuilt_images((gpxi_digest){2, 1}, images), 0);
}

int main(void) {
  static const t_case units[] = {
      T_CASE(tuning_results_are_read_for_their_own_device_only),
      T_CASE(saved_kernels_and_choices_are_found_for_every_target),
      T_CASE(every_kind_of_kernel_keeps_its_key),
      T_CASE(stored_choices_keep_their_meaning),
      T_CASE(stored_kernels_are_found_by_their_digest),
  };
  static const t_case cases[] = {T_CASE(a_saved_executable_runs_on_its_own_kernels),
                                 T_CASE(tuning_results_are_used)};
  t_run_unit(units, GPXI_COUNT(units));
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
