#include "backends/cuda/respell.h"

#include <ctype.h>
#include <string.h>

/* The end of the quoted text or the directive at `at`, in which a backslash hides a character. */
static const char *skip_escaped(const char *at, char closing) {
  for (at++; *at && *at != closing && *at != '\n'; at++) at += *at == '\\' && at[1];
  return at + (*at == closing);
}

static const char *skip_comments(const char *at) {
  for (;;) {
    const char *comment_end = gpxi_starts_with(at, "/*") ? strstr(at + 2, "*/") : NULL;
    if (comment_end) at = comment_end + 2;
    else if (gpxi_starts_with(at, "//")) at = skip_escaped(at, '\n');
    else if (isspace((unsigned char)*at)) at++;
    else return at;
  }
}

/* Also passes over directives. */
static const char *skip_blanks(const char *at) {
  for (at = skip_comments(at); *at == '#';) at = skip_comments(skip_escaped(at, '\n'));
  return at;
}

static bool is_word_part(char c) { return isalnum((unsigned char)c) || c == '_'; }

/* A number may have quotes between its digits. */
static const char *token_end(const char *at) {
  if (*at == '"' || *at == '\'') return skip_escaped(at, *at);
  if (!is_word_part(*at)) return at + (*at != '\0');
  bool is_number = isdigit((unsigned char)*at);
  while (is_word_part(*at) || (is_number && *at == '\'')) at++;
  return at;
}

static const char *next_token(const char *at) { return skip_blanks(token_end(at)); }

static bool token_is(const char *at, const char *word) {
  return (size_t)(token_end(at) - at) == strlen(word) && gpxi_starts_with(at, word);
}

/* The `const` of the statement at `at`, if only plain words come before its `=`. The host may write
 * to a variable that has one of CUDA's qualifiers, so that stays as it is. */
static const char *promotable_const(const char *at) {
  const char *found = NULL;
  for (; is_word_part(*at) || *at == ':'; at = next_token(at)) {
    if (gpxi_starts_with(at, "__") || token_is(at, "constexpr") || token_is(at, "extern") ||
        token_is(at, "using") || token_is(at, "volatile"))
      return NULL;
    if (token_is(at, "const")) found = at;
  }
  return *at == '=' ? found : NULL;
}

/* The start of the next statement at file scope. The braces of a namespace or of extern "C" only
 * part statements. */
static const char *next_statement(const char *at) {
  bool is_scope = token_is(at, "namespace") ||
                  (token_is(at, "inline") && token_is(next_token(at), "namespace")) ||
                  (token_is(at, "extern") && *next_token(next_token(at)) == '{');
  for (size_t depth = 0; *at; at = next_token(at)) {
    depth += *at == '{' && !is_scope;
    bool ends = *at == '}' ? depth <= 1 : depth == 0 && (*at == ';' || *at == '{');
    if (ends) return next_token(at);
    depth -= *at == '}';
  }
  return at;
}

void respell_constants(const char *text, gpxi_buffer *out) {
  const char *copied = text;
  for (const char *at = skip_blanks(text); *at; at = next_statement(at)) {
    const char *keyword = promotable_const(at);
    if (!keyword) continue;
    gpxi_buffer_add(out, copied, (size_t)(token_end(keyword) - copied));
    gpxi_buffer_add_text(out, "expr");
    copied = token_end(keyword);
  }
  gpxi_buffer_add_text(out, copied);
}

/* The `)` of a plain type in parentheses that a brace follows, if `at` is its `(`. */
static const char *literal_type_end(const char *at) {
  if (*at != '(') return NULL;
  const char *first = next_token(at), *end = first;
  while (is_word_part(*end) || *end == ':') end = next_token(end);
  bool is_one_name = end > first && (end == next_token(first) || *next_token(first) == ':');
  return is_one_name && *end == ')' && *next_token(end) == '{' ? end : NULL;
}

/* After a name or a closing bracket the parentheses would hold a condition or parameters. */
void respell_compound_literals(const char *text, gpxi_buffer *out) {
  size_t start = out->size;
  gpxi_buffer_add_text(out, text);
  bool expects_operand = false, names_operator = false;
  for (const char *at = skip_comments(text); *at && !out->failed;) {
    const char *end = expects_operand ? literal_type_end(at) : NULL;
    if (end) out->data[start + (size_t)(at - text)] = out->data[start + (size_t)(end - text)] = ' ';
    expects_operand = (strchr("=(,?:+-*/{", *at) && !names_operator) || token_is(at, "return");
    names_operator = token_is(at, "operator") || (names_operator && strchr("=+-*/", *at));
    at = skip_comments(token_end(at));
  }
}

/* The next token of a text that may be a macro's, with its lines joined by backslashes. */
static const char *next_in_macro(const char *at) {
  do at = skip_comments(token_end(at));
  while (*at == '\\');
  return at;
}

/* The `}` that closes `open`, if a `;` and a `)` are around it and no jump is inside. `last` gets
 * the start of the last statement. */
static const char *statements_end(const char *open, const char **last) {
  const char *start = next_in_macro(open);
  size_t depth = 0;
  *last = NULL;
  for (const char *at = start; *at; at = next_in_macro(at)) {
    if (token_is(at, "return") || token_is(at, "break") || token_is(at, "continue") ||
        token_is(at, "goto"))
      return NULL;
    if (*at == '}' && !depth) return *last && at == start && *next_in_macro(at) == ')' ? at : NULL;
    depth += *at == '{' || *at == '(';
    depth -= depth && (*at == '}' || *at == ')');
    if (depth || !strchr(";}", *at)) continue;
    *last = *at == ';' ? start : NULL;
    start = next_in_macro(at);
  }
  return NULL;
}

void respell_statement_expressions(const char *text, gpxi_buffer *out) {
  const char *copied = text, *last;
  for (const char *at = skip_comments(text); *at; at = next_in_macro(at)) {
    const char *open = *at == '(' ? next_in_macro(at) : "";
    const char *close = *open == '{' ? statements_end(open, &last) : NULL;
    if (!close) continue;
    gpxi_buffer_printf(out, "%.*s[&]%.*sreturn %.*s()", (int)(open - copied), copied,
                       (int)(last - open), open, (int)(close + 1 - last), last);
    at = close;
    copied = close + 1;
  }
  gpxi_buffer_add_text(out, copied);
}
