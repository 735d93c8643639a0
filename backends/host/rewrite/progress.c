#include "backends/host/rewrite/progress.h"

#include "backends/host/rewrite/effects.h"
#include "backends/host/rewrite/statements.h"

/* A wait has to read memory afresh each time round. */
static bool polls(const outline *source, size_t begin, size_t end) {
  const token_list *tokens = &source->tokens;
  for (size_t at = begin; at < end; at++) {
    if (token_at(tokens, at)->is_volatile || (effects_of_call(tokens, at) & POLLS)) return true;
    if ((source->anonymous_effects & POLLS) && call_arguments(tokens, at) &&
        !token_is_any(tokens, at, "if for while switch sizeof"))
      return true;
  }
  return false;
}

/* The test of a `do` loop is at its end. */
static statement test_of(const token_list *tokens, statement loop) {
  if (loop.kind != STATEMENT_DO) return loop;
  size_t end = loop_end(tokens, &loop);
  size_t open = token_is(tokens, end, ")") ? token_at(tokens, end)->partner : 0;
  return (statement){.test = open ? open + 1 : 0, .test_end = end};
}

/* A loop that only compares counters is likely to be at work. It naps seldom if it is a `while`
 * loop, and never if it is a `for` loop. */
static void add_nap(outline *source, const statement *loop) {
  token_list *tokens = &source->tokens;
  statement s = test_of(tokens, *loop);
  if (!s.test || token_is_any(tokens, s.test, "0 false") ||
      !polls(source, loop->begin, loop_end(tokens, loop)))
    return;
  bool counts =
      tokens_find(tokens, s.test, s.test_end, "< <= >") && !polls(source, s.test, s.test_end);
  if (counts && loop->kind == STATEMENT_FOR) return;
  loop_declare(tokens, loop, "unsigned __gpx_spins = 0");
  token_insert_after(tokens, s.test - 1, "::__gpx::__spin<%s>(__gpx_spins),%s",
                     counts ? "false" : "true", s.test == s.test_end ? "true" : "");
}

void progress_ensure(outline *source) {
  for (const declaration *f = source->items; f < source->items + source->count; f++) {
    if (!f->is_users || !f->body || f->is_constexpr || !may_have_effect(source, f, POLLS)) continue;
    for (statement s = statements_of(f); statement_next(&source->tokens, &s);)
      if (s.kind == STATEMENT_FOR || s.kind == STATEMENT_WHILE || s.kind == STATEMENT_DO)
        add_nap(source, &s);
  }
}
