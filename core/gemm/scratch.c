#include "core/gemm/scratch.h"

#include <math.h>
#include <stdlib.h>

enum { THREADS = 256, MOST_BLOCKS = 4096, L2_MULTIPLE = 3 };

typedef struct gpxi_scratch_operand operand;

static gpx_status launch(const gpxi_scratch *s, const char *name, int64_t items,
                         const gpx_arg *args, size_t arg_count) {
  gpx_kernel *kernel;
  GPXI_TRY(gpx_module_kernel(s->kernels.module, name, &kernel));
  uint64_t threads = GPXI_MIN((uint64_t)items, (uint64_t)THREADS * MOST_BLOCKS);
  return gpx_launch(s->stream, kernel, gpx_dims_1d(threads, items > 1 ? THREADS : 1), args,
                    arg_count);
}

/* The matrices of a batch of pointers lie one after another. */
static size_t matrix_bytes(gpxi_matrix matrix, int64_t count, uint32_t type) {
  return gpxi_round_up((size_t)gpxi_matrix_span(matrix, count) * gpx_type_size(type), 256);
}

static size_t set_bytes(const gpx_gemm_desc *desc, gpxi_matrix matrix, uint32_t type) {
  if (desc->batching != GPX_BATCH_POINTERS) return matrix_bytes(matrix, desc->batch_count, type);
  size_t bytes;
  if (__builtin_mul_overflow(matrix_bytes(matrix, 1, type), desc->batch_count, &bytes))
    return SIZE_MAX;
  return bytes;
}

static gpx_status point_at_matrices(gpxi_scratch *s, operand *o) {
  size_t count = (size_t)s->desc.batch_count;
  void **pointers = calloc(count, sizeof *pointers);
  if (!pointers) return gpxi_no_memory();
  for (size_t i = 0; i < count; i++) pointers[i] = o->memory + o->set_bytes / count * i;
  gpx_status status = gpx_alloc(s->stream, count * sizeof *pointers, &o->pointers);
  if (status == GPX_OK)
    status = gpx_copy(s->stream, o->pointers, pointers, count * sizeof *pointers);
  if (status == GPX_OK) status = gpx_stream_sync(s->stream);
  free(pointers);
  return status;
}

static gpx_status allocate(gpxi_scratch *s, operand *o, size_t sets, uint32_t type,
                           const char *filler) {
  GPXI_TRY(gpx_alloc(s->stream, o->set_bytes * sets, &o->memory));
  int64_t count = (int64_t)(o->set_bytes * sets / gpx_type_size(gpxi_type_real_part(type)));
  if (filler) GPXI_TRY(launch(s, filler, count, GPX_ARGS(o->memory, count)));
  return s->desc.batching == GPX_BATCH_POINTERS && o != &s->bias ? point_at_matrices(s, o) : GPX_OK;
}

static gpx_status count_sets(gpxi_scratch *s, const gpx_device_info *info, uint64_t most_bytes) {
  const gpx_gemm_desc *g = &s->desc;
  s->a.set_bytes = set_bytes(g, gpxi_matrix_a(g), g->type);
  s->b.set_bytes = set_bytes(g, gpxi_matrix_b(g), g->type);
  s->d.set_bytes = s->expected.set_bytes = set_bytes(g, gpxi_matrix_d(g), g->c_type);
  s->bias.set_bytes = matrix_bytes(gpxi_matrix_bias(g), g->batch_count, g->c_type);
  double one = (double)s->a.set_bytes + (double)s->b.set_bytes + (double)s->d.set_bytes;
  double room = (double)most_bytes - (double)s->expected.set_bytes - (double)s->bias.set_bytes;
  if (one > room)
    return gpx_fail(GPX_ERROR_OUT_OF_MEMORY,
                    "tuning this GEMM takes %.0f MiB of scratch memory, and %.0f MiB can be spared",
                    (one + (double)s->expected.set_bytes) / 0x1p20, (double)most_bytes / 0x1p20);
  bool rotates = g->batching != GPX_BATCH_POINTERS && !(info->capabilities & GPX_IS_CPU);
  double wanted = rotates ? ceil(L2_MULTIPLE * (double)info->l2_bytes / one) : 1;
  s->sets = (size_t)fmax(fmin(wanted, room / one), 1);
  return GPX_OK;
}

gpx_status gpxi_scratch_init(gpxi_scratch *s, gpx_device *device, const gpx_gemm_desc *desc,
                             uint64_t most_bytes) {
  *s = (gpxi_scratch){.desc = *desc};
  GPXI_TRY(count_sets(s, &device->info, most_bytes));
  gpxi_buffer source = {0};
  gpxi_gemm_source_scratch(&source, gpxi_type_real_part(desc->type),
                           gpxi_type_real_part(desc->c_type));
  GPXI_TRY(gpxi_gemm_kernel_load(device, &source, true, "gpuplex_gemm_delay", &s->kernels));
  GPXI_TRY(gpx_stream_create(device, &s->stream));
  GPXI_TRY(allocate(s, &s->a, s->sets, desc->type, "gpuplex_gemm_random_inputs"));
  GPXI_TRY(allocate(s, &s->b, s->sets, desc->type, "gpuplex_gemm_random_inputs"));
  GPXI_TRY(allocate(s, &s->bias, 1, desc->c_type, "gpuplex_gemm_random_outputs"));
  GPXI_TRY(allocate(s, &s->d, s->sets, desc->c_type, NULL));
  GPXI_TRY(allocate(s, &s->expected, 1, desc->c_type, NULL));
  return gpx_alloc_kind(s->stream, GPX_MEMORY_POOLED, sizeof *s->differs, &s->differs);
}

void gpxi_scratch_free(gpxi_scratch *s) {
  operand *operands[] = {&s->a, &s->b, &s->d, &s->expected, &s->bias};
  for (size_t i = 0; s->stream && i < GPXI_COUNT(operands); i++) {
    gpx_free(s->stream, operands[i]->memory);
    gpx_free(s->stream, operands[i]->pointers);
  }
  if (s->stream) {
    gpx_free(s->stream, s->differs);
    gpx_free(s->stream, s->workspace);
    gpx_stream_sync(s->stream);
  }
  gpx_stream_release(s->stream);
  gpxi_gemm_kernel_release(&s->kernels);
  *s = (gpxi_scratch){0};
}

/* Makes the workspace large enough for `routine`. */
static gpx_status fit_workspace(gpxi_scratch *s, const gpxi_gemm_routine *routine) {
  if (routine->workspace_bytes > s->workspace_bytes) {
    void *old = s->workspace;
    const uint32_t zero = 0;
    void *larger;
    GPXI_TRY(gpx_alloc(s->stream, routine->workspace_bytes, &larger));
    s->workspace = larger;
    s->workspace_bytes = routine->workspace_bytes;
    GPXI_TRY(gpx_free(s->stream, old));
    GPXI_TRY(gpx_fill(s->stream, larger, &zero, sizeof zero, GEMM_COUNTER_BYTES / sizeof zero));
  }
  return GPX_OK;
}

static void *set_of(const operand *o, size_t set) {
  return o->pointers ? (void *)o->pointers : o->memory + set * o->set_bytes;
}

static gpx_blas_call call_on(const gpxi_scratch *s, size_t set, const operand *output) {
  return (gpx_blas_call){.struct_size = sizeof(gpx_blas_call),
                         .a = set_of(&s->a, set),
                         .b = set_of(&s->b, set),
                         .bias = s->bias.memory,
                         .d = set_of(output, set),
                         .alpha = {1, 0},
                         .workspace = s->workspace};
}

gpx_blas_call gpxi_scratch_call(gpxi_scratch *s) {
  s->next_set = (s->next_set + 1) % s->sets;
  return call_on(s, s->next_set, &s->d);
}

static gpx_status compute_into(gpxi_scratch *s, const gpxi_gemm_routine *routine,
                               const operand *output) {
  const uint32_t not_a_number = UINT32_MAX;
  GPXI_TRY(fit_workspace(s, routine));
  GPXI_TRY(gpx_fill(s->stream, output->memory, &not_a_number, 4, output->set_bytes / 4));
  gpx_blas_call call = call_on(s, 0, output);
  return gpxi_gemm_routine_queue(s->stream, routine, &call);
}

gpx_status gpxi_scratch_expect(gpxi_scratch *s, const gpxi_gemm_routine *routine) {
  GPXI_TRY(compute_into(s, routine, &s->expected));
  return gpx_stream_sync(s->stream);
}

static double unit_roundoff(uint32_t type) {
  switch (gpxi_type_real_part(type)) {
  case GPX_F16: return 0x1p-11;
  case GPX_BF16: return 0x1p-8;
  case GPX_F32: return 0x1p-24;
  case GPX_F64: return 0x1p-53;
  default: return 0;
  }
}

/* Sums of k random products are about sqrt(k) in size. Rounding errors add up like a random walk,
 * but matrix units truncate, so theirs add up in full. */
static double absolute_tolerance(const gpx_gemm_desc *g) {
  double k = (double)g->k, root = sqrt(k), output = unit_roundoff(g->c_type);
  double tolerance = unit_roundoff(gpxi_sum_type(g->type)) * k * (16 + root / 4) + 4 * output;
  if (g->flags & GPX_GEMM_ALLOW_TF32) tolerance += 8 * root * unit_roundoff(GPX_F16);
  if (g->flags & GPX_GEMM_ALLOW_REDUCED_SUM) tolerance += 8 * root * output;
  return g->type == GPX_I8 ? 4096 * output : tolerance;
}

gpx_status gpxi_scratch_check(gpxi_scratch *s, const gpxi_gemm_routine *routine) {
  uint32_t differs = 0;
  int64_t count = (int64_t)(s->d.set_bytes / gpx_type_size(gpxi_type_real_part(s->desc.c_type)));
  GPXI_TRY(compute_into(s, routine, &s->d));
  GPXI_TRY(gpx_fill(s->stream, s->differs, &differs, sizeof differs, 1));
  GPXI_TRY(launch(s, "gpuplex_gemm_compare", count,
                  GPX_ARGS(s->d.memory, s->expected.memory, count, absolute_tolerance(&s->desc),
                           4 * unit_roundoff(s->desc.c_type), s->differs)));
  GPXI_TRY(gpx_copy(s->stream, &differs, s->differs, sizeof differs));
  GPXI_TRY(gpx_stream_sync(s->stream));
  return differs ? gpx_fail(GPX_ERROR_VENDOR, "its result differs from the default's") : GPX_OK;
}

gpx_status gpxi_scratch_delay(const gpxi_scratch *s, double seconds) {
  const gpx_device_info *info = &s->stream->device->info;
  int64_t cycles = (int64_t)(seconds * 1e3 * info->clock_khz);
  if (info->capabilities & GPX_IS_CPU) return GPX_OK;
  return launch(s, "gpuplex_gemm_delay", 1, GPX_ARGS(cycles));
}
