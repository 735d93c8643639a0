/* A request is looked for in this process, then on disk. If it is in neither, a job claims it among
 * the processes that share the folder, runs the compiler and stores the result. */
#include "core/compile/compile.h"

#include <stdlib.h>

#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/stats.h"
#include "core/base/trace.h"
#include "core/compile/claim.h"
#include "core/compile/dependencies.h"
#include "core/compile/pool.h"
#include "core/compile/request.h"
#include "core/compile/results.h"
#include "core/compile/runner.h"
#include "core/compile/store.h"

typedef struct job {
  gpxi_task task; /* first, so that the task is its job */
  const gpxi_toolchain *toolchain;
  const char *helper_program; /* NULL to compile in the process */
  gpxi_buffer request_bytes;
  gpx_compile_request request; /* points into them */
  gpxi_inputs inputs;          /* as they were when it was requested */
  uint64_t first_attempt_ns;
  gpx_future *result, *ended;

  gpx_status status;
  gpxi_binary *binary;
  bool doubtful;
} job;

static void free_job(job *j) {
  if (j->ended) gpxi_results_end_job(j, j->ended);
  gpx_future_release(j->result);
  gpxi_request_free(&j->request);
  gpxi_buffer_free(&j->request_bytes);
  free(j);
}

static gpxi_binary *load_from_disk(const gpx_compile_request *request, const gpxi_inputs *inputs) {
  gpxi_binary *binary = inputs->unsure ? NULL : gpxi_store_load(inputs->content);
  if (!binary) return NULL;
  if (!gpxi_dependencies_hold(request, &binary->dependencies)) {
    gpxi_log(GPX_LOG_INFO, "a header of %s has changed since it was cached", request->name);
    gpxi_binary_free(binary);
    return NULL;
  }
  gpxi_count(GPXI_STAT_DISK_HITS);
  gpxi_log(GPX_LOG_DEBUG, "%s is in the disk cache", request->name);
  return binary;
}

static gpx_status run_compiler(const job *j, gpxi_process *helper, gpxi_run *run) {
  enum { NS_PER_MS = 1000000 };
  uint64_t span = gpxi_trace_begin(), began = gpxi_now_ns();
  gpxi_count(GPXI_STAT_COMPILES);
  gpx_status status = helper && j->helper_program
                          ? gpxi_run_in_helper(helper, j->helper_program, run)
                          : gpxi_run_in_process(run);
  gpxi_trace_end(span, "compile", j->request.name);
  if (status == GPX_OK)
    gpxi_log(GPX_LOG_INFO, "compiled %s for %s in %llu ms", j->request.name, j->request.target,
             (unsigned long long)((gpxi_now_ns() - began) / NS_PER_MS));
  return status;
}

/* Why the result of `run` may not be what the job's key stands for, or NULL. */
static const char *doubt(const job *j, const gpxi_inputs *before, const gpxi_run *run) {
  if (before->unsure) return before->unsure;
  if (!run->same_compiler) return "the compiler has changed since this process started";
  gpxi_inputs after;
  if (gpxi_inputs_survey(&j->request, j->toolchain->identity, &after) != GPX_OK)
    return "memory is short";
  bool same = !after.unsure && gpxi_digest_equal(j->inputs.content, before->content) &&
              gpxi_digest_equal(before->content, after.content) &&
              gpxi_digest_equal(before->stamps, after.stamps);
  return same ? NULL : "its headers, or a folder searched for them, changed meanwhile";
}

/* Leaves `j->binary` set even if the result must not be kept, and then gives the reason. */
static gpx_status compile_once(job *j, gpxi_process *helper, const char **reason, bool *raced) {
  gpxi_inputs before = j->inputs;
  if (!before.unsure)
    GPXI_TRY(gpxi_inputs_survey_settled(&j->request, j->toolchain->identity, &before));
  struct timespec began;
  clock_gettime(CLOCK_REALTIME, &began);
  gpxi_run run = {.toolchain = j->toolchain, .request = &j->request};
  gpx_status status = run_compiler(j, helper, &run);
  j->binary = run.binary;
  *reason = status == GPX_OK ? doubt(j, &before, &run) : NULL;
  if (status == GPX_OK && !*reason) {
    gpx_status recorded =
        gpxi_dependencies_record(&j->request, &run.report, began, &run.binary->dependencies);
    if (recorded != GPX_OK) *reason = gpx_last_error();
    *raced = recorded == GPX_ERROR_INTERRUPTED;
  }
  gpxi_header_report_free(&run.report);
  return status;
}

/* A header that the compiler found by itself is not in the key, so a request that was made after an
 * edit to it may have joined this job. The job then compiles again, for that request's sake. */
static gpx_status compile_and_store(job *j, gpxi_process *helper) {
  enum { SETTLING_NS = 20000000 };
  const char *reason = NULL;
  bool raced = false;
  GPXI_TRY(compile_once(j, helper, &reason, &raced));
  if (raced) {
    gpxi_binary_free(j->binary);
    j->binary = NULL;
    gpxi_sleep_ns(SETTLING_NS);
    GPXI_TRY(compile_once(j, helper, &reason, &raced));
  }
  j->doubtful = reason != NULL;
  if (reason) gpxi_log(GPX_LOG_INFO, "%s is not cached: %s", j->request.name, reason);
  else gpxi_store_save(j->inputs.content, j->binary);
  return GPX_OK;
}

/* Another process that holds a claim for longer than a compiler may take is passed over. */
static bool has_waited_enough(job *j) {
  enum { NS_PER_SECOND = 1000000000 };
  uint64_t now = gpxi_now_ns(), limit = gpxi_setting_number(GPXI_SETTING_COMPILE_TIMEOUT);
  if (!j->first_attempt_ns) j->first_attempt_ns = now;
  return limit && (now - j->first_attempt_ns) / NS_PER_SECOND >= limit;
}

static bool attempt(gpxi_task *task, gpxi_process *helper) {
  job *j = (job *)task;
  gpxi_claim claim = {.fd = -1, .folder.fd = -1};
  bool may_compile = j->inputs.unsure || gpxi_claim_try(j->inputs.content, &claim);
  j->binary = load_from_disk(&j->request, &j->inputs);
  bool done = j->binary || may_compile || has_waited_enough(j);
  if (done && !j->binary) j->status = compile_and_store(j, helper);
  gpxi_claim_release(&claim);
  return done;
}

static void finish(gpxi_task *task) {
  job *j = (job *)task;
  gpxi_results_settle(&j->inputs, j->result, j->status, j->binary, !j->doubtful);
  free_job(j);
}

static bool helpers_are_wanted(void) {
  return gpxi_setting_number(GPXI_SETTING_COMPILE_JOBS) ||
         !*gpxi_setting_text(GPXI_SETTING_COMPILE_JOBS);
}

static gpx_status start_job(const gpxi_toolchain *toolchain, const gpx_compile_request *request,
                            const gpxi_inputs *inputs, gpx_future *result, bool hurried) {
  job *j = malloc(sizeof *j);
  if (!j) return gpxi_no_memory();
  *j = (job){.toolchain = toolchain, .inputs = *inputs, .result = gpx_future_retain(result)};
  if (helpers_are_wanted()) j->helper_program = gpxi_helper_find(toolchain);
  j->task = (gpxi_task){
      .attempt = attempt, .finish = finish, .tag = result, .needs_helper = j->helper_program};
  gpxi_request_write(&j->request_bytes, request);
  gpxi_reader copy = {j->request_bytes.data, j->request_bytes.size, false};
  gpx_status status = gpxi_buffer_status(&j->request_bytes);
  if (status == GPX_OK) status = gpxi_request_read(&copy, &j->request);
  if (status == GPX_OK) status = gpxi_results_begin_job(j, &j->ended);
  if (status != GPX_OK) free_job(j);
  else if (hurried) gpxi_pool_submit_hurried(&j->task);
  else gpxi_pool_submit(&j->task);
  return status;
}

static gpx_status request_result(const gpxi_plugin *plugin, const gpx_compile_request *request,
                                 bool hurried, gpx_future **result) {
  *result = NULL;
  GPXI_TRY(gpxi_process_begin_use());
  GPXI_TRY(gpxi_settings_check());
  const gpxi_toolchain *toolchain;
  GPXI_TRY(gpxi_toolchain_get(plugin, &toolchain));
  gpxi_inputs inputs;
  GPXI_TRY(gpxi_inputs_survey(request, toolchain->identity, &inputs));
  bool must_fill;
  GPXI_TRY(gpxi_results_allocate(request, &inputs, result, &must_fill));
  if (!must_fill) {
    gpxi_count(GPXI_STAT_MEMORY_HITS);
    if (hurried && !gpx_future_is_ready(*result)) gpxi_pool_hurry(*result);
    return GPX_OK;
  }
  gpxi_binary *binary = load_from_disk(request, &inputs);
  gpx_status status = binary ? GPX_OK : start_job(toolchain, request, &inputs, *result, hurried);
  if (binary || status != GPX_OK) gpxi_results_settle(&inputs, *result, status, binary, true);
  return status;
}

static gpx_status release_if_failed(gpx_status status, gpx_future **result) {
  if (status == GPX_OK) return GPX_OK;
  gpx_future_release(*result);
  *result = NULL;
  return status;
}

gpx_status gpxi_compile_start(const gpxi_plugin *plugin, const gpx_compile_request *request,
                              gpx_future **result) {
  return release_if_failed(request_result(plugin, request, false, result), result);
}

gpx_status gpxi_compile(const gpxi_plugin *plugin, const gpx_compile_request *request,
                        gpx_future **result) {
  gpx_status status = request_result(plugin, request, true, result);
  if (status == GPX_OK) status = gpx_future_wait(*result, GPX_FOREVER, NULL);
  return release_if_failed(status, result);
}
