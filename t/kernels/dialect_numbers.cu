// What t/dialect/table cannot say of numbers: how they meet memory and other lanes, how calls are
// resolved, and how random ones are distributed.
#define GPX_OWN_POISSON
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <curand_kernel.h>

#include "dialect_check.h"

#define FOR_EACH(i, n)                                                                             \
  int i = blockIdx.x * blockDim.x + threadIdx.x;                                                   \
  if (i < (n))

extern "C" __global__ void widen_half(const __half *in, float *out, int n) {
  FOR_EACH(i, n) out[i] = __half2float(in[i]);
}
extern "C" __global__ void narrow_half(const float *in, half *out, int n) {
  FOR_EACH(i, n) out[i] = __float2half(in[i]);
}
extern "C" __global__ void widen_bfloat16(const __nv_bfloat16 *in, float *out, int n) {
  FOR_EACH(i, n) out[i] = __bfloat162float(in[i]);
}
extern "C" __global__ void narrow_bfloat16(const float *in, nv_bfloat16 *out, int n) {
  FOR_EACH(i, n) out[i] = __float2bfloat16(in[i]);
}

// Its symbol shows how the types mangle.
__global__ void mangled(half, half2, nv_bfloat16, nv_bfloat162, __half_raw, curandState *,
                        curandStatePhilox4_32_10_t *) {}

template <class T> __device__ bool same_bytes(T a, T b) {
  bool same = true;
  for (size_t i = 0; i < sizeof a; i++) same &= ((char *)&a)[i] == ((char *)&b)[i];
  return same;
}

// NVIDIA's loads and stores do not tell the compiler that they touch memory, hence the fences.
template <class T> __device__ bool stores_and_loads(unsigned *scratch, T value) {
  T *at = reinterpret_cast<T *>(scratch);
  __stwb(at, value), __stcg(at + 1, value), __stcs(at + 2, value), __stwt(at + 3, value);
  __threadfence();
  at += opaque(0);
  return same_bytes(__ldg(at), value) && same_bytes(__ldca(at + 1), value) &&
         same_bytes(__ldcs(at + 2), value) && same_bytes(__ldlu(at + 3), value) &&
         same_bytes(__ldcg(at), value) && same_bytes(__ldcv(at + 1), value);
}

CASE(loads_and_stores) {
  EXPECT(stores_and_loads(scratch, make_float4(1, 2, 3, 4)));
  EXPECT(stores_and_loads(scratch + 64, (unsigned char)200));
  EXPECT(stores_and_loads(scratch + 128, 0.1));
  EXPECT(stores_and_loads(scratch + 192, __float2half(3)));
  EXPECT(stores_and_loads(scratch + 256, __floats2bfloat162_rn(5, 6)));
}

CASE(narrow_atomics_and_shuffles) {
  __shared__ __half halves[2];
  __shared__ __half2 pair;
  __shared__ __nv_bfloat16 count;
  __shared__ __nv_bfloat162 counts;
  if (threadIdx.x == 0) {
    halves[0] = halves[1] = 0;
    pair = __float2half2_rn(0);
    count = 0.0;
    counts = {count, count};
  }
  __syncthreads();
  atomicAdd(&halves[threadIdx.x % 2], __half(1));
  atomicAdd(&pair, __floats2half2_rn(1, 2));
  atomicAdd(&count, __nv_bfloat16(1));
  atomicAdd(&counts, __floats2bfloat162_rn(1, -1));
  __syncthreads();
  EXPECT(float(halves[0]) == 64 && float(halves[1]) == 64 && float(count) == 128);
  EXPECT(__low2float(pair) == 128 && __high2float(pair) == 256 && float(counts.y) == -128);

  const int lane = threadIdx.x % 32;
  const __half one = lane;
  const __nv_bfloat162 two = __floats2bfloat162_rn(lane, -lane);
  EXPECT(int(__shfl_xor_sync(0xffffffff, one, 1)) == (lane ^ 1));
  EXPECT(int(__shfl_up_sync(0xffffffff, one, 1)) == max(lane - 1, 0));
  EXPECT(int(__shfl_down_sync(0xffffffff, two, 1).y) == -min(lane + 1, 31));
  EXPECT(int(__shfl_sync(0xffffffff, two, 3, 8).x) == lane / 8 * 8 + 3);
}

struct Metres {
  float length;
};

// Overloads and templates of a source's own, under the names of CUDA's functions.
__device__ Metres sqrt(Metres x) { return {-x.length}; }
__device__ float3 fminf(float3 a, float3) { return a; }
__device__ __half max(__half, __half b) { return b; }
__device__ float norm(float2 v) { return v.x; }
template <class T> __device__ T min(T, T b) { return b; }
template <class T> __device__ T exp2(T x) { return x; }
template <class T> __device__ T rsqrt(T x) { return x; }

CASE(own_overloads) {
  const Metres one = {1}, two = {2};
  EXPECT(sqrt(one).length == -1 && sqrt(opaque(4.0f)) == 2 && sqrt(opaque(9)) == 3);
  EXPECT(fminf(make_float3(5, 6, 7), float3()).z == 7 && fminf(opaque(1), 2) == 1);
  EXPECT(float(max(__half(2), __half(1))) == 1 && max(opaque(2), 1) == 2);
  EXPECT(norm(make_float2(3, 4)) == 3);
  EXPECT(min(one, two).length == 2 && min(opaque(1.0f), 2.0f) == 1 && min(opaque(1), 2) == 1);
  EXPECT(exp2(two).length == 2 && exp2(opaque(3.0f)) == 8 && exp2(opaque(3.0)) == 8);
  EXPECT(rsqrt(opaque(4)) == 4 && rsqrt(opaque(4.0)) == 0.5);
  float (*const function)(float) = floorf;
  EXPECT(function(opaque(2.5f)) == 2);
  enum { NINE = 9 };
  const float y0 = 1, j1 = 2;
  EXPECT(sqrt(NINE) == y0 + j1);
}

CASE(narrow_conversions_in_context) {
  __shared__ __half cell;
  volatile __half *shaky = &cell;
  *shaky = __half_raw(__half(opaque(2.5f)));
  const __half value = __half_raw(*shaky);
  const int whole = value;
  const float real = value;
  __half sum = 0;
  sum += value;
  sum *= 2;
  EXPECT(whole == 2 && real == 2.5f && float(sum) == 5 && expf(value) > 12 && value && !!value);
  EXPECT(float(true ? value : sum) == 2.5f && float(static_cast<__nv_bfloat16>(value)) == 2.5f);
}

__device__ bool near(double got, double want) { return fabs(got / want - 1) < 1e-5; }

// The table has only the low orders. These values are the GNU C library's.
CASE(bessel_functions_of_high_order) {
  EXPECT(near(jn(20, opaque(3.5)), 2.57685531e-14) && near(jnf(31, opaque(-30.0f)), -0.102341633));
  EXPECT(near(jn(100, opaque(99.5)), 0.0869427493) && near(jn(12, opaque(40.0)), -0.126977996));
  EXPECT(near(yn(20, opaque(3.5)), -6.27339518e+11) && near(ynf(12, opaque(40.0f)), -0.0236265548));
}

// Means from 64 to 4000 have a sequence of gpuplex's own. The bounds are five standard errors.
CASE(poisson_numbers_have_their_mean_and_variance) {
  const int count = 1000;
  const double mean = 64 + 60 * threadIdx.x;
  curandStatePhilox4_32_10_t state;
  curand_init(1, threadIdx.x, 0, &state);
  double sum = 0, squares = 0;
  for (int i = 0; i < count; i++) {
    const double error = curand_poisson(&state, mean) - mean;
    sum += error, squares += error * error;
  }
  EXPECT(fabs(sum / count) < 5 * sqrt(mean / count));
  EXPECT(fabs(squares / count / mean - 1) < 5 * sqrt(2.0 / count));
}
