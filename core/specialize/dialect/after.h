// Comes between the module's source and the variant.
#ifdef GPX_BACKEND_CUDA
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
#if defined(GPX_BACKEND_CUDA) || defined(__clang__)
#define GPX_GIVEN(gpx_fact)                                                                        \
  {                                                                                                \
    bool gpx_holds = gpx_fact;                                                                     \
    __builtin_assume(gpx_holds);                                                                   \
  }
#else
#define GPX_GIVEN(gpx_fact)                                                                        \
  if (!(gpx_fact)) __builtin_unreachable()
#endif

// Only to NVRTC is warpSize not a constant already. Naming the dialect's macro for the width here
// would give the variant wider warps than its generic kernel on a device that has them.
#ifdef GPX_BACKEND_CUDA
#define GPX_GIVEN_LANES GPX_GIVEN(warpSize == 32)
#else
#define GPX_GIVEN_LANES
#endif
