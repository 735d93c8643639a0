#include "core/gemm/stored.h"

#include "core/compile/records.h"
#include "core/gemm/source.h"

/* Raise it when a stored strategy would come to mean something else. */
enum { CHOICE_VERSION = 1 };

static gpx_status write_key(const gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                            gpxi_buffer *key) {
  const gpx_device_info *info = context->info;
  gpxi_write_string(key, "gemm choice");
  gpxi_write_u64(key, CHOICE_VERSION);
  gpxi_write_u64(key, GPXI_GEMM_INTERFACE.low);
  gpxi_write_string(key, info->backend);
  gpxi_write_string(key, info->name);
  gpxi_write_string(key, info->target);
  gpxi_write_u32(key, info->multiprocessors);
  gpxi_write_u32(key, info->warp_size);
  gpxi_gemm_write_desc(key, desc);
  /* Having no library is an identity too. */
  gpx_status status =
      context->blas.identity ? context->blas.identity(gpxi_buffer_emit, key) : GPX_OK;
  return status == GPX_OK || status == GPX_ERROR_UNAVAILABLE ? gpxi_buffer_status(key) : status;
}

bool gpxi_choice_load(const gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                      gpxi_strategy *strategy) {
  gpxi_buffer key = {0}, value = {0};
  bool found =
      write_key(context, desc, &key) == GPX_OK && gpxi_record_get(key.data, key.size, &value);
  gpxi_reader in = {.next = value.data, .left = value.size};
  if (found) gpxi_strategy_read(&in, strategy);
  gpxi_buffer_free(&key);
  gpxi_buffer_free(&value);
  return found && !in.failed && strategy->kind != GPXI_STRATEGY_NO_PRODUCT;
}

gpx_status gpxi_choice_store(const gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                             const gpxi_strategy *strategy) {
  gpxi_buffer key = {0}, value = {0};
  gpxi_strategy_write(&value, strategy);
  gpx_status status = write_key(context, desc, &key);
  if (status == GPX_OK) status = gpxi_buffer_status(&value);
  if (status == GPX_OK) status = gpxi_record_put(key.data, key.size, value.data, value.size);
  gpxi_buffer_free(&key);
  gpxi_buffer_free(&value);
  return status;
}
