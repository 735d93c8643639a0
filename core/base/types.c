#include "core/base/types.h"

#include <string.h>

size_t gpx_type_size(gpx_type type) { return gpxi_type(type)->size; }

const char *gpx_type_name(gpx_type type) { return gpxi_type(type)->name; }

gpx_type gpx_type_named(const char *name) {
  for (gpx_type type = GPX_TYPE_NONE + 1; name && (int)type < GPXI_TYPE_COUNT; type++)
    if (strcmp(name, gpxi_type(type)->name) == 0) return type;
  return GPX_TYPE_NONE;
}
