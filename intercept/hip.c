/* The calls that Clang's HIP mode generates, and the application's HIP runtime as the registry
 * sees it. Such objects hold only machine code, so they get no variants. */
#include <string.h>

#include "intercept/launch.h"

/* hipFuncAttributes, which is the same from ROCm 5 to 7. */
typedef struct function_attributes {
  int binary_version, cache_mode;
  size_t constant_bytes, local_bytes;
  int max_dynamic_shared_bytes, max_block_threads, registers, carveout, ptx_version;
  size_t shared_bytes;
  size_t room_to_grow[16];
} function_attributes;

VISIBLE int hipGetDevice(int *ordinal);
VISIBLE int hipSetDevice(int ordinal);
VISIBLE int hipFuncGetAttributes(function_attributes *attributes, const void *function);
VISIBLE int hipGetSymbolAddress(void **address, const void *symbol);
VISIBLE const char *hipGetErrorString(int error);

WRAPPED(register_binary_fn, __hipRegisterFatBinary);
WRAPPED(binary_fn, __hipUnregisterFatBinary);
WRAPPED(register_function_fn, __hipRegisterFunction);
WRAPPED(register_variable_fn, __hipRegisterVar);
WRAPPED(launch_fn, hipLaunchKernel);

enum { WRAPPER_MAGIC = 0x48495046 };

static int enter(gpx_device *device, int *previous) {
  *previous = gpx_device_get_info(device)->ordinal;
  int error = hipGetDevice(previous);
  return error ? error : hipSetDevice(gpx_device_get_info(device)->ordinal);
}

static gpx_status leave(int previous, int error, const char *call) {
  hipSetDevice(previous);
  return error ? gpx_fail(GPX_ERROR_VENDOR, "%s failed: %s", call, hipGetErrorString(error))
               : GPX_OK;
}

static gpx_status describe(gpx_device *device, const void *function, gpx_kernel_info *info,
                           void **module) {
  function_attributes attributes = {0};
  int previous, error = enter(device, &previous);
  if (!error) error = hipFuncGetAttributes(&attributes, function);
  info->max_block_threads = (uint32_t)attributes.max_block_threads;
  info->static_shared_bytes = (uint32_t)attributes.shared_bytes;
  info->registers = (uint32_t)attributes.registers;
  *module = NULL;
  return leave(previous, error, "hipFuncGetAttributes");
}

static gpx_status launch(gpx_device *device, void *stream, const void *function,
                         const gpx_dims *dims, void **args) {
  int previous, error = enter(device, &previous);
  if (!error)
    error = gpx_intercept_launch_generic(real_hipLaunchKernel, stream, function, dims, args);
  return leave(previous, error, "hipLaunchKernel");
}

static gpx_status find_variable(gpx_device *device, const void *variable, void **address) {
  int previous, error = enter(device, &previous);
  if (!error) error = hipGetSymbolAddress(address, variable);
  return leave(previous, error, "hipGetSymbolAddress");
}

static bool current(int *ordinal, void **context) {
  *context = NULL;
  return hipGetDevice(ordinal) == 0;
}

static const gpx_vendor_runtime runtime = {.struct_size = sizeof runtime,
                                           .backend = "hip",
                                           .describe = describe,
                                           .launch = launch,
                                           .variable = find_variable,
                                           .current = current};

static uint64_t number_at(const unsigned char *bytes, size_t size) {
  uint64_t number = 0;
  memcpy(&number, bytes, size);
  return number;
}

/* The wrapper does not give it. 0 if the bundle does not either. */
static size_t bundle_size(const unsigned char *bundle) {
  static const char magic[] = "__CLANG_OFFLOAD_BUNDLE__";
  if (memcmp(bundle, "CCOB", 4) == 0) {
    uint64_t version = number_at(bundle + 4, 2);
    return version < 2 ? 0 : number_at(bundle + 8, version == 2 ? 4 : 8);
  }
  if (memcmp(bundle, magic, strlen(magic)) != 0) return 0;
  const unsigned char *entry = bundle + strlen(magic) + 8;
  size_t size = 0;
  for (uint64_t left = number_at(entry - 8, 8); left; left--) {
    uint64_t end = number_at(entry, 8) + number_at(entry + 8, 8);
    size = end > size ? end : size;
    entry += 24 + number_at(entry + 16, 8);
  }
  return size;
}

void **wrap___hipRegisterFatBinary(const void *wrapper) {
  void **handle = real___hipRegisterFatBinary(wrapper);
  const binary_wrapper *given = wrapper;
  if (given->magic == WRAPPER_MAGIC)
    gpx_registry_add_binary(
        handle, &(gpx_registry_binary){.struct_size = sizeof(gpx_registry_binary),
                                       .image = {given->image, bundle_size(given->image)},
                                       .runtime = &runtime});
  return handle;
}

void wrap___hipUnregisterFatBinary(void **handle) {
  gpx_registry_remove(handle);
  real___hipUnregisterFatBinary(handle);
}

void wrap___hipRegisterFunction(void **handle, const void *function, char *device_function,
                                const char *name, int thread_limit, void *thread, void *block,
                                void *block_dim, void *grid_dim, int *warp_size) {
  real___hipRegisterFunction(handle, function, device_function, name, thread_limit, thread, block,
                             block_dim, grid_dim, warp_size);
  gpx_registry_add_function(handle, function, name, NULL, 0, 0);
}

void wrap___hipRegisterVar(void **handle, const void *variable, char *device_variable,
                           const char *name, int is_extern, size_t size, int is_constant,
                           int is_global) {
  real___hipRegisterVar(handle, variable, device_variable, name, is_extern, size, is_constant,
                        is_global);
  if (!is_extern) gpx_registry_add_variable(handle, variable, name, size);
}

int wrap_hipLaunchKernel(const void *function, dim3 grid, dim3 block, void **args,
                         size_t shared_bytes, void *stream) {
  return gpx_intercept_launch(
      &(runtime_launch){real_hipLaunchKernel, function, grid, block, args, shared_bytes, stream, 0},
      stream);
}
