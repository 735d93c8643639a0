/* Indices, barriers, fences and faults. A block runs on one thread of the processor, so its state
 * and its shared memory are thread_local. The addresses of these variables never escape, which
 * lets the compiler keep them in registers throughout a sweep. */
static thread_local uint3 threadIdx __asm__("gpx.threadIdx");
static thread_local uint3 blockIdx __asm__("gpx.blockIdx");
static thread_local dim3 blockDim __asm__("gpx.blockDim");
static thread_local dim3 gridDim __asm__("gpx.gridDim");

/* Assigning the whole would take its address. */
#define GPX_SET_(index, a, b, c) (index.x = (a), index.y = (b), index.z = (c))

namespace gpx_host {

struct place;

/* The alignment keeps a module's variables out of the little static TLS that other libraries need,
 * and keeps the sanitizers from mistaking their block for an old glibc's. */
static thread_local gpx_host_work *work __asm__("gpx.work") __attribute__((aligned(256)));
static thread_local place *innermost __asm__("gpx.innermost");
static thread_local const char *stack_limit __asm__("gpx.stack_limit");
static thread_local int global_x __asm__("gpx.global_x"); /* see compile/global_index.h */
static thread_local unsigned spins __asm__("gpx.spins");
static thread_local bool sweeping __asm__("gpx.sweeping");

__GPX_BUILTIN unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

__GPX_BUILTIN void enter_thread(unsigned x, unsigned y, unsigned z) {
  GPX_SET_(threadIdx, x, y, z);
  global_x = static_cast<int>(blockIdx.x * blockDim.x + x);
}

__GPX_BUILTIN void end_sweep() {
  sweeping = false;
  work->block_index[0] = blockIdx.x;
  work->thread_index[0] = threadIdx.x;
  work->thread_index[1] = threadIdx.y;
  work->thread_index[2] = threadIdx.z;
}

/* Lets the block's other threads run, until the plugin has done what the request asks. */
__GPX_BUILTIN void stop(unsigned reason, u64 value) {
  if (sweeping) end_sweep();
  const unsigned x = threadIdx.x, y = threadIdx.y, z = threadIdx.z;
  place *const here = innermost;
  work->request->reason = reason;
  work->request->value = value;
  work->yield(work->fiber);
  enter_thread(x, y, z);
  innermost = here;
}

template <class = void> __attribute__((noreturn, noinline, cold)) void fault(const char *what) {
  work->request->fault = what;
  stop(GPX_HOST_FAULT, 0);
  __builtin_unreachable();
}

/* The plugin starts each function that may be recursive with this. */
__GPX_BUILTIN void check_stack() {
  if (static_cast<const char *>(__builtin_frame_address(0)) < stack_limit)
    fault("its stack overflowed: recurse less deeply");
}

/* The plugin puts this in each loop that may wait for another thread. */
__GPX_BUILTIN void spin() {
  if (__builtin_expect(++spins % 256 == 0, false)) stop(GPX_HOST_NAP, 0);
}

/* The plugin binds each `extern __shared__` array to this. */
struct dynamic_shared {
  template <class T> __GPX_INLINE operator T &() const {
    return *static_cast<T *>(work->dynamic_shared);
  }
};

} // namespace gpx_host

/* These would end the process. */
#define __builtin_trap() __trap()
extern "C" __attribute__((noreturn)) inline void abort() noexcept {
  gpx_host::fault("it called abort()");
}

extern "C" inline int printf(const char *format, ...) {
  __builtin_va_list args;
  __builtin_va_start(args, format);
  int result = gpx_host::work->print(format, args);
  __builtin_va_end(args);
  return result;
}
