/* Tests of the interpreter in ../machine, against results that are known without it. */
#ifndef GPX_T_HIP_INTERPRETER_CASES_H
#define GPX_T_HIP_INTERPRETER_CASES_H

#include "t/harness/tap.h"

/* programs.c */
void programs_agree_with_the_host_at_every_level(const t_fixture *t);

/* instructions.c */
void instructions_give_the_documented_results(const t_fixture *t);

/* stops.c. The first runs in a process of its own, which the kernel `name` should stop. */
int launch_stopping_kernel(const char *name);
void faults_stop_the_process_and_are_named(const t_fixture *t);

/* Without waiting, in blocks of 64 threads. */
void launch_in_blocks(const t_fixture *t, gpx_module *module, const char *name, uint32_t threads,
                      void *data);

/* The kernels of kernels.cu. */
gpx_module *interpreter_kernels(void);

#endif
