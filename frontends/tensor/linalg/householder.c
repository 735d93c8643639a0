#include "frontends/tensor/linalg/householder.h"

#include <math.h>

static const char source[] = {
#include "frontends/tensor/linalg/householder.cu.inc"
};
const kernel_library householder_library = {.text = source, .needs = &linalg_numbers};

enum {
  PANEL = 32,         /* the reflectors that are applied together, by GEMMs */
  REFLECTOR_PARTS = 4 /* as in householder.cu */
};

int64_t householder_chunk_rows(int64_t rows) { return GPXI_MAX(32, (int64_t)sqrt((double)rows)); }

static array taus_from(reflectors h, int64_t j) { return array_part(h.taus, j, h.taus.count - j); }

array householder_reflect(steps *s, reflectors h, int64_t j, int64_t applied_to,
                          int64_t weighed_to) {
  matrices a = stack_from(h.vectors, j + h.shift, j);
  gpx_type type = a.memory.type;
  int64_t batch = h.vectors.batch, rows = h.vectors.rows - j - h.shift, width = weighed_to - j;
  int64_t chunk_rows = householder_chunk_rows(rows), chunks = (rows - 1) / chunk_rows + 1;
  array products = steps_scratch(s, type, batch * chunks * width);
  array scales = steps_scratch(s, gpxi_type_real_part(type), batch * chunks);
  LINALG_EACH(s, &householder_library, "reflector_products", products.count, WRITES(products),
              WRITES(scales), READS(a.memory), NUMBER(a.batch_stride), NUMBER(a.row_stride),
              NUMBER(rows), NUMBER(width), NUMBER(chunks), NUMBER(chunk_rows));
  array weights = steps_scratch(s, type, batch * width);
  array parts = steps_scratch(s, type, batch * REFLECTOR_PARTS);
  LINALG_EACH(s, &householder_library, "reflector_weights", weights.count, WRITES(weights),
              WRITES(parts), READS(products), READS(scales), READS(a.memory),
              NUMBER(a.batch_stride), NUMBER(width), NUMBER(chunks));
  LINALG_EACH(s, &householder_library, "reflect_rows", batch * rows, UPDATES(a.memory),
              UPDATES(taus_from(h, j)), READS(weights), READS(parts), NUMBER(a.batch_stride),
              NUMBER(a.row_stride), NUMBER(rows), NUMBER(applied_to - j), NUMBER(h.count));
  return weights;
}

static stack product_of(steps *s, stack left, matrices right, int64_t columns) {
  stack product = stack_scratch(s, left.memory.type, left.batch, left.rows, columns);
  linalg_gemm(s, (gemm_step){.batch = left.batch,
                             .m = left.rows,
                             .n = columns,
                             .k = left.columns,
                             .a = stack_from(left, 0, 0),
                             .b = right,
                             .c = stack_from(product, 0, 0),
                             .alpha = 1});
  return product;
}

/* Applies the panel that starts with reflector `first` to the target's columns from `column` on. */
static void apply_panel(steps *s, reflectors h, int64_t first, stack target, int64_t column,
                        bool adjoint) {
  int64_t batch = target.batch, count = GPXI_MIN(PANEL, h.count - first), top = first + h.shift;
  int64_t rows = target.rows - top, columns = target.columns - column;
  if (columns == 0) return;
  matrices a = stack_from(h.vectors, top, first), c = stack_from(target, top, column);
  stack v = stack_scratch(s, a.memory.type, batch, rows, count);
  stack v_adjoint = stack_scratch(s, a.memory.type, batch, count, rows);
  LINALG_EACH(s, &householder_library, "unpack_reflectors", v.memory.count, WRITES(v.memory),
              WRITES(v_adjoint.memory), READS(a.memory), NUMBER(a.batch_stride),
              NUMBER(a.row_stride), NUMBER(rows), NUMBER(count));
  stack gram = product_of(s, v_adjoint, stack_from(v, 0, 0), count);
  stack w = product_of(s, v_adjoint, c, columns);
  LINALG_EACH(s, &householder_library, "chain_reflectors", batch * columns, UPDATES(w.memory),
              READS(gram.memory), READS(taus_from(h, first)), NUMBER(h.count), NUMBER(count),
              NUMBER(columns), NUMBER(adjoint));
  linalg_gemm(s, (gemm_step){.batch = batch,
                             .m = rows,
                             .n = columns,
                             .k = count,
                             .a = stack_from(v, 0, 0),
                             .b = stack_from(w, 0, 0),
                             .c = c,
                             .alpha = -1,
                             .beta = 1});
}

void householder_multiply(steps *s, reflectors h, stack target, bool target_is_identity) {
  for (int64_t panel = (h.count + PANEL - 1) / PANEL; panel--;)
    apply_panel(s, h, panel * PANEL, target, target_is_identity ? panel * PANEL : 0, false);
}

void householder_qr(steps *s, reflectors h) {
  for (int64_t first = 0; first < h.count; first += PANEL) {
    int64_t end = GPXI_MIN(first + PANEL, h.vectors.columns);
    for (int64_t j = first; j < GPXI_MIN(end, h.count); j++) householder_reflect(s, h, j, end, end);
    apply_panel(s, h, first, h.vectors, end, true);
  }
}

void householder_product(steps *s, reflectors h, stack q) {
  LINALG_EACH(s, &householder_library, "identity_matrix", q.memory.count, WRITES(q.memory),
              NUMBER(q.rows), NUMBER(q.columns));
  householder_multiply(s, h, q, true);
}
