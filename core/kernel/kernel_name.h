/* The names that users give to kernels, which are C++ expressions. */
#ifndef GPX_CORE_KERNEL_KERNEL_NAME_H
#define GPX_CORE_KERNEL_KERNEL_NAME_H

#include "core/base/util.h"

/* Drops the blanks that mean nothing, and a leading `&`, so that spellings which differ only in
 * those are compiled as one. Names go into generated source, so text that could end an expression
 * is refused. `name` is for free(). */
gpx_status gpxi_kernel_name_tidy(const char *given, char **name);

/* Whether only a compiler can tell what a tidy name means: "k<float>", or a cast of one. */
bool gpxi_kernel_name_is_instance(const char *name);

#endif
