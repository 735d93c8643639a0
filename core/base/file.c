#include "core/base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static gpx_status fail_with_errno(const char *action, const char *path) {
  gpx_status status = errno == ENOENT   ? GPX_ERROR_NOT_FOUND
                      : errno == ENOMEM ? GPX_ERROR_OUT_OF_MEMORY
                                        : GPX_ERROR_IO;
  return gpx_fail(status, "cannot %s %s: %s", action, path, strerror(errno));
}

gpx_status gpxi_fd_read(int fd, const char *path, size_t max_size, gpxi_buffer *contents) {
  enum { UNKNOWN_SIZE_STEP = 1 << 16 };
  struct stat about;
  if (fstat(fd, &about) != 0) return fail_with_errno("read", path);
  size_t expected = S_ISREG(about.st_mode) ? (size_t)about.st_size : 0;
  for (size_t total = 0; GPXI_MAX(total, expected) <= max_size;) {
    size_t step = total < expected ? expected - total + 1 : UNKNOWN_SIZE_STEP;
    char *room = gpxi_buffer_extend(contents, step);
    if (!room) return gpxi_no_memory();
    ssize_t got = read(fd, room, step);
    size_t kept = got > 0 ? (size_t)got : 0;
    gpxi_buffer_truncate(contents, contents->size - step + kept);
    if (got < 0 && errno != EINTR) return fail_with_errno("read", path);
    total += kept;
    if (got == 0 || (kept && kept < step && total == expected)) return GPX_OK;
  }
  return gpx_fail(GPX_ERROR_LIMIT, "%s is larger than the limit of %zu bytes", path, max_size);
}

gpx_status gpxi_file_read(const char *path, size_t max_size, gpxi_buffer *contents) {
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  if (fd < 0) return fail_with_errno("open", path);
  gpx_status status = gpxi_fd_read(fd, path, max_size, contents);
  close(fd);
  return status;
}

bool gpxi_fd_write(int fd, const void *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t wrote = write(fd, (const char *)data + done, size - done);
    if (wrote < 0 && errno != EINTR) return false;
    if (wrote > 0) done += (size_t)wrote;
  }
  return true;
}

static gpx_status write_in_place(const char *path, const void *data, size_t size) {
  int fd = open(path, O_WRONLY | O_CLOEXEC);
  if (fd < 0) return fail_with_errno("write", path);
  gpx_status status = gpxi_fd_write(fd, data, size) ? GPX_OK : fail_with_errno("write", path);
  close(fd);
  return status;
}

static gpx_status write_temporary(gpxi_replacement *r, const struct stat *old, const void *data,
                                  size_t size) {
  enum { LONGEST_STEM = NAME_MAX - 32 }; /* leaves room for the ending */
  const char *slash = strrchr(r->target, '/'), *stem = slash ? slash + 1 : r->target;
  int kept = (int)(stem - r->target) + (int)strnlen(stem, LONGEST_STEM);
  char *name = gpxi_format("%.*s.%x-%llx.tmp", kept, r->target, (unsigned)getpid(),
                           (unsigned long long)gpxi_now_ns());
  if (!name) return gpxi_no_memory();
  int fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  bool done = fd >= 0 && (!old || fchmod(fd, old->st_mode & 0777) == 0) &&
              gpxi_fd_write(fd, data, size) && fsync(fd) == 0;
  gpx_status status = done ? GPX_OK : fail_with_errno("write", r->target);
  if (fd >= 0) close(fd);
  if (fd >= 0) r->temporary = name;
  else free(name);
  return status;
}

gpx_status gpxi_replacement_write(gpxi_replacement *r, const char *path, const void *data,
                                  size_t size) {
  struct stat old;
  bool exists = stat(path, &old) == 0;
  if (!exists && errno != ENOENT) return fail_with_errno("write", path);
  if (exists && !S_ISREG(old.st_mode)) return write_in_place(path, data, size);
  r->target = exists ? realpath(path, NULL) : gpxi_path_follow(path);
  if (!r->target) return fail_with_errno("write", path);
  return write_temporary(r, exists ? &old : NULL, data, size);
}

gpx_status gpxi_replacement_commit(gpxi_replacement *r) {
  if (r->temporary && rename(r->temporary, r->target) != 0)
    return fail_with_errno("write", r->target);
  free(r->temporary);
  r->temporary = NULL;
  return GPX_OK;
}

void gpxi_replacement_free(gpxi_replacement *r) {
  if (r->temporary) unlink(r->temporary);
  free(r->temporary);
  free(r->target);
}

gpx_status gpxi_file_replace(const char *path, const void *data, size_t size) {
  gpxi_replacement r = {0};
  gpx_status status = gpxi_replacement_write(&r, path, data, size);
  if (status == GPX_OK) status = gpxi_replacement_commit(&r);
  gpxi_replacement_free(&r);
  return status;
}

char *gpxi_path_folder(const char *path) {
  const char *slash = strrchr(path, '/');
  if (!slash) return strdup(".");
  return gpxi_duplicate(path, slash == path ? 1 : (size_t)(slash - path));
}

char *gpxi_path_absolute(const char *path) {
  if (*path == '/') return strdup(path);
  char *here = getcwd(NULL, 0);
  if (!here) return errno == ENOMEM ? NULL : strdup(path);
  if (strcmp(path, ".") == 0) return here;
  char *absolute = gpxi_format("%s/%s", here, path);
  free(here);
  return absolute;
}

char *gpxi_path_follow(const char *path) {
  enum { MOST_LINKS = 40 }; /* as in Linux */
  char *at = strdup(path), link[PATH_MAX];
  for (int i = 0; at && i < MOST_LINKS; i++) {
    ssize_t length = readlink(at, link, sizeof link);
    if (length <= 0) break;
    const char *slash = link[0] == '/' ? NULL : strrchr(at, '/');
    char *next = gpxi_format("%.*s%.*s", slash ? (int)(slash + 1 - at) : 0, at, (int)length, link);
    free(at);
    at = next;
  }
  return at;
}

bool gpxi_path_names_kernel_source(const char *path) {
  static const char *const endings[] = {".cu", ".cuh", ".hip", ".cpp", ".cc", ".c", ".h"};
  for (size_t i = 0; i < GPXI_COUNT(endings); i++)
    if (gpxi_ends_with(path, endings[i])) return true;
  return false;
}

gpx_status gpxi_text_begin(const char *name, const char **text, size_t *size) {
  if (*size >= 2 && (memcmp(*text, "\xff\xfe", 2) == 0 || memcmp(*text, "\xfe\xff", 2) == 0))
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s is UTF-16 text: save it as UTF-8", name);
  const char *nul = memchr(*text, '\0', *size);
  if (nul)
    return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                    "%s has a NUL byte at offset %td, so it is not text: save it as UTF-8", name,
                    nul - *text);
  if (*size >= 3 && memcmp(*text, "\xef\xbb\xbf", 3) == 0) {
    *text += 3;
    *size -= 3;
  }
  return GPX_OK;
}
