/* gpuplex-helper, which the library starts to run compilers outside the application.
 *
 * It is two processes. The worker runs the compiler, and may crash or hang. The supervisor runs
 * nothing that can: it reports how the worker died, and once the application closes the socket or
 * ends, it kills the worker with all that the worker started. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <malloc.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/compile/wire.h"
#include "gpuplex/cache.h"
#include "tools/helper/serve.h"

/* An inherited pipe or lock would stay open for as long as the helper does. */
static void close_inherited_files(void) {
  DIR *open_files = opendir("/proc/self/fd");
  if (!open_files) {
    for (long fd = GPXI_MIN(sysconf(_SC_OPEN_MAX), 1 << 20); fd > GPXI_HELPER_FD; fd--)
      close((int)fd);
    return;
  }
  for (const struct dirent *entry; (entry = readdir(open_files));) {
    uint64_t fd;
    if (gpxi_parse_u64(entry->d_name, &fd) && fd > GPXI_HELPER_FD && (int)fd != dirfd(open_files))
      close((int)fd);
  }
  closedir(open_files);
}

/* What compilers print goes to a file in memory, for the report of a crash. */
static void replace_standard_streams(void) {
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) close(fd);
  for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) open("/dev/null", O_RDWR);
  int output = memfd_create("compiler output", 0);
  if (output <= STDERR_FILENO) return;
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  close(output);
}

/* Out of the terminal's process group, Ctrl-C is for the application alone to handle. Ignoring a
 * signal first drops one that was sent to that group while this process was starting. */
static void leave_the_application(void) {
  setpgid(0, 0);
  for (int number = 1; number < NSIG; number++) {
    signal(number, SIG_IGN);
    signal(number, SIG_DFL);
  }
  close_inherited_files();
  replace_standard_streams();
  fcntl(GPXI_HELPER_FD, F_SETFD, FD_CLOEXEC);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
}

static void send_message(gpxi_buffer *message) {
  enum { PATIENCE_NS = 1000000000 };
  if (gpxi_wire_end(message) == GPX_OK)
    gpxi_wire_send(GPXI_HELPER_FD, message, gpxi_now_ns() + PATIENCE_NS);
  gpxi_buffer_free(message);
}

/* A compiler frees tens of megabytes after each kernel and takes them again for the next. Keeping
 * them saves nine in ten of its page faults, and an idle helper soon ends anyway. */
static void keep_freed_memory(void) {
  mallopt(M_TRIM_THRESHOLD, 256 << 20);
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TOP_PAD, 16 << 20);
}

static _Noreturn void be_worker(pid_t supervisor, const char *scratch) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != supervisor) _exit(EXIT_FAILURE);
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  keep_freed_memory();
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);

  gpxi_buffer hello = {0};
  gpxi_wire_begin(&hello, GPXI_MESSAGE_HELLO);
  gpxi_write_string(&hello, PACKAGE_VERSION);
  gpxi_write_u32(&hello, (uint32_t)getpid());
  send_message(&hello);
  serve(scratch);
  _exit(EXIT_SUCCESS);
}

/* Leaves it unreaped, so that its id still names its process group. */
static bool has_ended(pid_t worker) {
  siginfo_t info = {0};
  return waitid(P_PID, (id_t)worker, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid;
}

static int watch_process(pid_t pid) {
#ifdef SYS_pidfd_open
  return (int)syscall(SYS_pidfd_open, pid, 0);
#else
  return -1;
#endif
}

/* Returns when the worker or the application is gone, or on a signal to end. The socket does not
 * tell of the application's end while a child that it forked holds a copy. */
static void supervise(pid_t application, pid_t worker, const sigset_t *signals) {
  enum { SOCKET, APPLICATION, SIGNALS, WATCHED, CHECK_MS = 200 };
  struct pollfd watched[WATCHED] = {
      [SOCKET] = {GPXI_HELPER_FD, POLLRDHUP, 0},
      [APPLICATION] = {watch_process(application), POLLIN, 0},
      [SIGNALS] = {signalfd(-1, signals, SFD_NONBLOCK), POLLIN, 0},
  };
  bool must_check = watched[APPLICATION].fd < 0 || watched[SIGNALS].fd < 0;
  while (!has_ended(worker) && (kill(application, 0) == 0 || errno != ESRCH)) {
    poll(watched, WATCHED, must_check ? CHECK_MS : -1);
    if (watched[SOCKET].revents || watched[APPLICATION].revents) return;
    struct signalfd_siginfo got;
    if (read(watched[SIGNALS].fd, &got, sizeof got) == sizeof got && got.ssi_signo != SIGCHLD)
      return;
  }
}

static void report_death(int ending) {
  char printed[8192] = "";
  off_t end = lseek(STDERR_FILENO, 0, SEEK_END), most = sizeof printed - 1;
  if (pread(STDERR_FILENO, printed, (size_t)most, GPXI_MAX(end - most, 0)) < 0) *printed = '\0';
  gpxi_buffer message = {0};
  gpxi_wire_begin(&message, GPXI_MESSAGE_DIED);
  gpxi_write_u32(&message, (uint32_t)ending);
  gpxi_write_string(&message, printed);
  send_message(&message);
}

static bool was_started_by_the_library(int argc, char **argv, uint64_t *application) {
  int type;
  return argc == 2 && gpxi_parse_u64(argv[1], application) && *application <= INT32_MAX &&
         getsockopt(GPXI_HELPER_FD, SOL_SOCKET, SO_TYPE, &type, &(socklen_t){sizeof type}) == 0;
}

int main(int argc, char **argv) {
  uint64_t application;
  if (!was_started_by_the_library(argc, argv, &application)) {
    fputs(GPXI_HELPER_NAME " is started by the gpuplex library; see `gpuplex compile`\n", stderr);
    return 2;
  }
  leave_the_application();
  static const int handled[] = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
  sigset_t signals;
  sigemptyset(&signals);
  for (size_t i = 0; i < GPXI_COUNT(handled); i++) sigaddset(&signals, handled[i]);
  sigprocmask(SIG_SETMASK, &signals, NULL);

  const char *temporary = getenv("TMPDIR");
  pid_t supervisor = getpid();
  char *scratch =
      gpxi_format("%s/" GPXI_HELPER_NAME "-%d-%llx", temporary && *temporary ? temporary : "/tmp",
                  (int)supervisor, (unsigned long long)gpxi_now_ns());
  pid_t worker = scratch ? fork() : -1;
  if (worker < 0) _exit(EXIT_FAILURE);
  if (worker == 0) be_worker(supervisor, scratch);
  setpgid(worker, worker);

  supervise((pid_t)application, worker, &signals);
  kill(-worker, SIGKILL);
  int ending = 0;
  waitpid(worker, &ending, 0);
  while (waitpid(-worker, NULL, 0) > 0) continue;
  remove_tree(scratch);
  report_death(ending);
  _exit(EXIT_SUCCESS); /* nothing to flush, and no exit handler of a preloaded library should run */
}
