/* Runs kernels on PoCL, through the system's OpenCL library if there is one. Building needs no
 * header or library of OpenCL's. Any failure ends the program. */
#ifndef GPX_BENCH_OPENCL_H
#define GPX_BENCH_OPENCL_H

#include "bench/harness.h"

/* Compiles the source. Returns PoCL's version, or NULL if it is not installed. */
const char *opencl_open(const char *source);

/* A kernel (input, output, n) with its buffers, which start as copies of the caller's. */
typedef struct opencl_kernel {
  void *kernel, *input, *output;
  size_t bytes, threads[3], block[3];
} opencl_kernel;

opencl_kernel opencl_prepare(const char *name, gpx_dims dims, float *input, float *output,
                             size_t bytes, int n);
void opencl_run(const opencl_kernel *k); /* and waits for it */
void opencl_read(const opencl_kernel *k, float *output);
void opencl_release(const opencl_kernel *k);

#endif
