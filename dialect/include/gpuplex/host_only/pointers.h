// Stands for <memory>.
#pragma once

#include <gpuplex/host_only/library.h>

namespace std {
template <class...>
__GPX_HOST_CLASS(std, unique_ptr, "use a plain pointer")
template <class...>
__GPX_HOST_CLASS(std, shared_ptr, "use a plain pointer")
} // namespace std
