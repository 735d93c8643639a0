#include "backends/host/rewrite/convergence.h"

#include <stdio.h>

#include "backends/host/rewrite/effects.h"
#include "backends/host/rewrite/statements.h"
#include "backends/host/rewrite/volatiles.h"

#define NEXT_ITERATION "::__gpx::__next_iteration()"
#define BEGIN_BODY "if (" NEXT_ITERATION ", false) {} else"

enum { CALL_SIZE = 96 };

/* A site is numbered by its token, so that a later one has a higher number. */
static const char *mark(char call[CALL_SIZE], size_t site, bool steps, const char *ending) {
  snprintf(call, CALL_SIZE, "::__gpx::%s(%zu)%s", steps ? "__step" : "__at", site, ending);
  return call;
}

/* The start of `a.b->c::f`, or 0 if `f` at `at` is being declared or its object is less simple. */
static size_t call_begin(const token_list *tokens, size_t at) {
  static const char before_expression[] = "return else do";
  while (token_is_any(tokens, at - 1, ". -> ::")) {
    size_t owner = at - 2;
    while (token_is(tokens, owner, "]")) owner = token_previous(tokens, owner);
    if (token_at(tokens, owner)->name && !token_is_any(tokens, owner, before_expression))
      at = owner;
    else return token_is(tokens, at - 1, "::") && !token_is(tokens, owner, ">") ? at - 1 : 0;
  }
  bool follows_name = token_at(tokens, at - 1)->name;
  return follows_name && !token_is_any(tokens, at - 1, before_expression) ? 0 : at;
}

/* Within one statement, lanes can part ways only at `?:`, `&&` and `||`. */
static void track_calls(token_list *tokens, const statement *s) {
  bool may_part = false;
  for (size_t at = s->begin; at < s->end; at = next_in_function(tokens, at)) {
    may_part |= token_is(tokens, at, "?") || token_is_joined(tokens, at, '|') ||
                (token_is(tokens, at - 1, "&") && token_is_joined(tokens, at, '&'));
    size_t begin =
        may_part && (effects_of_call(tokens, at) & CONVERGES) ? call_begin(tokens, at) : 0;
    if (!begin) continue;
    token_insert_before(tokens, begin, "(::__gpx::__at(%zu),", at);
    token_insert_after(tokens, token_at(tokens, call_arguments(tokens, at))->partner, ")");
  }
}

/* Whether it opens parentheses that only group, so that a comma in them is an operator. */
static bool opens_group(const token_list *tokens, size_t at, size_t begin) {
  bool follows_cast = token_is(tokens, at - 1, ")") && token_is(tokens, at - 3, "(") &&
                      token_is_any(tokens, at - 2, BUILT_IN_TYPES) &&
                      !token_at(tokens, at - 4)->name;
  return token_is(tokens, at, "(") &&
         (at == begin || follows_cast || token_is(tokens, at - 1, "return") ||
          !(token_at(tokens, at - 1)->name || token_is_any(tokens, at - 1, ") ] } >")));
}

/* Part of a statement, from `begin` up to but not including `end`. */
typedef struct expression {
  size_t begin, end;
  bool is_list; /* its commas part arguments, and are not operators */
  unsigned depth;
} expression;

/* Every lane's store comes before any lane's loads on the other side of a comma. */
static void step_at_comma(token_list *tokens, const expression *e, size_t at) {
  char call[CALL_SIZE];
  if (!e->is_list && token_is(tokens, at, ","))
    token_insert_after(tokens, at, "%s", mark(call, at, true, ","));
}

/* In `v[i] += v[i - 1]`, every lane loads before any stores. Says whether there may be a store. */
static bool part_loads_from_stores(token_list *tokens, expression e) {
  enum { DEEPEST = 32 };
  bool stores = false;
  size_t target = e.begin;
  for (size_t at = e.begin; at < e.end; at = token_next(tokens, at)) {
    expression inner = {at + 1, tokens->items[at].partner, !opens_group(tokens, at, e.begin),
                        e.depth + 1};
    if (e.depth < DEEPEST && token_is_any(tokens, at, "( [") &&
        part_loads_from_stores(tokens, inner)) {
      stores = true;
      step_at_comma(tokens, &e, token_next(tokens, at));
    }
    stores |=
        token_is_any(tokens, at, "+ -") && token_is_joined(tokens, at + 1, *tokens->items[at].text);
    if (token_is(tokens, at, ",")) target = at + 1;
    if (!is_assignment(tokens, at)) continue;
    bool is_store = has_volatile(tokens, target, at);
    size_t end = expression_end(tokens, at + 1);
    target = at + 1;
    stores |= is_store;
    bool may_be_in_template =
        tokens_find(tokens, at, end, "<") && tokens_find(tokens, end, e.end, ">");
    if (is_store && !may_be_in_template) step_at_comma(tokens, &e, end);
    if (!is_store || token_is(tokens, at + 1, "{") ||
        !(has_volatile(tokens, at + 1, end) || tokens_find(tokens, at + 1, end, "[")))
      continue;
    token_insert_after(tokens, at, "::__gpx::__step_with(%zu,", end - 1);
    token_insert_after(tokens, end - 1, ")");
  }
  return stores;
}

/* The same for an expression or a declaration, which stores only in its initialisers. */
static bool track_stores(token_list *tokens, size_t begin, size_t end) {
  if (!has_volatile(tokens, begin, end)) return false;
  if (!starts_declaration(tokens, begin))
    return part_loads_from_stores(tokens, (expression){.begin = begin, .end = end});
  bool stores = false;
  for (declarator d = {.end = begin - 1}; d.end < begin || token_is(tokens, d.end, ",");) {
    d = declarator_at(tokens, d.end + 1);
    if (d.initializer)
      stores |= part_loads_from_stores(
          tokens, (expression){.begin = d.initializer, .end = d.end, .is_list = true});
  }
  return stores;
}

/* Says whether the lanes are in step after it. */
static bool track_simple(token_list *tokens, const statement *s, bool is_in_step) {
  if (!token_is(tokens, s->end, ";") || token_is_any(tokens, s->begin, "break continue goto"))
    return false;
  bool touches = has_volatile(tokens, s->begin, s->end);
  bool stores = track_stores(tokens, s->begin, s->end);
  char before[CALL_SIZE], after[CALL_SIZE];
  statement_surround(
      tokens, s, mark(before, s->begin, touches && !is_in_step, ";"),
      stores && !token_is(tokens, s->begin, "return") ? mark(after, s->end, true, ";") : "");
  return stores && !s->is_alone;
}

/* Covers what a head does first, and its test. Lanes meet between the two if either stores. */
static void track_test(token_list *tokens, const statement *s) {
  char call[CALL_SIZE];
  if (!s->test) return;
  bool stores =
      token_is(tokens, s->test - 1, ";") && track_stores(tokens, s->begin + 2, s->test - 1);
  stores |= track_stores(tokens, s->test, s->test_end);
  if (stores && s->test < s->test_end)
    token_insert_after(tokens, s->test - 1, "%s", mark(call, s->test, true, ","));
}

static void track_branch(token_list *tokens, const statement *s) {
  char call[CALL_SIZE];
  bool touches = has_volatile(tokens, s->begin, s->end);
  if (!s->is_alone) token_insert_before(tokens, s->begin, "%s", mark(call, s->begin, touches, ";"));
  else if (s->test)
    token_insert_after(tokens, s->test - 1, "%s", mark(call, s->begin, touches, ","));
  track_test(tokens, s);
}

/* The last part of a `for` loop's head counts as the start of the next iteration. */
static void track_increment(token_list *tokens, const statement *s) {
  char call[CALL_SIZE];
  size_t begin = s->test_end + 1;
  token_insert_after(tokens, s->test_end, NEXT_ITERATION "%s", begin < s->end ? "," : "");
  if (!track_stores(tokens, begin, s->end)) return;
  token_insert_after(tokens, s->test_end, "%s", mark(call, begin, true, ","));
  token_insert_before(tokens, s->end, ",%s", mark(call, s->end, true, ""));
}

static void track_loop(token_list *tokens, const statement *s) {
  char call[CALL_SIZE], place[2 * CALL_SIZE];
  snprintf(place, sizeof place, "::__gpx::__place __gpx_loop{(%s, 0)}",
           mark(call, s->begin, has_volatile(tokens, s->begin, s->end), ""));
  if (s->kind != STATEMENT_DO_WHILE) loop_declare(tokens, s, place);
  if (s->kind == STATEMENT_DO) return;
  if (!s->test) token_insert_after(tokens, s->end, BEGIN_BODY);
  else if (s->kind != STATEMENT_FOR) token_insert_after(tokens, s->test - 1, NEXT_ITERATION ",");
  else track_increment(tokens, s);
  track_test(tokens, s);
}

static void track_function(token_list *tokens, const declaration *f) {
  token_insert_after(tokens, f->body, "::__gpx::__place __gpx_place{0};");
  size_t in_step_at = 0;
  for (statement s = statements_of(f); statement_next(tokens, &s);) {
    if (s.kind == STATEMENT_BRANCH) track_branch(tokens, &s);
    else if (s.kind != STATEMENT_SIMPLE) track_loop(tokens, &s);
    else if (track_simple(tokens, &s, s.begin == in_step_at)) in_step_at = s.end + 1;
    track_calls(tokens, &s);
  }
}

void convergence_track(outline *source) {
  for (const declaration *f = source->items; f < source->items + source->count; f++)
    if (f->is_users && f->body && !f->is_constexpr && may_have_effect(source, f, CONVERGES))
      track_function(&source->tokens, f);
}
