/* A scatter as loops over the axes of its updates, each with a stride in every array. */
#ifndef GPX_TENSOR_OPS_SCATTER_H
#define GPX_TENSOR_OPS_SCATTER_H

#include "frontends/tensor/ops/internal.h"

enum { IN_INDICES, IN_UPDATES, IN_OPERAND, SCATTER_ARRAYS };

/* Updates that differ on a batch or a lane axis never meet in one element. */
typedef enum scatter_role {
  SCATTER_BATCH = 1 << 0,
  SCATTER_LANE = 1 << 1,    /* a window's axis, along which all windows start alike */
  SCATTER_INDEX = 1 << 2,   /* it chooses among the index vectors */
  SCATTER_OVERLAP = 1 << 3, /* a window's axis, along which windows may overlap */
  SCATTER_ANY = (1 << 4) - 1
} scatter_role;

typedef struct scatter_axis {
  int64_t extent, strides[SCATTER_ARRAYS];
  scatter_role role;
} scatter_axis;

typedef struct scatter_axes {
  scatter_axis items[IR_MAX_RANK];
  size_t count;
  int64_t size; /* the product of their extents */
} scatter_axes;

typedef struct scatter {
  steps *s;
  const ir_op *op;
  size_t count;           /* of the arrays that are updated */
  const ir_value **given; /* the indices, and then the updates */
  array *saved;           /* for each of those, memory to read in its place, or nothing */
  const char **texts;     /* room for three for each array that is updated */
  scatter_axes axes;
  gpx_type position; /* an integer that holds any position in the arrays */
  gpx_type sum_type; /* as ops_sum_type() gives it */
  bool generic;      /* its kernel has no size or rank in its text */
} scatter;

/* Positions in the indices, the updates and the operand, as expressions. */
typedef struct scatter_place {
  const char *in[SCATTER_ARRAYS];
} scatter_place;

#define SCATTER_ORIGIN ((scatter_place){{"0", "0", "0"}})

bool scatter_is_generic(const ir_op *op, const steps_target *target);

/* The extent of a window on each axis of the operand. */
numbers scatter_window_shape(const ir_op *op);

/* The axes with these roles, and then those with the others, joined where strides allow. */
scatter_axes scatter_select(const scatter *z, unsigned roles, unsigned later_roles);

const char *scatter_size(kernel *k, const scatter *z, int64_t size);

/* The place that is so far along the axes from another. */
scatter_place scatter_step(kernel *k, const scatter *z, scatter_place from,
                           const scatter_axes *axes, const char *position);

/* Moves a place in the operand by its index vector, and returns whether the window is inside. */
const char *scatter_follow(kernel *k, const scatter *z, scatter_place *place);

/* An element of one of `given`. */
const char *scatter_read(kernel *k, const scatter *z, size_t which, const char *position);

/* These begin and end the updating of one element of each result. In between, the first of `texts`
 * are variables with their values, and scatter_combine() takes the next as the updates. A sum
 * has `sum_type` until it is stored. */
void scatter_load(kernel *k, const scatter *z, const char *position);
void scatter_combine(kernel *k, const scatter *z);
void scatter_store(kernel *k, const scatter *z, const char *position);

void scatter_by_sorting(const scatter *z);

#endif
