#include "backends/host/rewrite/prune.h"

#include <string.h>

#define NAME_CHARACTERS "_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"

/* Operators, and the functions of range loops and structured bindings, are called without a name.
 */
static bool may_be_pruned(const token_list *tokens, const declaration *d) {
  return !d->is_users && !d->is_member && d->identifier && d->name == d->identifier &&
         token_is(tokens, d->begin, "template") && token_is(tokens, d->begin + 1, "<") &&
         !token_is(tokens, d->begin + 2, ">") &&
         !token_is_any(tokens, d->identifier, "operator begin end get");
}

/* Edits name the dialect's functions with their scope. */
static void need_inserted(const token_list *tokens, const char *text) {
  while (text && (text = strstr(text, "::"))) {
    text += strlen("::");
    name_facts *name = gpxi_map_get(&tokens->names, text, strspn(text, NAME_CHARACTERS));
    if (name) name->is_needed = true;
  }
}

static void need_all(const token_list *tokens, size_t begin, size_t end) {
  for (const token *t = &tokens->items[begin]; t < &tokens->items[end]; t++) {
    if (t->pruned) continue;
    if (t->name) t->name->is_needed = true;
    need_inserted(tokens, t->before);
    need_inserted(tokens, t->after);
  }
}

static void set_pruned(token_list *tokens, const declaration *d, bool pruned) {
  for (size_t at = d->begin; at <= d->end; at++) token_at(tokens, at)->pruned = pruned;
}

static bool serves_cut_code(const token *t) {
  return t->origin == FROM_DIALECT &&
         memmem(t->file, t->file_size, "/host/cut", strlen("/host/cut"));
}

/* Callers mostly come after what they call, so each round goes backwards. */
void prune_dialect(outline *source) {
  token_list *tokens = &source->tokens;
  for (const declaration *d = source->items; d < source->items + source->count; d++)
    if (may_be_pruned(tokens, d)) set_pruned(tokens, d, true);
  for (token *t = tokens->items; !source->is_cut && t + 1 < tokens->items + tokens->count; t++)
    t->pruned |= serves_cut_code(t);
  need_all(tokens, 0, tokens->count);
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = source->count; i-- > 0;) {
      const declaration *d = &source->items[i];
      const token *identifier = token_at(tokens, d->identifier);
      if (!identifier->pruned || !identifier->name->is_needed || !may_be_pruned(tokens, d) ||
          (!source->is_cut && serves_cut_code(identifier)))
        continue;
      set_pruned(tokens, d, false);
      need_all(tokens, d->begin, d->end);
      changed = true;
    }
  }
}
