// Devices, memory, streams and launches.
#include <cooperative_groups.h>

#include "check.h"

__device__ int table[4] = {1, 2, 3, 4};
__constant__ int factor;

__global__ void scale_table() { table[threadIdx.x] *= factor; }
__global__ void tell_warp(int *size) { *size = warpSize; }
__global__ void __launch_bounds__(64) bounded() {}

__global__ void reverse(int *values, int far) {
  __shared__ int fixed[64];
  extern __shared__ int dynamic[];
  fixed[threadIdx.x] = dynamic[far + threadIdx.x] = values[threadIdx.x];
  __syncthreads();
  values[threadIdx.x] = fixed[63 - threadIdx.x] + dynamic[far + 63 - threadIdx.x];
}

__global__ void swap_blocks(int *values) {
  int other = threadIdx.x ? 0 : values[1 - blockIdx.x];
  cooperative_groups::this_grid().sync();
  if (!threadIdx.x) values[blockIdx.x] = other;
}

static int attribute(cudaDeviceAttr which) {
  int value = -1;
  OK(cudaDeviceGetAttribute(&value, which, 0));
  return value;
}

static void errors() {
  CHECK(cudaSetDevice(99) == cudaErrorInvalidDevice);
  CHECK(cudaFree(nullptr) == cudaSuccess);
  CHECK(cudaPeekAtLastError() == cudaErrorInvalidDevice);
  std::thread([] { CHECK(cudaGetLastError() == cudaSuccess); }).join();
  CHECK(cudaMalloc(nullptr, 4) == cudaErrorInvalidValue);
  CHECK(cudaGetLastError() == cudaErrorInvalidValue);
  CHECK(cudaGetLastError() == cudaSuccess);
  CHECK(!strcmp(cudaGetErrorName(cudaErrorMemoryAllocation), "cudaErrorMemoryAllocation"));
  CHECK(!strcmp(cudaGetErrorString(cudaErrorMemoryAllocation), "out of memory"));
  CHECK(!strcmp(cudaGetErrorString(cudaError_t(1023)), "unrecognized error code"));
}

static void devices() {
  int count = 0, number = -1, least = -9, greatest = 9;
  OK(cudaGetDeviceCount(&count));
  OK(cudaGetDevice(&number));
  CHECK(count > 0 && number == 0);
  cudaDeviceProp p;
  FAILS(cudaErrorInvalidDevice, cudaSetDevice(-1));
  FAILS(cudaErrorInvalidDevice, cudaGetDeviceProperties(&p, count));
  FAILS(cudaErrorInvalidValue, cudaDeviceGetAttribute(&number, cudaDeviceAttr(0), 0));
  OK(cudaGetDeviceProperties(&p, 0));
  CHECK(*p.name && p.totalGlobalMem && p.major >= 5 && p.regsPerBlock == 65536);
  CHECK(p.sharedMemPerBlock == 48 << 10 && p.sharedMemPerBlockOptin >= p.sharedMemPerBlock);
  CHECK(p.multiProcessorCount == attribute(cudaDevAttrMultiProcessorCount));
  CHECK(p.maxThreadsDim[2] == attribute(cudaDevAttrMaxBlockDimZ));
  CHECK(int(p.sharedMemPerBlockOptin) == attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin));
  array<int> size({0});
  tell_warp<<<1, 1>>>(size);
  CHECK(size.read()[0] == 32 && p.warpSize == 32 && attribute(cudaDevAttrWarpSize) == 32);
  OK(cudaDeviceGetStreamPriorityRange(&least, &greatest));
  CHECK(least == 0 && greatest <= 0);
  size_t limit = 0, unused = 0, total = 0;
  OK(cudaDeviceSetLimit(cudaLimitStackSize, 2048));
  OK(cudaDeviceGetLimit(&limit, cudaLimitStackSize));
  CHECK(limit == 2048);
  OK(cudaMemGetInfo(&unused, &total));
  CHECK(unused > 0 && unused <= total);
  FAILS(cudaErrorInvalidValue, cudaSetDeviceFlags(0x4000));
  OK(cudaDeviceCanAccessPeer(&number, 0, 0));
  CHECK(number == 0);
  FAILS(cudaErrorPeerAccessUnsupported, cudaDeviceEnablePeerAccess(0, 0));
  FAILS(cudaErrorInvalidValue, cudaDeviceSetLimit(cudaLimit(77), 1));
}

static void choosing_devices() {
  cudaDeviceProp p;
  char bus[32];
  int number = -1;
  OK(cudaInitDevice(0, 0, 0));
  FAILS(cudaErrorInvalidDevice, cudaInitDevice(99, 0, 0));
  OK(cudaGetDeviceProperties(&p, 0));
  OK(cudaChooseDevice(&number, &p));
  CHECK(number == 0);
  number = -1;
  OK(cudaDeviceGetPCIBusId(bus, sizeof bus, 0));
  OK(cudaDeviceGetByPCIBusId(&number, bus));
  CHECK(number == 0);
  FAILS(cudaErrorInvalidDevice, cudaDeviceGetByPCIBusId(&number, "fff:fe:1e.0"));
  FAILS(cudaErrorInvalidValue, cudaDeviceGetByPCIBusId(&number, "no address"));
  FAILS(cudaErrorInvalidDevice,
        cudaDeviceGetP2PAttribute(&number, cudaDevP2PAttrAccessSupported, 0, 0));
}

static void hints() {
  array<int> number({1});
  stream s;
  size_t limit = 0;
  cudaFuncCache cache = cudaFuncCachePreferNone;
  cudaStreamAttrValue value = {};
  const size_t most = attribute(cudaDevAttrMaxAccessPolicyWindowSize);
  value.accessPolicyWindow = {number.data, most < 4 ? most : 4, 1, cudaAccessPropertyPersisting,
                              cudaAccessPropertyStreaming};
  OK(cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, 0));
  OK(cudaDeviceSetLimit(cudaLimitMaxL2FetchGranularity, 32));
  OK(cudaDeviceGetLimit(&limit, cudaLimitMaxL2FetchGranularity));
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferL1));
  OK(cudaDeviceGetCacheConfig(&cache));
  OK(cudaDeviceSetCacheConfig(cudaFuncCachePreferNone));
  OK(cudaStreamSetAttribute(s, cudaStreamAttributeAccessPolicyWindow, &value));
  append<<<1, 1, 0, s>>>(number, 2);
  CHECK(number.read() == ints{12} && limit == 32 && cache == cudaFuncCachePreferL1);
  OK(cudaCtxResetPersistingL2Cache());
}

static cudaMemoryType type_at(const void *pointer) {
  cudaPointerAttributes a;
  OK(cudaPointerGetAttributes(&a, pointer));
  CHECK((a.hostPointer == pointer) == (a.type != cudaMemoryTypeDevice));
  CHECK((a.device == 0) == (a.type != cudaMemoryTypeUnregistered));
  return a.type;
}

static void allocation() {
  int local = 0, *plain = &local, *pinned;
  OK(cudaMalloc(&plain, 0));
  CHECK(!plain);
  FAILS(cudaErrorMemoryAllocation, cudaMalloc(&plain, size_t(1) << 50));
  FAILS(cudaErrorInvalidValue, cudaHostAlloc(&pinned, 4, 0x100));
  FAILS(cudaErrorInvalidValue, cudaMallocManaged(&plain, 4, 0));
  OK(cudaMalloc(&plain, 400));
  OK(cudaMallocHost(&pinned, 400));
  CHECK(size_t(plain) % 256 == 0);
  CHECK(type_at(plain + 99) == cudaMemoryTypeDevice && type_at(pinned + 1) == cudaMemoryTypeHost);
  CHECK(type_at(&local) == cudaMemoryTypeUnregistered);
  FAILS(cudaErrorInvalidValue, cudaFree(plain + 1));
  FAILS(cudaErrorInvalidValue, cudaFree(&local));
  FAILS(cudaErrorInvalidValue, cudaFree(pinned));
  FAILS(cudaErrorInvalidValue, cudaFreeHost(plain));
  OK(cudaFree(plain));
  FAILS(cudaErrorInvalidValue, cudaFree(plain));
  OK(cudaFreeHost(pinned));
  OK(cudaFreeHost(nullptr));
}

static void host_memory() {
  int *pinned, *mapped;
  OK(cudaHostAlloc(&pinned, 4, cudaHostAllocMapped));
  OK(cudaHostGetDevicePointer(&mapped, pinned, 0));
  *pinned = 1;
  append<<<1, 1>>>(mapped, 2);
  OK(cudaMemset(pinned, 0, 0));
  OK(cudaDeviceSynchronize());
  CHECK(*pinned == 12);
  OK(cudaMemset(pinned, 1, 4));
  CHECK(*pinned == 0x01010101);
  OK(cudaFreeHost(pinned));

  int *own = static_cast<int *>(aligned_alloc(4096, 8192));
  FAILS(cudaErrorInvalidValue, cudaHostGetDevicePointer(&mapped, own, 0));
  FAILS(cudaErrorHostMemoryNotRegistered, cudaHostUnregister(own));
  OK(cudaHostRegister(own, 8192, cudaHostRegisterMapped));
  FAILS(cudaErrorHostMemoryAlreadyRegistered, cudaHostRegister(own + 1024, 4096, 0));
  CHECK(type_at(own + 5) == cudaMemoryTypeHost);
  OK(cudaHostGetDevicePointer(&mapped, own + 5, 0));
  own[5] = 3;
  append<<<1, 1>>>(mapped, 4);
  OK(cudaDeviceSynchronize());
  CHECK(own[5] == 34);
  OK(cudaHostUnregister(own));
  CHECK(type_at(own) == cudaMemoryTypeUnregistered);
  free(own);
}

static void managed_memory() {
  int *number = nullptr;
  if (!attribute(cudaDevAttrManagedMemory))
    return FAILS(cudaErrorNotSupported, cudaMallocManaged(&number, 4));
  OK(cudaMallocManaged(&number, 4));
  CHECK(type_at(number) == cudaMemoryTypeManaged);
  *number = 5;
  array<int> plain({0});
#if CUDART_VERSION >= 13000
  const cudaMemLocation device = {cudaMemLocationTypeDevice, 0};
  OK(cudaMemPrefetchAsync(number, 4, device, 0));
  FAILS(cudaErrorInvalidValue, cudaMemPrefetchAsync(plain, 4, device, 0));
#else
  const int device = 0;
  OK(cudaMemPrefetchAsync(number, 4, device));
  FAILS(cudaErrorInvalidValue, cudaMemPrefetchAsync(plain, 4, device));
#endif
  OK(cudaMemAdvise(number, 4, cudaMemAdviseSetPreferredLocation, device));
  append<<<1, 1>>>(number, 6);
  OK(cudaDeviceSynchronize());
  CHECK(*number == 56);
  OK(cudaFree(number));
}

static void pooled_memory() {
  stream s;
  cudaMemPool_t pool;
  unsigned long long all = ~0ull, used = 0;
  int *number, result = 0;
  OK(cudaDeviceGetDefaultMemPool(&pool, 0));
  OK(cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &all));
  OK(cudaMallocAsync(&number, 4000, s));
  OK(cudaMemsetAsync(number, 0, 4, s));
  append<<<1, 1, 0, s>>>(number, 7);
  OK(cudaMemcpyAsync(&result, number, 4, cudaMemcpyDefault, s));
  CHECK(result == 7); // a copy to pageable memory has finished
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  CHECK(used >= 4000);
  OK(cudaFreeAsync(number, s));
  OK(cudaStreamSynchronize(s));
  OK(cudaMemPoolTrimTo(pool, 0));
  OK(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrReservedMemCurrent, &used));
  CHECK(used == 0);
  OK(cudaMallocFromPoolAsync(&number, 4, pool, s));
  OK(cudaStreamSynchronize(s));
  OK(cudaFree(number));
}

static void copies() {
  array<int> a({1, 2, 3, 4}), b({0, 0, 0, 0});
  int host[8] = {9, 8}, other[2];
  OK(cudaMemcpy(b + 1, a, 8, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpyAsync(b, host, 4, cudaMemcpyDefault));
  host[0] = 7; // a pageable source is free at once
  OK(cudaMemcpyPeer(b + 3, 0, a + 3, 0, 4));
  CHECK(b.read() == ints{9, 1, 2, 4});
  OK(cudaMemcpyAsync(other, host, 8, cudaMemcpyHostToHost));
  CHECK(other[0] == 7 && other[1] == 8);
  OK(cudaMemcpy(a, a + 1, 12, cudaMemcpyDeviceToDevice));
  OK(cudaMemcpy(host + 1, host, 8, cudaMemcpyHostToHost));
#ifdef __GPX_CC // CUDA takes these copies, but leaves their results undefined
  CHECK(a.read() == ints{2, 3, 4, 4} && ints(host, host + 3) == ints{7, 7, 8});
#endif
  OK(cudaMemcpy(nullptr, nullptr, 0, cudaMemcpyKind(7)));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(nullptr, host, 4, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidMemcpyDirection, cudaMemcpy(a, host, 4, cudaMemcpyKind(7)));
  FAILS(cudaErrorInvalidDevice, cudaMemcpyPeer(b, 99, a, 0, 4));
  FAILS(cudaErrorInvalidPitchValue, cudaMemcpy2D(a, 4, host, 8, 8, 2, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemset2D(a, 4, 0, 8, 2));
  FAILS(cudaErrorInvalidValue, cudaMemset(nullptr, 0, 4));
}

// GPUPLEX_CHECK reports these as findings instead.
static void overruns() {
  if (getenv("GPUPLEX_CHECK")) return;
  array<int> a({1, 2, 3, 4});
  int host[8] = {};
  FAILS(cudaErrorInvalidValue, cudaMemcpy(a + 1, host, 16, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(host, a, 20, cudaMemcpyDeviceToHost));
  FAILS(cudaErrorInvalidValue, cudaMemset(a, 0, 17));
  CHECK(a.read() == ints{1, 2, 3, 4});
}

static void boxes() {
  const size_t width = 5, height = 7, depth = 4;
  cudaPitchedPtr box;
  OK(cudaMalloc3D(&box, make_cudaExtent(width, height, depth)));
  CHECK(box.pitch >= width && box.xsize == width && box.ysize == height);
  OK(cudaMemset3D(box, 1, make_cudaExtent(width, height, depth)));
  OK(cudaMemset3D(box, 2, make_cudaExtent(3, 5, 3)));
  OK(cudaMemset2D(box.ptr, box.pitch, 3, 2, 3));
  char rows[2][3] = {{4, 5, 0}, {6, 7, 0}}, all[depth][height][width];
  OK(cudaMemcpy2D(box.ptr, box.pitch, rows, 3, 2, 2, cudaMemcpyHostToDevice));
  cudaMemcpy3DParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(rows, 3, 3, 2);
  copy.srcPos = make_cudaPos(1, 0, 0);
  copy.dstPtr = box;
  copy.dstPos = make_cudaPos(4, 5, 3);
  copy.extent = make_cudaExtent(1, 2, 1);
  copy.kind = cudaMemcpyDefault;
  OK(cudaMemcpy3D(&copy));
  copy.srcPtr = box;
  copy.dstPtr = make_cudaPitchedPtr(all, width, width, height);
  copy.srcPos = copy.dstPos = make_cudaPos(0, 0, 0);
  copy.extent = make_cudaExtent(width, height, depth);
  OK(cudaMemcpy3D(&copy));
  size_t wrong = 0;
  for (size_t z = 0; z < depth; z++)
    for (size_t y = 0; y < height; y++)
      for (size_t x = 0; x < width; x++) {
        int wanted = z < 3 && y < 5 && x < 3 ? 2 : 1;
        if (z == 0 && y < 3 && x < 2) wanted = y < 2 ? rows[y][x] : 3;
        if (z == 3 && y >= 5 && x == 4) wanted = rows[y - 5][1];
        wrong += all[z][y][x] != wanted;
      }
  CHECK(wrong == 0);
  copy.extent.height++;
  FAILS(cudaErrorInvalidPitchValue, cudaMemcpy3D(&copy));
  OK(cudaFree(box.ptr));
}

static void pitched_rows() {
  int *rows, back[2][2] = {};
  size_t pitch = 0;
  stream s;
  OK(cudaMallocPitch(&rows, &pitch, 8, 2));
  CHECK(pitch >= 8 && pitch % 128 == 0);
  array<int> packed({1, 2, 3, 4});
  cudaMemcpy3DPeerParms copy = {};
  copy.srcPtr = make_cudaPitchedPtr(packed, 8, 8, 2);
  copy.dstPtr = make_cudaPitchedPtr(rows, pitch, 8, 2);
  copy.extent = make_cudaExtent(8, 2, 1);
  OK(cudaMemcpy3DPeerAsync(&copy, s));
  OK(cudaMemset2DAsync(rows + 1, pitch, 0, 4, 2, s));
  append<<<1, 1, 0, s>>>(rows + pitch / 4, 5);
  OK(cudaMemcpy2DAsync(back, 8, rows, pitch, 8, 2, cudaMemcpyDeviceToHost, s));
  OK(cudaStreamSynchronize(s));
  CHECK(ints{back[0][0], back[0][1], back[1][0], back[1][1]} == ints{1, 0, 35, 0});
  OK(cudaFree(rows));
}

// A call with pinned memory returns while its stream is held, and cudaFree() waits.
static void asynchrony() {
  array<int> number({1});
  stream s;
  int *pinned, *spare;
  OK(cudaMallocHost(&pinned, 8));
  OK(cudaMalloc(&spare, 4));
  append<<<1, 1>>>(number, 2);
  OK(cudaDeviceSynchronize());
  pinned[0] = 3, pinned[1] = 0;
  gate held(s);
  OK(cudaMemcpyAsync(number, pinned, 4, cudaMemcpyHostToDevice, s));
  append<<<1, 1, 0, s>>>(number, 5);
  OK(cudaMemcpyAsync(pinned + 1, number, 4, cudaMemcpyDeviceToHost, s));
  pinned[0] = 4;
  std::thread opener([&] { held.open(); });
  OK(cudaFree(spare));
  CHECK(pinned[1] == 45);
  opener.join();
  OK(cudaFreeHost(pinned));
}

static void symbols() {
  int three = 3, values[4] = {};
  size_t size = 0;
  void *address;
  OK(cudaMemcpyToSymbol(factor, &three, 4));
  OK(cudaMemcpyToSymbolAsync(table, &three, 4, 4));
  scale_table<<<1, 4>>>();
  OK(cudaMemcpyFromSymbol(values, table, 16));
  CHECK(ints(values, values + 4) == ints{3, 9, 9, 12});
  OK(cudaGetSymbolSize(&size, table));
  OK(cudaGetSymbolAddress(&address, table));
  CHECK(size == 16 && type_at(address) == cudaMemoryTypeDevice);
  OK(cudaMemset(address, 0, 8));
  OK(cudaMemcpyFromSymbol(values, table, 8, 4));
  CHECK(values[0] == 0 && values[1] == 9);
  FAILS(cudaErrorInvalidValue, cudaMemcpyToSymbol(table, values, 16, 4));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(&factor, &three, 4, cudaMemcpyHostToDevice));
  FAILS(cudaErrorInvalidValue, cudaMemcpy(values, table + 3, 4, cudaMemcpyDeviceToHost));
  FAILS(cudaErrorInvalidValue, cudaMemset(table, 0, 16));
  OK(cudaMemcpyToSymbol(table, values, 0, 99));
  FAILS(cudaErrorInvalidSymbol, cudaMemcpyToSymbol(three, values, 4));
  FAILS(cudaErrorInvalidMemcpyDirection,
        cudaMemcpyToSymbol(table, values, 4, 0, cudaMemcpyDeviceToHost));
}

static void legacy_stream() {
  array<int> number({0}), apart({0});
  stream first, second, independent(cudaStreamNonBlocking);
  append<<<1, 1, 0, independent>>>(apart, 1);
  OK(cudaDeviceSynchronize());
  gate held(first);
  FAILS(cudaErrorNotReady, cudaStreamQuery(0));
  OK(cudaStreamSynchronize(second));
  append<<<1, 1, 0, first>>>(number, 1);
  append<<<1, 1>>>(number, 2);
  append<<<1, 1, 0, second>>>(number, 3);
  append<<<1, 1, 0, cudaStreamLegacy>>>(number, 4);
  append<<<1, 1, 0, cudaStreamPerThread>>>(number, 5);
  FAILS(cudaErrorNotReady, cudaStreamQuery(second));
  OK(cudaStreamQuery(independent));
  held.open();
  int result = 0;
  OK(cudaMemcpy(&result, number, 4, cudaMemcpyDeviceToHost));
  CHECK(result == 12345);
  OK(cudaStreamQuery(0));
}

static void destroyed_streams() {
  array<int> number({0});
  append<<<1, 1>>>(number, 0);
  for (unsigned flags : {cudaStreamDefault, cudaStreamNonBlocking}) {
    OK(cudaDeviceSynchronize());
    cudaStream_t s;
    OK(cudaStreamCreateWithFlags(&s, flags));
    gate held(s);
    append<<<1, 1, 0, s>>>(number, 1 + flags);
    std::thread opener([&] { held.open(); });
    OK(cudaStreamDestroy(s));
    if (flags == cudaStreamDefault) append<<<1, 1>>>(number, 9);
    OK(cudaDeviceSynchronize());
    CHECK(held.was_passed);
    opener.join();
  }
  CHECK(number.read() == ints{192});
}

static void streams() {
  cudaStream_t s;
  unsigned flags = 0;
  int priority = 1, greatest = 1;
  FAILS(cudaErrorInvalidValue, cudaStreamCreateWithFlags(&s, 0x80));
  FAILS(cudaErrorInvalidResourceHandle, cudaStreamDestroy(0));
  OK(cudaDeviceGetStreamPriorityRange(nullptr, &greatest));
  OK(cudaStreamCreateWithPriority(&s, cudaStreamNonBlocking, -100));
  OK(cudaStreamGetFlags(s, &flags));
  OK(cudaStreamGetPriority(s, &priority));
  CHECK(flags == cudaStreamNonBlocking && priority == greatest);
  unsigned long long own_id = 0, legacy_id = 0;
  OK(cudaStreamGetId(s, &own_id));
  OK(cudaStreamGetId(0, &legacy_id));
  CHECK(own_id != legacy_id);
  cudaStream_t seen = nullptr;
  auto note = [](cudaStream_t given, cudaError_t status, void *out) {
    if (status == cudaSuccess) *static_cast<cudaStream_t *>(out) = given;
  };
  OK(cudaStreamAddCallback(s, note, &seen, 0));
  OK(cudaStreamSynchronize(s));
  CHECK(seen == s);
  OK(cudaStreamDestroy(s));
}

static void events() {
  array<int> number({0});
  stream first(cudaStreamNonBlocking), second(cudaStreamNonBlocking);
  event start, end, untimed(cudaEventDisableTiming);
  float milliseconds = -1;
  OK(cudaEventQuery(start));
  OK(cudaStreamWaitEvent(second, start));
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, end));
  FAILS(cudaErrorInvalidResourceHandle, cudaEventRecord(nullptr, first));
  append<<<1, 1, 0, first>>>(number, 1);
  OK(cudaEventRecord(start, first));
  OK(cudaEventSynchronize(start));
  gate held(first);
  append<<<1, 1, 0, first>>>(number, 2);
  OK(cudaEventRecordWithFlags(untimed, first, cudaEventRecordDefault));
  OK(cudaStreamWaitEvent(second, untimed));
  append<<<1, 1, 0, second>>>(number, 3);
  OK(cudaEventRecord(end, second));
  FAILS(cudaErrorNotReady, cudaEventQuery(end));
  FAILS(cudaErrorNotReady, cudaEventElapsedTime(&milliseconds, start, end));
  held.open();
  OK(cudaEventSynchronize(end));
  OK(cudaEventElapsedTime(&milliseconds, start, end));
  CHECK(milliseconds > 0 && number.read() == ints{123});
  FAILS(cudaErrorInvalidResourceHandle, cudaEventElapsedTime(&milliseconds, start, untimed));
}

// Each thread's own work stays in order while all of them use the legacy stream too.
static void threads() {
  array<int> numbers(ints(4));
  std::vector<std::thread> all;
  for (int i = 0; i < 4; i++)
    all.emplace_back([&, i] {
      stream own;
      const cudaStream_t turns[] = {own, cudaStreamLegacy, cudaStreamPerThread, cudaStreamLegacy};
      for (int digit = 1; digit <= 9; digit++)
        append<<<1, 1, 0, turns[(digit + i) % 4]>>>(numbers + i, digit);
      OK(cudaGetLastError());
    });
  for (std::thread &thread : all) thread.join();
  CHECK(numbers.read() == ints(4, 123456789));
}

// Streams, events and memory come and go on several threads, while each waits for the device.
static void churn() {
  std::vector<std::thread> all;
  for (int i = 0; i < 4; i++)
    all.emplace_back([i] {
      for (int round = 0; round < 10; round++) {
        array<int> number({i});
        stream first((i + round) % 2), second(cudaStreamNonBlocking);
        event done;
        int *copy, result = 0;
        OK(cudaMallocAsync(&copy, 4, first));
        append<<<1, 1, 0, first>>>(number, round);
        OK(cudaMemcpyAsync(copy, number, 4, cudaMemcpyDefault, first));
        OK(cudaEventRecord(done, first));
        OK(cudaStreamWaitEvent(second, done));
        OK(cudaMemcpyAsync(&result, copy, 4, cudaMemcpyDefault, second));
        OK(cudaFreeAsync(copy, second));
        OK(cudaDeviceSynchronize());
        CHECK(result == i * 10 + round);
      }
    });
  for (std::thread &thread : all) thread.join();
}

static void launches() {
  array<int> number({0});
  int digit = 4;
  void *args[] = {&number.data, &digit};
  OK(cudaLaunchKernel(append, 1, 1, args));
  cudaLaunchConfig_t config = {};
  OK(cudaLaunchKernelEx(&config, append, number.data, 5L));
  CHECK(number.read() == ints{45});
  FAILS(BAD_SHAPE, cudaLaunchKernel(append, 0, 1, args));
  FAILS(BAD_SHAPE, cudaLaunchKernel(append, 1, 2048, args));
  FAILS(BAD_SHAPE, cudaLaunchKernel(append, 1, dim3(64, 32), args));
  FAILS(cudaErrorInvalidValue, cudaLaunchKernel(append, 1, 1, args, 1 << 20));
  FAILS(cudaErrorInvalidValue, cudaLaunchKernel(bounded, 1, 128, nullptr));
  FAILS(cudaErrorInvalidDeviceFunction, cudaLaunchKernel((const void *)nullptr, 1, 1, args, 0, 0));
  append<<<0, 1>>>(number, 6);
  CHECK(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == BAD_SHAPE);
  CHECK(number.read() == ints{45});
}

static void kernel_attributes() {
  cudaFuncAttributes a;
  OK(cudaFuncGetAttributes(&a, bounded));
  CHECK(a.maxThreadsPerBlock == 64);
  OK(cudaFuncGetAttributes(&a, reverse));
  CHECK(a.sharedSizeBytes == 256);
  const int most = attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) - 256;
  FAILS(cudaErrorInvalidValue,
        cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, most + 1));
  OK(cudaFuncSetAttribute(reverse, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
  OK(cudaFuncSetCacheConfig(reverse, cudaFuncCachePreferShared));
  ints values(64, 1);
  values[0] = 5;
  array<int> reversed(values);
  reverse<<<1, 64, most>>>(reversed, most / 4 - 64);
  CHECK(reversed.read()[63] == 10);

  int blocks = 0, grid = 0, threads = 0;
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 64, most));
  CHECK(blocks == 1);
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, reverse, 64, 1 << 20));
  CHECK(blocks == 0);
  size_t available = 0;
  OK(cudaOccupancyAvailableDynamicSMemPerBlock(&available, reverse, 1, 64));
  CHECK(available == size_t(most));
  OK(cudaOccupancyMaxPotentialBlockSize(&grid, &threads, bounded));
  OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, bounded, threads, 0));
  CHECK(threads == 64 && grid == blocks * attribute(cudaDevAttrMultiProcessorCount));
}

static void cooperative_launches() {
  array<int> values({1, 2});
  void *args[] = {&values.data};
  if (!attribute(cudaDevAttrCooperativeLaunch))
    return FAILS(cudaErrorNotSupported, cudaLaunchCooperativeKernel(swap_blocks, 2, 32, args));
  OK(cudaLaunchCooperativeKernel(swap_blocks, 2, 32, args));
  CHECK(values.read() == ints{2, 1});
  FAILS(cudaErrorCooperativeLaunchTooLarge,
        cudaLaunchCooperativeKernel(swap_blocks, 1 << 20, 32, args));
}

// With one device, this is a copy within it.
static void peers() {
  int count = 0, can = 0;
  OK(cudaGetDeviceCount(&count));
  const int last = count - 1;
  array<int> here({1});
  stream of_first;
  append<<<1, 1>>>(here, 2);
  OK(cudaSetDevice(last));
  array<int> there({0});
  OK(cudaMemcpyPeer(there, last, here, 0, 4));
  append<<<1, 1>>>(there, 3);
  CHECK(there.read() == ints{123});
  OK(cudaDeviceCanAccessPeer(&can, last, 0));
  if (last) {
    event of_last;
    FAILS(cudaErrorInvalidResourceHandle, cudaEventRecord(of_last, of_first));
    FAILS(cudaErrorPeerAccessNotEnabled, cudaDeviceDisablePeerAccess(0));
    FAILS(can ? cudaSuccess : cudaErrorPeerAccessUnsupported, cudaDeviceEnablePeerAccess(0, 0));
  }
  if (can) {
    FAILS(cudaErrorPeerAccessAlreadyEnabled, cudaDeviceEnablePeerAccess(0, 0));
    append<<<1, 1>>>(here, 4);
    CHECK(here.read() == ints{124});
    OK(cudaDeviceDisablePeerAccess(0));
  }
  OK(cudaSetDevice(0));
}

static void reset() {
  int *lost, values[4] = {};
  OK(cudaMalloc(&lost, 4));
  OK(cudaMemcpyToSymbol(table, values, 16));
  OK(cudaDeviceReset());
  OK(cudaMemcpyFromSymbol(values, table, 16));
  CHECK(ints(values, values + 4) == ints{1, 2, 3, 4});
  CHECK(type_at(lost) != cudaMemoryTypeDevice);
  array<int> number({1});
  append<<<1, 1>>>(number, 2);
  CHECK(number.read() == ints{12});
}

int main(int argc, char **argv) {
  return run_cases(argc, argv,
                   {CASE(errors),
                    CASE(devices),
                    CASE(choosing_devices),
                    CASE(hints),
                    CASE(allocation),
                    CASE(host_memory),
                    CASE(managed_memory),
                    CASE(pooled_memory),
                    CASE(copies),
                    CASE(overruns),
                    CASE(boxes),
                    CASE(pitched_rows),
                    CASE(asynchrony),
                    CASE(symbols),
                    CASE(legacy_stream),
                    CASE(destroyed_streams),
                    CASE(streams),
                    CASE(events),
                    CASE(threads),
                    CASE(churn),
                    CASE(launches),
                    CASE(kernel_attributes),
                    CASE(cooperative_launches),
                    CASE(peers),
                    CASE(reset)});
}
