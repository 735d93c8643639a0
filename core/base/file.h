/* Whole files and their paths. Errors name the path. */
#ifndef GPX_CORE_BASE_FILE_H
#define GPX_CORE_BASE_FILE_H

#include "core/base/buffer.h"

/* Appends the file, which may be a pipe, to `contents`. GPX_ERROR_NOT_FOUND if it is missing,
 * GPX_ERROR_LIMIT if it holds more than `max_size` bytes. */
gpx_status gpxi_file_read(const char *path, size_t max_size, gpxi_buffer *contents);
gpx_status gpxi_fd_read(int fd, const char *path, size_t max_size, gpxi_buffer *contents);

/* Writes all of `data`, or returns false with errno set. */
bool gpxi_fd_write(int fd, const void *data, size_t size);

/* Replaces a user's file only once the new contents are complete, keeping its mode and following
 * a symbolic link. A device or pipe is written in place. */
gpx_status gpxi_file_replace(const char *path, const void *data, size_t size);

/* The same in steps, so that several files can all be written before any is replaced. It starts as
 * {0}, and freeing it removes what was written but not committed. */
typedef struct gpxi_replacement {
  char *target, *temporary;
} gpxi_replacement;

gpx_status gpxi_replacement_write(gpxi_replacement *replacement, const char *path, const void *data,
                                  size_t size);
gpx_status gpxi_replacement_commit(gpxi_replacement *replacement);
void gpxi_replacement_free(gpxi_replacement *replacement);

/* These return memory for free(), or NULL when there is none. */
char *gpxi_path_folder(const char *path);   /* "." for a bare name */
char *gpxi_path_absolute(const char *path); /* need not exist; links stay as they are */
char *gpxi_path_follow(const char *path);   /* where a link leads, even if no file is there yet */

/* Whether the path ends like a file of kernels or a header. */
bool gpxi_path_names_kernel_source(const char *path);

/* Skips a UTF-8 byte-order mark. Refuses UTF-16 and NUL bytes, calling the text `name`. */
gpx_status gpxi_text_begin(const char *name, const char **text, size_t *size);

#endif
