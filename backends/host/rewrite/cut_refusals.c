/* Finds what keeps a function, or a whole source, from being cut, before any of it is copied. */
#include <stdlib.h>

#include "backends/host/rewrite/cutter.h"
#include "backends/host/rewrite/effects.h"

/* Those for warnings, NVIDIA's and OpenMP's mean nothing to the code. */
static bool has_pragma(const char *gap, size_t size) {
  const char *end = gap + size;
  while ((gap = memmem(gap, (size_t)(end - gap), "#pragma ", strlen("#pragma ")))) {
    gap += strlen("#pragma ");
    if (!gpxi_starts_with(gap, "nv_") && !gpxi_starts_with(gap, "omp ") &&
        !gpxi_starts_with(gap, "GCC diagnostic") && !gpxi_starts_with(gap, "clang diagnostic"))
      return true;
  }
  return false;
}

/* A jump out of `({ ... })` may be in an expression that is taken apart. */
static bool jumps_within_expression(const token_list *tokens, size_t at) {
  return token_is(tokens, at, "{") && token_is(tokens, at - 1, "(") &&
         tokens_find(tokens, at, token_at(tokens, at)->partner, "return break continue");
}

/* A constant reference may be bound to a copy of a temporary, which would lack the rest of it. */
static bool refers_to_base(const token_list *tokens, size_t at) {
  if (!has_trait(tokens, at, IS_BASE_CLASS, 0)) return false;
  size_t after = skip_name(tokens, at);
  after += token_is(tokens, after, "const");
  return token_is(tokens, after, "&");
}

/* The copy would have a second instance of a static variable, and another name. */
static const char *refusal_at(const token_list *tokens, const declaration *f, size_t at) {
  const token *t = &tokens->items[at];
  const char *gap = token_at(tokens, at - 1)->text + token_at(tokens, at - 1)->size;
  if (has_pragma(gap, (size_t)(t->text - gap))) return "it has a pragma that a copy would lose";
  if (jumps_within_expression(tokens, at)) return "it jumps out of an expression";
  if (!t->name || cut_is_name_in_assertion(tokens, at)) return NULL;
  if (token_is_any(tokens, at, VECTOR_ATTRIBUTES)) return "it declares a GNU vector";
  if (refers_to_base(tokens, at)) return "it has a reference to a base class";
  if ((effects_of_call(tokens, at) & NAPS) && !cut_find_stop(tokens, at, at + 1) &&
      !token_is(tokens, at, "tiled_partition"))
    return MAY_SPIN;
  if (token_is_any(tokens, at,
                   "goto __func__ __FUNCTION__ __PRETTY_FUNCTION__ alloca __builtin_alloca"))
    return "it uses goto, alloca or its own name";
  if (token_is(tokens, at, "static") && !t->dropped && at > f->body) {
    variable v = variable_first(tokens, at - token_is_any(tokens, at - 1, "const constexpr"));
    if (!v.is_const) return "it has a static variable";
  }
  if ((t->name->effects & (STOPS | NAPS)) && has_trait(tokens, at, IS_OTHER_TYPE, 0) &&
      has_trait(tokens, at, IS_FUNCTION, 0) && !cut_is_cub_operator(tokens, at))
    return "it has a class whose constructor or destructor may wait";
  return NULL;
}

void cut_vet_function(cutter *c) {
  const token_list *tokens = c->tokens;
  const declaration *f = c->f;
  if (!f->is_users) cut_refuse(c, f->name, "it has the name of one of the dialect's functions");
  if (f->is_member && !f->is_kernel && !declaration_keyword(tokens, f, "static"))
    cut_refuse(c, f->name, "it is a member function that is not static");
  if (!token_is_any(tokens, skip_attributes(tokens, token_next(tokens, f->params)),
                    "{ ; noexcept") ||
      !token_is(tokens, f->end, f->body ? "}" : ";") || f->name == f->specifiers)
    cut_refuse(c, f->name, "its declaration is not understood");
  for (size_t at = f->params; f->body && at < f->end && !c->refusal; at++) {
    const char *refusal = refusal_at(tokens, f, at);
    if (refusal) cut_refuse(c, at, refusal);
  }
}

/* Where the system's headers could stop, in their own functions, which are not in the outline. */
static size_t find_stop_in_system(const token_list *tokens) {
  for (size_t at = 1; at < tokens->count; at++) {
    const token *t = &tokens->items[at];
    if (t->origin != FROM_SYSTEM || !t->name) continue;
    if (token_is_any(tokens, at, "cooperative_groups cub hipcub nvcuda") ||
        ((effects_of_call(tokens, at) & (STOPS | NAPS)) &&
         (t->name->is_user_function ? token_is_any(tokens, at - 1, ". ->")
                                    : token_is_any(tokens, at,
                                                   "__sync* __shfl* __ballot* __any* "
                                                   "__all __all_sync __activemask __match_* "
                                                   "__reduce_* __uni_sync __nanosleep"))))
      return at;
  }
  return 0;
}

static bool takes_number_by_reference(const token_list *tokens, const declaration *f) {
  if (!token_is(tokens, f->identifier, "operator") || token_is(tokens, f->identifier + 1, "("))
    return false;
  for (size_t at = f->params; at < token_at(tokens, f->params)->partner; at++)
    if (token_is(tokens, at, "&") && token_is_any(tokens, at - 2, "( ,") &&
        (is_plain_type(tokens, at - 1) || token_is_any(tokens, f->identifier + 1, "> ,")))
      return true;
  return false;
}

/* A default argument, or a member's initialiser, runs where nothing names it. */
static bool has_default_that_stops(const token_list *tokens, const declaration *d) {
  if (d->params) return cut_find_stop(tokens, d->params, token_at(tokens, d->params)->partner);
  size_t equals = d->is_member ? declaration_keyword(tokens, d, "=") : 0;
  return equals && cut_find_stop(tokens, equals, d->end);
}

const char *cut_vet_source(const outline *source, size_t *at) {
  const token_list *tokens = &source->tokens;
  if (source->anonymous_effects & (STOPS | NAPS)) {
    *at = source->anonymous_stop;
    return "this may wait, and be called without being named";
  }
  if ((*at = find_stop_in_system(tokens))) return "a system header may wait";
  for (const declaration *d = source->items; d < source->items + source->count; d++) {
    if (!d->is_users) continue;
    *at = d->begin;
    if (takes_number_by_reference(tokens, d)) return "an operator takes a number by reference";
    if (has_default_that_stops(tokens, d)) return "a default value waits";
  }
  *at = 0;
  return NULL;
}

/* Whether the message that has `place` in it is only a warning. */
static bool is_in_warning(const char *place) {
  return memmem(place, strcspn(place, "\n"), " warning: ", strlen(" warning: "));
}

size_t cut_find_blame(const token_list *tokens, const declaration *f, const cut_attempt *attempt) {
  const token *first = token_at(tokens, f->begin), *last = token_at(tokens, f->end);
  int size = 0;
  const char *file = token_file_name(first, &size), *log = gpxi_buffer_text(&attempt->errors);
  const char *end = log + strlen(log);
  while (size && (log = memmem(log, (size_t)(end - log), file, (size_t)size))) {
    log += size;
    unsigned long line = *log == ':' ? strtoul(log + 1, NULL, 10) : 0;
    if (line < first->line || line > last->line || is_in_warning(log)) continue;
    size_t at = f->begin;
    while (at < f->end && tokens->items[at].line < line) at++;
    return at;
  }
  return 0;
}
