/* Gives each kernel its entry points, which dialect/kernel.h generates. */
#ifndef GPX_BACKENDS_HOST_REWRITE_KERNELS_H
#define GPX_BACKENDS_HOST_REWRITE_KERNELS_H

#include "backends/host/rewrite/outline.h"

/* Written after the source, as INSTANCE_REQUEST(number, expression); */
#define INSTANCE_REQUEST "__gpx_instance_request"

/* What the rewritten code leaves in the object file. The first two are followed by a number and
 * name a gpx_host_entries. The third is part of the symbol of one in a whole program. The last is a
 * local constant of every kernel. */
#define KERNEL_ENTRIES "gpx.entries.kernel."
#define INSTANCE_ENTRIES "gpx.entries.instance."
#define ENTRIES_CLASS "__gpx_entries_of_"
#define MAX_THREADS_CONSTANT "__gpx_max_threads"

void kernels_add_entries(outline *source);

#endif
