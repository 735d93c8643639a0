#include "backends/host/compile/sources.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/compile/rewrite.h"
#include "backends/host/compile/workspace.h"
#include "dialect/headers.h"

static const gpx_header host_headers[] = {
#include "backends/host/headers.inc"
};

/* Alone in its folder, under a name that no source includes. */
#define MAIN_FILE "source/gpuplex-main.cc"

gpx_status sources_add_identity(gpxi_buffer *identity) {
  dialect_add_identity(host_headers, identity);
  return gpxi_buffer_status(identity);
}

/* Those in vendor/ come before the include folders, and those in libc/ after them. */
static gpx_status write_all(const char *folder, const gpx_header *headers) {
  gpx_status status = GPX_OK;
  for (; headers->name && status == GPX_OK; headers++) {
    bool gives_way = dialect_header_gives_way(headers->name);
    char *name = gpxi_format("%s/%s", gives_way ? "libc" : "vendor", headers->name);
    if (!name) return gpxi_no_memory();
    status = workspace_write(folder, name, headers->text, strlen(headers->text));
    free(name);
  }
  return status;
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
    gpxi_buffer_printf(&file, "\n" INSTANCE_REQUEST "(%zu, %s)\n", i, request->instances[i]);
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
  GPXI_TRY(write_all(folder, host_headers));
  GPXI_TRY(write_all(folder, dialect_headers));
  GPXI_TRY(write_all(folder, dialect_toolkit_headers));
  GPXI_TRY(write_main(request, folder));
  for (size_t i = 0; i < request->header_count; i++)
    GPXI_TRY(write_header(&request->headers[i], folder));
  gpxi_strings_addf(command, "-I%s/headers", folder);
  gpxi_strings_addf(command, "-I%s/vendor", folder);
  for (size_t i = 0; i < request->include_dir_count; i++)
    gpxi_strings_addf(command, "-I%s", request->include_dirs[i]);
  gpxi_strings_addf(command, "-I%s/libc", folder);
  gpxi_strings_add(command, "-include");
  gpxi_strings_addf(command, "%s/vendor/" DIALECT_PRELUDE, folder);
  gpxi_strings_addf(command, "%s/" MAIN_FILE, folder);
  return GPX_OK;
}
