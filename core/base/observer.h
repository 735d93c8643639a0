/* Whether a debugger or a profiler watches this process, and so wants to see kernels' lines. Both
 * answers are those of the first time that they were asked for. */
#ifndef GPX_CORE_BASE_OBSERVER_H
#define GPX_CORE_BASE_OBSERVER_H

#include <stdbool.h>

/* The folder in which perf keeps copies of programs, if perf started this process; or NULL. */
const char *gpxi_perf_folder(void);

/* Whether perf or a debugger does. */
bool gpxi_is_observed(void);

#endif
