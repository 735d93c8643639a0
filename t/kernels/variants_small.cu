// Kernels that compile quickly, for the tests of when variants are made and used.
#ifdef GPX_INLINING_KERNELS
#define IS_VARIANT 1
#else
#define IS_VARIANT 0
#endif

// The second word says which one ran.
extern "C" __global__ void sum(int *out, int a, int b) {
  out[0] = a + b;
  out[1] = IS_VARIANT;
}

extern "C" __global__ void sum_in_last_block(int *out, int a, int b) {
  if (blockIdx.x + 1 == gridDim.x) out[0] = a + b, out[1] = IS_VARIANT;
}

// Far slower on one side than any noise could make it.
extern "C" __global__ void lopsided(volatile int *out, int slow_side) {
  for (int i = 0; i < (slow_side == IS_VARIANT ? 1000 : 0); i++)
    for (int j = 0; j < out[2]; j++) out[0] = out[0] + 1;
  out[1] = IS_VARIANT;
}
