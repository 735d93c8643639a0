#include "backends/host/rewrite/global_index.h"

#include "backends/host/rewrite/effects.h"

#define INDICES "threadIdx blockIdx blockDim"

/* Each match_* gives the token after what it matched, or 0, and passes on an `at` of 0. */
static size_t match_token(const token_list *tokens, size_t at, const char *text) {
  return at && token_is(tokens, at, text) ? at + 1 : 0;
}

static size_t match_x(const token_list *tokens, size_t at, const char *index) {
  return match_token(tokens, match_token(tokens, match_token(tokens, at, index), "."), "x");
}

static size_t match_product(const token_list *tokens, size_t at) {
  bool enclosed = match_token(tokens, at, "(");
  at += enclosed;
  bool size_first = token_is(tokens, at, "blockDim");
  at = match_token(tokens, match_x(tokens, at, size_first ? "blockDim" : "blockIdx"), "*");
  at = match_x(tokens, at, size_first ? "blockIdx" : "blockDim");
  return enclosed ? match_token(tokens, at, ")") : at;
}

static size_t match_sum(const token_list *tokens, size_t at) {
  size_t thread = match_x(tokens, at, "threadIdx");
  if (thread) return match_product(tokens, match_token(tokens, thread, "+"));
  return match_x(tokens, match_token(tokens, match_product(tokens, at), "+"), "threadIdx");
}

/* Whether the source may have variables of its own with those names. */
static bool may_be_shadowed(const token_list *tokens) {
  for (size_t at = 1; at < tokens->count; at++)
    if (tokens->items[at].origin == FROM_USER && token_is_any(tokens, at, INDICES) &&
        !token_is_any(tokens, at + 1, ".") && !token_is_any(tokens, at - 1, "= return"))
      return true;
  return false;
}

/* Nothing on either side may bind more tightly than the addition. */
static size_t match_whole_sum(const token_list *tokens, size_t at) {
  size_t end = token_at(tokens, at)->dropped ? 0 : match_sum(tokens, at);
  return end && token_is_any(tokens, at - 1, "= ( [ { , ? : return") &&
                 token_is_any(tokens, end, "; ) ] } , ? : + - < <= > == !=")
             ? end
             : 0;
}

void global_index_find(outline *source) {
  if (may_be_shadowed(&source->tokens)) return;
  for (declaration *f = source->items; f < source->items + source->count; f++)
    for (size_t at = f->body; f->is_users && f->body && at < f->end; at++)
      if (match_whole_sum(&source->tokens, at)) f->effects |= USES_SHORT_INDEX;
}

void global_index_substitute(outline *source) {
  token_list *tokens = &source->tokens;
  for (const declaration *f = source->items; f < source->items + source->count; f++)
    for (size_t at = f->body; (f->effects & USES_SHORT_INDEX) && at < f->end; at++) {
      size_t end = match_whole_sum(tokens, at);
      if (!end) continue;
      tokens_drop(tokens, at, end);
      token_insert_before(tokens, at, "static_cast<unsigned>(::__gpx::__global_x)");
    }
}
