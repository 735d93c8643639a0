/* What the benchmarks of programs share. */
#ifndef GPX_BENCH_PROGRAM_H
#define GPX_BENCH_PROGRAM_H

#include "bench/harness.h"

/* Runs the rest of the benchmark twice, and comes before any other call. It returns false in a
 * child process, with default settings and nothing stored, and then true with GEMMs tuned. */
bool bench_untuned_then_tuned(void);

/* Prints a result that is not among the recorded ratios. */
void bench_print_beside(const char *name, const char *circumstance, bench_result result);

/* The only entry of a program whose modules are in bench/. */
gpx_entry *bench_lower(const char *text);

/* The driver's function for a kernel of bench/replay.cu. */
void *bench_baseline_kernel(const bench *b, const char *name);

/* Device memory with `count` floats from [-scale, scale); `host`, unless NULL, gets them too. */
float *bench_upload_random(const bench *b, size_t count, float scale, float **host);

#endif
