/* Status names and the per-thread error detail. */
#include <stdlib.h>
#include <string.h>

#include "core/base/util.h"

static pthread_once_t key_once = PTHREAD_ONCE_INIT;
static pthread_key_t owned_detail; /* frees the text when its thread ends */
static bool have_key;
static _Thread_local const char *detail = "";

const char *gpx_version(void) { return PACKAGE_VERSION; }

void gpx_bytes_free(void *bytes) { free(bytes); }

const char *gpx_status_name(gpx_status status) {
  static const char *const names[] = {
      [GPX_OK] = "ok",
      [GPX_ERROR_INVALID_ARGUMENT] = "invalid argument",
      [GPX_ERROR_PRECONDITION] = "precondition not met",
      [GPX_ERROR_NOT_FOUND] = "not found",
      [GPX_ERROR_ALREADY_EXISTS] = "already exists",
      [GPX_ERROR_UNSUPPORTED] = "unsupported",
      [GPX_ERROR_UNAVAILABLE] = "unavailable",
      [GPX_ERROR_LIMIT] = "limit exceeded",
      [GPX_ERROR_OUT_OF_MEMORY] = "out of memory",
      [GPX_ERROR_INTERRUPTED] = "interrupted",
      [GPX_ERROR_TIMEOUT] = "timed out",
      [GPX_ERROR_COMPILE] = "compile error",
      [GPX_ERROR_INVALID_IMAGE] = "invalid image",
      [GPX_ERROR_IO] = "input or output error",
      [GPX_ERROR_DEVICE_LOST] = "device lost",
      [GPX_ERROR_VENDOR] = "vendor library error",
      [GPX_ERROR_CHECK] = "check failed",
  };
  return (size_t)status < GPXI_COUNT(names) ? names[status] : "unknown status";
}

const char *gpx_last_error(void) { return detail; }

static void drop_detail(void *text) {
  detail = "";
  free(text);
}

static void create_key(void) { have_key = pthread_key_create(&owned_detail, drop_detail) == 0; }

gpx_status gpx_fail(gpx_status status, const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = format ? gpxi_vformat(format, args) : NULL;
  va_end(args);

  pthread_once(&key_once, create_key);
  char *previous = have_key ? pthread_getspecific(owned_detail) : NULL;
  if (text && have_key && pthread_setspecific(owned_detail, text) == 0) {
    free(previous);
    detail = text;
  } else {
    free(text);
    detail = gpx_status_name(status);
  }
  return status;
}
