/* A product goes to gpx_gemm(). A plain kernel takes the few that it cannot do: vectors that run
 * backwards, and whatever needs a kernel compiled on a machine without a compiler. */
#include "frontends/cuda/blas/product.h"

typedef struct product {
  gpx_blas_task task;
  uint64_t flags;
} product;

/* Describes the operand as a matrix in `order` or as the transpose of one. The stride along an axis
 * of one element does not matter. */
static bool find_layout(const gpx_blas_operand *o, long long rows, long long columns,
                        gpx_order order, uint32_t *op, int64_t *leading) {
  const long long strides[] = {o->row, o->column}, sizes[] = {rows, columns};
  for (unsigned transposed = 0; transposed < 2; transposed++) {
    const unsigned inner = order ^ transposed, outer = !inner;
    if (strides[inner] != 1 && sizes[inner] > 1) continue;
    if (strides[outer] < sizes[inner] && sizes[outer] > 1) continue;
    *op = (transposed ? GPX_OP_TRANSPOSE : 0U) | (o->is_conjugated ? GPX_OP_CONJUGATE : 0U);
    *leading = GPXI_MAX(GPXI_MAX(strides[outer], sizes[inner]), 1);
    return true;
  }
  return false;
}

static bool describe(const product *p, gpx_gemm_desc *desc) {
  const gpx_blas_task *t = &p->task;
  const gpx_order order = t->out.row == 1 || t->rows == 1 ? GPX_COLUMN_MAJOR : GPX_ROW_MAJOR;
  *desc = (gpx_gemm_desc){.struct_size = sizeof *desc,
                          .type = (uint32_t)t->x.type,
                          .c_type = (uint32_t)t->out.type,
                          .order = order,
                          .flags = p->flags,
                          .m = t->rows,
                          .n = t->columns,
                          .k = t->depth};
  if (t->has_pointers || t->batches > 1) {
    desc->batching = t->has_pointers ? GPX_BATCH_POINTERS : GPX_BATCH_STRIDED;
    desc->batch_count = t->batches;
    desc->stride_a = t->x.batch;
    desc->stride_b = t->y.batch;
    desc->stride_c = t->out.batch;
  }
  uint32_t op_c;
  return find_layout(&t->x, t->rows, t->depth, order, &desc->op_a, &desc->lda) &&
         find_layout(&t->y, t->depth, t->columns, order, &desc->op_b, &desc->ldb) &&
         find_layout(&t->out, t->rows, t->columns, order, &op_c, &desc->ldc) && !op_c;
}

static gpx_status queue_whole(gpx_stream *stream, const product *p) {
  const gpx_blas_task *t = &p->task;
  gpx_gemm_desc desc;
  if (!describe(p, &desc)) return blas_launch(stream, t);
  const gpx_gemm_args args = {.struct_size = sizeof args,
                              .a = t->x.data,
                              .b = t->y.data,
                              .d = t->out.data,
                              .alpha = &(gpx_scalar){t->alpha.real, t->alpha.imag},
                              .beta = &(gpx_scalar){t->beta.real, t->beta.imag}};
  gpx_status status = gpx_gemm_with(stream, &desc, &args);
  return status == GPX_ERROR_UNAVAILABLE ? blas_launch(stream, t) : status;
}

static void advance(gpx_blas_operand *o) {
  if (o->data) o->data = (char *)o->data + o->batch * (long long)gpx_type_size((gpx_type)o->type);
}

/* cuBLAS takes any strides between matrices, and gpx_gemm() only those of a regular batch. */
static gpx_status queue_one_by_one(gpx_stream *stream, product p) {
  const long long count = p.task.batches;
  p.task.batches = 1;
  for (long long i = 0; i < count; i++) {
    GPXI_TRY(queue_whole(stream, &p));
    advance(&p.task.x);
    advance(&p.task.y);
    advance(&p.task.out);
  }
  return GPX_OK;
}

/* gpx_gemm() wants its scalars on the host, so this waits for the stream. */
static gpx_status fetch(gpx_stream *stream, gpx_blas_scalar *scalar) {
  if (!scalar->on_device) return GPX_OK;
  const gpx_type type = (gpx_type)scalar->type;
  double value[2];
  GPXI_TRY(gpx_copy(stream, value, scalar->on_device, gpx_type_size(type)));
  GPXI_TRY(gpx_stream_sync(stream));
  *scalar = blas_scalar_at(value, type);
  return GPX_OK;
}

static gpx_status queue(gpx_stream *stream, const void *payload) {
  product p = *(const product *)payload;
  GPXI_TRY(fetch(stream, &p.task.alpha));
  GPXI_TRY(fetch(stream, &p.task.beta));
  gpx_status status = queue_whole(stream, &p);
  bool is_strided = !p.task.has_pointers && p.task.batches > 1;
  return status == GPX_ERROR_INVALID_ARGUMENT && is_strided ? queue_one_by_one(stream, p) : status;
}

cudaError_t blas_multiply(rt_stream *stream, const gpx_blas_task *task, uint64_t flags) {
  const bool multiplies = task->depth && (task->alpha.real != 0 || task->alpha.imag != 0);
  RT_REQUIRE(task->out.data && (!multiplies || (task->x.data && task->y.data)));
  const product p = {*task, flags};
  const rt_work work = {cudaGraphNodeTypeKernel,
                        queue,
                        &p,
                        sizeof p,
                        stream->device,
                        .can_be_recorded = !task->alpha.on_device};
  return rt_submit(stream, &work);
}
