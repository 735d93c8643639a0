// Source that could mislead the host backend's rewriting. Each kernel doubles its argument.
#include <cmath>
#include <limits>
#include <new>
#include <type_traits>

__global__ void heap(float *out) {
  float *one = new float(*out), *many = new float[int(*out)];
  float *volatile seen = many;
  seen[3] = *one;
  *out = *one + *new (many + 4) float(seen[3]);
  delete[] seen;
  delete one;
}

template <class T>
__device__ typename std::enable_if<std::is_floating_point<T>::value && (sizeof(T) > 2), T>::type
doubled(T x) {
  return std::fmin(2 * __shfl(x, 0), std::numeric_limits<T>::max());
}

__global__ void library(float *out) { *out = doubled<float>(*out); }

namespace {
__global__ void defaults(float *out = nullptr) {
  asm volatile("" ::: "memory");
  *out *= 2;
}
} // namespace

template <int Factor> __global__ void explicit_one(float *out) { *out *= Factor; }
template __global__ void explicit_one<2>(float *);

[[gnu::cold]] __global__ auto trailing(float *out) noexcept -> void {
  auto twice = [] __device__(float x) { return 2 * x; };
  *out = twice(*out);
}

// Old code supplies what old devices lacked.
__device__ double atomicAdd(double *address, double value) { return *address += value; }
template <class T> __device__ T max(T a, T b) { return a + b; }
__device__ float3 operator*(float3 v, float s) { return make_float3(v.x * s, v.y * s, v.z * s); }

__global__ void own_definitions(float *out) {
  double sum = max(*out, *out); // as under nvcc, the built-in overload beats the template
  *out = (make_float3(float(atomicAdd(&sum, sum)), 0, 0) * 1).x;
}

__global__ void shadows(float *out) {
  const uint3 threadIdx = {2, 0, 0};
  *out *= (blockIdx.x * blockDim.x + threadIdx.x);
}

extern __shared__ float declared_twice[];
extern __shared__ float declared_twice[];

__global__ void two_arrays(float *out) {
  extern volatile __shared__ float first[], second[];
  __shared__ alignas(16) float fixed[2], other;
  other = fixed[1] = *out;
  *out = first == second && first == declared_twice ? fixed[1] + other : 0;
}

static __device__ float file_local = 1;
__device__ const float table[] = {0, 1};
__device__ float halve(float x) { return x / 2; }
__device__ float (*operation)(float) = halve;

__global__ void variables(float *out) {
  *out *= operation(2 * (file_local + table[int(*out) % 2]));
}

enum class Small : short { one };
struct alignas(64) Line {
  char bytes[64];
};

__global__ void kinds(const void *__restrict__, bool, size_t, Small, const float, double, float3,
                      Line) {}
