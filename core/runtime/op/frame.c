#include "core/runtime/op/frame.h"

#include <inttypes.h>

static gpx_status locate_temporary(gpxi_frame *frame, size_t index) {
  const gpx_buffer_decl *decl = &frame->entry->desc.buffers[index];
  gpxi_slice *slice = &frame->buffers[index];
  int64_t shape[GPX_MAX_RANK];
  *slice = (gpxi_slice){gpxi_scratch_allocation(frame, GPXI_ARENA), decl->arena_offset, 0};
  gpx_status status = gpxi_shape_evaluate(frame->variables, decl->shape, decl->rank, decl->type,
                                          shape, &slice->bytes);
  if (status != GPX_OK) return gpx_fail(status, "temporary `%s`: %s", decl->name, gpx_last_error());
  if (slice->bytes <= decl->arena_bytes) return GPX_OK;
  return gpx_fail(GPX_ERROR_LIMIT,
                  "temporary `%s` would be %s, but the arena has only %" PRIu64 " bytes for it",
                  decl->name, GPXI_SHAPE_TEXT(decl->type, shape, decl->rank), decl->arena_bytes);
}

gpx_status gpxi_frame_reset_buffers(gpxi_frame *frame) {
  const gpx_entry *entry = frame->entry;
  if (!frame->buffers)
    frame->buffers =
        gpxi_pool_array(&frame->pool, entry->desc.buffer_count, sizeof *frame->buffers);
  if (!frame->words)
    frame->words = gpxi_pool_array(&frame->pool, entry->body->word_count, sizeof *frame->words);
  if (!frame->buffers || !frame->words) return GPX_ERROR_OUT_OF_MEMORY;
  for (size_t i = 0; i < entry->argument_count; i++)
    frame->buffers[i] = (gpxi_slice){i, 0, frame->run.buffers[i].bytes};
  for (size_t i = entry->argument_count; i < entry->desc.buffer_count; i++)
    GPXI_TRY(locate_temporary(frame, i));
  return GPX_OK;
}

gpx_status gpxi_frame_reserve(gpxi_frame *frame, size_t which, size_t bytes, bool *grew) {
  gpxi_memory *memory = &frame->scratch[which];
  if (grew) *grew = bytes > memory->bytes;
  if (bytes <= memory->bytes) return GPX_OK;
  gpx_status status = gpx_free(frame->stream, memory->address);
  *memory = (gpxi_memory){0};
  if (status == GPX_OK) status = gpx_alloc(frame->stream, bytes, &memory->address);
  if (status == GPX_OK) memory->bytes = bytes;
  frame->addresses[gpxi_scratch_allocation(frame, which)] = memory->address;
  return status;
}
