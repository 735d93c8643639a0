// HIP's runtime, of which kernels use only the language.
#pragma once

#include <gpuplex/hip_spelling.h>

#include <gpuplex/c/stdint.h>
#include <gpuplex/runtime.h>
