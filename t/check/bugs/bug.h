// `in` holds 0 to 1023, `out` holds 1024 zeros, and `other` is like `in` unless the bug is in it.
#define BUG(name) __global__ void name(const int *in, int *out, int *other, int bug)

#define T threadIdx.x
#define GLOBAL (blockIdx.x * blockDim.x + threadIdx.x)
#define ALL 0xffffffffu
#define BARRIER_IF_MENDED                                                                          \
  if (!bug) __syncthreads()
