#include "backends/host/rewrite/variables.h"

#define SHARED "shared __shared__"
#define DEVICE "device __device__ constant __constant__ managed __managed__"

/* From its first specifier to its semicolon. It starts after the body of a class that it defines.
 */
static declaration declaration_around(const token_list *tokens, size_t marker) {
  declaration d = {.begin = marker, .end = marker};
  while (!token_is_edge(tokens, d.begin - 1) && !token_is_any(tokens, d.begin - 1, "; { } :"))
    d.begin = token_previous(tokens, d.begin - 1) + 1;
  d.begin = d.specifiers = skip_template_heads(tokens, d.begin);
  while (!token_is_edge(tokens, d.end) && !token_is_any(tokens, d.end, "; }"))
    d.end = token_next(tokens, d.end);
  return d;
}

/* `alignas` may follow a marker, but must come before the specifiers that are added here. */
static void move_alignment(token_list *tokens, const declaration *d, bool keeps) {
  size_t name = declarator_at(tokens, d->specifiers).name;
  for (size_t at = d->specifiers; at < name; at = token_next(tokens, at)) {
    if (!token_is(tokens, at, "alignas") || token_at(tokens, at)->dropped) continue;
    size_t end = token_next(tokens, at + 1);
    if (keeps) token_insert_before(tokens, d->specifiers, "%s", tokens_spell(tokens, at, end));
    tokens_drop(tokens, at, end);
  }
}

/* Spells what tells a scope from all others: a block's brace, or the names of namespaces. */
static void spell_scope(token_list *tokens, size_t at, gpxi_buffer *key) {
  while ((at = token_at(tokens, at)->parent)) {
    size_t keyword = at - 1;
    while (!token_is(tokens, keyword, "namespace") &&
           (token_at(tokens, keyword)->name || token_is(tokens, keyword, "::")))
      keyword--;
    if (token_is(tokens, keyword, "namespace"))
      gpxi_buffer_printf(key, " in %s", tokens_spell(tokens, keyword + 1, at));
    else if (!token_is_any(tokens, at - 1, "\"*")) gpxi_buffer_printf(key, " in %zu", at);
  }
}

/* An array may be declared again in its scope, but a reference can be defined only once. */
static gpx_status bind_name(token_list *tokens, size_t name, gpxi_map *bound) {
  gpxi_buffer key = {0};
  gpxi_buffer_add(&key, token_at(tokens, name)->text, token_at(tokens, name)->size);
  spell_scope(tokens, name, &key);
  gpx_status status = gpxi_buffer_status(&key);
  token_insert_before(tokens, name, "(&");
  if (status == GPX_OK && gpxi_map_get(bound, key.data, key.size)) {
    tokens_drop(tokens, name, name + 1);
    token_insert_before(tokens, name, "__gpx_again_%zu", name);
  } else if (status == GPX_OK) status = gpxi_map_put(bound, key.data, key.size, tokens);
  token_insert_after(tokens, name, ")");
  gpxi_buffer_free(&key);
  return status;
}

/* A device variable of a whole program can have no initialiser that runs. So there each reference
 * is another name for a pointer that dialect/threads.h defines. */
static void declare_dynamic_shared(token_list *tokens, const declaration *d, size_t external) {
  move_alignment(tokens, d, false);
  token_insert_after(tokens, external + token_is_any(tokens, external + 1, "\"*"), "__thread");
  for (declarator v = {.end = d->specifiers - 1}; v.end < d->end;) {
    v = declarator_at(tokens, v.end + 1);
    if (!v.name) continue;
    size_t end = v.name + 1;
    while (token_is(tokens, end, "[")) end = token_next(tokens, end);
    token_insert_before(tokens, v.name, "(&");
    token_insert_after(tokens, v.name, ")");
    token_insert_after(tokens, end - 1, "__asm__(\"gpx.dynamic_shared\")");
  }
}

static gpx_status rewrite_shared(token_list *tokens, const declaration *d, gpxi_map *bound) {
  size_t external = declaration_keyword(tokens, d, "extern");
  size_t is_static = declaration_keyword(tokens, d, "static");
  move_alignment(tokens, d, !external);
  size_t first = d->specifiers;
  while (token_is(tokens, first, "[")) first = token_next(tokens, first);
  token_insert_before(tokens, first, "static thread_local");
  if (is_static) tokens_drop(tokens, is_static, is_static + 1);
  if (!external) return GPX_OK;
  tokens_drop(tokens, external, external + 1 + token_is_any(tokens, external + 1, "\"*"));
  for (declarator v = {.end = d->specifiers - 1}; v.end < d->end;) {
    v = declarator_at(tokens, v.end + 1);
    if (v.name) GPXI_TRY(bind_name(tokens, v.name, bound));
    token_insert_before(tokens, v.end, "__attribute__((aligned(%d))) = ::__gpx::__dynamic_shared()",
                        DYNAMIC_SHARED_ALIGNMENT);
  }
  return GPX_OK;
}

/* As under nvcc, an `extern` variable that the source does not define is defined here. */
static bool define_external(token_list *tokens, const declaration *d, size_t external) {
  declarator v = declarator_at(tokens, d->specifiers);
  if (!v.name) return false;
  if (!v.initializer &&
      (token_at(tokens, v.name)->name->is_defined_variable || token_is(tokens, v.name + 2, "]")))
    return false;
  if (declaration_keyword(tokens, d, "const")) return v.initializer;
  token_at(tokens, v.name)->name->is_defined_variable = true;
  if (!token_is_any(tokens, external + 1, "\"*")) tokens_drop(tokens, external, external + 1);
  else {
    token_insert_after(tokens, external + 1, "{");
    token_insert_after(tokens, d->end, "}");
  }
  return true;
}

static void note_definitions(const outline *source) {
  const token_list *tokens = &source->tokens;
  for (const declaration *d = source->items; d < source->items + source->count; d++) {
    if (!d->is_users || d->params || d->is_lambda || d->is_member) continue;
    bool is_external = declaration_keyword(tokens, d, "extern");
    for (declarator v = {.end = d->specifiers - 1}; v.end < d->end;) {
      v = declarator_at(tokens, v.end + 1);
      if (v.name && (!is_external || v.initializer))
        token_at(tokens, v.name)->name->is_defined_variable = true;
    }
  }
}

/* The host may write the variable, so the compiler must keep it and not trust its initialiser. */
static void rewrite_device(token_list *tokens, const declaration *d, size_t marker) {
  size_t external = declaration_keyword(tokens, d, "extern");
  if (external && !define_external(tokens, d, external)) return;
  if (!external) move_alignment(tokens, d, true);
  token_insert_after(tokens, marker, "__attribute__((used))");
}

gpx_status variables_rewrite(outline *source) {
  token_list *tokens = &source->tokens;
  gpxi_map bound = {0};
  gpx_status status = GPX_OK;
  note_definitions(source);
  for (size_t at = 1; at < tokens->count && status == GPX_OK; at++) {
    const token *t = &tokens->items[at];
    if (t->dropped || t->stays || !is_marker(tokens, at, SHARED " " DEVICE)) continue;
    tokens_drop(tokens, at, token_next(tokens, at + 1));
    if (token_is(tokens, t->parent, "(")) continue; /* ignored on a parameter */
    if (source->is_program)
      token_insert_after(tokens, at, "__attribute__((%s))",
                         is_marker(tokens, at, "constant __constant__") ? "constant" : "device");
    declaration d = declaration_around(tokens, at);
    size_t shared = declaration_marker(tokens, &d, SHARED);
    size_t external = source->is_program ? declaration_keyword(tokens, &d, "extern") : 0;
    if (shared == at && external) declare_dynamic_shared(tokens, &d, external);
    else if (shared == at) status = rewrite_shared(tokens, &d, &bound);
    else if (!shared && declaration_marker(tokens, &d, DEVICE) == at)
      rewrite_device(tokens, &d, at);
  }
  gpxi_map_clear(&bound, NULL);
  return status;
}
