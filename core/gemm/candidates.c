#include "core/gemm/candidates.h"

#include <math.h>
#include <stdlib.h>

enum { KEPT_PER_FAMILY = 32, FAMILIES = 4 };

static gpxi_strategy packed(gpxi_packing packing) {
  return (gpxi_strategy){.kind = GPXI_STRATEGY_VENDOR, .packing = packing};
}

static gpxi_strategy generated(gpxi_tiling tiling) {
  return (gpxi_strategy){.kind = GPXI_STRATEGY_GENERATED, .tiling = tiling};
}

/* Whether some library may leave the bias, the activation or the conversion to the core. */
static bool needs_finishing(const gpx_gemm_desc *desc) {
  return gpxi_gemm_has_epilogue(desc) ||
         (desc->c_type != gpxi_sum_type(desc->type) && desc->c_type != desc->type);
}

/* Converts both operands to `type`, multiplies in that type and finishes with the epilogue. */
static gpxi_packing widened(gpx_type type) {
  return (gpxi_packing){{1, 1}, type, type, .own_epilogue = 1};
}

static size_t vendor_fallbacks(const gpx_gemm_desc *desc, gpxi_strategy *strategies) {
  uint32_t sum = gpxi_sum_type(desc->type);
  bool own = needs_finishing(desc);
  size_t count = 0;
  if (gpxi_gemm_needs_wide_sum(desc)) {
    strategies[count++] = packed(widened(GPX_F64));
    return count;
  }
  strategies[count++] = packed((gpxi_packing){0});
  if (own)
    strategies[count++] =
        packed((gpxi_packing){.product_type = sum == desc->c_type ? 0 : sum, .own_epilogue = 1});
  if (desc->type != GPX_F32 && desc->type != GPX_F64)
    strategies[count++] = packed((gpxi_packing){
        {1, 1}, .product_type = own ? sum : desc->c_type, .pad = {1, 1, 1}, .own_epilogue = own});
  else if (desc->batching == GPX_BATCH_POINTERS)
    strategies[count++] = packed((gpxi_packing){{1, 1}, .product_type = sum, .own_epilogue = own});
  if (gpxi_type_is_half(desc->type)) strategies[count++] = packed(widened(GPX_F32));
  return count;
}

size_t gpxi_fallback_strategies(const gpx_gemm_desc *desc,
                                gpxi_strategy strategies[GPXI_MOST_FALLBACKS]) {
  size_t count = vendor_fallbacks(desc, strategies);
  strategies[count++] = (gpxi_strategy){.kind = GPXI_STRATEGY_GENERAL};
  return count;
}

static bool is_unaligned(int64_t elements, uint32_t type) {
  return (uint64_t)elements * gpx_type_size(type) % 16 != 0;
}

/* The least that lets the vendor use its aligned kernels, which need whole vectors in each column
 * as well as aligned columns; false if it can already. */
static bool aligning_packing(const gpx_gemm_desc *g, gpxi_packing *w) {
  bool a_along_k = gpxi_op_transposes(g->op_a), b_along_k = !gpxi_op_transposes(g->op_b);
  *w =
      (gpxi_packing){.pad = {is_unaligned(g->m, g->type), !b_along_k && is_unaligned(g->n, g->type),
                             (a_along_k || b_along_k) && is_unaligned(g->k, g->type)}};
  w->copy[0] = w->pad[GPXI_M] || w->pad[GPXI_K] || is_unaligned(g->lda | g->stride_a, g->type);
  w->copy[1] = w->pad[GPXI_N] || w->pad[GPXI_K] || is_unaligned(g->ldb | g->stride_b, g->type);
  if (w->pad[GPXI_M] || w->pad[GPXI_N] || is_unaligned(g->ldd | g->stride_d, g->c_type))
    w->product_type = g->c_type;
  if (!w->copy[0] && !w->copy[1] && !w->product_type) return false;
  if (g->batching == GPX_BATCH_POINTERS) w->copy[0] = w->copy[1] = 1, w->product_type = g->c_type;
  return true;
}

static gpxi_packing with_own_epilogue(const gpx_gemm_desc *desc, gpxi_packing w) {
  uint32_t sum = gpxi_sum_type(desc->type);
  if (w.own_epilogue) return w;
  w.own_epilogue = 1;
  if (w.product_type || sum != desc->c_type) w.product_type = sum;
  return w;
}

static void add_packing(const gpx_gemm_desc *desc, gpxi_packing w, gpxi_strategies *list) {
  gpxi_strategy fused = packed(w), unfused = packed(with_own_epilogue(desc, w));
  gpxi_strategies_add(list, &fused);
  if (needs_finishing(desc)) gpxi_strategies_add(list, &unfused);
}

static double products(const gpx_gemm_desc *desc) {
  return (double)desc->m * (double)desc->n * (double)desc->k;
}

void gpxi_add_packings(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                       gpxi_strategies *list) {
  gpxi_packing w;
  if (gpxi_gemm_needs_wide_sum(desc)) return;
  add_packing(desc, (gpxi_packing){0}, list);
  /* With a matrix unit for it, f64 can be faster than f32, and is never less exact. */
  if (desc->type == GPX_F32 && machine->features & GPX_BLAS_HAS_MATRIX_F64 && products(desc) > 1e9)
    add_packing(desc, widened(GPX_F64), list);
  if (!aligning_packing(desc, &w)) return;
  add_packing(desc, w, list);
  add_packing(desc, (gpxi_packing){{1, 1}, .product_type = desc->c_type, .pad = {1, 1, 1}}, list);
}

typedef struct ranked {
  gpxi_tiling tiling;
  double cycles;
} ranked;

/* The best so far, with and without the matrix unit and stages: the model ranks like with like
 * better than it ranks these against each other. */
typedef struct search {
  const gpx_gemm_desc *desc;
  const gpxi_machine *machine;
  ranked best[FAMILIES][KEPT_PER_FAMILY];
  size_t counts[FAMILIES];
} search;

static bool alike(const gpxi_tiling *a, const gpxi_tiling *b) {
  return a->tile[0] * a->lanes[0] == b->tile[0] * b->lanes[0] &&
         a->tile[1] * a->lanes[1] == b->tile[1] * b->lanes[1] && a->split == b->split &&
         a->tile[0] * a->tile[1] == b->tile[0] * b->tile[1];
}

/* Keeps the list in order, with only the best of those that are alike. */
static void keep(ranked *list, size_t *count, ranked entry) {
  size_t at = *count;
  if (at == KEPT_PER_FAMILY && entry.cycles >= list[--at].cycles) return;
  for (size_t i = 0; i < *count; i++) {
    if (!alike(&list[i].tiling, &entry.tiling)) continue;
    if (list[i].cycles <= entry.cycles) return;
    at = i;
  }
  if (at == *count) ++*count;
  for (; at > 0 && list[at - 1].cycles > entry.cycles; at--) list[at] = list[at - 1];
  list[at] = entry;
}

static bool rank(const gpx_gemm_desc *desc, const gpxi_machine *machine, ranked *entry) {
  gpxi_geometry g;
  if (!gpxi_geometry_exact(desc, machine, &entry->tiling, &g)) return false;
  if (g.block_k / 2 >= desc->k && (entry->tiling.unroll > 1 || entry->tiling.lanes[GPXI_K] > 1))
    return false;
  entry->cycles = gpxi_estimate_cycles(desc, machine, &g);
  return true;
}

static void set_split(const gpxi_machine *machine, gpxi_tiling *t, uint32_t split) {
  t->split = split;
  t->cluster = split > 1 && split <= 8 && machine->features & GPX_BLAS_HAS_CLUSTERS;
}

static uint32_t rows_of(const gpxi_tiling *t, int side) {
  return t->tile[side] * t->lanes[side] * (t->matrix_unit ? 8 : 1);
}

/* Splits k so that the blocks come to once or twice the multiprocessors. */
static void try_depths(search *s, gpxi_tiling t) {
  const gpx_gemm_desc *desc = s->desc;
  double tiles = ceil((double)desc->m / rows_of(&t, GPXI_M)) *
                 ceil((double)desc->n / rows_of(&t, GPXI_N)) * (double)desc->batch_count;
  uint32_t once = (uint32_t)(s->machine->multiprocessors / tiles);
  uint32_t twice = (uint32_t)(2 * s->machine->multiprocessors / tiles);
  const uint32_t splits[] = {1, GPXI_MIN(once, 8), GPXI_MIN(twice, 8), once, GPXI_MIN(twice, 256)};
  for (uint32_t i = 0, done = 0; i < GPXI_COUNT(splits); i++) {
    if (splits[i] <= done || (s->machine->is_cpu && splits[i] > 1 && desc->k < 4096)) continue;
    set_split(s->machine, &t, done = splits[i]);
    for (t.stages = 0; t.stages <= (s->machine->is_cpu ? 0 : 4); t.stages += 4)
      for (t.unroll = 1; t.unroll <= 8; t.unroll *= 2) {
        ranked entry = {.tiling = t};
        size_t family = 2 * t.matrix_unit + (t.stages > 0);
        if (rank(desc, s->machine, &entry)) keep(s->best[family], &s->counts[family], entry);
      }
  }
}

/* The rest of a block's threads go along k, or to other products of the batch. */
static void try_blocks(search *s, gpxi_tiling t) {
  uint32_t flat = t.lanes[GPXI_M] * t.lanes[GPXI_N] * (t.matrix_unit ? 32 : 1);
  for (uint32_t threads = s->machine->is_cpu ? 32 : 64; threads <= 512; threads *= 2) {
    if (flat > threads) continue;
    gpxi_tiling deep = t, wide = t;
    deep.lanes[GPXI_K] = wide.batch_lanes = threads / flat;
    deep.prefetch = s->desc->batching != GPX_BATCH_POINTERS;
    /* A processor pays dearly for barriers and shuffles. */
    if (!s->machine->is_cpu || flat == threads) try_depths(s, deep);
    if (flat < threads && (s->desc->batch_count > 1 || s->desc->k < 1024 || s->machine->is_cpu))
      try_depths(s, wide);
  }
}

/* Powers of two that do not overshoot `extent` by half, and other tiles that just cover it. */
static bool suits(const gpxi_tiling *t, int side, int64_t extent) {
  uint32_t tile = t->tile[side], rows = rows_of(t, side), lanes = rows / tile;
  if (tile & (tile - 1)) return tile < 8 && rows >= extent && rows - lanes < extent;
  return rows / 2 < extent || (tile == 1 && t->lanes[side] == 1);
}

static void try_sides(search *s, gpxi_tiling t, int side) {
  int64_t extent = side == GPXI_M ? s->desc->m : s->desc->n;
  for (t.tile[side] = 1; t.tile[side] <= 16; t.tile[side]++)
    for (t.lanes[side] = 1; t.lanes[side] <= (t.matrix_unit ? 8 : 256); t.lanes[side] *= 2) {
      if (!suits(&t, side, extent)) continue;
      if (side == GPXI_M) try_sides(s, t, GPXI_N);
      else if (t.tile[GPXI_M] * t.tile[GPXI_N] <= 64) try_blocks(s, t);
    }
}

static void explore(search *s) {
  gpxi_tiling t = {.lanes = {1, 1, 1}, .batch_lanes = 1};
  try_sides(s, t, GPXI_M);
  t.matrix_unit = 1;
  if (s->machine->features & (GPX_BLAS_HAS_MATRIX_16 | GPX_BLAS_HAS_MATRIX_F64))
    try_sides(s, t, GPXI_M);
}

static ranked best_of(const search *s) {
  ranked best = {.cycles = INFINITY};
  for (size_t family = 0; family < FAMILIES; family++)
    if (s->counts[family] && s->best[family][0].cycles < best.cycles) best = s->best[family][0];
  return best;
}

void gpxi_add_tilings(const gpx_gemm_desc *desc, const gpxi_machine *machine, double cycles,
                      size_t count, gpxi_strategies *list) {
  search s = {.desc = desc, .machine = machine};
  explore(&s);
  cycles = fmin(cycles, 2 * best_of(&s).cycles);
  for (size_t place = 0; place < KEPT_PER_FAMILY; place++)
    for (size_t family = 0; family < FAMILIES && count; family++) {
      if (place >= s.counts[family] || s.best[family][place].cycles > cycles) continue;
      gpxi_strategy strategy = generated(s.best[family][place].tiling);
      gpxi_strategies_add(list, &strategy);
      count--;
    }
}

/* Where the vendor's kernels are so far from the floor that the model's choice need not be timed.
 * They do stream a large matrix well, by a vector or through their matrix units. */
static bool favours_generated(const gpx_gemm_desc *desc) {
  double m = (double)desc->m, n = (double)desc->n, k = (double)desc->k;
  double size = (double)gpx_type_size(desc->type), fewest = fmin(m, n);
  double bytes = (m * k + k * n + m * n) * size * (double)desc->batch_count;
  bool real = desc->type == GPX_F32 || desc->type == GPX_F64;
  double few = real ? 16 : size == 2 ? 8 : 4;
  if (bytes <= 16e6 && (fewest <= few || products(desc) * (double)desc->batch_count <= 1 << 19))
    return true;
  if (size >= 4 && (m <= few) + (n <= few) + (k <= few) >= 2) return true;
  return desc->type == GPX_F32 && fewest > 1 && fewest <= few;
}

bool gpxi_guess_strategy(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                         gpxi_strategy *strategy) {
  if (machine->is_cpu || !gpxi_gemm_has_product(desc)) return false;
  if (favours_generated(desc)) {
    search s = {.desc = desc, .machine = machine};
    explore(&s);
    *strategy = generated(best_of(&s).tiling);
    return isfinite(best_of(&s).cycles);
  }
  gpxi_packing w;
  bool large = products(desc) > 5e8 && GPXI_MIN(desc->m, desc->n) >= 256 && desc->k >= 256;
  if (!large || !gpxi_type_is_half(desc->type) || !(machine->features & GPX_BLAS_HAS_MATRIX_16) ||
      !aligning_packing(desc, &w))
    return false;
  *strategy = packed(needs_finishing(desc) ? with_own_epilogue(desc, w) : w);
  return true;
}

static uint32_t scaled(uint32_t value, int doublings) {
  return doublings >= 0 ? value << doublings : value % 2 ? 0 : value / 2;
}

/* Doubles or halves tile[0], tile[1], lanes[0..2], unroll and split, as the digits of `move` in
 * base 3 say. False unless it changes one or two of them. */
static bool apply_move(const gpxi_machine *machine, gpxi_tiling *t, int move) {
  uint32_t split = t->split, changes = 0;
  uint32_t *fields[] = {&t->tile[0],  &t->tile[1], &t->lanes[0], &t->lanes[1],
                        &t->lanes[2], &t->unroll,  &split};
  for (size_t i = 0; i < GPXI_COUNT(fields); i++, move /= 3) {
    *fields[i] = scaled(*fields[i], move % 3 - 1);
    changes += move % 3 != 1;
  }
  if (split != t->split) set_split(machine, t, split);
  return changes == 1 || changes == 2;
}

static bool add_new(const gpx_gemm_desc *desc, const gpxi_machine *machine, gpxi_tiling tiling,
                    gpxi_strategies *list) {
  gpxi_strategy strategy = generated(tiling);
  if (gpxi_strategies_contain(list, &strategy) || !rank(desc, machine, &(ranked){.tiling = tiling}))
    return false;
  gpxi_strategies_add(list, &strategy);
  return true;
}

static int by_cycles(const void *a, const void *b) {
  double x = ((const ranked *)a)->cycles, y = ((const ranked *)b)->cycles;
  return (x > y) - (x < y);
}

void gpxi_add_neighbours(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                         const gpxi_tiling *near, size_t count, gpxi_strategies *list) {
  /* First what the model knows least about. */
  gpxi_tiling switched[] = {*near, *near, *near, *near, *near};
  switched[0].prefetch = !near->prefetch;
  switched[1].stages = near->stages ? near->stages - 1 : 3;
  switched[2].stages = near->stages ? near->stages + 2 : 0;
  switched[3].cluster = !near->cluster;
  set_split(machine, &switched[4], near->split - 1);
  for (size_t i = 0; i < GPXI_COUNT(switched) && count; i++)
    count -= add_new(desc, machine, switched[i], list);

  enum { MOVES = 3 * 3 * 3 * 3 * 3 * 3 * 3, MOST_NEAR = 2 * 7 + 4 * 21 };
  ranked moved[MOST_NEAR];
  size_t found = 0;
  for (int move = 0; move < MOVES; move++) {
    ranked entry = {.tiling = *near};
    if (apply_move(machine, &entry.tiling, move) && rank(desc, machine, &entry))
      moved[found++] = entry;
  }
  qsort(moved, found, sizeof *moved, by_cycles);
  for (size_t i = 0; i < found && count; i++)
    count -= add_new(desc, machine, moved[i].tiling, list);
}
