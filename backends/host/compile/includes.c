#include "backends/host/compile/includes.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/base/file.h"

enum { MAX_HEADER_BYTES = 1 << 28 };

static void add_folder(includes *found, const gpx_compile_request *request, const char *path) {
  for (size_t i = 0; i < request->include_dir_count; i++)
    if (strcmp(request->include_dirs[i], path) == 0) return;
  if (path[0] == '/') gpxi_strings_add(&found->folders, path);
}

void includes_take_folders(includes *found, const gpx_compile_request *request, gpxi_buffer *log) {
  static const char last_line[] = "End of search list.\n";
  static const char missing[] = "ignoring nonexistent directory \"";
  char *list_end = strstr(gpxi_buffer_text(log), last_line);
  if (!list_end) return;
  for (char *line = log->data, *end; line < list_end; line = end + 1) {
    end = line + strcspn(line, "\n");
    *end = '\0';
    if (line[0] == ' ') add_folder(found, request, line + 1);
    else if (gpxi_starts_with(line, missing)) {
      end[-1] = '\0';
      add_folder(found, request, line + strlen(missing));
    }
  }
  const char *rest = list_end + strlen(last_line);
  size_t size = log->size - (size_t)(rest - log->data);
  memmove(log->data, rest, size);
  gpxi_buffer_truncate(log, size);
}

char includes_unescape(const char **next) {
  if (**next != '\\' || !(*next)[1]) return **next;
  const char *code = ++*next;
  if (strspn(code, "01234567") < 3)
    return (char)(*code == 'n' ? '\n' : *code == 't' ? '\t' : *code);
  *next += 2;
  return (char)((code[0] & 3) << 6 | (code[1] & 7) << 3 | (code[2] & 7));
}

/* Reads the file's name in a line marker, and says whether the marker starts reading that file. */
static bool read_marker(const char *line, char path[PATH_MAX]) {
  size_t size = 0;
  const char *next = line + strcspn(line, "\"\n");
  for (next += *next == '"'; *next && !strchr("\"\n", *next) && size + 1 < PATH_MAX; next++)
    path[size++] = includes_unescape(&next);
  path[size] = '\0';
  return gpxi_starts_with(next, "\" 1");
}

static bool is_under_toolkit(const char *file) {
  char sign[PATH_MAX];
  for (const char *slash = file; (slash = strchr(slash + 1, '/'));)
    if (snprintf(sign, sizeof sign, "%.*s/crt/host_defines.h", (int)(slash - file), file) <
            PATH_MAX &&
        access(sign, F_OK) == 0)
      return true;
  return false;
}

/* Their licence does not allow it, and they need nvcc. A folder may hold other headers too. */
static gpx_status check_is_not_nvidias(const char *file) {
  gpxi_buffer text = {0};
  bool is_theirs = is_under_toolkit(file) &&
                   gpxi_file_read(file, MAX_HEADER_BYTES, &text) == GPX_OK &&
                   strstr(gpxi_buffer_text(&text), "NVIDIA");
  gpxi_buffer_free(&text);
  if (!is_theirs) return GPX_OK;
  return gpx_fail(
      GPX_ERROR_COMPILE,
      "error: %s is a header of NVIDIA's toolkit, which the host backend never uses, and "
      "gpuplex has none of its own in its place: include it under #ifdef GPX_BACKEND_CUDA",
      file);
}

gpx_status includes_explain_failure(const char *log) {
  char file[PATH_MAX];
  for (const char *path = log; (path = strchr(path, '/')); path += strcspn(path, "\n")) {
    if (path != log && path[-1] != '\n' && path[-1] != ' ') continue;
    snprintf(file, sizeof file, "%.*s", (int)strcspn(path, ":\n"), path);
    GPXI_TRY(check_is_not_nvidias(file));
  }
  return gpx_fail(GPX_ERROR_COMPILE, "%s", log);
}

static gpx_status check_is_same(const gpx_header *header, const char *includer, const char *file) {
  gpxi_buffer text = {0};
  bool same = gpxi_file_read(file, MAX_HEADER_BYTES, &text) == GPX_OK &&
              strcmp(gpxi_buffer_text(&text), header->text) == 0;
  gpxi_buffer_free(&text);
  if (same) return GPX_OK;
  return gpx_fail(GPX_ERROR_COMPILE,
                  "%s includes \"%s\", which is both a header in memory and a file beside it. The "
                  "host's compiler would take the file: write #include <%s>, or rename one of them",
                  includer, header->name, header->name);
}

static gpx_status check_hides_no_header(const gpx_compile_request *request, const char *includer,
                                        const char *file) {
  if (includer[0] != '/') return GPX_OK;
  size_t folder = (size_t)(strrchr(includer, '/') - includer) + 1;
  for (size_t i = 0; strncmp(includer, file, folder) == 0 && i < request->header_count; i++)
    if (strcmp(file + folder, request->headers[i].name) == 0)
      return check_is_same(&request->headers[i], includer, file);
  return GPX_OK;
}

gpx_status includes_list_files(includes *found, const gpx_compile_request *request,
                               const char *preprocessed) {
  char paths[2][PATH_MAX] = {""};
  size_t turn = 0;
  for (const char *line = preprocessed; (line = strstr(line, "\n# "));) {
    const char *includer = paths[turn];
    char *file = paths[turn ^= 1];
    if (!read_marker(++line, file) || file[0] != '/') continue;
    GPXI_TRY(check_hides_no_header(request, includer, file));
    GPXI_TRY(check_is_not_nvidias(file));
    gpxi_strings_add(&found->files, file);
  }
  return GPX_OK;
}

gpx_status includes_report(const includes *found, gpx_compile_sink *sink) {
  GPXI_TRY(gpxi_strings_status(&found->folders));
  GPXI_TRY(gpxi_strings_status(&found->files));
  for (size_t i = 0; i < found->folders.count; i++)
    GPXI_TRY(sink->search_folder(sink, found->folders.items[i]));
  for (size_t i = 0; i < found->files.count; i++)
    GPXI_TRY(sink->header_read(sink, found->files.items[i]));
  return GPX_OK;
}

void includes_free(includes *found) {
  gpxi_strings_free(&found->folders);
  gpxi_strings_free(&found->files);
}
