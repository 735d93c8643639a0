#include "core/gemm/args.h"

#include <math.h>

#include "core/base/region.h"
#include "core/gemm/source.h"

#define REFUSE(...) gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "gpx_gemm_args." __VA_ARGS__)

/* Unless the output has 64-bit parts, alpha and beta are applied as f32. One that is 0 there must
 * count as 0 here too, or strategies would disagree on whether it hides a NaN. */
static gpx_scalar scalar_of(const gpx_scalar *given, double fallback, uint32_t c_type) {
  if (!given) return (gpx_scalar){fallback, 0};
  bool single = c_type != GPX_F64 && c_type != GPX_COMPLEX_F64 && c_type != GPX_I32;
  bool vanishes =
      islessequal(fabs(given->real), 0x1p-150) && islessequal(fabs(given->imag), 0x1p-150);
  return single && vanishes ? (gpx_scalar){0, 0} : *given;
}

static bool is_zero(gpx_scalar x) { return x.real == 0 && x.imag == 0; }

gpx_blas_call gpxi_gemm_call(const gpx_gemm_args *args, bool swapped, uint32_t c_type) {
  gpx_scalar beta = scalar_of(args->beta, 0, c_type);
  const void *c = args->c ? args->c : args->d;
  return (gpx_blas_call){.struct_size = sizeof(gpx_blas_call),
                         .a = swapped ? args->b : args->a,
                         .b = swapped ? args->a : args->b,
                         .c = is_zero(beta) ? NULL : c,
                         .bias = args->bias,
                         .d = args->d,
                         .alpha = scalar_of(args->alpha, 1, c_type),
                         .beta = beta};
}

static gpx_status check_scalar(const gpx_gemm_desc *desc, const char *field, gpx_scalar x) {
  if (x.imag != 0 && !gpxi_type_is_complex(desc->type))
    return REFUSE("%s has an imaginary part: with a real type that must be 0", field);
  if (desc->c_type == GPX_I32 &&
      !(x.real >= INT32_MIN && x.real <= INT32_MAX && x.real == trunc(x.real)))
    return REFUSE("%s is not a whole number of 32 bits: with i32 output it must be", field);
  return GPX_OK;
}

typedef struct operand {
  const char *field;
  const void *pointer;
  size_t element_bytes;
  bool used;
  gpxi_matrix matrix;
} operand;

static gpxi_region region_of(const operand *o, int64_t batch_count) {
  size_t element = o->element_bytes;
  return (gpxi_region){o->pointer,
                       (size_t)o->matrix.rows * element,
                       {{(size_t)o->matrix.columns, (size_t)o->matrix.ld * element},
                        {(size_t)batch_count, (size_t)o->matrix.stride * element}}};
}

/* What lies behind arrays of pointers is checked by pointers.c. */
static bool overlap(const gpx_gemm_desc *g, const operand *x, const operand *y) {
  if (g->batching == GPX_BATCH_POINTERS) return false;
  gpxi_region first = region_of(x, g->batch_count), second = region_of(y, g->batch_count);
  return gpxi_regions_overlap(&first, &second);
}

static gpx_status check_operand(const gpx_gemm_desc *g, const operand *o, const operand *output) {
  if (!o->pointer) return REFUSE("%s is NULL: this GEMM needs it", o->field);
  if ((uintptr_t)o->pointer & (o->element_bytes - 1))
    return REFUSE("%s is %p: it must be a multiple of %zu, the size of its elements", o->field,
                  o->pointer, o->element_bytes);
  if (o->pointer == output->pointer && o->field[0] != 'c' && o->field[0] != 'd')
    return REFUSE("%s is also the output: only C may be", o->field);
  if (o->pointer != output->pointer && overlap(g, o, output))
    return REFUSE("%s overlaps the output: give the output memory of its own, or exactly C's",
                  o->field);
  return GPX_OK;
}

gpx_status gpxi_gemm_check_call(const gpx_gemm_desc *desc, bool swapped, const gpx_blas_call *call,
                                gpxi_call_kind *kind) {
  const gpx_gemm_desc *g = desc;
  GPXI_TRY(check_scalar(g, "alpha", call->alpha));
  GPXI_TRY(check_scalar(g, "beta", call->beta));
  if (call->bias && !g->bias) return REFUSE("bias is given: gpx_gemm_desc.bias must then be set");
  *kind = GPXI_CALL_NO_PRODUCT;
  if (gpxi_gemm_is_empty(g)) return GPX_OK;
  if (call->c && call->c == call->d && (g->ldc != g->ldd || g->stride_c != g->stride_d))
    return REFUSE("c is the same as d: ldc and ldd, and their strides, must then be equal");

  bool multiplies = g->k && !is_zero(call->alpha);
  bool arrays = g->batching == GPX_BATCH_POINTERS;
  size_t input = gpx_type_size(g->type), output = gpx_type_size(g->c_type);
  const operand operands[] = {
      {"d", call->d, arrays ? sizeof(void *) : output, true, gpxi_matrix_d(g)},
      {swapped ? "b" : "a", call->a, arrays ? sizeof(void *) : input, multiplies, gpxi_matrix_a(g)},
      {swapped ? "a" : "b", call->b, arrays ? sizeof(void *) : input, multiplies, gpxi_matrix_b(g)},
      {"c", call->c, arrays ? sizeof(void *) : output, call->c != NULL, gpxi_matrix_c(g)},
      {"bias", call->bias, output, g->bias != GPX_BIAS_NONE, gpxi_matrix_bias(g)},
  };
  uintptr_t addresses = (uintptr_t)call->bias;
  for (size_t i = 0; i < GPXI_COUNT(operands); i++) {
    if (!operands[i].used) continue;
    GPXI_TRY(check_operand(g, &operands[i], &operands[0]));
    if (!arrays) addresses |= (uintptr_t)operands[i].pointer;
  }
  if (multiplies) *kind = addresses % GPXI_GEMM_ALIGNMENT ? GPXI_CALL_UNALIGNED : GPXI_CALL_ALIGNED;
  return GPX_OK;
}
