#include "backends/host/image/image.h"

#include <stdlib.h>
#include <string.h>

#include "backends/common/elf_file.h"
#include "backends/host/image/target.h"
#include "core/base/hash.h"

static const gpxi_file_format format = {"GPXHOST\n", 1, "host image"};

enum { LEAST_ITEM_BYTES = 16 };

gpx_status host_image_add_kernel(host_image *image, host_kernel kernel) {
  GPXI_TRY(gpxi_reserve(&image->kernels, &image->kernel_capacity, image->kernel_count + 1,
                        sizeof kernel));
  image->kernels[image->kernel_count++] = kernel;
  return GPX_OK;
}

gpx_status host_image_add_variable(host_image *image, host_variable variable) {
  GPXI_TRY(gpxi_reserve(&image->variables, &image->variable_capacity, image->variable_count + 1,
                        sizeof variable));
  image->variables[image->variable_count++] = variable;
  return GPX_OK;
}

struct gpx_host_param host_kernel_param(const host_kernel *kernel, size_t index) {
  struct gpx_host_param param;
  memcpy(&param, (const char *)kernel->params + index * sizeof param, sizeof param);
  return param;
}

void host_image_free(host_image *image) {
  free(image->kernels);
  free(image->variables);
}

gpx_status host_image_write(const host_image *image, gpxi_buffer *bytes) {
  gpxi_seal_begin(bytes, &format);
  gpxi_write_u32(bytes, GPX_HOST_ABI);
  gpxi_write_string(bytes, image->target);
  gpxi_write_u32(bytes, image->has_line_info);
  gpxi_write_blob(bytes, image->library.data, image->library.size);
  gpxi_write_u64(bytes, image->kernel_count);
  for (size_t i = 0; i < image->kernel_count; i++) {
    const host_kernel *kernel = &image->kernels[i];
    gpxi_write_string(bytes, kernel->symbol);
    gpxi_write_u64(bytes, kernel->entries);
    gpxi_write_u64(bytes, kernel->static_shared_bytes);
    gpxi_write_u32(bytes, kernel->max_block_threads);
    gpxi_write_u32(bytes, kernel->param_count);
    gpxi_buffer_add(bytes, kernel->params, kernel->param_count * sizeof(struct gpx_host_param));
  }
  gpxi_write_u64(bytes, image->variable_count);
  for (size_t i = 0; i < image->variable_count; i++) {
    gpxi_write_string(bytes, image->variables[i].symbol);
    gpxi_write_u64(bytes, image->variables[i].address);
    gpxi_write_u64(bytes, image->variables[i].size);
  }
  return gpxi_seal_end(bytes);
}

static gpx_status refuse(const char *what) {
  gpx_fail(GPX_ERROR_INVALID_IMAGE, "%s", what);
  return GPX_ERROR_INVALID_IMAGE;
}

static gpx_status read_symbols(gpxi_reader *in, host_image *image) {
  for (size_t left = gpxi_read_count(in, LEAST_ITEM_BYTES); left; left--) {
    host_kernel kernel = {.symbol = gpxi_read_string(in)};
    kernel.entries = gpxi_read_u64(in);
    kernel.static_shared_bytes = gpxi_read_u64(in);
    kernel.max_block_threads = gpxi_read_u32(in);
    kernel.param_count = gpxi_read_u32(in);
    kernel.params = gpxi_read_bytes(in, kernel.param_count * sizeof(struct gpx_host_param));
    GPXI_TRY(host_image_add_kernel(image, kernel));
  }
  for (size_t left = gpxi_read_count(in, LEAST_ITEM_BYTES); left; left--) {
    host_variable variable = {.symbol = gpxi_read_string(in)};
    variable.address = gpxi_read_u64(in);
    variable.size = gpxi_read_u64(in);
    GPXI_TRY(host_image_add_variable(image, variable));
  }
  return in->failed ? refuse("a damaged host image") : GPX_OK;
}

gpx_status host_image_read(gpx_image bytes, host_image *image) {
  if (elf_has_magic(bytes)) return refuse("an ELF file, such as a GPU's code, not a host image");
  if (!gpxi_has_magic(bytes.data, bytes.size, &format)) return refuse("not a host image");
  gpxi_reader in = {0};
  gpx_status status = gpxi_unseal(bytes.data, bytes.size, &format, NULL, &in);
  if (status != GPX_OK && status != GPX_ERROR_UNSUPPORTED) return refuse("a damaged host image");
  if (status == GPX_OK) image->abi = gpxi_read_u32(&in);
  if (image->abi < 1 || image->abi > GPX_HOST_ABI)
    return refuse("a host image from a later release of gpuplex");
  image->target = gpxi_read_string(&in);
  image->has_line_info = gpxi_read_u32(&in);
  image->library.data = gpxi_read_blob(&in, &image->library.size);
  return read_symbols(&in, image);
}

static gpx_status rank_target(const char *image_target, const char *target, uint32_t *rank) {
  host_target code, machine;
  GPXI_TRY(host_target_parse(target, &machine));
  if (host_target_parse(image_target, &code) != GPX_OK || !host_target_runs_on(code, machine))
    return gpx_fail(GPX_ERROR_INVALID_IMAGE, "a host image for %s", image_target);
  /* A device that checks would rather compile the source than run code that it cannot check. */
  *rank = (code.is_checked == machine.is_checked ? GPX_RANK_NATIVE : GPX_RANK_PORTABLE) +
          (uint32_t)code.level;
  return GPX_OK;
}

static gpx_status rank_image(gpx_image bytes, const char *target, uint32_t *rank) {
  host_image image = {0};
  gpx_status status = host_image_read(bytes, &image);
  if (status == GPX_OK) status = rank_target(image.target, target, rank);
  host_image_free(&image);
  return status;
}

static gpx_status reflect_kernel(const host_kernel *kernel, gpx_symbol_sink *sink) {
  gpx_param *params = calloc(kernel->param_count + (size_t)1, sizeof *params);
  if (!params) return gpxi_no_memory();
  for (size_t i = 0; i < kernel->param_count; i++) {
    struct gpx_host_param param = host_kernel_param(kernel, i);
    params[i] = (gpx_param){param.size, param.kind};
  }
  gpx_status status = sink->kernel(sink, kernel->symbol, params, kernel->param_count);
  free(params);
  return status;
}

static gpx_status reflect_image(gpx_image bytes, const char *target, gpx_symbol_sink *sink) {
  (void)target;
  host_image image = {0};
  gpx_status status = host_image_read(bytes, &image);
  for (size_t i = 0; status == GPX_OK && i < image.kernel_count; i++)
    status = reflect_kernel(&image.kernels[i], sink);
  for (size_t i = 0; status == GPX_OK && i < image.variable_count; i++)
    status = sink->variable(sink, image.variables[i].symbol, image.variables[i].size);
  host_image_free(&image);
  return status;
}

const gpx_backend_images host_images = {
    .struct_size = sizeof host_images, .rank = rank_image, .reflect = reflect_image};
