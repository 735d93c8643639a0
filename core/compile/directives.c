#include "core/compile/directives.h"

#include <stdlib.h>
#include <string.h>

#define BLANKS " \t\f\v"

typedef struct scanner {
  const char *text;
  gpxi_findings *findings;
  gpxi_include_fn found;
  void *user;
} scanner;

static bool is_blank(char c) { return c && strchr(BLANKS, c); }
static bool ends_line(char c) { return c == '\n' || c == '\r'; }

static bool is_in_word(char c) {
  return c == '_' || (c >= '0' && c <= '9') || ((c | ' ') >= 'a' && (c | ' ') <= 'z');
}

/* What follows `word` if that is the whole word at `at`, or NULL. */
static const char *after_word(const char *at, const char *word) {
  return gpxi_starts_with(at, word) && !is_in_word(at[strlen(word)]) ? at + strlen(word) : NULL;
}

static const char *skip_space(const char *at) {
  for (;;) {
    at += strspn(at, BLANKS);
    if (!gpxi_starts_with(at, "/*")) return at;
    const char *end = strstr(at + 2, "*/");
    if (!end) return at;
    at = end + 2;
  }
}

/* The length of the backslash and line break at `at`, or 0. Compilers allow blanks between. */
static size_t splice_length(const char *at) {
  if (*at != '\\') return 0;
  const char *end = at + 1 + strspn(at + 1, BLANKS);
  if (!ends_line(*end)) return 0;
  return (size_t)(end - at) + (gpxi_starts_with(end, "\r\n") ? 2 : 1);
}

static bool needs_cleaning(const char *text, size_t size) {
  for (const char *at = text; (at = strchr(at, '\\')); at++)
    if (splice_length(at)) return true;
  return strlen(text) != size;
}

/* A copy with spliced lines joined, and blanks for NULs, as compilers read it. */
static char *clean(const char *text, size_t size) {
  char *copy = malloc(size + 1), *to = copy;
  if (!copy) return NULL;
  for (size_t i = 0; i < size;) {
    size_t skipped = splice_length(text + i);
    if (!skipped) *to++ = (char)(text[i] ? text[i] : ' ');
    i += skipped ? skipped : 1;
  }
  *to = '\0';
  return copy;
}

static gpx_status scan_header_name(const scanner *s, const char *at, gpxi_include include) {
  at = skip_space(at);
  include.quoted = *at == '"';
  if (include.quoted || *at == '<') {
    include.name = at + 1;
    include.length = strcspn(include.name, include.quoted ? "\"\r\n" : ">\r\n");
    if (include.name[include.length] == (include.quoted ? '"' : '>'))
      return s->found(&include, s->user);
  }
  s->findings->unsure = "a macro names a header";
  return GPX_OK;
}

/* Only blanks and comments may come before a directive on its line. */
static bool may_start_directive(const scanner *s, const char *at) {
  while (at > s->text && is_blank(at[-1])) at--;
  return at == s->text || ends_line(at[-1]) || (at - s->text >= 2 && !strncmp(at - 2, "*/", 2));
}

/* A macro that wraps __has_include looks for files that only its uses name. */
static void scan_definition(const scanner *s, const char *name) {
  const char *at = name;
  while (is_in_word(*at)) at++;
  for (at = skip_space(at); *at && !ends_line(*at); at = skip_space(at + 1))
    if (gpxi_starts_with(at, "__has_include") || gpxi_starts_with(at, "__has_embed"))
      s->findings->unsure = "a macro uses __has_include";
}

static gpx_status scan_directive(const scanner *s, const char *word) {
  const char *rest;
  if ((rest = after_word(word, "include")) || (rest = after_word(word, "import")) ||
      (rest = after_word(word, "embed")))
    return scan_header_name(s, rest, (gpxi_include){0});
  if ((rest = after_word(word, "include_next")))
    return scan_header_name(s, rest, (gpxi_include){.next = true});
  if ((rest = after_word(word, "define"))) scan_definition(s, skip_space(rest));
  return GPX_OK;
}

static gpx_status scan_directives(const scanner *s, const char *mark) {
  for (const char *at = s->text; (at = strstr(at, mark)); at++)
    if (may_start_directive(s, at)) GPXI_TRY(scan_directive(s, skip_space(at + strlen(mark))));
  return GPX_OK;
}

static bool comes_after(const scanner *s, const char *at, const char *before) {
  while (at > s->text && is_blank(at[-1])) at--;
  size_t length = strlen(before);
  return (size_t)(at - s->text) >= length && strncmp(at - length, before, length) == 0;
}

static gpx_status scan_tests(const scanner *s) {
  for (const char *at = s->text; (at = strstr(at, "__has_")); at++) {
    const char *next = after_word(at, "__has_include_next"), *rest = next;
    if (!rest) rest = after_word(at, "__has_include");
    if (!rest) rest = after_word(at, "__has_embed");
    if (!rest || *skip_space(rest) != '(' || comes_after(s, at, "define")) continue;
    gpxi_include include = {.next = next != NULL, .tested = true};
    GPXI_TRY(scan_header_name(s, skip_space(rest) + 1, include));
  }
  return GPX_OK;
}

static bool contains_any(const char *text, const char *const *parts) {
  while (*parts && !strstr(text, *parts)) parts++;
  return *parts != NULL;
}

static bool starts_with_any(const char *text, const char *const *prefixes) {
  while (*prefixes && !gpxi_starts_with(text, *prefixes)) prefixes++;
  return *prefixes != NULL;
}

/* assert() and its kin in the compiler's own headers expand to __FILE__. */
static bool may_name_files(const scanner *s) {
  static const char *const signs[] = {"_FILE", "source_location", "ASSERT", NULL};
  for (const char *at = s->text; (at = strstr(at, "assert")); at++)
    if (!comes_after(s, at, "static_")) return true;
  return contains_any(s->text, signs);
}

static void scan_words(const scanner *s) {
  static const char *const clocks[] = {"__DATE__", "__TIME__", "__TIMESTAMP__", NULL};
  static const char *const trigraphs[] = {"?\?=", "?\?/", NULL};
  static const char *const assembler_files[] = {".incbin", ".include", NULL};
  if (contains_any(s->text, clocks)) s->findings->unsure = "it uses __DATE__ or __TIME__";
  if (contains_any(s->text, trigraphs)) s->findings->unsure = "it uses trigraphs";
  if (contains_any(s->text, assembler_files) && strstr(s->text, "asm"))
    s->findings->unsure = "its assembly code reads a file";
  s->findings->names_files |= may_name_files(s);
}

gpx_status gpxi_scan_text(const char *text, size_t size, gpxi_findings *findings,
                          gpxi_include_fn found, void *user) {
  char *cleaned = NULL;
  if (needs_cleaning(text, size) && !(text = cleaned = clean(text, size))) return gpxi_no_memory();
  if (gpxi_starts_with(text, "\xef\xbb\xbf")) text += 3;
  scanner s = {text, findings, found, user};
  scan_words(&s);
  gpx_status status = scan_directives(&s, "#");
  if (status == GPX_OK) status = scan_directives(&s, "%:");
  if (status == GPX_OK) status = scan_tests(&s);
  free(cleaned);
  return status;
}

/* Options of NVRTC, hiprtc, GCC and Clang that read files or move the search for headers. */
static bool may_read_files(const char *option) {
  static const char *const prefixes[] = {"-I",   "-i",   "-B",   "-L",    "-T",
                                         "-Wp,", "-Wa,", "-Wl,", "-optf", NULL};
  static const char *const parts[] = {"/",      "@",      "include", "macros", "file",  "path",
                                      "dir",    "prefix", "sysroot", "plugin", "specs", "pch",
                                      "module", "config", "list",    "=-I",    NULL};
  if (gpxi_starts_with(option, "-l")) return strcmp(option, "-lineinfo") != 0;
  return *option != '-' || starts_with_any(option, prefixes) || contains_any(option, parts);
}

void gpxi_scan_option(const char *option, gpxi_findings *findings) {
  static const char *const macros[] = {"-D", "-U", "--define-macro", "--undefine-macro", NULL};
  static const char *const without_paths[] = {"-std=", "--std=", "-O", NULL};
  scan_words(&(scanner){.text = option, .findings = findings});
  if (strstr(option, "__has_include") || strstr(option, "__has_embed"))
    findings->unsure = "a macro uses __has_include";
  if (starts_with_any(option, macros) || starts_with_any(option, without_paths)) return;
  if (strstr(option, "=native")) findings->unsure = "an option asks for this machine's processor";
  if (may_read_files(option)) findings->unsure = "an option may name a file";
  findings->names_files = true; /* as debugging options do */
}
