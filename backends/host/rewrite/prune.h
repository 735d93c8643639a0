/* The dialect's functions are templates, and a module uses few of them. Parsing the rest would be a
 * third of a small kernel's compile time, so those that nothing names are dropped. */
#ifndef GPX_BACKENDS_HOST_REWRITE_PRUNE_H
#define GPX_BACKENDS_HOST_REWRITE_PRUNE_H

#include "backends/host/rewrite/outline.h"

/* Comes after all other edits, whose text also counts as naming things. */
void prune_dialect(outline *source);

#endif
