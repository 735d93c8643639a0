/* Using what is registered. A binary becomes a module when something of it is first needed. */
#include <string.h>

#include "core/base/process.h"
#include "core/specialize/registry.h"

static gpx_status find(const void *address, gpx_registry_kind kind, gpxi_registered **entry) {
  GPXI_TRY(gpxi_process_check());
  *entry = gpxi_registry_find(address);
  if (*entry && (*entry)->item.kind == kind) return GPX_OK;
  gpx_fail(GPX_ERROR_NOT_FOUND,
           "no %s is registered at %p: register it, or link its object with gpuplex-intercept",
           kind == GPX_REGISTRY_FUNCTION ? "function" : "variable", address);
  return GPX_ERROR_NOT_FOUND;
}

static gpx_status make_module(gpxi_fat_binary *binary) {
  gpx_module *module;
  GPXI_TRY(gpxi_module_from_named_image(*binary->name ? binary->name : "the fat binary",
                                        (gpx_image){binary->item.address, binary->item.size},
                                        &module));
  module->runtime = binary->runtime.backend ? &binary->runtime : NULL;
  module->linked = binary->linked;
  module->linked_count = binary->linked_count;
  binary->module = module;
  return GPX_OK;
}

static gpx_status module_of(gpxi_fat_binary *binary, gpx_module **module) {
  pthread_mutex_lock(&binary->lock);
  gpx_status status = binary->module ? GPX_OK : make_module(binary);
  pthread_mutex_unlock(&binary->lock);
  *module = binary->module;
  return status;
}

GPXI_COLD static gpx_status make_kernel(gpxi_registered *entry) {
  gpx_module *module;
  gpx_kernel *kernel;
  GPXI_TRY(module_of(entry->binary, &module));
  GPXI_TRY(gpx_module_kernel(module, entry->item.name, &kernel));
  pthread_mutex_lock(&entry->binary->lock);
  if (!entry->kernel) {
    if (module->runtime && !kernel->host_address) {
      kernel->host_address = entry->item.address;
      kernel->has_twins = &entry->has_twins;
    }
    if (gpxi_marks_fold(entry->marks)) gpxi_marks_store(&kernel->marks, entry->marks);
    entry->kernel = kernel;
  }
  pthread_mutex_unlock(&entry->binary->lock);
  return GPX_OK;
}

gpx_status gpxi_registered_kernel(gpxi_registered *entry, gpx_kernel **kernel) {
  if (!atomic_load_explicit(&entry->kernel, memory_order_acquire)) GPXI_TRY(make_kernel(entry));
  *kernel = entry->kernel;
  return GPX_OK;
}

gpx_status gpx_registry_kernel(const void *function, gpx_kernel **kernel) {
  GPXI_REQUIRE(kernel);
  *kernel = NULL;
  gpxi_registered *entry;
  GPXI_TRY(find(function, GPX_REGISTRY_FUNCTION, &entry));
  return gpxi_registered_kernel(entry, kernel);
}

GPXI_COLD static gpx_status check_constants(gpxi_registered *entry, gpx_device *device) {
  const gpx_kernel_info *info;
  GPXI_TRY(gpx_kernel_get_info(entry->kernel, device, &info));
  for (size_t i = 0; i < entry->item.constant_count; i++) {
    gpx_constant c = entry->constants[i];
    if (c.index >= info->param_count)
      return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                      "%s was registered with a constant argument %u (from 0), but takes only %u",
                      info->name, c.index, info->param_count);
    gpx_param param = info->params[c.index];
    if (c.type.size &&
        (c.type.size != param.size || (c.type.kind && param.kind && !(c.type.kind & param.kind))))
      return gpx_fail(
          GPX_ERROR_INVALID_ARGUMENT,
          "%s was registered with another type for argument %u (from 0) than its %u-byte "
          "parameter has",
          info->name, c.index, param.size);
  }
  entry->is_checked = true;
  return GPX_OK;
}

gpx_status gpx_registry_launch(gpx_stream *stream, const void *function, gpx_dims dims,
                               const gpx_arg *args, size_t arg_count) {
  GPXI_REQUIRE(stream);
  gpxi_registered *entry;
  gpx_kernel *kernel;
  GPXI_TRY(find(function, GPX_REGISTRY_FUNCTION, &entry));
  GPXI_TRY(gpxi_registered_kernel(entry, &kernel));
  if (!entry->is_checked) GPXI_TRY(check_constants(entry, stream->device));
  return gpx_launch(stream, kernel, dims, args, arg_count);
}

static gpx_status locate(gpx_device *device, const gpxi_registered *entry, void **address) {
  const gpx_vendor_runtime *runtime = &entry->binary->runtime;
  const gpx_registry_item *item = &entry->item;
  if (runtime->backend && strcmp(runtime->backend, device->info.backend) != 0)
    return gpx_fail(GPX_ERROR_INVALID_IMAGE, "%s is a variable of the %s backend, not of %s",
                    item->name, runtime->backend, device->info.backend);
  if (runtime->backend) return runtime->variable(device, item->address, address);
  gpx_module *module;
  size_t size;
  GPXI_TRY(module_of(entry->binary, &module));
  GPXI_TRY(gpx_module_variable(module, device, item->name, address, &size));
  if (size == item->size) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s was registered with %zu bytes, but has %zu",
                  item->name, item->size, size);
}

static gpx_status find_bytes(gpx_stream *stream, const void *variable, size_t offset, size_t bytes,
                             char **start) {
  gpxi_registered *entry;
  GPXI_TRY(find(variable, GPX_REGISTRY_VARIABLE, &entry));
  size_t size = entry->item.size;
  if (offset > size || bytes > size - offset)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s has %zu bytes, so not %zu from offset %zu",
                    entry->item.name, size, bytes, offset);
  void *address = NULL;
  GPXI_TRY(locate(stream->device, entry, &address));
  *start = (char *)address + offset;
  return GPX_OK;
}

gpx_status gpx_registry_read(gpx_stream *stream, const void *variable, size_t offset, void *to,
                             size_t bytes) {
  GPXI_REQUIRE(stream);
  char *from = NULL;
  GPXI_TRY(find_bytes(stream, variable, offset, bytes, &from));
  return gpx_copy(stream, to, from, bytes);
}

gpx_status gpx_registry_write(gpx_stream *stream, const void *variable, size_t offset,
                              const void *from, size_t bytes) {
  GPXI_REQUIRE(stream);
  char *to = NULL;
  GPXI_TRY(find_bytes(stream, variable, offset, bytes, &to));
  return gpx_copy(stream, to, from, bytes);
}
