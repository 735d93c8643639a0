/* The memory of __managed__ variables. */
#include <stdlib.h>

#include "frontends/cuda/binaries/binary.h"
#include "gpuplex/memory.h"

static gpx_status allocate(managed *memory, const void *initial, size_t size, size_t alignment) {
  gpx_device *device;
  GPXI_TRY(gpx_device_open(NULL, &device));
  binaries_outlast_exit();
  /* Kernels and the host can both reach pinned memory too. */
  bool can_manage = gpx_device_get_info(device)->capabilities & GPX_CAN_MANAGE_MEMORY;
  gpx_status status = gpx_stream_create(device, &memory->stream);
  gpx_device_release(device);
  GPXI_TRY(status);
  GPXI_TRY(gpx_alloc_kind(memory->stream, can_manage ? GPX_MEMORY_MANAGED : GPX_MEMORY_PINNED,
                          size + alignment - 1, &memory->allocation));
  memory->address = (void *)gpxi_round_up((uintptr_t)memory->allocation, alignment);
  GPXI_TRY(gpx_copy(memory->stream, memory->address, initial, size));
  return gpx_stream_sync(memory->stream);
}

managed *managed_create(const void *initial, size_t size, size_t alignment) {
  managed *memory = gpxi_duplicate(&(managed){.references = 1}, sizeof *memory);
  if (!memory || allocate(memory, initial, size, alignment) == GPX_OK) return memory;
  managed_release(memory);
  return NULL;
}

void managed_release(managed *memory) {
  if (!memory || --memory->references) return;
  if (memory->allocation) gpx_free(memory->stream, memory->allocation);
  gpx_stream_release(memory->stream);
  free(memory);
}

static gpx_status bind(const binary_symbol *symbol, gpx_module *module, gpx_device *device,
                       gpx_stream **stream) {
  if (!symbol->managed)
    return gpx_fail(GPX_ERROR_UNAVAILABLE,
                    "the __managed__ variable %s got no memory from the default device when the "
                    "program started",
                    symbol->name);
  void *pointer;
  GPXI_TRY(gpx_module_variable(module, device, symbol->name, &pointer, NULL));
  if (!*stream) GPXI_TRY(gpx_stream_create(device, stream));
  return gpx_copy(*stream, pointer, &symbol->address, sizeof symbol->address);
}

gpx_status managed_bind(const binary *code, gpx_module *module, gpx_device *device) {
  gpx_stream *stream = NULL;
  gpx_status status = GPX_OK;
  for (const binary_symbol *each = code->symbols; each && status == GPX_OK; each = each->next)
    if (each->kind == SYMBOL_MANAGED) status = bind(each, module, device, &stream);
  if (stream && status == GPX_OK) status = gpx_stream_sync(stream);
  gpx_stream_release(stream);
  return status;
}
