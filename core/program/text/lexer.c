#include "core/program/text/lexer.h"

#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }
static bool starts_name(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}
static bool continues_name(char c) { return starts_name(c) || is_digit(c); }
static bool is_among(char c, const char *set) { return c && strchr(set, c); }

/* Blanks include what comes with pasted or concatenated text: a no-break space, a zero-width space
 * and a byte-order mark. */
static size_t blank_length(const char *at) {
  if (*at == ' ' || *at == '\t' || *at == '\f' || *at == '\v') return 1;
  if ((unsigned char)*at < 0x80) return 0;
  if (gpxi_starts_with(at, "\xc2\xa0")) return 2;
  return gpxi_starts_with(at, "\xe2\x80\x8b") || gpxi_starts_with(at, "\xef\xbb\xbf") ? 3 : 0;
}

static size_t line_end_length(const char *at) {
  return at[0] == '\r' && at[1] == '\n' ? 2 : *at == '\n' || *at == '\r';
}

static void skip_blanks(gpxi_lexer *lexer) {
  for (size_t length = 1; length; lexer->next += length) {
    length = *lexer->next == '#' ? strcspn(lexer->next, "\r\n") : blank_length(lexer->next);
    if (length || !lexer->open_brackets) continue;
    length = line_end_length(lexer->next);
    lexer->line += length > 0;
  }
}

static size_t name_length(const char *text) {
  size_t length = 0;
  while (continues_name(text[length])) length++;
  return length;
}

static size_t number_length(const char *text) {
  const char *exponents = text[0] == '0' && is_among(text[1], "xX") ? "pP" : "eE";
  size_t length = 1;
  while (continues_name(text[length]) || text[length] == '.' ||
         (is_among(text[length], "+-") && is_among(text[length - 1], exponents)))
    length++;
  return length;
}

/* 0 if it does not close on its line. */
static size_t string_length(const char *text) {
  for (size_t length = 1; text[length] && !line_end_length(text + length); length++) {
    if (text[length] == '"') return length + 1;
    if (text[length] == '\\' && is_among(text[length + 1], "\\\"")) length++;
  }
  return 0;
}

static size_t sign_length(const char *text) {
  if ((is_among(text[0], "<>&|") && text[1] == text[0]) ||
      (is_among(text[0], "<>=!") && text[1] == '='))
    return 2;
  return is_among(text[0], "()[]{},:.=?+-*/%<>&|^~!");
}

static size_t character_length(const char *text) {
  size_t length = 1;
  while (length < 4 && ((unsigned char)text[length] & 0xc0) == 0x80) length++;
  return length;
}

static gpxi_token_kind classify(const char *text, size_t *length) {
  *length = *text == ';' ? 1 : line_end_length(text);
  if (*length) return GPXI_TOKEN_BREAK;
  if (!*text) return GPXI_TOKEN_END;
  if (starts_name(*text)) {
    *length = name_length(text);
    return GPXI_TOKEN_NAME;
  }
  if (is_digit(*text) || (*text == '.' && is_digit(text[1]))) {
    *length = number_length(text);
    return GPXI_TOKEN_NUMBER;
  }
  *length = *text == '"' ? string_length(text) : sign_length(text);
  if (*length) return *text == '"' ? GPXI_TOKEN_STRING : GPXI_TOKEN_SIGN;
  *length = character_length(text);
  return GPXI_TOKEN_STRAY;
}

void gpxi_lexer_advance(gpxi_lexer *lexer) {
  skip_blanks(lexer);
  gpxi_token *token = &lexer->token;
  token->text = lexer->next;
  token->place = (gpxi_location){lexer->line, (uint32_t)(token->text - lexer->source->text)};
  token->kind = classify(token->text, &token->length);
  lexer->next += token->length;

  char first = *token->text;
  if (first == '\n' || first == '\r') lexer->line++;
  if (first == '(' || first == '[') lexer->open_brackets++;
  if ((first == ')' || first == ']') && lexer->open_brackets) lexer->open_brackets--;
}

gpxi_lexer gpxi_lexer_start(const gpxi_program_text *source) {
  gpxi_lexer lexer = {.source = source, .next = source->text, .line = 1};
  gpxi_lexer_advance(&lexer);
  return lexer;
}

bool gpxi_token_is(const gpxi_token *token, const char *text) {
  return token->text[0] == text[0] && strncmp(token->text, text, token->length) == 0 &&
         !text[token->length];
}

size_t gpxi_kernel_name_length(const char *text) {
  if (!starts_name(*text)) return 0;
  size_t length = name_length(text);
  while (text[length] == ':' && text[length + 1] == ':' && starts_name(text[length + 2]))
    length += 2 + name_length(text + length + 2);
  if (text[length] != '<') return length;
  for (size_t end = length, open = 0;
       continues_name(text[end]) || is_among(text[end], "<>,:*- ");) {
    open += text[end] == '<';
    if (text[end++] == '>' && --open == 0) return end;
  }
  return length;
}

void gpxi_lexer_widen_to_kernel_name(gpxi_lexer *lexer) {
  lexer->token.length = gpxi_kernel_name_length(lexer->token.text);
  lexer->next = lexer->token.text + lexer->token.length;
}
