// Stands for <vector>.
#pragma once

#include <gpuplex/host_only/library.h>

namespace std {
template <class, class = void>
__GPX_HOST_CLASS(std, vector, "use a pointer and a size, or std::array")
} // namespace std
