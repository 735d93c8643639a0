#include "t/gemm/samples.h"

#include <stdlib.h>

typedef struct family {
  gpx_type type; /* none: each in turn */
  bool staged, matrix_unit, lanes_k, batch_lanes;
  uint32_t split;
} family;

static const family families[SAMPLE_FAMILIES] = {
    {.split = 1},
    {.batch_lanes = true, .split = 1},
    {.lanes_k = true, .split = 1},
    {.lanes_k = true, .split = 3},
    {.split = 37},
    {.staged = true, .split = 1},
    {.staged = true, .lanes_k = true, .split = 2},
    {GPX_F16, .matrix_unit = true, .split = 1},
    {GPX_BF16, .matrix_unit = true, .lanes_k = true, .split = 2},
    {GPX_F16, .staged = true, .matrix_unit = true, .lanes_k = true, .split = 1},
    {GPX_F64, .matrix_unit = true, .lanes_k = true, .split = 1},
    {GPX_F64, .staged = true, .matrix_unit = true, .split = 5},
    {GPX_F32, .staged = true, .matrix_unit = true, .split = 1},
};

static uint32_t power_below(uint64_t *state, uint32_t count) {
  return 1U << t_random(state) % count;
}

static gpxi_tiling random_tiling(const family *f, const gpxi_machine *machine, uint64_t *state) {
  gpxi_tiling t = {.matrix_unit = f->matrix_unit, .split = f->split};
  for (int side = GPXI_M; side <= GPXI_N; side++) {
    t.tile[side] = t_random(state) % 4 ? power_below(state, 4) : 3;
    t.lanes[side] = power_below(state, f->matrix_unit ? 2 : 4);
  }
  t.lanes[GPXI_K] = f->lanes_k ? 2 * power_below(state, f->matrix_unit ? 2 : 6) : 1;
  t.batch_lanes = f->batch_lanes ? 2 : 1;
  t.unroll = power_below(state, 2);
  t.stages = f->staged ? 2 + (uint32_t)(t_random(state) % 3) : 0;
  t.cluster = t.split > 1 && machine->features & GPX_BLAS_HAS_CLUSTERS && t_random(state) % 2;
  t.prefetch = t_random(state) % 2;
  return t;
}

/* Long enough for every block that splits it to take a few steps. */
static void deepen(gpx_gemm_desc *g, int64_t k) {
  g->k = k;
  g->lda = g->ldb = 0;
  if (g->stride_a) g->stride_a = g->m * k;
  if (g->stride_b) g->stride_b = g->n * k;
}

gpx_gemm_desc sample_normalized(const gpx_gemm_desc *desc) {
  gpx_gemm_desc normal;
  OK(gpxi_gemm_normalize(desc, &normal, &(bool){false}));
  return normal;
}

void sample_evict_plans(const t_fixture *t) {
  for (int64_t n = 1; n <= GPXI_CACHED_PLANS; n++)
    OK(gpx_gemm(t->stream, &TRIAL_DESC(.type = GPX_F32, .n = n), NULL, NULL, NULL));
}

gpxi_gemm_context *sample_context(const t_fixture *t) {
  gpxi_gemm_context *context;
  OK(gpxi_gemm_context_of(t->device, &context));
  return context;
}

void sample_forget_choices(const t_fixture *t) {
  gpxi_gemm_context *context = sample_context(t);
  sample_evict_plans(t);
  gpxi_map_clear(&context->chosen_strategies, free);
  free(context->chosen_defaults);
  context->chosen_defaults = NULL;
}

sample sample_generated(const gpxi_machine *machine, size_t number) {
  const family *f = &families[number % SAMPLE_FAMILIES];
  const gpx_type *types = trial_types[(number + number / SAMPLE_FAMILIES * 4) % TRIAL_TYPE_PAIRS];
  uint64_t state = number;
  for (int attempt = 0; attempt < 10000; attempt++) {
    int64_t step = number % 3 == 2 ? 1 : number % 5 == 4 ? 2 : 8;
    sample s = {trial_random_desc(&state, f->type ? f->type : types[0],
                                  f->type ? f->type : types[1], f->split > 8 ? 16 : 40, step),
                {GPXI_STRATEGY_GENERATED, random_tiling(f, machine, &state), .algorithm = ""}};
    if (f->split > 1 || f->lanes_k || f->staged)
      deepen(&s.desc, step * (int64_t)((uint64_t)(f->split + 1) * (20 + t_random(&state) % 40) /
                                       (uint64_t)step));
    gpx_gemm_desc normal = sample_normalized(&s.desc);
    gpxi_geometry g;
    if ((!f->batch_lanes || s.desc.batch_count == 3) &&
        gpxi_geometry_exact(&normal, machine, &s.strategy.tiling, &g) && g.threads <= 256)
      return s;
  }
  t_fatal("no tiling of this family fits", __FILE__, __LINE__);
}

sample sample_general(size_t number) {
  uint64_t state = 1000 + number;
  const gpx_type *types = trial_types[(number * 5 + 4) % TRIAL_TYPE_PAIRS];
  return (sample){trial_random_desc(&state, types[0], types[1], 80, 1),
                  {.kind = GPXI_STRATEGY_GENERAL}};
}
