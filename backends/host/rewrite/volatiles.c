#include "backends/host/rewrite/volatiles.h"

#include "backends/host/rewrite/effects.h"
#include "backends/host/rewrite/statements.h"

bool has_volatile(const token_list *tokens, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at = next_in_function(tokens, at))
    if (token_at(tokens, at)->is_volatile) return true;
  return false;
}

/* `function` is the body whose local names count, or 0. */
static bool is_volatile(const token_list *tokens, size_t at, size_t function) {
  const name_facts *name = token_at(tokens, at)->name;
  if (!name) return false;
  if (token_is(tokens, at, "volatile")) return !token_is_any(tokens, at - 1, "* asm __asm __asm__");
  if (name->is_volatile) return true;
  return function && name->volatile_in == function && !token_is_any(tokens, at - 1, ". -> ::");
}

static bool mentions(const token_list *tokens, size_t begin, size_t end, size_t function) {
  for (size_t at = begin; at < end; at++)
    if (is_volatile(tokens, at, function)) return true;
  return false;
}

static void remember(const token_list *tokens, size_t at, size_t function) {
  name_facts *name = token_at(tokens, at)->name;
  if (!name || token_is_any(tokens, at, "volatile const __restrict* " BUILT_IN_TYPES)) return;
  if (function) name->volatile_in = function;
  else name->is_volatile = true;
}

/* A thread's own volatile variable does not count, because no other thread sees it. */
static void read_declaration(const token_list *tokens, size_t begin, size_t function) {
  declarator d = declarator_at(tokens, begin);
  if (!d.name) return;
  bool has_type = mentions(tokens, begin, d.name, function);
  bool is_deduced = tokens_find(tokens, begin, d.name, "auto using");
  bool is_private = function && tokens_find(tokens, begin, d.name, "volatile") &&
                    !tokens_find(tokens, begin, d.end, "__shared__ shared static extern typedef");
  for (;; d = declarator_at(tokens, d.end + 1)) {
    is_private &= !d.is_indirect;
    bool is_derived = d.initializer && (is_deduced || d.is_indirect) &&
                      mentions(tokens, d.initializer, d.end, function);
    if (is_derived || (has_type && !is_private)) remember(tokens, d.name, function);
    if (!token_is(tokens, d.end, ",")) return;
  }
}

static void read_params(const token_list *tokens, const declaration *f, size_t function) {
  bool takes_any = f->identifier && token_at(tokens, f->identifier)->name->takes_volatile &&
                   (f->is_member || f->specifiers != f->begin);
  declarator d = {.end = f->params};
  while (f->params && token_is_any(tokens, d.end, "( ,")) {
    d = declarator_at(tokens, d.end + 1);
    if (takes_any || mentions(tokens, d.begin, d.name, function))
      remember(tokens, d.name, function);
  }
}

/* An element such as `v[i]` is taken to be passed by value. */
static void note_arguments(const token_list *tokens, size_t callee, size_t function) {
  size_t arguments = call_arguments(tokens, callee);
  for (size_t at = callee + 1; arguments && at < token_at(tokens, arguments)->partner; at++)
    if (is_volatile(tokens, at, function) &&
        (!token_is(tokens, at + 1, "[") || token_is(tokens, at - 1, "&")))
      token_at(tokens, callee)->name->takes_volatile = true;
}

/* A lambda shares the names of the function around it, whose body is `function`. */
static void read_function(token_list *tokens, declaration *f, size_t function) {
  read_params(tokens, f, function);
  for (statement s = statements_of(f); statement_next(tokens, &s);) {
    size_t first = s.begin;
    if (s.kind == STATEMENT_FOR && starts_declaration(tokens, first + 2))
      read_declaration(tokens, first + 2, function);
    if (s.kind == STATEMENT_SIMPLE && starts_declaration(tokens, first)) {
      /* A declaration touches memory only in its initialisers. */
      read_declaration(tokens, first, function);
      first = tokens_find(tokens, first, s.end, "= ( {");
    }
    for (size_t at = first; first && at < s.end; at = next_in_function(tokens, at)) {
      note_arguments(tokens, at, function);
      if (!is_volatile(tokens, at, function)) continue;
      token_at(tokens, at)->is_volatile = true;
      f->effects |= STOPS | CONVERGES | POLLS;
    }
  }
}

static void read_global_names(const outline *source) {
  const token_list *tokens = &source->tokens;
  for (const declaration *d = source->items; d < source->items + source->count; d++) {
    if (!d->is_users || d->is_lambda) continue;
    if (d->params && mentions(tokens, d->specifiers, d->name, 0))
      remember(tokens, d->identifier, 0);
    else if (!d->params && !token_is_any(tokens, d->specifiers, "struct class union"))
      read_declaration(tokens, d->specifiers, 0);
  }
}

static bool is_in_source(const token_list *tokens) {
  for (size_t at = 1; at < tokens->count; at++)
    if (tokens->items[at].origin == FROM_USER && token_is(tokens, at, "volatile")) return true;
  return false;
}

/* Callers mostly come after the templates that they call, so the last function goes first. */
void volatiles_find(outline *source) {
  if (!is_in_source(&source->tokens)) return;
  read_global_names(source);
  for (size_t i = source->count; i-- > 0;) {
    const declaration *outer = &source->items[i];
    if (!outer->is_users || !outer->body) continue;
    for (size_t j = i; j < source->count && source->items[j].begin < outer->end; j++)
      if (source->items[j].body) read_function(&source->tokens, &source->items[j], outer->body);
  }
}
