/* The encoding is the image (a blob), the instances (a count, then each name and symbol), the
 * signatures (a count, then each symbol, a count and that many sizes and kinds) and the warnings.
 */
#include "core/compile/binary.h"

#include <stdlib.h>
#include <string.h>

#include "core/compile/request.h"

enum { STRING_BYTES = 9, COUNT_BYTES = 8, IMAGE_ALIGNMENT = 16 }; /* the first two: at least */

_Static_assert(sizeof(gpx_param) == 8, "parameters are stored as they lie in memory");
_Static_assert(_Alignof(max_align_t) >= IMAGE_ALIGNMENT, "malloc() must align images");

static void write_instance(gpxi_buffer *out, const gpxi_instance *instance) {
  gpxi_write_string(out, instance->name);
  gpxi_write_string(out, instance->symbol);
}

static void write_signature(gpxi_buffer *out, const gpxi_signature *signature) {
  gpxi_write_string(out, signature->symbol);
  gpxi_write_u64(out, signature->param_count);
  gpxi_buffer_add(out, signature->params, signature->param_count * sizeof(gpx_param));
}

void gpxi_binary_write(gpxi_buffer *out, const gpxi_binary *binary) {
  gpxi_write_blob(out, binary->image.data, binary->image.size);
  gpxi_write_u64(out, binary->instance_count);
  for (size_t i = 0; i < binary->instance_count; i++) write_instance(out, &binary->instances[i]);
  gpxi_write_u64(out, binary->signature_count);
  for (size_t i = 0; i < binary->signature_count; i++) write_signature(out, &binary->signatures[i]);
  gpxi_write_string(out, binary->warnings);
}

/* A binary is one allocation. It is read twice: with no `base` to size it, then to fill it. */
typedef struct arena {
  char *base;
  size_t used;
} arena;

static void *place(arena *room, const void *data, size_t size, size_t alignment) {
  room->used = gpxi_round_up(room->used, alignment);
  void *placed = room->base ? room->base + room->used : NULL;
  room->used += size;
  if (placed && data) memcpy(placed, data, size);
  return placed;
}

static const char *place_string(arena *room, gpxi_reader *in) {
  const char *text = gpxi_read_string(in);
  return place(room, text, strlen(text) + 1, 1);
}

static void read_instances(gpxi_reader *in, arena *room, gpxi_binary *binary) {
  binary->instance_count = gpxi_read_count(in, 2 * STRING_BYTES);
  gpxi_instance *all = place(room, NULL, binary->instance_count * sizeof *all, sizeof(void *));
  for (size_t i = 0; i < binary->instance_count; i++) {
    gpxi_instance one;
    one.name = place_string(room, in);
    one.symbol = place_string(room, in);
    if (all) all[i] = one;
  }
  binary->instances = all;
}

static void read_signatures(gpxi_reader *in, arena *room, gpxi_binary *binary) {
  binary->signature_count = gpxi_read_count(in, STRING_BYTES + COUNT_BYTES);
  gpxi_signature *all = place(room, NULL, binary->signature_count * sizeof *all, sizeof(void *));
  for (size_t i = 0; i < binary->signature_count; i++) {
    gpxi_signature one;
    one.symbol = place_string(room, in);
    one.param_count = gpxi_read_count(in, sizeof(gpx_param));
    size_t bytes = one.param_count * sizeof(gpx_param);
    one.params = place(room, gpxi_read_bytes(in, bytes), bytes, _Alignof(gpx_param));
    if (all) all[i] = one;
  }
  binary->signatures = all;
}

static gpxi_binary read_into(gpxi_reader *in, arena *room) {
  gpxi_binary binary = {0};
  const void *image = gpxi_read_blob(in, &binary.image.size);
  binary.image.data = place(room, image, binary.image.size + 1, IMAGE_ALIGNMENT);
  read_instances(in, room, &binary);
  read_signatures(in, room, &binary);
  binary.warnings = place_string(room, in);
  return binary;
}

gpx_status gpxi_binary_read(gpxi_reader *in, gpxi_binary **binary) {
  *binary = NULL;
  gpxi_reader again = *in;
  arena room = {.used = sizeof **binary};
  read_into(in, &room);
  if (in->failed) {
    gpx_fail(GPX_ERROR_INVALID_IMAGE, "the compiled code is damaged: compile it again");
    return GPX_ERROR_INVALID_IMAGE;
  }
  gpxi_binary *made = malloc(room.used);
  if (!made) return gpxi_no_memory();
  *made = read_into(&again, &(arena){(char *)made, sizeof *made});
  *binary = made;
  return GPX_OK;
}

gpx_status gpxi_binary_from_image(gpx_image image, gpxi_binary **binary) {
  size_t image_at = gpxi_round_up(sizeof **binary, IMAGE_ALIGNMENT);
  *binary = image.size < SIZE_MAX - image_at ? malloc(image_at + image.size + 1) : NULL;
  if (!*binary) return gpxi_no_memory();
  char *copy = (char *)*binary + image_at;
  if (image.size) memcpy(copy, image.data, image.size);
  copy[image.size] = '\0';
  **binary = (gpxi_binary){.image = {copy, image.size}, .warnings = ""};
  return GPX_OK;
}

void gpxi_binary_free(gpxi_binary *binary) {
  if (binary) gpxi_buffer_free(&binary->dependencies);
  free(binary);
}

static gpx_status read_paths(gpxi_reader *in, gpxi_strings *paths) {
  for (size_t left = gpxi_read_count(in, STRING_BYTES); left; left--)
    gpxi_strings_add(paths, gpxi_read_string(in));
  if (in->failed) return gpx_fail(GPX_ERROR_IO, "the compiler's list of headers is damaged");
  return gpxi_strings_status(paths);
}

gpx_status gpxi_header_report_read(gpxi_reader *in, gpxi_header_report *report) {
  GPXI_TRY(read_paths(in, &report->folders));
  return read_paths(in, &report->headers);
}

void gpxi_header_report_free(gpxi_header_report *report) {
  gpxi_strings_free(&report->folders);
  gpxi_strings_free(&report->headers);
}

/* Encodes a compiler's results as they come, in whatever order. */
typedef struct collector {
  gpx_compile_sink sink; /* first, so that the sink is its collector */
  gpxi_buffer image, instances, signatures, warnings;
  size_t instance_count, signature_count;
  gpxi_header_report report;
} collector;

static gpx_status take_image(gpx_compile_sink *sink, const void *data, size_t size) {
  collector *all = (collector *)sink;
  gpxi_buffer_truncate(&all->image, 0);
  gpxi_buffer_add(&all->image, data, size);
  return gpxi_buffer_status(&all->image);
}

static gpx_status take_instance(gpx_compile_sink *sink, const char *name, const char *symbol) {
  collector *all = (collector *)sink;
  write_instance(&all->instances, &(gpxi_instance){name, symbol});
  all->instance_count++;
  return gpxi_buffer_status(&all->instances);
}

static gpx_status take_params(gpx_compile_sink *sink, const char *symbol, const gpx_param *params,
                              size_t count) {
  collector *all = (collector *)sink;
  write_signature(&all->signatures, &(gpxi_signature){symbol, params, count});
  all->signature_count++;
  return gpxi_buffer_status(&all->signatures);
}

static gpx_status take_warnings(gpx_compile_sink *sink, const char *text) {
  return gpxi_buffer_emit(text, &((collector *)sink)->warnings);
}

static gpx_status take_folder(gpx_compile_sink *sink, const char *path) {
  gpxi_strings *folders = &((collector *)sink)->report.folders;
  gpxi_strings_add(folders, path);
  return gpxi_strings_status(folders);
}

static gpx_status take_header(gpx_compile_sink *sink, const char *path) {
  gpxi_strings *headers = &((collector *)sink)->report.headers;
  gpxi_strings_add(headers, path);
  return gpxi_strings_status(headers);
}

static gpx_status write_collected(const collector *all, gpxi_buffer *out) {
  const gpxi_header_report *report = &all->report;
  if (all->image.failed || all->instances.failed || all->signatures.failed ||
      all->warnings.failed || report->folders.failed || report->headers.failed)
    return gpxi_no_memory();
  if (!all->image.size)
    return gpx_fail(GPX_ERROR_VENDOR, "the compiler reported success but gave no code");
  gpxi_write_strings(out, gpxi_strings_view(&report->folders), report->folders.count);
  gpxi_write_strings(out, gpxi_strings_view(&report->headers), report->headers.count);
  gpxi_write_blob(out, all->image.data, all->image.size);
  gpxi_write_u64(out, all->instance_count);
  gpxi_buffer_add(out, all->instances.data, all->instances.size);
  gpxi_write_u64(out, all->signature_count);
  gpxi_buffer_add(out, all->signatures.data, all->signatures.size);
  gpxi_write_string(out, gpxi_buffer_text(&all->warnings));
  return gpxi_buffer_status(out);
}

gpx_status gpxi_binary_compile(const gpx_backend_compiler *compiler,
                               const gpx_compile_request *request, gpxi_buffer *out) {
  collector all = {.sink = {sizeof all.sink, take_image, take_instance, take_params, take_warnings,
                            take_folder, take_header}};
  gpx_status status = compiler->compile(request, &all.sink);
  if (status == GPX_OK) status = write_collected(&all, out);
  gpxi_buffer_free(&all.image);
  gpxi_buffer_free(&all.instances);
  gpxi_buffer_free(&all.signatures);
  gpxi_buffer_free(&all.warnings);
  gpxi_header_report_free(&all.report);
  return status;
}
