// Stands for the headers of Thrust's containers and algorithms.
#pragma once

#include <gpuplex/host_only/streams.h>
#include <gpuplex/host_only/vector.h>

// As in library.h.
#ifdef __GPX_IMPLICIT_HEADERS
#include <thrust/functional.h>
#include <thrust/tuple.h>
#endif

namespace thrust {
template <class, class = void>
__GPX_HOST_CLASS(thrust, device_vector, "pass a pointer and a size")
template <class, class = void>
__GPX_HOST_CLASS(thrust, host_vector, "pass a pointer and a size")
} // namespace thrust
