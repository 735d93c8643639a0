#include "backends/cuda/remedies.h"

#include <stdlib.h>
#include <string.h>

#include "backends/cuda/constexpr.h"
#include "core/base/file.h"
#include "core/base/strings.h"

#define DYNAMIC_ERROR "): error: dynamic initialization is not supported"

enum { LARGEST_HEADER = 1 << 28 };

/* The request as it now stands, and what that points to. */
typedef struct remedied {
  gpx_compile_request request;
  bool has_long_long, has_constexpr;
  gpxi_strings options;
  gpxi_buffer source;
  gpxi_strings names, texts; /* of the headers */
  gpx_header *headers;
} remedied;

/* Under NVRTC the toolkit's headers make int64_t a `long long`, where nvcc and the dialect have a
 * `long`. A source that includes both kinds of header has to take the toolkit's. */
static bool integers_clash(const char *log) {
  return strstr(log, "invalid redeclaration of type name \"int64_t\"") ||
         strstr(log, "invalid redeclaration of type name \"uint64_t\"");
}

static gpx_status use_long_long(remedied *r) {
  r->has_long_long = true;
  gpxi_strings_add_all(&r->options, r->request.options, r->request.option_count);
  gpxi_strings_add(&r->options, "-D__GPX_TOOLKIT_INTEGERS");
  r->request.options = gpxi_strings_view(&r->options);
  r->request.option_count = r->options.count;
  return gpxi_strings_status(&r->options);
}

static void add_promoted_header(remedied *r, const char *name, const char *text) {
  gpxi_buffer promoted = {0};
  constexpr_promote(text, &promoted);
  gpxi_strings_add(&r->names, name);
  gpxi_strings_add(&r->texts, gpxi_buffer_text(&promoted));
  r->texts.failed |= promoted.failed;
  gpxi_buffer_free(&promoted);
}

/* A header in memory takes the place of the file at `path`, under each name that may lead to it. */
static gpx_status promote_file(remedied *r, const char *path) {
  gpxi_buffer text = {0};
  gpx_status status = gpxi_file_read(path, LARGEST_HEADER, &text);
  for (size_t i = 0; status == GPX_OK && i < r->request.include_dir_count; i++) {
    const char *folder = r->request.include_dirs[i];
    if (!gpxi_starts_with(path, folder) || path[strlen(folder)] != '/') continue;
    const char *name = path + strlen(folder) + 1;
    if (!gpxi_strings_contain(&r->names, name))
      add_promoted_header(r, name, gpxi_buffer_text(&text));
  }
  gpxi_buffer_free(&text);
  return status == GPX_ERROR_OUT_OF_MEMORY ? status : GPX_OK;
}

/* The lines of interest read "/folder/file.h(12): error: ...". */
static gpx_status promote_files_in_log(remedied *r, const char *log) {
  gpxi_strings lines = {0};
  gpxi_strings_split(&lines, log, '\n');
  gpx_status status = gpxi_strings_status(&lines);
  for (size_t i = 0; i < lines.count && status == GPX_OK; i++) {
    char *line = lines.items[i], *error = strstr(line, DYNAMIC_ERROR);
    char *number = error ? memrchr(line, '(', (size_t)(error - line)) : NULL;
    if (!number || *line != '/') continue;
    *number = '\0';
    status = promote_file(r, line);
  }
  gpxi_strings_free(&lines);
  return status;
}

static gpx_status use_constexpr(remedied *r, const char *log) {
  r->has_constexpr = true;
  for (size_t i = 0; i < r->request.header_count; i++)
    add_promoted_header(r, r->request.headers[i].name, r->request.headers[i].text);
  GPXI_TRY(promote_files_in_log(r, log));
  constexpr_promote(r->request.source, &r->source);
  r->headers = calloc(r->names.count + 1, sizeof *r->headers);
  if (!r->headers || r->source.failed || r->names.failed || r->texts.failed)
    return gpxi_no_memory();
  for (size_t i = 0; i < r->names.count; i++)
    r->headers[i] = (gpx_header){r->names.items[i], r->texts.items[i]};
  r->request.source = gpxi_buffer_text(&r->source);
  r->request.headers = r->headers;
  r->request.header_count = r->names.count;
  return GPX_OK;
}

static gpx_status attempt_until_done(remedied *r, dialect_attempt attempt, gpx_compile_sink *sink) {
  for (;;) {
    gpx_status status = attempt(&r->request, sink);
    if (status != GPX_ERROR_COMPILE) return status;
    const char *log = gpx_last_error();
    if (!r->has_long_long && integers_clash(log)) GPXI_TRY(use_long_long(r));
    else if (!r->has_constexpr && strstr(log, DYNAMIC_ERROR)) GPXI_TRY(use_constexpr(r, log));
    else return status;
  }
}

gpx_status remedies_compile(dialect_attempt attempt, const gpx_compile_request *request,
                            gpx_compile_sink *sink) {
  remedied r = {.request = *request};
  gpx_status status = attempt_until_done(&r, attempt, sink);
  gpxi_strings_free(&r.options);
  gpxi_buffer_free(&r.source);
  gpxi_strings_free(&r.names);
  gpxi_strings_free(&r.texts);
  free(r.headers);
  return status;
}
