/* Finding and launching the kernels of gpuplex/cudart/blas_kernels.cu. */
#include "frontends/cuda/binaries/binaries.h"
#include "frontends/cuda/blas/blas.h"

static const char header_text[] = {
#include "frontends/cuda/include/gpuplex/cudart/blas_kernels.h.inc"
};
static const char source_text[] = {
#include "frontends/cuda/include/gpuplex/cudart/blas_kernels.cu.inc"
};

static pthread_rwlock_t lock = PTHREAD_RWLOCK_INITIALIZER;
static gpx_blas_linked *all_linked; /* the oldest first, as it is the last to be unloaded */
static gpx_module *from_source;

void gpuplex_blas_add_kernels(gpx_blas_linked *linked) {
  if (linked->version != GPX_BLAS_VERSION) return;
  pthread_rwlock_wrlock(&lock);
  gpx_blas_linked **link = &all_linked;
  while (*link) link = &(*link)->next;
  *link = linked;
  pthread_rwlock_unlock(&lock);
}

void gpuplex_blas_remove_kernels(gpx_blas_linked *linked) {
  pthread_rwlock_wrlock(&lock);
  gpx_blas_linked **link = &all_linked;
  while (*link && *link != linked) link = &(*link)->next;
  if (*link) *link = linked->next;
  pthread_rwlock_unlock(&lock);
}

static gpx_status find_in_source(gpx_blas_kernel which, gpx_kernel **kernel) {
#define NAME(name, function) "gpuplex_blas::blas_" #name,
  static const char *const names[] = {GPX_BLAS_KERNELS(NAME)};
  const gpx_module_options options = {
      .struct_size = sizeof options,
      .name = "blas_kernels.cu",
      .options = (const char *const[]){"-DGPX_OWN_HEADERS"},
      .option_count = 1,
      .headers = &(gpx_header){"gpuplex/cudart/blas_kernels.h", header_text},
      .header_count = 1};
  pthread_rwlock_wrlock(&lock);
  gpx_status status =
      from_source ? GPX_OK : gpx_module_from_source(source_text, &options, &from_source);
  pthread_rwlock_unlock(&lock);
  return status != GPX_OK ? status : gpx_module_kernel(from_source, names[which], kernel);
}

static gpx_status find(gpx_blas_kernel which, gpx_device *device, gpx_kernel **kernel) {
  const gpx_kernel_info *info;
  gpx_status status = GPX_ERROR_NOT_FOUND;
  pthread_rwlock_rdlock(&lock);
  for (const gpx_blas_linked *at = all_linked; at && status != GPX_OK; at = at->next)
    status = binaries_find_kernel(at->kernels[which], device, kernel, &info);
  pthread_rwlock_unlock(&lock);
  if (status == GPX_OK) return GPX_OK;
  GPXI_TRY(find_in_source(which, kernel));
  status = gpx_kernel_get_info(*kernel, device, &info);
  if (status != GPX_ERROR_UNAVAILABLE) return status;
  return gpx_fail(status, "%s. To need no compiler, link the program with gpuplex-cc and -lcublas",
                  gpx_last_error());
}

static gpx_blas_kernel kernel_for(const gpx_blas_task *task) {
  if (task->operation > GPX_BLAS_PRODUCT) return gpx_blas_kernel_reduce;
  bool multiplies = task->operation == GPX_BLAS_PRODUCT;
  switch (task->out.type) {
  case GPX_BLAS_F64: return multiplies ? gpx_blas_kernel_product_f64 : gpx_blas_kernel_map_f64;
  case GPX_BLAS_CF32: return multiplies ? gpx_blas_kernel_product_cf32 : gpx_blas_kernel_map_cf32;
  case GPX_BLAS_CF64: return multiplies ? gpx_blas_kernel_product_cf64 : gpx_blas_kernel_map_cf64;
  case GPX_BLAS_I32: return gpx_blas_kernel_product_i32;
  default: return multiplies ? gpx_blas_kernel_product_f32 : gpx_blas_kernel_map_f32;
  }
}

static gpx_dims dims_for(const gpx_blas_task *task) {
  const uint64_t rows = (uint64_t)task->rows, columns = (uint64_t)task->columns, most = UINT16_MAX;
  if (task->operation > GPX_BLAS_PRODUCT) {
    uint64_t blocks = task->is_last_stage || !rows ? 1 : gpxi_ceil_div(rows, GPX_BLAS_CHUNK);
    return gpx_dims_1d(blocks * GPX_BLAS_THREADS, GPX_BLAS_THREADS);
  }
  const bool multiplies = task->operation == GPX_BLAS_PRODUCT;
  const uint64_t threads = gpxi_ceil_div(rows, multiplies ? 1 : GPX_BLAS_AT_ONCE);
  gpx_dims dims =
      gpx_dims_1d(threads, (uint32_t)GPXI_MIN(gpxi_round_up(threads, 32), GPX_BLAS_THREADS));
  dims.grid[1] = GPXI_MIN(gpxi_ceil_div(columns, multiplies ? GPX_BLAS_COLUMNS : 1), most);
  dims.grid[2] = multiplies ? GPXI_MIN((uint64_t)task->batches, most) : 1;
  return dims;
}

gpx_status blas_launch(gpx_stream *stream, const gpx_blas_task *task) {
  gpx_kernel *kernel;
  GPXI_TRY(find(kernel_for(task), gpx_stream_device(stream), &kernel));
  return gpx_launch(stream, kernel, dims_for(task), &(gpx_arg){task, sizeof *task, GPX_ARG_ANY}, 1);
}
