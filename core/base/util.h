/* Small helpers. Like all of libgpxutil (see local.mk), plugins and tools link them too. */
#ifndef GPX_CORE_BASE_UTIL_H
#define GPX_CORE_BASE_UTIL_H

#include <pthread.h>
#include <stdarg.h>

#include "gpuplex/base.h"

#define GPXI_COUNT(array) (sizeof(array) / sizeof *(array))
#define GPXI_MIN(a, b) ((a) < (b) ? (a) : (b))
#define GPXI_MAX(a, b) ((a) > (b) ? (a) : (b))
#define GPXI_UNLIKELY(condition) __builtin_expect(!!(condition), 0)
#define GPXI_COLD __attribute__((cold, noinline))
#define GPXI_STRING(macro) GPXI_STRING_OF_(macro)
#define GPXI_STRING_OF_(text) #text

/* Returns a failure to the caller: only for functions that have nothing to clean up. */
#define GPXI_TRY(call)                                                                             \
  do {                                                                                             \
    gpx_status tried_ = (call);                                                                    \
    if (GPXI_UNLIKELY(tried_ != GPX_OK)) return tried_;                                            \
  } while (0)

/* Refuses a NULL parameter of a public function by name. */
#define GPXI_REQUIRE(parameter)                                                                    \
  do {                                                                                             \
    if (GPXI_UNLIKELY(!(parameter))) {                                                             \
      gpx_fail(GPX_ERROR_INVALID_ARGUMENT, "%s: `%s` is NULL", __func__, #parameter);              \
      return GPX_ERROR_INVALID_ARGUMENT;                                                           \
    }                                                                                              \
  } while (0)

/* Pins the offset of a field that assembly code or another library depends on. */
#define GPXI_PIN(type, field, offset)                                                              \
  _Static_assert(offsetof(type, field) == (offset), #type "." #field " has moved")

/* Sets the detail for a failed host allocation. */
static inline gpx_status gpxi_no_memory(void) {
  gpx_fail(GPX_ERROR_OUT_OF_MEMORY, "out of host memory");
  return GPX_ERROR_OUT_OF_MEMORY;
}

/* These return memory for free(), or NULL when there is none. */
char *gpxi_format(const char *format, ...) GPX_PRINTF(1, 2);
char *gpxi_vformat(const char *format, va_list args) GPX_PRINTF(1, 0);
void *gpxi_duplicate(const void *data, size_t size); /* with a NUL after it */

/* Prints on stderr in one write, so that the lines of processes that share it do not mix. */
void gpxi_print_error(const char *format, ...) GPX_PRINTF(1, 2);

/* Makes room for `needed` items in the array at `*items`, doubling it. */
gpx_status gpxi_reserve(void *items, size_t *capacity, size_t needed, size_t item_size);

bool gpxi_starts_with(const char *text, const char *prefix);
bool gpxi_ends_with(const char *text, const char *suffix);

/* Reads decimal digits and nothing else; false on overflow. */
bool gpxi_parse_u64(const char *text, uint64_t *value);

static inline uint64_t gpxi_ceil_div(uint64_t a, uint64_t b) { return a / b + (a % b != 0); }
static inline uint64_t gpxi_round_up(uint64_t a, uint64_t b) { return gpxi_ceil_div(a, b) * b; }

uint64_t gpxi_now_ns(void); /* monotonic */

/* The CPUs that this process may run on. */
size_t gpxi_cpu_count(void);

/* Starts a thread that takes none of the application's signals. NULL `thread` detaches it. */
gpx_status gpxi_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *arg);

/* Copies a caller's struct, which starts with its struct_size and may be NULL, older or newer,
 * into `ours`. `first_size` is its size in the release that introduced it. */
gpx_status gpxi_struct_in(void *ours, size_t our_size, const void *theirs, size_t first_size,
                          const char *type_name);

/* The reverse: fills as much of the caller's struct as both sides know, and zeroes the rest. */
gpx_status gpxi_struct_out(void *theirs, const void *ours, size_t our_size, size_t first_size,
                           const char *type_name);

/* A struct's size up to and including `field`, for `first_size`. */
#define GPXI_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

#endif
