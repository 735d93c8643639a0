/* The builder as its own files and the parser see it. */
#ifndef GPX_CORE_PROGRAM_IR_BUILDER_H
#define GPX_CORE_PROGRAM_IR_BUILDER_H

#include "core/program/ir/ir.h"

struct gpx_builder {
  gpx_program *program;
  gpxi_ir_entry *entry; /* NULL once finished */
  gpxi_location place;  /* of whatever is built next */
  gpx_status status;    /* the first failure */
  char *detail;         /* and its detail */
  gpxi_map visible;     /* symbols by name */
  size_t argument_count;
  /* The loops that have not ended, outermost first. */
  struct {
    uint32_t scope;
    size_t first_symbol;
  } loops[GPXI_MAX_LOOP_DEPTH];
  size_t depth;
};

gpx_status gpxi_builder_create(gpx_program *program, const char *name, gpxi_location place,
                               gpx_builder **builder);

/* Every public function starts with the first, and passes its outcome through the second. */
gpx_status gpxi_builder_ready(const gpx_builder *builder);
gpx_status gpxi_builder_remember(gpx_builder *builder, gpx_status status);

/* Fail at the builder's place: for something malformed, and for something too large. */
gpx_status gpxi_builder_refuse(const gpx_builder *builder, const char *format, ...)
    GPX_PRINTF(2, 3);
gpx_status gpxi_builder_limit(const gpx_builder *builder, const char *what, size_t limit);

/* Refuses a node that is NULL, is another builder's or is out of scope, calling it `what`. */
gpx_status gpxi_builder_check(const gpx_builder *builder, const gpx_node *node, const char *what);
gpx_status gpxi_builder_check_shape(const gpx_builder *builder, gpx_type type,
                                    const gpx_node *const *shape, size_t rank);

gpx_status gpxi_builder_add_node(gpx_builder *builder, gpx_node pattern, const gpx_node **node);
gpx_status gpxi_builder_add_op(gpx_builder *builder, gpxi_ir_op op);

/* Adds a symbol to the innermost scope, and puts out a node for it. */
gpx_status gpxi_builder_declare(gpx_builder *builder, gpxi_ir_symbol pattern,
                                const gpx_node **node);

const gpx_node *gpxi_build_number(gpx_builder *builder, gpxi_number number);
const gpx_node *gpxi_build_function(gpx_builder *builder, const gpxi_operator *function,
                                    const gpx_node *const *operands);

#endif
