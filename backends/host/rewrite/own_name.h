/* How a function names itself, or its own instance if it is a template, at the start of its body.
 */
#ifndef GPX_BACKENDS_HOST_REWRITE_OWN_NAME_H
#define GPX_BACKENDS_HOST_REWRITE_OWN_NAME_H

#include "backends/host/rewrite/outline.h"

/* Adds that to `name`, and gives a name to each parameter of the template that has none. Parameters
 * after a pack are left to be deduced from the function's type. */
void own_name_spell(token_list *tokens, const declaration *f, gpxi_buffer *name);

#endif
