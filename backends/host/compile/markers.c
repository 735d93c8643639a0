#include "backends/host/compile/markers.h"

#include <ctype.h>
#include <string.h>

#include "backends/host/compile/includes.h"
#include "backends/host/rewrite/tokens.h"

/* A line such as `# 12 "/usr/include/stdio.h" 1 3`, in which the 3 means a system header. */
typedef struct marker {
  const char *path, *path_end; /* between the quotes; NULL for any other line */
  const char *system_flag;
} marker;

static marker marker_in(const char *line, const char *end) {
  marker m = {0};
  if (line[0] != '#' || line[1] != ' ' || !isdigit((unsigned char)line[2])) return m;
  const char *open = memchr(line, '"', (size_t)(end - line));
  const char *close = memrchr(line, '"', (size_t)(end - line));
  if (open == close) return m;
  return (marker){open + 1, close, memchr(close, '3', (size_t)(end - close))};
}

static bool contains(const char *begin, const char *end, const char *text) {
  return memmem(begin, (size_t)(end - begin), text, strlen(text));
}

static bool has_qualifier(const char *line, const char *end) {
  static const char *const qualifiers[] = {"((__device__))",   "((device))",     "((__global__))",
                                           "((global))",       "((__shared__))", "((shared))",
                                           "((__constant__))", "((constant))"};
  for (size_t i = 0; i < GPXI_COUNT(qualifiers); i++)
    if (contains(line, end, qualifiers[i])) return true;
  return false;
}

/* clang's wrappers around the C++ library have qualifiers too, but are the system's. */
static gpx_status find_device_headers(const char *text, gpxi_map *headers) {
  marker file = {0};
  for (const char *line = text, *end; *line; line = end + (*end != '\0')) {
    end = strchrnul(line, '\n');
    marker m = marker_in(line, end);
    if (m.path) file = m;
    else if (file.system_flag && has_qualifier(line, end) &&
             !contains(file.path, file.path_end, "/cuda_wrappers/"))
      GPXI_TRY(gpxi_map_put(headers, file.path, (size_t)(file.path_end - file.path), headers));
  }
  return GPX_OK;
}

/* Where the marker's path goes on after `folder`, or NULL if it is not in that folder. */
static const char *after_folder(marker m, const char *folder) {
  const char *next = m.path;
  for (; *folder && next < m.path_end; next++)
    if (includes_unescape(&next) != *folder++) return NULL;
  return !*folder && *next == '/' ? next + 1 : NULL;
}

static void add_line(const char *line, const char *end, const gpxi_strings *dialect_folders,
                     const gpxi_map *device_headers, gpxi_buffer *adapted) {
  marker m = marker_in(line, end);
  const char *name = NULL;
  for (size_t i = 0; m.path && !name && i < dialect_folders->count; i++)
    name = after_folder(m, dialect_folders->items[i]);
  if (name) {
    gpxi_buffer_printf(adapted, "%.*s" DIALECT_FOLDER, (int)(m.path - line), line);
    line = name;
  } else if (m.system_flag && gpxi_map_get(device_headers, m.path, (size_t)(m.path_end - m.path)))
    end = m.system_flag;
  gpxi_buffer_add(adapted, line, (size_t)(end - line));
  gpxi_buffer_add_text(adapted, "\n");
}

gpx_status markers_adapt(const char *preprocessed, const gpxi_strings *dialect_folders,
                         gpxi_buffer *adapted) {
  gpxi_map device_headers = {0};
  gpx_status status = find_device_headers(preprocessed, &device_headers);
  for (const char *line = preprocessed, *end; *line; line = end + (*end != '\0')) {
    end = strchrnul(line, '\n');
    add_line(line, end, dialect_folders, &device_headers, adapted);
  }
  gpxi_map_clear(&device_headers, NULL);
  return status == GPX_OK ? gpxi_buffer_status(adapted) : status;
}
