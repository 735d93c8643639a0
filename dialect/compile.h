/* What every backend does around its compiler, so that a source means the same on all of them. */
#ifndef GPX_DIALECT_COMPILE_H
#define GPX_DIALECT_COMPILE_H

#include "gpuplex/backend/compiler.h"

/* Runs a compiler once. On GPX_ERROR_COMPILE the detail is the compiler's log, and nothing has gone
 * to the sink. */
typedef gpx_status (*dialect_attempt)(const gpx_compile_request *request, gpx_compile_sink *sink);

typedef struct dialect_target {
  const char *backend_macro; /* such as "GPX_BACKEND_HIP" */
  unsigned lanes;            /* in one of the device's warps */
  bool is_nvidia;            /* whether the compiler knows its own compute capability */
  dialect_attempt attempt;
} dialect_target;

/* Calls the target's `attempt` with a copy of the request whose options start with the macros that
 * the prelude needs. It does so again, with other macros, if the log shows that the source is in
 * HIP's spelling, asks for the device's own warp width, or needs what nvcc includes unasked. To an
 * error it adds advice on what the dialect lacks. */
gpx_status dialect_compile(const dialect_target *target, const gpx_compile_request *request,
                           gpx_compile_sink *sink);

/* The width of the module's warps, in a request that an attempt has been given. */
unsigned dialect_lanes(const gpx_compile_request *request);

/* The compute capability whose features the dialect supplies on other hardware, times ten. */
enum { DIALECT_CAPABILITY = 80 };

/* With this after -Xclang, clang lets a thread pass or return a value that it has not set, as nvcc
 * does. Otherwise it assumes that the `if` which sets the value holds in every thread. */
#define DIALECT_ALLOW_UNSET "-no-enable-noundef-analysis"
#define DIALECT_ALLOW_UNSET_IN_CLANG_14 "-disable-noundef-analysis"

#endif
