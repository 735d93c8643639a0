#include "core/base/observer.h"

#include <stdlib.h>
#include <string.h>

#include "core/base/file.h"

static pthread_once_t once = PTHREAD_ONCE_INIT;
static char *perf_folder;
static bool is_traced;

static void look(void) {
  /* perf sets it for every command that it runs. */
  const char *folder = secure_getenv("PERF_BUILDID_DIR");
  if (folder && *folder) perf_folder = gpxi_path_absolute(folder);

  static const char key[] = "\nTracerPid:";
  gpxi_buffer status = {0};
  if (gpxi_file_read("/proc/self/status", 1 << 20, &status) == GPX_OK) {
    const char *line = strstr(gpxi_buffer_text(&status), key);
    is_traced = line && strtol(line + strlen(key), NULL, 10) != 0;
  }
  gpxi_buffer_free(&status);
}

const char *gpxi_perf_folder(void) {
  pthread_once(&once, look);
  return perf_folder;
}

bool gpxi_is_observed(void) { return gpxi_perf_folder() || is_traced; }
