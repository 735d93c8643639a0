// Stands for <chrono>.
#pragma once

#include <cstdint>
#include <gpuplex/host_only/library.h>
#include <gpuplex/host_only/time.h>

namespace std {
namespace chrono {
__GPX_HOST_CLASS(std::chrono, steady_clock, "use clock64()")
__GPX_HOST_CLASS(std::chrono, system_clock, "use clock64()")
__GPX_HOST_CLASS(std::chrono, high_resolution_clock, "use clock64()")
} // namespace chrono
} // namespace std
