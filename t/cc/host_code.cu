// Device code among host code, in the forms that the host target has to tell apart and to name. It
// prints each expectation that fails, and then how many there were.
#include <algorithm>
#include <chrono>
#include <filesystem>
#include <iostream>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>
#include <string>
#include <thread>
#include <type_traits>
#include <vector>

#include <from_system_folder.h>

namespace {

// Device code must not need these, nor run their constructors again.
struct Tally {
  int count = 0;
  Tally() { std::cout << "constructed\n"; }
  ~Tally() { std::cout << count << " expectations\n"; }
} tally;
const std::map<std::string, int> numbers = {{"seven", 7}};
thread_local std::string per_thread = "host";

int *cell;

void expect(int line, int wanted) {
  int found = -1;
  cudaError_t error = cudaGetLastError();
  if (!error) error = cudaMemcpy(&found, cell, sizeof found, cudaMemcpyDeviceToHost);
  if (error) std::cout << "line " << line << ": " << cudaGetErrorString(error) << '\n';
  else if (found != wanted) std::cout << "line " << line << ": " << found << '\n';
  cudaMemset(cell, 0, sizeof found);
  tally.count++;
}
#define EXPECT(wanted) expect(__LINE__, wanted)

__global__ void anonymous(int *out) { *out = 1; }
template <int N> __global__ void anonymous_scale(int *out, int anonymous_scale) {
  *out = N * anonymous_scale;
}

} // namespace

// ---- Kernels' names

static __global__ void file_local(int *out) { *out = 2; }
extern "C" __global__ void in_c(int *out) { *out = 3; }
__global__ void overloaded(int *out, int) { *out = 4; }
__global__ void overloaded(int *out, float) { *out = 5; }
template <class T> __global__ void overloaded(int *out, T *) { *out = sizeof(T); }

template <class T> __global__ void specialised(int *out) { *out = 6; }
template <> __global__ void specialised<char>(int *out) { *out = 7; }
template __global__ void specialised<long>(int *);

template <class, int, typename = void> static __global__ void unnamed(int *out) { *out = 8; }
template <class T, std::enable_if_t<std::is_integral<T>::value && (sizeof(T) > 1), int> = 0>
__global__ void chosen(int *out, T) {
  *out = 9;
}
template <class T, std::enable_if_t<std::is_floating_point<T>::value> * = nullptr>
__global__ void chosen(int *out, T) {
  *out = 10;
}
template <int First, class... Rest, class = void> __global__ void pack(int *out, Rest... rest) {
  *out = (First + ... + int(rest));
}

__device__ int twice(int x) { return 2 * x; }
template <class T, class U> struct Pair {
  T first;
  U second;
};
template <int (*Function)(int), template <class, class> class Holder, auto Value,
          std::size_t Size = sizeof(Pair<char, char>)>
__global__ void __launch_bounds__(32) every_kind(int *out, Holder<int, int> holder) {
  *out = Function(holder.second) + Value + Size;
}

namespace outer::inner {
inline namespace version {
template <class T> __global__ void scale(T *out, T scale) { *out = 3 * scale; }
} // namespace version
template <class T> __global__ void declared(T *out);
} // namespace outer::inner
template <class T> __global__ void outer::inner::declared(T *out) { *out = 11; }

static void kernels_by_name() {
  anonymous<<<1, 1>>>(cell), EXPECT(1);
  anonymous_scale<4><<<1, 1>>>(cell, 5), EXPECT(20);
  file_local<<<1, 1>>>(cell), EXPECT(2);
  in_c<<<1, 1>>>(cell), EXPECT(3);
  overloaded<<<1, 1>>>(cell, 0), EXPECT(4);
  overloaded<<<1, 1>>>(cell, 0.f), EXPECT(5);
  overloaded<<<1, 1>>>(cell, &tally), EXPECT(sizeof tally);
  specialised<int><<<1, 1>>>(cell), EXPECT(6);
  specialised<char><<<1, 1>>>(cell), EXPECT(7);
  specialised<long><<<1, 1>>>(cell), EXPECT(6);
  unnamed<char, 3><<<1, 1>>>(cell), EXPECT(8);
  chosen<<<1, 1>>>(cell, 1), EXPECT(9);
  chosen<<<1, 1>>>(cell, 1.0), EXPECT(10);
  pack<100><<<1, 1>>>(cell, 'a', 2.0), EXPECT(199);
  every_kind<twice, Pair, 30><<<1, 1>>>(cell, Pair<int, int>{0, 4}), EXPECT(40);
  outer::inner::scale<<<1, 1>>>(cell, 7), EXPECT(21);
  outer::inner::declared<<<1, 1>>>(cell), EXPECT(11);
  void *arguments[] = {&cell};
  cudaLaunchKernel((const void *)specialised<short>, 1, 1, arguments, 0, nullptr), EXPECT(6);
  sum_in_system_header<int><<<1, 64>>>(cell), EXPECT(64);
}

// ---- Lambdas, and functions for both sides

template <class Function> __global__ void for_each(Function function) { function(threadIdx.x); }
template <class Function> void launch(int threads, Function function) {
  for_each<<<1, threads>>>(function);
}

__host__ __device__ int side() {
#ifdef __CUDA_ARCH__
  return 1;
#else
  return int(per_thread.size());
#endif
}

// A host function may share a device function's name, and a host operator must not turn off the
// device's rules for shifts.
__device__ int run(int x) { return x + 1; }
template <class T> void run(T *out) {
  launch(1, [=] __device__(int) { *out = run(12); });
}
template <class T> std::ostream &operator<<(std::ostream &out, const Pair<T, T> &pair) {
  return out << pair.first << pair.second;
}

__device__ int lanes_here(int) { return __popc(__activemask()); }
template <int (*Function)(int)> __global__ void in_each_branch(int *out) {
  if (threadIdx.x < 8) atomicAdd(out, Function(0));
  else atomicAdd(out, 1000 * Function(1));
}

struct Solver {
  int *out;
  void step(int by) const {
    launch(4, [*this, by] __device__(int) { atomicAdd(out, by); });
  }
};

static void lambdas(int zero, int wide) {
  int *out = cell;
  auto on_host = [&](int x) { return x + numbers.at("seven"); };
  auto in_a_lambda = [&] { launch(1, [=] __device__(int) { *out = 12; }); };
  in_a_lambda(), EXPECT(on_host(5));
  launch(1, [=] __device__(int) { *out = side(); }), EXPECT(side() - 3);
  run(out), EXPECT(13);
  in_each_branch<lanes_here><<<1, 32>>>(out), EXPECT(8 * 8 + 24 * 24000);
  Solver{out}.step(5), EXPECT(20);
  launch(1, [=] __device__(int) { out[1] = wide / zero, *out = 1 + (1 << wide); }), EXPECT(1);
  launch(1, [=] __host__ __device__(int) { *out = int(1e20f * wide); }), EXPECT(2147483647);
  launch(64, [=] __device__(int thread) {
    __shared__ int values[64];
    values[thread] = thread;
    __syncthreads();
    if (thread % 32 < 2) atomicAdd(out, values[63 - thread] + __popc(__activemask()));
  });
  EXPECT(63 + 62 + 31 + 30 + 4 * 2);
}

// ---- Variables

__device__ int counter = 40;
static __constant__ int table[4];
__constant__ const int fixed[2] = {14, 15};
__managed__ int managed = 16;
namespace outer {
static __device__ __managed__ int also_managed;
template <class T> __device__ T of_any_type = T(17);
} // namespace outer
constexpr int known[] = {18, 19};
extern __shared__ int dynamic[];

__global__ void read_variables(int *out) {
  dynamic[threadIdx.x] = ++counter + table[3] + fixed[threadIdx.x + 1] + known[0];
  *out = dynamic[0] + outer::of_any_type<int> + managed++ + outer::also_managed;
}

static void variables() {
  const int values[4] = {0, 0, 0, 100}, more = 1000;
  cudaMemcpyToSymbol(table, values, sizeof values);
  cudaMemcpyToSymbol(outer::of_any_type<int>, &more, sizeof more);
  outer::also_managed = 10000;
  read_variables<<<1, 1, sizeof(int)>>>(cell), EXPECT(41 + 100 + 15 + 18 + 1000 + 16 + 10000);
  cudaMemcpyFromSymbol(cell, counter, sizeof(int), 0, cudaMemcpyDeviceToDevice),
      EXPECT(managed + 24);
  cudaMemcpyFromSymbol(cell, fixed, sizeof(int), 0, cudaMemcpyDeviceToDevice), EXPECT(14);
}

// ---- Classes

struct Shape {
  __device__ virtual ~Shape() {}
  __device__ virtual int sides() const = 0;
};
struct Square : Shape {
  __device__ int sides() const override { return 4; }
};

struct Mixed {
  char tag;
  double4 wide;
  short bits : 3;
};

__global__ void classes(int *out, Mixed mixed) {
  Shape *volatile shape = new Square;
  *out = shape->sides() + int(mixed.wide.w) + mixed.bits + int(sizeof mixed);
  delete shape;
}

// None of this may be rewritten, and its blockDim is not the device's.
asm(".globl from_assembly\n.set from_assembly, 1");
static int host_only() try {
  const dim3 blockDim(6);
  volatile int seen = 0;
  std::thread([&] { seen = blockDim.x; }).join();
  std::ostringstream text;
  text << Pair<int, int>{1, seen} << (std::filesystem::path("a") / "b").string().size();
  asm volatile("nop");
  throw std::runtime_error(text.str());
} catch (const std::exception &error) {
  return std::stoi(error.what());
}

int main(int argc, char **) {
  cudaMalloc(&cell, 2 * sizeof *cell);
  cudaMemset(cell, 0, sizeof *cell);
  kernels_by_name();
  lambdas(argc - 1, argc + 39);
  variables();
  classes<<<1, 1>>>(cell, Mixed{0, {0, 0, 0, 160}, -1}), EXPECT(host_only() + sizeof(Mixed));
}
