/* The headers that a compiler found by itself, such as those in /usr/local/include.
 *
 * The cache key covers the headers in the request's own folders (see inputs.h), but it cannot cover
 * these, because only a compilation shows where the compiler looks. So their state is recorded
 * beside each result, and a result is reused only while that record still describes the disk. */
#ifndef GPX_CORE_COMPILE_DEPENDENCIES_H
#define GPX_CORE_COMPILE_DEPENDENCIES_H

#include <time.h>

#include "core/compile/binary.h"

/* Appends the record for a compilation that began at the wall-clock time `began`. Gives
 * GPX_ERROR_INTERRUPTED if a header may have changed since then. */
gpx_status gpxi_dependencies_record(const gpx_compile_request *request,
                                    const gpxi_header_report *report, struct timespec began,
                                    gpxi_buffer *record);

/* Whether the compiler would find the same headers for `request` now. */
bool gpxi_dependencies_hold(const gpx_compile_request *request, const gpxi_buffer *record);

#endif
