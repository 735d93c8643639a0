#include "tools/shapes.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "core/base/file.h"

enum { MOST_BYTES = 16 << 20, NEEDED_WORDS = 6, MOST_WORDS = 32 };

#define BAD(...) gpx_fail(GPX_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static gpx_status parse_type(const char *word, uint32_t *type) {
  *type = gpx_type_named(word);
  return *type
             ? GPX_OK
             : BAD("\"%s\" is not a type: write f16, bf16, f32, f64, cf32, cf64, i8 or i32", word);
}

static gpx_status parse_count(const char *word, int64_t *count) {
  uint64_t value;
  if (!gpxi_parse_u64(word, &value) || value > INT64_MAX)
    return BAD("\"%s\" is not a size: write a whole number", word);
  *count = (int64_t)value;
  return GPX_OK;
}

/* The word's place among `choices`, which are ", " apart. */
static gpx_status parse_choice(const char *word, const char *choices, uint32_t *place) {
  *place = 0;
  for (const char *choice = choices; *choice; ++*place) {
    size_t length = strcspn(choice, ",");
    if (strlen(word) == length && strncasecmp(word, choice, length) == 0) return GPX_OK;
    choice += length + strspn(choice + length, ", ");
  }
  return BAD("\"%s\" is none of %s", word, choices);
}

static gpx_status parse_batching(const char *name, const char *value, gpx_gemm_desc *g) {
  g->batching = strcmp(name, "batch") == 0 ? GPX_BATCH_STRIDED : GPX_BATCH_POINTERS;
  return parse_count(value, &g->batch_count);
}

static gpx_status parse_flag(const char *word, gpx_gemm_desc *g) {
  uint32_t bit;
  GPXI_TRY(parse_choice(word, "allow_tf32, allow_reduced_sum, aligned_pointers", &bit));
  g->flags |= 1U << bit;
  return GPX_OK;
}

static gpx_status parse_option(char *name, gpx_gemm_desc *g) {
  char *value = strchr(name, '=');
  if (!value) return parse_flag(name, g);
  *value++ = '\0';
  const struct {
    const char *name;
    int64_t *field;
  } counts[] = {
      {"lda", &g->lda},           {"ldb", &g->ldb},           {"ldc", &g->ldc},
      {"ldd", &g->ldd},           {"stride_a", &g->stride_a}, {"stride_b", &g->stride_b},
      {"stride_c", &g->stride_c}, {"stride_d", &g->stride_d}, {"stride_bias", &g->stride_bias}};
  for (size_t i = 0; i < GPXI_COUNT(counts); i++)
    if (strcmp(name, counts[i].name) == 0) return parse_count(value, counts[i].field);
  if (strcmp(name, "batch") == 0 || strcmp(name, "pointers") == 0)
    return parse_batching(name, value, g);
  if (strcmp(name, "c_type") == 0) return parse_type(value, &g->c_type);
  if (strcmp(name, "order") == 0) return parse_choice(value, "column, row", &g->order);
  if (strcmp(name, "bias") == 0) return parse_choice(value, "none, row, column", &g->bias);
  if (strcmp(name, "activation") == 0)
    return parse_choice(value, "none, relu, gelu", &g->activation);
  return BAD("\"%s\" is not a field: `gpuplex tune --help` lists them", name);
}

/* A stride that is not given sets the matrices one after another. */
static void default_stride(const gpx_gemm_desc *g, uint32_t op, int64_t rows, int64_t columns,
                           int64_t ld, int64_t *stride) {
  bool by_columns = (g->order == GPX_COLUMN_MAJOR) == !(op & GPX_OP_TRANSPOSE);
  if (*stride >= 0) return;
  if (!ld) ld = by_columns ? rows : columns;
  if (g->batching != GPX_BATCH_STRIDED) *stride = 0;
  else if (__builtin_mul_overflow(ld, by_columns ? columns : rows, stride)) *stride = INT64_MAX;
}

static gpx_status parse_words(char **words, size_t count, gpx_gemm_desc *g) {
  if (count < NEEDED_WORDS)
    return BAD("a shape is TYPE OP_A OP_B M N K, such as f32 T N 768 4 3072");
  *g = (gpx_gemm_desc){.struct_size = sizeof *g, .stride_a = -1, .stride_b = -1, .stride_c = -1};
  GPXI_TRY(parse_type(words[0], &g->type));
  GPXI_TRY(parse_choice(words[1], "N, T, R, C", &g->op_a));
  GPXI_TRY(parse_choice(words[2], "N, T, R, C", &g->op_b));
  GPXI_TRY(parse_count(words[3], &g->m));
  GPXI_TRY(parse_count(words[4], &g->n));
  GPXI_TRY(parse_count(words[5], &g->k));
  for (size_t i = NEEDED_WORDS; i < count; i++) GPXI_TRY(parse_option(words[i], g));
  default_stride(g, g->op_a, g->m, g->k, g->lda, &g->stride_a);
  default_stride(g, g->op_b, g->k, g->n, g->ldb, &g->stride_b);
  default_stride(g, GPX_OP_NONE, g->m, g->n, g->ldc, &g->stride_c);
  return GPX_OK;
}

static gpx_status parse_line(char *line, size_t number, shape_list *list) {
  char *words[MOST_WORDS], *rest;
  size_t count = 0;
  shape s = {.line = number};
  line[strcspn(line, "#")] = '\0';
  for (char *word; (word = strtok_r(count ? NULL : line, " \t", &rest)); words[count++] = word) {
    if (count == MOST_WORDS) return BAD("a shape has at most %d words", MOST_WORDS);
    size_t length = strlen(s.text);
    snprintf(s.text + length, sizeof s.text - length, "%s%s", count ? " " : "", word);
  }
  if (count == 0) return GPX_OK;
  GPXI_TRY(parse_words(words, count, &s.desc));
  GPXI_TRY(gpxi_reserve(&list->items, &list->capacity, list->count + 1, sizeof s));
  list->items[list->count++] = s;
  return GPX_OK;
}

/* A line ends in LF, CR LF or CR. `*rest` is NULL after the last one. */
static char *take_line(char **rest) {
  char *line = *rest, *end = line + strcspn(line, "\r\n");
  *rest = *end ? end + 1 + (end[0] == '\r' && end[1] == '\n') : NULL;
  *end = '\0';
  return line;
}

static gpx_status parse_text(const char *path, gpxi_buffer *file, shape_list *list) {
  const char *text = gpxi_buffer_text(file);
  size_t size = file->size, number = 1;
  GPXI_TRY(gpxi_text_begin(path, &text, &size));
  for (char *rest = size ? (char *)text : NULL; rest; number++) {
    char *line = take_line(&rest);
    gpx_status status = parse_line(line, number, list);
    if (status != GPX_OK) return gpx_fail(status, "%s:%zu: %s", path, number, gpx_last_error());
  }
  return list->count ? GPX_OK
                     : BAD("%s has no shapes: write one a line, such as f32 T N 768 4 3072", path);
}

gpx_status shapes_read(const char *path, shape_list *list) {
  gpxi_buffer file = {0};
  gpx_status status = strcmp(path, "-") == 0 ? gpxi_fd_read(0, path, MOST_BYTES, &file)
                                             : gpxi_file_read(path, MOST_BYTES, &file);
  if (status == GPX_OK) status = parse_text(path, &file, list);
  gpxi_buffer_free(&file);
  return status;
}
