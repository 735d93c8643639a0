/* One part of the table of expressions in t/dialect/table, whose README describes the files. */
#ifndef GPX_T_DIALECT_TABLE_H
#define GPX_T_DIALECT_TABLE_H

#include "t/dialect/operands.h"
#include "t/harness/tap.h"

typedef struct table_row {
  const char *expression;
  uint64_t ulps;
  double absolute; /* a result passes if it is within either tolerance */
  const operand *operands[MAX_OPERANDS];
  size_t operand_count;
} table_row;

typedef struct table {
  const char *name, *directives;
  table_row *rows;
  size_t count;
} table;

/* What one row gave at each of its points. */
typedef struct row_results {
  const value_type *type;
  uint64_t *values;
  size_t count;
} row_results;

table table_read(const char *name);

/* The source of a module whose kernel evaluates the rows. It needs table_folder() to be searched
 * for headers. */
char *table_source(const table *part);
char *table_folder(void);

/* Runs that module at the recorded points of each row, and at `more` besides. */
row_results *table_evaluate(const table *part, const t_fixture *t, gpx_module *module, size_t more);

/* Makes a check for each row. */
void table_compare(const table *part, const row_results *got, const row_results *want);

/* `origin` is a line that names the card and the toolkit. */
void recording_write(const table *part, const row_results *results, const char *origin);
row_results *recording_read(const table *part);

#endif
