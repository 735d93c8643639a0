#include "backends/host/rewrite/cut.h"

#include <stdlib.h>

#include "backends/host/rewrite/checks.h"
#include "backends/host/rewrite/cutter.h"
#include "backends/host/rewrite/effects.h"

#define NOT_IN_RESULT "static inline __inline __inline__ extern constexpr \"*"
#define REJECTED "the compiler rejects the cut form of this code"

/* What has become of one declaration. */
typedef struct outcome {
  char *text;
  const char *refusal;
  size_t refused_at;
} outcome;

static bool is_users_stop(const token_list *tokens, size_t at) {
  return !token_at(tokens, at)->is_volatile && cut_find_stop(tokens, at, at + 1) &&
         !cut_is_built_in(tokens, at);
}

/* Gives the parameters to `visit`, if they have names. */
static void for_each_parameter(cutter *c, void (*visit)(cutter *, const variable *)) {
  const token_list *tokens = c->tokens;
  size_t close = token_at(tokens, c->f->params)->partner;
  for (size_t at = c->f->params; at + 1 < close && !c->refusal;) {
    variable v = parameter_after(tokens, at);
    if (!token_is_any(tokens, v.end, ", )") || v.end <= at ||
        (v.initializer && !token_is(tokens, v.initializer, "=")) ||
        (v.name && token_is(tokens, v.name - 2, "&")))
      cut_refuse(c, at + 1, "a parameter is a pack, a function or an rvalue reference");
    else if (v.name) visit(c, &v);
    at = v.end;
  }
}

static const char *name_of(cutter *c, size_t at) { return tokens_spell(c->tokens, at, at + 1); }

static void alias_parameter(cutter *c, const variable *v) {
  cut_print(&c->block, "typedef decltype(%s) __gpx_given_%zu;", name_of(c, v->name), v->name);
}
static void receive_parameter(cutter *c, const variable *v) {
  cut_print(&c->block, ", __gpx_given_%zu %s", v->name, name_of(c, v->name));
}
static void pass_parameter(cutter *c, const variable *v) {
  cut_print(&c->block, ", %s", name_of(c, v->name));
}
static void declare_parameter(cutter *c, const variable *v) {
  cut_declare_parameter(c, *v, !c->f->is_kernel);
}
static void store_parameter(cutter *c, const variable *v) {
  const char *name = name_of(c, v->name);
  cut_print(&c->block, "typedef decltype(%s) __gpx_type_%zu;", name, v->name);
  cut_print(&c->block, "::__gpx::__passed<__gpx_type_%zu, %zu>::__put(__gpx_t, %s);", v->name,
            v->name, name);
}

/* The code is in a class of its own, so that profilers and debuggers show the function's name. */
static void begin_class(cutter *c, const outline *source) {
  cut_print(&c->block,
            "struct " CUT_SYMBOL " { %s __attribute__((noinline, flatten)) static void __cut_%s",
            device_attribute(source), name_of(c, c->f->identifier));
}

static void cut_kernel(cutter *c, const outline *source) {
  cut_mark_line(c->tokens, &c->block, c->f->body, true);
  cut_print(&c->block, "{");
  for_each_parameter(c, alias_parameter);
  begin_class(c, source);
  cut_print(&c->block, "(int");
  for_each_parameter(c, receive_parameter);
  cut_print(&c->block, ") { ::__gpx::__take_block();");
  for_each_parameter(c, declare_parameter);
  cut_body(c);
  cut_print(&c->block, "}}; if (::__gpx::__offers_block) return " CUT_SYMBOL "::__cut_%s(0",
            name_of(c, c->f->identifier));
  for_each_parameter(c, pass_parameter);
  cut_print(&c->block, "); ::__gpx::__rarely(); }");
  cut_mark_line(c->tokens, &c->block, c->f->body, false);
}

static void copy_result_type(cutter *c) {
  const token_list *tokens = c->tokens;
  cut_print(&c->block, "::__gpx::__returns<");
  for (size_t at = skip_attributes(tokens, c->f->specifiers); at < c->f->name;
       at = skip_attributes(tokens, at + 1)) {
    if (token_is(tokens, at, "auto") || (at + 1 == c->f->name && token_is(tokens, at, "&")))
      cut_refuse(c, at, "its result is `auto` or a reference");
    if (!token_is_any(tokens, at, NOT_IN_RESULT)) cut_copy_to_block(c, at, at + 1);
  }
  cut_print(&c->block, ">");
}

/* A call through a template's parameter finds the twin by the function's address. */
static void register_twin(cutter *c, const outline *source) {
  const char *name = name_of(c, c->f->identifier);
  cut_print(&c->block,
            "extern \"C++\" { template <> struct __gpx::__twin_of<decltype(&::%s), &::%s> {"
            "template <class... _Args> %s static auto __pass(_Args &&...__args) {"
            "return ::" CUT_SYMBOL "_%s(static_cast<_Args &&>(__args)...); }}; }",
            name, name, device_attribute(source), name);
}

static void cut_twin(cutter *c, const outline *source) {
  const declaration *f = c->f;
  size_t close = token_at(c->tokens, f->params)->partner;
  bool has_none = close == f->params + 1 + token_is(c->tokens, f->params + 1, "void");
  cut_mark_line(c->tokens, &c->block, f->begin, true);
  cut_copy_to_block(c, f->begin, f->specifiers);
  cut_print(&c->block, "%s %s", device_attribute(source), f->is_member ? "static" : "inline");
  copy_result_type(c);
  cut_copy_to_block(c, f->name, f->identifier);
  cut_print(&c->block, CUT_SYMBOL "_%s", name_of(c, f->identifier));
  cut_copy_to_block(c, f->identifier + 1, f->name_end);
  cut_print(&c->block, "(long __gpx_t%s", has_none ? "" : ",");
  cut_copy_to_block(c, has_none ? close : f->params + 1, close + 1);
  if (f->body) {
    cut_print(&c->block, "{ typedef");
    copy_result_type(c);
    cut_print(&c->block, "__gpx_result;");
    for_each_parameter(c, store_parameter);
    begin_class(c, source);
    cut_print(&c->block, "() {");
    for_each_parameter(c, declare_parameter);
    cut_body(c);
    cut_print(&c->block, "}}; ::__gpx::__callee = " CUT_SYMBOL "::__cut_%s; return {}; }",
              name_of(c, f->identifier));
  } else cut_print(&c->block, ";");
  if (token_at(c->tokens, f->identifier)->name->is_function_argument) register_twin(c, source);
  cut_mark_line(c->tokens, &c->block, f->end, false);
}

static bool is_explicit_instantiation(const token_list *tokens, const declaration *f) {
  size_t keyword = f->begin + token_is(tokens, f->begin, "extern");
  return token_is(tokens, keyword, "template") && !token_is(tokens, keyword + 1, "<");
}

/* Every overload of a name that stops gets a twin, since any of them could be the one called. */
static bool is_candidate(const token_list *tokens, const declaration *f) {
  if (!f->identifier || is_explicit_instantiation(tokens, f)) return false;
  if (f->is_kernel) return f->body && (f->effects & STOPS);
  const name_facts *name = token_at(tokens, f->identifier)->name;
  return name->is_user_function && (name->effects & STOPS);
}

static outcome cut_function(outline *source, const declaration *f, const cut_attempt *attempt,
                            cutter *c) {
  token_list *tokens = &source->tokens;
  *c = (cutter){.tokens = tokens, .f = f, .is_checked = checks_are_wanted(source)};
  cut_vet_function(c);
  size_t blamed = cut_find_blame(tokens, f, attempt);
  if (blamed) cut_refuse(c, blamed, REJECTED);
  if (!c->refusal) (f->is_kernel ? cut_kernel : cut_twin)(c, source);
  if (c->is_checked && c->may_part) cut_refuse(c, f->name, "the checker must follow each thread");
  tokens->failed |= c->block.buffer.failed;
  gpxi_buffer_free(&c->region.buffer);
  return (outcome){c->block.buffer.data, c->refusal, c->refused_at};
}

/* Whether the call at `at` could be of `f`. */
static bool may_call(const token_list *tokens, size_t at, const declaration *f) {
  const name_facts *called = token_at(tokens, at)->name,
                   *own = token_at(tokens, f->identifier)->name;
  return own && !f->is_kernel &&
         (called == own || (called->is_function_parameter && own->is_function_argument));
}

static bool has_twins(const outline *source, size_t call) {
  const token_list *tokens = &source->tokens;
  const name_facts *name = token_at(tokens, call)->name;
  if (!name->is_function_parameter) return name->has_twin;
  for (const declaration *f = source->items; f < source->items + source->count; f++)
    if (may_call(tokens, call, f) && !token_at(tokens, f->identifier)->name->has_twin) return false;
  return true;
}

/* The first call of a function that has no twin yet, or 0. */
static size_t find_missing_twin(const outline *source, const declaration *f) {
  for (size_t at = f->body; f->body && at < f->end; at++)
    if (is_users_stop(&source->tokens, at) && !has_twins(source, at)) return at;
  return 0;
}

/* A name is settled once all that it calls are. So none in a cycle of calls ever is, which is as it
 * must be: a function has only one column for each variable. */
static void settle_twins(const outline *source, const outcome *outcomes) {
  const token_list *tokens = &source->tokens;
  for (bool changed = true; changed;) {
    changed = false;
    for (size_t i = 0; i < source->count; i++) {
      name_facts *name = token_at(tokens, source->items[i].identifier)->name;
      if (!outcomes[i].text || source->items[i].is_kernel || name->has_twin) continue;
      bool is_settled = true;
      for (size_t j = 0; j < source->count && is_settled; j++) {
        const declaration *f = &source->items[j];
        if (token_at(tokens, f->identifier)->name == name && !f->is_kernel)
          is_settled = !outcomes[j].refusal && !find_missing_twin(source, f);
      }
      changed |= name->has_twin = is_settled;
    }
  }
}

/* Inserts a function's cut code, and the twins of all that it calls. */
static void insert(outline *source, outcome *outcomes, size_t index) {
  token_list *tokens = &source->tokens;
  const declaration *f = &source->items[index];
  token_insert_after(tokens, f->is_kernel ? f->body : f->end, "%s", outcomes[index].text);
  free(outcomes[index].text);
  outcomes[index].text = NULL;
  for (size_t at = f->body; f->body && at < f->end; at++)
    for (size_t i = 0; i < source->count && is_users_stop(tokens, at); i++)
      if (outcomes[i].text && may_call(tokens, at, &source->items[i])) insert(source, outcomes, i);
}

/* Leaves a note for the log, for whoever wonders why a kernel is slow. */
static void explain(outline *source, const declaration *kernel, const char *why, size_t at) {
  if (checks_are_wanted(source)) return;
  const token *t = token_at(&source->tokens, at);
  int size = 0;
  const char *file = token_file_name(t, &size);
  token_insert_after(&source->tokens, kernel->body,
                     "::__gpx::__work->__why_uncut = \"%.*s:%u: %s\";", size, file, t->line, why);
}

/* Follows the calls of functions that have no twin to the reason for that. */
static outcome find_cause(const outline *source, const outcome *outcomes, size_t index) {
  const token_list *tokens = &source->tokens;
  size_t call = 0;
  for (unsigned depth = 0; !outcomes[index].refusal && depth < MAX_NESTING; depth++) {
    call = find_missing_twin(source, &source->items[index]);
    if (!tokens->items[call].name->is_user_function &&
        !tokens->items[call].name->is_function_parameter)
      return (outcome){NULL, "this function of the dialect has no cut form", call};
    for (size_t i = 0; i < source->count; i++)
      if (may_call(tokens, call, &source->items[i]) &&
          (outcomes[i].refusal || find_missing_twin(source, &source->items[i])))
        index = i;
  }
  return outcomes[index].refusal ? outcomes[index] : (outcome){NULL, "it may be recursive", call};
}

/* Whether leaving alone the functions that the compiler complained of cannot be enough. */
static bool is_hopeless(const outline *source, const cut_attempt *attempt) {
  const token_list *tokens = &source->tokens;
  for (size_t i = 0; attempt->failures == 1 && i < source->count; i++)
    if (is_candidate(tokens, &source->items[i]) &&
        cut_find_blame(tokens, &source->items[i], attempt))
      return false;
  return attempt->failures > 0;
}

static bool cut_all(outline *source, outcome *outcomes, const cut_attempt *attempt, cutter *c) {
  const token_list *tokens = &source->tokens;
  declarations_survey(source);
  size_t refused_at = 0;
  const char *refusal =
      is_hopeless(source, attempt) ? REJECTED : cut_vet_source(source, &refused_at);
  for (size_t i = 0; i < source->count && !refusal; i++)
    if (is_candidate(tokens, &source->items[i]))
      outcomes[i] = cut_function(source, &source->items[i], attempt, c);
  settle_twins(source, outcomes);
  bool has_cut = false;
  for (size_t i = 0; i < source->count; i++) {
    const declaration *f = &source->items[i];
    if (!f->is_kernel || !is_candidate(tokens, f)) continue;
    if (refusal) explain(source, f, refusal, refused_at ? refused_at : f->name);
    else if (outcomes[i].refusal || find_missing_twin(source, f)) {
      outcome cause = find_cause(source, outcomes, i);
      explain(source, f, cause.refusal, cause.refused_at);
    } else if (outcomes[i].text) {
      insert(source, outcomes, i);
      has_cut = true;
    }
  }
  return has_cut;
}

bool cut_kernels(outline *source, unsigned lanes, const cut_attempt *attempt) {
  bool has_candidate = false;
  for (const declaration *f = source->items; f < source->items + source->count; f++)
    has_candidate |= f->is_kernel && is_candidate(&source->tokens, f);
  if (!has_candidate) return false;
  effects_find(source, lanes);
  outcome *outcomes = calloc(source->count, sizeof *outcomes);
  cutter *c = malloc(sizeof *c);
  bool has_cut = outcomes && c && cut_all(source, outcomes, attempt, c);
  source->tokens.failed |= !outcomes || !c;
  for (size_t i = 0; outcomes && i < source->count; i++) free(outcomes[i].text);
  free(outcomes);
  free(c);
  return has_cut;
}

bool cut_attempt_again(cut_attempt *attempt, const char *errors) {
  attempt->failures++;
  gpxi_buffer_add_text(&attempt->errors, errors);
  return attempt->has_cut;
}
