/* What the interpreter must refuse. It aborts, so each kernel gets a process of its own. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "core/base/file.h"
#include "t/hip/interpreter/cases.h"

static const char *chosen;

static void launch_chosen(const t_fixture *t) {
  static int on_the_host;
  void *contents[4096 / sizeof(void *)] = {strstr(chosen, "host") ? &on_the_host : NULL}, *data;
  OK(gpx_alloc_kind(t->stream, GPX_MEMORY_PLAIN, sizeof contents, &data));
  OK(gpx_copy(t->stream, data, contents, sizeof contents));
  launch_in_blocks(t, interpreter_kernels(), chosen, 64, data);
  CHECK_OK(gpx_stream_sync(t->stream));
}

int launch_stopping_kernel(const char *name) {
  chosen = name;
  setrlimit(RLIMIT_CORE, &(struct rlimit){0});
  t_run_conformance(&(t_case)T_CASE(launch_chosen), 1);
  return t_done();
}

static void check_stop(const char *kernel, const char *reason, const char *detail) {
  int ends[2], status = 0;
  REQUIRE(pipe(ends) == 0);
  pid_t child = fork();
  REQUIRE(child >= 0);
  if (!child) {
    dup2(ends[1], STDOUT_FILENO);
    dup2(ends[1], STDERR_FILENO);
    unsetenv("T_ONLY");
    execl("/proc/self/exe", "interpreter.t", kernel, NULL);
    _exit(EXIT_FAILURE);
  }
  close(ends[1]);
  gpxi_buffer output = {0};
  gpx_status read = gpxi_fd_read(ends[0], "the child's output", 1 << 20, &output);
  const char *text = t_format("%.*s", (int)output.size, output.size ? (char *)output.data : "");
  free(output.data);
  close(ends[0]);
  REQUIRE(waitpid(child, &status, 0) == child && read == GPX_OK);
  CHECKF(WIFSIGNALED(status) && WTERMSIG(status) == SIGABRT, "%s was not stopped", kernel);
  CHECK_CONTAINS(text, t_format("in %s on ", kernel));
  CHECK_CONTAINS(text, reason);
  CHECK_CONTAINS(text, detail);
}

void faults_stop_the_process_and_are_named(const t_fixture *t) {
  (void)t;
  check_stop("read_past_the_end", "outside the device's allocations", "thread 5\n");
  check_stop("write_to_the_host", "outside the device's allocations", "writes 4 bytes");
  check_stop("write_past_shared_memory", "offset 40 of 40 bytes of shared memory", "thread 10\n");
  check_stop("write_past_private_memory", "bytes of private memory\n  at", "writes 4 bytes");
  check_stop("overflow_the_stack", "of 1024 bytes of private memory", "stack may have overflowed");
  check_stop("misalign_an_atomic", "not aligned", "atomic_add");
  check_stop("trap", "the kernel trapped", "s_trap");
  check_stop("use_an_unknown_instruction", "not implemented", "v_cubeid_f32 v0, v0, v0, v0");
}
