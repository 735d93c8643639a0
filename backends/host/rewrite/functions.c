#include "backends/host/rewrite/functions.h"

#include "backends/host/rewrite/effects.h"
#include "backends/host/rewrite/statements.h"

#define ASSEMBLY "asm __asm __asm__"
#define INLINE "inline __inline __inline__"

/* An empty one is only a barrier to the compiler. */
static bool is_assembly(const token_list *tokens, size_t keyword) {
  size_t open = keyword + 1;
  if (!token_is_any(tokens, keyword, ASSEMBLY)) return false;
  while (token_at(tokens, open)->name) open++;
  return !token_is(tokens, open + 1, "\"\"") || token_is_any(tokens, open + 2, "\"*");
}

static bool is_launch(const token_list *tokens, const statement *s) {
  for (size_t at = s->begin; at < s->end; at = token_next(tokens, at))
    if (token_is(tokens, at, "<<") && token_is_joined(tokens, at + 1, '<')) return true;
  return false;
}

static void refuse_statements(token_list *tokens, const declaration *f) {
  for (statement s = statements_of(f); statement_next(tokens, &s);) {
    bool has_assembly = is_assembly(tokens, s.begin);
    if (s.kind != STATEMENT_SIMPLE || !(has_assembly || is_launch(tokens, &s))) continue;
    tokens_drop(tokens, s.begin, s.end);
    token_insert_after(tokens, s.begin, "::__gpx::%s()",
                       has_assembly ? "__inline_assembly" : "__launch_from_a_kernel");
  }
}

void functions_refuse_unsupported(outline *source) {
  token_list *tokens = &source->tokens;
  for (const declaration *d = source->items; d < source->items + source->count; d++) {
    if (d->is_users && d->body) refuse_statements(tokens, d);
    else if (d->is_users && is_assembly(tokens, d->begin)) {
      tokens_drop(tokens, d->begin, d->end);
      token_insert_before(tokens, d->begin,
                          "static_assert(false, \"the host backend cannot run inline assembly\")");
    }
  }
}

/* An inline function yields no code unless it is used, so one that no kernel reaches may contain
 * anything that compiles. This also drops a second `inline`, which nvcc allows. */
static void make_inline(token_list *tokens, const declaration *f) {
  size_t keyword = declaration_keyword(tokens, f, INLINE);
  for (size_t at = keyword + 1; keyword && at < f->name; at++)
    if (token_is_any(tokens, at, INLINE)) tokens_drop(tokens, at, at + 1);
  if (keyword || !f->body || f->is_member || f->is_kernel || f->is_constexpr ||
      tokens_find(tokens, f->begin, f->name, "weak __weak__"))
    return;
  size_t first = skip_attributes(tokens, f->specifiers);
  if (token_is(tokens, first, "extern") && token_is_any(tokens, first + 1, "\"*"))
    first = skip_attributes(tokens, first + 2);
  token_insert_before(tokens, first, "inline");
  if (!token_is(tokens, f->identifier, "main")) return;
  tokens_drop(tokens, f->identifier, f->identifier + 1);
  token_insert_after(tokens, f->identifier, "__gpx_main");
}

/* Other threads run while a function is stopped, and write through their own copies of its
 * pointers.
 * `__restrict__` would let the compiler keep what it read before the stop. */
static void drop_restrict(token_list *tokens, const declaration *f) {
  for (size_t at = f->params; f->params && at < f->end; at++)
    if (token_is_any(tokens, at, "__restrict __restrict__")) tokens_drop(tokens, at, at + 1);
}

static void drop_markers(token_list *tokens, const declaration *f) {
  for (size_t at = f->begin; at < (f->body ? f->body : f->end); at++)
    if (is_marker(tokens, at, "device __device__ host __host__"))
      tokens_drop(tokens, at, token_next(tokens, at + 1));
}

/* In any cycle of calls, some function is called before its own definition has ended. */
static void guard_recursion(token_list *tokens, const declaration *f) {
  for (size_t at = f->body; at < f->end; at++)
    if (call_arguments(tokens, at)) token_at(tokens, at)->name->is_called = true;
  if (f->identifier && token_at(tokens, f->identifier)->name->is_called && !f->is_constexpr)
    token_insert_after(tokens, f->body, "::__gpx::__check_stack();");
}

/* nvcc has it as a keyword, which is why it can also be the name of an attribute. */
static void rewrite_noinline(token_list *tokens) {
  for (size_t at = 1; at < tokens->count; at++) {
    size_t parent = tokens->items[at].parent;
    if (!token_is(tokens, at, "__noinline__") || token_is(tokens, parent, "[") ||
        token_is(tokens, parent - 2, "__attribute__"))
      continue;
    token_insert_before(tokens, at, "__attribute__((");
    token_insert_after(tokens, at, "))");
  }
}

void functions_rewrite(outline *source) {
  token_list *tokens = &source->tokens;
  for (const declaration *f = source->items; f < source->items + source->count; f++) {
    if (!f->params && !f->is_lambda) continue;
    if (!source->is_program) drop_markers(tokens, f);
    if (!f->is_users) continue;
    if (!f->is_lambda) make_inline(tokens, f);
    if (!f->body) continue;
    if (may_have_effect(source, f, STOPS)) drop_restrict(tokens, f);
    guard_recursion(tokens, f);
  }
  rewrite_noinline(tokens);
}
