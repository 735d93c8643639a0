/* Which strategies suit a GEMM, judging by its properties alone. */
#ifndef GPX_CORE_GEMM_CANDIDATES_H
#define GPX_CORE_GEMM_CANDIDATES_H

#include "core/gemm/geometry.h"

/* The default is the first of these that works: the vendor's call with as little around it as
 * possible, and at last the general kernel. Returns their number. */
enum { GPXI_MOST_FALLBACKS = 5 };
size_t gpxi_fallback_strategies(const gpx_gemm_desc *desc,
                                gpxi_strategy strategies[GPXI_MOST_FALLBACKS]);

/* A strategy that beats the default without being timed, for the classes of shapes that have one.
 */
bool gpxi_guess_strategy(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                         gpxi_strategy *strategy);

/* Adds the vendor's call with copies around it that may pay for themselves. */
void gpxi_add_packings(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                       gpxi_strategies *list);

/* Adds up to `count` unlike generated kernels that are expected to take less than `cycles`. */
void gpxi_add_tilings(const gpx_gemm_desc *desc, const gpxi_machine *machine, double cycles,
                      size_t count, gpxi_strategies *list);

/* Adds up to `count` generated kernels that are not in the list and differ a little from `near`. */
void gpxi_add_neighbours(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                         const gpxi_tiling *near, size_t count, gpxi_strategies *list);

/* A rough time for a generated kernel, which serves to rank them. */
double gpxi_estimate_cycles(const gpx_gemm_desc *desc, const gpxi_machine *machine,
                            const gpxi_geometry *g);

#endif
