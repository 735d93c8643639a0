// The kernels that graphs use for their own ends. As kernels, copies and fills can overlap their
// neighbours and take new addresses like any other node.

typedef unsigned long long u64;

struct alignas(16) u128 {
  u64 low, high;
};

// Must agree with GPXI_TABLE_SLOTS.
struct pointer_table {
  u64 slots[256];
};

// Lets the next kernel start, and waits for the previous one to end.
static __device__ __forceinline__ void wait_for_previous() {
#if defined(GPX_BACKEND_CUDA) && __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
  asm volatile("griddepcontrol.launch_dependents;" ::: "memory");
#endif
}

static __device__ __forceinline__ u64 first_index() {
  return (u64)blockIdx.x * blockDim.x + threadIdx.x;
}

static __device__ __forceinline__ u64 index_step() { return (u64)gridDim.x * blockDim.x; }

template <typename T> static __device__ void copy_as(char *to, const char *from, u64 bytes) {
  for (u64 i = first_index(); i < bytes / sizeof(T); i += index_step())
    ((T *)to)[i] = ((const T *)from)[i];
}

extern "C" __global__ void gpx_copy_kernel(char *to, const char *from, u64 bytes) {
  wait_for_previous();
  u64 misalignment = (u64)to | (u64)from | bytes;
  if (misalignment % 16 == 0) copy_as<u128>(to, from, bytes);
  else if (misalignment % 8 == 0) copy_as<u64>(to, from, bytes);
  else if (misalignment % 4 == 0) copy_as<unsigned>(to, from, bytes);
  else if (misalignment % 2 == 0) copy_as<unsigned short>(to, from, bytes);
  else copy_as<char>(to, from, bytes);
}

template <typename T> static __device__ void fill_as(char *to, u64 low, u64 high, u64 bytes) {
  for (u64 i = first_index(); i < bytes / sizeof(T); i += index_step()) {
    unsigned at = (unsigned)(i * sizeof(T) % 16);
    ((T *)to)[i] = (T)((at < 8 ? low : high) >> (at % 8 * 8));
  }
}

// The pattern has been repeated to 16 bytes.
extern "C" __global__ void gpx_fill_kernel(char *to, u64 low, u64 high, u64 bytes) {
  wait_for_previous();
  u64 misalignment = (u64)to | bytes;
  if (misalignment % 16 == 0)
    for (u64 i = first_index(); i < bytes / 16; i += index_step()) ((u128 *)to)[i] = {low, high};
  else if (misalignment % 4 == 0) fill_as<unsigned>(to, low, high, bytes);
  else fill_as<unsigned char>(to, low, high, bytes);
}

extern "C" __global__ void gpx_table_kernel(u64 *table, pointer_table pointers) {
  table[threadIdx.x] = pointers.slots[threadIdx.x];
}
