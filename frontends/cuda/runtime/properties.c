/* What programs are told about a device, and about the runtime's version. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "frontends/cuda/runtime/devices.h"

/* What every NVIDIA GPU has had, and what the dialect gives kernels everywhere. */
enum { CUDA_WARP = 32, PLAIN_SHARED_BYTES = 48 << 10, CONSTANT_BYTES = 64 << 10 };

static int as_int(uint64_t figure) { return (int)GPXI_MIN(figure, INT_MAX); }

/* Programs divide by figures that only NVIDIA's devices report, so those are never 0. */
static int known_or(uint32_t figure, int usual) { return figure ? as_int(figure) : usual; }

static void describe_limits(const gpx_device_info *info, struct cudaDeviceProp *p) {
  p->major = (int)info->compute_capability / 10;
  p->minor = (int)info->compute_capability % 10;
  p->warpSize = CUDA_WARP;
  p->maxThreadsPerBlock = as_int(info->max_block_threads);
  for (size_t axis = 0; axis < 3; axis++) {
    p->maxThreadsDim[axis] = as_int(info->max_block[axis]);
    p->maxGridSize[axis] = as_int(info->max_grid[axis]);
  }
  p->multiProcessorCount = as_int(info->multiprocessors);
  p->maxThreadsPerMultiProcessor = as_int(info->max_multiprocessor_threads);
  p->maxBlocksPerMultiProcessor = known_or(info->max_multiprocessor_blocks, 32);
  p->regsPerMultiprocessor = known_or(info->multiprocessor_registers, 1 << 16);
  p->regsPerBlock = GPXI_MIN(p->regsPerMultiprocessor, 1 << 16);
  p->clockRate = known_or(info->clock_khz, 1000000);
  p->sharedMemPerBlock = GPXI_MIN(info->max_shared_bytes, PLAIN_SHARED_BYTES);
  p->sharedMemPerBlockOptin = info->max_shared_bytes;
  p->reservedSharedMemPerBlock = info->reserved_shared_bytes;
  p->sharedMemPerMultiprocessor = p->maxSharedMemoryPerMultiProcessor =
      GPXI_MAX(info->multiprocessor_shared_bytes, info->max_shared_bytes);
}

static void describe_memory(const gpx_device_info *info, struct cudaDeviceProp *p) {
  p->totalGlobalMem = info->memory_bytes;
  p->totalConstMem = CONSTANT_BYTES;
  p->memPitch = INT_MAX;
  p->textureAlignment = p->surfaceAlignment = 256; /* that of every allocation */
  p->texturePitchAlignment = 32;
  p->memoryClockRate = as_int(info->memory_clock_khz);
  p->memoryBusWidth = as_int(info->memory_bus_bits);
  p->l2CacheSize = as_int(info->l2_bytes);
  p->asyncEngineCount = known_or(info->copy_engines, 1);
  p->unifiedAddressing = p->canMapHostMemory = p->hostRegisterSupported = 1;
  p->memoryPoolsSupported = p->globalL1CacheSupported = p->localL1CacheSupported = 1;
  p->canUseHostPointerForRegisteredMem = strcmp(info->backend, "hip") != 0;
}

static cudaError_t describe(struct cudaDeviceProp *p, int number, bool in_hip_spelling) {
  RT_REQUIRE(p);
  rt_device *device;
  RT_TRY(rt_device_numbered(number, &device));
  const gpx_device_info *info = device->info;
  const uint64_t has = info->capabilities;
  *p = (struct cudaDeviceProp){.pciDomainID = as_int(info->pci_domain),
                               .pciBusID = as_int(info->pci_bus),
                               .pciDeviceID = as_int(info->pci_device),
                               .integrated = !!(has & GPX_IS_INTEGRATED),
                               .ECCEnabled = !!(has & GPX_HAS_ECC),
                               .deviceOverlap = 1,
                               .concurrentKernels = 1,
                               .streamPrioritiesSupported = info->highest_priority > 0,
                               .cooperativeLaunch = !!(has & GPX_CAN_LAUNCH_COOPERATIVE),
                               .managedMemory = !!(has & GPX_CAN_MANAGE_MEMORY),
                               .concurrentManagedAccess = !!(has & GPX_CAN_SHARE_MANAGED)};
  snprintf(p->name, sizeof p->name, "%s", info->name);
  snprintf(p->gcnArchName, sizeof p->gcnArchName, "%s", info->target);
  memcpy(&p->uuid, info->uuid, sizeof p->uuid);
  /* The dialect has all but surfaces and launches from kernels, on every device. */
  p->arch = (hipDeviceArch_t){1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 0, 0};
  describe_limits(info, p);
  describe_memory(info, p);
  if (in_hip_spelling) {
    p->warpSize = as_int(info->warp_size);
    p->sharedMemPerBlock = p->sharedMemPerBlockOptin;
  }
  return cudaSuccess;
}

RT_DEFINE(cudaGetDeviceProperties, (struct cudaDeviceProp * properties, int device),
          describe(properties, device, false))
RT_DEFINE(hipGetDeviceProperties, (hipDeviceProp_t * properties, int device),
          describe(properties, device, true))

/* Each attribute is a field of the properties, an int or a size_t. */
#define FIELD(attribute, field)                                                                    \
  {                                                                                                \
    cudaDevAttr##attribute, offsetof(struct cudaDeviceProp, field),                                \
        sizeof((hipDeviceProp_t *)0)->field                                                        \
  }
static const struct attribute {
  enum cudaDeviceAttr name;
  size_t offset, size;
} attributes[] = {
    FIELD(MaxThreadsPerBlock, maxThreadsPerBlock),
    FIELD(MaxBlockDimX, maxThreadsDim[0]),
    FIELD(MaxBlockDimY, maxThreadsDim[1]),
    FIELD(MaxBlockDimZ, maxThreadsDim[2]),
    FIELD(MaxGridDimX, maxGridSize[0]),
    FIELD(MaxGridDimY, maxGridSize[1]),
    FIELD(MaxGridDimZ, maxGridSize[2]),
    FIELD(MaxSharedMemoryPerBlock, sharedMemPerBlock),
    FIELD(TotalConstantMemory, totalConstMem),
    FIELD(WarpSize, warpSize),
    FIELD(MaxPitch, memPitch),
    FIELD(MaxRegistersPerBlock, regsPerBlock),
    FIELD(ClockRate, clockRate),
    FIELD(TextureAlignment, textureAlignment),
    FIELD(GpuOverlap, deviceOverlap),
    FIELD(MultiProcessorCount, multiProcessorCount),
    FIELD(KernelExecTimeout, kernelExecTimeoutEnabled),
    FIELD(Integrated, integrated),
    FIELD(CanMapHostMemory, canMapHostMemory),
    FIELD(ComputeMode, computeMode),
    FIELD(ConcurrentKernels, concurrentKernels),
    FIELD(EccEnabled, ECCEnabled),
    FIELD(PciBusId, pciBusID),
    FIELD(PciDeviceId, pciDeviceID),
    FIELD(TccDriver, tccDriver),
    FIELD(MemoryClockRate, memoryClockRate),
    FIELD(GlobalMemoryBusWidth, memoryBusWidth),
    FIELD(L2CacheSize, l2CacheSize),
    FIELD(MaxThreadsPerMultiProcessor, maxThreadsPerMultiProcessor),
    FIELD(AsyncEngineCount, asyncEngineCount),
    FIELD(UnifiedAddressing, unifiedAddressing),
    FIELD(PciDomainId, pciDomainID),
    FIELD(ComputeCapabilityMajor, major),
    FIELD(ComputeCapabilityMinor, minor),
    FIELD(StreamPrioritiesSupported, streamPrioritiesSupported),
    FIELD(GlobalL1CacheSupported, globalL1CacheSupported),
    FIELD(LocalL1CacheSupported, localL1CacheSupported),
    FIELD(MaxSharedMemoryPerMultiprocessor, sharedMemPerMultiprocessor),
    FIELD(MaxRegistersPerMultiprocessor, regsPerMultiprocessor),
    FIELD(ManagedMemory, managedMemory),
    FIELD(IsMultiGpuBoard, isMultiGpuBoard),
    FIELD(HostNativeAtomicSupported, hostNativeAtomicSupported),
    FIELD(PageableMemoryAccess, pageableMemoryAccess),
    FIELD(ConcurrentManagedAccess, concurrentManagedAccess),
    FIELD(ComputePreemptionSupported, computePreemptionSupported),
    FIELD(CanUseHostPointerForRegisteredMem, canUseHostPointerForRegisteredMem),
    FIELD(CooperativeLaunch, cooperativeLaunch),
    FIELD(CooperativeMultiDeviceLaunch, cooperativeMultiDeviceLaunch),
    FIELD(MaxSharedMemoryPerBlockOptin, sharedMemPerBlockOptin),
    FIELD(HostRegisterSupported, hostRegisterSupported),
    FIELD(PageableMemoryAccessUsesHostPageTables, pageableMemoryAccessUsesHostPageTables),
    FIELD(DirectManagedMemAccessFromHost, directManagedMemAccessFromHost),
    FIELD(MaxBlocksPerMultiprocessor, maxBlocksPerMultiProcessor),
    FIELD(MaxPersistingL2CacheSize, persistingL2CacheMaxSize),
    FIELD(MaxAccessPolicyWindowSize, accessPolicyMaxWindowSize),
    FIELD(ReservedSharedMemoryPerBlock, reservedSharedMemPerBlock),
    FIELD(MemoryPoolsSupported, memoryPoolsSupported),
    FIELD(ClusterLaunch, clusterLaunch),
    FIELD(MaxTexture1DWidth, maxTexture1D),
    FIELD(MaxTexture2DWidth, maxTexture2D[0]),
    FIELD(MaxTexture2DHeight, maxTexture2D[1]),
    FIELD(MaxTexture3DWidth, maxTexture3D[0]),
    FIELD(MaxTexture3DHeight, maxTexture3D[1]),
    FIELD(MaxTexture3DDepth, maxTexture3D[2]),
    FIELD(SurfaceAlignment, surfaceAlignment),
    FIELD(TexturePitchAlignment, texturePitchAlignment),
    FIELD(MultiGpuBoardGroupID, multiGpuBoardGroupID),
    FIELD(HostRegisterReadOnlySupported, hostRegisterReadOnlySupported),
    FIELD(GPUDirectRDMASupported, gpuDirectRDMASupported),
    FIELD(MemoryPoolSupportedHandleTypes, memoryPoolSupportedHandleTypes),
    FIELD(IpcEventSupport, ipcEventSupported),
    {hipDeviceAttributeWarpSize, offsetof(struct cudaDeviceProp, warpSize), sizeof(int)},
};

static cudaError_t get_attribute(int *value, enum cudaDeviceAttr name, int number) {
  RT_REQUIRE(value);
  struct cudaDeviceProp properties;
  RT_TRY(describe(&properties, number, name == hipDeviceAttributeWarpSize));
  for (const struct attribute *a = attributes; a < attributes + GPXI_COUNT(attributes); a++) {
    if (a->name != name) continue;
    const void *field = (const char *)&properties + a->offset;
    *value = a->size == sizeof(int) ? *(const int *)field : as_int(*(const size_t *)field);
    return cudaSuccess;
  }
  return rt_fail(cudaErrorInvalidValue, "%d is not an attribute of devices", (int)name);
}

static cudaError_t get_bus_id(char *text, int size, int number) {
  RT_REQUIRE(text && size > 0);
  rt_device *device;
  RT_TRY(rt_device_numbered(number, &device));
  const gpx_device_info *info = device->info;
  snprintf(text, (size_t)size, "%04X:%02X:%02X.0", info->pci_domain, info->pci_bus,
           info->pci_device);
  return cudaSuccess;
}

/* The domain and the function may be left out. */
static cudaError_t find_by_bus_id(int *number, const char *text) {
  RT_REQUIRE(number && text);
  char *end;
  unsigned long parts[3] = {0, strtoul(text, &end, 16)};
  RT_REQUIRE(*end == ':');
  parts[2] = strtoul(end + 1, &end, 16);
  if (*end == ':') parts[0] = parts[1], parts[1] = parts[2], parts[2] = strtoul(end + 1, &end, 16);
  RT_REQUIRE(!*end || *end == '.');
  int count;
  RT_TRY(rt_device_count(&count));
  for (int i = 0; i < count; i++) {
    rt_device *device;
    RT_TRY(rt_device_numbered(i, &device));
    const gpx_device_info *info = device->info;
    if (info->pci_domain != parts[0] || info->pci_bus != parts[1] || info->pci_device != parts[2])
      continue;
    *number = i;
    return cudaSuccess;
  }
  return rt_fail(cudaErrorInvalidDevice, "no device is at %s", text);
}

/* The first of the devices that meet the most of the wishes that programs commonly have. */
static cudaError_t choose(int *number, const struct cudaDeviceProp *wanted) {
  RT_REQUIRE(number && wanted);
  int count, best = -1;
  RT_TRY(rt_device_count(&count));
  for (int i = 0; i < count; i++) {
    struct cudaDeviceProp p;
    RT_TRY(describe(&p, i, false));
    int met = (p.major > wanted->major || (p.major == wanted->major && p.minor >= wanted->minor)) +
              (p.totalGlobalMem >= wanted->totalGlobalMem) +
              (p.multiProcessorCount >= wanted->multiProcessorCount) +
              (strncmp(p.name, wanted->name, sizeof p.name) == 0);
    if (met > best) best = met, *number = i;
  }
  return cudaSuccess;
}

static cudaError_t get_priority_range(int *least, int *greatest) {
  rt_device *device;
  RT_TRY(rt_current_device(&device));
  if (least) *least = 0;
  if (greatest) *greatest = -as_int(device->info->highest_priority);
  return cudaSuccess;
}

static cudaError_t give_version(int *version, int value) {
  RT_REQUIRE(version);
  *version = value;
  return cudaSuccess;
}

RT_DEFINE(cudaDeviceGetAttribute, (int *value, enum cudaDeviceAttr attribute, int device),
          get_attribute(value, attribute, device))
RT_DEFINE(cudaDeviceGetPCIBusId, (char *text, int size, int device), get_bus_id(text, size, device))
RT_DEFINE(cudaDeviceGetByPCIBusId, (int *device, const char *text), find_by_bus_id(device, text))
RT_DEFINE(cudaChooseDevice, (int *device, const struct cudaDeviceProp *wanted),
          choose(device, wanted))
RT_DEFINE(cudaDeviceGetStreamPriorityRange, (int *least, int *greatest),
          get_priority_range(least, greatest))
RT_DEFINE(cudaRuntimeGetVersion, (int *version), give_version(version, CUDART_VERSION))
RT_DEFINE(cudaDriverGetVersion, (int *version), give_version(version, CUDART_VERSION))
RT_DEFINE(hipRuntimeGetVersion, (int *version), give_version(version, HIP_VERSION))
RT_DEFINE(hipDriverGetVersion, (int *version), give_version(version, HIP_VERSION))

/* HIP's handle of a device is its number. */
static cudaError_t get_handle(hipDevice_t *handle, int number) {
  RT_REQUIRE(handle);
  RT_TRY(rt_device_numbered(number, &(rt_device *){NULL}));
  *handle = number;
  return cudaSuccess;
}

static cudaError_t get_name(char *name, int size, int number) {
  RT_REQUIRE(name && size > 0);
  rt_device *device;
  RT_TRY(rt_device_numbered(number, &device));
  snprintf(name, (size_t)size, "%s", device->info->name);
  return cudaSuccess;
}

static cudaError_t get_total_memory(size_t *bytes, int number) {
  RT_REQUIRE(bytes);
  rt_device *device;
  RT_TRY(rt_device_numbered(number, &device));
  *bytes = device->info->memory_bytes;
  return cudaSuccess;
}

static cudaError_t get_capability(int *major, int *minor, int number) {
  RT_TRY(get_attribute(major, cudaDevAttrComputeCapabilityMajor, number));
  return get_attribute(minor, cudaDevAttrComputeCapabilityMinor, number);
}

RT_DEFINE(hipDeviceGet, (hipDevice_t * device, int number), get_handle(device, number))
RT_DEFINE(hipDeviceGetName, (char *name, int size, hipDevice_t device),
          get_name(name, size, device))
RT_DEFINE(hipDeviceTotalMem, (size_t * bytes, hipDevice_t device), get_total_memory(bytes, device))
RT_DEFINE(hipDeviceComputeCapability, (int *major, int *minor, hipDevice_t device),
          get_capability(major, minor, device))
