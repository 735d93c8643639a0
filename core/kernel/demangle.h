/* What a C++ symbol says about its name and parameters. */
#ifndef GPX_CORE_KERNEL_DEMANGLE_H
#define GPX_CORE_KERNEL_DEMANGLE_H

#include "core/base/util.h"
#include "gpuplex/module.h"

typedef struct gpxi_demangled {
  char *text;       /* for free(); NULL when the symbol is not mangled */
  const char *name; /* "ns::reduce<float, 256>", followed by `params` */
  size_t name_length;
  const char *params; /* "(float const*, int)", or "" for a variable */
} gpxi_demangled;

gpx_status gpxi_demangle(const char *symbol, gpxi_demangled *demangled);

/* Whether `length` bytes of `name` and all of `wanted` spell the same thing, blanks, suffixes of
 * numbers and anonymous namespaces aside. */
bool gpxi_same_name(const char *name, size_t length, const char *wanted);

/* A bit for each gpx_type whose buffers a parameter of this demangled type must not be given. It is
 * 0 unless the parameter points to numbers wider than a byte, or to vectors or arrays of them. */
uint32_t gpxi_unfit_buffer_types(const char *type, size_t length);

/* Sets the kinds that the parameter list shows, and each parameter's gpxi_unfit_buffer_types(),
 * provided that the list has `count` parameters. */
void gpxi_read_params(const char *list, gpx_param *params, uint32_t *unfit_buffer_types,
                      size_t count);

#endif
