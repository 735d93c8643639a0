/* Ends a loop over the threads early, where only the first few pass a test. That turns the steps of
 * a reduction in shared memory into as much work as they hold. The test itself stays. */
#include "backends/host/rewrite/cutter.h"

#define WIDE_ENOUGH "const auto int unsigned long uint size_t int32_t uint32_t int64_t uint64_t"

static size_t skip_thread_index(const token_list *tokens, size_t at) {
  return token_is(tokens, at, "threadIdx") && token_is(tokens, at + 1, ".") &&
                 token_is(tokens, at + 2, "x")
             ? at + 3
             : 0;
}

/* The token after threadIdx.x, or after a variable that always equals it; or 0. */
static size_t skip_index(cutter *c, size_t at) {
  const token_list *tokens = c->tokens;
  const local *l = cut_find_local(c, at);
  if (!l) return skip_thread_index(tokens, at);
  if (l->storage != STORAGE_RECOMPUTED || l->v.begin != l->v.name ||
      skip_thread_index(tokens, l->v.initializer + 1) != l->v.end ||
      cut_find_local(c, l->v.initializer + 1))
    return 0;
  for (size_t word = l->v.specifiers; word < l->v.specifiers_end; word++)
    if (!token_is_any(tokens, word, WIDE_ENOUGH)) return 0;
  return at + 1;
}

/* The end of the right operand of a comparison, as far as it is plain arithmetic. */
static size_t skip_arithmetic(const token_list *tokens, size_t at) {
  for (;; at = token_next(tokens, at)) {
    if (is_doubled(tokens, at, ">")) at++;
    else if (!token_at(tokens, at)->name && !token_is_number(tokens, at) &&
             !token_is_any(tokens, at, "( . + - * / % <<"))
      return at;
  }
}

/* Whether the test fails if what comes before `at` does. */
static bool is_rest_of_conjunction(const token_list *tokens, size_t at, size_t close) {
  if (at != close && !is_doubled(tokens, at, "&")) return false;
  for (; at < close; at = token_next(tokens, at))
    if (token_is_any(tokens, at, "? , ; = or") || is_doubled(tokens, at, "|")) return false;
  return true;
}

void cut_note_guard(cutter *c, size_t open) {
  const token_list *tokens = c->tokens;
  bool is_negated = token_is(tokens, open + 1, "!");
  size_t after = skip_index(c, open + 1 + is_negated);
  if (!after || (!is_negated && !token_is_any(tokens, after, "< <= =="))) return;
  guard g = {.bound = after + !is_negated,
             .is_inclusive = !token_is(tokens, after, "<"),
             .region_size = c->region.buffer.size};
  g.bound_end = is_negated ? after : skip_arithmetic(tokens, g.bound);
  if (is_rest_of_conjunction(tokens, g.bound_end, token_at(tokens, open)->partner) &&
      cut_is_uniform(c, g.bound, g.bound_end))
    c->guard = g;
}

void cut_declare_limit(cutter *c) {
  const guard *g = &c->guard;
  cut_print(&c->block, "const int __gpx_limit =");
  if (g->region_size != c->region.buffer.size) cut_print(&c->block, "::__gpx::__no_limit;");
  else {
    cut_print(&c->block, "::__gpx::__limit_of<%d>(%s", g->is_inclusive,
              g->bound == g->bound_end ? "0" : "");
    cut_copy_to_block(c, g->bound, g->bound_end);
    cut_print(&c->block, ");");
  }
}
