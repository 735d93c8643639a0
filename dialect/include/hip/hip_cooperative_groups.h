// HIP's name for <cooperative_groups.h>.
#pragma once

#include <gpuplex/hip_spelling.h>

#include <cooperative_groups.h>
