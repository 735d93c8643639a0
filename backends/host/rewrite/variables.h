/* Gives CUDA's kinds of variable their plain C++. A block runs on one thread of the processor, so a
 * __shared__ variable is thread_local, and an `extern __shared__` one is a thread_local reference
 * to the launch's dynamic shared memory. */
#ifndef GPX_BACKENDS_HOST_REWRITE_VARIABLES_H
#define GPX_BACKENDS_HOST_REWRITE_VARIABLES_H

#include "backends/host/rewrite/outline.h"

/* Such a reference has this alignment, which tells it from a variable in the object file. */
enum { DYNAMIC_SHARED_ALIGNMENT = 512 };

/* Takes every marker that has not been dropped, and does not stay, to be on a variable. */
gpx_status variables_rewrite(outline *source);

#endif
