#include "core/base/setting_syntax.h"

#include <limits.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define DIGITS "0123456789"

/* Not tolower(): the application's locale must not change what a word means. */
static void lower(char *text) {
  for (; *text; text++)
    if (*text >= 'A' && *text <= 'Z') *text = (char)(*text - 'A' + 'a');
}

size_t gpxi_trim(const char **text, size_t length) {
  size_t leading = strspn(*text, BLANKS);
  if (leading >= length) return 0;
  *text += leading;
  length -= leading;
  while (strchr(BLANKS, (*text)[length - 1])) length--;
  return length;
}

/* Copies the trimmed word in lower case; false if it does not fit. */
static bool copy_word(char word[GPXI_BACKEND_NAME_SIZE], const char *text, size_t length) {
  length = gpxi_trim(&text, length);
  if (length >= GPXI_BACKEND_NAME_SIZE) return false;
  memcpy(word, text, length);
  word[length] = '\0';
  lower(word);
  return true;
}

bool gpxi_parse_text(char *text, const char *accepted, uint64_t *number) {
  (void)accepted;
  *number = *text != '\0';
  return true;
}

bool gpxi_parse_choice(char *text, const char *accepted, uint64_t *number) {
  char word[GPXI_BACKEND_NAME_SIZE] = "";
  if (!copy_word(word, text, strlen(text))) return false;
  for (*number = 0; *accepted; ++*number) {
    size_t length = strcspn(accepted, ",");
    if (length == strlen(word) && memcmp(accepted, word, length) == 0) {
      lower(text);
      return true;
    }
    accepted += length + strspn(accepted + length, ", ");
  }
  return false;
}

bool gpxi_parse_flag(char *text, const char *accepted, uint64_t *number) {
  (void)accepted;
  bool good = gpxi_parse_choice(text, "0, 1, off, on, no, yes, false, true", number);
  *number %= 2;
  return good;
}

bool gpxi_parse_count(char *text, const char *accepted, uint64_t *number) {
  (void)accepted;
  return gpxi_parse_u64(text, number) && *number <= INT_MAX;
}

bool gpxi_parse_bytes(char *text, const char *accepted, uint64_t *number) {
  static const char units[] = "kmgt";
  (void)accepted;
  char digits[GPXI_BACKEND_NAME_SIZE] = "", suffix[GPXI_BACKEND_NAME_SIZE] = "";
  size_t length = strspn(text, DIGITS);
  if (!copy_word(digits, text, length) || !gpxi_parse_u64(digits, number) ||
      !copy_word(suffix, text + length, strlen(text + length)))
    return false;
  const char *unit = *suffix ? strchr(units, *suffix) : NULL;
  const char *rest = !unit ? suffix : strcmp(suffix + 1, "ib") == 0 ? "" : suffix + 1;
  uint64_t scale = unit ? UINT64_C(1) << (10 * (unit - units + 1)) : 1;
  return (!*rest || strcmp(rest, "b") == 0) && !__builtin_mul_overflow(*number, scale, number);
}

bool gpxi_parse_selector(const char *text, gpxi_selector *selector) {
  *selector = (gpxi_selector){0};
  const char *colon = strchrnul(text, ':');
  char *name = selector->backend, which[GPXI_BACKEND_NAME_SIZE] = "";
  if (!copy_word(name, text, (size_t)(colon - text)) || !*name ||
      name[strspn(name, "abcdefghijklmnopqrstuvwxyz_-" DIGITS)])
    return false;
  if (!*colon) return true;
  if (!copy_word(which, colon + 1, strlen(colon + 1))) return false;
  selector->by_local_rank = strcmp(which, "local") == 0;
  if (selector->by_local_rank) return true;
  uint64_t ordinal;
  if (!gpxi_parse_count(which, "", &ordinal)) return false;
  selector->ordinal = (int)ordinal;
  return true;
}

bool gpxi_parse_backend(char *text, const char *accepted, uint64_t *number) {
  (void)accepted;
  gpxi_selector selector;
  *number = 0;
  return gpxi_parse_selector(text, &selector);
}

/* "KERNEL:N,N", where the kernel's name may hold colons and commas of its own. */
static bool is_marking(const char *text, size_t length) {
  const char *colon = memrchr(text, ':', length), *end = text + length;
  if (!colon || !gpxi_trim(&text, (size_t)(colon - text))) return false;
  for (const char *item = colon + 1;;) {
    const char *comma = memchr(item, ',', (size_t)(end - item));
    char word[GPXI_BACKEND_NAME_SIZE] = "";
    uint64_t number;
    if (!copy_word(word, item, (size_t)((comma ? comma : end) - item)) ||
        !(gpxi_parse_count(word, "", &number) ||
          gpxi_parse_choice(word, "block, grid, bounds, wait, graphs", &number)))
      return false;
    if (!comma) return true;
    item = comma + 1;
  }
}

bool gpxi_parse_specialize(char *text, const char *accepted, uint64_t *number) {
  (void)accepted;
  if (gpxi_parse_choice(text, "off, marked, auto", number)) return true;
  *number = GPXI_SPECIALIZE_LIST;
  for (const char *at = text; *at; at += strspn(at, ";" BLANKS)) {
    size_t length = strcspn(at, ";");
    if (!is_marking(at, length)) return false;
    at += length;
  }
  return true;
}

bool gpxi_parse_checks(char *text, const char *accepted, uint64_t *number) {
  static const uint64_t bits[] = {
      GPXI_CHECK_BOUNDS, GPXI_CHECK_RACES, GPXI_CHECK_UNINITIALISED, GPXI_CHECK_UNINITIALISED,
      GPXI_CHECK_SYNC,   GPXI_CHECK_ALL,   GPXI_CHECK_CONTINUE};
  if (gpxi_parse_flag(text, accepted, number)) {
    *number *= GPXI_CHECK_ALL;
    return true;
  }
  *number = 0;
  for (const char *at = text; *at; at += strspn(at, "," BLANKS)) {
    char word[GPXI_BACKEND_NAME_SIZE] = "";
    size_t length = strcspn(at, "," BLANKS);
    uint64_t which = 0;
    if (!copy_word(word, at, length) ||
        !gpxi_parse_choice(word, "bounds, races, uninitialised, uninitialized, sync, all, continue",
                           &which))
      return false;
    *number |= bits[which];
    at += length;
  }
  return *number & GPXI_CHECK_ALL;
}
