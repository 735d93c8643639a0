/* What code may do with a local variable. Where the tokens leave any doubt, it escapes. */
#ifndef GPX_BACKENDS_HOST_REWRITE_USES_H
#define GPX_BACKENDS_HOST_REWRITE_USES_H

#include "backends/host/rewrite/declarations.h"

enum {
  IS_READ = 1,
  IS_LENT = 2, /* a constant reference may be bound to it */
  IS_WRITTEN = 4,
  ESCAPES = 8 /* anything may happen to it, there or later */
};

/* Whether the token at `at` could name a local variable, rather than a member. */
bool may_name_local(const token_list *tokens, size_t at);

/* All that happens to `v` from `begin` up to but not including `end`. */
unsigned uses_of(const token_list *tokens, const variable *v, size_t begin, size_t end);

/* Whether the `*` or `&` at `at` certainly has an operand on its left. */
bool is_binary(const token_list *tokens, size_t at);

/* The name before the arguments at `open` and before any template arguments. */
size_t callee_of(const token_list *tokens, size_t open);

/* Whether one of `operators` is written twice from `at`, as in `&&`; and the same for `++` and
 * `--`. */
bool is_doubled(const token_list *tokens, size_t at, const char *operators);
bool is_increment(const token_list *tokens, size_t at);

/* The token after the assignment operator that starts at `at`, which may be compound, or 0. */
size_t skip_assignment(const token_list *tokens, size_t at);

#endif
