// With "list", prints the registry. Otherwise checks that <<<>>> launches behave as they would
// without gpuplex, and that variants serve exactly those that they should.
#include <dlfcn.h>
#include <gpuplex.h>
#include <gpuplex/registry.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include <atomic>
#include <thread>

#include "kernels.h"

static int failures;

#define CHECK(condition)                                                                           \
  ((condition) ? 0 : (failures++, printf("line %d: %s\n", __LINE__, #condition)))
#define CUDA(call) CHECK((call) == cudaSuccess)
#define GPX(call) (CHECK((call) == GPX_OK) && printf("%s\n", gpx_last_error()))

__device__ int total;
__constant__ int weights[4];
__managed__ int shared_with_host;

__global__ void gather(int *out, int index) {
  static int calls;
  out[0] = ++calls;
  out[1] = weights[index];
  out[2] = total += index;
  out[3] = shared_with_host++;
}

static __global__ void store(int *out, int value) { *out = value; }

__global__ void through_shared(int *out, int value) {
  extern __shared__ int room[];
  room[threadIdx.x] = value;
  __syncthreads();
  *out = room[0];
}

__device__ int twice(int value) { return 2 * value; }
__device__ int (*operation)(int) = twice;
__global__ void indirect(int *out, int value) { *out = operation(value); }

__global__ void talk(int *out, int value) {
  printf("the near string %d\n", value);
#ifdef __CUDACC_RDC__
  value = far_call(value);
  value += far_away;
#endif
  *out = value;
}

// Gives up after a second, so that a deadlock shows as a count.
__global__ void await_ticket(volatile int *flag, int ticket, int *timeouts) {
  unsigned long long began, now;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(began));
  do {
    if (*flag == ticket) return;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  } while (now - began < 1000000000);
  ++*timeouts;
}

__global__ void give_ticket(volatile int *flag, int ticket, int steady) { *flag = ticket / steady; }
__global__ void spin(int microseconds, int steady) { __nanosleep(1000 * microseconds / steady); }

static int *out; // managed

// How many launches variants have served since the last call.
static uint64_t served() {
  static uint64_t before;
  uint64_t now = 0, then = before;
  GPX(gpx_stat_get("variant_launches", &now));
  return (before = now) - then;
}

static int result(int index = 0) {
  CUDA(cudaDeviceSynchronize());
  return out[index];
}

static void variables_are_shared() {
  cudaStream_t stream;
  CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  static const int values[][4] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}, {13, 14, 15, 16}};
  shared_with_host = 50;
  for (int i = 0; i < 4; i++) {
    GPX(gpx_setting_set("GPUPLEX_SPECIALIZE", i == 2 ? "off" : "gather:1,wait"));
    CUDA(cudaMemcpyToSymbolAsync(weights, values[i], 16, 0, cudaMemcpyHostToDevice, stream));
    gather<<<1, 1, 0, stream>>>(out + 4 * i, 3);
  }
  for (int i = 0; i < 4; i++) {
    CHECK(result(4 * i) == i + 1 && result(4 * i + 1) == values[i][3]);
    CHECK(result(4 * i + 2) == 3 * (i + 1) && result(4 * i + 3) == 50 + i);
  }
  int sum = 0;
  CUDA(cudaMemcpyFromSymbol(&sum, total, sizeof sum));
  CHECK(sum == 12 && shared_with_host == 54 && served() == 3);
}

static void the_registry_uses_the_runtimes_copy() {
  gpx_device *device;
  gpx_stream *stream;
  GPX(gpx_device_open("cuda", &device));
  GPX(gpx_stream_create(device, &stream));
  int weight = 77, sum = 0;
  GPX(gpx_registry_write(stream, weights, 4, &weight, sizeof weight));
  for (const char *mode : {"gather:1,wait", "off"}) {
    GPX(gpx_setting_set("GPUPLEX_SPECIALIZE", mode));
    GPX(gpx_registry_launch(stream, (const void *)gather, gpx_dims_1d(1, 1), GPX_ARGS(out, 1)));
  }
  CHECK(gpx_registry_launch(stream, (const void *)gather, gpx_dims_1d(1, 1), GPX_ARGS(out, 1.f)) ==
        GPX_ERROR_INVALID_ARGUMENT);
  GPX(gpx_registry_read(stream, &total, 0, &sum, sizeof sum));
  CHECK(result() == 6 && result(1) == 77 && sum == 14 && served() == 1);
  gpx_stream_release(stream);
  gpx_device_release(device);
}

static void templates_and_structs_are_folded() {
  long long *wide = (long long *)out, offset = 1LL << 40;
  for (int i = 0; i < 3; i++) {
    launch_affine(wide, Line{0.5f * i, offset + i}, 8);
    CUDA(cudaDeviceSynchronize());
    CHECK(wide[6] == offset + 4 * i);
  }
  CHECK(served() == 3);
}

static void errors_are_the_runtimes() {
  store<<<1, 2048>>>(out, 1);
  CHECK(cudaPeekAtLastError() != cudaSuccess && served() == 0);
  cudaError_t earlier = cudaPeekAtLastError();
  store<<<1, 1>>>(out, 2);
  CHECK(cudaGetLastError() == earlier && result() == 2 && served() == 1);
  store<<<0, 1>>>(out, 2);
  CHECK(cudaGetLastError() != cudaSuccess);

  const int bytes = 60000;
  through_shared<<<1, 1, bytes>>>(out, 3);
  CHECK(cudaGetLastError() != cudaSuccess && served() == 0);
  CUDA(cudaFuncSetAttribute(through_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  through_shared<<<1, 1, bytes>>>(out, 3);
  CHECK(cudaGetLastError() == cudaSuccess && result() == 3 && served() == 1);
}

static void calls_are_followed_or_refused() {
  indirect<<<1, 1>>>(out, 21);
  CHECK(result() == 42 && served() == 0);
  talk<<<1, 1>>>(out, 7);
#ifdef __CUDACC_RDC__
  int moved = 0;
  CUDA(cudaMemcpyFromSymbol(&moved, far_away, sizeof moved));
  CHECK(result() == 2008 && moved == 1001);
#endif
  CHECK(result() % 2001 == 7 && served() == 1);
}

// Captures a store of `value`, and runs it after changing that to `edited`.
static int run_captured(cudaStream_t capturing, cudaStream_t launching, int value, int edited) {
  cudaGraph_t graph;
  cudaGraphNode_t node;
  cudaGraphExec_t executable;
  size_t nodes = 1;
  *out = 0;
  CUDA(cudaStreamBeginCapture(capturing, cudaStreamCaptureModeGlobal));
  store<<<1, 1, 0, launching>>>(out, value);
  CUDA(cudaStreamEndCapture(capturing, &graph));
  CUDA(cudaGraphGetNodes(graph, &node, &nodes));
  CHECK(nodes == 1 && result() == 0);
  if (edited != value) {
    cudaKernelNodeParams params;
    void *args[] = {&out, &edited};
    CUDA(cudaGraphKernelNodeGetParams(node, &params));
    params.kernelParams = args;
    CUDA(cudaGraphKernelNodeSetParams(node, &params));
  }
  CUDA(cudaGraphInstantiate(&executable, graph, 0));
  CUDA(cudaGraphLaunch(executable, capturing));
  return result();
}

static void captures_stay_valid() {
  cudaStream_t stream;
  CUDA(cudaStreamCreate(&stream));
  CHECK(run_captured(stream, stream, 2, 5) == 5 && served() == 0);
  GPX(gpx_setting_set("GPUPLEX_SPECIALIZE", "store:1,wait,graphs"));
  CHECK(run_captured(stream, stream, 6, 6) == 6 && served() == 1);
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
  CHECK(run_captured(cudaStreamPerThread, 0, 7, 7) == 7 && served() == 1);
#endif
}

// This is also how CUDA 12 compiles <<<>>>.
static void a_launch_by_address_is_served() {
  int value = 9;
  void *args[] = {&out, &value};
  CUDA(cudaLaunchKernel((const void *)store, 1, 1, args, 0, 0));
  CHECK(result() == 9 && served() == 1);
}

static void a_new_thread_launches() {
  std::thread([] {
    for (int i = 0; i < 2; i++) store<<<1, 1>>>(out, 8);
    CHECK(result() == 8 && served() >= 1);
  }).join();
}

// Another thread captures all the while, and a kernel waits for the one whose variant is to load.
static void auto_neither_deadlocks_nor_spoils_a_capture() {
  cudaStream_t streams[3];
  for (cudaStream_t &stream : streams)
    CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  int *words, timeouts = -1;
  CUDA(cudaMalloc(&words, 8));
  CUDA(cudaMemset(words, 0, 8));
  give_ticket<<<1, 1>>>(words, 0, 1);
  await_ticket<<<1, 1>>>(words, 0, words + 1);
  CUDA(cudaDeviceSynchronize());
  GPX(gpx_setting_set("GPUPLEX_SPECIALIZE", "auto"));
  std::atomic<bool> done(false);
  std::thread capturer([&] {
    for (cudaGraph_t graph; !done; usleep(2000)) {
      CUDA(cudaStreamBeginCapture(streams[2], cudaStreamCaptureModeRelaxed));
      CUDA(cudaMemsetAsync(words, 0, 4, streams[2]));
      usleep(2000);
      if (!CUDA(cudaStreamEndCapture(streams[2], &graph))) cudaGraphDestroy(graph);
    }
  });
  uint64_t variants = 0;
  for (int ticket = 1; ticket < 30000 && !variants; ticket++, variants = served()) {
    await_ticket<<<1, 1, 0, streams[0]>>>(words, ticket, words + 1);
    usleep(500);
    give_ticket<<<1, 1, 0, streams[1]>>>(words, ticket, 1);
    CUDA(cudaStreamSynchronize(streams[0]));
  }
  done = true;
  capturer.join();
  CUDA(cudaMemcpy(&timeouts, words + 1, sizeof timeouts, cudaMemcpyDeviceToHost));
  CHECK(variants > 0 && timeouts == 0);
}

// The device is idle only if gpuplex waits for it.
static void auto_serves_a_loop_that_never_waits() {
  uint64_t variants = 0;
  for (int i = 0; i < 300000 && !variants; i++, variants = served()) spin<<<1, 1>>>(50 + i % 7, 1);
  CHECK(variants > 0);
  CUDA(cudaDeviceSynchronize());
}

// Each has a kernel of the same name, and they tend to get the same addresses.
static void libraries_come_and_go(char **paths) {
  GPX(gpx_setting_set("GPUPLEX_SPECIALIZE", "add_own:1,wait"));
  for (int i = 0; i < 6; i++) {
    void *library = dlopen(paths[i % 2], RTLD_NOW);
    CHECK(library != nullptr);
    if (!library) return;
    auto launch = (const void *(*)(int *, int))dlsym(library, "launch_add_own");
    const void *function = launch(out, 10);
    CHECK(result() == 11 + i % 2 && served() == 1);
    dlclose(library);
    gpx_kernel *kernel;
    CHECK(gpx_registry_kernel(function, &kernel) == GPX_ERROR_NOT_FOUND);
  }
}

static void a_reset_leaves_the_generic_kernel() {
  GPX(gpx_setting_set("GPUPLEX_SPECIALIZE", "store:1,wait"));
  CUDA(cudaDeviceReset());
  CUDA(cudaMallocManaged(&out, 256));
  store<<<1, 1>>>(out, 8);
  CHECK(result() == 8 && served() == 0);
}

static void print_item(const gpx_registry_item *item, void *) {
  const char *kinds[] = {"binary", "linked", "function", "variable"};
  printf("%s %s %zu\n", kinds[item->kind], item->name, item->size);
}

int main(int argc, char **argv) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  if (argc > 1 && strcmp(argv[1], "list") == 0) {
    GPX(gpx_registry_list(print_item, nullptr));
    CHECK(!dlopen("libcuda.so.1", RTLD_NOW | RTLD_NOLOAD));
    return failures != 0;
  }
  if (cudaMallocManaged(&out, 256) != cudaSuccess) {
    store<<<1, 1>>>(out, 1);
    printf("no device: %s\n", cudaGetErrorName(cudaGetLastError()));
    return 3;
  }
  variables_are_shared();
  the_registry_uses_the_runtimes_copy();
  GPX(gpx_setting_set("GPUPLEX_SPECIALIZE", "affine:1,2,block,grid,wait; store:1,wait; talk:1,wait;"
                                            "through_shared:1,wait; indirect:1,wait"));
  templates_and_structs_are_folded();
  errors_are_the_runtimes();
  calls_are_followed_or_refused();
  captures_stay_valid();
  a_launch_by_address_is_served();
  a_new_thread_launches();
  auto_neither_deadlocks_nor_spoils_a_capture();
  auto_serves_a_loop_that_never_waits();
  if (argc > 2) libraries_come_and_go(argv + 1);
  a_reset_leaves_the_generic_kernel();
  return failures != 0;
}
