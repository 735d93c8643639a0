#include "frontends/cuda/cc/marks.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_MARKED = 64 };

/* An element of @llvm.global.annotations. The strings are the names of globals, with their @. */
typedef struct annotation {
  const char *function, *key, *file, *arguments;
  unsigned long line;
} annotation;

/* Takes the next field off a list such as "ptr @k, i32 4 }". Empty after the last. */
static const char *take_field(const char **list) {
  const char *start = *list + strspn(*list, ", "), *end = start;
  for (int depth = 0; *end && *end != '\n' && (depth || !strchr(",})", *end)); end++)
    depth += (strchr("({", *end) != NULL) - (strchr(")}", *end) != NULL);
  *list = end;
  while (end > start && end[-1] == ' ') end--;
  return cc_text("%.*s", (int)(end - start), start);
}

static const char *value_of(const char *field) {
  const char *blank = strchr(field, ' ');
  return blank ? blank + 1 : "";
}

/* The rest of the line that defines a global, or "". */
static const char *definition_of(const char *ir, const char *global) {
  const char *found = strstr(ir, cc_text("\n%s = ", global));
  return found ? cc_text("%.*s", (int)strcspn(found + 1, "\n"), found + 1) : "";
}

/* LLVM writes each byte that is not plain as a backslash and two digits. */
static const char *string_of(const char *ir, const char *global) {
  const char *from = strstr(definition_of(ir, global), " c\"");
  char *text = (char *)cc_text("%s", from ? from + strlen(" c\"") : ""), *to = text;
  for (const char *c = text; *c && *c != '"'; c++) {
    if (*c != '\\' || !c[1] || !c[2]) *to++ = *c;
    else if (c[1] == '\\') *to++ = *++c;
    else *to++ = (char)strtoul((char[]){c[1], c[2], '\0'}, NULL, 16), c += 2;
  }
  *to = '\0';
  return text;
}

/* Sets a bit for each pointer or reference among the kernel's parameters, and returns their count.
 * A struct is a pointer too in the IR, but one that is marked byval. */
static unsigned long read_parameters(const char *ir, const char *function, uint64_t *pointers) {
  const char *call = cc_text(" %s(", function), *list = "";
  for (const char *line = ir; !*list && (line = strstr(line + 1, "\ndefine "));) {
    const char *found = memmem(line, 1 + strcspn(line + 1, "\n"), call, strlen(call));
    if (found) list = found + strlen(call);
  }
  unsigned long count = 0;
  for (const char *field; *(field = take_field(&list)); count++)
    if (count < MOST_MARKED && gpxi_starts_with(field, "ptr") && !strstr(field, " byval("))
      *pointers |= (uint64_t)1 << count;
  return count;
}

/* What is wrong with one of the annotation's arguments, such as "i32 2"; or NULL. */
static const char *add_mark(const char *field, unsigned long count, uint64_t *mask) {
  char *end;
  long number = strtol(value_of(field), &end, 10);
  if (*field != 'i' || *end || end == value_of(field))
    return "takes only the numbers of the kernel's arguments";
  if (number < 1) return cc_text("counts arguments from 1, so there is no argument %ld", number);
  if ((unsigned long)number > count)
    return cc_text("marks argument %ld, but the kernel has only %lu", number, count);
  if (number > MOST_MARKED)
    return cc_text("marks argument %ld, but only the first %d can be marked", number, MOST_MARKED);
  *mask |= (uint64_t)1 << (number - 1);
  return NULL;
}

static const char *read_mask(const char *ir, const annotation *a, unsigned long count,
                             uint64_t *mask) {
  const char *definition = definition_of(ir, a->arguments), *list = strstr(definition, "} { ");
  if (strstr(definition, "zeroinitializer")) return add_mark("i32 0", count, mask);
  list = list ? list + strlen("} { ") : "";
  const char *problem = NULL;
  for (const char *field; !problem && *(field = take_field(&list));)
    problem = add_mark(field, count, mask);
  return problem;
}

static bool next_annotation(const char **rest, annotation *a) {
  static const char start[] = " } { ";
  const char *found = strstr(*rest, start);
  if (!found) return false;
  *rest = found + strlen(start);
  a->function = value_of(take_field(rest));
  a->key = value_of(take_field(rest));
  a->file = value_of(take_field(rest));
  a->line = strtoul(value_of(take_field(rest)), NULL, 10);
  a->arguments = value_of(take_field(rest));
  return true;
}

/* A template's instances mostly have the same fault, which is reported once. */
static void report(cc_pass *pass, const char *ir, const annotation *a, const char *severity,
                   const char *problem) {
  const char *message = cc_text("%s:%lu: %s: annotate(\"jit\") %s\n", string_of(ir, a->file),
                                a->line, severity, problem);
  if (!strstr(gpxi_buffer_text(&pass->log), message)) gpxi_buffer_add_text(&pass->log, message);
}

static bool emit_marks(cc_pass *pass, const char *ir, const annotation *a) {
  uint64_t mask = 0, pointers = 0;
  const char *problem = read_mask(ir, a, read_parameters(ir, a->function, &pointers), &mask);
  if (problem) {
    report(pass, ir, a, "error", problem);
    return false;
  }
  for (uint64_t left = mask & pointers; left; left &= left - 1)
    report(pass, ir, a, "warning",
           cc_text("marks argument %d, a pointer, which is passed as before",
                   __builtin_ctzll(left) + 1));
  mask &= ~pointers;
  cc_pass_emit(pass, BUNDLE_MARKS, a->function + 1, &mask, sizeof mask);
  return true;
}

/* Proteus also takes the attribute for pointers and on functions that are not kernels, so neither
 * is an error. */
gpx_status cc_marks_read(cc_pass *pass, const char *ir, const char *ptx) {
  gpx_status status = GPX_OK;
  const char *rest = definition_of(ir, "@llvm.global.annotations");
  for (annotation a; next_annotation(&rest, &a);)
    if (strcmp(string_of(ir, a.key), "jit") == 0 &&
        strstr(ptx, cc_text(".entry %s(", a.function + 1)) && !emit_marks(pass, ir, &a))
      status = GPX_ERROR_COMPILE;
  return status;
}
