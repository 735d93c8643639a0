#include "backends/host/compile/program.h"

#include <stdlib.h>
#include <string.h>

#include "backends/host/compile/ir.h"
#include "backends/host/compile/job.h"
#include "backends/host/compile/markers.h"
#include "backends/host/compile/workspace.h"
#include "backends/host/rewrite/rewrite.h"
#include "dialect/compile.h"

/* The host's side of a compilation is told that it is the device's. Host code may need exceptions
 * and RTTI, for which no device code is emitted. The other passes have given the warnings. */
#define DEVICE_PASS_FLAGS                                                                          \
  "--cuda-host-only -nogpuinc -nogpulib -Xclang -fcuda-is-device "                                 \
  "-Xclang -fcuda-allow-variadic-functions "                                                       \
  "-fno-c++-static-destructors -fexceptions -frtti -std=gnu++17 -w -Qunused-arguments"

static unsigned lanes_of(const program_request *program, host_target target) {
  return program->native_warps ? target.warp_size : 32;
}

static void add_device_pass_flags(job *j) {
  gpxi_strings_split(&j->command, DEVICE_PASS_FLAGS " -Xclang -aux-triple -Xclang", ' ');
  gpxi_strings_add(&j->command, ""); /* no GPU's macros or built-in functions */
}

/* toolchain_run() withholds these variables, but the program's other passes see them. */
static void add_folders_from(job *j, const char *variable, const char *option) {
  const char *folders = getenv(variable);
  if (!folders || !*folders) return;
  for (const char *end = folders; *end; folders = end + 1) {
    end = strchrnul(folders, ':');
    if (end == folders) gpxi_strings_addf(&j->command, "%s.", option);
    else gpxi_strings_addf(&j->command, "%s%.*s", option, (int)(end - folders), folders);
  }
}

static gpx_status preprocess(job *j, const program_request *program) {
  job_begin_preprocessing(j);
  add_device_pass_flags(j);
  gpxi_strings_addf(&j->command, "-D__GPX_LANES=%u", lanes_of(program, j->target));
  gpxi_strings_addf(&j->command, "-D__GPX_DEVICE_LANES=%u", j->target.warp_size);
  gpxi_strings_addf(&j->command, "-D__GPX_ARCH=%d0", DIALECT_CAPABILITY);
  gpxi_strings_split(&j->command, "-DGPX_BACKEND_HOST=1 -E", ' ');
  if (program->native_warps) gpxi_strings_add(&j->command, "-D__GPX_NATIVE_WARPS");
  if (program->flags & GPX_COMPILE_FAST_MATH) gpxi_strings_add(&j->command, "-D__GPX_FAST_MATH");
  gpxi_strings_add_all(&j->command, gpxi_strings_view(&program->arguments),
                       program->arguments.count);
  add_folders_from(j, "CPATH", "-I");
  add_folders_from(j, "CPLUS_INCLUDE_PATH", "-isystem");
  gpxi_buffer text = {0};
  gpx_status status = job_run(j, "preprocessed.ii", &text);
  if (status == GPX_OK)
    status = markers_adapt(text.data, &program->dialect_folders, &j->preprocessed);
  gpxi_buffer_free(&text);
  return status;
}

/* Adds those of the arguments that still matter after preprocessing, and the rewritten source. */
static void add_rewritten_source(job *j, const gpxi_strings *arguments) {
  static const char *const kept[] = {"-std=", "-f", "-W", "--"};
  add_device_pass_flags(j);
  for (size_t i = 0; i < arguments->count; i++) {
    const char *argument = arguments->items[i], *next = arguments->items[i + 1];
    if (next && (strcmp(argument, "-x") == 0 || strcmp(argument, "-Xclang") == 0))
      gpxi_strings_add_all(&j->command, gpxi_strings_view(arguments) + i++, 2);
    for (size_t k = 0; k < GPXI_COUNT(kept); k++)
      if (gpxi_starts_with(argument, kept[k])) gpxi_strings_add(&j->command, argument);
  }
  /* Its lines are numbered as the user's are, but are no longer fit to be quoted. */
  gpxi_strings_split(&j->command, "-fno-caret-diagnostics -fno-show-column", ' ');
  gpxi_strings_add(&j->command, "-undef"); /* clang takes preprocessed HIP to be a bundle */
  gpxi_strings_addf(&j->command, "%s/kernels.ii", j->folder);
}

/* Leaves the program's device code, not yet optimised, in kernels.ll. */
static gpx_status translate(job *j, const program_request *program) {
  gpxi_buffer_truncate(&j->preprocessed, 0);
  gpxi_buffer_truncate(&j->plain, 0);
  GPXI_TRY(preprocess(j, program));
  GPXI_TRY(rewrite_source(j->preprocessed.data, lanes_of(program, j->target), true, &j->cuts,
                          &j->plain));
  GPXI_TRY(workspace_write(j->folder, "kernels.ii", j->plain.data, j->plain.size));
  job_begin_compilation(j);
  gpxi_strings_split(&j->command, "-S -emit-llvm -Xclang -disable-llvm-passes", ' ');
  add_rewritten_source(j, &program->arguments);
  gpxi_buffer assembly = {0}, adapted = {0};
  gpx_status status = job_run(j, "device.ll", &assembly);
  if (status == GPX_OK) status = ir_adapt(assembly.data, &adapted);
  if (status == GPX_OK)
    status = workspace_write(j->folder, "kernels.ll", adapted.data, adapted.size);
  gpxi_buffer_free(&adapted);
  gpxi_buffer_free(&assembly);
  return status;
}

/* An error in generating code, such as a frame that is too large, has its file and line only if
 * clang has the source before it. */
static gpx_status explain_failure(job *j, const program_request *program) {
  gpxi_buffer_truncate(&j->log, 0);
  job_begin_compilation(j);
  gpxi_strings_add(&j->command, "-c");
  add_rewritten_source(j, &program->arguments);
  job_run(j, "kernels.o", &j->object);
  return GPX_ERROR_COMPILE;
}

static gpx_status generate(job *j, const program_request *program, gpx_compile_sink *sink) {
  gpxi_buffer *products[] = {&j->log, &j->object, &j->library, &j->packed};
  for (size_t i = 0; i < GPXI_COUNT(products); i++) gpxi_buffer_truncate(products[i], 0);
  j->image.kernel_count = j->image.variable_count = 0;
  job_begin_compilation(j);
#ifdef __x86_64__
  gpxi_strings_add(&j->command,
                   "-mtls-dialect=gnu2"); /* as job.c gives g++; clang has it since 19 */
#endif
  gpxi_strings_add(&j->command, "-c");
  gpxi_strings_addf(&j->command, "%s/kernels.ll", j->folder);
  gpx_status status = job_run(j, "kernels.o", &j->object);
  if (status == GPX_ERROR_COMPILE) return explain_failure(j, program);
  return status == GPX_OK ? job_deliver(j, sink) : status;
}

static bool have_same_source(host_target a, host_target b) {
  return a.warp_size == b.warp_size && a.is_checked == b.is_checked;
}

/* A source that fails to compile when its kernels are cut is tried again with less of that. */
static gpx_status compile_target(job *j, const program_request *program, host_target target,
                                 bool translates, gpx_compile_sink *sink) {
  j->target = host_target_portable(target);
  gpx_status status = translates ? translate(j, program) : GPX_OK;
  j->target = target;
  if (status == GPX_OK) status = generate(j, program, sink);
  if (status != GPX_ERROR_COMPILE || !cut_attempt_again(&j->cuts, gpxi_buffer_text(&j->log)))
    return status;
  gpxi_buffer_truncate(&j->log, 0);
  return compile_target(j, program, target, true, sink);
}

static gpx_status compile_each(job *j, gpx_compile_request *steps, const program_request *program,
                               const host_target *targets, size_t count, gpx_compile_sink *sink) {
  for (size_t i = 0; i < count; i++) GPXI_TRY(host_target_check_buildable(targets[i]));
  GPXI_TRY(workspace_create(&j->folder));
  for (size_t i = 0; i < count; i++) {
    steps->option_count = program->is_unoptimised && !targets[i].is_checked;
    bool translates = i == 0 || !have_same_source(targets[i - 1], targets[i]);
    GPXI_TRY(compile_target(j, program, targets[i], translates, sink));
  }
  return GPX_OK;
}

gpx_status program_compile(const program_request *request, const host_target *targets, size_t count,
                           gpx_compile_sink *sink) {
  gpx_compile_request steps = {.name = request->name, .flags = request->flags};
  steps.options = (const char *const[]){"-O0"};
  job j = {.request = &steps, .program = strdup(request->clang), .is_clang = true};
  gpx_status status =
      j.program ? compile_each(&j, &steps, request, targets, count, sink) : gpxi_no_memory();
  job_free(&j);
  return status;
}
