/* Gathers generated kernels into few modules. Kernels with the same text become one. */
#ifndef GPX_CORE_CODEGEN_KERNEL_SET_H
#define GPX_CORE_CODEGEN_KERNEL_SET_H

#include "core/codegen/loop.h"

/* Starts as {0}. */
typedef struct gpxi_kernel_set {
  gpx_module **modules; /* complete after gpxi_kernel_set_flush() */
  size_t module_count, module_capacity;

  gpxi_map by_text; /* of gpxi_generated_kernel */
  gpxi_pool pool;
  /* The kernels of the module that is not made yet, and a bit for each gpx_type that they use. */
  gpxi_buffer pending;
  uint32_t pending_types;
} gpxi_kernel_set;

typedef struct gpxi_generated_kernel {
  size_t module; /* its index in the set */
  char name[32];
} gpxi_generated_kernel;

/* Adds the kernel of a loop that has ended, unless it is there. `kernel` belongs to the set. */
gpx_status gpxi_kernel_set_add(gpxi_kernel_set *set, const gpxi_loop *loop,
                               const gpxi_generated_kernel **kernel);

/* Makes a module of the kernels that are in none yet. Nothing is compiled. */
gpx_status gpxi_kernel_set_flush(gpxi_kernel_set *set);
void gpxi_kernel_set_free(gpxi_kernel_set *set);

#endif
