// The kernels of bench/host_kernels.c. host_kernels.cl has the same in OpenCL C. Each takes n x n
// floats.

extern "C" __global__ void stencil(const float *a, float *b, int n) {
  int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
  if (x > 0 && y > 0 && x < n - 1 && y < n - 1)
    b[y * n + x] =
        .25f * (a[y * n + x - 1] + a[y * n + x + 1] + a[(y - 1) * n + x] + a[(y + 1) * n + x]);
}

extern "C" __global__ void product(const float *a, float *b, int n) {
  __shared__ float p[16][16], q[16][16];
  int x = blockIdx.x * 16 + threadIdx.x, y = blockIdx.y * 16 + threadIdx.y;
  float s = 0;
  for (int t = 0; t < n; t += 16) {
    p[threadIdx.y][threadIdx.x] = a[y * n + t + threadIdx.x];
    q[threadIdx.y][threadIdx.x] = a[(t + threadIdx.y) * n + x];
    __syncthreads();
    for (int k = 0; k < 16; k++) s += p[threadIdx.y][k] * q[k][threadIdx.x];
    __syncthreads();
  }
  b[y * n + x] = s;
}

extern "C" __global__ void sums(const float *a, float *b, int n) {
  __shared__ float s[256];
  s[threadIdx.x] = a[blockIdx.x * 256 + threadIdx.x];
  __syncthreads();
  for (int d = 128; d; d /= 2) {
    if (threadIdx.x < d) s[threadIdx.x] += s[threadIdx.x + d];
    __syncthreads();
  }
  if (!threadIdx.x) b[blockIdx.x] = s[0];
}

extern "C" __global__ void transpose(const float *a, float *b, int n) {
  __shared__ float t[16][17];
  t[threadIdx.y][threadIdx.x] =
      a[(blockIdx.y * 16 + threadIdx.y) * n + blockIdx.x * 16 + threadIdx.x];
  __syncthreads();
  b[(blockIdx.x * 16 + threadIdx.y) * n + blockIdx.y * 16 + threadIdx.x] =
      t[threadIdx.x][threadIdx.y];
}

// Hillis and Steele's inclusive scan of each 256 floats.
extern "C" __global__ void scan(const float *a, float *b, int n) {
  __shared__ float s[256];
  int t = threadIdx.x, i = blockIdx.x * 256 + t;
  s[t] = a[i];
  __syncthreads();
  for (int d = 1; d < 256; d *= 2) {
    float earlier = t >= d ? s[t - d] : 0;
    __syncthreads();
    s[t] += earlier;
    __syncthreads();
  }
  b[i] = s[t];
}

template <bool IsMax> __device__ float warp_reduce(float v) {
  for (int bit = 16; bit; bit /= 2) {
    float other = __shfl_xor_sync(0xffffffff, v, bit);
    v = IsMax ? fmaxf(v, other) : v + other;
  }
  return v;
}

template <bool IsMax> __device__ float block_reduce(float v) {
  __shared__ float partial[32];
  int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
  v = warp_reduce<IsMax>(v);
  if (lane == 0) partial[warp] = v;
  __syncthreads();
  return warp_reduce<IsMax>(lane < blockDim.x / 32 ? partial[lane] : IsMax ? -INFINITY : 0);
}

// A block takes each 1024 floats.
extern "C" __global__ void softmax(const float *a, float *b, int n) {
  const float *in = a + blockIdx.x * 1024;
  float *out = b + blockIdx.x * 1024;
  float most = -INFINITY, sum = 0;
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) most = fmaxf(most, in[i]);
  most = block_reduce<true>(most);
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) sum += out[i] = expf(in[i] - most);
  sum = block_reduce<false>(sum);
  for (int i = threadIdx.x; i < 1024; i += blockDim.x) out[i] /= sum;
}
