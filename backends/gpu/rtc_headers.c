#include "backends/gpu/rtc.h"

static const char types[] = {
#include "backends/gpu/dialect/types.h.inc"
};
static const char limits[] = {
#include "backends/gpu/dialect/limits.h.inc"
};
static const char maths[] = {
#include "backends/gpu/dialect/maths.h.inc"
};
static const char hip_indices[] = {
#include "backends/common/dialect/hip_indices.h.inc"
};

#define TYPES "#include <gpuplex_types.h>\n"
#define LIMITS "#include <gpuplex_limits.h>\n"
#define MATHS "#include <gpuplex_maths.h>\n"

/* printf, memcpy, malloc and assert are built into the compilers. */
const gpx_header rtc_standard_headers[] = {
    {"gpuplex_types.h", types},
    {"gpuplex_limits.h", limits},
    {"gpuplex_maths.h", maths},
    {"gpuplex_hip_indices.h", hip_indices},
    {"assert.h", TYPES},
    {"cassert", TYPES},
    {"float.h", LIMITS},
    {"cfloat", LIMITS},
    {"inttypes.h", TYPES LIMITS},
    {"cinttypes", TYPES LIMITS},
    {"limits.h", LIMITS},
    {"climits", LIMITS},
    {"math.h", MATHS},
    {"cmath", MATHS},
    {"stdbool.h", TYPES},
    {"stddef.h", TYPES},
    {"cstddef", TYPES},
    {"stdint.h", TYPES LIMITS},
    {"cstdint", TYPES LIMITS},
    {"stdio.h", TYPES},
    {"cstdio", TYPES},
    {"stdlib.h", TYPES},
    {"cstdlib", TYPES},
    {"string.h", TYPES},
    {"cstring", TYPES},
    {NULL, NULL},
};
