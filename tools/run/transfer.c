/* Moving the buffers to the device, and the results to their files. */
#include "gpuplex/memory.h"
#include "tools/run/arguments.h"

gpx_status arguments_upload(arguments *args, gpx_stream *stream) {
  for (size_t i = 0; i < args->buffer_count; i++) {
    const buffer_argument *buffer = &args->buffers[i];
    gpx_buffer *memory = &args->memory[i];
    *memory = (gpx_buffer){
        .bytes = buffer->array.bytes, .shape = buffer->shape, .rank = buffer->array.rank};
    if (!memory->bytes) continue;
    GPXI_TRY(gpx_alloc(stream, memory->bytes, &memory->data));
    GPXI_TRY(buffer->decl->access & GPX_ACCESS_READ
                 ? gpx_copy(stream, memory->data, buffer->array.data, memory->bytes)
                 : gpx_fill(stream, memory->data, &(char){0}, 1, memory->bytes));
  }
  return gpx_stream_sync(stream);
}

static gpx_status download(buffer_argument *buffer, const gpx_buffer *memory, gpx_stream *stream) {
  gpxi_buffer_truncate(&buffer->file, 0);
  npy_write_header(&buffer->file, &buffer->array);
  buffer->array.data = gpxi_buffer_extend(&buffer->file, memory->bytes);
  GPXI_TRY(gpxi_buffer_status(&buffer->file));
  return memory->bytes ? gpx_copy(stream, buffer->array.data, memory->data, memory->bytes) : GPX_OK;
}

static gpx_status commit_all(arguments *args, gpx_access access) {
  for (buffer_argument *at = args->buffers; at < args->buffers + args->buffer_count; at++)
    if (at->decl->access == access) GPXI_TRY(gpxi_replacement_commit(&at->replacement));
  return GPX_OK;
}

gpx_status arguments_save(arguments *args, gpx_stream *stream) {
  for (size_t i = 0; i < args->buffer_count; i++)
    if (args->buffers[i].decl->access & GPX_ACCESS_WRITE)
      GPXI_TRY(download(&args->buffers[i], &args->memory[i], stream));
  GPXI_TRY(gpx_stream_sync(stream));
  for (buffer_argument *at = args->buffers; at < args->buffers + args->buffer_count; at++)
    if (at->decl->access & GPX_ACCESS_WRITE)
      GPXI_TRY(gpxi_replacement_write(&at->replacement, at->path, at->file.data, at->file.size));
  /* The inputs come last, so that the run can be repeated if a result cannot be renamed. */
  GPXI_TRY(commit_all(args, GPX_ACCESS_WRITE));
  return commit_all(args, GPX_ACCESS_READ_WRITE);
}

void arguments_free_memory(arguments *args, gpx_stream *stream) {
  gpx_stream_sync(stream); /* after a failure, a copy may still be using a file's bytes */
  for (size_t i = 0; i < args->buffer_count; i++) gpx_free(stream, args->memory[i].data);
}
