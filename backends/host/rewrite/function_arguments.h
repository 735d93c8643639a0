/* A function that is given to a template, as in `block_reduce<warp_sum>(x)`, has its address taken.
 * If the template only calls it, those calls can still be followed, by the parameter's name. */
#ifndef GPX_BACKENDS_HOST_REWRITE_FUNCTION_ARGUMENTS_H
#define GPX_BACKENDS_HOST_REWRITE_FUNCTION_ARGUMENTS_H

#include "backends/host/rewrite/outline.h"

/* The token that names the parameter for the function at `at`, or 0 if it is no such argument. */
size_t parameter_for_function(const outline *source, size_t at);

#endif
