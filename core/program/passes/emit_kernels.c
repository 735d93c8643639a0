/* Gives each chain of maps a kernel. Chains whose kernels have the same text share one, and the
 * kernels are gathered into few modules. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/base/log.h"
#include "core/program/kernels/map_kernel.h"

static const char math_source[] = {
#include "core/codegen/map_math.cu.inc"
};
static const char tile_source[] = {
#include "core/codegen/map_tile.cu.inc"
};

enum {
  KERNELS_PER_MODULE = 64, /* beyond this, compiling modules side by side wins */
  MAX_BLOCKS = 1 << 18     /* within every device's limits; a block then takes several tiles */
};

typedef struct emitter {
  gpxi_lowering *lowering;
  gpxi_map_kernel kernel;
  gpxi_map by_text;    /* the first launch of each kernel */
  gpxi_buffer pending; /* the kernels of the module that is not made yet */
  size_t module_capacity;
} emitter;

static gpx_status finish_module(emitter *e) {
  gpxi_lowering *lowering = e->lowering;
  GPXI_TRY(gpxi_buffer_status(&e->pending));
  if (!e->pending.size) return GPX_OK;
  GPXI_TRY(gpxi_reserve(&lowering->map_modules, &e->module_capacity, lowering->map_module_count + 1,
                        sizeof(gpx_module *)));
  const char *kernels = gpxi_buffer_text(&e->pending);
  bool uses_f16 = strstr(kernels, " f16 ") || strstr(kernels, "<f16");
  char *source = gpxi_format("#define GPX_MAP_BLOCK %d\n%s%s%s%s%s", GPXI_MAP_BLOCK,
                             uses_f16 ? "#define GPX_MAP_F16\n" : "",
                             strstr(kernels, "bf16") ? "#define GPX_MAP_BF16\n" : "", math_source,
                             tile_source, kernels);
  if (!source) return gpxi_no_memory();
  gpxi_log(GPX_LOG_DEBUG, "map kernels of entry %s:%s", lowering->entry.name, kernels);

  /* Contraction would depend on which maps share a kernel, and on the compiler. */
  gpx_module_options options = {
      .struct_size = sizeof options, .name = "maps.cu", .flags = GPX_COMPILE_NO_CONTRACT};
  gpx_status status =
      gpx_module_from_source(source, &options, &lowering->map_modules[lowering->map_module_count]);
  lowering->map_module_count += status == GPX_OK;
  free(source);
  gpxi_buffer_truncate(&e->pending, 0);
  return status;
}

static gpx_status name_kernel(emitter *e, gpxi_map_launch *launch) {
  const gpxi_buffer *text = &e->kernel.text;
  const gpxi_map_launch *first = gpxi_map_get(&e->by_text, text->data, text->size);
  if (first) {
    launch->kernel = first->kernel;
    launch->module = first->module;
    return GPX_OK;
  }
  char name[32];
  snprintf(name, sizeof name, "map_%zu", e->by_text.count);
  launch->kernel = gpxi_keep_text(&e->lowering->entry.pool, name, strlen(name));
  launch->module = e->lowering->map_module_count;
  if (!launch->kernel) return GPX_ERROR_OUT_OF_MEMORY;
  gpxi_buffer_printf(&e->pending,
                     "\nextern \"C\" __global__ void __launch_bounds__(GPX_MAP_BLOCK) %s%s", name,
                     text->data);
  GPXI_TRY(gpxi_map_put(&e->by_text, text->data, text->size, launch));
  return e->by_text.count % KERNELS_PER_MODULE ? GPX_OK : finish_module(e);
}

/* From here on, the first map of a chain uses what its kernel touches, and the others nothing. */
static gpx_status list_args(const gpxi_map_kernel *kernel, gpxi_ir_op *op,
                            gpxi_map_launch *launch) {
  gpxi_pool *pool = &kernel->lowering->entry.pool;
  size_t most = 1 + kernel->extent_count + kernel->operand_count + kernel->scalar_count;
  gpxi_map_arg *args = gpxi_pool_array(pool, most, sizeof *args);
  gpxi_use *uses = gpxi_pool_array(pool, kernel->operand_count, sizeof *uses);
  if (!args || !uses) return GPX_ERROR_OUT_OF_MEMORY;
  for (gpxi_ir_op *map = op; map; map = gpxi_next_fused(kernel->lowering, map)) map->use_count = 0;
  op->uses = uses;
  launch->args = args;

  *args++ = (gpxi_map_arg){.integer = kernel->shape->count, .type = GPX_I64};
  for (size_t n = 0; n < kernel->extent_count; n++)
    *args++ = (gpxi_map_arg){.integer = kernel->extents[n], .type = GPX_I64};
  for (size_t n = 0; n < kernel->operand_count; n++) {
    gpxi_use use = kernel->operands[n].use;
    if (!use.access) continue;
    use.overwrites = use.access == GPX_ACCESS_WRITE && use.view->is_whole;
    uses[op->use_count++] = use;
    *args++ = (gpxi_map_arg){.use = use};
  }
  for (size_t n = 0; n < kernel->scalar_count; n++) *args++ = kernel->scalars[n];
  launch->arg_count = (size_t)(args - launch->args);
  return GPX_OK;
}

static gpx_status emit_chain(emitter *e, gpxi_ir_op *op) {
  gpxi_map_kernel *kernel = &e->kernel;
  gpxi_algebra *algebra = &e->lowering->algebra;
  GPXI_TRY(gpxi_map_write_lane(kernel, op));
  GPXI_TRY(gpxi_map_write_kernel(kernel));
  gpxi_map_launch *launch = gpxi_pool_array(&e->lowering->entry.pool, 1, sizeof *launch);
  if (!launch) return GPX_ERROR_OUT_OF_MEMORY;
  GPXI_TRY(name_kernel(e, launch));
  GPXI_TRY(list_args(kernel, op, launch));

  const gpxi_integer *elements = kernel->shape->count;
  int64_t most = (int64_t)MAX_BLOCKS * GPXI_MAP_BLOCK * kernel->unroll;
  if (elements->high > most)
    elements =
        gpxi_integer_combine(algebra, GPX_EXPR_MIN, elements, gpxi_integer_constant(algebra, most));
  launch->elements = elements->expr;
  launch->unroll = kernel->unroll;
  op->launch = launch;
  return GPX_OK;
}

gpx_status gpxi_pass_emit_kernels(gpxi_lowering *lowering) {
  emitter *e = calloc(1, sizeof *e);
  if (!e) return gpxi_no_memory();
  e->lowering = e->kernel.lowering = lowering;
  gpx_status status = GPX_OK;
  for (size_t i = 0; status == GPX_OK && i < lowering->entry.op_count; i++) {
    gpxi_ir_op *op = &lowering->entry.ops[i];
    if (op->kind == GPXI_OP_MAP && !op->fused) status = emit_chain(e, op);
  }
  if (status == GPX_OK) status = finish_module(e);
  gpxi_buffer_free(&e->kernel.lane);
  gpxi_buffer_free(&e->kernel.text);
  gpxi_buffer_free(&e->pending);
  gpxi_map_clear(&e->by_text, NULL);
  free(e);
  return status;
}
