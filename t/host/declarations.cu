// The ways in which CUDA code declares things. Each kernel doubles its argument.
// clang-format off
#define ON_CHIP(type, name) extern __shared__ __align__(sizeof(type)) unsigned char name[]
#define KERNEL(name) extern "C" __global__ void name(float *out)
#define UNROLL _Pragma("unroll 2")

namespace first { extern __shared__ float pool[]; }
namespace first { extern __shared__ float pool[], other[]; }
namespace second { extern __shared__ int pool[]; }
extern "C" { extern __shared__ char in_c[]; }
typedef float Row[];
template <class A, class B> struct Pair { A a; B b; };

template <class T> struct SharedMemory {
  __device__ operator T *() {
    ON_CHIP(T, bytes);
    return reinterpret_cast<T *>(bytes);
  }
};

KERNEL(dynamic_shared) {
  extern __shared__ __align__(16) float aligned[];
  alignas(8) extern __shared__ Pair<float, int> pairs[];
  __shared__ extern float rows[][4];
  extern __device__ __shared__ float *pointers[];
  extern __shared__ Row row;
  extern __shared__ float twice[] __attribute__((aligned(16)));
  extern __shared__ float twice[];
  const void *const all[] = {first::pool, first::other, second::pool, in_c, aligned, pairs, rows,
                             pointers, row, twice, static_cast<double *>(SharedMemory<double>())};
  for (const void *one : all)
    if (one != all[0]) return;
  *out *= 2;
}

struct WithDestructor {
  float value;
  __device__ WithDestructor() {}
  __device__ ~WithDestructor() {}
};

__shared__ float at_file_scope;

KERNEL(static_shared) {
  float *__shared__ pointer;
  __shared__ alignas(64) static float aligned[2];
  __shared__ struct { float a; } anonymous;
  struct Named { float a; } __shared__ named;
  __shared__ union { float real; int bits; } either;
  __shared__ WithDestructor objects[2];
  switch (threadIdx.x) {
  case 0: __shared__ float labelled; labelled = *out; pointer = &labelled; break;
  default: return;
  }
  at_file_scope = objects[1].value = either.real = named.a = anonymous.a = aligned[1] = *pointer;
  *out = size_t(aligned) % 64 ? 0 : at_file_scope + objects[1].value;
}

__constant__ alignas(32) float constants[2] = {0, 1}, more = 1;
__device__ __constant__ struct { float one; } grouped = {1};
static __constant__ float *no_pointer;
extern __constant__ float never_defined[4];
extern __device__ float defined_later;
__device__ float defined_later = 1;
extern "C" __device__ float with_linkage = 1;
__device__ __managed__ float managed = 1;
__device__ constexpr float fixed = 1;
__device__ WithDestructor object;
template <class T> __device__ T of_any_type = T(1);

KERNEL(variables) {
  static __device__ float local = 2;
  *out *= local * constants[1] * more * grouped.one * defined_later * with_linkage * managed * fixed *
          of_any_type<float> + never_defined[1] + object.value + (no_pointer != nullptr);
}

static inline __device__ __host__ float plain(float x) { return x; }
__device__ __forceinline__ static float forced(float x) { return x; }
__noinline__ __device__ float apart(float x) { return x; }
__device__ __attribute__((__noinline__)) float also_apart(float x) { return x; }
template <class T, int = (3 > 2)> float __device__ __inline__ late(T x) { return x; }
extern "C" __device__ float in_c_too(float x) { return x; }

struct Shape {
  __device__ Shape();
  __device__ virtual float area(float x) const = 0;
};
__device__ Shape::Shape() {}
struct Line : Shape {
  __device__ float area(float x) const override { return x; }
};

extern "C" __launch_bounds__(64) __global__ void functions(float *out);
extern "C" void __global__ functions(float *out) {
  const Line line;
  const Shape *volatile shape = &line;
  *out = 2 * plain(forced(apart(also_apart(late(in_c_too(shape->area(*out)))))));
}

#pragma nv_diag_suppress 177
KERNEL(pragmas_and_leniency) {
  const int count = 2;
  const float narrowed[] = {*out * 1.0, count};
  float sum = 0;
  UNROLL
  for (int i = 0; i < count; i++) sum += narrowed[0];
#pragma unroll count
  while (__any_sync(1, sum < 0)) sum = 0;
  *out = sum;
}

// No kernel reaches these.
__device__ unsigned lane() {
  unsigned id;
  asm volatile("mov.u32 %0, %%laneid;" : "=r"(id));
  return id;
}
template <class T> __device__ void prefetch(T *p) { asm("prefetch.global.L2 [%0];" ::"l"(p)); }
void launch(float *out) { functions<<<1, 1>>>(out); }

template <class T, int N = 2> __global__ void __launch_bounds__(N * 32, 1) scale(T *out) { *out *= N; }
template <class... T> static __global__ void variadic(float *out) { *out *= sizeof...(T); }
template <class T> __global__ void overloaded(T *out) { *out *= 2; }
template <class T> __global__ void overloaded(T *out, int) { *out = 0; }
namespace space { template <bool B> __global__ void flag(float *out) { *out *= 1 + B; } }
template __global__ void scale<double, 3>(double *);
