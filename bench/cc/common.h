// What the benchmark's programs share: error checks, arguments, random numbers and timing.
#ifndef BENCH_CC_COMMON_H
#define BENCH_CC_COMMON_H

#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cuda_runtime.h>
#include <vector>

#define CHECK(call)                                                                                \
  do {                                                                                             \
    cudaError_t error = (call);                                                                    \
    if (error != cudaSuccess) {                                                                    \
      fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, cudaGetErrorString(error));               \
      exit(EXIT_FAILURE);                                                                          \
    }                                                                                              \
  } while (0)

inline int argument(int argc, char **argv, int index, int fallback) {
  return index < argc ? atoi(argv[index]) : fallback;
}

inline int blocks_for(int count, int block) { return (count + block - 1) / block; }

inline uint32_t random_bits() {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 32);
}

inline float random_float(float low, float high) {
  return low + (high - low) * (float)(random_bits() >> 8) / (1 << 24);
}

inline std::vector<float> random_floats(size_t count, float low, float high) {
  std::vector<float> values(count);
  for (float &value : values) value = random_float(low, high);
  return values;
}

template <class T> T *device_array(size_t count) {
  T *array;
  CHECK(cudaMalloc(&array, count * sizeof(T)));
  return array;
}

template <class T> T *upload(const std::vector<T> &values) {
  T *array = device_array<T>(values.size());
  CHECK(cudaMemcpy(array, values.data(), values.size() * sizeof(T), cudaMemcpyHostToDevice));
  return array;
}

template <class T> std::vector<T> download(const T *array, size_t count) {
  std::vector<T> values(count);
  CHECK(cudaMemcpy(values.data(), array, count * sizeof(T), cudaMemcpyDeviceToHost));
  return values;
}

inline bool is_near(double got, double expected, double tolerance) {
  if (fabs(got - expected) <= tolerance) return true;
  fprintf(stderr, "got %.9g, expected %.9g\n", got, expected);
  return false;
}

// A program runs three rounds. With BENCH_TURNS set it runs one for each character on stdin, so
// that several builds of it can take turns on one device.
inline bool has_turn(int round) { return getenv("BENCH_TURNS") ? getchar() != EOF : round < 3; }

// Prints the wall time of each round of `work`, and checks the first and the last round's results.
template <class Work, class Verify> int run_rounds(Work work, Verify verify) {
  bool is_right = true;
  for (int round = 0; is_right && has_turn(round); round++) {
    CHECK(cudaDeviceSynchronize());
    auto start = std::chrono::steady_clock::now();
    work();
    CHECK(cudaGetLastError());
    CHECK(cudaDeviceSynchronize());
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    if (round == 0) is_right = verify();
    if (is_right) printf("%.6f s\n", seconds.count());
    fflush(stdout);
  }
  is_right = is_right && verify();
  puts(is_right ? "PASS" : "FAIL");
  return is_right ? EXIT_SUCCESS : EXIT_FAILURE;
}

#endif
