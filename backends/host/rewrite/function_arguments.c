#include "backends/host/rewrite/function_arguments.h"

/* The definition of the name at `at`, if that is the only declaration. */
static const declaration *only_definition(const outline *source, size_t at) {
  const token_list *tokens = &source->tokens;
  const declaration *found = NULL;
  for (const declaration *f = source->items; f < source->items + source->count; f++) {
    if (!f->identifier || token_at(tokens, f->identifier)->name != token_at(tokens, at)->name)
      continue;
    if (found || !f->body || !f->is_users) return NULL;
    found = f;
  }
  return found;
}

/* The last token of a template's parameter, counting from 0, or 0. */
static size_t parameter_at(const token_list *tokens, const declaration *f, size_t index) {
  for (size_t at = f->begin + 2; at < f->specifiers; at = token_next(tokens, at)) {
    if (token_is_any(tokens, at, "< . =")) return 0;
    if (token_is_any(tokens, at, ", >") && index-- == 0) return at - 1;
  }
  return 0;
}

static bool is_only_called(const token_list *tokens, const declaration *f, size_t parameter) {
  const name_facts *name = token_at(tokens, parameter)->name;
  for (size_t at = parameter + 1; name && at < f->end; at++)
    if (tokens->items[at].name == name && (at < f->body || !token_is(tokens, at + 1, "(")))
      return false;
  return name && !name->is_user_function;
}

size_t parameter_for_function(const outline *source, size_t at) {
  const token_list *tokens = &source->tokens;
  size_t before = at - 1 - token_is(tokens, at - 1, "&"), index = 0;
  if (!token_is_any(tokens, at + 1, ", >")) return 0;
  for (; token_is(tokens, before, ","); before -= 2) index++;
  if (!token_is(tokens, before, "<") || !call_arguments(tokens, before - 1)) return 0;
  const declaration *given = only_definition(source, at), *f = only_definition(source, before - 1);
  if (!given || given->begin != given->specifiers || token_at(tokens, given->begin)->parent || !f)
    return 0;
  size_t parameter = parameter_at(tokens, f, index);
  return parameter && is_only_called(tokens, f, parameter) ? parameter : 0;
}
