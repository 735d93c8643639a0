#include "core/runtime/run/frame.h"

#include <inttypes.h>
#include <stdio.h>

const char *gpxi_shape_text(uint32_t type, const int64_t *shape, size_t rank, char *text) {
  const char *name = gpx_type_name(type);
  char *end = text + GPXI_SHAPE_TEXT_SIZE;
  char *next = text + snprintf(text, GPXI_SHAPE_TEXT_SIZE, "%s[", name ? name : "");
  for (size_t i = 0; i < rank && i < GPX_MAX_RANK; i++)
    next += snprintf(next, (size_t)(end - next), "%s%" PRId64, i ? "," : "", shape[i]);
  snprintf(next, (size_t)(end - next), "]");
  return text;
}

gpx_status gpxi_frame_measure(const gpxi_frame *frame, const gpx_expr *dimensions, size_t rank,
                              uint32_t type, int64_t *shape, uint64_t *bytes) {
  int64_t size = (int64_t)gpx_type_size(type), nonzero_size = size;
  bool bad = false;
  for (size_t i = 0; i < rank; i++) {
    GPXI_TRY(gpxi_expr_value(&dimensions[i], frame->variables, 0, &shape[i]));
    /* Even an empty array's other dimensions get multiplied, for strides. */
    bad |=
        shape[i] < 0 || __builtin_mul_overflow(nonzero_size, GPXI_MAX(shape[i], 1), &nonzero_size);
    size = shape[i] && size ? nonzero_size : 0;
  }
  *bytes = (uint64_t)size;
  if (!bad) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "the shape %s is negative or too large",
                  GPXI_SHAPE_TEXT(type, shape, rank));
}

static gpx_status place_temporary(gpxi_frame *frame, size_t index) {
  const gpx_buffer_decl *decl = &frame->entry->desc.buffers[index];
  gpxi_extent *extent = &frame->buffers[index];
  int64_t shape[GPX_MAX_RANK];
  *extent = (gpxi_extent){gpxi_own_home(frame, GPXI_ARENA), decl->arena_offset, 0};
  gpx_status status =
      gpxi_frame_measure(frame, decl->shape, decl->rank, decl->type, shape, &extent->bytes);
  if (status != GPX_OK) return gpx_fail(status, "temporary `%s`: %s", decl->name, gpx_last_error());
  if (extent->bytes <= decl->arena_bytes) return GPX_OK;
  return gpx_fail(GPX_ERROR_LIMIT,
                  "temporary `%s` would be %s, but the arena has only %" PRIu64 " bytes for it",
                  decl->name, GPXI_SHAPE_TEXT(decl->type, shape, decl->rank), decl->arena_bytes);
}

gpx_status gpxi_frame_place_buffers(gpxi_frame *frame) {
  const gpx_entry *entry = frame->entry;
  if (!frame->buffers)
    frame->buffers =
        gpxi_pool_array(&frame->pool, entry->desc.buffer_count, sizeof *frame->buffers);
  if (!frame->words)
    frame->words = gpxi_pool_array(&frame->pool, entry->body->word_count, sizeof *frame->words);
  if (!frame->buffers || !frame->words) return GPX_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < entry->argument_count; i++)
    frame->buffers[i] = (gpxi_extent){i, 0, frame->run.buffers[i].bytes};
  for (size_t i = entry->argument_count; i < entry->desc.buffer_count; i++)
    GPXI_TRY(place_temporary(frame, i));
  return GPX_OK;
}

gpx_status gpxi_frame_reserve(gpxi_frame *frame, size_t own_home, size_t bytes, bool *grew) {
  gpxi_memory *memory = &frame->own[own_home];
  if (grew) *grew = bytes > memory->bytes;
  if (bytes <= memory->bytes) return GPX_OK;
  gpx_status status = gpx_free(frame->stream, memory->address);
  *memory = (gpxi_memory){0};
  if (status == GPX_OK) status = gpx_alloc(frame->stream, bytes, &memory->address);
  if (status == GPX_OK) memory->bytes = bytes;
  frame->homes[gpxi_own_home(frame, own_home)] = memory->address;
  return status;
}
