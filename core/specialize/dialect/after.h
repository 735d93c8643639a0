// Comes between the module's source and the variant.
#ifdef __CUDACC_RTC__
#undef __global__
#undef __launch_bounds__
#define __global__ __attribute__((global))
#define __launch_bounds__(threads) __attribute__((launch_bounds(threads)))
#else
#pragma pop_macro("__global__")
#pragma pop_macro("__launch_bounds__")
#endif

// NVRTC would keep the branch to __builtin_unreachable(). Clang ignores an assumption with a call
// in it, hence the variable.
#if defined(__CUDACC_RTC__) || defined(__clang__)
#define GPX_GIVEN(gpx_fact)                                                                        \
  {                                                                                                \
    bool gpx_holds = gpx_fact;                                                                     \
    __builtin_assume(gpx_holds);                                                                   \
  }
#else
#define GPX_GIVEN(gpx_fact)                                                                        \
  if (!(gpx_fact)) __builtin_unreachable()
#endif

// Only to NVRTC is it not a constant already.
#ifdef __CUDACC_RTC__
#define GPX_GIVEN_WARP_SIZE GPX_GIVEN(warpSize == GPX_WARP_SIZE)
#else
#define GPX_GIVEN_WARP_SIZE
#endif
