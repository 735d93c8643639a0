#include "backends/host/compile/sources.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/compile/rewrite.h"
#include "backends/host/compile/workspace.h"
#include "core/base/hash.h"

static const char abi_text[] = {
#include "backends/host/dialect/abi.h.inc"
};
static const char assert_text[] = {
#include "backends/host/dialect/assert.h.inc"
};
static const char atomics_text[] = {
#include "backends/host/dialect/atomics.h.inc"
};
static const char bf16_text[] = {
#include "backends/host/dialect/bf16.h.inc"
};
static const char cmath_text[] = {
#include "backends/host/dialect/cmath.h.inc"
};
static const char cooperative_groups_text[] = {
#include "backends/host/dialect/cooperative_groups.h.inc"
};
static const char fp16_text[] = {
#include "backends/host/dialect/fp16.h.inc"
};
static const char hip_indices_text[] = {
#include "backends/common/dialect/hip_indices.h.inc"
};
static const char intrinsics_text[] = {
#include "backends/host/dialect/intrinsics.h.inc"
};
static const char kernel_text[] = {
#include "backends/host/dialect/kernel.h.inc"
};
static const char language_text[] = {
#include "backends/host/dialect/language.h.inc"
};
static const char maths_text[] = {
#include "backends/host/dialect/maths.h.inc"
};
static const char narrow_bits_text[] = {
#include "backends/host/dialect/narrow_bits.h.inc"
};
static const char narrow_float_text[] = {
#include "backends/host/dialect/narrow_float.h.inc"
};
static const char prelude_text[] = {
#include "backends/host/dialect/prelude.h.inc"
};
static const char threads_text[] = {
#include "backends/host/dialect/threads.h.inc"
};
static const char vectors_text[] = {
#include "backends/host/dialect/vectors.h.inc"
};
static const char warps_text[] = {
#include "backends/host/dialect/warps.h.inc"
};

static const gpx_header dialect[] = {
    {"gpuplex-host/abi.h", abi_text},
    {"gpuplex-host/assert.h", assert_text},
    {"gpuplex-host/atomics.h", atomics_text},
    {"gpuplex-host/bf16.h", bf16_text},
    {"gpuplex-host/cmath.h", cmath_text},
    {"gpuplex-host/cooperative_groups.h", cooperative_groups_text},
    {"gpuplex-host/fp16.h", fp16_text},
    {"gpuplex-host/hip_indices.h", hip_indices_text},
    {"gpuplex-host/intrinsics.h", intrinsics_text},
    {"gpuplex-host/kernel.h", kernel_text},
    {"gpuplex-host/language.h", language_text},
    {"gpuplex-host/maths.h", maths_text},
    {"gpuplex-host/narrow_bits.h", narrow_bits_text},
    {"gpuplex-host/narrow_float.h", narrow_float_text},
    {"gpuplex-host/prelude.h", prelude_text},
    {"gpuplex-host/threads.h", threads_text},
    {"gpuplex-host/vectors.h", vectors_text},
    {"gpuplex-host/warps.h", warps_text},
};

/* The names that a source can include. A toolkit's own headers could not be compiled here, so
 * those in vendor/ come before the include folders, and those in libc/ after them. */
#define FORWARD(up, name) "#include \"" up "gpuplex-host/" name "\"\n"
static const gpx_header stand_ins[] = {
    {"vendor/cuda.h", "#include <stdint.h>\n"},
    {"vendor/cuda_runtime.h",
     FORWARD("../", "cmath.h") "#include <float.h>\n#include <limits.h>\n#include <stdint.h>\n"},
    {"vendor/cuda_runtime_api.h", ""},
    {"vendor/device_functions.h", ""},
    {"vendor/device_launch_parameters.h", ""},
    {"vendor/vector_functions.h", ""},
    {"vendor/vector_types.h", ""},
    {"vendor/cuda_fp16.h", FORWARD("../", "fp16.h")},
    {"vendor/cuda_bf16.h", FORWARD("../", "bf16.h")},
    {"vendor/cooperative_groups.h", FORWARD("../", "cooperative_groups.h")},
    {"vendor/hip/hip_runtime.h", "#include \"../cuda_runtime.h\"\n"},
    {"vendor/hip/hip_runtime_api.h", ""},
    {"vendor/hip/hip_vector_types.h", ""},
    {"vendor/hip/hip_fp16.h", FORWARD("../../", "fp16.h")},
    {"vendor/hip/hip_bf16.h", FORWARD("../../", "bf16.h")},
    {"vendor/hip/hip_cooperative_groups.h", FORWARD("../../", "cooperative_groups.h")},
    {"libc/assert.h", FORWARD("../", "assert.h")},
    {"libc/cassert", FORWARD("../", "assert.h")},
    {"libc/cmath", FORWARD("../", "cmath.h")},
    {"libc/math.h", FORWARD("../", "cmath.h")}};

/* Alone in its folder, under a name that no source includes. */
#define MAIN_FILE "source/gpuplex-main.cc"

gpx_status sources_add_identity(gpxi_buffer *identity) {
  gpxi_buffer all = {0};
  for (size_t i = 0; i < GPXI_COUNT(dialect); i++) gpxi_write_string(&all, dialect[i].text);
  char hex[GPXI_DIGEST_HEX_SIZE];
  gpxi_digest_hex(gpxi_hash128(gpxi_buffer_text(&all), all.size), hex);
  gpxi_buffer_printf(identity, "dialect %s\n", hex);
  gpx_status status = gpxi_buffer_status(&all);
  gpxi_buffer_free(&all);
  return status;
}

static gpx_status write_all(const char *folder, const gpx_header *files, size_t count) {
  for (size_t i = 0; i < count; i++)
    GPXI_TRY(workspace_write(folder, files[i].name, files[i].text, strlen(files[i].text)));
  return GPX_OK;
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
  GPXI_TRY(write_all(folder, dialect, GPXI_COUNT(dialect)));
  GPXI_TRY(write_all(folder, stand_ins, GPXI_COUNT(stand_ins)));
  GPXI_TRY(write_main(request, folder));
  for (size_t i = 0; i < request->header_count; i++)
    GPXI_TRY(write_header(&request->headers[i], folder));
  gpxi_strings_addf(command, "-I%s/headers", folder);
  gpxi_strings_addf(command, "-I%s/vendor", folder);
  for (size_t i = 0; i < request->include_dir_count; i++)
    gpxi_strings_addf(command, "-I%s", request->include_dirs[i]);
  gpxi_strings_addf(command, "-I%s/libc", folder);
  gpxi_strings_add(command, "-include");
  gpxi_strings_addf(command, "%s/gpuplex-host/prelude.h", folder);
  gpxi_strings_addf(command, "%s/" MAIN_FILE, folder);
  return GPX_OK;
}
