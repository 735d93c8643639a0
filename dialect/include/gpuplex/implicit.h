// What nvcc's own includes give to every source, beyond the prelude. Parsing it takes time and its
// names may be a source's own, so only a source that fails to compile without it gets it unasked.
#pragma once

#include <gpuplex/c/stdlib.h>

#include <cmath>
#include <gpuplex/std/implicit.h>
