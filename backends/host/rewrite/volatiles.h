/* Finds where the source uses volatile memory that other threads can see.
 *
 * Types are unknown here, so it follows names: those declared with `volatile` or with such a type,
 * pointers and references made from them, and the parameters of templates that are given them. It
 * errs towards finding too many, which costs only speed. */
#ifndef GPX_BACKENDS_HOST_REWRITE_VOLATILES_H
#define GPX_BACKENDS_HOST_REWRITE_VOLATILES_H

#include "backends/host/rewrite/outline.h"

/* Sets `is_volatile` on each such token in a function, and adds to that function's effects. */
void volatiles_find(outline *source);

bool has_volatile(const token_list *tokens, size_t begin, size_t end);

#endif
