#include "frontends/cuda/cc/toolchain.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "frontends/cuda/cc/system.h"
#include "frontends/cuda/cc/words.h"

enum { OLDEST_CLANG = 19, NEWEST_CLANG_TRIED = 30 };

static const char *search_below(const char *root, const char *endings) {
  for (const char *rest = endings; root && *root && *rest; rest += *rest == ' ') {
    int length = (int)strcspn(rest, " ");
    const char *path = cc_text("%s/%.*s", root, length, rest);
    if (access(path, R_OK) == 0) return path;
    rest += length;
  }
  return NULL;
}

const char *cc_search(const char *chosen, const char *roots, const char *endings) {
  if (chosen) return search_below(chosen, endings);
  for (const char *rest = roots; *rest; rest += *rest == ' ') {
    int length = (int)strcspn(rest, " ");
    const char *root = cc_text("%.*s", length, rest);
    const char *path = search_below(*root == '$' ? getenv(root + 1) : root, endings);
    if (path) return path;
    rest += length;
  }
  return NULL;
}

const char *cc_real_folder(const char *path) {
  char real[PATH_MAX];
  if (realpath(path, real)) path = real;
  const char *slash = strrchr(path, '/');
  return slash ? cc_text("%.*s", (int)(slash - path), path) : ".";
}

/* 0 for a program that is not clang. */
static long clang_major(const char *program) {
  gpxi_strings command = {0};
  gpxi_buffer said = {0};
  gpxi_strings_add_all(&command, (const char *[]){program, "--version"}, 2);
  const char *at = cc_run(NULL, &command, &said) == GPX_OK
                       ? strstr(gpxi_buffer_text(&said), "clang version ")
                       : 0;
  long major = at ? strtol(at + strlen("clang version "), NULL, 10) : 0;
  gpxi_buffer_free(&said);
  return major;
}

/* The oldest release that will do comes first, because it is the one that gpuplex is tested with.
 */
static gpx_status find_clang(const char **clang) {
  const char *named = getenv("GPUPLEX_CC_CLANG");
  if (named && *named) {
    *clang = cc_find_program(named);
    if (*clang && clang_major(*clang) >= OLDEST_CLANG) return GPX_OK;
    return gpx_fail(GPX_ERROR_UNAVAILABLE, "GPUPLEX_CC_CLANG is %s, which is not clang %d or later",
                    named, OLDEST_CLANG);
  }
  for (int major = OLDEST_CLANG; major <= NEWEST_CLANG_TRIED; major++)
    if ((*clang = cc_find_program(cc_text("clang++-%d", major)))) return GPX_OK;
  *clang = cc_find_program("clang++");
  if (*clang && clang_major(*clang) >= OLDEST_CLANG) return GPX_OK;
  return gpx_fail(GPX_ERROR_UNAVAILABLE,
                  "clang %d or later is not on PATH: install it (Debian's clang-%d), or name it in "
                  "GPUPLEX_CC_CLANG",
                  OLDEST_CLANG, OLDEST_CLANG);
}

/* Open MPI's and MPICH's wrappers both print the command that they stand for. */
static gpx_status ask_mpi_wrapper(cc_toolchain *tools) {
  gpxi_strings command = {0}, words = {0};
  gpxi_buffer said = {0};
  gpxi_strings_add_all(&command, (const char *[]){tools->host_compiler, "-show"}, 2);
  if (cc_run(NULL, &command, &said) == GPX_OK) cc_split_words(&words, gpxi_buffer_text(&said));
  for (size_t i = 0; i < words.count; i++)
    if (gpxi_starts_with(words.items[i], "-I") || gpxi_starts_with(words.items[i], "-D"))
      gpxi_strings_add(&tools->wrapper_options, words.items[i]);
  gpxi_strings_free(&words);
  gpxi_buffer_free(&said);
  return gpxi_strings_status(&tools->wrapper_options);
}

/* nvcc also takes the compiler's folder. */
static gpx_status find_host_compiler(cc_toolchain *tools, const char *named) {
  struct stat file;
  if (named && stat(named, &file) == 0 && S_ISDIR(file.st_mode)) named = cc_text("%s/g++", named);
  tools->host_compiler = named ? cc_find_program(named) : tools->clang;
  if (!tools->host_compiler)
    return gpx_fail(GPX_ERROR_NOT_FOUND, "-ccbin: there is no program %s", named);
  bool is_for_mpi = gpxi_starts_with(strrchr(tools->host_compiler, '/'), "/mpi");
  return is_for_mpi ? ask_mpi_wrapper(tools) : GPX_OK;
}

/* Everything is found from libgpuplex's own place, so that an installation can be moved. In the
 * build tree that place is .libs. */
static gpx_status find_own_parts(cc_toolchain *tools) {
  Dl_info library = {0};
  dladdr(gpx_version(), &library);
  tools->libraries = cc_real_folder(library.dli_fname ? library.dli_fname : "");
  const char *marker = cc_search(
      tools->libraries, "", "gpuplex/include/cuda_fp16.h ../frontends/cuda/headers/cuda_fp16.h");
  if (!marker)
    return gpx_fail(GPX_ERROR_UNAVAILABLE, "the headers are not in %s/gpuplex/include: reinstall",
                    tools->libraries);
  tools->headers =
      cc_real_folder(cc_text("%.*s/gpuplex", (int)(strrchr(marker, '/') - marker), marker));
  tools->host_pass =
      cc_search(tools->libraries, "", "gpuplex/gpuplex-host-pass ../gpuplex-host-pass");
  return GPX_OK;
}

gpx_status cc_toolchain_find(cc_toolchain *tools, const cc_options *options) {
  GPXI_TRY(find_own_parts(tools));
  GPXI_TRY(find_clang(&tools->clang));
  return find_host_compiler(tools, options->host_compiler);
}
