#include "backends/host/rewrite/progress.h"

#include "backends/host/rewrite/checks.h"
#include "backends/host/rewrite/effects.h"
#include "backends/host/rewrite/statements.h"
#include "backends/host/rewrite/uses.h"

bool discards_atomic(const token_list *tokens, size_t at) {
  return token_is_any(tokens, at, "atomic*") && !token_at(tokens, at)->name->is_user_function &&
         token_is(tokens, at + 1, "(") && token_is(tokens, token_next(tokens, at + 1), ";");
}

/* A wait has to read memory afresh each time round. */
static bool polls(const outline *source, size_t begin, size_t end) {
  const token_list *tokens = &source->tokens;
  for (size_t at = begin; at < end; at++) {
    if (token_is_any(tokens, at - 1, "; { } else") && discards_atomic(tokens, at)) continue;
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

static bool is_same_name(const token_list *tokens, size_t a, size_t b) {
  return token_at(tokens, a)->name && token_at(tokens, a)->name == token_at(tokens, b)->name;
}

/* `do { a = b; ... b = atomicCAS(p, a, ...); } while (a != b)` repeats only if another thread has
 * just stored something, so it waits for none. */
static bool retries_swap(const outline *source, const statement *loop, const statement *s) {
  const token_list *tokens = &source->tokens;
  size_t a = loop->begin + 2, b = a + 2, swap = tokens_find(tokens, b, s->test, "atomicCAS");
  if (loop->kind != STATEMENT_DO || !swap || !token_is(tokens, a + 1, "=") ||
      !token_is(tokens, b + 1, ";") || !token_is(tokens, swap - 1, "=") ||
      !is_same_name(tokens, swap - 2, b) || !token_is(tokens, swap + 1, "(") ||
      token_next(tokens, swap + 1) + 4 != s->test)
    return false;
  size_t expected = expression_end(tokens, swap + 2) + 1, left = s->test, right = left + 2;
  return is_same_name(tokens, expected, a) && token_is(tokens, expected + 1, ",") &&
         token_is(tokens, left + 1, "!=") && right + 1 == s->test_end &&
         ((is_same_name(tokens, left, a) && is_same_name(tokens, right, b)) ||
          (is_same_name(tokens, left, b) && is_same_name(tokens, right, a))) &&
         !polls(source, a, swap) && !polls(source, swap + 1, s->test);
}

/* Whether the test is of a variable that the loop steps, as in `for (k = 64; k; k /= 2)`. */
static bool steps_its_test(const outline *source, const statement *loop, const statement *s) {
  const token_list *tokens = &source->tokens;
  if (polls(source, s->test, s->test_end)) return false;
  for (size_t at = loop->begin, end = loop_end(tokens, loop); at < end; at++) {
    if (!is_same_name(tokens, at, s->test)) continue;
    size_t value = token_is(tokens, at + 1, "=") ? 0 : skip_assignment(tokens, at + 1);
    if (is_increment(tokens, at + 1) || is_increment(tokens, at - 2) ||
        (value && !polls(source, value, expression_end(tokens, value))))
      return true;
  }
  return false;
}

/* A loop that only compares counters is likely to be at work. It naps seldom if it is a `while`
 * loop, and never if it is a `for` loop. */
static void add_nap(outline *source, declaration *f, const statement *loop) {
  token_list *tokens = &source->tokens;
  statement s = test_of(tokens, *loop);
  if (!s.test || token_is_any(tokens, s.test, "0 false") || retries_swap(source, loop, &s) ||
      !polls(source, loop->begin, loop_end(tokens, loop)))
    return;
  bool counts =
      tokens_find(tokens, s.test, s.test_end, "< <= >") && !polls(source, s.test, s.test_end);
  if (counts && loop->kind == STATEMENT_FOR) return;
  f->effects |= NAPS;
  token_at(tokens, loop->begin)->naps = true;
  loop_declare(tokens, loop, "unsigned __gpx_spins = 0");
  if (checks_are_wanted(source) && !counts && !steps_its_test(source, loop, &s))
    token_insert_after(tokens, s.test - 1, "::__gpx_check_spin(),");
  token_insert_after(tokens, s.test - 1, "::__gpx::__spin<%s>(__gpx_spins),%s",
                     counts ? "false" : "true", s.test == s.test_end ? "true" : "");
}

void progress_ensure(outline *source) {
  for (declaration *f = source->items; f < source->items + source->count; f++) {
    if (!f->is_users || !f->body || f->is_constexpr || !may_have_effect(source, f, POLLS)) continue;
    for (statement s = statements_of(f); statement_next(&source->tokens, &s);)
      if (s.kind == STATEMENT_FOR || s.kind == STATEMENT_WHILE || s.kind == STATEMENT_DO)
        add_nap(source, f, &s);
  }
}
