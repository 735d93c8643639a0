/* nvcuda::wmma, on every backend. */
#include "t/dialect/variants.h"

#define KERNELS "dialect_wmma.cu"

IN_EACH_VARIANT(KERNELS, products, BLOCK_OF(128, 1, 1))
IN_EACH_VARIANT(KERNELS, places_of_elements, BLOCK_OF(128, 1, 1))
IN_EACH_VARIANT(KERNELS, rounding_and_saturation, BLOCK_OF(128, 1, 1))
IN_EACH_VARIANT(KERNELS, bits_and_nibbles, BLOCK_OF(128, 1, 1))

int main(void) {
  static const t_case cases[] = {T_CASE(products), T_CASE(places_of_elements),
                                 T_CASE(rounding_and_saturation), T_CASE(bits_and_nibbles)};
  t_run_conformance(cases, GPXI_COUNT(cases));
  return t_done();
}
