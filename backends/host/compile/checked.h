/* What makes a module one that the checker can follow: see check/check.h. */
#ifndef GPX_BACKENDS_HOST_COMPILE_CHECKED_H
#define GPX_BACKENDS_HOST_COMPILE_CHECKED_H

#include "core/base/strings.h"
#include "gpuplex/module.h"

/* Little optimisation keeps each access on its own line, and makes up none. Frames lead from the
 * dialect's functions to their callers. The C library's functions must stay calls, to be hooked. */
#define CHECKED_FLAGS                                                                              \
  "-Og -gdwarf-4 -g1 -D__GPX_CHECK -fno-omit-frame-pointer "                                       \
  "-fno-optimize-sibling-calls -fstack-protector-strong -fno-builtin-memcpy -fno-builtin-memset "  \
  "-fno-builtin-malloc -fno-builtin-free"

/* The hooks of ThreadSanitizer see neither a pointer's type nor a value that nothing reads. */
#define CHECKED_GCC_FLAGS                                                                          \
  "-fgcse -fmove-loop-invariants "                                                                 \
  "-fsanitize=thread,alignment -fno-sanitize-undefined-trap-on-error -Wno-tsan "                   \
  "--param=tsan-distinguish-volatile=1 --param=tsan-instrument-func-entry-exit=0"
#define CHECKED_CLANG_FLAGS                                                                        \
  "-fsanitize=thread,alignment -fdebug-compilation-dir=. -mllvm -tsan-distinguish-volatile=1 "     \
  "-mllvm -tsan-instrument-read-before-write=1 -mllvm -tsan-instrument-func-entry-exit=0 -mllvm "  \
  "-simplifycfg-sink-common=0 -mllvm -simplifycfg-hoist-common=0 -mllvm -enable-tail-merge=0"

/* Writes into `folder` a copy of `object` with red zones around its variables, and stubs for the
 * hooks that it calls. Adds those two files to a linker's command. */
gpx_status checked_add_inputs(gpx_image object, const char *folder, gpxi_strings *command);

#endif
