__global__ void put(int *to, int value) { to[threadIdx.x] = value; }

__global__ void get(const int *from, int *to) { to[threadIdx.x] = from[threadIdx.x]; }

__global__ void count(int *counter) { atomicAdd(counter, 1); }

// Words 0 to 31 hold a message, and word 32 says that it is there.
__global__ void send(int *words) {
  words[threadIdx.x] = 7;
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0) atomicExch(&words[32], 1);
}

__global__ void receive(int *words, int *to) {
  while (!atomicAdd(&words[32], 0)) continue;
  __threadfence();
  to[threadIdx.x] = words[threadIdx.x];
}

// Keeps its stream busy until the host sets the flag.
__global__ void hold(volatile int *flag) {
  while (!*flag) __nanosleep(1000);
}

// Only one of the words that each thread reads has a writer, which is in another block.
__global__ void one_race(int *words, int *sums, unsigned writer, unsigned word) {
  unsigned thread = blockIdx.x * blockDim.x + threadIdx.x;
  int sum = 0;
  for (unsigned i = 0; i < 8; i++) sum += words[(thread * 8 + i) % 4096];
  sums[thread] = sum;
  if (thread == writer) words[word] = sum + 1;
}

// g++ copies a struct only after the hooks of both sides.
__global__ void copy_the_same(const int4 *from, int4 *to) {
  for (int i = 0; i < 256; i += 64) to[i] = from[255 - i];
}

// Given 0, it stores nothing but zeros, which look like fresh memory.
__global__ void take_apart(float *parts, float x) {
  float *mine = parts + 8 * threadIdx.x;
  int *whole = reinterpret_cast<int *>(mine + 4);
  sincosf(x, &mine[0], &mine[1]);
  modff(x, &mine[2]);
  frexpf(x, &whole[0]);
  remquof(x, 1.f, &whole[1]);
  mine[3] = mine[0] + mine[2] + whole[0] + whole[1];
}

__device__ int table[32];
