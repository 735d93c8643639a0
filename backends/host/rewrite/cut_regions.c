/* Writes a cut function's text. */
#include <stdlib.h>

#include "backends/host/rewrite/cutter.h"

void cut_refuse(cutter *c, size_t at, const char *why) {
  if (c->refusal) return;
  c->refusal = why;
  c->refused_at = at;
}

void cut_print(text *out, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *printed = gpxi_vformat(format, args);
  va_end(args);
  if (printed) gpxi_buffer_printf(&out->buffer, " %s ", printed);
  else out->buffer.failed = true;
  free(printed);
}

void cut_mark_line(const token_list *tokens, text *out, size_t at, bool is_quiet) {
  const token *t = token_at(tokens, at);
  if (t->file)
    gpxi_buffer_printf(&out->buffer, "\n# %u %.*s%s\n", t->line, (int)t->file_size, t->file,
                       is_quiet ? " 3" : "");
  out->last = t;
}

void cut_copy_after(const cutter *c, text *out, size_t at) {
  const token *t = token_at(c->tokens, at);
  if (t->after) gpxi_buffer_add_text(&out->buffer, t->after + t->marked_after);
}

/* The compiler has warned about the original already. */
static void copy_token(const cutter *c, text *out, size_t at) {
  const token *t = token_at(c->tokens, at);
  if (!out->last || out->last->line != t->line || out->last->file != t->file)
    cut_mark_line(c->tokens, out, at, true);
  if (t->before) gpxi_buffer_add_text(&out->buffer, t->before + t->marked_before);
  if (cut_is_name_in_assertion(c->tokens, at))
    cut_print(out, "\"%s\"", tokens_spell(c->tokens, c->f->identifier, c->f->identifier + 1));
  else if (!t->dropped) gpxi_buffer_add(&out->buffer, t->text, t->size);
  cut_copy_after(c, out, at);
  if (t->dropped || t->text + t->size != token_at(c->tokens, at + 1)->text)
    gpxi_buffer_add_text(&out->buffer, " ");
}

/* The outermost, which is the last to have been made. */
static const hoisted_call *call_at(const cutter *c, size_t at, size_t end) {
  for (size_t i = c->call_count; i-- > 0;)
    if (c->calls[i].begin == at && c->calls[i].close < end) return &c->calls[i];
  return NULL;
}

/* A kept variable is a reference in the copy, which `decltype` would show. */
static void note_use(cutter *c, size_t at) {
  local *l = cut_find_local(c, at);
  if (!l) return;
  l->is_used = true;
  if (l->storage == STORAGE_KEPT && token_is_any(c->tokens, at - 2, "decltype __decltype"))
    cut_refuse(c, at, "it takes the decltype of a variable that lives across a wait");
}

void cut_copy(cutter *c, text *out, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at++) {
    const hoisted_call *call = call_at(c, at, end);
    if (!call) {
      if (c->tokens->items[at].naps) cut_refuse(c, at, MAY_SPIN);
      note_use(c, at);
      copy_token(c, out, at);
      continue;
    }
    cut_print(out, "::__gpx::__result_of<decltype(");
    cut_spell_call(c, out, call);
    cut_print(out, "), %zu>(__gpx_t)", call->column);
    at = call->close;
    if (call->name) cut_copy_after(c, out, at);
  }
}

void cut_copy_declarator(cutter *c, text *out, const variable *v) {
  cut_copy(c, out, v->begin, v->name);
  copy_token(c, out, v->name);
  cut_copy(c, out, v->name + 1, v->end);
}

void cut_copy_to_block(cutter *c, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at++) {
    const local *l = cut_find_local(c, at);
    if (l && l->storage != STORAGE_BLOCK && l->storage != STORAGE_UNIFORM)
      cut_refuse(c, at, "a type or a constant depends on a thread's variable");
    copy_token(c, &c->block, at);
  }
}

static void write_loop(cutter *c) {
  text *out = &c->block;
  cut_print(out, "{");
  cut_declare_limit(c);
  cut_print(out, "for (int __gpx_s = 0; __gpx_s < ::__gpx::__span_count; __gpx_s++) {"
                 "const ::__gpx::__span __gpx_span = ::__gpx::__enter_span(__gpx_s, __gpx_limit);"
                 "for (int __gpx_x = __gpx_span.__begin; __gpx_x < __gpx_span.__end; __gpx_x++) {"
                 "const long __gpx_t = ::__gpx::__enter_rank(__gpx_span.__row, __gpx_x);");
  cut_bind_locals(c, out, false);
  cut_print(out, "{ %s } __gpx_next_%zu:;", gpxi_buffer_text(&c->region.buffer), c->region_number);
  if (c->is_checked) cut_store_locals(c, out);
  cut_print(out, "}}}");
  out->buffer.failed |= c->region.buffer.failed;
  if (c->region.last) out->last = c->region.last;
  if (c->region_sleeps) cut_print(out, "::__gpx::__regroup(0, 0);");
}

void cut_end_region(cutter *c, size_t next) {
  if (c->region.buffer.size || c->region.buffer.failed) write_loop(c);
  gpxi_buffer_truncate(&c->region.buffer, 0);
  c->region.last = NULL;
  c->region_number++;
  c->region_begin = next;
  c->guard = (guard){0};
  c->region_sleeps = false;
  for (size_t i = 0; i < c->local_count; i++) c->locals[i].is_used = false;
}
