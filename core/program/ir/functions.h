/* The operators and functions of expressions, as listed in functions.def. */
#ifndef GPX_CORE_PROGRAM_IR_FUNCTIONS_H
#define GPX_CORE_PROGRAM_IR_FUNCTIONS_H

#include "core/base/util.h"

typedef enum gpxi_operator_id {
#define FUNCTION(constant, ...) GPXI_FN_##constant,
#include "core/program/ir/functions.def"
#undef FUNCTION
} gpxi_operator_id;

typedef enum gpxi_typing {
  GPXI_TYPING_NUMBER, /* the operands' common type */
  GPXI_TYPING_BITS,   /* the same, for integers only */
  GPXI_TYPING_REAL,   /* the same, with integers taken as f64 */
  GPXI_TYPING_TEST,   /* an i32 that is 0 or 1 */
  GPXI_TYPING_SHIFT,  /* the type of the first of two integers */
  GPXI_TYPING_SELECT  /* the common type of all but the first */
} gpxi_typing;

enum {
  GPXI_MAX_ARITY = 3,
  GPXI_PRECEDENCE_SELECT = 1,
  GPXI_PRECEDENCE_SHIFT = 9, /* the loosest that cannot be mistaken for `t < n` or `n <= 8` */
  GPXI_PRECEDENCE_UNARY = 12,
  GPXI_PRECEDENCE_POSTFIX = 13
};

typedef struct gpxi_operator {
  gpxi_operator_id id;
  const char *spelling;
  size_t arity;
  int precedence;
  gpxi_typing typing;
  const char *name;
} gpxi_operator;

/* An `arity` of 0 matches any. NULL if there is none. */
const gpxi_operator *gpxi_operator_find(const char *spelling, size_t length, size_t arity);

#endif
