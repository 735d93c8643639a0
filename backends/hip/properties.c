/* What a HIP device is and can do. */
#include <string.h>

#include "backends/gpu/gpu.h"
#include "backends/hip/target_id.h"
#include "dialect/compile.h"

/* Only the struct of properties has the target, and it was laid out anew in ROCm 6. */
enum {
  OLD_BYTES = 792,
  OLD_TARGET_AT = 396,
  NEW_BYTES = 1472,
  NEW_TARGET_AT = 1160,
  TARGET_BYTES = 256
};

#if HIP_VERSION_MAJOR <= 7
_Static_assert(sizeof(hipDeviceProp_t) == (HIP_VERSION_MAJOR < 6 ? OLD_BYTES : NEW_BYTES),
               "hipDeviceProp_t has another size");
GPXI_PIN(hipDeviceProp_t, gcnArchName, HIP_VERSION_MAJOR < 6 ? OLD_TARGET_AT : NEW_TARGET_AT);
#endif

static gpx_status read_target(gpx_backend_device *device) {
  bool is_old = rocm_major < 6;
  hipError_t (*get_properties)(void *properties, int ordinal) = NULL;
  library_symbol symbol = {is_old ? "hipGetDeviceProperties" : "hipGetDevicePropertiesR0600",
                           &get_properties, false};
  GPXI_TRY(library_bind(&gpu_driver_library, &symbol, 1));
  _Alignas(uint64_t) char properties[NEW_BYTES] = {0};
  GPXI_TRY(gpu_check(get_properties(properties, device->ordinal), symbol.name));

  const char *name = properties + (is_old ? OLD_TARGET_AT : NEW_TARGET_AT);
  size_t length = strnlen(name, TARGET_BYTES);
  target_id target;
  if (!target_id_parse(name, length, &target))
    return gpx_fail(
        GPX_ERROR_UNAVAILABLE,
        "hip:%d calls its processor \"%.*s\", which this release of gpuplex cannot read",
        device->ordinal, (int)length, name);
  target_id_format(&target, device->target);
  return GPX_OK;
}

/* 0 where the runtime does not know the attribute. */
static uint32_t attribute(int ordinal, hipDeviceAttribute_t which) {
  int value = 0;
  return GPU_CALL(device_attribute, &value, which, ordinal) == GPX_OK && value > 0 ? (uint32_t)value
                                                                                   : 0;
}

#define ATTRIBUTE(name) attribute(ordinal, hipDeviceAttribute##name)

static void read_figures(int ordinal, gpx_device_info *info) {
  const uint64_t transfers_per_cycle = 2;
  info->memory_clock_khz = ATTRIBUTE(MemoryClockRate);
  info->memory_bus_bits = ATTRIBUTE(MemoryBusWidth);
  info->memory_bytes_per_second =
      transfers_per_cycle * 1000 * info->memory_clock_khz * (info->memory_bus_bits / 8);
  info->l2_bytes = ATTRIBUTE(L2CacheSize);
  info->max_grid[0] = ATTRIBUTE(MaxGridDimX);
  info->max_grid[1] = ATTRIBUTE(MaxGridDimY);
  info->max_grid[2] = ATTRIBUTE(MaxGridDimZ);
  /* A dispatch packet counts threads in 32 bits, and some releases let that wrap. */
  for (size_t axis = 0; axis < 3; axis++) info->max_grid_threads[axis] = UINT32_MAX;
  info->max_block[0] = ATTRIBUTE(MaxBlockDimX);
  info->max_block[1] = ATTRIBUTE(MaxBlockDimY);
  info->max_block[2] = ATTRIBUTE(MaxBlockDimZ);
  info->max_block_threads = ATTRIBUTE(MaxThreadsPerBlock);
  info->max_shared_bytes = ATTRIBUTE(MaxSharedMemoryPerBlock);
  info->compute_capability = DIALECT_CAPABILITY;
  info->warp_size = ATTRIBUTE(WarpSize);
  info->multiprocessors = ATTRIBUTE(MultiprocessorCount);
  info->max_multiprocessor_threads = ATTRIBUTE(MaxThreadsPerMultiProcessor);
  info->clock_khz = ATTRIBUTE(ClockRate);
  info->multiprocessor_shared_bytes = ATTRIBUTE(MaxSharedMemoryPerMultiprocessor);
  info->multiprocessor_registers = ATTRIBUTE(MaxRegistersPerBlock);
  info->copy_engines = ATTRIBUTE(AsyncEngineCount);
  info->pci_domain = ATTRIBUTE(PciDomainID);
  info->pci_bus = ATTRIBUTE(PciBusId);
  info->pci_device = ATTRIBUTE(PciDeviceId);
}

static uint64_t read_capabilities(int ordinal) {
  uint64_t capabilities = GPX_CAN_CAPTURE | GPX_CAN_POOL_MEMORY;
  /* From 7.17 on the runtime ignores priorities, though it still reports a range of them. */
  if (rocm_major < 7 || (rocm_major == 7 && rocm_minor < 17)) capabilities |= GPX_CAN_PRIORITIZE;
  if (ATTRIBUTE(CooperativeLaunch) && gpu.launch_cooperative)
    capabilities |= GPX_CAN_LAUNCH_COOPERATIVE;
  if (ATTRIBUTE(ManagedMemory)) capabilities |= GPX_CAN_MANAGE_MEMORY;
  if (ATTRIBUTE(ConcurrentManagedAccess)) capabilities |= GPX_CAN_SHARE_MANAGED;
  if (ATTRIBUTE(Integrated)) capabilities |= GPX_IS_INTEGRATED;
  if (ATTRIBUTE(EccEnabled)) capabilities |= GPX_HAS_ECC;
  return capabilities;
}

gpx_status gpu_describe_device(gpx_backend_device *device, gpx_device_info *info) {
  size_t memory_bytes = 0;
  GPXI_TRY(read_target(device));
  GPXI_TRY(GPU_CALL(device_name, device->name, (int)sizeof device->name, device->ordinal));
  if (!*device->name) memcpy(device->name, device->target, sizeof device->target);
  GPXI_TRY(GPU_CALL(device_memory, &memory_bytes, device->ordinal));
  info->memory_bytes = memory_bytes;
  info->capabilities = read_capabilities(device->ordinal);
  read_figures(device->ordinal, info);
  return GPX_OK;
}
