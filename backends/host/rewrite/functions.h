/* The edits that concern a function as a whole. */
#ifndef GPX_BACKENDS_HOST_REWRITE_FUNCTIONS_H
#define GPX_BACKENDS_HOST_REWRITE_FUNCTIONS_H

#include "backends/host/rewrite/outline.h"

/* Replaces what the host cannot run, such as inline PTX, by a call that is an error only if code is
 * generated for it. */
void functions_refuse_unsupported(outline *source);

/* Rewrites their qualifiers, and guards the stack against recursion. It needs their effects. */
void functions_rewrite(outline *source);

#endif
