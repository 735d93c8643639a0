#include "backends/gpu/rtc_survey.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"

enum { LARGEST_HEADER = 1 << 28, MOST_HEADERS = 5000 };

typedef struct walk {
  const gpx_compile_request *request;
  gpxi_strings files; /* found so far, as real paths */
  rtc_survey *found;
} walk;

static bool add_file(walk *w, const char *folder, const char *name) {
  char *path = gpxi_format("%s/%s", folder, name), *real = path ? realpath(path, NULL) : NULL;
  bool exists = real;
  w->files.failed |= !path;
  if (exists && !gpxi_strings_contain(&w->files, real)) gpxi_strings_add(&w->files, real);
  free(real);
  free(path);
  return exists;
}

static void follow(walk *w, const char *beside, const char *name) {
  if (beside && add_file(w, beside, name)) {
    gpxi_strings_add(&w->found->neighbours, name);
    return;
  }
  for (size_t i = 0; i < w->request->include_dir_count; i++)
    if (add_file(w, w->request->include_dirs[i], name)) return;
}

/* `folder` is NULL for a text in memory. A line that the preprocessor would skip counts too. */
static void scan(walk *w, const char *folder, const char *text) {
  static const char *const macros[] = {"__NVCC__", "__linux__", "__unix__"};
  for (size_t i = 0; i < GPXI_COUNT(macros); i++)
    if (strstr(text, macros[i]) && !gpxi_strings_contain(&w->found->macros, macros[i]))
      gpxi_strings_add(&w->found->macros, macros[i]);
  for (const char *at = text; (at = strchr(at, '#'));) {
    at += 1 + strspn(at + 1, " \t");
    if (!gpxi_starts_with(at, "include")) continue;
    at += strlen("include");
    at += strspn(at, " \t");
    if (*at != '"' && *at != '<') continue;
    char *name = strndup(at + 1, strcspn(at + 1, "\">\n"));
    if (name) follow(w, *at == '"' ? folder : NULL, name);
    else w->files.failed = true;
    free(name);
  }
}

/* What cannot be read is left for the compiler to report. */
static void scan_file(walk *w, const char *path) {
  gpxi_buffer text = {0};
  char *folder = gpxi_path_folder(path);
  if (!folder) w->files.failed = true;
  else if (gpxi_file_read(path, LARGEST_HEADER, &text) == GPX_OK)
    scan(w, folder, gpxi_buffer_text(&text));
  gpxi_buffer_free(&text);
  free(folder);
}

gpx_status rtc_survey_request(const gpx_compile_request *request, rtc_survey *survey) {
  walk w = {.request = request, .found = survey};
  scan(&w, NULL, request->source);
  for (size_t i = 0; i < request->header_count; i++) scan(&w, NULL, request->headers[i].text);
  for (size_t i = 0; i < w.files.count && i < MOST_HEADERS; i++) scan_file(&w, w.files.items[i]);
  survey->neighbours.failed |= w.files.failed || survey->macros.failed;
  gpxi_strings_free(&w.files);
  return gpxi_strings_status(&survey->neighbours);
}
