// Stands for <string> and the headers that include it.
#pragma once

#include <gpuplex/host_only/library.h>

namespace std {
__GPX_HOST_CLASS(std, string, "use an array of char")
} // namespace std
