/* The harness's own verdicts. Each sample case runs in a child, whose TAP line is read back. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "t/harness/tap.h"

static void only_sets_up(const t_fixture *t) {
  (void)t;
  t_setting("GPUPLEX_LOG", "error");
  t_write_file(t_temp_dir(), "file", "text");
  t_module_from("__global__ void k() {}", NULL);
  REQUIRE(t_stat("compiles") == 0);
  OK(GPX_OK);
}

static void sets_up_and_checks(const t_fixture *t) {
  only_sets_up(t);
  CHECK_EQ(gpx_type_size(GPX_F32), 4);
}

static void fails_to_set_up(const t_fixture *t) {
  sets_up_and_checks(t);
  OK(gpx_setting_set("GPUPLEX_NO_SUCH_SETTING", "1"));
  t_note("went on");
}

static char *output_of(void (*body)(const t_fixture *), int wanted_status) {
  char *path = t_write_file(t_temp_dir(), "output", "");
  pid_t child = fork();
  REQUIRE(child >= 0);
  if (child == 0) {
    unsetenv("T_ONLY");
    if (!freopen(path, "w", stdout)) _exit(2);
    t_run_unit(&(t_case){"sample", body, 0}, 1);
    int status = t_done();
    fflush(stdout);
    _exit(status);
  }
  int status = 0;
  REQUIRE(waitpid(child, &status, 0) == child && WIFEXITED(status));
  CHECK_EQ(WEXITSTATUS(status), wanted_status);
  return t_read_file(path, NULL);
}

static void setting_up_is_not_checking(const t_fixture *t) {
  (void)t;
  CHECK_CONTAINS(output_of(only_sets_up, 1), "the case checked nothing\nnot ok");
  CHECK_CONTAINS(output_of(sets_up_and_checks, 0), "ok 1 - sample");
}

static void a_failure_in_setting_up_ends_the_case(const t_fixture *t) {
  (void)t;
  const char *output = output_of(fails_to_set_up, 1);
  CHECK_CONTAINS(output, "GPUPLEX_NO_SUCH_SETTING");
  CHECK(!strstr(output, "went on"));
}

int main(void) {
  static const t_case cases[] = {T_CASE(setting_up_is_not_checking),
                                 T_CASE(a_failure_in_setting_up_ends_the_case)};
  t_run_unit(cases, GPXI_COUNT(cases));
  return t_done();
}
