/* The shapes of buffers and slices, once the variables are known. */
#ifndef GPX_CORE_RUNTIME_THUNK_SHAPE_H
#define GPX_CORE_RUNTIME_THUNK_SHAPE_H

#include "core/runtime/thunk/expr.h"
#include "gpuplex/thunk.h"

/* Evaluates `rank` dimensions, and the bytes that such an array of `type` takes. */
gpx_status gpxi_shape_evaluate(const int64_t *variables, const gpx_expr *dimensions, size_t rank,
                               uint32_t type, int64_t *shape, uint64_t *bytes);

/* As in "f32[64,512]". Valid to the end of the caller's block. */
enum { GPXI_SHAPE_TEXT_SIZE = 8 + 22 * GPX_MAX_RANK };
const char *gpxi_shape_text(uint32_t type, const int64_t *shape, size_t rank, char *text);
#define GPXI_SHAPE_TEXT(type, shape, rank)                                                         \
  gpxi_shape_text(type, shape, rank, (char[GPXI_SHAPE_TEXT_SIZE]){0})

#endif
