/* Errors, the log, settings and statistics. */
#ifndef GPUPLEX_BASE_H
#define GPUPLEX_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GPX_VERSION_MAJOR 1
#define GPX_VERSION_MINOR 1
#define GPX_VERSION_PATCH 0

#ifdef __cplusplus
#define GPX_API extern "C" __attribute__((visibility("default")))
#else
#define GPX_API extern __attribute__((visibility("default")))
#endif
#define GPX_PRINTF(format_at, first_at) __attribute__((format(printf, format_at, first_at)))

/* The version of the library that is running, such as "1.0.0". */
GPX_API const char *gpx_version(void);

/* Frees text or bytes that a gpx_* function handed to the caller. Accepts NULL. */
GPX_API void gpx_bytes_free(void *bytes);

/* Later releases may add statuses. */
typedef enum gpx_status {
  GPX_OK = 0,
  GPX_ERROR_INVALID_ARGUMENT = 1, /* the call, a setting or an input is malformed */
  GPX_ERROR_PRECONDITION = 2,     /* not possible in this state; a missing program or entry */
  GPX_ERROR_NOT_FOUND = 3,        /* no such backend, device, kernel, variable or file */
  GPX_ERROR_ALREADY_EXISTS = 4,
  GPX_ERROR_UNSUPPORTED = 5,   /* this device or this release cannot do it */
  GPX_ERROR_UNAVAILABLE = 6,   /* a plugin, driver, compiler or library is missing or unusable */
  GPX_ERROR_LIMIT = 7,         /* past a limit of the device or a documented one */
  GPX_ERROR_OUT_OF_MEMORY = 8, /* passing: the same call may succeed later */
  GPX_ERROR_INTERRUPTED = 9,   /* passing: a helper process was killed */
  GPX_ERROR_TIMEOUT = 10,
  GPX_ERROR_COMPILE = 11,       /* the detail holds the whole compiler log */
  GPX_ERROR_INVALID_IMAGE = 12, /* stored or compiled bytes are damaged or for another device */
  GPX_ERROR_IO = 13,
  GPX_ERROR_DEVICE_LOST = 14, /* a kernel faulted; handles can still be released */
  GPX_ERROR_VENDOR = 15,      /* any other failure of a vendor's library */
  GPX_ERROR_CHECK = 16 /* GPUPLEX_CHECK found a fault in work that is over; the stream goes on */
} gpx_status;

/* A few words for `status`, such as "out of memory". Never NULL. */
GPX_API const char *gpx_status_name(gpx_status status);

/* The detail of this thread's latest failure: what went wrong and what to do about it. Never
 * NULL. Valid until this thread's next gpx_* call that returns a status. */
GPX_API const char *gpx_last_error(void);

/* Sets this thread's detail and returns `status`, for callbacks that fail with a message. The
 * arguments may include gpx_last_error(). */
GPX_API gpx_status gpx_fail(gpx_status status, const char *format, ...) GPX_PRINTF(2, 3);

typedef enum gpx_log_level {
  GPX_LOG_OFF = 0,
  GPX_LOG_ERROR = 1,
  GPX_LOG_WARNING = 2,
  GPX_LOG_INFO = 3,
  GPX_LOG_DEBUG = 4
} gpx_log_level;

/* Gets each message at or above GPUPLEX_LOG's level, from any thread but one at a time. It must
 * not call gpuplex. */
typedef void (*gpx_log_fn)(gpx_log_level level, const char *message, void *user);

/* Redirects the log; NULL restores stderr. Once this returns, the old handler is not called. */
GPX_API void gpx_log_set_handler(gpx_log_fn handler, void *user);

/* Adds one message, without a final newline, to the log. It is for libraries that are built on
 * gpuplex, and leaves gpx_last_error() as it is. */
GPX_API void gpx_log(gpx_log_level level, const char *message);

/* Its strings stay valid for the life of the process. */
typedef struct gpx_setting_info {
  size_t struct_size;
  const char *name;          /* "GPUPLEX_LOG" */
  const char *help;          /* one sentence */
  const char *accepted;      /* the good values, in words */
  const char *default_value; /* "" where there is none or it depends on the machine */
  const char *value;         /* as given; NULL when unset */
  const char *problem;       /* why `value` is refused; NULL when it is good */
} gpx_setting_info;

GPX_API size_t gpx_setting_count(void);

/* Fills `info`, whose struct_size the caller has set. */
GPX_API gpx_status gpx_setting_get_info(size_t index, gpx_setting_info *info);

/* The environment is read once, on first use. This overrides one variable for whatever starts
 * afterwards; NULL or "" restores its default. A bad value is refused and changes nothing. */
GPX_API gpx_status gpx_setting_set(const char *name, const char *value);

/* The process-wide counters that GPUPLEX_STATS prints. The name is NULL past the last one. */
GPX_API const char *gpx_stat_name(size_t index);
GPX_API gpx_status gpx_stat_get(const char *name, uint64_t *value);

#endif
