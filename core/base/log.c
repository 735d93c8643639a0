#include "core/base/log.h"

#include <stdlib.h>

#include "core/base/settings.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static gpx_log_fn user_handler;
static void *user_data;

void gpx_log_set_handler(gpx_log_fn handler, void *user) {
  pthread_mutex_lock(&lock);
  user_handler = handler;
  user_data = user;
  pthread_mutex_unlock(&lock);
}

void gpxi_log(gpx_log_level level, const char *format, ...) {
  static const char *const labels[] = {"", "error", "warning", "info", "debug"};
  if (level == GPX_LOG_OFF || (uint64_t)level > gpxi_setting_number(GPXI_SETTING_LOG)) return;
  va_list args;
  va_start(args, format);
  char *text = gpxi_vformat(format, args);
  va_end(args);

  const char *message = text ? text : format;
  pthread_mutex_lock(&lock);
  if (user_handler) user_handler(level, message, user_data);
  else gpxi_print_error("gpuplex: %s: %s\n", labels[level], message);
  pthread_mutex_unlock(&lock);
  free(text);
}

void gpx_log(gpx_log_level level, const char *message) {
  if (message) gpxi_log(level, "%s", message);
}

/* The thread that held the lock does not exist in a forked child. */
static void reset_lock(void) { pthread_mutex_init(&lock, NULL); }

__attribute__((constructor)) static void watch_forks(void) {
  pthread_atfork(NULL, NULL, reset_lock);
}
