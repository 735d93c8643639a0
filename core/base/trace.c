/* Writes the JSON array form of Chrome's trace format, whose closing bracket viewers do not need,
 * so the trace of a process that crashed still opens. */
#include "core/base/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/settings.h"

enum { FLUSH_BYTES = 1 << 16 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static enum { UNOPENED, OPEN, CLOSED } state;
static int fd;
static gpxi_buffer pending;

bool gpxi_is_tracing(void) {
  return gpxi_setting_number(GPXI_SETTING_TRACE) || gpxi_setting_number(GPXI_SETTING_PROFILE);
}

uint64_t gpxi_trace_begin(void) { return GPXI_UNLIKELY(gpxi_is_tracing()) ? gpxi_now_ns() : 0; }

static void give_up(void) {
  gpxi_log(GPX_LOG_WARNING, "cannot write the trace %s: %s", gpxi_setting_text(GPXI_SETTING_TRACE),
           strerror(errno));
  state = CLOSED;
}

/* "%p" stands for the process id, so that the ranks of a job get a file each. */
static void open_trace(void) {
  const char *name = gpxi_setting_text(GPXI_SETTING_TRACE), *mark = strstr(name, "%p");
  gpxi_buffer path = {0};
  if (mark) gpxi_buffer_printf(&path, "%.*s%d%s", (int)(mark - name), name, getpid(), mark + 2);
  else gpxi_buffer_add_text(&path, name);
  fd = open(gpxi_buffer_text(&path), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (fd < 0) give_up();
  else state = OPEN;
  gpxi_buffer_free(&path);
  gpxi_buffer_printf(
      &pending,
      "[{\"ph\":\"M\",\"pid\":%d,\"name\":\"process_name\",\"args\":{\"name\":", getpid());
  gpxi_buffer_add_json(&pending, program_invocation_short_name);
  gpxi_buffer_add_text(&pending, "}}");
}

static void flush(void) {
  if (pending.failed) errno = ENOMEM;
  if (pending.failed || !gpxi_fd_write(fd, pending.data, pending.size)) give_up();
  gpxi_buffer_truncate(&pending, 0);
}

/* In microseconds. Not "%f", which follows the application's locale. */
static void add_time(const char *key, uint64_t ns) {
  gpxi_buffer_printf(&pending, ",\"%s\":%llu.%03u", key, (unsigned long long)(ns / 1000),
                     (unsigned)(ns % 1000));
}

/* Returns whether the trace can be written to, in which case it is locked. */
static bool lock_open(void) {
  if (gpxi_forked || !gpxi_setting_number(GPXI_SETTING_TRACE)) return false;
  pthread_mutex_lock(&lock);
  if (state == UNOPENED) open_trace();
  if (state == OPEN) return true;
  pthread_mutex_unlock(&lock);
  return false;
}

void gpxi_trace_add_span(uint64_t track, const char *category, const char *name, uint64_t begin,
                         uint64_t end) {
  if (!lock_open()) return;
  gpxi_buffer_printf(&pending,
                     ",\n{\"ph\":\"X\",\"pid\":%d,\"tid\":%llu,\"cat\":\"%s\",\"name\":", getpid(),
                     (unsigned long long)track, category);
  gpxi_buffer_add_json(&pending, name);
  add_time("ts", begin);
  add_time("dur", end - begin);
  gpxi_buffer_add_text(&pending, "}");
  if (pending.size >= FLUSH_BYTES) flush();
  pthread_mutex_unlock(&lock);
}

void gpxi_trace_end(uint64_t begin, const char *category, const char *name) {
  if (begin)
    gpxi_trace_add_span((uint64_t)syscall(SYS_gettid), category, name, begin, gpxi_now_ns());
}

uint64_t gpxi_trace_add_track(const char *name) {
  static uint64_t last = 1 << 30; /* above the id of any thread */
  if (!lock_open()) return 0;
  uint64_t track = ++last;
  gpxi_buffer_printf(
      &pending,
      ",\n{\"ph\":\"M\",\"pid\":%d,\"tid\":%llu,\"name\":\"thread_name\",\"args\":{\"name\":",
      getpid(), (unsigned long long)track);
  gpxi_buffer_add_json(&pending, name);
  gpxi_buffer_add_text(&pending, "}}");
  pthread_mutex_unlock(&lock);
  return track;
}

__attribute__((destructor)) static void close_trace(void) {
  if (gpxi_forked) return;
  pthread_mutex_lock(&lock);
  if (state == OPEN) {
    gpxi_buffer_add_text(&pending, "]\n");
    flush();
    close(fd);
  }
  state = CLOSED;
  pthread_mutex_unlock(&lock);
}
