/* Recognises small pieces of C++ without knowing which names are types. Indices are of tokens, and
 * 0 means that there is no such thing. */
#ifndef GPX_BACKENDS_HOST_REWRITE_SYNTAX_H
#define GPX_BACKENDS_HOST_REWRITE_SYNTAX_H

#include "backends/host/rewrite/tokens.h"

#define BUILT_IN_TYPES "void bool char short int long signed unsigned float double"

/* The prelude turns each of CUDA's qualifiers into `__attribute__((word))`, here called a marker.
 * `words` is as for token_is_any(). */
static inline bool is_marker(const token_list *tokens, size_t at, const char *words) {
  return token_is(tokens, at, "__attribute__") && token_is(tokens, at + 1, "(") &&
         token_is_any(tokens, at + 3, words);
}

/* Each gives the token after what it skips. */
size_t skip_attributes(const token_list *tokens, size_t at);
size_t skip_angles(const token_list *tokens, size_t at); /* 0 if the `<` is a comparison */
size_t skip_template_heads(const token_list *tokens, size_t at);
size_t skip_name(const token_list *tokens, size_t at); /* with its scopes and template arguments */

/* The parenthesis of the call whose function is named at `at`. */
size_t call_arguments(const token_list *tokens, size_t at);

/* Whether it is the `=` of an assignment, which may be compound, or of an initialiser. */
bool is_assignment(const token_list *tokens, size_t at);

/* The comma, semicolon, colon or bracket that ends the operand of an assignment. */
size_t expression_end(const token_list *tokens, size_t at);

/* Whether a statement or a condition that starts at `at` declares something. */
bool starts_declaration(const token_list *tokens, size_t at);

/* One variable or parameter of a declaration. The first includes the specifiers. */
typedef struct declarator {
  size_t begin, name, initializer, end;
  bool is_indirect; /* a pointer or a reference */
} declarator;

/* Reads the one that starts at `at`. If a comma ends it, the next follows. */
declarator declarator_at(const token_list *tokens, size_t at);

#endif
