// Kernels that are marked for specialisation in the source. marks.sh builds this with gpuplex-cc.
#include <cstdio>

#define JIT(...) __attribute__((annotate("jit", __VA_ARGS__)))

struct Line {
  int slope, offset;
};

__device__ int weights[3] = {1, 10, 100};

JIT(1) __device__ int twice(int x) { return 2 * x; }

extern "C" __global__ JIT(1, 2, 3) void plain(int *out, int count, Line line, int step) {
  for (int i = 0; i < count; i++) *out += weights[i] * (line.slope * i + line.offset);
  *out += twice(step);
}

template <class T, int MARKED> __global__ JIT(MARKED) void divide(int *out, T a, T b) {
  *out += int(a / b) + int(a * b);
}

static __global__ __attribute__((annotate("jit"), annotate("other", 9))) void block(int *out) {
  if (!threadIdx.x) *out += blockDim.x;
}

#ifdef BAD
template <class T> __global__ JIT(BAD) void bad(int *out, T value) { *out = value; }
template __global__ void bad(int *, int);
template __global__ void bad(int *, char);
#endif

int main() {
  int *out, sum = 0;
  cudaMalloc(&out, sizeof *out);
  cudaMemset(out, 0, sizeof *out);
  for (int step = 0; step < 3; step++) plain<<<1, 1>>>(out, 3, Line{2, 1}, step);
  divide<int, 3><<<1, 1>>>(out, 100, 7);
  divide<float, 2><<<1, 1>>>(out, 9.f, 2.f);
  block<<<1, 20>>>(out);
  cudaMemcpy(&sum, out, sizeof sum, cudaMemcpyDeviceToHost);
  printf("the sum is %d\n", sum);
}
