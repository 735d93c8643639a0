/* The files that hold NVIDIA's results. t/dialect/table/README.md gives their layout. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "t/dialect/table.h"

/* The path reaches gzip through the environment, so that the shell does not interpret it. */
static FILE *open_through(const table *part, const char *command, const char *mode) {
  REQUIRE(setenv("T_RECORDING", t_format("%s/%s.gz", table_folder(), part->name), 1) == 0);
  FILE *file = popen(command, mode); /* NOLINT(cert-env33-c) */
  REQUIRE(file);
  return file;
}

static unsigned bytes_of(const value_type *type) { return type->lanes * type->lane_bytes; }

void recording_write(const table *part, const row_results *results, const char *origin) {
  FILE *file = open_through(part, "gzip -9n >\"$T_RECORDING\"", "w");
  fprintf(file, "%s\n", origin);
  for (size_t i = 0; i < part->count; i++) {
    const row_results *row = &results[i];
    fprintf(file, "%s\n%s\n%zu\n", part->rows[i].expression, row->type->name, row->count);
    for (size_t point = 0; point < row->count; point++)
      for (unsigned byte = 0; byte < bytes_of(row->type); byte++)
        fputc((uint8_t)(row->values[point] >> 8 * byte), file);
  }
  REQUIRE(pclose(file) == 0);
}

static char *read_line(FILE *file) {
  char line[1024];
  return fgets(line, sizeof line, file) ? t_format("%.*s", (int)strcspn(line, "\n"), line) : NULL;
}

static row_results read_row(FILE *file) {
  const char *type = read_line(file), *count = read_line(file);
  REQUIRE(type && count);
  row_results row = {value_type_named(type), NULL, strtoul(count, NULL, 10)};
  row.values = t_malloc(row.count * sizeof *row.values);
  for (size_t point = 0; point < row.count; point++)
    for (unsigned byte = 0; byte < bytes_of(row.type); byte++)
      row.values[point] |= (uint64_t)(uint8_t)fgetc(file) << 8 * byte;
  return row;
}

row_results *recording_read(const table *part) {
  row_results *results = t_malloc(part->count * sizeof *results);
  FILE *file = open_through(part, "gzip -dc <\"$T_RECORDING\"", "r");
  REQUIRE(read_line(file));
  for (const char *expression; (expression = read_line(file));) {
    row_results row = read_row(file);
    for (size_t i = 0; i < part->count; i++)
      if (strcmp(part->rows[i].expression, expression) == 0) results[i] = row;
  }
  REQUIRE(pclose(file) == 0);
  bool complete = true;
  for (size_t i = 0; i < part->count; i++) {
    const table_row *row = &part->rows[i];
    complete &= CHECKF(results[i].count == operands_points(row->operands, row->operand_count),
                       "%s has not been recorded: see t/dialect/table/README.md", row->expression);
  }
  REQUIRE(complete);
  return results;
}
