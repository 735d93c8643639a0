/* Finding hiprtc, and what is particular to compiling with it. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/gpu/rtc_vendor.h"
#include "backends/hip/comgr.h"
#include "backends/hip/instances.h"
#include "backends/hip/target_id.h"
#include "core/base/file.h"

/* hiprtc includes HIP's own header before every source, from the folder into which it then writes
 * ours. An empty one of the same name takes its place, in every release. */
const gpx_header rtc_backend_headers[] = {
    {"hiprtc_runtime.h", ""},
#include "backends/hip/headers.inc"
};

/* hiprtcVersion() gives the same answer in every release, so the file's name has to tell. */
static gpx_status prepare(vendor_library *library) {
  char *real = realpath(library->path, NULL);
  const char *name = real ? strrchr(real, '/') : NULL, *suffix = name ? strstr(name, ".so.") : NULL;
  if (suffix) snprintf(library->version, sizeof library->version, "%s", suffix + strlen(".so."));
  free(real);
  return comgr_open(library->path);
}

/* Newest first, one for each major version; then Debian's ROCm 5, which has no separate library. */
static const char *const names[] = {"libhiprtc.so.7", "libhiprtc.so.6", "libhiprtc.so.5",
                                    "libamdhip64.so.5", NULL};
static const char *first_folders[] = {"" /* the runtime's */, ROCM_FIRST_FOLDER, NULL};

static vendor_library hiprtc = {
    .title = RTC_TITLE,
    .advice = "Install it from ROCm 5, 6 or 7, or name that in ROCM_PATH.",
    .names = names,
    .first_folders = first_folders,
    .folders = (const char *const[]){ROCM_FOLDERS, NULL},
    .symbols = rtc_symbols,
    .symbol_count = RTC_SYMBOLS,
    .prepare = prepare,
    LIBRARY_UNOPENED,
};

/* A runtime cannot load the code objects of a later major version's compiler. If no runtime is
 * loaded yet, both searches take the newest release. */
static void match_the_runtime(void) {
  if (library_is_loaded(&gpu_driver_library)) library_open(&gpu_driver_library);
  if (!rocm_major) return;
  hiprtc.names = &names[NEWEST_ROCM - rocm_major];
  char *beside = gpxi_path_folder(gpu_driver_library.path);
  if (beside) first_folders[0] = beside;
}

vendor_library *rtc_library(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, match_the_runtime);
  return &hiprtc;
}

gpx_status rtc_resolve_target(const char *given, gpx_text_fn emit, void *user) {
  target_id target;
  char text[TARGET_ID_TEXT_SIZE];
  GPXI_TRY(target_id_read(given, &target));
  return emit(target_id_format(&target, text), user);
}

/* clang follows these variables in spite of -nostdinc. An empty entry is the working directory. */
void rtc_add_implicit_folders(gpxi_strings *folders) {
  static const char *const variables[] = {"CPATH", "CPLUS_INCLUDE_PATH"};
  char *here = getcwd(NULL, 0);
  for (size_t i = 0; i < GPXI_COUNT(variables); i++) {
    const char *entry = getenv(variables[i]);
    for (bool more = entry && *entry; more; entry++) {
      int length = (int)strcspn(entry, ":");
      if (*entry == '/') gpxi_strings_addf(folders, "%.*s", length, entry);
      else if (here) gpxi_strings_addf(folders, "%s/%.*s", here, length, entry);
      entry += length;
      more = *entry;
    }
  }
  free(here);
}

/* No header of ROCm's takes part. */
gpx_status rtc_add_toolkit_folders(gpxi_strings *folders) {
  (void)folders;
  return GPX_OK;
}

gpx_status rtc_add_identity(const char *path, gpxi_buffer *identity) {
  static const char *const variables[] = {"HIPRTC_COMPILE_OPTIONS_APPEND",
                                          "HIPRTC_LINK_OPTIONS_APPEND",
                                          "AMD_COMGR_DRIVER_OPTIONS_APPEND"};
  for (size_t i = 0; i < GPXI_COUNT(variables); i++) {
    const char *value = getenv(variables[i]);
    if (value) gpxi_buffer_printf(identity, "%s=%s\n", variables[i], value);
  }
  gpxi_strings folders = {0};
  rtc_add_implicit_folders(&folders);
  for (size_t i = 0; i < folders.count; i++)
    gpxi_buffer_printf(identity, "searches %s\n", folders.items[i]);
  identity->failed |= folders.failed;
  gpxi_strings_free(&folders);
  return comgr_add_identity(path, identity);
}

/* Headers in memory are written, under their names, to a folder inside a temporary one. */
static gpx_status check_header_name(const char *name) {
  int depth = 1;
  for (const char *part = name; *part && depth >= 0; part += strspn(part, "/")) {
    size_t length = strcspn(part, "/");
    if (length && strspn(part, ".") == length && length <= 2) depth -= length == 2;
    else if (length) depth++;
    part += length;
  }
  return depth >= 0 ? GPX_OK
                    : gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                               "hiprtc would write the header \"%s\" outside its temporary folder: "
                               "give it a name that climbs at most one level",
                               name);
}

static gpx_status check_request(const gpx_compile_request *request) {
  static const char *const reserved[] = {"--offload-arch", "--gpu-architecture", "-mcpu",
                                         "-fgpu-rdc", "-mwavefrontsize64"};
  for (size_t i = 0; i < GPXI_COUNT(reserved); i++) {
    if (rtc_has_option(request, reserved[i]))
      return gpx_fail(GPX_ERROR_INVALID_ARGUMENT,
                      "leave out the option %s: gpuplex compiles linked code for the device's own "
                      "processor and warp width",
                      reserved[i]);
  }
  for (size_t i = 0; i < request->header_count; i++)
    GPXI_TRY(check_header_name(request->headers[i].name));
  return comgr_check_target(request->target);
}

gpx_status rtc_describe_target(const gpx_compile_request *request, dialect_target *target) {
  target_id id;
  GPXI_TRY(target_id_read(request->target, &id));
  target->backend_macro = "GPX_BACKEND_HIP";
  target->lanes = target_id_warp_size(&id);
  return check_request(request);
}

/* AMD's builds of ROCm 5.2 have clang 14, and Debian's clang 15. Only its complaint tells. */
static atomic_bool has_clang_14;

static gpx_status attempt_with_any_clang(dialect_attempt attempt,
                                         const gpx_compile_request *request,
                                         gpx_compile_sink *sink) {
  gpx_status status = attempt(request, sink);
  if (status == GPX_OK || !strstr(gpx_last_error(), "unknown argument: '" DIALECT_ALLOW_UNSET))
    return status;
  has_clang_14 = true;
  return attempt(request, sink);
}

/* The other compilers let any function call the dialect's, so a source may have kept some of its
 * host functions. clang allows that if every function is for both sides, but then refuses a kernel
 * that is declared twice. So this is a second resort, whose errors are not shown. */
gpx_status rtc_persist(dialect_attempt attempt, const gpx_compile_request *request,
                       gpx_compile_sink *sink) {
  gpx_status status = attempt_with_any_clang(attempt, request, sink);
  if (status != GPX_ERROR_COMPILE || !strstr(gpx_last_error(), "__host__ function")) return status;
  char *log = strdup(gpx_last_error());
  gpxi_strings options = {.failed = !log};
  gpxi_strings_add_all(&options, request->options, request->option_count);
  gpxi_strings_add(&options, "-D__GPX_ALL_FOR_DEVICE");
  gpx_compile_request lenient = *request;
  lenient.options = gpxi_strings_view(&options);
  lenient.option_count = options.count;
  status = options.failed ? gpxi_no_memory() : attempt(&lenient, sink);
  if (status == GPX_ERROR_COMPILE) gpx_fail(status, "%s", log);
  gpxi_strings_free(&options);
  free(log);
  return status;
}

/* Where C++ leaves a result open, these give what nvcc does: for pointers cast to other types, a
 * function that never returns its value, a float that its integer cannot hold, and narrowing in
 * braces. */
#define AS_NVCC                                                                                    \
  "-fno-strict-aliasing -fno-strict-return -fno-strict-float-cast-overflow -Wno-c++11-narrowing "  \
  "-Wno-inline-new-delete -Wno-register -Wno-pass-failed"

void rtc_add_options(const gpx_compile_request *request, gpxi_strings *options) {
  gpxi_strings_addf(options, "--offload-arch=%s", request->target);
  if (strstr(request->target, "-generic")) gpxi_strings_add(options, "-mcode-object-version=6");
  gpxi_strings_split(options, AS_NVCC " -Xclang", ' ');
  gpxi_strings_add(options, has_clang_14 ? DIALECT_ALLOW_UNSET_IN_CLANG_14 : DIALECT_ALLOW_UNSET);
  /* The machine's own headers would make results differ from one machine to the next. */
  gpxi_strings_add(options, "-nostdinc");
  if (request->flags & GPX_COMPILE_FAST_MATH) {
    /* As on NVIDIA, doubles keep their precision, and infinities and NaNs keep working. */
    gpxi_strings_split(options, "-Xclang -fno-hip-fp32-correctly-rounded-divide-sqrt", ' ');
    gpxi_strings_add(options, "-fgpu-flush-denormals-to-zero");
  }
  if (request->flags & GPX_COMPILE_NO_CONTRACT) gpxi_strings_add(options, "-ffp-contract=off");
  if (request->flags & GPX_COMPILE_LINE_INFO) gpxi_strings_add(options, "-gline-tables-only");
}

void rtc_finish_source(const gpx_compile_request *request, gpxi_buffer *source) {
  instances_request(request, source);
}

/* The length of the path of a temporary folder, such as "/tmp/comgr-1f2e3d/include/", at `text`. */
static size_t temporary_folder_at(const char *text) {
  if (*text != '/') return 0;
  const char *ours = memmem(text, strcspn(text, ":\n"), "/comgr-", strlen("/comgr-"));
  const char *inner = ours ? strchr(ours + 1, '/') : NULL;
  if (!inner || !(gpxi_starts_with(inner, "/include/") || gpxi_starts_with(inner, "/input/")))
    return 0;
  return (size_t)(strchr(inner + 1, '/') + 1 - text);
}

static void tidy_log(gpxi_buffer *log) {
  size_t length = 0;
  for (const char *from = gpxi_buffer_text(log); *from;) {
    size_t skipped = temporary_folder_at(from);
    if (skipped) from += skipped;
    else log->data[length++] = *from++;
  }
  while (length && log->data[length - 1] == '\n') length--;
  gpxi_buffer_truncate(log, length);
}

gpx_status rtc_build(const rtc_job *job) {
  GPXI_TRY(rtc_run(job, tidy_log));
  gpxi_buffer code = {0};
  gpx_status status = rtc_fetch(job->program, rtc.code_size, rtc.code, &code);
  if (status == GPX_OK)
    status = instances_report(job->request, (gpx_image){code.data, code.size}, job->sink);
  if (status == GPX_OK) status = job->sink->image(job->sink, code.data, code.size);
  gpxi_buffer_free(&code);
  return status;
}
