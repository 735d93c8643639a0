// <stdlib.h>.
#pragma once

#include <gpuplex/c/library.h>
#include <gpuplex/c/signed_integers.h>

namespace std {
using ::abs;
using ::labs;
using ::llabs;
} // namespace std
