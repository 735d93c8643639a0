/* For the tests that see the GEMM layer's insides: random instances of the generated kernels, the
 * same for the same number and machine, and control of a device's plans. */
#ifndef GPX_T_GEMM_SAMPLES_H
#define GPX_T_GEMM_SAMPLES_H

#include "core/gemm/context.h"
#include "t/gemm/trial.h"

typedef struct sample {
  gpx_gemm_desc desc;
  gpxi_strategy strategy;
} sample;

/* Any run of this many numbers takes each way of loading, multiplying and adding up. The first few
 * need no matrix unit. */
enum { SAMPLE_FAMILIES = 13, SAMPLE_PORTABLE_FAMILIES = 7 };

sample sample_generated(const gpxi_machine *machine, size_t number);
sample sample_general(size_t number);

gpx_gemm_desc sample_normalized(const gpx_gemm_desc *desc);
gpxi_gemm_context *sample_context(const t_fixture *t);

/* The first empties the device's cache of plans. The second also makes it choose every strategy
 * afresh, as a later process would. */
void sample_evict_plans(const t_fixture *t);
void sample_forget_choices(const t_fixture *t);

#endif
