#include "core/base/llvm_text.h"

#include <string.h>

#include "core/base/util.h"

const char *gpxi_llvm_operation(const char *line) {
  const char *sign = gpxi_starts_with(line, "  %") ? strstr(line, " = ") : NULL;
  return sign ? sign + strlen(" = ") : "";
}

/* -fno-strict-return serves the other types. A reference is promised to be neither null nor
 * undefined, so it gets an address that faults only if it is used. */
static const char *early_return_of(const char *definition) {
  const char *reference = strstr(definition, " dereferenceable("), *name = strchr(definition, '@');
  if (reference && reference < name) return "ret ptr inttoptr (i64 4096 to ptr)";
  return strstr(definition, " sret(") ? "ret void" : NULL;
}

static bool replace(const char *line, const char *old, const char *new, gpxi_buffer *out) {
  const char *operation = gpxi_llvm_operation(line);
  if (!gpxi_starts_with(operation, old)) return false;
  gpxi_buffer_printf(out, "%.*s%s%s", (int)(operation - line), line, new, operation + strlen(old));
  return true;
}

/* clang loads a bool as a byte that it promises to be 0 or 1, and then takes the lowest bit. */
static bool add_bool(const char *line, gpxi_buffer *out) {
  static const char narrow[] = "trunc i8 ", to_bit[] = " to i1", range[] = ", !range ";
  const char *operation = gpxi_llvm_operation(line), *at;
  if (gpxi_starts_with(operation, narrow) && (at = strstr(operation, to_bit))) {
    const char *byte = operation + strlen(narrow);
    gpxi_buffer_printf(out, "%.*sicmp ne i8 %.*s, 0%s", (int)(operation - line), line,
                       (int)(at - byte), byte, at + strlen(to_bit));
  } else if (gpxi_starts_with(operation, "load i8,") && (at = strstr(operation, range))) {
    gpxi_buffer_printf(out, "%.*s%s", (int)(at - line), line, strchrnul(at + 1, ','));
  } else return false;
  return true;
}

/* Hashes and generators overflow in products. Sums keep their promise not to, which is what lets a
 * loop's index be widened and its accesses be vectorised. */
void gpxi_llvm_add_line(gpxi_llvm_editor *editor, const char *line, gpxi_buffer *out) {
  static const char end[] = "  unreachable";
  if (gpxi_starts_with(line, "define ")) editor->early_return = early_return_of(line);
  if (gpxi_starts_with(line, end) && editor->early_return)
    gpxi_buffer_printf(out, "  %s%s", editor->early_return, line + strlen(end));
  else if (!replace(line, "mul nsw ", "mul ", out) && !add_bool(line, out))
    gpxi_buffer_add_text(out, line);
}
