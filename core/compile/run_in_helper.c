/* The parent's side of a helper process. */
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/file.h"
#include "core/base/log.h"
#include "core/compile/request.h"
#include "core/compile/runner.h"
#include "core/compile/wire.h"

enum { NS_PER_SECOND = 1000000000, START_SECONDS = 60 };

static void warn_of_no_helper(const char *why) {
  static atomic_bool warned;
  gpxi_log(atomic_exchange(&warned, true) ? GPX_LOG_DEBUG : GPX_LOG_WARNING,
           "%s; compiling inside the process instead, as GPUPLEX_COMPILE_JOBS=0 does", why);
}

/* Sets `*program` to NULL if there is none. */
static gpx_status search(const gpxi_plugin *plugin, char **program) {
  gpxi_strings folders = {0};
  gpxi_plugin_folders(&folders);
  char *beside_plugin = gpxi_path_folder(plugin->path);
  if (beside_plugin) gpxi_strings_add(&folders, beside_plugin);
  bool failed = folders.failed || !beside_plugin;
  free(beside_plugin);
  *program = NULL;
  for (size_t i = 0; i < folders.count && !*program && !failed; i++) {
    char *path = gpxi_format("%s/" GPXI_HELPER_NAME, folders.items[i]);
    if (path && access(path, X_OK) == 0) failed = !(*program = gpxi_path_absolute(path));
    failed |= !path;
    free(path);
  }
  gpxi_strings_free(&folders);
  return failed ? gpxi_no_memory() : GPX_OK;
}

const char *gpxi_helper_find(const gpxi_toolchain *toolchain) {
  /* One for each value that GPUPLEX_PLUGIN_PATH has had. Never freed. */
  typedef struct found {
    const char *setting;
    char *program;
    struct found *older;
  } found;
  static _Atomic(found *) newest;
  const char *setting = toolchain->settings[GPXI_SETTING_PLUGIN_PATH];
  found *known = atomic_load(&newest);
  if (known && known->setting == setting) return known->program;

  found *made = calloc(1, sizeof *made);
  if (!made || search(toolchain->plugin, &made->program) != GPX_OK) {
    free(made);
    return NULL;
  }
  if (!made->program) warn_of_no_helper(GPXI_HELPER_NAME " is not in the plugins' folders");
  made->setting = setting;
  while (!atomic_compare_exchange_weak(&newest, &made->older, made)) continue;
  return made->program;
}

static uint64_t seconds_from_now(uint64_t seconds) {
  return seconds && seconds < UINT32_MAX ? gpxi_now_ns() + seconds * NS_PER_SECOND : GPX_FOREVER;
}

static gpx_status start(gpxi_process *helper, const char *program) {
  GPXI_TRY(gpxi_process_start(program, helper));
  gpxi_buffer storage = {0};
  gpxi_message kind;
  gpxi_reader hello;
  gpx_status status =
      gpxi_wire_receive(helper->socket, seconds_from_now(START_SECONDS), &storage, &kind, &hello);
  if (status == GPX_OK && kind == GPXI_MESSAGE_HELLO &&
      strcmp(gpxi_read_string(&hello), PACKAGE_VERSION) == 0)
    gpxi_log(GPX_LOG_DEBUG, "started %s as process %u", program, gpxi_read_u32(&hello));
  else if (status != GPX_ERROR_OUT_OF_MEMORY)
    status = gpx_fail(GPX_ERROR_UNAVAILABLE, "%s does not run, or is not of gpuplex %s", program,
                      PACKAGE_VERSION);
  gpxi_buffer_free(&storage);
  if (status != GPX_OK) gpxi_process_stop(helper);
  return status;
}

static gpx_status write_order(gpxi_buffer *out, const gpxi_run *run, bool insist) {
  const gpxi_toolchain *toolchain = run->toolchain;
  char *here = getcwd(NULL, 0);
  gpxi_wire_begin(out, GPXI_MESSAGE_COMPILE);
  gpxi_write_string(out, here ? here : "/");
  free(here);
  gpxi_write_string(out, toolchain->plugin->name);
  gpxi_write_string(out, toolchain->plugin->path);
  gpxi_write_string(out, toolchain->compiler_path);
  for (size_t i = 0; i < GPXI_SETTING_COUNT; i++) gpxi_write_string(out, toolchain->settings[i]);
  gpxi_write_u64(out, toolchain->identity.low);
  gpxi_write_u64(out, toolchain->identity.high);
  gpxi_write_u32(out, insist);
  gpxi_request_write(out, run->request);
  return gpxi_wire_end(out);
}

static gpx_status read_result(gpxi_reader *in, gpxi_run *run) {
  gpx_status status = gpxi_read_u32(in);
  run->same_compiler = gpxi_read_u32(in);
  if (status != GPX_OK) return gpx_fail(status, "%s", gpxi_read_string(in));
  return gpxi_run_read_results(in, run);
}

static gpx_status read_death(gpxi_reader *in, const gpxi_run *run) {
  int ending = (int)gpxi_read_u32(in), cause = WIFSIGNALED(ending) ? WTERMSIG(ending) : 0;
  const char *printed = gpxi_read_string(in), *backend = run->toolchain->plugin->name;
  const gpx_compile_request *request = run->request;
  if (cause == SIGKILL || cause == SIGTERM || cause == SIGINT || cause == SIGHUP)
    return gpx_fail(GPX_ERROR_INTERRUPTED,
                    "the %s compiler was killed by signal %d while compiling %s, perhaps for lack "
                    "of memory: try again, or lower GPUPLEX_COMPILE_JOBS",
                    backend, cause, request->name);
  return gpx_fail(GPX_ERROR_COMPILE,
                  "the %s compiler crashed (%s %d) while compiling %s for %s: check that it knows "
                  "this target and these options, or try another version of it%s%s",
                  backend, cause ? "signal" : "exit status", cause ? cause : WEXITSTATUS(ending),
                  request->name, request->target, *printed ? ". It printed:\n" : "", printed);
}

static void relay_log(gpxi_reader *in) {
  gpx_log_level level = gpxi_read_u32(in);
  gpxi_log(level, "%s", gpxi_read_string(in));
}

/* Stops the helper unless it answers with a result. */
static gpx_status converse(gpxi_process *helper, gpxi_run *run, bool insist, bool *begun) {
  uint64_t seconds = gpxi_setting_number(GPXI_SETTING_COMPILE_TIMEOUT);
  uint64_t deadline = seconds_from_now(seconds);
  gpxi_buffer bytes = {0};
  gpxi_message kind = GPXI_MESSAGE_LOG;
  gpxi_reader in;
  gpx_status status = write_order(&bytes, run, insist);
  if (status == GPX_OK) status = gpxi_wire_send(helper->socket, &bytes, deadline);
  while (status == GPX_OK) {
    status = gpxi_wire_receive(helper->socket, deadline, &bytes, &kind, &in);
    if (status != GPX_OK) break;
    if (kind == GPXI_MESSAGE_BEGUN) *begun = true;
    else if (kind == GPXI_MESSAGE_LOG) relay_log(&in);
    else break;
  }
  if (status != GPX_OK || kind != GPXI_MESSAGE_RESULT) gpxi_process_stop(helper);
  if (status == GPX_OK)
    status = kind == GPXI_MESSAGE_RESULT ? read_result(&in, run) : read_death(&in, run);
  else if (status == GPX_ERROR_TIMEOUT) /* which to a future's waiter would mean "not yet" */
    status =
        gpx_fail(GPX_ERROR_COMPILE,
                 "the %s compiler had not finished %s after %llu seconds and was stopped: if "
                 "it needs longer, raise GPUPLEX_COMPILE_TIMEOUT",
                 run->toolchain->plugin->name, run->request->name, (unsigned long long)seconds);
  gpxi_buffer_free(&bytes);
  return status;
}

gpx_status gpxi_run_in_helper(gpxi_process *helper, const char *program, gpxi_run *run) {
  bool begun = false;
  if (helper->launch) {
    /* One that died while idle, or has settled on another compiler, is replaced. */
    gpx_status status = converse(helper, run, true, &begun);
    if (begun) return status;
  }
  gpxi_process_stop(helper);
  gpx_status status = start(helper, program);
  if (status == GPX_OK) return converse(helper, run, false, &begun);
  if (status != GPX_ERROR_UNAVAILABLE) return status;
  warn_of_no_helper(gpx_last_error());
  return gpxi_run_in_process(run);
}
