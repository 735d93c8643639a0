/* Compiling without a helper.
 *
 * exit() destroys a compiler's static objects, which would crash a thread that is still using them.
 * So an exiting process waits for the compilations that are running, and starts no more on other
 * threads. An atexit() handler would come too late, after those that the compiler registers as it
 * loads, but the destructors of the exiting thread's own variables run before them all. */
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/base/process.h"
#include "core/compile/claim.h"
#include "core/compile/runner.h"

/* What C++ compilers call for thread_local objects; glibc has it. */
int at_thread_exit(void (*run)(void *), void *arg,
                   void *library) __asm__("__cxa_thread_atexit_impl");

static atomic_size_t running;
static atomic_bool exiting;
static _Thread_local bool is_compiling, is_exiting;

static void await_compilers(void) {
  enum { PAUSE_NS = 2000000, PAUSES = 30000 };
  if (gpxi_forked || is_exiting) return;
  is_exiting = true;
  exiting = true;
  for (int i = 0; i < PAUSES && running > (is_compiling ? 1 : 0); i++) gpxi_sleep_ns(PAUSE_NS);
}

static void as_main_thread_exits(void *unused) {
  (void)unused;
  await_compilers();
}

/* Only for the main thread do those destructors mean that the process is ending. */
__attribute__((constructor)) static void watch_main_thread(void) {
  if (syscall(SYS_gettid) == getpid()) at_thread_exit(as_main_thread_exits, NULL, &running);
}

/* For an exit() on another thread: ahead of all that the first few compilations registered. */
static void watch_other_threads(void) {
  enum { TIMES = 8 };
  static atomic_size_t calls;
  if (calls++ < TIMES) atexit(await_compilers);
}

static gpx_status compile(gpxi_run *run) {
  const gpxi_plugin *plugin = run->toolchain->plugin;
  gpxi_buffer encoded = {0};
  gpx_status status = gpxi_binary_compile(&plugin->compiler, run->request, &encoded);
  if (status == GPX_OK)
    status = gpxi_run_read_results(&(gpxi_reader){encoded.data, encoded.size, false}, run);
  gpxi_buffer_free(&encoded);
  gpxi_digest now;
  run->same_compiler = status == GPX_OK && gpxi_compiler_identity(plugin, &now) == GPX_OK &&
                       gpxi_digest_equal(now, run->toolchain->identity);
  return status;
}

gpx_status gpxi_run_in_process(gpxi_run *run) {
  watch_other_threads();
  running++;
  is_compiling = true;
  gpx_status status = exiting && !is_exiting
                          ? gpx_fail(GPX_ERROR_INTERRUPTED, "the process is exiting")
                          : compile(run);
  if (!exiting) watch_other_threads();
  is_compiling = false;
  running--;
  return status;
}
