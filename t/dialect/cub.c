/* CUB's block and warp classes, on every backend. */
#include "t/dialect/variants.h"

#define KERNELS "dialect_cub.cu"

IN_EACH_VARIANT(KERNELS, warp_reduce_and_scan, BLOCK_OF(16, 8, 1))
IN_EACH_VARIANT(KERNELS, helpers, BLOCK_OF(16, 8, 1))
IN_EACH_VARIANT(KERNELS, block_reduce, BLOCK_OF(10, 5, 2))
IN_EACH_VARIANT(KERNELS, block_scan, BLOCK_OF(10, 5, 2))
IN_EACH_VARIANT(KERNELS, load_and_store, BLOCK_OF(16, 8, 1))
IN_EACH_VARIANT(KERNELS, exchange_and_neighbours, BLOCK_OF(10, 5, 2))
IN_EACH_VARIANT(KERNELS, histogram, BLOCK_OF(10, 5, 2))
IN_EACH_VARIANT(KERNELS, radix_sort, BLOCK_OF(10, 5, 2))
IN_EACH_VARIANT(KERNELS, merge_sort_and_halves, BLOCK_OF(64, 1, 1))

int main(void) {
  static const t_case cases[] = {T_CASE(warp_reduce_and_scan),
                                 T_CASE(helpers),
                                 T_CASE(block_reduce),
                                 T_CASE(block_scan),
                                 T_CASE(load_and_store),
                                 T_CASE(exchange_and_neighbours),
                                 T_CASE(histogram),
                                 T_CASE(radix_sort),
                                 T_CASE(merge_sort_and_halves)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
