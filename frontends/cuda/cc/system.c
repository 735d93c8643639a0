#include "frontends/cuda/cc/system.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/file.h"

/* Held while a program starts or a file is written, so that a signal finds neither half done. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static cc_runner *running;
static const char *folder;
static sigset_t endings;
static bool is_verbose;

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place) {
  (void)status, (void)kind, (void)place;
  remove(path);
  return 0;
}

/* Each command has a process group, and this process adopts the orphans in it. Waiting for them all
 * makes sure that none writes to the folder any more. The lock is never released. */
void cc_system_stop(void) {
  enum { OPEN_FOLDERS = 16 };
  pthread_mutex_lock(&lock);
  for (const cc_runner *each = running; each; each = each->next) kill(-each->child, SIGKILL);
  for (const cc_runner *each = running; each; each = each->next)
    while (waitpid(-each->child, NULL, 0) > 0) continue;
  if (folder) nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

const char *cc_text(const char *format, ...) {
  static pthread_mutex_t texts_lock = PTHREAD_MUTEX_INITIALIZER;
  static gpxi_strings texts;
  va_list args;
  va_start(args, format);
  char *text = gpxi_vformat(format, args);
  va_end(args);
  pthread_mutex_lock(&texts_lock);
  if (text) gpxi_strings_add(&texts, text);
  const char *kept = text && !texts.failed ? texts.items[texts.count - 1] : NULL;
  pthread_mutex_unlock(&texts_lock);
  free(text);
  if (kept) return kept;
  gpxi_print_error("gpuplex-cc: error: out of memory\n");
  cc_system_stop();
  _exit(1);
}

static void *await_signal(void *unused) {
  int number;
  sigwait(&endings, &number);
  cc_system_stop();
  pthread_sigmask(SIG_UNBLOCK, &endings, NULL);
  raise(number);
  return unused;
}

gpx_status cc_system_start(bool verbose) {
  static const int numbers[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGXCPU};
  is_verbose = verbose;
  sigemptyset(&endings);
  for (size_t i = 0; i < GPXI_COUNT(numbers); i++) {
    struct sigaction now;
    if (sigaction(numbers[i], NULL, &now) == 0 && now.sa_handler != SIG_IGN)
      sigaddset(&endings, numbers[i]);
  }
  pthread_sigmask(SIG_BLOCK, &endings, NULL);
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);
  signal(SIGCHLD, SIG_DFL);
  prctl(PR_SET_CHILD_SUBREAPER, 1);

  const char *parent = getenv("TMPDIR");
  if (!parent || !*parent) parent = "/tmp";
  char *made = mkdtemp((char *)cc_text("%s/gpuplex-cc-XXXXXX", parent));
  if (!made)
    return gpx_fail(GPX_ERROR_IO, "cannot make a folder in %s: %s. Name another in TMPDIR", parent,
                    strerror(errno));
  folder = made;
  setenv("TMPDIR", folder, 1);
  return gpxi_thread_start(NULL, "signals", await_signal, NULL);
}

const char *cc_temporary(const char *ending) {
  static atomic_uint count;
  return cc_text("%s/%u%s", folder, count++, ending);
}

static void show(const gpxi_strings *command) {
  gpxi_buffer line = {0};
  for (size_t i = 0; i < command->count; i++) {
    const char *quote = strpbrk(command->items[i], " \t\"()<>*;&|$") ? "'" : "";
    gpxi_buffer_printf(&line, " %s%s%s", quote, command->items[i], quote);
  }
  gpxi_print_error("#$%s\n", gpxi_buffer_text(&line));
  gpxi_buffer_free(&line);
}

/* Returns an errno. */
static int spawn(char *const *argv, const char *log_path, pid_t *child) {
  sigset_t none, ignored;
  sigemptyset(&none);
  sigemptyset(&ignored);
  sigaddset(&ignored, SIGPIPE);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setsigdefault(&attributes, &ignored);
  posix_spawnattr_setflags(&attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, log_path, O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_adddup2(&files, STDOUT_FILENO, STDERR_FILENO);
  int error = posix_spawnp(child, argv[0], &files, &attributes, argv, environ);
  posix_spawn_file_actions_destroy(&files);
  posix_spawnattr_destroy(&attributes);
  return error;
}

static gpx_status start(cc_runner *runner, const gpxi_strings *command, const char *log_path) {
  GPXI_TRY(gpxi_strings_status(command));
  if (is_verbose) show(command);
  pthread_mutex_lock(&lock);
  int error = runner->is_cancelled ? ECANCELED : spawn(command->items, log_path, &runner->child);
  if (!error) runner->next = running, running = runner;
  pthread_mutex_unlock(&lock);
  return error ? gpx_fail(GPX_ERROR_UNAVAILABLE, "cannot run %s: %s", command->items[0],
                          strerror(error))
               : GPX_OK;
}

/* The child is reaped only under the lock, so that its number is not reused while it is listed. */
static gpx_status finish(cc_runner *runner, const char *program) {
  siginfo_t end = {0};
  waitid(P_PID, (id_t)runner->child, &end, WEXITED | WNOWAIT);
  pthread_mutex_lock(&lock);
  if (runner->is_cancelled)
    while (waitpid(-runner->child, NULL, 0) > 0) continue;
  else waitpid(runner->child, NULL, 0);
  cc_runner **link = &running;
  while (*link != runner) link = &(*link)->next;
  *link = runner->next;
  runner->child = 0;
  pthread_mutex_unlock(&lock);
  if (end.si_code != CLD_EXITED)
    return gpx_fail(GPX_ERROR_INTERRUPTED, "%s was ended by a signal: %s", program,
                    strsignal(end.si_status));
  return end.si_status ? gpx_fail(GPX_ERROR_COMPILE, "%s failed", program) : GPX_OK;
}

gpx_status cc_run(cc_runner *runner, gpxi_strings *command, gpxi_buffer *log) {
  cc_runner own = {0};
  if (!runner) runner = &own;
  const char *log_path = cc_temporary(".log");
  gpx_status status = start(runner, command, log_path);
  if (status == GPX_OK) {
    status = finish(runner, command->items[0]);
    gpx_status read = gpxi_file_read(log_path, SIZE_MAX, log);
    if (read != GPX_OK) status = read;
  }
  gpxi_strings_free(command);
  return status;
}

void cc_cancel(cc_runner *runner) {
  pthread_mutex_lock(&lock);
  runner->is_cancelled = true;
  if (runner->child) kill(-runner->child, SIGKILL);
  pthread_mutex_unlock(&lock);
}

static gpx_status fail_to_write(const char *path) {
  return gpx_fail(GPX_ERROR_IO, "cannot write %s: %s", path, strerror(errno));
}

gpx_status cc_write(const char *path, const gpxi_buffer *contents) {
  GPXI_TRY(gpxi_buffer_status(contents));
  pthread_mutex_lock(&lock);
  int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  bool done = fd >= 0 && gpxi_fd_write(fd, contents->data, contents->size);
  gpx_status status = done ? GPX_OK : fail_to_write(path);
  if (fd >= 0) close(fd);
  pthread_mutex_unlock(&lock);
  return status;
}

/* The new file has the mode that the compiler or linker gave it. */
static gpx_status replace(const char *path, const gpxi_buffer *contents, mode_t mode) {
  gpxi_replacement file = {0};
  pthread_mutex_lock(&lock);
  gpx_status status = gpxi_replacement_write(&file, path, contents->data, contents->size);
  if (status == GPX_OK && file.temporary) chmod(file.temporary, mode & 0777);
  if (status == GPX_OK) status = gpxi_replacement_commit(&file);
  gpxi_replacement_free(&file);
  pthread_mutex_unlock(&lock);
  return status;
}

gpx_status cc_deliver(const char *finished, const char *path) {
  gpxi_buffer contents = {0};
  struct stat made = {0};
  stat(finished, &made);
  gpx_status status = gpxi_file_read(finished, SIZE_MAX, &contents);
  if (status == GPX_OK && strcmp(path, "-") != 0) status = replace(path, &contents, made.st_mode);
  else if (status == GPX_OK && !gpxi_fd_write(STDOUT_FILENO, contents.data, contents.size))
    status = fail_to_write("the output");
  gpxi_buffer_free(&contents);
  return status;
}

static bool is_program(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 && S_ISREG(file.st_mode) && access(path, X_OK) == 0;
}

const char *cc_find_program(const char *name) {
  if (strchr(name, '/')) return is_program(name) ? name : NULL;
  for (const char *rest = getenv("PATH"); rest && *rest; rest += *rest == ':') {
    int length = (int)strcspn(rest, ":");
    const char *path = cc_text("%.*s/%s", length, rest, name);
    if (length && is_program(path)) return path;
    rest += length;
  }
  return NULL;
}
