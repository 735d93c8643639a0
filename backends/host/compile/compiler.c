#include "backends/host/compile/compiler.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/compile/job.h"
#include "backends/host/compile/sources.h"
#include "backends/host/compile/toolchain.h"
#include "backends/host/compile/workspace.h"
#include "backends/host/rewrite/rewrite.h"
#include "core/base/file.h"
#include "dialect/compile.h"

static gpx_status preprocess(job *j) {
  job_begin_preprocessing(j);
  gpxi_strings_split(&j->command, "-E " INCLUDES_FLAGS, ' ');
  GPXI_TRY(sources_write(j->request, j->folder, &j->command));
  gpx_status status = job_run(j, "preprocessed.ii", &j->preprocessed);
  includes_take_folders(&j->includes, j->request, &j->log);
  if (status == GPX_ERROR_COMPILE) return includes_explain_failure(gpxi_buffer_text(&j->log));
  GPXI_TRY(status);
  if (!j->preprocessed.size)
    return gpx_fail(GPX_ERROR_INTERRUPTED, "%s left no output; try again", j->program);
  workspace_hide_in_literals(j->folder, &j->preprocessed);
  j->is_clang = strstr(j->preprocessed.data, "compiled_by_clang;");
  j->is_clang_14 = strstr(j->preprocessed.data, "compiled_by_clang_14;");
  return includes_list_files(&j->includes, j->request, j->preprocessed.data);
}

static void begin_compile_command(job *j) {
  job_begin_compilation(j);
  gpxi_strings_add(&j->command, "-c");
  gpxi_strings_addf(&j->command, "%s/kernels.ii", j->folder);
}

static bool file_contains(const job *j, const char *name, const char *text) {
  char *path = gpxi_format("%s/%s", j->folder, name);
  gpxi_buffer contents = {0};
  bool may_contain = !path ||
                     gpxi_file_read(path, MAX_PRODUCT_BYTES, &contents) == GPX_ERROR_LIMIT ||
                     contents.failed || strstr(gpxi_buffer_text(&contents), text);
  gpxi_buffer_free(&contents);
  free(path);
  return may_contain;
}

/* g++ turns (float)(int)x into a truncation, which gives -0 for -0.5 where an integer gives +0.
 * Only -ftrapping-math prevents that, but it also keeps most loops from being vectorised. So it is
 * used only if g++'s intermediate code, before or after inlining, shows a truncation of its making.
 */
static gpx_status compile_with_gcc(job *j) {
  size_t log_size = j->log.size;
  gpxi_strings_addf(&j->command, "-fdump-tree-release_ssa=%s/early", j->folder);
  gpxi_strings_addf(&j->command, "-fdump-tree-optimized=%s/late", j->folder);
  GPXI_TRY(job_run(j, "kernels.o", &j->object));
  if (!file_contains(j, "early", ".TRUNC (") && !file_contains(j, "late", ".TRUNC ("))
    return GPX_OK;
  gpxi_buffer_truncate(&j->log, log_size);
  gpxi_buffer_truncate(&j->object, 0);
  begin_compile_command(j);
  gpxi_strings_add(&j->command, "-ftrapping-math");
  return job_run(j, "kernels.o", &j->object);
}

static gpx_status compile_rewritten(job *j) {
  GPXI_TRY(
      rewrite_source(j->preprocessed.data, dialect_lanes(j->request), false, &j->cuts, &j->plain));
  GPXI_TRY(workspace_write(j->folder, "kernels.ii", j->plain.data, j->plain.size));
  begin_compile_command(j);
  return j->is_clang ? job_run(j, "kernels.o", &j->object) : compile_with_gcc(j);
}

static gpx_status compile_object(job *j) {
  size_t log_size = j->log.size;
  for (;;) {
    gpx_status status = compile_rewritten(j);
    if (status != GPX_ERROR_COMPILE || !cut_attempt_again(&j->cuts, gpxi_buffer_text(&j->log)))
      return status;
    gpxi_buffer_truncate(&j->log, log_size);
    gpxi_buffer_truncate(&j->plain, 0);
    gpxi_buffer_truncate(&j->object, 0);
  }
}

static gpx_status run_job(job *j, gpx_compile_sink *sink) {
  for (size_t i = 0; i < j->request->option_count; i++)
    if (j->request->options[i][0] != '-')
      return gpx_fail(GPX_ERROR_COMPILE, "\"%s\" is not an option: each is one word, like -DN=4",
                      j->request->options[i]);
  GPXI_TRY(host_target_parse(j->request->target, &j->target));
  GPXI_TRY(host_target_check_buildable(j->target));
  GPXI_TRY(toolchain_find(&j->program));
  GPXI_TRY(workspace_create(&j->folder));
  GPXI_TRY(preprocess(j));
  GPXI_TRY(compile_object(j));
  return job_deliver(j, sink);
}

static gpx_status attempt(const gpx_compile_request *request, gpx_compile_sink *sink) {
  job j = {.request = request};
  gpx_status status = run_job(&j, sink);
  job_free(&j);
  return status;
}

static gpx_status compile(const gpx_compile_request *request, gpx_compile_sink *sink) {
  host_target processor;
  GPXI_TRY(host_target_parse(request->target, &processor));
  dialect_target target = {
      .backend_macro = "GPX_BACKEND_HOST", .lanes = processor.warp_size, .attempt = attempt};
  return dialect_compile(&target, request, sink);
}

static gpx_status resolve_target(const char *given, gpx_text_fn emit, void *user) {
  host_target target;
  GPXI_TRY(host_target_parse(given, &target));
  char name[HOST_TARGET_SIZE];
  host_target_name(target, name);
  return emit(name, user);
}

static gpx_status describe_toolchain(const char *program, gpxi_buffer *text) {
  gpxi_buffer_printf(text, "gpuplex %s, module ABI %d\n%s %s\n", PACKAGE_VERSION, GPX_HOST_ABI,
                     INCLUDES_FLAGS, job_all_flags);
  GPXI_TRY(toolchain_add_identity(program, text));
  GPXI_TRY(sources_add_identity(text));
  return gpxi_buffer_status(text);
}

static gpx_status identity(gpx_text_fn emit, void *user) {
  char *program = NULL;
  GPXI_TRY(toolchain_find(&program));
  gpxi_buffer text = {0};
  gpx_status status = describe_toolchain(program, &text);
  if (status == GPX_OK) status = emit(text.data, user);
  gpxi_buffer_free(&text);
  free(program);
  return status;
}

static gpx_status path(gpx_text_fn emit, void *user) {
  char *program = NULL;
  GPXI_TRY(toolchain_find(&program));
  gpx_status status = emit(program, user);
  free(program);
  return status;
}

const gpx_backend_compiler host_compiler = {.struct_size = sizeof host_compiler,
                                            .resolve_target = resolve_target,
                                            .identity = identity,
                                            .compile = compile,
                                            .path = path,
                                            .use_path = toolchain_pin};
