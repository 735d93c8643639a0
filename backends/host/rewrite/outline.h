/* The declarations in a source's namespaces and classes, and its lambdas. */
#ifndef GPX_BACKENDS_HOST_REWRITE_OUTLINE_H
#define GPX_BACKENDS_HOST_REWRITE_OUTLINE_H

#include "backends/host/rewrite/syntax.h"

/* Indices are of tokens, and 0 means that there is no such part. */
typedef struct declaration {
  size_t begin;
  size_t specifiers;     /* after any `template <...>` */
  size_t name, name_end; /* a function's, with its scopes and template arguments */
  size_t identifier;     /* the last part of that name, or `operator`; a lambda has none */
  size_t params;         /* a function's parenthesis */
  size_t body;           /* its brace */
  size_t end;            /* the token that ends the declaration */
  bool is_users, is_member, is_lambda, is_kernel;
  bool is_constexpr; /* or it is a lambda in something that is */
  unsigned effects;  /* see effects.h */
} declaration;

/* In the order in which they begin. The system's headers are left out. */
typedef struct outline {
  token_list tokens;
  declaration *items;
  size_t count, capacity;
  unsigned anonymous_effects; /* see effects.h */
  size_t anonymous_stop;      /* a token of something that has given them STOPS or NAPS */
  bool may_cut, is_cut;       /* see cut.h */
  bool is_program;            /* see host_code.h */
} outline;

/* What a function or a variable needs if it is added outside all functions. */
static inline const char *device_attribute(const outline *source) {
  return source->is_program ? "__attribute__((__device__))" : "";
}

/* `text` must outlive the outline, which starts as {0} and must be freed even after a failure. */
gpx_status outline_read(char *text, outline *source);
void outline_free(outline *source);

/* Where a keyword or marker is in a declaration, outside all brackets and before any body. */
size_t declaration_keyword(const token_list *tokens, const declaration *d, const char *keywords);
size_t declaration_marker(const token_list *tokens, const declaration *d, const char *words);

/* The token after `at` in the same function: the body of a nested one is passed over. */
size_t next_in_function(const token_list *tokens, size_t at);

#endif
