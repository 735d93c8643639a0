#include "core/gemm/geometry.h"

enum {
  VECTOR_BYTES = 16,
  MAX_THREADS = 1024,
  MAX_TILE = 32,
  MAX_UNROLL = 16,
  MAX_STAGES = 8,
  MAX_CLUSTER = 8,
  MAX_STATIC_SHARED = 64,
  MAX_COPIES_PER_STAGE = 64, /* for each thread: they are unrolled */
  MAX_GENERAL_BLOCKS = 1 << 20
};

gpxi_machine gpxi_machine_typical(bool is_cpu, uint64_t features) {
  return (gpxi_machine){.features = features,
                        .l2_bytes = 48 << 20,
                        .memory_bytes_per_cycle = 1600,
                        .multiprocessors = is_cpu     ? 8
                                           : features ? 132
                                                      : 104,
                        .shared_bytes = features & GPX_BLAS_HAS_MATRIX_16 ? 99 << 10 : 48 << 10,
                        .warp_size = features || is_cpu ? 32 : 64,
                        .is_cpu = is_cpu};
}

gpxi_machine gpxi_machine_of(const gpx_device_info *info, uint64_t features) {
  gpxi_machine machine = gpxi_machine_typical(info->capabilities & GPX_IS_CPU, features);
  if (info->l2_bytes) machine.l2_bytes = info->l2_bytes;
  if (info->memory_bytes_per_second && info->clock_khz)
    machine.memory_bytes_per_cycle =
        0.9 * (double)info->memory_bytes_per_second / (1e3 * info->clock_khz);
  machine.multiprocessors = GPXI_MAX(info->multiprocessors, 1);
  machine.shared_bytes = info->max_shared_bytes;
  machine.warp_size = info->warp_size;
  return machine;
}

/* The largest power of two that divides `count` and is at most `limit`, itself a power of two. */
static uint32_t even_part(uint64_t count, uint32_t limit) {
  count |= limit;
  return (uint32_t)(count & -count);
}

static bool is_power_of_two(uint32_t x) { return x && x <= MAX_THREADS && !(x & (x - 1)); }

static bool has_matrix_unit(const gpx_gemm_desc *desc, const gpxi_machine *machine) {
  if (gpxi_type_is_half(desc->type)) return machine->features & GPX_BLAS_HAS_MATRIX_16;
  bool real = desc->type == GPX_F32 || desc->type == GPX_F64;
  return real && machine->features & GPX_BLAS_HAS_MATRIX_F64;
}

static bool is_well_formed(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                           const gpxi_tiling *t) {
  for (int side = GPXI_M; side <= GPXI_N; side++)
    if (t->tile[side] < 1 || t->tile[side] > MAX_TILE) return false;
  if (!is_power_of_two(t->lanes[GPXI_M]) || !is_power_of_two(t->lanes[GPXI_N]) ||
      !is_power_of_two(t->lanes[GPXI_K]) || !is_power_of_two(t->batch_lanes))
    return false;
  uint64_t lanes = (uint64_t)t->lanes[0] * t->lanes[1] * t->lanes[2] * t->batch_lanes;
  uint64_t threads = t->matrix_unit ? 32 * lanes : lanes;
  bool cooperates = t->lanes[GPXI_K] > 1 || t->stages || t->split > 1 || t->matrix_unit;
  if (threads > MAX_THREADS || (cooperates && (threads < 32 || t->batch_lanes > 1))) return false;
  if (t->unroll < 1 || t->unroll > MAX_UNROLL || t->stages == 1 || t->stages > MAX_STAGES)
    return false;
  if (t->split < 1 || t->split > GEMM_FAN_IN * GEMM_FAN_IN) return false;
  if (t->matrix_unit && (t->matrix_unit > 1 || !has_matrix_unit(desc, machine))) return false;
  if (t->cluster && (t->cluster > 1 || t->split < 2 || t->split > MAX_CLUSTER ||
                     !(machine->features & GPX_BLAS_HAS_CLUSTERS)))
    return false;
  return !t->prefetch ||
         (t->prefetch == 1 && desc->batching != GPX_BATCH_POINTERS && t->batch_lanes == 1);
}

static uint32_t vector_of(const gpx_gemm_desc *desc, gpxi_matrix matrix, uint32_t type) {
  if (desc->batching == GPX_BATCH_POINTERS && !(desc->flags & GPX_GEMM_ALIGNED_POINTERS)) return 1;
  int64_t offsets = matrix.rows | matrix.stride | (matrix.columns > 1 ? matrix.ld : 0);
  return even_part((uint64_t)offsets, VECTOR_BYTES / (uint32_t)gpx_type_size(type));
}

/* Neighbouring threads read neighbouring memory of the larger operand. Shared memory is read best
 * with m varying fastest. */
static void order_threads(const gpx_gemm_desc *desc, gpxi_geometry *g) {
  gpxi_side *large = &g->sides[g->tiling.stages || desc->m >= desc->n ? GPXI_M : GPXI_N];
  gpxi_side *small = &g->sides[large == &g->sides[GPXI_M] ? GPXI_N : GPXI_M];
  if (large->k_major && !g->tiling.stages) {
    g->stride_k = 1;
    small->stride = g->lanes_k;
    large->stride = g->lanes_k * small->lanes;
  } else {
    large->stride = 1;
    small->stride = large->lanes;
    g->stride_k = large->lanes * small->lanes;
  }
  g->warp_lanes_k = g->tiling.matrix_unit ? 4 : GPXI_MAX(GPXI_MIN(32 / g->stride_k, g->lanes_k), 1);
}

/* Pads a stage so that the lanes which load together meet in no bank. Returns its elements. */
static uint32_t lay_out_stage(const gpxi_geometry *g, gpxi_side *side, uint32_t size) {
  uint32_t rows = side->tile * side->lanes, widest = VECTOR_BYTES / size;
  if (side->k_major) {
    uint32_t span = g->tiling.matrix_unit ? 4 * widest : widest;
    side->pitch = ((uint32_t)gpxi_ceil_div(g->block_k, span) | 1) * span;
    return rows * side->pitch;
  }
  side->pitch = (uint32_t)gpxi_round_up(rows, widest);
  if (g->tiling.matrix_unit) {
    uint32_t banks = 128 / size, wanted = 2 * widest;
    side->skew = (banks + wanted - g->tile_k * side->pitch % banks) % banks;
  }
  return g->block_k * side->pitch + g->block_k / g->tile_k * side->skew;
}

static void lay_out_threads(const gpx_gemm_desc *desc, gpxi_geometry *g) {
  const gpxi_tiling *t = &g->tiling;
  uint32_t widest = VECTOR_BYTES / (uint32_t)gpx_type_size(desc->type);
  g->sides[GPXI_M].k_major = gpxi_op_transposes(desc->op_a);
  g->sides[GPXI_N].k_major = !gpxi_op_transposes(desc->op_b);
  bool deep = t->matrix_unit || t->stages || g->sides[0].k_major || g->sides[1].k_major;
  g->tile_k = deep ? GPXI_MIN(widest, 8) : 1;
  g->lanes_k = t->lanes[GPXI_K] * (t->matrix_unit ? 4 : 1);
  g->block_k = g->lanes_k * g->tile_k * t->unroll;
  g->threads = t->lanes[0] * t->lanes[1] * t->lanes[2] * t->batch_lanes * (t->matrix_unit ? 32 : 1);
  bool wide = (t->matrix_unit && desc->type == GPX_F32) || gpxi_gemm_needs_wide_sum(desc);
  g->sum_type = wide ? GPX_F64 : gpxi_sum_type(desc->type);
  for (int i = GPXI_M; i <= GPXI_N; i++) {
    gpxi_side *side = &g->sides[i];
    side->tile = t->tile[i];
    side->lanes = t->lanes[i] * (t->matrix_unit ? 8 : 1);
    side->width =
        even_part(side->k_major ? g->tile_k : side->tile, t->stages ? widest : side->vector);
    side->tiles =
        gpxi_ceil_div((uint64_t)(i == GPXI_M ? desc->m : desc->n), side->tile * side->lanes);
  }
  order_threads(desc, g);
}

static uint64_t tile_bytes(const gpxi_geometry *g) {
  const gpxi_side *a = &g->sides[GPXI_M], *b = &g->sides[GPXI_N];
  return (uint64_t)a->tile * a->lanes * b->tile * b->lanes * gpx_type_size(g->sum_type);
}

static void count_resources(const gpx_gemm_desc *desc, gpxi_geometry *g) {
  const gpxi_tiling *t = &g->tiling;
  uint32_t size = (uint32_t)gpx_type_size(desc->type);
  uint64_t stages = 0, partial = 0;
  for (int i = GPXI_M; i <= GPXI_N && t->stages; i++)
    stages += (uint64_t)t->stages * lay_out_stage(g, &g->sides[i], size) * size;
  if (t->split > 1 || t->lanes[GPXI_K] > 1) partial = g->lanes_k / g->warp_lanes_k * tile_bytes(g);
  g->shared_bytes = (uint32_t)GPXI_MIN(GPXI_MAX(stages, partial), UINT32_MAX / 2);

  uint32_t sums = t->tile[0] * t->tile[1] * (t->matrix_unit ? 2 : 1), fragments = 0;
  for (int i = GPXI_M; i <= GPXI_N; i++)
    fragments += t->tile[i] * g->tile_k * GPXI_MAX(size, 4 / g->sides[i].width) / 4;
  g->registers = 24 + sums * (uint32_t)gpx_type_size(g->sum_type) / 4 +
                 fragments * (t->stages ? 1 : t->unroll) + (t->stages ? 16 : 0);

  uint64_t tiles = g->sides[GPXI_M].tiles * g->sides[GPXI_N].tiles;
  g->blocks = tiles * gpxi_ceil_div((uint64_t)desc->batch_count, t->batch_lanes) * t->split;
  g->steps = gpxi_ceil_div(gpxi_ceil_div((uint64_t)desc->k, g->block_k), t->split);
}

static bool fits(const gpx_gemm_desc *desc, const gpxi_machine *machine, const gpxi_geometry *g) {
  const gpxi_tiling *t = &g->tiling;
  if (g->shared_bytes + MAX_STATIC_SHARED > machine->shared_bytes) return false;
  if (g->registers > GPXI_MIN(240, 65536 / g->threads)) return false;
  if (g->blocks > UINT32_MAX / 2 / g->threads) return false;
  if ((t->split - 1) * g->steps * g->block_k >= (uint64_t)desc->k) return false;
  for (int i = GPXI_M; i <= GPXI_N && t->stages; i++)
    if (g->sides[i].tile * g->sides[i].lanes * g->block_k >
        MAX_COPIES_PER_STAGE * g->threads * g->sides[i].vector)
      return false;
  uint64_t counters = g->blocks / t->split * (gpxi_ceil_div(t->split, GEMM_FAN_IN) + 1);
  return t->split == 1 || t->cluster || counters <= GEMM_COUNTER_BYTES / sizeof(uint32_t);
}

/* Prefetches run while the kernel before still needs the cache, so they take a part of it. */
static uint32_t prefetch_depth(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                               const gpxi_geometry *g) {
  double rows = (double)(desc->m + desc->n) * (double)desc->batch_count * g->tiling.split;
  double depth = (double)machine->l2_bytes / 4 / (rows * (double)gpx_type_size(desc->type));
  double all = (double)GPXI_MIN(g->steps * g->block_k, (uint64_t)desc->k);
  return (uint32_t)GPXI_MIN((double)gpxi_round_up((uint64_t)depth + 1, g->block_k), all);
}

bool gpxi_geometry_exact(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                         const gpxi_tiling *tiling, gpxi_geometry *g) {
  if (!gpxi_gemm_has_product(desc) || !is_well_formed(desc, machine, tiling)) return false;
  *g = (gpxi_geometry){.tiling = *tiling, .exact = true};
  g->sides[GPXI_M].vector = vector_of(desc, gpxi_matrix_a(desc), desc->type);
  g->sides[GPXI_N].vector = vector_of(desc, gpxi_matrix_b(desc), desc->type);
  g->d_vector = GPXI_MIN(vector_of(desc, gpxi_matrix_c(desc), desc->c_type),
                         vector_of(desc, gpxi_matrix_d(desc), desc->c_type));
  lay_out_threads(desc, g);
  /* No grid holds so many, and counting its blocks could overflow. */
  if ((double)g->sides[0].tiles * (double)g->sides[1].tiles * (double)desc->batch_count > 1e12)
    return false;
  count_resources(desc, g);
  if (!fits(desc, machine, g)) return false;
  if (tiling->split > 1 && !tiling->cluster)
    g->workspace_bytes = GEMM_COUNTER_BYTES + g->blocks * tile_bytes(g);
  if (tiling->prefetch) g->prefetch_k = prefetch_depth(desc, machine, g);
  return true;
}

void gpxi_geometry_general(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                           gpxi_geometry *g) {
  /* Barriers cost a processor more than shared memory saves it. */
  static const gpxi_tiling for_cpu = {{4, 4}, {4, 4, 1}, .batch_lanes = 1, .unroll = 1, .split = 1};
  static const gpxi_tiling for_gpu = {{4, 4},      {16, 16, 1}, .batch_lanes = 1,
                                      .unroll = 4, .stages = 2, .split = 1};
  *g = (gpxi_geometry){.tiling = machine->is_cpu ? for_cpu : for_gpu, .d_vector = 1};
  g->sides[GPXI_M].vector = g->sides[GPXI_N].vector = 1;
  lay_out_threads(desc, g);
  count_resources(desc, g);
  double blocks = (double)g->sides[0].tiles * (double)g->sides[1].tiles * (double)desc->batch_count;
  g->blocks = (uint64_t)GPXI_MIN(blocks, MAX_GENERAL_BLOCKS);
}
