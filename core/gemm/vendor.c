#include "core/gemm/vendor.h"

#include <stdlib.h>

enum {
  LINE_BYTES = 128, /* columns of copies start on cache lines */
  PANEL_STEP = 16,  /* panels start at such columns, which keeps B aligned */
  DEFAULT_PANEL_KIB = 1 << 18,
  THREADS = 256,
  FINISH_ROUNDS = 4, /* as in finish.cu */
  MOST_BLOCKS = 1 << 20
};

#define MOST_COPIED_BYTES 4e9

enum { COPY_OPERANDS, COPY_OUTPUT, FINISH, HELPER_COUNT };

struct gpxi_vendor_calls {
  gpxi_gemm_context *context;
  gpx_gemm_desc desc;
  gpx_gemm_desc inner; /* what the library computes for a full panel */
  gpxi_packing packing;
  gpx_blas_problem problem;
  void *plans[2]; /* for a full panel and for the last one, if that is narrower */
  int64_t padded_n;
  bool separate_output;
  /* The workspace holds the counters, then the library's own bytes, then the packed matrices. The
   * library's part thus has one address in each workspace, by which a plugin may know it. */
  size_t library_bytes, packed_bytes;
  size_t copy_at[2], product_at; /* among the packed matrices */
  gpxi_gemm_kernel helpers[HELPER_COUNT];
  pthread_mutex_t lock; /* for loading COPY_OUTPUT late */
  atomic_bool can_copy_output;
};

static uint32_t operand_type(const gpx_gemm_desc *desc, const gpxi_packing *w) {
  return w->operand_type ? w->operand_type : desc->type;
}

static uint32_t product_type(const gpx_gemm_desc *desc, const gpxi_packing *w) {
  return w->product_type ? w->product_type : desc->c_type;
}

/* No packing may round an operand, or a sum before the epilogue. */
static bool is_sound(const gpx_gemm_desc *desc, const gpxi_packing *w) {
  uint32_t operands = operand_type(desc, w), product = product_type(desc, w);
  bool copies_both = w->copy[0] && w->copy[1], copies = w->copy[0] || w->copy[1];
  bool widens = (gpxi_type_is_half(desc->type) && operands == GPX_F32) ||
                ((desc->type == GPX_F32 || desc->type == GPX_I8) && operands == GPX_F64);
  if (gpxi_gemm_needs_wide_sum(desc) && !widens) return false;
  if (w->operand_type && !(widens && copies_both)) return false;
  if (w->pad[GPXI_K] && !copies_both) return false;
  for (int side = GPXI_M; side <= GPXI_N; side++) {
    bool reads_past_bias =
        desc->bias == (side ? GPX_BIAS_PER_COLUMN : GPX_BIAS_PER_ROW) && !w->own_epilogue;
    if (w->pad[side] && (!w->copy[side] || !w->product_type || reads_past_bias)) return false;
  }
  if (desc->batching == GPX_BATCH_POINTERS && (copies || w->product_type) &&
      !(copies_both && w->product_type))
    return false;
  if (w->own_epilogue || product != desc->c_type)
    return w->own_epilogue && product == gpxi_sum_type(operands);
  return true;
}

static bool helper_source(const gpx_gemm_desc *desc, const gpxi_packing *w, int helper,
                          gpxi_buffer *source) {
  if (helper == COPY_OPERANDS && (w->copy[0] || w->copy[1]))
    gpxi_gemm_source_copy(source, desc->type, operand_type(desc, w));
  else if (helper == COPY_OUTPUT && product_type(desc, w) == desc->c_type)
    gpxi_gemm_source_copy(source, desc->c_type, desc->c_type);
  else if (helper == FINISH && w->own_epilogue)
    gpxi_gemm_source_finish(source, product_type(desc, w), desc->c_type);
  else if (helper == FINISH && gpxi_vendor_needs_relu_pass(desc, w))
    gpxi_gemm_source_finish(source, gpxi_sum_type(desc->type), desc->c_type);
  else return false;
  return true;
}

gpx_status gpxi_vendor_sources(const gpx_gemm_desc *desc, const gpxi_packing *packing,
                               gpxi_gemm_source_fn visit, void *user) {
  gpx_status status = GPX_OK;
  for (int helper = 0; helper < HELPER_COUNT && status == GPX_OK; helper++) {
    gpxi_buffer source = {0};
    if (!helper_source(desc, packing, helper, &source)) continue;
    status = gpxi_buffer_status(&source);
    if (status == GPX_OK) status = visit(&source, user);
    gpxi_buffer_free(&source);
  }
  return status;
}

static gpx_status load_helper(const gpxi_vendor_calls *v, int helper, gpxi_gemm_kernel *kernel) {
  gpxi_buffer source = {0};
  if (!helper_source(&v->desc, &v->packing, helper, &source)) return GPX_OK;
  return gpxi_gemm_kernel_load(v->context->device, &source, true,
                               helper == FINISH ? "gpuplex_gemm_finish" : "gpuplex_gemm_copy",
                               kernel);
}

static int64_t round_to(int64_t count, size_t bytes, uint32_t type) {
  return (int64_t)gpxi_round_up((uint64_t)count, bytes / gpx_type_size(type));
}

/* Short columns are not worth a line each. */
static int64_t aligned_ld(int64_t rows, uint32_t type) {
  return round_to(rows, rows >= 4 * LINE_BYTES ? LINE_BYTES : GPXI_GEMM_ALIGNMENT, type);
}

/* An input that the whole batch shares is copied once. */
static int64_t distinct_matrices(const gpx_gemm_desc *desc, int64_t stride) {
  return desc->batching == GPX_BATCH_POINTERS || stride ? desc->batch_count : 1;
}

/* Gives `count` such matrices a place in the workspace, which ends at `*end` so far. */
static size_t place(gpxi_matrix matrix, int64_t count, uint32_t type, int64_t *ld, int64_t *stride,
                    double *end) {
  size_t at = gpxi_round_up((size_t)GPXI_MIN(*end, MOST_COPIED_BYTES), 256);
  *ld = aligned_ld(matrix.rows, type);
  *stride = count > 1 ? *ld * matrix.columns : 0;
  *end = GPXI_MAX(*end, (double)at) +
         (double)*ld * (double)matrix.columns * (double)count * (double)gpx_type_size(type);
  return at;
}

static int64_t panel_columns(const gpx_gemm_desc *inner, const gpxi_packing *w) {
  uint64_t limit = (uint64_t)(w->panel_kib ? w->panel_kib : DEFAULT_PANEL_KIB) << 10;
  uint64_t most = limit / gpx_type_size(inner->c_type) / (uint64_t)inner->batch_count /
                  (uint64_t)aligned_ld(inner->m, inner->c_type);
  uint64_t n = (uint64_t)inner->n, panels = gpxi_ceil_div(n, GPXI_MAX(most, 1));
  uint64_t step = most >= 128 ? 128 : PANEL_STEP;
  return (int64_t)GPXI_MIN(n, gpxi_round_up(gpxi_ceil_div(n, panels), step));
}

/* Fills `inner` and the places in the workspace. False if they would be too large. */
static bool lay_out(gpxi_vendor_calls *v) {
  const gpxi_packing *w = &v->packing;
  gpx_gemm_desc *in = &v->inner;
  double end = 0;
  *in = v->desc;
  in->type = operand_type(&v->desc, w);
  in->c_type = product_type(&v->desc, w);
  if (w->operand_type) in->flags &= ~(uint64_t)GPX_GEMM_ALLOW_TF32;
  if (w->own_epilogue) in->bias = in->activation = 0, in->stride_bias = 0;
  if (gpxi_vendor_needs_relu_pass(&v->desc, w)) in->activation = 0;
  if (w->pad[GPXI_M]) in->m = round_to(in->m, GPXI_GEMM_ALIGNMENT, in->type);
  if (w->pad[GPXI_N]) in->n = round_to(in->n, GPXI_GEMM_ALIGNMENT, in->type);
  if (w->pad[GPXI_K]) in->k = round_to(in->k, GPXI_GEMM_ALIGNMENT, in->type);
  v->padded_n = in->n;
  if (w->copy[0]) {
    in->op_a &= GPX_OP_TRANSPOSE;
    v->copy_at[0] = place(gpxi_matrix_a(in), distinct_matrices(in, in->stride_a), in->type,
                          &in->lda, &in->stride_a, &end);
  }
  if (w->copy[1]) {
    in->op_b &= GPX_OP_TRANSPOSE;
    v->copy_at[1] = place(gpxi_matrix_b(in), distinct_matrices(in, in->stride_b), in->type,
                          &in->ldb, &in->stride_b, &end);
  }
  if (w->product_type) {
    in->n = panel_columns(in, w);
    v->product_at =
        place(gpxi_matrix_d(in), in->batch_count, in->c_type, &in->ldd, &in->stride_d, &end);
    if (in->batching) in->batching = in->batch_count > 1 ? GPX_BATCH_STRIDED : GPX_BATCH_NONE;
  }
  in->ldc = in->ldd;
  in->stride_c = in->stride_d;
  v->packed_bytes = gpxi_round_up((size_t)GPXI_MIN(end, MOST_COPIED_BYTES), 256);
  return end <= MOST_COPIED_BYTES;
}

static gpx_status create_plans(gpxi_vendor_calls *v, const char *algorithm, bool aligned) {
  const gpxi_packing *w = &v->packing;
  if (v->desc.batching == GPX_BATCH_POINTERS)
    aligned = aligned && v->desc.flags & GPX_GEMM_ALIGNED_POINTERS;
  if (w->copy[0] && w->copy[1] && w->product_type && !v->inner.bias) aligned = true;
  size_t element = GPXI_MIN(gpx_type_size(v->inner.type), gpx_type_size(v->inner.c_type));
  v->problem = (gpx_blas_problem){.struct_size = sizeof v->problem,
                                  .alignment = aligned ? GPXI_GEMM_ALIGNMENT : (uint32_t)element,
                                  .reproducible = gpxi_tune_mode() == GPXI_TUNE_OFF,
                                  .desc = &v->inner};
  v->separate_output =
      !w->product_type && v->desc.ldc == v->desc.ldd && v->desc.stride_c == v->desc.stride_d;
  for (int last = 0; last < 2; last++) {
    gpx_gemm_desc panel = v->inner;
    gpx_blas_problem problem = v->problem;
    gpx_blas_plan_info info = {.struct_size = sizeof info};
    problem.desc = &panel;
    if (last) panel.n = v->padded_n % v->inner.n;
    if (panel.n == 0) break;
    GPXI_TRY(v->context->blas.plan_create(v->context->device->handle, &problem, algorithm, &info,
                                          &v->plans[last]));
    v->library_bytes = GPXI_MAX(v->library_bytes, gpxi_round_up(info.workspace_bytes, 256));
    v->separate_output = v->separate_output && info.separate_output;
  }
  return GPX_OK;
}

gpx_status gpxi_vendor_create(gpxi_gemm_context *context, const gpx_gemm_desc *desc,
                              const gpxi_strategy *strategy, bool aligned,
                              gpxi_vendor_calls **calls, size_t *workspace_bytes) {
  if (!context->blas.plan_create)
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "the %s backend has no BLAS",
                    context->device->info.backend);
  gpxi_vendor_calls *v = *calls = calloc(1, sizeof *v);
  if (!v) return gpxi_no_memory();
  *v = (gpxi_vendor_calls){.context = context, .desc = *desc, .packing = strategy->packing};
  pthread_mutex_init(&v->lock, NULL);
  if (!is_sound(desc, &v->packing) || !lay_out(v))
    return gpx_fail(GPX_ERROR_UNSUPPORTED, "these copies do not suit this GEMM");
  GPXI_TRY(create_plans(v, strategy->algorithm, aligned));
  size_t bytes = v->library_bytes + v->packed_bytes;
  *workspace_bytes = bytes ? GEMM_COUNTER_BYTES + bytes : 0;
  /* A plain call needs no compiler unless it comes to be given a separate C. */
  v->can_copy_output = v->packing.product_type;
  for (int helper = 0; helper < HELPER_COUNT; helper++)
    if (helper != COPY_OUTPUT || v->can_copy_output)
      GPXI_TRY(load_helper(v, helper, &v->helpers[helper]));
  return GPX_OK;
}

void gpxi_vendor_destroy(gpxi_vendor_calls *v) {
  if (!v) return;
  for (int i = 0; i < 2; i++)
    if (v->plans[i]) v->context->blas.plan_destroy(v->context->device->handle, v->plans[i]);
  for (int i = 0; i < HELPER_COUNT; i++) gpxi_gemm_kernel_release(&v->helpers[i]);
  pthread_mutex_destroy(&v->lock);
  free(v);
}

bool gpxi_vendor_is_one_panel(const gpxi_vendor_calls *v) { return v->inner.n == v->padded_n; }

gpx_dims gpxi_finish_dims(int64_t m, int64_t n, int64_t batch_count) {
  uint64_t blocks = gpxi_ceil_div((uint64_t)(m * n), THREADS * FINISH_ROUNDS);
  return (gpx_dims){{GPXI_MIN(blocks, MOST_BLOCKS), (uint64_t)GPXI_MIN(batch_count, 1024), 1},
                    {THREADS, 1, 1},
                    0};
}

static gemm_copy copy_of(const void *from, gpxi_matrix of, void *to, gpxi_matrix into,
                         int64_t count) {
  return (gemm_copy){.from = from,
                     .to = to,
                     .rows = of.rows,
                     .columns = of.columns,
                     .to_rows = into.rows,
                     .to_columns = into.columns,
                     .batch = count,
                     .from_ld = of.ld,
                     .from_stride = of.stride,
                     .to_ld = into.ld,
                     .to_stride = into.stride};
}

static gpx_status queue_copies(gpx_stream *stream, const gpxi_gemm_kernel *kernel, uint32_t to_type,
                               const gemm_copies *copies, uint64_t count) {
  uint64_t pieces = 0, per_piece = GPXI_GEMM_ALIGNMENT / gpx_type_size(to_type);
  for (uint64_t i = 0; i < count; i++) {
    const gemm_copy *c = &copies->of[i];
    pieces = GPXI_MAX(pieces, ((uint64_t)c->to_rows / per_piece + 1) *
                                  (uint64_t)(c->to_columns * c->batch));
  }
  uint64_t blocks = GPXI_MIN(gpxi_ceil_div(pieces, THREADS), MOST_BLOCKS);
  return gpxi_gemm_kernel_queue(stream, kernel, (gpx_dims){{blocks, count, 1}, {THREADS, 1, 1}, 0},
                                copies);
}

static char *packed_at(const gpxi_vendor_calls *v, const gpx_blas_call *call, size_t offset) {
  return (char *)call->workspace + GEMM_COUNTER_BYTES + v->library_bytes + offset;
}

static gpx_status copy_operands(gpx_stream *stream, const gpxi_vendor_calls *v,
                                const gpx_blas_call *call) {
  gpx_gemm_desc whole = v->inner;
  whole.n = v->padded_n;
  gemm_copies copies = {0};
  uint64_t count = 0;
  for (int b = 0; b < 2; b++) {
    if (!v->packing.copy[b]) continue;
    gpxi_matrix (*matrix)(const gpx_gemm_desc *) = b ? gpxi_matrix_b : gpxi_matrix_a;
    gemm_copy *copy = &copies.of[count++];
    *copy = copy_of(b ? call->b : call->a, matrix(&v->desc), packed_at(v, call, v->copy_at[b]),
                    matrix(&whole), distinct_matrices(&v->desc, matrix(&v->desc).stride));
    copy->from_pointers = v->desc.batching == GPX_BATCH_POINTERS;
    copy->conjugate = gpxi_op_conjugates(b ? v->desc.op_b : v->desc.op_a);
  }
  if (count == 0) return GPX_OK;
  return queue_copies(stream, &v->helpers[COPY_OPERANDS], v->inner.type, &copies, count);
}

/* Some of the columns of D, and the library's call for them. */
typedef struct panel {
  int64_t first, columns;
  gpx_blas_call call;
} panel;

static panel panel_at(const gpxi_vendor_calls *v, const gpx_blas_call *call, int64_t first) {
  const gpx_gemm_desc *in = &v->inner;
  panel p = {first, GPXI_MIN(in->n, v->desc.n - first), *call};
  if (v->packing.copy[0]) p.call.a = packed_at(v, call, v->copy_at[0]);
  if (v->packing.copy[1]) p.call.b = packed_at(v, call, v->copy_at[1]);
  if (v->packing.product_type) p.call.d = packed_at(v, call, v->product_at);
  int64_t b_offset = gpxi_op_transposes(in->op_b) ? first : first * in->ldb;
  p.call.b = (const char *)p.call.b + (size_t)b_offset * gpx_type_size(in->type);
  if (in->bias == GPX_BIAS_PER_COLUMN)
    p.call.bias = (const char *)call->bias + (size_t)first * gpx_type_size(in->c_type);
  if (in->c_type != v->desc.c_type)
    p.call.alpha = (gpx_scalar){1, 0}, p.call.beta = (gpx_scalar){0, 0};
  if (in->c_type != v->desc.c_type || !call->c || !v->separate_output) p.call.c = p.call.d;
  p.call.workspace = call->workspace ? (char *)call->workspace + GEMM_COUNTER_BYTES : NULL;
  return p;
}

/* Copies a panel of C to where the library writes, or from there to D. */
static gpx_status copy_panel(gpx_stream *stream, const gpxi_vendor_calls *v,
                             const gpx_blas_call *call, const panel *p, bool inward) {
  gpxi_matrix ours = gpxi_matrix_d(&v->inner);
  gpxi_matrix theirs = inward ? gpxi_matrix_c(&v->desc) : gpxi_matrix_d(&v->desc);
  ours.rows = theirs.rows;
  ours.columns = theirs.columns = p->columns;
  int64_t count = v->desc.batch_count;
  gemm_copies copies = {{inward ? copy_of(call->c, theirs, p->call.d, ours, count)
                                : copy_of(p->call.d, ours, call->d, theirs, count)}};
  gemm_copy *copy = &copies.of[0];
  *(inward ? &copy->from_offset : &copy->to_offset) = p->first * theirs.ld;
  copy->from_pointers = (inward ? &v->desc : &v->inner)->batching == GPX_BATCH_POINTERS;
  copy->to_pointers = (inward ? &v->inner : &v->desc)->batching == GPX_BATCH_POINTERS;
  return queue_copies(stream, &v->helpers[COPY_OUTPUT], v->desc.c_type, &copies, 1);
}

GPXI_COLD static gpx_status load_output_copy(gpxi_vendor_calls *v) {
  gpx_status status = GPX_OK;
  pthread_mutex_lock(&v->lock);
  if (!v->can_copy_output) status = load_helper(v, COPY_OUTPUT, &v->helpers[COPY_OUTPUT]);
  v->can_copy_output = status == GPX_OK;
  pthread_mutex_unlock(&v->lock);
  return status;
}

static gpx_status finish_panel(gpx_stream *stream, const gpxi_vendor_calls *v,
                               const gpx_blas_call *call, const panel *p) {
  gemm_shape shape = gpxi_gemm_shape(&v->desc);
  shape.n = p->columns;
  shape.a = (gemm_strides){1, v->inner.ldd, v->inner.stride_d};
  if (v->inner.batching != GPX_BATCH_POINTERS) shape.flags &= ~GEMM_POINTERS_A;
  gpx_blas_call rest = *call;
  rest.a = p->call.d;
  if (v->inner.c_type == v->desc.c_type) rest.c = NULL, rest.alpha = (gpx_scalar){1, 0};
  gemm_params params = gpxi_gemm_params(&rest, &shape);
  params.first_column = p->first;
  return gpxi_gemm_kernel_queue(stream, &v->helpers[FINISH],
                                gpxi_finish_dims(shape.m, shape.n, shape.batch), &params);
}

/* D = relu(D), by the epilogue with no product and with D as its C. */
static gpx_status queue_relu(gpx_stream *stream, const gpxi_vendor_calls *v, void *d) {
  gemm_shape shape = gpxi_gemm_shape(&v->desc);
  shape.c = shape.d;
  shape.flags &= ~GEMM_BIAS;
  gemm_params params = gpxi_gemm_params(&(gpx_blas_call){.c = d, .d = d, .beta = {1, 0}}, &shape);
  /* Its threads take 16 bytes at a time where they can, and loop where they cannot. */
  uint64_t pieces = gpxi_ceil_div((uint64_t)(shape.m * shape.n) * gpx_type_size(v->desc.c_type),
                                  GPXI_GEMM_ALIGNMENT);
  return gpxi_gemm_kernel_queue(stream, &v->helpers[FINISH],
                                gpxi_finish_dims((int64_t)pieces, 1, shape.batch), &params);
}

gpx_status gpxi_vendor_queue(gpx_stream *stream, gpxi_vendor_calls *v, const gpx_blas_call *call) {
  GPXI_TRY(copy_operands(stream, v, call));
  for (int64_t first = 0; first < v->desc.n; first += v->inner.n) {
    panel p = panel_at(v, call, first);
    if (call->c && call->c != p.call.c && v->inner.c_type == v->desc.c_type) {
      if (!v->can_copy_output) GPXI_TRY(load_output_copy(v));
      GPXI_TRY(copy_panel(stream, v, call, &p, true));
    }
    GPXI_TRY(v->context->blas.run(stream->device->handle, stream->native,
                                  v->plans[first + v->inner.n > v->padded_n], &p.call));
    if (v->packing.own_epilogue) GPXI_TRY(finish_panel(stream, v, call, &p));
    else if (v->packing.product_type) GPXI_TRY(copy_panel(stream, v, call, &p, false));
  }
  return gpxi_vendor_needs_relu_pass(&v->desc, &v->packing) ? queue_relu(stream, v, call->d)
                                                            : GPX_OK;
}

gpx_status gpxi_vendor_algorithms(const gpxi_vendor_calls *v, const gpx_blas_call *call,
                                  gpx_text_fn emit, void *user) {
  if (!v->context->blas.list_algorithms) return GPX_OK;
  panel p = panel_at(v, call, 0);
  return v->context->blas.list_algorithms(v->context->device->handle, &v->problem, &p.call, emit,
                                          user);
}
