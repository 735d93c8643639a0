/* What host code is compiled for: a level of an instruction set and a warp width, written like
 * "x86-64-v3:warp32" or "x86-64-v3:warp32:checked". */
#ifndef GPX_BACKENDS_HOST_IMAGE_TARGET_H
#define GPX_BACKENDS_HOST_IMAGE_TARGET_H

#include "core/base/strings.h"

typedef struct host_target {
  size_t level;
  unsigned warp_size;
  bool is_checked; /* the code is instrumented for GPUPLEX_CHECK, or the device checks */
} host_target;

enum { HOST_TARGET_SIZE = 32 };

/* Also takes "" or "native" for this processor, and "portable" for any of its family. Without a
 * width it takes GPUPLEX_HOST_WARP_SIZE. */
gpx_status host_target_parse(const char *text, host_target *target);
void host_target_name(host_target target, char name[HOST_TARGET_SIZE]);

/* The same at the lowest level of its family, and at the level that most processors of that family
 * now have. */
host_target host_target_portable(host_target target);
host_target host_target_usual(host_target target);

/* Whether it is of this processor's family: the compiler is not a cross compiler. */
gpx_status host_target_check_buildable(host_target target);
void host_target_add_flags(host_target target, gpxi_strings *command);

/* Whether code for `code` runs on `machine`. Of two that do, the higher level is the better. */
bool host_target_runs_on(host_target code, host_target machine);

#endif
