/* What an object from gpuplex-cc asks of libgpuplex-cudart, beside the runtime API. Objects that
 * users keep call these, so they never change. */
#pragma once

#include <stddef.h>
#include <vector_types.h>

/* NOLINTBEGIN(bugprone-reserved-identifier): any other name may be a macro of the program's. */
#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

/* The bundle stays where it is until it is removed. The result is NULL if memory ran out, and the
 * other functions accept that. */
void *gpx_cc_add_binary(const void *__bundle, size_t __size);
void gpx_cc_remove_binary(void *__binary);

/* `__address` is what host code knows the kernel or variable by. `__symbol` is not copied. */
void gpx_cc_add_kernel(void *__binary, const void *__address, const char *__symbol);
void gpx_cc_add_variable(void *__binary, const void *__address, const char *__symbol);

/* Host and device code reach a __managed__ variable through a pointer, which this sets. */
void gpx_cc_add_managed(void *__binary, void **__pointer, void *__initial, const char *__symbol,
                        size_t __size, size_t __alignment);

/* What stands between <<< and >>> waits on a stack while the kernel's arguments are evaluated. */
struct gpx_cc_launch {
  dim3 __grid, __block;
  size_t __shared_bytes;
  void *__stream;
};
int gpx_cc_push_launch(const struct gpx_cc_launch *__launch);
void gpx_cc_pop_launch(struct gpx_cc_launch *__launch);

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif
/* NOLINTEND(bugprone-reserved-identifier) */
