/* The IR. An entry is a flat list of operations, in which a loop is a REPEAT, its body and an END.
 * Operations point to nodes and symbols, which never change once their entry is finished: a
 * lowering copies only the lists. */
#ifndef GPX_CORE_PROGRAM_IR_IR_H
#define GPX_CORE_PROGRAM_IR_IR_H

#include <stdatomic.h>

#include "core/base/map.h"
#include "core/base/pool.h"
#include "core/program/ir/functions.h"
#include "core/program/ir/number.h"
#include "core/program/ir/source.h"
#include "gpuplex/builder.h"

/* docs/programs.md states these. */
enum {
  GPXI_MAX_PROGRAM_BYTES = 64 << 20,
  GPXI_MAX_PROGRAM_ENTRIES = 65536,
  GPXI_MAX_OPS = 1000000,     /* of an entry */
  GPXI_MAX_ARGUMENTS = 65536, /* of an entry */
  GPXI_MAX_LOOP_DEPTH = 64,
  GPXI_MAX_NODE_DEPTH = 512,
  GPXI_MAX_NODE_WEIGHT = 16384,
  GPXI_MAX_NAME_LENGTH = 1024
};

typedef enum gpxi_symbol_kind {
  GPXI_SYMBOL_DIMENSION,
  GPXI_SYMBOL_SCALAR,
  GPXI_SYMBOL_COUNTER,
  GPXI_SYMBOL_ARGUMENT, /* this and the next are buffers; the others are variables */
  GPXI_SYMBOL_TEMP
} gpxi_symbol_kind;

typedef struct gpxi_ir_symbol {
  gpxi_symbol_kind kind;
  gpx_type type;
  gpx_access access; /* of an argument */
  uint32_t id;       /* its place among the entry's symbols */
  uint32_t variable; /* its place among the variables */
  uint32_t scope;    /* 1 + the index of the REPEAT that it is declared in, or 0 */
  gpxi_location place;
  const char *name;
  const gpx_node *node; /* its declaration */
  const gpx_node *const *shape;
  size_t rank;
  int64_t limit; /* of a dimension; 0: none */
} gpxi_ir_symbol;

static inline bool gpxi_is_buffer(const gpxi_ir_symbol *symbol) {
  return symbol->kind >= GPXI_SYMBOL_ARGUMENT;
}

typedef enum gpxi_node_kind {
  GPXI_NODE_NUMBER,
  GPXI_NODE_SYMBOL,
  GPXI_NODE_APPLY,
  GPXI_NODE_CAST,
  GPXI_NODE_SLICE,  /* a view, a beginning and an end; the bounds may be NULL */
  GPXI_NODE_RESHAPE /* a view, then the dimensions */
} gpxi_node_kind;

struct gpx_node {
  gpxi_node_kind kind;
  uint32_t id;     /* below its entry's node_count */
  uint32_t depth;  /* of the tree that it heads */
  uint32_t weight; /* the nodes of that tree, counting a shared one each time */
  uint32_t scope;  /* the innermost among its symbols' */
  uint32_t uses;   /* a bit for each gpxi_symbol_kind in the tree */
  gpxi_location place;
  const struct gpxi_ir_entry *owner;
  const gpx_node *const *operands;
  size_t count;
  union {
    gpxi_number number;
    const gpxi_ir_symbol *symbol;
    const gpxi_operator *function;
    gpx_type type; /* of a cast or reshape */
  };
};

enum { GPXI_USES_BUFFER = 1 << GPXI_SYMBOL_ARGUMENT | 1 << GPXI_SYMBOL_TEMP };

static inline bool gpxi_is_view(const gpx_node *node) {
  return node->kind == GPXI_NODE_SLICE || node->kind == GPXI_NODE_RESHAPE ||
         (node->kind == GPXI_NODE_SYMBOL && gpxi_is_buffer(node->symbol));
}

static inline bool gpxi_applies(const gpx_node *node, gpxi_operator_id id) {
  return node->kind == GPXI_NODE_APPLY && node->function->id == id;
}

typedef struct gpxi_module_decl {
  const char *name, *path;
  gpxi_location place;
  gpx_module *module; /* guarded by the program's lock */
} gpxi_module_decl;

typedef struct gpxi_gemm_operands {
  const gpx_node *a, *b, *alpha, *beta, *bias;
  uint64_t flags;
} gpxi_gemm_operands;

/* Of a launch or a call. */
typedef struct gpxi_invocation {
  const char *name; /* the kernel or the handler */
  const gpx_op_arg *args;
  size_t arg_count;
  gpxi_module_decl *module;
  const gpx_node *grid[3], *block[3], *shared_bytes;
  const gpx_attribute *attributes;
  size_t attribute_count;
} gpxi_invocation;

/* One use of a generated kernel. */
typedef struct gpxi_map_launch {
  const char *kernel;
  size_t module; /* among the lowering's */
  uint32_t unroll;
  gpx_expr elements;
  const struct gpxi_map_arg *args;
  size_t arg_count;
} gpxi_map_launch;

/* A list of temporaries. */
typedef struct gpxi_zeroing {
  const gpxi_ir_symbol *temporary;
  const struct gpxi_zeroing *next;
} gpxi_zeroing;

typedef enum gpxi_op_kind {
  GPXI_OP_TEMP, /* declares `target` */
  GPXI_OP_MAP,  /* this and the next two write `value` to `target` */
  GPXI_OP_COPY,
  GPXI_OP_FILL,
  GPXI_OP_GEMM, /* writes `target` */
  GPXI_OP_LAUNCH,
  GPXI_OP_CALL,
  GPXI_OP_SWAP,   /* of `target` and `value` */
  GPXI_OP_REPEAT, /* `value` times; `target` is the counter, or NULL */
  GPXI_OP_END
} gpxi_op_kind;

typedef struct gpxi_ir_op {
  gpxi_op_kind kind;
  uint32_t partner; /* the index of a REPEAT's END, and the reverse */
  gpxi_location place;
  const gpx_node *target, *value;

  /* The buffers that it touches. The verifier checks and lists those of an operation whose `uses`
   * is NULL, so a pass that changes one sets it so. */
  const struct gpxi_use *uses;
  size_t use_count;

  /* What passes have decided. */
  const gpxi_zeroing *zeroes; /* filled with zeros before it starts; only outside loops */
  bool dropped;               /* only within a pass; see gpxi_entry_sweep() */
  bool fused;                 /* a map that runs in the kernel of the map before it */
  bool unstored;              /* a map whose result only its kernel needs */
  bool placed;                /* a temporary that has its `room` */
  union {
    const gpxi_gemm_operands *gemm;
    const gpxi_invocation *invocation;
    const gpxi_map_launch *launch; /* of a map that is not `fused`, once kernels are emitted */
    struct {
      uint64_t offset, bytes;
    } room;
  };
} gpxi_ir_op;

typedef struct gpxi_ir_entry {
  const char *name;
  gpxi_location place;
  gpxi_pool pool;
  const gpxi_ir_symbol **symbols; /* the arguments come first, in order, among their dimensions */
  size_t symbol_count, symbol_capacity;
  gpxi_ir_op *ops;
  size_t op_count, op_capacity;
  uint32_t node_count, variable_count;
} gpxi_ir_entry;

struct gpx_program {
  atomic_size_t references;
  pthread_mutex_t lock;
  gpxi_pool pool;
  gpxi_program_text source;
  const char *folder; /* absolute; what modules' paths are relative to */
  gpxi_module_decl **modules;
  size_t module_count, module_capacity;
  gpxi_ir_entry **entries;
  size_t entry_count, entry_capacity;
  gpxi_map modules_by_name, entries_by_name;
};

/* "map", "launch" and so on. */
const char *gpxi_op_keyword(gpxi_op_kind kind);

/* These copy their pattern, with its operands or shape, into the entry and fill in the rest. */
gpx_status gpxi_entry_add_node(gpxi_ir_entry *entry, gpx_node pattern, const gpx_node **node);
gpx_status gpxi_entry_add_symbol(gpxi_ir_entry *entry, gpxi_ir_symbol pattern,
                                 gpxi_ir_symbol **symbol);
gpx_status gpxi_entry_add_op(gpxi_ir_entry *entry, gpxi_ir_op op);

/* Removes the dropped operations, and pairs each REPEAT with its END again. */
void gpxi_entry_sweep(gpxi_ir_entry *entry);

/* `copy` shares the nodes and symbols of `entry`. Clear it even after a failure. */
gpx_status gpxi_entry_copy(const gpxi_ir_entry *entry, gpxi_ir_entry *copy);
void gpxi_entry_clear(gpxi_ir_entry *entry);

/* A string from `length` bytes; NULL, with the detail set, if memory runs out. */
char *gpxi_keep_text(gpxi_pool *pool, const char *text, size_t length);

/* Whether the text has the form of a C identifier, and is not too long. */
bool gpxi_is_identifier(const char *text);

/* For the parser: an empty program that keeps a copy of its text, and a module with its place. */
gpx_status gpxi_program_create(const char *path, const char *text, size_t size,
                               gpx_program **program);
gpx_status gpxi_program_declare_module(gpx_program *program, const char *name, const char *path,
                                       gpxi_location place);

/* Puts out a new reference, reading the module's file if this is its first use. */
gpx_status gpxi_program_open_module(gpx_program *program, gpxi_module_decl *decl,
                                    gpx_module **module);

#endif
