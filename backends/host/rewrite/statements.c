#include "backends/host/rewrite/statements.h"

statement statements_of(const declaration *function) {
  return (statement){.end = function->body, .function_end = function->end};
}

/* The next semicolon or closing bracket. */
static size_t simple_end(const token_list *tokens, size_t at) {
  while (!token_is_edge(tokens, at) && !token_is_any(tokens, at, "; ) }"))
    at = token_next(tokens, at);
  return at;
}

static size_t head_parenthesis(const token_list *tokens, size_t keyword) {
  if (!token_is_any(tokens, keyword, "if switch for while")) return 0;
  size_t open = keyword + 1 + token_is(tokens, keyword + 1, "constexpr");
  return token_is(tokens, open, "(") ? open : 0;
}

static void read_test(const token_list *tokens, statement *s, size_t open) {
  size_t first = simple_end(tokens, open + 1);
  s->test = first == s->end ? open + 1 : first + 1;
  s->test_end = simple_end(tokens, s->test);
  bool walks_range = s->kind == STATEMENT_FOR && s->test_end == s->end;
  bool declares =
      starts_declaration(tokens, s->test) && tokens_find(tokens, s->test, s->test_end, "= {");
  if (walks_range || declares || token_is(tokens, open - 1, "constexpr")) s->test = s->test_end = 0;
}

static bool ends_do(const token_list *tokens, statement *s) {
  if (!token_is(tokens, s->end + 1, ";")) return false;
  if (token_is(tokens, s->begin - 1, "}") &&
      token_is(tokens, token_previous(tokens, s->begin - 1), "do"))
    return true;
  if (!s->bare_dos || !token_is_any(tokens, s->begin - 1, "; }")) return false;
  s->bare_dos--;
  return true;
}

static void read_statement(const token_list *tokens, statement *s, size_t at) {
  size_t open = head_parenthesis(tokens, at);
  s->begin = at;
  s->test = s->test_end = 0;
  if (token_is(tokens, at, "do")) {
    s->kind = STATEMENT_DO;
    s->end = at;
    s->bare_dos += !token_is(tokens, at + 1, "{");
  } else if (!open) {
    s->kind = STATEMENT_SIMPLE;
    s->end = simple_end(tokens, at);
  } else {
    s->end = token_at(tokens, open)->partner;
    if (token_is(tokens, at, "for")) s->kind = STATEMENT_FOR;
    else if (!token_is(tokens, at, "while")) s->kind = STATEMENT_BRANCH;
    else s->kind = ends_do(tokens, s) ? STATEMENT_DO_WHILE : STATEMENT_WHILE;
    read_test(tokens, s, open);
  }
}

static size_t skip_labels(const token_list *tokens, size_t at) {
  for (;;) {
    size_t after = skip_attributes(tokens, at);
    if (token_is(tokens, at, "case")) at = expression_end(tokens, at + 1) + 1;
    else if (token_at(tokens, at)->name && token_is(tokens, at + 1, ":")) at += 2;
    else if (after != at && token_is_any(tokens, after, "{ ; if for while do switch")) at = after;
    else return at;
  }
}

bool statement_next(const token_list *tokens, statement *s) {
  s->is_alone = s->kind != STATEMENT_SIMPLE;
  for (size_t at = s->end + 1; (at = skip_labels(tokens, at)) < s->function_end; at++) {
    if (!token_is_any(tokens, at, "{ } ; else")) {
      read_statement(tokens, s, at);
      return true;
    }
    s->is_alone = token_is(tokens, at, "else");
  }
  return false;
}

size_t loop_end(const token_list *tokens, const statement *s) {
  size_t at = s->end;
  do {
    at++;
    for (size_t open; (open = head_parenthesis(tokens, at));) at = token_next(tokens, open);
    at = token_is(tokens, at, "{") ? token_at(tokens, at)->partner : simple_end(tokens, at);
  } while (token_is(tokens, at + 1, "else") && !token_is(tokens, s->end + 1, "{") && ++at);
  bool has_tail = s->kind == STATEMENT_DO && token_is(tokens, at + 1, "while");
  return has_tail ? token_at(tokens, at + 2)->partner : at;
}

void statement_surround(token_list *tokens, const statement *s, const char *before,
                        const char *after) {
  token_insert_before(tokens, s->begin, "%s%s", s->is_alone ? "{" : "", before);
  token_insert_after(tokens, s->end, "%s%s", after, s->is_alone ? "}" : "");
}

/* A switch gives the variable a scope without changing what `break` or `else` belong to. */
void loop_declare(token_list *tokens, const statement *s, const char *declaration_text) {
  token_insert_before(tokens, s->begin, "switch (%s) default:", declaration_text);
}
