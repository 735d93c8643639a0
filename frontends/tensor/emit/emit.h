/* The kernels that store values. Operands that are not stored are computed inside them. */
#ifndef GPX_TENSOR_EMIT_EMIT_H
#define GPX_TENSOR_EMIT_EMIT_H

#include "frontends/tensor/steps/steps.h"

/* Computes stored values that have equally many elements, in one kernel. Each is the result of an
 * elementwise or movement operation, and reads those before it only at its own position. */
void emit_loop(steps *s, const ir_value *const *values, size_t count);

/* Leaves a value in `to`, by a copy if it is stored. */
void emit_into(steps *s, const ir_value *value, array to);

/* Returns memory that holds a value, to be read: its own if it is stored. */
array emit_dense(steps *s, const ir_value *value);

/* Each stores the results of one operation. */
void emit_dynamic_update_slice(steps *s, const ir_op *op); /* it writes only the update, in place */
void emit_reduce(steps *s, const ir_op *op);
void emit_reduce_window(steps *s, const ir_op *op);
void emit_scan(steps *s, const ir_op *op);

/* The one commutative operation that a body applies to its two arguments, or IR_OPCODE_COUNT. */
ir_opcode fold_operation_of(const ir_region *body);

#endif
