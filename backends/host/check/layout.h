/* What the compilation of a checked module (compile/checked.c) and its loading (code.c) agree on.
 * Saved images hold such modules, so none of it may change. */
#ifndef GPX_BACKENDS_HOST_CHECK_LAYOUT_H
#define GPX_BACKENDS_HOST_CHECK_LAYOUT_H

/* The module calls each hook through a pointer, whose symbol is this and the hook's name. */
#define CHECK_HOOK_PREFIX "gpx.hook."

/* A red zone is unused memory around a variable, where an overrun is seen and does no harm. A
 * variable that starts as zeros has one on each side, and any other has a smaller one after it. */
enum { CHECK_ZONE_BYTES = 4096, CHECK_INITIALIZED_ZONE_BYTES = 1024 };

#endif
