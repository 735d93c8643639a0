#include "backends/host/compile/ir.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/llvm_text.h"
#include "core/base/strings.h"

#define USED_LIST "@llvm.compiler.used = "

static void blank_attribute(char *line, const char *start) {
  char *begin = strstr(line, start);
  char *end = begin ? strchr(begin + strlen(start), '"') : NULL;
  if (end) memset(begin, ' ', (size_t)(end + 1 - begin));
}

/* `convergent` only holds the optimiser back, and no device function throws. */
static void adapt_attributes(char *line) {
  static const char harmless[] = " nounwind   ";
  blank_attribute(line, "\"target-cpu\"=\"");
  blank_attribute(line, "\"target-features\"=\"");
  char *convergent = strstr(line, " convergent ");
  if (convergent) memcpy(convergent, harmless, sizeof harmless - 1);
}

static bool is_listed(const char *list, const char *name) {
  for (size_t size = strlen(name); (list = strstr(list, name)); list += size)
    if (list[size] == ',' || list[size] == ']') return true;
  return false;
}

/* The line is like `@name = hidden externally_initialized constant i32 1, align 4`.
 *
 * clang exports each variable that host code might name, but a sweep is vectorised only if nothing
 * outside the module can see threadIdx and its kin. The user's variables are in the list `used`,
 * and an image has only those that are writable. */
static void add_variable(char *line, const char *used, gpxi_strings *hidden, gpxi_buffer *adapted) {
  char *rest = line;
  const char *name = strsep(&rest, " ");
  const char *global = strstr(rest, " global "), *constant = strstr(rest, " constant ");
  bool is_constant = constant && (!global || constant < global);
  if (!is_constant && global && gpxi_starts_with(name, "@gpx.") && strstr(rest, " thread_local")) {
    gpxi_strings_addf(hidden, " ptr %s", name);
    gpxi_buffer_printf(adapted, "%s = internal thread_local%s", name, global);
  } else if (is_constant && is_listed(used, name) && !strstr(name, "__gpx_") &&
             !gpxi_starts_with(name, "@gpx."))
    gpxi_buffer_printf(adapted, "%s %.*s global%s", name, (int)(constant - rest), rest,
                       constant + strlen(" constant"));
  else gpxi_buffer_printf(adapted, "%s %s", name, rest);
}

/* The line is `@llvm.compiler.used = appending global [2 x ptr] [ptr @a, ptr @b], section ...`. */
static void add_used_list(char *line, const gpxi_strings *hidden, gpxi_buffer *adapted) {
  char *items = strstr(line, "] ["), *end = strrchr(line, ']');
  if (!items) return;
  *end = '\0';
  items[2] = ' ';
  gpxi_strings used = {0};
  gpxi_strings_split(&used, items + 2, ',');
  size_t count = 0;
  for (size_t i = 0; i < used.count; i++) count += !gpxi_strings_contain(hidden, used.items[i]);
  gpxi_buffer_printf(adapted, USED_LIST "appending global [%zu x ptr] [", count);
  for (size_t i = 0; i < used.count; i++)
    if (!gpxi_strings_contain(hidden, used.items[i]))
      gpxi_buffer_printf(adapted, "%s%s", used.items[i], --count ? "," : "");
  gpxi_buffer_printf(adapted, "]%s", end + 1);
  adapted->failed |= used.failed;
  gpxi_strings_free(&used);
}

/* The list of what is used comes after the variables in it. */
gpx_status ir_adapt(char *assembly, gpxi_buffer *adapted) {
  const char *list = strstr(assembly, "\n" USED_LIST);
  char *used = list ? gpxi_duplicate(list, strcspn(list + 1, "\n") + 1) : strdup("");
  if (!used) return gpxi_no_memory();
  gpxi_strings hidden = {0};
  gpxi_llvm_editor editor = {0};
  for (char *line; (line = strsep(&assembly, "\n"));) {
    if (gpxi_starts_with(line, "attributes #")) adapt_attributes(line);
    if (gpxi_starts_with(line, USED_LIST)) add_used_list(line, &hidden, adapted);
    else if (*line == '@' && strchr(line, ' ')) add_variable(line, used, &hidden, adapted);
    else gpxi_llvm_add_line(&editor, line, adapted);
    gpxi_buffer_add_text(adapted, "\n");
  }
  adapted->failed |= hidden.failed;
  gpxi_strings_free(&hidden);
  free(used);
  return gpxi_buffer_status(adapted);
}
