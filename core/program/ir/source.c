#include "core/program/ir/source.h"

#include <stdlib.h>
#include <string.h>

enum { CONTEXT_BYTES = 120 }; /* shown on each side of the place */

static bool ends_line(char c) { return c == '\n' || c == '\r' || c == '\0'; }
static bool continues_character(char c) { return ((unsigned char)c & 0xc0) == 0x80; }

static const char *line_start(const gpxi_program_text *source, gpxi_location place) {
  const char *start = source->text + place.offset;
  while (start > source->text && !ends_line(start[-1])) start--;
  return start;
}

uint32_t gpxi_source_column(const gpxi_program_text *source, gpxi_location place) {
  if (!place.line) return 0;
  uint32_t column = 1;
  for (const char *at = line_start(source, place); at < source->text + place.offset; at++)
    column += !continues_character(*at);
  return column;
}

static void add_excerpt(gpxi_buffer *out, const gpxi_program_text *source, gpxi_location place) {
  const char *at = source->text + place.offset, *start = line_start(source, place), *end = at;
  bool cut = at - start > CONTEXT_BYTES;
  if (cut)
    for (start = at - CONTEXT_BYTES; start < at && continues_character(*start);) start++;
  while (!ends_line(*end) && end - at < CONTEXT_BYTES) end++;
  while (end > at && continues_character(*end)) end--;

  gpxi_buffer_printf(out, "\n%7u | %s", place.line, cut ? "..." : "");
  for (const char *c = start; c < end; c++)
    gpxi_buffer_add(out, (unsigned char)*c < ' ' && *c != '\t' ? "?" : c, 1);
  gpxi_buffer_printf(out, "%s\n%7s | %s", ends_line(*end) ? "" : "...", "", cut ? "   " : "");
  for (const char *c = start; c < at; c++)
    if (!continues_character(*c)) gpxi_buffer_add(out, *c == '\t' ? c : " ", 1);
  gpxi_buffer_add_text(out, "^");
}

gpx_status gpxi_source_vfail(const gpxi_program_text *source, gpxi_location place,
                             gpx_status status, const char *format, va_list args) {
  char *message = gpxi_vformat(format, args);
  if (!message) return gpxi_no_memory();
  gpxi_buffer text = {0};
  if (place.line)
    gpxi_buffer_printf(&text, "%s:%u:%u: ", source->name, place.line,
                       gpxi_source_column(source, place));
  gpxi_buffer_add_text(&text, message);
  if (place.line) add_excerpt(&text, source, place);
  gpx_fail(status, "%s", text.failed ? message : gpxi_buffer_text(&text));
  gpxi_buffer_free(&text);
  free(message);
  return status;
}

gpx_status gpxi_source_fail(const gpxi_program_text *source, gpxi_location place, gpx_status status,
                            const char *format, ...) {
  va_list args;
  va_start(args, format);
  status = gpxi_source_vfail(source, place, status, format, args);
  va_end(args);
  return status;
}
