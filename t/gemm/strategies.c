/* Each strategy in turn, forced on random GEMMs. The kernels are compiled side by side first. */
#include <stdio.h>
#include <string.h>

#include "core/gemm/args.h"
#include "core/gemm/candidates.h"
#include "core/gemm/routine.h"
#include "core/gemm/vendor.h"
#include "core/gemm/workspace.h"
#include "t/gemm/samples.h"

static void destroy_routine(void *routine) { gpxi_gemm_routine_destroy(routine); }

/* A processor runs the matrix unit's layouts by shuffles. */
static gpxi_gemm_context *capable_context_of(const t_fixture *t) {
  gpxi_gemm_context *context = t_malloc(sizeof *context), *real = sample_context(t);
  *context = (gpxi_gemm_context){.device = t->device, .blas = real->blas, .machine = real->machine};
  context->machine.features |= GPX_BLAS_HAS_MATRIX_16 | GPX_BLAS_HAS_MATRIX_F64;
  return context;
}

static gpx_status start_compile(const gpxi_buffer *source, void *device) {
  gpx_module *module;
  GPXI_TRY(gpxi_gemm_source_module(source, NULL, 0, &module));
  gpx_status status = gpx_module_prepare(module, device, NULL);
  gpx_module_release(module);
  return status;
}

static bool check_call(const t_fixture *t, const gpxi_gemm_routine *routine,
                       const gpx_gemm_desc *desc, trial_options options) {
  trial *x = trial_prepare(t, *desc, options);
  gpxi_workspace workspace;
  OK(gpxi_workspace_take(sample_context(t), t->stream, false, routine->workspace_bytes,
                         !routine->vendor, &workspace));
  OK(gpxi_workspace_return(t->stream, &workspace,
                           gpxi_gemm_routine_run(t->stream, routine, &x->args, workspace.memory)));
  return trial_verify(x, routine->name);
}

/* Several calls, so that what one leaves in the workspace counts. After the first, the operands
 * hold NaN and infinity, and beta is 1, neither and 0 in turn. */
static void check_routine(const t_fixture *t, gpxi_gemm_routine *routine, const gpx_gemm_desc *desc,
                          uint64_t *state, int offset) {
  routine->swapped = desc->order == GPX_ROW_MAJOR;
  int first = t_random(state) % 2 ? 3 : 0;
  for (int round = 0; round < 4; round++) {
    trial_options options = round ? trial_non_finite_options(desc, first + round - 1)
                                  : trial_random_options(state, desc);
    options.offset = offset;
    if (!check_call(t, routine, desc, options)) return;
  }
}

static void check_samples(const t_fixture *t, gpxi_gemm_context *context, const sample *samples,
                          size_t count) {
  uint64_t state = 3;
  for (size_t i = 0; i < count; i++) {
    gpx_gemm_desc normal = sample_normalized(&samples[i].desc);
    OK(gpxi_strategy_sources(&normal, &context->machine, &samples[i].strategy, start_compile,
                             t->device));
  }
  for (size_t i = 0; i < count; i++) {
    gpx_gemm_desc normal = sample_normalized(&samples[i].desc);
    gpxi_gemm_routine *routine;
    bool general = samples[i].strategy.kind == GPXI_STRATEGY_GENERAL;
    if (!CHECK_OK(
            gpxi_gemm_routine_create(context, &normal, &samples[i].strategy, !general, &routine)))
      continue;
    check_routine(t, t_defer(destroy_routine, routine), &samples[i].desc, &state, general);
  }
}

static void generated_kernels_of_every_family(const t_fixture *t) {
  gpxi_gemm_context *context = capable_context_of(t);
  size_t count = SAMPLE_FAMILIES * (size_t)trial_effort();
  sample *samples = t_malloc(count * sizeof *samples);
  for (size_t i = 0; i < count; i++) samples[i] = sample_generated(&context->machine, i);
  check_samples(t, context, samples, count);
}

/* A processor is also given the kernel that GPUs get. */
static void the_general_kernel(const t_fixture *t) {
  size_t count = 3 * (size_t)trial_effort();
  for (int as_gpu = 0; as_gpu <= sample_context(t)->machine.is_cpu; as_gpu++) {
    gpxi_gemm_context *context = capable_context_of(t);
    sample *samples = t_malloc(count * sizeof *samples);
    if (as_gpu) context->machine.is_cpu = false;
    for (size_t i = 0; i < count; i++) samples[i] = sample_general(i + (size_t)as_gpu * count);
    check_samples(t, context, samples, count);
  }
}

/* False if the library, or the rules of precision, leave it out. */
static bool try_vendor(const t_fixture *t, const gpx_gemm_desc *desc, gpxi_strategy strategy,
                       uint64_t *state, gpxi_gemm_routine **routine) {
  gpx_gemm_desc normal = sample_normalized(desc);
  gpx_status status =
      gpxi_gemm_routine_create(sample_context(t), &normal, &strategy, true, routine);
  if (status == GPX_ERROR_UNAVAILABLE) t_skip("%s", gpx_last_error());
  if (status == GPX_ERROR_UNSUPPORTED) return false;
  OK(status);
  check_routine(t, t_defer(destroy_routine, *routine), desc, state, 0);
  return true;
}

static void every_packing_of_the_vendor(const t_fixture *t) {
  const struct {
    gpx_type type, c_type;
    gpxi_packing packing;
  } kinds[] = {
      {GPX_F32, GPX_F32, {.own_epilogue = 1}},
      {GPX_F32, GPX_F32, {.copy = {1, 0}}},
      {GPX_F32, GPX_F32, {{1, 1}, .product_type = GPX_F32, .pad = {1, 1, 0}, .panel_kib = 1}},
      {GPX_F32, GPX_F32, {.copy = {0, 1}, .product_type = GPX_F32, .panel_kib = 1}},
      {GPX_F32, GPX_F32, {{1, 1}, GPX_F64, GPX_F64, .own_epilogue = 1}},
      {GPX_F32, GPX_BF16, {.product_type = GPX_F32, .own_epilogue = 1, .panel_kib = 1}},
      {GPX_F16, GPX_F16, {{1, 1}, GPX_F32, GPX_F32, .pad = {1, 1, 1}, .own_epilogue = 1}},
      {GPX_COMPLEX_F32,
       GPX_COMPLEX_F32,
       {{1, 1}, .product_type = GPX_COMPLEX_F32, .pad = {1, 1, 1}}},
      {GPX_F16, GPX_F16, {{1, 1}, .product_type = GPX_F16, .pad = {1, 1, 1}}},
      {GPX_BF16, GPX_BF16, {.product_type = GPX_BF16, .panel_kib = 1}},
      {GPX_I8, GPX_F32, {{1, 1}, .product_type = GPX_I32, .pad = {1, 1, 1}, .own_epilogue = 1}},
  };
  enum { IN_EVERY_LIBRARY = 8 };
  uint64_t state = 4;
  for (size_t kind = 0; kind < GPXI_COUNT(kinds); kind++) {
    int ran = 0;
    for (int i = 0; i < 200 && ran < 4 * trial_effort(); i++) {
      gpx_gemm_desc g = trial_random_desc(&state, kinds[kind].type, kinds[kind].c_type, 50, 1);
      gpxi_gemm_routine *routine;
      ran += try_vendor(t, &g, (gpxi_strategy){.packing = kinds[kind].packing}, &state, &routine);
    }
    if (kind < IN_EVERY_LIBRARY || !sample_context(t)->machine.is_cpu)
      CHECKF(ran, "packing %zu never applied", kind);
  }
}

/* The copies that 16-bit operands take by whole words, which OpenBLAS never asks for. */
static void unaligned_copies_keep_every_bit(const t_fixture *t) {
  enum { ROWS = 45, COLUMNS = 9, FROM_LD = 47, TO_LD = 53, COUNT = TO_LD * COLUMNS + 8 };
  gpxi_buffer source = {0};
  gpxi_gemm_kernel kernel;
  gpxi_gemm_source_copy(&source, GPX_BF16, GPX_BF16);
  OK(gpxi_gemm_kernel_load(t->device, &source, true, "gpuplex_gemm_copy", &kernel));
  uint16_t from[COUNT];
  for (size_t i = 0; i < COUNT; i++) from[i] = (uint16_t)(i * 257 + 1);
  uint16_t *to = t_upload(t, NULL, sizeof from);
  gemm_copies copies = {{{.from = t_upload(t, from, sizeof from),
                          .to = to + 3,
                          .rows = ROWS,
                          .columns = COLUMNS,
                          .to_rows = ROWS + 2,
                          .to_columns = COLUMNS,
                          .batch = 1,
                          .from_ld = FROM_LD + 1,
                          .to_ld = TO_LD}}};
  CHECK_OK(gpxi_gemm_kernel_queue(t->stream, &kernel, gpx_dims_1d(32, 32), &copies));
  const uint16_t *got = t_download(t, to, sizeof from);
  gpxi_gemm_kernel_release(&kernel);
  int wrong = 0;
  for (int i = 0; i < TO_LD * COLUMNS; i++) {
    int row = i % TO_LD, at = i / TO_LD * (FROM_LD + 1) + row;
    wrong += got[i + 3] != (row < ROWS ? from[at] : row < ROWS + 2 ? 0 : UINT16_MAX);
  }
  CHECK_EQ(wrong, 0);
}

static gpx_status add_name(const char *name, void *names) {
  gpxi_strings_add(names, name);
  return GPX_OK;
}

static size_t check_algorithms(const t_fixture *t, const gpx_gemm_desc *desc, uint64_t *state) {
  gpxi_gemm_routine *routine;
  gpxi_strategy strategy = {0};
  if (!try_vendor(t, desc, strategy, state, &routine)) return 0;
  trial *x = trial_prepare(t, *desc, TRIAL_PLAIN);
  gpx_blas_call call = gpxi_gemm_call(&x->args, routine->swapped, routine->c_type);
  gpxi_strings names = {0};
  if (routine->workspace_bytes) call.workspace = t_upload(t, NULL, routine->workspace_bytes);
  CHECK_OK(gpxi_vendor_algorithms(routine->vendor, &call, add_name, &names));
  size_t count = names.count;
  for (size_t i = 0; i < count; i++) {
    snprintf(strategy.algorithm, sizeof strategy.algorithm, "%s", names.items[i]);
    CHECKF(try_vendor(t, desc, strategy, state, &routine), "%s was listed but is refused",
           names.items[i]);
  }
  gpxi_strings_free(&names);
  return count;
}

static void every_algorithm_of_the_vendor(const t_fixture *t) {
  if (!sample_context(t)->blas.list_algorithms) t_skip("its library has one algorithm");
  uint64_t state = 5;
  size_t count = 0;
  for (size_t i = 0; i < 12 * (size_t)trial_effort(); i++) {
    gpx_gemm_desc g =
        trial_random_desc(&state, trial_types[i % 9][0], trial_types[i % 9][1], 32, i % 3 ? 16 : 1);
    if (i % 2) g.bias = g.activation = 0, g.stride_bias = 0;
    count += check_algorithms(t, &g, &state);
  }
  /* Deep enough for those that split k. */
  count += check_algorithms(t, &TRIAL_DESC(.type = GPX_F16, .m = 8, .n = 8, .k = 4096), &state);
  CHECK(count > 0);
}

static void every_strategy_for_long_i8_sums(const t_fixture *t) {
  const gpx_gemm_desc g = TRIAL_DESC(.type = GPX_I8, .c_type = GPX_F32, .op_a = GPX_OP_TRANSPOSE,
                                     .m = 1, .n = 1, .k = 140000);
  const gpxi_tiling dot = {{1, 1}, {1, 1, 32}, .batch_lanes = 1, .unroll = 1, .split = 2};
  const gpxi_strategy strategies[] = {{.kind = GPXI_STRATEGY_GENERATED, .tiling = dot},
                                      {.kind = GPXI_STRATEGY_GENERAL}};
  gpx_gemm_desc normal = sample_normalized(&g);
  gpxi_gemm_routine *routine;
  void *ones = t_upload(t, memset(t_malloc((size_t)g.k), 127, (size_t)g.k), (size_t)g.k);
  gpx_gemm_args args = {sizeof args, .a = ones, .b = ones, .d = t_upload(t, NULL, sizeof(float))};
  /* On a GPU the general kernel takes 4096 times the work, which the simulated one is too slow for.
   */
  bool quick = t->info->capabilities & (GPX_IS_CPU | GPX_CAN_OVERLAP_LAUNCHES);
  for (size_t i = 0; i < (quick ? GPXI_COUNT(strategies) : 1); i++) {
    OK(gpxi_gemm_routine_create(sample_context(t), &normal, &strategies[i], true, &routine));
    t_defer(destroy_routine, routine);
    size_t bytes = routine->workspace_bytes + 1;
    OK(gpxi_gemm_routine_run(t->stream, routine, &args, t_upload(t, t_malloc(bytes), bytes)));
    CHECK(*(float *)t_download(t, args.d, sizeof(float)) == (float)(127 * 127 * g.k));
  }
  const gpxi_strategy narrow = {.packing = {.product_type = GPX_I32, .own_epilogue = 1}};
  CHECK_EQ(gpxi_gemm_routine_create(sample_context(t), &normal, &narrow, true, &routine),
           GPX_ERROR_UNSUPPORTED);
}

static void unsound_strategies_are_refused(const t_fixture *t) {
  const gpxi_tiling good = {{1, 1}, {8, 4, 1}, .batch_lanes = 1, .unroll = 1, .split = 1};
  gpxi_strategy bad[8] = {{.kind = 99},
                          {.packing = {.product_type = GPX_F16, .own_epilogue = 1}},
                          {.packing = {{1, 1}, .operand_type = GPX_BF16}},
                          {.algorithm = "no such"}};
  for (size_t i = 4; i < GPXI_COUNT(bad); i++)
    bad[i] = (gpxi_strategy){GPXI_STRATEGY_GENERATED, good, .algorithm = ""};
  bad[4].tiling.lanes[GPXI_M] = 3;
  bad[5].tiling.unroll = 0;
  bad[6].tiling.split = 100; /* some blocks would have no k */
  bad[7].tiling.tile[GPXI_M] = UINT32_MAX;
  gpx_gemm_desc normal = sample_normalized(&TRIAL_DESC(.type = GPX_F32, .m = 8, .n = 8, .k = 8));
  for (size_t i = 0; i < GPXI_COUNT(bad); i++) {
    gpxi_gemm_routine *routine;
    gpx_status status =
        gpxi_gemm_routine_create(sample_context(t), &normal, &bad[i], true, &routine);
    CHECKF(status == GPX_ERROR_UNSUPPORTED || status == GPX_ERROR_UNAVAILABLE, "%zu gave %d", i,
           status);
    CHECK(!routine);
  }
}

int main(void) {
  static const t_case cases[] = {
      T_CASE(generated_kernels_of_every_family), T_CASE(the_general_kernel),
      T_CASE(every_packing_of_the_vendor),       T_CASE(unaligned_copies_keep_every_bit),
      T_CASE(every_algorithm_of_the_vendor),     T_CASE(unsound_strategies_are_refused),
      T_CASE(every_strategy_for_long_i8_sums),
  };
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
