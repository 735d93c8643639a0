#include "backends/host/rewrite/syntax.h"

size_t skip_attributes(const token_list *tokens, size_t at) {
  for (;;) {
    if (token_is(tokens, at, "__attribute__") || token_is(tokens, at, "__attribute") ||
        token_is(tokens, at, "alignas"))
      at = token_next(tokens, at + 1);
    else if (token_is(tokens, at, "__noinline__") || token_is(tokens, at, "__extension__")) at++;
    else if (token_is(tokens, at, "[") && token_is(tokens, at + 1, "["))
      at = token_next(tokens, at);
    else return at;
  }
}

size_t skip_angles(const token_list *tokens, size_t at) {
  enum { LONGEST = 4096 }; /* keeps a long run of comparisons from taking quadratic time */
  size_t depth = 0;
  for (size_t steps = 0; steps < LONGEST; steps++, at = token_next(tokens, at)) {
    if (token_is_edge(tokens, at) || token_is_any(tokens, at, "; ) ] }")) break;
    if (token_is(tokens, at, "{") && !token_is(tokens, at + 1, "}")) break;
    depth += token_is(tokens, at, "<") && token_at(tokens, at - 1)->name;
    if (token_is(tokens, at, ">") && !token_is_joined(tokens, at + 1, '=') && --depth == 0)
      return at + 1;
  }
  return 0;
}

size_t skip_template_heads(const token_list *tokens, size_t at) {
  while (token_is(tokens, at, "template")) {
    size_t after = token_is(tokens, at + 1, "<") ? skip_angles(tokens, at + 1) : 0;
    at = after ? after : at + 1;
  }
  return at;
}

size_t skip_name(const token_list *tokens, size_t at) {
  at += token_is(tokens, at, "::");
  while (token_at(tokens, at)->name) {
    bool has_operand = token_is_any(tokens, at, "decltype __decltype __typeof__ typeof");
    size_t after = token_is(tokens, at + 1, "<") ? skip_angles(tokens, at + 1) : 0;
    at = has_operand ? token_next(tokens, at + 1) : after ? after : at + 1;
    if (!token_is(tokens, at, "::")) break;
    at += 1 + token_is(tokens, at + 1, "template");
  }
  return at;
}

size_t call_arguments(const token_list *tokens, size_t at) {
  if (!token_at(tokens, at)->name) return 0;
  size_t next = token_is(tokens, at + 1, "<") ? skip_angles(tokens, at + 1) : at + 1;
  return token_is(tokens, next, "(") ? next : 0;
}

bool is_assignment(const token_list *tokens, size_t at) {
  if (!token_is(tokens, at, "=") || token_is(tokens, at - 1, "operator")) return false;
  bool follows_greater = token_is(tokens, at - 1, ">") && token_is_joined(tokens, at, '=');
  return !follows_greater ||
         (token_is(tokens, at - 2, ">") && token_is_joined(tokens, at - 1, '>'));
}

/* A comma between `<` and `>` is taken to part template arguments if they could be such. */
size_t expression_end(const token_list *tokens, size_t at) {
  for (size_t questions = 0;;) {
    if (token_is_edge(tokens, at) || token_is_any(tokens, at, "; ) ] }")) return at;
    if (token_is_any(tokens, at, ", :") && !questions) return at;
    questions += token_is(tokens, at, "?");
    questions -= token_is(tokens, at, ":");
    bool may_open = token_is(tokens, at, "<") && token_at(tokens, at - 1)->name;
    size_t after = may_open ? skip_angles(tokens, at) : 0;
    bool is_template = after && !tokens_find(tokens, at, after, "= ? :") &&
                       (token_is_any(tokens, after, "( { :: ; , ) ] * / ? :"));
    at = is_template ? after : token_next(tokens, at);
  }
}

bool starts_declaration(const token_list *tokens, size_t at) {
  at = skip_attributes(tokens, at);
  if (token_is_any(tokens, at, "return goto delete new throw not sizeof")) return false;
  if (token_is_any(tokens, at, "struct class union enum const volatile static using typedef auto"))
    return true;
  size_t after = skip_name(tokens, at);
  if (after == at) return false;
  if (token_at(tokens, after)->name) return !token_is_any(tokens, after, "and or xor bitand bitor");
  size_t name = after;
  while (token_is_any(tokens, name, "* & const volatile __restrict*")) name++;
  if (!token_at(tokens, name)->name || name == after) return false;
  name = skip_attributes(tokens, name + 1);
  while (token_is(tokens, name, "[")) name = token_next(tokens, name);
  return token_is_any(tokens, name, "= { ; ,");
}

declarator declarator_at(const token_list *tokens, size_t at) {
  declarator d = {.begin = at};
  for (;;) {
    at = skip_attributes(tokens, at);
    if (token_is_edge(tokens, at) || token_is_any(tokens, at, "; , ) ] } = :")) break;
    bool is_nested = token_is(tokens, at, "(") && token_is_any(tokens, at + 1, "* &");
    d.is_indirect |= is_nested || token_is_any(tokens, at, "* &");
    size_t last = is_nested ? token_at(tokens, at)->partner - 1 : at;
    if (token_at(tokens, last)->name) d.name = last;
    at = token_at(tokens, at)->name ? skip_name(tokens, at) : token_next(tokens, at);
  }
  if (token_is_any(tokens, at, "= :")) d.initializer = at + 1;
  d.end = d.initializer ? expression_end(tokens, d.initializer) : at;
  return d;
}
