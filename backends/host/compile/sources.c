#include "backends/host/compile/sources.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/host/compile/workspace.h"
#include "backends/host/rewrite/kernels.h"
#include "core/base/map.h"
#include "dialect/headers.h"

static const gpx_header host_headers[] = {
#include "backends/host/dialect/headers.inc"
};

/* Alone in its folder, under a name that no source includes. */
#define MAIN_FILE "source/gpuplex-main.cc"

/* Given to -include without its folder, whose name clang could not quote. That option searches the
 * working folder first, where no file has such a name. */
#define FIRST_FILE "__gpuplex_first_file.h"

gpx_status sources_add_identity(gpxi_buffer *identity) {
  dialect_add_identity(host_headers, identity);
  return gpxi_buffer_status(identity);
}

/* The dialect has hundreds of headers, so only those that a compilation could read are written. */
typedef struct selection {
  gpxi_map unselected; /* from a name to its header */
  const gpx_header **items;
  size_t count;
} selection;

static const gpx_header *const tables[] = {host_headers, dialect_headers, dialect_toolkit_headers};

static gpx_status selection_begin(selection *s) {
  for (size_t i = 0; i < GPXI_COUNT(tables); i++)
    for (const gpx_header *header = tables[i]; header->name; header++)
      GPXI_TRY(gpxi_map_put(&s->unselected, header->name, strlen(header->name), (void *)header));
  s->items = calloc(s->unselected.count + 1, sizeof(const gpx_header *));
  return s->items ? GPX_OK : gpxi_no_memory();
}

static void select_header(void *header, void *subject) {
  selection *s = subject;
  s->items[s->count++] = header;
}

static bool is_named(const gpx_header *header, const char *name, size_t size) {
  return strncmp(header->name, name, size) == 0 && !header->name[size];
}

/* Whether a file in the include folders is found before this header. */
static bool is_replaced(const gpx_compile_request *request, const char *name) {
  char path[PATH_MAX];
  for (size_t i = 0; dialect_header_gives_way(name) && i < request->include_dir_count; i++)
    if (snprintf(path, sizeof path, "%s/%s", request->include_dirs[i], name) < PATH_MAX &&
        access(path, F_OK) == 0)
      return true;
  return false;
}

/* Says whether the name is that of a header here or in memory. */
static bool select_name(selection *s, const gpx_compile_request *request, const char *name,
                        size_t size) {
  gpx_header *header = gpxi_map_remove(&s->unselected, name, size);
  if (header) select_header(header, s);
  for (size_t i = 0; i < request->header_count; i++)
    if (is_named(&request->headers[i], name, size)) return true;
  for (size_t i = 0; i < s->count; i++)
    if (is_named(s->items[i], name, size)) return !is_replaced(request, s->items[i]->name);
  return false;
}

/* False if the text may lead to a file on disk, which could include any header. */
static bool select_included(selection *s, const gpx_compile_request *request, const char *text) {
  bool is_closed = true;
  while ((text = strstr(text, "include"))) {
    text += strlen("include");
    text += strspn(text, " \t(");
    is_closed &= (*text == '<' || *text == '"') &&
                 select_name(s, request, text + 1, strcspn(text + 1, ">\"\n"));
  }
  return is_closed;
}

static void select_for(selection *s, const gpx_compile_request *request) {
  bool is_closed = select_included(s, request, "#include <" DIALECT_PRELUDE ">") &&
                   select_included(s, request, request->source);
  for (size_t i = 0; is_closed && i < request->header_count; i++)
    is_closed = select_included(s, request, request->headers[i].text);
  for (size_t i = 0; is_closed && i < request->option_count; i++)
    is_closed =
        strchr("DU", request->options[i][1]) || gpxi_starts_with(request->options[i], "-std=");
  if (!is_closed) gpxi_map_each(&s->unselected, select_header, s);
  for (size_t i = 0; is_closed && i < s->count; i++) select_included(s, request, s->items[i]->text);
}

/* Those in vendor/ come before the include folders, and those in libc/ after them. */
static gpx_status write_ours(const gpx_header *header, const char *folder) {
  bool gives_way = dialect_header_gives_way(header->name);
  char *name = gpxi_format(DIALECT_FOLDER "%s/%s", gives_way ? "libc" : "vendor", header->name);
  if (!name) return gpxi_no_memory();
  gpx_status status = workspace_write(folder, name, header->text, strlen(header->text));
  free(name);
  return status;
}

static gpx_status write_dialect(const gpx_compile_request *request, const char *folder) {
  selection s = {0};
  gpx_status status = selection_begin(&s);
  if (status == GPX_OK) select_for(&s, request);
  for (size_t i = 0; status == GPX_OK && i < s.count; i++) status = write_ours(s.items[i], folder);
  gpxi_map_clear(&s.unselected, NULL);
  free(s.items);
  if (status != GPX_OK) return status;
  static const char first[] = "#include <" DIALECT_PRELUDE ">\n";
  return workspace_write(folder, DIALECT_FOLDER "vendor/" FIRST_FILE, first, strlen(first));
}

/* The blank line ends the text even if its last character is a backslash. */
static void add_named_text(gpxi_buffer *file, const char *name, const char *text) {
  gpxi_buffer_add_text(file, "#line 1 ");
  gpxi_buffer_add_c_string(file, name);
  gpxi_buffer_add_text(file, "\n");
  gpxi_buffer_add_text(file, text);
  gpxi_buffer_add_text(file, "\n\n");
}

static gpx_status write_and_free(const char *folder, const char *name, gpxi_buffer *file) {
  gpx_status status = gpxi_buffer_status(file);
  if (status == GPX_OK) status = workspace_write(folder, name, file->data, file->size);
  gpxi_buffer_free(file);
  return status;
}

static gpx_status write_main(const gpx_compile_request *request, const char *folder) {
  gpxi_buffer file = {0};
  add_named_text(&file, request->name, request->source);
  for (size_t i = 0; i < request->instance_count; i++) {
    gpxi_buffer_add_text(&file, "#line 1 ");
    gpxi_buffer_add_c_string(&file, request->instances[i]);
    gpxi_buffer_printf(&file, "\n" INSTANCE_REQUEST "(%zu, %s\n);\n", i, request->instances[i]);
  }
  return write_and_free(folder, MAIN_FILE, &file);
}

/* The core has checked that the name stays inside its folder. */
static gpx_status write_header(const gpx_header *header, const char *folder) {
  char *name = gpxi_format("headers/%s", header->name);
  if (!name) return gpxi_no_memory();
  gpxi_buffer file = {0};
  add_named_text(&file, header->name, header->text);
  gpx_status status = write_and_free(folder, name, &file);
  free(name);
  return status;
}

gpx_status sources_write(const gpx_compile_request *request, const char *folder,
                         gpxi_strings *command) {
  GPXI_TRY(write_dialect(request, folder));
  GPXI_TRY(write_main(request, folder));
  for (size_t i = 0; i < request->header_count; i++)
    GPXI_TRY(write_header(&request->headers[i], folder));
  gpxi_strings_addf(command, "-I%s/headers", folder);
  gpxi_strings_addf(command, "-I%s/" DIALECT_FOLDER "vendor", folder);
  for (size_t i = 0; i < request->include_dir_count; i++)
    gpxi_strings_addf(command, "-I%s", request->include_dirs[i]);
  gpxi_strings_addf(command, "-I%s/" DIALECT_FOLDER "libc", folder);
  gpxi_strings_add(command, "-include");
  gpxi_strings_add(command, FIRST_FILE);
  gpxi_strings_addf(command, "%s/" MAIN_FILE, folder);
  return GPX_OK;
}
