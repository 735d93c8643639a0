#include "backends/host/compile/workspace.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "core/base/file.h"

enum { OPEN_FOLDERS = 8 };

gpx_status workspace_create(char **folder) {
  const char *place = getenv("TMPDIR");
  if (!place || place[0] != '/') place = "/tmp";
  *folder = gpxi_format("%s/gpuplex-XXXXXX", place);
  if (!*folder) return gpxi_no_memory();
  if (mkdtemp(*folder)) return GPX_OK;
  gpx_fail(GPX_ERROR_IO, "cannot make a folder in %s (%s): " WORKSPACE_ADVICE, place,
           strerror(errno));
  free(*folder);
  *folder = NULL;
  return GPX_ERROR_IO;
}

static int remove_entry(const char *path, const struct stat *file, int type, struct FTW *place) {
  (void)file, (void)type, (void)place;
  remove(path);
  return 0;
}

void workspace_remove(char *folder) {
  if (folder) nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
  free(folder);
}

gpx_status workspace_write(const char *folder, const char *name, const void *data, size_t size) {
  char *path = gpxi_format("%s/%s", folder, name);
  if (!path) return gpxi_no_memory();
  bool has_folder = true;
  for (char *slash = path + strlen(folder); has_folder && (slash = strchr(slash + 1, '/'));) {
    *slash = '\0';
    has_folder = mkdir(path, S_IRWXU) == 0 || errno == EEXIST;
    *slash = '/';
  }
  int fd =
      !has_folder ? -1 : open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, S_IRWXU);
  bool written = fd >= 0 && gpxi_fd_write(fd, data, size);
  if (fd >= 0 && close(fd) != 0) written = false;
  gpx_status status = written ? GPX_OK
                              : gpx_fail(GPX_ERROR_IO, "cannot write %s (%s): " WORKSPACE_ADVICE,
                                         path, strerror(errno));
  free(path);
  return status;
}

void workspace_hide(const char *folder, gpxi_buffer *message) {
  if (!message->data) return;
  size_t length = strlen(folder), kept = 0;
  for (const char *next = message->data; *next;) {
    if (gpxi_starts_with(next, folder) && next[length] == '/') next += length + 1;
    else message->data[kept++] = *next++;
  }
  gpxi_buffer_truncate(message, kept);
}

/* Compilers escape odd characters each in their own way, but the folder's own name has none. */
void workspace_hide_in_literals(const char *folder, gpxi_buffer *code) {
  const char *name = strrchr(folder, '/');
  char *kept = code->data, *next = code->data;
  for (char *found; (found = strstr(next, name)); next = found + strlen(name) + 1) {
    char *path = found;
    while (path > next && !(path[-1] == '"' && (path - 1 == next || path[-2] != '\\'))) path--;
    memmove(kept, next, (size_t)(path - next));
    kept += path - next;
  }
  size_t rest = strlen(next);
  memmove(kept, next, rest + 1);
  gpxi_buffer_truncate(code, (size_t)(kept - code->data) + rest);
}
