#include "backends/host/rewrite/outline.h"

#include <stdlib.h>

#define NOT_FUNCTIONS                                                                              \
  "sizeof alignof noexcept static_assert asm __asm __asm__ requires explicit " BUILT_IN_TYPES

static bool ends_declaration(const token_list *tokens, size_t at) {
  return token_is_edge(tokens, at) || token_is(tokens, at, ";") || token_is(tokens, at, "}");
}

static size_t head_end(const declaration *d) { return d->body ? d->body : d->end; }

size_t declaration_keyword(const token_list *tokens, const declaration *d, const char *keywords) {
  size_t end = d->name && !d->is_lambda ? d->name : head_end(d);
  for (size_t at = d->begin; at < end; at = token_next(tokens, at))
    if (token_is_any(tokens, at, keywords)) return at;
  return 0;
}

size_t declaration_marker(const token_list *tokens, const declaration *d, const char *words) {
  for (size_t at = d->begin; at < head_end(d); at = token_next(tokens, at))
    if (is_marker(tokens, at, words)) return at;
  return 0;
}

size_t next_in_function(const token_list *tokens, size_t at) {
  return token_at(tokens, at)->opens_function ? token_next(tokens, at) : at + 1;
}

/* Gives the token after the name of an operator, or after any other name at `at`. */
static size_t read_name(const token_list *tokens, size_t at, declaration *d) {
  if (token_is(tokens, at - 1, "::") && token_is(tokens, at - 2, "void")) d->name = at - 1;
  else if (!token_is_any(tokens, at - 1, ":: ~") || !d->name) d->name = at;
  d->identifier = at++;
  if (token_is(tokens, d->identifier, "operator")) {
    do at = token_next(tokens, at);
    while (!token_is(tokens, at, "(") && !ends_declaration(tokens, at));
    return at;
  }
  size_t after = token_is(tokens, at, "<") ? skip_angles(tokens, at) : 0;
  return after ? after : at;
}

/* Stops at a function's parameters, or where it is clear that this is no function. */
static size_t find_params(const token_list *tokens, declaration *d) {
  for (size_t at = d->specifiers;;) {
    at = skip_attributes(tokens, at);
    if (ends_declaration(tokens, at) || token_is_any(tokens, at, "{ =")) return at;
    if (token_is(tokens, at, "(") && d->name_end && skip_attributes(tokens, d->name_end) == at &&
        !token_is_any(tokens, at + 1, "* &") && !token_is_any(tokens, d->identifier, NOT_FUNCTIONS))
      return d->params = at;
    if (token_is_any(tokens, at, "decltype __decltype __typeof__")) at = token_next(tokens, at + 1);
    else if (token_at(tokens, at)->name) at = d->name_end = read_name(tokens, at, d);
    else at = token_next(tokens, at);
  }
}

/* A namespace, and an `extern "C"` block, end at their opening brace. */
static declaration read_declaration(const token_list *tokens, size_t begin) {
  declaration d = {.begin = begin, .specifiers = skip_template_heads(tokens, begin)};
  size_t at = find_params(tokens, &d);
  if (!d.params) d.name = d.name_end = d.identifier = 0;
  bool opens_scope = token_is(tokens, at, "{") && (token_is_any(tokens, at - 1, "\"*") ||
                                                   tokens_find(tokens, begin, at, "namespace"));
  for (bool in_initializers = false; !opens_scope && !ends_declaration(tokens, at);
       at = token_next(tokens, at)) {
    in_initializers |= token_is(tokens, at, ":");
    if (!d.params || !token_is(tokens, at, "{")) continue;
    if (in_initializers && !token_is_any(tokens, at - 1, ") } .")) continue;
    if (!in_initializers && token_is(tokens, at + 1, "}") && token_is_any(tokens, at + 2, "> ,"))
      continue;
    d.body = at;
    at = token_at(tokens, at)->partner;
    break;
  }
  d.end = at;
  return d;
}

static gpx_status add(outline *source, declaration d) {
  token_list *tokens = &source->tokens;
  token_origin origin = token_at(tokens, head_end(&d))->origin;
  if (d.body) token_at(tokens, d.body)->opens_function = true;
  if (origin == FROM_SYSTEM) return GPX_OK;
  d.is_users = origin == FROM_USER;
  d.is_kernel = d.is_users && d.identifier && declaration_marker(tokens, &d, "global __global__");
  d.is_constexpr |= d.is_users && declaration_keyword(tokens, &d, "constexpr consteval");
  GPXI_TRY(gpxi_reserve(&source->items, &source->capacity, source->count + 1, sizeof d));
  source->items[source->count++] = d;
  return GPX_OK;
}

/* Reads declarations from `at` up to the closing brace `end`. It enters namespaces but no class. */
static gpx_status read_scope(outline *source, size_t at, size_t end, bool is_class) {
  const token_list *tokens = &source->tokens;
  while (at < end) {
    if (token_is_any(tokens, at, "; } public protected private :")) {
      at++;
      continue;
    }
    declaration d = read_declaration(tokens, at);
    d.is_member = is_class;
    if (!token_is(tokens, d.end, "{")) GPXI_TRY(add(source, d));
    at = d.end + 1;
  }
  return GPX_OK;
}

/* The brace of the class that is defined at `keyword`. */
static size_t class_body(const token_list *tokens, size_t keyword) {
  if (token_is_any(tokens, keyword - 1, "enum < ,")) return 0;
  size_t at = skip_name(tokens, skip_attributes(tokens, keyword + 1));
  at += token_is(tokens, at, "final");
  if (token_is(tokens, at, ":"))
    while (!ends_declaration(tokens, at) && !token_is(tokens, at, "{")) at = token_next(tokens, at);
  return token_is(tokens, at, "{") ? at : 0;
}

static size_t lambda_body(const token_list *tokens, size_t bracket) {
  const token *previous = token_at(tokens, bracket - 1);
  if (previous->name ? !token_is_any(tokens, bracket - 1, "return else do")
                     : token_is_any(tokens, bracket - 1, ") ] [ * > \"*"))
    return 0;
  if (token_is(tokens, bracket + 1, "[")) return 0;
  size_t at = token_next(tokens, bracket);
  while (!ends_declaration(tokens, at) && !token_is_any(tokens, at, "{ , ) ] = :"))
    at = token_at(tokens, at)->name ? skip_name(tokens, at) : token_next(tokens, at);
  return token_is(tokens, at, "{") ? at : 0;
}

/* Whether the statement or a function around `at` is constexpr. */
static bool is_in_constexpr(const token_list *tokens, size_t at) {
  for (; at; at = token_at(tokens, at)->parent)
    for (size_t back = at - 1; !ends_declaration(tokens, back) && !token_is(tokens, back, "{");
         back = token_previous(tokens, back))
      if (token_is_any(tokens, back, "constexpr consteval static_assert") &&
          !token_is(tokens, back - 1, "if"))
        return true;
  return false;
}

static gpx_status read_lambda(outline *source, size_t bracket) {
  const token_list *tokens = &source->tokens;
  size_t body = lambda_body(tokens, bracket);
  if (!body) return GPX_OK;
  size_t params = skip_attributes(tokens, token_next(tokens, bracket));
  return add(source, (declaration){.begin = bracket,
                                   .specifiers = bracket,
                                   .params = token_is(tokens, params, "(") ? params : 0,
                                   .body = body,
                                   .end = token_at(tokens, body)->partner,
                                   .is_lambda = true,
                                   .is_constexpr = is_in_constexpr(tokens, bracket)});
}

static int compare_beginnings(const void *a, const void *b) {
  size_t first = ((const declaration *)a)->begin, second = ((const declaration *)b)->begin;
  return (first > second) - (first < second);
}

gpx_status outline_read(char *text, outline *source) {
  token_list *tokens = &source->tokens;
  GPXI_TRY(tokens_read(text, tokens));
  GPXI_TRY(read_scope(source, 1, tokens->count - 1, false));
  for (size_t at = 1; at < tokens->count; at++) {
    const token *t = &tokens->items[at];
    if (t->origin == FROM_USER && token_is(tokens, at, "[")) GPXI_TRY(read_lambda(source, at));
    if (t->origin == FROM_SYSTEM || !t->name || !token_is_any(tokens, at, "struct class union"))
      continue;
    size_t body = class_body(tokens, at);
    if (body) GPXI_TRY(read_scope(source, body + 1, token_at(tokens, body)->partner, true));
  }
  if (source->count) qsort(source->items, source->count, sizeof *source->items, compare_beginnings);
  return GPX_OK;
}

void outline_free(outline *source) {
  tokens_free(&source->tokens);
  free(source->items);
}
