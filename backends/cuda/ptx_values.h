/* What a kernel's registers can hold at one point of it, once some of its
 * arguments are known. The assembler folds more than this, which is only for deciding branches and
 * finding divisors. */
#ifndef GPX_BACKENDS_CUDA_PTX_VALUES_H
#define GPX_BACKENDS_CUDA_PTX_VALUES_H

#include "backends/cuda/ptx_range.h"
#include "core/base/map.h"
#include "gpuplex/backend/images.h"

/* A register holds the low bits of a number in this range. If `param` is not 0, it instead points
 * `low` bytes into the known argument before that number. */
typedef struct ptx_value {
  int64_t low, high;
  uint32_t param;
} ptx_value;

/* Starts with `kernel` and `request` set. */
typedef struct ptx_values {
  const ptx_item *kernel;
  const gpx_variant_request *request;
  gpxi_map numbers; /* from each register's name to its place in a state, plus one */
  ptx_value *now;   /* the state at the current statement; NULL where no register is known */
} ptx_values;

/* Numbers the registers. */
gpx_status ptx_values_find(ptx_values *values);
void ptx_values_free(ptx_values *values);

/* Whether the kernel reads any of the arguments or dimensions that are known. */
bool ptx_uses_known_values(const ptx_values *values);

/* A state has a value for each register, and is for free(). It starts as a copy of `like`, or with
 * nothing known if that is NULL. */
ptx_value *ptx_state_new(const ptx_values *values, const ptx_value *like);

/* Widens `state` so that it covers `other` too. */
void ptx_state_merge(const ptx_values *values, ptx_value *state, const ptx_value *other);

ptx_range ptx_range_of(const ptx_values *values, ptx_span operand, ptx_type type);

/* Whether the statement runs, as 0 and 1. */
ptx_range ptx_guard_of(const ptx_values *values, const ptx_statement *statement);

/* What the statement would write to its first operand. */
ptx_value ptx_result_of(const ptx_values *values, const ptx_statement *statement);

/* These update the state. The first returns whether the statement's result is a constant. */
bool ptx_execute(const ptx_values *values, const ptx_statement *statement);
void ptx_forget_written(const ptx_values *values, const ptx_statement *statement);

/* %ntid.x and the like. */
bool ptx_known_dimension(const gpx_variant_request *request, ptx_span word, uint64_t *value);

enum { PTX_MAX_OPERANDS = 8 };

/* Splits at commas, and returns the count; 0 if there are too many. */
size_t ptx_split_operands(ptx_span text, ptx_span operands[PTX_MAX_OPERANDS]);

/* What "ld.param.v2.u32 {%r1, %r2}, [k_param_3+8]" loads, extended to 64 bits by its type. */
typedef struct ptx_load {
  size_t lanes;
  ptx_span targets[PTX_MAX_OPERANDS];
  uint64_t bits[PTX_MAX_OPERANDS];
} ptx_load;

/* False unless the kernel's statement loads from an argument that is known. */
bool ptx_known_load(const ptx_values *values, const ptx_statement *statement, ptx_load *load);

#endif
