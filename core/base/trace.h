/* Spans of time for GPUPLEX_TRACE. */
#ifndef GPX_CORE_BASE_TRACE_H
#define GPX_CORE_BASE_TRACE_H

#include "core/base/util.h"

/* Whether GPUPLEX_TRACE or GPUPLEX_PROFILE asks for work to be timed. */
bool gpxi_is_tracing(void);

/* The time now if so, otherwise 0. */
uint64_t gpxi_trace_begin(void);

/* Records the span from `begin` until now on this thread's track, unless `begin` is 0.
 * `category` is "compile", "load", "launch", "gemm" or "program". */
void gpxi_trace_end(uint64_t begin, const char *category, const char *name);

/* Makes a track that is no thread's, for a device's stream. */
uint64_t gpxi_trace_add_track(const char *name);
void gpxi_trace_add_span(uint64_t track, const char *category, const char *name, uint64_t begin,
                         uint64_t end);

#endif
