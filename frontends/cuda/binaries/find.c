/* Looking up kernels and variables. Each thread remembers the kernels that it has found. */
#include <stdlib.h>
#include <string.h>

#include "core/base/map.h"
#include "frontends/cuda/binaries/binaries.h"
#include "frontends/cuda/binaries/binary.h"
#include "gpuplex/registry.h"

typedef struct found_kernel {
  gpx_kernel *kernel;
  const gpx_kernel_info *info;
} found_kernel;

static _Thread_local struct {
  gpxi_map kernels;       /* by function and device */
  unsigned long removals; /* binaries_removed when they were found */
} known;

static pthread_key_t at_thread_exit;

static void forget_kernels(void *kernels) { gpxi_map_clear(kernels, free); }
static void make_key(void) { pthread_key_create(&at_thread_exit, forget_kernels); }

/* Without memory the next search is only slower. */
static void remember(const void *const key[2], found_kernel found) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  pthread_setspecific(at_thread_exit, &known.kernels);
  found_kernel *copy = gpxi_duplicate(&found, sizeof found);
  if (copy && gpxi_map_put(&known.kernels, key, 2 * sizeof *key, copy) != GPX_OK) free(copy);
}

GPXI_COLD static gpx_status search(const void *function, gpx_device *device, gpx_kernel **kernel,
                                   const gpx_kernel_info **info) {
  const binary_symbol *symbol = binary_symbol_at(function);
  if (!symbol || symbol->kind != SYMBOL_KERNEL) {
    /* The application may have given the core's registry a kernel of its own. */
    GPXI_TRY(gpx_registry_kernel(function, kernel));
    return gpx_kernel_get_info(*kernel, device, info);
  }
  gpx_module *module;
  GPXI_TRY(binary_load(symbol->binary, device, &module));
  GPXI_TRY(gpx_module_kernel(module, symbol->name, kernel));
  /* The other backends get only machine code, of which no variant can be made. */
  if (strcmp(gpx_device_get_info(device)->backend, "cuda") == 0)
    GPXI_TRY(binary_mark_kernel(symbol->binary, symbol->name, *kernel));
  gpx_status status = gpx_kernel_get_info(*kernel, device, info);
  if (status == GPX_OK)
    remember((const void *[]){function, device}, (found_kernel){*kernel, *info});
  if (status == GPX_ERROR_NOT_FOUND && !atomic_exchange(&symbol->binary->has_lacked_kernel, true))
    gpxi_print_error("gpuplex: the code of %s for %s lacks the kernel %s. A kernel, its parameters "
                     "and its template arguments must not depend on __CUDA_ARCH__ or the like.\n",
                     symbol->binary->source, gpx_device_get_info(device)->name, symbol->name);
  return status;
}

gpx_status binaries_find_kernel(const void *function, gpx_device *device, gpx_kernel **kernel,
                                const gpx_kernel_info **info) {
  unsigned long removals = atomic_load_explicit(&binaries_removed, memory_order_acquire);
  if (GPXI_UNLIKELY(known.removals != removals)) {
    forget_kernels(&known.kernels);
    known.removals = removals;
  }
  const void *const key[] = {function, device};
  const found_kernel *found = gpxi_map_get(&known.kernels, key, sizeof key);
  if (GPXI_UNLIKELY(!found)) return search(function, device, kernel, info);
  *kernel = found->kernel;
  *info = found->info;
  return GPX_OK;
}

gpx_status binaries_find_variable(const void *variable, gpx_device *device, void **address,
                                  size_t *size) {
  const binary_symbol *symbol = binary_symbol_at(variable);
  if (!symbol || symbol->kind == SYMBOL_KERNEL)
    return gpx_fail(GPX_ERROR_NOT_FOUND,
                    "%p is no __device__, __constant__ or __managed__ variable", variable);
  gpx_module *module;
  GPXI_TRY(binary_load(symbol->binary, device, &module));
  if (symbol->kind == SYMBOL_VARIABLE)
    return gpx_module_variable(module, device, symbol->name, address, size);
  *address = symbol->managed->address;
  if (size) *size = symbol->size;
  return GPX_OK;
}

/* Only the device code knows a variable's size. */
bool binaries_is_placeholder(const void *address, gpx_device *device) {
  const void *start = binary_variable_before(address);
  void *on_device;
  size_t size = 0;
  return start && binaries_find_variable(start, device, &on_device, &size) == GPX_OK &&
         (uintptr_t)address - (uintptr_t)start < size;
}
