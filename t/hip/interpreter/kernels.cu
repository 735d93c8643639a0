// Kernels for main.c and stops.c. Each takes one pointer.
#define KERNEL extern "C" __global__ void

KERNEL number_threads(unsigned *out) {
  unsigned block = (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  unsigned thread = (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  unsigned number = block * blockDim.x * blockDim.y * blockDim.z + thread;
  atomicAdd(&out[number], number + 2);
}

// The hardware gives a kernel only the axes that it asks for.
KERNEL count_columns(unsigned *out) { atomicAdd(&out[threadIdx.x], 1); }

// Each block waits for the next one.
KERNEL count_down(unsigned *out) {
  volatile unsigned *counts = out;
  bool is_last = blockIdx.x + 1 == gridDim.x;
  while (!is_last && counts[blockIdx.x + 1] == ~0u) continue;
  counts[blockIdx.x] = is_last ? 0 : counts[blockIdx.x + 1] + 1;
}

// The waves that leave early must not hold up the barriers of the others.
KERNEL rotate_among_some(unsigned *out) {
  __shared__ unsigned cells[128];
  unsigned value = threadIdx.x;
  if (threadIdx.x >= 128) return;
  for (int round = 0; round < 5; round++) {
    cells[threadIdx.x] = value;
    __syncthreads();
    value = cells[(threadIdx.x + 33) % 128];
    __syncthreads();
  }
  out[threadIdx.x] = value;
}

// RDNA3's own cycle counter has only 20 bits, and would never get that far.
KERNEL watch_the_clock(unsigned *out) {
  long long start = clock64(), last = start, now;
  for (*out = 0; (now = clock64()) - start < 1 << 22 && !*out; last = now) *out = now < last;
}

// A 16 x 16 x 16 product by the matrix unit, laid out as AMD's matrix instruction calculator shows.
template <class T, int N> using vector_of = T __attribute__((ext_vector_type(N)));

KERNEL multiply(float (*m)[16][16]) {
  if (threadIdx.x >= __builtin_amdgcn_wavefrontsize()) return;
  const int line = threadIdx.x % 16, group = threadIdx.x / 16;
#if defined(__gfx1100__)
  constexpr int terms = 16, rows = 8, first_term = 0, row_step = 2;
  const int first_row = group;
#define MULTIPLY(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(a, b, c)
#elif defined(__gfx1201__)
  constexpr int terms = 8, rows = 8, row_step = 1;
  const int first_term = 8 * group, first_row = 8 * group;
#define MULTIPLY(a, b, c) __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(a, b, c)
#else
  constexpr int terms = 4, rows = 4, row_step = 1;
  const int first_term = 4 * group, first_row = 4 * group;
#define MULTIPLY(a, b, c) __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, c, 0, 0, 0)
#endif
  vector_of<_Float16, terms> a, b;
  vector_of<float, rows> c;
  for (int k = 0; k < terms; k++) {
    a[k] = m[0][line][first_term + k];
    b[k] = m[1][first_term + k][line];
  }
  for (int i = 0; i < rows; i++) c[i] = m[2][first_row + i * row_step][line];
  c = MULTIPLY(a, b, c);
  for (int i = 0; i < rows; i++) m[2][first_row + i * row_step][line] = c[i];
}

// These are given 4096 bytes of zeros, and must be stopped.

KERNEL read_past_the_end(int *data) { data[0] = ((volatile int *)data)[1019 + threadIdx.x]; }

KERNEL write_to_the_host(int **data) { **data = 1; }

KERNEL write_past_shared_memory(int *data) {
  __shared__ int cells[10];
  cells[threadIdx.x + data[0]] = 1;
  data[1] = cells[data[2]];
}

KERNEL write_past_private_memory(int *data) {
  volatile int cells[100];
  cells[data[0] + 100000] = 1;
}

__device__ __noinline__ int descend(int depth) {
  volatile int kept = depth;
  return depth ? descend(depth - 1) ^ kept : 0;
}

KERNEL overflow_the_stack(int *data) { data[1] = descend(data[0] + 1000); }

KERNEL misalign_an_atomic(char *data) { atomicAdd((int *)(data + 2 + data[0]), 1); }

KERNEL trap(int *data) {
  if (threadIdx.x == 7 + data[0]) __builtin_trap();
}

KERNEL use_an_unknown_instruction(int *) { asm volatile("v_cubeid_f32 v0, v0, v0, v0"); }
