/* On a GPU a thread can spin until another in its block has done something. Here the other has no
 * turn unless the first stops, so loops that could be such a wait take a nap now and then. */
#ifndef GPX_BACKENDS_HOST_REWRITE_PROGRESS_H
#define GPX_BACKENDS_HOST_REWRITE_PROGRESS_H

#include "backends/host/rewrite/outline.h"

/* Gives the effect NAPS to the functions that it changes. */
void progress_ensure(outline *source);

/* Whether the statement that starts at `at` is one such as `atomicAdd(p, 1);`. */
bool discards_atomic(const token_list *tokens, size_t at);

#endif
