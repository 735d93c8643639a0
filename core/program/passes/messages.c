/* How passes fail. */
#include <stdlib.h>

#include "core/program/passes/lowering.h"
#include "core/program/text/print.h"

enum { LONGEST_PHRASE = 200 };

gpx_status gpxi_refuse_with(gpxi_lowering *lowering, gpx_status status, gpxi_location place,
                            const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *message = gpxi_vformat(format, args);
  va_end(args);
  if (!message) return gpx_fail(status, "%s: %s", lowering->pass, gpx_status_name(status));

  gpxi_buffer where = {0};
  if (!place.line) gpxi_buffer_printf(&where, "\n  in entry %s", lowering->entry.name);
  if (!place.line && lowering->op) {
    gpxi_buffer_add_text(&where, ", at: ");
    gpxi_print_op(&where, lowering->op);
  }
  lowering->failed_at = place;
  gpxi_source_fail(&lowering->program->source, place, status, "%s: %s%s", lowering->pass, message,
                   gpxi_buffer_text(&where));
  gpxi_buffer_free(&where);
  free(message);
  return status;
}

gpx_status gpxi_locate_failure(gpxi_lowering *lowering, gpx_status status) {
  if (status == GPX_OK || status == GPX_ERROR_OUT_OF_MEMORY) return status;
  gpxi_refuse_with(lowering, status, lowering->op->place, "%s", gpx_last_error());
  return status;
}

/* Takes the text. */
static const char *keep_phrase(gpxi_lowering *lowering, gpxi_buffer *text) {
  gpxi_strings *phrases = &lowering->phrases;
  gpxi_strings_addf(phrases, "%.*s%s", LONGEST_PHRASE, gpxi_buffer_text(text),
                    text->size > LONGEST_PHRASE ? "..." : "");
  gpxi_buffer_free(text);
  return phrases->failed ? "..." : phrases->items[phrases->count - 1];
}

const char *gpxi_say_node(gpxi_lowering *lowering, const gpx_node *node) {
  gpxi_buffer text = {0};
  gpxi_print_node(&text, node);
  return keep_phrase(lowering, &text);
}

static void add_integer(gpxi_buffer *text, const gpxi_lowering *lowering,
                        const gpxi_integer *integer) {
  char *printed = NULL;
  gpx_expr_print(&integer->expr, lowering->variable_names, lowering->entry.variable_count,
                 &printed);
  gpxi_buffer_add_text(text, printed ? printed : "...");
  gpx_bytes_free(printed);
}

const char *gpxi_say_integer(gpxi_lowering *lowering, const gpxi_integer *integer) {
  gpxi_buffer text = {0};
  add_integer(&text, lowering, integer);
  return keep_phrase(lowering, &text);
}

const char *gpxi_say_shape(gpxi_lowering *lowering, const gpxi_view *view) {
  gpxi_buffer text = {0};
  gpxi_buffer_printf(&text, "%s[", gpx_type_name(view->buffer->type));
  for (size_t i = 0; i < view->rank; i++) {
    if (i) gpxi_buffer_add_text(&text, ",");
    add_integer(&text, lowering, view->shape[i]);
  }
  gpxi_buffer_add_text(&text, "]");
  return keep_phrase(lowering, &text);
}
