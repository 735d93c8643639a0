#include "core/base/util.h"

#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* Not vasprintf(), which in some releases of glibc drops text when memory runs out. */
char *gpxi_vformat(const char *format, va_list args) {
  char brief[256];
  va_list again;
  va_copy(again, args);
  int length = vsnprintf(brief, sizeof brief, format, args);
  size_t size = (size_t)length + 1;
  char *text = length < 0 ? NULL : malloc(size);
  if (text && size <= sizeof brief) memcpy(text, brief, size);
  else if (text) vsnprintf(text, size, format, again);
  va_end(again);
  return text;
}

char *gpxi_format(const char *format, ...) {
  va_list args;
  va_start(args, format);
  char *text = gpxi_vformat(format, args);
  va_end(args);
  return text;
}

/* On an unbuffered stream fprintf() writes in pieces, of only 128 bytes in newer releases of glibc.
 * Without memory, pieces are better than silence. */
void gpxi_print_error(const char *format, ...) {
  va_list args, again;
  va_start(args, format);
  va_copy(again, args);
  char *text = gpxi_vformat(format, args);
  if (text) fputs(text, stderr);
  else vfprintf(stderr, format, again);
  free(text);
  va_end(again);
  va_end(args);
}

void *gpxi_duplicate(const void *data, size_t size) {
  char *copy = size < SIZE_MAX ? malloc(size + 1) : NULL;
  if (!copy) return NULL;
  if (size) memcpy(copy, data, size);
  copy[size] = '\0';
  return copy;
}

gpx_status gpxi_reserve(void *items, size_t *capacity, size_t needed, size_t item_size) {
  if (needed <= *capacity) return GPX_OK;
  size_t grown = GPXI_MAX(GPXI_MAX(needed, 8), *capacity * 2);
  void *array;
  memcpy(&array, items, sizeof array);
  array = reallocarray(array, grown, item_size);
  if (!array) return gpxi_no_memory();
  memcpy(items, &array, sizeof array);
  *capacity = grown;
  return GPX_OK;
}

bool gpxi_starts_with(const char *text, const char *prefix) {
  return strncmp(text, prefix, strlen(prefix)) == 0;
}

bool gpxi_ends_with(const char *text, const char *suffix) {
  size_t length = strlen(text), suffix_length = strlen(suffix);
  return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

bool gpxi_parse_u64(const char *text, uint64_t *value) {
  *value = 0;
  for (const char *digit = text; *digit; digit++) {
    if (*digit < '0' || *digit > '9' || __builtin_mul_overflow(*value, 10, value) ||
        __builtin_add_overflow(*value, *digit - '0', value))
      return false;
  }
  return *text != '\0';
}

uint64_t gpxi_now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

size_t gpxi_cpu_count(void) {
  cpu_set_t allowed[8192 / CPU_SETSIZE];
  long count = sched_getaffinity(getpid(), sizeof allowed, allowed) == 0
                   ? CPU_COUNT_S(sizeof allowed, allowed)
                   : sysconf(_SC_NPROCESSORS_ONLN);
  return count > 0 ? (size_t)count : 1;
}

gpx_status gpxi_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg) {
  static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP};
  sigset_t blocked, before;
  sigfillset(&blocked);
  for (size_t i = 0; i < GPXI_COUNT(faults); i++) sigdelset(&blocked, faults[i]);

  pthread_t started;
  pthread_sigmask(SIG_SETMASK, &blocked, &before);
  int error = pthread_create(&started, NULL, run, arg);
  pthread_sigmask(SIG_SETMASK, &before, NULL);
  if (error)
    return gpx_fail(GPX_ERROR_OUT_OF_MEMORY, "cannot start thread %s: %s", name, strerror(error));

  pthread_setname_np(started, name);
  if (thread) *thread = started;
  else pthread_detach(started);
  return GPX_OK;
}

static gpx_status read_struct_size(const void *theirs, size_t first_size, const char *type_name,
                                   size_t *size) {
  enum { LARGEST_PLAUSIBLE = 4096 };
  memcpy(size, theirs, sizeof *size);
  if (*size >= first_size && *size <= LARGEST_PLAUSIBLE) return GPX_OK;
  return gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s.struct_size is %zu: set it to sizeof(%s)",
                  type_name, *size, type_name);
}

gpx_status gpxi_struct_in(void *ours, size_t our_size, const void *theirs, size_t first_size,
                          const char *type_name) {
  memset(ours, 0, our_size);
  if (theirs) {
    size_t size;
    GPXI_TRY(read_struct_size(theirs, first_size, type_name, &size));
    for (size_t i = our_size; i < size; i++) {
      if (((const char *)theirs)[i])
        return gpx_fail(GPX_ERROR_UNSUPPORTED,
                        "%s sets a field at offset %zu, which needs a newer gpuplex", type_name, i);
    }
    memcpy(ours, theirs, GPXI_MIN(size, our_size));
  }
  memcpy(ours, &our_size, sizeof our_size);
  return GPX_OK;
}

gpx_status gpxi_struct_out(void *theirs, const void *ours, size_t our_size, size_t first_size,
                           const char *type_name) {
  size_t size;
  GPXI_TRY(read_struct_size(theirs, first_size, type_name, &size));
  memset(theirs, 0, size);
  memcpy(theirs, ours, GPXI_MIN(size, our_size));
  memcpy(theirs, &size, sizeof size);
  return GPX_OK;
}
