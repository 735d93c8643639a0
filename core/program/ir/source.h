/* A program's text, and messages that point into it. */
#ifndef GPX_CORE_PROGRAM_IR_SOURCE_H
#define GPX_CORE_PROGRAM_IR_SOURCE_H

#include "core/base/buffer.h"

typedef struct gpxi_program_text {
  const char *name;
  const char *text; /* followed by a NUL, and without a byte-order mark */
  size_t size;
} gpxi_program_text;

/* What a builder made has the line 0. */
typedef struct gpxi_location {
  uint32_t line, offset;
} gpxi_location;

/* In characters, from 1. */
uint32_t gpxi_source_column(const gpxi_program_text *source, gpxi_location place);

/* Fails with "FILE:LINE:COLUMN: message", then the line with a caret under the place. The
 * arguments may include gpx_last_error(). */
gpx_status gpxi_source_vfail(const gpxi_program_text *source, gpxi_location place,
                             gpx_status status, const char *format, va_list args) GPX_PRINTF(4, 0);
gpx_status gpxi_source_fail(const gpxi_program_text *source, gpxi_location place, gpx_status status,
                            const char *format, ...) GPX_PRINTF(4, 5);

#endif
