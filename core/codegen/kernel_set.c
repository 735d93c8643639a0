#include "core/codegen/kernel_set.h"

#include <stdio.h>
#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/types.h"

static const char math_source[] = {
#include "core/codegen/map_math.cu.inc"
};
static const char tile_source[] = {
#include "core/codegen/map_tile.cu.inc"
};

enum { KERNELS_PER_MODULE = 64 }; /* beyond this, compiling modules side by side wins */

/* Headers take time to compile, so a module gets only those of the types that it uses. */
static void write_source(const gpxi_kernel_set *set, gpxi_buffer *out) {
  gpxi_buffer_printf(out, "#define GPX_MAP_BLOCK %d\n", GPXI_LOOP_BLOCK);
  for (uint32_t type = 0; type < GPXI_TYPE_COUNT; type++) {
    const gpxi_type_info *info = gpxi_type(type);
    if (set->pending_types >> type & 1 && info->header)
      gpxi_buffer_printf(out, "#include <%s>\n#define GPX_MAP_HAS_%s\n", info->header, info->name);
  }
  gpxi_buffer_printf(out, "%s%s%s", math_source, tile_source, set->pending.data);
}

gpx_status gpxi_kernel_set_flush(gpxi_kernel_set *set) {
  GPXI_TRY(gpxi_buffer_status(&set->pending));
  if (!set->pending.size) return GPX_OK;
  GPXI_TRY(gpxi_reserve(&set->modules, &set->module_capacity, set->module_count + 1,
                        sizeof(gpx_module *)));
  gpxi_log(GPX_LOG_DEBUG, "generated kernels:%s", set->pending.data);
  /* Contraction would depend on which operations share a kernel, and on the compiler. */
  gpx_module_options options = {
      .struct_size = sizeof options, .name = "maps.cu", .flags = GPX_COMPILE_NO_CONTRACT};
  gpxi_buffer source = {0};
  write_source(set, &source);
  gpx_status status = gpxi_buffer_status(&source);
  if (status == GPX_OK)
    status = gpx_module_from_source(source.data, &options, &set->modules[set->module_count]);
  set->module_count += status == GPX_OK;
  gpxi_buffer_free(&source);
  gpxi_buffer_truncate(&set->pending, 0);
  set->pending_types = 0;
  return status;
}

gpx_status gpxi_kernel_set_add(gpxi_kernel_set *set, const gpxi_loop *loop,
                               const gpxi_generated_kernel **kernel) {
  *kernel = gpxi_map_get(&set->by_text, loop->text.data, loop->text.size);
  if (*kernel) return GPX_OK;
  gpxi_generated_kernel *added = gpxi_pool_array(&set->pool, 1, sizeof *added);
  if (!added) return GPX_ERROR_OUT_OF_MEMORY;
  *kernel = added;
  added->module = set->module_count;
  snprintf(added->name, sizeof added->name, "map_%zu", set->by_text.count);
  gpxi_buffer_printf(&set->pending,
                     "\nextern \"C\" __global__ void __launch_bounds__(GPX_MAP_BLOCK) %s%s",
                     added->name, loop->text.data);
  set->pending_types |= loop->types;
  GPXI_TRY(gpxi_map_put(&set->by_text, loop->text.data, loop->text.size, added));
  return set->by_text.count % KERNELS_PER_MODULE ? GPX_OK : gpxi_kernel_set_flush(set);
}

void gpxi_kernel_set_free(gpxi_kernel_set *set) {
  for (size_t i = 0; i < set->module_count; i++) gpx_module_release(set->modules[i]);
  free(set->modules);
  gpxi_map_clear(&set->by_text, NULL);
  gpxi_pool_free(&set->pool);
  gpxi_buffer_free(&set->pending);
}
