#include "backends/host/rewrite/declarations.h"

#define QUALIFIERS "const volatile __restrict*"
#define OTHER_SPECIFIERS                                                                           \
  "constexpr static extern inline register typedef thread_local mutable typename struct class "    \
  "union enum \"*"

bool has_trait(const token_list *tokens, size_t at, unsigned wanted, unsigned unwanted) {
  const name_facts *name = token_at(tokens, at)->name;
  return name && (name->traits & wanted) && !(name->traits & unwanted);
}

bool is_plain_type(const token_list *tokens, size_t at) {
  return token_is_any(tokens, at, BUILT_IN_TYPES) ||
         has_trait(tokens, at, IS_PLAIN_TYPE, IS_OTHER_TYPE);
}

static variable read_specifiers(const token_list *tokens, size_t at) {
  variable v = {.specifiers = at};
  for (bool has_type = false;;) {
    at = v.specifiers_end = skip_attributes(tokens, at);
    v.is_const |= token_is(tokens, at, "const");
    v.is_volatile |= token_is(tokens, at, "volatile");
    if (token_is_any(tokens, at, QUALIFIERS " " OTHER_SPECIFIERS)) {
      at++;
      continue;
    }
    bool is_word = token_is_any(tokens, at, BUILT_IN_TYPES);
    size_t after = is_word ? at + 1 : has_type ? at : skip_name(tokens, at);
    if (after == at) return v;
    v.is_deduced = token_is(tokens, at, "auto");
    v.is_plain = is_plain_type(tokens, after - 1);
    has_type = true;
    at = after;
  }
}

static size_t read_pointers(const token_list *tokens, size_t at, variable *v) {
  for (; token_is_any(tokens, at, "* & " QUALIFIERS); at++) {
    if (token_is(tokens, at, "*")) {
      v->is_plain = true;
      v->is_const = v->is_volatile = false;
    }
    v->is_const |= token_is(tokens, at, "const");
    v->is_volatile |= token_is(tokens, at, "volatile");
    v->is_reference |= token_is(tokens, at, "&");
  }
  return at;
}

/* Gives the token after the name and its brackets. */
static size_t read_declarator(const token_list *tokens, size_t at, variable *v) {
  at = skip_attributes(tokens, read_pointers(tokens, at, v));
  bool is_nested = token_is(tokens, at, "(") && token_is_any(tokens, at + 1, "* &");
  if (is_nested) at = read_pointers(tokens, at + 1, v);
  if (token_at(tokens, at)->name) v->name = at++;
  if (is_nested && !(token_is(tokens, at, ")") && token_is(tokens, at + 1, "["))) v->name = 0;
  for (at = skip_attributes(tokens, at + is_nested); token_is(tokens, at, "[");
       at = token_next(tokens, at)) {
    v->ranks += !is_nested;
    v->is_deduced |= token_is(tokens, at + 1, "]");
  }
  return skip_attributes(tokens, at);
}

static variable read_variable(const token_list *tokens, size_t specifiers, size_t begin) {
  variable v = read_specifiers(tokens, specifiers);
  v.begin = begin ? begin : v.specifiers_end;
  size_t at = read_declarator(tokens, v.begin, &v);
  v.is_const |= tokens_find(tokens, specifiers, v.specifiers_end, "constexpr") != 0;
  v.is_plain &= !v.is_reference;
  if (token_is_any(tokens, at, "= ( {")) v.initializer = at;
  if (!v.initializer) v.end = at;
  else v.end = token_is(tokens, at, "=") ? expression_end(tokens, at + 1) : token_next(tokens, at);
  if (!token_is_any(tokens, v.end, ", ; )")) v.name = 0;
  return v;
}

variable variable_first(const token_list *tokens, size_t at) {
  return read_variable(tokens, at, 0);
}

variable variable_next(const token_list *tokens, const variable *previous) {
  if (!previous->name || !token_is(tokens, previous->end, ",")) return (variable){0};
  return read_variable(tokens, previous->specifiers, previous->end + 1);
}

/* A parameter that is declared as an array is a pointer. */
variable parameter_after(const token_list *tokens, size_t at) {
  variable v = variable_first(tokens, at + 1);
  if (!v.ranks) return v;
  v.ranks = 0;
  v.is_plain = true;
  v.is_const = v.is_volatile = false;
  return v;
}

/* As a statement, a product or a conjunction would be useless. */
bool is_declaration_statement(const token_list *tokens, size_t at) {
  if (token_is_any(tokens, at, "return delete")) return false;
  if (starts_declaration(tokens, at)) return true;
  size_t first = skip_attributes(tokens, at), after = skip_name(tokens, first);
  if (after == first) return false;
  if (token_is(tokens, after, "(") && token_is_any(tokens, after + 1, "* &"))
    return token_is(tokens, token_next(tokens, after), "[");
  return token_is_any(tokens, after, "* &") && !token_is_joined(tokens, after + 1, '=') &&
         !token_is_joined(tokens, after + 1, '&');
}

static void add_trait(const token_list *tokens, size_t at, unsigned trait) {
  if (token_at(tokens, at)->name) token_at(tokens, at)->name->traits |= trait;
}

static bool is_plain_value(const variable *v) {
  return v->is_plain && !v->ranks && !v->is_volatile;
}

/* Says whether the alias may be a reference. */
static bool survey_alias(const token_list *tokens, size_t at) {
  bool is_typedef = token_is(tokens, at, "typedef"), is_reference = false;
  if (!is_typedef && !token_is(tokens, at + 2, "=")) return false;
  for (variable v = variable_first(tokens, is_typedef ? at : at + 3); v.specifiers;
       v = variable_next(tokens, &v)) {
    bool is_plain = is_plain_value(&v) && !v.initializer && token_is_any(tokens, v.end, ", ;") &&
                    !tokens_find(tokens, at, v.end, VECTOR_ATTRIBUTES);
    add_trait(tokens, is_typedef ? v.name : at + 1, is_plain ? IS_PLAIN_TYPE : IS_OTHER_TYPE);
    is_reference |= v.is_reference;
  }
  return is_reference;
}

static void survey_enumerators(const token_list *tokens, size_t at) {
  while (!token_is_edge(tokens, at) && !token_is_any(tokens, at, "{ ; ( ) ,")) at++;
  if (!token_is(tokens, at, "{")) return;
  for (size_t end = token_at(tokens, at)->partner; at < end; at++)
    if (token_is_any(tokens, at, "{ ,")) add_trait(tokens, at + 1, IS_CONSTANT);
}

static void survey_bases(const token_list *tokens, size_t keyword) {
  size_t at = skip_name(tokens, skip_attributes(tokens, keyword + 1));
  at += token_is(tokens, at, "final");
  if (!token_is(tokens, at, ":")) return;
  do {
    for (at++; token_is_any(tokens, at, "public protected private virtual ::");) at++;
    for (size_t end = skip_name(tokens, at); at < end;) {
      if (!token_is(tokens, at + 1, "::")) add_trait(tokens, at, IS_BASE_CLASS);
      size_t after = token_is(tokens, at + 1, "<") ? skip_angles(tokens, at + 1) : 0;
      at = after ? after : at + 1;
    }
  } while (token_is(tokens, at, ","));
}

/* Whether a function such as `void swap(T &a, T &b)` is declared at `at`. */
static bool declares_function_with_reference(const token_list *tokens, size_t at) {
  if (!token_is(tokens, at + 1, "(") || token_is(tokens, at - 1, "return") ||
      !(token_at(tokens, at - 1)->name || token_is_any(tokens, at - 1, "> * &")))
    return false;
  size_t close = token_at(tokens, at + 1)->partner;
  for (size_t before = at + 1; before < close && token_is_any(tokens, before, "( ,");) {
    variable v = parameter_after(tokens, before);
    if (v.is_reference && !v.is_const) return true;
    before = GPXI_MAX(v.end, before + 1);
  }
  return false;
}

/* A lambda or an object that can be called may have a function's name, and hide it. */
static bool declares_functor(const token_list *tokens, size_t at) {
  if (token_is(tokens, at + 1, "=") && token_is(tokens, at + 2, "[")) return true;
  return token_is_any(tokens, at + 1, "; = {") && !is_plain_type(tokens, at - 1) &&
         (token_is_any(tokens, at - 1, "auto >") || has_trait(tokens, at - 1, IS_OTHER_TYPE, 0));
}

/* The outline has none of the system's classes, so any name there that is subscripted may be a
 * member that is an array. Says whether the user has an alias for a reference. */
static bool survey_types(const token_list *tokens) {
  bool hides_references = false;
  for (size_t at = 1; at < tokens->count; at++)
    if (tokens->items[at].name && token_is_any(tokens, at, "struct class union enum typename") &&
        !token_is(tokens, at + 2, "::"))
      add_trait(tokens, skip_attributes(tokens, at + 1), IS_OTHER_TYPE);
  for (size_t at = 1; at < tokens->count; at++) {
    const token *t = &tokens->items[at];
    if (!t->name) continue;
    if (token_is(tokens, at, "enum")) survey_enumerators(tokens, at);
    else if (token_is(tokens, at, "typedef") || token_is(tokens, at, "using"))
      hides_references |= survey_alias(tokens, at) && t->origin == FROM_USER;
    else if (t->origin == FROM_USER && token_is_any(tokens, at, "struct class"))
      survey_bases(tokens, at);
    else if (t->origin == FROM_USER
                 ? declares_functor(tokens, at)
                 : t->origin == FROM_SYSTEM && declares_function_with_reference(tokens, at))
      t->name->traits |= TAKES_ARGUMENTS;
    else if (t->origin == FROM_SYSTEM && token_is(tokens, at + 1, "["))
      t->name->traits |= IS_OTHER_MEMBER;
  }
  return hides_references;
}

static void survey_function(const token_list *tokens, const declaration *f, bool hides_references) {
  unsigned traits = IS_FUNCTION | (f->is_users ? 0 : IS_DIALECT_FUNCTION);
  if (f->is_users && hides_references) traits |= TAKES_ARGUMENTS;
  size_t close = token_at(tokens, f->params)->partner;
  for (size_t at = f->params, end; at < close; at = end) {
    variable v = parameter_after(tokens, at);
    end = token_is_any(tokens, v.end, ", )") && v.end > at ? v.end : close;
    size_t reference = tokens_find(tokens, at, v.initializer ? v.initializer : end, "&");
    if (f->is_users && !v.is_plain) add_trait(tokens, v.name, TAKES_ARGUMENTS); /* a functor? */
    if (reference) traits |= v.is_const && v.end == end ? BORROWS_ARGUMENTS : TAKES_ARGUMENTS;
  }
  add_trait(tokens, f->identifier, traits);
}

static void survey_variables(const token_list *tokens, const declaration *d) {
  if (token_is_any(tokens, d->specifiers, "typedef using static_assert friend")) return;
  bool is_member = d->is_member && !declaration_keyword(tokens, d, "static");
  bool is_constant = declaration_marker(tokens, d, "constant __constant__");
  unsigned other = d->is_member ? IS_OTHER_MEMBER : 0;
  if (!is_member) other |= IS_OTHER_GLOBAL;
  for (variable v = variable_first(tokens, d->specifiers); v.specifiers;
       v = variable_next(tokens, &v)) {
    if (!v.name)
      for (size_t at = v.begin; at < d->end; at = token_next(tokens, at))
        add_trait(tokens, at, other);
    else if (!is_plain_value(&v)) add_trait(tokens, v.name, other);
    else if (is_member) add_trait(tokens, v.name, IS_PLAIN_MEMBER);
    else add_trait(tokens, v.name, v.is_const || is_constant ? IS_CONSTANT : other);
  }
}

void declarations_survey(const outline *source) {
  const token_list *tokens = &source->tokens;
  bool hides_references = survey_types(tokens);
  for (const declaration *d = source->items; d < source->items + source->count; d++) {
    if (d->is_lambda) continue;
    if (d->params) survey_function(tokens, d, hides_references);
    else survey_variables(tokens, d);
  }
}
