/* The stored form of an executable, whose layout is in docs/formats/executable.md. */
#ifndef GPX_CORE_RUNTIME_EXECUTABLE_FORMAT_H
#define GPX_CORE_RUNTIME_EXECUTABLE_FORMAT_H

#include "core/base/hash.h"

extern const gpxi_file_format gpxi_executable_format;

#endif
