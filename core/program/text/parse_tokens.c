/* Reading single tokens, and refusing them. */
#include <stdio.h>
#include <string.h>

#include "core/program/text/parser.h"

enum { LONGEST_QUOTE = 40 }; /* of a token, in a message */

gpx_status gpxi_parse_refuse(const gpxi_parser *parser, gpxi_location place, const char *format,
                             ...) {
  va_list args;
  va_start(args, format);
  gpxi_source_vfail(parser->lexer.source, place, GPX_ERROR_INVALID_ARGUMENT, format, args);
  va_end(args);
  return GPX_ERROR_INVALID_ARGUMENT;
}

static const char *stray_advice(const char *text) {
  if (*text == '"') return "this string does not end on its line";
  if (*text == '\'' || gpxi_starts_with(text, "\xe2\x80\x9c") ||
      gpxi_starts_with(text, "\xe2\x80\x9d") || gpxi_starts_with(text, "\xe2\x80\x98"))
    return "a string goes in straight double quotes";
  if ((unsigned char)*text >= 0x80) return "outside of comments and strings, a program is ASCII";
  return "this character has no meaning in a program";
}

gpx_status gpxi_parse_unexpected(const gpxi_parser *parser, const char *wanted) {
  const gpxi_token *token = &parser->lexer.token;
  if (token->kind == GPXI_TOKEN_STRAY)
    return gpxi_parse_refuse(parser, token->place, "%s", stray_advice(token->text));
  if (token->kind == GPXI_TOKEN_END || (token->kind == GPXI_TOKEN_BREAK && *token->text != ';'))
    return gpxi_parse_refuse(parser, token->place, "expected %s before the end of the %s", wanted,
                             token->kind == GPXI_TOKEN_END ? "file" : "line");
  bool is_comment = gpxi_starts_with(token->text, "//") || gpxi_starts_with(token->text, "/*") ||
                    (*token->text == '/' && token->place.offset && token->text[-1] == '/');
  return gpxi_parse_refuse(parser, token->place, "expected %s, not `%.*s`%s", wanted,
                           (int)GPXI_MIN(token->length, LONGEST_QUOTE), token->text,
                           is_comment ? " (a comment starts with #)" : "");
}

gpxi_token gpxi_parse_peek(const gpxi_parser *parser) {
  gpxi_lexer ahead = parser->lexer;
  gpxi_lexer_advance(&ahead);
  return ahead.token;
}

bool gpxi_parse_accept(gpxi_parser *parser, const char *text) {
  if (!gpxi_token_is(&parser->lexer.token, text)) return false;
  gpxi_lexer_advance(&parser->lexer);
  return true;
}

gpx_status gpxi_parse_expect(gpxi_parser *parser, const char *text) {
  if (gpxi_parse_accept(parser, text)) return GPX_OK;
  char wanted[16];
  snprintf(wanted, sizeof wanted, "`%s`", text);
  return gpxi_parse_unexpected(parser, wanted);
}

void gpxi_parse_skip_breaks(gpxi_parser *parser) {
  while (parser->lexer.token.kind == GPXI_TOKEN_BREAK) gpxi_lexer_advance(&parser->lexer);
}

gpx_status gpxi_parse_name(gpxi_parser *parser, const char *what, const char **name) {
  const gpxi_token *token = &parser->lexer.token;
  if (token->kind != GPXI_TOKEN_NAME) return gpxi_parse_unexpected(parser, what);
  if (token->length > GPXI_MAX_NAME_LENGTH)
    return gpxi_source_fail(parser->lexer.source, token->place, GPX_ERROR_LIMIT,
                            "past the limit of %d characters in a name", GPXI_MAX_NAME_LENGTH);
  *name = gpxi_keep_text(&parser->words, token->text, token->length);
  gpxi_lexer_advance(&parser->lexer);
  return *name ? GPX_OK : GPX_ERROR_OUT_OF_MEMORY;
}

static int hex_digit(char c) {
  if (c >= '0' && c <= '9') return c - '0';
  return (c | 0x20) >= 'a' && (c | 0x20) <= 'f' ? (c | 0x20) - 'a' + 10 : -1;
}

/* Returns the length of the escape at `text`, or 0 if it is not one. */
static size_t read_escape(const char *text, char *character) {
  static const char letters[] = "\\\"nrt", meanings[] = "\\\"\n\r\t";
  const char *letter = strchr(letters, text[1]);
  if (letter) {
    *character = meanings[letter - letters];
    return 2;
  }
  if (text[1] != 'x' || hex_digit(text[2]) < 0 || hex_digit(text[3]) < 0) return 0;
  *character = (char)(hex_digit(text[2]) * 16 + hex_digit(text[3]));
  return *character ? 4 : 0;
}

gpx_status gpxi_parse_string(gpxi_parser *parser, const char *what, const char **text) {
  const gpxi_token *token = &parser->lexer.token;
  if (token->kind != GPXI_TOKEN_STRING) return gpxi_parse_unexpected(parser, what);
  char *to = gpxi_pool_array(&parser->words, token->length, 1);
  if (!to) return GPX_ERROR_OUT_OF_MEMORY;
  *text = to;
  for (size_t at = 1, step; at < token->length - 1; at += step, to++) {
    *to = token->text[at];
    step = *to == '\\' ? read_escape(token->text + at, to) : 1;
    if (!step)
      return gpxi_parse_refuse(
          parser, (gpxi_location){token->place.line, token->place.offset + (uint32_t)at},
          "the escapes are \\\\, \\\", \\n, \\r, \\t and \\x01 to \\xff; in a path, use /");
  }
  gpxi_lexer_advance(&parser->lexer);
  return GPX_OK;
}

gpx_status gpxi_parse_number(gpxi_parser *parser, const char *what, bool in_expression,
                             gpxi_number *number) {
  const gpxi_token *token = &parser->lexer.token;
  bool negative = gpxi_parse_accept(parser, "-");
  if (token->kind != GPXI_TOKEN_NUMBER && !gpxi_number_named(token->text, token->length, NULL))
    return gpxi_parse_unexpected(parser, what);
  const char *problem = (in_expression ? gpxi_number_parse : gpxi_number_parse_value)(
      token->text, token->length, negative, number);
  if (problem)
    return gpxi_parse_refuse(parser, token->place, "%.*s %s",
                             (int)GPXI_MIN(token->length, LONGEST_QUOTE), token->text, problem);
  gpxi_lexer_advance(&parser->lexer);
  return GPX_OK;
}
