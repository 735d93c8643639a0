#include "core/kernel/kernel_name.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_BYTES = 65536 };

#define BLANKS " \t\r\n"

static bool is_word_part(char c) {
  return c == '_' || (unsigned char)c >= 0x80 || (c >= '0' && !strchr(":;<=>?@[\\]^`{|}~", c));
}

/* Whether the blank between two characters keeps them from being read as one token. "> >" closes
 * two lists with or without it. */
static bool needs_blank(char before, char after) {
  if (is_word_part(before)) return is_word_part(after);
  return (before == after && strchr("+-&|/", before)) || (before == '/' && after == '*') ||
         (before == '>' && after == '=');
}

/* The length of the character constant at `at`, or 0. After a digit, a quote only parts digits. */
static size_t character_length(const char *at) {
  if (*at != '\'' || !at[1]) return 0;
  size_t length = at[1] == '\\' && at[2] ? 3 : 2;
  if (at[1] == '\\') length += strspn(at + length, "0123456789abcdefABCDEF");
  return at[length] == '\'' && !memchr(at, '\n', length) ? length + 1 : 0;
}

/* False if `given` is more than an expression. Braces may only enclose, as in `int{3}`. */
static bool copy_tidily(const char *given, char *name) {
  char *out = name;
  size_t braces = 0;
  for (const char *at = given; *at;) {
    size_t blanks = strspn(at, BLANKS), quoted = character_length(at);
    if (blanks) {
      at += blanks;
      if (out > name && needs_blank(out[-1], *at)) *out++ = ' ';
    } else if (quoted) {
      out = mempcpy(out, at, quoted);
      at += quoted;
    } else {
      bool is_comment = gpxi_starts_with(at, "//") || gpxi_starts_with(at, "/*");
      if (is_comment || strchr(";\"#\\", *at) || (*at == '}' && !braces--)) return false;
      braces += *at == '{';
      *out++ = *at++;
    }
  }
  return out > name && !braces;
}

gpx_status gpxi_kernel_name_tidy(const char *given, char **name) {
  const char *start = given + strspn(given, BLANKS);
  start += *start == '&';
  size_t length = strnlen(start, MAX_NAME_BYTES + 1);
  *name = calloc(length + 1, 1);
  if (!*name) return gpxi_no_memory();
  if (length <= MAX_NAME_BYTES && copy_tidily(start, *name)) return GPX_OK;
  free(*name);
  *name = NULL;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                  "\"%.200s\" is not a kernel's name, such as \"axpy\" or \"reduce<float,256>\"",
                  given);
}

/* A signature, "k<int>(int*)", also ends in a parenthesis, but is looked up among the symbols. */
bool gpxi_kernel_name_is_instance(const char *name) {
  bool is_enclosed = *name == '(' && !gpxi_starts_with(name, "(anonymous namespace)");
  return gpxi_ends_with(name, ">") ||
         (gpxi_ends_with(name, ")") && (is_enclosed || gpxi_starts_with(name, "static_cast<")));
}
