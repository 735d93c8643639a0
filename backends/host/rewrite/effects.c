#include "backends/host/rewrite/effects.h"

#include "backends/host/rewrite/function_arguments.h"

/* At 64 lanes, the mask 0xffffffff asks for no lanes in particular. */
static unsigned effects_of_primitive(const token_list *tokens, size_t at, unsigned lanes) {
  if (token_is(tokens, at, "__converged") || (lanes == 64 && token_is(tokens, at, "__masked")))
    return STOPS | CONVERGES;
  if (token_is_any(tokens, at, "__sync_block_count __sync_grid __exchange_with")) return STOPS;
  if (token_is(tokens, at, "__nap")) return NAPS;
  return token_is_any(tokens, at, "__atomic_* __sync_fetch_* __ldcg __ldcv") ? POLLS : 0;
}

unsigned effects_of_call(const token_list *tokens, size_t at) {
  const name_facts *name = token_at(tokens, at)->name;
  return name && name->effects && call_arguments(tokens, at) ? name->effects : 0;
}

static bool is_called_by_name(const token_list *tokens, const declaration *f) {
  return f->identifier && !token_is(tokens, f->identifier, "operator");
}

/* Says whether any name has gained an effect. */
static bool spread(outline *source) {
  const token_list *tokens = &source->tokens;
  bool changed = false;
  for (declaration *f = source->items; f < source->items + source->count; f++) {
    if (!f->body) continue;
    for (size_t at = f->params ? f->params : f->body; at < f->end; at++)
      f->effects |= effects_of_call(tokens, at);
    name_facts *name = token_at(tokens, f->identifier)->name;
    if (!name || f->is_kernel || !is_called_by_name(tokens, f)) continue;
    changed |= (f->effects & ~name->effects) != 0;
    name->effects |= f->effects;
    name->is_user_function |= f->is_users;
  }
  return changed;
}

static void add_anonymous_effects(outline *source, size_t at, unsigned effects) {
  if (!source->anonymous_stop && (effects & (STOPS | NAPS))) source->anonymous_stop = at;
  source->anonymous_effects |= effects;
}

/* Follows the functions that are named without being called. Says whether any name has gained an
 * effect. */
static bool spread_by_address(outline *source) {
  const token_list *tokens = &source->tokens;
  bool changed = false;
  for (size_t at = 1; at < tokens->count; at++) {
    name_facts *name = tokens->items[at].name;
    token_origin origin = tokens->items[at].origin;
    if (!name || !name->is_user_function || (origin != FROM_USER && origin != FROM_HOST_CODE) ||
        call_arguments(tokens, at))
      continue;
    size_t parameter = name->effects & STOPS ? parameter_for_function(source, at) : 0;
    name_facts *alias = token_at(tokens, parameter)->name;
    if (!alias) {
      add_anonymous_effects(source, at, name->effects);
      continue;
    }
    changed |= (name->effects & ~alias->effects) != 0;
    alias->effects |= name->effects;
    alias->is_function_parameter = name->is_function_argument = true;
  }
  return changed;
}

void effects_find(outline *source, unsigned lanes) {
  const token_list *tokens = &source->tokens;
  for (size_t at = 1; at < tokens->count; at++)
    if (tokens->items[at].name && token_is_any(tokens, at + 1, "( <"))
      tokens->items[at].name->effects |= effects_of_primitive(tokens, at, lanes);
  while (spread(source) || spread_by_address(source)) continue;

  for (const declaration *f = source->items; f < source->items + source->count; f++)
    if (f->is_users && !is_called_by_name(tokens, f))
      add_anonymous_effects(source, f->begin, f->effects);
}
