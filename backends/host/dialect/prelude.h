/* Comes before every source that the host backend compiles. Every compilation pays for it, so it
 * includes no system header, and its functions are templates, which cost little until they are
 * used and give way to a user's own definitions. It keeps to C++11. */
#include "abi.h"

#include "language.h"

#include "vectors.h"

#include "threads.h"

#include "atomics.h"
#include "hip_indices.h"
#include "intrinsics.h"
#include "kernel.h"
#include "maths.h"
#include "warps.h"

#include "assert.h"
