/* Cooperative groups, scoped atomics, barriers and pipelines, on every backend. */
#include "t/dialect/variants.h"

#define GROUPS "dialect_groups.cu"
#define PIPELINES "dialect_pipelines.cu"

static void blocks_and_grids(const t_fixture *t) {
  check_variants(t, (variant_launch){.file = GROUPS,
                                     .kernel = "blocks_and_grids",
                                     .dims = {{1, 2, 1}, {5, 3, 7}, 0},
                                     .flags = GPX_LAUNCH_COOPERATIVE});
}

IN_EACH_VARIANT(GROUPS, tiles, BLOCK_OF(4, 8, 4))
IN_EACH_VARIANT(GROUPS, order_of_sums, BLOCK_OF(64, 1, 1))
IN_EACH_VARIANT(GROUPS, partial_warp, BLOCK_OF(107, 1, 1))
IN_EACH_VARIANT(GROUPS, large_tiles, BLOCK_OF(16, 16, 1))
IN_EACH_VARIANT(GROUPS, partitions, BLOCK_OF(16, 8, 1))
IN_EACH_VARIANT(GROUPS, coalesced_threads, BLOCK_OF(15, 7, 1))
IN_EACH_VARIANT(GROUPS, updates_and_copies, BLOCK_OF(32, 3, 1))
IN_EACH_VARIANT(PIPELINES, atomic_operations, ONE_THREAD)
IN_EACH_VARIANT(PIPELINES, atomics_among_threads, BLOCK_OF(192, 1, 1))
IN_EACH_VARIANT(PIPELINES, barriers, BLOCK_OF(192, 1, 1))
IN_EACH_VARIANT(PIPELINES, other_barriers, BLOCK_OF(192, 1, 1))
IN_EACH_VARIANT(PIPELINES, pipeline_of_one_thread, BLOCK_OF(192, 1, 1))
IN_EACH_VARIANT(PIPELINES, pipeline_of_a_block, BLOCK_OF(192, 1, 1))
IN_EACH_VARIANT(PIPELINES, producers_and_consumers, BLOCK_OF(192, 1, 1))

int main(void) {
  static const t_case cases[] = {T_CASE_IF(blocks_and_grids, GPX_CAN_LAUNCH_COOPERATIVE),
                                 T_CASE(tiles),
                                 T_CASE(order_of_sums),
                                 T_CASE(partial_warp),
                                 T_CASE(large_tiles),
                                 T_CASE(partitions),
                                 T_CASE(coalesced_threads),
                                 T_CASE(updates_and_copies),
                                 T_CASE(atomic_operations),
                                 T_CASE(atomics_among_threads),
                                 T_CASE(barriers),
                                 T_CASE(other_barriers),
                                 T_CASE(pipeline_of_one_thread),
                                 T_CASE(pipeline_of_a_block),
                                 T_CASE(producers_and_consumers)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
