/* Things that cases need. A failure ends the case, and all is released when the case ends. */
#ifndef GPX_T_HARNESS_SUPPORT_H
#define GPX_T_HARNESS_SUPPORT_H

#include "t/harness/tap.h"

void *t_malloc(size_t bytes); /* zeroed */
char *t_format(const char *format, ...) GPX_PRINTF(1, 2);

/* Paths from the top of the source tree and of the build tree. */
char *t_source_path(const char *relative);
char *t_build_path(const char *relative);

char *t_temp_dir(void);
char *t_write_file(const char *folder, const char *name, const char *text); /* returns its path */
char *t_read_file(const char *path, size_t *size);                          /* `size` may be NULL */

/* Overrides a setting until the case ends. */
void t_setting(const char *name, const char *value);
uint64_t t_stat(const char *name);

/* Collects the log from now until the case ends; the second gives what has come so far. */
void t_log_capture(void);
const char *t_log_text(void);

/* Returns `module`, and releases it when the case ends. */
gpx_module *t_keep_module(gpx_module *module);

/* From the file t/kernels/NAME, and from text. */
gpx_module *t_module(const char *name, const gpx_module_options *options);
gpx_module *t_module_from(const char *source, const gpx_module_options *options);
gpx_kernel *t_kernel(gpx_module *module, const char *name);

/* Device memory that holds a copy of `data`, or bytes of 0xff (NaN, -1) if that is NULL. */
void *t_upload(const t_fixture *t, const void *data, size_t bytes);
/* Ordinary memory, zeroed, that the device may use. */
void *t_registered(const t_fixture *t, size_t bytes);
/* Waits for the stream. */
void *t_download(const t_fixture *t, const void *device_data, size_t bytes);

/* The file of a backend's "driver", "compiler" or "blas". */
const char *t_library_path(const char *backend, const char *role);
/* Skips the case if the backend has no plugin or no compiler here. */
void t_need_compiler(const char *backend);

int t_count_descriptors(void);

/* A device, named as for gpx_device_open(), with a stream. */
t_fixture t_open(const char *name);
gpx_stream *t_stream(const t_fixture *t);
gpx_event *t_event(const t_fixture *t, uint32_t flags);

/* The same sequence for the same first `*state` (SplitMix64). */
uint64_t t_random(uint64_t *state);
double t_random_signed(uint64_t *state); /* in [-1, 1) */

#endif
