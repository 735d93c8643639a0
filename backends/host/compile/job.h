/* The steps that make a host image, whether of a module (compiler.c) or of the device code in a
 * whole program (program.c). */
#ifndef GPX_BACKENDS_HOST_COMPILE_JOB_H
#define GPX_BACKENDS_HOST_COMPILE_JOB_H

#include "backends/host/compile/includes.h"
#include "backends/host/image/image.h"
#include "backends/host/image/target.h"
#include "backends/host/rewrite/cut.h"

enum { MAX_PRODUCT_BYTES = 1 << 30 };

/* Starts as {0} but for its request, and owns all else. */
typedef struct job {
  const gpx_compile_request *request;
  host_target target;
  char *program, *folder; /* the C++ compiler, and the workspace */
  bool is_clang, is_clang_14;
  gpxi_strings command;
  includes includes;
  gpxi_buffer log, preprocessed, plain, object, library, packed;
  host_image image;
  cut_attempt cuts;
} job;

/* Every flag that a step may use, for the cache's key. */
extern const char job_all_flags[];

/* Each starts a new command with the flags of that step. Only the second needs `is_clang`. */
void job_begin_preprocessing(job *j);
void job_begin_compilation(job *j);

/* Ends the command with the request's options, so that they win, and runs it. It makes the file
 * `product` in the workspace, which is appended to `contents`. */
gpx_status job_run(job *j, const char *product, gpxi_buffer *contents);

/* Links kernels.o, whose contents are in `object`, and hands the image to `sink`. */
gpx_status job_deliver(job *j, gpx_compile_sink *sink);

void job_free(job *j);

#endif
