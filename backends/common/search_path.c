#include "backends/common/search_path.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#include "core/base/file.h"

extern const ElfW(Ehdr) __ehdr_start; // NOLINT(bugprone-reserved-identifier): the linker's name

static void add_matches(gpxi_strings *folders, const char *prefix, const char *pattern) {
  gpxi_buffer whole = {0};
  for (; *prefix; prefix++) gpxi_buffer_printf(&whole, "%s%c", *prefix == '/' ? "" : "\\", *prefix);
  gpxi_buffer_printf(&whole, "/lib/python3*/*-packages%s", pattern);
  glob_t found = {0};
  int result = whole.failed ? GLOB_NOSPACE : glob(whole.data, 0, NULL, &found);
  folders->failed |= result == GLOB_NOSPACE;
  gpxi_strings_add_all(folders, (const char *const *)found.gl_pathv, found.gl_pathc);
  globfree(&found);
  gpxi_buffer_free(&whole);
}

/* Asking Python would need its global lock, so go by where the interpreter is: PREFIX/bin. A
 * virtual environment's is a link, which is why /proc/self/exe will not do. */
static void add_python_folders(gpxi_strings *folders, const char *pattern) {
  if (!dlsym(RTLD_DEFAULT, "Py_IsInitialized")) return;
  const char *program = strchr(program_invocation_name, '/') ? program_invocation_name
                                                             : (const char *)getauxval(AT_EXECFN);
  char *bin = program ? gpxi_path_folder(program) : NULL;
  char *prefix = bin ? gpxi_format("%s/..", bin) : NULL;
  if (prefix) add_matches(folders, prefix, pattern);
  if (prefix && strcmp(bin, "/usr/bin") == 0) {
    const char *home = secure_getenv("HOME");
    char *own = home ? gpxi_format("%s/.local", home) : NULL;
    if (own) add_matches(folders, own, pattern);
    add_matches(folders, "/usr/local", pattern);
    free(own);
  }
  free(prefix);
  free(bin);
}

void search_path_add_folders(gpxi_strings *folders, const char *const *patterns) {
  for (; patterns && *patterns; patterns++) {
    const char *rest = *patterns, *value = "";
    if (gpxi_starts_with(rest, SEARCH_PYTHON_PACKAGES)) {
      add_python_folders(folders, rest + strlen(SEARCH_PYTHON_PACKAGES));
      continue;
    }
    if (*rest == '$') {
      char variable[64];
      int length = (int)strcspn(++rest, "/");
      snprintf(variable, sizeof variable, "%.*s", length, rest);
      rest += length;
      value = secure_getenv(variable);
      if (!value || !*value) continue;
    }
    if (*value || *rest) gpxi_strings_addf(folders, "%s%s", value, rest);
  }
}

/* The loader passes over 32-bit and foreign libraries, which drivers install beside their own. */
static bool fits_this_process(const char *path) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return false;
  ElfW(Ehdr) header;
  bool is_elf = read(fd, &header, sizeof header) == sizeof header &&
                memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
  close(fd);
  /* What is not ELF at all is left for dlopen() to explain. */
  return !is_elf || (header.e_ident[EI_CLASS] == __ehdr_start.e_ident[EI_CLASS] &&
                     header.e_machine == __ehdr_start.e_machine);
}

void search_path_add_loader_folders(gpxi_strings *folders) {
  void *program = dlopen(NULL, RTLD_LAZY);
  Dl_serinfo size;
  if (!program || dlinfo(program, RTLD_DI_SERINFOSIZE, &size) != 0) return;
  Dl_serinfo *info = malloc(GPXI_MAX(size.dls_size, sizeof size));
  folders->failed |= !info;
  if (!info) return;
  *info = size;
  if (dlinfo(program, RTLD_DI_SERINFO, info) == 0) {
    const Dl_serpath *paths = info->dls_serpath;
    for (unsigned i = 0; i < info->dls_cnt; i++) gpxi_strings_add(folders, paths[i].dls_name);
  }
  free(info);
}

gpx_status search_path_pick(const gpxi_strings *paths, char **path) {
  *path = NULL;
  GPXI_TRY(gpxi_strings_status(paths));
  for (size_t i = 0; i < paths->count; i++) {
    if (!fits_this_process(paths->items[i])) continue;
    *path = gpxi_path_absolute(paths->items[i]);
    return *path ? GPX_OK : gpxi_no_memory();
  }
  return GPX_OK;
}
