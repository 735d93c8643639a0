#include "backends/host/compile/compiler.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "backends/host/compile/includes.h"
#include "backends/host/compile/object.h"
#include "backends/host/compile/sources.h"
#include "backends/host/compile/toolchain.h"
#include "backends/host/compile/workspace.h"
#include "backends/host/image/target.h"
#include "backends/host/rewrite/rewrite.h"
#include "core/base/file.h"
#include "dialect/compile.h"

enum { MAX_PRODUCT_BYTES = 1 << 30, MAX_PARAM_BYTES = 32764 };

/* Kernels cast pointers freely, see neither errno nor floating-point exceptions, may loop for ever,
 * and must not need the C++ library. A section for each symbol lets object.c see what each kernel
 * reaches. */
#define COMMON_FLAGS                                                                               \
  "-std=c++17 -O3 -fPIC -fvisibility=hidden -fno-strict-aliasing -fno-math-errno "                 \
  "-fno-trapping-math -fno-exceptions -fno-rtti -fno-threadsafe-statics -fno-stack-protector "     \
  "-fno-builtin-printf -fno-builtin-abort -fstack-clash-protection -ffunction-sections "           \
  "-fdata-sections -fno-finite-loops -U_FORTIFY_SOURCE -Wno-attributes -Wno-register"

/* A frame is held to a GPU's 512 KiB of local memory, so none can jump the stack's guard.
 * Merging the accesses to threadIdx's members, in any function, would make it addressable, and so
 * keep every later sweep from being vectorised. */
#define GCC_FLAGS                                                                                  \
  "-fno-ipa-icf -fno-gnu-unique -Wno-psabi -Werror=frame-larger-than=524288 -fmax-errors=50 "      \
  "-pipe -fno-tree-slp-vectorize -fno-store-merging --param=vect-max-version-for-alias-checks=40"
#define CLANG_FLAGS                                                                                \
  "-Qunused-arguments -Wno-pass-failed -Wno-parentheses-equality -Wno-unused-value "               \
  "-Wno-inline-new-delete -Wno-switch-bool -Wno-dangling-else -Wframe-larger-than=524288 "         \
  "-Werror=frame-larger-than"

/* These accept what nvcc accepts, and keep code that it keeps: the body of a function that ends
 * without returning its value, and a loop that runs past an array's row or overflows an int. Under
 * that sanitizer, g++ does not mark the end of such a function as unreachable. */
#define GCC_AS_NVCC                                                                                \
  "-fpermissive -Wno-narrowing -fsanitize=unreachable -fsanitize-undefined-trap-on-error "         \
  "-fno-aggressive-loop-optimizations"
#define CLANG_AS_NVCC                                                                              \
  "-Wno-c++11-narrowing -Wno-error=return-type -Wno-error=non-pod-varargs "                        \
  "-Wno-reserved-user-defined-literal -fno-strict-return -fno-strict-float-cast-overflow"

#define LINK_FLAGS                                                                                 \
  "-shared -nostdlib -Wl,-z,defs,-z,noexecstack,-z,noseparate-code,-Bsymbolic,--as-needed"

typedef struct job {
  const gpx_compile_request *request;
  host_target target;
  char *program, *folder;
  bool is_clang;
  gpxi_strings command;
  includes includes;
  gpxi_buffer log, preprocessed, plain, object, library, packed;
  host_image image;
} job;

static void begin_command(job *j) {
  gpxi_strings_free(&j->command);
  gpxi_strings_add(&j->command, j->program);
}

static void add_code_flags(job *j) {
  uint64_t flags = j->request->flags;
  gpxi_strings_split(&j->command, COMMON_FLAGS, ' ');
  host_target_add_flags(j->target, &j->command);
  gpxi_strings_addf(&j->command, "-ffp-contract=%s",
                    flags & GPX_COMPILE_NO_CONTRACT ? "off" : "fast");
  /* As on a GPU, fast maths keeps NaNs, infinities and the order of sums. */
  if (flags & GPX_COMPILE_FAST_MATH)
    gpxi_strings_split(&j->command, "-freciprocal-math -fno-signed-zeros", ' ');
  if (flags & GPX_COMPILE_LINE_INFO) gpxi_strings_add(&j->command, "-g");
}

/* The user's options come last, so that they win. */
static gpx_status finish_command(job *j, const char *product, gpxi_buffer *contents) {
  gpxi_strings_add_all(&j->command, j->request->options, j->request->option_count);
  gpxi_strings_add(&j->command, "-o");
  gpxi_strings_addf(&j->command, "%s/%s", j->folder, product);
  GPXI_TRY(gpxi_strings_status(&j->command));
  const char *path = j->command.items[j->command.count - 1];
  GPXI_TRY(toolchain_run(&j->command, j->folder, path, &j->log));
  gpxi_buffer_add(contents, "", 0);
  return gpxi_file_read(path, MAX_PRODUCT_BYTES, contents);
}

static gpx_status preprocess(job *j) {
  begin_command(j);
  add_code_flags(j);
  gpxi_strings_split(&j->command, "-E " INCLUDES_FLAGS, ' ');
  GPXI_TRY(sources_write(j->request, j->folder, &j->command));
  gpx_status status = finish_command(j, "preprocessed.ii", &j->preprocessed);
  includes_take_folders(&j->includes, j->request, &j->log);
  if (status == GPX_ERROR_COMPILE) return includes_explain_failure(gpxi_buffer_text(&j->log));
  GPXI_TRY(status);
  if (!j->preprocessed.size)
    return gpx_fail(GPX_ERROR_INTERRUPTED, "%s left no output; try again", j->program);
  workspace_hide_in_literals(j->folder, &j->preprocessed);
  j->is_clang = strstr(j->preprocessed.data, "compiled_by_clang;");
  return includes_list_files(&j->includes, j->request, j->preprocessed.data);
}

static void begin_compile_command(job *j) {
  begin_command(j);
  add_code_flags(j);
  gpxi_strings_split(&j->command,
                     j->is_clang ? CLANG_FLAGS " " CLANG_AS_NVCC : GCC_FLAGS " " GCC_AS_NVCC, ' ');
#ifdef __x86_64__
  /* Otherwise each use of threadIdx or of shared memory may be a full call, even in a loop. */
  if (!j->is_clang) gpxi_strings_add(&j->command, "-mtls-dialect=gnu2");
#endif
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
  GPXI_TRY(finish_command(j, "kernels.o", &j->object));
  if (!file_contains(j, "early", ".TRUNC (") && !file_contains(j, "late", ".TRUNC ("))
    return GPX_OK;
  gpxi_buffer_truncate(&j->log, log_size);
  gpxi_buffer_truncate(&j->object, 0);
  begin_compile_command(j);
  gpxi_strings_add(&j->command, "-ftrapping-math");
  return finish_command(j, "kernels.o", &j->object);
}

static gpx_status compile_object(job *j) {
  GPXI_TRY(rewrite_source(j->preprocessed.data, dialect_lanes(j->request), &j->plain));
  GPXI_TRY(workspace_write(j->folder, "kernels.ii", j->plain.data, j->plain.size));
  begin_compile_command(j);
  return j->is_clang ? finish_command(j, "kernels.o", &j->object) : compile_with_gcc(j);
}

static gpx_status link_library(job *j) {
  begin_command(j);
  gpxi_strings_split(&j->command, LINK_FLAGS, ' ');
  gpxi_strings_add(&j->command, j->is_clang ? "-Qunused-arguments" : "-fno-use-linker-plugin");
  gpxi_strings_addf(&j->command, "%s/kernels.o", j->folder);
  gpxi_strings_split(&j->command, "-lm -lc -lgcc", ' ');
  return finish_command(j, "kernels.so", &j->library);
}

/* The host could run more, but is there to catch what a GPU would refuse. */
static gpx_status check_limits(const job *j, const host_kernel *kernel) {
  unsigned max_shared = (j->target.warp_size == 64 ? 64U : 48U) << 10;
  if (kernel->static_shared_bytes > max_shared)
    return gpx_fail(GPX_ERROR_COMPILE,
                    "%s: kernel %s has %" PRIu64 " bytes of static shared memory, and a GPU allows "
                    "%u: use an `extern __shared__` array",
                    j->request->name, kernel->symbol, kernel->static_shared_bytes, max_shared);
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < kernel->param_count; i++) bytes += host_kernel_param(kernel, i).size;
  if (bytes > MAX_PARAM_BYTES)
    return gpx_fail(GPX_ERROR_COMPILE,
                    "%s: kernel %s has %" PRIu64 " bytes of parameters, and a GPU allows %d: pass "
                    "a pointer",
                    j->request->name, kernel->symbol, bytes, MAX_PARAM_BYTES);
  return GPX_OK;
}

static gpx_status deliver(job *j, gpx_compile_sink *sink) {
  char target[HOST_TARGET_SIZE];
  host_target_name(j->target, target);
  j->image.target = target;
  j->image.library = (gpx_image){j->library.data, j->library.size};
  j->image.has_line_info = j->request->flags & GPX_COMPILE_LINE_INFO;
  gpx_image object = {j->object.data, j->object.size};
  gpx_status status = object_describe(object, j->request, sink, &j->image);
  for (size_t i = 0; status == GPX_OK && i < j->image.kernel_count; i++)
    status = check_limits(j, &j->image.kernels[i]);
  if (status == GPX_OK) status = host_image_write(&j->image, &j->packed);
  j->image.target = NULL;
  GPXI_TRY(status);
  GPXI_TRY(includes_report(&j->includes, sink));
  if (j->log.size && sink->warnings) GPXI_TRY(sink->warnings(sink, j->log.data));
  return sink->image(sink, j->packed.data, j->packed.size);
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
  GPXI_TRY(link_library(j));
  return deliver(j, sink);
}

static gpx_status attempt(const gpx_compile_request *request, gpx_compile_sink *sink) {
  job j = {.request = request};
  gpx_status status = run_job(&j, sink);
  gpxi_buffer *buffers[] = {&j.log, &j.preprocessed, &j.plain, &j.object, &j.library, &j.packed};
  for (size_t i = 0; i < GPXI_COUNT(buffers); i++) gpxi_buffer_free(buffers[i]);
  host_image_free(&j.image);
  gpxi_strings_free(&j.command);
  includes_free(&j.includes);
  workspace_remove(j.folder);
  free(j.program);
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
  gpxi_buffer_printf(text, "gpuplex %s, module ABI %d\n%s\n", PACKAGE_VERSION, GPX_HOST_ABI,
                     INCLUDES_FLAGS " " COMMON_FLAGS " " GCC_FLAGS " " GCC_AS_NVCC " " CLANG_FLAGS
                                    " " CLANG_AS_NVCC " " LINK_FLAGS);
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
