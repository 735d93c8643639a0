// A kernel file as it comes from a whole program: with the headers and declarations of its host
// code.
#include <arpa/inet.h>
#include <chrono>
#include <cublas_v2.h>
#include <cuda/atomic>
#include <cufft.h>
#include <fstream>
#include <iostream>
#include <map>
#include <memory>
#include <omp.h>
#include <random>
#include <string>
#include <sys/time.h>
#include <thrust/complex.h>
#include <thrust/device_vector.h>
#include <thrust/functional.h>
#include <thrust/tuple.h>
#include <unistd.h>
#include <vector>

#include <bits/stdc++.h>

#include "dialect_check.h"

using namespace std;
using namespace std::chrono;

typedef high_resolution_clock Clock;
struct Settings {
  string name;
  vector<float> weights;
  map<string, int> counts;
  unique_ptr<int[]> buffer;
  timeval started;
  cublasHandle_t handle;
};
void save(ostream &to, const thrust::device_vector<float> &values);

// The user's own names, which none of those headers has.
struct list {
  int set;
};
__device__ float distance(float2 a, float2 b) { return fabsf(a.x - b.x); }
__device__ void swap(float &a, float &b) { a = b = 0; }

CASE(host_headers_are_harmless) {
  uint32_t small = opaque(3u);
  EXPECT(min(small, 2u) == 2 && max(opaque(1.5f), 2.0f) == 2);
  EXPECT(max(opaque(NAN), 1.0f) == 1); // CUDA's max() wins over the library's, which gives NaN
  EXPECT(numeric_limits<std::uint8_t>::max() == 255 && is_same<ssize_t, long>::value);
  EXPECT(std::sqrt(opaque(4.0f)) == 2 && sqrt(opaque(9.0)) == 3 && abs(opaque(-2)) == 2);
  float a = 1, b = 2;
  swap(a, b);
  EXPECT(a == 0 && distance(make_float2(1, 0), make_float2(4, 0)) == 3 && list{5}.set == 5);

  cufftComplex z = {opaque(3.0f), 4};
  EXPECT(thrust::abs(thrust::complex<float>(z.x, z.y)) == 5);
  EXPECT(thrust::get<1>(thrust::make_tuple(1, small)) == 3 && thrust::plus<int>()(1, 2) == 3);
}
