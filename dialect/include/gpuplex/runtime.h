// <cuda_runtime.h> and its parts. They declare the host's calls; what kernels use of them is in the
// prelude.
#pragma once

#include <gpuplex/c/float.h>
#include <gpuplex/c/library.h>

#include <math.h>
