/* Finds the functions that the dialect declares. Macros make most of their names, so this reads the
 * headers after preprocessing. */
#include "t/dialect/coverage.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "t/harness/tap.h"

#define MARK "@"

static char *preprocessed_headers(void) {
  const char *folder = t_temp_dir();
  t_write_file(folder, "all.c",
               "#define __GPX_HIP_SPELLING\n"
               "#define __GPX_LANES 32\n"
               "#include <gpuplex/hip_spelling.h>\n"
               "#define __GPX_DEFINE_BUILTINS 1\n"
               "#define __GPX_INLINE " MARK "\n"
               "#define __GPX_HD_INLINE " MARK "\n"
               "#define __GPX_BUILTIN " MARK "\n"
               "#define __GPX_HD_BUILTIN " MARK "\n"
               "#include <gpuplex/numerics.h>\n"
               "#include <gpuplex/vectors.h>\n"
               "#include <cuComplex.h>\n"
               "#include <cuda_fp8.h>\n"
               "#include <curand_kernel.h>\n"
               "#include <hip/hip_complex.h>\n");
  REQUIRE(setenv("T_FOLDER", folder, 1) == 0);
  REQUIRE(setenv("T_HEADERS", t_source_path("dialect/include"), 1) == 0);
  /* NOLINTNEXTLINE(cert-env33-c) */
  REQUIRE(system("cc -E -P -w -I\"$T_HEADERS\" \"$T_FOLDER/all.c\" -o \"$T_FOLDER/all.i\"") == 0);
  return t_read_file(t_format("%s/all.i", folder), NULL);
}

static bool is_in_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

static bool mentions(const char *text, const char *name) {
  for (const char *at = text; (at = strstr(at, name)); at++)
    if ((at == text || !is_in_name(at[-1])) && !is_in_name(at[strlen(name)])) return true;
  return false;
}

/* The name before a declaration's parameters, which is empty for an operator. */
static char *declared_name(const char *declaration) {
  const char *end = strchr(declaration, '(');
  while (isspace((unsigned char)end[-1])) end--;
  const char *start = end;
  while (is_in_name(start[-1])) start--;
  char *name = t_format("%.*s", (int)(end - start), start);
  return strcmp(name, "decltype") == 0 ? declared_name(strchr(end, ')')) : name;
}

/* What is inside braces is a member, or in gpuplex's own namespace. */
int check_coverage(const char *tests) {
  int depth = 0, count = 0;
  for (const char *at = preprocessed_headers(); *at; at++) {
    depth += (*at == '{') - (*at == '}');
    const char *name = *at == *MARK && !depth ? declared_name(at) : "";
    if (!*name) continue;
    CHECKF(mentions(tests, name), "%s() has no row in t/dialect/table", name);
    count++;
  }
  return count;
}
