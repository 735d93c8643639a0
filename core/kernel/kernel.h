/* Kernels as the rest of the core sees them. */
#ifndef GPX_CORE_KERNEL_KERNEL_H
#define GPX_CORE_KERNEL_KERNEL_H

#include <stdatomic.h>

#include "core/device/device.h"
#include "core/kernel/symbols.h"
#include "gpuplex/backend/intercept.h"

/* A module's code for one target. Immutable; belongs to the module. */
typedef struct gpxi_code {
  size_t unit;
  const gpxi_binary *binary;
  gpxi_symbols symbols;
  gpx_future *compilation; /* owns `binary`; NULL when that came with the module */
} gpxi_code;

/* A kernel loaded on one device. Immutable; belongs to the module. */
typedef struct gpxi_function {
  gpx_kernel_info info;
  gpx_device *device;
  gpx_kernel *kernel;
  const gpxi_code *code;
  const gpxi_symbol *symbol;
  void *native_module;
  const gpx_vendor_runtime *runtime; /* if that has loaded it, and so launches it */
  uint64_t generation;               /* the runtime's, at the time */
  _Atomic(struct gpxi_site *) site;  /* its variants; set at most once */
} gpxi_function;

/* What the user wants folded into variants: a bit for each argument, and GPX_FOLD_* flags. Any
 * mixture of old and new marks is harmless, so the halves need not change together. */
typedef struct gpxi_shared_marks {
  _Atomic uint64_t args, flags;
} gpxi_shared_marks;

struct gpx_kernel {
  gpx_module *module;
  size_t unit;
  gpxi_shared_marks marks;
  /* Set once it may have variants. They use the module's variables, so they are unloaded first. */
  _Atomic(void (*)(gpx_kernel *)) unload_variants;
  /* In a module that a vendor's runtime loads: its address, and whether other modules share it. */
  const void *host_address;
  const atomic_bool *has_twins;
  _Atomic(const gpxi_function *) functions[GPXI_MAX_DEVICES]; /* by the device's index */
  char name[];
};

/* The kernel's symbol and parameters for a target, with no device. Compiles if need be. */
gpx_status gpxi_kernel_describe(gpx_kernel *kernel, const gpxi_plugin *plugin, const char *target,
                                const gpxi_code **code, const gpxi_symbol **symbol);

gpx_status gpxi_kernel_load(gpx_kernel *kernel, gpx_device *device, const gpxi_function **function);

/* Takes no lock once the kernel is loaded. */
static inline gpx_status gpxi_kernel_resolve(gpx_kernel *kernel, gpx_device *device,
                                             const gpxi_function **function) {
  *function = atomic_load_explicit(&kernel->functions[device->index], memory_order_acquire);
  return GPXI_UNLIKELY(!*function) ? gpxi_kernel_load(kernel, device, function) : GPX_OK;
}

/* The checks of a launch, whose errors name the kernel. The first reads no argument's value. */
gpx_status gpxi_check_args(const char *kernel_name, const gpx_param *params, size_t param_count,
                           const gpx_arg *args, size_t arg_count);
gpx_status gpxi_check_dims(const gpxi_function *function, const gpx_dims *dims, uint32_t flags);
gpx_status gpxi_check_block(const gpxi_function *function, uint64_t threads, uint32_t shared_bytes);

/* Refuses a buffer of `type` for a parameter that points to another type. `name` is the kernel's.
 */
gpx_status gpxi_check_pointee(const char *name, const gpxi_symbol *kernel, size_t param,
                              uint32_t type);

/* All the checks of gpx_launch(), which also load the kernel. */
gpx_status gpxi_check_launch(gpx_stream *stream, gpx_kernel *kernel, const gpx_dims *dims,
                             uint32_t flags, const gpx_arg *args, size_t arg_count,
                             const gpxi_function **function);

/* How many blocks that have passed gpxi_check_block() the device runs at once. */
gpx_status gpxi_resident_blocks(const gpxi_function *function, uint32_t threads,
                                uint32_t shared_bytes, uint64_t *blocks);

/* Queues a launch that has passed them and is not empty, on a native stream. `values` has the
 * address of each argument. A `variant` that is not NULL is the native function that runs instead.
 */
gpx_status gpxi_queue(const gpxi_function *function, void *variant, void *stream,
                      const gpx_dims *dims, uint32_t flags, void **values);

#endif
