/* Splits a program's text into tokens. */
#ifndef GPX_CORE_PROGRAM_TEXT_LEXER_H
#define GPX_CORE_PROGRAM_TEXT_LEXER_H

#include "core/program/ir/source.h"

typedef enum gpxi_token_kind {
  GPXI_TOKEN_NAME,
  GPXI_TOKEN_NUMBER, /* whatever starts like one */
  GPXI_TOKEN_STRING, /* with its quotes */
  GPXI_TOKEN_SIGN,   /* an operator or punctuation */
  GPXI_TOKEN_BREAK,  /* a semicolon, or the end of a line outside of brackets */
  GPXI_TOKEN_END,
  GPXI_TOKEN_STRAY /* a character that starts no token, or the quote of an unclosed string */
} gpxi_token_kind;

typedef struct gpxi_token {
  gpxi_token_kind kind;
  gpxi_location place;
  const char *text;
  size_t length;
} gpxi_token;

/* Copy one to look further ahead. */
typedef struct gpxi_lexer {
  const gpxi_program_text *source;
  const char *next;
  uint32_t line;
  size_t open_brackets;
  gpxi_token token;
} gpxi_lexer;

/* Reads the first token. */
gpxi_lexer gpxi_lexer_start(const gpxi_program_text *source);
void gpxi_lexer_advance(gpxi_lexer *lexer);

/* Whether the token is this name or sign. */
bool gpxi_token_is(const gpxi_token *token, const char *text);

/* The length of the kernel's name at `text`, such as ns::reduce<float, 256>; 0 if there is none. */
size_t gpxi_kernel_name_length(const char *text);

/* Makes the present token, a name, the whole of such a name. */
void gpxi_lexer_widen_to_kernel_name(gpxi_lexer *lexer);

#endif
