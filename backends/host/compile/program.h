/* Compiles the device code of a whole CUDA or HIP program into host images.
 *
 * It is rewritten as a module is, and then goes through clang's device pass with the CPU as the
 * device (see rewrite/host_code.h). So its kernels and variables have the symbols that clang's
 * other passes give them. Parsing the C++ library takes most of the time, so that is done once for
 * all the levels of a processor. */
#ifndef GPX_BACKENDS_HOST_COMPILE_PROGRAM_H
#define GPX_BACKENDS_HOST_COMPILE_PROGRAM_H

#include "backends/host/image/target.h"
#include "gpuplex/backend/compiler.h"

typedef struct program_request {
  const char *clang;
  const char *name;             /* begins the messages that have no line */
  gpxi_strings arguments;       /* clang's: the language, the macros, the folders and the source */
  gpxi_strings dialect_folders; /* those that hold gpuplex's own headers */
  uint64_t flags;               /* GPX_COMPILE_* */
  bool is_unoptimised;          /* for a debugger; checked targets are optimised all the same */
  bool native_warps;            /* whether warps are as wide as the device's, rather than 32 */
} program_request;

/* Hands `sink` an image for each target, in order. */
gpx_status program_compile(const program_request *request, const host_target *targets, size_t count,
                           gpx_compile_sink *sink);

#endif
