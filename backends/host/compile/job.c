#include "backends/host/compile/job.h"

#include <inttypes.h>
#include <stdlib.h>

#include "backends/host/compile/checked.h"
#include "backends/host/compile/object.h"
#include "backends/host/compile/toolchain.h"
#include "backends/host/compile/workspace.h"
#include "core/base/file.h"
#include "dialect/compile.h"

enum { MAX_PARAM_BYTES = 32764 };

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

const char job_all_flags[] = COMMON_FLAGS
    " " GCC_FLAGS " " GCC_AS_NVCC " " CLANG_FLAGS " " CLANG_AS_NVCC " " LINK_FLAGS " " CHECKED_FLAGS
    " " CHECKED_GCC_FLAGS " " CHECKED_CLANG_FLAGS " " DIALECT_ALLOW_UNSET;

static void begin_command(job *j) {
  gpxi_strings_free(&j->command);
  gpxi_strings_add(&j->command, j->program);
}

void job_begin_preprocessing(job *j) {
  begin_command(j);
  uint64_t flags = j->request->flags;
  gpxi_strings_split(&j->command, COMMON_FLAGS, ' ');
  host_target_add_flags(j->target, &j->command);
  if (j->target.is_checked) gpxi_strings_split(&j->command, CHECKED_FLAGS, ' ');
  gpxi_strings_addf(&j->command, "-ffp-contract=%s",
                    flags & GPX_COMPILE_NO_CONTRACT ? "off" : "fast");
  /* As on a GPU, fast maths keeps NaNs, infinities and the order of sums. */
  if (flags & GPX_COMPILE_FAST_MATH)
    gpxi_strings_split(&j->command, "-freciprocal-math -fno-signed-zeros", ' ');
  if (flags & GPX_COMPILE_LINE_INFO) gpxi_strings_add(&j->command, "-g");
}

gpx_status job_run(job *j, const char *product, gpxi_buffer *contents) {
  gpxi_strings_add_all(&j->command, j->request->options, j->request->option_count);
  gpxi_strings_add(&j->command, "-o");
  gpxi_strings_addf(&j->command, "%s/%s", j->folder, product);
  GPXI_TRY(gpxi_strings_status(&j->command));
  const char *path = j->command.items[j->command.count - 1];
  GPXI_TRY(toolchain_run(&j->command, j->folder, path, &j->log));
  gpxi_buffer_add(contents, "", 0);
  return gpxi_file_read(path, MAX_PRODUCT_BYTES, contents);
}

void job_begin_compilation(job *j) {
  job_begin_preprocessing(j);
  gpxi_strings_split(&j->command,
                     j->is_clang ? CLANG_FLAGS " " CLANG_AS_NVCC : GCC_FLAGS " " GCC_AS_NVCC, ' ');
  const char *unset = j->is_clang_14 ? DIALECT_ALLOW_UNSET_IN_CLANG_14 : DIALECT_ALLOW_UNSET;
  if (j->is_clang) gpxi_strings_add_all(&j->command, (const char *[]){"-Xclang", unset}, 2);
  if (j->target.is_checked)
    gpxi_strings_split(&j->command, j->is_clang ? CHECKED_CLANG_FLAGS : CHECKED_GCC_FLAGS, ' ');
#ifdef __x86_64__
  /* Otherwise each use of threadIdx or of shared memory may be a full call, even in a loop. */
  if (!j->is_clang) gpxi_strings_add(&j->command, "-mtls-dialect=gnu2");
#endif
}

static gpx_status link_library(job *j) {
  begin_command(j);
  gpxi_strings_split(&j->command, LINK_FLAGS, ' ');
  gpxi_strings_add(&j->command, j->is_clang ? "-Qunused-arguments" : "-fno-use-linker-plugin");
  gpx_image object = {j->object.data, j->object.size};
  if (j->target.is_checked) GPXI_TRY(checked_add_inputs(object, j->folder, &j->command));
  else gpxi_strings_addf(&j->command, "%s/kernels.o", j->folder);
  gpxi_strings_split(&j->command, "-lm -lc -lgcc", ' ');
  return job_run(j, "kernels.so", &j->library);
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

gpx_status job_deliver(job *j, gpx_compile_sink *sink) {
  GPXI_TRY(link_library(j));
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

void job_free(job *j) {
  gpxi_buffer *buffers[] = {&j->log,    &j->preprocessed, &j->plain,
                            &j->object, &j->library,      &j->packed};
  for (size_t i = 0; i < GPXI_COUNT(buffers); i++) gpxi_buffer_free(buffers[i]);
  host_image_free(&j->image);
  gpxi_strings_free(&j->command);
  includes_free(&j->includes);
  workspace_remove(j->folder);
  gpxi_buffer_free(&j->cuts.errors);
  free(j->program);
}
