/* Reads the variables of a declaration, and says what can be told of their types from the source's
 * names alone. A type is plain if it is known to be a number or a pointer. */
#ifndef GPX_BACKENDS_HOST_REWRITE_DECLARATIONS_H
#define GPX_BACKENDS_HOST_REWRITE_DECLARATIONS_H

#include "backends/host/rewrite/outline.h"

/* The bits of a name's `traits`. Each says that some declaration of that name is such a thing. */
enum {
  IS_PLAIN_TYPE = 1 << 0,
  IS_OTHER_TYPE = 1 << 1,
  IS_CONSTANT = 1 << 2, /* a plain value, outside any function, that no kernel can change */
  IS_OTHER_GLOBAL = 1 << 3,
  IS_PLAIN_MEMBER = 1 << 4,
  IS_OTHER_MEMBER = 1 << 5,
  IS_FUNCTION = 1 << 6,
  IS_DIALECT_FUNCTION = 1 << 7,
  BORROWS_ARGUMENTS = 1 << 8, /* it has a constant reference among its parameters */
  TAKES_ARGUMENTS = 1 << 9,   /* it has some other reference */
  IS_BASE_CLASS = 1 << 10     /* of one of the user's */
};

/* The attributes that turn a number into a vector, whose elements a subscript can change. */
#define VECTOR_ATTRIBUTES "vector_size __vector_size__ ext_vector_type __ext_vector_type__"

/* Sets the traits of all names. */
void declarations_survey(const outline *source);

/* Whether the name at `at` has the trait `wanted`, and none of `unwanted`. */
bool has_trait(const token_list *tokens, size_t at, unsigned wanted, unsigned unwanted);
bool is_plain_type(const token_list *tokens, size_t at);

/* Indices are of tokens. `name` is 0 if there is none, or if the declaration is not understood. */
typedef struct variable {
  size_t specifiers, specifiers_end;
  size_t begin, name;
  size_t initializer; /* its `=`, parenthesis or brace, or 0 */
  size_t end;         /* the comma, semicolon or parenthesis that follows */
  unsigned ranks;     /* as an array */
  bool is_plain;      /* it or, in an array, each element */
  bool is_const, is_volatile, is_reference;
  bool is_deduced; /* its initialiser is needed to know its type */
} variable;

/* for (variable v = variable_first(tokens, at); v.specifiers; v = variable_next(tokens, &v)) */
variable variable_first(const token_list *tokens, size_t at);
variable variable_next(const token_list *tokens, const variable *previous);

/* The parameter after the parenthesis or comma at `at`. */
variable parameter_after(const token_list *tokens, size_t at);

/* Like starts_declaration(), for a whole statement, and it also knows the rarer forms. */
bool is_declaration_statement(const token_list *tokens, size_t at);

#endif
