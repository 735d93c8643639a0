// Stands for <map> and <unordered_map>.
#pragma once

#include <gpuplex/host_only/library.h>

namespace std {
template <class...>
__GPX_HOST_CLASS(std, map, "use sorted arrays and std::lower_bound")
template <class...>
__GPX_HOST_CLASS(std, unordered_map, "use sorted arrays and std::lower_bound")
} // namespace std
