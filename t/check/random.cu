// Kernels that do as a script from random.c says.

// In the step's row, a thread finds a word's number, and above that what to do with the word.
__device__ int act(const int *row, int *shared, int *global, int step) {
  int thread = blockIdx.x * blockDim.x + threadIdx.x, order = row[thread], number = order % 256;
  int *word = number < WORDS ? &shared[number] : &global[number - WORDS];
  if (order / 256 == 1) return *word;
  if (order / 256 == 2) *word = (thread * STEPS + step + 1) << 10;
  if (order / 256 == 3) atomicAdd(word, 1);
  return 0;
}

// After each step comes the meeting that four bits of `meetings` name.
#define PLAY(name, ...)                                                                            \
  __global__ void name(const int *script, unsigned long long meetings, int *global, int *sums) {   \
    __shared__ int shared[WORDS];                                                                  \
    if (threadIdx.x < WORDS) shared[threadIdx.x] = 0;                                              \
    __syncthreads();                                                                               \
    int sum = 0;                                                                                   \
    for (int step = 0; step < STEPS; step++) {                                                     \
      sum ^= act(script + step * gridDim.x * blockDim.x, shared, global, step);                    \
      const unsigned meeting = (meetings >> 4 * step) % 16;                                        \
      if (meeting == 1) __syncthreads();                                                           \
      __VA_ARGS__                                                                                  \
    }                                                                                              \
    sums[blockIdx.x * blockDim.x + threadIdx.x] = sum;                                             \
  }

// The first is cut into loops, and the second takes the general path.
PLAY(with_barriers)
PLAY(with_warps, if (meeting == 2) __syncwarp();
     if (meeting == 3) __syncwarp(0xffffu << (threadIdx.x & 16));
     if (meeting == 4) __syncwarp(0x55555555u << (threadIdx.x & 1));)
