/* Binds the NAME=VALUE words of `gpuplex run` to an entry's arguments, and moves their data. */
#ifndef GPX_TOOLS_RUN_ARGUMENTS_H
#define GPX_TOOLS_RUN_ARGUMENTS_H

#include "core/base/file.h"
#include "core/base/strings.h"
#include "gpuplex/executable.h"
#include "tools/run/npy.h"

typedef struct buffer_argument {
  const gpx_buffer_decl *decl;
  const char *path;
  gpxi_buffer file; /* as read; later, as it is to be written */
  gpxi_replacement replacement;
  npy_array array;
  int64_t shape[GPX_MAX_RANK];
} buffer_argument;

typedef struct variable_argument {
  const char *text;     /* from the command line */
  const char *bound_by; /* for a dimension: the word or file that it has its value from */
  uint64_t bits;        /* of a scalar */
} variable_argument;

/* Starts as {0}. */
typedef struct arguments {
  const gpx_entry_desc *entry;
  buffer_argument *buffers;
  size_t buffer_count;
  variable_argument *variables;
  int64_t *dimensions; /* by variable */
  gpx_buffer *memory;  /* by buffer */
  gpx_arg *scalars;
  size_t scalar_count;
} arguments;

gpx_status arguments_create(arguments *args, const gpx_entry_desc *entry);
void arguments_free(arguments *args);

/* Gives each argument its word. A failure here is wrong usage. */
gpx_status arguments_assign(arguments *args, const gpxi_strings *words, const char *program_path);

/* Reads the inputs, and works out the dimensions and the outputs' shapes. */
gpx_status arguments_read(arguments *args);

/* Adds "f32[n,512]". */
void arguments_add_type(gpxi_buffer *out, const gpx_entry_desc *entry, const gpx_buffer_decl *decl);

/* An `out` buffer starts as zeros. The second replaces no file until all results are on disk. */
gpx_status arguments_upload(arguments *args, gpx_stream *stream);
gpx_status arguments_save(arguments *args, gpx_stream *stream);
void arguments_free_memory(arguments *args, gpx_stream *stream);

#endif
