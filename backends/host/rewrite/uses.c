#include "backends/host/rewrite/uses.h"

#define BEFORE_OPERANDS "return else do case const volatile"
#define CASTS "static_cast reinterpret_cast const_cast"

bool may_name_local(const token_list *tokens, size_t at) {
  return token_at(tokens, at)->name && !token_is_any(tokens, at - 1, ". -> ::") &&
         !token_is(tokens, at + 1, "::");
}

bool is_doubled(const token_list *tokens, size_t at, const char *operators) {
  return token_is_any(tokens, at, operators) &&
         token_is_joined(tokens, at + 1, *token_at(tokens, at)->text);
}

bool is_increment(const token_list *tokens, size_t at) { return is_doubled(tokens, at, "+ -"); }

size_t skip_assignment(const token_list *tokens, size_t at) {
  if (token_is(tokens, at, "=")) return at + 1;
  if (is_doubled(tokens, at, ">")) at++;
  else if (token_is(tokens, at, "<<") && token_is_joined(tokens, at + 1, '=')) return at + 2;
  else if (!token_is_any(tokens, at, "+ - * / % & | ^")) return 0;
  return token_is_joined(tokens, at + 1, '=') ? at + 2 : 0;
}

/* A type has no number in it, nor any operator but a `*` or a `&` at its end. */
static bool holds_value(const token_list *tokens, size_t open) {
  size_t close = token_at(tokens, open)->partner;
  if (token_is_any(tokens, open - 1, "if for while switch")) return false;
  if (token_at(tokens, open - 1)->name && !token_is_any(tokens, open - 1, BEFORE_OPERANDS))
    return true;
  if (close == open + 2)
    return !token_at(tokens, open + 1)->name ||
           has_trait(tokens, open + 1, IS_CONSTANT, IS_OTHER_TYPE | IS_PLAIN_TYPE);
  if (token_is_any(tokens, close - 1, "* & > const volatile __restrict*") ||
      token_is(tokens, close - 2, "::"))
    return false;
  for (size_t at = open + 1; at < close; at = token_next(tokens, at))
    if (token_is_number(tokens, at) || token_is_any(tokens, at, "+ - * / % . << ? | ^"))
      return true;
  return false;
}

bool is_binary(const token_list *tokens, size_t at) {
  if (token_is(tokens, at - 1, ")")) return holds_value(tokens, token_at(tokens, at - 1)->partner);
  if (token_at(tokens, at - 1)->name) return !token_is_any(tokens, at - 1, BEFORE_OPERANDS);
  return token_is_number(tokens, at - 1) || token_is(tokens, at - 1, "]");
}

/* An expression that names a variable or a part of it, from `first` up to but not including `end`.
 */
typedef struct operand {
  size_t first, end;
  bool is_plain;
} operand;

static bool is_grouping(const token_list *tokens, size_t open) {
  if (!token_is(tokens, open, "(")) return false;
  if (token_at(tokens, open - 1)->name) return token_is_any(tokens, open - 1, BEFORE_OPERANDS);
  return !token_is_any(tokens, open - 1, ") ] } >");
}

size_t callee_of(const token_list *tokens, size_t open) {
  enum { LONGEST = 64 };
  if (!token_is(tokens, open - 1, ">")) return open - 1;
  for (size_t at = open - 1, steps = 0; at > 1 && steps < LONGEST; at--, steps++)
    if (token_is(tokens, at, "<") && skip_angles(tokens, at) == open) return at - 1;
  return 0;
}

static unsigned use_as_argument(const token_list *tokens, size_t open, unsigned as_value) {
  size_t callee = callee_of(tokens, open);
  if (token_is_any(tokens, callee, "if while switch sizeof") || is_plain_type(tokens, callee))
    return as_value;
  if (tokens_find(tokens, callee, open, "&")) return ESCAPES; /* among a template's arguments */
  if (token_is_any(tokens, callee, CASTS)) return as_value;
  if (token_is(tokens, callee, ")")) /* a cast, or the call of a function that has no name */
    return is_plain_type(tokens, callee - 1) || token_is(tokens, callee - 1, "*") ? as_value
                                                                                  : ESCAPES;
  if (!has_trait(tokens, callee, IS_FUNCTION, TAKES_ARGUMENTS | IS_OTHER_TYPE | IS_OTHER_MEMBER) ||
      (token_at(tokens, callee - 1)->name && !token_is_any(tokens, callee - 1, BEFORE_OPERANDS)))
    return ESCAPES;
  return has_trait(tokens, callee, BORROWS_ARGUMENTS, 0) ? IS_LENT : as_value;
}

/* Whether the brace opens statements, rather than a list of initialisers. */
static bool opens_statements(const token_list *tokens, size_t open) {
  for (; token_is(tokens, open, "{"); open--)
    if (token_at(tokens, open)->opens_function || token_is_any(tokens, open - 1, ") ; } : else do"))
      return true;
  return false;
}

/* Whether the brace at `close` ends a statement, rather than a list or a lambda within one. */
static bool ends_statement(const token_list *tokens, size_t close) {
  size_t open = token_at(tokens, close)->partner;
  return opens_statements(tokens, open) && !token_at(tokens, open)->opens_function &&
         !token_is(tokens, close + 1, ",");
}

/* Whether the innermost function around `at` is a lambda whose result may be a reference. */
static bool may_return_reference(const token_list *tokens, size_t at) {
  while (at && !token_at(tokens, at)->opens_function) at = token_at(tokens, at)->parent;
  size_t head = token_is(tokens, at - 2, "auto") ? token_previous(tokens, at - 1) : at - 1;
  for (; !token_is_edge(tokens, head) && !token_is_any(tokens, head, ") ] ; { }"); head--)
    if (token_is(tokens, head, "->")) return !is_plain_type(tokens, at - 1);
  return false;
}

/* It is a whole value at the top of a statement, so only a declaration can bind a reference. */
static unsigned use_in_statement(const token_list *tokens, size_t at, unsigned as_value) {
  size_t begin = at;
  while (!token_is_edge(tokens, begin - 1) && !token_is_any(tokens, begin - 1, "; { } ("))
    begin = token_previous(tokens, begin - 1) + 1;
  if (token_is(tokens, begin - 1, "}") && !ends_statement(tokens, begin - 1)) return ESCAPES;
  if (tokens_find(tokens, begin, at, "return") && may_return_reference(tokens, at)) return ESCAPES;
  if (token_is_any(tokens, begin, "if else for while do return case default"))
    return tokens_find(tokens, begin, at, "case default") ? ESCAPES : as_value;
  if (!is_declaration_statement(tokens, begin)) return as_value;
  for (variable v = variable_first(tokens, begin); v.name; v = variable_next(tokens, &v))
    if (at < v.end) return (v.is_plain || v.is_deduced) && !v.is_reference ? as_value : ESCAPES;
  return ESCAPES;
}

static unsigned use_beside_operator(const token_list *tokens, operand o, unsigned as_value) {
  size_t before = o.first - 1;
  if (is_increment(tokens, o.end) || is_increment(tokens, before - 1))
    return o.is_plain &&
                   (is_increment(tokens, o.end) || token_is_any(tokens, before - 2, "; { } )"))
               ? IS_WRITTEN
               : ESCAPES;
  if (skip_assignment(tokens, o.end)) {
    if (o.is_plain && token_is(tokens, before, "*")) return IS_READ;
    return o.is_plain && token_is_any(tokens, before, "; { } ) else do") ? IS_WRITTEN : ESCAPES;
  }
  if (token_is(tokens, before, "&") && !is_binary(tokens, before) &&
      !is_doubled(tokens, before - 1, "&"))
    return ESCAPES;
  if (token_is(tokens, before, ")") && token_is(tokens, before - 1, "&")) return ESCAPES;
  if (token_is(tokens, before, "=") && token_is(tokens, o.end, "]")) return ESCAPES; /* a capture */
  if (!o.is_plain && (token_is_any(tokens, o.end, "( [ -> << >") || token_is(tokens, before, "*")))
    return token_is(tokens, before, "*") && is_binary(tokens, before) ? as_value : ESCAPES;
  if (token_is_any(tokens, before, "+ - * / % & | ^ ~ ! < > <= == != <<") ||
      token_is_any(tokens, o.end, "+ - * / % & | ^ < > <= == != << ? [ -> ]"))
    return as_value;
  return 0;
}

/* Parentheses, and the branches of a `?:`, pass on the variable itself rather than its value. */
static unsigned use_of_operand(const token_list *tokens, operand o) {
  for (;;) {
    unsigned as_value = o.is_plain ? IS_READ : IS_LENT;
    if (o.is_plain && token_is_any(tokens, o.end, "[ ->")) return IS_READ;
    unsigned use = use_beside_operator(tokens, o, as_value);
    if (use) return use;
    if (!token_is_any(tokens, o.end, ") , ; :")) return ESCAPES;
    size_t open = token_at(tokens, o.first)->parent;
    if (token_is(tokens, open, "[")) return token_is(tokens, o.end, ":") ? as_value : ESCAPES;
    if (token_is(tokens, open - 1, "for") || opens_statements(tokens, open))
      return use_in_statement(tokens, o.first, as_value);
    if (!token_is(tokens, open, "(")) return ESCAPES;
    if (!is_grouping(tokens, open)) return use_as_argument(tokens, open, as_value);
    o.first = open;
    o.end = token_next(tokens, open);
  }
}

static unsigned use_at(const token_list *tokens, const variable *v, size_t at) {
  operand o = {at, at + 1, v->is_plain};
  for (unsigned rank = 0; rank < v->ranks; rank++, o.end = token_next(tokens, o.end))
    if (!token_is(tokens, o.end, "[")) return ESCAPES;
  if (!o.is_plain && token_is(tokens, o.end, ".")) {
    if (!has_trait(tokens, o.end + 1, IS_PLAIN_MEMBER, IS_OTHER_MEMBER) ||
        token_is(tokens, o.end + 2, "("))
      return ESCAPES;
    o.end += 2;
    o.is_plain = true;
  }
  return use_of_operand(tokens, o);
}

unsigned uses_of(const token_list *tokens, const variable *v, size_t begin, size_t end) {
  const name_facts *name = token_at(tokens, v->name)->name;
  unsigned uses = 0;
  for (size_t at = begin; at < end; at++)
    if (tokens->items[at].name == name && may_name_local(tokens, at)) uses |= use_at(tokens, v, at);
  return uses;
}
