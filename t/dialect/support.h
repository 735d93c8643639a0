/* Runs the kernels that check themselves with t/kernels/dialect_check.h. */
#ifndef GPX_T_DIALECT_SUPPORT_H
#define GPX_T_DIALECT_SUPPORT_H

#include "t/harness/tap.h"

typedef struct self_check {
  const t_fixture *t;
  const char *file;
  gpx_module *module;
  void *scratch;
  uint64_t launch_flags;
} self_check;

enum { SCRATCH_WORDS = 1 << 16 };

/* As t_module(), or built by gpuplex-cc: see t/cc/prebuilt.h. */
gpx_module *self_check_module(const char *file, const gpx_module_options *options);

self_check self_check_open(const t_fixture *t, const char *file);

/* Launches a kernel and reports each line that failed. Returns how many checks it made. */
uint32_t self_check_launch(const self_check *check, const char *kernel, gpx_dims dims);

/* Both in one, for a kernel that must make at least one check. */
void self_check_run(const t_fixture *t, const char *file, const char *kernel, gpx_dims dims);

/* Defines the case that runs the kernel of the same name. */
#define SELF_CHECK(file, name, dims)                                                               \
  static void name(const t_fixture *t) { self_check_run(t, file, #name, dims); }

#define ONE_THREAD gpx_dims_1d(1, 1)

#endif
