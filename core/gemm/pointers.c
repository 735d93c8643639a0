/* Checks the matrices behind arrays of pointers: each is there and aligned, and no output shares a
 * byte with another output or with an input. The outputs' runs of bytes are sorted, and each run of
 * each input is looked up among them, so the answer is exact however the matrices interleave. */
#include <inttypes.h>
#include <stdlib.h>

#include "core/gemm/args.h"
#include "core/gemm/source.h"

#define REFUSE(...) gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "gpx_gemm_args." __VA_ARGS__)

/* All that the check needs, since it may run after the call has returned. */
typedef struct batch {
  gpx_gemm_desc desc;
  gpx_blas_call call;
  bool swapped, multiplies;
} batch;

/* How a matrix lies in memory: as `count` runs of `bytes`, `pitch` bytes apart. */
typedef struct layout {
  size_t bytes, count, pitch, alignment;
} layout;

typedef struct operand {
  const char *field;
  const void *const *pointers; /* NULL if it is not read */
  layout layout;
} operand;

/* The runs of all the outputs, which have one length. */
typedef struct outputs {
  uintptr_t *starts; /* ascending */
  size_t count, bytes;
} outputs;

static layout layout_of(const gpx_gemm_desc *desc, gpxi_matrix matrix, uint32_t type) {
  size_t size = gpx_type_size(type), columns = (size_t)matrix.columns;
  size_t alignment = desc->flags & GPX_GEMM_ALIGNED_POINTERS ? GPXI_GEMM_ALIGNMENT : size;
  layout l = {(size_t)matrix.rows * size, columns, (size_t)matrix.ld * size, alignment};
  return l.bytes == l.pitch ? (layout){l.bytes * columns, 1, 0, alignment} : l;
}

static gpx_status check_pointer(const operand *o, int64_t i) {
  const void *pointer = o->pointers[i];
  if (!pointer) return REFUSE("%s[%" PRId64 "] is NULL: this GEMM needs it", o->field, i);
  if ((uintptr_t)pointer % o->layout.alignment == 0) return GPX_OK;
  return REFUSE("%s[%" PRId64 "] is %p: it must be a multiple of %zu", o->field, i, pointer,
                o->layout.alignment);
}

static int ascending(const void *a, const void *b) {
  uintptr_t x = *(const uintptr_t *)a, y = *(const uintptr_t *)b;
  return (x > y) - (x < y);
}

static gpx_status list_outputs(const operand *d, int64_t count, outputs *all) {
  bool sorted = true;
  for (int64_t i = 0; i < count; i++) {
    GPXI_TRY(check_pointer(d, i));
    for (size_t run = 0; run < d->layout.count; run++) {
      uintptr_t start = (uintptr_t)d->pointers[i] + run * d->layout.pitch;
      sorted = sorted && (!all->count || all->starts[all->count - 1] <= start);
      all->starts[all->count++] = start;
    }
  }
  if (!sorted) qsort(all->starts, all->count, sizeof *all->starts, ascending);
  for (size_t i = 1; i < all->count; i++)
    if (all->starts[i] - all->starts[i - 1] < all->bytes)
      return REFUSE("d points to matrices that overlap: give each output memory of its own");
  return GPX_OK;
}

static bool run_overlaps(const outputs *all, uintptr_t start, size_t bytes) {
  size_t low = 0, high = all->count; /* toward the first output that starts after the run */
  if (start + bytes <= all->starts[0] || start >= all->starts[high - 1] + all->bytes) return false;
  while (low < high) {
    size_t middle = low + (high - low) / 2;
    if (all->starts[middle] < start + bytes) low = middle + 1;
    else high = middle;
  }
  return all->starts[low - 1] + all->bytes > start;
}

static bool overlaps(const outputs *all, const void *matrix, layout l) {
  for (size_t run = 0; run < l.count; run++)
    if (run_overlaps(all, (uintptr_t)matrix + run * l.pitch, l.bytes)) return true;
  return false;
}

/* `may_equal` is the array whose matrices this operand's may exactly be, or NULL. */
static gpx_status check_input(const outputs *all, const operand *o, int64_t count,
                              const void *const *may_equal) {
  if (!o->pointers) return GPX_OK;
  if (run_overlaps(all, (uintptr_t)o->pointers, (size_t)count * sizeof *o->pointers))
    return REFUSE("%s lies in an output: the array of pointers would be overwritten", o->field);
  for (int64_t i = 0; i < count; i++) {
    GPXI_TRY(check_pointer(o, i));
    if (may_equal && o->pointers[i] == may_equal[i]) continue;
    if (overlaps(all, o->pointers[i], o->layout))
      return REFUSE("%s[%" PRId64 "] overlaps an output: give each output memory of its own, or "
                    "exactly its C's",
                    o->field, i);
  }
  return GPX_OK;
}

static gpx_status check_inputs(const batch *b, const operand *d, const outputs *all) {
  const gpx_gemm_desc *g = &b->desc;
  const operand a_side = {b->swapped ? "b" : "a", b->multiplies ? b->call.a : NULL,
                          layout_of(g, gpxi_matrix_a(g), g->type)};
  const operand b_side = {b->swapped ? "a" : "b", b->multiplies ? b->call.b : NULL,
                          layout_of(g, gpxi_matrix_b(g), g->type)};
  const operand c = {"c", b->call.c, layout_of(g, gpxi_matrix_c(g), g->c_type)};
  GPXI_TRY(check_input(all, &a_side, g->batch_count, NULL));
  GPXI_TRY(check_input(all, &b_side, g->batch_count, NULL));
  GPXI_TRY(
      check_input(all, &c, g->batch_count, g->ldc == g->ldd || g->n == 1 ? d->pointers : NULL));
  GPXI_TRY(check_input(all, d, g->batch_count, d->pointers));
  size_t size = gpx_type_size(g->c_type);
  layout biases = {(size_t)gpxi_matrix_bias(g).rows * size,
                   g->stride_bias ? (size_t)g->batch_count : 1, (size_t)g->stride_bias * size,
                   size};
  if (!g->bias || !overlaps(all, b->call.bias, biases)) return GPX_OK;
  return REFUSE("bias overlaps an output: give each output memory of its own");
}

static gpx_status check_batch(void *data) {
  const batch *b = data;
  const gpx_gemm_desc *g = &b->desc;
  const operand d = {"d", b->call.d, layout_of(g, gpxi_matrix_d(g), g->c_type)};
  outputs all = {reallocarray(NULL, (size_t)g->batch_count, d.layout.count * sizeof *all.starts), 0,
                 d.layout.bytes};
  if (!all.starts) return gpxi_no_memory();
  gpx_status status = list_outputs(&d, g->batch_count, &all);
  if (status == GPX_OK && all.count) status = check_inputs(b, &d, &all);
  free(all.starts);
  return status;
}

gpx_status gpxi_gemm_check_pointers(const gpxi_gemm_context *context, gpx_stream *stream,
                                    const gpx_gemm_desc *desc, bool swapped,
                                    const gpx_blas_call *call, gpxi_call_kind kind) {
  if (!context->blas.queue_check || gpxi_gemm_is_empty(desc)) return GPX_OK;
  batch b = {*desc, *call, swapped, kind != GPXI_CALL_NO_PRODUCT};
  bool idle;
  GPXI_TRY(gpx_stream_query(stream, &idle));
  if (idle) return check_batch(&b);
  return context->blas.queue_check(stream->device->handle, stream->native, check_batch, &b,
                                   sizeof b);
}
