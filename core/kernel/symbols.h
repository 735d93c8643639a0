/* The kernels and variables in compiled code, and finding them by the names that users know. */
#ifndef GPX_CORE_KERNEL_SYMBOLS_H
#define GPX_CORE_KERNEL_SYMBOLS_H

#include "core/compile/binary.h"
#include "core/device/plugin.h"

enum { GPXI_MAX_PARAMS = 1024 };

typedef struct gpxi_symbol {
  char *symbol;
  gpx_param *params;            /* of a kernel */
  uint32_t *unfit_buffer_types; /* for each of those; see demangle.h */
  size_t param_count;
  size_t size; /* of a variable */
} gpxi_symbol;

typedef struct gpxi_symbol_list {
  gpxi_symbol *items;
  size_t count, capacity;
} gpxi_symbol_list;

typedef struct gpxi_symbols {
  gpxi_symbol_list kernels, variables;
  bool has_warps_of_32; /* on a device whose own are wider */
} gpxi_symbols;

/* Parameters get the best of what the image, the compiler and their mangled names say. `symbols`
 * starts zeroed, and is to be freed after a failure too. */
gpx_status gpxi_symbols_read(const gpxi_plugin *plugin, const char *target,
                             const gpxi_binary *binary, gpxi_symbols *symbols);
void gpxi_symbols_free(gpxi_symbols *symbols);

/* Finds a symbol or a C++ name. `what` ("kernel") and `module_name` are for the error, which
 * lists what there is. */
gpx_status gpxi_symbols_find(const gpxi_symbol_list *list, const char *name, const char *what,
                             const char *module_name, const gpxi_symbol **found);

#endif
