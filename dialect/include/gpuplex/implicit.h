// What nvcc's own includes give to every source, beyond the prelude. Parsing it takes time and its
// names may be a source's own, so only a source that fails to compile without it gets it unasked.
#pragma once

#include <gpuplex/c/stdlib.h>
#include <gpuplex/runtime.h>

#include <cmath>
#include <gpuplex/std/implicit.h>

// The other compilers let any function call the dialect's. With this, clang does too, for a source
// that has kept some of its host functions.
#ifdef GPX_BACKEND_HIP
#pragma clang force_cuda_host_device begin
#endif
