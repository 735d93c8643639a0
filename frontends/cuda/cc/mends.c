#include "frontends/cuda/cc/mends.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"
#include "frontends/cuda/cc/system.h"

#define BLANKS " \t"
#define SHARED "__shared__"

/* A file, and what is to take the place of each of its bytes: NULL for the byte itself. */
typedef struct draft {
  const char *text;
  size_t size;
  const char **changes;
} draft;

typedef struct place {
  const char *file, *message;
  size_t line, column;
} place;

static bool is_in_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

static void replace(draft *d, const char *at, size_t length, const char *text) {
  for (size_t i = 0; i < length; i++) d->changes[(size_t)(at - d->text) + i] = i ? "" : text;
}

static void insert(draft *d, const char *at, const char *text) {
  replace(d, at, 1, cc_text("%s%c", text, *at));
}

/* The length of three `sign`s with blanks among them, or 0. */
static size_t chevron_at(const char *at, char sign) {
  const char *end = at;
  for (int i = 0; i < 3; i++, end++) {
    if (i) end += strspn(end, BLANKS);
    if (*end != sign) return 0;
  }
  return (size_t)(end - at);
}

/* `k << <grid, block >> >(x)`, as some formatters leave it. The error is at the third sign. */
static void join_chevrons(draft *d, const char *at) {
  const char *open = at;
  if (*at != '<') return;
  while (open > d->text && strchr(BLANKS "<", open[-1])) open--;
  open += strspn(open, BLANKS);
  if (chevron_at(open, '<') <= 3) return;
  for (const char *close = at; *close && *close != ';'; close++) {
    size_t length = chevron_at(close, '>');
    if (!length || close[length + strspn(close + length, BLANKS "\r\n")] != '(') continue;
    replace(d, open, chevron_at(open, '<'), "<<<");
    replace(d, close, length, ">>>");
    return;
  }
}

/* `k<<<{1, 2}, {3, 4}>>>(x)`. */
static void name_dimensions(draft *d, const char *at) {
  const char *open = at;
  while (open > d->text && *open != ';' && !gpxi_starts_with(open, "<<<")) open--;
  const char *close = strstr(open, ">>>");
  if (*at != '{' || *open != '<' || !close || close < at) return;
  for (const char *each = at; each < close; each++) {
    const char *before = each - 1;
    while (isspace((unsigned char)*before)) before--;
    if (*each == '{' && strchr("<,", *before)) insert(d, each, "dim3");
  }
}

/* The start of `outer::Type<T>::name`, given that of `name`. */
static const char *start_of_scopes(const char *text, const char *at) {
  while (at - text >= 2 && gpxi_starts_with(at - 2, "::")) {
    at -= 2;
    for (int depth = 0; at > text && (depth || at[-1] == '>' || is_in_name(at[-1])); at--)
      depth += (at[-1] == '>') - (at[-1] == '<');
  }
  return at;
}

/* A definition need not repeat the qualifiers of its declaration. */
static void repeat_qualifiers(draft *d, const char *at, const char *message) {
  const char *start = start_of_scopes(d->text, at);
  const char *qualifiers =
      strstr(message, "overload __global__") ? " __global__ " : " __host__ __device__ ";
  size_t length = strlen(qualifiers);
  bool was_tried =
      (size_t)(start - d->text) >= length && gpxi_starts_with(start - length, qualifiers);
  if (!was_tried) insert(d, start, qualifiers);
}

/* `__shared__ Type name[4];` runs no constructor under nvcc. So it becomes a typedef, bytes of that
 * size, and a reference to them. */
static void leave_unconstructed(draft *d, const char *at) {
  const char *start = at, *end = at + strcspn(at, ";,=({\n");
  while (start > d->text && !strchr(";{}\n", start[-1])) start--;
  start += strspn(start, BLANKS);
  int length = 0;
  while (is_in_name(at[length])) length++;
  const char *shared = start + (gpxi_starts_with(start, "static ") ? strlen("static ") : 0);
  if (!gpxi_starts_with(shared, SHARED) || at == start || !length || *end != ';') return;
  const char *name = cc_text("%.*s", length, at);
  replace(d, start, (size_t)(shared - start) + strlen(SHARED), "typedef");
  insert(d, at, "__gpx_type_of_");
  replace(d, end, 1,
          cc_text("; " SHARED " ::__gpx::__bytes_for<__gpx_type_of_%s> __gpx_%s; auto &%s = "
                  "__gpx_%s.__get();",
                  name, name, name, name));
}

/* nvcc takes `asm("mov.u32 %0, %laneid;" : ...)`, where clang wants %%laneid. The error is in the
 * first such name, and the rest of that string is mended with it. */
static void double_percents(draft *d, const char *at) {
  while (at > d->text && is_in_name(*at)) at--;
  if (*at != '%') return;
  for (; *at && !strchr("\"\n", *at); at++) {
    if (*at != '%') continue;
    if (at[1] == '%') at++;
    else if (isalpha((unsigned char)at[1])) insert(d, at, "%");
  }
}

static void mend_at(draft *d, place error) {
  const char *at = d->text;
  for (size_t line = 1; line < error.line && at; line++) at = strchr(at, '\n'), at += at != NULL;
  if (!at || error.column > strcspn(at, "\n")) return;
  at += error.column - 1;
  if (gpxi_starts_with(error.message, "expected expression")) {
    join_chevrons(d, at);
    name_dimensions(d, at);
  } else if (gpxi_starts_with(error.message, "initialization is not supported for __shared__"))
    leave_unconstructed(d, at);
  else if (gpxi_starts_with(error.message, "invalid % escape in inline assembly"))
    double_percents(d, at);
  else if (strstr(error.message, "' cannot overload __host__ __device__ ") ||
           (gpxi_starts_with(error.message, "__host__ function") &&
            strstr(error.message, "' cannot overload __global__ ")))
    repeat_qualifiers(d, at, error.message);
}

/* Reads the next line of the form "FILE:LINE:COLUMN: error: MESSAGE". */
static bool next_error(const char **log, place *error) {
  static const char sign[] = ": error: ";
  while (**log) {
    char *line = (char *)cc_text("%.*s", (int)strcspn(*log, "\n"), *log);
    *log += strlen(line);
    *log += **log == '\n';
    char *message = strstr(line, sign), *colon = NULL;
    if (!message) continue;
    *message = '\0';
    size_t numbers[2] = {0};
    for (size_t i = 0; i < 2 && (colon = strrchr(line, ':')); i++)
      numbers[i] = strtoul(colon + 1, NULL, 10), *colon = '\0';
    *error = (place){line, message + strlen(sign), numbers[1], numbers[0]};
    if (error->line && error->column && !strchr(line, ';')) return true;
  }
  return false;
}

/* Writes `copy` only if something has changed. */
static bool mend_file(const char *file, const char *latest, const char *copy, const char *log) {
  gpxi_buffer old = {0}, mended = {0};
  bool is_read = gpxi_file_read(latest, SIZE_MAX, &old) == GPX_OK, has_changed = false;
  draft d = {gpxi_buffer_text(&old), old.size, calloc(old.size + 1, sizeof *d.changes)};
  for (place error; is_read && d.changes && next_error(&log, &error);)
    if (strcmp(error.file, file) == 0) mend_at(&d, error);
  for (size_t i = 0; d.changes && i < d.size; i++) {
    if (d.changes[i]) gpxi_buffer_add_text(&mended, d.changes[i]), has_changed = true;
    else gpxi_buffer_add(&mended, d.text + i, 1);
  }
  has_changed = has_changed && cc_write(copy, &mended) == GPX_OK;
  free(d.changes);
  gpxi_buffer_free(&mended);
  gpxi_buffer_free(&old);
  return has_changed;
}

static const char *copy_of(const gpxi_strings *copies, const char *file) {
  const char *start = cc_text("%s;", file);
  for (size_t i = 0; i < copies->count; i++)
    if (gpxi_starts_with(copies->items[i], start)) return copies->items[i] + strlen(start);
  return NULL;
}

bool cc_mend(gpxi_strings *copies, const char *log) {
  const char *rest = log, *tried = "";
  for (place error; next_error(&rest, &error); tried = error.file) {
    if (strcmp(error.file, tried) == 0) continue;
    const char *earlier = copy_of(copies, error.file);
    const char *copy = earlier ? earlier : cc_temporary(".mended");
    if (!mend_file(error.file, earlier ? earlier : error.file, copy, log)) continue;
    if (!earlier) gpxi_strings_addf(copies, "%s;%s", error.file, copy);
    return true;
  }
  return false;
}

void cc_add_mends(const gpxi_strings *copies, gpxi_strings *command) {
  for (size_t i = 0; i < copies->count; i++) {
    gpxi_strings_split(command, "-Xclang -remap-file -Xclang", ' ');
    gpxi_strings_add(command, copies->items[i]);
  }
}
