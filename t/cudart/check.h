// What the programs in this folder share. Each checks itself, and builds with nvcc as with
// gpuplex-cc, so that NVIDIA's runtime can vouch for what it expects.
#pragma once

#include <atomic>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <thread>
#include <vector>

#include <cuda_runtime.h>

static std::atomic<int> checks, failures;

static void check(bool holds, const char *what, int line) {
  checks++;
  if (!holds) failures++, printf("line %d: not true: %s\n", line, what);
}

// A failure must also become the last error, which reading it clears.
static void expect(cudaError_t got, cudaError_t wanted, const char *what, int line) {
  cudaError_t last = cudaGetLastError();
  checks++;
  if (got == wanted && last == (got == cudaErrorNotReady ? cudaSuccess : got)) return;
  failures++;
  printf("line %d: %s gave %s and left %s, not %s\n", line, what, cudaGetErrorName(got),
         cudaGetErrorName(last), cudaGetErrorName(wanted));
}

#define CHECK(...) check(__VA_ARGS__, #__VA_ARGS__, __LINE__)
#define FAILS(error, ...) expect(__VA_ARGS__, error, #__VA_ARGS__, __LINE__)
#define OK(...) FAILS(cudaSuccess, __VA_ARGS__)

// CUDA 13 reports a bad grid or block as cudaErrorInvalidValue, though its manual does not.
#if CUDART_VERSION >= 13000
#define BAD_SHAPE cudaErrorInvalidValue
#else
#define BAD_SHAPE cudaErrorInvalidConfiguration
#endif

struct test_case {
  const char *name;
  void (*run)();
};
#define CASE(function)                                                                             \
  { #function, function }

// Runs the cases that the arguments name, or all.
static int run_cases(int argc, char **argv, const std::vector<test_case> &cases) {
  setvbuf(stdout, nullptr, _IOLBF, 0);
  for (const test_case &c : cases) {
    bool wanted = argc == 1;
    for (int i = 1; i < argc; i++) wanted |= !strcmp(argv[i], c.name);
    if (!wanted) continue;
    int before = failures;
    c.run();
    printf("%s: %s\n", c.name, failures == before ? "passed" : "FAILED");
  }
  printf("%d checks, %d failures\n", checks.load(), failures.load());
  return failures || !checks;
}

// Device memory with the given contents.
template <class T> struct array {
  T *data = nullptr;
  size_t size;
  explicit array(const std::vector<T> &values) : size(values.size()) {
    OK(cudaMalloc(&data, size * sizeof(T)));
    OK(cudaMemcpy(data, values.data(), size * sizeof(T), cudaMemcpyHostToDevice));
    OK(cudaStreamSynchronize(0));
  }
  array(const array &) = delete;
  ~array() { OK(cudaFree(data)); }
  operator T *() const { return data; }
  std::vector<T> read() const {
    std::vector<T> values(size);
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(values.data(), data, size * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }
};

struct stream {
  cudaStream_t handle;
  explicit stream(unsigned flags = cudaStreamDefault) {
    OK(cudaStreamCreateWithFlags(&handle, flags));
  }
  stream(const stream &) = delete;
  ~stream() { OK(cudaStreamDestroy(handle)); }
  operator cudaStream_t() const { return handle; }
};

struct event {
  cudaEvent_t handle;
  explicit event(unsigned flags = cudaEventDefault) {
    OK(cudaEventCreateWithFlags(&handle, flags));
  }
  event(const event &) = delete;
  ~event() { OK(cudaEventDestroy(handle)); }
  operator cudaEvent_t() const { return handle; }
};

// Holds a stream until it is opened. Loading a kernel may wait for the device, so each kernel must
// have run once before. If a call waits that should not, the gate gives up and the test fails.
struct gate {
  std::atomic<bool> is_open{false}, was_passed{false};
  explicit gate(cudaStream_t held) { OK(cudaLaunchHostFunc(held, hold, this)); }
  ~gate() {
    while (!was_passed) std::this_thread::yield();
  }
  // The pause gives work that is not behind the gate, but should be, the time to show it.
  void open() {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    is_open = true;
  }
  static void hold(void *self) {
    gate &g = *static_cast<gate *>(self);
    for (int i = 0; i < 20000 && !g.is_open; i++)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    CHECK(g.is_open);
    g.was_passed = true;
  }
};

// Each kernel appends a digit to a number, which then tells the order in which they ran.
static __global__ void append(int *number, int digit) { *number = *number * 10 + digit; }

using ints = std::vector<int>;
