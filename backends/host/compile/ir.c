#include "backends/host/compile/ir.h"

#include <string.h>

#include "core/base/strings.h"

#define USED_LIST "@llvm.compiler.used = "
#define SEEN_BY_HOST " externally_initialized "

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

/* clang exports each variable that host code might name. But a sweep is vectorised only if nothing
 * outside the module can see threadIdx and its kin, and the host may write even a constant. */
static void add_variable(char *line, gpxi_strings *hidden, gpxi_buffer *adapted) {
  char *equals = strstr(line, " = "), *seen = strstr(line, SEEN_BY_HOST);
  const char *quote = equals ? strchr(equals, '"') : NULL;
  if (!equals || !seen || (quote && quote < seen)) {
    gpxi_buffer_add_text(adapted, line);
    return;
  }
  const char *rest = seen + strlen(SEEN_BY_HOST);
  *equals = *seen = '\0';
  if (gpxi_starts_with(line, "@gpx.") && strstr(equals + 1, " thread_local")) {
    gpxi_strings_addf(hidden, " ptr %s", line);
    gpxi_buffer_printf(adapted, "%s = internal thread_local %s", line, rest);
  } else
    gpxi_buffer_printf(adapted, "%s %s" SEEN_BY_HOST "global%s", line, equals + 1,
                       rest + strcspn(rest, " "));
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
  gpxi_strings hidden = {0};
  for (char *line; (line = strsep(&assembly, "\n"));) {
    if (gpxi_starts_with(line, "attributes #")) adapt_attributes(line);
    if (gpxi_starts_with(line, USED_LIST)) add_used_list(line, &hidden, adapted);
    else if (*line == '@') add_variable(line, &hidden, adapted);
    else gpxi_buffer_add_text(adapted, line);
    gpxi_buffer_add_text(adapted, "\n");
  }
  adapted->failed |= hidden.failed;
  gpxi_strings_free(&hidden);
  return gpxi_buffer_status(adapted);
}
