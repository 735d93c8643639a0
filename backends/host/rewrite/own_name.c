#include "backends/host/rewrite/own_name.h"

/* Adds `::a::b::` for the namespaces around the token `at`. */
static void spell_namespaces(token_list *tokens, size_t at, gpxi_buffer *name) {
  size_t brace = token_at(tokens, at)->parent, keyword = brace;
  if (!brace) {
    gpxi_buffer_add_text(name, "::");
    return;
  }
  spell_namespaces(tokens, brace, name);
  while (keyword && !token_is_any(tokens, keyword, "namespace \"* ;")) keyword--;
  size_t first = skip_attributes(tokens, keyword + 1);
  if (token_is(tokens, keyword, "namespace") && first < brace)
    gpxi_buffer_printf(name, "%s::", tokens_spell(tokens, first, skip_name(tokens, first)));
}

static bool is_hidden_by_parameter(const token_list *tokens, const declaration *f) {
  for (size_t at = f->params; at < token_at(tokens, f->params)->partner; at++)
    if (token_at(tokens, at)->name == token_at(tokens, f->identifier)->name) return true;
  return false;
}

/* The first of `texts` that is outside all brackets, those of templates included, or `end`. */
static size_t find_outside(const token_list *tokens, size_t at, size_t end, const char *texts) {
  while (at < end && !token_is_any(tokens, at, texts)) {
    size_t after = token_is(tokens, at, "<") ? skip_angles(tokens, at) : 0;
    at = after && after <= end ? after : token_next(tokens, at);
  }
  return GPXI_MIN(at, end);
}

/* The name of the template's parameter that runs from `begin` up to its default at `end`, or 0. */
static size_t parameter_name(const token_list *tokens, size_t begin, size_t end) {
  size_t open = find_outside(tokens, begin, end, "(");
  bool is_nested = open < end && token_is_any(tokens, token_next(tokens, open), "( [");
  size_t last = (is_nested ? token_at(tokens, open)->partner : end) - 1;
  bool follows_type = last > begin && !token_is(tokens, last - 1, "::") &&
                      !(last == begin + 1 && token_is(tokens, begin, "const"));
  return follows_type && token_at(tokens, last)->name &&
                 !token_is_any(tokens, last, "class typename auto const " BUILT_IN_TYPES)
             ? last
             : 0;
}

/* The template's parameters run from `at` up to `close`. */
static void spell_arguments(token_list *tokens, size_t at, size_t close, gpxi_buffer *name) {
  for (const char *separator = "<"; at < close; separator = ",") {
    size_t comma = find_outside(tokens, at, close, ","), end = find_outside(tokens, at, comma, "=");
    size_t own = parameter_name(tokens, at, end);
    if (own) gpxi_buffer_printf(name, "%s %s", separator, tokens_spell(tokens, own, own + 1));
    else {
      token_insert_before(tokens, end, "__gpx_parameter_%zu", at);
      gpxi_buffer_printf(name, "%s __gpx_parameter_%zu", separator, at);
    }
    bool is_pack = find_outside(tokens, at, end, ".") < end;
    if (is_pack) gpxi_buffer_add_text(name, "...");
    at = is_pack ? close : comma + 1;
  }
  gpxi_buffer_add_text(name, ">");
}

void own_name_spell(token_list *tokens, const declaration *f, gpxi_buffer *name) {
  if (f->name == f->identifier && !f->is_member && is_hidden_by_parameter(tokens, f))
    spell_namespaces(tokens, f->begin, name);
  gpxi_buffer_add_text(name, tokens_spell(tokens, f->name, f->name_end));
  if (token_is(tokens, f->begin, "template") && f->specifiers > f->begin + 3)
    spell_arguments(tokens, f->begin + 2, f->specifiers - 1, name);
}
