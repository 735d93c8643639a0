/* The types that the table's expressions take and give, and the values that they are tried on. */
#ifndef GPX_T_DIALECT_OPERANDS_H
#define GPX_T_DIALECT_OPERANDS_H

#include <stddef.h>
#include <stdint.h>

typedef struct value_type {
  const char *name;
  unsigned lanes, lane_bytes;
  unsigned fraction_bits; /* 0 for an integer */
} value_type;

/* Ends with a NULL name. */
extern const value_type value_types[];
const value_type *value_type_named(const char *name);

/* The bits of one lane, and the number that they stand for if the type is a floating one. */
uint64_t value_lane(const value_type *type, uint64_t bits, unsigned lane);
double value_number(const value_type *type, uint64_t lane_bits);
char *value_text(const value_type *type, uint64_t bits);

/* A variable that an expression may use. */
typedef struct operand {
  const char *name, *type;
  const struct series *values;
} operand;

enum { MAX_OPERANDS = 4 };

const operand *operand_named(const char *name, size_t length);

/* A point gives a value to each of an expression's operands. The first points are the edge values
 * and their combinations, and the rest are random. This says how many are recorded. */
size_t operands_points(const operand *const *operands, size_t count);
void operands_at(const operand *const *operands, size_t count, size_t point, uint64_t *values);

#endif
