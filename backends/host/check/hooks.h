/* The functions that checked code calls. */
#ifndef GPX_BACKENDS_HOST_CHECK_HOOKS_H
#define GPX_BACKENDS_HOST_CHECK_HOOKS_H

/* Each has a type of its own, which its caller knows. */
typedef void (*check_hook)(void);

/* By the name that the compiler or the dialect calls it; NULL if there is none. */
check_hook check_hook_named(const char *name);

#endif
