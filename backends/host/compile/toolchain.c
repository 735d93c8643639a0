#include "backends/host/compile/toolchain.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "backends/common/elf_file.h"
#include "backends/common/library.h"
#include "backends/common/services.h"
#include "backends/host/compile/workspace.h"
#include "core/base/file.h"

#define ADVICE "install g++ or clang++, or name one in GPUPLEX_HOST_CXX"

enum { MAX_LOG_BYTES = 1 << 28, STATUS_LOST = -1 };

static pthread_mutex_t pin_lock = PTHREAD_MUTEX_INITIALIZER;
static char *pinned;

gpx_status toolchain_pin(const char *path) {
  char *copy = strdup(path);
  if (!copy) return gpxi_no_memory();
  pthread_mutex_lock(&pin_lock);
  free(pinned);
  pinned = copy;
  pthread_mutex_unlock(&pin_lock);
  return GPX_OK;
}

static void add_candidates(gpxi_strings *candidates, const char *name) {
  if (strchr(name, '/')) {
    gpxi_strings_add(candidates, name);
    return;
  }
  const char *search = getenv("PATH");
  gpxi_strings folders = {0};
  gpxi_strings_split(&folders, search ? search : "/usr/local/bin:/usr/bin:/bin", ':');
  for (size_t i = 0; i < folders.count; i++)
    gpxi_strings_addf(candidates, "%s/%s", folders.items[i], name);
  candidates->failed |= folders.failed;
  gpxi_strings_free(&folders);
}

static gpx_status first_program(const gpxi_strings *candidates, const char *chosen, char **path) {
  GPXI_TRY(gpxi_strings_status(candidates));
  for (size_t i = 0; i < candidates->count; i++) {
    struct stat file;
    const char *candidate = candidates->items[i];
    if (stat(candidate, &file) || !S_ISREG(file.st_mode) || access(candidate, X_OK)) continue;
    *path = gpxi_path_absolute(candidate);
    return *path ? GPX_OK : gpxi_no_memory();
  }
  if (*chosen)
    gpx_fail(GPX_ERROR_UNAVAILABLE, "the C++ compiler \"%s\" was not found: " ADVICE, chosen);
  else gpx_fail(GPX_ERROR_UNAVAILABLE, "there is no c++, g++ or clang++ on PATH: " ADVICE);
  return GPX_ERROR_UNAVAILABLE;
}

gpx_status toolchain_find(char **path) {
  static const char *const usual[] = {"c++", "g++", "clang++"};
  gpxi_strings candidates = {0};
  pthread_mutex_lock(&pin_lock);
  const char *chosen = pinned ? pinned : plugin_services->setting_text("GPUPLEX_HOST_CXX");
  if (!chosen) chosen = "";
  if (*chosen) add_candidates(&candidates, chosen);
  for (size_t i = 0; !*chosen && i < GPXI_COUNT(usual); i++) add_candidates(&candidates, usual[i]);
  gpx_status status = first_program(&candidates, chosen, path);
  pthread_mutex_unlock(&pin_lock);
  gpxi_strings_free(&candidates);
  return status;
}

/* Without the variables that would change the result behind the cache's back, or make files. */
static void add_environment(gpxi_strings *environment, const char *folder) {
  static const char *const withheld[] = {
      "CPATH=",           "C_INCLUDE_PATH=",      "CPLUS_INCLUDE_PATH=",  "LC_ALL=",
      "TMPDIR=",          "DEPENDENCIES_OUTPUT=", "SUNPRO_DEPENDENCIES=", "CCC_OVERRIDE_OPTIONS=",
      "GCC_EXEC_PREFIX=", "COMPILER_PATH="};
  gpxi_strings_add(environment, "LC_ALL=C");
  if (folder) gpxi_strings_addf(environment, "TMPDIR=%s", folder);
  for (char **entry = environ; entry && *entry; entry++) {
    size_t i = 0;
    while (i < GPXI_COUNT(withheld) && !gpxi_starts_with(*entry, withheld[i])) i++;
    if (i == GPXI_COUNT(withheld)) gpxi_strings_add(environment, *entry);
  }
}

static int plan_descriptors(posix_spawn_file_actions_t *actions, int log) {
  int error = posix_spawn_file_actions_adddup2(actions, log, STDOUT_FILENO);
  if (!error) error = posix_spawn_file_actions_adddup2(actions, STDOUT_FILENO, STDERR_FILENO);
  if (!error)
    error = posix_spawn_file_actions_addopen(actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
#if defined __GLIBC__ && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34)
  if (!error) error = posix_spawn_file_actions_addclosefrom_np(actions, 3);
#endif
  return error;
}

/* The compiler waits for children of its own, so it must not inherit an ignored SIGCHLD. */
static int spawn(char **command, char **environment, int log, pid_t *child) {
  posix_spawn_file_actions_t actions;
  posix_spawnattr_t attributes;
  sigset_t signals;
  posix_spawn_file_actions_init(&actions);
  posix_spawnattr_init(&attributes);
  sigemptyset(&signals);
  posix_spawnattr_setsigmask(&attributes, &signals);
  sigaddset(&signals, SIGCHLD);
  posix_spawnattr_setsigdefault(&attributes, &signals);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  int error = plan_descriptors(&actions, log);
  if (!error) error = posix_spawn(child, command[0], &actions, &attributes, command, environment);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  return error;
}

/* If the application ignores SIGCHLD or reaps every child, this still waits, but learns nothing. */
static int await_child(pid_t child) {
  int ending = 0;
  while (waitpid(child, &ending, 0) < 0)
    if (errno != EINTR) return STATUS_LOST;
  return ending;
}

/* Only GPX_ERROR_COMPILE is remembered, so what is not the source's fault must not look like it. */
static gpx_status judge_failure(const char *program, int ending, const char *log) {
  bool killed = ending == STATUS_LOST ? !strstr(log, "error") : WIFSIGNALED(ending);
  if (killed || strstr(log, " signal terminated program ") ||
      strstr(log, "unable to execute command: ") || strstr(log, "ld terminated with signal"))
    return gpx_fail(GPX_ERROR_INTERRUPTED, "%s was killed; try again\n%s", program, log);
  if (strstr(log, "No space left on device") || strstr(log, "Disk quota exceeded"))
    return gpx_fail(GPX_ERROR_IO, "%s found no space for its files: " WORKSPACE_ADVICE "\n%s",
                    program, log);
  if (strstr(log, "virtual memory exhausted") || strstr(log, "out of memory allocating"))
    return gpx_fail(GPX_ERROR_OUT_OF_MEMORY, "%s ran out of memory\n%s", program, log);
  if (!*log || strstr(log, "cannot execute 'cc1plus'"))
    return gpx_fail(GPX_ERROR_UNAVAILABLE, "%s does not compile C++: " ADVICE "\n%s", program, log);
  return gpx_fail(GPX_ERROR_COMPILE, "%s", log);
}

static gpx_status run_logged(const gpxi_strings *command, const gpxi_strings *environment, int log,
                             int *ending) {
  GPXI_TRY(gpxi_strings_status(command));
  GPXI_TRY(gpxi_strings_status(environment));
  pid_t child = 0;
  int error = spawn(command->items, environment->items, log, &child);
  if (error == ENOMEM || error == EAGAIN)
    return gpx_fail(GPX_ERROR_OUT_OF_MEMORY, "cannot start %s: %s", command->items[0],
                    strerror(error));
  if (error)
    return gpx_fail(GPX_ERROR_UNAVAILABLE, "cannot start %s (%s): " ADVICE, command->items[0],
                    strerror(error));
  *ending = await_child(child);
  return GPX_OK;
}

/* The log is kept in memory, so that it can tell of a full disk. */
gpx_status toolchain_run(const gpxi_strings *command, const char *folder, const char *product,
                         gpxi_buffer *log) {
  int fd = memfd_create("gpuplex-log", MFD_CLOEXEC);
  if (fd < 0)
    return gpx_fail(GPX_ERROR_IO, "cannot make a file for the compiler's messages: %s",
                    strerror(errno));
  gpxi_strings environment = {0};
  add_environment(&environment, folder);
  int ending = 0;
  gpx_status status = run_logged(command, &environment, fd, &ending);
  lseek(fd, 0, SEEK_SET);
  if (status == GPX_OK) status = gpxi_fd_read(fd, "the compiler's messages", MAX_LOG_BYTES, log);
  gpxi_strings_free(&environment);
  close(fd);
  if (status != GPX_OK) return status;
  if (folder) workspace_hide(folder, log);
  if ((ending == 0 || ending == STATUS_LOST) && (!product || access(product, F_OK) == 0))
    return GPX_OK;
  return judge_failure(command->items[0], ending, gpxi_buffer_text(log));
}

static gpx_status ask(const char *path, const char *question, gpxi_buffer *answer) {
  gpxi_strings command = {0};
  gpxi_strings_add(&command, path);
  gpxi_strings_split(&command, question, ' ');
  gpx_status status = toolchain_run(&command, NULL, NULL, answer);
  gpxi_strings_free(&command);
  return status;
}

static bool is_machine_code(const char *path) {
  char start[SELFMAG] = {0};
  int fd = open(path, O_RDONLY | O_CLOEXEC);
  bool is_elf = fd >= 0 && read(fd, start, sizeof start) == sizeof start &&
                elf_has_magic((gpx_image){start, sizeof start});
  if (fd >= 0) close(fd);
  return is_elf;
}

/* Whether the file is g++ or clang++ itself, in its installation, and not something in front. */
static bool is_compiler_itself(const char *path) {
  static const char *const parts[] = {"lib/gcc", "lib64/gcc", "lib/clang", "lib64/clang"};
  char real[PATH_MAX], part[PATH_MAX];
  if (!realpath(path, real) || !is_machine_code(real)) return false;
  char *name = strrchr(real, '/');
  *name++ = '\0';
  if (!strstr(name, "g++") && !strstr(name, "c++") && !strstr(name, "clang")) return false;
  for (size_t i = 0; i < GPXI_COUNT(parts); i++)
    if (snprintf(part, sizeof part, "%s/../%s", real, parts[i]) < PATH_MAX && !access(part, F_OK))
      return true;
  return false;
}

/* The plan is the compiler's version and then a line, starting with a space, with the program that
 * it would run and that program's options. Those that only name the working folder are left out. */
static gpx_status add_plan(const char *plan, gpxi_buffer *identity) {
  const char *command = strstr(plan, "\n \"/");
  if (!command) command = strstr(plan, "\n /");
  for (const char *next = plan, *end; *next; next = end + (*end != '\0')) {
    bool is_quoted = *next == '"';
    end = next + is_quoted + strcspn(next + is_quoted, is_quoted ? "\"" : " \n");
    if (!memmem(next, (size_t)(end - next), "-compilation-dir", strlen("-compilation-dir")))
      gpxi_buffer_printf(identity, "%.*s ", (int)(end - next), next);
  }
  if (!command) return GPX_OK;
  command = strchr(command, '/');
  char *program = gpxi_duplicate(command, strcspn(command, command[-1] == '"' ? "\"" : " \n"));
  if (!program) return gpxi_no_memory();
  gpx_status status = access(program, F_OK) ? GPX_OK : library_add_file_identity(program, identity);
  free(program);
  return status;
}

gpx_status toolchain_add_identity(const char *path, gpxi_buffer *identity) {
  GPXI_TRY(library_add_file_identity(path, identity));
  if (is_compiler_itself(path)) return GPX_OK;
  gpxi_buffer plan = {0};
  gpx_status status = ask(path, "-### -E -x c++ /dev/null", &plan);
  if (status == GPX_OK) status = add_plan(gpxi_buffer_text(&plan), identity);
  gpxi_buffer_free(&plan);
  return status;
}

void toolchain_report(gpx_component_fn report, void *user) {
  gpx_component component = {.struct_size = sizeof component, .role = "compiler"};
  char *path = NULL;
  gpxi_buffer version = {0};
  if (toolchain_find(&path) == GPX_OK && ask(path, "--version", &version) == GPX_OK) {
    gpxi_buffer_truncate(&version, strcspn(gpxi_buffer_text(&version), "\n"));
    component.path = path;
    component.version = gpxi_buffer_text(&version);
  } else component.problem = gpx_last_error();
  report(&component, user);
  gpxi_buffer_free(&version);
  free(path);
}
