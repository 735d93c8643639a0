#include "backends/host/rewrite/host_code.h"

#define DEVICE "device __device__"
#define ON_FUNCTIONS DEVICE " global __global__"

static bool is_function(const declaration *d) { return d->params || d->is_lambda; }

static void keep_markers(const token_list *tokens, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at++)
    if (is_marker(tokens, at, ON_FUNCTIONS)) token_at(tokens, at)->stays = true;
}

/* Only the markers on the user's variables, and those of shared memory, are rewritten. A managed
 * variable becomes a pointer that the runtime sets, as on a GPU. */
static void note_markers(const outline *source) {
  const token_list *tokens = &source->tokens;
  for (size_t at = 1; at < tokens->count; at++) {
    if (tokens->items[at].origin != FROM_USER) keep_markers(tokens, at, at + 1);
    tokens->items[at].stays |= is_marker(tokens, at, "managed __managed__");
  }
  for (const declaration *f = source->items; f < source->items + source->count; f++) {
    if (!is_function(f)) continue;
    keep_markers(tokens, f->begin, f->body ? f->body : f->end);
    if (f->is_users && f->identifier && !token_is(tokens, f->identifier, "operator") &&
        declaration_marker(tokens, f, DEVICE))
      token_at(tokens, f->identifier)->name->is_device_function = true;
  }
}

static bool launches(const token_list *tokens, const declaration *f) {
  for (size_t at = f->body; f->body && at < f->end; at++)
    if (token_is(tokens, at, "<<") && token_is_joined(tokens, at + 1, '<') &&
        !token_is(tokens, at - 1, "operator"))
      return true;
  return false;
}

/* A lambda needs no qualifier, but a kernel has no use for one that refers to the host's stack. */
static bool may_run_on_device(const token_list *tokens, const declaration *f) {
  if (f->is_kernel) return true;
  if (launches(tokens, f)) return false;
  if (declaration_marker(tokens, f, DEVICE)) return true;
  if (declaration_marker(tokens, f, "host __host__")) return false;
  if (f->is_lambda)
    return token_at(tokens, f->begin)->origin == FROM_USER ||
           !tokens_find(tokens, f->begin, token_next(tokens, f->begin), "&");
  /* A definition or a specialisation may leave its qualifier to an earlier declaration. */
  const name_facts *name = token_at(tokens, f->identifier)->name;
  if (f->is_constexpr || (name && name->is_device_function)) return true;
  /* In one of clang's modes a template needs none either. */
  if (!name || f->specifiers == f->begin) return false;
  return token_is(tokens, f->identifier, "operator") ? token_is(tokens, f->identifier + 1, "(")
                                                     : name->is_named_on_device;
}

/* Callers mostly come after what they call, so each round goes backwards. */
static void note_names_on_device(const outline *source) {
  const token_list *tokens = &source->tokens;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = source->count; i-- > 0;) {
      const declaration *f = &source->items[i];
      if (!f->is_users || !f->body || !may_run_on_device(tokens, f) ||
          (f->is_lambda && !declaration_marker(tokens, f, DEVICE)))
        continue;
      for (const token *t = &tokens->items[f->params ? f->params : f->body];
           t < &tokens->items[f->end]; t++) {
        changed |= t->name && !t->name->is_named_on_device;
        if (t->name) t->name->is_named_on_device = true;
      }
    }
  }
}

static void set_origin(const token_list *tokens, const declaration *d, token_origin origin) {
  for (size_t at = d->begin; at <= d->end && at < tokens->count; at++)
    if (tokens->items[at].origin == FROM_USER || tokens->items[at].origin == FROM_HOST_CODE)
      tokens->items[at].origin = origin;
}

static bool may_be_template_argument(const token_list *tokens, size_t at) {
  while (!token_is_edge(tokens, at) && !token_is_any(tokens, at, "< ; ( [ {"))
    at = token_previous(tokens, at);
  return token_is(tokens, at, "<");
}

/* Host code can hand a device function to a kernel only as a template's argument. That use of its
 * name counts as the device's: see effects.h. */
static void note_template_arguments(const token_list *tokens) {
  for (size_t at = 1; at < tokens->count; at++) {
    token *t = &tokens->items[at];
    if (t->origin == FROM_HOST_CODE && t->name && t->name->is_device_function &&
        may_be_template_argument(tokens, at))
      t->origin = FROM_USER;
  }
}

/* A function comes before those inside it, so a device lambda in main() gets its origin back. */
void host_code_set_aside(outline *source) {
  const token_list *tokens = &source->tokens;
  note_markers(source);
  note_names_on_device(source);
  size_t kept = 0;
  for (size_t i = 0; i < source->count; i++) {
    const declaration *d = &source->items[i];
    bool is_host_code =
        d->is_users && (is_function(d) ? !may_run_on_device(tokens, d)
                                       : token_is_any(tokens, d->begin, "asm __asm*"));
    if (d->is_users) set_origin(tokens, d, is_host_code ? FROM_HOST_CODE : FROM_USER);
    if (!is_host_code) source->items[kept++] = *d;
  }
  source->count = kept;
  note_template_arguments(tokens);
}
