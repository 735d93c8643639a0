/* The checker behind GPUPLEX_CHECK, as the rest of the host backend sees it.
 *
 * A checked module is compiled with ThreadSanitizer's instrumentation, but its calls come to
 * hooks.c. Each access is looked up among the regions of memory that a GPU could reach (regions.h),
 * and compared with the earlier accesses that the region's shadow remembers (shadow.h). Two
 * accesses race unless something orders them: a stream or an event (order.h), a barrier or a warp
 * operation (sync.h), or a fence and an atomic operation (handoff.h). When they happened to run
 * plays no part. */
#ifndef GPX_BACKENDS_HOST_CHECK_CHECK_H
#define GPX_BACKENDS_HOST_CHECK_CHECK_H

#include "core/base/setting_syntax.h"
#include "gpuplex/module.h"

/* The GPXI_CHECK_* bits that were asked for; 0 if nothing is checked. */
extern unsigned check_kinds;

/* Reads the settings, once, when the device is opened. */
void check_start(void);

/* Whether this process checks. A forked child does not report for its parent. */
bool check_is_started_here(void);

/* Gives GPX_ERROR_CHECK once for the findings in all the work that the host has waited for. */
gpx_status check_take_findings(void);

/* Warns, once for each symbol, that a kernel runs without having been compiled for checking. */
void check_note_unchecked(const char *symbol);

/* Whether any such kernel has been launched. */
bool check_has_gaps(void);

/* Checked code runs on a stack inside a mapping of this alignment. The hooks find their
 * check_worker through a pointer at this offset in it. */
enum { CHECK_STACK_ALIGNMENT = 16 << 20, CHECK_WORKER_OFFSET = 0xa00008 };

#endif
