// Kernels whose dispatches the simulator's tests look at. They use nothing from HIP's headers, so
// that a bare clang can compile them too.
#ifndef __global__
#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __constant__ __attribute__((constant))
#define __shared__ __attribute__((shared))
#endif

__device__ int counter = 7;
__constant__ float weights[4] = {1, 2, 3, 4};
namespace physics {
__device__ double zeroed[3];
}

struct box {
  short sides[3];
  double weight;
};

extern "C" __global__ void mixed(char tag, double *out, short n, box shape, float scale) {
  out[n] = tag + shape.sides[n] * shape.weight * scale * weights[n] + counter++;
}

extern "C" __global__ void mark(int *data, int id) { *data = id; }

extern "C" __global__ void gate() {}

extern "C" __global__ void staged(float *data, int n) {
  __shared__ float fixed[256];
  extern __shared__ float extra[];
  fixed[__builtin_amdgcn_workitem_id_x()] = extra[n] = data[n];
  __builtin_amdgcn_s_barrier();
  data[0] = fixed[n] + extra[0];
}

namespace physics {
template <class T> __global__ void step(T *data, T by) { *data += by + zeroed[0]; }
template __global__ void step<float>(float *, float);
} // namespace physics
