#include "backends/host/rewrite/checks.h"

#include <stdlib.h>

#include "backends/host/rewrite/declarations.h"
#include "backends/host/rewrite/effects.h"
#include "backends/host/rewrite/progress.h"
#include "backends/host/rewrite/statements.h"
#include "backends/host/rewrite/uses.h"

#define INDICES "threadIdx blockIdx blockDim gridDim"
#define SHARED "shared __shared__"

/* The compiler does not instrument local arrays and constant tables, so their subscripts are
 * checked in the source. They are known by their spelling alone: the function that checks passes
 * over anything that turns out not to be an array.
 *
 * clang checks the alignment of a struct when a reference is bound to it, but not when it is
 * copied. So there the same is done for pointers to what may be a struct, and for casts to such
 * pointers. */
typedef struct arrays {
  gpxi_map names;
  bool wants_pointers;
  bool *is_declared_at; /* for each token */
} arrays;

static gpx_status note_name(const token_list *tokens, size_t begin, declarator d, bool is_array,
                            arrays *found) {
  const token *name = token_at(tokens, d.name);
  bool is_pointer =
      found->wants_pointers && d.is_indirect && !tokens_find(tokens, begin, d.name, BUILT_IN_TYPES);
  found->is_declared_at[d.name] = true;
  if (!d.name || !(is_array || is_pointer)) return GPX_OK;
  return gpxi_map_put(&found->names, name->text, name->size, found);
}

static gpx_status read_declaration(const token_list *tokens, size_t begin, bool is_global,
                                   arrays *found) {
  declarator d = declarator_at(tokens, begin);
  bool is_instrumented = is_global && !tokens_find(tokens, begin, d.name, "const constexpr");
  for (size_t at = begin; at < d.name; at++) is_instrumented |= is_marker(tokens, at, SHARED);
  for (;; d = declarator_at(tokens, d.end + 1)) {
    GPXI_TRY(
        note_name(tokens, begin, d, !is_instrumented && token_is(tokens, d.name + 1, "["), found));
    if (!token_is(tokens, d.end, ",")) return GPX_OK;
  }
}

static gpx_status find_arrays(const outline *source, arrays *found) {
  const token_list *tokens = &source->tokens;
  for (const declaration *d = source->items; d < source->items + source->count; d++) {
    if (!d->is_users) continue;
    if (!d->params && !d->is_lambda) GPXI_TRY(read_declaration(tokens, d->specifiers, true, found));
    for (declarator p = {.end = d->params}; d->params && token_is_any(tokens, p.end, "( ,");) {
      p = declarator_at(tokens, p.end + 1);
      GPXI_TRY(note_name(tokens, p.begin, p, false, found));
    }
    for (statement s = statements_of(d); d->body && statement_next(tokens, &s);) {
      size_t begin = s.kind == STATEMENT_FOR ? s.begin + 2 : s.begin;
      if ((s.kind == STATEMENT_SIMPLE || s.kind == STATEMENT_FOR) &&
          starts_declaration(tokens, begin))
        GPXI_TRY(read_declaration(tokens, begin, false, found));
    }
  }
  return GPX_OK;
}

static bool follows_ampersand(const token_list *tokens, size_t at) {
  while (token_is_any(tokens, at - 1, "( *")) at--;
  return token_is(tokens, at - 1, "&");
}

/* Whether what starts at `at` is used by itself, and not for its address. */
static bool stands_alone(const token_list *tokens, size_t at) {
  return !token_at(tokens, at)->dropped && !follows_ampersand(tokens, at) &&
         !token_is_any(tokens, at - 1, ". -> ::") &&
         (!token_at(tokens, at - 1)->name || token_is_any(tokens, at - 1, "return else do"));
}

/* Puts text after a token, but before what other edits have put there. */
static void close_after(token_list *tokens, size_t at, const char *text) {
  const token *t = token_at(tokens, at);
  token_insert_before(tokens, at, "%.*s%s", (int)t->size, t->text, text);
  tokens_drop(tokens, at, at + 1);
}

static void check_subscripts(token_list *tokens, size_t at) {
  size_t end = at + 1, count = 0;
  for (; token_is(tokens, end, "["); end = token_next(tokens, end)) count++;
  if (!count || !token_is(tokens, end - 1, "]") || token_at(tokens, end - 1)->dropped) return;
  const token *name = token_at(tokens, at);
  token_insert_before(tokens, at, "::__gpx::__checked_item<%zu>(\"%.*s\", %.*s,", count,
                      (int)name->size, name->text, (int)name->size, name->text);
  close_after(tokens, end - 1, ")");
}

/* Whether the type from `begin` up to `end` is a pointer to what may be a struct. */
static bool is_pointer_type(const token_list *tokens, size_t begin, size_t end) {
  return end > begin + 1 && token_is(tokens, end - 1, "*") && token_at(tokens, begin)->name &&
         !tokens_find(tokens, begin, end, BUILT_IN_TYPES);
}

static bool is_pointer_cast(const token_list *tokens, size_t at) {
  return token_is(tokens, at, "(") &&
         is_pointer_type(tokens, at + 1, token_at(tokens, at)->partner);
}

/* For `*(T *)p`, and for `reinterpret_cast<T *>(p)` or `((T *)p)` under `*` or a subscript. */
static void check_cast(token_list *tokens, size_t at) {
  bool is_under_star = token_is(tokens, at - 1, "*");
  if (is_under_star && is_pointer_cast(tokens, at)) {
    token_insert_before(tokens, at, "(::__gpx::__followed<%s>)",
                        tokens_spell(tokens, at + 1, token_at(tokens, at)->partner));
    return;
  }
  size_t open = token_is(tokens, at, "reinterpret_cast") ? skip_angles(tokens, at + 1) : at;
  size_t close = token_at(tokens, open)->partner;
  if (!token_is(tokens, open, "(") || token_at(tokens, close)->dropped ||
      !(is_under_star || token_is(tokens, close + 1, "[")))
    return;
  bool is_cast = open == at
                     ? is_pointer_cast(tokens, at + 1) && !token_is_any(tokens, at - 1, ") ] >")
                     : is_pointer_type(tokens, at + 2, open - 1);
  if (!is_cast) return;
  token_insert_before(tokens, at, "::__gpx::__if_aligned(");
  close_after(tokens, close, ")");
}

/* A hook for each use of an index would double the cost of checking a simple kernel. */
static void hide_index(token_list *tokens, size_t at) {
  if (!token_is(tokens, at + 1, ".") || !token_is_any(tokens, at + 2, "x y z")) return;
  token_insert_before(tokens, at, "::__gpx::__unwatched(");
  close_after(tokens, at + 2, ")");
}

static bool is_shuffle(const token_list *tokens, size_t at) {
  return token_is_any(tokens, at, token_is(tokens, at - 1, ".") ? "shfl*" : "__shfl*") &&
         !token_at(tokens, at)->name->is_user_function && token_is(tokens, at + 1, "(");
}

static bool has_choice(const token_list *tokens, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at++)
    if (token_is_any(tokens, at, "if ? and or") || is_doubled(tokens, at, "& |")) return true;
  return false;
}

/* A lane may shuffle from an absent one and drop the result, as in `u = __shfl_down_sync(...);
 * if (lane + step < n) sum += u;`. So a shuffle counts only if no choice can come before its use.
 */
static void mark_shuffle(token_list *tokens, size_t at) {
  size_t begin = at, after = token_next(tokens, at + 1), end = after;
  while (!token_is_edge(tokens, begin - 1) && !token_is_any(tokens, begin - 1, "; { }")) begin--;
  while (!token_is_edge(tokens, end) && !token_is_any(tokens, end, "; { }")) end++;
  size_t equals = tokens_find(tokens, begin, at, "=");
  bool is_saved = equals && token_at(tokens, equals - 1)->name &&
                  !tokens_find(tokens, equals, at, "(") && end == after;
  if (is_saved) end = token_at(tokens, token_at(tokens, begin)->parent)->partner;
  if (!tokens_find(tokens, begin, at, "return") &&
      !has_choice(tokens, equals ? equals : begin, at) && !has_choice(tokens, after, end))
    token_insert_after(tokens, at + 1, "::__gpx::__used_shuffle()->*");
}

/* A store to a bit-field reads its neighbours, which need not have been written. */
static void mark_bit_field(token_list *tokens, const statement *s) {
  size_t equals = tokens_find(tokens, s->begin, s->end, "=");
  const name_facts *target = equals ? token_at(tokens, equals - 1)->name : NULL;
  if (target && target->is_bit_field && !is_declaration_statement(tokens, s->begin) &&
      !token_is(tokens, s->begin, "return"))
    token_insert_before(tokens, s->begin, "::__gpx::__assigns_bit_field(),");
}

static void mark_statements(token_list *tokens, const declaration *f) {
  for (statement s = statements_of(f); statement_next(tokens, &s);) {
    if (s.kind != STATEMENT_SIMPLE) continue;
    mark_bit_field(tokens, &s);
    if (!discards_atomic(tokens, s.begin)) continue;
    token_insert_before(tokens, s.begin, "::__gpx_check_blind(true),");
    token_insert_after(tokens, s.end - 1, ", ::__gpx_check_blind(false)");
  }
}

static bool has_users_token(const token_list *tokens, const char *texts, const char *unless_next) {
  for (size_t at = 1; at < tokens->count; at++)
    if (tokens->items[at].origin == FROM_USER && token_is_any(tokens, at, texts) &&
        !token_is(tokens, at + 1, unless_next))
      return true;
  return false;
}

static void edit_functions(outline *source, const arrays *found) {
  token_list *tokens = &source->tokens;
  bool may_shadow_indices = has_users_token(tokens, INDICES, ".");
  /* No reference can be bound to an element of one of the compilers' vectors. */
  bool has_vectors = has_users_token(tokens, "vector_size* __vector_size* ext_vector_type", "");
  for (const declaration *f = source->items; f < source->items + source->count; f++) {
    if (!f->is_users || !f->body) continue;
    mark_statements(tokens, f);
    for (size_t at = f->body + 1; at < f->end; at = next_in_function(tokens, at)) {
      const token *t = token_at(tokens, at);
      if (is_shuffle(tokens, at)) mark_shuffle(tokens, at);
      if (found->is_declared_at[at] || !stands_alone(tokens, at)) continue;
      if (found->wants_pointers) check_cast(tokens, at);
      if (!has_vectors && gpxi_map_get(&found->names, t->text, t->size))
        check_subscripts(tokens, at);
      else if (!may_shadow_indices && !f->is_constexpr && token_is_any(tokens, at, INDICES))
        hide_index(tokens, at);
    }
    if (f->is_kernel && may_have_effect(source, f, STOPS))
      token_insert_before(tokens, token_at(tokens, f->body)->partner, "::__gpx_check_end();");
  }
}

/* Otherwise the compiler may see that a variable is never written, or never read, and drop it. */
static void keep_shared_variables(token_list *tokens) {
  for (size_t at = 1; at < tokens->count; at++)
    if (is_marker(tokens, at, SHARED) && !token_is(tokens, tokens->items[at].parent, "("))
      token_insert_after(tokens, at, "__attribute__((used))");
}

gpx_status checks_add(outline *source) {
  arrays found = {.is_declared_at = calloc(source->tokens.count, sizeof(bool)),
                  .wants_pointers = tokens_have_name(&source->tokens, "__compiled_by_clang")};
  gpx_status status = found.is_declared_at ? find_arrays(source, &found) : gpxi_no_memory();
  if (status == GPX_OK) edit_functions(source, &found);
  keep_shared_variables(&source->tokens);
  gpxi_map_clear(&found.names, NULL);
  free(found.is_declared_at);
  return status;
}
