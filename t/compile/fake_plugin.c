/* A backend with no device and a compiler that obeys its source, which is lines such as:
 *
 *   @note FILE    append the compiling process's id to FILE
 *   @await FILE   wait until FILE exists
 *   @read FILE    add FILE to the image, which otherwise is the source
 *   @searched DIR report DIR as one of the compiler's own folders
 *   @header FILE  read FILE, and report it as a header
 *
 * The compiler's identity is the contents of the file that GPUPLEX_HOST_CXX first named. */
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "backends/common/services.h"
#include "core/base/file.h"
#include "core/base/strings.h"
#include "gpuplex/backend.h"

static char pinned[4096];
static atomic_bool destroyed;

static void note(const char *path, pid_t pid) {
  int fd = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
  dprintf(fd, "%d\n", (int)pid);
  close(fd);
}

static void start_child(const char *path) {
  pid_t child = fork();
  if (child == 0)
    for (;;) pause();
  note(path, child);
}

static void destroy_statics(void) {
  destroyed = true;
  usleep(50000);
}

/* Like a compiler written in C++, it cannot run once exit() has reached its destructors. */
static void use_statics(const char *path) {
  atexit(destroy_statics);
  note(path, getpid());
  for (int i = 0; i < 100; i++) {
    usleep(1000);
    if (destroyed) abort();
  }
}

static void describe_process(gpxi_buffer *image) {
  int files = 0, ignored = 0, blocked = 0;
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  for (int fd = 0; fd < 256; fd++) files += fcntl(fd, F_GETFD) >= 0;
  for (int number = 1; number <= SIGSYS; number++) {
    struct sigaction action;
    ignored += sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
    blocked += sigismember(&mask, number);
  }
  gpxi_buffer_printf(image, "files=%d ignored=%d blocked=%d cpus=%zu warp=%s pinned=%s;", files,
                     ignored, blocked, gpxi_cpu_count(),
                     plugin_services->setting_text("GPUPLEX_HOST_WARP_SIZE"), pinned);
}

static void leave_litter(const char *path) {
  char *litter = gpxi_format("%s/litter", getenv("TMPDIR"));
  note(litter, 0);
  free(litter);
  note(path, getpid());
}

static gpx_status obey(const char *verb, const char *what, gpxi_buffer *image) {
  if (!strcmp(verb, "@note")) note(what, getpid());
  if (!strcmp(verb, "@child")) start_child(what);
  if (!strcmp(verb, "@statics")) use_statics(what);
  if (!strcmp(verb, "@litter")) leave_litter(what);
  if (!strcmp(verb, "@describe")) describe_process(image);
  if (!strcmp(verb, "@warn")) plugin_services->log(GPX_LOG_WARNING, "%s", what);
  if (!strcmp(verb, "@print")) fprintf(stderr, "%s\n", what);
  if (!strcmp(verb, "@sleep")) usleep(1000 * (unsigned)strtoul(what, NULL, 10));
  if (!strcmp(verb, "@abort")) abort();
  if (!strcmp(verb, "@exit")) _exit(7);
  if (!strcmp(verb, "@killed-unless") && access(what, F_OK) != 0) raise(SIGKILL);
  if (!strcmp(verb, "@error")) return gpx_fail(GPX_ERROR_COMPILE, "%s", what);
  if (!strcmp(verb, "@read") || !strcmp(verb, "@header"))
    return gpxi_file_read(what, SIZE_MAX, image);
  if (!strcmp(verb, "@await"))
    while (access(what, F_OK) != 0) usleep(1000);
  if (!strcmp(verb, "@pad")) {
    size_t size = strtoul(what, NULL, 10);
    char *padding = gpxi_buffer_extend(image, size);
    if (padding) memset(padding, '.', size);
  }
  return gpxi_buffer_status(image);
}

static gpx_status report(const char *verb, const char *path, gpx_compile_sink *sink) {
  if (!strcmp(verb, "@searched")) return sink->search_folder(sink, path);
  return !strcmp(verb, "@header") ? sink->header_read(sink, path) : GPX_OK;
}

static gpx_status compile(const gpx_compile_request *request, gpx_compile_sink *sink) {
  gpxi_strings lines = {0};
  gpxi_buffer image = {0};
  gpxi_buffer_add_text(&image, request->source);
  gpxi_strings_split(&lines, request->source, '\n');
  gpx_status status = gpxi_strings_status(&lines);
  for (size_t i = 0; i < lines.count && status == GPX_OK; i++) {
    char *what = strchrnul(lines.items[i], ' ');
    if (*what) *what++ = '\0';
    status = obey(lines.items[i], what, &image);
    if (status == GPX_OK) status = report(lines.items[i], what, sink);
  }
  for (size_t i = 0; i < request->instance_count && status == GPX_OK; i++) {
    static const gpx_param params[] = {{8, GPX_ARG_POINTER}, {4, GPX_ARG_FLOAT}};
    status = sink->instance(sink, request->instances[i], "symbol");
    if (status == GPX_OK) status = sink->params(sink, "symbol", params, GPXI_COUNT(params));
    if (status == GPX_OK) status = sink->warnings(sink, "instantiated");
  }
  if (status == GPX_OK) status = sink->image(sink, image.data, image.size);
  gpxi_buffer_free(&image);
  gpxi_strings_free(&lines);
  return status;
}

static gpx_status path(gpx_text_fn emit, void *user) {
  return emit(*pinned ? pinned : plugin_services->setting_text("GPUPLEX_HOST_CXX"), user);
}

static gpx_status use_path(const char *compiler) {
  if (!*pinned) snprintf(pinned, sizeof pinned, "%s", compiler);
  return GPX_OK;
}

static gpx_status identity(gpx_text_fn emit, void *user) {
  const char *file = *pinned ? pinned : plugin_services->setting_text("GPUPLEX_HOST_CXX");
  gpxi_buffer version = {0};
  gpx_status status = *file ? gpxi_file_read(file, SIZE_MAX, &version) : GPX_OK;
  if (status == GPX_OK) status = emit(gpxi_buffer_text(&version), user);
  gpxi_buffer_free(&version);
  return status;
}

static gpx_status resolve_target(const char *given, gpx_text_fn emit, void *user) {
  return emit(*given ? given : "generic", user);
}

static gpx_status count_no_devices(int *count) {
  *count = 0;
  return gpx_fail(GPX_ERROR_UNAVAILABLE, "the fake backend has no device");
}

const gpx_backend *gpx_backend_entry(const gpx_services *given) {
  static const gpx_backend_compiler compiler = {sizeof compiler, resolve_target, identity,
                                                compile,         path,           use_path};
  static gpx_backend backend = {.abi = GPX_BACKEND_ABI,
                                .struct_size = sizeof backend,
                                .compiler = &compiler,
                                .device_count = count_no_devices};
  plugin_services = given;
  /* The rest need a device, and so are never called, but the core wants them to be there. */
  void (*never)(void) = abort;
  for (size_t at = offsetof(gpx_backend, device_open); at < sizeof backend; at += sizeof never)
    memcpy((char *)&backend + at, &never, sizeof never);
  return &backend;
}
