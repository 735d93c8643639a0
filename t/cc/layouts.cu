// Types have one layout in host code and in kernels. The same text measures them in both.
#include <array>
#include <complex>
#include <cstddef>
#include <cstdio>
#include <optional>
#include <tuple>

#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

struct Empty {};
struct Bits {
  char a : 3;
  long long b : 40;
  short : 0;
  bool c : 1;
  unsigned d : 31;
};
struct Base {
  Base() = default;
  int a = 0;
  char b = 0;
};
struct InPadding : Empty, Base {
  char c;
};
struct Virtual : virtual Base {
  __host__ __device__ virtual int f() { return 1; }
};
struct __attribute__((packed)) Packed {
  char a;
  double b;
};
struct __align__(64) Wide {
  char a;
};
enum Small { small };
enum Large { large = 1ll << 40 };

// clang-format off
#define TYPES(X) \
  X(bool) X(wchar_t) X(long) X(size_t) X(void *) X(double) X(long double) X(__int128) \
  X(max_align_t) X(Empty) X(Bits) X(InPadding) X(Virtual) X(Packed) X(Wide) X(Small) X(Large) \
  X(int Base::*) X(int (Virtual::*)()) X(char3) X(short4) X(float2) X(float3) X(long2) X(double4) \
  X(dim3) X(__half) X(__half2) X(__nv_bfloat162) X(cuDoubleComplex) X(std::complex<float>) \
  X(std::optional<long double>) X(std::tuple<char, Empty, double>) X(cudaPitchedPtr)
// clang-format on

struct Layouts {
  size_t size[40], alignment[40];
  bool is_char_signed;
};

__host__ __device__ void measure(Layouts &all) {
  int i = 0;
#define MEASURE(...) all.size[i] = sizeof(__VA_ARGS__), all.alignment[i++] = alignof(__VA_ARGS__);
  TYPES(MEASURE)
  all.is_char_signed = char(-1) < 0;
}

__global__ void measure_on_device(Layouts *all) { measure(*all); }

struct AroundLongDouble {
  char before;
  long double unused;
  int after;
};

__global__ void add(char a, Bits b, Empty, Packed c, Wide d, InPadding e, AroundLongDouble f,
                    __int128 g, long *sum) {
  *sum = a + b.b + b.d + long(c.b) + d.a + e.c + f.after + long(g >> 64);
}

int main() {
#define NAME(...) #__VA_ARGS__,
  const char *const names[] = {TYPES(NAME)};
  Layouts here, *there;
  long *sum;
  cudaMallocManaged(&there, sizeof *there);
  cudaMallocManaged(&sum, sizeof *sum);
  measure(here);
  measure_on_device<<<1, 1>>>(there);
  InPadding derived;
  derived.c = 32;
  add<<<1, 1>>>(1, {0, 2, 0, 4}, {}, {0, 8}, {16}, derived, {0, 0, 64}, __int128(128) << 64, sum);
  const cudaError_t error = cudaDeviceSynchronize();
  int i = 0, differing = here.is_char_signed != there->is_char_signed;
  for (const char *name : names) {
    if (here.size[i] != there->size[i] || here.alignment[i] != there->alignment[i])
      differing++, printf("%s has %zu bytes, not %zu\n", name, there->size[i], here.size[i]);
    i++;
  }
  printf("%s, sum %ld, %d of %d types differ\n", cudaGetErrorName(error), *sum, differing, i);
}
