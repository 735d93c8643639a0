#include "core/runtime/thunk/shape.h"

#include <inttypes.h>
#include <stdio.h>

const char *gpxi_shape_text(uint32_t type, const int64_t *shape, size_t rank, char *text) {
  const char *name = gpx_type_name(type);
  char *end = text + GPXI_SHAPE_TEXT_SIZE;
  char *next = text + snprintf(text, GPXI_SHAPE_TEXT_SIZE, "%s[", name ? name : "");
  for (size_t i = 0; i < rank && i < GPX_MAX_RANK; i++)
    next += snprintf(next, (size_t)(end - next), "%s%" PRId64, i ? "," : "", shape[i]);
  snprintf(next, (size_t)(end - next), "]");
  return text;
}

gpx_status gpxi_shape_evaluate(const int64_t *variables, const gpx_expr *dimensions, size_t rank,
                               uint32_t type, int64_t *shape, uint64_t *bytes) {
  int64_t size = (int64_t)gpx_type_size(type), nonzero_size = size;
  bool bad = false;
  for (size_t i = 0; i < rank; i++) {
    GPXI_TRY(gpxi_expr_value(&dimensions[i], variables, 0, &shape[i]));
    /* Even an empty array's other dimensions get multiplied, for strides. */
    bad |=
        shape[i] < 0 || __builtin_mul_overflow(nonzero_size, GPXI_MAX(shape[i], 1), &nonzero_size);
    size = shape[i] && size ? nonzero_size : 0;
  }
  *bytes = (uint64_t)size;
  if (!bad) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "the shape %s is negative or too large",
                  GPXI_SHAPE_TEXT(type, shape, rank));
}
