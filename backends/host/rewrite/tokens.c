#include "backends/host/rewrite/tokens.h"

#include <stdlib.h>
#include <string.h>

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_name_char(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == '$' ||
         c == '\\' || (c & 0x80);
}

static size_t quoted_size(const char *text) {
  size_t size = 1;
  while (text[size] && text[size] != text[0] && text[size] != '\n')
    size += text[size] == '\\' && text[size + 1] ? 2 : 1;
  return size + (text[size] == text[0]);
}

/* From the opening quote of R"delimiter(...)delimiter". */
static size_t raw_string_size(const char *text) {
  size_t delimiter = strcspn(text + 1, "(");
  for (const char *end = text + 1 + delimiter; (end = strchr(end, ')')); end++)
    if (strncmp(end + 1, text + 1, delimiter) == 0 && end[1 + delimiter] == '"')
      return (size_t)(end - text) + delimiter + 2;
  return strlen(text);
}

static size_t number_size(const char *text) {
  size_t size = 1;
  while (is_name_char(text[size]) || text[size] == '.' ||
         ((text[size] == '+' || text[size] == '-') && strchr("eEpP", text[size - 1])) ||
         (text[size] == '\'' && is_name_char(text[size + 1])))
    size++;
  return size;
}

/* Operators are split into characters, but for those whose halves would be mistaken. */
static size_t operator_size(const char *text) {
  static const char pairs[][3] = {"::", "->", "<<", "<=", "==", "!="};
  for (size_t i = 0; i < GPXI_COUNT(pairs); i++)
    if (text[0] == pairs[i][0] && text[1] == pairs[i][1]) return 2;
  return 1;
}

static token read_token(const char *text, bool *is_name) {
  token t = {.text = text};
  if (is_digit(*text) || (*text == '.' && is_digit(text[1]))) t.size = number_size(text);
  else if (*text == '"' || *text == '\'') t.size = quoted_size(text);
  else if (!is_name_char(*text)) t.size = operator_size(text);
  else {
    while (is_name_char(text[t.size])) t.size++;
    *is_name = text[t.size] != '"' || text[t.size - 1] != 'R' || t.size > 3;
    if (!*is_name) t.size += raw_string_size(text + t.size);
  }
  return t;
}

static bool is_loop_pragma(const char *line) {
  static const char *const pragmas[] = {"#pragma unroll", "#pragma nounroll", "#pragma clang loop",
                                        "#pragma GCC unroll", "#pragma GCC ivdep"};
  for (size_t i = 0; i < GPXI_COUNT(pragmas); i++)
    if (gpxi_starts_with(line, pragmas[i])) return true;
  return false;
}

/* A line marker changes the origin, file and line in `place`. */
static size_t read_directive(char *line, token *place) {
  size_t size = strcspn(line, "\n");
  const char *file = memchr(line, '"', size), *flags = memrchr(line, '"', size);
  if (is_loop_pragma(line)) memset(line, ' ', size);
  if (line[1] != ' ' || !is_digit(line[2]) || !file) return size;
  if (gpxi_starts_with(file + 1, DIALECT_FOLDER)) place->origin = FROM_DIALECT;
  else place->origin = memchr(flags, '3', size - (size_t)(flags - line)) ? FROM_SYSTEM : FROM_USER;
  place->file = file;
  place->file_size = (unsigned)(flags + 1 - file);
  place->line = (unsigned)strtoul(line + 2, NULL, 10) - 1;
  return size;
}

static char *skip(char *text, size_t size, token *place) {
  for (size_t i = 0; i < size; i++) place->line += text[i] == '\n';
  return text + size;
}

static gpx_status find_name(token_list *list, token *t) {
  t->name = gpxi_map_get(&list->names, t->text, t->size);
  if (t->name) return GPX_OK;
  t->name = calloc(1, sizeof *t->name);
  if (!t->name) return gpxi_no_memory();
  gpx_status status = gpxi_map_put(&list->names, t->text, t->size, t->name);
  if (status != GPX_OK) free(t->name);
  return status;
}

static gpx_status add(token_list *list, token t) {
  GPXI_TRY(gpxi_reserve(&list->items, &list->capacity, list->count + 1, sizeof t));
  t.partner = list->count;
  list->items[list->count++] = t;
  return GPX_OK;
}

static void match_brackets(token_list *list) {
  size_t open = 0;
  for (size_t at = 1; at + 1 < list->count; at++) {
    token *t = &list->items[at];
    char c = *t->text;
    if (open && (c == ')' || c == ']' || c == '}')) {
      t->partner = open;
      list->items[open].partner = at;
      open = list->items[open].parent;
    }
    t->parent = open;
    if (c == '(' || c == '[' || c == '{') {
      t->partner = list->count - 1;
      open = at;
    }
  }
}

gpx_status tokens_read(char *text, token_list *list) {
  GPXI_TRY(add(list, (token){.text = text}));
  token place = {.origin = FROM_USER};
  for (char *next = text;;) {
    next = skip(next, strspn(next, " \t\n\r\f\v"), &place);
    if (*next == '#') {
      next += read_directive(next, &place);
      continue;
    }
    bool is_name = false;
    token t = *next ? read_token(next, &is_name) : (token){.text = next};
    t.origin = place.origin;
    t.file = place.file;
    t.file_size = place.file_size;
    t.line = place.line;
    if (is_name) GPXI_TRY(find_name(list, &t));
    GPXI_TRY(add(list, t));
    if (!t.size) break;
    next = skip(next, t.size, &place);
  }
  match_brackets(list);
  return GPX_OK;
}

gpx_status tokens_write(const token_list *list, gpxi_buffer *out) {
  if (list->failed || list->spelling.failed) return gpxi_no_memory();
  const char *written = list->items[0].text;
  for (const token *t = list->items; t < list->items + list->count; t++) {
    if (!t->before && !t->after && !t->dropped && !t->pruned) continue;
    gpxi_buffer_add(out, written, (size_t)(t->text - written));
    if (t->before && !t->pruned) gpxi_buffer_add_text(out, t->before);
    char *copy = gpxi_buffer_extend(out, t->size);
    if (copy && (t->dropped || t->pruned)) memset(copy, ' ', t->size);
    else if (copy) memcpy(copy, t->text, t->size);
    if (t->after && !t->pruned) gpxi_buffer_add_text(out, t->after);
    written = t->text + t->size;
  }
  gpxi_buffer_add_text(out, written);
  return gpxi_buffer_status(out);
}

void tokens_free(token_list *list) {
  for (size_t at = 0; at < list->count; at++) {
    free(list->items[at].before);
    free(list->items[at].after);
  }
  free(list->items);
  gpxi_map_clear(&list->names, free);
  gpxi_buffer_free(&list->spelling);
}

bool token_is_any(const token_list *list, size_t at, const char *texts) {
  const token *t = token_at(list, at);
  for (const char *word = texts; t->size && (word = strchr(word, *t->text)); word++) {
    if (word != texts && word[-1] != ' ') continue;
    size_t size = strcspn(word, " ");
    bool is_prefix = size > 1 && word[size - 1] == '*';
    size_t compared = size - is_prefix;
    if ((is_prefix ? t->size >= compared : t->size == size) && !memcmp(t->text, word, compared))
      return true;
  }
  return false;
}

bool token_is_edge(const token_list *list, size_t at) { return token_at(list, at)->size == 0; }

bool tokens_have_name(const token_list *list, const char *name) {
  return gpxi_map_get(&list->names, name, strlen(name));
}

bool token_is_number(const token_list *list, size_t at) {
  const token *t = token_at(list, at);
  return t->size && (is_digit(t->text[0]) || (t->text[0] == '.' && t->size > 1));
}

bool token_is_joined(const token_list *list, size_t at, char c) {
  const token *t = token_at(list, at), *previous = token_at(list, at - 1);
  return t->size == 1 && *t->text == c && previous->text + previous->size == t->text;
}

const char *token_file_name(const token *t, int *size) {
  *size = 0;
  if (t->file_size < 2) return "";
  const char *end = t->file + t->file_size - 1, *name = end;
  while (name > t->file + 1 && name[-1] != '/') name--;
  *size = (int)(end - name);
  return name;
}

size_t token_next(const token_list *list, size_t at) {
  return GPXI_MAX(at, token_at(list, at)->partner) + 1;
}

size_t token_previous(const token_list *list, size_t at) {
  return GPXI_MIN(at, token_at(list, at)->partner) - 1;
}

size_t tokens_find(const token_list *list, size_t begin, size_t end, const char *texts) {
  for (size_t at = begin; at < end; at++)
    if (token_is_any(list, at, texts)) return at;
  return 0;
}

void tokens_drop(token_list *list, size_t begin, size_t end) {
  for (size_t at = begin; at < end; at++) token_at(list, at)->dropped = true;
}

const char *tokens_spell(token_list *list, size_t begin, size_t end) {
  gpxi_buffer *out = &list->spelling;
  gpxi_buffer_truncate(out, 0);
  for (size_t at = begin; at < end; at++) {
    const token *t = token_at(list, at), *next = token_at(list, at + 1);
    if (!t->dropped) gpxi_buffer_add(out, t->text, t->size);
    if (t->dropped || t->text + t->size != next->text) gpxi_buffer_add_text(out, " ");
  }
  return gpxi_buffer_text(out);
}

GPX_PRINTF(3, 0)
static void append(token_list *list, char **slot, const char *format, va_list args) {
  char *text = gpxi_vformat(format, args);
  char *joined = text ? gpxi_format("%s %s ", *slot ? *slot : "", text) : NULL;
  free(text);
  free(*slot);
  *slot = joined;
  if (!joined) list->failed = true;
}

void token_insert_before(token_list *list, size_t at, const char *format, ...) {
  va_list args;
  va_start(args, format);
  append(list, &token_at(list, at)->before, format, args);
  va_end(args);
}

void token_insert_after(token_list *list, size_t at, const char *format, ...) {
  va_list args;
  va_start(args, format);
  append(list, &token_at(list, at)->after, format, args);
  va_end(args);
}

void tokens_mark_edits(token_list *list) {
  for (token *t = list->items; t < list->items + list->count && !list->failed; t++) {
    if (t->before) t->marked_before = (unsigned)strlen(t->before);
    if (t->after) t->marked_after = (unsigned)strlen(t->after);
  }
}
