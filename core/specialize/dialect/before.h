// Comes before the module's source: its kernels become functions that the variant inlines.
#define GPX_INLINING_KERNELS 1
#ifdef GPX_BACKEND_CUDA
// NVRTC cannot save macros, and inlines only what is declared inline.
#undef __global__
#define __global__ __device__ __forceinline__
#else
#pragma push_macro("__global__")
#pragma push_macro("__launch_bounds__")
#undef __global__
#define __global__ __device__ __attribute__((always_inline))
#endif
#undef __launch_bounds__
#define __launch_bounds__(...)

// These mean nothing on a function, so source that has them must fail here.
#undef __cluster_dims__
#undef __block_size__
#undef __grid_constant__
#define __cluster_dims__(...) gpx_cannot_inline_a_kernel_with_clusters
#define __block_size__(...) gpx_cannot_inline_a_kernel_with_clusters
#define __grid_constant__ gpx_cannot_inline_a_kernel_with_grid_constants

template <int gpx_n, class gpx_function> struct gpx_parameter;

template <int gpx_n, class gpx_first, class... gpx_rest>
struct gpx_parameter<gpx_n, void (*)(gpx_first, gpx_rest...)>
    : gpx_parameter<gpx_n - 1, void (*)(gpx_rest...)> {};

template <class gpx_first, class... gpx_rest>
struct gpx_parameter<0, void (*)(gpx_first, gpx_rest...)> {
  // A launch copies bytes, where a call would run constructors.
  static_assert(__is_trivially_copyable(gpx_first), "a parameter is not trivially copyable");
  typedef gpx_first gpx_type;
};

// Only for decltype: drops noexcept from a kernel's type.
template <class... gpx_all> __device__ auto gpx_plain(void (*)(gpx_all...)) -> void (*)(gpx_all...);

template <class gpx_value, class gpx_bits>
__device__ __forceinline__ void gpx_overwrite(gpx_value &gpx_to, int gpx_offset,
                                              gpx_bits gpx_from) {
  memcpy(&reinterpret_cast<char &>(gpx_to) + gpx_offset, &gpx_from, sizeof gpx_from);
}
