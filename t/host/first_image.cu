// The source of first_image.bin and first_image_64.bin, which release 1.0.0 compiled for
// x86-64:warp32 and x86-64:warp64. They are never made again: they stand for the images that users
// have saved.
__constant__ int step = 100;

extern "C" __global__ void count(int *out) { out[blockIdx.x * blockDim.x + threadIdx.x] = step; }

extern "C" __global__ void mix(int *out, int extra) {
  extern __shared__ int values[];
  values[threadIdx.x] = out[threadIdx.x] + threadIdx.x;
  int threads = __syncthreads_count(1);
  out[threadIdx.x] = __shfl_xor(values[threadIdx.x], 1) + threads + extra;
}
