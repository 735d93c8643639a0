/* Walks over the statements of one function, in the order in which they are written. */
#ifndef GPX_BACKENDS_HOST_REWRITE_STATEMENTS_H
#define GPX_BACKENDS_HOST_REWRITE_STATEMENTS_H

#include "backends/host/rewrite/outline.h"

typedef enum statement_kind {
  STATEMENT_SIMPLE, /* an expression, a declaration or a jump */
  STATEMENT_BRANCH, /* the head of an `if` or a `switch` */
  STATEMENT_FOR,
  STATEMENT_WHILE,
  STATEMENT_DO,
  STATEMENT_DO_WHILE /* the end of a `do` loop */
} statement_kind;

/* Blocks, labels and `else` are passed over. A head is followed by the statements under it. */
typedef struct statement {
  statement_kind kind;
  size_t begin, end; /* `end` is its semicolon, a head's closing parenthesis, or the `do` */
  /* A head's test, up to but not including its end. 0 if it declares a variable or walks a range.
   */
  size_t test, test_end;
  bool is_alone; /* it stands under a head without braces */

  size_t function_end, bare_dos; /* private */
} statement;

/* for (statement s = statements_of(f); statement_next(tokens, &s);) */
statement statements_of(const declaration *function);
bool statement_next(const token_list *tokens, statement *s);

/* The last token of the whole loop whose head is `s`. */
size_t loop_end(const token_list *tokens, const statement *s);

/* Puts whole statements before and after a simple statement. */
void statement_surround(token_list *tokens, const statement *s, const char *before,
                        const char *after);

/* Declares a variable, whose type converts to int, for as long as the loop at `s` runs. */
void loop_declare(token_list *tokens, const statement *s, const char *declaration_text);

#endif
