// Faults, forks and exits. Each case needs a process of its own, so the argument names one.
#include <cassert>

#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

__global__ void insist(int value) { assert(value); }

// A kernel's fault is the result of every later call that uses the device, and of no other.
static void fault() {
  stream &other = *new stream(cudaStreamNonBlocking);
  void *memory;
  int number;
  insist<<<1, 1>>>(0);
  FAILS(cudaErrorAssert, cudaDeviceSynchronize());
  CHECK(cudaGetLastError() == cudaSuccess);
  FAILS(cudaErrorAssert, cudaMalloc(&memory, 4));
  FAILS(cudaErrorAssert, cudaStreamSynchronize(other));
  insist<<<1, 1>>>(1);
  CHECK(cudaGetLastError() == cudaErrorAssert);
  CHECK(cudaGetDevice(&number) == cudaSuccess);
  printf("%d failures\n", failures.load());
  _Exit(failures != 0);
}

static void use_device() {
  array<int> number({1});
  append<<<1, 1>>>(number, 2);
  CHECK(number.read() == ints{12});
}

template <class Body> static void in_child(Body body) {
  int status = -1;
  pid_t child = fork();
  if (child == 0) {
    body();
    _Exit(failures != 0);
  }
  CHECK(waitpid(child, &status, 0) == child && status == 0);
}

// A child can use the device only if its parent had not yet.
static void forks() {
  in_child(use_device);
  array<int> number({3});
  stream s;
  event e;
  in_child([&] {
    void *memory;
    FAILS(cudaErrorInitializationError, cudaMalloc(&memory, 4));
    FAILS(cudaErrorInitializationError, cudaDeviceSynchronize());
    FAILS(cudaErrorInitializationError, cudaStreamSynchronize(s));
    FAILS(cudaErrorInitializationError, cudaEventDestroy(e));
    FAILS(cudaErrorInitializationError, cudaStreamDestroy(s));
    append<<<1, 1>>>(number, 9);
    CHECK(cudaGetLastError() == cudaErrorInitializationError);
  });
  append<<<1, 1, 0, s>>>(number, 4);
  CHECK(number.read() == ints{34});
}

// This is destroyed after a GPU's driver has shut down. Only NVIDIA's runtime then refuses to free.
static struct late_user {
  int *number = nullptr;
  ~late_user() {
    if (!number) return;
    const cudaError_t set = cudaMemset(number, 0, 4), freed = cudaFree(number);
    printf("at the end: %s, %s\n", cudaGetErrorName(set), cudaGetErrorName(freed));
    for (cudaError_t error : {set, freed})
      if (error != cudaSuccess && error != cudaErrorCudartUnloading) _Exit(1);
  }
} late;

static void use_at_exit() {
  use_device();
  if (failures) _Exit(1);
}

// The runtime can be used until the process ends.
static void calls_at_exit() {
  OK(cudaMalloc(&late.number, 4));
  OK(cudaMemset(late.number, 0, 4));
  atexit(use_at_exit);
  append<<<1, 1>>>(late.number, 1);
}

// The process ends with work queued, and with nothing released.
static void work_at_exit() {
  static int *number;
  static cudaStream_t s;
  OK(cudaMalloc(&number, 4));
  OK(cudaStreamCreate(&s));
  OK(cudaMemsetAsync(number, 0, 4, s));
  for (int i = 0; i < 200; i++) append<<<1, 1, 0, s>>>(number, 0);
  OK(cudaGetLastError());
}

int main(int argc, char **argv) {
  if (argc != 2) return 2;
  return run_cases(argc, argv, {CASE(fault), CASE(forks), CASE(calls_at_exit), CASE(work_at_exit)});
}
