/* The system's C++ compiler: finding it, and running it. */
#ifndef GPX_BACKENDS_HOST_COMPILE_TOOLCHAIN_H
#define GPX_BACKENDS_HOST_COMPILE_TOOLCHAIN_H

#include "core/base/buffer.h"
#include "core/base/strings.h"
#include "gpuplex/device.h"

/* An absolute path, for free(). GPX_ERROR_UNAVAILABLE if there is no compiler. */
gpx_status toolchain_find(char **path);

/* From now on toolchain_find() gives this. */
gpx_status toolchain_pin(const char *path);

/* Runs `command` with `folder` for its temporary files, and adds what it prints to `log`. It has
 * succeeded if it says so and has made `product`. Both may be NULL. GPX_ERROR_COMPILE has the log
 * as its detail. */
gpx_status toolchain_run(const gpxi_strings *command, const char *folder, const char *product,
                         gpxi_buffer *log);

/* Adds text that changes when the compiler does. A wrapper, such as ccache or a script, is asked
 * what it would run. */
gpx_status toolchain_add_identity(const char *path, gpxi_buffer *identity);

void toolchain_report(gpx_component_fn report, void *user);

#endif
