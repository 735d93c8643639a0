/* The tensor IR: operations on immutable arrays of static shapes, in SSA form. Functions are
 * inlined and tuples are flattened as a module is read, so a module is one region. A region may use
 * the values of those around it. All of a module's memory belongs to its pool. */
#ifndef GPX_TENSOR_IR_IR_H
#define GPX_TENSOR_IR_IR_H

#include "core/base/buffer.h"
#include "core/base/pool.h"
#include "core/base/types.h"
#include "gpuplex/thunk.h"

enum { IR_MAX_RANK = 32 };

/* No array has more elements, even if its empty axes are left out. No stride, padding or padded
 * extent is larger, so sums of them cannot overflow. */
#define IR_MAX_ELEMENTS (INT64_C(1) << 48)

typedef struct ir_list {
  const int64_t *items;
  size_t count;
} ir_list;

#define IR_LIST(...)                                                                               \
  ((ir_list){(const int64_t[]){__VA_ARGS__}, GPXI_COUNT(((const int64_t[]){__VA_ARGS__}))})

/* A token has the element GPX_TYPE_NONE. It holds nothing. */
typedef struct ir_type {
  gpx_type element;
  ir_list shape;
} ir_type;

typedef enum ir_opcode {
#define OP(NAME, name, operands, class, types) IR_##NAME,
#include "frontends/tensor/ir/ops.def"
#undef OP
  IR_OPCODE_COUNT
} ir_opcode;

/* Any element of an ELEMENTWISE or MOVEMENT operation can be computed by itself from elements of
 * the operands, so its result need not be stored. */
typedef enum ir_class { IR_ELEMENTWISE, IR_MOVEMENT, IR_KERNEL, IR_CONTROL } ir_class;

const char *ir_opcode_name(ir_opcode opcode);
ir_class ir_opcode_class(ir_opcode opcode);

typedef enum ir_direction { IR_EQ, IR_NE, IR_GE, IR_GT, IR_LE, IR_LT } ir_direction;
typedef enum ir_fft_kind { IR_FORWARD, IR_INVERSE, IR_REAL_FORWARD, IR_REAL_INVERSE } ir_fft_kind;
typedef enum ir_transpose { IR_NO_TRANSPOSE, IR_PLAIN_TRANSPOSE, IR_ADJOINT } ir_transpose;
typedef enum ir_generator { IR_DEFAULT_GENERATOR, IR_THREE_FRY, IR_PHILOX } ir_generator;

/* Every list has an item for each axis of the window, whether or not the module gave it. */
typedef struct ir_window {
  ir_list sizes, strides, low, high, base_dilations, window_dilations;
} ir_window;

/* A gather's numbers. A scatter's have the same roles under other names, which come second. */
typedef struct ir_indexing {
  ir_list window_axes;    /* offset_dims, update_window_dims */
  ir_list collapsed_axes; /* collapsed_slice_dims, inserted_window_dims */
  ir_list operand_batch_axes, index_batch_axes;
  ir_list index_map; /* start_index_map, scatter_dims_to_operand_dims */
  int64_t index_vector_axis;
  ir_list slice_sizes; /* only of a gather */
  bool sorted, unique;
} ir_indexing;

/* What a product may do to save time. It is all zeros for full precision. */
typedef struct ir_precision {
  bool allow_tf32;
  gpx_type operands;    /* they are first rounded to this type */
  gpx_type accumulator; /* the sum is kept in at least this type */
} ir_precision;

/* The axes of a convolution's operand. For the kernel, `batch` is its output features. */
typedef struct ir_layout {
  int64_t batch, feature;
  ir_list spatial;
} ir_layout;

typedef union ir_attributes {
  int64_t axis; /* concatenate, iota and sort (which is always stable); never negative */
  ir_list axes; /* broadcast_in_dim, reduce, reverse and transpose */
  struct {
    const void *data; /* dense and aligned; a bool is a byte of 0 or 1 */
    bool splat;       /* then `data` is one element */
  } constant;
  struct {
    ir_direction direction;
    bool total_order;
  } compare;
  struct {
    int64_t exponent_bits, mantissa_bits;
  } reduce_precision;
  struct {
    ir_list starts, strides;
  } slice;
  struct {
    ir_list low, high, interior;
  } pad;
  ir_indexing indexing; /* gather and scatter */
  ir_window window;     /* reduce_window and select_and_scatter */
  struct {
    int64_t axis;
    bool reverse;
  } scan;
  struct {
    ir_list left_batch, right_batch, left_contracting, right_contracting;
    ir_precision precision;
  } dot;
  struct {
    ir_window window;
    ir_list reversed; /* 0 or 1 for each spatial axis */
    ir_layout input, kernel, output;
    int64_t feature_groups, batch_groups;
    ir_precision precision;
  } convolution;
  ir_generator generator;
  struct { /* a while whose condition the passes have replaced by a number of rounds */
    bool counted;
    int64_t count;
  } loop;
  struct {
    ir_fft_kind kind;
    ir_list lengths;
  } fft;
  struct { /* triangular_solve, and for `lower` cholesky */
    bool lower, left_side, unit_diagonal;
    ir_transpose transpose;
  } triangular;
  struct { /* custom_call and composite */
    const char *name;
    const char *config; /* a backend_config that is text, or "" */
    /* The scalars and texts of its dictionary. A custom call's called computations are regions. */
    const gpx_attribute *attributes;
    size_t attribute_count;
    bool has_side_effect;
  } call;
} ir_attributes;

/* The user's line, and what JAX calls the operation there. Either text may be NULL. */
typedef struct ir_location {
  const char *file, *name;
  uint64_t line;
} ir_location;

typedef struct ir_op ir_op;

typedef struct ir_value {
  ir_type type;
  ir_op *op;   /* that gives it; NULL for an argument of a region */
  size_t id;   /* below the module's value_count, for the tables of passes */
  bool stored; /* set by fusion: it has memory. Otherwise kernels compute it where they need it */
} ir_value;

typedef struct ir_region {
  ir_value **args, **results;
  size_t arg_count, result_count;
  ir_op *first, *last;
} ir_region;

struct ir_op {
  ir_opcode opcode;
  ir_value **operands, **results;
  ir_region *regions;
  size_t operand_count, result_count, region_count;
  ir_attributes as;
  const ir_location *location; /* may be NULL */
  ir_op *next;
};

/* Starts as {0}. */
typedef struct ir_module {
  gpxi_pool pool;
  const char *name;
  ir_region body;
  const int64_t *donated_to; /* for each argument, the result that may take its memory, or -1 */
  size_t value_count;
  gpx_status status; /* the first failure to build something; its detail is set */
  ir_value **copies; /* by id, while ir_inline() works */
  size_t copy_capacity;
} ir_module;

void ir_module_free(ir_module *module);

int64_t ir_element_count(ir_type type);
bool ir_lists_equal(ir_list a, ir_list b);
bool ir_list_has(ir_list list, int64_t item);
bool ir_types_equal(ir_type a, ir_type b);

/* The type of a complex element's parts, and any other type itself. */
static inline size_t ir_rank(const ir_value *value) { return value->type.shape.count; }
static inline int64_t ir_extent(const ir_value *value, size_t axis) {
  return value->type.shape.items[axis];
}

/* Like gpx_fail(), with the operation and the user's line in front of the message. */
gpx_status ir_fail(const ir_op *op, gpx_status status, const char *format, ...) GPX_PRINTF(3, 4);
gpx_status ir_vfail_at(const ir_location *location, const char *operation, gpx_status status,
                       const char *format, va_list args) GPX_PRINTF(4, 0);

/* Checks every type, attribute and use, so that the passes after it can trust them. */
gpx_status ir_verify(const ir_module *module);
gpx_status ir_verify_op(const ir_op *op); /* of its regions, only the arguments and results */
bool ir_shape_is_valid(ir_list shape);

void ir_print(const ir_module *module, gpxi_buffer *out);
void ir_print_type(ir_type type, gpxi_buffer *out); /* such as f32[2,3] */

#endif
