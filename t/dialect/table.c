/* Reads a part of the table, turns it into a kernel, runs that and compares results. */
#include "t/dialect/table.h"

#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 2048, THREADS = 64 };

char *table_folder(void) { return t_source_path("t/dialect/table"); }

static void find_operands(table_row *row) {
  for (const char *at = row->expression; *at;) {
    size_t length = 0, known = 0;
    while (isalnum((unsigned char)at[length]) || at[length] == '_') length++;
    bool is_member = at > row->expression && at[-1] == '.';
    const operand *found = is_member ? NULL : operand_named(at, length);
    while (known < row->operand_count && row->operands[known] != found) known++;
    if (found && known == row->operand_count) {
      REQUIRE(known < MAX_OPERANDS);
      row->operands[row->operand_count++] = found;
    }
    at += GPXI_MAX(length, 1);
  }
}

static char *replace_dollars(char *text, const char *word) {
  for (const char *at; (at = strchr(text, '$'));)
    text = t_format("%.*s%s%s", (int)(at - text), text, word, at + 1);
  return text;
}

/* Adds a row for each way to choose among the alternatives in `pattern`. */
static void expand(table *part, table_row row, char *pattern) {
  const char *open = strchr(pattern, '{'), *close = open ? strchr(open, '}') : NULL;
  if (close) {
    for (const char *choice = open + 1; choice <= close; choice += strcspn(choice, "|}") + 1)
      expand(part, row,
             t_format("%.*s%.*s%s", (int)(open - pattern), pattern, (int)strcspn(choice, "|}"),
                      choice, close + 1));
  } else if (strchr(pattern, '$')) {
    expand(part, row, replace_dollars(pattern, "half"));
    expand(part, row, replace_dollars(pattern, "bfloat16"));
  } else {
    REQUIRE(part->count < MAX_ROWS);
    row.expression = pattern;
    find_operands(&row);
    part->rows[part->count++] = row;
  }
}

table table_read(const char *name) {
  table part = {name, "", t_malloc(MAX_ROWS * sizeof *part.rows), 0};
  char *text = t_read_file(t_format("%s/%s.txt", table_folder(), name), NULL), *rest;
  for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    if (*line == '#') {
      part.directives = t_format("%s%s\n", part.directives, line);
    } else if (*line != '/') {
      table_row row = {.ulps = strtoull(line, &line, 10)};
      if (*line == '+') row.absolute = strtod(line, &line);
      REQUIRE(*line == ' ');
      expand(&part, row, line + 1);
    }
  }
  return part;
}

/* A function for each row keeps the time to compile in proportion to their number. */
static void print_row(FILE *out, const table_row *row, size_t number) {
  fprintf(out, "static __device__ __noinline__ ull row%zu(const ull *in, int *type) {", number);
  for (size_t i = 0; i < row->operand_count; i++) {
    const operand *o = row->operands[i];
    fprintf(out, " const %s %s = as<%s>(in[%zu]);", o->type, o->name, o->type, i);
  }
  fprintf(out, "%s return report(%s, type); }\n",
          strstr(row->expression, "out.") ? " outputs out = {};" : "", row->expression);
}

char *table_source(const table *part) {
  char *text;
  size_t size;
  FILE *out = open_memstream(&text, &size);
  REQUIRE(out);
  fprintf(out, "#include \"support.h\"\n%s", part->directives);
  for (const value_type *type = value_types; type->name; type++)
    fprintf(out, "template <> struct type_number<%s> { enum { value = %td }; };\n", type->name,
            type - value_types);
  for (size_t i = 0; i < part->count; i++) print_row(out, &part->rows[i], i);
  fprintf(out,
          "extern \"C\" __global__ void evaluate(const ull *first, const ull *operands,\n"
          "                                      ull *results, int *types) {\n"
          "  const unsigned row = blockIdx.x;\n"
          "  for (ull at = first[row] + threadIdx.x; at < first[row + 1]; at += blockDim.x) {\n"
          "    const ull *in = operands + at * %d;\n"
          "    switch (row) {\n",
          MAX_OPERANDS);
  for (size_t i = 0; i < part->count; i++)
    fprintf(out, "    case %zu: results[at] = row%zu(in, types + at); break;\n", i, i);
  fprintf(out, "    }\n  }\n}\n");
  REQUIRE(fclose(out) == 0);
  return t_defer(free, text);
}

row_results *table_evaluate(const table *part, const t_fixture *t, gpx_module *module,
                            size_t more) {
  row_results *results = t_malloc(part->count * sizeof *results);
  uint64_t *first = t_malloc((part->count + 1) * sizeof *first);
  for (size_t i = 0; i < part->count; i++) {
    const table_row *row = &part->rows[i];
    results[i].count =
        operands_points(row->operands, row->operand_count) + (row->operand_count ? more : 0);
    first[i + 1] = first[i] + results[i].count;
  }
  size_t total = first[part->count];
  uint64_t(*operands)[MAX_OPERANDS] = t_malloc(total * sizeof *operands);
  for (size_t i = 0; i < part->count; i++)
    for (size_t point = 0; point < results[i].count; point++)
      operands_at(part->rows[i].operands, part->rows[i].operand_count, point,
                  operands[first[i] + point]);

  void *device_first = t_upload(t, first, (part->count + 1) * sizeof *first);
  void *device_operands = t_upload(t, operands, total * sizeof *operands);
  void *device_values = t_upload(t, NULL, total * sizeof(uint64_t));
  void *device_types = t_upload(t, NULL, total * sizeof(int32_t));
  OK(gpx_launch(t->stream, t_kernel(module, "evaluate"),
                gpx_dims_1d(part->count * THREADS, THREADS),
                GPX_ARGS(device_first, device_operands, device_values, device_types)));
  uint64_t *values = t_download(t, device_values, total * sizeof *values);
  const int32_t *types = t_download(t, device_types, total * sizeof *types);
  for (size_t i = 0; i < part->count; i++) {
    REQUIRE(types[first[i]] >= 0);
    results[i].type = &value_types[types[first[i]]];
    results[i].values = values + first[i];
  }
  return results;
}

/* Any NaN stands for any other. The sign of a zero counts, unless the tolerance is absolute. */
static bool lanes_agree(const table_row *row, const value_type *type, uint64_t got, uint64_t want) {
  if (got == want || !type->fraction_bits) return got == want;
  double x = value_number(type, got), y = value_number(type, want);
  if (isnan(x) || isnan(y)) return isnan(x) && isnan(y);
  if (row->absolute > 0 && fabs(x - y) <= row->absolute) return true;
  return !signbit(x) == !signbit(y) && (got > want ? got - want : want - got) <= row->ulps;
}

static bool values_agree(const table_row *row, const value_type *type, uint64_t got,
                         uint64_t want) {
  for (unsigned lane = 0; lane < type->lanes; lane++)
    if (!lanes_agree(row, type, value_lane(type, got, lane), value_lane(type, want, lane)))
      return false;
  return true;
}

static char *point_text(const table_row *row, size_t point) {
  uint64_t values[MAX_OPERANDS];
  char *text = t_format("%s", "");
  operands_at(row->operands, row->operand_count, point, values);
  for (size_t i = 0; i < row->operand_count; i++)
    text = t_format("%s%s = %s, ", text, row->operands[i]->name,
                    value_text(value_type_named(row->operands[i]->type), values[i]));
  return text;
}

static void compare_row(const table_row *row, const row_results *got, const row_results *want) {
  enum { SHOWN = 3 };
  if (!CHECKF(got->type == want->type, "%s is %s, but under nvcc it is %s", row->expression,
              got->type->name, want->type->name))
    return;
  size_t wrong = 0;
  const char *examples = "";
  for (size_t point = 0; point < want->count; point++)
    if (!values_agree(row, want->type, got->values[point], want->values[point]) && wrong++ < SHOWN)
      examples = t_format("%s\n  %sgives %s for %s", examples, point_text(row, point),
                          value_text(want->type, got->values[point]),
                          value_text(want->type, want->values[point]));
  CHECKF(!wrong, "%s differs from NVIDIA's at %zu of %zu points:%s", row->expression, wrong,
         want->count, examples);
}

void table_compare(const table *part, const row_results *got, const row_results *want) {
  for (size_t i = 0; i < part->count; i++) compare_row(&part->rows[i], &got[i], &want[i]);
}
