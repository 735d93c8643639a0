/* What gpuplex-cc needs of the system: programs to run, a folder to work in, and files to deliver.
 * Whatever ends the command, short of SIGKILL, ends those programs and removes that folder. */
#ifndef GPX_FRONTENDS_CUDA_CC_SYSTEM_H
#define GPX_FRONTENDS_CUDA_CC_SYSTEM_H

#include <sys/types.h>

#include "core/base/buffer.h"
#include "core/base/strings.h"

/* Text that lasts until the command ends, which it does at once if there is no memory. */
const char *cc_text(const char *format, ...) GPX_PRINTF(1, 2);

/* Comes before any thread is started. `verbose` prints each command. */
gpx_status cc_system_start(bool verbose);
void cc_system_stop(void);

/* A new path in the working folder. */
const char *cc_temporary(const char *ending);

/* Runs commands one after another. It starts as {0}. */
typedef struct cc_runner {
  struct cc_runner *next;
  pid_t child;
  bool is_cancelled;
} cc_runner;

/* Appends all that the command prints to `log`, and frees `command`. GPX_ERROR_COMPILE if it exits
 * with a failure. `runner` may be NULL. */
gpx_status cc_run(cc_runner *runner, gpxi_strings *command, gpxi_buffer *log);

/* From any thread: ends the runner's command, and fails those that follow. */
void cc_cancel(cc_runner *runner);

/* Writes a file in the working folder. */
gpx_status cc_write(const char *path, const gpxi_buffer *contents);

/* Puts a finished file in the user's place for it, whole or not at all. "-" is standard output. */
gpx_status cc_deliver(const char *finished, const char *path);

/* The path of a program, or NULL. A bare name is looked for on PATH. */
const char *cc_find_program(const char *name);

#endif
