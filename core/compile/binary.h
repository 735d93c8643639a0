/* What a compilation produced. */
#ifndef GPX_CORE_COMPILE_BINARY_H
#define GPX_CORE_COMPILE_BINARY_H

#include "core/base/buffer.h"
#include "core/base/strings.h"
#include "gpuplex/backend/compiler.h"

typedef struct gpxi_instance {
  const char *name; /* as in the request */
  const char *symbol;
} gpxi_instance;

typedef struct gpxi_signature {
  const char *symbol;
  const gpx_param *params;
  size_t param_count;
} gpxi_signature;

/* Immutable. */
typedef struct gpxi_binary {
  gpx_image image; /* aligned to 16 bytes and followed by a NUL */
  const gpxi_instance *instances;
  size_t instance_count;
  const gpxi_signature *signatures;
  size_t signature_count;
  const char *warnings;     /* never NULL */
  gpxi_buffer dependencies; /* for the caches alone, and no part of the encoding: dependencies.h */
} gpxi_binary;

/* Users' module packages and executables hold this encoding, so it must stay readable. */
void gpxi_binary_write(gpxi_buffer *out, const gpxi_binary *binary);

/* Copies what it reads. GPX_ERROR_INVALID_IMAGE if the bytes are not such an encoding. */
gpx_status gpxi_binary_read(gpxi_reader *in, gpxi_binary **binary);

/* A binary that is nothing but a copy of `image`. */
gpx_status gpxi_binary_from_image(gpx_image image, gpxi_binary **binary);
void gpxi_binary_free(gpxi_binary *binary);

/* Where a compiler says that it looked for headers by itself, and which ones it read. */
typedef struct gpxi_header_report {
  gpxi_strings folders, headers;
} gpxi_header_report;

gpx_status gpxi_header_report_read(gpxi_reader *in, gpxi_header_report *report);
void gpxi_header_report_free(gpxi_header_report *report);

/* Runs `compiler` in this process, and appends the encodings of its report and its binary. */
gpx_status gpxi_binary_compile(const gpx_backend_compiler *compiler,
                               const gpx_compile_request *request, gpxi_buffer *out);

#endif
