/* A private temporary folder. */
#ifndef GPX_BACKENDS_HOST_COMPILE_WORKSPACE_H
#define GPX_BACKENDS_HOST_COMPILE_WORKSPACE_H

#include "core/base/buffer.h"

#define WORKSPACE_ADVICE "set TMPDIR to a writable folder with free space"

gpx_status workspace_create(char **folder);

/* Deletes the folder and frees its path. Accepts NULL. */
void workspace_remove(char *folder);

/* Writes the file `name`, making the folders on its way. */
gpx_status workspace_write(const char *folder, const char *name, const void *data, size_t size);

/* Takes the folder's path, which means nothing to a user, out of a message. */
void workspace_hide(const char *folder, gpxi_buffer *message);

/* The same for the string literals of preprocessed code. */
void workspace_hide_in_literals(const char *folder, gpxi_buffer *code);

#endif
