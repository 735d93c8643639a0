/* A whole program has host code as well as device code, and clang compiles it as it would for a
 * GPU: it reads all of it, makes the instances of templates that the launches ask for, and emits
 * only the device code. So CUDA's qualifiers stay on the functions, and host code is left as it is.
 */
#ifndef GPX_BACKENDS_HOST_REWRITE_HOST_CODE_H
#define GPX_BACKENDS_HOST_REWRITE_HOST_CODE_H

#include "backends/host/rewrite/outline.h"

/* Takes the functions that cannot run on the device out of the outline, gives their tokens the
 * origin FROM_HOST_CODE, and notes which markers stay. Comes before every edit. */
void host_code_set_aside(outline *source);

#endif
