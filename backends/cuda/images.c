/* The three forms of NVIDIA's code behind one table. */
#include "backends/cuda/images.h"

#include "backends/common/elf_file.h"
#include "backends/cuda/cubin.h"
#include "backends/cuda/fatbin.h"
#include "backends/cuda/folders.h"
#include "backends/cuda/ptx.h"
#include "backends/cuda/variant.h"

static gpx_image image_of(const gpxi_buffer *buffer) {
  return (gpx_image){buffer->data, buffer->size};
}

static int toolkit_major(gpx_image plain) {
  return elf_has_magic(plain) ? cubin_toolkit_major(plain) : ptx_toolkit_major(plain);
}

static bool is_too_new(gpx_image plain) {
  int driver = cuda_driver_major();
  return driver && toolkit_major(plain) > driver;
}

/* Code that this machine's driver cannot load comes last, behind the source, but is not refused:
 * it may be on its way into a package for another machine. */
static gpx_status rank_plain(gpx_image image, cuda_arch device, uint32_t *rank) {
  if (elf_has_magic(image)) GPXI_TRY(cubin_rank(image, device, rank));
  else if (ptx_has_magic(image)) GPXI_TRY(ptx_rank(image, device, rank));
  else return gpx_fail(GPX_ERROR_INVALID_IMAGE, "not a cubin, PTX or a fatbin");
  if (is_too_new(image)) *rank = 1;
  return GPX_OK;
}

static gpx_status rank_fatbin(gpx_image fatbin, cuda_arch device, uint32_t *rank) {
  fatbin_entry entry;
  GPXI_TRY(fatbin_find(fatbin, device, &entry));
  gpxi_buffer code = {0};
  gpx_status status = fatbin_unpack(&entry, &code);
  if (status == GPX_OK) {
    status = rank_plain(image_of(&code), device, rank);
    if (status == GPX_ERROR_INVALID_IMAGE)
      gpx_fail(status, "a fatbin whose best entry is %s", gpx_last_error());
  }
  gpxi_buffer_free(&code);
  return status;
}

static gpx_status rank_image(gpx_image image, const char *target, uint32_t *rank) {
  cuda_arch device;
  GPXI_TRY(arch_of_target(target, &device));
  return fatbin_has_magic(image) ? rank_fatbin(image, device, rank)
                                 : rank_plain(image, device, rank);
}

static gpx_status reflect_plain(gpx_image image, gpx_symbol_sink *sink) {
  return elf_has_magic(image) ? cubin_reflect(image, sink) : ptx_reflect(image, sink);
}

/* Adds the code of the fatbin's best entry for `target` to the empty `code`. */
static gpx_status unpack_best(gpx_image fatbin, const char *target, fatbin_entry *entry,
                              gpxi_buffer *code) {
  cuda_arch device;
  GPXI_TRY(arch_of_target(target, &device));
  GPXI_TRY(fatbin_find(fatbin, device, entry));
  return fatbin_unpack(entry, code);
}

static gpx_status reflect_image(gpx_image image, const char *target, gpx_symbol_sink *sink) {
  if (!fatbin_has_magic(image)) return reflect_plain(image, sink);
  fatbin_entry entry;
  gpxi_buffer code = {0};
  gpx_status status = unpack_best(image, target, &entry, &code);
  if (status == GPX_OK) status = reflect_plain(image_of(&code), sink);
  gpxi_buffer_free(&code);
  return status;
}

static gpx_status check_not_too_new(gpx_image plain) {
  if (!is_too_new(plain)) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_IMAGE,
                  "its code was compiled by CUDA %d, and the driver is for CUDA %d: update the "
                  "driver, or compile with a toolkit or an NVRTC of the driver's version",
                  toolkit_major(plain), cuda_driver_major());
}

gpx_status images_prepare_load(gpx_image image, const char *target, gpxi_buffer *repacked) {
  if (!fatbin_has_magic(image)) return check_not_too_new(image);
  fatbin_entry entry;
  gpxi_buffer code = {0};
  gpx_status status = unpack_best(image, target, &entry, &code);
  if (status == GPX_OK) status = check_not_too_new(image_of(&code));
  if (status == GPX_OK && entry.member_header.size)
    status = fatbin_of_member(&entry, image_of(&code), repacked);
  gpxi_buffer_free(&code);
  return status;
}

const gpx_backend_images plugin_images = {
    .struct_size = sizeof plugin_images,
    .rank = rank_image,
    .reflect = reflect_image,
    .specialize = variant_write,
    .bind_variables = cubin_bind_variables,
};
