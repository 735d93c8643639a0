/* The device's time in each kernel and GEMM, for GPUPLEX_TRACE and GPUPLEX_PROFILE.
 *
 * Work is queued between two timed events, which are read during later launches and at exit.
 * Nothing waits before then, and a stream that is being captured is left alone. */
#ifndef GPX_CORE_KERNEL_TIMELINE_H
#define GPX_CORE_KERNEL_TIMELINE_H

#include "core/device/device.h"

typedef struct gpxi_span gpxi_span;

/* Marks the start of work on a native stream. Call it only if gpxi_is_tracing(). NULL means that
 * the work is not timed. `name` may be a C++ symbol. */
gpxi_span *gpxi_span_begin(const gpx_device *device, void *stream, const char *name);

/* The name that the table and the device's track give the work, or `otherwise` for NULL. Ask before
 * the span ends; the name lasts for ever. */
const char *gpxi_span_name(const gpxi_span *span, const char *otherwise);

/* Marks its end, or forgets a span whose work was not queued. Does nothing with NULL. */
void gpxi_span_end(gpxi_span *span, bool was_queued);

#endif
