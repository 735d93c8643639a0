#include "core/kernel/demangle.h"

#include <string.h>

/* From the C++ support library, which is linked statically where that can be done: loading
 * libstdc++ could clash with another version that the application loads later. */
// NOLINTNEXTLINE(bugprone-reserved-identifier): the C++ ABI's name
char *__cxa_demangle(const char *symbol, char *buffer, size_t *size, int *status);

#define ANONYMOUS "(anonymous namespace)::"

static const char *find_param_list(const char *text) {
  const char *at = text + strlen(text);
  if (at == text || at[-1] != ')') return at;
  for (int depth = 0; at-- > text;) {
    depth += (*at == ')') - (*at == '(');
    if (!depth) return at;
  }
  return text + strlen(text);
}

gpx_status gpxi_demangle(const char *symbol, gpxi_demangled *demangled) {
  enum { NO_MEMORY = -1 };
  *demangled = (gpxi_demangled){.name = symbol, .name_length = strlen(symbol), .params = ""};
  int status = 0;
  char *text = gpxi_starts_with(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, &status) : NULL;
  if (!text) return status == NO_MEMORY ? gpxi_no_memory() : GPX_OK;
  demangled->text = text;
  demangled->name = gpxi_starts_with(text, "void ") ? text + strlen("void ") : text;
  demangled->params = find_param_list(demangled->name);
  demangled->name_length = (size_t)(demangled->params - demangled->name);
  return GPX_OK;
}

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static bool is_word_part(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c & 0x80;
}

typedef struct spelling {
  const char *at, *end;
  bool in_word, in_number;
} spelling;

/* The next character that counts, or NUL at the end. */
static char next_significant(spelling *s) {
  while (s->at < s->end) {
    if (gpxi_starts_with(s->at, ANONYMOUS)) {
      s->at += strlen(ANONYMOUS);
      continue;
    }
    char c = *s->at++;
    s->in_number = is_word_part(c) && (s->in_word ? s->in_number : is_digit(c));
    s->in_word = is_word_part(c);
    if (c != ' ' && !(s->in_number && strchr("uUlL", c))) return c;
  }
  return '\0';
}

bool gpxi_same_name(const char *name, size_t length, const char *wanted) {
  spelling a = {.at = name, .end = name + length};
  spelling b = {.at = wanted, .end = wanted + strlen(wanted)};
  for (;;) {
    char c = next_significant(&a);
    if (c != next_significant(&b)) return false;
    if (!c) return true;
  }
}

static bool is_one_of(const char *type, size_t length, const char *const *names) {
  for (; *names; names++)
    if (strlen(*names) == length && memcmp(*names, type, length) == 0) return true;
  return false;
}

static uint32_t kind_of(const char *type, size_t length) {
  static const char *const floats[] = {"float", "double", "_Float16", NULL};
  static const char *const integers[] = {
      "bool", "char",         "signed char", "unsigned char", "short",     "unsigned short",
      "int",  "unsigned int", "long",        "unsigned long", "long long", "unsigned long long",
      NULL};
  if (length && type[length - 1] == '*') return GPX_ARG_POINTER;
  if (is_one_of(type, length, floats)) return GPX_ARG_FLOAT;
  return is_one_of(type, length, integers) ? GPX_ARG_INTEGER : GPX_ARG_ANY;
}

/* The length of the parameter that starts at `type`. */
static size_t param_length(const char *type) {
  size_t length = 0;
  for (int depth = 0; type[length]; length++) {
    if (!depth && strchr(",)", type[length])) break;
    depth += (strchr("(<[{", type[length]) != NULL) - (strchr(")>]}", type[length]) != NULL);
  }
  return length;
}

/* Counts the parameters, and describes them unless `params` is NULL. */
static size_t walk_params(const char *list, gpx_param *params, uint32_t *unfit_buffer_types) {
  size_t count = 0;
  for (const char *at = list; *at == '(' || *at == ','; count++) {
    at += 1 + strspn(at + 1, " ");
    size_t length = param_length(at);
    uint32_t kind = kind_of(at, length);
    if (params && kind != GPX_ARG_ANY) params[count].kind = kind;
    if (params) unfit_buffer_types[count] = gpxi_unfit_buffer_types(at, length);
    at += length;
  }
  return count;
}

void gpxi_read_params(const char *list, gpx_param *params, uint32_t *unfit_buffer_types,
                      size_t count) {
  if (count && walk_params(list, NULL, NULL) == count)
    walk_params(list, params, unfit_buffer_types);
}
