/* The test harness. A test program is a table of cases, and prints one TAP line for each.
 * T_ONLY=TEXT runs only the cases whose name contains TEXT. */
#ifndef GPX_T_HARNESS_TAP_H
#define GPX_T_HARNESS_TAP_H

#include <gpuplex.h>

#include "core/base/util.h"

/* What a conformance case runs on: a stream of its own. All NULL in a unit case. */
typedef struct t_fixture {
  const char *backend;
  gpx_device *device;
  gpx_stream *stream;
  const gpx_device_info *info;
} t_fixture;

typedef struct t_case {
  const char *name;
  void (*run)(const t_fixture *t);
  uint64_t needs; /* GPX_CAN_* bits; without them the case is skipped, saying which */
} t_case;

#define T_CASE(function)                                                                           \
  { #function, function, 0 }
#define T_CASE_IF(function, capabilities)                                                          \
  { #function, function, capabilities }

/* Runs each case once, opening no device. A case that checks nothing fails. */
void t_run_unit(const t_case *cases, size_t count);

/* Runs each case on GPUPLEX_BACKEND, which must then be usable, or else on every usable backend. */
void t_run_conformance(const t_case *cases, size_t count);

/* The same for cases that a backend without a compiler can run. */
void t_run_conformance_without_kernels(const t_case *cases, size_t count);

/* Prints the plan, and gives main()'s result. */
int t_done(void);

/* A CHECK notes a failure and goes on, and may be used on any thread. REQUIRE and OK are for
 * setting up, on the case's own thread: a failure ends the case, and a success does not count as a
 * check. */
#define CHECK(condition) t_check(!!(condition), __FILE__, __LINE__, "%s", #condition)
#define CHECKF(condition, ...) t_check(!!(condition), __FILE__, __LINE__, __VA_ARGS__)
#define CHECK_EQ(got, want) t_check_equal((int64_t)(got), (int64_t)(want), #got, __FILE__, __LINE__)
#define CHECK_CONTAINS(text, part) t_check_contains(text, part, __FILE__, __LINE__)
#define CHECK_OK(call) t_check_status(call, GPX_OK, (const char *[]){0}, #call, __FILE__, __LINE__)
#define REQUIRE(condition) ((condition) ? (void)0 : t_fatal(#condition, __FILE__, __LINE__))
#define OK(call) t_require_ok(call, #call, __FILE__, __LINE__)

/* The call must return `status`, and its detail must contain each of the given strings. */
#define CHECK_FAILS(call, status, ...)                                                             \
  t_check_status(call, status, (const char *[]){__VA_ARGS__, NULL}, #call, __FILE__, __LINE__)

/* Whether T_LONG=1 asks for whole sweeps in place of samples. */
bool t_long(void);

/* For a case with billions of threads: simulated or checked, it runs only if t_long(). */
void t_need_speed(const t_fixture *t);

/* For a case that errs on purpose, or runs stored code: it is skipped under GPUPLEX_CHECK. */
void t_need_no_checks(const t_fixture *t);

/* Ends the case. Only for what the machine lacks, never for what fails. */
_Noreturn void t_skip(const char *format, ...) GPX_PRINTF(1, 2);
void t_note(const char *format, ...) GPX_PRINTF(1, 2);

/* Calls `clean_up(thing)` when the case ends, however it ends, latest first. Returns `thing`. */
void *t_defer(void (*clean_up)(void *thing), void *thing);

/* Runs `body` in a forked child, and checks that it passes and exits within a minute. The child
 * can use gpuplex only if this process has not yet done so. */
void t_in_child(void (*body)(const t_fixture *t), const t_fixture *t);

bool t_check(bool passed, const char *file, int line, const char *format, ...) GPX_PRINTF(4, 5);
bool t_check_equal(int64_t got, int64_t want, const char *what, const char *file, int line);
bool t_check_contains(const char *text, const char *part, const char *file, int line);
bool t_check_status(gpx_status got, gpx_status want, const char *const *parts, const char *call,
                    const char *file, int line);
void t_require_ok(gpx_status got, const char *call, const char *file, int line);
_Noreturn void t_fatal(const char *what, const char *file, int line);
_Noreturn void t_end_case(void);

#include "t/harness/support.h"

#endif
