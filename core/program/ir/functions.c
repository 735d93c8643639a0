#include "core/program/ir/functions.h"

#include <string.h>

static const gpxi_operator functions[] = {
#define FUNCTION(constant, spelling, arity, precedence, typing, name)                              \
  {GPXI_FN_##constant, spelling, arity, precedence, GPXI_TYPING_##typing, #name},
#include "core/program/ir/functions.def"
#undef FUNCTION
};

const gpxi_operator *gpxi_operator_find(const char *spelling, size_t length, size_t arity) {
  for (const gpxi_operator *at = functions; length && at < functions + GPXI_COUNT(functions); at++)
    if (at->spelling[0] == spelling[0] && (!arity || at->arity == arity) &&
        strlen(at->spelling) == length && memcmp(at->spelling, spelling, length) == 0)
      return at;
  return NULL;
}
