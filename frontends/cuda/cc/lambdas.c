#include "frontends/cuda/cc/lambdas.h"

#include <string.h>

#include "frontends/cuda/cc/report.h"

/* clang gives each name that it registers a label with no name of its own. */
static const char *next_registered(const char **rest) {
  static const char label[] = "\n.L__unnamed_", string[] = ":\n\t.asciz\t\"";
  for (const char *at; (at = strstr(*rest, label));) {
    at += strlen(label);
    *rest = at += strspn(at, "0123456789");
    if (!gpxi_starts_with(at, string)) continue;
    at += strlen(string);
    return cc_text("%.*s", (int)strcspn(at, "\"\n"), at);
  }
  return NULL;
}

static bool is_kernel_over_lambda(const char *symbol) {
  const char *name = strstr(symbol, "Ul") ? cc_demangle(symbol) : "";
  return strstr(name, "{lambda") && gpxi_ends_with(name, ")");
}

gpx_status cc_check_lambdas(const cc_pass *device, const char *assembly) {
  const gpxi_buffer *code = &device->entries;
  for (const char *symbol; (symbol = next_registered(&assembly));)
    if (is_kernel_over_lambda(symbol) &&
        !memmem(gpxi_buffer_text(code), code->size, symbol, strlen(symbol)))
      return gpx_fail(
          GPX_ERROR_UNSUPPORTED,
          "%s: host code launches %s, which the code for %s lacks. A function that "
          "gives lambdas to kernels must have the same lambdas whatever __CUDA_ARCH__ "
          "and its kin are: move any that is under such an #if to a function of its own",
          device->source.word, cc_demangle(symbol), device->target->name);
  return GPX_OK;
}
